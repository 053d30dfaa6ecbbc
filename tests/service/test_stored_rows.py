"""No way in stores rows of data, and the migration removes those that were stored."""

import logging
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from catalog import tasks
from catalog.ingest import drain
from catalog.models import Query
from catalog.readers import data_rows
from lineage_app.logs import JsonFormatter, TextFormatter
from tests.support.dumps import DUMP, INSERT, ROWS_EVENT, places_with_rows
from tests.support.pipelines import definition
from tests.support.ways_in import with_sql, with_view

GAP = {"kind": "syntax", "message": f"Cannot read {INSERT}", "file": "a.sql", "line": 1}
SUMMARY = {"kind": "sql", "name": "dump", "gaps": [{"gaps": [GAP]}]}
CODE = f'id: c, type: code, language: python, input: r, code: "spark.sql(\\"{INSERT}\\")"'
REQUESTS = [
    *with_sql(DUMP).items(),
    *with_view("crm", "SELECT * FROM (VALUES (1, 'zrow')) v (a, b)").items(),
    ("lineage", ROWS_EVENT),
    ("imports", SUMMARY | {"excerpts": {"a.sql": [{"first_line": 1, "lines": DUMP.split("\n")}]}}),
    ("pipelines", {"definition": definition("id: r, type: reader, dataset: crm.people", CODE)}),
]


def send_all(api):
    for route, body in REQUESTS:
        response = api.request("POST", route, body)
        assert response.status_code < 300, response.content
        tasks.run_background_tasks()
        drain.drain()


def places():
    with connection.cursor() as cursor:
        return places_with_rows(cursor, connection.introspection.table_names())


def test_no_way_in_stores_a_row_and_lineage_keeps_its_lines(api):
    send_all(api)
    assert places() == set()
    assert api.flows("crm.leads") == ["crm.people.email > email IDENTITY"]
    assert {x.line for x in Query.objects.filter(text__startswith="CREATE TABLE crm.leads")} == {10}


def test_logged_inserts_that_differ_only_in_their_rows_are_two_queries(api):
    body = with_sql(INSERT)["queries"]
    body["queries"].append(body["queries"][0] | {"text": INSERT.replace("zrow", "other")})
    for _ in range(2):
        api.call("POST", "queries", body)
        assert [query["text"] for query in api.rows("queries")] == [
            INSERT.replace("1, 'zrow'", "0, '***'")
        ] * 2


def test_the_migration_removes_what_was_stored(api, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(data_rows, "may_hold_rows", lambda _: False)
        before.setattr("catalog.summary.excerpts.code_without_rows", str)
        send_all(api)
    assert places() >= {
        *("script.text", "query.text", "document.body", "report.body", "statement.body"),
        *("inboxevent.body", "run.details", "routineversion.routines", "pipeline.definition"),
        *("importrecord.gaps", "importrecord.excerpts"),
    }
    flows = api.flows("crm.mail")
    migration = import_module("catalog.migrations.0014_without_data_rows")
    migration.remove_rows(apps, connection.schema_editor())
    assert places() == set()
    drain.drain()
    assert (places(), api.flows("crm.mail")) == (set(), flows)


@pytest.mark.parametrize("formatter", [TextFormatter, JsonFormatter])
def test_the_log_shows_no_row(formatter):
    line = formatter().format(logging.makeLogRecord({"msg": f"Could not read: {INSERT}"}))
    assert "VALUES (0, '***')" in line
