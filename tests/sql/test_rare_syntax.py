"""Valid SQL that sqlglot refuses, or reads with a part left out."""

import pytest

from tests.sql.notation import answer, cases, flows, gap_kinds, tables

FLOWS = r"""
[tsql] INSERT INTO report WITH (TABLOCK) (amount) SELECT km FROM trips WITH (NOLOCK INDEX = ix)
=> trips.km=report.amount

[tsql] WITH XMLNAMESPACES ('uri' AS n), c AS (SELECT km FROM trips WHERE id !< 3) SELECT km FROM c
=> trips.km=km

[tsql] SELECT TRY_PARSE(plate AS int USING 'en') AS a, PARSE(id AS int) AS b FROM cars
=> cars.plate~a cars.id~b

[tsql] SELECT STUFF((SELECT ',' + plate FROM cars FOR XML PATH(''), TYPE).value('.', 'text'),
1, 1, '') AS plates
=> cars.plate+plates

[tsql] SELECT IDENTITY(int, 1, 1) AS n, km INTO copied ON archive FROM trips
=> trips.km=copied.km

[tsql] UPDATE report SET @last = amount = ref + 1
=> report.ref~report.amount

[tsql] CREATE VIEW v WITH SCHEMABINDING AS (SELECT km FROM trips)
=> trips.km=v.km

[tsql] INSERT INTO report (ref) (SELECT id FROM trips)
SELECT plate FROM cars
=> trips.id=report.ref cars.plate=plate

[postgres] MERGE INTO report USING trips JOIN cars ON trips.id = cars.id ON ref = km
WHEN NOT MATCHED AND km > 0 THEN INSERT (ref) OVERRIDING SYSTEM VALUE VALUES (cars.id)
WHEN NOT MATCHED THEN INSERT DEFAULT VALUES
=> cars.id=report.ref

[postgres] SELECT km FROM ONLY (trips) JOIN cars USING (id) AS j ORDER BY km USING <
=> trips.km=km

[postgres] SELECT jsonb_array_length(plate -> 'a') AS n, (SELECT km FROM trips) FROM cars
=> cars.plate~n trips.km=km

[] SELECT f(plate -> 'a') AS a, transform(id, km -> 1) AS b FROM cars
=> cars.plate~a cars.id~b

[postgres] WITH RECURSIVE a AS (SELECT km FROM b), b AS (SELECT km FROM trips) SELECT km FROM a
=> trips.km=km

[mysql] SELECT SQL_NO_CACHE DISTINCT km FROM { OJ trips LEFT JOIN cars ON trips.id = cars.id }
=> trips.km=km

[mysql] SELECT j.a FROM cars,
JSON_TABLE(plate, '$' COLUMNS (a INT PATH '$.a' DEFAULT '0' ON EMPTY, n FOR ORDINALITY)) j
=> cars.plate~a

[mysql] UPDATE (report JOIN trips ON ref = id) SET report.amount = trips.km
=> trips.km=report.amount

[mysql] UPDATE (SELECT id, km FROM trips) t JOIN totals ON totals.id = t.id SET total = t.km
=> trips.km=totals.total

[starrocks] SELECT km FROM trips JOIN [broadcast] cars ON trips.id = cars.id
=> trips.km=km

[oracle] INSERT INTO (SELECT amount FROM report) SELECT km FROM trips PARTITION FOR (1)
=> trips.km=report.amount

[oracle] SELECT km FROM trips VERSIONS BETWEEN SCN MINVALUE AND MAXVALUE
LEFT JOIN cars PARTITION BY (plate) ON trips.id = cars.id WHERE km MEMBER OF fare
=> trips.km=km

[oracle] SELECT XMLCAST(XMLQUERY('/a' PASSING plate RETURNING CONTENT) AS NUMBER) a,
XMLAGG(XMLELEMENT(e, id)).EXTRACT('//text()').getclobval() b FROM cars
=> cars.plate~a cars.id+b

[oracle] DECLARE CURSOR c IS SELECT id, km FROM trips; batch list;
BEGIN FETCH c BULK COLLECT INTO batch LIMIT 9;
FORALL i IN 1..9 INSERT INTO report (amount) VALUES (batch(i).km); END;
=> trips.km=report.amount

[hive] INSERT OVERWRITE TABLE report PARTITION (ref = 1) IF NOT EXISTS SELECT km FROM trips
=> trips.km=report.amount

[] INSERT INTO report (amount) PARTITION (ref = 1) SELECT km FROM trips
=> trips.km=report.amount

[hive] SELECT TRANSFORM(km) USING 'a.py' AS a STRING, b INT FROM trips
=> trips.km~a trips.km~b

[hive] FROM (FROM trips MAP km USING 'm' AS k CLUSTER BY k) t
INSERT INTO report REDUCE t.k USING 'r' AS a, b
=> trips.km~report.ref trips.km~report.amount

[spark] INSERT INTO report PARTITION (ref = (SELECT max(id) FROM cars)) SELECT km FROM trips
=> cars.id+report.ref trips.km=report.amount

[hive] SET mapred.input=/data/*; SELECT km FROM trips
=> trips.km=km

[spark] INSERT INTO report WITH (`k` = 1) SELECT id, km FROM trips WITH (`split-size` = 5)
=> trips.id=report.ref trips.km=report.amount

[snowflake] CREATE TABLE t AS SELECT object_construct(plate, id) AS o FROM cars COPY GRANTS
=> cars.plate~t.o cars.id~t.o

[bigquery] FROM trips |> SET fare = km, id = 1 |> DROP km |> RENAME fare AS far
=> trips.km=far

[bigquery] SELECT (SELECT max(x + km) FROM UNNEST(fare) x) AS m FROM trips
=> trips.fare+m trips.km+m

[databend] SETTINGS (max_threads = 1) INSERT INTO report
SELECT id::UInt8, km FROM (SELECT * FROM trips WITH CONSUME) t
=> trips.id~report.ref trips.km=report.amount

[databend] SELECT km FROM trips AT (SNAPSHOT => 'a1')
=> trips.km=km

[teradata] UPDATE report SET amount = ref WHERE ref IN 1, 2 ELSE INSERT INTO report VALUES (1, 2)
=> report.ref=report.amount

[teradata] NONSEQUENCED VALIDTIME SELECT km (DATE) a, CAST(id AS CHAR(3) NOT CASESPECIFIC) b,
sum(fare) OVER (ORDER BY id RESET WHEN km > 0) c FROM trips
=> trips.km=a trips.id~b trips.fare+c trips.id^c trips.km^c

[clickhouse] INSERT INTO report (* EXCEPT (ref)) SELECT km FROM trips
=> trips.km=report.amount

[clickhouse] SELECT far + 1 AS further, km AS far FROM trips
=> trips.km~further trips.km=far

[duckdb] INSERT INTO report BY POSITION SELECT * LIKE '%a%', 1 FROM cars USING SAMPLE 5
=> cars.plate=report.ref

[trino] WITH SESSION query_max_run_time = '2h' SELECT km FROM trips
=> trips.km=km

[] SELECT dateadd(d, 1, a) AS w, datediff(mi, b, c) AS x, date_diff('day', day, e) AS y,
date_trunc(f, WEEK(MONDAY)) AS z FROM t
=> t.a~w t.b~x t.c~x t.day~y t.e~y t.f~z

[] SELECT to_date(month) AS a, date_format(day, 'x') AS b, datediff(day, due) AS c FROM t
=> t.month~a t.day~b t.day~c t.due~c

[snowflake] SELECT trunc(due, month) AS a FROM t
=> t.due~a

[] SELECT year(km, fare) AS a, id + 1 day AS b, current date AS c FROM trips
=> trips.km~a trips.fare~a trips.id~b

[snowflake] SELECT sum(net) AS amount, avg(amount) AS mean FROM t
=> t.net+amount t.amount+mean

[] CREATE TABLE a ((SELECT km FROM trips));
CREATE TABLE b (WITH c AS (SELECT km FROM trips) SELECT km FROM c);
CREATE TABLE d WITH c (k) AS (SELECT km FROM trips) SELECT k FROM c
=> trips.km=a.km trips.km=b.km trips.km=d.k

[] (INSERT INTO report (ref) SELECT id FROM trips WHERE km = 'it\'s; far')
=> trips.id=report.ref

[] -- Copied from @ana; set nocount on
SELECT `km` FROM `trips`
=> trips.km=km
"""

