"""Finds the tables that have taken over a name's rows, by a rename or a swap.

A swap leaves no name without a table, and nor does a script that renames one and fills its name
again. So lineage has no trace of either, and they are read from the evidence.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec
from django.db.models import Exists, OuterRef

from catalog.facts import Change, ChangeKind, RunState, Value
from catalog.models import bulk
from catalog.models.base import BEGINNING, FOREVER
from catalog.models.catalog import Dataset
from catalog.models.evidence import Mention, Observation, Report

#: A moment, and a place among the changes of one report.
Position = tuple[int, int]
AFTER_ALL = 1 << 30


class _Changes(Value, frozen=True):
    """The start of a stored report. Its lineage, which is most of it, is not decoded."""

    origin: msgspec.Raw
    inputs: msgspec.Raw = msgspec.Raw()
    outputs: msgspec.Raw = msgspec.Raw()
    changes: tuple[Change[int], ...] = ()


class _Body(Value, frozen=True):
    report: _Changes


_decode = msgspec.msgpack.Decoder(_Body).decode


class Move(NamedTuple):
    at: Position
    old: int
    new: int
    is_swap: bool


def of(datasets: Collection[int], since: int = BEGINNING, until: int = FOREVER) -> set[Move]:
    """The moves between two moments, of the reports that write one of these datasets."""
    ids = bulk.among(datasets)
    rows_of = Dataset.objects.values("pk").filter
    # With OR between the two, PostgreSQL reads every dataset and every mention.
    names = rows_of(pk__in=ids).union(rows_of(merged_into__in=ids), all=True)
    writing = Mention.objects.filter(dataset__in=names, writes=True).values("report")
    seen = Observation.objects.filter(
        moment__gt=since, moment__lte=until, state__lte=RunState.SUCCEEDED
    )
    rows = Report.objects.filter(Exists(seen.filter(report=OuterRef("pk"))), pk__in=writing)
    moving = {
        pk: pairs
        for pk, body in rows.values_list("pk", "body")
        if (pairs := list(_pairs(_decode(body).report.changes)))
    }
    if not moving:
        return set()
    named = bulk.among(pk for pairs in moving.values() for x in pairs for pk in x[1:3])
    ends = Dataset.objects.filter(pk__in=named).values_list("pk", "merged_into")
    standing = {pk: merged or pk for pk, merged in ends}
    times = seen.filter(report__in=bulk.among(moving)).values_list("report", "moment")
    return {
        Move((moment, index), standing[old], standing[new], is_swap)
        for report, moment in times
        for index, old, new, is_swap in moving[report]
    }


class Trails:
    """The moves that lead on from these datasets between two moments."""

    def __init__(self, datasets: Collection[int], since: int, until: int) -> None:
        self._away: dict[int, set[Move]] = defaultdict(set)
        level, known = set(datasets), set(datasets)
        while level:
            found = [move for move in of(level, since, until) if move.old in level]
            for move in found:
                self._away[move.old].add(move)
            level = {move.new for move in found} - known
            known |= level

    def holders(self, starts: dict[int, int]) -> set[int]:
        """All that have had the rows that these datasets had at these moments, or since."""
        held: dict[int, Position] = {pk: (moment, AFTER_ALL) for pk, moment in starts.items()}
        waiting = list(held)
        while waiting:
            for at, old, new, _ in self._away.get(waiting.pop(), ()):
                if held[old] < at and (new not in held or at < held[new]):
                    held[new] = at
                    waiting.append(new)
        return set(held)


def _pairs(changes: tuple[Change[int], ...]) -> Iterator[tuple[int, int, int, bool]]:
    for index, change in enumerate(changes):
        if change.other is not None:
            is_swap = change.kind is ChangeKind.SWAP
            yield index, change.dataset, change.other, is_swap
            if is_swap:
                yield index, change.other, change.dataset, is_swap
