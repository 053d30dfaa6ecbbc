"""Highlighting and tracing columns in the demo."""

import pytest
from playwright.sync_api import expect

from tests.browser.explorer import (
    ACCENT,
    ACCENT_SOFT,
    ORDERS,
    REVENUE,
    SURFACE,
    TOP_CUSTOMERS,
    Explorer,
    middle,
)

NEARBY = {"orders.quantity", "orders.unit_price", "customer_revenue.net_revenue"}
WHOLE = NEARBY | {
    "raw_orders.qty",
    "raw_orders.price",
    "top_customers.lifetime_value",
    "revenue_by_region.revenue",
}


def test_cards_open_in_place_and_a_click_highlights_among_the_open_ones(page):
    explorer = Explorer(page, REVENUE)
    place = middle(explorer.node(REVENUE))
    explorer.expand(REVENUE)
    assert middle(explorer.node(REVENUE)) == pytest.approx(place, abs=1)
    explorer.expand(ORDERS)
    assert explorer.has_arrow_from(explorer.part(ORDERS, "quantity"))
    assert not explorer.has_arrow_from(explorer.part(ORDERS, "sku"))

    explorer.click(explorer.part(REVENUE, "net_revenue"))
    assert explorer.path() == NEARBY
    assert explorer.columns(TOP_CUSTOMERS) == []
    rows = [(REVENUE, "net_revenue"), (ORDERS, "quantity"), (ORDERS, "sku")]
    boxes = [explorer.part(*row).bounding_box() for row in rows]
    page.mouse.move(0, 0)
    margins = [(box["x"] + 6, box["y"] + box["height"] / 2) for box in boxes]
    assert explorer.colours(margins) == [ACCENT, ACCENT_SOFT, SURFACE]

    page.keyboard.press("Escape")
    assert explorer.path() == set()
    explorer.click(explorer.part(ORDERS, "Hide columns"))
    assert explorer.columns(ORDERS) == []
    explorer.press("Collapse all")
    assert explorer.columns() == []


def test_a_double_click_traces_both_ways_and_brings_the_path_into_sight(page):
    explorer = Explorer(page, REVENUE, upstream=1, downstream=0)
    explorer.expand(REVENUE)
    explorer.trace(REVENUE, "net_revenue")
    assert explorer.path() == WHOLE
    expect(explorer.column_bar).to_contain_text("net_revenue 7 columns")
    assert all(map(explorer.is_in_sight, explorer.stage.get_by_role("button", pressed=True).all()))

    page.get_by_text("3 gaps").click()
    expect(page.get_by_role("list", name="Gaps")).to_contain_text("through unknown columns")

    assert set(explorer.columns()) == WHOLE
    assert len(explorer.names()) == 5
    explorer.press("Only traced path", role="switch")
    assert set(explorer.columns()) == WHOLE
    assert "retail.silver.customers" in explorer.names()
    explorer.press("Clear")
    assert explorer.names() == {REVENUE, ORDERS, "retail.silver.customers"}
    expect(page.get_by_text("3 gaps")).to_be_hidden()


@pytest.mark.parametrize("key", ["Shift", "ControlOrMeta"])
def test_a_modified_click_adds_a_path_and_takes_it_away(page, key):
    explorer = Explorer(page, REVENUE)
    explorer.expand(REVENUE, ORDERS)
    explorer.click(explorer.part(REVENUE, "net_revenue"))
    explorer.click(explorer.part(REVENUE, "region"), modifiers=[key])
    assert explorer.path() == NEARBY | {"orders.ship_region", "customer_revenue.region"}
    explorer.click(explorer.part(REVENUE, "region"), modifiers=[key])
    assert explorer.path() == NEARBY


def test_two_quick_clicks_on_different_rows_trace_nothing(page):
    explorer = Explorer(page, REVENUE)
    explorer.expand(REVENUE)
    page.mouse.click(*middle(explorer.part(REVENUE, "net_revenue")))
    page.mouse.move(*middle(explorer.part(REVENUE, "avg_discount")))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert explorer.path() == {"customer_revenue.avg_discount"}
    assert explorer.columns(ORDERS) == []


def test_row_influences_are_hidden_until_asked_for(page):
    explorer = Explorer(page, REVENUE)
    explorer.expand(REVENUE, ORDERS)
    status = explorer.part(ORDERS, "status")
    assert not explorer.has_arrow_from(status)
    explorer.press("Row influences", role="switch")
    assert explorer.has_arrow_from(status)
    expect(explorer.legend).to_contain_text("Row influence")


def test_a_table_that_only_filters_has_an_edge_no_arrows_and_a_hint(page):
    opt_outs, audience = "marketing.crm.opt_outs", "marketing.crm.winback_audience"
    explorer = Explorer(page, opt_outs, upstream=0, downstream=1)
    hint = page.get_by_role("note")
    expect(hint).to_contain_text("opt_outs only decides which rows winback_audience gets")
    expect(explorer.node(opt_outs)).to_have_attribute("aria-description", "To build_audience.")
    explorer.expand(opt_outs, audience)
    key = explorer.part(opt_outs, "customer_id")
    assert not explorer.has_arrow_from(key)
    explorer.press("Show row influences")
    assert explorer.has_arrow_from(key)


def test_a_link_that_names_only_a_column_opens_its_path(page, server):
    anchor = server.get("graph", anchor=REVENUE)["anchor"]
    explorer = Explorer(page, anchor, path=f"whole.{anchor}.net_revenue", open=anchor)
    expect(explorer.part(ORDERS, "quantity")).to_be_attached()
    assert explorer.path() == WHOLE
