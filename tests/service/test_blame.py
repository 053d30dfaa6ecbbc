"""Whatever befalls the database or a worker, a good event is recorded, and recorded once."""

import json
import sqlite3
from contextlib import closing
from random import Random

import pytest
from django.db import OperationalError, connection

from catalog.access import Access
from catalog.admin import accounts
from catalog.ingest import drain, inbox
from catalog.ingest.scripts import pending, store
from catalog.models import InboxEvent, Observation, Script, Token, bulk, overflow
from catalog.models.base import now
from tests.service.caller import Caller
from tests.support.events import at, dataset, event


def states():
    return list(InboxEvent.objects.order_by("pk").values_list("state", "attempts"))


@pytest.mark.only_on("sqlite")
def test_a_disk_that_fills_in_mid_transaction_blames_no_event(transactional_db, api):
    columns = " ".join(Random(n).randbytes(50).hex() for n in range(500))
    api.call("POST", "lineage", event("wide", "a", [dataset("b", columns)]))
    ((usual,),) = bulk.fetch("PRAGMA max_page_count")
    ((free,),) = bulk.fetch("PRAGMA freelist_count")
    bulk.fetch("CREATE TABLE ballast AS SELECT zeroblob({size})", size=free * 4096)
    # Room for the inbox, but not for the columns.
    bulk.fetch(f"PRAGMA max_page_count = {bulk.fetch('PRAGMA page_count')[0][0] + 25}")
    try:
        with pytest.raises(OperationalError):
            drain.drain()
        assert states() == [("pending", 0)]
        sent = [event("wide", "a", [dataset("c", columns)])]
        refusal = api.call("POST", "lineage/batch?wait=true", sent, 503)
        assert refusal == {"detail": "The disk is full. Try again."}
    finally:
        bulk.fetch(f"PRAGMA max_page_count = {usual}")
        bulk.fetch("DROP TABLE ballast")
    drain.drain()
    assert api.upstream("b") == {"a": 1}


@pytest.mark.only_on("postgresql")
def test_a_database_that_has_turned_read_only_is_503(transactional_db, api):
    """As a standby is, and a hosted one whose disk is full."""
    with connection.cursor() as cursor:
        cursor.execute("SET default_transaction_read_only = on")
    try:
        api.call("POST", "lineage", event("j", "a", "b"), 503)
    finally:
        connection.close()


@pytest.mark.only_on("postgresql")
def test_a_worker_that_only_waits_has_not_stopped(api):
    api.call("POST", "lineage/batch", [event("j", "a", "b"), event("k", "a", "c")])
    ran_out = now() - 1
    with closing(connection.copy()) as worker:
        worker.cursor().execute("SELECT pg_advisory_lock_shared(%s)", [ran_out])
        InboxEvent.objects.update(attempts=drain.MAX_ATTEMPTS, leased_until=ran_out)
        drain.drain()
    assert states() == [("done", drain.MAX_ATTEMPTS)] * 2


def test_a_restore_may_give_an_events_number_to_another(api, monkeypatch):
    api.call("POST", "lineage", event("theirs", "a", "restored"))
    theirs = InboxEvent.objects.values("digest", "body").get()
    InboxEvent.objects.all().delete()
    api.call("POST", "lineage", event("ours", "a", "discarded"))
    read = drain._read

    def read_and_restore(ids):
        observations = read(ids)
        InboxEvent.objects.update(**theirs)
        return observations

    monkeypatch.setattr(drain, "_read", read_and_restore)
    drain.drain()
    assert api.downstream("a") == {"restored": 1}


def test_a_script_that_a_restore_took_while_it_was_read_stays_away(api):
    api.call("POST", "lineage", event("j", "a", "b", sql={"query": "SELECT x FROM a"}))
    drain.record_batch()
    readings = pending._readings(list(Script.waiting()))
    assert Script.objects.all().delete()[0] == 1
    store.store(readings)
    assert not Script.objects.exists()


@pytest.mark.parametrize("state", ["pending", "failed"])
def test_who_waits_for_an_event_that_came_before_finds_it_recorded(api, state):
    sent = [event("j", "a", "b")]
    api.call("POST", "lineage/batch", sent)
    InboxEvent.objects.update(state=state)
    api.call("POST", "lineage/batch?wait=true", sent)
    assert api.upstream("b") == {"a": 1}
    assert api.get("health") == {"status": "ok", "pending": 0, "failed": 0}


def test_an_event_is_observed_once_after_its_pruning_and_from_any_sender(api):
    kinds = ["START", "RUNNING", "COMPLETE", None]
    sent = [event("j", "a", "b", kind, at(n), "run") for n, kind in enumerate(kinds)]
    for count in (2, 4, 4):
        api.send_batch(sent[:count])
        InboxEvent.objects.all().delete()
        inbox.record_now([json.dumps(x).encode() for x in sent[:count]], Access())
        assert Observation.objects.count() == count


@pytest.mark.only_on("sqlite")
def test_events_that_overflow_are_recorded_unless_a_restore_took_their_sender(
    api, monkeypatch, settings, tmp_path
):
    def locked(_):
        cause = sqlite3.OperationalError()
        cause.sqlite_errorname = "SQLITE_BUSY"
        raise OperationalError from cause

    settings.HOME, other = tmp_path, Caller(accounts.add_user("other", is_admin=True))
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "_insert", locked)
        api.call("POST", "lineage/batch", [event("j", "a", "b"), event("k", "a", "c")])
        other.call("POST", "lineage", event("theirs", "a", "d"))
    assert (states(), api.get("health")["pending"]) == ([], 3)
    Token.objects.filter(user=other.user).update(uid="of another installation")
    overflow.keep(b"\xc1", 1)
    inbox.take_in_overflow()
    drain.drain()
    assert (api.downstream("a"), api.get("health")["pending"]) == ({"b": 1, "c": 1}, 0)
