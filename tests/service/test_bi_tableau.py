import pytest

from tests.support.preflight import Repository
from tests.support.tableau import calculation, dashboard, sheet, source, table, workbook

pytestmark = pytest.mark.django_db
SALES = source(
    table("orders"), {"amount": "orders.amount"}, calculation("c1", "SUM([amount])", "Revenue")
)
FILES = {
    "orders.sql": "CREATE TABLE shop.public.orders (id int, amount int, note text);",
    # The dashboard has the name of its data source, as many do.
    "Book.twb": workbook(SALES, sheet("Trend", "[sales].[usr:c1:qk]"), dashboard("Sales", "Trend")),
}


def test_dropping_a_column_names_the_measure_the_chart_and_the_dashboard(api, tmp_path):
    repository = Repository(tmp_path, FILES, dialect="postgres")
    answer = repository.check({"orders.sql": FILES["orders.sql"].replace(" amount int,", "")})
    found = {(x["kind"], x["column"]): x for x in answer["breaking"] + answer["affected"]}
    assert found["view", "Revenue"] in answer["breaking"]
    assert found["dashboard", "Revenue"]["name"] == "Book.Dashboards.Sales"
    assert "Trend" in found["dashboard", "Revenue"]["expression"]
    answer = repository.check({"orders.sql": FILES["orders.sql"].replace(", note text", "")})
    assert (answer["breaking"], answer["affected"], answer["complete"]) == ([], [], True)
