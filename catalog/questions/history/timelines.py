"""The statements, schemas and absences of some datasets during a span of time."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from django.db.models import Min, Q

from catalog.facts import Column, TraitKey
from catalog.models import Absence, Edge, Statement, Trait, bulk, moves
from catalog.models.base import FOREVER, Interval
from catalog.models.evidence import decode_columns

Row = TypeVar("Row", bound=Interval)


def _in_force(rows: Iterable[Row], moment: int) -> list[Row]:
    return [row for row in rows if row.valid_from <= moment < row.valid_to]


class State(NamedTuple):
    statements: list[Statement]
    schema: tuple[Column, ...] | None
    absence: Absence | None
    #: Something had written, described or read it.
    is_known: bool


@dataclass
class Timeline:
    dataset: int
    statements: list[Statement] = field(default_factory=list)
    schemas: list[Trait] = field(default_factory=list)
    absences: list[Absence] = field(default_factory=list)
    #: The absences of the names that were renamed to this one.
    arrivals: list[Absence] = field(default_factory=list)
    first_known: int = FOREVER
    #: Set if a rename made it. There is no arrival if the old name was filled again at once.
    made_from: int | None = None

    @cached_property
    def moments(self) -> list[int]:
        """The moments at which a statement, a schema or an absence began or ended."""
        rows = (*self.statements, *self.schemas, *self.absences)
        return sorted({end for row in rows for end in (row.valid_from, row.valid_to)} - {FOREVER})

    @property
    def first_name(self) -> int | None:
        """The dataset whose renaming made this one."""
        made = (x.dataset_id for x in self.arrivals if x.valid_from == self.first_known)
        return min(made, default=self.made_from)

    def absence_at(self, moment: int) -> Absence | None:
        return next(iter(_in_force(self.absences, moment)), None)

    def at(self, moment: int) -> State:
        schemas = (decode_columns(row.document.body) for row in _in_force(self.schemas, moment))
        statements, is_known = _in_force(self.statements, moment), self.first_known <= moment
        return State(statements, next(schemas, None), self.absence_at(moment), is_known)


class Timelines(dict[int, Timeline]):
    def __init__(self, start: int, end: int) -> None:
        self._span = Q(valid_to__gt=start, valid_from__lte=end)
        self._ends = start, end
        self._absences: dict[int, list[Absence]] = defaultdict(list)

    def load(self, datasets: Collection[int]) -> None:
        if not (new := set(datasets) - self.keys()):
            return
        self.update((pk, Timeline(pk)) for pk in new)
        ids, sources = bulk.among(new), set(new)
        for statement in Statement.objects.filter(self._span, target__in=ids).order_by("pk"):
            self[statement.target_id or 0].statements.append(statement)
            sources.update(feed.source for feed in statement.claim.feeds)
        traits = Trait.objects.filter(self._span, dataset__in=ids, key=TraitKey.SCHEMA)
        for trait in traits.select_related("document"):
            self[trait.dataset_id].schemas.append(trait)
        self._load_absences(sources)
        for arrival in Absence.objects.filter(self._span, moved_to__in=ids):
            self[arrival.moved_to_id or 0].arrivals.append(arrival)
        for pk in new:
            self[pk].absences = self._absences[pk]
        for rows in (
            Statement.objects.filter(target__in=ids).values_list("target"),
            Trait.objects.filter(dataset__in=ids).values_list("dataset"),
            Edge.objects.filter(source__in=ids).values_list("source"),
            Absence.objects.filter(dataset__in=ids).values_list("dataset"),
        ):
            for pk, first in rows.annotate(first=Min("valid_from")):
                self[pk].first_known = min(self[pk].first_known, first)
        for (moment, _), old, pk, is_swap in sorted(moves.of(new, *self._ends)):
            if pk in new and not is_swap and moment == self[pk].first_known:
                self[pk].made_from = old

    def _load_absences(self, datasets: set[int]) -> None:
        while new := datasets - self._absences.keys():
            self._absences.update((pk, []) for pk in new)
            for absence in Absence.objects.filter(self._span, dataset__in=bulk.among(new)):
                self._absences[absence.dataset_id].append(absence)
                datasets.add(absence.moved_to_id or absence.dataset_id)

    def current(self, dataset: int, *moments: int) -> int:
        """The dataset that this one has become, by the renames in force at each moment."""
        for moment in moments:
            for absence in _in_force(self._absences[dataset], moment):
                dataset = absence.moved_to_id or dataset
        return dataset
