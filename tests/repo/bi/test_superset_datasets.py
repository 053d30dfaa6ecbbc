import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.readers.repo.model import ConnectionSettings
from catalog.readers.superset.databases import connection_of
from tests.support.bi import Read
from tests.support.folders import find
from tests.support.superset import ORDERS, chart, database, dataset


def read(files, tables=None, **settings):
    found = find(database() | files, **settings)
    assert found.failed == {}
    return Read(found.scripts, tables)


def short(lines):
    return {x.replace("shop.public.", "") for x in lines}


def virtual(text, columns="a", more=None, variables=None, **own):
    files = dataset("v", columns, sql=text, **own) | (more or {})
    return read(files, variables=variables or {})


def test_columns_calculated_columns_and_metrics():
    columns = {"amount": None, "big": "CASE WHEN orders.amount > 9 THEN region END -- why"}
    found = read(dataset("orders", columns, {"amount": "SUM(amount);", "count": "COUNT(*)"}))
    assert short(found.flows) == {
        "orders.amount > orders.amount IDENTITY",
        "orders.amount > orders.big CONDITIONAL",
        "orders.region > orders.big TRANSFORMATION",
        "orders.amount > orders.amount (metric) AGGREGATION",
    }
    assert (found.columns["orders"]["count"].formula, found.gaps) == ("COUNT(*)", [])
    assert found.scripts[0].makes.parts[1:] == ("Shop", "Datasets", "orders")
    assert "hunter2" not in repr(found.scripts)


@pytest.mark.parametrize(
    "odd", ["SUM(", "a, b", "a FROM other --", "'x", "1; SELECT b", "{% if %}"]
)
def test_an_odd_expression_costs_only_its_field(odd):
    found = read(dataset("t", "a", {"odd": odd, "sound": "MAX(a)"}))
    assert short(found.flows) == {"t.a > t.a IDENTITY", "t.a > t.sound AGGREGATION"}
    assert short(found.edges) == {"t > t"}
    (gap,) = found.gaps
    assert gap.startswith("The metric odd of t")


def test_a_virtual_dataset_is_read_in_its_own_schema_and_dialect():
    files = database(uri="mssql+pymssql://sql/erp") | dataset(
        "v", "n", {"top": "MAX([n])"}, schema="sales", sql="SELECT TOP 3 [a b] AS n FROM lines"
    )
    assert read(files).flows == {
        "erp.sales.lines.a b > v.n IDENTITY",
        "erp.sales.lines.a b > v.top AGGREGATION",
    }


def test_a_dataset_that_lists_no_columns_has_those_of_its_query():
    found = virtual("SELECT a FROM t", "")
    assert short(found.flows) == {"t.a > v.a IDENTITY"}


@pytest.mark.parametrize(
    "condition",
    [
        "{% if filter_values('f') %} AND k IN {{ filter_values('f') | where_in }} {% endif %}",
        """AND k IN ({{ "'" + "','".join(filter_values('f')) + "'" }})""",
        "AND k = '{{ filter_values('f', 'x')[0] }}'",
        "{% for x in get_filters('k', remove_filter=True) %}{% if x.get('op') == 'IN' %}"
        "AND k IN {{ x.get('val') | where_in }}{% endif %}{% endfor %}",
        "AND k = '{{ url_param('k') }}'",
        "AND k = {{ url_param('k', 5) }}",
        "AND k = {{ current_user_id() }}",
        "AND k = '{{ cache_key_wrapper(current_username()) }}'",
        "AND k IN {{ current_user_roles() | where_in }}",
        "{% if from_dttm is not none %} AND k > '{{ from_dttm }}' {% endif %}",
        "{% set t = get_time_filter('k') %} AND k >= {{ t.from_expr }}",
    ],
)
def test_what_a_viewer_gives_is_no_gap(condition):
    found = virtual(f"SELECT a FROM t WHERE 1 = 1 {condition}")
    assert short(found.flows | found.influences) == {"t.a > v.a IDENTITY", "t.k > v FILTER"}
    assert found.gaps == []


def test_every_branch_counts_and_columns_meet_by_name():
    found = virtual(
        "SELECT {% if filter_values('f') | length > 0 %} b, {% endif %} a, c FROM "
        "{% if url_param('age', 'new') == 'old' %} archive {% else %} t {% endif %}",
        "a b c",
    )
    assert short(found.flows) == {
        f"{table}.{x} > v.{x} IDENTITY" for table in ("t", "archive") for x in "abc"
    }
    assert found.gaps == []


def test_a_tables_name_may_come_from_a_parameter():
    text = "SELECT a FROM {{ kind }}_{{ url_param('year', 2024) }}"
    own = {"template_params": '{"kind": "sales"}'}
    assert short(virtual(text, **own).edges) == {"sales_2024 > v"}
    assert short(virtual(text, variables={"year": "1999"}, **own).edges) == {"sales_1999 > v"}


