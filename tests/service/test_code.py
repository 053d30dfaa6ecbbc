"""From a column or an edge to its code."""

import json

from catalog.models.background_tasks import BackgroundTask
from catalog.runtime import background_tasks
from tests.support import dbt
from tests.support.events import dataset, event

ORDERS = """-- Orders, cleaned.
CREATE TABLE s.other AS SELECT id FROM hr.salaries;
CREATE TABLE s.orders AS
SELECT id, CASE
    WHEN qty > 0 -- or, a refund
    THEN qty * price
  END AS total
  , sum(
    tax) AS tax
FROM raw.orders"""
MODEL = """{{ config(materialized='table') }}
{% set rate = 2 %}
select
  {% for n in [1, 2] %}
  a.amount * {{ n }} as times_{{ n }},
  {% endfor %}
  coalesce(a.amount,
    0) as amount,
  b.twice
from {{ ref('first') }} a
join {{ ref('second') }} b on true"""
EPHEMERAL = "{{ config(materialized='ephemeral') }}\nselect %s from {{ source('raw', 'orders') }}"


def lit(caller, anchor, column, **query):
    """For each listing: its file, its form, and the text of its lit lines."""
    found = []
    for listing in caller.get("code", anchor=anchor, column=column, **query)["listings"]:
        parts = listing["excerpts"]
        lines = {n: x for part in parts for n, x in enumerate(part["lines"], part["first_line"])}
        spans = [(x["first_line"], x["last_line"]) for x in listing["flows"] if x["first_line"]]
        numbers = sorted({n for first, last in spans for n in range(first, last + 1)})
        found.append((listing["file"], listing["form"], [lines[n].strip() for n in numbers]))
    return found


def workspaces(api):
    return [f"BROWSE workspace:{x['name']}" for x in api.rows("workspaces")]


def test_a_whole_expression_is_lit_in_its_file(api):
    api.files({"etl/orders.sql": ORDERS.replace("\n", "\r\n")})
    total = ["SELECT id, CASE", "WHEN qty > 0 -- or, a refund", "THEN qty * price", "END AS total"]
    assert lit(api, "s.orders", "total") == [("etl/orders.sql", "written", total)]
    assert lit(api, "s.orders", "id")[0][2] == ["SELECT id, CASE"]
    assert lit(api, "s.orders", "tax")[0][2] == [", sum(", "tax) AS tax"]


def test_an_edge_has_the_lines_of_all_its_flows(api):
    api.files({"orders.sql": ORDERS})
    (edge,) = api.get("graph", anchor="s.orders", upstream=1)["edges"]
    (listing,) = api.get(f"edges/{edge['id']}/code")["listings"]
    spans = {
        x["flow"]["target"]["column"]: (x["first_line"], x["last_line"]) for x in listing["flows"]
    }
    assert spans == {"id": (4, 4), "total": (4, 7), "tax": (8, 9)}


def test_an_earlier_time_shows_the_file_as_it_was(api):
    for day, sql in (("01", "SELECT a + 1 AS b"), ("03", "SELECT\n\n  a + 2 AS b")):
        api.files({"t.sql": f"CREATE TABLE s.t AS {sql}\nFROM s.u"}, at=f"2026-01-{day}")
    assert lit(api, "s.t", "b") == [("t.sql", "written", ["a + 2 AS b"])]
    assert lit(api, "s.t", "b", as_of="2026-01-02")[0][2] == [
        "CREATE TABLE s.t AS SELECT a + 1 AS b"
    ]


def test_a_restricted_user_gets_only_the_statements_that_they_may_read(api, new_user):
    api.files({"orders.sql": ORDERS})
    user = new_user("BROWSE schema:s", "BROWSE schema:raw", *workspaces(api))
    assert lit(user, "s.orders", "tax")[0][2] == [", sum(", "tax) AS tax"]
    assert "salaries" not in json.dumps(user.get("code", anchor="s.orders", column="tax"))
    withheld = user.get("code", anchor="s.other", column="id")
    assert (withheld["listings"], withheld["complete"]) == ([], False)


def test_a_dbt_model_is_shown_as_it_was_written(api):
    models = {"first": EPHEMERAL % "amount", "second": EPHEMERAL % "amount * 2 as twice"}
    # The second import finds nothing changed, and does not read the models again.
    for _ in range(2):
        dbt.check_out(api, dbt.project_files(totals=MODEL, **models))
    place = "models/totals.sql", "written"
    assert lit(api, "totals", "times_2") == [(*place, ["a.amount * {{ n }} as times_{{ n }},"])]
    assert lit(api, "totals", "amount") == [(*place, ["coalesce(a.amount,", "0) as amount,"])]
    assert lit(api, "totals", "twice") == [(*place, ["join {{ ref('second') }} b on true"])]


def test_a_template_that_names_a_hidden_table_in_a_dead_branch_is_withheld(api, new_user):
    api.sql("CREATE TABLE hr.salaries (id int)")
    text = "{# salaries #}\nselect amount + 1 as more from {{ source('raw', 'orders') }}"
    dbt.check_out(api, dbt.project_files(totals=text))
    seen = [x["id"] for x in api.rows("datasets") if x["label"] != "salaries"]
    user = new_user(*(f"BROWSE {x}" for x in seen), *workspaces(api))
    assert lit(user, "totals", "more") == [("models/totals.sql", "compiled", [])]
    assert "salaries" not in json.dumps(user.get("code", anchor="totals", column="more"))


def test_a_manifest_has_only_compiled_sql_and_says_so(api):
    sql = "select\n  1 as one,\n  amount * 2 as twice\nfrom dw.raw.orders"
    orders = dbt.source("orders")
    dbt.record(api, orders, dbt.model("totals", sql, orders))
    assert [x[1:] for x in lit(api, "totals", "twice")] == [("compiled", ["amount * 2 as twice"])]


def found(api, **more):
    script = {"file": "t.sql", "sql": "CREATE TABLE s.t AS SELECT\na + 1 AS b\nFROM s.u", **more}
    task = api.call("POST", "repositories/import", {"repository": "r", "scripts": [script]}, 202)
    background_tasks.run(BackgroundTask.objects.get(uid=task["id"]), lambda *_: None)


def test_generated_sql_without_its_file_is_lit_through_its_map(api):
    found(api, lines=[10, 20, 30])
    assert lit(api, "s.t", "b") == [("t.sql", "compiled", ["a + 1 AS b"])]


def test_lineage_that_came_without_code_says_so(api):
    api.send(event("job", ["a"], [dataset("b", "x", {"x": "a.x"})]))
    answer = api.get("code", anchor="b", column="x")
    assert (answer["listings"], [x["kind"] for x in answer["gaps"]]) == ([], ["no_code"])


def test_a_line_that_cannot_hold_the_expression_is_not_lit(api):
    text = "CREATE TABLE s.t AS SELECT\na + 1 AS b\nFROM s.u"
    found(api, lines=[1, 1, 3], written=[[1, text]])
    assert lit(api, "s.t", "b") == [("t.sql", "written", [])]
