import pytest

from catalog.models import Query, Run, Script, Statement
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


def test_a_row_that_an_earlier_release_stored_keeps_its_run_and_its_query(api, monkeypatch):
    def stored():
        return [sorted(x.objects.values_list("uid")) for x in (Query, Run)]

    rows = [{"text": f"INSERT INTO t SELECT * FROM a WHERE x = {n}", "time": at(n)} for n in (1, 2)]
    with monkeypatch.context() as patch:
        patch.setattr("catalog.sources.query_log.record.dated", lambda key, _moment: key)
        log(api, rows[0])
    before = stored()
    log(api, rows[0])
    assert stored() == before
    log(api, *rows)
    after = stored()
    api.sql("CREATE TABLE a (x INT)", at=at(0))
    assert api.flows("t") == ["a.x > x IDENTITY", "a.x FILTER"]
    assert [len(x) for x in after] == [2, 2]
    for old, new, now in zip(before, after, stored(), strict=True):
        assert set(old) < set(new) <= set(now)


def test_the_rows_of_a_log_lie_together_in_each_index(api):
    log(api, *({"text": f"SELECT {n} FROM a", "time": at(n)} for n in range(12)))
    for rows, key in (
        (Script.objects.order_by("moment"), "key"),
        (Query.objects.order_by("moment"), "uid"),
        (Run.objects.order_by("started"), "key"),
    ):
        keys = list(rows.values_list(key, flat=True))
        assert (len(keys), keys) == (12, sorted(keys))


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
    outcomes = log(api, *({"text": text, "time": at(minute)} for minute, text in enumerate(texts)))
    assert [outcome["gaps"] for outcome in outcomes] == [[], [], []]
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


def test_copies_from_different_paths_are_different_processes(api):
    paths = ["orders/day=1", "orders/day=2", "refunds"]
    copies = (
        {"text": f"COPY t FROM 's3://lake/{path}/'", "time": at(n)} for n, path in enumerate(paths)
    )
    log(api, *copies, dialect="redshift")
    assert api.upstream("t") == {"s3://lake/orders": 1, "s3://lake/refunds": 1}
    assert api.get("processes")["count"] == 2


def test_a_temporary_table_is_followed_through_its_users_rows(api):
    rows = [
        ("ana", "CREATE TEMP TABLE tt AS SELECT x FROM a"),
        ("ben", "CREATE TEMP TABLE tt AS SELECT x FROM b"),
        ("ana", "INSERT INTO tt SELECT x FROM c -- more"),
        ("ana", "INSERT INTO one (x) SELECT x FROM tt"),
        ("ben", "INSERT INTO two (x) SELECT x FROM tt"),
        ("ben", "DROP TABLE tt"),
    ]
    log(api, *({"text": text, "time": at(n), "user": user} for n, (user, text) in enumerate(rows)))
    assert (api.upstream("one"), api.upstream("two")) == ({"a": 1, "c": 1}, {"b": 1})
    assert (api.listed(), api.get("queries")["count"]) == (["a", "b", "c", "one", "two"], 6)
