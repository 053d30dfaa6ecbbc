import pytest

from catalog.facts import FlowType
from catalog.readers.bi.connections import configured, connection_to
from catalog.readers.bi.model import (
    Chart,
    Dashboard,
    DataSource,
    Field,
    File,
    Influence,
    Query,
    Sibling,
    Table,
    Tool,
    Use,
    input_name,
)
from catalog.readers.bi.scripts import distinct_names, script_of
from catalog.readers.repo.model import ConnectionSettings, Settings
from tests.support.bi import Read
from tests.support.folders import lineage_of

SHOP = connection_to("postgresql", "db", database="shop")
ORDERS, USERS = Table(SHOP, ("orders",)), Table(SHOP, ("crm", "users"))
NAME = "Book", "Data sources", "Sales"


def script(*fields, **more):
    return script_of(Tool.TABLEAU, DataSource(NAME, "a.twb", fields, **more), Settings())


def copy(name, relation, column=None):
    return Field(name, (Use(column or name, (relation,)),))


def flows_of(found):
    return [y for x in lineage_of(found).statements for y in x.writes[0].flows]


def test_a_formula_is_followed_through_other_fields_and_shown_as_written():
    uses = Use("TOTAL", type=FlowType.TRANSFORMATION), Use("vip", (USERS,), FlowType.CONDITIONAL)
    found = script(
        Field("Share", uses, "IF [vip] THEN [Total] / 2 END", line=9),
        Field("Total", (Use("Amount", type=FlowType.AGGREGATION),), "SUM([Amount])"),
        copy("Amount", ORDERS, "amount"),
        Field("One", formula="1"),
    )
    assert Read([found]).flows == {
        "shop.public.orders.amount > Sales.Amount IDENTITY",
        "shop.public.orders.amount > Sales.Total AGGREGATION",
        "shop.public.orders.amount > Sales.Share AGGREGATION",
        "shop.crm.users.vip > Sales.Share CONDITIONAL",
    }
    shown = {(x.expression, x.line) for x in flows_of(found) if x.target_column == "Share"}
    assert shown == {("IF [vip] THEN [Total] / 2 END", 9)}
    assert Read([found]).gaps == []


def test_filters_joins_and_unused_relations():
    keys = Use("user_id", (ORDERS,), FlowType.JOIN), Use("id", (USERS,), FlowType.JOIN)
    influences = Influence(keys, "user_id = id"), Influence((Use("Day", type=FlowType.FILTER),))
    read = Read(
        [script(copy("Day", ORDERS), influences=influences, relations=(File("s3://b/x.csv"),))]
    )
    assert read.influences == {
        "shop.public.orders.user_id > Sales JOIN",
        "shop.crm.users.id > Sales JOIN",
        "shop.public.orders.Day > Sales FILTER",
    }
    assert "s3://b/x.csv > Sales" in read.edges


def test_each_query_is_read_in_its_own_dialect_with_its_own_defaults():
    server = connection_to("sqlserver", "tcp:SQL1,1444", database="Erp")
    first = Query(
        server,
        "SELECT TOP 5 [a b] * 2 AS x INTO #t FROM Lines WHERE k = 'it''s';\nSELECT * FROM #t",
    )
    second = Query(connection_to("bigquery"), "SELECT * FROM `p.d.t`")
    read = Read([script(copy("x", first), copy("y", second))])
    assert read.flows == {
        "Erp.dbo.Lines.a b > Sales.x TRANSFORMATION",
        "p.d.t.y > Sales.y IDENTITY",
    }
    assert read.influences == {"Erp.dbo.Lines.k > Sales FILTER"}
    assert (set(read.connections), read.gaps) == ({"mssql://sql1:1444", "bigquery"}, [])


def test_steps_and_queries_read_their_inputs():
    step = Query(
        None,
        f'SELECT * EXCLUDE (a), a + 1 AS "B c" FROM {input_name(0)}',
        (ORDERS,),
        4,
        "Table.AddColumn",
    )
    query = Query(SHOP, f'SELECT max("B c") AS top, d FROM {input_name(0)}', (step,))
    found = script(copy("top", query), copy("d", query), copy("B c", step))
    assert Read([found]).flows == {
        "shop.public.orders.a > Sales.top AGGREGATION",
        "shop.public.orders.a > Sales.B c TRANSFORMATION",
        "shop.public.orders.d > Sales.d IDENTITY",
    }
    assert ("Table.AddColumn", 4) in {(x.expression, x.line) for x in flows_of(found)}


def test_a_flow_in_a_query_has_its_line():
    query = Query(SHOP, "SELECT a,\n  lower(b) AS b\nFROM t", line=20, spans_lines=True)
    assert [(x.expression, x.line) for x in flows_of(script(copy("b", query)))] == [
        ("LOWER(b)", 21)
    ]


def test_either_of_two_queries_gives_its_columns_by_name():
    query = Query(SHOP, "SELECT a, b FROM s.t; SELECT b, a FROM s.u")
    read = Read([script(copy("a", query), copy("c", query))])
    assert read.flows == {"shop.s.t.a > Sales.a IDENTITY", "shop.s.u.a > Sales.a IDENTITY"}
    assert read.gaps == ["c is not a column of its query."]


