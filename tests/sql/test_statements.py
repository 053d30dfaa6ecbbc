import pytest

from catalog.readers.sql import DIALECTS, analyze
from tests.sql.notation import SCHEMAS, cases, flows, gap_kinds, influences, tables

FLOWS = """
[] INSERT INTO report SELECT km, fare FROM trips
=> trips.km=report.ref trips.fare=report.amount

[] INSERT INTO report (amount) VALUES (1), ((SELECT max(km) FROM trips))
=> trips.km+report.amount

[spark] INSERT OVERWRITE TABLE trips PARTITION (id = 1) SELECT * FROM cars
=> cars.id=trips.fare cars.plate=trips.km

[hive] INSERT INTO trips PARTITION (id) SELECT 1, plate, id FROM cars
=> cars.plate=trips.km cars.id=trips.id

[duckdb] INSERT OR REPLACE INTO report BY NAME SELECT km AS amount FROM trips
=> trips.km=report.amount

[postgres] INSERT INTO report AS r SELECT id, km FROM trips
ON CONFLICT (ref) DO UPDATE SET amount = r.amount + excluded.ref
=> trips.id=report.ref trips.km=report.amount trips.id~report.amount report.amount~report.amount

[mysql] REPLACE LOW_PRIORITY INTO report (ref) SELECT id FROM trips
=> trips.id=report.ref

[mysql] INSERT INTO report (ref) SELECT id FROM trips ON DUPLICATE KEY UPDATE amount = VALUES(ref)
=> trips.id=report.ref trips.id=report.amount

[tidb-lake] REPLACE INTO report ON (ref) SELECT id, km FROM trips
=> trips.id=report.ref trips.km=report.amount

[oracle] INSERT ALL INTO report VALUES (id, km) INTO cars (plate) VALUES (fare) SELECT * FROM trips
=> trips.id=report.ref trips.km=report.amount trips.fare=cars.plate

[hive] FROM trips INSERT OVERWRITE TABLE report SELECT id, km INSERT INTO cars SELECT 1, fare
=> trips.id=report.ref trips.km=report.amount trips.fare=cars.plate

[] MERGE INTO report USING trips t ON ref = id WHEN MATCHED THEN UPDATE SET amount = amount + fare
WHEN NOT MATCHED THEN INSERT (ref) VALUES (id)
=> report.amount~report.amount trips.fare~report.amount trips.id=report.ref

[databricks] MERGE INTO cars c USING trips t ON c.id = t.id WHEN MATCHED THEN UPDATE SET *
=> trips.id=cars.id

[bigquery] MERGE report USING cars ON FALSE WHEN NOT MATCHED THEN INSERT ROW
=> cars.id=report.ref cars.plate=report.amount

[teradata] MERGE INTO report USING cars ON ref = id WHEN NOT MATCHED THEN INS (id, 1)
=> cars.id=report.ref

[databricks] APPLY CHANGES INTO cars FROM STREAM(trips) KEYS (id) SEQUENCE BY km COLUMNS (id)
=> trips.id=cars.id

[postgres] UPDATE report SET (ref, amount) = (SELECT id, km FROM trips)
=> trips.id=report.ref trips.km=report.amount

[tsql] UPDATE TOP (5) r SET amount += t.km FROM report r JOIN trips t ON id = ref
=> report.amount~report.amount trips.km~report.amount

[tsql] WITH c AS (SELECT fare AS paid, km FROM trips) UPDATE c SET paid = km
=> trips.km=trips.fare

[mysql] UPDATE trips t JOIN cars c USING (id) SET t.km = plate, plate = fare
=> cars.plate=trips.km trips.fare=cars.plate

[teradata] UPDATE report FROM trips SET amount = trips.km WHERE ref = id
=> trips.km=report.amount

[clickhouse] ALTER TABLE trips UPDATE fare = km WHERE id = 1
=> trips.km=trips.fare

[tsql] DELETE FROM cars OUTPUT deleted.plate INTO report (amount) WHERE id = 1
=> cars.plate=report.amount

[postgres] WITH gone AS (DELETE FROM cars RETURNING *) INSERT INTO report SELECT * FROM gone
=> cars.id=report.ref cars.plate=report.amount

[tsql] SELECT km INTO dbo.long FROM trips
=> trips.km=dbo.long.km

[snowflake] CREATE OR REPLACE SECURE VIEW v (a COMMENT 'x') COPY GRANTS AS SELECT km FROM trips
=> trips.km=v.a

[snowflake] CREATE TRANSIENT TABLE spare CLONE cars
=> cars.id=spare.id cars.plate=spare.plate

[spark] CREATE TABLE t USING delta PARTITIONED BY (km) SELECT km FROM trips
=> trips.km=t.km

[teradata] CREATE MULTISET TABLE t, NO LOG AS (SEL km FROM trips) WITH DATA PRIMARY INDEX (km)
=> trips.km=t.km

[postgres] CREATE RECURSIVE VIEW v (n) AS SELECT km FROM trips UNION SELECT n + 1 FROM v
=> trips.km~v.n

[clickhouse] CREATE MATERIALIZED VIEW feed TO report AS SELECT km AS amount FROM trips
=> trips.km=report.amount

[redshift] UNLOAD ('SELECT km FROM trips WHERE id = ''1''') TO 's3://depot/out' IAM_ROLE 'r'
=> trips.km=s3://depot/out.km
"""

