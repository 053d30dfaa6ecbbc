"""Finds the statements that were not understood, and that name given datasets."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from django.db.models import Exists, OuterRef
from django.db.models.functions import Lower

from catalog.access import Access
from catalog.facts import ProcessName, RunState
from catalog.models import Dataset, Run, bulk
from catalog.models.scripts import UnreadName
from catalog.names.provenance import unassigned
from catalog.readers.names import is_bi, is_reference
from catalog.text.words import words_in

#: A process, a line and a sender.
Place = tuple[str, int, int | None]


class Unread(NamedTuple):
    dataset: str
    #: Empty, with line 0, unless the caller sent it or is an administrator.
    file: str
    line: int
    #: It is understood, but reads a reference asset that may be this dataset.
    is_unassigned: bool = False


class UnreadStatements:
    """It remembers what it has read, so make one for each question."""

    def __init__(self, access: Access, moment: int) -> None:
        self._access = access
        # A later run may have had no SQL to read, and so have left these rows in place.
        later = Run.objects.filter(
            process=OuterRef("script__process"),
            state=RunState.SUCCEEDED,
            started__gt=OuterRef("script__moment"),
        )
        self._rows = UnreadName.objects.filter(~Exists(later), script__moment__lte=moment)
        self._known: dict[int, set[Unread]] = {}

    def naming(self, datasets: set[int]) -> frozenset[Unread]:
        if missing := datasets.difference(self._known):
            self._load(missing)
        return frozenset(x for pk in datasets for x in self._known[pk])

    def _load(self, datasets: set[int]) -> None:
        self._known.update((pk, set()) for pk in datasets)
        rows = Dataset.objects.filter(pk__in=bulk.among(datasets))
        named = [(pk, x, words_in(y)) for pk, x, y in rows.values_list("pk", "name", "label")]
        found = self._rows.filter(word__in=bulk.of(x for *_, words in named for x in words))
        places: dict[str, set[Place]] = defaultdict(set)
        for row in found.values_list("word", "process", "line", "script__sender"):
            places[row[0]].add(row[1:])
        user = self._access.sender[0]
        doubtful = self._like_reference_assets(datasets, places)
        for pk, name, words in named:
            for process, line, sender in set.intersection(*[places[x] for x in words] or [set()]):
                if line or pk in doubtful:
                    is_open = self._access.is_admin or sender == user
                    file = msgspec.json.decode(process, type=ProcessName).name
                    place = (file, line) if is_open else ("", 0)
                    self._known[pk].add(Unread(name, *place, not line))

    @staticmethod
    def _like_reference_assets(datasets: set[int], places: Mapping[str, set[Place]]) -> set[int]:
        """The warehouse's tables that have the label of a reference asset that is not assigned."""
        if all(line for found in places.values() for _, line, _ in found):
            return set()
        rows = Dataset.objects.annotate(word=Lower("label"))
        own = rows.filter(pk__in=bulk.among(datasets)).values_list("pk", "word", "source__name")
        labels = {pk: x for pk, x, source in own if not (is_bi(source) or is_reference(source))}
        alike = dict(rows.filter(word__in=bulk.of(labels.values())).values_list("pk", "word"))
        waiting = {alike[pk] for pk in unassigned(alike)}
        return {pk for pk, label in labels.items() if label in waiting}
