"""Hostile names, long lists, edits and privileges, on a server of their own."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.events import at, dataset, event
from tests.support.server import Server, open_link

MARKUP = "<img src=x onerror=alert(1)>"
LONG = "quarterly_" * 25


def described(text):
    return {"documentation": {"description": text}}


def events():
    hostile = dataset(
        f"{MARKUP}.{MARKUP}.{MARKUP}",
        schema={"fields": [{"name": MARKUP, "type": MARKUP, "description": MARKUP}]},
        **described(MARKUP),
    )
    failure = {"message": MARKUP, "programmingLanguage": "python", "stackTrace": MARKUP}
    wide = dataset("dw.sales.wide", " ".join(f"c{number:04}" for number in range(1000)))
    return [
        event(
            MARKUP,
            "dw.sales.wide",
            [hostile],
            "FAIL",
            at(9),
            workspace=MARKUP,
            errorMessage=failure,
        ),
        event("widen", "dw.secret.salaries", [wide]),
        event("describe", [], [dataset("dw.sales.notes", **described("As reported."))]),
        event("spread", "dw.sales.notes", [f"dw.many.t{number:03}" for number in range(130)]),
        event(LONG, "dw.sales.notes", [dataset(f"dw.sales.{LONG}", f"{LONG}:{LONG}")]),
        event("derive", "dw.sales.old", "dw.sales.heir"),
        event("drop", [], [dataset("dw.sales.old", change="DROP")], time=at(5)),
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("unusual"))
    running.record(events())
    yield running
    running.stop()


def path_of(server, name):
    return f"/datasets/{server.get('graph', anchor=name)['anchor']}"


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def test_markup_in_names_stays_text(page):
    def expect_text_in(*titles):
        for title in titles:
            expect(card(page, title).first).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)

    page.goto("/")
    expect_text_in("Catalogs", "Latest runs")
    page.get_by_label("Search tables").fill("onerror")
    expect_text_in("Results")
    for level in (1, 2, 3):
        page.get_by_role("treeitem", name=MARKUP, level=level).click()
    expect_text_in("Description", "Columns", "Details")
    expect(page).to_have_title(f"{MARKUP} · Headwater")

    page.get_by_role("tab", name="Lineage").click()
    card(page, "Upstream").get_by_role("link", name=MARKUP).click()
    expect_text_in("The latest run reported an error", "Runs", "Details")
    page.get_by_role("link", name="See the run").click()
    expect_text_in("Error", "Outputs", "Stack trace")


def test_a_very_long_name_fits_a_small_window(new_page, server):
    page = new_page(server, viewport={"width": 1280, "height": 720})
    page.goto(path_of(server, f"dw.sales.{LONG}"))
    expect(card(page, "Columns")).to_contain_text(LONG)
    expect(page.get_by_role("button", name="Actions")).to_be_in_viewport(ratio=1)
    overflowing = page.locator("html, .page, .panel-flush, .tree-scroller").evaluate_all(
        "all => all.filter((x) => x.scrollWidth > x.clientWidth).map((x) => x.className)"
    )
    assert overflowing == []


def test_long_lists_come_a_page_at_a_time(page, server):
    page.goto(path_of(server, "dw.many.t129"))
    expect(page.get_by_role("treeitem", name="t129")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_text("No columns reported")).to_be_visible()
    page.get_by_role("treeitem", name="29 more").click()
    expect(page.get_by_role("treeitem", level=3)).to_have_count(130)

    page.goto(f"{path_of(server, 'dw.sales.wide')}?column=c0750")
    expect(page.locator("tr[aria-current]")).to_contain_text("c0750")
    expect(page.locator("tr[aria-current]")).to_be_in_viewport()
    page.get_by_role("button", name="Next page").click()
    expect(page.locator("tbody tr").first).to_contain_text("c0800")
    page.get_by_label("Find column").fill("c099")
    expect(page.locator("tbody tr")).to_have_count(10)


def test_a_dropped_table_leaves_the_tree_and_keeps_its_page(page, server):
    page.goto(f"{path_of(server, 'dw.sales.heir')}?tab=lineage")
    expect(page.get_by_text("Nothing downstream")).to_be_visible()
    expect(page.get_by_role("treeitem", name="notes")).to_be_visible()
    expect(page.get_by_role("treeitem", name="old")).to_have_count(0)
    card(page, "Upstream").get_by_role("link", name="old").click()
    expect(page.get_by_text("Dropped", exact=True)).to_be_visible()


def test_a_description_is_edited_and_returned_to_the_reported_one(page, server):
    page.goto(path_of(server, "dw.sales.notes"))
    edit, text = page.get_by_label("Edit description"), card(page, "Description").locator("p")
    edit.click()
    page.keyboard.type("never saved")
    assert violations_in_both_themes(page) == []
    page.keyboard.press("Escape")
    expect(text).to_have_text("As reported.")
    expect(edit).to_be_focused()

    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="Description").fill("In my own words.")
    page.keyboard.press("Control+Enter")
    expect(text).to_have_text("In my own words.")
    page.reload()
    expect(text).to_have_text("In my own words.")

    edit.click()
    page.get_by_role("textbox", name="Description").clear()
    page.get_by_role("button", name="Save").click()
    expect(text).to_have_text("As reported.")


def test_a_description_that_was_refused_stays_in_the_editor(new_page, server):
    page = new_page(server, allow=["503"])
    job = server.get("processes", q="widen")["results"][0]["id"]
    page.goto(f"/processes/{job}")
    page.get_by_label("Edit description").click()
    page.keyboard.type("Adds columns.")
    busy = {"status": 503, "json": {"detail": "The database is busy."}}
    page.route(f"**/api/v1/processes/{job}", lambda route: route.fulfill(**busy), times=1)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The database is busy.")).to_be_visible()

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Description saved")).to_be_visible()
    assert server.get(f"processes/{job}")["description"] == "Adds columns."


def test_a_reader_sees_a_gap_for_what_is_hidden_and_cannot_edit(new_page, server):
    link = re.search(r"/sign-in/\S+", server.run("user", "add", "ana").stdout)[0]
    server.run("grant", "BROWSE", "dw.sales", "ana")
    page = new_page(server, signed_in=False)
    open_link(page, link)
    page.goto(path_of(server, "dw.sales.wide"))
    expect(page.get_by_text("No description yet.")).to_be_visible()
    expect(page.get_by_label("Edit description")).to_have_count(0)
    expect(page.get_by_role("treeitem", level=2)).to_have_text([re.compile("sales")])

    page.get_by_role("tab", name="Lineage").click()
    expect(page.get_by_role("list", name="Gaps")).to_contain_text("You may not see")
    expect(card(page, "Upstream").get_by_text("Loading")).to_have_count(0)
    expect(page.locator("body")).not_to_contain_text("salaries")
    assert violations_in_both_themes(page) == []
