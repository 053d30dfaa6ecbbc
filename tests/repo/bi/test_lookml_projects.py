import random
from contextlib import suppress

import pytest

from catalog.facts import BadInputError
from catalog.readers.lookml.liquid import Known, versions
from catalog.readers.lookml.syntax import parse
from catalog.readers.repo.model import ConnectionSettings
from tests.support.lookml import into, model, project

ORDERS = "view: orders { sql_table_name: s.orders ;; dimension: id {} }"


def model_file(*includes, connection="dw", more="explore: orders {}"):
    return "\n".join([f'connection: "{connection}"', *(f'include: "{x}"' for x in includes), more])


def test_the_child_wins_and_then_later_parents_parameter_by_parameter():
    read = model("""
        view: a { extension: required sql_table_name: s.a ;;
          dimension: x { sql: ${TABLE}.a ;; } dimension: y { sql: ${TABLE}.a ;; }
          measure: m { type: sum sql: ${x} ;; filters: [y: "1"] } }
        view: b { extension: required derived_table: { sql: SELECT * FROM s.b ;; }
          dimension: y { sql: ${TABLE}.b ;; } }
        view: c { extends: [a, b]
          dimension: x { sql: ${EXTENDED} + ${TABLE}.c ;; } measure: m { label: "M" } }""")
    assert (read.names, read.gaps) == ({"Views/c"}, [])
    assert into(read, "c.m") == {"s.b.a AGGREGATION", "s.b.c AGGREGATION", "s.b.b CONDITIONAL"}


def test_refinements_apply_in_the_order_of_includes_and_only_where_included():
    refinement = 'include: "/views/*"\nview: +orders { dimension: id { sql: ${TABLE}.%s ;; } }'
    files = {f"looker/layers/{x}.lkml": refinement % x for x in "abc"}
    files["looker/views/orders.view.lkml"] = ORDERS
    files["looker/models/shop.model.lkml"] = model_file("/layers/b", "../**/a.lkml")
    read = project(files)
    assert into(read, "orders.id") == {"s.orders.a IDENTITY"}
    assert {x.makes.parts[1:] for x in read.scripts} == {
        ("looker", "Views", "orders"),
        ("looker", "Explores", "orders"),
    }


@pytest.mark.parametrize(
    ("other", "names"),
    [
        (model_file("*.view"), {"orders"}),
        (model_file("*.view", connection="lake", more=""), {"orders"}),
        (model_file("*.view", connection="lake"), {"orders (a)", "orders (b)"}),
        (
            model_file("*.view", more="explore: orders {}\nview: +orders { dimension: n {} }"),
            {"orders (a)", "orders (b)"},
        ),
    ],
)
def test_models_share_a_view_unless_they_differ_on_it(other, names):
    files = {"o.view.lkml": ORDERS, "a.model.lkml": model_file("*.view"), "b.model.lkml": other}
    assert {x[6:] for x in project(files).names if x.startswith("Views/")} == names


def test_one_explore_over_views_that_differ_is_two():
    files = {
        "o.lkml": f"{ORDERS}\nexplore: orders {{}}",
        "a.model.lkml": model_file("o", more=""),
        "b.model.lkml": model_file("o", more="view: +orders { sql_table_name: s.old ;; }"),
    }
    read = project(files)
    assert {"s.old > orders (b)", "s.orders > orders (a)"} < read.edges
    assert into(read, "orders (b).orders.id") == {"orders (b).id IDENTITY"}


@pytest.mark.parametrize(
    ("value", "given", "table"),
    [
        ("sales", {}, "sales.t"),
        ("@{OTHER}_x", {}, "eu_x.t"),
        ("Your Dataset Name", {}, "${S}.t"),
        ("", {}, "${S}.t"),
        ("@{S}@{S}", {}, None),
        ("Your Dataset Name", {"S": "real"}, "real.t"),
        ("{% if _model._name == 'shop' %}a{% else %}b{% endif %}", {}, "a.t"),
    ],
)
def test_constants(value, given, table):
    files = {
        "manifest.lkml": f'constant: S {{ value: "{value}" }} constant: OTHER {{ value: "eu" }}',
        "shop.model.lkml": "view: v { sql_table_name: @{S}.t ;; }",
    }
    [edge] = project(files, variables=given).edges
    assert edge == f"{table} > v" if table else edge.startswith("${S}")


