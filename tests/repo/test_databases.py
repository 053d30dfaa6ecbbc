"""Files of plain SQL that build one database together."""

from catalog.readers.scripts.run_order import in_running_order
from catalog.readers.scripts.short_names import ShortNames
from catalog.readers.scripts.teardown import without_teardown
from catalog.readers.sql import analyze
from catalog.readers.sql.model import Drop
from tests.support.folders import edges, find, flows, lineage_of, writes_of


def gaps(findings):
    found = [*(x.gaps for x in findings.scripts), *(lineage_of(x).gaps for x in findings.scripts)]
    return [gap.message for each in found for gap in each]


def test_a_trigger_and_its_function_may_be_in_two_files():
    files = {
        "functions.sql": """CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN INSERT INTO s.audit (n) VALUES (NEW.amount); RETURN NEW; END $$;""",
        "triggers.sql": "CREATE TRIGGER t AFTER INSERT ON s.orders EXECUTE FUNCTION log();",
    }
    found = find(files, dialect="postgres")
    assert (flows(found), gaps(found)) == ({"s.orders.amount > s.audit.n IDENTITY"}, [])


def test_a_call_means_the_procedure_of_its_own_project():
    files = {
        "a/list.sql": "CREATE PROC dbo.list AS SELECT n FROM dbo.a",
        "a/load.sql": "INSERT dbo.all_a (n) EXEC dbo.list",
        "b/list.sql": "CREATE PROC dbo.list AS SELECT n FROM dbo.b",
    }
    found = find(files, dialect="tsql")
    assert (edges(found), gaps(found)) == ({"dbo.a > dbo.all_a"}, [])


def test_a_file_is_in_the_schema_of_the_script_that_runs_it():
    make = "CREATE TABLE t (n NUMBER);\nCREATE VIEW v AS SELECT n FROM t;"
    files = {
        "inn/install.sql": "ALTER SESSION SET CURRENT_SCHEMA = inn;\n@@main\n@@gone.sql",
        "inn/main.sql": "@?/somewhere/inn/make.sql 1 2",
        "inn/make.sql": make,
        "gym/install.sql": "CONNECT gym/secret\n@make",
        "gym/make.sql": make,
    }
    found = find(files, dialect="oracle")
    assert edges(found) == {"inn.t > inn.v", "gym.t > gym.v"}
    assert gaps(found) == ["It runs gone.sql, which is not in the folder."]


TABLES = "CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE TABLE c (n int);"


def test_tables_with_no_schema_are_in_the_one_that_others_name_them_with():
    view = (
        "SET search_path = art, shop; CREATE VIEW v AS SELECT 1 FROM shop.a JOIN shop.b JOIN shop.c"
    )
    found = find({"tables.sql": TABLES, "view.sql": view}, dialect="postgres")
    assert found.scripts[0].default_schema == "shop"


def test_tables_are_not_in_the_schema_that_fills_them():
    loads = "".join(f"INSERT INTO {x} SELECT n FROM raw.{x};" for x in "abc")
    files = {"tables.sql": TABLES + loads, "other.sql": "SET search_path = raw;"}
    assert edges(find(files, dialect="postgres")) == {"raw.a > a", "raw.b > b", "raw.c > c"}


def test_migrations_are_left_out_as_far_as_other_files_have_their_result():
    history = {
        "updates/1-start.sql": TABLES + "CREATE TABLE old AS SELECT n FROM a;",
        "updates/2-tidy.sql": "DROP TABLE old; CREATE TABLE d (n int);",
        "updates/10-new.sql": "CREATE TABLE e AS SELECT n FROM d;",
    }
    found = find({"schema.sql": TABLES + "CREATE TABLE d (n int);", **history}, dialect="postgres")
    assert (sorted(found.skipped), edges(found)) == (sorted(history)[::2], {"d > e"})
    assert len(writes_of(find(history, dialect="postgres"))) == 2


