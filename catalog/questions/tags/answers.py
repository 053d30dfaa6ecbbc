"""Lists all tags, the tags of one dataset, and the columns that one tag reaches."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from catalog.access import Access
from catalog.facts import DatasetKind
from catalog.graph import gaps
from catalog.graph.dataset_walk import DatasetWalk
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction, Gap
from catalog.models import Dataset
from catalog.questions.tags import present, shapes, stated, words
from catalog.questions.tags.blind_spots import blind_spots
from catalog.questions.tags.walk import HistoryWalk, TagWalk
from catalog.text.plurals import counted


def listed(access: Access) -> list[shapes.TagSummary]:
    own = {(x.tag, x.dataset, (x.column or "").lower()) for x in stated.own_tags(Lineage(access))}
    counts = Counter((tag, bool(column)) for tag, _, column in own)
    return [
        {"tag": tag, "column_count": counts[tag, True], "table_count": counts[tag, False]}
        for tag in sorted({tag for tag, _ in counts})
    ]


def _known_stops(lineage: Lineage, own: list[stated.OwnTag]) -> list[stated.Stop]:
    """A stop must not give away the name of a tag that only hidden columns carry."""
    known = {x.tag for x in own}
    return [x for x in stated.stops(lineage) if lineage.access.is_admin or x.row.tag in known]


class Inheritance:
    """The tags that one dataset has or inherits."""

    def __init__(self, access: Access, dataset: Dataset) -> None:
        self._dataset, self._lineage = dataset.pk, Lineage(access, external=True)
        upstream = DatasetWalk(self._lineage, dataset, Direction.UPSTREAM)
        within = {dataset.pk, *upstream.distances}
        self._upstream = upstream
        self._own = stated.own_tags(self._lineage, within)
        stops = _known_stops(self._lineage, self._own)
        self.walk = TagWalk(self._lineage, self._own, stops, within)
        self.own = [x for x in self._own if x.dataset == dataset.pk]
        self.stops = [x for x in stops if x.dataset == dataset.pk]

    def answer(self) -> shapes.DatasetTags:
        lineage = self._lineage
        here = [x for spot, x in self.walk.reached.items() if spot.dataset == self._dataset]
        return {
            "results": present.tagged(lineage, present.whole_tables(self.own) + here, self.own),
            "stops": present.stops(lineage, self.stops, self.walk.holding),
            **gaps.completeness(self._gaps()),
            "can_modify": bool(lineage.access.modifiable([self._dataset])),
        }

    def _gaps(self) -> Iterator[Gap]:
        if hidden := len(self._upstream.hidden):
            unseen = counted(hidden, "dataset")
            yield gaps.gap("hidden", f"Tags may also come from {unseen} that you may not see.")
        if self._own:
            yield from gaps.capped(blind_spots(self._lineage, self._own, self.walk)[0])


def _holds_a_copy(row: shapes.Tagged) -> bool:
    """A view stores nothing, so it shows old values only while it reads a copy of them."""
    is_emptied = row["kind"] is DatasetKind.VIEW and row["path"][-1]["ended_at"] is not None
    return not (row["dropped"] or is_emptied)


def report(access: Access, text: str) -> shapes.TagReport:
    asked, lineage = words.typed(text), Lineage(access, external=True)
    everything = stated.own_tags(lineage)
    own = [x for x in everything if words.covers(asked, x.tag)]
    stops = [x for x in _known_stops(lineage, own) if words.covers(asked, x.row.tag)]
    live, history = TagWalk(lineage, own, stops), HistoryWalk(lineage, own, stops)
    results = present.tagged(lineage, [*present.whole_tables(own), *live.reached.values()], own)
    copies = [arrival for spot, arrival in history.reached.items() if spot not in live.reached]
    lacking, omissions = blind_spots(lineage, own, history)
    if not access.is_admin:
        # Said whether or not anything hidden is tagged, so that it gives nothing away.
        message = "A tag on a column that you may not see is not followed, even into what you may."
        lacking.append(gaps.gap("hidden", message))
    if not own:
        near = get_close_matches(asked, {x.tag for x in everything})
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        lacking.append(
            gaps.gap("unknown_tag", f"Nothing that you may see is tagged {asked}.{hint}")
        )
    return {
        "tag": asked,
        "results": results,
        "count": len(results),
        "ended": list(filter(_holds_a_copy, present.tagged(lineage, copies))),
        "stops": present.stops(lineage, stops, live.holding),
        "hidden": len(omissions.hidden),
        **gaps.completeness(lacking),
    }
