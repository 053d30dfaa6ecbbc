"""Names in SQL that lie in another system."""

import pytest


def sources(api, name):
    graph = api.get("graph", anchor=name, upstream=1, downstream=0)
    found = (x for x in graph["nodes"] if x["id"] != graph["anchor"] and "source" in x)
    return sorted((x["source"]["name"], x["name"]) for x in found)


@pytest.mark.parametrize(
    ("dialect", "source", "expected"),
    [
        ("tsql", "ERP.Sales.dbo.Orders", ("reference:erp", "sales.dbo.orders")),
        ("tsql", "[erp]. [Sales]..[Orders]", ("reference:erp", "sales.dbo.orders")),
        ("oracle", "hr.orders@erp.example.com", ("reference:ERP.EXAMPLE.COM", "HR.ORDERS")),
        (
            "tsql",
            "OPENQUERY(ERP, 'SELECT id FROM HR.Orders') orders",
            ("reference:erp", "hr.orders"),
        ),
        (
            "postgres",
            "dblink('erp', 'SELECT id FROM s.t') AS orders (id int)",
            ("reference:erp", "s.t"),
        ),
        ("oracle", "orders@erp", ("reference:ERP", "ORDERS")),
        ("oracle", 'hr."Orders"@erp', ("reference:ERP", "HR.Orders")),
    ],
)
@pytest.mark.parametrize("namespace", [None, "warehouse"])
def test_a_name_behind_a_link_is_a_reference_asset(api, dialect, source, expected, namespace):
    defaults = {"default_catalog": "dw", "default_schema": "s", "namespace": namespace}
    api.sql(f"CREATE VIEW v AS SELECT orders.id FROM {source}", dialect=dialect, **defaults)

    assert sources(api, "dw.s.v") == [expected]
    assert api.flows("dw.s.v") == [f"{expected[1]}.id > id IDENTITY"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ("reference:crm", "sales.leads")),
        ("OPTIONS (filename '/in/l.csv')", ("file", "file:///in/l.csv")),
    ],
)
def test_a_foreign_table_is_fed_by_what_it_stands_for(api, options, expected):
    api.sql(
        f"CREATE FOREIGN TABLE dw.Sales.Leads (id int) SERVER CRM {options}", dialect="postgres"
    )

    assert sources(api, "dw.sales.leads") == [expected]
    assert api.flows("dw.sales.leads") == [f"{expected[1]}.id > id IDENTITY"]


@pytest.mark.parametrize(
    "arguments", ["'host=erp password=x', 'SELECT id FROM t'", "'erp', text", "'erp', 'FROM ) ('"]
)
def test_a_remote_query_that_cannot_be_followed_is_a_gap(api, arguments):
    sql = f"CREATE VIEW v AS SELECT id FROM dblink({arguments}) AS t (id int)"

    assert [gap["kind"] for gap in api.sql(sql, dialect="postgres")["gaps"]] == ["dynamic_sql"]
    assert api.upstream("v") == {}


def test_a_real_dataset_wins_over_a_reference_asset(api):
    api.sql("CREATE VIEW dw.s.linked AS SELECT id FROM erp.sales.dbo.orders", dialect="tsql")
    api.sql("CREATE VIEW dw.s.early AS SELECT id FROM sales.dbo.orders")
    assert sources(api, "dw.s.early") == [("reference:erp", "sales.dbo.orders")]

    api.sql("CREATE TABLE sales.dbo.orders (id int)", namespace="mssql://erp:1433")
    api.sql("CREATE VIEW dw.s.late AS SELECT id FROM sales.dbo.orders")

    real = [("mssql://erp:1433", "sales.dbo.orders")]
    assert sources(api, "dw.s.early") == sources(api, "dw.s.late") == real
    assert sources(api, "dw.s.linked") == [("reference:erp", "sales.dbo.orders")]


def test_a_table_that_sql_makes_is_no_reference_asset(api):
    api.sql("CREATE VIEW dw.s.linked AS SELECT id FROM hr.staff@erp", dialect="oracle")

    answer = api.sql("CREATE TABLE hr.staff AS SELECT id FROM hr.staff@erp", dialect="oracle")

    (made,) = answer["writes"]
    assert made["source"]["name"] == "default"
    assert sources(api, made["id"]) == [("reference:ERP", "HR.STAFF")]