def test_migrations_are_kept_if_the_other_tables_only_share_their_names():
    loads = "".join(f"CREATE TABLE dw.{x} AS SELECT n FROM raw.{x};" for x in "abc")
    raw = "".join(f"CREATE TABLE raw.{x} (n int);" for x in "abc")
    assert not find({"raw.sql": raw, "migrations/1.sql": loads}, dialect="postgres").skipped
    services = {"billing/schema.sql": TABLES, "shop/migrations/1.sql": TABLES}
    assert not find(services, dialect="postgres").skipped


def test_a_migration_that_only_adds_what_others_lack_is_kept():
    files = {
        "schema.sql": TABLES + "CREATE TABLE d (n int);",
        "migrations/1.sql": TABLES,
        "migrations/2.sql": "CREATE VIEW v AS SELECT n FROM a;",
        "migrations/3.sql": "CREATE TABLE d (n int);",
    }
    assert edges(find(files, dialect="postgres")) == {"a > v"}


def test_a_file_that_sets_the_schema_does_so_for_those_that_run_it():
    files = {
        "run.sql": "SET search_path = old;\n\\i setup.sql\nCREATE TABLE t AS SELECT n FROM u;",
        "setup.sql": "\\i path.sql",
        "path.sql": "SET search_path = dw;",
    }
    assert edges(find(files, dialect="postgres")) == {"dw.u > dw.t"}


def test_a_file_gets_the_whole_search_path_of_its_caller():
    files = {
        "run.sql": "CREATE TABLE raw.u (n int); SET search_path = dw, raw;\n\\i load.sql",
        "load.sql": "INSERT INTO dw.t (n) SELECT n FROM u;",
    }
    assert edges(find(files, dialect="postgres")) == {"raw.u > dw.t"}


def test_a_file_that_is_run_in_two_schemas_says_so():
    run = "".join(f"SET search_path = {x};\n\\i tables.sql\n" for x in ("one", "two"))
    found = find({"run.sql": run, "tables.sql": TABLES}, dialect="postgres")
    assert gaps(found) == ["It is run in one and two, but its tables are recorded once."]


def test_a_trigger_runs_the_function_of_its_own_project_and_schema():
    def logging(x):
        return f"""CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN INSERT INTO {x}.audit (n) VALUES (NEW.n); RETURN NEW; END $$;"""

    def trigger(x):
        return f"CREATE TRIGGER t AFTER INSERT ON {x}.orders EXECUTE FUNCTION log();"

    projects = {f"{x}/{make.__name__}.sql": make(x) for x in "ab" for make in (logging, trigger)}
    schemas = {"all.sql": "".join(f"SET search_path = {x};{logging(x)}{trigger(x)}" for x in "ab")}
    for files in (projects, schemas):
        found = find(files, dialect="postgres")
        assert edges(found) == {"a.orders > a.audit", "b.orders > b.audit"}


def test_a_table_is_not_the_partition_of_another_project():
    files = {
        "a/schema.sql": "CREATE TABLE archive PARTITION OF events DEFAULT;",
        "b/schema.sql": "CREATE TABLE archive AS SELECT n FROM s;",
    }
    assert edges(find(files, dialect="postgres")) == {"s > archive"}


def test_a_synonym_of_a_package_is_no_view():
    files = {
        "package.sql": "CREATE PACKAGE s.tools AS n NUMBER; END;\n/\nCREATE SEQUENCE s.ids;",
        "names.sql": """CREATE SYNONYM tools FOR s.tools; CREATE SYNONYM ids FOR s.ids;
            CREATE PUBLIC SYNONYM t FOR s.t; CREATE SYNONYM u FOR s.t;""",
    }
    assert edges(find(files, dialect="oracle")) == {"s.t > u"}


def test_a_call_goes_through_a_synonym():
    files = {
        "list.sql": "CREATE PROC tools.list AS SELECT n FROM dbo.a",
        "name.sql": "CREATE SYNONYM dbo.old_list FOR [tools].[list]",
        "load.sql": "INSERT dbo.b (n) EXEC dbo.old_list",
    }
    found = find(files, dialect="tsql")
    assert (edges(found), gaps(found)) == ({"dbo.a > dbo.b"}, [])


