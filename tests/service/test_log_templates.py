"""A log's templates are read once, and give just what reading each row would."""

import random
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from django.db import transaction

from catalog.ingest.scripts import dated_keys, log_templates, reading
from catalog.ingest.scripts.reader import ScriptReader
from catalog.models import Observation, Query, QueryUse, Script, ScriptNeed
from catalog.models.scripts import SessionState, UnreadName
from catalog.readers.query_log.templates import Template
from catalog.runtime.sql_reader import isolated
from tests.support import long_logs
from tests.support.events import at
from tests.support.work import counting

LITERALS = {
    "n": ["0", "1", "2", "17", "2.5", "20260304", "70010817"],
    "p": ["1", "2"],
    "s": ["'x'", "'y'", "'day'", "''", "'it''s'", "'a b'", "'12'", "'é'", "'a\nb'", "'--'", "'a;'"],
    "d": ["'2026-03-04'", "'2026-03-05'", "'2026-03-04 10:00:00'", "'2026-03-04T10:00:00+02:00'"],
    "ns": ["1", "1, 2", "3,4,5", "1, -2"],
    "ss": ["'x'", "'x', 'y'", "'y','z'"],
    "t": ["'s.a'", "'s.b'"],
    "c": ["'x'", "'y'"],
    "f": ["'s3://lake/a/'", "'s3://lake/b/'", "'a.csv'", "'b.csv'"],
    "tag": ["", "/* id=1 */ ", "/* id=2, it's */", "-- id: 3\n", "/*+ id=4 */ "],
}
COMMON = [
    "{tag}SELECT x, y + {n} FROM s.a WHERE y IN ({ns}) AND x = {s} LIMIT {p} {tag}",
    "SELECT * FROM s.b WHERE x LIKE {s} OR x IN ({ss})",
    "INSERT INTO s.o (x, y) SELECT x, y * {n} FROM s.a WHERE x BETWEEN {d} AND {d}",
    "INSERT INTO s.o SELECT *\nFROM s.b WHERE y > -{n}\nAND x <> {s}",
    "INSERT INTO s.p SELECT x, y + {n}, {s} FROM s.a ORDER BY x",
    "INSERT INTO s.o (x, y) SELECT {c}, y FROM s.a ORDER BY x",
    "INSERT INTO s.o (x, y) SELECT x, y FROM s.a GROUP BY {p} ORDER BY {p}",
    "INSERT INTO s.o (x, y) VALUES ({s}, {n})",
    "CREATE TABLE s.q AS SELECT y + {n}, CASE WHEN x = {s} THEN {n} END AS z FROM s.a",
    "CREATE OR REPLACE TABLE s.b AS SELECT x, coalesce(y, {n}) AS y, {s} AS w FROM s.a",
    "CREATE TABLE IF NOT EXISTS s.r AS SELECT * FROM s.b WHERE CAST({d} AS DATE) < x",
    "CREATE OR REPLACE VIEW s.v AS SELECT x FROM s.a WHERE y = {n}",
    "UPDATE s.o SET y = y + {n}, x = {s} WHERE x IN (SELECT x FROM s.b WHERE y = {n})",
    "DELETE FROM s.o WHERE x < {d} - INTERVAL '{p}' DAY AND y IN (SELECT y FROM s.a)",
    "MERGE INTO s.o t USING (SELECT x FROM s.a WHERE y = {n}) u ON t.x = u.x "
    "WHEN MATCHED THEN UPDATE SET y = {n} WHEN NOT MATCHED THEN INSERT (x, y) VALUES (u.x, {n})",
    "INSERT INTO s.o (x) SELECT z FROM s.a JOIN s.c ON a.y = {n}",
    "SELECT x FROM s.a WHERE y = {n} AND AND",
    "CREATE TEMPORARY TABLE tt AS SELECT x, y + {n} AS y FROM s.a WHERE x = {s}",
    "INSERT INTO s.o (x, y) SELECT x, y FROM tt WHERE y > {n}",
    "DROP TABLE tt",
    "ALTER TABLE s.a ADD COLUMN c{p} VARCHAR({p})",
    "CREATE TABLE s.a (x TEXT, y INT DEFAULT {n})",
    "DROP TABLE s.b",
]
OWN = {
    "snowflake": [
        "INSERT INTO s.o (x) SELECT x FROM IDENTIFIER({t}) WHERE y = {n}",
        "INSERT INTO s.o (x) SELECT IDENTIFIER({c}) FROM s.a",
        "SET v = {t}; INSERT INTO s.o (x) SELECT x FROM TABLE($v) WHERE y = {n}",
        "EXECUTE IMMEDIATE 'INSERT INTO s.o (x) SELECT x FROM s.t{p}'",
        "COPY INTO s.o FROM {f}",
        "CREATE TABLE s.q AS SELECT * ILIKE {c} FROM s.a",
        "CREATE TABLE s.q AS SELECT * FROM s.a PIVOT (sum(y) FOR x IN ({ss}))",
        "INSERT INTO s.o (x) SELECT x[{c}] FROM s.a WHERE y > DATEADD(day, -{p}, TO_DATE({d}))",
        "USE SCHEMA s{p}",
    ],
    "duckdb": [
        "INSERT INTO s.o (x) SELECT x FROM read_csv({f}) WHERE y = {n}",
        "INSERT INTO s.o (x) SELECT x FROM {f}",
        "CREATE TABLE s.q AS SELECT COLUMNS({c}) FROM s.a",
        "CREATE TABLE s.q AS SELECT * LIKE {c} FROM s.a",
        "INSERT INTO s.o (x) SELECT x FROM query_table({t})",
        "INSERT INTO s.o (x) SELECT DISTINCT ON ({p}) x, y FROM s.a",
        "INSERT INTO s.o (x) SELECT x ->> {c} FROM s.a WHERE x = {s}",
    ],
    "tsql": [
        "SELECT {c} = y + {n} INTO s.q FROM s.a",
        "SELECT @v = {t}; EXEC('INSERT INTO s.o (x) SELECT x FROM ' + @v)",
        "SELECT TOP {p} x INTO #t FROM s.a WHERE x = N{s}",
        "INSERT INTO s.o (x) SELECT x FROM #t WHERE x = {s}",
    ],
    "mysql": [
        "INSERT INTO s.o (x) SELECT x FROM s.a WHERE x = 'a\\' {n}' AND y = {n} # it's {n}",
        'INSERT INTO s.o (x) SELECT `x {p}` FROM s.a WHERE x = "{n}" OR x = {s}',
    ],
}


