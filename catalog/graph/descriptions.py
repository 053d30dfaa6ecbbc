"""The descriptions that users edit. One belongs to a table, under whatever name it has since."""

from itertools import chain

from django.db.models import Q

from catalog.graph.edit_targets import shown_identifier
from catalog.models import Dataset, renames
from catalog.models.base import now


def _edited(dataset: int) -> Dataset | None:
    """Of the dataset's identifiers, the one whose description was edited last."""
    rows = Dataset.objects.filter(Q(pk=dataset) | Q(merged_into=dataset))
    rows = rows.exclude(role=Dataset.Role.PART).exclude(edited_description=None, described_at=None)
    return max(rows, key=lambda row: (row.described_at or 0, -row.pk), default=None)


def edited_description(dataset: int) -> str | None:
    """The last edit of the table, under this name or under one that it had before."""
    edits = [own] if (own := _edited(dataset)) else []
    returns = (x for x in renames.to(dataset)[:1] if renames.is_return(x))
    for rename in returns if own else chain(returns, renames.origins(dataset)):
        earlier = _edited(rename.old)
        if earlier and rename.takes(earlier.described_at):
            edits.append(earlier)
    return max(edits, key=lambda x: x.described_at or 0).edited_description if edits else None


def set_description(dataset: Dataset, description: str | None) -> None:
    """None restores the reported one."""
    # A table that once had this name keeps the description that it left with.
    away = *renames.of([dataset.pk]), *renames.refilled(dataset.pk)
    for heir in {rename.new for rename in away} - {dataset.pk}:
        if not _edited(heir):
            _store(Dataset.objects.get(pk=heir), edited_description(heir))
    _store(dataset, description)


def _store(dataset: Dataset, description: str | None) -> None:
    row = Dataset.objects.filter(pk=shown_identifier(dataset).pk)
    row.update(edited_description=description, described_at=now())
