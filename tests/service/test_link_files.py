"""A links.csv: its ends, its problems, its versions and who may import it."""

import pytest

from catalog.models import Observation
from catalog.readers.links.sheets import zipped
from tests.support.links import COLUMNS, TABLES, bundle, links_csv, load, problems, start, upload

DW = "postgres://dw:5432"
FOREIGN = "0b2f1c9e-5a6d-4e7f-8a9b-0c1d2e3f4a5b"
MODEL = "com.infa.odin.models.relational"
ORDERS_TO_DAILY = f"dw.sales.orders,dw.sales.daily,{TABLES}"


@pytest.fixture(autouse=True)
def _warehouse(api):
    api.sql(
        "CREATE TABLE dw.sales.orders (id INT, amount INT);"
        "CREATE TABLE dw.sales.daily (total INT);"
        "CREATE TABLE dw.hr.salaries (pay INT)",
        namespace=DW,
    )


def test_every_form_of_an_end_names_the_same_column(api):
    orders = api.dataset("dw.sales.orders")
    forms = (
        "dw.sales.orders.amount",
        "DW.Sales.Orders.AMOUNT",
        "sales.orders.amount",
        f"{DW}/dw.sales.orders.amount",
        orders["columns"][1]["reference_id"],
        f"{orders['source']['id']}://dw/sales/orders/amount~{MODEL}.Column",
        f'"{FOREIGN}://DW/SALES/ORDERS/AMOUNT~{MODEL}.Column\n"',
    )
    result = load(api, links_csv(*(f"{x},dw.sales.daily.total,{COLUMNS}" for x in forms)))
    assert result["links"] == {"added": 1, "kept": 0, "removed": 0}
    assert api.flows("dw.sales.daily") == ["dw.sales.orders.amount > total TRANSFORMATION"]
    assert api.upstream("dw.sales.daily") == {"dw.sales.orders": 1}


def test_containment_is_never_lineage(api):
    source = api.dataset("dw.sales.orders")["source"]["id"]
    rows = (
        f"{source},dw.sales,core.ResourceParentChild",
        "dw.sales,dw.sales.orders,core.DataSourceParentChild",
        f"dw.sales.orders,dw.sales.orders.id,{MODEL}.TableToColumn",
        "old.books,old.books.ledger,core.DataSourceParentChild",
        "old.books.ledger,old.books.ledger.day,core.DataSetToDataElementParentship",
    )
    assert load(api, links_csv(*rows))["links"]["added"] == 0
    assert api.related("dw.sales.orders", "both") == {}
    assert api.columns("old.books.ledger") == ["day"]


def test_containment_makes_a_new_table_and_cannot_move_a_known_one(api):
    load(api, links_csv("old.books,old.books.ledger,core.DataSourceParentChild"))
    assert "old.books.ledger" in api.listed()
    assert problems(api, "dw.hr,dw.sales.orders,core.DataSourceParentChild") == [
        (2, "Target", "Its name puts it in another catalog or schema.", None)
    ]


def test_an_unknown_name_in_a_known_catalog_is_a_problem_even_beside_another(api):
    rows = f"dw.sale.ordrs,dw.sales.daily,{TABLES}", "dw.sales.ordrs,dw.sales.daily.total,flow"
    assert [(row, column) for row, column, _, _ in problems(api, *rows)] == [
        (2, "Source"),
        (3, "Association"),
        (3, "Source"),
    ]


def test_an_empty_class_file_is_left_out(api):
    files = {"links.csv": links_csv(ORDERS_TO_DAILY), "core.DataSet.csv": b"\r\n"}
    assert load(api, zipped(files), filename="a.zip")["links"]["added"] == 1


def test_the_older_headers(api):
    scanner = links_csv(
        f"{TABLES},dw/sales/orders,dw/sales/daily",
        header="association,fromObjectIdentity,toObjectIdentity",
    )
    load(api, scanner, name="scanner")
    connections = links_csv(
        f"{COLUMNS},hr,sales,SALARIES/PAY,DAILY/TOTAL",
        f"{TABLES},Mainframe,sales,GL/ENTRIES,DAILY",
        "core.DirectionalControlFlow,sales,sales,ORDERS/ID,DAILY",
        "core.DataSourceDataFlow,,,dw.hr,dw.sales",
        header="Association,From Connection,To Connection,From Object,To Object",
    )
    result = load(api, connections)
    assert result["reference_sources"] == ["reference:Mainframe"]
    assert "1 flow between whole schemas" in result["notes"][0]
    assert api.upstream("dw.sales.daily").keys() == {
        "dw.sales.orders",
        "dw.hr.salaries",
        "GL.ENTRIES",
    }
    assert api.upstream("dw.sales.daily", column="total") == {"dw.hr.salaries.pay": 1}


