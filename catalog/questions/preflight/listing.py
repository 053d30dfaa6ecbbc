"""Orders findings, and gives a page of them. All are counted, but paths are made only if shown."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from catalog.questions.preflight.downstream import Place, PropagatedChange
from catalog.questions.preflight.shapes import Finding, Stop


class Shown(NamedTuple):
    """By default, every finding with its whole path."""

    steps: int | None = None
    limit: int | None = None
    offset: int = 0


class Draft(NamedTuple):
    #: Its path has only what follows `way`.
    finding: Finding
    way: PropagatedChange | None = None

    @property
    def length(self) -> int:
        return len(self.finding["path"]) + (self.way.length if self.way else 0)


def in_reading_order(drafts: Iterable[Draft]) -> list[Draft]:
    return sorted(drafts, key=lambda x: (x.length, x.finding["name"], x.finding["column"] or ""))


def listed(drafts: list[Draft], shown: Shown, stop: Callable[[Place], Stop]) -> Iterator[Finding]:
    """Each is made as it is asked for, since whole paths grow with the square of a chain."""
    end = None if shown.limit is None else shown.offset + shown.limit
    for draft in drafts[shown.offset : end]:
        finding, way = draft
        if way is None:
            yield finding
            continue
        omitted = max(0, draft.length - (shown.steps or draft.length))
        last = list(islice(way.places_back(), way.length - 1 - omitted))
        whole = finding.copy()
        whole["path"] = [stop(way.origin), *map(stop, reversed(last)), *finding["path"]]
        if omitted:
            whole["omitted_steps"] = omitted
        yield whole
