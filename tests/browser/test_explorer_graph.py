"""Moving about the demo's diagram."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.explorer import ORDERS, REVENUE, TOP_CUSTOMERS, Explorer, middle

CUSTOMERS, LANDING = "retail.silver.customers", "retail.bronze.landing"
BUILD_GOLD = "nightly_retail.build_gold"


def test_upstream_both_and_downstream(page):
    explorer = Explorer(page, REVENUE)
    everything = explorer.names()
    chain = [LANDING, ORDERS, BUILD_GOLD, REVENUE, TOP_CUSTOMERS, "Revenue"]
    across = [middle(explorer.node(name))[0] for name in chain]
    assert across == sorted(across)

    explorer.press("Upstream")
    upstream = explorer.names()
    raw = {"retail.bronze.raw_orders", "retail.bronze.raw_customers"}
    assert upstream == {REVENUE, ORDERS, CUSTOMERS, LANDING, *raw}
    explorer.press("Downstream")
    assert explorer.names() == everything - upstream | {REVENUE}
    explorer.press("Both")
    assert explorer.names() == everything


def test_dragging_the_wheel_and_the_camera_controls(page):
    explorer = Explorer(page, REVENUE)
    anchor = explorer.node(REVENUE)
    x, y = middle(anchor)
    explorer.drag(-200, 90)
    assert middle(anchor) == pytest.approx((x - 200, y + 90), abs=1)

    width = anchor.bounding_box()["width"]
    page.mouse.move(*middle(anchor))
    page.mouse.wheel(0, -120)
    page.wait_for_selector(".stage[aria-busy=true]")
    explorer.settle()
    assert anchor.bounding_box()["width"] > width * 1.1
    assert middle(anchor) == pytest.approx((x - 200, y + 90), abs=2)

    page.get_by_role("button", name=re.compile(r"Zoom \d+%")).click()
    explorer.press("200%", role="menuitemradio")
    assert anchor.bounding_box()["height"] == pytest.approx(92, abs=1)
    explorer.press("Zoom out")
    expect(page.get_by_role("button", name="Zoom 160%")).to_be_visible()
    explorer.press("Zoom in")
    expect(page.get_by_role("button", name="Zoom 200%")).to_be_visible()

    assert not explorer.is_in_sight(explorer.node(LANDING))
    explorer.click(page.get_by_role("img", name="Minimap"), position={"x": 12, "y": 43})
    assert middle(anchor)[0] > 1600
    explorer.press("Back to the anchor")
    assert explorer.is_in_sight(anchor)
    assert middle(anchor)[0] == pytest.approx(middle(explorer.stage)[0], abs=1)
    explorer.press("Fit to screen")
    assert all(explorer.is_in_sight(explorer.node(name)) for name in explorer.names())
    for entry in ("Table", "View", "Volume", "Process", "Dashboard", "Data flow", "Succeeded"):
        expect(explorer.legend).to_contain_text(entry)


def test_a_drag_that_starts_on_a_control_does_not_press_it(page):
    explorer = Explorer(page, REVENUE)
    arrow = explorer.part(REVENUE, "Show columns")
    x, y = middle(arrow)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 40, steps=3)
    page.mouse.up()
    assert explorer.columns() == []
    assert middle(arrow) == pytest.approx((x + 60, y + 40), abs=1)


def test_any_kind_can_be_the_anchor_and_back_returns_to_the_same_view(page):
    explorer = Explorer(page, REVENUE)
    explorer.expand(ORDERS)
    explorer.press("Fit to screen")
    place = middle(explorer.node(ORDERS))

    visited = [TOP_CUSTOMERS, BUILD_GOLD, ORDERS, LANDING]
    for name in visited:
        explorer.set_anchor(name)
        expect(explorer.node(name).first).to_have_attribute("aria-label", re.compile(", anchor"))
        explorer.press("Fit to screen")

    for name in [*reversed(visited[:-1]), REVENUE]:
        page.go_back()
        expect(explorer.heading).to_have_attribute("title", name)
    assert "quantity" in explorer.columns(ORDERS)
    assert middle(explorer.node(ORDERS)) == pytest.approx(place, abs=1)
    page.go_forward()
    expect(explorer.heading).to_have_text("top_customers")


def test_plus_loads_the_next_hop_and_the_card_stays_where_it_is(page):
    explorer = Explorer(page, REVENUE, upstream=1, downstream=1)
    before, place = explorer.names(), middle(explorer.node(ORDERS))

    explorer.click(explorer.part(ORDERS, "Load 1 more upstream"))
    assert explorer.names() - before == {"retail.bronze.raw_orders"}
    explorer.click(explorer.part(ORDERS, re.compile(r"Load \d+ more downstream")))
    assert {"retail.gold.sku_sales_daily", "finance.ledger.daily_revenue"} < explorer.names()
    expect(explorer.part(ORDERS, re.compile("Load"))).to_have_count(0)
    assert middle(explorer.node(ORDERS)) == pytest.approx(place, abs=1)


def test_filters_hide_and_count_but_keep_the_anchor(page):
    explorer = Explorer(page, REVENUE)
    everything, pills = explorer.names(), explorer.names("pill")
    bar = page.get_by_role("group", name="Filters")

    explorer.untick("Volume", LANDING)
    assert everything - explorer.names() == {LANDING}
    explorer.press("Reset")
    explorer.untick("Workspace", "marketing")
    assert {name.partition(".")[0] for name in pills - explorer.names("pill")} == {"campaigns"}
    expect(bar).to_contain_text("2 hidden")
    explorer.press("Reset")
    explorer.untick("Catalog", "retail")
    assert {name for name in explorer.names() if name.startswith("retail.")} == {REVENUE}
    explorer.press("Reset")

    explorer.untick("Schema", "retail.reporting")
    assert everything - explorer.names() == {TOP_CUSTOMERS, "retail.reporting.revenue_by_region"}
    expect(explorer.node("Revenue")).to_have_attribute("aria-description", "From customer_revenue.")
    expect(explorer.legend).to_contain_text("Indirect")
    explorer.press("Filter")
    expect(bar).to_be_hidden()
    assert TOP_CUSTOMERS not in explorer.names()
    explorer.press("Filter")
    expect(bar).to_contain_text("2 hidden")


def test_search_centres_an_artifact_or_a_column_of_a_closed_card(page):
    explorer = Explorer(page, REVENUE)
    page.keyboard.press("/")
    page.keyboard.type("landi")
    explorer.click(page.get_by_role("option", name="landing"))
    x, _ = middle(explorer.node(LANDING))
    assert x == pytest.approx(middle(explorer.stage)[0], abs=1)

    page.keyboard.type("no such thing")
    expect(page.get_by_text("Nothing in the diagram matches.")).to_be_visible()
    page.keyboard.press("Control+a")
    page.keyboard.type("lifetime")
    expect(page.get_by_role("option")).to_have_text([f"lifetime_value {TOP_CUSTOMERS}"])
    page.keyboard.press("Enter")
    expect(explorer.part(TOP_CUSTOMERS, "lifetime_value")).to_be_attached()
    assert explorer.is_centred(explorer.part(TOP_CUSTOMERS, "lifetime_value"))
