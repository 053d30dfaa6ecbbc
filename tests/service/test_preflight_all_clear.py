"""Changes that preflight must not call safe, and their harmless twins, against recorded lineage."""

import json

import pytest

from tests.support import dbt
from tests.support.events import WAREHOUSE, dataset, event
from tests.support.preflight import verdict

pytestmark = pytest.mark.slow

TABLES = "CREATE TABLE dw.s.a (id INT, x INT);\nCREATE TABLE dw.s.b (id INT, x INT)"
DROP = "ALTER TABLE dw.s.a DROP COLUMN x"


def check(caller, sql, **more):
    files = {"change.sql": sql} if isinstance(sql, str) else sql
    return caller.call("POST", "preflight", {"files": files, **more})


def test_every_statement_that_needs_a_column_breaks(api):
    needing = {
        "now": "INSERT INTO dw.s.a (id, x) SELECT id, now() FROM dw.s.b",
        "count": "INSERT INTO dw.s.a (x) SELECT count(*) FROM dw.s.b",
        "values": "INSERT INTO dw.s.a (x) VALUES (1)",
        "update": "UPDATE dw.s.a SET x = 0",
        "filter": "DELETE FROM dw.s.a WHERE x = 0",
        "merge": "MERGE INTO dw.s.a t USING dw.s.b s ON t.id = s.id "
        "WHEN MATCHED THEN UPDATE SET x = now()",
    }
    by_position = {
        "into": "INSERT INTO dw.s.a SELECT * FROM dw.s.b",
        "star": "INSERT INTO dw.s.b SELECT * FROM dw.s.a",
        "left": "CREATE TABLE dw.s.l AS SELECT * FROM dw.s.a UNION SELECT * FROM dw.s.b",
        "right": "CREATE TABLE dw.s.r AS SELECT * FROM dw.s.b UNION ALL SELECT * FROM dw.s.a",
    }
    others = {"other": "UPDATE dw.s.b SET x = 1 FROM dw.s.a WHERE a.id = b.id", "tables": TABLES}
    api.files(needing | by_position | others)

    def broken(answer):
        return {x["file"] for x in answer["breaking"]}

    everything = {*needing, *by_position}
    assert broken(check(api, DROP)) == everything
    assert broken(api.get("preflight/drop", anchor="dw.s.a", column="x")) == everything
    assert broken(check(api, "ALTER TABLE dw.s.a RENAME COLUMN x TO y")) == set(needing)
    assert broken(check(api, "ALTER TABLE dw.s.a ADD COLUMN y INT")) == set(by_position)


def test_what_an_event_or_a_link_writes_breaks(api):
    api.files({"t.sql": TABLES}, namespace=WAREHOUSE)
    api.send(event("fill", "dw.s.b", [dataset("dw.s.a", flows={"x": "dw.s.b.x"})]))
    (found,) = check(api, DROP)["breaking"]
    assert (found["process"]["name"], found["reason"][:15]) == ("fill", "Writes dw.s.a.x")
    # It may write this one from a constant.
    assert verdict(check(api, "ALTER TABLE dw.s.a DROP COLUMN id")) == "cannot tell"
    ends = {
        "source": {"name": "dw.s.a", "column": "x"},
        "target": {"name": "dw.s.b", "column": "id"},
    }
    api.call("POST", "manual-links", ends, 201)
    (found,) = check(api, "ALTER TABLE dw.s.b RENAME COLUMN id TO k")["breaking"]
    assert found["reason"] == "Writes dw.s.b.id, which is renamed to k."


