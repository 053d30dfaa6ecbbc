"""The OpenAPI document is valid, and true of what the routes answer."""

from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from catalog.access import Access
from catalog.demo import load_demo
from tests.support.links import TABLES, links_csv, load


def test_the_document_is_valid(api):
    document = api.client.get("/api/docs").json()
    validate(document)
    assert document == api.get("openapi.json")
    assert all(x["summary"] for path in document["paths"].values() for x in path.values())


def test_every_read_answers_in_its_documented_shape(api):
    load_demo(Access())
    document = api.get("openapi.json")
    anchor = "retail.gold.customer_revenue"
    load(api, links_csv(f"{anchor},board.pack.revenue,{TABLES}"))
    query = {"anchor": anchor, "column": "net_revenue", "direction": "upstream", "q": "revenue"}
    query |= {"table_name": anchor, "column_name": "net_revenue", "include_entity_lineage": "true"}
    query |= {"name": "etl-shared", "tag": "pii", "dataset": anchor, "from": "2020-01-01"}
    for path, operations in document["paths"].items():
        if "get" not in operations:
            continue
        path = path.removeprefix("/api/v1/").replace("/api/2.0", "../2.0")
        path = path.replace("users/{name}", "users/analyst").replace("{name}", "analysts")
        if "{id}" in path:
            kind = path.partition("/")[0]
            rows = api.get("graph", anchor=anchor)["edges"] if kind == "edges" else api.rows(kind)
            path = path.replace("{id}", str(rows[0]["id"]))
        if "application/json" not in operations["get"]["responses"]["200"]["content"]:
            assert api.request("GET", path)["Content-Type"].startswith("text/csv")
            continue
        schema = operations["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        validator = Draft202012Validator(schema | {"components": document["components"]})
        assert [error.message for error in validator.iter_errors(api.get(path, **query))] == []