def test_all_problems_are_listed_and_nothing_is_applied_unless_they_are_skipped(api):
    rows = (
        ORDERS_TO_DAILY,
        f"dw.sales.ordrs,dww.sales.daily,{TABLES}",
        "",
        "dw.sales.orders,dw.sales.daily,core.DataSetFlow",
        f"dw.sales.orders.amount,dw.sales,{TABLES}",
        f"dw.sales.orders,dw.sales.daily.totl,{COLUMNS}",
        f"{FOREIGN}://dw/sales/order~{MODEL}.Table,,{TABLES}",
        f"{FOREIGN}://dw/sales/order~{MODEL}.Table,zzz,{TABLES}",
    )
    needs = "This is a {}, and {} needs a {} here.".format
    assert problems(api, *rows) == [
        (3, "Source", "Nothing in the catalog or the file has this name.", "dw.sales.orders"),
        (3, "Target", "Nothing in the catalog or the file has this name.", "dw.sales.daily"),
        (5, "Association", "Unknown association.", TABLES),
        (6, "Source", needs("column", TABLES, "dataset"), None),
        (6, "Target", needs("catalog or schema", TABLES, "dataset"), None),
        (7, "Source", needs("dataset", COLUMNS, "column"), None),
        (7, "Target", "dw.sales.daily has no such column.", "dw.sales.daily.total"),
        (8, "Target", "The cell is empty.", None),
        (8, "Source", "Nothing in the catalog or the file has this ID.", "dw.sales.orders"),
        (9, "Source", "Nothing in the catalog or the file has this ID.", "dw.sales.orders"),
        (9, "Target", "Nothing in the catalog or the file has this ID or name.", None),
    ]
    assert "11 problems" in start(api, upload(api, links_csv(*rows)), status=400)["detail"]
    assert api.upstream("dw.sales.daily") == {}
    load(api, links_csv(*rows), skip_bad_rows=True)
    assert api.upstream("dw.sales.daily") == {"dw.sales.orders": 1}


def test_a_name_in_two_sources_is_ambiguous(api):
    api.sql("CREATE TABLE dw.sales.orders (id INT)", namespace="postgres://copy:5432")
    ((_, column, message, _),) = problems(api, ORDERS_TO_DAILY)
    assert (column, DW in message, "postgres://copy:5432" in message) == ("Source", True, True)


def test_names_of_an_unknown_system_are_new_and_go_with_their_links(api):
    first, second = (f"crm.app.{x},dw.sales.daily,{TABLES}" for x in ("leads", "deals"))
    assert load(api, links_csv(first))["new_datasets"] == ["crm.app.leads"]
    assert load(api, links_csv(first))["unchanged"]
    assert load(api, links_csv(second))["new_datasets"] == ["crm.app.deals"]
    assert [x for x in api.listed() if x.startswith("crm")] == ["crm.app.deals"]

    near = links_csv(f"dw.sales.orders.tax,dw.sales.weekly.tax,{COLUMNS}")
    assert load(api, near, create_missing="true")["new_datasets"] == ["dw.sales.weekly"]


def test_a_version_replaces_only_its_own_links(api):
    pay = f"dw.hr.salaries.pay,dw.sales.daily.total,{COLUMNS}"
    amount = f"dw.sales.orders.amount,dw.sales.daily.total,{COLUMNS}"
    load(api, links_csv(pay), name="other")
    first = load(api, links_csv(ORDERS_TO_DAILY, amount, pay))
    observations = Observation.objects.count()
    again = load(api, links_csv(pay, amount.upper(), ORDERS_TO_DAILY, amount))
    assert (again["unchanged"], again["file"]) == (True, first["file"])
    assert Observation.objects.count() == observations

    second = load(api, links_csv(ORDERS_TO_DAILY))
    assert second["links"] == {"added": 0, "kept": 1, "removed": 2}
    assert api.flows("dw.sales.daily") == ["dw.hr.salaries.pay > total TRANSFORMATION"]

    api.call("DELETE", f"links/files/{first['file']['id']}", status=204)
    assert api.upstream("dw.sales.daily") == {"dw.hr.salaries": 1}
    assert [file["name"] for file in api.rows("links/files")] == ["other"]
    assert not load(api, links_csv(ORDERS_TO_DAILY))["replaces"]
    assert len(api.upstream("dw.sales.daily")) == 2


