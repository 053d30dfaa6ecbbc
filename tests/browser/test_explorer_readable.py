"""A project with long, similar names and many edges: what is drawn, and how the view is changed."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.explorer import ACCENT, SURFACE, Explorer, middle
from tests.support.events import WAREHOUSE, at, dataset, event
from tests.support.server import Server, open_link

STEM = "billing__subscription_invoice_line_item"
PARTS = ["discount", "discount_history", "discount_history_v2", "tax", "tax_history", "refund"]
RAW = [f"dw.raw.{STEM}_{part}_as_loaded" for part in PARTS]
STAGED = [f"dw.staging.stg_{STEM}_{part}" for part in PARTS]
MART = f"dw.marts.{STEM}_reconciliation_by_settlement_currency"
REPORTS = [f"dw.marts.{STEM}_report_itemized_{number}" for number in range(4)]
EXTRACTS = [f"dw.out.{STEM}_extract_{n}_for_region_{m}" for n in range(4) for m in range(4)]
AMOUNT = "amount_in_settlement_currency_after_discounts_and_before_withholding_tax"
DEEP = "dw.subscription_platform_derived_for_finance_and_settlement"
CHAIN = [f"{DEEP}.{STEM}_step_{number}" for number in range(9)]
LADDER = [f"dw.ladder.{STEM}_rung_{number}" for number in range(6)]
TOTALS = [f"total_{number}" for number in range(30)]
HUB, FOLDED = "dw.hub.calendar", "dw.hub.Überführung"
SVG_TEXT = "{http://www.w3.org/2000/svg}text"
LAPTOP = {"width": 1280, "height": 800}
FAILURE = {"status": 503, "json": {"detail": "The database is away."}}


def models():
    """One file for each table, as in a dbt project."""
    for raw, staged in zip(RAW, STAGED, strict=True):
        yield staged, f"SELECT id, {AMOUNT}, note FROM {raw}"
    joins = " ".join(f"JOIN {name} t{n} ON t{n}.id = a.id" for n, name in enumerate(STAGED[1:]))
    yield MART, f"SELECT a.id, a.{AMOUNT}, t0.note FROM {STAGED[0]} a {joins}"
    yield from ((report, f"SELECT id, note FROM {MART}") for report in REPORTS)
    yield from ((x, f"SELECT id FROM {REPORTS[n // 4]}") for n, x in enumerate(EXTRACTS))
    yield from ((later, f"SELECT id FROM {earlier}") for earlier, later in pairwise(CHAIN[:-1]))
    yield CHAIN[-1], f"SELECT {', '.join(f'id AS {x}' for x in TOTALS)} FROM {CHAIN[-2]}"
    for number, rung in enumerate(LADDER[1:], 1):
        yield rung, " UNION ALL ".join(f"SELECT id FROM {lower}" for lower in LADDER[:number])


def events():
    yield from (event(f"build_{n}", HUB, f"dw.hub.report_{n:02}") for n in range(30))
    yield event("carry", HUB, FOLDED, time=at(1))
    yield event("carry", HUB, FOLDED, kind="FAIL", time=at(2))
    yield from (event(f"to_{b}", f"dw.ring.{a}", f"dw.ring.{b}") for a, b in ("ab", "bc", "ca"))
    for name, owner in [("ledger", "finance"), ("leads", "sales")]:
        owned = dataset(f"dw.team.{name}", ownership={"owners": [{"name": owner}]})
        yield event(f"make_{name}", "dw.team.people", [owned])
    for columns, time in [("kept retired_flag", at()), ("kept", at(days=2))]:
        yield event("slim", "dw.past.a", [dataset("dw.past.b", columns)], time=time)
    paid = dataset("dw.open.pay", "band", {"band": "dw.secret.salaries.amount"})
    yield event("band", "dw.secret.salaries", [paid])
    yield event("flaky", "dw.run.a", "dw.run.b")
    yield event("flaky", "dw.run.a", "dw.run.b", kind="FAIL", time=at(1))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("readable"))
    folder = tmp_path_factory.mktemp("models")
    for name, query in models():
        (folder / f"{name}.sql").write_text(f"CREATE TABLE {name} AS {query};")
    running.run("import", "sql", folder, "--namespace", WAREHOUSE, "--dialect", "postgres")
    running.record(events())
    yield running
    running.stop()


def label(name):
    return name.rpartition(".")[2]


def drawn_texts(explorer):
    svg = ElementTree.parse(explorer.export("Export whole graph (.svg)").path()).getroot()
    return list(svg.iter(SVG_TEXT))


def assert_readable(explorer):
    """Every name is whole and large enough, and every card is in sight and under nothing."""
    texts = drawn_texts(explorer)
    written = "".join(text.text for text in texts)
    assert "…" not in written
    columns = [x.rpartition(".")[2] for x in explorer.columns()]
    assert all(name in written for name in [*map(label, explorer.names()), *columns])
    zoom = float(explorer.page.url.rpartition("_")[2])
    assert min(float(text.get("font-size")) for text in texts) * zoom >= 11
    covered = explorer.stage.locator(".hotspots > li").evaluate_all(
        """(cards) => cards.filter((card) => {
          const { left, right, top, bottom } = card.getBoundingClientRect();
          const corners = [left + 5, right - 5].flatMap((x) => [[x, top + 5], [x, bottom - 5]]);
          return corners.some((at) => !document.elementFromPoint(...at)?.closest(".stage"));
        }).map((card) => card.firstChild.title)"""
    )
    assert covered == []
    cut = explorer.page.locator(".explorer-title, .explorer-title *").evaluate_all(
        "all => all.filter((x) => x.scrollWidth > x.clientWidth + 1).map((x) => x.textContent)"
    )
    assert cut == []
    return written


@pytest.mark.parametrize("screen", [LAPTOP, {"width": 1600, "height": 950}], ids=["1280", "1600"])
def test_no_name_is_cut_and_no_card_is_under_a_notice(new_page, server, screen):
    page = new_page(server, viewport=screen)
    explorer = Explorer(page, MART, unfold=False, health=1)
    assert explorer.names() >= {MART, *STAGED, *REPORTS}
    assert explorer.names().isdisjoint(EXTRACTS)
    written = assert_readable(explorer)
    assert "staging" in written
    assert "dw." not in written

    explorer.expand(MART)
    explorer.trace(MART, AMOUNT)
    assert explorer.columns() == [f"{label(x)}.{AMOUNT}" for x in (RAW[0], STAGED[0], MART)]
    assert_readable(explorer)
    explorer.show_rest(MART)
    assert explorer.columns(MART) == ["id", AMOUNT, "note"]

    explorer.press("Clear")
    explorer.press("Unfold")
    assert explorer.names() >= {*EXTRACTS, *RAW}


def test_a_long_trace_is_folded_and_not_shrunk(new_page, server):
    page = new_page(server, viewport=LAPTOP)
    explorer = Explorer(page, CHAIN[1], unfold=False)
    expect(page.get_by_role("navigation", name="Breadcrumb")).to_contain_text(label(DEEP))
    assert_readable(explorer)
    explorer.expand(CHAIN[1])
    explorer.trace(CHAIN[1], "id", unfold=False)
    shown = explorer.names()
    assert {*CHAIN[:3], CHAIN[-1]} <= shown < set(CHAIN)
    expect(explorer.column_bar).to_contain_text(f"{len(CHAIN) - len(shown)} datasets folded")
    assert explorer.has_arrow_from(explorer.part(max(shown - {CHAIN[-1]}), "id"))
    assert_readable(explorer)

    explorer.unfold()
    page.reload()
    assert explorer.names() == set(CHAIN)
    explorer.press("Clear")
    explorer.trace(CHAIN[1], "id", unfold=False)
    assert explorer.names() == shown


def test_lines_between_neighbours_fold_before_a_neighbour_leaves_the_screen(new_page, server):
    page = new_page(server, viewport=LAPTOP)
    explorer = Explorer(page, LADDER[-1], unfold=False)
    assert explorer.names() == set(LADDER)
    assert_readable(explorer)
    page.reload()
    explorer.click(explorer.part(LADDER[1], "Load 1 more upstream"))
    sources = f"From {label(LADDER[0])}."
    expect(explorer.node(LADDER[1])).to_have_accessible_description(re.compile(sources))
    explorer.unfold()
    expect(explorer.stage.locator(".hotspot-more")).to_have_count(0)


def test_a_file_is_a_badge_and_pointing_at_a_card_lights_its_neighbours(page):
    explorer = Explorer(page, MART, upstream=2, downstream=0)
    assert explorer.names("pill") == set()
    expect(explorer.node(STAGED[1])).to_have_accessible_description(
        f"From {label(RAW[1])}. To {label(MART)}."
    )

    def veiled():
        boxes = {name: explorer.node(name).bounding_box() for name in (RAW[1], RAW[2], MART)}
        colours = explorer.colours([(x["x"] + 4, x["y"] + x["height"] / 2) for x in boxes.values()])
        return [colour != SURFACE for colour in colours[:2]]

    assert veiled() == [False, False]
    explorer.node(STAGED[1]).hover()
    expect(page.locator(".spotlight")).to_have_css("opacity", "1")
    expect(page.locator(".spotlight-edge")).to_have_count(2)
    expect(page.locator(".spotlight-edge").first).to_have_css("color", f"rgb{ACCENT}")
    assert veiled() == [False, True]
    explorer.click(explorer.node(MART))
    page.mouse.move(0, 0)
    expect(page.locator(".spotlight-edge")).to_have_count(len(STAGED))

    explorer.click(explorer.part(MART, f"Made by {MART}.sql"))
    expect(explorer.drawer.get_by_role("heading", level=2)).to_have_text(f"{MART}.sql")
    explorer.press("All processes", role="switch")
    assert len(explorer.names("pill")) == len(STAGED) + 1


def test_a_shift_click_during_a_trace_counts_and_a_filter_leaves_its_line(page):
    explorer = Explorer(page, MART, upstream=0, downstream=0)
    explorer.expand(MART)
    held = []
    page.route("**/trace?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/trace?*"):
        explorer.part(MART, AMOUNT).dblclick()
    explorer.part(MART, "note").click(modifiers=["Shift"])
    held[0].continue_()
    expect(explorer.part(RAW[0], AMOUNT)).to_be_attached()
    expect(explorer.part(RAW[1], "note")).to_be_attached()

    explorer.untick("Schema", "dw.staging")
    explorer.press("Fit to screen")
    assert explorer.has_arrow_from(explorer.part(RAW[0], AMOUNT))
    explorer.press("Clear")
    assert explorer.names() == {MART}


def test_a_view_can_be_reset_and_a_new_anchor_keeps_the_filters(page, server):
    explorer = Explorer(page, server.get("graph", anchor=STAGED[0])["anchor"], upstream=2)
    explorer.untick("Schema", "dw.raw")
    explorer.set_anchor(MART)
    assert explorer.names().isdisjoint(RAW)
    expect(page.get_by_role("button", name=re.compile(r"Schema \d of \d"))).to_be_visible()

    for _ in range(2):
        explorer.expand(MART)
        explorer.act("Reset view")
        expect(explorer.part(MART, "Show columns")).to_be_attached()
        expect(page.get_by_role("button", name="Schema All")).to_be_visible()
    page.go_back()
    expect(explorer.part(MART, "Hide columns")).to_be_attached()


def test_a_long_view_gets_a_short_link(new_page, server):
    page = new_page(server, permissions=["clipboard-read", "clipboard-write"])
    nodes = server.get("graph", anchor=MART)["nodes"]
    ids = [node["id"] for node in nodes if node["kind"] == "table"]
    explorer = Explorer(page, MART, grow=f"hop.{ids[0]}.upstream", open=".".join(ids * 4))
    assert len(page.url) > 2048
    columns = explorer.columns()
    explorer.act("Copy link")
    expect(page.get_by_text("Link copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    assert len(link) < 120
    page.goto(link)
    assert Explorer(page).columns() == columns


def test_search_finds_what_is_folded_or_was_removed(page):
    explorer = Explorer(page, HUB, health=1)
    assert FOLDED.lower() not in set(map(str.lower, explorer.names()))
    expect(page.get_by_role("region", name="Health")).to_contain_text("1 failure")
    search = page.get_by_role("combobox", name="Search artifacts")
    search.fill("überführung")
    page.get_by_role("option", name="Not drawn").click()
    expect(explorer.stage.get_by_title(re.compile(FOLDED, re.IGNORECASE))).to_be_in_viewport()

    explorer = Explorer(page, "dw.past.a", compare=at(days=1))
    search.fill("retired")
    page.get_by_role("option", name="retired_flag").click()
    expect(explorer.part("dw.past.b", "retired_flag")).to_have_accessible_description("removed")


def test_a_cycle_keeps_to_the_depths_and_a_hidden_link_is_pointed_out(page):
    a, b, c = (f"dw.ring.{x}" for x in "abc")
    explorer = Explorer(page, a, upstream=1, downstream=1)
    assert middle(explorer.node(c))[0] < middle(explorer.node(a))[0] < middle(explorer.node(b))[0]
    explorer.press("Downstream")
    assert explorer.names() == {a, b}

    explorer.click(explorer.node(a), button="right")
    page.get_by_role("menuitem", name="Add manual link").click()
    page.get_by_role("radio", name="Upstream").check()
    page.get_by_role("searchbox", name="Find a dataset").fill("dw.past.a")
    page.get_by_role("radio", name="a Table in dw.past").check()
    page.get_by_role("button", name="Add link").click()
    expect(page.get_by_role("note")).to_contain_text("a is hidden by the direction")
    explorer.press("Show it")
    assert "dw.past.a" in explorer.names()


def test_impact_counts_add_up_and_a_failed_export_says_so(new_page, server):
    page = new_page(server, allow=["503"])
    explorer = Explorer(page, "dw.team.people")
    explorer.act("Impact analysis")
    expect(explorer.fact("Downstream")).to_have_text("2")
    expect(explorer.drawer).to_contain_text("2 datasets, 2 processes")
    page.on("download", lambda file: pytest.fail(f"{file.suggested_filename} was saved."))
    page.route("**/impact?*format=csv*", lambda route: route.fulfill(**FAILURE))
    explorer.drawer.get_by_role("button", name="Export impact analysis").click()
    page.get_by_role("menuitem", name="All").click()
    expect(page.get_by_text("The database is away.")).to_be_visible()


def test_on_a_phone_the_title_and_actions_are_whole(new_page, server):
    page = new_page(server, viewport={"width": 390, "height": 800})
    explorer = Explorer(page, MART, unfold=False)
    for part in (explorer.heading, page.get_by_role("button", name="Actions"), explorer.node(MART)):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert explorer.heading.evaluate("x => x.scrollWidth <= x.clientWidth")
    assert explorer.heading.bounding_box()["width"] > 200

    explorer.expand(MART)
    explorer.trace(MART, AMOUNT)
    assert explorer.names() == {RAW[0], STAGED[0], MART}


def test_what_is_only_hidden_is_not_called_absent(new_page, server):
    link = re.search(r"/sign-in/\S+", server.run("user", "add", "ana").stdout)[0]
    for granted in ("dw.open", "workspace:etl"):
        server.run("grant", "BROWSE", granted, "ana")
    page = new_page(server, signed_in=False)
    open_link(page, link)
    # The camera is that of someone who sees more.
    explorer = Explorer(page, "dw.open.pay", camera="-3000_900_1", health=1, compare=at(days=1))
    assert explorer.is_in_sight(explorer.node("dw.open.pay"))
    expect(page.get_by_role("region", name="Health")).to_contain_text("Cannot tell whether")
    expect(page.get_by_text("Cannot tell whether anything changed here")).to_be_visible()
    explorer.show_details("dw.open.pay")
    explorer.drawer.get_by_role("button", name="band", exact=True).click()
    expect(explorer.drawer).to_contain_text("Cannot tell whether a column feeds it")
    explorer.drawer.get_by_role("region", name="Edges").get_by_role("button").click()
    expect(explorer.fact("From")).to_have_text("Restricted")
    expect(explorer.drawer).to_contain_text("Cannot tell whether it has column lineage")


def test_health_turns_green_after_a_good_rerun_with_no_reload(page, server):
    page.clock.install()
    Explorer(page, "dw.run.b", health=1)
    bar = page.get_by_role("region", name="Health")
    expect(bar).to_contain_text("1 failure, and 1 stale dataset")
    server.record([event("flaky", "dw.run.a", "dw.run.b", time=at(2))])
    page.clock.fast_forward(16_000)
    expect(bar).to_contain_text("Nothing in this diagram has failed or is stale.")


def test_cards_are_filtered_and_coloured_by_owner(page):
    explorer = Explorer(page, "dw.team.people")
    page.get_by_role("button", name="Filter and colour by").click()
    page.get_by_role("button", name="Colour by", exact=True).click()
    explorer.press("Owner", role="menuitemradio")
    expect(explorer.legend).to_contain_text(re.compile("finance.*sales|sales.*finance"))
    boxes = [explorer.node(f"dw.team.{name}").bounding_box() for name in ("ledger", "leads")]
    colours = explorer.colours([(x["x"] + 4, x["y"] + x["height"] / 2) for x in boxes])
    assert len({SURFACE, *colours}) == 3

    page.get_by_role("button", name="Owner All").click()
    page.get_by_role("checkbox", name="sales").uncheck()
    page.reload()
    assert explorer.names() == {"dw.team.people", "dw.team.ledger"}
    assert "finance" in {text.text for text in drawn_texts(explorer)}


def test_all_paths_between_two_datasets_and_two_columns(page):
    explorer = Explorer(page, RAW[0], upstream=0, downstream=1)
    explorer.act("All paths to")
    page.get_by_role("searchbox", name="Find a dataset").fill(label(EXTRACTS[5]))
    page.get_by_role("radio", name=label(EXTRACTS[5])).check()
    page.get_by_role("button", name="Show paths").click()
    expect(page.get_by_role("region", name="Paths")).to_contain_text(label(EXTRACTS[5]))
    assert explorer.names() == {RAW[0], STAGED[0], MART, REPORTS[1], EXTRACTS[5]}

    explorer = Explorer(page, RAW[1], upstream=0, downstream=0)
    explorer.expand(RAW[1])
    explorer.trace(RAW[1], "note")
    assert explorer.names() > set(REPORTS)
    explorer.click(explorer.part(REPORTS[2], "note"), button="right")
    page.get_by_role("menuitem", name="Only paths to here").click()
    expect(explorer.column_bar).to_contain_text("note to note 4 columns")
    assert explorer.names() == {RAW[1], STAGED[1], MART, REPORTS[2]}

    Explorer(page, RAW[0], to=RAW[1])
    expect(page.get_by_role("region", name="Paths")).to_contain_text("No path joins")
