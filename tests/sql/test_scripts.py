import pytest

from catalog.readers.sql import analyze
from tests.sql.notation import cases, flows, gap_kinds, tables

SEEN_THROUGH = """
[] DROP TABLE IF EXISTS t; CREATE TEMP TABLE t AS SELECT sum(km) s FROM trips;
INSERT INTO report (amount) SELECT * FROM t; DROP TABLE t
=> trips.km+report.amount

[spark] CACHE TABLE a AS SELECT km FROM trips; CREATE TEMP VIEW b AS SELECT * FROM a;
INSERT INTO report (amount) SELECT km FROM b
=> trips.km=report.amount

[postgres] CREATE TEMP TABLE t (a int); INSERT INTO t SELECT fare FROM trips; TRUNCATE t;
INSERT INTO t SELECT km FROM trips; ALTER TABLE t RENAME a TO b; ALTER TABLE t RENAME TO u;
INSERT INTO report (amount) SELECT b FROM u
=> trips.km=report.amount

[tsql] CREATE PROC fill @least int = 0 AS
SET NOCOUNT ON
DECLARE @rows TABLE (n int IDENTITY, a int)
SELECT km INTO #long FROM trips WHERE km > @least
UPDATE #long SET km = km * 2
IF @least > 0 INSERT @rows SELECT km FROM [#long] ELSE PRINT 'none'
INSERT report SELECT * FROM @rows
GO
=> trips.km~report.amount

[tsql] DECLARE c CURSOR FOR SELECT id, km FROM trips
OPEN c FETCH NEXT FROM c INTO @a, @b
WHILE @@FETCH_STATUS = 0 BEGIN INSERT report VALUES (@a, @b) FETCH NEXT FROM c INTO @a, @b END
=> trips.id=report.ref trips.km=report.amount

[tsql] CREATE TRIGGER copied ON trips AFTER INSERT AS INSERT report (ref) SELECT id FROM inserted
=> trips.id=report.ref

[postgres] CREATE FUNCTION fill() RETURNS void AS $body$
DECLARE r record; top int := 0;
BEGIN
  SELECT max(fare) INTO STRICT top FROM trips;
  FOR r IN SELECT id FROM trips LOOP
    IF r.id > 0 THEN INSERT INTO report VALUES (r.id, top); END IF;
  END LOOP;
EXCEPTION WHEN others THEN RAISE;
END $body$ LANGUAGE plpgsql
=> trips.id=report.ref trips.fare+report.amount

[oracle] CREATE OR REPLACE PACKAGE BODY fleet AS
  PROCEDURE fill IS
    TYPE list IS TABLE OF trips%ROWTYPE; found list;
  BEGIN
    SELECT * BULK COLLECT INTO found FROM trips;
    FORALL i IN 1..found.COUNT INSERT INTO report VALUES (found(i).id, found(i).km);
  END fill;
END fleet;
/
=> trips.id=report.ref trips.km=report.amount

[snowflake] CREATE PROCEDURE fill() RETURNS int LANGUAGE SQL AS $$
DECLARE c CURSOR FOR SELECT km FROM trips;
BEGIN FOR r IN c DO INSERT INTO report (amount) VALUES (r.km); END FOR; RETURN 1; END $$
=> trips.km=report.amount

[snowflake] CREATE TASK nightly SCHEDULE = '5 minute' AS INSERT INTO report SELECT 1, km FROM trips
=> trips.km=report.amount

[bigquery] DECLARE top INT64 DEFAULT (SELECT max(km) FROM trips);
BEGIN IF top > 1 THEN INSERT report (amount) VALUES (top); END IF; END
=> trips.km+report.amount

[mysql] DELIMITER //
CREATE PROCEDURE fill() BEGIN DECLARE v int; SELECT km INTO v FROM trips;
INSERT INTO report (amount) VALUES (v); END //
DELIMITER ;
=> trips.km=report.amount
"""


@pytest.mark.parametrize(("dialect", "sql", "expected"), cases(SEEN_THROUGH))
def test_temporary_tables_and_variables_are_seen_through(dialect, sql, expected):
    assert flows(sql, dialect) == set(expected.split())
    assert tables(sql, dialect) == "trips > report"
    assert gap_kinds(sql, dialect) == []


def test_a_statement_sees_the_tables_made_before_it():
    sql = """CREATE TABLE a (x int, y int); ALTER TABLE a DROP COLUMN x, ADD z int;
        ALTER TABLE a RENAME TO b; CREATE TABLE c AS SELECT * FROM b"""
    assert flows(sql) == {"b.y=c.y", "b.z=c.z"}


def test_a_temporary_table_that_is_never_read_is_a_write():
    [statement] = analyze("CREATE TEMP TABLE t AS SELECT km FROM trips").statements
    assert statement.writes[0].target.temporary


def test_a_star_into_a_temporary_table_is_no_gap_if_its_columns_are_then_named():
    sql = "CREATE TEMP TABLE t AS SELECT * FROM unlisted; INSERT INTO report (ref) SELECT a FROM t"
    assert flows(sql) == {"unlisted.a=report.ref"}
    assert gap_kinds(sql) == []


def test_a_dropped_temporary_table_no_longer_hides_a_lasting_one():
    sql = """CREATE TEMP TABLE cars AS SELECT km FROM trips; SELECT 1 a FROM cars;
        DROP TABLE cars; INSERT INTO report SELECT * FROM cars"""
    assert flows(sql) == {"cars.id=report.ref", "cars.plate=report.amount"}


def test_statements_in_a_body_have_their_routine_and_their_line_in_the_file():
    sql = "\nCREATE PROCEDURE fleet.fill() AS $$\nBEGIN\n  DELETE FROM cars;\nEND $$;\nTRUNCATE t"
    found = [(each.routine, each.line) for each in analyze(sql, dialect="postgres").statements]
    assert found == [("fleet.fill", 4), (None, 6)]


def test_a_variable_ends_with_its_routine():
    sql = """CREATE PROCEDURE a(km NUMBER) AS BEGIN NULL; END;
        INSERT INTO report (ref) SELECT km FROM unlisted"""
    assert flows(sql, "oracle") == {"unlisted.km=report.ref"}