TABLES = """
[snowflake] COPY INTO report FROM @db.raw.landing/2031/ FILE_FORMAT = (TYPE = csv)
=> @db.raw.landing > report

[databend] COPY INTO @outbox FROM (SELECT km FROM trips)
=> trips > @outbox

[databend] CREATE OR REPLACE DATABASE d; CREATE STREAM s ON TABLE trips
=> trips > s

[postgres] COPY cars (plate) TO '/srv/cars.csv'; COPY report FROM STDIN
=> cars > /srv/cars.csv report

[postgres] COPY cars FROM ../in/cars-1.csv.gz WITH (FORMAT csv); COPY cars TO out/cars.csv CSV
=> ../in/cars-1.csv.gz cars > cars out/cars.csv

[hive] LOAD DATA LOCAL INPATH '/in/cars' OVERWRITE INTO TABLE cars
=> /in/cars > cars

[bigquery] LOAD DATA INTO d.t FROM FILES (format = 'CSV', uris = ['gs://b/1', 'gs://b/2'])
=> gs://b/1 gs://b/2 > d.t

[bigquery] EXPORT DATA OPTIONS (uri = 'gs://b/*.csv') AS SELECT km FROM trips
=> trips > gs://b/*.csv

[tsql] BULK INSERT cars FROM 'cars.csv' WITH (FIRSTROW = 2)
=> cars.csv > cars

[spark] INSERT OVERWRITE DIRECTORY USING json OPTIONS (path '/out') SELECT km FROM trips
=> trips > /out

[mysql] SELECT km FROM trips INTO OUTFILE '/out.csv' FIELDS TERMINATED BY ','
=> trips > /out.csv

[duckdb] SELECT 1 a FROM 'a.csv', read_parquet(['b.parquet', 'c.parquet'])
=> a.csv b.parquet c.parquet >

[] CREATE TABLE spare LIKE cars
=> cars > spare

[mysql] DELETE t, c FROM trips t JOIN cars c USING (id) JOIN report ON ref = km
=> cars report trips > cars trips

[tsql] WITH ranked AS (SELECT km FROM trips) DELETE FROM ranked WHERE km > 1
=> trips > trips

[] UPDATE report SET amount = 0
=> > report

[tsql] ALTER TABLE cars SWITCH PARTITION 1 TO old_cars
=> cars > old_cars

[snowflake] USE DATABASE d; USE SCHEMA s; USE WAREHOUSE w; SELECT 1 a FROM t, o.u, IDENTIFIER('v')
=> d.o.u d.s.t d.s.v >

[postgres] SET search_path TO "$user", fleet; TRUNCATE a, other.b
=> > fleet.a other.b

[bigquery] SELECT 1 a FROM `p-1.d.t`, p-1.d.INFORMATION_SCHEMA.TABLES
=> p-1.d.INFORMATION_SCHEMA.TABLES p-1.d.t >

[] GRANT SELECT ON cars TO ana; CREATE INDEX i ON cars (id); EXPLAIN SELECT * FROM cars; COMMIT
=> >

[] CREATE TABLE a (n int)
CREATE TABLE b AS SELECT km FROM trips
=> trips > a b

[mysql] /*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50001 VIEW `v` AS SELECT km FROM trips */
=> trips > v

[databricks] DELETE FROM IDENTIFIER('fleet.a')
-- COMMAND ----------
SELECT km FROM trips
=> trips > fleet.a

[spark] INSERT OVERWRITE TABLE IDENTIFIER('fleet.a') VALUES (1)
=> > fleet.a

[teradata] CREATE TABLE spare AS cars WITH NO DATA
=> cars > spare

[] SELECT TOP 3 [km] FROM [trips]
=> trips >
"""


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(FLOWS))
def test_flows(dialect, sql, expected):
    assert flows(sql, dialect) == set(expected.split())
    assert gap_kinds(sql, dialect) == []


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(TABLES))
def test_tables(dialect, sql, expected):
    assert tables(sql, dialect) == expected
    assert gap_kinds(sql, dialect) == []


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_reads_standard_sql(dialect):
    sql = "INSERT INTO report SELECT id, sum(km) FROM trips GROUP BY id"
    assert flows(sql, dialect) == {"trips.id=report.ref", "trips.km+report.amount"}


