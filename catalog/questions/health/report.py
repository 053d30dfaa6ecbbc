"""What has failed, what is stale because of it, and the order in which to run things again."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple, TypedDict

from django.db.models import Q

from catalog.facts import ProcessType
from catalog.graph import gaps, shapes, summaries
from catalog.graph.dataset_walk import Anchor, DatasetWalk, with_tasks
from catalog.graph.incidents import Incident, failed_steps, incidents
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction
from catalog.graph.traversal import Omissions, Traversal
from catalog.models import Process, bulk
from catalog.questions import runs
from catalog.questions.health.assertions import FailedAssertion, failing
from catalog.questions.health.staleness import Staleness, stages
from catalog.text.plurals import counted

MAX_ROWS = 1000


class Failure(TypedDict):
    process: shapes.ProcessSummary
    run: shapes.RunSummary
    error: str | None
    #: It has since succeeded, but something that was built meanwhile is still stale.
    recovered: bool
    stale_count: int


class StaleDataset(TypedDict):
    dataset: shapes.DatasetSummary
    #: The ID of the failed run.
    cause: str


class Rerun(TypedDict):
    #: Reruns of one stage can run together.
    stage: int
    process: shapes.ProcessSummary
    writes: list[shapes.Ref]


class Recovery(shapes.Completeness):
    #: In the order in which to fix them.
    failures: list[Failure]
    stale: list[StaleDataset]
    stale_count: int
    rerun: list[Rerun]
    #: Those that fail on the datasets, or upstream of them.
    assertions: list[FailedAssertion]
    #: The datasets downstream of a failed assertion, nearest first.
    suspect: list[shapes.DatasetSummary]
    suspect_count: int


class _Upstream(Traversal[int]):
    """Some datasets, and all that they descend from."""

    def __init__(self, lineage: Lineage, datasets: Collection[int]) -> None:
        super().__init__(lineage, Direction.UPSTREAM, int)
        self.links: list[Link] = []
        self._walk_from(datasets)
        self.processes = {link.process for link in self.links}
        self.datasets = {*datasets, *self.distances}

    def _step(self, frontier: list[int]) -> set[int]:
        links = self._lineage.links(frontier, self.direction)
        self.links += links
        return {link.source for link in links if link.source}

    def with_jobs(self) -> set[int]:
        """The processes with their jobs' other tasks, whose failure may have blocked them."""
        jobs = Process.objects.filter(pk__in=bulk.among(self.processes)).values("parent")
        related = Process.objects.filter(Q(pk__in=jobs) | Q(parent__in=jobs))
        return self.processes.union(related.values_list("pk", flat=True))


class _Suspects(Traversal[int]):
    """What descends from the datasets that fail an assertion."""

    def __init__(
        self, lineage: Lineage, failed: Collection[int], within: Collection[int] | None
    ) -> None:
        super().__init__(lineage, Direction.DOWNSTREAM, int)
        self._within = within
        self._walk_from(sorted(failed))

    def _step(self, frontier: list[int]) -> list[int]:
        targets = {x.target for x in self._lineage.links(frontier, self.direction) if x.target}
        return sorted(x for x in targets if self._within is None or x in self._within)


class Drawn(NamedTuple):
    """What a diagram holds besides its datasets."""

    processes: set[int]
    omissions: Omissions


def of_diagram(
    lineage: Lineage, drawn: set[int], anchor: Anchor | None, depths: Mapping[Direction, int]
) -> Recovery:
    """For the drawn datasets, and all within the depths of the anchor, though it is folded."""
    walks = [DatasetWalk(lineage, anchor, *x) for x in depths.items()] if anchor else []
    datasets = drawn.union(*(walk.distances for walk in walks))
    processes = set[int]().union(*(walk.processes for walk in walks))
    readers = lineage.links(drawn, Direction.DOWNSTREAM)
    processes.update(link.process for link in readers if link.target is None)
    if isinstance(anchor, Process):
        processes |= with_tasks(lineage, anchor.pk)
    elif anchor:
        datasets.add(anchor.pk)
    omissions = reduce(or_, (walk.omissions for walk in walks), Omissions())
    return recovery(lineage, datasets, Drawn(processes, omissions))


