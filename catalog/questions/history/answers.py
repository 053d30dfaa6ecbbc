"""The difference between two moments around an anchor, and a dataset's history."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from catalog.facts import BadInputError, to_time
from catalog.graph import gaps
from catalog.graph.dataset_walk import Anchor, DatasetWalk
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction, Gap
from catalog.graph.traversal import Omissions, Traversal
from catalog.models import Dataset, bulk
from catalog.models.base import BEGINNING, NOW
from catalog.questions.history.present import Place, Presenter
from catalog.questions.history.revisions import Revised, candidates, net_revisions, revisions
from catalog.questions.history.shapes import Diff, Revision
from catalog.questions.history.timelines import Timelines, changing


def _newest_first(found: Iterable[Revised], places: Mapping[int, Place]) -> list[Revised]:
    return sorted(found, key=lambda x: (-x.cause.moment, places[x.dataset].distance, x.dataset))


def _gaps(lineage: Lineage, omissions: Omissions, links: Iterable[Link]) -> list[Gap]:
    return [*gaps.of_omissions(omissions), *gaps.of_links(lineage, links)]


def _as_named_earlier(earlier: Lineage, later: Lineage, anchor: Anchor) -> list[Anchor]:
    if not isinstance(anchor, Dataset):
        return [anchor]
    names = {anchor.pk, *map(earlier.current, later.with_old_names([anchor.pk]))}
    return list(later.access.datasets().filter(pk__in=bulk.among(names)))


def diff(
    later: Lineage,
    start: int,
    anchor: Anchor,
    depths: Mapping[Direction, int | None],
    *,
    external: bool,
    shown: slice,
) -> Diff:
    """The changes in all datasets that were related to the anchor at either moment."""
    end = later.moment
    if start > end:
        raise BadInputError(
            f"The comparison starts at {to_time(start).isoformat()}, "
            f"which is after its end, {to_time(end).isoformat()}."
        )
    earlier = Lineage(later.access, start, external=external)
    starts = [(later, anchor), *((earlier, x) for x in _as_named_earlier(earlier, later, anchor))]
    places = {x.pk: Place(None, 0) for _, x in starts if isinstance(x, Dataset)}
    walks = [DatasetWalk(at, x, side, depth) for at, x in starts for side, depth in depths.items()]
    omissions = Omissions()
    for walk in walks:
        omissions |= walk.omissions
        for dataset, distance in walk.distances.items():
            places.setdefault(dataset, Place(walk.direction, distance))
    timelines = Timelines(start, end)
    timelines.load(changed := changing(places, start, end))
    first_names = {name for line in timelines.values() if (name := line.first_name)}
    timelines.load(later.access.visible_datasets(first_names))
    found = _newest_first(net_revisions(timelines, changed, start, end), places)
    return {
        "anchor": anchor.uid,
        "from": to_time(start),
        "to": None if end == NOW else to_time(end),
        "count": len(found),
        "results": Presenter(later, timelines, found[shown]).revisions(places),
        "hidden": len(omissions.hidden),
        **gaps.completeness(_gaps(later, omissions, (x for walk in walks for x in walk.links))),
    }


class DatasetHistory(Traversal[int]):
    """The revisions of a dataset, and of each other one for as long as that was upstream."""

    def __init__(self, lineage: Lineage, dataset: Dataset, depth: int | None) -> None:
        super().__init__(lineage, Direction.UPSTREAM, int, depth=depth)
        self._timelines = Timelines(BEGINNING, NOW)
        self._places = {dataset.pk: Place(None, 0)}
        self._until = {dataset.pk: NOW}
        self._walk_from(self._with_first_names({dataset.pk}))

    def revisions(self) -> Iterator[Revised]:
        """Newest first. Older ones cost nothing more until they are asked for."""
        found = candidates(self._timelines, self._places, BEGINNING, NOW)
        kept = (x for x in found if x.before < self._until[x.dataset])
        return revisions(self._timelines, _newest_first(kept, self._places))

    def _with_first_names(self, datasets: set[int]) -> set[int]:
        """Loads the datasets and their names before a rename, which count as no further away."""
        found, new = set(datasets), datasets
        while new:
            self._timelines.load(new)
            lines = (self._timelines[pk] for pk in new)
            renamed = {x.first_name: x for x in lines if x.first_name}
            new = self._may_see(renamed.keys() - self._places.keys())
            for name in new:
                self._places[name] = self._places[renamed[name].dataset]
                self._until[name] = renamed[name].first_known
            found |= new
        return found

    def _step(self, frontier: list[int]) -> set[int]:
        """The inputs that are new, or were upstream for longer than was known."""
        reached: dict[int, int] = {}
        for dataset in frontier:
            for statement in self._timelines[dataset].statements:
                if statement.valid_from > (until := self._until[dataset]):
                    continue
                until = min(until, statement.valid_to - 1)
                for feed in statement.claim.feeds:
                    for source in (feed.source, self._timelines.current(feed.source, until)):
                        if until > reached.get(source, self._until.get(source, BEGINNING)):
                            reached[source] = until
        visible = self._enter(set(reached))
        for source in visible:
            self._until[source] = reached[source]
            self._places.setdefault(source, Place(Direction.UPSTREAM, self._level))
        self._revisit(visible)
        return self._with_first_names(visible)

    def _with_more_beyond(self, datasets: set[int]) -> set[int]:
        """An input that a dataset no longer has is part of its history too."""
        return super()._with_more_beyond(datasets) | {
            pk
            for pk in datasets
            for statement in self._timelines[pk].statements
            if statement.claim.feeds and statement.valid_from <= self._until[pk]
        }

    def present(self, some: Sequence[Revised]) -> list[Revision]:
        return Presenter(self._lineage, self._timelines, some).revisions(self._places)

    def gaps(self) -> list[Gap]:
        links = self._lineage.links(self._places, Direction.UPSTREAM)
        return _gaps(self._lineage, self.omissions, links)
