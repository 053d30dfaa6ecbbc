"""What a proposed change would break."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.service.caller import Caller
from tests.support import dbt
from tests.support.events import WAREHOUSE, at, dataset, event
from tests.support.pipelines import calculated, definition

pytestmark = pytest.mark.slow

CLEAN = """CREATE OR REPLACE TABLE dw.s.clean AS
SELECT o.id, o.buyer, o.price * 2 AS amount, o.note, 'eu' AS region
FROM dw.s.raw o JOIN dw.s.buyers b ON b.id = o.buyer
WHERE o.price > 0"""
JOINED = """CREATE TABLE dw.s.joined AS SELECT c.id
FROM dw.s.clean c
JOIN dw.s.buyers b ON b.id = c.buyer"""
FILES = {
    "etl/raw.sql": "CREATE TABLE dw.s.raw (id INT, buyer INT, price INT, note TEXT);"
    "CREATE TABLE dw.s.buyers (id INT, name TEXT); CREATE TABLE dw.s.log (id INT, said TEXT)",
    "etl/clean.sql": CLEAN,
    "etl/joined.sql": JOINED,
    "etl/starred.sql": "CREATE VIEW dw.s.starred AS SELECT * FROM dw.s.clean",
    "etl/total.sql": "CREATE TABLE dw.t.total AS\nSELECT sum(amount) AS total FROM dw.s.starred",
    "etl/log.sql": "INSERT INTO dw.s.log (id, said) SELECT id, note FROM dw.s.clean",
}
NOTHING = {"changes": [], "breaking": [], "affected": [], "complete": True, "gaps": []}


@pytest.fixture
def shop(api):
    api.files(FILES, namespace=WAREHOUSE, at=at())
    return api


def check(caller, files, **options):
    files = {"etl/clean.sql": files} if isinstance(files, str) else files
    return caller.call("POST", "preflight", {"files": files, **options})


def short(stop):
    return ".".join(filter(None, (stop["name"].rpartition(".")[2], stop["column"])))


def brief(answer):
    """The changes, what breaks, and what is affected."""
    changes = sorted(f"{short(x)} {x['kind']}" for x in answer["changes"])
    found = (sorted(short(x["path"][-1]) for x in answer[key]) for key in ("breaking", "affected"))
    return tuple(map(" ".join, (changes, *found)))


def test_unchanged_files_and_added_columns_give_nothing(shop):
    assert check(shop, FILES) == NOTHING
    assert check(shop, {f"elsewhere/{n}.sql": FILES[f"etl/{n}.sql"] for n in ("clean", "log")}) == (
        NOTHING
    )
    assert check(shop, CLEAN.replace("o.note,", "o.note, b.name,")) == NOTHING
    assert check(shop, {"": "ALTER TABLE dw.s.clean ADD COLUMN more INT"}) == NOTHING


def test_layout_aliases_and_common_table_expressions_change_nothing(shop):
    rewritten = """create or replace table dw.s.clean as  -- tidied
    with paid as (select *, (price*2) as doubled from dw.s.raw where PRICE>0)
    select paid.id, buyer, doubled amount, note, 'eu' region
    from paid inner join dw.s.buyers as who on paid.buyer = who.id"""
    assert check(shop, rewritten) == NOTHING


def test_a_name_breaks_past_a_star_with_its_path_process_and_line(shop):
    without = CLEAN.replace("o.price * 2 AS amount, ", "")
    for files in (without, FILES | {"etl/clean.sql": without}, {"new.sql": without}):
        answer = check(shop, files)
        assert brief(answer) == ("clean.amount dropped", "total.total", "starred.amount")
        (found,) = answer["breaking"]
        assert list(map(short, found["path"])) == ["clean.amount", "starred.amount", "total.total"]
        assert (found["process"]["name"], found["line"]) == ("etl/total.sql", 2)


def test_a_renamed_join_key_breaks_unless_it_is_mended(shop):
    renamed = {"etl/clean.sql": CLEAN.replace("o.id, o.buyer,", "o.id, o.buyer AS who,")}
    answer = check(shop, renamed)
    assert brief(answer) == ("clean.buyer renamed", "joined", "starred.buyer")
    (found,) = answer["breaking"]
    assert (found["name"], found["column"], found["line"]) == ("dw.s.joined", "buyer", 3)
    assert found["reason"] == "A join names dw.s.clean.buyer, which is renamed to who."
    mended = renamed | {"a/joined.sql": JOINED.replace("c.buyer", "c.who")}
    assert brief(check(shop, mended)) == ("clean.buyer renamed", "", "starred.buyer")
    touched = renamed | {"etl/joined.sql": JOINED.replace("c.id", "c.id, b.name")}
    assert brief(check(shop, touched))[1] == "joined"


@pytest.mark.parametrize(
    ("old", "new", "changed", "affected"),
    [
        ("* 2", "* 3", "clean.amount", "starred.amount total.total"),
        ("'eu'", "'EU'", "clean.region", "starred.region"),
        ("SELECT o.id", "SELECT b.id", "clean.id", "joined.id log.id starred.id"),
        ("> 0", "> 1", "clean", "joined log starred total"),
        (" JOIN", " LEFT JOIN", "clean", "joined log starred total"),
        ("SELECT", "SELECT DISTINCT", "clean", "joined log starred total"),
    ],
)
def test_other_values_affect_and_break_nothing(shop, old, new, changed, affected):
    assert brief(check(shop, CLEAN.replace(old, new))) == (f"{changed} recomputed", "", affected)


@pytest.mark.parametrize(
    ("sql", "changes", "breaking"),
    [
        # PostgreSQL will not drop a column that a view takes through `*`.
        ("ALTER TABLE dw.s.clean DROP COLUMN note", "clean.note dropped", "log.said starred.note"),
        ("ALTER TABLE dw.s.clean RENAME COLUMN note TO n", "clean.note renamed", "log.said"),
        ("ALTER TABLE dw.s.clean ALTER COLUMN id TYPE text", "clean.id retyped", ""),
        ("ALTER TABLE dw.s.clean ALTER COLUMN id TYPE int4", "", ""),
        ("ALTER TABLE dw.s.clean RENAME TO neat", "clean renamed", "joined log starred"),
        (CLEAN.replace("s.clean", "s.neat"), "", ""),
        ("DROP VIEW dw.s.starred", "starred dropped", "total"),
        ("DROP VIEW dw.s.starred; DROP TABLE dw.t.total", "starred dropped total dropped", ""),
        ("ALTER TABLE dw.s.log DROP COLUMN said", "log.said dropped", "log.said"),
        (
            "ALTER TABLE dw.s.buyers ADD COLUMN label TEXT; UPDATE dw.s.buyers SET label = name;"
            "ALTER TABLE dw.s.buyers DROP COLUMN name",
            "buyers.name dropped",
            "",
        ),
    ],
)
def test_migrations(shop, sql, changes, breaking):
    assert brief(check(shop, {"migration.sql": sql}, dialect="postgres"))[:2] == (changes, breaking)


def test_a_file_that_makes_its_table_under_another_name(shop):
    answer = check(shop, CLEAN.replace("s.clean", "s.neat"))
    assert brief(answer) == ("clean renamed", "joined log starred", "total")


def test_a_column_that_reaches_no_output_is_still_named(shop):
    files = {
        "cte.sql": "CREATE TABLE dw.s.cte AS WITH c AS (SELECT id,\nregion FROM dw.s.clean) "
        "SELECT id FROM c",
        "temp.sql": "CREATE TEMP TABLE w AS SELECT region FROM dw.s.clean;"
        "CREATE TABLE dw.s.temp AS SELECT * FROM w",
        "other.sql": "CREATE TABLE dw.s.other AS SELECT c.*, 1 AS one, 'region' AS word "
        "FROM dw.s.clean c",
        "count.sql": "CREATE TABLE dw.s.counted AS SELECT count(*) AS region FROM dw.s.clean",
    }
    shop.files(files, namespace=WAREHOUSE)
    texts = ["SELECT id FROM clean WHERE region = 'eu'", "SELECT id FROM clean"]
    queries = [{"text": x, "time": at(5), "database": "dw", "schema": "s"} for x in texts]
    shop.call("POST", "queries", {"queries": queries, "namespace": WAREHOUSE})
    answer = shop.get("preflight/drop", anchor="dw.s.clean", column="REGION")
    found = [(x["kind"], x["name"][:12], x["line"]) for x in answer["breaking"]]
    assert found == [
        ("table", "dw.s.cte", 2),
        ("table", "dw.s.temp", 1),
        ("process", "select clean", 1),
    ]
    assert (brief(answer)[2], answer["gaps"]) == ("other.region starred.region", [])


def test_other_systems_are_followed_and_what_is_not_known_is_a_gap(shop):
    owned = {"owners": [{"name": "team:ml"}]}
    features = dataset("ml.features", flows={"f": "dw.t.total.total"}, ownership=owned)
    shop.send(event("train", "dw.t.total", [features]), event("export", "dw.t.total", "ml.dump"))
    ends = {
        "source": {"name": "ml.features", "column": "f"},
        "target": {"name": "ml.dump", "column": "g"},
    }
    shop.send(event("make", (), [dataset("ml.dump", "g")]))
    shop.call("POST", "manual-links", ends, 201)
    answer = check(shop, {"a.sql": "ALTER TABLE dw.t.total DROP COLUMN total;\nSELEKT FROM"})
    assert brief(answer) == ("total.total dropped", "features.f", "dump.g")
    assert answer["breaking"][0]["owner"] == "team:ml"
    assert [(x["kind"], x["line"]) for x in answer["gaps"]] == [
        ("no_column_lineage", None),
        ("syntax", 2),
    ]


def test_a_reader_writes_nothing_and_learns_nothing_hidden(shop, new_user):
    reader = Caller(new_user("BROWSE dw.s").user, "read")
    reader.get("me")
    with CaptureQueriesContext(connection) as queries:
        answer = check(reader, CLEAN.replace("o.price * 2 AS amount, o.note, ", ""))
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert brief(answer)[1:] == ("log.said", "starred.amount starred.note")
    assert [gap["kind"] for gap in answer["gaps"]] == ["hidden"]
    assert "total" not in json.dumps(answer)
    hidden, unknown = (check(reader, {"": f"DROP TABLE dw.t.{x}"}) for x in ("total", "other"))
    assert json.dumps(hidden).replace("total", "other") == json.dumps(unknown)
    assert [gap["kind"] for gap in hidden["gaps"]] == ["not_recorded"]


def test_an_empty_file_is_a_gap_and_no_file_an_error(api):
    assert [gap["kind"] for gap in check(api, {"a.sql": "-- to do"})["gaps"]] == ["empty"]
    assert "Nothing is proposed" in api.call("POST", "preflight", {}, 400)["detail"]


def test_a_hidden_input_is_no_change(shop, new_user):
    reader, file = new_user("BROWSE dw.t"), "etl/total.sql"
    assert brief(check(reader, {file: FILES[file]})) == ("", "", "")
    answer = check(reader, {file: FILES[file].replace("AS total", "AS total, 1 AS one")})
    assert (brief(answer), [x["kind"] for x in answer["gaps"]]) == (("", "", ""), ["hidden"])
    whole = FILES | {file: FILES[file].replace("AS total", "AS total, 1 AS one")}
    assert brief(check(reader, whole)) == ("", "", "")


def test_a_numbered_migration_may_use_what_a_later_one_drops(shop):
    files = {
        "V1__keep.sql": "CREATE TABLE dw.s.kept AS SELECT name FROM dw.s.buyers;"
        "CREATE VIEW dw.s.names AS SELECT name FROM dw.s.buyers",
        "V2__drop.sql": "ALTER TABLE dw.s.buyers DROP COLUMN name",
    }
    assert brief(check(shop, files)) == ("buyers.name dropped", "names.name", "")


def test_a_consumer_is_mended_past_a_star_that_is_not_proposed(shop):
    total = FILES["etl/total.sql"].replace("amount", "cost")
    answer = check(shop, {"a/total.sql": total, "b/clean.sql": CLEAN.replace("amount", "cost")})
    assert (brief(answer), answer["gaps"]) == (("clean.amount renamed", "", "starred.amount"), [])


@pytest.mark.parametrize(
    ("old", "new", "changes", "breaking"),
    [
        ("SELECT id, k", "SELECT id", "t.k dropped", "v"),
        ("SELECT id, k", "SELECT id, k AS kk", "t.k renamed", "v"),
        ("SELECT id, k", "SELECT id, k, z", "", ""),
        ("SELECT id, k", "SELECT *", "t.id recomputed t.k recomputed", ""),
        ("(id, k) SELECT id, k", "(id, kk) SELECT id, k", "t.k renamed", "v"),
        ("(id, k) SELECT id, k", "(id) SELECT id", "t.k recomputed", ""),
    ],
)
def test_a_table_that_is_known_only_by_its_insert(api, old, new, changes, breaking):
    view = "CREATE VIEW v AS SELECT id FROM t WHERE k > 0"
    api.files({"t.sql": f"INSERT INTO t {old} FROM a", "v.sql": view})
    assert brief(check(api, {"t.sql": f"INSERT INTO t {new} FROM a"}))[:2] == (changes, breaking)


def test_an_inserted_star_is_the_same_as_a_created_one(shop):
    sql = {"query": "INSERT INTO dw.s.copy SELECT * FROM dw.s.buyers"}
    shop.send(event("copy", "dw.s.buyers", [dataset("dw.s.copy", "id name")], sql=sql))
    assert check(shop, {"a.sql": "CREATE TABLE dw.s.copy AS SELECT * FROM dw.s.buyers"}) == NOTHING


def test_a_new_file_that_only_reads_is_a_gap(shop):
    answer = check(shop, {"model.sql": "SELECT id FROM dw.s.raw"})
    assert [gap["kind"] for gap in answer["gaps"]] == ["not_recorded"]


@pytest.mark.parametrize(
    ("task", "is_described", "breaking", "affected"),
    [
        ("filter_rows, condition: id > 0", False, "v.name", "out.name"),
        ("filter_rows, condition: id > 0", True, "", "out.name v.name"),
        ("filter_columns, keep: [id, name]", False, "out.name", "v.name"),
        ("filter_columns, keep: [id]", False, "", ""),
        ("filter_columns, drop: [name]", False, "out", "v"),
        ("python, code: \"result = df[['id', 'name']]\"", False, "out.name", "v.name"),
    ],
)
def test_a_pipeline_breaks_only_if_a_task_names_it(api, task, is_described, breaking, affected):
    api.sql("CREATE TABLE s.people (id INT, name TEXT)")
    if is_described:
        api.sql("CREATE TABLE s.out (id INT, name TEXT)")
    reader = "id: r, type: reader, dataset: s.people"
    writer = "id: w, type: writer, input: t, dataset: s.out"
    calculated(api, definition(reader, f"id: t, input: r, type: {task}", writer))
    api.sql(f"CREATE VIEW s.v AS SELECT {api.columns('s.out')[-1]} FROM s.out")
    answer = api.get("preflight/drop", anchor="s.people", column="name")
    assert brief(answer)[1:] == (breaking, affected)


def test_a_mended_join_whose_other_side_keeps_the_old_name(shop):
    both = "CREATE VIEW dw.s.pair AS SELECT b.id FROM dw.s.joined j JOIN dw.s.buyers b ON {} = b.id"
    shop.files({"pair.sql": both.format("j.id")}, namespace=WAREHOUSE)
    renamed = JOINED.replace("SELECT c.id", "SELECT c.id AS ref")
    answer = check(shop, {"etl/joined.sql": renamed, "pair.sql": both.format("j.ref")})
    assert brief(answer) == ("joined.id renamed", "", "")


def test_a_dbt_project(api):
    raw = dbt.source("orders")

    def project(columns="id, price", summed="price", *, with_report=True):
        base = dbt.model("base", f"select {columns} from dw.raw.orders", raw)
        wide = dbt.model("wide", "select * from dw.marts.base", base)
        total = dbt.model("total", f"select sum({summed}) as t from dw.marts.wide", wide)
        return [raw, base, wide, *[total] * with_report]

    nodes = project()
    catalog = dbt.catalog((raw, "id price"), (nodes[1], "id price"), (nodes[2], "id price"))
    dbt.record(api, *nodes, catalog=catalog)
    api.sql("CREATE VIEW dw.bi.v AS SELECT t FROM dw.marts.total", namespace=WAREHOUSE)

    def proposed(nodes):
        return api.call("POST", "preflight", {"manifest": dbt.manifest(*nodes), "catalog": catalog})

    assert proposed(nodes) == NOTHING
    assert brief(proposed(project("id"))) == ("base.price dropped", "total.t", "v.t wide.price")
    mended = proposed(project("id, price as cost", "cost"))
    assert brief(mended) == ("base.price renamed", "", "wide.price")
    assert brief(proposed(project(with_report=False))) == ("total dropped", "v", "")


FILL = "CREATE TABLE s.t (p INT, q INT); INSERT INTO s.t SELECT a + 1, b FROM s.a"
VIEW = "CREATE VIEW s.t AS "
MERGE = (
    "MERGE INTO s.t t USING s.a x ON t.p = x.a WHEN MATCHED THEN UPDATE SET q = x.b + 1 "
    "WHEN NOT MATCHED THEN INSERT (p, q) VALUES (x.a, x.b)"
)


@pytest.mark.parametrize(
    ("sql", "old", "new", "changes"),
    [
        (FILL, "a + 1", "a + 2", "t.p recomputed"),
        (FILL, "a + 1", "a+1 AS first", ""),
        (FILL, "q INT", "q TEXT", "t.q retyped"),
        (MERGE, "+ 1", "+ 2", "t.q recomputed"),
        (MERGE, "x", "source", ""),
        (VIEW + "SELECT a, b FROM s.a", "a, b", "b, a", ""),
        (VIEW + "SELECT a, b FROM s.a", "a, b", "a, CAST(b AS TEXT) AS b", "t.b retyped"),
        (VIEW + "SELECT a, b FROM s.a", "a, b", "*", ""),
        (VIEW + "SELECT * FROM s.a", "*", "a", "t.b dropped"),
        (VIEW + "SELECT a, b + 1 AS n FROM s.a", "1 AS n", "2 AS m", "t.n dropped"),
        (VIEW + "SELECT a, sum(b) n FROM s.a GROUP BY a", "BY a", "BY 1", ""),
        (VIEW + "SELECT a, count(*) n FROM s.a GROUP BY a", "(*)", "(b)", "t.n recomputed"),
        (VIEW + "SELECT a FROM s.a UNION SELECT b FROM s.a", "UNION", "UNION ALL", "t recomputed"),
        (VIEW + "SELECT a FROM s.a UNION SELECT b FROM s.a", " b ", " -b ", "t.a recomputed"),
        (VIEW + "SELECT x.b FROM s.a x JOIN s.a y ON x.a = y.b", "T x", "T y", "t.b recomputed"),
        (
            VIEW + "SELECT a FROM s.a WHERE a IN (SELECT b FROM s.a WHERE b > 1)",
            "1",
            "2",
            "t recomputed",
        ),
        (
            VIEW + "SELECT rank() OVER w r FROM s.a WINDOW w AS (ORDER BY a)",
            "a)",
            "a DESC)",
            "t.r recomputed",
        ),
        (
            VIEW + "WITH c AS (SELECT a * 2 n FROM s.a) SELECT n + 1 m FROM c",
            "2",
            "3",
            "t.m recomputed",
        ),
    ],
)
def test_what_counts_as_a_change(api, sql, old, new, changes):
    api.files({"a.sql": "CREATE TABLE s.a (a INT, b INT)", "t.sql": sql}, at=at())
    assert brief(check(api, {"t.sql": sql.replace(old, new)}))[0] == changes


@pytest.mark.parametrize("column", ["${column}", "{{ column }}"])
def test_a_dropped_column_that_is_a_variable_is_no_all_clear(shop, column):
    answer = check(shop, {"drop.sql": f"ALTER TABLE dw.s.clean DROP COLUMN {column}"})
    assert any("not a " in gap["message"] for gap in answer["gaps"])