def test_an_object_that_keeps_its_id_under_a_new_name_keeps_the_links_of_others(api):
    def define(*objects, fed="dw.sales.orders"):
        files = {
            "links.csv": links_csv(f"{fed},T1,{TABLES}"),
            "core.DataSet.csv": links_csv(*objects, header="core.externalId,core.name"),
        }
        load(api, zipped(files), filename="old.zip")
        return [name for name in api.listed() if not name.startswith("dw.")]

    define("T1,ledger")
    load(api, links_csv(f"T1,dw.sales.daily,{TABLES}"))
    assert define("T1,journal", fed="dw.hr.salaries") == ["journal"]
    assert api.upstream("dw.sales.daily") == {"journal": 1, "dw.hr.salaries": 2}
    assert api.dataset("journal")["reference_id"] == "T1"
    assert define("T1,ledger") == ["ledger"]
    assert api.upstream("dw.sales.daily") == {"ledger": 1, "dw.sales.orders": 2}
    assert define("T1,ledger", "T2,journal") == ["journal", "ledger"]
    assert api.upstream("dw.sales.daily") == {"ledger": 1, "dw.sales.orders": 2}
    assert api.related("journal", "both") == {}


def test_links_outlive_a_table_that_is_made_again_and_write_no_data(api):
    updated = api.dataset("dw.sales.daily")["updated_at"]
    load(api, links_csv(ORDERS_TO_DAILY))
    assert api.dataset("dw.sales.daily")["updated_at"] == updated
    api.sql("DROP TABLE dw.sales.daily", namespace=DW)
    api.sql("CREATE TABLE dw.sales.daily AS SELECT pay FROM dw.hr.salaries", namespace=DW)
    assert api.upstream("dw.sales.daily") == {"dw.sales.orders": 1, "dw.hr.salaries": 1}


def test_an_export_of_drawn_links_adds_only_those_that_are_gone(api):
    ends = {
        "source": {"name": "dw.sales.orders", "column": "amount"},
        "target": {"name": "dw.sales.daily", "column": "total"},
    }
    drawn = api.call("POST", "manual-links", {**ends, "note": "=by hand"}, status=201)
    export = api.content_of(api.request("GET", "manual-links/export"))
    kept = load(api, export)
    assert (kept["links"]["kept"], kept["unchanged"], kept["file"]) == (1, True, None)
    api.call("DELETE", f"manual-links/{drawn['id']}", status=204)
    assert load(api, export)["links"]["added"] == 1
    assert api.flows("dw.sales.daily") == ["dw.sales.orders.amount > total TRANSFORMATION"]


def test_what_is_hidden_is_unknown_and_a_target_needs_modify(api, new_user):
    upload(new_user("BROWSE dw.sales"), links_csv(ORDERS_TO_DAILY), status=403)
    user = new_user("BROWSE dw.sales", "MODIFY dw.sales.daily")
    hidden = api.dataset("dw.hr.salaries")["reference_id"]
    assert problems(
        user,
        f"{hidden},dw.sales.daily,{TABLES}",
        f"dw.sales.salaries,dw.sales.daily,{TABLES}",
        f"dw.sales.daily,dw.sales.orders,{TABLES}",
        f"dw.sales.daily,new.place.table,{TABLES}",
    ) == [
        (2, "Source", "Nothing in the catalog or the file has this ID or name.", None),
        (3, "Source", "Nothing in the catalog or the file has this name.", "dw.sales.orders"),
        (4, "Target", "Adding a link needs MODIFY on its target.", None),
        (5, "Target", "Adding a link needs MODIFY on its target.", None),
    ]
    assert load(user, links_csv(ORDERS_TO_DAILY), name="mine")["file"]["can_modify"]

    theirs = load(api, links_csv(f"dw.sales.daily,dw.hr.salaries,{TABLES}"))["file"]
    assert "another name" in upload(user, links_csv(ORDERS_TO_DAILY), status=403)["detail"]
    assert [file["name"] for file in user.rows("links/files")] == ["mine"]
    user.call("DELETE", f"links/files/{theirs['id']}", status=404)
    start(user, upload(api, links_csv(ORDERS_TO_DAILY)), status=404)


@pytest.mark.parametrize("query", ["", "?bundle=true"])
def test_the_templates_import_as_they_are(api, query):
    assert load(api, api.request("GET", f"links/template{query}").content)["links"]["added"] == 2


def test_the_same_file_again_does_not_move_to_the_tables_that_it_has_retired(api):
    objects = {"DataSource": "erp erp/s", "DataSet": "erp/s/a erp/s/b"}
    parents = (
        "$resource,erp,core.ResourceParentChild",
        *(f"{x[:-2]},{x},core.DataSourceParentChild" for x in ("erp/s", "erp/s/a", "erp/s/b")),
    )
    load(api, bundle(objects, *parents, f"erp/s/a,erp/s/b,{TABLES}"), name="erp")
    plain = links_csv(f"erp.s.a,erp.s.b,{TABLES}")
    assert load(api, plain, name="erp", create_missing=True)["new_dataset_count"] == 2
    assert load(api, plain, name="erp", create_missing=True)["unchanged"]
