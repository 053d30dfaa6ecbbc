import pytest

from catalog.readers.sql import fingerprint


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("SELECT a FROM t WHERE b = 1", "select A  from T -- again\nwhere b = -2.5;"),
        ("DELETE FROM t WHERE d < DATE '2030-01-01'", "DELETE FROM t WHERE d < DATE '2031-05-06'"),
        ("SELECT a FROM t WHERE b IN (1)", "SELECT a FROM t WHERE b IN ('x', 'y', 'z')"),
        ("INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (2, NULL), (-3, TRUE)"),
    ],
)
def test_literals_and_layout_do_not_count(one, other):
    assert fingerprint(one, "snowflake") == fingerprint(other, "snowflake")


@pytest.mark.parametrize(
    ("dialect", "one", "other"),
    [
        (None, "SELECT a FROM t1", "SELECT a FROM t2"),
        (None, "SELECT a - 1 FROM t", "SELECT a + 1 FROM t"),
        (None, "INSERT INTO t SELECT 1, a FROM s", "INSERT INTO t SELECT 1, 2, a FROM s"),
        ("postgres", 'SELECT a FROM "T"', 'SELECT a FROM "t"'),
        ("bigquery", "SELECT a FROM d.T", "SELECT a FROM d.t"),
        ("snowflake", "SELECT a FROM IDENTIFIER('t')", "SELECT a FROM IDENTIFIER('u')"),
        ("postgres", "DO $$ DELETE FROM t $$", "DO $$ DELETE FROM u $$"),
        (None, "SELECT 'never closed", "SELECT 'nor this"),
    ],
)
def test_names_and_structure_do(dialect, one, other):
    assert fingerprint(one, dialect) != fingerprint(other, dialect)
