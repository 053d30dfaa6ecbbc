"""Rows of data leave SQL, and its lines and lineage stay."""

import random

import pytest

from catalog.readers.data_rows import without_quoted_rows, without_rows
from catalog.readers.sql import analyze

#: All that is data has `zrow` or 4711 in it.
ROWS = [
    ("postgres", "COPY t (a, b) FROM stdin;\n4711\tzrow\n2\tO'zrow; select\n\\."),
    ("postgres", "COPY t (a,\n b) FROM STDIN WITH (FORMAT csv);\nselect zrow,4711\n\\."),
    ("postgres", "\\copy t from stdin\nzrow\n\\."),
    ("postgres", "INSERT INTO t VALUES (4711, 'zrow'), (2, 'it''s); zrow');"),
    ("postgres", "INSERT INTO t VALUES ('C:\\', 'zrow\nzrow'),\n -- zrow\n ('zrow\\', -4711.5e3);"),
    ("postgres", "INSERT INTO t VALUES (E'it\\'s zrow', $$zrow's$$), ($q$zrow$q$, 4711);"),
    ("postgres", "INSERT INTO t VALUES ('zrow'::character varying(9), ARRAY['zrow', 'b']);"),
    ("postgres", "INSERT INTO t VALUES (DEFAULT, 'zrow') ON CONFLICT DO NOTHING RETURNING a;"),
    (
        "postgres",
        "INSERT INTO t VALUES (DATE '4711-01-01', concat(now(), lower('zrow')));",
    ),
    ("postgres", "INSERT INTO t VALUES ('zrow', 1),\n('zrow', (SELECT max(x) FROM s));"),
    ("postgres", "CREATE TABLE u AS SELECT * FROM (VALUES (4711, 'zrow'), (.5, NULL)) v (a, b);"),
    ("postgres", "DO $$ BEGIN INSERT INTO t VALUES (4711, 'zrow'); END $$;"),
    ("postgres", "-- INSERT INTO t VALUES (1, 'zrow');\n/* insert into t values\n(4711) */"),
    ("postgres", "-- It's here\nINSERT INTO t SELECT 4711, 'zrow' UNION ALL SELECT 2, 'zrow';"),
    ("mysql", "INSERT INTO `t` VALUES (4711,'zrow\\', (zrow'),(2,_binary 'zrow\\\\'),(3,0x4711);"),
    ("mysql", "INSERT INTO t VALUES (1,'it\\'s zrow'),(2,'zrow');"),
    ("mysql", 'INSERT INTO t VALUES (1, "zrow") ON DUPLICATE KEY UPDATE b = VALUES(b);'),
    ("mysql", "INSERT t VALUE (4711, x'4711');"),
    ("tsql", "INSERT [t] ([a]) VALUES (CAST(4711.5 AS Decimal(18, 2)), N'zrow')\nGO"),
    ("tsql", "INSERT t VALUES (4711, N'zrow', @now)\nINSERT t VALUES (2, N'zrow', @now);"),
    ("tsql", "EXEC('INSERT INTO t VALUES (4711, ''zrow'')');"),
    ("tsql", "MERGE t USING (VALUES (1, 'zrow')) s (a, b) ON t.a = s.a WHEN MATCHED THEN DELETE;"),
    ("oracle", "INSERT INTO t VALUES (ids.NEXTVAL, TO_DATE('4711', 'YYYY'));"),
    (
        "oracle",
        "INSERT ALL INTO t VALUES (1, 'zrow') INTO t VALUES (2, 'zrow') SELECT 1 FROM dual;",
    ),
    ("spark", 'INSERT INTO t SELECT * FROM VALUES (4711L, "zrow"), (2L, "zrow");'),
    ("bigquery", "INSERT d.t VALUES (STRUCT('zrow' AS name), [4711, 2]);"),
    ("clickhouse", "INSERT INTO t FORMAT CSV\n4711,zrow\n2,zrow;"),
    ("clickhouse", 'INSERT INTO t (a, b) FORMAT JSONEachRow {"a": 4711}\n{"b": "zrow; x"};'),
    ("clickhouse", "INSERT INTO t VALUES (1, 'zrow') (4711, 'zrow');"),
    ("mysql", "INSERT INTO t SET a = 4711, `b` = 'zrow';"),
    ("mysql", "INSERT INTO t VALUES (4711, CONVERT('zrow' USING utf8mb4));"),
    ("tsql", "INSERT t VALUES (CONVERT(datetime, '4711-01-01', 120), CONVERT(date, 'zrow'));"),
    ("tsql", "INSERT t VALUES (4711, geography::STGeomFromText('zrow', 4326));"),
    ("duckdb", "INSERT INTO t VALUES (4711, {name: 'zrow'});"),
    ("snowflake", "INSERT INTO t SELECT 4711, PARSE_JSON('[\"zrow\"]');"),
    ("postgres", "INSERT INTO t SELECT 'zrow'::text, DATE '4711-01-01' ON CONFLICT DO NOTHING;"),
    ("postgres", "INSERT INTO t SELECT CAST('zrow' AS text) AS a, now();"),
    ("postgres", "/* People */ COPY t FROM stdin;\n4711\tzrow\n\\."),
]
DAMAGED = [
    "INSERT INTO t VALUES (1, 'zrow),\n(2, 'zrow');",
    "INSERT INTO t VALUES (1, 'zrow'), (2, 'zrow';",
    "INSERT INTO t VALUES (1, q'[zrow's]'), (4711",
    "COPY t FROM stdin;\n1\tzrow\n2\tzr",
]
CODE = [
    "INSERT INTO t SELECT a, 'web', 1 FROM s WHERE b IN ('x', 'y');",
    "INSERT INTO log VALUES (NEW.id, 'made');",
    "INSERT INTO t VALUES (@a, substring(@b, 1, 3)), (:c, ?);",
    'DECLARE "Id" int; INSERT INTO t VALUES ("Id"), ("r"."a");',
    "MERGE INTO t USING s ON a WHEN NOT MATCHED THEN INSERT VALUES (s.a, 'Y', 1);",
    "SELECT v.* FROM s CROSS APPLY (VALUES ('q1', s.q1), ('q2', [q2])) v (q, n);",
    'SELECT (SELECT max(x) FROM (VALUES ("a"), ("b")) v (x)) FROM s;',
    "EXEC('INSERT INTO t VALUES (1, ''' + @a + ''', 2)');",
    "CREATE PARTITION FUNCTION f (int) AS RANGE FOR VALUES (1, 100);",
    "COPY t FROM STDIN;\nUPDATE t\nSET a = 1;",
    "SELECT v.* FROM s, LATERAL (VALUES ('q1', 1, s.q1), ('q2', 2, year + 1)) v (q, o, n);",
    "INSERT INTO t FORMAT CSV;\nSELECT 1;",
    "INSERT INTO t SELECT f(a, 'x'), 1;",
    "/*\nCOPY t FROM stdin;\n*/\nSELECT 1;",
    "COPY t FROM stdin;\nUPDATE t SET a = 1;\nCOPY u FROM stdin;\n\\.",
    "SELECT 1, 'a'; -- other values (1, 2)",
]
AFTER = "\nCREATE TABLE z AS SELECT 'kept' AS k, x FROM s;"


