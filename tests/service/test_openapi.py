"""The OpenAPI document is valid, and true of what the routes answer."""

from typing import Literal

import pytest
from jsonschema import Draft202012Validator
from msgspec import Struct
from openapi_spec_validator import validate

from catalog import models
from catalog.access import Access
from catalog.api import openapi
from catalog.api.routes import ROUTERS
from catalog.demo import load_demo
from catalog.facts import DatasetKind, RunState
from catalog.routing.router import Router
from tests.support.links import TABLES, links_csv, load


def test_the_document_is_valid(api):
    document = api.client.get("/api/docs").json()
    validate(document)
    assert document == api.get("openapi.json")
    assert all(x["summary"] for path in document["paths"].values() for x in path.values())


def test_no_component_is_named_after_its_module():
    """msgspec does that when two shapes share a name. Rename one of them."""
    names = openapi.document(ROUTERS)["components"]["schemas"]
    assert [name for name in names if "." in name or "__" in name] == []


def test_the_order_of_routers_changes_no_schema():
    forward, backward = openapi.document(ROUTERS), openapi.document(list(ROUTERS)[::-1])
    assert forward["components"] == backward["components"]
    assert forward["paths"] == backward["paths"]


def test_a_parameter_lists_every_part_of_its_union():
    class Query(Struct):
        limit: int | Literal["all"] | None = None

    router = Router("Example")

    @router.get("v1/example")
    def example(call, query: Query) -> None:
        """An example."""

    [parameter] = openapi.document([router])["paths"]["/api/v1/example"]["get"]["parameters"]
    validator = Draft202012Validator(parameter["schema"])
    assert [validator.is_valid(x) for x in (1, "all", "some", None)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("shape", "field", "values"),
    [
        ("ImpactRow", "kind", {*DatasetKind, "process"}),
        ("SearchHit", "kind", {*DatasetKind, "process", "column", "schema", "catalog"}),
        ("RunSummary", "state", {state.name.lower() for state in RunState}),
        ("InboxEvent", "state", set(models.InboxEvent.State)),
        ("Token", "scope", set(models.Token.Scope)),
        ("Grant", "privilege", set(models.Grant.Privilege)),
        ("GrantObject", "kind", set(models.Grant.Level) - {"everything"}),
    ],
)
def test_a_field_lists_every_value_that_can_be_stored(shape, field, values):
    schema = openapi.document(ROUTERS)["components"]["schemas"][shape]
    assert set(schema["properties"][field]["enum"]) == values


def test_every_read_answers_in_its_documented_shape(api):
    load_demo(Access())
    document = api.get("openapi.json")
    anchor = "retail.gold.customer_revenue"
    load(api, links_csv(f"{anchor},board.pack.revenue,{TABLES}"))
    gaps = [{"gaps": [{"kind": "syntax", "message": "Bad.", "file": "a.sql"}]}]
    api.call("POST", "imports", {"kind": "sql", "name": "etl", "gaps": gaps}, 201)
    query = {"anchor": anchor, "column": "net_revenue", "direction": "upstream", "q": "revenue"}
    query |= {"table_name": anchor, "column_name": "net_revenue", "include_entity_lineage": "true"}
    query |= {"name": "etl-shared", "tag": "pii", "dataset": anchor, "from": "2020-01-01"}
    unlisted = {
        "edges": api.get("graph", anchor=anchor)["edges"],
        "short-links": [api.call("POST", "short-links", {"query": f"anchor={anchor}"})],
    }
    own_queries = {"paths": {"to": "retail.silver.orders", "to_column": "quantity"}}
    for path, operations in document["paths"].items():
        if "get" not in operations:
            continue
        path = path.removeprefix("/api/v1/").replace("/api/2.0", "../2.0")
        path = path.replace("users/{name}", "users/analyst").replace("{name}", "analysts")
        if "{id}" in path:
            kind = path.partition("/")[0]
            rows = unlisted[kind] if kind in unlisted else api.rows(kind)
            path = path.replace("{id}", str(rows[0]["id"]))
        if "application/json" not in operations["get"]["responses"]["200"]["content"]:
            media_type = "text/html" if path == "export/html" else "text/csv"
            assert api.request("GET", path)["Content-Type"].startswith(media_type)
            continue
        schema = operations["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        validator = Draft202012Validator(schema | {"components": document["components"]})
        answer = api.get(path, **query, **own_queries.get(path, {}))
        assert [error.message for error in validator.iter_errors(answer)] == []
