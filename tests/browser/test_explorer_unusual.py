"""Hubs, wide tables, cycles, hostile names, hidden datasets and failing requests."""

import csv
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.explorer import Explorer, middle
from tests.support.events import WAREHOUSE, at, dataset, dataset_event, event, renamed, symlink
from tests.support.server import Server, open_link

HUB, WIDE, PAY = "dw.hub.calendar", "dw.wide.features", "dw.open.pay_bands"
CONSUMERS = [f"dw.hub.report_{number:03}" for number in range(130)]
MARKUP = "<img/src=x/onerror=alert(1)>&amp;\"'"
HOSTILE = f"dw.odd.{MARKUP}"
FORMULA = "=cmd|calc!a1"
FAILURE = {"status": 503, "json": {"detail": "The database is away."}}


def events():
    yield from (event(f"build_{name[-3:]}", HUB, name) for name in CONSUMERS)

    columns = " ".join(f"c_{number:03}:int" for number in range(1000))
    score = dataset("dw.wide.scores", "score", {"score": f"{WIDE}.c_777"})
    yield event("score", [dataset(WIDE, columns)], [score])

    hostile = dataset(HOSTILE, f"{MARKUP}:<b> a%2E_b", documentation={"description": MARKUP})
    yield event(MARKUP, [hostile], [dataset(FORMULA, "größe", {"größe": f"{HOSTILE}.{MARKUP}"})])

    bands = dataset(PAY, "band", {"band": "dw.secret.salaries.amount"})
    yield event("band", [dataset("dw.secret.salaries", "amount")], [bands])
    yield event("hire", "dw.secret.contracts", "dw.secret.salaries")

    yield event("send", "dw.out.orders", "partner.in.orders")
    yield event("ship", "partner.in.orders", "dw.back.shipments")

    yield event("merge", "dw.loop.a dw.loop.b", "dw.loop.b")
    yield event("feed_back", "dw.loop.b", "dw.loop.a")

    fed = dataset("dw.past.sums", "total fee", {"total": "dw.past.kept.x", "fee": "dw.past.old.x"})
    yield event("sum", "dw.past.kept dw.past.old", [fed])
    yield event("copy", "dw.past.sums", "dw.past.gone")
    yield event("show", "dw.past.sums", "dw.past.draft")
    fed = dataset("dw.past.sums", "total", {"total": "dw.past.kept.x"})
    yield event("sum", "dw.past.kept dw.past.new", [fed], time=at(days=2))
    yield event("tidy", outputs=[dataset("dw.past.gone", change="DROP")], time=at(days=2))
    yield event("name", outputs=[renamed("dw.past.draft", "dw.past.final")], time=at(days=2))

    yield dataset_event(
        dataset("/lake/alone", namespace="s3://b", symlinks=symlink("dw.odd.alone"))
    )
    for namespace in (WAREHOUSE, "postgres://other.example:5432"):
        yield dataset_event(dataset("dw.odd.twin", namespace=namespace))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("unusual"))
    running.record(events())
    yield running
    running.stop()


def download_impact(explorer):
    explorer.act("Impact analysis")
    explorer.drawer.get_by_role("button", name="Export impact analysis").click()
    with explorer.page.expect_download() as download:
        explorer.page.get_by_role("menuitem", name="All").click()
    text = download.value.path().read_text("utf-8")
    assert text.startswith("\ufeff"), "Excel needs this to read UTF-8."
    return [row["name"] for row in csv.DictReader(text[1:].splitlines())]


def test_a_hub_folds_into_a_searchable_list(page):
    explorer = Explorer(page, HUB)
    shown = explorer.names()
    assert len(shown) == 11
    expect(page.get_by_text("21 shown · 120 grouped")).to_be_visible()
    explorer.press("Fit to screen")
    place = middle(explorer.node(HUB))

    explorer.press("+120 more downstream of calendar")
    listing = page.get_by_role("dialog", name="All consumers of calendar")
    expect(listing).to_contain_text("of 130")
    assert serious_violations(page) == []
    wanted = max(set(CONSUMERS) - shown)
    page.keyboard.type(wanted[-10:])
    expect(listing.get_by_role("button", name=re.compile("^(Add|Go to)"))).to_have_count(1)
    explorer.press(f"Add {wanted}")
    assert explorer.names() == shown | {wanted}
    assert explorer.names("fold") == {"+119 more downstream of calendar"}
    assert middle(explorer.node(HUB)) == pytest.approx(place, abs=1)

    explorer.press("Show all")
    expect(page.get_by_text("261 shown", exact=True)).to_be_visible()
    assert set(download_impact(explorer)) > set(CONSUMERS)


