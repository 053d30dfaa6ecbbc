"""The master catalog: sources, catalogs, schemas, datasets and their other names."""

from functools import partial
from typing import Annotated

from django.db.models.functions import Lower
from msgspec import Meta, Struct

from catalog.admin import edits, grants
from catalog.facts import DatasetKind
from catalog.graph import shapes, summaries
from catalog.models.versions import Version
from catalog.names import lookup
from catalog.questions import aliases, browse, properties, search
from catalog.questions.properties import CatalogDetail, DatasetDetail, SchemaDetail, SourceDetail
from catalog.questions.search import with_path
from catalog.questions.search_index.terms import DATASETS
from catalog.routing.parameters import Dated, Name, Page, Paged, Words, lineage_at, page
from catalog.routing.router import Call, Router, Scope

router = Router("Catalog")


class CatalogQuery(Paged):
    source: str | None = None


class SchemaQuery(Paged):
    catalog: str | None = None
    q: Words = ""


class DatasetQuery(SchemaQuery):
    schema: str | None = None
    kind: DatasetKind | None = None


class SearchQuery(Paged):
    q: Words = ""
    kind: shapes.SearchKind | None = None


class Description(Struct):
    """Null returns to the reported description."""

    description: Annotated[str, Meta(max_length=100_000)] | None
    version: Version | None = None


class CatalogChange(Struct):
    external: bool


class AliasEnd(Struct):
    name: Name
    namespace: str | None = None


class AliasRequest(Struct):
    first: AliasEnd
    second: AliasEnd


class AliasQuery(Paged):
    dataset: Name | None = None


@router.get("v1/search")
def search_names(call: Call, query: SearchQuery) -> Page[shapes.SearchHit]:
    """Datasets, columns, processes, schemas and catalogs by name, best first; at most 1,000."""
    return page(call, query, search.search(call.access, query.q, query.kind), search.present)


@router.get("v1/sources")
def list_sources(call: Call, query: Paged) -> Page[SourceDetail]:
    """Sources: servers, accounts and buckets, each one OpenLineage namespace."""
    return page(call, query, browse.sources(call.access), properties.present_sources)


@router.get("v1/sources/{id}")
def get_source(call: Call, id: str) -> SourceDetail:
    """One source."""
    return properties.present_sources([call.access.sources().get(uid=id)])[0]


@router.get("v1/catalogs")
def list_catalogs(call: Call, query: CatalogQuery) -> Page[CatalogDetail]:
    """Catalogs, by name."""
    rows = browse.catalogs(call.access)
    rows = rows.filter(source__uid=query.source) if query.source else rows
    return page(call, query, rows, partial(properties.present_catalogs, call.access))


@router.get("v1/catalogs/{id}")
def get_catalog(call: Call, id: str) -> CatalogDetail:
    """One catalog."""
    return properties.present_catalogs(call.access, [call.access.catalogs().get(uid=id)])[0]


@router.route("PATCH", "v1/catalogs/{id}", Scope.ALL)
def change_catalog(call: Call, id: str, body: CatalogChange) -> CatalogDetail:
    """Mark a catalog external: a walk stops at its datasets, unless it is asked to go on."""
    catalog = call.access.catalogs().get(uid=id)
    grants.mark_external(call.access, catalog, external=body.external)
    return properties.present_catalogs(call.access, [catalog])[0]


@router.get("v1/schemas")
def list_schemas(call: Call, query: SchemaQuery) -> Page[SchemaDetail]:
    """Schemas, by name. For volumes, a schema is a folder."""
    rows = browse.schemas(call.access)
    rows = rows.filter(catalog__uid=query.catalog) if query.catalog else rows
    if query.q:
        rows = with_path(rows, query.q)
    return page(call, query, rows, partial(properties.present_schemas, call.access))


@router.get("v1/schemas/{id}")
def get_schema(call: Call, id: str) -> SchemaDetail:
    """One schema."""
    return properties.present_schemas(call.access, [call.access.schemas().get(uid=id)])[0]


@router.get("v1/datasets")
def list_datasets(call: Call, query: DatasetQuery) -> Page[shapes.DatasetSummary]:
    """Live datasets, by name."""
    given = {"schema__uid": query.schema, "schema__catalog__uid": query.catalog, "kind": query.kind}
    rows = browse.datasets(call.access).filter(**{k: v for k, v in given.items() if v})
    if query.q:
        rows = search.named(rows.filter(search.likely(DATASETS, query.q)), query.q)

    def present(ids: list[int]) -> list[shapes.DatasetSummary]:
        found = summaries.datasets(call.lineage, ids)
        return [found[pk] for pk in ids if pk in found]

    ids = rows.order_by(Lower("name"), "pk").values_list("pk", flat=True)
    return page(call, query, ids, present)


@router.get("v1/datasets/{id}")
def get_dataset(call: Call, id: str, query: Dated) -> DatasetDetail:
    """One dataset, with its columns."""
    lineage = lineage_at(call, query.as_of)
    return properties.present_dataset(lineage, lookup.find_dataset(lineage, id))


@router.route("PATCH", "v1/datasets/{id}", Scope.ALL)
def describe_dataset(call: Call, id: str, body: Description) -> DatasetDetail:
    """Edit a dataset's description."""
    dataset = lookup.find_to_change(call.lineage, id)
    shown = partial(properties.present_dataset, call.lineage, dataset)
    edits.describe(
        call.access, dataset, body.description, body.version, lambda: shown()["description"]
    )
    return shown()


@router.get("v1/aliases")
def list_aliases(call: Call, query: AliasQuery) -> Page[shapes.Alias]:
    """The records that two identifiers are one dataset."""
    dataset = lookup.find_dataset(call.lineage, query.dataset) if query.dataset else None
    rows = aliases.in_effect(call.access, dataset)
    return page(call, query, rows, lambda found: list(map(aliases.present, found)))


@router.route("POST", "v1/aliases", Scope.ALL, 201)
def add_alias(call: Call, body: AliasRequest) -> shapes.Alias:
    """State that two identifiers are one dataset, in the past too."""
    first, second = (
        aliases.identifier(call.lineage, end.name, end.namespace)
        for end in (body.first, body.second)
    )
    return aliases.present(edits.alias(call.access, first, second))


@router.route("DELETE", "v1/aliases/{id}", Scope.ALL, 204)
def remove_alias(call: Call, id: str) -> None:
    """Part two identifiers again. Later events do not restore the alias."""
    alias = aliases.in_effect(call.access).get(uid=id)
    edits.alias(call.access, alias.first, alias.second, removed=True)
