"""The master catalog, search and the pages of the demo's datasets."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes

REVENUE = "retail.gold.customer_revenue"


@pytest.fixture(scope="module")
def revenue(server):
    return server.get("datasets", q=REVENUE)["results"][0]


def item(page, name):
    return page.get_by_role("treeitem", name=name, exact=True)


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def fact(page, label):
    return card(page, "Details").locator(f"dt:text-is('{label}') + dd")


def expect_anchor(page, name):
    expect(page.get_by_role("button", name=f"{name}, anchor")).to_be_attached()


def test_the_tree_loads_a_level_when_it_is_opened(page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/")
    expect(item(page, "retail")).to_have_attribute("aria-expanded", "false")
    expect(card(page, "Latest runs").get_by_role("table")).to_be_visible()
    assert not [url for url in asked if re.search("/api/v1/(schemas|datasets)", url)]
    assert violations_in_both_themes(page) == []

    item(page, "retail").locator(".tree-chevron").click()
    item(page, "bronze").locator(".tree-chevron").click()
    expect(item(page, "landing")).to_be_visible()
    expect(item(page, "customer_revenue")).to_have_count(0)
    assert len([url for url in asked if "/api/v1/datasets" in url]) == 1

    item(page, "retail").locator(".tree-chevron").click()
    expect(item(page, "bronze")).to_have_count(0)


def test_the_tree_and_its_menu_work_by_keyboard(page):
    page.goto("/")
    expect(item(page, "retail")).to_be_visible()
    page.get_by_label("Filter catalog").press("ArrowDown")
    for key, name in (("r", "retail"), ("g", "gold")):
        expect(item(page, name)).to_be_visible()
        page.keyboard.press(key)
        expect(item(page, name)).to_be_focused()
        page.keyboard.press("ArrowRight")
    expect(item(page, "customer_revenue")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("customer_revenue")

    page.keyboard.press("Shift+F10")
    expect(page.get_by_role("menuitem", name="Lineage")).to_be_focused()
    page.keyboard.press("Escape")
    expect(item(page, "customer_revenue")).to_be_focused()
    page.keyboard.press("Shift+F10")
    expect(page.get_by_role("menuitem", name="Lineage")).to_be_focused()
    page.keyboard.press("Enter")
    expect_anchor(page, REVENUE)


def test_the_filter_finds_what_the_tree_has_not_loaded(page):
    page.goto("/")
    page.get_by_label("Filter catalog").press_sequentially("fx_")
    expect(page.get_by_role("treeitem")).to_have_text(["finance", "raw", "fx_rates"])
    page.get_by_label("Filter catalog").press_sequentially("nothing")
    expect(page.get_by_text("No dataset matches “fx_nothing”.")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    expect(item(page, "marketing")).to_be_visible()


def test_search_leads_to_a_column_and_back_to_its_results(page):
    page.goto("/")
    expect(card(page, "Catalogs").get_by_role("link")).not_to_have_count(0)
    page.keyboard.press("/")
    page.keyboard.type("net_revenue")
    first = card(page, "Results").get_by_role("link").first
    expect(first).to_contain_text(REVENUE)
    assert violations_in_both_themes(page) == []
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("tr[aria-current]")).to_contain_text("net_revenue")

    page.go_back()
    expect(first).to_contain_text("net_revenue")
    page.get_by_role("button", name="Type All").click()
    page.get_by_role("menuitemradio", name="Volume").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_the_explorer_without_an_anchor_asks_for_one(page):
    page.goto("/lineage")
    page.get_by_label("Search tables").fill("fx_rates")
    card(page, "Results").get_by_role("link").first.click()
    expect_anchor(page, "finance.raw.fx_rates")
    expect(item(page, "fx_rates")).to_have_attribute("aria-selected", "true")
    item(page, "payouts").click()
    expect_anchor(page, "finance.raw.payouts")


def test_a_catalog_and_a_schema_list_their_datasets(page):
    page.goto("/")
    card(page, "Catalogs").get_by_role("link", name=re.compile("^retail")).click()
    names = card(page, "Datasets").locator(".asset a")
    page.get_by_role("button", name="Type All").click()
    page.get_by_role("menuitemradio", name="Volume").click()
    expect(names).to_have_text(["landing"])
    expect(card(page, "Datasets").get_by_role("cell", name="CSV")).to_be_visible()
    assert violations_in_both_themes(page) == []

    card(page, "Schemas").get_by_role("link", name="reporting").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("reporting")
    page.get_by_label("Find dataset").fill("top")
    expect(names).to_have_text(["top_customers"])
    page.get_by_role("link", name="Lineage of top_customers").click()
    expect_anchor(page, "retail.reporting.top_customers")


def test_a_table_has_columns_a_format_and_a_last_update(page, server, revenue):
    page.goto(f"/datasets/{revenue['id']}")
    expect(page).to_have_title("customer_revenue · Headwater")
    expect(item(page, "customer_revenue")).to_have_attribute("aria-selected", "true")
    expect(fact(page, "Format")).to_have_text("Delta")
    expect(fact(page, "Written by")).to_have_text("build_gold")
    reported = server.get(f"datasets/{revenue['id']}")
    updated = fact(page, "Updated").locator("time")
    expect(updated).to_have_attribute("datetime", reported["updated_at"])
    totals = server.get("impact", anchor=REVENUE)["totals"]
    expect(card(page, "Related datasets").locator("dd")).to_have_text(
        [str(totals["upstream"]), str(totals["downstream"])]
    )
    rows = card(page, "Columns").locator("tbody tr")
    expect(rows).to_have_count(len(reported["columns"]))
    expect(rows.filter(has_text="net_revenue")).to_contain_text("orders.unit_price")
    assert violations_in_both_themes(page) == []

    page.get_by_label("Find column").fill("net_")
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="Trace net_revenue").click()
    expect(page.get_by_role("button", name="net_revenue", pressed=True)).to_be_attached()


def test_actions_copies_the_name_and_opens_lineage(new_page, server, revenue):
    page = new_page(server, permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"/datasets/{revenue['id']}")
    page.get_by_role("button", name="Actions").click()
    page.get_by_role("menuitem", name="Copy name").click()
    expect(page.get_by_text("Name copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == REVENUE

    page.get_by_role("button", name="Actions").click()
    page.get_by_role("menuitem", name="Lineage").click()
    expect_anchor(page, REVENUE)


def test_the_lineage_tab_lists_neighbours_with_their_notebooks_and_dashboards(page, revenue):
    page.goto(f"/datasets/{revenue['id']}")
    page.get_by_role("tab", name="Overview").press("ArrowRight")
    upstream = card(page, "Upstream")
    expect(upstream.locator(".asset a")).to_have_text(["customers", "orders"])
    expect(upstream.get_by_role("link", name="nightly_retail build_gold")).to_have_count(2)
    expect(card(page, "Downstream")).to_contain_text("score_churn")
    assert violations_in_both_themes(page) == []

    card(page, "Downstream").get_by_role("link", name="top_customers").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("top_customers")
    page.get_by_role("tab", name="Lineage").click()
    card(page, "Downstream").get_by_role("link", name="Revenue", exact=True).click()
    expect(page.get_by_text("Dashboard · bi", exact=True)).to_be_visible()
    expect(upstream).to_contain_text("top_customers")

    page.go_back()
    page.get_by_role("link", name="See lineage graph").click()
    expect_anchor(page, "retail.reporting.top_customers")


def test_a_page_says_that_it_is_loading_and_then_why_it_failed(new_page, server, revenue):
    page = new_page(server, allow=["503"])
    held = []
    page.route(f"**/api/v1/datasets/{revenue['id']}", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/v1/datasets/*"):
        page.goto(f"/datasets/{revenue['id']}")
    expect(page.get_by_role("main").get_by_role("status")).to_have_text("Loading…")

    held[0].fulfill(status=503, json={"detail": "The database is busy."})
    expect(page.get_by_role("alert")).to_contain_text("The database is busy.")
    assert violations_in_both_themes(page) == []
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("customer_revenue")


def test_a_branch_that_failed_to_load_can_be_tried_again(new_page, server):
    page = new_page(server, allow=["ERR_FAILED"])
    page.route("**/api/v1/schemas?*", lambda route: route.abort(), times=1)
    page.goto("/")
    item(page, "retail").locator(".tree-chevron").click()
    item(page, "Not loaded. Try again").click()
    expect(item(page, "bronze")).to_be_focused()


def test_an_unknown_dataset_or_address_is_not_found(new_page, server):
    page = new_page(server, allow=["404"])
    page.goto("/datasets/unknown")
    expect(page.get_by_role("alert")).to_contain_text("Not found")
    page.goto("/no/such/page")
    page.get_by_role("link", name="Go to the catalog").click()
    expect(card(page, "Catalogs")).to_be_visible()
