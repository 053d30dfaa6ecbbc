import pytest

from tests.support.lookml import into, model

ORDERS = """
view: orders {
  sql_table_name: s.orders ;;
  dimension: amount { sql: ${TABLE}.amt ;; }
  dimension: status {}
  parameter: metric { type: unquoted
    allowed_value: { value: "net" } allowed_value: { value: "tax" } }
  parameter: size { type: number }
  filter: wanted { type: string }
  %s
}
view: users { sql_table_name: s.users ;; dimension: age {} }
explore: orders { join: buyer { from: users sql_on: 1 = 1 ;; } }
"""
AMT, STATUS = "s.orders.amt", "s.orders.status"


@pytest.mark.parametrize(
    ("field", "sources"),
    [
        ("dimension: x {}", {"s.orders.x IDENTITY"}),
        ('dimension: x { sql: ${TABLE}."A b" ;; }', {"s.orders.A b IDENTITY"}),
        ("dimension: x { sql: amount ;; }", {"s.orders.amount IDENTITY"}),
        ("dimension: x { sql: orders.amt + 1 ;; }", {f"{AMT} TRANSFORMATION"}),
        ("dimension: x { sql: ${orders.amount} ;; }", {f"{AMT} IDENTITY"}),
        ("dimension: x { sql: ${amount} -- or ${status}\n;; }", {f"{AMT} IDENTITY"}),
        ("dimension: x { sql: ${buyer.age} * 2 ;; }", {"users.age TRANSFORMATION"}),
        ("dimension: x { sql: buyer.born + 1 ;; }", {"s.users.born TRANSFORMATION"}),
        ("dimension: x { sql: (SELECT max(buyer.n) FROM s.b buyer) ;; }", {"s.b.n AGGREGATION"}),
        ("dimension: x { sql: (SELECT max(n) FROM buyer.t) ;; }", {"buyer.t.n AGGREGATION"}),
        ("dimension: x { sql: (SELECT max(t.n) FROM ${TABLE} t) ;; }", {"s.orders.n AGGREGATION"}),
        (
            "dimension: x { sql: CASE WHEN ${status} = 'a' THEN ${amount} END ;; }",
            {f"{STATUS} CONDITIONAL", f"{AMT} TRANSFORMATION"},
        ),
        (
            'dimension: x { case: { when: { sql: ${amount} > 1 ;; label: "a" }'
            ' when: { sql: ${status} = 1 ;; label: "b" } else: "c" } }',
            {f"{STATUS} CONDITIONAL", f"{AMT} CONDITIONAL"},
        ),
        (
            "dimension: x { type: location sql_latitude: ${amount} ;; sql_longitude: lon ;; }",
            {f"{AMT} TRANSFORMATION", "s.orders.lon TRANSFORMATION"},
        ),
        ("measure: x { type: count }", set()),
        ("dimension: x { sql: ${amount::date} ;; }", {f"{AMT} IDENTITY"}),
        (
            "dimension: x { sql: {% raw %} a || '{{b}}' {% endraw %} ;; }",
            {"s.orders.a TRANSFORMATION"},
        ),
        ("measure: x { type: sum sql: DISTINCT ${amount} ;; }", {f"{AMT} AGGREGATION"}),
        ("measure: x { type: max sql: ${TABLE}.a.b ;; }", {"s.orders.a AGGREGATION"}),
        ("dimension: x { sql: ${TABLE}.{{ _explore._name }} ;; }", {"s.orders.orders IDENTITY"}),
        (
            "dimension: x { sql: {% if p == 1 %}{% assign c = 'a' %}{% elsif p == 2 %}"
            "{% assign c = 'b' %}{% endif %} ${TABLE}.{{ c }} ;; }",
            {"s.orders.a IDENTITY", "s.orders.b IDENTITY"},
        ),
        ("measure: x { type: list list_field: status }", {f"{STATUS} AGGREGATION"}),
        (
            'measure: x { type: count filters: { field: status value: "a" } }',
            {f"{STATUS} CONDITIONAL"},
        ),
        (
            'measure: x { type: sum sql: ${amount} ;; filters: [buyer.age: ">3", wanted: "a"] }',
            {f"{AMT} AGGREGATION", "users.age CONDITIONAL"},
        ),
        (
            "measure: t { type: sum sql: ${amount} ;; }"
            " measure: x { type: number sql: ${t} / 2 ;; }",
            {f"{AMT} AGGREGATION"},
        ),
        (
            "dimension: x { sql: ${TABLE}.{% parameter metric %} ;; }",
            {"s.orders.net IDENTITY", "s.orders.tax IDENTITY"},
        ),
        ("dimension: x { sql: ${amount} / {% parameter size %} ;; }", {f"{AMT} TRANSFORMATION"}),
        (
            "dimension: x { sql: {% condition wanted %} ${status} {% endcondition %} ;; }",
            {f"{STATUS} TRANSFORMATION"},
        ),
        (
            "dimension: x { sql: {% if metric._parameter_value == 'net' %} ${amount}\n"
            "{% elsif buyer.age._in_query %} {{ status._sql }} {% else %} c {% endif %} ;; }",
            {f"{AMT} IDENTITY", f"{STATUS} IDENTITY", "s.orders.c IDENTITY"},
        ),
    ],
)
def test_what_a_field_is_made_from(field, sources):
    read = model(ORDERS % field)
    found = into(read, "orders.x")
    if "{%" in field and len(sources) > 1:
        found, sources = ({x.split()[0] for x in own} for own in (found, sources))
    assert (found, read.gaps) == (sources, [])


