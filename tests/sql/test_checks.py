"""What the SQL reader finds that a statement names, and that a database would refuse."""

import pytest

from catalog.readers.sql import analyze

SCHEMAS = {"a": {"id": "int", "x": "int"}, "b": {"id": "int", "y": "int", "z": "int"}}


def checked(sql, dialect=None):
    return analyze(sql, dialect=dialect, schemas=SCHEMAS, checks=True).checked


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("SELECT * FROM a", ""),
        ("WITH c AS (SELECT * FROM a) SELECT x FROM c", "a.x"),
        ("WITH unused AS (SELECT x FROM a) SELECT 1", "a.x"),
        ("SELECT * FROM a ORDER BY x", "a.x"),
        ("SELECT * FROM a JOIN b USING (id)", "a.id b.id"),
        ("SELECT * EXCEPT (x) FROM a", "a.x"),
        ("SELECT count(*) AS x FROM a", ""),
        ("SELECT k FROM other", "other.k"),
        ("INSERT INTO a (x) VALUES (now())", "a.x"),
        ("INSERT INTO a VALUES (1, 2) ON CONFLICT (id) DO NOTHING", "a.id"),
        ("UPDATE a SET x = 1 WHERE id > 0", "a.id a.x"),
        ("MERGE INTO a USING b ON true WHEN NOT MATCHED THEN INSERT (x) VALUES (0)", "a.x"),
        ("CREATE INDEX i ON b (y DESC) INCLUDE (z)", "b.y b.z"),
        ("CREATE TABLE c (k INT REFERENCES a (id))", "a.id"),
    ],
)
def test_names(sql, named):
    found = {f"{x.table.name}.{x.column}" for each in checked(sql) for x in each.named}
    assert " ".join(sorted(found)) == named


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        ("SELECT xx FROM a", "xx is not a column of a."),
        ("SELECT s.x FROM (SELECT id FROM a) s", "x is not a column of s."),
        ("SELECT id FROM a JOIN b ON x = y", "id is ambiguous: it may be a column of a or b."),
        ("SELECT id FROM (SELECT * FROM a, b) s", "id is ambiguous: it may be a column of s."),
        ("CREATE VIEW v AS SELECT * FROM a, b", "v would have two columns named id."),
        ("INSERT INTO a SELECT * FROM b", "The INSERT into a has 2 columns, but gets 3 values."),
        ("INSERT INTO a (k) VALUES (1)", "k is not a column of a."),
        (
            "SELECT * FROM a UNION SELECT * FROM b",
            "The first side of the UNION has 2 columns, but the other has 3.",
        ),
        ("SELECT * FROM a ORDER BY 3", "The select list has no column 3."),
        ("SELECT count(*), id FROM a GROUP BY 1", "GROUP BY 1 means an aggregate."),
        ("SELECT (SELECT max(y) FROM b), count(*) FROM a GROUP BY 1", None),
        ("ALTER TABLE a DROP COLUMN k", "k is not a column of a."),
        ("ALTER TABLE a RENAME COLUMN x TO id", "a already has a column id."),
        ("CREATE TABLE c (k INT, PRIMARY KEY (j))", "j is not a column of c."),
        ("ALTER TABLE a DROP COLUMN IF EXISTS k, ADD COLUMN IF NOT EXISTS x INT", None),
        ("SELECT id FROM a JOIN b USING (id)", None),
        ("SELECT k FROM a, other", None),
        ("INSERT INTO a SELECT * FROM other", None),
    ],
)
def test_faults(sql, fault):
    assert [x.message for each in checked(sql) for x in each.faults] == [fault] * bool(fault)


def test_postgresql_takes_fewer_values_only_with_no_list():
    assert not checked("INSERT INTO b SELECT * FROM a", "postgres")[0].faults
    assert checked("INSERT INTO b (id, y, z) SELECT * FROM a", "postgres")[0].faults


def test_postgresql_renames_no_column_to_its_own_name():
    assert checked("ALTER TABLE a RENAME COLUMN x TO x", "postgres")[0].faults


def test_a_written_column_has_its_own_line():
    (found,) = checked("INSERT INTO a (\nid,\nx) VALUES (1, 2)")
    assert [(x.column, x.line, x.is_written) for x in found.named] == [
        ("id", 2, True),
        ("x", 3, True),
    ]
