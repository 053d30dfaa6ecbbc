"""The statements of one dataset that are in force, as a moment moves through its history."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from catalog.models import Statement

#: A change is shown beside up to this many statements that stayed the same.
FEW = 8

_by_number = attrgetter("pk")


class Turnover(NamedTuple):
    before: list[Statement]
    after: list[Statement]
    #: Those on both sides, if they only stand for many more that stayed the same.
    samples: frozenset[int] = frozenset()


def _says(statement: Statement) -> Iterator[Hashable]:
    """Each thing that a comparison could find added or removed."""
    yield None
    for feed in statement.claim.feeds:
        yield from ("an input", feed.source, (feed.source, statement.origin))
        for flow in feed.flows:
            about = (flow.target_column or "").lower() or flow.type
            yield from ((about,), (about, flow.expression), (about, flow.type, flow.masking))
            yield about, feed.source, flow.source_column.lower()


class Sweep:
    """Each call costs only what lies between its moments and the last call's."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        ends = sorted((at, x.pk, x) for x in statements for at in (x.valid_from, x.valid_to))
        self._moments, self._statements = [x[0] for x in ends], [x[2] for x in ends]
        self._position = 0
        self._held: dict[int, Statement] = {}
        self._saying: dict[Hashable, dict[int, Statement]] | None = None

    def _between(self, first: int, second: int) -> dict[int, Statement]:
        return {x.pk: x for x in self._statements[min(first, second) : max(first, second)]}

    def _move(self, moment: int) -> None:
        position = bisect_right(self._moments, moment)
        for statement in self._between(self._position, position).values():
            if statement.holds_at(moment):
                self._add(statement)
            elif self._held.pop(statement.pk, None) and self._saying is not None:
                for said in _says(statement):
                    self._saying[said].pop(statement.pk, None)
        self._position = position

    def _add(self, statement: Statement) -> None:
        self._held[statement.pk] = statement
        if self._saying is not None:
            for said in _says(statement):
                self._saying[said][statement.pk] = statement

    def at(self, moment: int) -> list[Statement]:
        self._move(moment)
        return sorted(self._held.values(), key=_by_number)

    def turnover(self, start: int, end: int) -> Turnover:
        """Of many that stay, it keeps one for each thing that the changed ones also say."""
        self._move(start)
        changed = self._between(self._position, bisect_right(self._moments, end))
        is_few = len(self._held) - len(changed.keys() & self._held.keys()) <= FEW
        kept = self._held if is_few else self._samples(changed)
        found = sorted((kept | changed).values(), key=_by_number)
        before, after = ([x for x in found if x.holds_at(at)] for at in (start, end))
        return Turnover(before, after, frozenset(() if is_few else kept))

    def _samples(self, changed: dict[int, Statement]) -> dict[int, Statement]:
        if self._saying is None:
            self._saying = defaultdict(dict)
            for statement in list(self._held.values()):
                self._add(statement)
        samples = {}
        for said in {None, "an input", *chain.from_iterable(map(_says, changed.values()))}:
            if same := next((x for x in self._saying[said].values() if x.pk not in changed), None):
                samples[same.pk] = same
        return samples