def test_every_card_of_a_large_diagram_can_be_reached(page, server):
    hub = server.get("graph", anchor=HUB, downstream=0)["anchor"]
    explorer = Explorer(page, hub, grow=f"all.{hub}.downstream")
    far = min(set(CONSUMERS) - explorer.names())
    page.get_by_role("combobox", name="Search artifacts").fill(far)
    page.keyboard.press("Enter")
    assert explorer.is_centred(explorer.node(far))
    explorer.click(explorer.node(far))

    explorer.press("Fit to screen")
    x, y = middle(explorer.node(far))
    explorer.click(explorer.node(HUB))
    expect(explorer.node(far)).to_have_count(0)
    assert explorer.colours([(x, y)]) != explorer.colours([(x + 200, y)])
    page.mouse.move(x, y)
    expect(explorer.stage.locator(".hotspot-card:hover")).to_have_count(1)
    page.mouse.dblclick(x, y)
    expect(explorer.drawer.get_by_role("heading", level=2)).to_contain_text("report_")


def test_a_card_of_a_thousand_columns_pages_and_searches(page):
    explorer = Explorer(page, WIDE)
    explorer.expand(WIDE)
    assert explorer.columns(WIDE) == [f"c_{number:03}" for number in range(12)]
    explorer.click(explorer.part(WIDE, "Next columns"), click_count=2)
    assert explorer.columns(WIDE)[0] == "c_024"
    explorer.click(explorer.part(WIDE, "Previous columns"))
    assert explorer.columns(WIDE)[0] == "c_012"

    explorer.click(explorer.part(WIDE, "Find column"))
    page.keyboard.type("C_77")
    assert explorer.columns(WIDE) == [f"c_77{digit}" for digit in range(10)]
    explorer.trace(WIDE, "c_777")
    assert explorer.path() == {"features.c_777", "scores.score"}
    explorer.show_rest(WIDE)
    explorer.part(WIDE, "Find column").clear()
    assert explorer.columns(WIDE)[11:] == ["c_011", "c_777"]

    explorer.show_details(WIDE)
    expect(explorer.drawer).to_contain_text("751–800 of 1,000")  # noqa: RUF001


def test_cycles_and_self_edges_are_drawn_as_such(page):
    explorer = Explorer(page, "dw.loop.a")
    assert (explorer.names(), explorer.names("pill")) == (
        {"dw.loop.a", "dw.loop.b"},
        {"merge", "feed_back"},
    )
    expect(explorer.node("merge")).to_have_attribute("aria-description", "From a, b. To b.")
    expect(explorer.legend).to_contain_text("Cycle")


def test_hostile_names_stay_text_on_the_page_in_links_and_in_exports(page):
    page.on("dialog", lambda dialog: pytest.fail(f"A script ran: {dialog.message}"))
    explorer = Explorer(page, HOSTILE)
    expect(explorer.heading).to_have_text(MARKUP)
    explorer.expand(HOSTILE)
    explorer.trace(HOSTILE, MARKUP)
    explorer.show_rest(HOSTILE)
    explorer.click(explorer.part(HOSTILE, "a%2E_b"), modifiers=["Shift"])
    path = explorer.path()
    assert len(path) == 3
    page.reload()
    assert explorer.path() == path

    explorer.show_details(HOSTILE)
    expect(explorer.drawer.locator(".drawer-summary")).to_have_text(MARKUP)
    explorer.show_details(MARKUP)
    expect(explorer.drawer.locator(".mappings p")).to_have_text(f"{MARKUP} to größe")
    expect(page.locator("main img")).to_have_count(0)

    svg = ElementTree.parse(explorer.export("Export whole graph (.svg)").path()).getroot()
    assert svg[0].text == f"Lineage of {MARKUP}"
    assert not {element.tag.partition("}")[2] for element in svg.iter()} & {"img", "b", "script"}
    assert explorer.export("Export whole graph (.png)").path().read_bytes().startswith(b"\x89PNG")
    assert f"'{FORMULA}" in download_impact(explorer)


def test_a_hidden_neighbour_is_masked_and_reported_as_a_gap(new_page, server):
    link = re.search(r"/sign-in/\S+", server.run("user", "add", "ana").stdout)[0]
    server.run("grant", "BROWSE", "dw.open", "ana")
    page = new_page(server, signed_in=False)
    open_link(page, link)
    explorer = Explorer(page, PAY)
    assert (explorer.names(), explorer.names("restricted")) == ({PAY}, {"Restricted"})
    page.get_by_text("1 gap").click()
    expect(page.get_by_role("list", name="Gaps")).to_contain_text("You may not see 1 dataset")

    explorer.click(explorer.node("Restricted"), click_count=2)
    explorer.click(explorer.node("Restricted"), button="right")
    expect(explorer.drawer.or_(page.get_by_role("menu"))).to_have_count(0)
    explorer.expand(PAY)
    explorer.trace(PAY, "band")
    assert explorer.path() == {"pay_bands.band"}
    explorer.show_details(PAY)
    expect(explorer.drawer.get_by_role("group", name="Column band")).to_be_visible()
    seen = page.content()
    explorer.drawer.get_by_role("region", name="Edges").get_by_role("button").click()
    expect(explorer.fact("To")).to_have_text("pay_bands")
    assert not re.search("secret|salaries|amount|contracts", seen + page.content())


