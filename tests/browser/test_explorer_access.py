"""The explorer by keyboard, by touch, and to axe."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.explorer import ORDERS, REVENUE, Explorer, middle


def test_from_the_toolbar_to_a_trace_an_edge_and_a_new_anchor_by_keyboard(page):
    explorer = Explorer(page, REVENUE)

    def keys(*pressed):
        for key in pressed:
            page.keyboard.press(key)
            explorer.settle()

    keys("/", "Tab")
    expect(explorer.stage).to_be_focused()
    keys("ArrowDown")
    expect(explorer.node(REVENUE)).to_be_focused()
    keys("ArrowDown", "Enter", *["ArrowDown"] * 5)
    expect(explorer.part(REVENUE, "net_revenue")).to_be_focused()
    keys("Space")
    assert explorer.path() == {"customer_revenue.net_revenue"}
    keys("Enter")
    assert "raw_orders.qty" in explorer.path()
    keys("Escape", "Home", "ArrowLeft")
    pill = explorer.node("nightly_retail.build_gold")
    expect(pill).to_be_focused()

    x, width = middle(pill)[0], pill.bounding_box()["width"]
    keys("Shift+ArrowRight")
    assert middle(pill)[0] == pytest.approx(x - 120, abs=1)
    keys("+")
    assert pill.bounding_box()["width"] == pytest.approx(width * 1.25, abs=1)

    keys("Enter")
    expect(explorer.drawer).to_be_focused()
    explorer.drawer.get_by_role("button", name="From orders").press("Enter")
    expect(explorer.fact("Process")).to_have_text("build_gold")
    keys("Escape")
    expect(pill).to_be_focused()

    keys("ArrowLeft")
    expect(explorer.node(ORDERS)).to_be_focused()
    keys("Shift+F10", "ArrowDown", "Enter")
    expect(explorer.heading).to_have_text("orders")


def test_a_tap_opens_a_card_and_two_fingers_zoom(new_page, server):
    page = new_page(server, has_touch=True)
    explorer = Explorer(page, REVENUE)
    explorer.part(REVENUE, "Show columns").tap()
    expect(explorer.part(REVENUE, "net_revenue")).to_be_attached()
    explorer.settle()

    anchor, session = explorer.node(REVENUE), page.context.new_cdp_session(page)
    (x, y), width = middle(anchor), anchor.bounding_box()["width"]
    for kind, apart in (("touchStart", 100), ("touchMove", 150), ("touchMove", 200)):
        fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    explorer.settle()
    assert anchor.bounding_box()["width"] == pytest.approx(2 * width, abs=2)
    assert middle(anchor) == pytest.approx((x, y), abs=2)


@pytest.mark.parametrize(("theme", "surface"), [("light", (255, 255, 255)), ("dark", (20, 26, 43))])
def test_axe_finds_nothing_serious(new_page, server, theme, surface):
    page = new_page(server, color_scheme=theme)
    explorer = Explorer(page, REVENUE)
    explorer.untick("Catalog", "marketing")
    explorer.expand(REVENUE)
    explorer.trace(REVENUE, "net_revenue")
    explorer.show_rest(REVENUE)
    # The trace moves the cards, so the pointer may have come to rest on this row, and tint it.
    page.mouse.move(0, 0)
    box = explorer.part(REVENUE, "region").bounding_box()
    assert explorer.colours([(box["x"] + 6, box["y"] + 6)]) == [surface]

    explorer.show_details(REVENUE)
    expect(explorer.drawer.get_by_role("group", name="Column net_revenue")).to_be_visible()
    page.get_by_text("3 gaps").click()
    page.get_by_role("button", name=re.compile("^Schema ")).click()
    assert serious_violations(page) == []

    page.keyboard.press("Escape")
    explorer.drawer.get_by_role("tab", name="Impact analysis").click()
    page.get_by_role("combobox", name="Search artifacts").fill("o")
    expect(page.get_by_role("option", name="order_id").first).to_be_visible()
    assert serious_violations(page) == []

    explorer = Explorer(page, "finance.ledger.reconciliation")
    explorer.show_details("daily_close.reconcile")
    expect(explorer.drawer.get_by_role("list", name="Column mappings").first).to_be_attached()
    assert serious_violations(page) == []
    explorer.act("Lineage settings")
    assert serious_violations(page) == []
