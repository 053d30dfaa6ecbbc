"""The explorer in one file, opened from disk with the network off, and the code viewer."""

import json
import random
from itertools import product
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.explorer import ORDERS, REVENUE, Explorer
from tests.support.events import at, dataset, event, renamed
from tests.support.exported import all_text_in
from tests.support.server import Installation, Server

ODD = "</script><img src=x onerror=alert(1)><!--"
SCHEMAS = ("open", "open", "open", "shared", "zzsecret")
STRUCTS = """
CREATE TABLE dw.open.packed AS SELECT struct(t.x AS a, h.zzcolumn AS b, t.y AS c) AS s
  FROM dw.open.t0 t JOIN dw.zzsecret.zztable h ON true;
CREATE TABLE dw.open.copied AS SELECT s FROM dw.open.packed;
CREATE TABLE dw.open.unpacked AS SELECT s.a AS x, s.b AS y, s.c + 1 AS z FROM dw.open.copied"""
ASK = """(requests) => Promise.all(requests.map(async ([target, body]) => {
  const response = await fetch(`/api/v1/${target}`, { body: body && JSON.stringify(body) });
  return [response.status, await response.text()];
}))"""


def random_events(rng, names):
    for number in range(2 * len(names)):
        inputs, name, roll = rng.sample(names, rng.randint(0, 3)), rng.choice(names), rng.random()
        flows = {rng.choice("xyz"): f"{x}.{rng.choice('xy')}" for x in inputs if rng.random() < 0.8}
        if roll < 0.07:
            outputs = [dataset(name, change="DROP")]
        elif roll < 0.1:
            outputs = [renamed(name, rng.choice([x for x in names if x != name]))]
        else:
            outputs = [dataset(name, rng.choice([None, "x:int y z"]), flows)] * (roll < 0.9)
        yield event(f"job{rng.randrange(len(names))}", inputs, outputs, time=at(number))


@pytest.fixture(scope="module")
def estate(tmp_path_factory):
    """Seeded random lineage, of which `ana` sees a part."""
    server = Server(tmp_path_factory.mktemp("estate"))
    for seed in range(2):
        rng = random.Random(seed)
        names = [f"{('dw', 'far')[n % 5 == 4]}.{rng.choice(SCHEMAS)}.t{seed}{n}" for n in range(10)]
        server.record(random_events(rng, [*names, "dw.open.t0"]))
    server.record(
        [event(ODD, ["dw.open.t0"], [dataset(f"dw.open.{ODD}", "x", {"x": "dw.open.t0.x"})])]
    )
    namespace = server.get("datasets")["results"][0]["source"]["name"]
    broken = "CREATE TABLE dw.open.starred AS SELECT * FROM dw.shared.unknown; SELEC copied"
    for name, sql in (("structs", STRUCTS), ("broken", broken)):
        body = {"sql": sql, "dialect": "spark", "namespace": namespace, "process": name}
        assert server.request("POST", "sql", json=body).status == 200
    link = {"source": {"name": "dw.open.unpacked"}, "target": {"name": "dw.open.starred"}}
    assert server.request("POST", "manual-links", json=link).status == 201
    far = next(x["id"] for x in server.get("catalogs")["results"] if x["name"] == "far")
    assert server.request("PATCH", f"catalogs/{far}", json={"external": True}).status == 200
    server.run("user", "add", "ana")
    for granted in ("schema:dw.open", "schema:dw.shared", "workspace:etl"):
        server.run("grant", "BROWSE", granted, "ana")
    server.tokens = {"admin": server.token, "ana": server.run("token", "ana").stdout.strip()}
    yield server
    server.stop()


@pytest.fixture
def open_file(new_page):
    requests = []

    def opened(server, file, **options):
        page = new_page(server, signed_in=False, offline=True, **options)
        page.on("request", lambda x: x.url.startswith("http") and requests.append(x.url))
        page.goto(file.as_uri())
        expect(page.get_by_role("button", name="About this file")).to_be_visible()
        return page

    yield opened
    assert requests == []


