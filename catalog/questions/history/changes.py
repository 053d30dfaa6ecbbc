"""The differences between two states of a dataset."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from catalog.facts import Column, FlowType
from catalog.graph.columns import LinkedFlow
from catalog.graph.lineage import Link
from catalog.questions.history.expressions import same_expressions
from catalog.questions.history.shapes import DifferenceKind as Kind
from catalog.questions.history.sweep import Turnover
from catalog.questions.history.timelines import Span, State, Timelines
from catalog.readers.column_types import restates

WITH_EXPRESSIONS = (Kind.EXPRESSION_CHANGED, Kind.ROWS_CHANGED)
#: Only the schemas of so many comparisons are held at a time.
SPANS_AT_ONCE = 100


class Difference(NamedTuple):
    kind: Kind
    column: str | None = None
    other: int | None = None
    influence: FlowType | None = None
    #: For an edge, its process.
    process: int | None = None
    types: tuple[str | None, str | None] = (None, None)
    removed: Sequence[LinkedFlow] = ()
    added: Sequence[LinkedFlow] = ()
    is_first_sight: bool = False
    #: Many other processes do the same on both sides. Their flows are not listed.
    has_others: bool = False

    @property
    def subject(self) -> tuple[object, ...]:
        return self.kind, (self.column or "").lower(), self.other, self.influence, self.process


def _flattened(columns: Iterable[Column], prefix: str = "") -> Iterator[Column]:
    for column in columns:
        yield Column(prefix + column.name, column.type)
        yield from _flattened(column.fields, f"{prefix}{column.name}.")


class _Side:
    """A state, with its inputs named as they are after `moments`."""

    def __init__(self, state: State, dataset: int, timelines: Timelines, *moments: int) -> None:
        #: For each input and origin, the flows of each process.
        self.edges: dict[int, dict[str, dict[int, list[LinkedFlow]]]] = defaultdict(dict)
        self.values: dict[str, list[LinkedFlow]] = defaultdict(list)
        self.rows: dict[FlowType, list[LinkedFlow]] = defaultdict(list)
        named: dict[str, Column] = {}
        for statement in state.statements:
            origin, process = statement.origin, statement.process_id
            for feed in statement.claim.feeds:
                source = timelines.current(feed.source, *moments)
                flows = []
                if feed.flows:
                    link = Link(statement.pk, source, dataset, process)
                    flows = [LinkedFlow(link, source, dataset, flow) for flow in feed.flows]
                self.edges[source].setdefault(origin, {})[process] = flows
                for linked in flows:
                    if name := linked.flow.target_column:
                        self.values[name.lower()].append(linked)
                        named[name.lower()] = Column(name)
                    else:
                        self.rows[linked.flow.type].append(linked)
        schema = state.schema or ()
        self.columns = {column.name.lower(): column for column in _flattened(schema)}
        self.is_whole = bool(schema) and not any(column.is_partial for column in schema)
        self.named = named | self.columns
        if not self.is_whole:
            self.columns = self.named

    def edges_not_in(self, other: "_Side") -> Iterator[tuple[int, int, list[LinkedFlow]]]:
        """An input that another origin now reports, under its own process, is the same edge."""
        for source, origins in self.edges.items():
            known = other.edges.get(source)
            for origin, processes in origins.items():
                for process, flows in processes.items():
                    if known is None or process not in known.get(origin, processes):
                        yield source, process, flows


def _differ(old: list[LinkedFlow], new: list[LinkedFlow]) -> bool:
    inputs = [{(x.source, x.flow.source_column.lower()) for x in side} for side in (old, new)]
    if inputs[0] != inputs[1]:
        return True
    before, after = ({x.flow.expression for x in side if x.flow.expression} for side in (old, new))
    if before and after:
        return not same_expressions(before, after)
    ways = [{(x.flow.type, x.flow.masking) for x in side} for side in (old, new)]
    return ways[0] != ways[1]


def _of_columns(old: _Side, new: _Side) -> Iterator[Difference]:
    for key, column in (old.named | new.named).items():
        before, after = old.columns.get(key), new.columns.get(key)
        removed, added = old.values.get(key, []), new.values.get(key, [])
        # Without a whole schema on the other side, a column may exist and not be listed.
        is_comparable = old.is_whole == new.is_whole
        if after and not before and (old.is_whole or is_comparable):
            yield Difference(Kind.COLUMN_ADDED, after.name, types=(None, after.type), added=added)
        elif before and not after and (new.is_whole or is_comparable):
            types = before.type, None
            yield Difference(Kind.COLUMN_REMOVED, before.name, types=types, removed=removed)
        else:
            if before and after and before.type and not restates(after.type, before.type):
                yield Difference(Kind.TYPE_CHANGED, after.name, types=(before.type, after.type))
            if _differ(removed, added):
                yield Difference(Kind.EXPRESSION_CHANGED, column.name, removed=removed, added=added)


def _of_edges(old: _Side, new: _Side) -> Iterator[Difference]:
    for source, process, flows in old.edges_not_in(new):
        yield Difference(Kind.EDGE_REMOVED, other=source, process=process, removed=flows)
    for source, process, flows in new.edges_not_in(old):
        yield Difference(Kind.EDGE_ADDED, other=source, process=process, added=flows)


def _of_rows(old: _Side, new: _Side) -> Iterator[Difference]:
    for influence in sorted(old.rows.keys() | new.rows.keys()):
        removed, added = old.rows[influence], new.rows[influence]
        if _differ(removed, added):
            yield Difference(Kind.ROWS_CHANGED, influence=influence, removed=removed, added=added)


def _without(difference: Difference, samples: frozenset[int]) -> Difference:
    if difference.kind not in WITH_EXPRESSIONS:
        return difference
    removed, added = (
        [x for x in side if x.link.statement not in samples]
        for side in (difference.removed, difference.added)
    )
    return difference._replace(
        removed=removed, added=added, has_others=len(added) < len(difference.added)
    )


def between(timelines: Timelines, spans: Iterable[Span]) -> Iterator[list[Difference]]:
    """The differences over each span, worked out only as they are asked for."""
    waiting = iter(spans)
    while some := list(islice(waiting, SPANS_AT_ONCE)):
        timelines.load_schemas(some)
        for dataset, start, end in some:
            turnover = timelines[dataset].sweep.turnover(start, end)
            found = _between(timelines, dataset, start, end, turnover)
            yield [_without(x, turnover.samples) for x in found] if turnover.samples else found


def _between(
    timelines: Timelines, dataset: int, start: int, end: int, turnover: Turnover
) -> list[Difference]:
    before = timelines.state(dataset, start, turnover.before)
    after = timelines.state(dataset, end, turnover.after)
    if after.absence:
        # A table that came and went between the two leaves no difference.
        if before.absence or not before.is_known:
            return []
        other = after.absence.moved_to_id
        return [Difference(Kind.DATASET_RENAMED if other else Kind.DATASET_DROPPED, other=other)]
    first = timelines[dataset].first_name
    if first and first in timelines and after.is_known and not before.is_known:
        before = timelines.state(first, start, timelines[first].sweep.at(start))
    was_only_read = after.statements and not (before.statements or before.schema)
    if before.absence or not before.is_known or was_only_read:
        if not (before.absence or after.statements or after.schema):
            return []
        new = _Side(
            after._replace(statements=timelines[dataset].sweep.at(end)), dataset, timelines, end
        )
        nothing = _Side(State([], None, None, False), dataset, timelines)
        made = Difference(Kind.DATASET_MADE, is_first_sight=not before.absence)
        return [made, *_of_edges(nothing, new)]
    old, new = _Side(before, dataset, timelines, start, end), _Side(after, dataset, timelines, end)
    found = [*_of_edges(old, new), *_of_columns(old, new), *_of_rows(old, new)]
    # If all lineage began or ended, the edge changes show that, so columns are left out.
    return [x for x in found if (old.edges and new.edges) or x.kind not in WITH_EXPRESSIONS]
