"""Removing junk from its page, and undoing that."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.server import Server, sign_in

SCRIPTS = {
    "ddl.sql": "CREATE TABLE dw.sales.orders (id INT); CREATE TABLE dw.sales.old (id INT)",
    "<b>typo</b>.sql": "CREATE TABLE dw.sales.dialy AS SELECT id FROM dw.sales.orders",
    "tidy.sql": "DROP TABLE dw.sales.stock",
    "box.sql": "CREATE TABLE dw.box.mine AS SELECT id FROM dw.sales.orders",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("shop"))
    for name, sql in {"stock.sql": "CREATE TABLE dw.sales.stock (id INT)", **SCRIPTS}.items():
        record(running, sql, name)
    yield running
    running.stop()


def record(server, sql, name):
    assert server.request("POST", "sql", json={"sql": sql, "process": name}).status == 200


def id_of(server, name):
    return server.get("graph", anchor=name)["anchor"]


def open_removal(page, path):
    page.goto(path)
    page.get_by_role("button", name="Actions").click()
    page.get_by_role("menuitem", name="Remove").click()
    return page.get_by_role("dialog")


def test_a_table_is_previewed_removed_and_restored_once(shop, new_page):
    page, path = new_page(shop, allow=["400"]), f"/datasets/{id_of(shop, 'dw.sales.dialy')}"
    dialog = open_removal(page, path)
    expect(dialog.get_by_role("list", name="Goes with it")).to_have_text("<b>typo</b>.sql in sql")
    lineage = dialog.get_by_role("list", name="Lineage that goes")
    expect(lineage).to_contain_text("dw.sales.orders → dw.sales.dialy")
    assert violations_in_both_themes(page) == []
    in_tree = page.get_by_role("treeitem", name="dialy", include_hidden=True)
    expect(in_tree).to_have_count(1)
    dialog.get_by_label("Reason").fill("A typo")
    dialog.get_by_role("button", name="Remove").click()
    row = page.get_by_role("row", name="dw.sales.dialy")
    expect(row).to_contain_text("A typo")
    expect(in_tree).to_have_count(0)
    assert shop.get("search", q="dialy")["results"] == []

    other = page.context.new_page()
    other.goto("/removed")
    stale = other.get_by_role("button", name="Undo the removal of dw.sales.dialy")
    expect(stale).to_be_visible()
    row.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("Undone by admin")
    stale.click()
    expect(other.get_by_text("has already ended")).to_be_visible()
    expect(stale).to_have_count(0)
    row.get_by_role("link").click()
    expect(page).to_have_url(shop.url + path)
    expect(page.get_by_role("heading", level=1)).to_contain_text("dialy")


def test_a_mistaken_drop_goes_with_its_script(shop, new_page):
    page = new_page(shop, allow=["409"])
    dialog = open_removal(page, f"/processes/{id_of(shop, 'process:tidy.sql')}")
    expect(dialog.get_by_role("list", name="Comes back")).to_contain_text("dw.sales.stock")
    record(shop, "DROP TABLE dw.sales.stock; CREATE TABLE dw.sales.extra (id INT)", "tidy.sql")
    dialog.get_by_role("button", name="Remove").click()
    expect(dialog.get_by_role("alert")).to_contain_text("has changed since the preview")
    expect(dialog.get_by_role("list", name="Goes with it")).to_contain_text("dw.sales.extra")
    dialog.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("row", name="tidy.sql")).to_contain_text("Removed")
    assert not shop.get(f"datasets/{id_of(shop, 'dw.sales.stock')}")["dropped"]


def test_a_restricted_user_is_told_what_is_hidden_or_refused(shop, new_page):
    link = shop.run("user", "add", "ana").stdout.strip()
    for privilege, name in (("MODIFY", "dw.box"), ("BROWSE", "dw.sales.old")):
        body = {"privilege": privilege, "object": name, "principal": "ana"}
        assert shop.request("POST", "grants", body=json.dumps(body)).status == 201
    page = new_page(shop, signed_in=False, allow=["403"])
    sign_in(page.context, shop.url + link[link.index("/sign-in/") :])
    dialog = open_removal(page, f"/datasets/{id_of(shop, 'dw.box.mine')}")
    expect(dialog).to_contain_text("Cannot tell whether anything else changes.")
    expect(dialog).to_contain_text("1 dataset that you may not see")
    expect(dialog).not_to_contain_text("orders")
    dialog = open_removal(page, f"/datasets/{id_of(shop, 'dw.sales.old')}")
    expect(dialog.get_by_role("alert")).to_have_text("Removing dw.sales.old needs MODIFY on it.")
    expect(dialog.get_by_role("button", name="Remove")).to_have_count(0)


def test_a_renamed_table_shows_its_description_and_its_past(shop, new_page):
    record(shop, "CREATE TABLE dw.crm.people AS SELECT id FROM dw.sales.orders", "make.sql")
    edit = {"description": "One row a person"}
    assert (
        shop.request("PATCH", f"datasets/{id_of(shop, 'dw.crm.people')}", json=edit).status == 200
    )
    record(shop, "ALTER TABLE dw.crm.people RENAME TO persons", "rename.sql")
    page = new_page(shop)
    page.goto(f"/datasets/{id_of(shop, 'dw.crm.persons')}")
    expect(page.get_by_text("One row a person")).to_be_visible()
    page.get_by_role("tab", name="History").click()
    expect(page.locator(".revisions")).to_contain_text("Renamed to dw.crm.persons")
    expect(page.locator(".revisions")).to_contain_text("Now made from dw.sales.orders")
