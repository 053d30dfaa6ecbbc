"""A changed repository against its last version, for each kind of code that `import repo` reads."""

import json

import pytest

from tests.support.events import WAREHOUSE, dataset, event
from tests.support.preflight import Repository, verdict

pytestmark = pytest.mark.slow

A = "CREATE TABLE dw.a AS SELECT id, amount FROM raw.orders;"
B = "CREATE TABLE dw.b AS\nSELECT sum(amount) AS total FROM dw.a;"
WITHOUT_AMOUNT = {"a.sql": A.replace(", amount", "")}


def test_files_that_are_deleted_moved_or_misspelt(db, tmp_path):
    repository = Repository(tmp_path, {"a.sql": A, "b.sql": B})
    cases = [
        ({"a.sql": None}, "b.sql:2"),
        ({"a.sql": "-- Later."}, "b.sql:2"),
        ({"a.sql": None, "b.sql": None}, "safe"),
        ({"a.sql": None, "moved/c.sql": A}, "safe"),
        ({"b.sql": B.replace("amount", "amuont")}, "b.sql:2"),
        ({"drop.sql": "DROP TABLE dw.a"}, "b.sql:2"),
        ({"a.sql": A.replace("SELECT", "SELEKT ,")}, "cannot tell"),
        ({"a.sql": A.replace("id,", "id, unseen,")}, "cannot tell"),
    ]
    assert [verdict(repository.check(x)) for x, _ in cases] == [x for _, x in cases]


@pytest.mark.parametrize(("dialect", "expected"), [("snowflake", "cannot tell"), ("tsql", "safe")])
def test_a_column_that_changes_only_its_letter_case(db, tmp_path, dialect, expected):
    repository = Repository(tmp_path, {"a.sql": A, "b.sql": B}, dialect=dialect)
    quoted = A.replace("amount", 'amount AS "amount"')
    assert verdict(repository.check({"a.sql": quoted})) == expected
    assert verdict(repository.check({"a.sql": A.replace("amount", "AMOUNT")})) == "safe"
    renaming = 'ALTER TABLE dw.a RENAME COLUMN amount TO "amount"'
    assert verdict(repository.check({"c.sql": renaming})) == expected


def test_a_file_that_another_runs_cannot_be_deleted_or_renamed(db, tmp_path):
    main = "\\i a.sql\n\\i b.sql\n\\i elsewhere.sql\n"
    repository = Repository(tmp_path, {"a.sql": A, "b.sql": B, "main.sql": main})
    cases = [
        ({"b.sql": None}, "main.sql:2"),
        ({"b.sql": None, "c.sql": B}, "main.sql:2"),
        ({"b.sql": None, "c.sql": B, "main.sql": main.replace("b.sql", "c.sql")}, "cannot tell"),
        ({"b.sql": B.replace("total", "total, 1 AS one")}, "safe"),
    ]
    assert [verdict(repository.check(x)) for x, _ in cases] == [x for _, x in cases]


def test_a_bare_select_makes_the_table_of_its_name(api, tmp_path):
    totals = "SELECT id, price * quantity AS total FROM raw.orders"
    files = {"mart/totals.sql": totals, "mart/revenue.sql": "SELECT sum(total) t FROM mart.totals"}
    repository = Repository(tmp_path, files)
    narrower = {"mart/totals.sql": "SELECT id FROM raw.orders"}
    assert verdict(repository.check(narrower)) == "mart/revenue.sql:1"
    moved = repository.check({"mart/totals.sql": None, "mart/sums.sql": totals})
    assert verdict(moved) == "mart/revenue.sql:1"
    alone = api.call("POST", "preflight", {"files": narrower, "workspace": "shop"})
    assert verdict(alone) == "mart/revenue.sql:1"


def test_templates_notebooks_and_python(db, tmp_path):
    cell = {
        "cell_type": "code",
        "source": ['spark.sql("CREATE TABLE dw.n AS SELECT amount FROM dw.a")'],
    }
    files = {
        "a.sql": A,
        "t.sql": "{% set c = 'amount' %}\nCREATE TABLE dw.t AS\nSELECT {{ c }} FROM dw.a",
        "n.ipynb": json.dumps({"cells": [cell], "nbformat": 4, "metadata": {}}),
        "job.py": """
            from pyspark.sql import SparkSession
            spark = SparkSession.builder.getOrCreate()
            frame = spark.table("dw.a").select("amount")
            frame.write.mode("overwrite").saveAsTable("dw.p")
        """,
        "after.sql": "CREATE VIEW dw.after AS SELECT amount FROM dw.p",
    }
    repository = Repository(tmp_path, files)
    found = verdict(repository.check(WITHOUT_AMOUNT))
    assert {x.partition(":")[0] for x in found.split()} == {"job.py", "n.ipynb", "t.sql"}
    assert {"job.py:3", "t.sql:3"} <= set(found.split())
    other = files["job.py"].replace('"amount"', '"id"')
    assert verdict(repository.check({"job.py": other})) == "after.sql:1"


