"""The top bar, the tree's width, the names of sources, and pages on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.browser.shell import SECTIONS, go_to
from tests.support.events import dataset, event
from tests.support.server import Server

LONG = "stripe__subscription_item_balance_transactions_by_month"
EU, US = "postgres://db.eu.example:5432", "postgres://db.us.example:5432"
#: Titles and actions that leave the screen, and words that a narrow column breaks.
PHONE_FAULTS = """() => {
  const faults = [];
  for (const part of document.querySelectorAll(
    ".top-bar > *, .top-bar button, h1, .page-header :is(a, button), .panel-header > *, [role=tab]"
  )) {
    const { left, right } = part.getBoundingClientRect();
    if (left < 0 || right > innerWidth) faults.push(`off the screen: ${part.textContent}`);
  }
  const page = document.querySelector("main > *");
  if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
  const texts = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    if (!text.parentElement.checkVisibility()) continue;
    for (const word of text.data.matchAll(/\\b[a-z]{2,16}(?![a-z0-9])/gi)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].map(({ top }) => Math.round(top)));
      if (lines.size > 1 && text.parentElement.getBoundingClientRect().width < 200) {
        faults.push(`broken: ${word[0]} in ${text.parentElement.outerHTML.slice(0, 80)}`);
      }
    }
  }
  return faults.slice(0, 4);
}"""


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two servers with a catalog of one name, and a bucket."""
    running = Server(tmp_path_factory.mktemp("twins"))
    files = dataset("raw/orders", namespace="s3://acme-lake")
    for n, namespace in enumerate([EU, US]):
        made = dataset(f"dw.sales.{LONG}", namespace=namespace)
        running.record([event(f"load_{n}", [files], [made])])
    yield running
    running.stop()


def test_the_top_bar_leads_to_every_page(page):
    page.goto("/")
    bar = page.get_by_role("navigation", name="Sections")
    expect(bar.locator(".top-bar-tab")).to_have_text(["Catalog", *SECTIONS, "Access"])
    reached = set()
    for section, names in SECTIONS.items():
        for name in names:
            go_to(page, name)
            expect(bar.locator(".top-bar-current")).to_have_text(section)
            expect(page.get_by_role("heading", level=1)).to_be_visible()
            reached.add(page.url)
    assert len(reached) == sum(map(len, SECTIONS.values()))

    bar.get_by_role("button", name="Connect").press("ArrowDown")
    expect(bar.get_by_role("menuitem", name="Sources", exact=True)).to_be_focused()
    expect(bar.locator("[role=menuitem][aria-current]")).to_contain_text("Removed")
    assert violations_in_both_themes(page) == []


def test_the_tree_is_resized_and_remembered_and_its_names_are_whole(new_page, twins):
    page = new_page(twins)
    page.goto(f"/datasets/{twins.get('datasets', q=LONG)['results'][0]['id']}")
    row = page.get_by_role("treeitem", name=LONG)
    expect(row).to_have_text(LONG)
    assert row.evaluate("x => [x, ...x.children].every(x => x.scrollWidth <= x.clientWidth + 1)")
    wrapped = row.bounding_box()["height"]

    tree = page.get_by_role("navigation", name="Master catalog")
    edge = page.get_by_role("separator", name="Width of the master catalog")
    usual = edge.get_attribute("aria-valuenow")
    edge.hover()
    page.mouse.down()
    page.mouse.move(500, 400)
    page.mouse.up()
    expect(tree).to_have_css("width", "500px")
    assert row.bounding_box()["height"] < wrapped
    edge.press("ArrowLeft")
    page.reload()
    expect(tree).to_have_css("width", "484px")
    expect(edge).to_have_attribute("aria-valuenow", "484")
    edge.dblclick()
    expect(tree).to_have_css("width", f"{usual}px")


def test_sources_have_an_icon_and_a_short_name_of_their_own(new_page, twins):
    page = new_page(twins)
    page.goto("/")
    expect(page.get_by_role("treeitem")).to_have_text(["acme-lake1", "dwdb.eu1", "dwdb.us1"])
    expect(page.locator(".tiles .platform-postgres")).to_have_count(2)
    expect(page.locator("body")).not_to_contain_text("://")
    page.get_by_role("searchbox", name="Search tables").fill("orders")
    expect(page.locator(".hit small")).to_have_text(["acme-lake/raw"])
    page.get_by_role("searchbox", name="Search tables").fill(LONG)
    expect(page.locator(".hit small")).to_have_text(["dw.sales · db.eu", "dw.sales · db.us"])

    page.get_by_role("treeitem", name="dw in db.us").click()
    source = page.get_by_title(f"PostgreSQL: {US}")
    expect(source).to_have_text("db.us")
    assert len(source.locator("path").get_attribute("d")) > 500
    source.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("db.us")
    expect(page.get_by_text(US)).to_be_visible()


def test_a_restricted_tree_claims_nothing_and_forgets_what_is_revoked(new_page, twins):
    link = re.search(r"/sign-in/\S+", twins.run("user", "add", "ana").stdout)[0]
    page = new_page(twins, signed_in=False)
    page.goto(link)
    page.get_by_role("button", name="Sign in as ana").click()
    page.get_by_role("link", name="Not now").click()
    tree = page.get_by_role("navigation", name="Master catalog")
    expect(tree).to_contain_text("No datasets that you may see.")
    expect(page.get_by_role("heading", level=1)).to_have_text("No datasets that you may see")
    expect(page.locator("body")).not_to_contain_text(re.compile("Nothing captured|datasets yet"))

    twins.run("grant", "BROWSE", f"source:{US}", "ana")
    twins.run("grant", "BROWSE", "source:s3://acme-lake", "ana")
    go_to(page, "Workflows")
    tree.get_by_role("treeitem", name="dw").click()
    # Its twin is hidden, so the name does not grow to tell them apart.
    expect(page.get_by_title(f"PostgreSQL: {US}")).to_have_text("db")
    tree.get_by_role("treeitem", name="sales").click()
    expect(tree).to_contain_text(LONG)

    twins.run("revoke", "BROWSE", f"source:{US}", "ana")
    go_to(page, "Workflows")
    expect(tree.get_by_role("treeitem")).to_have_text(["acme-lake1"])


def test_on_a_phone_no_title_or_action_is_cut_off_and_no_word_is_broken(new_page, server):
    page = new_page(server, viewport={"width": 390, "height": 800})
    page.goto("/")
    page.get_by_role("button", name="Pages").click()
    paths = page.get_by_role("menuitem").evaluate_all("all => all.map(x => x.pathname)")
    assert len(paths) == 2 + sum(map(len, SECTIONS.values()))
    for kind in [
        "sources",
        "catalogs",
        "schemas",
        "workspaces",
        "processes",
        "runs",
        "computes",
        "pipelines",
    ]:
        paths += [f"/{kind}/{row['id']}" for row in server.get(kind, limit=1)["results"]]
    table = server.get("datasets", q="customer_revenue")["results"][0]["id"]
    paths += [f"/datasets/{table}?tab={tab}" for tab in ("columns", "lineage", "history")]
    faults = {}
    for path in paths:
        page.evaluate(
            "to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }", path
        )
        page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.locator(".page .spinner, .page [aria-busy=true]")).to_have_count(0)
        faults[path] = page.evaluate(PHONE_FAULTS)
    assert {path: found for path, found in faults.items() if found} == {}
