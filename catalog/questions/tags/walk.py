"""Follows tags downstream along column flows, a level at a time, from all their columns at once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from catalog.facts import Mask
from catalog.graph.columns import LinkedFlow, flows_on
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction
from catalog.graph.traversal import Traversal
from catalog.models import bulk
from catalog.models.base import BEGINNING, FOREVER
from catalog.questions.tags.stated import OwnTag, Stop
from catalog.readers.masks import Cover, cover_of

Span = tuple[int, int]
ALWAYS = BEGINNING, FOREVER
# It is asked once a level, and the ORM would take ten times as long to build it as it takes to run.
EVER_FED = (
    "SELECT e.statement_id, e.source_id, e.target_id, e.process_id, e.valid_from, e.valid_to "
    "FROM {ids} n CROSS JOIN catalog_edge e WHERE e.source_id = n.value AND e.target_id IS NOT NULL"
)


class Spot(NamedTuple):
    """A tag on a column, whose name is in lower case."""

    tag: str
    dataset: int
    column: str


class TagHop(NamedTuple):
    linked: LinkedFlow
    cover: Cover
    span: Span
    #: When the last flow of this kind between the two columns ended.
    until: int = FOREVER

    @property
    def mask(self) -> Mask:
        return self.cover.mask

    @property
    def source(self) -> tuple[int, str]:
        return self.linked.source, self.linked.flow.source_column.lower()

    @property
    def target(self) -> tuple[int, str]:
        return self.linked.target, (self.linked.flow.target_column or "").lower()


class Arrival(NamedTuple):
    """How a tag reached a column."""

    spot: Spot
    spelled: str
    distance: int = 0
    #: The earliest moment at which its values can have been here.
    since: int = BEGINNING
    step: TagHop | None = None
    before: "Arrival | None" = None
    #: The strongest on its path.
    cover: Cover = Cover.COPIED


def _end(step: TagHop) -> int:
    return step.span[1]


def _overlap(first: str, second: str) -> bool:
    """A nested column holds its fields."""
    return first == second or first.startswith(f"{second}.") or second.startswith(f"{first}.")


class TagWalk(Traversal[Spot]):
    """Follows the flows in force. It stays among the datasets `within`, if they are given."""

    def __init__(
        self,
        lineage: Lineage,
        own: Iterable[OwnTag],
        stops: Iterable[Stop],
        within: Collection[int] | None = None,
    ) -> None:
        super().__init__(lineage, Direction.DOWNSTREAM, attrgetter("dataset"))
        #: Each by the path that hides least and, of those, by a shortest.
        self.reached: dict[Spot, Arrival] = {}
        #: Every step that brings a tag to a column, with the cover of its path.
        self.incoming: dict[Spot, list[tuple[TagHop, Cover]]] = defaultdict(list)
        #: The links whose mask is only known from the text of one expression of several.
        self.untraced: set[Link] = set()
        self._held: dict[int, Spot] = {}
        #: The links out of tagged datasets, and those among them with no column lineage.
        self.links: set[Link] = set()
        self.blind: set[Link] = set()
        self._within = within
        self._arrivals: list[Arrival] = []
        self._flows: dict[int, dict[str, list[LinkedFlow]]] = {}
        self._spans: dict[Link, list[Span]] = defaultdict(list)
        #: For each cover, the earliest arrival that hides no more than it.
        self._earliest: dict[Spot, list[int]] = defaultdict(lambda: [FOREVER] * (max(Cover) + 1))
        self._stops: dict[tuple[Spot, int, str], list[Stop]] = defaultdict(list)
        for stop in stops:
            spot = Spot(stop.row.tag, stop.dataset, stop.row.column.lower())
            self._stops[spot, stop.source, stop.row.source_column.lower()].append(stop)

        tagged = [
            Arrival(Spot(x.tag, x.dataset, x.column.lower()), x.column) for x in own if x.column
        ]
        self._walk_from(self._keep(tagged))

    @property
    def holding(self) -> set[int]:
        """The rows of the stops that keep a tag from their column."""
        return {row for row, spot in self._held.items() if spot not in self.reached}

    def _step(self, frontier: list[Spot]) -> list[Spot]:
        spots = set(frontier)
        self._load({spot.dataset for spot in spots if spot.dataset not in self._flows})
        arrivals = (x for x in self._arrivals if x.spot in spots)
        return self._keep([onward for arrival in arrivals for onward in self._onward(arrival)])

    def _links(self, datasets: set[int]) -> list[tuple[Link, Span]]:
        return [(x, ALWAYS) for x in self._lineage.links(datasets, Direction.DOWNSTREAM)]

    def _load(self, datasets: set[int]) -> None:
        links = set()
        for link, span in self._links(datasets):
            if link.target and (self._within is None or link.target in self._within):
                self._spans[link].append(span)
                links.add(link)
        flows = list(flows_on(self._lineage, sorted(links)))
        self.links |= links
        self.blind |= links - {linked.link for linked in flows}
        self._flows.update((dataset, defaultdict(list)) for dataset in datasets)
        for linked in flows:
            if linked.flow.target_column is not None:
                column = linked.flow.source_column.lower().partition(".")[0]
                self._flows[linked.source][column].append(linked)

    def _hops(self, dataset: int, column: str) -> list[TagHop]:
        flows = self._flows[dataset].get(column.partition(".")[0], ())
        steps = [TagHop(x, cover_of(x.flow), span) for x in flows for span in self._spans[x.link]]
        # Any change to a statement ends it, though most of its flows go on in the next.
        ends = {(x.source, x.target, x.mask): _end(x) for x in sorted(steps, key=_end)}
        return [x._replace(until=ends[x.source, x.target, x.mask]) for x in steps]

    def _onward(self, arrival: Arrival) -> Iterator[Arrival]:
        tag, dataset, column = arrival.spot
        for step in self._hops(dataset, column):
            spot, (began, ended) = Spot(tag, *step.target), step.span
            if spot == arrival.spot or ended <= arrival.since:
                continue
            cover = max(arrival.cover, step.cover)
            if not _overlap(column, step.source[1]):
                continue
            # Only flows that were read from code have a line.
            if step.mask and step.linked.flow.mask is None and step.linked.flow.line:
                self.untraced.add(step.linked.link)
            if self._is_stopped(spot, step, cover):
                continue
            self.incoming[spot].append((step, cover))
            yield Arrival(
                spot,
                step.linked.flow.target_column or "",
                arrival.distance + 1,
                max(arrival.since, began),
                step,
                arrival,
                cover,
            )

    def _is_stopped(self, spot: Spot, step: TagHop, cover: Cover) -> bool:
        rows = [stop.row for stop in self._stops.get((spot, *step.source), ())]
        holding = {
            row.pk
            for row in rows
            if (step.mask >= row.was_marked if row.mask is None else cover >= row.mask)
        }
        self._held |= dict.fromkeys(holding, spot)
        return bool(holding)

    def _keep(self, arrivals: list[Arrival]) -> list[Spot]:
        """Keeps arrivals that are new, or earlier or plainer than before, and so may pass more."""
        visible = self._enter({arrival.spot.dataset for arrival in arrivals})
        self._arrivals = []
        for arrival in sorted(arrivals, key=_preference):
            spot, cover, since = arrival.spot, arrival.cover, arrival.since
            if spot.dataset in visible and since < (earliest := self._earliest[spot])[cover]:
                earliest[cover:] = (min(since, x) for x in earliest[cover:])
                if spot not in self.reached or cover.mask < self.reached[spot].cover.mask:
                    self.reached[spot] = arrival
                self._arrivals.append(arrival)
        spots = [arrival.spot for arrival in self._arrivals]
        self._revisit(spots)
        return spots


def _preference(arrival: Arrival) -> tuple[Mask, int]:
    return arrival.cover.mask, -_end(arrival.step) if arrival.step else 0


class HistoryWalk(TagWalk):
    """Follows every flow that ever held, except one that ended before the values arrived."""

    def _links(self, datasets: set[int]) -> list[tuple[Link, Span]]:
        lineage = self._lineage
        rows = bulk.fetch(EVER_FED, ids=bulk.numbers(lineage.with_old_names(datasets)))
        lineage.dropped({end for row in rows for end in row[1:3]})
        return [
            (Link(statement, lineage.current(source), lineage.current(target), process), (on, off))
            for statement, source, target, process, on, off in rows
        ]
