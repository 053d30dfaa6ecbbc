"""Where a BI file's tables land, and what the questions then say of its dashboards."""

import msgspec
import pytest

from catalog.facts import FlowType
from catalog.readers.bi.connections import connection_to
from catalog.readers.bi.model import (
    Chart,
    Dashboard,
    DataSource,
    Field,
    Influence,
    Query,
    Sibling,
    Table,
    Tool,
    Use,
)
from catalog.readers.bi.scripts import script_of
from catalog.readers.repo.model import ConnectionSettings, Settings
from catalog.runtime import background_tasks
from tests.support.events import dataset, event

SHOP = connection_to("postgres", "db", database="shop")
SALES, HOME = ("Book", "Data sources", "Web sales"), ("Book", "Dashboards", "Home page")
SOURCE, PAGE = ".".join(SALES), ".".join(HOME)
ORDERS = "CREATE TABLE {} (amount int, region text, note text)"


def book(relation):
    fields = (
        Field("Amount", (Use("amount", (relation,)),)),
        Field("Region", (Use("region", (relation,)),)),
        Field("Total v1.2", (Use("Amount", type=FlowType.AGGREGATION),), "SUM([Amount])"),
    )
    shown = Field("Total v1.2", (Use("Total v1.2", (Sibling(SALES),)),))
    only = Influence((Use("Region", (Sibling(SALES),), FlowType.FILTER),), "Region")
    charts = Chart("Trend", (shown,)), Chart("North", (), (only,))
    return DataSource(SALES, "a.twb", fields), Dashboard(HOME, "a.twb", charts)


def send(api, datasets, sql=(), repository="bi", **settings):
    scripts = [
        msgspec.to_builtins(script_of(Tool.TABLEAU, x, Settings(**settings))) for x in datasets
    ]
    scripts += ({"file": f"z{index}.sql", "sql": text} for index, text in enumerate(sql))
    body = {"repository": repository, "workspace": repository, "scripts": scripts, "covers": ["."]}
    task = api.call("POST", "repositories/import", body, 202)
    background_tasks.run_waiting()
    task = api.get(f"background-tasks/{task['id']}")
    assert task["error"] is None
    assert [x["refused"] for x in task["result"]["scripts"] if x["refused"]] == []
    return task["result"]


def tables(api):
    rows = api.get("impact", anchor=SOURCE, direction="upstream")["results"]
    return {f"{x['namespace']} {x['name']}" for x in rows if x["kind"] != "process"}


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("known", "landed"),
    [
        ([], "reference:postgres://db:5432 shop.public.orders"),
        (["postgres://db:5432 shop.public.orders", "postgres://x:5432 shop.public.orders"], 0),
        (["postgres://db shop.public.orders"], 0),
        (["postgres://prod:5432 shop.public.orders"], 0),
        (["default public.orders"], 0),
        (["kafka://a:9092 shop.public.orders"], "reference:postgres://db:5432 shop.public.orders"),
        (["default orders"], "reference:postgres://db:5432 shop.public.orders"),
        (["snowflake://a SHOP.PUBLIC.ORDERS"], "reference:postgres://db:5432 shop.public.orders"),
        (
            ["postgres://x:5432 other.public.orders"],
            "reference:postgres://db:5432 shop.public.orders",
        ),
    ],
)
def test_a_table_lands_by_address_or_single_match_in_any_order(api, known, landed, is_first):
    if is_first:
        send(api, book(Table(SHOP, ("orders",))))
    for namespace, name in map(str.split, known):
        api.sql(ORDERS.format(name), namespace=None if namespace == "default" else namespace)
    if not is_first:
        send(api, book(Table(SHOP, ("orders",))))
    assert tables(api) == {landed or known[0]}


def test_another_address_is_an_assumption_and_two_matches_are_none(api):
    api.sql(ORDERS.format("shop.public.orders"), namespace="postgres://a:5432")
    send(api, book(Table(SHOP, ("orders",))))
    assert [x["kind"] for x in api.get("impact", anchor=PAGE)["gaps"]] == ["assumption"]
    api.sql(ORDERS.format("shop.public.orders"), namespace="postgres://b:5432")
    assert tables(api) == {"postgres://a:5432 shop.public.orders"}
    assert not api.get("impact", anchor=PAGE)["complete"]


def test_a_mapping_decides(api):
    api.sql(ORDERS.format("shop.public.orders"), namespace="postgres://db:5432")
    own = {SHOP.name: ConnectionSettings("postgres://prod:5432", default_catalog="dw")}
    send(api, book(Query(SHOP, "SELECT * FROM Orders")), connections=own)
    assert tables(api) == {"postgres://prod:5432 dw.public.orders"}