def test_a_package_has_the_constants_of_its_specification():
    files = {
        "p.pks": "CREATE PACKAGE p AS rate CONSTANT NUMBER := 2; FUNCTION top RETURN NUMBER; END;",
        "p.pkb": """CREATE PACKAGE BODY p AS
            FUNCTION top RETURN NUMBER IS n NUMBER; BEGIN SELECT km INTO n FROM t; RETURN n; END;
            PROCEDURE fill IS BEGIN INSERT INTO u (a, b) SELECT rate * p.rate, p.top FROM v; END;
            END;""",
    }
    found = find(files, dialect="oracle")
    assert (flows(found), gaps(found)) == ({"t.km > u.b IDENTITY"}, [])


def test_migrations_go_by_their_versions_also_beside_other_files():
    files = {
        "V1__make.sql": "CREATE TABLE t (a int)",
        "V1.1__copy.sql": "CREATE TABLE u AS SELECT a FROM t",
        "V2__rename.sql": "ALTER TABLE t RENAME COLUMN a TO b",
        "R__views.sql": "CREATE VIEW v AS SELECT b FROM t",
    }
    read = {name: analyze(sql) for name, sql in files.items()}
    assert in_running_order(read, ShortNames([])) == list(files)


def dropped(sql):
    statements = without_teardown(analyze(sql, dialect="snowflake").statements)
    return [x.table.name for each in statements for x in each.changes if isinstance(x, Drop)]


def test_a_script_that_drops_all_it_made_keeps_it():
    made = "CREATE TABLE a AS SELECT n FROM t; CREATE VIEW b AS SELECT n FROM a;"
    undo = "DELETE FROM t WHERE n = 1"
    assert dropped(f"{made} DROP VIEW b; DROP TABLE a; DROP TABLE other; {undo}") == ["other"]
    assert dropped(f"{made} DROP TABLE a") == ["a"]
    assert dropped(f"{made} INSERT INTO t SELECT n FROM u; DROP VIEW b; DROP TABLE a") == []
    assert dropped(f"{made} INSERT INTO t SELECT n FROM b; DROP VIEW b; DROP TABLE a") == ["b", "a"]


def test_undrop_takes_a_drop_back():
    assert dropped("DROP TABLE a; DROP TABLE b; UNDROP TABLE a") == ["b"]


def test_seed_rows_that_differ_only_in_literals_are_left_out():
    rows = "".join(f", ({n}, 'it''s {n}', f({n}))\n" for n in range(3000))
    singles = "".join(f'INSERT INTO "t {n % 2}" VALUES ({n});\n' for n in range(10))
    last = ", (0, '', (SELECT n FROM s));\n"
    sql = f"INSERT INTO u (a, b, c) VALUES\n(1, 'x', 2)\n{rows}{last}{singles}"
    (script,) = find({"seed.sql": sql}, dialect="postgres").scripts
    assert sum(map(bool, script.sql.split("\n"))) == 5
    writes = [x for each in lineage_of(script).statements for x in each.writes]
    assert [x.target.name for x in writes] == ["u", "t 0", "t 1"]
    assert [(x.source_column, x.line) for x in writes[0].flows] == [("n", 3003)]


def test_a_file_that_sets_its_own_schema_says_nothing_of_its_folder():
    files = {
        "all.sql": "SET search_path = first;\n\\i second/a.sql\n\\i second/b.sql\n",
        "second/a.sql": "SET search_path = second; CREATE TABLE a (x int); SET search_path = first",
        "second/b.sql": "SET search_path = second; CREATE TABLE b (x int)",
        "second/c.sql": "INSERT INTO t (x) SELECT x FROM u",
    }
    assert edges(find(files, dialect="postgres")) == {"u > t"}
