"""The drawer, on the demo."""

import csv
import re

from playwright.sync_api import expect

from tests.browser.explorer import ORDERS, REVENUE, Explorer, middle


def choose(explorer, menu, option):
    explorer.drawer.get_by_role("button", name=menu).click()
    explorer.page.get_by_role("menuitemradio", name=option, exact=True).click()


def test_a_dataset_and_its_columns(page):
    explorer = Explorer(page, REVENUE)
    explorer.show_details(REVENUE)
    drawer = explorer.drawer
    expect(drawer).to_contain_text("Table · retail.gold")
    expect(drawer).to_contain_text("Revenue and order activity for each customer")
    facts = {
        "Upstream": "5",
        "Downstream": "6",
        "Format": "Delta",
        "Catalog": "retail",
        "Owners": "team:analytics",
        "Written by": "build_gold",
        "Updated": re.compile(r"\d\d:\d\d"),
    }
    for label, value in facts.items():
        expect(explorer.fact(label)).to_have_text(value)

    columns = drawer.get_by_role("region", name="Columns")
    rows = columns.locator(".drawer-row")
    expect(rows).to_have_count(8)
    choose(explorer, "Data type", "decimal")
    expect(rows).to_have_text(["net_revenue decimal", "avg_discount decimal"])
    columns.get_by_label("Find column").press_sequentially("NET")
    expect(rows).to_have_count(1)
    rows.click()
    card = columns.get_by_role("group", name="Column net_revenue")
    for text in (
        "Aggregation",
        "SUM(o.quantity * o.unit_price)",
        "lifetime_value in top_customers",
    ):
        expect(card).to_contain_text(text)
    card.get_by_role("button", name="Trace").click()
    expect(explorer.column_bar).to_contain_text("Tracing net_revenue")

    explorer.press("Close details")
    explorer.click(explorer.node(ORDERS), button="right")
    page.get_by_role("menuitem", name="View details").click()
    expect(drawer.get_by_role("heading", level=2)).to_have_text("orders")
    drawer.get_by_role("link", name="Open in catalog").click()
    expect(page).to_have_url(re.compile("/datasets/"))
    expect(explorer.heading).to_have_text("orders")


def test_a_failed_task_its_runs_and_its_mappings(page, server):
    explorer = Explorer(page, "finance.ledger.reconciliation")
    explorer.show_details("daily_close.reconcile")
    drawer = explorer.drawer
    task = server.get("processes", q="reconcile")["results"][0]
    facts = {
        "Task status": "Failed",
        "Job status": "Failed",
        "Duration": re.compile(r"\d+ ?s"),
        "Task type": re.compile("TASK"),
        "Task": "daily_close.reconcile",
        "ID": task["id"],
        "Part of": "daily_close",
        "Job ID": task["parent"]["id"],
        "Cluster": "finance-small",
    }
    for label, value in facts.items():
        expect(explorer.fact(label)).to_have_text(value)
    expect(drawer).to_contain_text("cannot be cast to DECIMAL(18,2)")
    runs = drawer.get_by_role("region", name="Recent runs").get_by_role("link")
    expect(runs.nth(1)).to_have_attribute("href", re.compile("/runs/"))

    explorer = Explorer(page, REVENUE)
    explorer.show_details("nightly_retail.build_gold")
    expect(explorer.fact("Notebook")).to_have_text("nightly_retail.build_gold")
    section = drawer.get_by_role("region", name="Sources and targets")
    expect(section.get_by_role("heading", level=4)).to_have_count(4)
    mappings = section.locator(".mappings p")
    section.get_by_label("Find mapping").press_sequentially("unit_cost")
    expect(mappings).to_have_text(["unit_cost to margin"])
    section.get_by_label("Find mapping").clear()
    choose(explorer, "Transformation type", "Filter")
    expect(mappings).to_have_text(["status to rows"])


def test_an_edge_shows_its_process_run_sql_and_mappings(page):
    explorer = Explorer(page, ORDERS, upstream=1, downstream=0)
    box = explorer.node(ORDERS).bounding_box()
    page.mouse.click(box["x"] - 18, middle(explorer.node(ORDERS))[1])
    expect(explorer.fact("From")).to_have_text("raw_orders")
    expect(explorer.fact("To")).to_have_text("orders")
    expect(explorer.fact("Process")).to_have_text("clean_orders")
    expect(explorer.fact("Last run")).to_contain_text("Succeeded")
    expect(explorer.drawer.get_by_role("region", name="SQL")).to_contain_text("o.status <> 'test'")
    mapping = explorer.drawer.get_by_role("listitem").filter(has_text="qty to quantity")
    expect(mapping).to_contain_text("CAST(o.qty AS INT)")
    page.keyboard.press("Escape")
    expect(explorer.drawer).to_be_hidden()


def test_impact_is_searched_and_filtered_for_the_table_and_for_a_column(page):
    explorer = Explorer(page, REVENUE)
    explorer.show_details(REVENUE)
    drawer = explorer.drawer
    drawer.get_by_role("tab", name="Impact analysis").click()
    impact = drawer.get_by_role("list", name="Impact", exact=True)
    names = impact.locator(".impact-name > span")

    choose(explorer, "Artifact type", "Table")
    drawer.get_by_role("button", name="Upstream", exact=True).click()
    expect(names).to_have_text(["customers", "orders", "raw_customers", "raw_orders"])
    expect(impact.locator(".impact-distance")).to_have_text([f"upstream {n}" for n in "1122"])
    drawer.get_by_label("Find artifact").press_sequentially("orders")
    expect(names).to_have_text(["orders", "raw_orders"])
    drawer.get_by_label("Distance").select_option("1")
    expect(names).to_have_text(["orders"])
    explorer.click(impact.get_by_role("button"))
    assert explorer.is_centred(explorer.node(ORDERS))

    drawer.get_by_label("Column", exact=True).select_option("net_revenue")
    expect(names).to_have_text(["quantity", "unit_price"])
    drawer.get_by_label("Find artifact").clear()
    choose(explorer, "Artifact type", "View")
    drawer.get_by_role("button", name="Downstream", exact=True).click()
    expect(names).to_have_text(["revenue", "lifetime_value"])


def test_impact_is_exported_upstream_downstream_or_all(page):
    explorer = Explorer(page, REVENUE)
    explorer.act("Impact analysis")

    def export(side):
        explorer.drawer.get_by_role("button", name="Export impact analysis").click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name=side).click()
        assert download.value.suggested_filename.endswith(".csv")
        rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        return {
            (row["name"], row["column"], row["direction"], int(row["distance"]))
            for row in rows
            if row["kind"] != "process"
        }

    upstream, downstream = export("Upstream"), export("Downstream")
    assert upstream == {
        (ORDERS, "", "upstream", 1),
        ("retail.silver.customers", "", "upstream", 1),
        ("retail.bronze.raw_orders", "", "upstream", 2),
        ("retail.bronze.raw_customers", "", "upstream", 2),
        ("retail.bronze.landing", "", "upstream", 3),
    }
    assert (len(downstream), {row[2] for row in downstream}) == (6, {"downstream"})
    assert export("All") == upstream | downstream

    explorer.drawer.get_by_label("Column", exact=True).select_option("avg_discount")
    assert export("Upstream") == {
        (ORDERS, "discount", "upstream", 1),
        ("retail.bronze.raw_orders", "discount_pct", "upstream", 2),
    }