def test_a_dataset_with_no_lineage_says_so(page):
    explorer = Explorer(page, "dw.odd.alone")
    expect(page.get_by_role("note")).to_contain_text("No lineage has been recorded")
    explorer.show_details("dw.odd.alone")
    expect(explorer.drawer).to_contain_text("No columns are known.")
    expect(explorer.fact("Other names")).to_contain_text("/lake/alone")


def test_a_wrong_or_ambiguous_name_offers_candidates(new_page, server):
    page = new_page(server, allow=["404", "409"])
    page.goto("/lineage?anchor=dw.odd.twin")
    expect(page.get_by_text("Which one do you mean?")).to_be_visible()
    expect(page.get_by_role("link", name="dw.odd.twin")).to_have_count(2)
    page.goto("/lineage?anchor=dw.hub.calender")
    page.get_by_role("link", name=HUB).click()
    expect(Explorer(page).heading).to_have_text("calendar")


def test_loading_and_failing_requests(new_page, server):
    page = new_page(server, allow=["503"])
    held, first = [], re.compile(r"/api/v1/graph\?.*fan_out")
    page.route(first, lambda route: held.append(route), times=1)
    with page.expect_request(first):
        page.goto("/lineage?anchor=dw.wide.scores")
    expect(page.get_by_text("Loading lineage")).to_be_visible()
    held[0].fulfill(**FAILURE)
    expect(page.get_by_role("alert")).to_contain_text("The database is away.")
    page.get_by_role("button", name="Try again").click()

    explorer = Explorer(page)
    page.route("**/graph/columns", lambda route: route.fulfill(**FAILURE), times=1)
    explorer.click(explorer.part(WIDE, "Show columns"))
    expect(page.get_by_role("alert").filter(has_text="The database is away.")).to_be_visible()
    assert explorer.names() == {WIDE, "dw.wide.scores"}
    explorer.press("Try again")
    assert len(explorer.columns(WIDE)) == 12

    page.route("**/trace?*", lambda route: route.fulfill(**FAILURE), times=1)
    explorer.click(explorer.part(WIDE, "c_001"), click_count=2)
    expect(page.get_by_text("The database is away.")).to_be_visible()
    explorer.trace(WIDE, "c_001")

    page.route("**/api/v1/datasets/*", lambda route: route.fulfill(**FAILURE), times=1)
    explorer.show_details(WIDE)
    explorer.drawer.get_by_role("button", name="Try again").click()
    expect(explorer.fact("Catalog")).to_have_text("dw")


def test_a_switch_goes_on_through_an_external_catalog(page, server):
    explorer = Explorer(page, "dw.out.orders")
    catalogs = server.get("catalogs")["results"]
    partner = next(catalog["id"] for catalog in catalogs if catalog["name"] == "partner")
    server.request("PATCH", f"catalogs/{partner}", json={"external": True})
    page.reload()
    page.get_by_text("1 gap").click()
    expect(page.get_by_text("in external catalogs")).to_be_visible()
    assert "dw.back.shipments" not in explorer.names()

    explorer.press("Go through external catalogs", role="switch")
    expect(explorer.node("dw.back.shipments")).to_be_attached()
    page.reload()
    assert "dw.back.shipments" in explorer.names()
    assert "dw.back.shipments" in download_impact(explorer)

    explorer.click(explorer.drawer.get_by_role("switch"))
    expect(explorer.node("dw.back.shipments")).not_to_be_attached()
    expect(explorer.drawer).to_contain_text("in external catalogs")


def test_a_comparison_still_draws_what_was_removed(new_page, server):
    # A removed column's path is first sought at the later moment.
    page = new_page(server, allow=["status of 404"])
    explorer = Explorer(page, "dw.past.sums", compare=at(days=1))
    explorer.expand("dw.past.sums")
    expect(explorer.part("dw.past.sums", "fee")).to_have_accessible_description("removed")
    expect(explorer.node("dw.past.old")).to_have_accessible_description("To sum (edge removed).")
    expect(explorer.node("dw.past.new")).to_have_accessible_description("To sum (edge added).")
    expect(explorer.node("dw.past.kept")).to_have_accessible_description("To sum.")
    expect(explorer.node("dw.past.gone")).to_have_accessible_name("Table dw.past.gone, removed")
    expect(explorer.node("dw.past.draft")).to_have_accessible_name("Table dw.past.draft, renamed")
    expect(explorer.node("dw.past.gone")).to_have_accessible_description(
        "From copy (edge removed)."
    )
    explorer.trace("dw.past.sums", "fee")
    assert explorer.path() == {"old.x", "sums.fee"}
