"""Search gives from its index what it would by a scan, and reads no more as the catalog grows."""

import io

import pytest

from catalog.admin.backups import restore, save
from catalog.models.search import SearchChange, SearchMark
from catalog.questions import search
from catalog.questions.search_index import bitmaps, building, finding
from tests.support import dbt
from tests.support.events import at, dataset, dataset_event, event, job_type, renamed

NAMES = ["orders", "Orders_Daily", "raw_orders", "o", "border", "заказы", "ord_der", "x" * 130]
TEXTS = "o|or|ORD|orders|s1.ord|ord s2|аказ|x|%|orders.tot|t_1"


@pytest.fixture(autouse=True)
def small(monkeypatch):
    """So that a few tables fill several blocks, and take several steps."""
    monkeypatch.setattr(building, "WORTH_INDEXING", 1)
    monkeypatch.setattr(building, "ROWS_AT_A_TIME", 20)
    monkeypatch.setattr(bitmaps, "BLOCK", 16)
    monkeypatch.setattr(finding, "FIRST_ROWS", 4)


def index():
    while building.index_some():
        pass


def load(table, columns="id total"):
    return event(f"load_{table}", [], [dataset(table, columns)])


def found(caller, text, **query):
    return [hit["name"] for hit in caller.rows("search", q=text, **query)]


def test_the_index_gives_what_a_scan_does(api, new_user):
    tables = [f"dw.s{number}.{name}" for number in range(4) for name in NAMES]
    api.send_batch(load(name, f"total t_{n}") for n, name in enumerate(tables))
    index()
    api.send(load("dw.s2.ord"))
    callers = api, new_user("BROWSE dw.s2", "BROWSE dw.s1.border"), new_user("BROWSE workspace:etl")
    asked = [("search", {"q": text}) for text in TEXTS.split("|")]
    asked += [("search", {"q": "o", "kind": kind}) for kind in ("table", "view", "process")]
    asked += [(path, {"q": "der s2"}) for path in ("datasets", "processes")]

    def answers():
        return [caller.get(path, **query) for caller in callers for path, query in asked]

    indexed = answers()
    SearchMark.objects.all().delete()
    assert answers() == indexed
    assert [hit["name"] for hit in indexed[2]["results"][:2]] == ["dw.s2.ord", "dw.s0.orders"]


def test_a_search_reads_as_many_rows_however_many_match(api, new_user, monkeypatch):
    read, among = [], search._among

    def counting(rows, fields, ids):
        read.extend(ids)
        return among(rows, fields, ids)

    def rows_read():
        index()
        counts = []
        for caller, text in (api, "t"), (api, "dw"), (api, "needle"), (api, "zq"), (reader, "t"):
            read.clear()
            caller.get("search", q=text)
            counts.append(len(read))
        return counts

    monkeypatch.setattr(search, "_among", counting)
    monkeypatch.setattr(search, "MAX_HITS", 3)
    api.send_batch(
        [load("dw.own.the_needle", "id"), *(load(f"dw.s.t{n}", "id") for n in range(10))]
    )
    reader = new_user("BROWSE dw.own")
    few = rows_read()
    api.send_batch(load(f"dw.s.t{n}", "id") for n in range(10, 100))
    assert rows_read() == few
    assert few[2:4] == [2, 0]
    api.send(event("t", "a", [dataset("b", "t")]))
    index()
    assert found(api, "t") == ["t", "b.t", "dw.s.t0"]


@pytest.mark.parametrize("then", [index, lambda: None], ids=["indexed", "waiting"])
def test_the_index_follows_aliases_kinds_renames_and_removals(api, then):
    api.send_batch(load(f"dw.s.{name}") for name in ("first", "second", "old", "junk", "shown"))
    index()
    ends = {"first": {"name": "dw.s.first"}, "second": {"name": "dw.s.second"}}
    alias = api.call("POST", "aliases", ends, 201)
    api.send(dataset_event(dataset("dw.s.shown", datasetType={"datasetType": "VIEW"})))
    api.send(event("move", [], [renamed("dw.s.old", "dw.s.new")], time=at(60)))
    api.call("POST", "removals", {"name": "dw.s.junk"})
    then()
    assert found(api, "first", kind="table") == found(api, "second", kind="table") != []
    assert found(api, "shown", kind="view") == ["dw.s.shown"]
    assert [found(api, x, kind="table") for x in ("old", "new", "junk")] == [[], ["dw.s.new"], []]
    api.call("DELETE", f"aliases/{alias['id']}", status=204)
    then()
    for name in "first", "second":
        assert found(api, name, kind="table") == [f"dw.s.{name}"]
    assert SearchChange.objects.exists() == (then is not index)


@pytest.mark.parametrize("then", [index, lambda: None], ids=["indexed", "waiting"])
def test_a_model_is_found_by_the_name_that_its_first_run_gives_it(api, then):
    api.send(load("dw.s.early"))
    orders = dbt.source("orders")
    dbt.record(api, orders, dbt.model("plain", "select id from dw.raw.orders", orders))
    index()
    name, kind = "dw.marts.shop.plain.build.run", job_type("MODEL") | {"integration": "DBT"}
    api.send(event(name, "dw.raw.orders", "dw.marts.plain", workspace="builds", jobType=kind))
    then()
    assert found(api, "plain.build", kind="process") == [name]
    assert [x["name"] for x in api.rows("processes", q="plain.build")] == [name]


def test_rows_that_change_while_they_are_indexed_are_indexed_again(api, monkeypatch):
    api.send(load("dw.s.shown"))
    merged = building._merged

    def changing(*arguments):
        monkeypatch.setattr(building, "_merged", merged)
        api.send(dataset_event(dataset("dw.s.shown", datasetType={"datasetType": "VIEW"})))
        return merged(*arguments)

    monkeypatch.setattr(building, "_merged", changing)
    index()
    assert found(api, "shown", kind="view") == ["dw.s.shown"]


def test_a_restore_brings_back_the_index_of_its_time(transactional_db, api):
    api.send(load("dw.s.early"))
    index()
    backup = io.BytesIO()
    save.save(backup)
    api.send(load("dw.s.late"))
    index()
    restore.restore(backup, replace=True)
    api.send(load("dw.s.later"))
    index()
    assert found(api, "dw.s", kind="table") == ["dw.s.early", "dw.s.later"]
