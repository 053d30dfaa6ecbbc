"""Stored SQL is read again in turns, and holds up no event."""

import json
from threading import Event
from unittest.mock import patch

import pytest

from catalog.access import Access
from catalog.ingest import drain, inbox, recorder
from catalog.ingest.scripts import pending, reading
from catalog.ingest.scripts.reader import ScriptReader
from catalog.models import Script
from catalog.runtime import wakeups
from tests.support import long_logs
from tests.support.events import event

ROWS = 200
WITH_SQL = event("new", "s.a", "s.b", sql={"query": "INSERT INTO s.b (y) SELECT x FROM s.a"})


@pytest.fixture
def backlog(api, monkeypatch):
    """A log of ten templates, which schemas have made pending."""
    monkeypatch.setattr(wakeups, "has_no_worker", Event())
    for name, value in {"BATCH_SCRIPTS": 20, "BATCH_LOGGED": 50, "READING_SECONDS": 60}.items():
        monkeypatch.setattr(pending, name, value)
    rows = list(long_logs.templated(ROWS, 10))
    api.call("POST", "queries", {"queries": rows, "namespace": long_logs.NAMESPACE})
    api.call("POST", "lineage/batch", long_logs.schemas())
    drain.record_batch()
    assert Script.waiting().count() == ROWS


def test_an_event_and_its_sql_wait_for_one_turn_at_most(api, backlog):
    api.call("POST", "lineage", WITH_SQL)
    drain.read_scripts()
    assert Script.waiting().count() == ROWS - 50
    drain.record_batch()
    pending.read_some()
    assert api.upstream("s.b", column="y") == {"s.a.x": 1}
    assert Script.waiting().count() == ROWS - 100


def test_a_sender_who_waits_does_so_only_for_its_own_sql(api, backlog):
    inbox.record_now([json.dumps(WITH_SQL).encode()], Access())
    assert api.upstream("s.b", column="y") == {"s.a.x": 1}
    assert Script.waiting().count() == ROWS


def test_a_local_command_leaves_no_backlog(backlog):
    wakeups.has_no_worker.set()
    inbox.record_now([json.dumps(WITH_SQL).encode()], Access())
    assert not Script.waiting().exists()


def test_a_template_is_read_again_once_and_only_what_changed_is_recorded(api, backlog):
    with (
        patch.object(ScriptReader, "_read", autospec=True, side_effect=ScriptReader._read) as read,
        patch.object(recorder, "record", side_effect=recorder.record) as record,
    ):
        drain.drain()
    assert api.upstream("core.f7", column="amount") == {"DW.RAW.T7.amount": 1}
    assert read.call_count <= 20
    assert sum(len(call.args[0]) for call in record.call_args_list) < ROWS / 3


def test_a_log_is_recorded_in_short_transactions(api, monkeypatch):
    monkeypatch.setattr(reading, "MAX_WEIGHT", 50)
    rows = list(long_logs.templated(150, 3))
    with patch.object(recorder, "record", side_effect=recorder.record) as record:
        api.call("POST", "queries", {"queries": rows, "namespace": long_logs.NAMESPACE})
    assert max(len(call.args[0]) for call in record.call_args_list) == 50
    assert api.get("queries")["count"] == 150
