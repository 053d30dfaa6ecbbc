"""Chooses the datasets, processes and links that an exported file holds."""

from collections import defaultdict
from collections.abc import Collection

from django.conf import settings

from catalog.facts import LimitError
from catalog.graph.dataset_walk import Anchor, DatasetWalk, with_tasks
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction
from catalog.models import Dataset, Process, bulk
from catalog.text.plurals import counted


class ExportTooLargeError(LimitError):
    def __init__(self, count: int) -> None:
        size = counted(count, "dataset or process", "datasets and processes")
        super().__init__(f"An export of {size}", "MAX_EXPORT_NODES", settings.MAX_EXPORT_NODES)
        self.args = (f"{self} Name a dataset, and a depth if need be, to export what is near it.",)


class Scope:
    """With an anchor, what lies up and down from it; otherwise all that the caller may see."""

    def __init__(self, lineage: Lineage, anchor: Anchor | None, depth: int | None) -> None:
        self._lineage, access = lineage, lineage.access
        #: Only those that the caller may see, as are the processes.
        self.datasets = self._reached(anchor, depth) if anchor else self._all()
        self._check(len(self.datasets))
        near = {x for side in Direction for x in lineage.links(self.datasets, side)}
        processes = access.visible_processes({x.process for x in self._within(near)})
        parents = Process.objects.filter(parent__in=bulk.among(processes)).values_list("parent")
        jobs = {pk for (pk,) in parents} | ({anchor.pk} if isinstance(anchor, Process) else set())
        family = processes.union(*(with_tasks(lineage, pk) for pk in jobs))
        own = set(lineage.links_of_processes(family))
        #: An end may be hidden.
        self.links = sorted(self._within(near | own), key=lambda x: (x.statement, x.source or 0))
        self.processes = jobs | (family & {x.process for x in self.links})
        self._check(len(self.datasets) + len(self.processes))

        #: By dataset, the sides on which links are left out.
        self.cut: dict[int | None, set[Direction]] = defaultdict(set)
        for link in near.difference(self.links):
            self.cut[link.target].add(Direction.UPSTREAM)
            self.cut[link.source].add(Direction.DOWNSTREAM)
        self.cut_processes = {x.process for x in own.difference(self.links)}
        if lost := self.cut_processes - self.processes:
            self.cut_processes |= {pk for pk in jobs if lost & with_tasks(lineage, pk)}

    @staticmethod
    def _check(count: int) -> None:
        if count > settings.MAX_EXPORT_NODES:
            raise ExportTooLargeError(count)

    def _reached(self, anchor: Anchor, depth: int | None) -> set[int]:
        walks = [DatasetWalk(self._lineage, anchor, side, depth) for side in Direction]
        own = {anchor.pk} if isinstance(anchor, Dataset) else set()
        return own.union(*(walk.distances for walk in walks))

    def _all(self) -> set[int]:
        """A dropped dataset is not listed, but may stay in the graph."""
        lineage = self._lineage
        found = set(lineage.access.datasets().filter(listed=True).values_list("pk", flat=True))
        self._check(len(found))
        unlisted = lineage.access.datasets().filter(listed=False).values_list("pk", flat=True)
        links = lineage.links(list(unlisted), Direction.DOWNSTREAM)
        return found | lineage.access.visible_datasets({x.source for x in links if x.source})

    def _within(self, links: Collection[Link]) -> list[Link]:
        ends = {end for link in links for end in (link.source, link.target) if end}
        outside = self._lineage.access.visible_datasets(ends - self.datasets)
        return [x for x in links if x.source not in outside and x.target not in outside]
