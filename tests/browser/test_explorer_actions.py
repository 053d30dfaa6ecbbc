"""The Actions menu: settings, links and images."""

import re
import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.explorer import (
    ACCENT,
    ACCENT_SOFT,
    CANVAS,
    ORDERS,
    REVENUE,
    SURFACE,
    TOP_CUSTOMERS,
    Explorer,
    middle,
)
from tests.support.server import open_link

PASSWORD = "a long river to the sea"
AS_OVER_PLAIN_HTTP = "delete Navigator.prototype.clipboard"


def invite(server, name, *options):
    return re.search(r"/sign-in/\S+", server.run("user", "add", name, *options).stdout)[0]


def size_of(png):
    return struct.unpack(">II", png[16:24])


def test_depths_are_remembered_for_the_user_who_saved_them(page, new_page, server):
    own = new_page(server, signed_in=False)
    open_link(own, invite(server, "shallow", "--admin"))
    explorer = Explorer(own, REVENUE)
    usual = explorer.names()
    explorer.act("Lineage settings")
    own.get_by_label("Upstream depth").fill("1")
    own.get_by_label("Downstream depth").fill("0")
    own.get_by_role("button", name="Save").click()
    expect(explorer.node(TOP_CUSTOMERS)).to_have_count(0)

    shallow = {REVENUE, ORDERS, "retail.silver.customers"}
    assert explorer.names() == shallow
    own.evaluate("localStorage.clear()")
    assert Explorer(own, REVENUE).names() == shallow
    assert Explorer(page, REVENUE).names() == usual


def test_a_copied_link_restores_the_view_after_a_sign_in(page, new_page, server):
    page.add_init_script(AS_OVER_PLAIN_HTTP)
    explorer = Explorer(page, REVENUE, upstream=1, downstream=2)
    explorer.press("Upstream")
    explorer.click(explorer.part("retail.silver.customers", "Load 1 more upstream"))
    explorer.untick("Workspace", "analytics-prod")
    explorer.expand(REVENUE)
    explorer.trace(REVENUE, "net_revenue")
    explorer.show_rest(REVENUE)
    explorer.click(explorer.part(REVENUE, "region"), modifiers=["Shift"])
    explorer.press("Row influences", role="switch")
    explorer.press("Zoom out")
    explorer.drag(-70, 45)

    explorer.act("Copy link")
    expect(page.get_by_text("Link copied")).to_be_visible()
    field = page.get_by_role("combobox", name="Search artifacts and columns")
    field.press("ControlOrMeta+v")
    link = field.input_value()

    other = new_page(server, signed_in=False)
    open_link(other, invite(server, "colleague", "--admin"))
    other.get_by_label("New password").fill(PASSWORD)
    other.get_by_label("Repeat it").fill(PASSWORD)
    other.get_by_role("button", name="Set password").click()
    expect(other.get_by_role("tree")).to_be_visible()

    other = new_page(server, signed_in=False)
    other.goto(link)
    expect(other.locator("body")).not_to_contain_text("customer_revenue")
    other.get_by_label("User").fill("colleague")
    other.get_by_label("Password").fill(PASSWORD)
    other.get_by_role("button", name="Sign in").click()
    expect(other.get_by_role("button", name="Upstream", pressed=True)).to_be_visible()
    restored = Explorer(other)
    assert (restored.names(), restored.names("pill")) == (explorer.names(), set())
    assert (restored.columns(), restored.path()) == (explorer.columns(), explorer.path())
    assert {"orders.ship_region", "raw_orders.qty"} < restored.path()
    expect(other.get_by_role("switch", name="Row influences")).to_be_checked()
    for name in explorer.names():
        box = explorer.node(name).bounding_box()
        assert restored.node(name).bounding_box() == pytest.approx(box, abs=1)
    restored.act("Lineage settings")
    expect(other.get_by_label("Downstream depth")).to_have_value("2")

    outsider = new_page(server, signed_in=False, allow=["404"])
    open_link(outsider, invite(server, "outsider"))
    outsider.goto(link)
    expect(outsider.get_by_text("Not found")).to_be_visible()
    expect(outsider.locator("body")).not_to_contain_text("customer_revenue")


def test_the_current_view_is_exported_with_its_filters_and_highlights(page):
    explorer = Explorer(page, REVENUE)
    explorer.expand(REVENUE, ORDERS)
    explorer.click(explorer.part(REVENUE, "net_revenue"))
    explorer.untick("Schema", "retail.reporting")
    explorer.drag(40, -60)
    download = explorer.export("Export current lineage view (.png)")
    png = download.path().read_bytes()
    assert download.suggested_filename == "customer_revenue-lineage-view.png"

    stage = explorer.stage.bounding_box()
    assert size_of(png) == pytest.approx((2 * stage["width"], 2 * stage["height"]), abs=1)
    rows = [(REVENUE, "net_revenue"), (ORDERS, "quantity"), (ORDERS, "sku")]
    boxes = [explorer.part(*row).bounding_box() for row in rows]
    points = [(box["x"] + 6, box["y"] + box["height"] / 2) for box in boxes]
    points.append((stage["x"] + 3, stage["y"] + 3))
    assert explorer.colours(points, png) == [ACCENT, ACCENT_SOFT, SURFACE, CANVAS]

    x, y = middle(explorer.node(REVENUE))
    title = explorer.colours([(x + dx / 2, y - 5) for dx in range(80)], png)
    assert sum(max(colour) < 100 for colour in title) > 10, "The title is missing."


def test_the_whole_graph_is_exported_however_little_is_on_screen(page):
    explorer = Explorer(page, REVENUE, camera="0_0_2.5")
    explorer.untick("Schema", "retail.reporting")
    svg = ElementTree.parse(explorer.export("Export whole graph (.svg)").path()).getroot()
    texts = {text.text: text for text in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert {"landing", "build_gold", "customer_revenue", "outbox"} < texts.keys()
    assert "top_customers" not in texts
    assert "data:font/woff2;base64," in "".join(svg.itertext())

    png = explorer.export("Export whole graph (.png)").path().read_bytes()
    left, top, width, height = map(float, svg.get("viewBox").split())
    assert size_of(png) == pytest.approx((2 * width, 2 * height), abs=1)

    def left_of(text):
        x, y = float(texts[text].get("x")) - 5, float(texts[text].get("y"))
        return [(x - left) / width, (y - top) / height]

    assert explorer.pixels(png, [left_of("landing"), left_of("outbox"), [0, 0]]) == [
        SURFACE,
        SURFACE,
        CANVAS,
    ]
