"""Tables that scripts empty, drop and make again."""

import pytest

from tests.support.events import at, event

CREATE = "CREATE TABLE a (x INT); CREATE TABLE work (x INT); CREATE TABLE t (x INT)"
LOAD = "INSERT INTO work SELECT * FROM a; INSERT INTO t SELECT * FROM work"


@pytest.mark.parametrize("name", ["0.sql", "9.sql"])
@pytest.mark.parametrize(
    ("dropped", "listed"), [("a work t", ["a", "t", "work"]), ("work", ["a", "t"])]
)
def test_a_reset_runs_first_and_a_clean_up_last(api, name, dropped, listed):
    drops = "".join(f"DROP TABLE IF EXISTS {table};" for table in dropped.split())
    api.files({name: drops, "1.sql": CREATE, "2.sql": LOAD})
    assert (api.listed(), api.upstream("t")) == (listed, {"work": 1, "a": 2})


def test_versioned_migrations_run_in_their_order(api):
    files = {"V1__a.sql": CREATE, "V2__b.sql": LOAD, "V10__c.sql": "ALTER TABLE a ADD y INT"}
    assert [x["gaps"] for x in api.files(files).values()] == [[], [], []]
    assert api.columns("a") == ["x", "y"]


@pytest.mark.parametrize(
    "use",
    [
        "CREATE TABLE tmp AS {select}; {onward}; DROP TABLE tmp;",
        "CREATE OR REPLACE TABLE tmp AS {select}; {onward};",
        "TRUNCATE TABLE tmp; INSERT INTO tmp (v) {select}; {onward}; TRUNCATE TABLE tmp;",
    ],
)
def test_a_scratch_table_used_twice_joins_nothing_wrongly(api, use):
    api.sql(
        "".join(
            use.format(
                select=f"SELECT sum(x) AS v FROM {source} WHERE k > 0",
                onward=f"INSERT INTO {target} (y) SELECT v FROM tmp",
            )
            for source, target in [("a", "one"), ("b", "two")]
        )
    )
    assert api.flows("one") == ["a.k FILTER", "a.x > y AGGREGATION"]
    assert api.upstream("two", column="y") == {"tmp.v": 1, "b.x": 2}


def test_a_scratch_table_of_two_files_joins_nothing_wrongly(api):
    use = (
        "CREATE TABLE tmp AS SELECT x FROM {}; CREATE TABLE {} AS SELECT x FROM tmp; DROP TABLE tmp"
    )
    for _ in range(2):
        api.files({"1.sql": use.format("a", "one"), "2.sql": use.format("b", "two")})
        assert (api.upstream("one"), api.upstream("two")) == ({"tmp": 1, "a": 2}, {"b": 1})


def test_a_statement_that_breaks_keeps_its_lineage_with_a_gap(api):
    api.sql("INSERT INTO t (x) SELECT x FROM a; INSERT INTO u (x) SELECT x FROM a", process="p")
    api.sql("CREATE TABLE v (x INT); INSERT INTO t (x) SELEC x FRM a (", process="p")
    assert (api.downstream("a"), api.flows("t")) == ({"t": 1}, ["a.x > x IDENTITY"])
    gaps = api.get("impact", anchor="t")["gaps"]
    kinds = ["unread_mention", "unread_mention", "earlier_lineage", "syntax"]
    assert [gap["kind"] for gap in gaps] == kinds


@pytest.mark.parametrize(
    "again", ["DROP VIEW v; CREATE TABLE v (x INT)", "CREATE OR REPLACE TABLE v (x INT)"]
)
def test_a_table_made_in_a_views_place_ends_its_definition(api, again):
    api.sql("CREATE VIEW v AS SELECT x FROM old")
    api.sql(again)
    assert (api.upstream("v"), api.dataset("v")["kind"]) == ({}, "table")


def test_if_not_exists_leaves_a_table_alone_unless_its_own_file_changed(api):
    bootstrap = "CREATE TABLE IF NOT EXISTS t ({})".format
    api.sql(bootstrap("a INT"), process="bootstrap")
    api.sql(bootstrap("b INT"), process="bootstrap")
    api.sql("ALTER TABLE t ADD COLUMN c INT")
    api.sql(bootstrap("b INT"), process="bootstrap")
    api.sql(bootstrap("z INT"), process="other")
    assert api.columns("t") == ["b", "c"]


@pytest.mark.parametrize("step", [1, -1])
def test_logged_rows_of_one_second_count_in_the_logs_order(api, step):
    texts = [
        "CREATE TABLE m__tmp AS SELECT x FROM a",
        "ALTER TABLE m RENAME TO m__backup",
        "ALTER TABLE m__tmp RENAME TO m",
        "DROP TABLE IF EXISTS m__backup",
    ]
    rows = [{"text": "CREATE TABLE m (x INT)", "time": at()}]
    rows += ({"text": text, "time": at(1)} for text in texts)
    api.call("POST", "queries", {"queries": rows[::step]})
    assert (api.listed(), api.upstream("m")) == (["a", "m"], {"a": 1})


def test_a_table_moves_to_another_schema(api):
    api.sql("CREATE TABLE dw.hr.t AS SELECT x FROM dw.hr.a")
    api.sql("ALTER TABLE dw.hr.t SET SCHEMA pub", dialect="postgres")
    assert api.downstream("dw.hr.a") == {"dw.pub.t": 1}


def test_a_schema_with_no_source_is_its_one_match(api):
    api.send(event("j", "dw.s.a", "dw.t.b"))
    api.sql("DROP SCHEMA dw.s CASCADE")
    assert api.listed() == ["dw.t.b"]


def test_sql_before_events_joins_the_same_chain(api):
    api.sql("INSERT INTO dw.s.b (x) SELECT x FROM dw.s.a")
    api.send(event("one", "raw", "dw.s.a"), event("two", "dw.s.b", "report"))
    assert api.downstream("raw") == {"dw.s.a": 1, "dw.s.b": 2, "report": 3}


@pytest.mark.parametrize("middle", ["DROP TABLE t", "ALTER TABLE t RENAME TO t_old"])
def test_files_that_make_a_table_twice_run_by_name(api, middle):
    api.files(
        {"1": "CREATE TABLE t (x INT)", "2": middle, "3": "CREATE TABLE t AS SELECT y FROM a"}
    )
    assert api.downstream("a") == {"t": 1}


def test_pruning_ends_only_the_files_that_left_the_folder(api):
    insert = "INSERT INTO t SELECT x FROM {}".format
    api.files({"etl/a.sql": insert("a"), "etl/b.sql": insert("b"), "etl2/c.sql": insert("c")})
    api.files({"etl/b.sql": insert("b")}, prune=["etl"])
    assert api.upstream("t") == {"b": 1, "c": 1}