class _Chosen:
    def __init__(self, chance):
        self._chance = chance

    def __getitem__(self, kind):
        return self._chance.choice(LITERALS[kind])


def random_log(chance, forms, rows):
    return [
        {
            "text": chance.choice(forms).format_map(_Chosen(chance)),
            "time": at(chance.randrange(rows)),
            "user": chance.choice(["ana", "ben"]),
            "session": "1",
        }
        for _ in range(rows)
    ]


@contextmanager
def reading_each_row():
    def row(_self, script, options, read):
        return read(script, options, script.text).reading

    with (
        patch.object(log_templates.LogTemplates, "row", row),
        patch("catalog.sources.query_log.record.template_of", lambda sql, _: Template(sql)),
        patch("catalog.ingest.scripts.store._unchanged", lambda _: set()),
        patch("catalog.ingest.scripts.reader.run_key", dated_keys.run_of),
        patch.object(isolated.remembered, "get", lambda _: None),
    ):
        yield


def stored():
    observed = "script__key moment process__name report__digest run__key sql__digest"
    tables = {
        Script: "key moment text options pins pending",
        ScriptNeed: "script__key lookup until",
        Observation: observed,
        Query: "uid process__name moment line kind text user has_gaps",
        QueryUse: "query__uid dataset__key role moment",
        UnreadName: "script__key line word",
        SessionState: "name moment held",
    }
    return {x.__name__: set(x.objects.values_list(*names.split())) for x, names in tables.items()}


