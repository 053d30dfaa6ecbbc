"""GET_LINEAGE, in Databend's spelling and in Snowflake's."""

import json

import pytest

from catalog.models import Catalog
from tests.support.events import at, dataset, event

CHAIN = """
CREATE DATABASE lineage_demo;
CREATE TABLE lineage_demo.orders (order_id BIGINT, customer_id BIGINT, amount DECIMAL(12, 2));
CREATE TABLE lineage_demo.totals AS
SELECT customer_id, sum(amount) AS total, count(*) AS orders, max(order_id) AS last_order
FROM lineage_demo.orders GROUP BY customer_id;
CREATE TABLE lineage_demo.segments (customer_id BIGINT, segment STRING, updated_at TIMESTAMP);
INSERT INTO lineage_demo.segments
SELECT customer_id, if(total >= 1000, 'high', 'standard'), now() FROM lineage_demo.totals;
"""
PAIRS = "SELECT distance, source_object_name, target_object_name FROM "
COLUMNS = "SELECT distance, source_object_name, source_column_name, target_column_name FROM "


def ask(caller, sql, status=200, **options):
    return caller.call("POST", "query", {"sql": sql, **options}, status)


def rows(caller, sql, **options):
    return [tuple(row) for row in ask(caller, sql, **options)["rows"]]


def records(caller, sql):
    result = ask(caller, sql)
    return [dict(zip(result["columns"], row, strict=True)) for row in result["rows"]]


@pytest.fixture
def chain(api):
    api.sql(CHAIN, dialect="databend", process="chain")
    return api


def test_tables_in_both_directions(chain):
    up = "GET_LINEAGE('lineage_demo.segments', 'TABLE', 'UPSTREAM')"
    assert rows(chain, PAIRS + up) == [(1, "totals", "segments"), (2, "orders", "totals")]
    down = "get_lineage('lineage_demo.orders', 'table', 'downstream', {})"
    assert rows(chain, PAIRS + down.format(50)) == [
        (1, "orders", "totals"),
        (2, "totals", "segments"),
    ]
    assert rows(chain, PAIRS + down.format(1)) == [(1, "orders", "totals")]


def test_columns_in_both_directions(chain):
    up = "GET_LINEAGE('lineage_demo.segments.segment', 'COLUMN', 'UPSTREAM')"
    assert rows(chain, COLUMNS + up) == [
        (1, "totals", "total", "segment"),
        (2, "orders", "amount", "total"),
    ]
    down = "GET_LINEAGE('default.lineage_demo.orders.AMOUNT', 'COLUMN', 'DOWNSTREAM')"
    assert rows(chain, COLUMNS + down) == [
        (1, "orders", "amount", "total"),
        (2, "totals", "total", "segment"),
    ]
    constant = "GET_LINEAGE('lineage_demo.segments.updated_at', 'COLUMN', 'UPSTREAM')"
    assert rows(chain, COLUMNS + constant) == []


def test_databends_columns(chain):
    (row,) = records(chain, "SELECT * FROM GET_LINEAGE('totals', 'TABLE', 'UPSTREAM')")
    process = json.loads(row.pop("process"))
    assert list(row.items()) == [
        *(
            (f"{side}_{column}", value)
            for side, name in (("source", "orders"), ("target", "totals"))
            for column, value in (
                ("object_catalog", "default"),
                ("object_database", "lineage_demo"),
                ("object_name", name),
                ("object_domain", "TABLE"),
                ("column_name", None),
                ("status", "ACTIVE"),
            )
        ),
        ("distance", 1),
    ]
    assert process["query_text"].startswith("CREATE TABLE lineage_demo.totals AS")
    assert (process["lineage_kind"], process["user_name"]) == ("CTAS", "root")
    history = "SELECT statement_text FROM system.query.history WHERE statement_id = '{query_id}'"
    assert rows(chain, history.format(**process)) == [(process["query_text"],)]


