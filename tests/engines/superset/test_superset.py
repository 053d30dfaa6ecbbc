"""What Headwater knows of real Superset, from its API and from its export."""

import json

import pytest

from tests.support.server import Installation

SALES = "Dashboards.Sales"
FROM_AMOUNT = {
    ("Shop.Datasets.orders", "amount"),
    ("Shop.Datasets.orders", "gross"),
    ("Shop.Datasets.orders", "revenue"),
    ("Shop.Datasets.paid", "gross"),
    (SALES, "revenue", "By region"),
    (SALES, "Largest", "By market"),
}


@pytest.fixture
def headwater(superset, warehouse, tmp_path):
    found = Installation(tmp_path)
    found.run("import", "database", warehouse.url())
    return found


def imported(headwater, place, **environment):
    headwater.env = {k: v for k, v in headwater.env.items() if not k.startswith("SUPERSET")}
    headwater.env |= {f"SUPERSET_{key}": value for key, value in environment.items()}
    return json.loads(headwater.run("import", "superset", place, "--format", "json").stdout)


def reached(headwater, column):
    done = headwater.run("impact", "postgres.public.orders", "--column", column, "--format", "json")
    rows = json.loads(done.stdout)["results"]
    return {(x["name"], x["column"], *(x.get("charts") or ())) for x in rows}


def test_an_export_leads_from_the_column_to_the_chart(superset, headwater):
    export = headwater.home / "export.zip"
    export.write_bytes(superset.call("GET", "assets/export/").data)

    assert imported(headwater, export)["gaps"] == []
    assert reached(headwater, "amount") == FROM_AMOUNT


def test_so_does_the_server_and_only_an_administrators_import_retires(superset, headwater):
    notes = superset.add_chart("Notes", superset.orders, query_mode="raw", all_columns=["note"])
    login = {"PASSWORD": superset.password}

    assert imported(headwater, superset.url, USERNAME="Admin", **login)["gaps"] == []
    assert ("Charts.Notes", "note", "Notes") in reached(headwater, "note")

    superset.call("DELETE", f"chart/{notes}")
    answer = imported(headwater, superset.url, USERNAME="Gamma", **login)
    assert [x["kind"] for x in answer["gaps"]] == ["not_fetched"]
    assert answer["changes"]["retired"] == 0

    tokens = {"TOKEN": superset.expired_token, "REFRESH_TOKEN": superset.refresh_token}
    changes = imported(headwater, superset.url, **tokens)["changes"]
    assert (changes["changed"], changes["retired"]) == (0, 1)
    assert reached(headwater, "amount") == FROM_AMOUNT
