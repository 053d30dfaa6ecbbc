"""The overview, on one schema of 100 tables and on a catalog of 400 schemas."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.browser.explorer import Explorer
from tests.support.events import dataset, event
from tests.support.server import Server, sign_in

LAPTOP = {"width": 1280, "height": 800}
REPORT = "shop.dbt.mart_shop__subscription_item_balance_report_0"
#: The smallest font of a card.
SUBTITLE = 13


def step(source, target, workspace):
    made = dataset(target, "id total", {"total": f"{source}.total"})
    return event(f"make {target}", [dataset(source, "id total")], [made], workspace=workspace)


def events():
    for n in range(45):
        yield step(f"shop.dbt.raw_shop__thing_{n}", f"shop.dbt.stg_shop__thing_{n}", "shop")
    for n in range(10):
        yield step(f"shop.dbt.stg_shop__thing_{n}", f"{REPORT[:-1]}{n}", "shop")
    for n in range(1, 400):
        yield step(f"wide.team{n // 7}.facts", f"wide.team{n}.facts", "wide")
    # So many that a schema's datasets come only when it is opened.
    yield event("read", [f"wide.team0.log{n}" for n in range(4700)], workspace="wide")


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("projects"))
    running.record(events())
    yield running
    running.stop()


def id_of(server, kind, name, **query):
    return next(x["id"] for x in server.get(kind, **query)["results"] if x["name"] == name)


def titles(overview):
    return {name.partition(",")[0] for name in overview.names("group")}


def assert_readable(overview):
    overview.settle()
    zoom = overview.page.get_by_role("button", name=re.compile(r"Zoom \d")).inner_text()
    assert int(zoom.rstrip("%")) * SUBTITLE >= 1100
    assert overview.stage.evaluate("""stage => {
      const room = stage.getBoundingClientRect();
      return [...stage.querySelectorAll("[data-node]")].every((card) => {
        const { left, top, right, bottom } = card.getBoundingClientRect();
        return left >= room.left && top >= room.top && right <= room.right && bottom <= room.bottom;
      });
    }""")


def test_one_schema_opens_down_to_columns_and_its_address_restores_that(new_page, projects):
    page = new_page(projects, viewport=LAPTOP)
    page.goto(f"/schemas/{id_of(projects, 'schemas', 'dbt', q='dbt')}")
    page.get_by_role("link", name="Lineage overview").click()
    overview = Explorer(page)
    expect(page.get_by_text("100 datasets · 55 edges")).to_be_visible()
    assert overview.names("group") == {
        "raw_shop__thing_*, 45 datasets",
        "stg_shop__thing_*, 45 datasets",
        "mart_shop__subscription_item_balance_report_*, 10 datasets",
    }
    assert_readable(overview)

    overview.node("stg_shop__thing_*, 45 datasets").click()
    fed_by = overview.drawer.get_by_role("region", name="Fed by").get_by_role("button")
    expect(fed_by).to_have_text(["raw_shop__thing_*45 edges"])
    expect(page.locator(".spotlight-count").filter(has_text="45")).to_be_visible()
    assert violations_in_both_themes(page) == []
    overview.drawer.get_by_role("button", name="Open here").click()
    expect(overview.node("shop.dbt.stg_shop__thing_0")).to_be_attached()
    overview.stage.get_by_role("button", name="Open mart_shop").press("Enter")
    expect(overview.node(REPORT)).to_be_attached()
    assert titles(overview) == {"raw_shop__thing_*", "+33 more"}

    for name in ("shop.dbt.stg_shop__thing_0", REPORT):
        overview.part(name, "Show columns").press("Enter")
        expect(overview.part(name, "total")).to_be_attached()
    second = new_page(projects)
    second.goto(page.url)
    restored = Explorer(second)
    expect(restored.part(REPORT, "total")).to_be_attached()
    assert (restored.names(), restored.columns()) == (overview.names(), overview.columns())

    overview.part(REPORT, "total").press("Space")
    assert len(overview.columns(pressed=True)) == 2
    overview.drawer.get_by_role("link", name="Trace total").click()
    expect(overview.column_bar).to_contain_text("total")
    page.go_back()
    page.get_by_role("button", name="Close stg_shop__thing_*").click()
    expect(overview.node("stg_shop__thing_*, 45 datasets")).to_be_attached()
    page.get_by_role("button", name="Reset").click()
    expect(page).to_have_url(re.compile(r"\?of=schema%3A\w+$"))


def test_400_schemas_are_folded_to_fit_and_each_can_be_found(new_page, projects):
    page = new_page(projects, viewport=LAPTOP)
    page.goto("/")
    page.get_by_role("link", name="Lineage overview").click()
    overview = Explorer(page)
    expect(page.get_by_text("401 schemas · 5,200 datasets · 454 edges")).to_be_visible()
    assert_readable(overview)
    counts = [re.search(r", ([\d,]+) dataset", name)[1] for name in overview.names("group")]
    assert sum(int(count.replace(",", "")) for count in counts) == 5200
    assert len(counts) >= 10

    page.get_by_role("button", name="Find").click()
    page.keyboard.type("team399")
    overview.drawer.get_by_role("button", name="team399").click()
    expect(overview.node("wide.team399.facts")).to_be_in_viewport()
    page.reload()
    overview.node("wide.team399.facts").dblclick()
    expect(page).to_have_url(re.compile(r"/lineage\?anchor="))
    expect(overview.heading).to_have_text("facts")


def test_a_restricted_user_is_told_that_there_may_be_more(new_page, projects):
    link = re.search(r"/sign-in/\S+", projects.run("user", "add", "ana").stdout)[0]
    page = new_page(projects, signed_in=False)
    sign_in(page.context, projects.url + link)
    page.goto("/overview")
    expect(page.get_by_text("Cannot tell whether there are datasets here")).to_be_visible()

    projects.run("grant", "BROWSE", REPORT, "ana")
    page.reload()
    overview = Explorer(page)
    expect(page.get_by_text("1 dataset · 0 edges")).to_be_visible()
    overview.node(REPORT).click()
    expect(overview.drawer).to_contain_text("Cannot tell whether anything feeds it.")
    page.get_by_text("2 gaps").click()
    expect(page.get_by_text("continues in datasets that you may not see")).to_be_visible()
    assert "stg_shop" not in page.content()


def test_catalogs_sources_workspaces_and_tags_lead_to_their_overviews(page, server):
    kinds = ["catalog", "source", "workspace"]
    paths = {kind: f"/{kind}s/{server.get(f'{kind}s')['results'][0]['id']}" for kind in kinds}
    for kind, path in (paths | {"tag": "/tags?tag=pii"}).items():
        page.goto(path)
        page.get_by_role("link", name="Lineage overview").click()
        assert_readable(Explorer(page))
        page.get_by_role("link", name=kind.title(), exact=True).last.click()
        expect(page).to_have_url(server.url + path)
