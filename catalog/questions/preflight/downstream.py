"""Follows changes downstream, to the definitions that they break or alter."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from operator import itemgetter
from typing import NamedTuple

from catalog.graph.shapes import Direction
from catalog.graph.traversal import Traversal
from catalog.questions.preflight.definitions import Definition
from catalog.questions.preflight.proposal import Change
from catalog.questions.preflight.uses import Use, Uses
from catalog.readers import names

#: A dataset and its column or, with None, the whole dataset.
Place = tuple[int, str | None]


class Consequence(IntEnum):
    """What a change does to a dataset or a column, in rank order."""

    DIFFERS = 0
    #: The statement that writes it fails.
    STALE = 1
    LOST = 2


class PropagatedChange(NamedTuple):
    """A change, with the path along which it has spread and its effect at the end."""

    change: Change
    place: Place
    consequence: Consequence
    #: It is lost as it cannot be computed, and not as a `*` no longer gives it.
    is_broken: bool = False
    #: Paths share their beginnings.
    before: "PropagatedChange | None" = None
    length: int = 1

    @classmethod
    def of(cls, change: Change, consequence: Consequence) -> "PropagatedChange":
        return cls(change, (change.dataset, change.column), consequence)

    def to(self, place: Place, consequence: Consequence, is_broken: bool) -> "PropagatedChange":
        return PropagatedChange(self.change, place, consequence, is_broken, self, self.length + 1)

    @property
    def origin(self) -> Place:
        return self.change.dataset, self.change.column

    def places_back(self) -> Iterator[Place]:
        at: PropagatedChange | None = self
        while at:
            yield at.place
            at = at.before

    @property
    def words(self) -> str:
        """For something downstream of the change."""
        if self.is_broken:
            return "cannot be computed"
        effects = "changes", "is no longer brought up to date", "came through * and goes"
        return effects[self.consequence]


class Hit(NamedTuple):
    consumer: Definition
    propagated: PropagatedChange
    use: Use

    @property
    def breaks(self) -> bool:
        is_needed = self.use.is_named or self.use.is_bound
        return self.propagated.consequence is Consequence.LOST and is_needed


#: A dataset, a column in lower case or none, and what happens to it.
Impacted = tuple[int, str | None, Consequence]


class ChangeWalk(Traversal[Impacted]):
    """Walks the recorded definitions that the proposal keeps, and the ones that it adds."""

    def __init__(self, uses: Uses, changes: Iterable[Change]) -> None:
        self._uses, self._consumers = uses, uses.consumers
        super().__init__(
            self._consumers.proposal.tables.lineage, Direction.DOWNSTREAM, itemgetter(0)
        )
        self.hits: list[Hit] = []
        #: Each consumer, with the columns that reached it.
        self.visited: dict[Definition, set[Place]] = defaultdict(set)
        #: The consumers with no column lineage, each with the dataset that it may be hit by.
        self.blind: dict[tuple[Definition, int], None] = {}
        #: The first change to reach each dataset or column.
        self.propagated: dict[Impacted, PropagatedChange] = {}
        self.follow(
            PropagatedChange.of(x, Consequence.LOST if x.is_lost else Consequence.DIFFERS)
            for x in changes
        )

    def follow(self, starts: Iterable[PropagatedChange]) -> None:
        added = list(map(self._add, starts))
        self._enter({dataset for dataset, _, _ in added} - self._may_see({x[0] for x in added}))
        self._walk_from(x for x in added if x not in self._visited and x[0] not in self.hidden)

    def _add(self, propagated: PropagatedChange) -> Impacted:
        dataset, column = propagated.place
        key = dataset, column and column.lower(), propagated.consequence
        self.propagated.setdefault(key, propagated)
        return key

    def _step(self, frontier: list[Impacted]) -> list[Impacted]:
        datasets, consumers = {dataset for dataset, _, _ in frontier}, self._consumers
        # One query for the level's links, one for its files, and one for who may see their ends.
        consumers.prepare(datasets, with_files=False)
        consumers.prepare({x for x, _, effect in frontier if effect is Consequence.LOST})
        self._may_see({x.target for pk in datasets for x in consumers.readers(pk) if x.target})
        return [
            self._add(propagated)
            for key in frontier
            for propagated in self._spread(self.propagated[key])
        ]

    def _may_see(self, datasets: set[int]) -> set[int]:
        """A table that only the proposal makes has a negative ID, and is the caller's own."""
        proposed = {pk for pk in datasets if pk < 0}
        return proposed | super()._may_see(datasets - proposed)

    def _with_more_beyond(self, datasets: set[int]) -> set[int]:
        read = set(filter(self._consumers.has_proposed_reader, datasets))
        return super()._with_more_beyond(datasets) | read

    def _spread(self, propagated: PropagatedChange) -> Iterator[PropagatedChange]:
        place, is_lost = propagated.place, propagated.consequence is Consequence.LOST
        dataset, _ = place
        for consumer, uses in (self._uses.of_lost if is_lost else self._uses.of_changed)(*place):
            target = consumer.target
            if target == dataset and not is_lost:
                continue
            if target and not self._may_see({target}):
                if uses != []:
                    self._enter({target})
                continue
            self.visited[consumer].add(place)
            if uses is None:
                self.blind[consumer, dataset] = None
            for use in uses or ():
                hit = Hit(consumer, propagated, use)
                self.hits.append(hit)
                if target and not use.is_writer:
                    # A table keeps its rows if its job fails, but a chart shows an error.
                    is_broken = hit.breaks and self._is_bi(target)
                    consequence = Consequence.LOST if is_broken else _consequence(hit)
                    yield propagated.to((target, use.target), consequence, is_broken)

    def _is_bi(self, dataset: int) -> bool:
        return names.is_bi(self._consumers.proposal.tables.best_name(dataset).namespace)


def _consequence(hit: Hit) -> Consequence:
    if hit.propagated.consequence is not Consequence.LOST:
        return hit.propagated.consequence
    if hit.use.is_named:
        return Consequence.STALE
    return Consequence.LOST if hit.use.is_inherited else Consequence.DIFFERS
