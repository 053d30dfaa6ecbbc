"""Pages send a file's bytes, name its encoding, and let the user choose another."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.links import TABLES, links_csv
from tests.support.server import Server, open_link

# Baltic is not detected, so the guess is sure to be wrong.
NAME, BALTIC = "ąžuolų_giraitė", "Windows-1257 (Baltic)"
SCRIPT = f"-- Oaks\nCREATE TABLE dw.s.t AS SELECT {NAME} FROM dw.s.u"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("encodings"))
    yield running
    running.stop()


def choose(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


@pytest.mark.parametrize("path", ["/sql", "/preflight"])
def test_a_user_with_no_grants_corrects_the_guess_for_a_script(new_page, server, path):
    page = new_page(server, signed_in=False, allow=["status of 400"])
    open_link(page, re.search(r"/sign-in/\S+", server.run("user", "add", path[1:]).stdout)[0])
    page.goto(path)
    editor, encoding = page.locator(".cm-content"), page.get_by_label("Encoding")

    choose(page, "oaks.sql", SCRIPT.encode())
    expect(editor).to_contain_text(NAME)
    expect(encoding).to_have_count(0)

    if path == "/preflight":
        # It would keep both.
        page.get_by_role("button", name="Remove oaks.sql").click()
    choose(page, "oaks.sql", SCRIPT.encode("cp1257"))
    expect(
        page.get_by_text(re.compile("oaks.sql was detected as .*, because line 2 is not"))
    ).to_be_visible()
    assert violations_in_both_themes(page) == []
    encoding.select_option(label="UTF-8")
    expect(page.get_by_role("alert")).to_contain_text("Line 2, column 31 has bytes that are not")
    expect(editor).not_to_contain_text("CREATE")
    label = "Record" if path == "/sql" else "Check"
    action = page.get_by_role("main").get_by_role("button", name=label, exact=True)
    expect(action).to_have_attribute("aria-disabled", "true")
    encoding.select_option(label=BALTIC)
    expect(page.get_by_text(f"oaks.sql was read as {BALTIC}.")).to_be_visible()
    expect(editor).to_contain_text(NAME)

    editor.press("x")
    expect(encoding).to_have_count(0)


def test_links_are_applied_in_the_chosen_encoding(new_page, server):
    page = new_page(server, allow=["status of 400"])
    page.goto("/links")
    choose(page, "oaks.csv", links_csv(f"dw.{NAME},dw.b,{TABLES}").decode().encode("cp1257"))
    expect(page.get_by_text("oaks.csv was detected as")).to_be_visible()
    page.get_by_label("Encoding").select_option(label="UTF-8")
    expect(page.get_by_role("alert")).to_contain_text("oaks.csv: Line 2, column 4")
    page.get_by_label("Encoding").select_option(label=BALTIC)
    expect(page.get_by_role("region", name="Links to add")).to_contain_text(NAME)
    page.get_by_role("button", name="Apply").click()
    imported = page.get_by_role("region", name="Imported oaks.csv")
    expect(imported).to_contain_text(f"oaks.csv was read as {BALTIC}.")
    assert "dw.b" in server.run("impact", f"dw.{NAME}").stdout