def lineage(sql, dialect):
    found = analyze(sql, dialect=dialect, schemas={"t": {"a": "int", "b": "text"}})
    return [(x.line, x.kind, x.writes, x.reads) for x in found.statements], len(found.gaps)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("dialect", "rows"), ROWS)
def test_rows_go_and_lines_and_lineage_stay(dialect, rows, newline):
    sql = (rows + AFTER).replace("\n", newline)
    kept = without_rows(sql)
    assert "zrow" not in kept
    assert "4711" not in kept
    assert kept.split(newline)[rows.count("\n") + 1 :] == [AFTER[1:]]
    assert lineage(kept, dialect) == lineage(sql, dialect)
    assert without_rows(kept) == kept


@pytest.mark.parametrize("rows", DAMAGED)
@pytest.mark.parametrize("after", ["", AFTER])
def test_rows_that_cannot_be_read_go_too_and_an_insert_is_still_a_gap(rows, after):
    kept = without_rows(rows + after)
    assert "zr" not in kept
    assert "4711" not in kept
    assert kept.endswith(after)
    assert kept.count("\n") == (rows + after).count("\n")
    assert bool(analyze(kept, dialect="postgres").gaps) == rows.startswith("INSERT")


@pytest.mark.parametrize("code", CODE)
def test_code_stays_as_written(code):
    assert without_rows(code) == code


@pytest.mark.parametrize("head", ["COPY t FROM stdin;", "INSERT INTO t FORMAT TSV"])
def test_rows_go_after_a_byte_order_mark(head):
    assert "zrow" not in without_rows(f"\ufeff{head}\n1\tzrow\n")


def test_one_masked_row_stands_for_all():
    rows = ",\n".join(f"({n}, 'name {n}', NULL)" for n in range(1000))
    kept = without_rows(f"INSERT INTO t VALUES {rows};")
    assert kept == "INSERT INTO t VALUES (0, '***', NULL)" + "\n" * 999 + ";"


@pytest.mark.parametrize(
    "piece",
    [
        " COPY stdin\n",
        "*/COPY stdin ",
        "\ninsert into t (",
        ";\\copy stdin ",
        "''",
        "\\'",
        "values (",
        "/* ",
    ],
)
def test_endless_repetition_is_passed_over(piece):
    """A search that started anew at each piece would take minutes."""
    sql = f"INSERT INTO `t` {piece * 30_000}a"
    assert without_rows(sql) == sql


def test_a_message_or_a_program_loses_the_rows_that_it_quotes():
    message = "Can't run \"INSERT INTO t VALUES (4711, 'zrow')\": bad values"
    assert without_quoted_rows(message) == message.replace("4711", "0").replace("zrow", "***")
    assert without_quoted_rows("Expected values (1, 2)") == "Expected values (1, 2)"


def test_any_mixture_keeps_its_lines_and_whole_statements_lose_their_rows():
    generator = random.Random(1)
    whole = [sql for dialect, sql in ROWS if dialect != "mysql"]
    for _ in range(300):
        assert "zrow" not in without_rows("\n".join(generator.sample(whole + CODE, 6)))
        pieces = generator.sample([sql for _, sql in ROWS] + DAMAGED + CODE, 6)
        text = "\n".join(x[generator.randrange(4) : generator.randrange(90)] for x in pieces)
        assert without_rows(text).count("\n") == text.count("\n"), text
