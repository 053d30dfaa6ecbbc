import pytest

from tests.support.powerbi import MODEL, read, relationship, short, table

BASE = {
    **table("Sales", ["qty", "price", "item", "day"], more="measure Units = SUM(Sales[qty])"),
    **table("Item", ["id", "colour", "cost"]),
    f"{MODEL}/relationships.tmdl": relationship("Sales.item", "'Item'.id"),
    f"{MODEL}/functions.tmdl": "function 'My.Twice' = (n : NUMERIC val) => n * 2",
}


def sources(found, target):
    """Like "Sales.qty A", with the first letter of the type."""
    parts = (x.partition(f" > {target} ") for x in short(found.flows))
    return ", ".join(sorted(f"{source} {kind[0]}" for source, _, kind in parts if kind))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("SUM('SALES'[QTY]) -- [gone]", "Sales.qty A"),
        ('[units] & "[x]" /* Item[id] */', "Sales.Units T"),
        ("SUMX(Sales, [qty] * Sales[price])", "Sales.price A, Sales.qty A"),
        ("SUMX(Sales, RELATED(Item[cost]))", "Item.cost A, Item.id C, Sales.item C"),
        ('CALCULATE([Units], Item[colour] IN {"red"}, ALL(Sales))', "Item.colour C, Sales.Units T"),
        ("COUNTROWS(FILTER(Sales, NOT [qty] > 1))", "Sales.qty C"),
        ("COUNTROWS(VALUES(Sales[item]))", "Sales.item A"),
        ("IF(HASONEVALUE(Item[id]), [Units], BLANK())", "Item.id C, Sales.Units T"),
        ("SWITCH(TRUE(), [Units] > 1, MAX(Item[cost]), , 2)", "Item.cost A, Sales.Units C"),
        ("VAR a = [Units] VAR unused = MAX(Item[id]) RETURN MAX(a, 0)", "Sales.Units T"),
        (
            'MAXX(ADDCOLUMNS(VALUES(Item[id]), "Units", SUM(Item[cost])), [Units])',
            "Item.cost A, Item.id C",
        ),
        ("RANKX(ALL(Item[id]), [Units], , DESC)", "Item.id W, Sales.Units W"),
        ("TOTALYTD([Units], Sales[day].[Date])", "Sales.Units T, Sales.day C"),
        ("LOOKUPVALUE(Item[cost], Item[id], 7)", "Item.cost T, Item.id C"),
        (
            'SUMX(INDEX(1, SELECTCOLUMNS(Item, "c", [cost], "n", [id]), ORDERBY([n])), [c])',
            "Item.cost A, Item.id C",
        ),
        ("My.Twice([Units])", "Sales.Units T"),
    ],
)
def test_measures(formula, expected):
    found = read(BASE | table("M", [], "{1}", f"measure m = {formula}", "calculated"))
    assert (sources(found, "M.m"), found.gaps) == (expected, [])
    assert found.columns["M"]["m"].formula == formula


def test_a_count_of_rows_keeps_the_tables_edge():
    found = read(BASE | table("M", [], "{1}", "measure m = COUNTROWS(Sales)", "calculated"))
    assert ("Sales > M" in found.edges, sources(found, "M.m")) == (True, "")


def test_a_calculated_column_goes_straight_to_the_warehouse():
    found = read(table("Sales", ["Qty:q"], more="column Twice = [qty] * 2"))
    assert sources(found, "Sales.Twice") == "sales.q T"


@pytest.mark.parametrize(
    ("formula", "source", "expected"),
    [
        ("Sales", "Sales[qty]", "Sales.qty I"),
        ("DISTINCT(Item[colour])", "Item[colour]", "Item.colour I"),
        ('SUMMARIZE(Sales, Item[colour], "n", SUM(Sales[qty]))', "[n]", "Sales.qty A"),
        ('SUMMARIZECOLUMNS(Item[colour], "n", [Units])', "Item[colour]", "Item.colour I"),
        (
            'UNION(SELECTCOLUMNS(Sales, "k", [item]), VALUES(Item[id]))',
            "[k]",
            "Item.id T, Sales.item T",
        ),
        ('ADDCOLUMNS(CALENDAR(MIN(Sales[day]), TODAY()), "y", YEAR([Date]))', "[y]", "Sales.day A"),
        (
            '{("Units", NAMEOF([Units]), 0), ("Cost", NAMEOF(Item[cost]), 1)}',
            "[Value1]",
            "Item.cost T, Sales.Units T",
        ),
        ('DATATABLE("who", STRING, {{"Ana Lopez"}})', "[who]", ""),
        ('FILTER(UNION(VALUES(Item[id]), {"Ana Lopez"}), [id] > 1)', "Item[id]", "Item.id I"),
    ],
)
def test_calculated_tables(formula, source, expected):
    found = read(BASE | table("C", [f"c:{source}"], formula, kind="calculated"))
    assert (sources(found, "C.c"), found.gaps) == (expected, [])
    assert "Lopez" not in repr(found.scripts)


def test_filters_of_a_calculated_table_and_of_a_role():
    role = "role Reds\n\ttablePermission Item = [colour] = USERNAME()"
    files = table("C", ["c:Sales[qty]"], "FILTER(Sales, [price] > 0)", kind="calculated")
    found = read(BASE | files | {f"{MODEL}/roles/Reds.tmdl": role})
    assert short(found.influences) == {"Sales.price > C FILTER", "item.colour > Item FILTER"}
    # A relationship alone is no edge.
    assert short(found.edges) == {"sales > Sales", "item > Item", "Sales > C"}


def test_a_calculation_groups_column_uses_what_its_items_do():
    group = """
        table Time
            calculationGroup
                calculationItem YTD = CALCULATE(SELECTEDMEASURE(), DATESYTD(Sales[day]))
                calculationItem Twice = CALCULATE(SELECTEDMEASURE(), Time[Show] = "YTD") * 2
            column Show
                sourceColumn: Name
    """
    found = read(BASE | {f"{MODEL}/tables/Time.tmdl": group})
    assert (sources(found, "Time.Show"), found.gaps) == ("Sales.day C", [])


@pytest.mark.parametrize(
    ("formula", "said"),
    [("[Gone]", "[Gone]"), ("SUM(Gone[x])", "Gone"), ("Item[gone]", "gone"), ("SUM((", "cannot")],
)
def test_a_dangling_reference_is_a_gap_and_no_flow(formula, said):
    found = read(BASE | table("M", [], "{1}", f"measure m = {formula}", "calculated"))
    assert (sources(found, "M.m"), [said in x for x in found.gaps]) == ("", [True])
