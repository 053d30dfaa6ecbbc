"""Lists all tags, and the tags of one dataset."""

from collections import Counter
from collections.abc import Iterator

from catalog.access import Access
from catalog.graph import gaps
from catalog.graph.dataset_walk import DatasetWalk
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction, Gap
from catalog.models import Dataset
from catalog.questions.tags import present, shapes, stated
from catalog.questions.tags.blind_spots import blind_spots
from catalog.questions.tags.walk import TagWalk
from catalog.text.plurals import counted


def listed(access: Access) -> list[shapes.TagSummary]:
    own = {(x.tag, x.dataset, (x.column or "").lower()) for x in stated.own_tags(Lineage(access))}
    counts = Counter((tag, bool(column)) for tag, _, column in own)
    return [
        {"tag": tag, "column_count": counts[tag, True], "table_count": counts[tag, False]}
        for tag in sorted({tag for tag, _ in counts})
    ]


class Inheritance:
    """The tags that one dataset has or inherits."""

    def __init__(self, access: Access, dataset: Dataset) -> None:
        self._dataset, self._lineage = dataset.pk, Lineage(access, external=True)
        upstream = DatasetWalk(self._lineage, dataset, Direction.UPSTREAM)
        within = {dataset.pk, *upstream.distances}
        self._upstream = upstream
        self._own = stated.own_tags(self._lineage, within)
        stops = stated.known_stops(self._lineage, self._own)
        self.walk = TagWalk(self._lineage, self._own, stops, within)
        self.own = [x for x in self._own if x.dataset == dataset.pk]
        self.stops = [x for x in stops if x.dataset == dataset.pk]

    def answer(self) -> shapes.DatasetTags:
        lineage = self._lineage
        here = [x for spot, x in self.walk.reached.items() if spot.dataset == self._dataset]
        here = present.Places(lineage, [self._dataset]).in_order(
            present.whole_tables(self.own) + here
        )
        return {
            "results": list(present.tagged(lineage, here, self.own)),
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