def recovery(
    lineage: Lineage, datasets: Collection[int] | None = None, drawn: Drawn | None = None
) -> Recovery:
    """The failures and reruns for these datasets and their upstream, or for everything.

    For a diagram, it lists only these datasets as stale, and also its processes that write nothing.
    """
    upstream = None if datasets is None else _Upstream(lineage, datasets)
    only_these, shown = drawn is not None, drawn.processes if drawn else set()
    found = incidents(lineage, upstream.with_jobs() | shown if upstream else None, with_past=True)
    staleness = Staleness(lineage, found, upstream.datasets if upstream else None)
    causes, links = staleness.causes, staleness.links
    counts = Counter(incident.run.pk for incident in causes.values())
    writers = {link.process for link in links}
    failures = [
        x
        for x in found
        if x.run.pk in counts
        or (x.is_open and x.run.process_id in writers)
        or (
            x.is_open
            and (not upstream or x.run.process_id in shown)
            and x.run.process_id not in staleness.explained
        )
    ]
    steps = _steps(lineage, links)
    failures.sort(key=lambda x: (steps.get(x.run.process_id, 1), not counts[x.run.pk]))
    stale = [pk for pk in causes if not only_these or pk in (datasets or ())]
    listed = stale if only_these else stale[:MAX_ROWS]
    assertions, failed = failing(lineage, upstream.datasets if upstream else None)
    suspects = _Suspects(lineage, failed, upstream.datasets if upstream else None)
    suspect = [pk for pk in suspects.distances if not only_these or pk in (datasets or ())]
    named = suspect if only_these else suspect[:MAX_ROWS]
    cards = summaries.datasets(lineage, {*listed, *named})
    is_cut = max(len(failures), len(steps), len(assertions)) > MAX_ROWS
    is_cut |= len(listed) < len(stale) or len(named) < len(suspect)
    beside = Drawn(shown, suspects.omissions | (drawn.omissions if drawn else Omissions()))
    return {
        "failures": _failures(lineage, failures[:MAX_ROWS], counts),
        "stale": [{"dataset": cards[pk], "cause": causes[pk].run.uid} for pk in listed],
        "stale_count": len(stale),
        "rerun": _reruns(lineage, links, steps),
        "assertions": assertions[:MAX_ROWS],
        "suspect": [cards[pk] for pk in named],
        "suspect_count": len(suspect),
        **gaps.completeness(_gaps(lineage, staleness, upstream, beside, is_cut=is_cut)),
    }


def _steps(lineage: Lineage, links: Collection[Link]) -> dict[int, int]:
    """The stage of each process to run again. A view or a manual link has nothing to run."""
    declared = lineage.manual(link.statement for link in links)
    writers = {link.process for link in links if link.statement not in declared}
    rows = lineage.access.processes().filter(pk__in=bulk.among(writers))
    return stages(
        links, set(rows.exclude(type=ProcessType.DEFINITION).values_list("pk", flat=True))
    )


def _failures(
    lineage: Lineage, found: Sequence[Incident], counts: Mapping[int, int]
) -> list[Failure]:
    processes = summaries.processes(lineage, {x.run.process_id for x in found})
    own = [incident.run for incident in found]
    # An application's own run seldom says why it failed, but one of its actions does.
    actions = failed_steps([run.key for run in own]).exclude(action=None)
    runs_and_actions = [*own, *actions]
    errors: dict[str, str] = {}
    for run, shown in zip(
        runs_and_actions, runs.present_runs(lineage.access, runs_and_actions), strict=True
    ):
        for key in (run.key, run.parent_key if run.action else None):
            if key and shown["error"]:
                errors.setdefault(key, shown["error"])
    return [
        {
            "process": processes[run.process_id],
            "run": summaries.run(run.uid, run.state, run.started, run.ended),
            "error": errors.get(run.key),
            "recovered": not incident.is_open,
            "stale_count": counts.get(run.pk, 0),
        }
        for incident, run in zip(found, own, strict=True)
    ]


def _reruns(lineage: Lineage, links: Collection[Link], steps: Mapping[int, int]) -> list[Rerun]:
    first = sorted(steps, key=lambda pk: (steps[pk], pk))[:MAX_ROWS]
    processes = summaries.processes(lineage, first)
    written = defaultdict(set)
    for link in links:
        if link.target and link.process in processes:
            written[link.process].add(link.target)
    cards = summaries.datasets(lineage, set().union(*written.values()))
    reruns: list[Rerun] = [
        {
            "stage": steps[pk],
            "process": process,
            "writes": [
                {"id": card["id"], "name": card["name"]}
                for card in sorted(map(cards.__getitem__, written[pk]), key=lambda x: x["name"])
            ],
        }
        for pk, process in processes.items()
    ]
    return sorted(reruns, key=lambda rerun: (rerun["stage"], rerun["process"]["name"]))


def _gaps(
    lineage: Lineage,
    staleness: Staleness,
    upstream: _Upstream | None,
    beside: Drawn,
    *,
    is_cut: bool,
) -> Iterator[shapes.Gap]:
    omissions = beside.omissions | staleness.omissions
    yield from gaps.of_omissions(omissions | upstream.omissions if upstream else omissions)
    writers = upstream.processes if upstream else {link.process for link in staleness.links}
    involved = writers | beside.processes
    if unseen := len(involved - lineage.access.visible_processes(involved)):
        processes = counted(unseen, "process", "processes")
        yield gaps.gap("hidden", f"You may not see {processes} on the way, or whether they failed.")
    if upstream is None and not lineage.access.is_admin:
        # Said whether or not anything hidden has failed, so that it gives nothing away.
        yield gaps.gap("hidden", "A failure in what you may not see is not shown, nor its effects.")
    links = upstream.links if upstream else staleness.links
    yield from gaps.of_links(lineage, links, of_columns=False)
    yield from gaps.of_failed_events(lineage.access)
    if is_cut:
        yield gaps.gap("truncated", f"Each list shows its first {MAX_ROWS:,} rows.")
