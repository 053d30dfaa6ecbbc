"""Links drawn by hand, files of links, and a custom source joined to real tables."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations, violations_in_both_themes
from tests.browser.explorer import Explorer
from tests.support.events import dataset, event
from tests.support.server import Server, open_link

ORDERS, LEDGER = "dw.sales.orders", "dw.finance.ledger"
BUDGET, PLAN = "dw.hand.budget", "dw.hand.plan"
RATES, PRICES = "dw.filed.rates", "dw.filed.prices"
HEADER = "Source,Target,Association\n"
OBJECTS = "core.externalId,core.name,core.reference,core.assignable\n"
BUNDLE = {
    "core.Resource.csv": OBJECTS + "billing,Billing,,\nwh,Warehouse,TRUE,TRUE\n",
    "core.DataSource.csv": OBJECTS
    + "billing/app,app,,\nwh/sales,sales,TRUE,TRUE\nwh/finance,finance,TRUE,TRUE\n",
    "core.DataSet.csv": OBJECTS
    + "invoices,invoices,,\norders,orders,TRUE,TRUE\nledger,ledger,TRUE,TRUE\n",
    "core.DataElement.csv": OBJECTS + "due,due,,\namount,amount,TRUE,TRUE\nowed,owed,TRUE,TRUE\n",
    "links.csv": HEADER
    + """billing,billing/app,core.ResourceParentChild