def test_one_word_means_a_table_of_the_same_import_only(api):
    bare = Table(connection_to(None, name="main"), ("orders",))
    api.sql(ORDERS.format("dw.sales.orders"))
    send(api, book(bare))
    assert tables(api) == {"reference:main orders"}
    send(api, book(bare), [ORDERS.format("crm.orders")])
    assert tables(api) == {"default crm.orders"}


def test_questions_reach_the_chart(api):
    send(api, book(Query(SHOP, "SELECT * FROM orders")), [ORDERS.format("shop.public.orders")])
    rows = api.get("impact", anchor="shop.public.orders", column="amount")["results"]
    assert [(x["name"], x["kind"], x["column"], x.get("charts")) for x in rows] == [
        (SOURCE, "view", "Amount", None),
        (SOURCE, "view", "Total v1.2", None),
        (PAGE, "dashboard", "Total v1.2", ["Trend"]),
    ]
    assert api.dataset(SOURCE)["columns"][2]["formula"] == "SUM([Amount])"
    (code,) = api.get("code", anchor=SOURCE, column="Total v1.2")["listings"]
    lit = code["excerpts"][0]["lines"][code["flows"][0]["first_line"] - 1]
    assert (code["file"], code["form"], lit) == ("a.twb", "formulas", "Total v1.2 = SUM([Amount])")
    uses = api.get("unused/columns", anchor="shop.public.orders")["results"]
    assert [(x["column"], len(x["dashboards"]), x["is_sure"]) for x in uses] == [
        ("amount", 1, True),
        ("region", 1, True),
        ("note", 0, True),
    ]
    assert api.dataset("Home page")["label"] == "Home page"

    def dropping(column):
        files = {"m.sql": f"ALTER TABLE shop.public.orders DROP COLUMN {column}"}
        answer = api.call("POST", "preflight", {"files": files})
        assert answer["complete"]
        return {(x["name"], x["column"], x["expression"]) for x in answer["breaking"]}

    assert dropping("amount") == {
        (SOURCE, "Amount", None),
        (SOURCE, "Total v1.2", "SUM([Amount])"),
        (PAGE, "Total v1.2", "Chart Trend: Total v1.2"),
    }
    assert (PAGE, "Region", "Chart North: Region") in dropping("region")
    assert dropping("note") == set()


def test_a_table_that_a_connection_may_mean_gets_no_all_clear_until_that_is_assigned(api):
    api.sql(ORDERS.format("dw.sales.orders"))
    datasets = book(Table(SHOP, ("orders",)))
    assert send(api, datasets)["connections"] == [
        {"connection": SHOP.name, "source": f"reference:{SHOP.name}", "tables": 1, "unassigned": 1}
    ]
    drop = {"files": {"m.sql": "ALTER TABLE dw.sales.orders DROP COLUMN amount"}}
    for answer in (
        api.get("impact", anchor="dw.sales.orders"),
        api.call("POST", "preflight", drop),
    ):
        assert [x["kind"] for x in answer["gaps"]] == ["unassigned_connection"]
    assert api.get("impact", anchor=PAGE)["complete"]

    (connection,) = api.rows("connections")
    target = {"target": "schema:dw.sales"}
    api.call("POST", f"connections/{connection['id']}/assignments", target, 201)
    assert api.get("impact", anchor="dw.sales.orders")["complete"]
    assert PAGE in {x["name"] for x in api.call("POST", "preflight", drop)["breaking"]}
    assert send(api, datasets)["connections"][0]["unassigned"] == 0


def test_tags_and_failures_reach_the_dashboard(api):
    send(api, book(Table(SHOP, ("orders",))), [ORDERS.format("shop.public.orders")])
    tagged = {"dataset": api.id_of("shop.public.orders"), "column": "amount", "tag": "pii"}
    api.call("POST", "tags", tagged, 201)
    assert PAGE in str(api.get("tags/report", tag="pii"))
    api.send(event("load", [], [dataset("shop.public.orders", namespace="default")], "FAIL"))
    assert PAGE in {x["dataset"]["name"] for x in api.get("failures")["stale"]}


def test_a_formula_is_shown_only_to_those_who_may_see_its_sources(api, new_user):
    send(api, book(Table(SHOP, ("orders",))), [ORDERS.format("shop.public.orders")])
    outsider, insider = new_user("BROWSE Book"), new_user("BROWSE Book", "BROWSE shop")
    assert "formula" not in outsider.dataset(SOURCE)["columns"][2]
    assert "formula" in insider.dataset(SOURCE)["columns"][2]


def test_a_dashboard_that_is_gone_is_retired(api):
    source, page = book(Table(SHOP, ("orders",)))
    send(api, [source, page])
    assert PAGE in api.listed()
    send(api, [source])
    assert PAGE not in api.listed()
    assert api.downstream(SOURCE) == {}