def test_an_imported_project_has_the_importers_constants():
    files = {
        "core/manifest.lkml": 'project_name: "core" constant: S { value: "a" }',
        "core/o.view.lkml": "view: orders { sql_table_name: @{S}.t ;; }",
        "shop/manifest.lkml": """local_dependency: { project: "core"
            override_constant: S { value: "b" } }""",
        "shop/m.model.lkml": model_file("//core/*.view"),
    }
    read = project(files)
    assert read.edges == {"a.t > orders", "b.t > orders", "orders > orders"}
    assert len({x.name for x in read.scripts}) == 3


def test_what_builds_on_a_view_from_outside_has_a_gap_and_no_table():
    read = model("""
        include: "//hub/*.view"
        view: mine { extends: [theirs] dimension: n { sql: ${TABLE}.n + 1 ;; } }
        view: +other { dimension: n {} }
        explore: all { from: mine join: users { sql_on: ${users.id} = 1 ;; } }""")
    assert read.edges == {"mine > all", "hub.Views.users > all"}
    assert set(read.gaps) == {
        f"The view {x} is not defined in the folder." for x in ("theirs", "other", "users")
    }


def test_another_models_view_does_not_stand_in_for_an_imported_one():
    read = project(
        {"a.model.lkml": model_file("//hub/*.view"), "b.model.lkml": model_file(more=ORDERS)}
    )
    assert read.edges == {"hub.Views.orders > orders", "s.orders > orders"}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("view: +orders {\n label: a ; }", 2),
        ("view: +orders {\n sql_table_name: t }", 2),
        ('view: +orders {\n label: "a }', 2),
        ("view: +orders { }\n}\nview: b {}", 2),
        ("view: +orders {\n\n label }", 3),
    ],
)
def test_a_bad_file_has_its_line_and_what_it_bears_on_has_a_gap(text, line):
    files = {"m.model.lkml": model_file("*.view"), "o.view.lkml": ORDERS, "r.view.lkml": text}
    read = project(files | {"u.view.lkml": "view: users { dimension: id {} }"})
    assert {x: gap.line for x, gap in read.found.failed.items()} == {"r.view.lkml": line}
    assert {x.makes.parts[-1] for x in read.scripts if x.gaps} == {"orders"}
    assert {"s.orders > orders", "users > users"} < read.edges


def test_a_bad_model_still_gives_its_connection():
    read = project({"m.model.lkml": model_file("*.view", more="{"), "o.view.lkml": ORDERS})
    assert (set(read.connections), read.names) == ({"dw"}, {"Views/orders"})


def test_what_looker_allows_and_lkml_does_not():
    text = 'view: v {\u00a0label: "a" label: "b"\n sql_table_name : s.t ;; dimension: x {} }'
    assert model(text).flows == {"s.t.x > v.x IDENTITY"}


def test_the_dialect_is_the_users_or_else_detected():
    text = "view: v { dimension: x { sql: PARSE_TIMESTAMP('%F', ${TABLE}.x) ;; } }"
    own = {"dw": ConnectionSettings(dialect="trino", default_schema="s")}
    assert model(text).connections["dw"].dialect == "bigquery"
    assert model(text, connections=own).connections["dw"].dialect == "trino"
    assert model(text, connections=own).edges == {"s.v > v"}
    assert model(ORDERS).connections["dw"].dialect is None


def test_any_text_is_read_or_refused():
    chance = random.Random(1)
    lookml = [*'{}[],:;"#\n\\\0', ";;", "view: v {", "sql:", "a", "a: b", "a: [", "-", " "]
    liquid = (
        "if a|elsif b == 'x'|else|endif|case a|when 1|endcase|for a in b|endfor|assign|capture a"
    )
    tags = [*(f"{{% {x} %}}" for x in liquid.split("|")), "{{ a | b: }}", "{{", "{#", "x", "\n"]
    read = 0
    for _ in range(300):
        with suppress(BadInputError):
            read += parse("".join(chance.choices(lookml, k=chance.randrange(9))), "a").line
        with suppress(BadInputError):
            text = "".join(chance.choices(tags, k=chance.randrange(5)))
            assert all("{% " not in x for x in versions(text, Known({}, lambda _: None))[0])
    assert 20 < read < 280
