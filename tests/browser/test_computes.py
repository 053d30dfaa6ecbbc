"""The pages of computes."""

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.events import event


def test_a_compute_is_added_switched_off_and_on_and_removed(new_page, new_server):
    server = new_server()
    page = new_page(server, allow=["400"])
    page.goto("/workflows")
    page.get_by_role("link", name="Computes").click()
    page.get_by_role("button", name="New compute").click()
    page.get_by_label("Name").fill("main")
    page.get_by_text("Advanced options").click()
    field = page.get_by_label("Spark configuration")
    field.fill("spark.aidp.lineage.enabled = flase")
    page.get_by_role("button", name="Add compute").click()
    expect(page.get_by_role("alert")).to_contain_text("is true or false")
    field.fill("spark.aidp.lineage.enabled = false")
    page.get_by_role("button", name="Add compute").click()
    token = page.get_by_role("textbox", name="Token").input_value()

    def send():
        headers, made = {"Authorization": f"Bearer {token}"}, event("load", workspace="default")
        assert server.request("POST", "lineage/batch?wait=true", headers, json=[made]).status == 200

    send()
    page.get_by_role("button", name="Done").click()
    settings = page.get_by_role("region", name="Spark settings")
    expect(page.get_by_text("nothing from this compute is recorded")).to_be_visible()
    expect(page.locator("dt:text-is('Turned away') + dd")).to_have_text("1 event")
    expect(settings).to_contain_text("spark.openlineage.disabled true")
    page.get_by_role("tab", name="Scala 2.12").click()
    expect(settings).to_contain_text("openlineage-spark_2.12")
    assert violations_in_both_themes(page) == []

    field.fill("spark.aidp.lineage.enabled = true\nspark.ssl.keyPassword hunter2")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Capture on", exact=True)).to_be_visible()
    expect(field).to_have_value("spark.aidp.lineage.enabled true\nspark.ssl.keyPassword ***\n")
    expect(settings).not_to_contain_text("disabled")
    send()
    page.reload()
    expect(page.get_by_role("region", name="Runs").get_by_role("link")).to_have_text(["load"])

    page.get_by_role("button", name="Actions").click()
    page.get_by_role("menuitem", name="Turn capture off").click()
    expect(page.get_by_text("Capture off", exact=True)).to_be_visible()
    page.get_by_role("button", name="Actions").click()
    page.get_by_role("menuitem", name="Remove").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No computes")).to_be_visible()
