"""The statements, schemas and absences of some datasets during a span of time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from django.db.models import Min, Q

from catalog.facts import Column, TraitKey
from catalog.models import Absence, Document, Edge, Statement, Trait, bulk, moves
from catalog.models.base import FOREVER, Interval
from catalog.models.evidence import decode_columns
from catalog.questions.history.sweep import Sweep

Row = TypeVar("Row", bound=Interval)


def _in_force(rows: Sequence[Row], moment: int) -> Row | None:
    """The rows are in order, and do not overlap."""
    index = bisect_right(rows, moment, key=lambda row: row.valid_from)
    return rows[index - 1] if index and rows[index - 1].holds_at(moment) else None


class State(NamedTuple):
    statements: list[Statement]
    schema: tuple[Column, ...] | None
    absence: Absence | None
    #: Something had written, described or read it.
    is_known: bool


class Span(NamedTuple):
    dataset: int
    start: int
    end: int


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

    @cached_property
    def first_name(self) -> int | None:
        """The dataset whose renaming made this one."""
        made = (x.dataset_id for x in self.arrivals if x.valid_from == self.first_known)
        return min(made, default=self.made_from)

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep(self.statements)

    def moments_in(self, start: int, end: int) -> list[int]:
        """After `start`, and up to `end`."""
        return self.moments[bisect_right(self.moments, start) : bisect_right(self.moments, end)]


def changing(datasets: Collection[int], start: int, end: int) -> set[int]:
    """Those with a statement, a schema or an absence that began or ended between two moments."""
    began = Q(valid_from__gt=start, valid_from__lte=end)
    turned, ids = Q(valid_to__gt=start) & (began | Q(valid_to__lte=end)), bulk.among(datasets)
    statements = Statement.objects.filter(turned, target__in=ids).values_list("target")
    schemas = Trait.objects.filter(turned, dataset__in=ids, key=TraitKey.SCHEMA)
    absences = Absence.objects.filter(turned, dataset__in=ids)
    others = schemas.values_list("dataset"), absences.values_list("dataset")
    return {pk for (pk,) in statements.union(*others)}


class Timelines(dict[int, Timeline]):
    def __init__(self, start: int, end: int) -> None:
        self._span = Q(valid_to__gt=start, valid_from__lte=end)
        self._ends = start, end
        self._absences: dict[int, list[Absence]] = defaultdict(list)
        self._schemas: dict[int, tuple[Column, ...]] = {}

    def load(self, datasets: Collection[int]) -> None:
        if not (new := set(datasets) - self.keys()):
            return
        self.update((pk, Timeline(pk)) for pk in new)
        ids, sources = bulk.among(new), set(new)
        for statement in Statement.objects.filter(self._span, target__in=ids).order_by("pk"):
            self[statement.target_id or 0].statements.append(statement)
            sources.update(feed.source for feed in statement.claim.feeds)
        traits = Trait.objects.filter(self._span, dataset__in=ids, key=TraitKey.SCHEMA)
        for trait in traits.order_by("valid_from"):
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
            rows = Absence.objects.filter(self._span, dataset__in=bulk.among(new))
            for absence in rows.order_by("valid_from"):
                self._absences[absence.dataset_id].append(absence)
                datasets.add(absence.moved_to_id or absence.dataset_id)

    def current(self, dataset: int, *moments: int) -> int:
        """The dataset that this one has become, by the renames in force at each moment."""
        for moment in moments:
            if (known := self._absences[dataset]) and (absence := _in_force(known, moment)):
                dataset = absence.moved_to_id or dataset
        return dataset

    def load_schemas(self, spans: Iterable[Span]) -> None:
        """Those that `state` needs at the ends of these spans, in place of the last ones."""
        rows = (
            _in_force(self[pk].schemas, moment)
            for dataset, *moments in spans
            for pk in (dataset, self[dataset].first_name)
            if pk and pk in self
            for moment in moments
        )
        documents = Document.objects.filter(pk__in=bulk.among({x.document_id for x in rows if x}))
        self._schemas = {pk: decode_columns(x) for pk, x in documents.values_list("pk", "body")}

    def state(self, dataset: int, moment: int, statements: list[Statement]) -> State:
        timeline = self[dataset]
        trait, absence = _in_force(timeline.schemas, moment), _in_force(timeline.absences, moment)
        schema = self._schemas.get(trait.document_id) if trait else None
        return State(statements, schema, absence, timeline.first_known <= moment)