TABLES = """
[] INSERT INTO s.values (a) SELECT 1 FROM s.select
=> s.select > s.values

[] UPDATE quick SET a = 1; UPDATE ONLY report SET ref = 1; INSERT INTO function VALUES (1)
=> > function quick report

[mysql] DELETE r.* FROM report r JOIN trips ON ref = id; CHECKSUM TABLE cars
=> report trips > report

[] SELECT count((SELECT * FROM cars)) FROM trips FETCH FIRST (SELECT ref FROM report) ROWS ONLY
=> cars report trips >

[hive] SELECT km FROM trips DISTRIBUTE BY (SELECT id FROM cars)
=> cars trips >

[tsql] SELECT 1 FROM CHANGETABLE(CHANGES dbo.trips, 1) c
=> dbo.trips >

[snowflake] SELECT relative_path FROM DIRECTORY(@landing)
=> @landing >

[bigquery] CREATE MODEL d.m OPTIONS (model_type = 'kmeans') AS SELECT a FROM `d.t$20240101`
=> d.t >

[bigquery] CREATE MATERIALIZED VIEW copied AS REPLICA OF trips
=> trips > copied

[databricks] CREATE TABLE delta.`/lake/trips` DEEP CLONE trips; DROP TABLE delta.`/lake/old`
=> trips > /lake/old /lake/trips

[postgres] CREATE TEMP TABLE t AS SELECT km FROM trips; INSERT INTO report SELECT km FROM pg_temp.t
=> trips > report

[spark] CREATE GLOBAL TEMP VIEW v AS SELECT id, km FROM trips;
INSERT INTO report SELECT * FROM global_temp.v
=> trips > report

[bigquery] CREATE TABLE _SESSION.t AS SELECT id, km FROM trips; INSERT report SELECT * FROM t
=> trips > report
"""


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(FLOWS))
def test_flows(dialect, sql, expected):
    assert flows(sql, dialect) == set(expected.split())
    assert gap_kinds(sql, dialect) == []


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(TABLES))
def test_tables(dialect, sql, expected):
    assert tables(sql, dialect) == expected
    assert gap_kinds(sql, dialect) == []


