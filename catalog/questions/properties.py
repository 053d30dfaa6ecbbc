"""Sources, catalogs, schemas and datasets in detail, each with its Reference ID."""

from collections.abc import Sequence
from typing import TypedDict

from catalog.access import Access
from catalog.graph import shapes
from catalog.graph.lineage import Lineage
from catalog.graph.reference_ids import Level, ReferenceIds, ids_of_containers
from catalog.graph.summaries import ref
from catalog.models import Catalog, Dataset, Schema, Source
from catalog.models.versions import version_of
from catalog.questions import browse, datasets


class Referenced(TypedDict):
    reference_id: str


class SourceDetail(shapes.Ref, Referenced):
    pass


class CatalogDetail(shapes.Catalog, Referenced):
    pass


class SchemaDetail(shapes.Schema, Referenced):
    pass


class ColumnDetail(shapes.Column, Referenced):
    pass


class DatasetDetail(shapes.Dataset, Referenced):
    columns: list[ColumnDetail]  # type: ignore[misc]
    description_version: str


def present_sources(rows: Sequence[Source]) -> list[SourceDetail]:
    ids = ids_of_containers(Level.SOURCE, rows)
    return [{**ref(row), "reference_id": ids[row.pk]} for row in rows]


def present_catalogs(access: Access, rows: Sequence[Catalog]) -> list[CatalogDetail]:
    ids, shown = ids_of_containers(Level.CATALOG, rows), browse.present_catalogs(access, rows)
    return [{**x, "reference_id": ids[row.pk]} for row, x in zip(rows, shown, strict=True)]


def present_schemas(access: Access, rows: Sequence[Schema]) -> list[SchemaDetail]:
    ids, shown = ids_of_containers(Level.SCHEMA, rows), browse.present_schemas(access, rows)
    return [{**x, "reference_id": ids[row.pk]} for row, x in zip(rows, shown, strict=True)]


def present_dataset(lineage: Lineage, dataset: Dataset) -> DatasetDetail:
    shown, ids = datasets.detail(lineage, dataset), ReferenceIds([dataset.pk])
    columns: list[ColumnDetail] = [
        {**x, "reference_id": ids.column(dataset.pk, x["name"])} for x in shown["columns"]
    ]
    return {
        **shown,
        "reference_id": ids.dataset(dataset.pk),
        "columns": columns,
        "description_version": version_of(shown["description"]),
    }