def after_importing(api, dialect, logs):
    """The answers, and all that is stored, which is then undone."""
    with transaction.atomic():
        answers = [api.call("POST", "queries", {"queries": x, "dialect": dialect}) for x in logs]
        found = stored()
        transaction.set_rollback(True)
    return answers, found


def check_random_logs(api, seed, forms=8, rows=30):
    chance = random.Random(seed)
    dialect = list(OWN)[seed % len(OWN)]
    chosen = chance.sample(COMMON, forms) + chance.sample(OWN[dialect], 2)
    api.sql("CREATE TABLE s.a (x TEXT, y INT)", at=at(chance.randrange(rows)))
    logs = [random_log(chance, chosen, rows) for _ in range(2)]
    quick = after_importing(api, dialect, [*logs, logs[0]])
    with reading_each_row():
        assert quick == after_importing(api, dialect, [*logs, logs[0]])


@pytest.mark.parametrize("seed", range(2))
def test_a_random_log_is_stored_as_if_each_row_were_read(api, seed):
    check_random_logs(api, seed)


@pytest.mark.parametrize("dialect", OWN)
def test_a_literal_that_matters_is_heeded(api, dialect):
    api.sql("CREATE TABLE s.a (x TEXT, y INT)", at=at(-1))
    chance = random.Random(0)
    forms = OWN[dialect] + (COMMON[4:9] if dialect == "mysql" else [])
    log = [row for form in forms for row in random_log(chance, [form], 4)]
    quick = after_importing(api, dialect, [log])
    with reading_each_row():
        assert quick == after_importing(api, dialect, [log])


FUNCTION = "CREATE OR REPLACE FUNCTION s.f() RETURNS TABLE (x INT) AS $$ SELECT x FROM {} $$"
CALL, BY_PATH = "INSERT INTO s.t SELECT x FROM s.f()", "INSERT INTO s.t SELECT x FROM a"


@pytest.mark.parametrize(
    "texts",
    [
        [CALL, FUNCTION.format("next.a"), CALL],
        ["SET search_path = first, next", BY_PATH, "DROP TABLE first.a", BY_PATH],
    ],
)
def test_a_row_heeds_what_an_earlier_transaction_of_its_log_recorded(api, monkeypatch, texts):
    def log(texts, start):
        rows = [{"text": x, "time": at(n), "session": "1"} for n, x in enumerate(texts, start)]
        api.call("POST", "queries", {"queries": rows, "dialect": "postgres"})

    tables = [f"CREATE TABLE {x} (x INT)" for x in ("first.a", "next.a", "s.t")]
    log([*tables, FUNCTION.format("first.a")], 0)
    monkeypatch.setattr(reading, "MAX_WEIGHT", 1)
    log(texts, 10)
    uses = QueryUse.objects.filter(
        query__script__text__endswith=texts[-1], role=QueryUse.Role.READS
    )
    assert [x.dataset.name for x in uses.order_by("moment")] == ["first.a", "next.a"]


@contextmanager
def counting_readings():
    with patch.object(ScriptReader, "_read", autospec=True, side_effect=ScriptReader._read) as read:
        yield read


def test_more_rows_of_the_same_templates_cost_no_more_readings_or_queries(api):
    def cost(rows):
        request = {"queries": list(long_logs.templated(rows, 10)), "namespace": long_logs.NAMESPACE}
        with transaction.atomic(), counting_readings() as read, counting() as work:
            api.call("POST", "queries", request)
            transaction.set_rollback(True)
        return read.call_count, work.queries

    (few_readings, few_queries), (readings, queries) = cost(60), cost(600)
    assert readings == few_readings <= 25
    assert queries <= few_queries + 10
