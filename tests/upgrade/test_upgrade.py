"""Each released version's database still opens. test_deployment.py restores the first backup."""

from pathlib import Path

import pytest
import zstandard

from tests.support.events import at, event
from tests.support.server import Server

FOLDER = Path(__file__).parent
RELEASED = ["0.1.0"]


@pytest.fixture(params=RELEASED)
def server(request, tmp_path):
    kept = FOLDER / f"{request.param}.sqlite3.zst"
    (tmp_path / "headwater.sqlite3").write_bytes(zstandard.decompress(kept.read_bytes()))
    running = Server(tmp_path)
    yield running
    running.stop()


def test_it_holds_what_it_held_and_records_on(server):
    def rows(path, **query):
        return server.get(path, **query)["results"]

    def near(anchor, direction, **query):
        found = rows("impact", anchor=anchor, direction=direction, depth=1, **query)
        return {(x["name"], x["column"]) for x in found if x["kind"] != "process"}

    assert ("retail.silver.orders", "quantity") in near(
        "retail.gold.customer_revenue", "upstream", column="net_revenue"
    )
    past = near("dw.sales.daily", "upstream", column="total", as_of=at(minutes=1))
    assert past == {("dw.sales.orders", "amount")}
    assert near("dw.sales.orders", "downstream", column="amount") == {("dw.sales.big", "amount")}
    # Through an alias, and a merge of sources.
    readers = {(f"dw.sales.{name}", None) for name in ("daily", "copies", "audits")}
    assert near("dw.sales.invoices", "downstream") == readers
    assert near("dw.sales.daily", "downstream") == {("dw.sales.audits", None)}
    # Through an assigned connection.
    assert near("dw.sales.bills", "upstream") == {("dw.sales.copies", None)}
    assert near("dw.sales.report", "upstream") == {("dw.sales.draft", None)}
    assert "dw.sales.draft" not in [x["name"] for x in rows("datasets", limit=1000)]
    orders = server.get("graph", anchor="dw.sales.orders")["anchor"]
    assert server.get(f"datasets/{orders}")["description"] == "Café orders ☕"
    assert server.get("me")["preferences"]["theme"] == "dark"
    for path, words in {
        "failures": "Out of memory",
        "manual-links?dataset=dw.sales.daily": "Typed in each month",
        "tags": "money",
        "volumes": "s3://landing/sales",
        "computes": "sandbox",
        "pipelines": "customer_value",
        "links/files": "Legacy ERP",
        "background-tasks": "done",
        "queries?dataset=retail.reporting.store_league": "store-reports",
        "groups/analysts": "analyst",
        "grants?principal=loader": "MODIFY",
        "tokens?user=loader": "nightly",
        "audit": "loader",
    }.items():
        response = server.request("GET", path)
        assert (response.status, words in response.data.decode()) == (200, True), path

    server.record([event("sum", "dw.sales.refunds", "dw.sales.daily", time=at(days=3))])
    assert near("dw.sales.daily", "upstream") == {("dw.sales.refunds", None)}
