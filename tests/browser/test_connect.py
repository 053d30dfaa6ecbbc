"""The pages that merge sources and register volumes."""

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.events import dataset, event

HIVE, SPARK = "hive://meta.example:9083", "spark://meta.example:10000"


def upstream(server, anchor):
    rows = server.get("impact", anchor=anchor, direction="upstream")["results"]
    return {row["name"] for row in rows if row["kind"] != "process"}


def test_sources_are_merged_and_parted_and_a_volume_is_registered(new_server, new_page):
    server = new_server()
    file = dataset("landing/orders.csv", namespace="s3://lake")
    clean, mart = (dataset(name, namespace=SPARK) for name in ("s.clean", "s.mart"))
    load = event("load", [file], [dataset("s.clean", namespace=HIVE)])
    server.record([load, event("model", [clean], [mart])])
    page = new_page(server)

    page.goto("/duplicates")
    expect(page.get_by_text("The host looks the same. 1 name in common.")).to_be_visible()
    assert violations_in_both_themes(page) == []
    page.get_by_role("button", name=f"Merge {HIVE} and {SPARK}").click()
    page.get_by_role("button", name="Keep the other name").click()
    page.get_by_role("dialog").get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("None found")).to_be_visible()
    assert upstream(server, "s.mart") == {"s.clean", "s3://lake/landing/orders.csv"}

    page.get_by_role("tab", name="Volumes").click()
    page.get_by_role("button", name="Register a volume").click()
    page.get_by_label("Name", exact=True).fill("main.raw.landing")
    page.get_by_label("Location").fill("s3://lake/landing")
    page.get_by_role("button", name="Register", exact=True).click()
    expect(page.get_by_role("cell", name="s3://lake/landing")).to_be_visible()
    assert upstream(server, "s.mart") == {"s.clean", "main.raw.landing"}
    assert violations_in_both_themes(page) == []

    page.get_by_role("tab", name="Duplicate sources").click()
    page.get_by_role("button", name=f"Undo {SPARK}").click()
    expect(page.get_by_text("No sources are merged")).to_be_visible()
    assert upstream(server, "s.mart") == {"s.clean"}