def test_a_stage_gets_no_columns():
    assert flows("COPY INTO report FROM (SELECT a, b FROM @landing)", "snowflake") == set()
    assert flows("COPY INTO @outbox FROM trips", "snowflake") == set()


def test_a_field_of_a_staged_file_is_a_gap():
    sql = "COPY INTO report FROM (SELECT $1, s.$2 FROM @landing s)"
    assert tables(sql, "snowflake") == "@landing > report"
    assert gap_kinds(sql, "snowflake") == ["unknown_column"]


def test_insert_first_heeds_the_conditions_before_it():
    sql = "INSERT {} WHEN km > 1 THEN INTO a WHEN fare > 1 THEN INTO b SELECT * FROM trips"

    def deciding(kind):
        [statement] = analyze(sql.format(kind), dialect="oracle", schemas=SCHEMAS).statements
        return {flow.source_column for flow in statement.writes[1].flows if not flow.target_column}

    assert deciding("ALL") == {"fare"}
    assert deciding("FIRST") == {"fare", "km"}


def test_a_delete_has_influences_and_no_flows():
    sql = "DELETE FROM cars USING trips WHERE plate = km"
    assert influences(sql, "postgres") == {"cars.plate:FILTER", "trips.km:FILTER"}
    assert flows(sql, "postgres") == set()


@pytest.mark.parametrize(
    ("sql", "replaces"),
    [
        ("INSERT INTO report SELECT 1, 2", False),
        ("INSERT OVERWRITE TABLE report SELECT 1, 2", True),
        ("INSERT OVERWRITE TABLE report PARTITION (ref = 1) SELECT 2", False),
        ("CREATE OR REPLACE TABLE report AS SELECT 1 a", True),
    ],
)
def test_only_a_whole_table_is_replaced(sql, replaces):
    [statement] = analyze(sql, dialect="spark").statements
    assert [write.replaces for write in statement.writes] == [replaces]


def test_defaults_fill_in_only_the_missing_parts():
    sql = "SELECT 1 a FROM t, s.u, c.s.v"
    assert tables(sql, default_catalog="dw", default_schema="x") == "c.s.v dw.s.u dw.x.t >"


def test_system_tables_are_marked():
    sql = "SELECT 1 a FROM information_schema.tables, pg_class, fleet.cars"
    [statement] = analyze(sql, dialect="postgres").statements
    assert [table.system for table in statement.reads] == [True, True, False]