def test_snowflakes_spelling(api):
    api.send(event("load", "dw.raw.a", "dw.mart.b"))
    call = "SELECT * FROM TABLE(SNOWFLAKE.CORE.GET_LINEAGE({}))"
    (row,) = records(api, call.format("'dw.mart.b', 'TABLE', 'UPSTREAM', 2"))
    assert len(row) == 16
    assert list(row.values())[:7] == ["dw", "raw", "a", "TABLE", None, None, "ACTIVE"]
    assert (row["TARGET_OBJECT_SCHEMA"], row["DISTANCE"]) == ("mart", 1)
    assert json.loads(row["PROCESS"])["name"] == "load"
    named = "object_name => 'mart.b', object_domain => 'TABLE', direction => 'UPSTREAM'"
    assert records(api, call.format(named)) == [row]
    missing = ask(api, call.format("\n'dw.mart.nothing', 'TABLE', 'UPSTREAM'"), 400)
    assert (missing["line"], missing["column"]) == (2, 1)


@pytest.mark.parametrize(
    "path",
    [
        "process:lineage_kind::string",
        "parse_json(process):lineage_kind::varchar",
        "parse_json(process)['lineage_kind']::string",
        "`process`['lineage_kind']",
        "json_extract_path_text(process, 'lineage_kind')",
        "get_json_object(process, '$.lineage_kind')",
        "process ->> 'lineage_kind'",
        "json_extract(process, '$.lineage_kind')",
        "json_path_query_first(parse_json(process), '$.lineage_kind')::string",
        "as_string(get(parse_json(process), 'lineage_kind'))",
    ],
)
def test_json_paths(chain, path):
    call = "GET_LINEAGE('lineage_demo.segments', 'TABLE', 'UPSTREAM')"
    assert rows(chain, f"SELECT {path}, distance FROM {call} WHERE {path} = 'DML'") == [("DML", 1)]


def test_databends_functions(api):
    api.send(event("load", "s.a", "s.b"))
    sql = """SELECT to_timestamp(process:updated_on::string) AS updated, to_yyyymmdd(updated),
        to_start_of_day(add_hours(updated, 30)), to_timestamp(distance), to_string(distance),
        to_yyyymmdd(subtract_days(add_days(subtract_hours(updated, 1), 3), 1)),
        yesterday() < today()
        FROM GET_LINEAGE('s.b', 'TABLE', 'UPSTREAM')"""
    times = "2026-03-02T00:00:00Z", 20260302, "2026-03-03T00:00:00", "1970-01-01T00:00:01Z"
    assert rows(api, sql) == [(*times, "1", 20260303, True)]


def test_join_group_and_order(chain):
    result = ask(
        chain,
        """SELECT u.source_object_name, count(*), iff(max(d.distance) > 1, 'far', 'near') AS reach
        FROM GET_LINEAGE('lineage_demo.segments', 'TABLE', 'UPSTREAM') u
        JOIN GET_LINEAGE('lineage_demo.orders', 'TABLE', 'DOWNSTREAM') AS d
          ON d."source_object_name" = u.`source_object_name`
        GROUP BY 1 ORDER BY 1 DESC;""",
    )
    assert result["columns"] == ["source_object_name", "count(*)", "reach"]
    assert result["rows"] == [["totals", 1, "far"], ["orders", 1, "near"]]


def test_a_pair_appears_once_with_its_newest_operation(api):
    api.send(
        event("new", "s.a", "s.b", time=at(9)),
        event("old", "s.a", "s.b"),
        event("merge", "s.a s.b s.c", "s.c"),
        event("back", "s.c", "s.a"),
    )
    sql = "SELECT distance, source_object_name, target_object_name, process:name FROM "
    assert rows(api, sql + "GET_LINEAGE('s.a', 'TABLE', 'DOWNSTREAM')") == [
        (1, "a", "b", "new"),
        (1, "a", "c", "merge"),
        (2, "b", "c", "merge"),
        (2, "c", "a", "back"),
    ]


