"""The paths by which a tag arrives. They share their beginnings, so each step is read once."""

from collections.abc import Iterable
from typing import NamedTuple

from catalog.facts import Mask
from catalog.models.base import FOREVER
from catalog.questions.tags.walk import Arrival


class Stretch(NamedTuple):
    """What is known of a whole path, without going along it."""

    first: Arrival
    masks: frozenset[Mask] = frozenset()
    #: When the first of its flows ended.
    until: int = FOREVER


class Paths:
    """Cuts a path of more than `steps` steps to its first and its last ones."""

    def __init__(self, arrivals: Iterable[Arrival], steps: int | None) -> None:
        self._steps = steps
        # By identity, as hashing an arrival would go along its whole path.
        self._stretches: dict[int, Stretch] = {}
        #: Every step that one of these paths shows.
        self.shown: dict[int, Arrival] = {}
        for arrival in arrivals:
            read = self._read(arrival)
            self.shown |= {id(x): x for x in (self.of(arrival) if steps else read)}

    def _read(self, last: Arrival) -> list[Arrival]:
        """Returns the steps that no earlier path had."""
        new = list[Arrival]()
        at: Arrival | None = last
        while at and id(at) not in self._stretches:
            new.append(at)
            at = at.before
        for arrival in reversed(new):
            first, masks, until = self.up_to(arrival.before) if arrival.before else Stretch(arrival)
            if step := arrival.step:
                masks, until = masks | {step.mask}, min(until, step.until)
            self._stretches[id(arrival)] = Stretch(first, masks, until)
        return new

    def up_to(self, arrival: Arrival) -> Stretch:
        return self._stretches[id(arrival)]

    def of(self, last: Arrival) -> list[Arrival]:
        found = [last]
        while before := found[-1].before:
            is_full = len(found) + 1 == self._steps
            found.append(self.up_to(before).first if is_full else before)
        return found[::-1]
