"""Everywhere that one tag reaches. The walk is whole; rows and paths are made only when shown."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from catalog.access import Access
from catalog.facts import DatasetKind
from catalog.graph import gaps
from catalog.graph.lineage import Lineage
from catalog.models.base import FOREVER
from catalog.questions.tags import present, shapes, stated, words
from catalog.questions.tags.blind_spots import blind_spots
from catalog.questions.tags.walk import Arrival, HistoryWalk, TagWalk


class Narrowing(NamedTuple):
    #: In any case, a part of `table.column`.
    text: str = ""
    dataset: int | None = None
    column: str | None = None


class Reach:
    def __init__(self, access: Access, text: str) -> None:
        self.tag = words.typed(text)
        self._lineage = lineage = Lineage(access, external=True)
        everything = stated.own_tags(lineage)
        self._own = own = [x for x in everything if words.covers(self.tag, x.tag)]
        stops = [x for x in stated.known_stops(lineage, own) if words.covers(self.tag, x.row.tag)]
        live, history = TagWalk(lineage, own, stops), HistoryWalk(lineage, own, stops)
        self.live = [*present.whole_tables(own), *live.reached.values()]
        self._copies = [x for spot, x in history.reached.items() if spot not in live.reached]
        self.stops = present.stops(lineage, stops, live.holding)
        self.gaps, omissions = blind_spots(lineage, own, history)
        self.hidden = len(omissions.hidden)
        if not access.is_admin:
            # Said whether or not anything hidden is tagged, so that it gives nothing away.
            message = (
                "A tag on a column that you may not see is not followed, even into what you may."
            )
            self.gaps.append(gaps.gap("hidden", message))
        if not own:
            near = get_close_matches(self.tag, {x.tag for x in everything})
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            message = f"Nothing that you may see is tagged {self.tag}.{hint}"
            self.gaps.append(gaps.gap("unknown_tag", message))

    def listed(self, only: Narrowing) -> tuple[list[Arrival], list[Arrival]]:
        """In order: the columns that have the tag, and those where copies may remain."""
        live, copies = (
            [x for x in found if only.dataset in (None, x.spot.dataset)]
            for found in (self.live, self._copies)
        )
        place = present.Places(self._lineage, {x.spot.dataset for x in live + copies})

        def is_wanted(arrival: Arrival) -> bool:
            _, dataset, column = arrival.spot
            name = f"{place.datasets[dataset]['name']}.{column}".lower()
            return only.text.lower() in name and (only.column or column).lower() == column

        def holds_a_copy(arrival: Arrival) -> bool:
            """A view stores nothing, so it shows old values only while it reads a copy of them."""
            dataset, step = place.datasets[arrival.spot.dataset], arrival.step
            is_emptied = dataset["kind"] is DatasetKind.VIEW and step and step.until < FOREVER
            return not (dataset["dropped"] or is_emptied)

        copies = list(filter(holds_a_copy, copies))
        return place.in_order(filter(is_wanted, live)), place.in_order(filter(is_wanted, copies))

    def rows(self, arrivals: Sequence[Arrival], steps: int | None) -> Iterator[shapes.Tagged]:
        return present.tagged(self._lineage, arrivals, self._own, steps)
