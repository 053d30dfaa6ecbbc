"""The explorer in the past, in a comparison and with its health overlay, and a column's menu."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations, violations_in_both_themes
from tests.browser.explorer import ORDERS, REVENUE, Explorer, middle

AMBER_SOFT = (253, 242, 223)
#: What the shell asks for. Its tree finds the anchor with a graph of no depth.
TIMELESS = re.compile(
    r"/api/v1/(me|overview|source-labels|catalogs|schemas|datasets(\?|$))|upstream=0&downstream=0$"
)


def days_ago(days):
    return f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%dT%H:%M}"


def query_of(url):
    return {name: values[0] for name, values in parse_qs(urlsplit(url).query).items()}


def menu_of(explorer, target):
    explorer.click(target, button="right")
    return explorer.page.get_by_role("menu")


def test_the_past_is_asked_for_everywhere_cannot_be_edited_and_has_a_way_back(page):
    explorer = Explorer(page, REVENUE)
    then, notice = days_ago(10), page.get_by_role("region", name="Time shown")
    explorer.press("As of now")
    form = page.get_by_role("dialog", name="Time")
    form.get_by_label("As of").fill(then)
    form.get_by_label("Compare with").fill(days_ago(1))
    expect(form).to_contain_text("Compare with an earlier time.")
    form.get_by_role("button", name="Nothing").click()
    assert serious_violations(page) == []
    requests = []
    page.on("request", lambda request: requests.append(request))
    form.get_by_role("button", name="Show", exact=True).click()
    expect(notice).to_contain_text("Showing lineage as of")

    page.reload()
    explorer.settle()
    explorer.expand(REVENUE)
    assert "updated_at" not in explorer.columns(REVENUE)
    menu = menu_of(explorer, explorer.part(REVENUE, "net_revenue"))
    expect(menu.get_by_role("menuitem", name="What if I drop this?")).to_be_disabled()
    expect(menu).not_to_contain_text("Add manual link")
    menu.get_by_role("menuitem", name="View details").click()
    expect(explorer.drawer.get_by_role("group", name="net_revenue")).to_contain_text("discount")
    expect(explorer.drawer).not_to_contain_text("Add manual link")
    explorer.press("Trace")
    explorer.drawer.get_by_role("button", name="From build_gold").click()
    expect(explorer.drawer).to_contain_text("(1 - o.discount)")
    explorer.show_details("nightly_retail.build_gold")
    expect(explorer.drawer.get_by_role("region", name="Recent runs")).to_contain_text("UTC")
    explorer.act("Impact analysis")
    explorer.drawer.get_by_role("button", name="Export impact analysis").click()
    with page.expect_download():
        page.get_by_role("menuitem", name="All").click()
    explorer.set_anchor(ORDERS)

    asked = [x for x in requests if "/api/" in x.url and not TIMELESS.search(x.url)]
    moments = {x.url: (x.post_data_json or query_of(x.url)).get("as_of") for x in asked}
    moments[page.url] = query_of(page.url).get("as_of")
    assert any("format=csv" in url for url in moments)
    assert [url for url, as_of in moments.items() if as_of != f"{then}:00Z"] == []
    assert len(moments) > 10

    explorer.press("Back to now")
    expect(notice).to_be_hidden()
    assert "as_of" not in page.url


def test_a_comparison_leads_to_the_faulty_change(new_page, server):
    page = new_page(server, viewport={"width": 1280, "height": 800})
    explorer = Explorer(page, REVENUE, compare=f"{days_ago(10)}Z")
    expect(explorer.node(ORDERS)).to_have_accessible_name(f"Table {ORDERS}, changed")
    changes = page.get_by_role("region", name="Changes")
    fault = changes.get_by_role("button", name="net_revenue is computed differently")
    before, after = fault.locator("xpath=ancestor::li[1]").locator(".sql-side").all()
    expect(before).to_contain_text("(1 - o.discount)")
    expect(after).not_to_contain_text("discount")
    assert before.bounding_box()["y"] == after.bounding_box()["y"]

    explorer.click(fault)
    assert explorer.is_centred(explorer.part(REVENUE, "net_revenue"))
    expect(explorer.part(REVENUE, "updated_at")).to_have_accessible_description("added")
    expect(explorer.part(ORDERS, "store_id")).to_have_accessible_description("smallint → int")
    expect(explorer.legend).to_contain_text(re.compile("Added.*Removed.*Changed"))
    explorer.click(changes.get_by_role("button", name="store_id changed type"))
    explorer.press("Clear")
    row = explorer.part(ORDERS, "store_id")
    assert explorer.colours([(row.bounding_box()["x"] + 7, middle(row)[1])]) == [AMBER_SOFT]
    assert violations_in_both_themes(page) == []

    explorer.click(changes.get_by_role("button", name="Now made from marketing.crm.opt_outs"))
    added = re.compile(r"build_audience \(edge added\)")
    expect(explorer.node("marketing.crm.opt_outs")).to_have_accessible_description(added)
    drawing = explorer.export("Export whole graph (.svg)").path().read_text()
    assert all(f">{word}" in drawing for word in ("Changes from", "Changed", "Removed", "added"))


def test_health_marks_a_failure_and_what_it_left_stale(page):
    stale = "finance.ledger.open_differences"
    explorer = Explorer(page, stale)
    explorer.press("Health", role="switch")
    expect(explorer.node(stale)).to_have_accessible_name(f"View {stale}, anchor, stale")
    expect(explorer.node("finance.raw.payouts")).not_to_have_accessible_name(re.compile("stale"))
    expect(explorer.legend).to_contain_text(re.compile("Failed.*Stale"))
    assert query_of(page.url)["health"] == "1"

    explorer.press("Show why")
    why = page.get_by_role("dialog", name="Health of this diagram")
    expect(why).to_contain_text("CAST_INVALID_INPUT")
    expect(why).to_contain_text("open_differences")
    page.keyboard.press("Escape")
    explorer.show_details(stale)
    health = explorer.drawer.get_by_role("region", name="Health")
    expect(health).to_contain_text("CAST_INVALID_INPUT")
    expect(health.get_by_role("list", name="Order to run again")).to_contain_text("reconcile")
    assert violations_in_both_themes(page) == []

    page.get_by_role("button", name="As of now").click()
    explorer.press("A week ago")
    explorer.press("Show")
    expect(page.get_by_text("Nothing in this diagram has failed or is stale.")).to_be_visible()
    expect(health).not_to_contain_text("CAST_INVALID_INPUT")


def test_a_column_has_a_menu_and_tags(page):
    customers = "retail.silver.customers"
    explorer = Explorer(page, customers)
    explorer.expand(customers)
    explorer.part(customers, "customer_id").press("Shift+F10")
    tree = page.get_by_role("menuitem", name="Column lineage tree").get_attribute("href")
    assert (urlsplit(tree).path, query_of(tree)["column"]) == ("/column-lineage", "customer_id")
    page.get_by_role("menuitem", name="What if I drop this?").press("Enter")
    dialog = page.get_by_role("dialog", name=f"What if I drop {customers}.customer_id?")
    expect(dialog).to_contain_text(REVENUE)
    assert serious_violations(page) == []
    page.keyboard.press("Escape")
    expect(explorer.part(customers, "customer_id")).to_be_focused()

    menu_of(explorer, explorer.part(customers, "email")).get_by_text("View details").click()
    expect(explorer.drawer.get_by_role("group", name="Tags of email")).to_contain_text("pii")