wh,wh/sales,core.ResourceParentChild
wh,wh/finance,core.ResourceParentChild
billing/app,invoices,core.DataSourceParentChild
wh/sales,orders,core.DataSourceParentChild
wh/finance,ledger,core.DataSourceParentChild
invoices,due,core.DataSetToDataElementParentship
orders,amount,core.DataSetToDataElementParentship
ledger,owed,core.DataSetToDataElementParentship
amount,due,core.DirectionalDataFlow
due,owed,core.DirectionalDataFlow
""",
}
DROP_FILE = """(zone, [name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("custom"))
    columns = {ORDERS: "id amount", LEDGER: "id owed", BUDGET: "year cap", PLAN: "year goal"}
    columns |= {RATES: "rate", PRICES: "price"}
    running.record([event(f"job{n}", outputs=[dataset(*x)]) for n, x in enumerate(columns.items())])
    yield running
    running.stop()


@pytest.fixture
def page(new_page, server):
    return new_page(server, allow=["status of 400"])


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def figure(within, label):
    return within.locator(f"dt:text-is('{label}') + dd")


def choose(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("File of links").set_input_files(file)


def confirm(page, action):
    page.get_by_role("dialog").get_by_role("button", name=action, exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_link_is_drawn_by_keyboard_shown_to_a_reader_exported_and_removed(server, page, new_page):
    explorer = Explorer(page, PLAN)
    explorer.stage.focus()
    for key in ("ArrowDown", "Shift+F10", "End", "Enter"):
        page.keyboard.press(key)
        explorer.settle()
    dialog = page.get_by_role("dialog", name="Add a manual link to plan")
    dialog.get_by_role("searchbox").press_sequentially("budget")
    expect(dialog.get_by_role("group", name="Other dataset").get_by_role("radio")).to_have_count(1)
    dialog.get_by_role("radio", name="budget Table in dw.hand").press("Space")
    assert serious_violations(page) == []
    dialog.get_by_label("Note").fill("Copied from <b>the</b> sheet")
    dialog.get_by_label("Column of plan").fill("goal")
    dialog.get_by_label("Column of the other").press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("give both columns, or none")
    dialog.get_by_label("Column of the other").press_sequentially("cap\n")

    expect(explorer.node(BUDGET)).to_be_attached()
    expect(explorer.legend).to_contain_text("Manual link")
    assert all(name.startswith("job") for name in explorer.names("pill"))
    drawing = explorer.export("Export whole graph (.svg)").path().read_text()
    assert re.search(r'<path[^>]*stroke="#b5309f"[^>]*stroke-dasharray', drawing)
    explorer.expand(PLAN)
    explorer.trace(PLAN, "goal")
    assert explorer.path() == {"plan.goal", "budget.cap"}

    link = re.search(r"/sign-in/\S+", server.run("user", "add", "ana").stdout)[0]
    server.run("grant", "BROWSE", "dw.hand", "ana")
    readers_page = new_page(server, signed_in=False)
    open_link(readers_page, link)
    reader = Explorer(readers_page, PLAN)
    expect(reader.legend).to_contain_text("Manual link")
    reader.show_details(PLAN)
    links = region(readers_page, "Manual links")
    expect(links).to_contain_text("Copied from <b>the</b> sheetBy admin")
    expect(links.get_by_role("button")).to_have_count(0)

    page.goto("/links")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as links.csv").click()
    choose(page, download.value.suggested_filename, download.value.path().read_bytes())
    expect(figure(region(page, "Preview of manual-links.csv"), "Links kept")).to_have_text("1")

    explorer = Explorer(page, PLAN)
    explorer.show_details(PLAN)
    explorer.press("From budget")
    expect(explorer.fact("Known from")).to_have_text("A manual link")
    assert violations_in_both_themes(page) == []
    explorer.press("Remove the link from budget.cap to plan.goal")
    confirm(page, "Remove")
    expect(explorer.node(BUDGET)).to_have_count(0)


def test_a_file_is_previewed_with_its_problems_applied_without_them_and_removed(page):
    page.goto("/links")
    with page.expect_download() as download:
        page.get_by_role("button", name="Template").click()
        page.get_by_role("menuitem", name="Links").click()
    assert download.value.path().read_text("utf-8-sig").startswith(HEADER.strip())
    choose(page, "notes.csv", b"These,are\nno,links\n")
    expect(region(page, "Preview of notes.csv").get_by_role("alert")).to_contain_text("Source")

    rows = f"{RATES}.rate,{PRICES}.price,core.DirectionalDataFlow\n"
    rows += f"{RATES},dw.filed.price,core.DataSetDataFlow\n"
    page.get_by_role("group", name="Drop a file").evaluate(DROP_FILE, ["rates.csv", HEADER + rows])
    cells = region(page, "Problems").get_by_role("cell")
    expect(cells).to_have_text(["3", "Target", "dw.filed.price", re.compile("."), PRICES])
    expect(region(page, "Links to add")).to_contain_text(f"{RATES}rate{PRICES}price")
    assert violations_in_both_themes(page) == []
    page.get_by_role("button", name="Skip 1 bad row and apply").click()
    expect(figure(region(page, "Imported rates.csv"), "Links added")).to_have_text("1")

    explorer = Explorer(page, PRICES)
    expect(explorer.legend).to_contain_text("Manual link")
    explorer.show_details(PRICES)
    explorer.press("From rates")
    explorer.fact("File").get_by_role("link", name="rates.csv").click()

    choose(page, "rates.csv", f"{HEADER}{PRICES},{RATES},core.DataSetDataFlow\n".encode())
    preview = region(page, "Preview of rates.csv")
    expect(preview).to_contain_text("This replaces the rates.csv")
    expect(region(page, "Links to remove")).to_contain_text(RATES)
    preview.get_by_label("Import as").fill("back.csv")
    expect(figure(preview, "Links removed")).to_have_text("0")
    preview.get_by_role("button", name="Cancel").click()

    page.get_by_role("link", name="Lineage of rates.csv").click()
    assert Explorer(page).names() == {RATES, PRICES}
    page.goto("/links")
    page.get_by_role("button", name="Remove rates.csv").click()
    confirm(page, "Remove")
    expect(region(page, "Imported files")).not_to_contain_text("rates.csv")
    assert Explorer(page, PRICES).names() == {PRICES}


def test_every_level_has_a_reference_id_to_copy(server, new_page):
    page = new_page(server, permissions=["clipboard-read", "clipboard-write"])
    (listed,) = server.get("datasets", q=ORDERS)["results"]
    table = server.get(f"datasets/{listed['id']}")
    pages = {f"{level}s/{table[level]['id']}": [] for level in ("source", "catalog", "schema")}
    for path, columns in (pages | {f"datasets/{table['id']}": table["columns"]}).items():
        page.goto(f"/{path}?tab=properties")
        for subject in (server.get(path), *columns):
            page.get_by_role("button", name=f"Copy the Reference ID of {subject['name']}").click()
            assert page.evaluate("navigator.clipboard.readText()") == subject["reference_id"]
    assert serious_violations(page) == []


def trace_of_amount(page):
    explorer = Explorer(page, ORDERS)
    explorer.expand(ORDERS)
    explorer.trace(ORDERS, "amount")
    return explorer


def test_a_column_is_traced_through_a_custom_source_while_its_connection_is_assigned(page):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in BUNDLE.items():
            archive.writestr(name, text)
    page.goto("/links")
    choose(page, "billing.zip", content.getvalue())
    page.get_by_role("button", name="Apply", exact=True).click()
    expect(page.get_by_role("link", name="Assign their connections")).to_be_visible()

    def references():
        explorer = Explorer(page, "app.invoices")
        cards = explorer.stage.get_by_role("button", name="reference asset")
        return explorer, set(cards.evaluate_all("x => x.map(n => n.title)"))

    assert trace_of_amount(page).path() == {"orders.amount"}
    explorer, marked = references()
    assert marked == {"sales.orders", "finance.ledger"}
    expect(explorer.legend).to_contain_text("Reference asset")
    explorer.show_details("sales.orders")
    explorer.drawer.get_by_role("link", name="Open in catalog").click()
    in_tree = page.get_by_role("treeitem", name="orders", selected=True)
    expect(in_tree).to_have_accessible_description("Reference")
    assert violations_in_both_themes(page) == []
    page.get_by_role("link", name="Assign its connection").click()

    connection = region(page, "Warehouse")
    connection.get_by_role("button", name="Assign", exact=True).click()
    page.get_by_role("dialog").get_by_role("radio", name="dw Catalog").check()
    expect(page.get_by_role("dialog")).to_contain_text("2 of 2 assets matched")
    confirm(page, "Assign")
    explorer = trace_of_amount(page)
    assert explorer.path() == {"orders.amount", "invoices.due", "ledger.owed"}
    assert explorer.names() == {ORDERS, "app.invoices", LEDGER}
    assert references()[1] == set()

    page.goto("/connections")
    connection.get_by_role("button", name="Unassign").click()
    expect(connection).to_contain_text("Not assigned")
    assert trace_of_amount(page).path() == {"orders.amount"}
    assert references()[1] == marked