def test_dataset_and_metric_macros():
    orders = dataset("orders", "amount", {"revenue": "SUM(amount)"}, file="orders_7")
    found = virtual("SELECT {{ metric('revenue', 7) }} AS a FROM {{ dataset(7) }}", more=orders)
    assert ("orders.amount > v.a AGGREGATION" in found.flows, found.gaps) == (True, [])

    metrics = {"total": "SUM(a)", "half": "{{ metric('total') }} / 2", "x": "{{ metric('x') }}"}
    found = read(dataset("t", "a", metrics))
    assert "t.a > t.half AGGREGATION" in short(found.flows)
    assert found.gaps == ["The metric x of t: The metric x depends on itself."]


def test_a_datasets_id_is_assumed_from_a_chart_or_else_is_a_gap():
    text = "SELECT amount AS a FROM {{ dataset(7) }}"
    found = virtual(text, more=ORDERS | chart("C", datasource="7__table"))
    assert "orders.amount > v.a IDENTITY" in found.flows
    assert found.gaps == [
        "The SQL of v: Dataset 7 is taken to be orders, as a chart's settings say."
    ]
    found = virtual(text, more=dataset("sales_7", "amount"))
    assert [x for x in found.edges if x.endswith("> v")] == []
    assert "dataset(7)" in found.gaps[0]


def test_a_missing_database_is_named_after_the_folder_and_may_be_mapped():
    files, own = dataset("t", "a", {"m": "MAX([a])"}), ConnectionSettings("mssql://sql:1433")
    found = Read(find(files, connections={"Shop": own}).scripts)
    assert found.connections["Shop"].namespace == "mssql://sql:1433"
    assert "public.t.a > t.m AGGREGATION" in found.flows
    assert found.gaps == ["The database of t is missing, so its address and dialect are not known."]


@pytest.mark.parametrize(
    ("uri", "address", "place"),
    [
        ("postgresql://u:p%40ss@DB:6432/shop?sslmode=require", "postgres://db:6432", "shop."),
        ("mysql://u:p@db/shop", "mysql://db:3306", ".shop"),
        ("trino://t:443/hive/web?user=a@b.example", "trino://t:443", "hive.web"),
        ("snowflake://u:p@org-acct/DW?role=R", "snowflake://org-acct", "DW."),
        ("bigquery://project?credentials_path=/k.json", "bigquery", "project."),
        ("starrocks://${USER}:XX@fe:9030/lake.mart", "starrocks://fe:9030", "lake.mart"),
        ("clickhousedb+connect://u:p@ch:8123/logs", "clickhouse://ch:8123", ".logs"),
        ("druid://router:8888/druid/v2/sql", "druid://router:8888", "."),
        ("databricks://token:t@h:443?catalog=main&schema=s", "databricks://h", "main.s"),
        ("awsathena+rest://k:s/s@athena.example:443/web", "awsathena://athena.example", ".web"),
        ("oracle://u:p@ora/?service_name=erp", "oracle://ora:1521", "erp."),
        ("sqlite:////data/examples.db", None, "."),
        ("postgresql://u:p@${HOST}:5432/{{ db }}", None, "."),
        ("__SQLALCHEMY_EXAMPLES_URI__", None, "."),
    ],
)
def test_uris(uri, address, place):
    found = connection_of("Label", uri)
    assert (found.address, f"{found.database or ''}.{found.schema or ''}") == (address, place)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("@/?:#%&[]x1 ", max_size=8))
def test_no_part_of_a_password_is_taken_for_the_address(password):
    found = connection_of("Label", f"postgresql://ana:{password}@db/shop?sslmode=require")
    assert (found.address, found.database) == ("postgres://db:5432", "shop")


def test_an_export_may_itself_be_a_template():
    query = "SELECT a FROM t {% raw %}WHERE k IN {{ filter_values('k') | where_in }}{% endraw %}"
    files = dataset("v", "a", schema="{{ MART }}", sql="{% include 'queries/v.j2' %}")
    files |= dataset("p", "a", schema="${MART}") | {"queries/v.j2": query}
    found = read(files, variables={"MART": "gold"})
    assert (found.edges, found.gaps) == ({"shop.gold.t > v", "shop.gold.p > p"}, [])
    assert read(files).edges == {"shop.${MART}.t > v", "shop.${MART}.p > p"}


def test_a_dataset_with_no_table_makes_no_table_of_its_schema():
    found = find(database() | dataset("t", "a", table_name=""))
    assert (found.scripts, list(found.failed)) == ([], ["datasets/Shop/t.yaml"])


def test_a_uri_that_reads_two_ways_gives_no_address():
    found = connection_of("Label", "postgresql://ana:12/hunter2?a=b@db/shop")
    assert (found.address, found.database) == (None, None)
