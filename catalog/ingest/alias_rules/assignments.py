"""Matches reference assets with the real datasets of an assigned container.

This is not `names.resolver`: the user has chosen the container, whose levels replace the first
parts of an asset's name, and whether letter case counts.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from catalog.models import Assignment, Dataset, bulk
from catalog.models.alias_rules import Counterparts
from catalog.readers import names


class Candidate(NamedTuple):
    pk: int
    listed: bool
    #: Catalog, schema and label. The catalog is left out where it is only the source's name.
    parts: tuple[str, ...]


def labelled(rows: QuerySet[Dataset], labels: Iterable[str]) -> QuerySet[Dataset]:
    """Filters by label in any letter case, allowing for SQLite, which lowers only ASCII."""
    spellings = {x for label in labels for x in (label, label.lower(), label.upper())}
    words = {x for text in spellings for x in (text.lower(), text.encode().lower().decode())}
    return rows.alias(word=Lower("label")).filter(word__in=bulk.of(words))


def matching_datasets(assignment: Assignment, assets: Sequence[Dataset]) -> dict[int, list[int]]:
    """For each asset, the datasets that fit it best. It is a match only if there is exactly one."""
    wanted = {asset.pk: _parts_of(asset) for asset in assets}
    rows = labelled(_within(assignment), (parts[-1] for parts in wanted.values()))
    by_label = defaultdict(list)
    for pk, listed, source, catalog, schema, label in rows.values_list(
        "pk",
        "listed",
        "schema__catalog__source__name",
        "schema__catalog__name",
        "schema__name",
        "label",
    ):
        parts = (schema, label) if catalog == source else (catalog, schema, label)
        by_label[label.lower()].append(Candidate(pk, listed, parts))
    # The assigned container replaces the name's leading parts, down to its own level.
    depth = 1 if assignment.schema_id else 2 if assignment.catalog_id else 3
    return {
        pk: _best(parts[-depth:], by_label[parts[-1].lower()], assignment.ignore_case)
        for pk, parts in wanted.items()
    }


def _parts_of(asset: Dataset) -> list[str]:
    if asset.identifier.is_path:
        return [asset.label]
    return names.name_parts(asset.reported_name)


def _within(assignment: Assignment) -> QuerySet[Dataset]:
    counterparts = Counterparts()
    if assignment.schema_id:
        inside = Q(schema__in=counterparts.schemas([assignment.schema_id]))
    elif assignment.catalog_id:
        inside = Q(schema__catalog__in=counterparts.catalogs([assignment.catalog_id]))
    else:
        inside = Q(schema__catalog__source__in=counterparts.sources([assignment.source_id]))
    return Dataset.objects.filter(inside, merged_into=None, removed_at=None)


def _best(parts: Sequence[str], found: Iterable[Candidate], ignore_case: bool) -> list[int]:
    """Prefers a live dataset to a dropped one, and then an exact spelling to another."""
    ranked = defaultdict(list)
    for candidate in found:
        pairs = list(zip(reversed(parts), reversed(candidate.parts), strict=False))
        is_exact = all(ours == theirs for ours, theirs in pairs)
        if is_exact or (ignore_case and all(a.lower() == b.lower() for a, b in pairs)):
            ranked[candidate.listed, is_exact].append(candidate.pk)
    return ranked[max(ranked)] if ranked else []