def questions(rng, ask):
    """What the explorer may ask, of a sample of all that is there."""
    datasets = {x["id"]: ask(f"datasets/{x['id']}") for x in ask("datasets")["results"]}
    ids, edges, processes = list(datasets), set(), set()

    def get(path, **query):
        return f"{path}?{urlencode(query)}", None

    for anchor, detail in datasets.items():
        graph = ask(f"graph?anchor={anchor}&upstream=1&downstream=1")
        edges |= {x["id"] for x in graph["edges"]}
        processes |= {x["id"] for x in graph["nodes"] if x["kind"] == "process"}
        yield get(f"datasets/{anchor}")
        yield get("manual-links", dataset=anchor)
        yield "graph/columns", {"datasets": [anchor], "among": rng.sample(ids, len(ids) // 2)}
        names = [x["name"] for x in detail["columns"]]
        for column in rng.sample(names, min(len(names), 3 if "packed" in detail["name"] else 1)):
            yield get("trace", anchor=anchor, column=column, limit=rng.choice([4, 500]))
            yield get("impact", anchor=anchor, column=column, external="true")
            yield get("code", anchor=anchor, column=column)
            for x in ask(get("impact", anchor=anchor, column=column)[0])["results"][-1:]:
                yield get("paths", anchor=anchor, column=column, to=x["id"], to_column=x["column"])
    for anchor in (*ids, *rng.sample(sorted(processes), 8)):
        depths = {side: rng.randint(0, 4) for side in ("upstream", "downstream")}
        yield get("graph", anchor=anchor, **depths, external=rng.choice(["true", "false"]))
        yield get("graph", anchor=anchor, fan_out=rng.randint(1, 2), limit=rng.randint(2, 12))
        yield get("impact", anchor=anchor, **rng.choice([{}, {"depth": 1}, {"q": "OPEN t1"}]))
        yield get("neighbours", anchor=anchor, direction=rng.choice(["upstream", "downstream"]))
        yield get("paths", anchor=anchor, to=rng.choice(ids))
    for process, path in product(rng.sample(sorted(processes), 10), ("", "/edges")):
        yield get(f"processes/{process}{path}")
    yield from (get(f"edges/{x}{y}") for x in rng.sample(sorted(edges), 25) for y in ("", "/code"))
    yield "graph/columns", {"datasets": ids}
    yield "graph/labels", {"datasets": ids}
    yield get("graph/overview")


def comparable(value, key=None):
    """The server lists these in the order of its sets and rows, and a file allows no edits."""
    if isinstance(value, dict):
        left_out = {"can_modify", "can_remove", "properties", "last_read_at", "reference_id"}
        left_out |= {"sql"} if "task_count" in value else {"description_version"}
        return {k: comparable(x, k) for k, x in value.items() if k not in left_out}
    if isinstance(value, list):
        items = [comparable(x) for x in value]
        is_unordered = key in ("flows", "gaps") or any(
            "distance" in x for x in items if key == "columns"
        )
        return sorted(items, key=lambda x: json.dumps(x, sort_keys=True)) if is_unordered else items
    return value


@pytest.mark.parametrize("user", ["admin", "ana"])
def test_the_file_answers_as_the_server_does(estate, open_file, tmp_path, user):
    token = {"Authorization": f"Bearer {estate.tokens[user]}"}

    def ask(target, body=None):
        return estate.request("POST" if body else "GET", target, token, json=body)

    file = tmp_path / "all.html"
    file.write_bytes(ask("export/html?sql=true").data)
    asked = list(questions(random.Random(1), lambda target: ask(target).json()))
    page, kinds = open_file(estate, file), set()
    for (target, body), (status, text) in zip(asked, page.evaluate(ASK, asked), strict=True):
        expected = ask(target, body)
        assert status == expected.status, (target, text)
        if status == 200:
            assert comparable(json.loads(text)) == comparable(expected.json()), target
            kinds |= {gap["kind"] for gap in expected.json().get("gaps", ())}
    assert kinds >= {"truncated", "no_column_lineage", "unresolved_star", "unread_mention"}
    assert {"admin": "external", "ana": "hidden"}[user] in kinds
    target = f"impact?format=csv&anchor={ask('graph?anchor=dw.open.t0').json()['anchor']}"
    assert page.evaluate(ASK, [[target, None]])[0][1] == ask(target).data.decode("utf-8-sig")
    assert ("zzsecret" in all_text_in(file.read_text())) == (user == "admin")
    assert ("zzcolumn" in all_text_in(file.read_text())) == (user == "admin")


def test_the_command_works_on_a_server_and_names_stay_text(estate, open_file, tmp_path):
    remote = Installation(tmp_path, URL=estate.url, TOKEN=estate.tokens["ana"])
    remote.run("export", "html", f"dw.open.{ODD}", "--depth", "1", "--output", "odd.html")
    page = open_file(estate, tmp_path / "odd.html")
    explorer = Explorer(page)
    assert explorer.names() == {f"dw.open.{ODD}", "dw.open.t0"}
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="Search", exact=True).click()
    page.get_by_role("list", name="Matches").get_by_role("link", name="t0").click()
    expect(explorer.heading).to_have_attribute("title", "dw.open.t0")
    page.locator(".explorer-gaps summary").click()
    expect(page.get_by_text("datasets that this file leaves out")).to_be_visible()
    assert "zzsecret" not in all_text_in((tmp_path / "odd.html").read_text())


def download(page, action):
    with page.expect_download() as started:
        action()
    return started.value


def test_a_file_from_actions_explores_and_offers_nothing_that_needs_a_server(
    page, server, open_file, tmp_path
):
    online = Explorer(page, REVENUE)
    drawn = online.names()
    chart = download(page, lambda: online.act("Mermaid")).path().read_text()
    assert chart.startswith("flowchart LR")
    assert chart.count("customer_revenue<br>") == 1
    online.act("Export the explorer")
    page.get_by_label("Everything that you may see").check()
    file = tmp_path / "lineage.html"
    download(page, page.get_by_role("button", name="Export", exact=True).click).save_as(file)

    page = open_file(server, file)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Overview")
    page.get_by_role("button", name="Search", exact=True).click()
    page.get_by_label("Find a dataset or a column").fill("gold customer_revenue")
    page.get_by_role("list", name="Matches").get_by_role("link").first.click()
    explorer = Explorer(page)
    assert explorer.names() >= drawn
    explorer.expand(REVENUE)
    explorer.trace(REVENUE, "net_revenue")
    traced = explorer.path()
    assert {"orders.quantity", "raw_orders.qty"} <= traced
    page.reload()
    assert Explorer(page).path() == traced

    explorer.show_details(ORDERS)
    explorer.drawer.get_by_role("button", name="quantity").first.click()
    expect(explorer.drawer.get_by_role("button", name="Trace")).to_be_visible()
    page.get_by_role("button", name="Actions", exact=True).click()
    for name in ("Code", "Health", "Lineage settings", "Mermaid", "Add manual link", "in catalog"):
        expect(page.get_by_text(name).filter(visible=True)).to_have_count(0)
    assert page.locator("a[href]:not([href^='?']), [role=alert]").count() == 0
    svg = download(page, page.get_by_role("menuitem", name=".svg").click).path().read_text()
    assert "font/woff2" in svg
    download(page, lambda: explorer.act("Export whole graph (.png)"))
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Overview")


def test_a_column_and_an_edge_lead_to_their_lit_lines(estate, new_page, open_file, tmp_path):
    def lit(page):
        return page.get_by_role("dialog").locator("[aria-current] code")

    unpacked = STRUCTS.splitlines()[-1]
    page = new_page(estate)
    page.goto(f"/datasets/{estate.get('graph', anchor='dw.open.unpacked')['anchor']}")
    page.get_by_role("button", name="Code of z").click()
    expect(lit(page)).to_have_text([unpacked])

    estate.run("export", "html", "dw.open.unpacked", "--sql", "--output", tmp_path / "sql.html")
    in_file = open_file(estate, tmp_path / "sql.html")
    for explorer in (Explorer(page, "dw.open.unpacked"), Explorer(in_file)):
        explorer.show_details("dw.open.unpacked")
        explorer.drawer.get_by_title("z: Transformation").click()
        explorer.drawer.get_by_role("button", name="Code", exact=True).click()
        expect(lit(explorer.page)).to_have_text([unpacked])
        explorer.page.keyboard.press("Escape")
        explorer.drawer.get_by_role("button", name="From structs").click()
        explorer.drawer.get_by_role("button", name="Show its lines in the code").click()
        expect(lit(explorer.page)).to_have_text([unpacked])
