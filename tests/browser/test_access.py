"""The Access section, the Permissions tabs, and the demo as its restricted user sees it.

The tests share the demo, so each makes users of its own and leaves the catalog as it found it.
"""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations, violations_in_both_themes
from tests.browser.explorer import ORDERS, REVENUE, Explorer
from tests.support.server import open_link, sign_in


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def confirm(page, action):
    press(page.get_by_role("dialog"), action)
    expect(page.get_by_role("dialog")).to_have_count(0)


def act(page, item):
    press(page, "Actions")
    page.get_by_role("menuitem", name=item).click()


def pick(page, typed, option):
    """In a dialog whose search field has the focus."""
    expect(page.get_by_role("dialog").get_by_role("searchbox")).to_be_focused()
    page.keyboard.type(typed)
    page.get_by_role("radio", name=option, exact=True).check()


def find(server, name):
    return next(x for x in server.get("datasets", q=name)["results"] if x["name"] == name)


def post(server, route, **body):
    answer = server.request("POST", route, json=body)
    assert answer.status < 300, answer.data
    return answer.json()


def test_the_analyst_finds_a_masked_node_and_nothing_to_administer(server, new_page):
    page = new_page(server, signed_in=False)
    open_link(page, re.search(r"/sign-in/\S+", server.run("user", "link", "analyst").stdout)[0])
    page.get_by_role("link", name="Not now").click()
    sections = page.get_by_role("navigation", name="Sections").locator(".top-bar-tab")
    expect(sections).to_have_text(["Catalog", "Explore", "Monitor", "Check", "Connect"])

    page.get_by_role("treeitem", name="retail", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("retail")
    expect(page.get_by_role("tab")).to_have_text(["Overview", "Properties"])
    expect(page.get_by_role("switch")).to_have_count(0)
    for name in ("gold", "customer_revenue"):
        page.get_by_role("treeitem", name=name, exact=True).click()
    expect(page.get_by_role("tab")).to_have_text(
        ["Overview", "Lineage", "History", "Queries", "Properties"]
    )

    explorer = Explorer(page, REVENUE, downstream=0)
    assert ORDERS in explorer.names()
    masked = explorer.stage.locator(".hotspot-restricted").first
    expect(masked).to_have_accessible_name(re.compile("Restricted"))
    assert masked.bounding_box()["x"] < explorer.node(REVENUE).bounding_box()["x"]
    assert "silver.customers" not in page.content()

    page.goto("/access")
    expect(page.get_by_text("Only administrators manage access")).to_be_visible()


def test_a_grant_on_a_schema_reaches_its_dataset_until_it_is_revoked(page, server):
    post(server, "users", name="reports-bot", is_service=True)
    bearer = {"Authorization": f"Bearer {post(server, 'tokens', user='reports-bot')['token']}"}
    revenue = find(server, REVENUE)

    def status():
        return server.request("GET", f"datasets/{revenue['id']}", bearer).status

    page.goto(f"/schemas/{revenue['schema']['id']}")
    page.get_by_role("tab", name="Overview").press("End")
    page.get_by_role("button", name="Grant", exact=True).press("Enter")
    page.keyboard.type("reports-b")
    expect(page.get_by_role("group", name="To").get_by_role("radio")).to_have_count(1)
    for key in ("Tab", "Space", "Tab", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert violations_in_both_themes(page) == []
    assert status() == 404
    page.keyboard.press("Enter")
    row = card(page, "Grants").get_by_role("row", name="reports-bot")
    expect(row).to_contain_text("MODIFYThis schema")
    assert status() == 200

    page.get_by_role("treeitem", name="customer_revenue").click()
    page.get_by_role("tab", name="Permissions").click()
    expect(row).to_contain_text("Inherited from schema retail.gold")
    expect(row.get_by_role("button")).to_have_count(0)
    assert violations_in_both_themes(page) == []

    row.get_by_role("link", name="retail.gold").click()
    row.get_by_role("button", name="Revoke").click()
    confirm(page, "Revoke")
    expect(row).to_have_count(0)
    assert status() == 404


@pytest.fixture
def finance(server):
    catalog = next(x for x in server.get("catalogs")["results"] if x["name"] == "finance")
    yield catalog
    server.request("PATCH", f"catalogs/{catalog['id']}", json={"external": False})


def test_a_catalog_is_marked_external_and_leads_to_its_source(page, server, finance):
    page.goto(f"/catalogs/{finance['id']}")
    page.get_by_role("switch", name="External catalog").click()
    expect(page.get_by_text("This catalog is external")).to_be_visible()
    assert server.get(f"catalogs/{finance['id']}")["external"]
    assert serious_violations(page) == []

    page.get_by_role("main").get_by_role("link", name="lakehouse").click()
    expect(card(page, "Catalogs").get_by_role("link", name="finance")).to_contain_text("External")
    page.get_by_role("tab", name="Permissions").click()
    press(page, "Grant")
    expect(page.get_by_role("dialog")).to_contain_text(f"Grant on {finance['source']['name']}")


def test_a_user_is_added_promoted_reset_and_disabled(server, new_page):
    page = new_page(server, allow=["400"])
    page.goto("/")
    page.get_by_role("link", name="Access", exact=True).click()
    expect(page.get_by_role("row", name="analyst")).to_contain_text("analysts")
    assert violations_in_both_themes(page) == []

    press(page, "Add user or service")
    page.keyboard.type("<b>ana\n")
    expect(page.get_by_role("alert")).to_contain_text("'<b>ana' is not a valid name")
    page.get_by_role("textbox", name="Name").fill("ana+ops@example.com")
    page.keyboard.press("Enter")
    link = page.get_by_label("Sign-in link")
    expect(link).to_be_focused()
    anas_browser = new_page(server, signed_in=False).context
    sign_in(anas_browser, link.input_value())
    ana = anas_browser.request
    press(page, "Done")
    expect(page.get_by_role("heading", level=1)).to_have_text("ana+ops@example.com")
    expect(card(page, "Grants")).to_contain_text("Nothing is granted")

    act(page, "Grant SUPER")
    confirm(page, "Grant SUPER")
    expect(card(page, "Grants")).to_contain_text("Everything")
    assert ana.get("/api/v1/me").json()["is_admin"]
    page.get_by_role("button", name="Revoke SUPER").click()
    confirm(page, "Revoke")
    expect(page.get_by_role("main").get_by_text("SUPER")).to_have_count(0)

    act(page, "Reset password")
    press(page, "Reset")
    new_link = link.input_value()
    assert ana.get("/api/v1/me").status == 401
    sign_in(anas_browser, new_link)
    assert ana.get("/api/v1/me").ok
    confirm(page, "Done")

    act(page, "Disable")
    assert violations_in_both_themes(page) == []
    confirm(page, "Disable")
    expect(page.get_by_text("Disabled", exact=True)).to_be_visible()
    assert ana.get("/api/v1/me").status == 401
    act(page, "Enable")
    expect(page.get_by_text("Disabled", exact=True)).to_have_count(0)


def test_a_service_holds_what_its_group_is_granted_and_the_log_tells_of_it(page, server):
    page.goto("/access")
    press(page, "Add user or service")
    page.keyboard.type("scheduler")
    page.get_by_role("radio", name="Service").check()
    confirm(page, "Add")
    press(page, "New token")
    page.keyboard.type("Airflow")
    page.get_by_role("radio", name="Read only").check()
    press(page, "Create token")
    bearer = {"Authorization": f"Bearer {page.get_by_label('Token', exact=True).input_value()}"}
    confirm(page, "Done")
    expect(card(page, "Tokens")).to_contain_text("Airflow")

    def workspaces():
        return [x["name"] for x in server.request("GET", "workspaces", bearer).json()["results"]]

    page.get_by_role("navigation", name="Breadcrumbs").get_by_role("link").click()
    page.get_by_role("tab", name="Groups").click()
    press(page, "Add group")
    page.keyboard.type("robots\n")
    press(page, "Add member")
    pick(page, "sched", "scheduler Service")
    confirm(page, "Add")
    press(page, "Grant")
    pick(page, "analytics-p", "analytics-prod Workspace")
    confirm(page, "Grant")
    assert workspaces() == ["analytics-prod"]

    card(page, "Grants").get_by_role("link", name="analytics-prod").click()
    expect(page.get_by_role("tab", name="Permissions")).to_have_attribute("aria-selected", "true")
    page.get_by_role("link", name="robots").click()
    card(page, "Members").get_by_role("link", name="scheduler").click()
    expect(card(page, "Grants").get_by_role("row", name="analytics-prod")).to_contain_text("robots")
    assert serious_violations(page) == []
    press(page, "Remove scheduler from robots")
    expect(card(page, "Grants")).to_contain_text("Nothing is granted")
    assert workspaces() == []

    page.go_back()
    expect(card(page, "Members")).to_contain_text("No members")
    act(page, "Remove group")
    confirm(page, "Remove")
    page.get_by_role("tab", name="Audit log").click()
    page.get_by_role("searchbox", name="Search the log").press_sequentially("robots")
    expect(card(page, "Audit log").locator(".badge")).to_have_text(
        ["remove group", "remove member", "grant", "add member", "add group"]
    )
    assert violations_in_both_themes(page) == []
