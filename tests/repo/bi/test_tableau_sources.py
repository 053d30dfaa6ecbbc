import msgspec
import pytest

from tests.support.bi import Read
from tests.support.folders import find
from tests.support.tableau import (
    SHOP,
    calculation,
    custom_sql,
    records,
    source,
    table,
    workbook,
    zipped,
)

ORDERS = source(table("orders"), {"amount": "orders.amount"})
AMOUNT = {"shop.public.orders.amount > Sales.amount IDENTITY"}
PARAMETERS = (
    "<datasource name='Parameters'><column name='[Parameter 1]' caption='Least' value='5'/>"
    "</datasource>"
)


def read(*sources, tables=None):
    found = find({"bi/Book.twb": workbook("".join(sources))})
    assert not found.failed
    return Read(found.scripts, tables)


def join(left, right, *relations):
    keys = f"<expression op='{left}'/><expression op='{right}'/>"
    clause = f"<clause type='join'><expression op='='>{keys}</expression></clause>"
    return f"<relation type='join'>{clause}{''.join(relations)}</relation>"


def test_a_join_of_two_databases_with_aliases():
    crm = "<connection class='sqlserver' server='erp' dbname='Crm'/>"
    both = join("LOWER([o].[email])", "[u].[Mail]", table("orders", "o"), table("Users", "u", "c1"))
    found = read(source(both, {"id": "o.id", "id (u)": "u.Id"}, connections=(SHOP, crm)))
    assert found.flows == {
        "shop.public.orders.id > Sales.id IDENTITY",
        "Crm.dbo.Users.Id > Sales.id (u) IDENTITY",
    }
    assert found.influences == {
        "shop.public.orders.email > Sales JOIN",
        "Crm.dbo.Users.Mail > Sales JOIN",
    }
    assert set(found.connections) == {"postgres://db:5432", "mssql://erp:1433"}
    assert b"hunter2" not in msgspec.json.encode(found.scripts)


def test_relationships_in_a_file_that_repeats_its_parts_and_has_an_extract():
    tag = "_.fcp.ObjectModelEncapsulateLegacy"
    relations = (
        f"<{tag}.false...relation connection='c0' name='old' table='[old]' type='table'/>"
        f"<{tag}.true...relation type='collection'>{table('a')}{table('b')}</{tag}.true...relation>"
    )
    more = f"""
        <extract enabled='true'><connection class='hyper' dbname='x.hyper'>{table("Extract")}
        {records({"id": "Extract.id"})}</connection><filter column='[day]'/></extract>
        <filter column='[none:id:nk]'/>
        <{tag}.true...object-graph><relationships><relationship><expression op='='>
        <expression op='[id]'/><expression op='[id (b)]'/></expression></relationship>
        </relationships></{tag}.true...object-graph>"""
    found = read(source(relations, {"id": "a.id", "id (b)": "b.id", "day": "b.day"}, more))
    assert found.edges == {"shop.public.a > Sales", "shop.public.b > Sales"}
    assert {x.removeprefix("shop.public.") for x in found.influences} == {
        *("a.id > Sales JOIN", "b.id > Sales JOIN", "a.id > Sales FILTER", "b.day > Sales FILTER")
    }


def test_a_union_a_merge_and_a_pivot():
    union = f"<relation name='U' type='union'>{table('q1')}{table('q2')}</relation>"
    merge = (
        "<relation type='project'><bindings><binding name='[Project].[m]' "
        f"expression='IFNULL([U].[a], 0)'/></bindings>{union}</relation>"
    )
    pivot = (
        "<relation name='Pivot' type='pivot'><tag name='Year'/><groups><group name='v'>"
        f"<field name='[U].[y1]'/></group></groups>{merge}</relation>"
    )
    columns = {"m": "Project.m", "v": "Pivot.v", "Year": "Pivot.Year", "From": "U.Table Name"}
    found = read(source(pivot, columns))
    assert {x.rpartition(" ")[0] for x in found.flows} == {
        f"shop.public.{name}.{flow}"
        for name in ("q1", "q2")
        for flow in ("a > Sales.m", "y1 > Sales.v")
    }
    assert found.gaps == []