def test_a_system_view_is_a_source():
    query = Query(connection_to("redshift", "r", database="dev"), "SELECT userid FROM stl_query")
    view = Table(SHOP, ("information_schema", "tables"))
    edges = Read([script(copy("userid", query), copy("table_name", view))]).edges
    assert edges == {"stl_query > Sales", "shop.information_schema.tables > Sales"}


def test_a_column_of_several_tables_is_a_gap_until_their_columns_are_known():
    found = script(Field("Name", (Use("name", (ORDERS, USERS)),)))
    assert Read([found]).flows == set()
    assert "name" in Read([found]).gaps[0]
    known = Read([found], {"shop.public.orders": ["id"], "shop.crm.users": ["name"]})
    assert (known.flows, known.gaps) == ({"shop.crm.users.name > Sales.Name IDENTITY"}, [])


def test_a_gap_about_a_missing_column_names_its_table():
    read = Read([script(copy("gone", ORDERS))], {"shop.public.orders": ["id"]})
    assert read.gaps == ["gone is not a column of the table orders."]


@pytest.mark.parametrize("sql", ["SELECT FROM WHERE (", "EXEC report", "SET x = 1", ""])
def test_sql_that_gives_no_rows_is_a_gap(sql):
    read = Read([script(copy("a", Query(SHOP, sql)), copy("b", ORDERS))])
    assert read.flows == {"shop.public.orders.b > Sales.b IDENTITY"}
    assert read.gaps


def test_a_circle_and_a_missing_field_are_gaps():
    found = script(Field("A", (Use("B"), Use("x", (ORDERS,)))), Field("B", (Use("A"), Use("Gone"))))
    assert {x.partition(" > ")[2] for x in Read([found]).flows} == {
        "Sales.A IDENTITY",
        "Sales.B IDENTITY",
    }
    assert [x.kind for x in found.gaps] == ["unknown_column", "unsupported"]


@pytest.mark.parametrize(
    "name", ['a"b', "a.b", "it's", "-- x", "a; DROP TABLE t", "${x}", "日 本", "/* a"]
)
def test_names_stay_text(name):
    read = Read([script(Field(name, (Use(name, (Table(SHOP, ("s", "t")),)),), name))])
    assert (read.flows, read.gaps) == ({f"shop.s.t.{name} > Sales.{name} IDENTITY"}, [])


def test_a_dashboard_has_a_column_for_each_field_with_its_charts():
    sales, stock = Sibling(NAME), Sibling(("Book", "Data sources", "Stock"))
    only = Influence((Use("Region", (sales,), FlowType.FILTER),), "Region")
    charts = (
        Chart("Trend", (copy("Total", sales), copy("Day", sales)), (only,)),
        Chart("Map", (copy("Total", sales), copy("Day", stock))),
    )
    found = script_of(
        Tool.TABLEAU, Dashboard(("Book", "Dashboards", "Home"), "a.twb", charts), Settings()
    )
    assert {x.name: x.description for x in found.makes.columns} == {
        "Total": "In the charts Trend, Map.",
        "Day (Sales)": "In the chart Trend.",
        "Day (Stock)": "In the chart Map.",
    }
    assert {(x.source_column, x.expression) for x in flows_of(found)} == {
        ("Total", "Charts Trend, Map: Total"),
        ("Day", "Chart Trend: Day"),
        ("Day", "Chart Map: Day"),
        ("Region", "Chart Trend: Region"),
    }


@pytest.mark.parametrize(
    ("given", "address"),
    [
        (("postgres", "ana:hunter2@DB.example"), "postgres://db.example:5432"),
        (("snowflake", "https://Org-Acct.snowflakecomputing.com/", 443), "snowflake://org-acct"),
        (
            ("redshift", "dw.c0a1.eu-west-1.redshift.amazonaws.com:5440"),
            "redshift://dw.eu-west-1:5440",
        ),
        (
            ("sqlserver", "x.datawarehouse.fabric.microsoft.com"),
            "fabric-warehouse://x.datawarehouse.fabric.microsoft.com",
        ),
        (("mysql+pymysql", "[::1]", "3307"), "mysql://[::1]:3307"),
        (("postgres", ""), None),
    ],
)
def test_addresses(given, address):
    assert connection_to(*given).address == address


def test_a_connections_own_settings_overrule_the_file_and_others_only_fill_in():
    own = {SHOP.name: ConnectionSettings("postgresql://prod:5432", default_catalog="dw")}
    settings = Settings("snowflake", "snowflake://a", default_schema="s", connections=own)
    found = configured(SHOP, settings)
    assert (found.namespace, found.dialect, found.database, found.schema) == (
        "postgres://prod:5432",
        "postgres",
        "dw",
        None,
    )
    found = configured(connection_to(None, name="main"), settings)
    assert (found.namespace, found.dialect, found.schema) == ("snowflake://a", "snowflake", "s")


def test_files_of_one_name_stay_apart():
    wanted = {"a/S.twb": "S", "a/S.twbx": "S", "b/s.twb": "s", "T.twb": "T"}
    assert list(distinct_names(wanted).values()) == ["S (a/S.twb)", "S (a/S.twbx)", "s (b)", "T"]