def test_double_quotes_in_an_unknown_dialect_give_no_column():
    text = ORDERS % 'dimension: x { sql: ${status} = "paid" ;; }'
    unknown, known = model(text), model(text, dialect="postgres")
    assert (into(unknown, "orders.x"), len(unknown.gaps)) == ({f"{STATUS} TRANSFORMATION"}, 1)
    assert ("s.orders.paid TRANSFORMATION" in into(known, "orders.x"), known.gaps) == (True, [])


def test_a_dimension_group_has_a_column_for_each_part():
    read = model("""
        view: v {
          dimension_group: made { type: time timeframes: [raw, month] sql: ${TABLE}.at ;; }
          dimension_group: open { type: duration intervals: [day] sql_start: a ;; sql_end: b ;; }
          dimension_group: paid { type: time }
          dimension: year { sql: ${paid_fiscal_year} ;; }
        }""")
    assert {"made_raw", "made_month", "days_open", "paid_week"} < set(read.columns["v"])
    assert not {"made_date", "hours_open", "paid_fiscal_quarter"} & set(read.columns["v"])
    assert into(read, "v.made_raw") == {"v.at IDENTITY"}
    assert into(read, "v.days_open") == {"v.a TRANSFORMATION", "v.b TRANSFORMATION"}
    assert into(read, "v.year") == {"v.paid TRANSFORMATION"}
    assert read.columns["v"]["made_month"].formula == "month(${TABLE}.at)"


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("${amount} / 2) * 2", "The SQL of x is not understood"),
        ("${amount} + ${gone}", "x uses gone, which is no field of orders."),
        ("${amount} + ${x}", "The SQL of x depends on itself."),
        ("{% if a %} ${amount}", "The Liquid of x cannot be rendered."),
    ],
)
def test_a_bad_field_costs_only_itself(sql, said):
    read = model(ORDERS % f"dimension: x {{ sql: {sql} ;; }}")
    assert [said in x for x in read.gaps] == [True]
    assert into(read, "orders.x") == (set() if "{%" in sql else {f"{AMT} TRANSFORMATION"})
    assert into(read, "orders.amount") == {f"{AMT} IDENTITY"}


@pytest.mark.parametrize(
    ("table", "tables"),
    [
        ("", {"v"}),
        ("sql_table_name: (SELECT * FROM s.t) ;;", {"s.t"}),
        ("sql_table_name: `p-1.d.t` ;;", {"p-1.d.t"}),
        ("sql_table_name: -- if prod -- s.live\n -- if dev -- s.trial\n;;", {"s.live"}),
        ("sql_table_name: {% if a._in_query %} s.a {% else %} s.b {% endif %} ;;", {"s.a", "s.b"}),
        ("sql_table_name: {{ _user_attributes['site'] }}.t ;;", {"${_user_attributes.site}.t"}),
        (
            "sql_table_name: {% assign n = 'S.' | append: 'T' | downcase %}{{ n }} ;;",
            {"s.t"},
        ),
        (
            "sql_table_name: {% case p._parameter_value %}{% when 'a', 'b' %} s.a"
            " {% else %} s.c {% endcase %} ;;",
            {"s.a", "s.c"},
        ),
        (
            "sql_table_name: {% capture n %}s.t{% endcapture %}{% comment %} s.no {% endcomment %}"
            "{% unless n contains 't' %} s.no {% else %} {{ n }} {% endunless %} ;;",
            {"s.t"},
        ),
        (
            "derived_table: { sql: {% assign all = 'a,b' | split: ',' %}{% for t in all %}"
            " SELECT c FROM s.{{ t }} {% unless forloop.last %} UNION ALL {% endunless %}"
            " {% endfor %} ;; }",
            {"s.a", "s.b"},
        ),
        (
            "derived_table: { sql_create: CREATE TABLE ${SQL_TABLE_NAME} AS SELECT c FROM s.t ;; }",
            {"s.t"},
        ),
        (
            "derived_table: { create_process: { sql_step: CREATE TABLE ${SQL_TABLE_NAME} (c int) ;;"
            " sql_step: INSERT INTO ${SQL_TABLE_NAME} SELECT c FROM s.t ;; } }",
            {"s.t"},
        ),
    ],
)
def test_a_views_table(table, tables):
    read = model(f"view: v {{ {table} dimension: c {{}} }}")
    assert read.edges == {f"{x} > v" for x in tables}
    assert (into(read, "v.c"), read.gaps) == ({f"{x}.c IDENTITY" for x in tables}, [])


