"""Bundles of class files: their hierarchy, Reference IDs, versions and reference assets."""

from catalog.access import Access
from catalog.demo.custom_source import add_custom_source
from catalog.readers.links.sheets import zipped
from tests.support.links import COLUMNS, TABLES, bundle, links_csv, load, upload

BOOKS = {"DataSource": "gl", "DataSet": "gl/a gl/b", "DataElement": "gl/a/x gl/b/y"}
FLOW = f"gl/a/x,gl/b/y,{COLUMNS}"
LAKE = "unitycatalog://lake"


def ids(api, kind):
    return {row["name"]: row["reference_id"] for row in api.rows(kind)}


def test_a_bundle_defines_a_source_whose_references_can_be_assigned(api):
    api.sql(
        "CREATE TABLE retail.silver.orders (quantity INT); CREATE TABLE finance.raw.payouts "
        "(amount INT)",
        namespace=LAKE,
    )
    real_id = api.dataset("retail.silver.orders")["reference_id"]
    add_custom_source(Access())
    invoices = api.dataset("ERP.AR.INVOICES")
    assert [invoices[x]["name"] for x in ("source", "catalog", "schema")] == [
        "Legacy ERP",
        "ERP",
        "AR",
    ]
    assert invoices["description"] == "One row for each invoice."
    assert invoices["reference_id"] == "ERP/AR/INVOICES"
    total = invoices["columns"][1]
    assert (total["type"], total["reference_id"]) == ("NUMBER", "ERP/AR/INVOICES/TOTAL")
    assert ids(api, "sources")["Legacy ERP"] == "legacy-erp"
    assert (ids(api, "catalogs")["ERP"], ids(api, "schemas")["AR"]) == ("ERP", "ERP/AR")
    report = api.dataset("ERP.AR.Aged debtors")
    assert (report["kind"], report["schema"]) == ("dashboard", invoices["schema"])

    plain = links_csv(f"RETAIL.SILVER.ORDERS,ERP/AR/INVOICES,{TABLES}")
    assert upload(api, plain)["added_links"][0]["source"] == "retail.silver.orders"

    (connection,) = api.rows("connections")

    api.call("POST", f"connections/{connection['id']}/assignments", {"target": LAKE}, status=201)
    assert (
        api.upstream("finance.raw.payouts", column="amount")["retail.silver.orders.quantity"] == 3
    )
    assert api.dataset("retail.silver.orders")["reference_id"] == real_id

    (file,) = api.rows("links/files")
    api.call("DELETE", f"links/files/{file['id']}", status=204)
    assert api.listed() == ["finance.raw.payouts", "retail.silver.orders"]
    assert list(ids(api, "sources")) == [LAKE]


def test_objects_that_a_version_omits_are_retired_and_can_return(api):
    load(api, bundle(BOOKS, FLOW), filename="books.zip")
    before = api.dataset("gl.b")
    assert load(api, bundle(BOOKS, FLOW), filename="books.zip")["unchanged"]

    smaller = {"DataSource": "gl", "DataSet": "gl/a"}
    stale = upload(api, bundle(smaller, f"gl/a,gl/b,{TABLES}"), filename="books.zip")
    assert [x["value"] for x in stale["problems"]] == ["gl/b"]
    result = load(api, bundle(smaller), filename="books.zip")
    assert result["objects"] == {"added": 0, "kept": 1, "removed": 3}
    assert (api.listed(), api.columns("gl.a")) == (["gl.a"], [])

    load(api, bundle(BOOKS, FLOW), filename="books.zip")
    assert api.dataset("gl.b") | {"updated_at": None} == before | {"updated_at": None}
    assert api.flows("gl.b") == ["gl.a.x > y TRANSFORMATION"]


def test_two_sources_with_the_same_external_ids_stay_apart(api):
    for name in ("north", "south", "north", "south"):
        load(api, bundle(BOOKS, FLOW), name=name)
    tables = {
        (x["source"]["name"], x["label"]): api.get(f"datasets/{x['id']}")
        for x in api.rows("datasets")
    }
    north, south = tables["north", "b"], tables["south", "a"]
    assert north["reference_id"] == "gl/b"
    assert south["reference_id"].endswith("://gl/a")
    informatica = f"{south['source']['id']}://gl/a/x~core.DataElement"
    for source in (south["columns"][0]["reference_id"], informatica):
        load(api, links_csv(f"gl/b/y,{source},{COLUMNS}"))
        assert api.upstream(south["id"], column="x") == {"gl.b.y": 1, "gl.a.x": 2}


def test_a_reference_asset_stays_while_another_file_has_it(api):
    shared = {**BOOKS, "Resource": "dw*", "DataSet": "gl/a gl/b dw/t*"}
    for name in ("one", "two"):
        result = load(api, bundle(shared, f"dw/t,gl/a,{TABLES}"), name=name)
        assert result["reference_sources"] == ["reference:dw"]
    load(api, bundle(BOOKS), name="one")
    assert (api.dataset("t")["reference"], api.dataset("t")["dropped"]) == (True, False)


def test_the_scanner_format_with_classes_of_its_own(api):
    objects = links_csv(
        "acme.Cabinet,1,files",
        "acme.Drawer,2,v1.2",
        "acme.Slot,,size",
        header="class,identity,core.name",
    )
    rows = links_csv(
        "core.DataSourceParentChild,1,2",
        "core.DataSetToDataElementParentship,2,size",
        header="association,fromObjectIdentity,toObjectIdentity",
    )
    load(api, zipped({"x/objects-all.csv": objects, "x/links.csv": rows}), filename="acme.zip")
    table = api.dataset('files."v1.2"')
    assert (table["label"], table["source"]["name"]) == ("v1.2", "acme")
    assert table["columns"][0]["reference_id"] == f"{table['id']}/size"


def test_a_broken_hierarchy_is_listed(api):
    objects = {"DataSource": "p q gl", "DataSet": "gl/a t", "DataElement": "orphan t"}
    rows = (
        "p,q,core.DataSourceParentChild",
        "q,p,core.DataSourceParentChild",
        "gl/a,t,core.DataSetToDataElementParentship",
        f"orphan,orphan,{COLUMNS}",
    )
    found = upload(api, bundle(objects, *rows), name="books")["problems"]
    assert [(x["file"], x["row"], x["message"].split()[:3]) for x in found] == [
        ("core.DataElement.csv", 2, ["No", "core.DataSetToDataElementParentship", "row"]),
        ("core.DataSet.csv", 3, ["Another", "object", "has"]),
        ("core.DataSource.csv", 2, ["Its", "parents", "form"]),
        ("core.DataSource.csv", 3, ["Its", "parents", "form"]),
        ("links.csv", 5, ["This", "object,", "or"]),
        ("links.csv", 5, ["This", "object,", "or"]),
    ]


def test_a_source_needs_modify_and_a_name_of_its_own(api, new_user):
    api.sql("CREATE TABLE s.t (x INT)", namespace=LAKE)
    assert "Another source" in upload(api, bundle(BOOKS), name=LAKE, status=400)["detail"]
    user = new_user(f"MODIFY {LAKE}")
    upload(user, bundle(BOOKS), name="books", status=403)
    load(api, bundle(BOOKS), name="books")
    assert upload(user, links_csv(f"gl/a,s.t,{TABLES}"))["problems"][0]["nearest"] is None
    user.grant("MODIFY", "source:books")
    load(user, bundle(BOOKS, FLOW), name="books")
    assert user.upstream("gl.b") == {"gl.a": 1}
