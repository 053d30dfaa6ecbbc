"""Column lineage for events that have SQL and none of their own."""

from itertools import permutations

import pytest

from catalog.models import Edge, Statement
from tests.support.events import at, dataset, dataset_event, event, job_type, parent, symlink

INSERT = {"query": "INSERT INTO daily (total) SELECT sum(amount) FROM s.orders"}
FLOWS = ["dw.s.orders.amount > total AGGREGATION"]


@pytest.mark.parametrize("kind", ["COMPLETE", "START", None])
def test_short_names_mean_the_events_own_datasets(api, kind):
    api.send(event("j", "dw.s.orders", "dw.s.daily", kind, sql=INSERT))
    assert (api.flows("dw.s.daily"), api.listed()) == (FLOWS, ["dw.s.daily", "dw.s.orders"])


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_sql_datasets_and_schemas_may_arrive_apart_in_any_order(api, order):
    star = {"query": "INSERT INTO daily SELECT * FROM orders"}
    events = [
        event("j", kind="START", run=1, sql=star),
        event("j", "dw.s.orders", [dataset("dw.s.daily", "total:int")], time=at(1), run=1),
        dataset_event(dataset("dw.s.orders", "amount:int"), at(days=1)),
    ]
    api.send(*(events[index] for index in order))
    assert api.flows("dw.s.daily", as_of=at(1)) == ["dw.s.orders.amount > total IDENTITY"]
    assert api.listed() == ["dw.s.daily", "dw.s.orders"]
    assert api.get("impact", anchor="dw.s.daily")["gaps"] == []


def test_the_events_own_column_lineage_stands(api):
    own = dataset("dw.s.daily", flows={"total": "dw.s.orders.net"})
    api.send(
        event("j", "dw.s.orders", "dw.s.daily", "START", run=1, sql=INSERT),
        event("j", "dw.s.orders", [own], time=at(1), run=1),
    )
    assert api.flows("dw.s.daily") == ["dw.s.orders.net > total IDENTITY"]


def test_a_bare_select_explains_the_only_output(api):
    select = {"query": "SELECT sum(amount) AS total FROM `dw.s.orders`", "dialect": "bigquery"}
    api.send(event("j", "dw.s.orders", "dw.s.daily", sql=select))
    assert api.flows("dw.s.daily") == FLOWS


def test_a_table_reported_by_its_path_is_found_by_its_name(api):
    path = dataset("orders", namespace="s3://lake", symlinks=symlink("dw.s.orders"))
    api.send(event("j", [path], "dw.s.daily", sql=INSERT))
    assert api.flows("dw.s.daily") == FLOWS


@pytest.mark.parametrize("kind", ["COMPLETE", None])
def test_an_event_with_sql_alone(api, kind):
    api.send(event("j", kind=kind, sql=INSERT))
    assert api.flows("daily") == ["s.orders.amount > total AGGREGATION"]


def test_sql_that_is_not_understood_is_a_gap_and_the_edge_stays(api):
    api.send(event("j", "a", "b", sql={"query": "INSERT INTO b SELECT FROM ((", "dialect": "odd"}))
    answer = api.get("impact", anchor="b")
    assert ([gap["kind"] for gap in answer["gaps"]], api.upstream("b")) == (["syntax"], {"a": 1})


def test_runs_that_differ_in_their_dates_add_no_rows(api):
    def night(day):
        sql = {"query": f"{INSERT['query']} WHERE day = '2026-03-{day + 10}'"}
        return event("j", "dw.s.orders", "dw.s.daily", time=at(days=day), sql=sql)

    api.send(night(0))
    before = list(Statement.objects.values_list("pk")), list(Edge.objects.values_list("pk"))
    api.send(*map(night, range(1, 5)))
    assert (
        list(Statement.objects.values_list("pk")),
        list(Edge.objects.values_list("pk")),
    ) == before


def test_changed_sql_replaces_the_flows(api):
    changed = {"query": INSERT["query"].replace("sum(amount)", "net")}
    api.send(
        event("j", "dw.s.orders", "dw.s.daily", sql=INSERT),
        event("j", "dw.s.orders", "dw.s.daily", time=at(days=1), sql=changed),
    )
    assert api.flows("dw.s.daily") == ["dw.s.orders.net > total IDENTITY"]
    assert api.flows("dw.s.daily", as_of=at(1)) == FLOWS


def test_sparks_sql_adds_no_dataset(api):
    def action(name, inputs, query):
        made = event(name, inputs, "dw.s.daily", sql={"query": query})
        made["run"]["facets"]["processing_engine"] = {"name": "spark", "version": "3.5"}
        return made

    api.send(
        action("create", [], "CREATE TABLE daily AS SELECT * FROM orders"),
        action("insert", "dw.s.orders", "INSERT INTO daily (x) SELECT x FROM temporary_view"),
    )
    assert api.listed() == ["dw.s.daily", "dw.s.orders"]
    gaps = api.get("impact", anchor="dw.s.daily")["gaps"]
    assert [gap["kind"] for gap in gaps] == ["unresolved_name"]


@pytest.mark.parametrize("step", [1, -1])
def test_dbts_statements_explain_their_model_and_leave_no_working_table(api, step):
    statements = [
        "SELECT 1 FROM s.probe",
        "CREATE TABLE dw.s.daily__dbt_tmp AS (SELECT sum(amount) AS total FROM dw.s.orders)",
        "ALTER TABLE dw.s.daily__dbt_tmp RENAME TO daily",
    ]
    inside = {"parent": parent("model", 1), "jobType": job_type("SQL")}
    events = [
        event(f"model.sql.{n}", time=at(n), sql={"query": query}, **inside)
        for n, query in enumerate(statements)
    ]
    events.append(event("model", "dw.s.orders", "dw.s.daily", time=at(9), run=1))
    api.send(*events[::step])
    assert (api.flows("dw.s.daily"), api.listed()) == (FLOWS, ["dw.s.daily", "dw.s.orders"])


def test_a_table_that_only_sql_had_named_gives_way_to_the_real_one(api):
    api.send(event("j", sql=INSERT), event("reader", "daily", "report"))
    assert api.upstream("report") == {"daily": 1, "s.orders": 2}
