"""Databricks' routes, called through its own client."""

import pytest
from databricks.sdk import WorkspaceClient, errors

from tests.support.events import at, dataset, dataset_event, event, job_type, parent
from tests.support.server import Server

TABLES, COLUMNS = (f"/api/2.0/lineage-tracking/{kind}-lineage" for kind in ("table", "column"))
TIME = "2026-03-02 00:05:00.0"


@pytest.fixture(scope="module")
def server(tmp_path_factory, database_settings):
    running = Server(tmp_path_factory.mktemp("home"), **database_settings())
    orders = dataset("dw.sales.orders", "amount", {"amount": "dw.hr.rates.rate dw.sales.raw.gross"})
    notebook = {"parent": parent("nightly", 1), "jobType": job_type("NOTEBOOK")}
    inputs = ["dw.hr.rates", "dw.sales.raw", dataset("in/x.csv", namespace="s3://lake")]
    shown = {
        "inputs": [{"type": "DATASET", "namespace": orders["namespace"], "name": orders["name"]}]
    }
    board = dataset(
        "Sales", namespace="bi", datasetType={"datasetType": "DASHBOARD"}, lineage=shown
    )
    running.record(
        [
            event("nightly.build", inputs, [orders], time=at(5), **notebook),
            event("audit", "dw.sales.orders", time=at(5)),
            event("copy", "dw.sales.orders", "two.parts", time=at(5), jobType=job_type("QUERY")),
            dataset_event(board, at(5)),
        ]
    )
    view = "CREATE VIEW dw.sales.v AS SELECT amount AS total FROM dw.sales.orders"
    running.request(
        "POST", "sql", json={"sql": view, "namespace": orders["namespace"], "at": at(5)}
    )
    yield running
    running.stop()


def client(server, token=None):
    return WorkspaceClient(host=server.url, token=token or server.token, auth_type="pat").api_client


def test_tables_views_and_files_with_no_entities(server):
    answer = client(server).do("GET", TABLES, query={"table_name": "dw.sales.orders"})
    table = {"catalog_name": "dw", "schema_name": "sales", "lineage_timestamp": TIME}
    assert answer["upstreams"][1] == {"tableInfo": {"name": "raw", "table_type": "TABLE", **table}}
    assert answer["upstreams"][2]["fileInfo"]["path"] == "s3://lake/in/x.csv"
    view, other = answer["downstreams"]
    assert view == {"tableInfo": {"name": "v", "table_type": "PERSISTED_VIEW", **table}}
    # Clients walk on by joining the three parts.
    name = "{catalog_name}.{schema_name}.{name}".format(**other["tableInfo"])
    onward = client(server).do("GET", f"{TABLES}/get", query={"table_name": name})
    assert [found["name"] for found in onward["upstream_tables"]] == ["orders"]


@pytest.mark.parametrize("place", ["query", "body"])
def test_entities_with_parameters_in_either_place(server, place):
    asked = {"table_name": "dw.sales.orders", "include_entity_lineage": True}
    answer = client(server).do("GET", TABLES, **{place: asked})
    (notebook,), (job,) = (answer["upstreams"][1][key] for key in ("notebookInfos", "jobInfos"))
    assert {type(notebook["notebook_id"]), type(job["job_id"]), type(job["workspace_id"])} == {int}
    assert notebook["notebook_id"] != job["job_id"]
    assert [sorted(item) for item in answer["downstreams"]] == [
        ["dashboardV3Infos"],
        ["tableInfo"],
        ["queryInfos", "tableInfo"],
        ["jobInfos"],
    ]


@pytest.mark.parametrize("place", ["query", "body"])
def test_columns(server, place):
    asked = {"table_name": "dw.sales.orders", "column_name": "amount"}
    answer = client(server).do("GET", COLUMNS, **{place: asked})
    named = {
        side: [(x["schema_name"], x["table_name"], x["name"], x["table_type"]) for x in items]
        for side, items in answer.items()
    }
    assert named == {
        "upstream_cols": [("hr", "rates", "rate", "TABLE"), ("sales", "raw", "gross", "TABLE")],
        "downstream_cols": [("sales", "v", "total", "PERSISTED_VIEW")],
    }


def test_hidden_entries_are_masked_and_hidden_tables_do_not_exist(server):
    server.request("POST", "users", json={"name": "ana"})
    grant = {"privilege": "SELECT", "object": "dw.sales", "principal": "ana"}
    server.request("POST", "grants", json=grant)
    ana = client(server, server.request("POST", "tokens", json={"user": "ana"}).json()["token"])
    asked = {
        "table_name": "dw.sales.orders",
        "column_name": "amount",
        "include_entity_lineage": True,
    }
    seen, *masked = ana.do("GET", TABLES, query=asked)["upstreams"]
    assert (list(seen), masked) == (["tableInfo"], [{"tableInfo": {"has_permission": False}}] * 2)
    assert ana.do("GET", COLUMNS, query=asked)["upstream_cols"][1:] == [{"has_permission": False}]
    with pytest.raises(errors.NotFound, match="Nothing is named"):
        ana.do("GET", TABLES, query={"table_name": "dw.hr.rates"})
    with pytest.raises(errors.InvalidParameterValue, match="column_name"):
        ana.do("GET", COLUMNS, query={"table_name": "dw.sales.orders"})
