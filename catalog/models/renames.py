"""Renames, for what users attach to a name and expect to stay with its table."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import QuerySet

from catalog.models import bulk
from catalog.models.base import FOREVER
from catalog.models.lineage import Absence


class Rename(NamedTuple):
    """For a time, the old name led to the new one: by one rename, or by several in a row."""

    old: int
    new: int
    since: int
    #: When another table took the old name, or this one was renamed again.
    until: int

    def takes(self, made: int | None) -> bool:
        """Whether it takes along what the old name was given then. None is an unknown time."""
        return self.until == FOREVER if made is None else made < self.until


def _renames(rows: QuerySet[Absence]) -> list[Rename]:
    fields = "dataset", "moved_to", "valid_from", "valid_to"
    return list(map(Rename._make, rows.order_by("-valid_from", "-pk").values_list(*fields)))


def of(datasets: Collection[int]) -> list[Rename]:
    """The renames away from these names, the latest first."""
    return _renames(Absence.objects.filter(dataset__in=bulk.among(datasets), moved_to__gt=0))


def to(dataset: int) -> list[Rename]:
    """The renames to this name, the latest first, and of one moment the nearest name first."""
    found = _renames(Absence.objects.filter(moved_to=dataset))
    left = {(x.old, x.until) for x in of([x.old for x in found])} if len(found) > 1 else set()
    # A name that led elsewhere just before was given up earlier in the chain.
    return sorted(found, key=lambda x: (-x.since, (x.old, x.since) in left))
