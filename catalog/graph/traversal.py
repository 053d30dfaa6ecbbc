"""The breadth-first traversal that every walk over lineage is built on.

It holds the rules that all answers share:

- A node is followed once, so cycles end. A start is not listed as its own relative.
- A dataset that the caller may not see is counted, and nothing beyond it is followed.
- A dataset in an external catalog is listed but not followed, unless the walk starts there or
  its `Lineage` goes through external catalogs.
- A statement that was not understood, and that names a dataset on the way, is reported.
- The depth limit ends a walk silently, as the caller asked for it. A cap says what it left out.

A walk is a subclass. It says in `_step` how one level leads to the next, and keeps its findings.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Set
from dataclasses import dataclass
from itertools import filterfalse
from typing import Generic, TypeVar

from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.graph.unread import Unread

#: A dataset, or something in one, such as a column.
Node = TypeVar("Node", bound=Hashable)


@dataclass(frozen=True)
class Omissions:
    """The datasets at which walks ended before the lineage did. `|` joins those of two walks."""

    #: Reached, but the caller may not see them.
    hidden: Set[int] = frozenset()
    #: Not reached, because of a cap.
    left_out: Set[int] = frozenset()
    #: Reached but not followed, because the answer was full.
    cut_off: Set[int] = frozenset()
    #: In external catalogs, with more beyond.
    stopped_at: Set[int] = frozenset()
    #: Named by statements that were not understood, so they may have more links.
    unread: Set[Unread] = frozenset()

    def __or__(self, other: "Omissions") -> "Omissions":
        return Omissions(
            self.hidden | other.hidden,
            self.left_out | other.left_out,
            self.cut_off | other.cut_off,
            self.stopped_at | other.stopped_at,
            self.unread | other.unread,
        )

    def __bool__(self) -> bool:
        return bool(self.hidden or self.truncated or self.stopped_at or self.unread)

    @property
    def truncated(self) -> bool:
        return bool(self.left_out or self.cut_off)


class Traversal(ABC, Generic[Node]):
    """`fan_out` caps the new neighbours of one dataset, and `limit` the datasets in all."""

    def __init__(
        self,
        lineage: Lineage,
        direction: Direction,
        dataset_of: Callable[[Node], int],
        *,
        depth: int | None = None,
        fan_out: int | None = None,
        limit: int | None = None,
    ) -> None:
        self.direction = direction
        #: Of the nodes that the caller may see, nearest first, without the starts.
        self.distances: dict[Node, int] = {}
        #: The distances of the datasets that the caller may not see.
        self.hidden: dict[int, int] = {}
        self.stopped_at: set[int] = set()
        #: A walk that caps its own findings adds the nodes that it then does not follow.
        self.cut_off: set[Node] = set()
        self._lineage, self._dataset_of = lineage, dataset_of
        self._depth, self._fan_out, self._limit = depth, fan_out, limit
        #: The distance of what the current step reaches.
        self._level = 1
        self._start_datasets: set[int] = set()
        self._visited: set[Node] = set()
        self._again: list[Node] = []
        self._entered: set[int] = set()
        self._checked: set[int] = set()
        self._visible: set[int] = set()
        self._capped: dict[int, set[int]] = defaultdict(set)

    @property
    def left_out(self) -> dict[int, set[int]]:
        """By dataset, its neighbours that a cap left out and that no other path reached."""
        found = ((near, ends - self._entered) for near, ends in self._capped.items())
        return {near: ends for near, ends in found if ends}

    @property
    def omissions(self) -> Omissions:
        return Omissions(
            frozenset(self.hidden),
            frozenset[int]().union(*self.left_out.values()),
            frozenset(map(self._dataset_of, self.cut_off)),
            frozenset(self.stopped_at),
            self._lineage.unread(self._start_datasets, self._entered.difference(self.hidden)),
        )

    @abstractmethod
    def _step(self, frontier: list[Node]) -> Collection[Node]:
        """The nodes that these lead to. Hidden and visited ones may be among them."""

    def _walk_from(self, starts: Iterable[Node]) -> None:
        """The caller must be allowed to see the starts."""
        if frontier := list(dict.fromkeys(starts)):
            self._visited.update(frontier)
            self._start_datasets.update(map(self._dataset_of, frontier))
            self._walk(lambda: self._step(frontier))

    def _walk(self, first_step: Callable[[], Collection[Node]]) -> None:
        """For a walk that starts at processes, which are not nodes."""
        self._level = 1
        frontier = [] if self._depth == 0 else self._admit(first_step())
        while frontier and self._level != self._depth and (frontier := self._passable(frontier)):
            self._level += 1
            frontier = self._admit(self._step(frontier))

    def _admit(self, reached: Collection[Node]) -> list[Node]:
        """The next frontier. A hub reaches thousands, so the usual case has no Python loop."""
        new = dict.fromkeys(filterfalse(self._visited.__contains__, reached), self._level)
        datasets = set(map(self._dataset_of, new))
        if len(visible := self._enter(datasets)) < len(datasets):
            new = {node: far for node, far in new.items() if self._dataset_of(node) in visible}
        self._visited.update(new)
        self.distances |= new
        frontier, self._again = [*new, *self._again], []
        return frontier

    def _revisit(self, nodes: Iterable[Node]) -> None:
        """Follows the visited ones again in the next step, as there is more to carry on."""
        self._again += self._visited.intersection(nodes)

    def _may_see(self, datasets: set[int]) -> set[int]:
        """The visible ones. The others are not counted, as the walk may not lead to them."""
        if unknown := datasets - self._checked:
            self._visible |= self._lineage.access.visible_datasets(unknown)
            self._checked |= unknown
        return datasets & self._visible

    def _enter(self, datasets: set[int]) -> set[int]:
        """The visible ones. The others are counted as hidden."""
        visible = self._may_see(datasets)
        self._entered |= datasets
        if len(visible) < len(datasets):
            self.hidden |= dict.fromkeys(datasets.difference(visible, self.hidden), self._level)
        return visible

    def _passable(self, frontier: list[Node]) -> list[Node]:
        dataset_of = self._dataset_of
        external = self._lineage.external(set(map(dataset_of, frontier)) - self._start_datasets)
        if not external:
            return frontier
        self.stopped_at |= self._with_more_beyond(external)
        return [node for node in frontier if dataset_of(node) not in external]

    def _with_more_beyond(self, datasets: set[int]) -> set[int]:
        """A walk that follows more than the links in force adds to these."""
        side = self.direction
        links = self._lineage.links(datasets, side)
        return {start for x in links if x.end(side) and (start := x.start(side))}

    def _over_caps(self, ends: set[int], hops: Iterable[tuple[int, int]]) -> set[int]:
        """The datasets that the caps make a step leave out. `hops` are (near, far) pairs."""
        if self._limit is None and self._fan_out is None:
            return set()
        new = ends - self._entered - self._start_datasets
        room = len(new)
        if self._limit is not None:
            room = min(room, self._limit - len(self._entered - self._start_datasets))
        if room == len(new) and (self._fan_out is None or len(new) <= self._fan_out):
            return set()
        neighbours: dict[int, set[int]] = defaultdict(set)
        for near, far in hops:
            if far in new:
                neighbours[near].add(far)
        # Each dataset takes turns, so that one hub cannot use up all the room.
        turns = sorted(
            (turn, far)
            for others in neighbours.values()
            for turn, far in enumerate(sorted(others)[: self._fan_out])
        )
        over = new.difference(list(dict.fromkeys(far for _, far in turns))[:room])
        for near, others in neighbours.items():
            self._capped[near] |= others & over
        return over
