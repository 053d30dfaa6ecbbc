"""`headwater explore`: from a folder to the explorer, which follows its edits."""

from types import SimpleNamespace

from playwright.sync_api import expect

from tests.browser.explorer import Explorer
from tests.support.folders import write_files
from tests.support.server import Installation, stop, wait_until

FILES = {
    "a.sql": "CREATE TABLE dw.clean AS SELECT id FROM raw.orders",
    "b.sql": "CREATE TABLE dw.report AS SELECT id FROM dw.clean",
}


def test_it_opens_signed_in_follows_edits_and_keeps_nothing(new_page, tmp_path):
    folder, scratch = write_files(tmp_path / "etl", FILES), tmp_path / "scratch"
    scratch.mkdir()
    browser = write_files(tmp_path, {"browser": f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n'})
    (browser / "browser").chmod(0o755)
    headwater = Installation(tmp_path / "home", DATABASE_URL=f"sqlite:///{tmp_path}/real.sqlite3")
    headwater.env |= {"TMPDIR": str(scratch), "BROWSER": str(browser / "browser")}
    process = headwater.start("explore", str(folder))
    try:
        link = next(line.strip() for line in process.stdout if "/sign-in/" in line)
        opened = tmp_path / "opened"
        wait_until(lambda: opened.exists() and opened.read_text().endswith("\n"), "the browser")
        page = new_page(SimpleNamespace(url=link.partition("/sign-in/")[0]), signed_in=False)
        page.goto(link)
        expect(page.get_by_role("button", name="Sign in as admin")).to_be_focused()
        page.goto(opened.read_text().strip())
        explorer = Explorer(page)
        assert explorer.names() == {"raw.orders", "dw.clean", "dw.report"}

        write_files(folder, {"a.sql": FILES["a.sql"].replace("orders", "sales"), "b.sql": None})
        expect(explorer.node("raw.sales")).to_be_attached(timeout=60_000)
        expect(explorer.node("dw.report")).not_to_be_attached(timeout=60_000)
        assert explorer.names() == {"raw.sales", "dw.clean"}
        assert list(scratch.glob("headwater-*"))
        page.close()
    finally:
        stop(process)
        process.stdout.close()
    assert list(scratch.glob("headwater-*")) == []
    assert [x.name for x in headwater.home.iterdir()] == ["explore.log"]
    assert not (tmp_path / "real.sqlite3").exists()