@pytest.mark.parametrize(
    ("connection", "name", "expected"),
    [
        ("class='textscan' directory='data' filename='a.csv'", "b#csv", "bi/data/b.csv"),
        (r"class='excel-direct' filename='C:\x\a.xlsx'", "Orders$", "C:/x/a.xlsx"),
        ("class='bigquery' CATALOG='p' EXECCATALOG='pays'", "d].[t", "p.d.t"),
        ("class='bigquery' CATALOG='p'", "other.d].[t", "other.d.t"),
        ("class='snowflake' server='a' dbname='DW' schema='S' service='ROLE'", "T", "DW.S.T"),
        ("class='oracle' server='h' service='orcl'", "S].[T", "orcl.S.T"),
        ("class='aurora' server='h' dbname='d'", "t", "d.t"),
        ("class='genericjdbc' jdbcurl='jdbc:postgresql://u:p@h/d?password=x'", "t", "d.public.t"),
    ],
)
def test_where_a_table_is(connection, name, expected):
    found = read(source(table(name, "t"), {}, connections=[f"<connection {connection}/>"]))
    assert found.edges == {f"{expected} > Sales"}


def test_custom_sql_with_parameters_and_its_lines():
    sql = "SELECT\n a * 2 AS x\nFROM t WHERE b <<<[Parameters].[Parameter 1]>"
    sql += " AND c <<>> <Parameters.Least>"
    found = read(PARAMETERS, source(custom_sql(sql), {"x": "q.x"}))
    assert found.flows == {"shop.public.t.a > Sales.x TRANSFORMATION"}
    assert found.influences == {f"shop.public.t.{x} > Sales FILTER" for x in "bc"}
    (script,) = found.scripts
    lines = dict(zip(script.sql.split("\n"), script.lines, strict=True))
    assert lines["FROM t WHERE b <5 AND c <> 5'"] == 5


@pytest.mark.parametrize("relation", [table("recent", "q"), custom_sql("SELECT x FROM recent")])
def test_a_temporary_table_of_initial_sql_is_seen_through(relation):
    initial = "CREATE TEMP TABLE recent AS SELECT a AS x FROM t WHERE u = [TableauServerUser]"
    connection = SHOP.replace("/>", f" one-time-sql='{initial}'/>")
    found = read(source(relation, {"x": "q.x"}, connections=[connection]))
    assert (found.edges, found.gaps) == ({"shop.public.t > Sales"}, [])
    assert found.flows == {"shop.public.t.a > Sales.x IDENTITY"}


@pytest.mark.parametrize(
    ("relation", "connection", "said"),
    [
        ("<relation name='q' type='stored-proc' stored-proc='[dbo].[go]'/>", SHOP, "dbo.go"),
        (
            table("Extract", "q"),
            "<connection class='hyper' dbname='d/x.hyper'/>",
            "extract x.hyper",
        ),
        ("<relation name='q' type='batch-union'/>", SHOP, "batch-union"),
        ("", SHOP, "names no table"),
    ],
)
def test_what_is_not_known_is_a_gap_and_no_table(relation, connection, said):
    found = read(source(relation, {"x": "q.x"}, connections=[connection]))
    assert (found.edges, list(found.columns["Sales"])) == (set(), ["x"])
    assert [said in x for x in found.gaps] == [True]


def test_calculations_groups_bins_and_sets_go_by_their_captions():
    more = f"""
        <column name='[amount]' caption='Net'/><column name='[left over]'/>
        {calculation("Net (copy)", "SUM([amount]) / [Parameters].[Parameter 1]", "Share")}
        {calculation("c2", "[Net (copy)] - [stock].[n]", "net")}
        <column name='[b]' caption='Size'><calculation class='bin' formula='[amount]'/></column>
        <column name='[g]'><calculation class='categorical-bin' column='[who]'>
          <bin value='"Ana"'/></calculation></column>
        <group name='[Top]'><groupfilter function='order' expression='SUM([amount])'>
          <groupfilter function='member' level='[none:who:nk]' member='"Ana"'/>
        </groupfilter></group>
        <group name='[Action (who)]' user:auto-column='sheet_link'/>"""
    found = read(
        PARAMETERS,
        source(table("t"), {"amount": "t.a", "who": "t.w"}, more),
        source(table("s"), {"n": "s.n"}, name="Stock"),
    )
    assert {name: x.formula for name, x in found.columns["Sales"].items()} == {
        "Net": None,
        "who": None,
        "Share": "SUM([Net]) / [Least]",
        "net (2)": "[Share] - [Stock].[n]",
        "Size": "Bins of [Net]",
        "g": "Groups of [who]",
        "Top": "Set of [Net], [who]",
    }
    assert {x.removeprefix("shop.public.") for x in found.flows if "IDENTITY" not in x} == {
        "t.a > Sales.Share AGGREGATION",
        "t.a > Sales.net (2) AGGREGATION",
        "Stock.n > Sales.net (2) TRANSFORMATION",
        "t.a > Sales.Size TRANSFORMATION",
        "t.w > Sales.g TRANSFORMATION",
        "t.a > Sales.Top CONDITIONAL",
        "t.w > Sales.Top CONDITIONAL",
    }
    assert found.gaps == []


