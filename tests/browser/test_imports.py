"""The Sources page: the summary of each import, and the way from a gap to its line."""

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.browser.shell import go_to
from tests.support.folders import write_files
from tests.support.server import open_link

VIEWS = "".join(f"CREATE VIEW dw.s.v{n} AS SELECT * FROM dw.s.u{n};\n" for n in range(12))
FILES = {
    "views.sql": VIEWS,
    "<b>load.sql": "-- <img src=x> password = 'hunter2'\n\nSELEKT FROM;\n"
    "INSERT INTO dw.s.t (y) SELECT x FROM dw.s.a",
}


def test_a_gap_leads_to_its_line_and_is_only_for_its_importer(new_server, new_page, tmp_path):
    server = new_server()
    page = new_page(server, viewport={"width": 1280, "height": 800})
    page.goto("/")
    go_to(page, "Sources")
    expect(page.get_by_role("region", name="Command")).to_contain_text("headwater import repo .")
    assert violations_in_both_themes(page) == []

    folder = write_files(tmp_path / "shop", FILES)
    server.run("import", "repo", folder)
    page.reload()
    expect(page.get_by_role("row").filter(has_text="shop")).to_contain_text("13 gaps")
    assert violations_in_both_themes(page) == []
    page.get_by_role("link", name="shop").click()
    page.get_by_role("button", name="Next page").click()
    page.get_by_role("link", name="views.sql :12").click()
    lit = page.get_by_role("dialog").locator("[aria-current]")
    expect(lit).to_contain_text("dw.s.v11")
    page.get_by_role("button", name="Previous", exact=True).click()
    expect(lit).to_contain_text("dw.s.v10")
    assert violations_in_both_themes(page) == []

    second_tab, address = page.context.new_page(), page.url
    second_tab.goto(address)
    second_tab.get_by_role("dialog").get_by_role("link", name="dw.s.v10").click()
    expect(second_tab.get_by_role("heading", name="v10")).to_be_visible()

    page.keyboard.press("Escape")
    assert violations_in_both_themes(page) == []
    page.get_by_label("Find a file or gap").fill("load")
    page.get_by_role("link", name="<b>load.sql :3").click()
    expect(lit).to_contain_text("SELEKT FROM")
    expect(page.get_by_role("dialog")).to_contain_text("-- <img src=x> password = '***'")

    server.run("user", "add", "ana")
    link = server.run("user", "link", "ana").stdout.strip().partition("/sign-in/")[2]
    other = new_page(server, signed_in=False, allow=["404"])
    open_link(other, f"/sign-in/{link}")
    other.goto(address)
    expect(other.get_by_text("No import has this ID.")).to_be_visible()
    other.goto("/imports")
    expect(other.get_by_text("You have imported nothing yet")).to_be_visible()

    (folder / "views.sql").unlink()
    server.run("import", "repo", folder)
    page.goto(address.partition("?")[0])
    page.get_by_role("link", name="See the newest").click()
    expect(page.get_by_role("region", name="History").get_by_role("link")).to_have_count(2)
    expect(page.get_by_role("region", name="Gaps")).not_to_contain_text("views.sql")
    page.get_by_role("button", name="Delete the summaries").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_text("Nothing has been imported yet")).to_be_visible()
