"""Pasting SQL, previewing and recording it, and the queries that a dataset then shows."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.browser.shell import go_to
from tests.support.events import WAREHOUSE, event
from tests.support.server import Server

TOTALS = """CREATE TABLE dw.marts.totals AS
SELECT customer, sum(amount) AS total FROM dw.sales.orders GROUP BY customer;
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("sql"), MAX_STATEMENT_BYTES=2000)
    running.record([event("load", "dw.raw.orders", "dw.sales.orders")])
    yield running
    running.stop()


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def paste(page, sql):
    page.get_by_role("textbox", name="SQL").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(sql)


def test_a_preview_draws_the_graph_and_stores_nothing(page, server):
    page.goto("/")
    go_to(page, "SQL")
    expect(page.get_by_role("button", name="Preview")).to_be_disabled()
    page.get_by_role("button", name="Try an example").click()

    diagram = card(page, "Lineage")
    expect(diagram).to_contain_text("2 statements")
    view = diagram.locator("[data-node]").filter(has=page.get_by_label("View shop.marts.country"))
    view.get_by_role("button", name="revenue", exact=True).click()
    expect(diagram.get_by_role("button", name="unit_price", pressed=True)).to_be_attached()
    mapping = card(page, "Column mappings").get_by_role("row", name="orders.quantity")
    expect(mapping).to_contain_text("Aggregation")
    assert violations_in_both_themes(page) == []
    assert server.get("datasets", q="shop.")["count"] == 0

    go_to(page, "Workflows")
    page.go_back()
    expect(page.get_by_role("textbox", name="SQL")).to_contain_text("shop.marts.customer_value")
    expect(diagram).to_contain_text("2 statements")


def test_a_bad_statement_is_a_gap_and_the_others_still_count(page):
    page.goto("/sql")
    paste(page, f"{TOTALS}INSERT INTO dw.marts.other SELECT (FROM;")
    page.keyboard.press("ControlOrMeta+Enter")
    expect(page.get_by_role("list", name="Gaps")).to_contain_text("Line 3: ")
    expect(page.locator(".gap-line")).to_contain_text("INSERT INTO dw.marts.other")
    expect(page.get_by_role("button", name="Table dw.marts.totals")).to_be_attached()
    assert violations_in_both_themes(page) == []

    paste(page, "SELECT 1")
    expect(page.get_by_text("Edited since")).to_be_visible()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("No dataset is read or written")).to_be_visible()
    expect(page.get_by_role("list", name="Gaps")).to_have_count(0)
    expect(page.locator(".gap-line")).to_have_count(0)


def test_a_file_is_read_in_its_dialect_with_the_defaults_given(page):
    page.goto("/sql")
    script = "SELECT TOP 5 [größe] INTO [largest]\r\nFROM [parts]".encode("utf-16")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open file").click()
    chooser.value.set_files({"name": "largest.sql", "mimeType": "text/plain", "buffer": script})
    expect(page.get_by_label("Process")).to_have_value("largest.sql")
    page.get_by_label("Dialect").select_option(label="T-SQL")
    page.get_by_label("Default catalog").fill("plant")
    page.get_by_label("Default schema").fill("dbo")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("button", name="Table plant.dbo.largest")).to_be_attached()
    expect(card(page, "Column mappings")).to_contain_text("parts.größe")
    expect(page.get_by_text("Edited since")).to_have_count(0)


def test_recorded_sql_fills_the_catalog_and_its_queries(page):
    markup = "<img src=x onerror=alert(1)>"
    page.goto("/sql")
    expect(page.get_by_role("treeitem", name="sales")).to_be_visible()
    paste(page, f"{TOTALS}SELECT '{markup}', total FROM dw.marts.totals;")
    page.get_by_label("Process").fill("monthly totals")
    page.get_by_label("Source").fill(WAREHOUSE)
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_text("Recorded as monthly totals")).to_be_visible()
    expect(page.get_by_role("treeitem", name="marts")).to_be_visible()

    card(page, "Writes").get_by_role("link", name="totals", exact=True).click()
    expect(card(page, "Columns").get_by_role("row", name="orders.amount")).to_contain_text("total")
    expect(page.locator("dt:text-is('Last read') + dd time")).to_be_visible()
    page.get_by_role("tab", name="Queries").click()
    queries = page.locator(".queries > li")
    expect(queries).to_have_count(2)
    expect(queries.filter(has_text="CREATE TABLE")).to_contain_text("admin")
    assert violations_in_both_themes(page) == []

    page.get_by_label("Find in SQL").fill("onerror")
    expect(queries).to_have_count(1)
    expect(queries).to_contain_text(markup)
    queries.get_by_role("link", name="monthly totals").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("monthly totals")
    page.get_by_role("tab", name="Queries").click()
    expect(queries).to_have_count(2)


def test_a_dataset_that_only_a_run_read_has_no_queries(page, server):
    raw = server.get("datasets", q="dw.raw.orders")["results"][0]
    page.goto(f"/datasets/{raw['id']}")
    expect(page.locator("dt:text-is('Last read') + dd")).to_have_text("2 Mar 2026, 00:00 UTC")
    page.get_by_role("tab", name="Queries").click()
    expect(page.get_by_text("No queries recorded")).to_be_visible()
    page.get_by_role("link", name="Record SQL").click()
    expect(page.get_by_role("textbox", name="SQL")).to_be_visible()


def test_a_refusal_names_its_limit_and_keeps_the_script(new_page, server):
    page = new_page(server, allow=["413"])
    page.goto("/sql")
    paste(page, f"SELECT '{'x' * 3000}' FROM dw.sales.orders")
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_role("alert")).to_contain_text("MAX_STATEMENT_BYTES")
    expect(page.get_by_role("textbox", name="SQL")).to_contain_text("SELECT 'xxx")