def test_an_unquoted_parameter_with_only_a_default_is_an_assumption():
    text = """view: v { sql_table_name: {% parameter site %}.t ;;
      parameter: site { type: unquoted default_value: "eu" } }"""
    read, given = model(text), model(text, variables={"site": "us"})
    assert (read.edges, len(read.gaps)) == ({"eu.t > v"}, 1)
    assert (given.edges, given.gaps) == ({"us.t > v"}, [])


def test_a_derived_table_that_another_reads_is_a_dataset_and_no_table():
    read = model("""
        view: raw { sql_table_name: s.orders ;; }
        view: daily {
          derived_table: { sql: SELECT day, sum(amt) AS total
            FROM ${raw.SQL_TABLE_NAME} GROUP BY 1 ;; }
        }
        view: best {
          derived_table: {
            sql: , a AS (SELECT max(daily.total) AS top FROM ${daily.SQL_TABLE_NAME})
              SELECT top FROM a ;;
          }
          dimension: top {}
        }""")
    assert read.names == {"Views/raw", "Views/daily", "Views/best", "Derived tables/daily"}
    assert read.edges == {"s.orders > raw", "s.orders > daily", "daily > best"}
    assert into(read, "daily.total") == {"s.orders.amt AGGREGATION"}
    assert (into(read, "best.top"), read.gaps) == ({"daily.total AGGREGATION"}, [])
    assert len({x.name for x in read.scripts}) == 4


def test_a_native_derived_table_reads_its_explore():
    read = model(
        ORDERS % ""
        + """view: facts {
          derived_table: { explore_source: orders {
            column: amount {}
            column: age { field: buyer.age }
            derived_column: ratio { sql: amount / age ;; }
            filters: [orders.status: "paid"]
            bind_filters: { from_field: facts.w to_field: orders.wanted }
          } }
          dimension: ratio {}
        }"""
    )
    assert into(read, "facts.ratio") == {
        "orders.orders.amount TRANSFORMATION",
        "orders.buyer.age TRANSFORMATION",
    }
    assert (read.influences, read.gaps) == ({"orders.orders.status > facts FILTER"}, [])


@pytest.mark.parametrize(
    ("dialect", "join", "sql"),
    [
        ("bigquery", "LEFT JOIN UNNEST(${o.items}) AS item WITH OFFSET n", "${TABLE}.price"),
        ("bigquery", ", UNNEST(${o.items}) item", "price"),
        ("bigquery", "LEFT JOIN UNNEST(${o.items}) item ON ${item.price} > 0", "item"),
        ("snowflake", ", LATERAL FLATTEN(input => ${o.items}) item", "${TABLE}.value:price"),
        ("redshift", "LEFT JOIN ${o.items} AS item ON TRUE", "${TABLE}.price"),
    ],
)
def test_a_nested_view_has_its_parents_column_and_no_table(dialect, join, sql):
    text = f"""
        view: o {{ sql_table_name: s.orders ;; dimension: items {{}} }}
        view: item {{ dimension: price {{ sql: {sql} ;; }} }}
        explore: all {{ view_name: o join: item {{ sql: {join} ;; }} }}"""
    read = model(text, dialect=dialect)
    assert set(map(str.lower, read.edges)) == {"s.orders > o", "o > item", "o > all", "item > all"}
    assert ({x.split()[0] for x in into(read, "item.price")}, read.gaps) == ({"o.items"}, [])


@pytest.mark.parametrize("array", ["items", "o.items", "${o.SQL_TABLE_NAME}.items"])
def test_a_nested_view_over_a_column_that_is_no_field(array):
    read = model(f"""
        view: o {{ sql_table_name: `p.s.o` ;; }}
        view: item {{ dimension: id {{}} }}
        explore: o {{ join: item {{ sql: LEFT JOIN UNNEST({array}) item ;; }} }}""")
    assert (into(read, "item.id"), read.gaps) == ({"p.s.o.items TRANSFORMATION"}, [])


def test_a_view_that_is_nested_in_two_places_is_two_datasets():
    read = model("""
        view: o { sql_table_name: `p.s.o` ;; dimension: bought {} dimension: returned {} }
        view: item { dimension: id {} }
        explore: o {
          join: a { from: item sql: LEFT JOIN UNNEST(${o.bought}) a ;; }
          join: b { from: item sql: LEFT JOIN UNNEST(${o.returned}) b ;; }
        }""")
    assert read.names == {"Views/o", "Views/item (o.a)", "Views/item (o.b)", "Explores/o"}
    assert into(read, "item (o.b).id") == {"o.returned TRANSFORMATION"}
    assert into(read, "o.b.id") == {"item (o.b).id IDENTITY"}


def test_views_with_no_rows_of_their_own_give_no_table():
    read = model("""
        view: o { sql_table_name: s.o ;; dimension: n {} }
        view: lender { dimension: id {} }
        view: heir { extends: [lender] sql_table_name: s.h ;; }
        view: sums { measure: twice { type: sum sql: ${o.n} * 2 ;; } }
        view: o__lines { dimension: id {} }
        explore: all { view_name: o join: sums { sql: ;; } }""")
    assert read.edges == {"s.o > o", "s.h > heir", "o > sums", "o > all", "sums > all"}
    assert read.gaps == ["o__lines is named like a nested view, and no explore joins it."]
