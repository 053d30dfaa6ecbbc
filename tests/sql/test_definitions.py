import pytest

from catalog.readers.sql.model import (
    Column,
    ContainerKind,
    CreateContainer,
    Drop,
    ObjectKind,
    Rename,
    Swap,
    TableRef,
    Truncate,
)
from tests.sql.notation import changes


def table(name):
    return TableRef(tuple(name.split(".")))


def test_a_table_has_its_columns_and_comments_but_not_its_constraints():
    sql = """CREATE TABLE t (
        `key` varchar(8) NOT NULL COMMENT 'the key', total decimal(9, 2) DEFAULT 0, key int,
        PRIMARY KEY (`key`), KEY by_total (total), CONSTRAINT c CHECK (total > 0)
    ) ENGINE = InnoDB COMMENT = 'totals'"""
    [created] = changes(sql, "mysql")
    assert created.columns == (
        Column("key", "varchar(8)", "the key"),
        Column("total", "decimal(9, 2)"),
        Column("key", "int"),
    )
    assert created.comment == "totals"


def test_an_external_table_has_its_partition_columns_and_location():
    sql = """CREATE EXTERNAL TABLE t (tags map<string, int>) PARTITIONED BY (day date)
        STORED AS orc LOCATION 's3://depot/t'"""
    [created] = changes(sql, "hive")
    assert created.columns == (Column("tags", "map<string, int>"), Column("day", "date"))
    assert created.location == "s3://depot/t"


def test_a_query_gives_its_table_the_types_that_are_known():
    [created] = changes("CREATE VIEW v AS SELECT plate, CAST(id AS date) d, id + 1 n FROM cars")
    assert created.kind is ObjectKind.VIEW
    assert created.columns == (Column("plate", "text"), Column("d", "DATE"), Column("n"))


def test_stages_and_streams():
    sql = "CREATE STAGE s URL = 's3://depot/'; CREATE STREAM news ON TABLE cars"
    stage, stream = changes(sql, "snowflake")
    assert (stage.table.name, stage.kind, stage.location) == ("@s", "volume", "s3://depot/")
    assert (stream.kind, stream.backing) == (ObjectKind.STREAM, table("cars"))


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "ALTER TABLE cars ADD seats int, DROP COLUMN id", "plate seats"),
        ("postgres", "ALTER TABLE ONLY cars ADD CONSTRAINT c UNIQUE (id)", "id plate"),
        ("postgres", "ALTER TABLE cars RENAME COLUMN plate TO tag", "id tag"),
        ("tsql", "ALTER TABLE cars ADD seats int, doors int", "id plate seats doors"),
        ("tsql", "EXEC sp_rename 'cars.plate', 'tag', 'COLUMN'", "id tag"),
        ("mysql", "ALTER TABLE cars CHANGE plate tag text, DROP INDEX i", "id tag"),
        ("oracle", "ALTER TABLE cars DROP (id)", "plate"),
        ("hive", "ALTER TABLE cars REPLACE COLUMNS (a int, b int)", "a b"),
        ("hive", "ALTER TABLE cars ADD IF NOT EXISTS PARTITION (id = 1)", "id plate"),
        ("hive", "ALTER TABLE cars DROP PARTITION (id = 1), PARTITION (id = 2)", "id plate"),
    ],
)
def test_altered_columns(dialect, sql, expected):
    [altered] = changes(sql, dialect)
    assert [column.name for column in altered.columns] == expected.split()


def test_a_new_type_or_comment_leaves_the_other():
    sql = "COMMENT ON COLUMN cars.id IS 'serial'; ALTER TABLE cars ALTER COLUMN id TYPE bigint"
    assert changes(sql, "postgres")[-1].columns[0] == Column("id", "bigint", "serial")


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "ALTER TABLE d.s.a SET SCHEMA t", Rename(table("d.s.a"), table("d.t.a"))),
        ("postgres", "ALTER TABLE s.a RENAME TO b", Rename(table("s.a"), table("s.b"))),
        ("postgres", "ALTER TABLE s.a SET SCHEMA o", Rename(table("s.a"), table("o.a"))),
        ("mysql", "USE o; RENAME TABLE s.a TO b", Rename(table("s.a"), table("o.b"))),
        ("tsql", "EXEC sp_rename 's.a', 'b'", Rename(table("s.a"), table("s.b"))),
        ("snowflake", "ALTER TABLE a SWAP WITH b", Swap(table("a"), table("b"))),
        ("clickhouse", "EXCHANGE TABLES a AND b", Swap(table("a"), table("b"))),
        (None, "TRUNCATE TABLE a", Truncate(table("a"))),
        (None, "DROP MATERIALIZED VIEW IF EXISTS a CASCADE", Drop(table("a"), ObjectKind.VIEW)),
        (
            "databend",
            "CREATE OR REPLACE DATABASE d",
            CreateContainer(ContainerKind.DATABASE, ("d",), or_replace=True),
        ),
        (
            "databricks",
            "USE CATALOG c; CREATE SCHEMA s",
            CreateContainer(ContainerKind.SCHEMA, ("c", "s")),
        ),
    ],
)
def test_changes_to_the_catalog(dialect, sql, expected):
    assert changes(sql, dialect) == [expected]