def test_a_dbt_project_that_was_never_compiled(db, tmp_path):
    base = "select id, price from {{ source('raw', 'orders') }}"
    total = "{{ config(materialized='table') }}\nwith w as (select * from {{ ref('wide') }})\n"
    total += "select sum(price) as t from w"
    files = {
        "dbt/dbt_project.yml": "name: shop\nprofile: shop",
        "dbt/models/sources.yml": "sources: [{name: raw, tables: [{name: orders}]}]",
        "dbt/models/base.sql": base,
        "dbt/models/wide.sql": "select * from {{ ref('base') }}",
        "dbt/models/total.sql": total,
    }
    repository, renamed = Repository(tmp_path, files), base.replace("price", "price as cost")
    cases = [
        ({"README.md": "Shop"}, "safe"),
        ({"dbt/models/base.sql": renamed}, "dbt/models/total.sql:3"),
        (
            {
                "dbt/models/base.sql": renamed,
                "dbt/models/total.sql": total.replace("price", "cost"),
            },
            "safe",
        ),
        ({"dbt/models/total.sql": total.replace("price", "prize")}, "dbt/models/total.sql:3"),
        ({"dbt/models/wide.sql": None}, "dbt/models/total.sql:2"),
        ({"dbt/models/total.sql": None}, "safe"),
        ({"dbt/models/new.sql": "select id from {{ ref('wide') }}"}, "safe"),
    ]
    assert [verdict(repository.check(x)) for x, _ in cases] == [x for _, x in cases]


def test_migrations_have_run_and_what_they_left_stands(db, tmp_path):
    view = "CREATE OR REPLACE VIEW v AS SELECT {} FROM t"
    first = "CREATE TABLE t (id INT, a INT, b INT, c INT, old INT)"
    files = {
        "V1__make.sql": first,
        "V2__fill.sql": "UPDATE t SET b = a;\nALTER TABLE t DROP COLUMN old;\n" + view.format("b"),
        "V3__view.sql": "ALTER TABLE t ADD COLUMN d INT;\n" + view.format("c, d"),
    }
    repository = Repository(tmp_path, files)
    cases = [
        ({"V4__x.sql": "ALTER TABLE t DROP COLUMN a, DROP COLUMN b"}, "safe"),
        ({"V4__x.sql": "ALTER TABLE t DROP COLUMN c"}, "V3__view.sql:2"),
        ({"V1__make.sql": first.replace("id INT", "id INT, more INT")}, "safe"),
        ({"V1__make.sql": first.replace(" a INT,", "")}, "V2__fill.sql:1"),
        ({"V1__make.sql": first.replace(", old INT", "")}, "V2__fill.sql:2"),
    ]
    assert [verdict(repository.check(x)) for x, _ in cases] == [x for _, x in cases]


def test_a_removed_procedure_that_another_file_calls(db, tmp_path):
    body = "CREATE PROCEDURE tidy() LANGUAGE sql AS $$ DELETE FROM dw.a $$"
    files = {"a.sql": A, "p.sql": body, "run.sql": "CALL tidy()"}
    answer = Repository(tmp_path, files, dialect="postgres").check({"p.sql": None})
    assert "p.sql: It removes tidy, which run.sql names." in str(answer["gaps"])


TRIGGER = "CREATE TRIGGER r BEFORE INSERT ON s.t FOR EACH ROW"
PLPGSQL = "CREATE FUNCTION s.{} LANGUAGE plpgsql AS $$ {} $$"
#: By dialect and column: SQL that needs it and takes no value from it, and whether that is seen.
ODD_USES = {
    "postgres": {
        "copied": ("COPY s.t (copied) FROM '/x.csv'", True),
        "stamp": (PLPGSQL.format("f() RETURNS trigger", "BEGIN NEW.stamp := 1; END"), True),
        "id": (f"{TRIGGER} EXECUTE FUNCTION s.f();\nUPDATE s.t SET id = 1", True),
        "tenant": ("CREATE POLICY p ON s.t USING (tenant = 1)", False),
        "typed": (PLPGSQL.format("g(a s.t.typed%TYPE) RETURNS int", "BEGIN RETURN 1; END"), False),
        "held": (
            PLPGSQL.format(
                "h() RETURNS void",
                "DECLARE r record; BEGIN FOR r IN SELECT * FROM s.t LOOP "
                "RAISE NOTICE '%', r.held; END LOOP; END",
            ),
            False,
        ),
    },
    "mysql": {
        "loaded": ("LOAD DATA INFILE 'x' INTO TABLE s.t (loaded, @other)", True),
        "stamp": (f"DELIMITER //\n{TRIGGER} BEGIN SET NEW.stamp = 1; END//", True),
    },
    "snowflake": {
        "copied": ("COPY INTO s.t (copied) FROM @landing", True),
        "cloned": ("CREATE TABLE s.c CLONE s.t; CREATE VIEW s.v AS SELECT cloned FROM s.c", True),
    },
    "tsql": {"named": ("CREATE SYNONYM s.y FOR s.t\nGO\nSELECT named FROM s.y", True)},
    "bigquery": {"asserted": ("ASSERT (SELECT count(asserted) FROM s.t) > 0", False)},
}


