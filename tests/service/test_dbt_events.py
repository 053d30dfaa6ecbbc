"""A manifest beside dbt-ol's events. tests/engines/dbt has the real ones."""

import pytest

from tests.support.dbt import catalog, documented, model, record, source
from tests.support.events import WAREHOUSE, dataset, event, job_type

ORDERS = source("a_orders", identifier="orders")
TOTALS = model("Totals", "select id, amount from dw.raw.orders", ORDERS)
REAL = catalog((ORDERS, "id amount"), (TOTALS, "id amount"))
JOB = "dw.marts.shop.Totals.build.run"


def node(name, materialized, columns=None):
    return dataset(name, columns, dbt_model={"config": {"materialized": materialized}})


def run(inputs="dw.raw.a_orders", columns=None, **more):
    outputs = [node("dw.marts.Totals", "table", columns)]
    kind = job_type("MODEL") | {"integration": "DBT"}
    return event(JOB, inputs, outputs, workspace="dbt", jobType=kind, **more)


def jobs(api):
    return [x["name"] for x in api.dataset('dw.marts."Totals"')["written_by"]]


@pytest.mark.parametrize("events_first", [True, False])
def test_either_order_gives_the_tables_their_true_names(api, events_first):
    steps = [lambda: api.send(run()), lambda: record(api, ORDERS, TOTALS, catalog=REAL)]
    for step in steps if events_first else reversed(steps):
        step()
    assert api.listed() == ["dw.marts.Totals", "dw.raw.orders"]
    assert api.downstream("dw.raw.a_orders") == {"dw.marts.Totals": 1}


def test_a_model_joins_the_job_that_runs_it(api):
    record(api, ORDERS, TOTALS)
    assert jobs(api) == ["dw.marts.shop.Totals"]
    api.send(run())
    assert record(api, ORDERS, TOTALS)["retired"] == []
    assert jobs(api) == [JOB]
    assert api.process("dbt-run-shop")["task_count"] == 0


@pytest.mark.parametrize("workspace", ["dbt", "builds"])
def test_the_first_run_of_a_model_takes_over_its_process(api, workspace):
    plain = model("plain", "select id from dw.raw.orders", ORDERS)
    record(api, ORDERS, plain)
    before = api.process("dw.marts.shop.plain")["id"]
    kind = job_type("MODEL") | {"integration": "DBT"}
    name = "dw.marts.shop.plain.build.run"
    api.send(event(name, "dw.raw.orders", "dw.marts.plain", workspace=workspace, jobType=kind))
    for _ in ("after the run", "after the next import"):
        (process,) = api.dataset("dw.marts.plain")["written_by"]
        assert (process["id"], process["name"]) == (before, name)
        assert process["latest_run"]["state"] == "succeeded"
        assert api.flows("dw.marts.plain") == ["dw.raw.orders.id > id IDENTITY"]
        assert record(api, ORDERS, plain)["retired"] == []
    assert record(api, ORDERS)["retired"] == ["dw.marts.plain"]


def test_a_run_in_another_warehouse_leaves_the_model_alone(api):
    record(api, ORDERS, TOTALS, namespace="postgres://other:5432")
    api.send(run())
    assert api.process("dw.marts.shop.Totals")["latest_run"] is None


def test_a_model_is_one_process_as_soon_as_it_has_run(api):
    record(api, ORDERS, TOTALS)
    api.send(run())
    assert jobs(api) == [JOB]


def test_a_removed_model_is_retired_though_events_spoke_of_it(api):
    api.send(run())
    record(api, ORDERS, TOTALS)
    record(api, ORDERS)
    assert api.listed() == ["dw.raw.orders"]
    assert api.downstream("dw.raw.orders") == {}


@pytest.mark.parametrize("table_first", [True, False])
def test_a_table_that_really_has_the_name_of_a_source_stays_apart(api, table_first):
    if not table_first:
        record(api, ORDERS)
    api.sql("CREATE TABLE dw.raw.a_orders (old int)", namespace=WAREHOUSE)
    record(api, ORDERS, catalog=REAL)
    assert api.columns("dw.raw.a_orders") == ["old"]
    assert api.columns("dw.raw.orders") == ["id", "amount"]


def test_an_ephemeral_model_is_no_table_and_what_it_reads_is_in_the_warehouse(api):
    sql = {"query": "with e as (select id from dw.raw.orders) select id from e"}
    api.send(run([node("dw.marts.e", "ephemeral")], sql=sql))
    found = {x["name"]: x["source"]["name"] for x in api.rows("datasets")}
    assert found == {"dw.marts.totals": WAREHOUSE, "dw.raw.orders": WAREHOUSE}


@pytest.mark.parametrize("columns", ["amount", "id:integer amount:integer"])
def test_a_later_event_leaves_the_columns_and_their_descriptions(api, columns):
    record(api, ORDERS, TOTALS | {"columns": documented(id="Its number.")}, catalog=REAL)
    api.send(run(columns=columns, time="2999-01-01T00:00:00Z"))
    found = api.dataset('dw.marts."Totals"', as_of="2999-02-01")["columns"]
    assert [(x["name"], x["description"]) for x in found] == [
        ("id", "Its number."),
        ("amount", None),
    ]


def test_a_star_waits_for_more_than_the_documented_columns(api):
    api.send(run([dataset("dw.raw.orders", "id")], sql={"query": "select * from dw.raw.orders"}))
    gaps = api.get("impact", anchor="dw.raw.orders")["gaps"]
    assert [gap["kind"] for gap in gaps] == ["unresolved_star"]
    record(api, ORDERS, catalog=REAL)
    assert api.downstream("dw.raw.orders", column="amount") == {"dw.marts.totals.amount": 1}
