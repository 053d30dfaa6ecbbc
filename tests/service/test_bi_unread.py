"""What a BI reader does not understand gives no all-clear for the tables that it may use."""

import pytest

from tests.support import powerbi, superset, tableau
from tests.support.preflight import Repository, verdict

DDL = """
CREATE TABLE shop.public.orders (id int, amount int);
CREATE TABLE shop.public.other (id int, note text);
"""
ORDERS = '{[Schema="public", Item="orders"]}[Data]'
SERVER = 'PostgreSQL.Database("db", "shop")'


def book(relation, more=""):
    return {"Book.twb": tableau.workbook(tableau.source(relation, {}, more))}


CASES = {
    "custom SQL": book(tableau.custom_sql("SELECT amount FROM a, public.orders WHERE (((")),
    "RAWSQL": book(tableau.table("orders"), tableau.calculation("c", "RAWSQL_INT('amount')")),
    "M syntax": powerbi.table("S", ["x"], f"let a = {SERVER}{ORDERS} ,, in ("),
    "M step": powerbi.table("S", ["x"], f'Table.Frob({SERVER}{ORDERS}, "amount")'),
    "M connector": powerbi.table("S", ["x"], "Shared")
    | {f"{powerbi.MODEL}/expressions.tmdl": f'expression Shared = Acme.Database("db"){ORDERS}'},
    "Jinja": superset.database()
    | superset.dataset("v", "x", sql="SELECT amount FROM {% if %} public.orders"),
    "metric": superset.database() | superset.dataset("orders", "id", {"m": "SUM(amount"}),
    "Liquid": {
        "shop.model.lkml": """
            connection: "dw"
            view: v { derived_table: { sql: SELECT amount FROM public.orders {% if x %} ;; } }
        """
    },
}


@pytest.mark.parametrize("case", CASES)
def test_only_a_table_that_it_may_use_is_in_doubt(api, tmp_path, case):
    repository = Repository(tmp_path, {"a.sql": DDL} | CASES[case], dialect="postgres")
    assert not api.get("impact", anchor="shop.public.orders", column="amount")["complete"]
    assert verdict(repository.check({"a.sql": DDL.replace(", amount int", "")})) == "cannot tell"
    assert verdict(repository.check({"a.sql": DDL.replace(", note text", "")})) == "safe"
