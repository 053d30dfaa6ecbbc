import pytest

from tests.support.preflight import Repository, verdict

pytestmark = pytest.mark.django_db
TABLE = "CREATE TABLE shop.orders (id int, amount int, note text);"
VIEW = """
view: orders {
  derived_table: { sql: SELECT id, net FROM ${lines.SQL_TABLE_NAME} ;; }
  dimension: id {}
  measure: revenue { type: sum sql: ${TABLE}.net * 100 ;; }
}
view: lines { derived_table: { sql: SELECT id, amount AS net FROM shop.orders ;; } }
"""
FILES = {
    "orders.sql": TABLE,
    "looker/shop.model.lkml": 'connection: "dw"\ninclude: "*.view"\nexplore: orders {}',
    "looker/orders.view.lkml": VIEW,
    "looker/sales.dashboard.lookml": """
        - dashboard: sales
          title: Sales
          elements:
          - {title: Revenue by order, explore: orders, fields: [orders.id, orders.revenue]}
    """,
}


def test_a_dropped_column_names_the_measure_the_chart_and_the_dashboard(tmp_path):
    repository = Repository(tmp_path, FILES)
    assert verdict(repository.check({"orders.sql": TABLE.replace(", note text", "")})) == "safe"
    answer = repository.check({"orders.sql": TABLE.replace("amount int, ", "")})
    broken = {(x["name"], x["column"]): x for x in answer["breaking"]}
    assert ("looker.Views.orders", "revenue") in broken
    chart = broken["looker.Dashboards.Sales", "orders.revenue"]
    assert "Revenue by order" in chart["expression"]
    assert "looker.Derived tables.lines" in [x["name"] for x in chart["path"]]
    renamed = repository.check({"looker/orders.view.lkml": VIEW.replace("revenue", "income")})
    assert [x["name"] for x in renamed["breaking"]] == ["looker.Dashboards.Sales"]