def test_distance_defaults_to_five(api):
    api.send_batch(event(f"step{n}", f"s.t{n}", f"s.t{n + 1}") for n in range(8))
    sql = "SELECT max(distance) FROM GET_LINEAGE('s.t0', 'TABLE', 'DOWNSTREAM'{})"
    assert rows(api, sql.format("")) == [(5,)]
    assert rows(api, sql.format(", 100")) == [(8,)]


def test_stages_and_views(api):
    api.sql(
        """CREATE STAGE landing; CREATE TABLE d.landing (x INT);
        COPY INTO d.landing FROM @landing; CREATE VIEW d.v AS SELECT x FROM d.landing;""",
        dialect="databend",
    )
    sql = """SELECT source_object_catalog, source_object_database, source_object_name,
        source_object_domain, target_object_domain, process:lineage_kind FROM GET_LINEAGE({})"""
    expected = [
        (None, None, "landing", "STAGE", "TABLE", "DML"),
        ("default", "d", "landing", "TABLE", "VIEW", "CREATE_VIEW"),
    ]
    assert rows(api, sql.format("'landing', 'STAGE', 'DOWNSTREAM'")) == expected
    assert rows(api, sql.format("'d.v', 'VIEW', 'UPSTREAM'")) == expected[::-1]
    assert rows(api, sql.format("'landing', 'TABLE', 'DOWNSTREAM'")) == expected[1:]


def test_an_unknown_name_gives_no_rows_and_says_so(chain):
    for name, domain in (("lineage_demo.order", "TABLE"), ("lineage_demo.orders.amont", "COLUMN")):
        result = ask(chain, f"SELECT * FROM GET_LINEAGE('{name}', '{domain}', 'UPSTREAM')")
        assert result["rows"] == []
        assert "Did you mean" in result["gaps"][0]["message"]


def test_an_ambiguous_name_is_an_error(api):
    api.send(event("copy", "dw.one.t", "dw.two.t"))
    problem = ask(api, "SELECT * FROM GET_LINEAGE('t', 'TABLE', 'UPSTREAM')", 400)
    assert "dw.one.t" in problem["detail"]


def test_hidden_objects_are_left_out(api, new_user):
    api.sql(
        """CREATE TABLE open.b AS SELECT x FROM open.a;
        CREATE TABLE vault.secret AS SELECT x FROM open.b;
        CREATE TABLE open.c AS SELECT x FROM vault.secret JOIN open.a USING (id);""",
        process="load",
    )
    user = new_user("BROWSE schema:open", "BROWSE workspace:sql")
    for name, domain in (("open.b", "TABLE"), ("open.b.x", "COLUMN")):
        result = ask(user, f"SELECT * FROM GET_LINEAGE('{name}', '{domain}', 'DOWNSTREAM')")
        assert (result["rows"], [gap["kind"] for gap in result["gaps"]]) == ([], ["hidden"])
    result = ask(user, "SELECT * FROM GET_LINEAGE('open.c', 'TABLE', 'UPSTREAM')")
    assert [row[2] for row in result["rows"]] == ["a"]
    assert "secret" not in json.dumps(result)
    direct = "SELECT * FROM GET_LINEAGE('{}', 'TABLE', 'UPSTREAM')"
    for hidden, unknown in (("vault.secret", "vault.secreu"), ("secret", "secreu")):
        answers = [json.dumps(ask(user, direct.format(x))) for x in (hidden, unknown)]
        assert answers[0].replace(hidden, unknown) == answers[1]


def test_a_walk_stops_at_an_external_catalog(api):
    middle = dataset("lake.s.b", flows={"x": "dw.s.a.x"})
    api.send(event("out", "dw.s.a", [middle]), event("in", "lake.s.b", "dw.s.c"))
    Catalog.objects.filter(name="lake").update(external=True)
    sql = PAIRS + "GET_LINEAGE('dw.s.c', 'TABLE', 'UPSTREAM')"
    stopped = ask(api, sql)
    assert (stopped["rows"], stopped["gaps"][0]["kind"]) == ([[1, "b", "c"]], "external")
    assert rows(api, sql, external=True) == [(1, "b", "c"), (2, "a", "b")]
