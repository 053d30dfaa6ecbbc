import pytest

from tests.support.folders import tidy
from tests.support.lookml import into, model, project

VIEWS = """
view: orders {
  dimension: user_id {} dimension: status {} measure: total { type: sum sql: ${TABLE}.amt ;; }
  parameter: size { type: number }
  set: few { fields: [status] }
}
view: users { dimension: id { primary_key: yes } dimension: age {} dimension: email {} }
"""
SALES = """
explore: sales {
  view_name: orders
  join: buyer { from: users sql_on: ${orders.user_id} = ${buyer.id} ;; }
}
"""
KEYS = {"orders.user_id > e JOIN", "users.id > e JOIN"}


@pytest.mark.parametrize(
    ("explore", "influences"),
    [
        ("join: b { from: users sql_on: ${e.user_id} = ${b.id} ;; }", KEYS),
        ("join: users { sql_on: e.user_id = users.id ;; }", KEYS),
        ("join: users { foreign_key: user_id }", KEYS),
        (
            "join: users { sql: JOIN ${users.SQL_TABLE_NAME} ON ${e.user_id} = ${users.id} ;; }",
            KEYS,
        ),
        ("sql_always_where: ${status} = 'a' ;;", {"orders.status > e FILTER"}),
        ("sql_always_where: deleted IS NULL ;;", {"orders.deleted > e FILTER"}),
        ("sql_always_having: ${e.total} > 0 ;;", {"orders.total > e FILTER"}),
        ('always_filter: { filters: [e.status: "a", e.size: "1"] }', {"orders.status > e FILTER"}),
        ("access_filter: { field: e.status user_attribute: a }", {"orders.status > e FILTER"}),
    ],
)
def test_joins_and_filters(explore, influences):
    read = model(f"{VIEWS} explore: e {{ from: orders {explore} }}")
    assert (read.influences, read.gaps) == (influences, [])


@pytest.mark.parametrize(
    ("change", "columns"),
    [
        ("fields: [ALL_FIELDS*, -buyer.email, -orders.few*]", "total user_id id age"),
        ("fields: [orders.few*, buyer.age]", "status age"),
        ("join: buyer { fields: [age] }", "total user_id status age"),
        ("join: buyer { fields: [-buyer.email] }", "total user_id status id age"),
        ("join: buyer { fields: [] }", "total user_id status"),
    ],
)
def test_an_extended_explore_offers_the_fields_that_it_lists(change, columns):
    read = model(f"{VIEWS}{SALES} explore: e {{ extends: [sales] {change} }}")
    assert {x.partition(".")[2] for x in read.columns["e"]} == set(columns.split())
    assert read.influences > KEYS


def dashboard(text, **files):
    own = {"shop.model.lkml": f'include: "*.dashboard"{VIEWS}{SALES}', "d.dashboard.lookml": text}
    return project(own | files)


def tile(text):
    lines = "".join(f"    {x}\n" for x in tidy(text).splitlines())
    return dashboard(f"- dashboard: d\n  title: Home\n  elements:\n  - title: Trend\n{lines}")


def test_a_tile_shows_fields_and_has_filters():
    read = tile("""
        model: shop
        explore: sales
        fields: [orders.total]
        pivots: [buyer.age]
        filters: {orders.status: paid, orders.size: '3'}
        listen: {Mail: buyer.email}""")
    assert {x.name: x.charts for x in read.columns["Home"].values()} == {
        "orders.total": ("Trend",),
        "buyer.age": ("Trend",),
    }
    assert into(read, "Home.buyer.age") == {"sales.buyer.age IDENTITY"}
    assert into(read, "sales.buyer.age") == {"users.age IDENTITY"}
    assert {x for x in read.influences if "Home" in x} == {
        "sales.orders.status > Home FILTER",
        "sales.buyer.email > Home FILTER",
    }
    assert read.gaps == []


def test_dynamic_fields():
    read = tile("""
        explore: sales
        fields: [paid]
        dynamic_fields:
        - {measure: paid, label: Paid, based_on: orders.total, filters: {orders.status: paid}}
        - {table_calculation: half, expression: "${paid} / 2", value_format: !!null ''}
        - {table_calculation: off, expression: "${buyer.age}", is_disabled: true}
        - {dimension: unused, expression: "${buyer.age}"}""")
    assert set(read.columns["Home"]) == {"Paid", "half"}
    assert into(read, "Home.half") == {
        "sales.orders.total AGGREGATION",
        "sales.orders.status CONDITIONAL",
    }
    assert read.columns["Home"]["half"].formula == "${paid} / 2"


def test_merged_queries():
    read = tile("""
        merged_queries:
        - {explore: sales, fields: [orders.user_id, orders.total]}
        - explore: sales
          fields: [buyer.id, buyer.age]
          join_fields: [{field_name: buyer.id, source_field_name: orders.user_id}]
        dynamic_fields: '[{"table_calculation": "x", "expression": "${orders.total}/${buyer.age}"}]'
        listen:
        -
        - Mail: buyer.email""")
    assert {x.split()[0] for x in into(read, "Home.x")} == {"sales.orders.total", "sales.buyer.age"}
    assert {x for x in read.influences if "Home" in x} == {
        "sales.buyer.id > Home JOIN",
        "sales.orders.user_id > Home JOIN",
        "sales.buyer.email > Home FILTER",
    }


def test_a_dashboard_extends_another_tile_by_tile():
    read = dashboard("""
        - dashboard: base
          extension: required
          filters: [{name: S, type: field_filter, explore: sales, field: orders.status}]
          elements:
          - {name: a, explore: sales, fields: [orders.total]}
          - {name: b, explore: sales, fields: [buyer.id]}
          - {name: note, type: text}
        - dashboard: mine
          extends: base
          elements: [{name: b, fields: [buyer.age]}]""")
    assert {x for x in read.names if x.startswith("Dash")} == {"Dashboards/mine"}
    assert (set(read.columns["mine"]), read.gaps) == ({"orders.total", "buyer.age"}, [])
    assert "sales.orders.status > mine FILTER" in read.influences


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("explore: sales\nfields: [orders.gone]", "orders.gone"),
        ("explore: gone\nfields: [a.b]", "The explore gone is not defined"),
        ("model: old\nexplore: sales", "The model old is taken to be shop"),
        ("fields: [orders.total]", "The tile Trend names no explore."),
    ],
)
def test_what_a_tile_names_and_the_project_lacks_is_a_gap(text, said):
    assert [said in x for x in tile(text).gaps] == [True]


@pytest.mark.parametrize("text", ["- dashboard: [", "title: x"])
def test_a_bad_dashboard_file_costs_only_itself(text):
    read = dashboard(text)
    assert (list(read.found.failed), "Explores/sales" in read.names) == (
        ["d.dashboard.lookml"],
        True,
    )
