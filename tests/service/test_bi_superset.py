"""Superset's exports and a mock of its server, recorded."""

import json

import pytest

from catalog.commands.client import Client
from catalog.commands.summary_output import Output
from catalog.facts import BadInputError
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.reading import read_folder
from catalog.routing.in_process import InProcess
from catalog.sources.superset import api as superset_api
from catalog.sources.superset import live
from tests.support.preflight import Repository
from tests.support.superset import ORDERS, chart, dashboard
from tests.support.superset_server import PASSWORD, MockSuperset

TABLE = "CREATE TABLE shop.public.orders ({}region text, status text, day date)"
ALL = {
    ("Shop.Datasets.orders", "amount"),
    ("Shop.Datasets.big", "n"),
    ("Dashboards.Sales", "n", "Trend"),
    ("Charts.Lone", "amount", "Lone"),
}


def test_dropping_a_column_names_the_metric_the_chart_and_the_dashboard(api, tmp_path):
    files = ORDERS | chart("Trend", metric="revenue") | dashboard("Sales", "Trend")
    repository = Repository(tmp_path, files | {"orders.sql": TABLE.format("amount int, ")})
    answer = repository.check({"orders.sql": TABLE.format("")})
    assert {(x["name"], x["column"], x["expression"]) for x in answer["breaking"]} >= {
        ("Shop.Datasets.orders", "revenue", "SUM(amount)"),
        ("Dashboards.Sales", "revenue", "Chart Trend: revenue"),
    }


@pytest.fixture
def superset(api, monkeypatch, tmp_path):
    monkeypatch.setattr(superset_api, "RETRY", superset_api.RETRY.new(backoff_factor=0))
    # A process for each import would take most of the time.
    monkeypatch.setattr(live, "read_folder", lambda *given: read_folder(Folder(*given[:2])))
    monkeypatch.setenv("SUPERSET_USERNAME", "ana")
    monkeypatch.setenv("SUPERSET_PASSWORD", PASSWORD)
    monkeypatch.chdir(tmp_path)
    api.sql(TABLE.format("amount int, "))
    native = {"targets": [{"column": {"name": "region"}, "datasetId": 1}]}
    with MockSuperset() as mock:
        mock.add_dataset(1, "orders", "amount region")
        mock.add_dataset(2, "big", "n", sql="SELECT amount AS n FROM {{ dataset(1) }}")
        mock.add_chart(1, "Lone", 1, groupby=["amount"])
        mock.add_chart(2, "Map", 1, [1], groupby=["region"])
        mock.add_chart(3, "Trend", 2, [1], groupby=["n"])
        metadata = json.dumps({"native_filter_configuration": [native]})
        mock.add_dashboard(1, "Sales", json_metadata=metadata)
        yield mock


def imported(superset):
    return live.import_server(
        superset.url, Client(InProcess(None)), Output(False, True), workspace=None
    )


def reached(api, column="amount"):
    rows = api.get("impact", anchor="shop.public.orders", column=column)["results"]
    return {(x["name"], x["column"], *x.get("charts", ())) for x in rows}


def above(api, name):
    rows = api.get("impact", anchor=name, direction="upstream")["results"]
    return {x["namespace"] for x in rows if x["kind"] != "process"}


def test_a_server_is_recorded_and_what_has_gone_is_retired(api, superset):
    first = imported(superset)
    assert first.summary.headline == "Recorded 2 datasets, 3 charts and 1 dashboard."
    assert reached(api) == ALL
    assert above(api, "Charts.Lone") == {f"superset://{superset.host}", "default"}

    del superset.things["chart"][1]
    changes = imported(superset).summary.changes
    assert (changes.changed, changes.unchanged, changes.retired) == (0, 3, 1)
    assert reached(api) == ALL - {("Charts.Lone", "amount", "Lone")}


def test_what_is_not_given_is_a_gap_and_retires_nothing(api, superset):
    imported(superset)
    listed = api.listed()
    for path, status in [
        (r"dataset/\?.*", 500),
        (r"chart/.*page:1,.*", 500),
        (r"dashboard/\?.*", 403),
        ("dataset/1", 403),
        ("dashboard/1/charts", 404),
        ("database/1/connection", 403),
    ]:
        superset.faults = {path: [status] * 20}
        result = imported(superset)
        assert {"not_fetched", "no_address"} & {x.kind for x in result.gaps}, path
        assert (reached(api), api.listed(), result.summary.changes.changed) == (ALL, listed, 0), (
            path
        )


def test_a_login_that_sees_less_retires_nothing(api, superset):
    imported(superset)
    superset.roles = {"Gamma": [["can_read", "Chart"]]}
    del superset.things["dataset"][2], superset.things["chart"][1]
    assert {x.kind for x in imported(superset).gaps} == {"not_fetched", "earlier_lineage"}
    assert reached(api) == ALL


def test_an_older_server_retires_only_for_a_login_that_may_read_connections(api, superset):
    imported(superset)
    superset.faults = {"me/roles/": [401, 401]}
    del superset.things["chart"][1]
    assert imported(superset).summary.changes.retired == 1
    superset.things = {kind: {} for kind in superset.things}
    assert imported(superset).summary.changes.retired == 0


def test_a_login_that_sees_all_data_retires_all_but_dashboards(api, superset):
    imported(superset)
    superset.roles = {"Alpha": [["all_datasource_access", "all_datasource_access"]]}
    superset.things["dashboard"].clear()
    del superset.things["chart"][1]
    assert imported(superset).summary.changes.retired == 1
    assert "Dashboards.Sales" in api.listed()


def test_a_first_import_records_the_part_that_it_may_read(api, superset):
    superset.faults = {"dataset/2": [403]}
    imported(superset)
    assert ("Dashboards.Sales", "region", "Map") in reached(api, "region")
    assert not api.get("impact", anchor="Dashboards.Sales", direction="upstream")["complete"]
    assert (imported(superset).gaps, reached(api)) == ([], ALL)


def test_a_hidden_connection_may_be_mapped_in_the_working_folder(api, superset, tmp_path):
    (tmp_path / "headwater.toml").write_text(
        '[connections.Shop]\nnamespace = "postgres://dw:5432"\ndefault_catalog = "prod"'
    )
    superset.faults = {"database/1/connection": [403]}
    assert imported(superset).gaps == []
    assert above(api, "Shop.Datasets.orders") == {"postgres://dw:5432"}


def test_a_server_that_lists_nothing_is_an_error(superset):
    superset.faults = {r"\w+/\?.*": [403] * 3}
    with pytest.raises(BadInputError, match=r"lists nothing.*status 403"):
        imported(superset)
