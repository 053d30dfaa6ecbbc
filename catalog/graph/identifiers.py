"""The identifiers that one dataset has, or once had."""

from collections.abc import Collection

from django.db.models import Q

from catalog.graph.lineage import Lineage
from catalog.models import Dataset, bulk

# Apart, as with an OR of two subqueries PostgreSQL would scan the table.
MERGED = "SELECT id FROM catalog_dataset WHERE merged_into_id IN {ids}"


def all_names(lineage: Lineage, dataset: int) -> list[Dataset]:
    """Every identifier of the dataset, and those that it had before a rename."""
    ids = lineage.with_old_names([dataset])
    rows = Dataset.objects.filter(Q(pk__in=ids) | Q(merged_into__in=ids))
    return list(rows.select_related("source").order_by("pk"))


def names_of_each(lineage: Lineage, datasets: Collection[int]) -> dict[int, list[Dataset]]:
    """`all_names`, in a few queries for them all."""
    ids = lineage.with_old_names(datasets)
    lineage.dropped(ids)
    found: dict[int, list[Dataset]] = {pk: [] for pk in datasets}
    merged = bulk.fetch(MERGED, ids=bulk.numbers(ids))
    rows = Dataset.objects.filter(pk__in=bulk.among(ids.union(pk for (pk,) in merged)))
    for row in rows.select_related("source").order_by("pk"):
        own = ids & {row.pk, row.merged_into_id or row.pk}
        for pk in filter(found.__contains__, {*own, *map(lineage.current, own)}):
            found[pk].append(row)
    return found