@pytest.mark.parametrize("options", [{}, {"dialect": "snowflake"}, {"namespace": WAREHOUSE}])
def test_mistakes_and_whole_containers(api, options):
    view = "CREATE VIEW bi.s.v AS\nSELECT x FROM dw.s.a"
    api.files({"t.sql": TABLES, "v.sql": view}, **options)
    cases = {
        "CREATE TABLE dw.s.n AS SELECT\nsum(a.xx) AS t FROM dw.s.a a": "change.sql:2",
        "CREATE TABLE dw.s.n AS SELECT sum(a.x) AS t FROM dw.s.a a": "safe",
        "CREATE TABLE dw.s.n AS SELECT x FROM dw.s.misspelt": "cannot tell",
        "ALTER TABLE dw.s.b DROP COLUMN xx": "change.sql:1",
        "ALTER TABLE dw.s.b RENAME COLUMN xx TO y": "change.sql:1",
        "ALTER TABLE dw.s.b DROP COLUMN IF EXISTS xx": "safe",
        "ALTER TABLE dw.s.a ALTER COLUMN x TYPE text": "cannot tell",
        "ALTER TABLE dw.s.b ALTER COLUMN x TYPE text": "safe",
        "DROP DATABASE dw": "v.sql:2",
        "DROP SCHEMA dw.s CASCADE": "v.sql:2",
        "ALTER SCHEMA dw.s RENAME TO t": "v.sql:2",
        "ALTER DATABASE dw RENAME TO old": "v.sql:2" if options else "cannot tell",
        "DROP DATABASE unheard_of": "cannot tell",
    }
    assert {sql: verdict(check(api, sql, **options)) for sql in cases} == cases


def test_a_file_that_has_left_its_folder(api, new_user):
    made, user = (
        "CREATE TABLE dw.a AS SELECT id FROM raw.o",
        "CREATE TABLE dw.b AS SELECT id FROM dw.a",
    )
    api.files({"etl/a.sql": made, "etl/b.sql": user})
    assert verdict(check(api, {"etl/b.sql": user})) == "safe"
    assert verdict(check(api, {"etl/b.sql": user}, covers=["etl"])) == "etl/b.sql:1"
    assert verdict(check(api, {"etl/b.sql": user, "etl/c.sql": made}, covers=["etl"])) == "safe"
    outsider = new_user("BROWSE raw.o")
    assert verdict(check(outsider, {}, covers=["etl"])) == "cannot tell"


def test_a_changed_select_that_makes_no_table(api):
    api.files({"q.sql": "SELECT id, x FROM dw.s.a", "t.sql": TABLES})
    assert verdict(check(api, {"q.sql": "SELECT id FROM dw.s.a"})) == "cannot tell"
    assert verdict(check(api, {"q.sql": "SELECT x, id FROM dw.s.a"})) == "safe"


def test_a_manifest_with_no_compiled_sql(api):
    raw = dbt.source("orders")
    nodes = [raw, *(dbt.model(x, "select id from dw.raw.orders", raw) for x in "abc")]
    dbt.record(api, *nodes)
    manifest = dbt.manifest(*nodes)
    for node in manifest["nodes"].values():
        node.pop("compiled_code", None)
    answer = api.call("POST", "preflight", {"manifest": manifest})
    assert (verdict(answer), [x["kind"] for x in answer["gaps"]]) == (
        "cannot tell",
        ["not_compiled"],
    )


def test_only_the_gaps_that_bear_on_the_change_are_listed(api):
    files = {
        "t.sql": TABLES,
        "star.sql": "CREATE TABLE dw.s.c AS SELECT a.id, o.* FROM dw.s.a a, elsewhere.o o",
        "junk.sql": "CREATE TABLE dw.s.d AS SELECT id FROM dw.s.a;\nSELEKT id FROM dw.s.a",
    }
    api.files(files)
    assert check(api, DROP)["gaps"] == []
    api.files({"odd.sql": "SELECT id FROM dw.s.b;\nSELEKT x FROM dw.s.a"})
    (gap,) = check(api, DROP)["gaps"]
    assert gap["message"] == "odd.sql may use dw.s.a.x, in SQL that was not understood."
    assert gap["line"] == 2


def test_a_hidden_consumer_that_would_fail_is_a_gap_with_no_name(api, new_user):
    secret = (
        "CREATE TABLE hr.p.secret (id INT, x INT);\nINSERT INTO hr.p.secret SELECT * FROM dw.s.a"
    )
    api.files(
        {
            "t.sql": TABLES,
            "secret.sql": secret,
            "secret_odd.sql": "SELECT id FROM hr.p.secret; SELEKT x FROM dw.s.a",
        }
    )
    reader = new_user("BROWSE dw.s")
    for sql in (DROP, "ALTER TABLE dw.s.a ADD COLUMN y INT"):
        answer = check(reader, sql)
        assert verdict(answer) == "cannot tell"
        assert "secret" not in json.dumps(answer)
