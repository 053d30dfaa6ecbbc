import pytest

from tests.support.powerbi import cite, report, source, table, visual
from tests.support.preflight import Repository

pytestmark = pytest.mark.django_db
DDL = "CREATE TABLE dw.dbo.sales (id int, amount int, old int, note text);"
TRIMMED = f'Table.RemoveColumns({source("sales")}, {{"old"}})'
TOTALS = "measure Revenue = SUM(Sales[Amount])"
FILES = {
    "sales.sql": DDL,
    **table("Sales", ["id", "Amount:amount"], TRIMMED),
    **table("Totals", [], "{1}", TOTALS, "calculated"),
    **report(visual("Trend", cite("Totals", "Revenue", "Measure"))),
}


def found_in(answer):
    return {(x["kind"], x["column"]): x for x in answer["breaking"] + answer["affected"]}


def test_dropping_a_column_names_the_measure_the_chart_and_the_dashboard(api, tmp_path):
    repository = Repository(tmp_path, FILES, dialect="tsql")
    found = found_in(repository.check({"sales.sql": DDL.replace(" amount int,", "")}))
    assert found["view", "Revenue"]["name"] == "Shop.Tables.Totals"
    assert found["dashboard", "Revenue"]["name"] == "Board.Pages.Home"
    assert "Trend" in found["dashboard", "Revenue"]["expression"]
    answer = repository.check({"sales.sql": DDL.replace(", note text", "")})
    assert (answer["breaking"], answer["affected"], answer["complete"]) == ([], [], True)
    # A step fails on a column that is gone, even one that it only removes.
    assert repository.check({"sales.sql": DDL.replace(" old int,", "")})["breaking"]


def test_renaming_a_measure_breaks_its_chart(api, tmp_path):
    renamed = table("Totals", [], "{1}", TOTALS.replace("Revenue", "Income"), "calculated")
    answer = Repository(tmp_path, FILES, dialect="tsql").check(renamed)
    assert "Board.Pages.Home" in {x["name"] for x in answer["breaking"]}
