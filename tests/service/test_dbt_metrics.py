"""Semantic models and metrics, between a dbt project's models and its exposures."""

import json

import pytest

from tests.support.dbt import check_out, exposure, manifest, model, project_files, record
from tests.support.folders import find
from tests.support.preflight import Repository

pytestmark = pytest.mark.django_db
SALES, PEOPLE = "sales (semantic model)", "people (semantic model)"
ORDERS = "select id, user_id, amount, tax, is_food, day from {{ source('raw', 'orders') }}"
YAML = """
semantic_models:
  - name: sales
    model: ref('orders')
    defaults: {agg_time_dimension: sold_on}
    entities: [{name: sale, type: primary, expr: id}, {name: user, type: foreign, expr: user_id}]
    dimensions: [{name: sold_on, type: time, expr: day}, {name: is_food, type: categorical}]
    measures:
      - {name: gross, agg: sum, expr: "case when is_food then amount end"}
      - {name: sold, agg: sum, expr: 1, create_metric: true}
  - name: people
    model: ref('users')
    entities: [{name: user, type: primary, expr: id}]
    dimensions: [{name: land, type: categorical, expr: "upper({{ var('place', 'country') }})"}]
metrics:
  - name: revenue
    type: simple
    type_params: {measure: gross}
    filter: "{{ Dimension('user__land') }} = 'NL'"
  - name: mean
    type: ratio
    type_params:
      numerator: revenue
      denominator: {name: sold, filter: ["{{ Dimension('sale__is_food') }}"]}
exposures:
  - {name: board, type: dashboard, depends_on: ["metric('mean')"]}
"""
FILES = project_files(orders=ORDERS, users="select 1 as id, 'a' as country") | {
    "models/metrics.yml": YAML
}


def with_metrics(*lines):
    added = "".join(f"  - {x}\n" for x in lines)
    return FILES | {"models/metrics.yml": YAML.replace("exposures:", f"{added}exposures:")}


def formulas(api, name):
    return {x["name"]: x.get("formula") for x in api.dataset(name)["columns"]}


def test_a_checkout_is_followed_from_a_model_to_an_exposure(api):
    assert check_out(api, FILES) == {}
    assert api.flows(SALES) == [
        "orders.amount > gross AGGREGATION",
        "orders.day > sold_on IDENTITY",
        "orders.id > sale IDENTITY",
        "orders.is_food > gross CONDITIONAL",
        "orders.is_food > is_food IDENTITY",
        "orders.user_id > user IDENTITY",
    ]
    assert formulas(api, PEOPLE) == {"user": "id", "land": "upper(country)"}
    assert api.flows("revenue (metric)") == [
        f"{PEOPLE}.land FILTER",
        f"{PEOPLE}.user JOIN",
        f"{SALES}.gross > revenue IDENTITY",
        f"{SALES}.sold_on GROUP_BY",
        f"{SALES}.user JOIN",
    ]
    assert api.flows("mean (metric)") == [
        "revenue (metric).revenue > mean TRANSFORMATION",
        f"{SALES}.is_food FILTER",
        "sold (metric).sold > mean TRANSFORMATION",
    ]
    assert api.flows("board") == ["mean (metric).mean > mean IDENTITY"]
    assert api.columns("board") == ["mean"]


def test_derived_cumulative_conversion_and_early_metrics(api):
    files = with_metrics(
        "{name: growth, type: derived, type_params: {expr: 'case when sold > 0 then now end',"
        " metrics: [sold, {name: revenue, alias: now, offset_window: 7 days}]}}",
        "{name: total, type: cumulative, type_params: {measure: gross, window: 7 days},"
        " filter: \"{{ Metric('sold', group_by=['user']) }} > 1\"}",
        "{name: buys, type: conversion, type_params: {conversion_type_params:"
        " {entity: user, base_measure: sold, conversion_measure: {name: gross}}}}",
        "{name: old, model: ref('orders'), calculation_method: sum, expression: tax,"
        " timestamp: day, filters: [{field: is_food, operator: is, value: 'true'}]}",
        "{name: twice, calculation_method: derived, expression: \"{{ metric('old') }} * 2\"}",
        "{name: gone, type: simple, type_params: {measure: gross}, config: {enabled: false}}",
    )
    assert check_out(api, files) == {}
    expected = {
        "growth": {
            "revenue (metric).revenue > growth TRANSFORMATION",
            "sold (metric).sold > growth CONDITIONAL",
        },
        "total": {".gross > total AGGREGATION", ".sold_on GROUP_BY", ".user FILTER"}
        | {"sold (metric).sold FILTER"},
        "buys": {".gross > buys AGGREGATION", ".sold > buys AGGREGATION"}
        | {".sold_on GROUP_BY", ".user JOIN"},
        "old": {"orders.tax > old AGGREGATION", "orders.day GROUP_BY", "orders.is_food FILTER"},
        "twice": {"old (metric).old > twice TRANSFORMATION"},
    }
    found = {x: {y.removeprefix(SALES) for y in api.flows(f"{x} (metric)")} for x in expected}
    assert found == expected
    assert formulas(api, "total (metric)")["total"].startswith("cumulative(gross), window 7 day")
    assert "gone (metric)" not in api.listed()


