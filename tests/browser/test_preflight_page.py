"""The preflight page gives one of three verdicts, and loses no file."""

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.folders import write_files

A = "CREATE TABLE dw.s.a AS SELECT id, x FROM dw.s.raw"
C = "CREATE TABLE dw.s.c AS SELECT id FROM dw.s.raw"


def test_two_files_of_one_name_are_both_checked(new_page, new_server, tmp_path):
    server = new_server()
    files = {
        "a/model.sql": A,
        "c/model.sql": C,
        "v.sql": "CREATE VIEW dw.s.v AS SELECT x FROM dw.s.a",
    }
    server.run("import", "sql", write_files(tmp_path / "etl", files))
    page = new_page(server)
    page.goto("/preflight")
    main, verdict = page.get_by_role("main"), page.locator(".verdict")

    def check(words, tone):
        main.get_by_role("button", name="Check", exact=True).click()
        expect(verdict).to_contain_text(words)
        expect(verdict).to_have_attribute("data-tone", tone)

    for sql, name in ((A.replace(", x", ""), "model.sql"), (C, "(2)/model.sql")):
        file = {"name": "model.sql", "mimeType": "text/plain", "buffer": sql.encode()}
        page.locator("input[type=file]").set_input_files(file)
        expect(main.get_by_role("button", name=name, exact=True)).to_be_visible()
    page.reload()
    check("1 breaking", "danger")
    expect(main.get_by_text("v.sql, line 1")).to_be_visible()
    assert violations_in_both_themes(page) == []

    main.get_by_role("button", name="Remove model.sql").click()
    check("Nothing breaks", "success")
    page.locator(".cm-content").fill("DROP SCHEMA unheard_of")
    check("Cannot tell whether anything breaks", "warning")
