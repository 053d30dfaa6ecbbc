"""Follows failures downstream."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from catalog.graph.incidents import Incident, last_successes, skipped_tasks
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction
from catalog.graph.traversal import Traversal
from catalog.models import Process, bulk
from catalog.models.base import FOREVER


class Lapse(NamedTuple):
    """A dataset was out of date from the start of an incident, until it was built again."""

    incident: Incident
    until: int


class Staleness(Traversal[int]):
    """Finds the datasets that failures left stale. With `within`, only among those datasets."""

    def __init__(
        self, lineage: Lineage, incidents: Sequence[Incident], within: Collection[int] | None
    ) -> None:
        super().__init__(lineage, Direction.DOWNSTREAM, int)
        #: The links along which data is missing or old, the nearest to a failure first.
        self.links: dict[Link, None] = {}
        #: Failed jobs whose failure is already shown as that of one of their tasks.
        self.explained: set[int] = set()
        self._within = within
        self._lapses: dict[int, Lapse] = {}
        # One failure upstream of another is its likely cause, and as a rule came first.
        for start in self._first_links(incidents):
            self._walk(partial(self._reach, start))

    @property
    def causes(self) -> dict[int, Incident]:
        """The incident behind each stale dataset, the nearest to a failure first."""
        return {pk: x.incident for pk, x in self._lapses.items() if x.until == FOREVER}

    def _first_links(self, incidents: Sequence[Incident]) -> Iterable[list[tuple[Link, Lapse]]]:
        failed = {x.run.process_id: x for x in incidents}
        recent = {pk for pk, x in failed.items() if not x.is_past}
        first_tasks = {x.run.parent_key: x for x in reversed(incidents) if x.is_open}
        jobs = Process.objects.filter(parent__in=bulk.among(failed)).values_list(
            "parent", flat=True
        )
        lapses = {pk: Lapse(x, x.until) for pk, x in failed.items()}
        for job in (failed[pk] for pk in set(jobs) if failed[pk].is_open):
            cause = first_tasks.get(job.run.key, job)
            if cause is not job:
                self.explained.add(job.run.process_id)
            skipped = skipped_tasks(self._lineage, job.run) - recent
            lapses |= dict.fromkeys(skipped, Lapse(cause, FOREVER))
        starts = defaultdict(list)
        for link in self._lineage.links_of_processes(lapses):
            starts[lapses[link.process].incident.run.pk].append((link, lapses[link.process]))
        # Past incidents are many and seldom matter, so they come last, and in one walk.
        past = [start for x in incidents if x.is_past for start in starts[x.run.pk]]
        return [*(starts[x.run.pk] for x in incidents if not x.is_past), past]

    def _step(self, frontier: list[int]) -> set[int]:
        return self._reach(self._onward(frontier))

    def _onward(self, frontier: list[int]) -> list[tuple[Link, Lapse]]:
        lineage = self._lineage
        links = [
            (x, self._lapses[x.source])
            for x in lineage.links(frontier, self.direction)
            if x.source and x.source != x.target
        ]
        runs = last_successes(lineage, {x.process for x, lapse in links if lapse.until != FOREVER})
        found = []
        for link, lapse in links:
            if lapse.until == FOREVER or link.process not in runs:
                # A view, or a link with no runs, is as fresh as its source.
                found.append((link, lapse))
            elif (run := runs[link.process])[0] > lapse.incident.run.started:
                if run[0] < lapse.until:
                    found.append((link, Lapse(lapse.incident, FOREVER)))
                elif not lapse.incident.is_past:
                    # Later, its last success need not be the one that mended it.
                    found.append((link, Lapse(lapse.incident, run[1])))
        return found

    def _reach(self, reached: Iterable[tuple[Link, Lapse]]) -> set[int]:
        """The datasets that are new, or newly stale. A hidden one counts only if it is stale."""
        found = [
            (link, link.target, lapse)
            for link, lapse in reached
            if link.target and (self._within is None or link.target in self._within)
        ]
        # The order of links decides the stages on a cycle, so it must not be that of a set.
        found.sort(key=lambda x: (x[0].source or 0, x[0].statement))
        visible = self._may_see({target for _, target, _ in found})
        new = set()
        for link, target, lapse in found:
            is_stale = lapse.until == FOREVER
            if target not in visible:
                if is_stale:
                    new.add(target)
                continue
            if is_stale:
                self.links[link] = None
            known = self._lapses.get(target)
            if known is None or (is_stale and known.until != FOREVER):
                self._lapses[target] = lapse
                new.add(target)
        self._revisit(new)
        return new


def stages(links: Collection[Link], runnable: Collection[int]) -> dict[int, int]:
    """The stage, from 1, at which each process can run. On a cycle, the earlier link goes first."""
    # Processes are positive and datasets negative, in one graph.
    before: dict[int, set[int]] = defaultdict(set)
    written = {(link.process, link.target) for link in links}
    targets = {link.target for link in links}
    for _, source, target, process in links:
        before[-(target or 0)].add(process)
        needs = before[process]
        if source and source in targets and (process, source) not in written:
            needs.add(-source)
    after = defaultdict(list)
    for node, needs in before.items():
        for need in needs:
            after[need].append(node)
    lacking = {node: len(needs) for node, needs in before.items()}
    ready = [node for node, count in lacking.items() if not count]
    in_order = (link.process for link in links)
    stage: dict[int, int] = {}
    while len(stage) < len(before):
        node = ready.pop() if ready else next(in_order)
        if node not in stage:
            stage[node] = max((stage.get(x, 0) for x in before[node]), default=0) + (
                node in runnable
            )
            for later in after[node]:
                lacking[later] -= 1
                if not lacking[later]:
                    ready.append(later)
    return {node: number for node, number in stage.items() if node in runnable}
