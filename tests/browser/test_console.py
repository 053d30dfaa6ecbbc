"""The SQL console: its examples, its grid, its errors and its downloads."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.browser.shell import go_to

ROW_CAP = 100_000
# A cell of each example's answer on the demo, in which no view is out of date.
EXAMPLES = {
    "Where a table comes from": "raw_orders",
    "Where a column comes from": "unit_price",
    "What depends on a table": "top_customers",
    "Who ran what": "SELECT",
    "Everything downstream": "retail.reporting.top_customers",
    "Views whose lineage is out of date": "No rows",
}


def result(page):
    return page.get_by_role("region", name="Result")


def run(page, sql):
    page.get_by_role("textbox", name="SQL").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(sql)
    page.keyboard.press("ControlOrMeta+Enter")


def test_every_example_runs_on_the_demo(page):
    page.goto("/")
    go_to(page, "Console")
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_disabled()
    examples = page.get_by_role("region", name="Examples").get_by_role("button")
    expect(examples).to_contain_text(list(EXAMPLES))
    for title, expected in EXAMPLES.items():
        with page.expect_response("**/api/v1/query"):
            examples.filter(has_text=title).click()
        expect(result(page)).to_contain_text(expected)


def test_a_capped_result_says_so_scrolls_to_its_end_and_downloads(page):
    page.goto("/console")
    run(page, f"SELECT range + 1 AS n, '<b>é</b>' AS text, NULL AS blank FROM range({ROW_CAP + 1})")
    expect(result(page)).to_contain_text(f"The first {ROW_CAP:,} rows")
    expect(page.get_by_role("list", name="Gaps in this answer")).to_contain_text("MAX_QUERY_ROWS")
    assert result(page).get_by_role("row").count() < 200
    assert violations_in_both_themes(page) == []

    page.get_by_role("region", name="Rows").press("End")
    last = page.get_by_role("button", name=f"Show all of row {ROW_CAP}")
    expect(last).to_be_in_viewport()
    last.click()
    values = page.get_by_role("dialog").get_by_role("definition")
    expect(values).to_have_text([str(ROW_CAP), "<b>é</b>", "null"])
    page.keyboard.press("Escape")

    # The download is of the result on screen, whatever the editor holds by now.
    page.get_by_role("textbox", name="SQL").press_sequentially("oops")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert rows[:2] == [["n", "text", "blank"], ["1", "<b>é</b>", ""]]
    assert len(rows) == ROW_CAP + 1


def test_an_error_marks_its_line_and_column_until_the_text_changes(new_page, server):
    page = new_page(server, allow=["400"])
    page.goto("/console")
    run(page, "SELECT entity_type,\n  '🌊', sorce_type\nFROM system.access.table_lineage")
    expect(page.get_by_role("alert")).to_contain_text("line 2, column 8")
    expect(page.locator(".fault-line")).to_have_text("'🌊', sorce_type")
    expect(page.locator(".fault-word")).to_have_text("sorce_type")
    assert violations_in_both_themes(page) == []

    page.keyboard.type(" ")
    expect(page.locator(".fault-line")).to_have_count(0)


@pytest.fixture
def external_retail(server):
    catalog = next(x for x in server.get("catalogs")["results"] if x["name"] == "retail")
    server.request("PATCH", f"catalogs/{catalog['id']}", json={"external": True})
    yield
    server.request("PATCH", f"catalogs/{catalog['id']}", json={"external": False})


@pytest.mark.usefixtures("external_retail")
def test_a_walk_goes_through_an_external_catalog_only_when_asked(page):
    page.goto("/console")
    walk = "GET_LINEAGE('marketing.crm.winback_audience', 'TABLE', 'UPSTREAM')"
    run(page, f"SELECT bool_or(target_object_catalog = 'retail') FROM {walk}")
    goes_into_retail = result(page).locator("tbody td").first
    expect(goes_into_retail).to_have_text("false")
    page.get_by_role("switch", name="Go through external catalogs").press("Space")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(goes_into_retail).to_have_text("true")
