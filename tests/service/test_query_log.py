import pytest

from catalog.models import Statement
from tests.support.events import at


def log(api, *queries, **options):
    return api.call("POST", "queries", {"queries": list(queries), **options})["queries"]


def test_statements_that_differ_only_in_literals_are_one_process(api):
    insert = "INSERT INTO t (x) SELECT x FROM a WHERE id IN ({}) AND kind = '{}'".format
    queries = [
        {"text": insert("1", "p"), "time": at(0), "user": "ana"},
        {"text": insert("2, 3", "q"), "time": at(1), "user": "ben"},
    ]
    log(api, *queries)
    log(api, *queries)
    (process,) = api.rows("processes")
    assert process["name"].startswith("insert t ")
    assert [query["user"] for query in api.rows("queries", process=process["id"])] == ["ben", "ana"]
    assert (api.upstream("t"), Statement.objects.count()) == ({"a": 1}, 1)


def test_a_select_is_a_read_and_a_views_definition_is_not(api):
    log(
        api,
        {"text": "SELECT x FROM a", "time": at(5)},
        {"text": "CREATE VIEW v AS SELECT x FROM a", "time": at(9)},
    )
    assert api.dataset("a")["last_read_at"] == "2026-03-02T00:05:00Z"
    assert api.dataset("v")["last_read_at"] is None


def test_ddl_in_a_log_explains_the_statements_after_it(api):
    texts = [
        "CREATE TABLE a (x INT)",
        "CREATE TABLE b AS SELECT * FROM a",
        "CREATE TABLE c AS SELECT * FROM b",
    ]
    log(api, *({"text": text, "time": at(minute)} for minute, text in enumerate(texts)))
    assert api.upstream("c", column="x") == {"b.x": 1, "a.x": 2}


@pytest.mark.parametrize(
    ("dialect", "defaults", "name"),
    [
        ("mysql", {"database": "shop"}, "shop.t"),
        (None, {"database": "shop"}, "shop.t"),
        ("postgres", {"database": "shop"}, "shop.public.t"),
        ("snowflake", {"database": "shop", "schema": "s"}, "shop.s.t"),
        ("trino", {"database": "hive.shop"}, "hive.shop.t"),
    ],
)
def test_the_default_database_completes_names(api, dialect, defaults, name):
    log(api, {"text": "SELECT x FROM t", "time": at(), **defaults}, dialect=dialect)
    assert api.listed() == [name]


def test_a_bad_row_spoils_no_other(api):
    bad, good = log(
        api, {"text": "SELECT 1", "time": "noon"}, {"text": "SELECT x FROM a", "time": at()}
    )
    assert ("`time`" in bad["refused"], good["refused"], api.listed()) == (True, None, ["a"])
