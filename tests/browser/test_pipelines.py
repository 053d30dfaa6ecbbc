"""The pages of pipelines, and of a column's tree."""

import json

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.pipelines import CHURN, CUSTOMERS

MENU = ["Calculate Lineage", "View Column Lineage", "Download JSON", "Refresh Metadata"]


def test_a_pipeline_is_saved_calculated_read_edited_copied_and_deleted(new_page, new_server):
    server = new_server()
    assert server.request("POST", "sql", json={"sql": CUSTOMERS}).status == 200
    page = new_page(server, allow=["400"])
    editor = page.get_by_role("textbox", name="Definition")
    badges = page.locator(".page-title .badge")
    tree = page.get_by_role("tree", name="Column lineage")
    rows = tree.get_by_role("treeitem")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def choose(item):
        press("Pipeline actions")
        page.get_by_role("menuitem", name=item).click()

    def write(text):
        editor.press("ControlOrMeta+a")
        page.keyboard.insert_text(text)

    def downloaded(start):
        with page.expect_download() as download:
            start()
        return json.loads(download.value.path().read_text())

    def sources():
        nodes = server.get("column-tree", anchor="crm.ml.scores", column="churn_score")["nodes"]
        return {node["column"] for node in nodes[1:] if node["kind"] == "column"}

    page.goto("/pipelines")
    page.get_by_role("link", name="New pipeline").click()
    write(CHURN.replace("input: filled", "input: filed"))
    expect(page.get_by_role("status", name="Validation")).to_contain_text("Line 5, task derived")
    expect(page.locator(".fault-line")).to_contain_text("input: filed")
    press("Save")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    write(CHURN)
    expect(page.get_by_text("Valid, with 6 tasks")).to_be_visible()
    expect(page.get_by_role("region", name="Tasks").get_by_role("button")).to_have_count(6)
    press("Pipeline actions")
    expect(page.get_by_role("menuitem")).to_contain_text([*MENU, "Save As", "Delete"])
    calculate = page.get_by_role("menuitem", name="Calculate Lineage")
    expect(calculate).to_be_disabled()
    expect(calculate).to_have_accessible_description("Save the pipeline first")
    page.keyboard.press("Escape")

    page.get_by_label("Breadcrumbs").get_by_role("link").click()
    page.get_by_role("link", name="Continue the new pipeline").click()
    press("Save")
    expect(badges).to_have_text(["Not calculated"])
    address = page.url
    choose("Calculate Lineage")
    expect(badges).to_have_text(["Up to date"])
    assert downloaded(lambda: choose("Download JSON"))["tasks"][0]["id"] == "people"
    assert violations_in_both_themes(page) == []

    choose("View Column Lineage")
    field = page.get_by_role("combobox", name="Dataset")
    expect(field).to_have_value("crm.ml.scores")
    field.fill("scores")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(
        ["crm.ml.scores default"]
    )
    field.press("Enter")
    page.get_by_role("combobox", name="Column").select_option("churn_score")
    press("Get Column Lineage")
    expect(rows.filter(has_text="spend / age")).to_contain_text("derived expression")
    expect(rows.filter(has_text="crm.core.customers")).to_have_count(3)
    assert sources() == {"tenure", "spend", "age"}
    answer = server.get("column-tree", anchor="crm.ml.scores", column="churn_score")
    assert json.loads(page.get_by_role("region", name="Lineage as JSON").inner_text()) == answer
    assert downloaded(lambda: press("Download JSON")) == answer
    assert violations_in_both_themes(page) == []
    page.reload()
    tree.press("ArrowDown")
    tree.press("ArrowLeft")
    expect(rows).to_contain_text(["crm.ml.scores", "out writer"])
    expect(rows).to_have_count(2)

    page.get_by_role("region", name="Chosen row").get_by_role("link", name="churn").click()
    page.get_by_role("link", name="Open the pipeline").click()
    expect(page).to_have_url(address)
    write(CHURN.replace("spend / age", "spend / 12"))
    expect(badges).to_have_text(["Up to date", "Unsaved changes"])
    editor.press("ControlOrMeta+s")
    expect(badges).to_have_text(["Out of date"])
    assert sources() == {"tenure", "spend", "age"}
    choose("Calculate Lineage")
    expect(badges).to_have_text(["Up to date"])
    assert sources() == {"tenure", "spend"}

    wider = "ALTER TABLE crm.core.customers ADD COLUMN region text"
    assert server.request("POST", "sql", json={"sql": wider}).status == 200
    choose("Refresh Metadata")
    expect(page.get_by_text("crm.core.customers gained region")).to_be_visible()
    expect(badges).to_have_text(["Out of date"])

    choose("Save As")
    page.get_by_role("dialog").get_by_label("Name").fill("retention")
    press("Save copy")
    expect(page.get_by_role("heading", level=1)).to_have_text("retention")
    expect(badges).to_have_text(["Up to date"])
    page.goto(address)
    choose("Delete")
    press("Delete")
    saved = page.get_by_role("region", name="Saved pipelines")
    expect(saved.locator(".asset a")).to_have_text(["retention"])
    assert violations_in_both_themes(page) == []
    nodes = server.get("column-tree", anchor="crm.ml.scores", column="churn_score")["nodes"]
    assert {node["process"]["name"] for node in nodes if "process" in node} == {"retention"}
