"""Names that could mean two things, mostly with no schema or no dialect to settle them."""

import pytest

from tests.sql.notation import cases, flows, gap_kinds, tables

CERTAIN = r"""
[] SELECT [id], sum([fare]) [total] FROM trips GROUP BY [id]
=> trips.id=id trips.fare+total

[] UPDATE report SET [amount] = [ref]
=> report.ref=report.amount

[] SELECT [km] AS a, fare[id] AS b FROM trips
=> trips.km~a trips.fare~b trips.id~b

[] SELECT ARRAY [km] AS a FROM trips
=> trips.km~a

[] SELECT total = fare + km FROM trips WITH (NOLOCK)
=> trips.fare~total trips.km~total

[] SELECT CONVERT(int, a) AS x, TRY_CONVERT(date, b) AS y FROM t
=> t.a~x t.b~y

[] SELECT CONVERT(date, CHAR) AS x FROM t
=> t.date~x

[] SELECT id, value AS tag FROM t, LATERAL FLATTEN(input => tags)
=> t.id=id t.tags~tag

[] WITH RECURSIVE r AS (SELECT n + 1 AS n FROM r UNION ALL SELECT id FROM t) SELECT n FROM r
=> t.id~n

[tsql] WITH r (a, b) AS (SELECT b, a FROM r UNION ALL SELECT id, km FROM trips) SELECT a FROM r
=> trips.id=a trips.km=a

[postgres] UPDATE t SET n = n + s.k FROM s WHERE s.id = t.id
=> t.n~t.n s.k~t.n

[mysql] UPDATE t JOIN s ON s.id = t.id SET n = coalesce(s.k, n)
=> t.n~t.n s.k~t.n

[snowflake] MERGE INTO t USING s ON s.id = t.id WHEN MATCHED THEN UPDATE SET n = n + s.k
=> t.n~t.n s.k~t.n

[spark] SELECT window.start AS opened FROM t GROUP BY window(seen, '1 hour')
=> t.seen~opened

[spark] SELECT id, values, offset FROM t
=> t.id=id t.values=values t.offset=offset

[postgres] SELECT date_trunc(grain, due) AS a, date_bin('1 day', due, origin) AS b FROM t
=> t.grain~a t.due~a t.due~b t.origin~b

[postgres] SELECT date_part('julian', day) AS a FROM t
=> t.day~a

[spark] SELECT date_trunc(grain, due) AS a, trunc(due, grain) AS b FROM t
=> t.grain~a t.due~a t.grain~b t.due~b

[] SELECT dateadd(hrs, 1, due) AS a, date_part(epoch_second, due) AS b FROM t
=> t.due~a t.due~b

[] SELECT value AS tag FROM t, TABLE(FLATTEN(tags))
=> t.tags~tag

[trino] SELECT date_add(unit, 1, due) AS a FROM t
=> t.unit~a t.due~a

[mysql] SELECT date_format(due, get_format(DATE, 'ISO')) AS a, utc_timestamp AS b FROM t
=> t.due~a

[teradata] SELECT id, DATE AS a, TIME AS b, USER AS c FROM t
=> t.id=id

[oracle] SELECT column_value AS tag FROM t, TABLE(t.tags)
=> t.tags~tag

[bigquery] SELECT x.v FROM t, UNNEST([STRUCT(1 AS k, a AS v), STRUCT(2, b), (3, c)]) x
=> t.a=v t.b=v t.c=v
"""

ASSUMED = r"""
[postgres] SELECT (SELECT sum(x * rate) FROM unnest(xs) x) AS s FROM t
=> t.xs+s t.rate+s

[bigquery] SELECT (SELECT sum(i.qty * rate) FROM UNNEST(items) i) AS s FROM t
=> t.items.qty+s t.rate+s

[bigquery] SELECT (SELECT qty FROM UNNEST(items) i WHERE i.sku = 1) AS s FROM t
=> t.items.qty~s

[bigquery] SELECT (SELECT sum(qty) FROM UNNEST(items)) AS s FROM t
=> t.items.qty+s

[spark] SELECT id FROM parquet.`data`
=> data.id=id
"""

TABLES = r"""
[] WITH RECURSIVE r AS (SELECT c.id FROM c JOIN r ON c.up = r.id UNION SELECT 1) SELECT id FROM r
=> c >

[snowflake] WITH t AS (SELECT id FROM t UNION ALL SELECT id FROM s) SELECT id FROM t
=> s t >

[tsql] UPDATE dbo.w SET x = s.x FROM w JOIN s ON s.id = w.id
=> dbo.w s > dbo.w

[tsql] DELETE dbo.w FROM w a JOIN s ON s.id = a.id
=> dbo.w s > dbo.w

[tsql] UPDATE archive.w SET x = a.x FROM w a
=> w > archive.w

[postgres] SELECT id FROM trips WINDOW unused AS (PARTITION BY (SELECT max(id) FROM cars))
=> cars trips >

[hive] SELECT id FROM json.`events`
=> json.events >
"""


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(CERTAIN))
def test_certain_flows(dialect, sql, expected):
    assert flows(sql, dialect) == set(expected.split())
    assert gap_kinds(sql, dialect) == []


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(ASSUMED))
def test_assumed_flows(dialect, sql, expected):
    assert flows(sql, dialect) == set(expected.split())
    assert gap_kinds(sql, dialect) == ["assumption"]


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(TABLES))
def test_tables(dialect, sql, expected):
    assert tables(sql, dialect) == expected
    assert gap_kinds(sql, dialect) == []


def test_a_known_table_in_a_schema_named_like_a_format_is_no_path():
    schemas = {"delta.orders": {"id": "int"}}
    assert tables("SELECT id FROM delta.`orders`", "spark", schemas=schemas) == "delta.orders >"


def test_the_default_schema_makes_two_spellings_one_target():
    sql = "UPDATE sales.w SET x = y FROM w a"
    assert flows(sql, "tsql", default_schema="sales") == {"sales.w.y=sales.w.x"}
