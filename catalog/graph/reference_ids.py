"""Reference IDs: the `core.externalId` that a file gave, or else one made from the object's ID."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypedDict

from catalog.access import Access
from catalog.graph import browse, datasets, shapes
from catalog.graph.lineage import Lineage
from catalog.graph.summaries import ref
from catalog.models import Catalog, Dataset, Schema, Source, bulk
from catalog.models.links import ExternalId

Level = ExternalId.Level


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


def _given(level: Level, objects: Collection[int]) -> dict[tuple[int, str | None], str]:
    """Of two files that define one reference asset, the first names it."""
    rows = ExternalId.objects.filter(level=level, object_id__in=bulk.among(objects))
    found = rows.order_by("-pk").values_list("object_id", "column", "reference_id")
    return {(pk, column and column.lower()): text for pk, column, text in found}


def _of_containers(level: Level, rows: Sequence[Source | Catalog | Schema]) -> dict[int, str]:
    given = _given(level, [row.pk for row in rows])
    return {row.pk: given.get((row.pk, None), row.uid) for row in rows}


class ReferenceIds:
    """Of datasets and their columns. A dataset keeps its own when a reference asset joins it."""

    def __init__(self, datasets: Collection[int]) -> None:
        rows = Dataset.objects.filter(pk__in=bulk.among(datasets)).values_list("pk", "merged_into")
        standing = {pk: merged or pk for pk, merged in rows}
        members = defaultdict(list)
        for link in ("pk", "merged_into"):
            found = Dataset.objects.filter(**{f"{link}__in": bulk.among(set(standing.values()))})
            for group, role, pk, uid in found.values_list(link, "role", "pk", "uid"):
                members[group].append((role == Dataset.Role.PART, pk, uid))
        self._namers = {pk: min(members[group])[1:] for pk, group in standing.items()}
        self._given = _given(Level.DATASET, {pk for pk, _ in self._namers.values()})

    def dataset(self, dataset: int) -> str:
        pk, uid = self._namers[dataset]
        return self._given.get((pk, None), uid)

    def column(self, dataset: int, name: str) -> str:
        pk, uid = self._namers[dataset]
        return self._given.get((pk, name.lower()), f"{uid}/{name}")


def present_sources(rows: Sequence[Source]) -> list[SourceDetail]:
    ids = _of_containers(Level.SOURCE, rows)
    return [{**ref(row), "reference_id": ids[row.pk]} for row in rows]


def present_catalogs(access: Access, rows: Sequence[Catalog]) -> list[CatalogDetail]:
    ids, shown = _of_containers(Level.CATALOG, rows), browse.present_catalogs(access, rows)
    return [{**x, "reference_id": ids[row.pk]} for row, x in zip(rows, shown, strict=True)]


def present_schemas(access: Access, rows: Sequence[Schema]) -> list[SchemaDetail]:
    ids, shown = _of_containers(Level.SCHEMA, rows), browse.present_schemas(access, rows)
    return [{**x, "reference_id": ids[row.pk]} for row, x in zip(rows, shown, strict=True)]


def present_dataset(lineage: Lineage, dataset: Dataset) -> DatasetDetail:
    shown, ids = datasets.detail(lineage, dataset), ReferenceIds([dataset.pk])
    columns: list[ColumnDetail] = [
        {**x, "reference_id": ids.column(dataset.pk, x["name"])} for x in shown["columns"]
    ]
    return {**shown, "reference_id": ids.dataset(dataset.pk), "columns": columns}
