"""Airflow's own column lineage is rough, so the task's SQL is read first."""

from tests.support.events import WAREHOUSE, at, dataset, event, job_type

AIRFLOW = job_type("TASK") | {"integration": "AIRFLOW"}


def task(sql, how=(), **options):
    read = {"namespace": WAREHOUSE, "name": "dw.s.a", "field": "x", "transformations": list(how)}
    lineage = {"fields": {"x": {"inputFields": [read]}}}
    output = dataset("dw.s.b", "y:int4 z:varchar", columnLineage=lineage)
    inputs = [dataset("dw.s.a", "x:int4")]
    return event("dag.task", inputs, [output], jobType=AIRFLOW, sql={"query": sql}, **options)


def test_the_sql_outranks_untyped_column_lineage(api):
    sql = "INSERT INTO s.b SELECT x, x || '!' FROM s.a"
    api.send(task(sql, kind="START", run=1, time=at(1)), task(sql, run=1, time=at(2)))

    expected = ["dw.s.a.x > y IDENTITY", "dw.s.a.x > z TRANSFORMATION"]
    assert api.flows("dw.s.b") == api.flows("dw.s.b", as_of=at(1)) == expected


def test_it_stands_where_the_sql_is_not_understood(api):
    api.send(task("INSERT INTO s.b SELECT ) ("))

    assert api.flows("dw.s.b") == ["dw.s.a.x > x TRANSFORMATION"]
    assert [gap["kind"] for gap in api.get("impact", anchor="dw.s.b")["gaps"]] == ["syntax"]


def test_typed_column_lineage_is_believed(api):
    api.send(task("INSERT INTO s.b SELECT x FROM s.a", [{"type": "DIRECT", "subtype": "IDENTITY"}]))

    assert api.flows("dw.s.b") == ["dw.s.a.x > x IDENTITY"]


def test_its_spelling_of_types_keeps_the_comments_of_columns(api):
    table = "CREATE TABLE dw.s.b (y integer COMMENT 'Kept', z character varying(80))"
    api.sql(table, namespace=WAREHOUSE, at=at(1))
    api.send(task("INSERT INTO s.b SELECT x FROM s.a", time=at(2)))

    assert api.dataset("dw.s.b")["columns"][0]["description"] == "Kept"
