import json

import pytest

from tests.support.bi import Read
from tests.support.folders import find
from tests.support.superset import ORDERS, chart, dashboard, dataset, simple, sql

SUM = {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "amount"}}
ANY_TIME = simple("day", "TEMPORAL_RANGE", comparator="No filter")


def read(files):
    found = find(ORDERS | files)
    assert found.failed == {}
    return Read(found.scripts)


def used(found, name):
    """The fields that it shows, and those that decide its rows."""
    shown = {x.partition(" >")[0] for x in found.flows if f"> {name}." in x}
    rows = {x.partition(" >")[0] for x in found.influences if x.endswith(f"> {name} FILTER")}
    return tuple(" ".join(sorted(x.removeprefix("orders.") for x in y)) for y in (shown, rows))


@pytest.mark.parametrize(
    ("type", "params", "shown", "rows"),
    [
        ("pie", {"groupby": ["region"], "metric": "revenue"}, "region revenue", ""),
        ("pie", {"metric": SUM, "adhoc_filters": [simple("status"), ANY_TIME]}, "amount", "status"),
        ("pie", {"adhoc_filters": [sql("lower(status) = 'x'", clause="WHERE")]}, "", "status"),
        ("pie", {"adhoc_filters": [simple("revenue", ">", clause="HAVING")]}, "", "revenue"),
        ("pie", {"granularity_sqla": "day", "time_range": "No filter"}, "", ""),
        ("pie", {"granularity_sqla": "day", "time_range": "Last week"}, "", "day"),
        ("line", {"granularity_sqla": "day", "where": "amount > 1"}, "day", "amount"),
        ("echarts_area", {"x_axis": sql("day"), "series_limit_metric": SUM}, "day", "amount"),
        ("big_number_total", {"metric": SUM, "entity": "gone", "groupby": ["day"]}, "amount", ""),
        (
            "table",
            {"query_mode": "raw", "all_columns": ["day"], "metrics": ["revenue"]}
            | {"order_by_cols": ['["status", false]']},
            "day",
            "status",
        ),
        (
            "table",
            {"query_mode": "aggregate", "all_columns": ["day"], "metrics": [SUM]},
            "amount",
            "",
        ),
        (
            "pivot_table_v2",
            {"groupbyRows": ["day"], "groupbyColumns": ["region"]},
            "day region",
            "",
        ),
        (
            "mixed_timeseries",
            {"metrics_b": [SUM], "adhoc_filters_b": [simple("day")]},
            "amount",
            "day",
        ),
        ("tree_chart", {"id": "region", "parent": "status"}, "region status", ""),
        (
            "deck_scatter",
            {"spatial": {"type": "geohash", "geohashCol": "region", "latCol": "day"}}
            | {
                "point_radius_fixed": {"type": "metric", "value": "revenue"},
                "point_radius": "Auto",
            },
            "region revenue",
            "",
        ),
    ],
)
def test_settings(type, params, shown, rows):
    found = read(chart("C", type=type, **params))
    assert (used(found, "C"), found.gaps) == ((shown, rows), [])
    assert "orders > C" in found.edges


def test_a_charts_own_sql_is_a_field_with_a_formula():
    found = read(chart("C", metrics=[sql("SUM(amount) / COUNT(day)", "Mean"), sql("SUM(", "Odd")]))
    assert {x for x in found.flows if "> C" in x} == {
        "orders.amount > C.Mean AGGREGATION",
        "orders.day > C.Mean AGGREGATION",
    }
    assert found.columns["C"]["Mean"].formula == "SUM(amount) / COUNT(day)"
    assert found.scripts[-1].makes.parts[1:] == ("Charts", "C")
    assert [x.partition(":")[0] for x in found.gaps] == ["The chart C's SQL Odd is not understood"]


def test_a_metric_and_a_column_of_one_name_stay_apart():
    files = dataset("t", "n", {"n": "SUM(m)"}) | chart("A", "t", metric="n")
    found = read(files | chart("B", "t", groupby=["n"]))
    assert (used(found, "A")[0], used(found, "B")[0]) == ("t.n (metric)", "t.n")


def test_a_plugins_chart_is_read_from_its_query_or_else_by_assumption():
    params = {"left": "region", "theme": "dark", "heights": [SUM]}
    found = read(chart("C", type="acme", **params))
    assert used(found, "C") == ("amount region", "")
    assert "of the type acme" in found.gaps[0]
    query = {"columns": ["day"], "metrics": ["revenue"], "filters": [{"col": "status"}]}
    found = read(chart("C", type="acme", context=json.dumps({"queries": [query]}), **params))
    assert (used(found, "C"), found.gaps) == (("day revenue", "status"), [])


def test_a_dashboard_has_its_charts_and_only_other_charts_stand_alone():
    files = chart("A", metric="revenue") | chart("A", uuid="second", metric="revenue")
    found = read(files | chart("Lone", groupby=["day"]) | dashboard("D", "A", "second"))
    assert found.columns["D"]["revenue"].charts == ("A (a)", "A (second)")
    assert set(found.columns) == {"orders", "D", "Lone"}


@pytest.mark.parametrize(
    ("scope", "rows"),
    [
        ({"rootPath": ["ROOT_ID"], "excluded": []}, "places.region region"),
        ({"rootPath": ["ROOT_ID"], "excluded": [1]}, "places.region"),
        ({"rootPath": ["TAB-1"]}, "places.region region"),
        ({"rootPath": ["TAB-2"]}, "places.region"),
    ],
)
def test_a_native_filter_reaches_the_column_of_its_name_in_its_scope(scope, rows):
    targets = [{"column": {"name": "region"}, "datasetUuid": "places"}]
    files = dataset("places", "region") | dataset("other", "x") | chart("A") | chart("B", "other")
    found = read(files | dashboard("D", "A", "B", filters=[{"targets": targets, "scope": scope}]))
    assert (used(found, "D")[1], found.gaps) == (rows, [])


def test_a_time_filter_reaches_a_charts_time_column():
    filters = [{"filterType": "filter_time", "targets": [{}]}]
    found = read(chart("A", adhoc_filters=[ANY_TIME]) | dashboard("D", "A", filters=filters))
    assert used(found, "D") == ("", "day")


def test_what_is_missing_is_a_gap_and_costs_nothing_else():
    filters = [{"name": "F", "targets": [{"column": {"name": "day"}, "datasetUuid": "gone"}]}]
    files = chart("A", groupby=["region", "typo"]) | chart("B", "gone", groupby=["x"])
    files |= chart("L", type="deck_multi", deck_slices=[4])
    found = read(files | dashboard("D", "A", "B", "C", "L", filters=filters))
    assert used(found, "D") == ("region", "day")
    assert found.edges == {"shop.public.orders > orders", "orders > D"}
    assert found.gaps == [
        "The chart C is missing.",
        "The chart B reads a dataset that is missing (gone).",
        "The chart L has other charts as layers, which are not followed.",
        "The filter F takes its values from a dataset that is missing.",
        "typo is not a column of the table orders.",
    ]
