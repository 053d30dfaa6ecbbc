from tests.support.bi import Read
from tests.support.folders import find
from tests.support.tableau import calculation, dashboard, sheet, source, table, workbook

ACTION = (
    "<group name='[Action (b)]' user:auto-column='sheet_link'><groupfilter function='crossjoin'>"
    "<groupfilter function='level-members' level='[b]'/></groupfilter></group>"
)
SALES = source(table("t"), {x: f"t.{x}" for x in ("a", "b", "c", "d", "x: y%")}, ACTION)


def needs(*names, more="", of="sales"):
    columns = "".join(f"<column name='[{x}]'/>" for x in names)
    return f"<datasource-dependencies datasource='{of}'>{columns}{more}</datasource-dependencies>"


def read(sheets, dashboards="", more="", sources=SALES):
    found = find({"Book.twb": workbook(sources, sheets, dashboards, more)})
    assert not found.failed
    return Read(found.scripts)


def charts(found, name):
    return {x.name: x.charts for x in found.columns[name].values()}


def test_a_sheet_is_a_dataset_only_if_it_is_on_no_dashboard():
    tooltip = '<customized-tooltip><run>&lt;Sheet name="Tip"&gt;</run></customized-tooltip>'
    sheets = (
        sheet("One ", "([sales].[sum:a:qk] / [sales].[pcto:sum:x: y%:qk:2])", more=tooltip)
        + sheet("One", "[sales].[none:b:nk]")
        + sheet("Tip", "[sales].[avg:a:qk]")
        + sheet("Point", "[sales].[c]")
        + sheet("Blank", "", sources=())
    )
    story = (
        "<dashboard name='Tale' type='storyboard'><story-point captured-sheet='Home'/>"
        "<story-point captured-sheet='Point'/><story-point captured-sheet=''/></dashboard>"
    )
    found = read(sheets, dashboard("Home", "One ", "One ") + story)
    assert [x.makes.parts[2:] for x in found.scripts[1:]] == [
        ("Dashboards", "Home"),
        ("Dashboards", "Tale"),
        ("Sheets", "One"),
    ]
    assert charts(found, "Home") == {"a": ("One", "Tip"), "x: y%": ("One",)}
    assert charts(found, "Tale") == charts(found, "Home") | {"c": ("Point",)}
    assert "Sales.a > Home.a IDENTITY" in found.flows
    assert found.gaps == []


def test_measure_names_and_fields_that_have_left_the_sheet():
    view = needs("a", "c", "d") + (
        "<filter column='[sales].[:Measure Names]'><groupfilter function='union'>"
        r"""<groupfilter function='member' member='"[sales].[sum:x: y\%:qk]"'/>"""
        "</groupfilter></filter>"
        """<sort using='[sales].[sum:d:qk]'><dictionary><bucket>"[sales].[sum:c:qk]"</bucket>"""
        "</dictionary></sort>"
    )
    more = "<run>[see &lt;[sales].[sum:a:qk]&gt; &lt;[sales].[none:b:nk]&gt;</run>"
    rows = "[sales].[Multiple Values] * [sales].[Latitude (generated)]"
    found = read(sheet("S", rows, view, more))
    assert (set(charts(found, "S")), found.influences, found.gaps) == (
        {"a", "d", "x: y%"},
        set(),
        [],
    )


def test_an_ad_hoc_calculation_is_the_sheets_own():
    view = needs("a", more=calculation("Calculation_1", "SUM([a]) * 2", "SUM([a])*2"))
    found = read(sheet("S", "[sales].[usr:Calculation_1:qk]", view))
    assert found.columns["S"]["SUM([a])*2"].formula == "SUM([a]) * 2"
    assert {x for x in found.flows if "> S." in x} == {"Sales.a > S.SUM([a])*2 AGGREGATION"}
    assert len(found.columns["Sales"]) == 5


def test_own_shared_and_action_filters_are_row_influences():
    view = "<filter column='[sales].[Action (b)]'/>"
    view += "<slices><column>[sales].[none:c:nk]</column></slices>"
    shared = (
        "<shared-views><shared-view><filter column='[sales].[none:c:nk]'>"
        "<groupfilter function='order' expression='SUM([d])'/>"
        "</filter></shared-view></shared-views>"
    )
    found = read(sheet("S", "[sales].[a]", view), more=shared)
    assert found.influences == {f"Sales.{x} > S FILTER" for x in "bcd"}
    assert set(charts(found, "S")) == {"a"}


def test_a_blend_joins_on_the_links_that_the_sheet_has():
    goals = source(table("g"), {x: f"g.{x}" for x in "klmn"}, name="Goals")
    pairs = "".join(
        f"<map key='[sales].[none:{a}:nk]' value='[goals].[none:{b}:nk]'/>"
        for a, b in ("ak", "bl", "cm")
    )
    blend = (
        "<datasource-relationships><datasource-relationship source='sales' target='goals'>"
        f"<column-mapping>{pairs}</column-mapping></datasource-relationship></datasource-relationships>"
    )
    linked = "<join-lod-include-overrides><column>[goals].[m]</column></join-lod-include-overrides>"
    own = sheet("S", "[sales].[a] / [goals].[sum:n:qk]", needs("a"), linked, ("sales", "goals"))
    found = read(own, more=blend, sources=SALES + goals)
    assert found.influences == {
        f"{x} > S JOIN" for x in ("Sales.a", "Goals.k", "Sales.c", "Goals.m")
    }
    assert "Goals.n > S.n IDENTITY" in found.flows


def test_a_missing_sheet_or_source_is_a_gap():
    found = read(sheet("S", "[gone].[sum:a:qk]"), dashboard("Home", "S", "Lost"))
    assert found.gaps == [
        "[gone].[sum:a:qk] is of a data source that is not in the file.",
        "Home shows the sheet Lost, which is not in the file.",
    ]