def test_clickhouse_reads_the_file_of_an_insert():
    sql = "INSERT INTO report FROM INFILE '/in.csv' FORMAT CSV"
    assert tables(sql, "clickhouse") == "/in.csv > report"


@pytest.mark.parametrize("dialect", ["postgres", "redshift", "spark", "bigquery"])
def test_a_temporary_table_is_not_the_lasting_table_of_its_name(dialect):
    sql = "CREATE TEMP TABLE t AS SELECT km FROM trips; INSERT INTO s.t (a) SELECT km FROM t"
    assert flows(sql, dialect, default_schema="s") == {"s.trips.km=s.t.a"}


def test_a_window_may_aggregate_the_alias_of_an_aggregate():
    sql = "SELECT sum(net) AS amount, avg(amount) OVER () AS mean FROM t"
    assert flows(sql, "snowflake") == {"t.net+amount", "t.net+mean"}


def test_a_date_function_keeps_its_spelling():
    [flow] = answer("SELECT dateadd(day, 1, km) AS a FROM trips")["columns"]
    assert flow["expression"] == "DATEADD(day, 1, km)"


def test_a_with_expression_is_a_gap_and_not_a_table_hint():
    assert gap_kinds("SELECT WITH(a AS km, a) AS b FROM trips", "bigquery") == ["syntax"]
