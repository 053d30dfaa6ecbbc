"""Telling apart what is granted, and seeing who holds SUPER."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.support.events import dataset, event

LIVE, TEST = "postgres://live.example:5432", "postgres://test.example:5432"


def test_schemas_of_one_name_differ_by_source_and_a_groups_super_shows(new_server, new_page):
    server = new_server()
    server.record([event("j", [dataset("dw.sales.orders", namespace=x) for x in (LIVE, TEST)])])
    for route, body in [
        ("users", {"name": "ana"}),
        ("groups", {"name": "chiefs"}),
        ("groups/chiefs/members", {"user": "ana"}),
        ("grants", {"privilege": "SUPER", "principal": "chiefs"}),
    ]:
        assert server.request("POST", route, json=body).status < 300
    page = new_page(server)
    page.goto("/access")
    expect(page.get_by_role("row", name="ana")).to_contain_text("SUPER through chiefs")
    page.get_by_role("link", name="ana", exact=True).click()
    expect(page.get_by_text("through chiefs")).to_be_visible()

    page.get_by_role("button", name="Grant", exact=True).click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("searchbox").fill("DW.sales")
    for kind in ("dw.sales Schema", "dw.sales.orders Table"):
        for host in ("live", "test"):
            rows = dialog.locator("label", has=page.get_by_role("radio", name=kind))
            expect(rows.filter(has_text=host)).to_have_count(1)
    assert serious_violations(page) == []
    dialog.get_by_title("dw.sales in test").get_by_role("radio").check()
    dialog.get_by_role("button", name="Grant", exact=True).click()
    expect(dialog).to_have_count(0)
    granted = server.get("grants", principal="ana")["results"]
    (schema,) = (grant["object"]["id"] for grant in granted if grant["object"])
    assert server.get(f"schemas/{schema}")["source"]["name"] == TEST

    hits = server.get("search", q="dw.sales")["results"]
    assert [(x["kind"], x["name"]) for x in hits[:2]] == [("schema", "dw.sales")] * 2
    page.goto("/")
    page.get_by_role("main").get_by_role("searchbox").fill("dw.sales")
    expect(page.get_by_role("region", name="Results").get_by_role("link")).to_have_count(len(hits))
