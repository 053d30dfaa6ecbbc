import json

from tests.support.bi import Read
from tests.support.folders import find
from tests.support.powerbi import MODEL, cite, read, relationship, report, table, titled, visual

DATES = "LocalDateTable_0c493ee4-3ad6-4e77-801a-7c5f9c8e129c"
LEVELS = "hierarchy Range\n\tlevel Shade\n\t\tcolumn: colour"
SHOP = {
    **table("Sales", ["qty", "item", "day", "shop"]),
    **table("Item", ["id", "colour"], more=LEVELS),
    **table("Store", ["id", "town"]),
    **table("Totals", [], "{1}", "measure Units = SUM(Sales[qty])", "calculated"),
    **table(DATES, ["Year:[Year]"], "CALENDAR(MIN(Sales[day]), TODAY())", kind="calculated"),
    f"{MODEL}/relationships.tmdl": relationship("Sales.item", "Item.id")
    + relationship("Sales.shop", "Store.id")
    + relationship("Sales.qty", "Item.id", "isActive: false")
    + relationship("Sales.day", f"{DATES}.Date"),
}
UNITS, COLOUR = cite("Totals", "Units", "Measure"), cite("Item", "colour")


def on_page(lines):
    return {x.replace(" > Home", "") for x in lines if " > Home" in x}


def level(owner, hierarchy, name):
    inner = {"Hierarchy": {"Expression": owner, "Hierarchy": hierarchy}}
    return {"HierarchyLevel": {"Expression": inner, "Level": name}}


def condition(table, name):
    where = [{"Condition": {"In": {"Expressions": [cite("t", name, key="Source")], "Values": []}}}]
    return {"filter": {"From": [{"Name": "t", "Entity": table}], "Where": where}}


def test_a_page_has_its_fields_their_charts_and_only_the_joins_that_they_need():
    stale = {"dataPoint": [{"selector": {"data": [cite("Gone", "x")]}}]}
    bars = visual("By colour", COLOUR, UNITS, filters=[{"field": UNITS}], objects=stale)
    found = read(SHOP | report(bars, visual(None, UNITS), visual("Text box")))
    assert {x.name: x.charts for x in found.columns["Home"].values()} == {
        "colour": ("By colour",),
        "Units": ("By colour", "card of Units"),
    }
    assert on_page(found.influences) == {"Sales.item JOIN", "Item.id JOIN"}
    assert (found.scripts[-1].makes.parts[1:], found.gaps) == (("Board", "Pages", "Home"), [])


def test_filters_at_each_level_and_slicers():
    card = visual("Units", UNITS, filters=[condition("Sales", "qty")])
    slicer = visual("Town", cite("Store", "town"), kind="slicer")
    whole = {"filterConfig": {"filters": [condition("Sales", "day")]}}
    files = report(card, slicer, filters=[condition("Sales", "item")])
    found = read(SHOP | files | {"Board.Report/definition/report.json": json.dumps(whole)})
    filters = {f"{x} FILTER" for x in ("Sales.qty", "Sales.item", "Sales.day", "Store.town")}
    assert on_page(found.influences) == filters | {"Sales.shop JOIN", "Store.id JOIN"}


def test_hierarchies_stand_for_their_columns_and_automatic_dates_are_no_tables():
    year = level(cite("Sales", "day", "PropertyVariationSource"), "Date Hierarchy", "Year")
    shade = level({"SourceRef": {"Entity": "Item"}}, "Range", "Shade")
    found = read(SHOP | report(visual("A", year, shade), visual("B", cite(DATES, "Year"))))
    assert on_page(found.flows) == {"Sales.day.day IDENTITY", "Item.colour.colour IDENTITY"}
    assert (DATES in found.columns, found.gaps) == (False, [])
    assert found.columns["Home"]["day"].charts == ("A", "B")


def test_measures_of_the_report_and_of_a_visual():
    measures = [{"name": "A", "expression": "[B] * 2"}, {"name": "B", "expression": "[Units]"}]
    own = {"NativeVisualCalculation": {"Name": "Run", "Expression": "RUNNINGSUM([A])"}}
    entities = {"entities": [{"name": "Sales", "measures": measures}]}
    files = report(visual("V", cite("Sales", "A", "Measure"), own), reportExtensions=entities)
    found = read(SHOP | files)
    assert on_page(found.flows) == {f"Totals.Units.{x} TRANSFORMATION" for x in ("A", "Run")}
    assert (found.columns["Home"]["A"].formula, found.gaps) == ("[B] * 2", [])


def test_the_older_format():
    select = [{"Aggregation": {"Expression": cite("s", "qty", key="Source")}, "Name": "Old.name"}]
    query = {"From": [{"Name": "s", "Entity": "Sales"}], "Select": select}
    config = {"singleVisual": {"prototypeQuery": query, "vcObjects": titled("It''s")}}
    container = {"config": json.dumps(config), "filters": json.dumps([condition("Sales", "day")])}
    pages = [{"name": "a", "displayName": "Home", "visualContainers": [container]}, {"name": "b"}]
    files = {k: x for k, x in report().items() if k.endswith(".pbir")}
    found = read(SHOP | files | {"Board.Report/report.json": json.dumps({"sections": pages})})
    assert on_page(found.flows | found.influences) == {"Sales.qty.qty IDENTITY", "Sales.day FILTER"}
    assert (found.columns["Home"]["qty"].charts, "b" in found.columns) == (("It's",), False)


def test_a_connection_finds_its_model_by_name_or_stays_outside():
    link = {
        "byConnection": {"connectionString": 'Data Source=x;initial catalog="shop";pwd=hunter2'}
    }
    files = report(visual("V", UNITS), link=link)
    assert "Totals > Home" in read(SHOP | files).edges
    alone = read(files)
    assert (alone.flows, alone.gaps) == ({"shop.Tables.Totals.Units > Home.Units IDENTITY"}, [])
    assert "hunter2" not in repr(alone.scripts)


def test_what_is_missing_or_unreadable_is_a_gap_of_the_page():
    assert "Shop.SemanticModel" in read(report(visual("V", UNITS))).gaps[0]
    assert "Gone" in read(SHOP | report(visual("V", cite("Gone", "x")))).gaps[0]
    path = "Board.Report/definition/pages/p1/visuals/0/visual.json"
    found = find(SHOP | report(visual("V", UNITS)) | {path: "{"})
    assert (list(found.failed), path in Read(found.scripts).gaps[0]) == ([path], True)
    found = find(SHOP | report(visual("V", UNITS)) | {"Board.Report/definition.pbir": "{"})
    assert "Board.Report/definition/pages/p1/page.json" in found.failed