def test_a_column_that_has_gone_is_a_gap_and_no_edge():
    found = read(source(table("t"), {"a": "t.a"}, calculation("c", "[gone] + 1")))
    assert found.flows == {"shop.public.t.a > Sales.a IDENTITY"}
    assert found.gaps == ["gone is used, but is no known column of Sales."]


def test_with_no_records_a_column_is_of_the_table_that_has_it():
    both = join("[a].[k]", "[b].[k]", table("a"), table("b"))
    files = source(both, {}, "<column name='[k (b)]'/>" + calculation("c", "[x]"))
    assert "x" in read(files).gaps[0]
    found = read(files, tables={"shop.public.a": ["k", "x"], "shop.public.b": ["k"]})
    assert {
        "shop.public.b.k > Sales.k (b) IDENTITY",
        "shop.public.a.x > Sales.c IDENTITY",
    } < found.flows


PROXY = f"""<datasource name='sqlproxy.1' caption='Live'><repository-location id='AllSales'/>
    <connection class='sqlproxy' server='tableau' dbname='AllSales'>{table("sqlproxy")}
    {records({"c1": "sqlproxy.c1"})}</connection>{calculation("c1", "[amount] * 2", "Twice")}
    {calculation("own", "SUM([c1])")}</datasource>"""


def test_a_published_source_in_the_folder():
    published = source(
        table("orders"), {"amount": "orders.amount"}, calculation("c1", "[amount] * 2", "Double")
    )
    found = find({"a.twb": workbook(PROXY), "x/All Sales.tdsx": zipped({"a.tds": published})})
    assert [x.makes.parts[1:] for x in found.scripts] == [
        ("Published data sources", "All Sales"),
        ("a", "Data sources", "Live"),
    ]
    assert {x for x in Read(found.scripts).flows if "Live" in x} == {
        "All Sales.Double > Live.Twice IDENTITY",
        "All Sales.Double > Live.own AGGREGATION",
    }


@pytest.mark.parametrize("files", [{}, {"AllSales.tds": "<datasource"}])
def test_a_published_source_that_is_outside_or_damaged(files):
    found = Read(find({"a.twb": workbook(PROXY), **files}).scripts)
    assert found.edges == {"Published data sources.AllSales > Live"}
    assert "Published data sources.AllSales.Twice > Live.Twice IDENTITY" in found.flows
    assert len(found.gaps) == len(files)


def test_a_packaged_workbook_in_any_encoding_and_letter_case():
    members = {"Data/old.twb": "", "Book.TWB": f"\n{workbook(ORDERS)}".encode("utf-16")}
    assert Read(find({"Book.TWBX": zipped(members)}).scripts).flows == AMOUNT


@pytest.mark.parametrize(
    ("name", "content", "said", "line"),
    [
        ("a.twb", "<workbook>\n<a></workbook>", "mismatched tag", 2),
        ("a.twb", "<!DOCTYPE a [<!ENTITY b 'c'>]><workbook>&b;</workbook>", "DOCTYPE", 1),
        ("a.tds", "<html/>", "<html>", None),
        ("a.twbx", b"PK", "zip", None),
        ("a.tdsx", zipped({"x.hyper": ""}), "no .tds", None),
    ],
    ids=range(5),
)
def test_a_bad_file_costs_only_itself(name, content, said, line):
    found = find({name: content, "b.twb": workbook(ORDERS)})
    assert (said in found.failed[name].message, found.failed[name].line) == (True, line)
    assert Read(found.scripts).flows == AMOUNT