@pytest.mark.parametrize("dialect", ODD_USES)
def test_loads_triggers_and_policies_need_the_columns_that_they_name(db, tmp_path, dialect):
    uses = ODD_USES[dialect]
    files = {f"{column}.sql": sql for column, (sql, _) in uses.items()}
    files["t.sql"] = f"CREATE TABLE s.t ({' INT, '.join(uses)} INT, free INT)"
    repository = Repository(tmp_path, files, dialect=dialect)

    def without(column):
        answer = repository.check({"V2__x.sql": f"ALTER TABLE s.t DROP COLUMN {column}"})
        return verdict(answer).partition(":")[0]

    wanted = {x: f"{x}.sql" if is_seen else "cannot tell" for x, (_, is_seen) in uses.items()}
    assert {x: without(x) for x in (*uses, "free")} == wanted | {"free": "safe"}


def test_a_migration_that_takes_a_routine_away_or_hides_in_one(db, tmp_path):
    make = "CREATE FUNCTION s.{}() RETURNS int LANGUAGE sql AS $$ SELECT 1 $$;"
    files = {
        "f.sql": make.format("used") + make.format("idle"),
        "t.sql": "CREATE TABLE s.t (id INT, k INT); CREATE VIEW s.v AS SELECT k, s.used() FROM s.t",
    }
    repository = Repository(tmp_path, files, dialect="postgres")
    cases = {
        "DROP FUNCTION s.used()": "cannot tell",
        "ALTER FUNCTION s.used() RENAME TO other": "cannot tell",
        "DROP FUNCTION s.used();" + make.format("used"): "safe",
        "DROP FUNCTION IF EXISTS s.idle()": "safe",
        PLPGSQL.format("p() RETURNS void", "BEGIN ALTER TABLE s.t DROP k; END"): "cannot tell",
    }
    assert {x: verdict(repository.check({"V2__x.sql": x})) for x in cases} == cases


def test_a_structs_fields_and_a_tables_partitions(db, tmp_path):
    made = "CREATE TABLE s.t PARTITION BY d AS SELECT d, STRUCT(a AS a, b AS b) AS r, z FROM raw.o"
    files = {"t.sql": made, "v.sql": "CREATE VIEW s.v AS SELECT r.b FROM s.t"}
    repository = Repository(tmp_path, files, dialect="bigquery")
    cases = {", b AS b": "cannot tell", "a AS a, ": "safe", "d, ": "cannot tell", ", z": "safe"}
    assert {x: verdict(repository.check({"t.sql": made.replace(x, "")})) for x in cases} == cases


def test_a_dbt_model_needs_what_its_keys_and_hooks_name(db, tmp_path):
    base = "{{ config(materialized='incremental', unique_key='uk', "
    base += "post_hook='delete from {{ this }} where flag') }}\n"
    base += "select id, uk, flag, seen, free from raw.orders"
    snapshot = "{% snapshot kept %}{{ config(target_schema='x', unique_key='id', "
    snapshot += "strategy='timestamp', updated_at='seen') }}\n"
    snapshot += "select * from {{ ref('base') }}{% endsnapshot %}"
    files = {"dbt_project.yml": "name: shop", "models/base.sql": base, "snapshots/k.sql": snapshot}
    repository = Repository(tmp_path, files)
    cases = dict.fromkeys((", uk", ", flag", ", seen"), "cannot tell") | {", free": "safe"}
    edits = {x: {"models/base.sql": base.replace(x, "")} for x in cases}
    assert {x: verdict(repository.check(edit)) for x, edit in edits.items()} == cases


def test_a_server_adds_only_what_is_outside_the_repository(api, tmp_path):
    files = {"a.sql": A, "b.sql": B, "wide.sql": "CREATE TABLE dw.wide AS SELECT * FROM dw.a"}
    repository = Repository(tmp_path, files, namespace=WAREHOUSE)
    api.send(event("train", "dw.wide", [dataset("ml.f", flows={"f": "dw.wide.amount"})]))
    reach = repository.check(WITHOUT_AMOUNT | {"b.sql": B.replace("amount", "id")})["reach"]
    (found,) = api.call("POST", "preflight", {"reach": reach})["breaking"]
    assert found["name"] == "ml.f"
    assert found["reason"].endswith("came through * and goes because dw.a.amount is dropped.")