def test_a_models_own_entry_and_its_manifest_give_the_same(api):
    inline = """
    models:
      - name: orders
        semantic_model: {enabled: true, name: sales}
        columns:
          - {name: id, entity: {type: primary, name: sale}}
          - {name: tax, dimension: categorical}
        derived_semantics: {dimensions: [{name: big, type: categorical, expr: amount > 5}]}
        metrics:
          - {name: tax, type: simple, agg: max, filter: "{{ Dimension('sale__big') }}"}
    """
    sql = "select 1 as id, 2 as tax, 3 as amount"
    check_out(api, project_files(orders=sql) | {"models/orders.yml": inline})
    expected = [f"{SALES}.big FILTER", f"{SALES}.tax (measure) > tax IDENTITY"]
    assert api.flows("tax (metric)") == expected
    before = formulas(api, SALES), api.id_of(SALES)
    sales = {
        "depends_on": {"nodes": ["model.shop.orders"]},
        "entities": [{"name": "sale", "type": "primary", "expr": "id"}],
        "dimensions": [{"name": "tax", "expr": None}, {"name": "big", "expr": "amount > 5"}],
    }
    tax = {
        "type": "simple",
        "type_params": {"metric_aggregation_params": {"semantic_model": "sales", "agg": "max"}},
        "filter": {"where_filters": [{"where_sql_template": "{{ Dimension('sale__big') }}"}]},
    }
    orders = model("orders", sql)
    keys = ({"unique_id": x} for x in ("saved_query.shop.q", "semantic_model.shop.sales"))
    built = manifest(
        orders,
        exposure("board", orders, *keys),
        semantic_models={"semantic_model.shop.sales": sales},
        metrics={"metric.shop.tax": tax},
        saved_queries={"saved_query.shop.q": {"depends_on": {"nodes": ["metric.shop.tax"]}}},
    )
    record(api, manifest=built)
    assert (formulas(api, SALES), api.id_of(SALES)) == before
    assert api.flows("tax (metric)") == expected
    assert "dw.marts.orders.tax > tax (measure) AGGREGATION" in api.flows(SALES)
    assert api.upstream("board") == {"dw.marts.orders": 1, SALES: 1, "tax (metric)": 1}
    # It may use any column of what it depends on directly.
    assert api.get("impact", anchor="dw.marts.orders", column="amount")["gaps"]


def test_what_is_not_defined_is_a_gap_and_what_has_left_is_retired(api):
    files = with_metrics(
        "{name: a, type: simple, type_params: {measure: lost}}",
        "{name: b, type: simple, type_params: {measure: gross}, filter: \"{{ Entity('x') }}\"}",
        "{name: c, type: derived, type_params: {expr: '1 + (', metrics: [c, sold]}}",
        "{name: d, type: simple, type_params: &d {measure: [*d]}, filter: {1: 2027-01-01}}",
    )
    kinds = {name: x[0][0] for name, x in check_out(api, files).items()}
    assert kinds == {"a": "missing_ref", "b": "missing_ref", "c": "syntax", "d": "missing_ref"}
    assert "sold (metric)" in api.upstream("c (metric)")
    check_out(api, FILES | {"models/metrics.yml": "metrics: ["})
    assert "a (metric)" in api.listed()
    check_out(api, FILES)
    assert {"a (metric)", "mean (metric)"}.intersection(api.listed()) == {"mean (metric)"}
    check_out(api, FILES | {"models/metrics.yml": YAML.replace("metric('mean')", "ref('users')")})
    assert api.columns("board") == []


def test_a_compiled_manifest_does_not_hide_an_edit_of_a_metric():
    files = {"dbt_project.yml": "name: shop", "models/m.yml": "metrics: [{name: new}]"}
    stale = manifest(metrics={"metric.shop.old": {"package_name": "shop", "type": "simple"}})
    found = find(files | {"target/manifest.json": json.dumps(stale)})
    assert "so it is used" in found.choices[0][1]
    request = json.loads(found.dbt_projects[0].request)
    assert list(request["manifest"]["metrics"]) == ["metric.shop.new"]


def test_preflight(api, tmp_path):
    repository = Repository(tmp_path, FILES)

    def check(file, old, new):
        answer = repository.check({f"models/{file}": FILES[f"models/{file}"].replace(old, new)})
        found = ({(x["name"], x["column"]) for x in answer[y]} for y in ("breaking", "affected"))
        return (*found, answer)

    breaking, affected, answer = check("orders.sql", " amount,", "")
    assert (breaking, answer["breaking"][0]["file"]) == ({(SALES, "gross")}, "models/metrics.yml")
    assert affected == {
        ("revenue (metric)", "revenue"),
        ("mean (metric)", "mean"),
        ("board", "mean"),
    }
    breaking, affected, answer = check("orders.sql", " tax,", "")
    assert (breaking, affected, answer["complete"]) == (set(), set(), True)
    assert check("metrics.yml", "name: gross", "name: net")[0] == {("revenue (metric)", "revenue")}
    assert [x[0] for x in check("metrics.yml", "name: land", "name: l")[0]] == ["revenue (metric)"]
    assert [x[0] for x in check("metrics.yml", "name: mean", "name: m")[0]] == ["board"]
    for old, new in (("'NL'", "'BE'"), ("expr: 1,", "expr: 2,")):
        breaking, affected, _ = check("metrics.yml", old, new)
        assert (breaking, {name for name, _ in affected} >= {"board"}) == (set(), True)


def test_metrics_are_left_out_for_one_who_may_only_modify_the_models(api, new_user):
    place = {"namespace": "postgres://db:5432", "default_catalog": "dw", "default_schema": "shop"}
    check_out(api, FILES | {"models/metrics.yml": ""}, **place)
    user = new_user("MODIFY source:postgres://db:5432")
    files = FILES | {"models/metrics.yml": YAML.partition("exposures:")[0]}
    assert check_out(user, files, **place)["revenue"] == [("no_grant", None)]
