"""The aliases that a caller may see."""

from django.db.models import Q, QuerySet

from catalog.access import Access
from catalog.graph import shapes
from catalog.graph.lineage import Lineage
from catalog.models import Alias, Dataset
from catalog.names import lookup
from catalog.readers.names import full_name


def in_effect(access: Access, dataset: Dataset | None = None) -> QuerySet[Alias]:
    """The aliases in effect. Both ends are one dataset, so the first decides who may see one."""
    seen = access.datasets().filter(pk=dataset.pk) if dataset else access.datasets()
    rows = Alias.objects.filter(Q(first__in=seen) | Q(first__merged_into__in=seen), removed=False)
    rows = rows.filter(first__removed_at=None)
    return rows.select_related("first__source", "second__source").order_by("pk")


def identifier(lineage: Lineage, text: str, namespace: str | None) -> Dataset:
    """The exact identifier that was named, even if it is merged into another."""
    dataset = lookup.find_to_change(lineage, text, namespace)
    rows = lookup.identifiers(text, namespace)
    return next((row for row in rows if dataset.pk in (row.pk, row.merged_into_id)), dataset)


def present(alias: Alias) -> shapes.Alias:
    def named(row: Dataset) -> shapes.Identifier:
        return {"namespace": row.source.name, "name": full_name(row.identifier)}

    return {"id": alias.uid, "first": named(alias.first), "second": named(alias.second)}
