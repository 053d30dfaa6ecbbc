"""A large dbt project is committed in turns, and may be stopped after any of them."""

from itertools import count

import pytest
from django.db import transaction

from catalog.facts import BadInputError
from catalog.ingest import turns
from catalog.models import bulk
from catalog.models.base import NOW
from catalog.sources.dbt import writing
from tests.service.random_lineage import graph_at
from tests.support import dbt


def project(**tables):
    """By model, its table."""
    raw = dbt.source("orders")
    sql = f"select id from {raw['relation_name']}"
    return raw, *(dbt.model(name, sql, raw, alias=table) for name, table in tables.items())


def test_the_import_after_a_stopped_one_gives_what_a_whole_one_gives(api, monkeypatch):
    dbt.record(api, *project(kept="kept", moved="old", gone="gone"))
    new, before = project(kept="kept", moved="new", added="added"), graph_at(NOW)["edges"]
    with transaction.atomic():
        dbt.record(api, *new)
        expected = graph_at(NOW), api.listed()
        transaction.set_rollback(True)
    monkeypatch.setattr(writing, "MAX_AT_ONCE", 0)
    monkeypatch.setattr(turns, "MAX_WEIGHT", 1)
    for last in range(1, 6):
        taken = count(1)

        def stop(taken=taken, last=last):
            if next(taken) == last:
                raise BadInputError("Stopped.")

        monkeypatch.setattr(turns, "give_way", stop)
        with transaction.atomic():
            dbt.record(api, *new, status=400)
            after = expected[0]["edges"]
            assert before & after <= graph_at(NOW)["edges"] <= before | after
            dbt.record(api, *new)
            assert (graph_at(NOW), api.listed()) == expected
            transaction.set_rollback(True)


def test_a_grant_on_the_source_covers_the_schemas_that_an_earlier_turn_makes(
    api, new_user, monkeypatch
):
    api.sql("CREATE TABLE dw.marts.first (id INT)", namespace=dbt.WAREHOUSE)
    user = new_user(f"MODIFY source:{dbt.WAREHOUSE}")
    raw = dbt.source("orders", description="As ordered.")
    first = dbt.model("first", f"select id from {raw['relation_name']}", raw)
    second = dbt.model("second", f"select id from {first['relation_name']}", first)
    monkeypatch.setattr(writing, "MAX_AT_ONCE", 0)
    monkeypatch.setattr(turns, "MAX_WEIGHT", 1)
    monkeypatch.setattr(turns, "give_way", lambda: None)
    dbt.record(user, raw, first, second)
    assert api.upstream("dw.marts.second") == {"dw.marts.first": 1, "dw.raw.orders": 2}
    assert api.dataset("dw.raw.orders")["description"] == "As ordered."


@pytest.mark.only_on("postgresql")
def test_other_machines_are_kept_out_between_turns(api, monkeypatch):
    def is_held():
        own = "SELECT 1 FROM pg_locks WHERE pid = pg_backend_pid() AND objid::bigint = {key}"
        return bool(bulk.fetch(own, key=writing.LOCK))

    held = []
    monkeypatch.setattr(writing, "MAX_AT_ONCE", 0)
    monkeypatch.setattr(turns, "give_way", lambda: held.append(is_held()))
    dbt.record(api, *project(kept="kept"))
    assert (held, is_held()) == ([True], False)
