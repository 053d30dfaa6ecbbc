"""Turns the observations of one execution, a run with its actions, into steps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from catalog.facts import Change, ChangeKind, Origin, Report, RunState
from catalog.ingest.derive.runs import RunTotal, Written, add_up
from catalog.models.evidence import StoredTrait
from catalog.models.lineage import Variant


class Sighting(NamedTuple):
    """One observation. Its first four fields order it."""

    moment: int
    state: int
    digest: str
    run: str
    is_action: bool
    report: Report[int]


class Phase(IntEnum):
    """The order of steps that share a moment."""

    FILE_CHANGE = 0
    DESCRIBE = 1
    REMAKE = 2
    WRITE = 3
    TRIM = 4
    CHANGE = 5
    DESCRIBE_CHANGED = 6
    SETTLE = 7


class Write(NamedTuple):
    """Adds to the process's claim on the dataset."""

    dataset: int
    written: Written
    #: The data arrived: the run succeeded, or is a stream.
    landed: bool


class Remake(NamedTuple):
    """The execution that dropped the dataset is about to write it again."""

    dataset: int
    dropped_at: int


class Trim(NamedTuple):
    """Reduces the process's claim on the dataset to exactly this."""

    dataset: int
    written: Written


class End(NamedTuple):
    """Ends the process's claim on the dataset."""

    dataset: int


class Settle(NamedTuple):
    """The complete list of a process's outputs, and of the inputs that feed none of them."""

    outputs: frozenset[int]
    only_read: tuple[int, ...]
    at_once: bool


Action = Remake | Write | Trim | End | Settle | Change[int] | StoredTrait


class ReplayStep(NamedTuple):
    #: Starts with the moment. It holds no row number, as those depend on the order of arrival.
    order: tuple[int, Phase, str, str, int]
    process: int
    origin: Origin
    action: Action
    variant: Variant = ()


class RunOfExecution:
    def __init__(self, sightings: list[Sighting], standing: Mapping[int, int]) -> None:
        self.sightings = sightings
        self.total = RunTotal(standing)
        self.is_action = sightings[0].is_action
        # A failure outranks a success whenever it is reported, as Spark sends both for one run.
        self.failed = any(sighting.state > RunState.SUCCEEDED for sighting in sightings)
        successes = (s for s in sightings if s.state == RunState.SUCCEEDED and not self.failed)
        self.success = next(successes, None)


class Execution:
    def __init__(
        self, process: int, sightings: Sequence[Sighting], standing: Mapping[int, int]
    ) -> None:
        self.process = process
        self.sightings = sorted(sightings, key=lambda sighting: sighting[:4])
        by_run = defaultdict(list)
        for sighting in self.sightings:
            by_run[sighting.run].append(sighting)
        self.runs = [RunOfExecution(found, standing) for found in by_run.values()]
        #: It has many runs, all straight under one parent. Some of them may not be loaded.
        self.is_long = False
        self.steps: list[ReplayStep] = []
        self._outputs: set[int] = set()
        closing = self._closing_success()
        totals = [self._replay(run, closing) for run in self.runs]
        self._soften_drops()
        if closing:
            kept = [total for run, total in zip(self.runs, totals, strict=True) if not run.failed]
            self._close(closing, kept, settle=not self._is_stream_action())

    @property
    def settles(self) -> bool:
        """Whether it bears on the outputs of its process that it does not write."""
        return True

    def changed_since(self, affected_from: int) -> int:
        """The first moment at which news of its process from `affected_from` on can change it."""
        ends = [x.moment for x in self.sightings if x.state != RunState.RUNNING]
        if not ends:
            return affected_from
        # How a run ends decides what its actions meant, and its events from that end on.
        start = self.sightings[0].moment
        if len(self.runs) == 1 and not self.runs[0].is_action:
            return max(start, min(affected_from, ends[0]))
        is_live = any(
            x.total.streaming and not x.is_action and (x.total.inputs or x.total.outputs())
            for x in self.runs
        )
        if is_live or not self.is_long:
            return start
        # Earlier runs keep their steps, except that the last success may have closed it.
        changed = [x for x in self.runs if x.sightings[-1].moment >= affected_from]
        starts = (x.sightings[0].moment for x in changed if x.success or x.failed)
        earlier = (x for x in self.runs if x.sightings[-1].moment < affected_from)
        closed = max((x.success.moment for x in earlier if x.success), default=affected_from)
        return max(start, min([closed, *starts]))

    def _soften_drops(self) -> None:
        """Dropping a table to make it again is a replacement, and leaves others' appends alone."""
        if not any(step.order[1] is Phase.CHANGE for step in self.steps):
            return
        dropped: dict[int, int] = {}
        for step in sorted(self.steps, key=lambda step: step.order):
            moment, action = step.order[0], step.action
            if isinstance(action, Change) and action.kind is ChangeKind.DROP:
                dropped.setdefault(action.dataset, moment)
            elif isinstance(action, Write) and action.landed and action.dataset in dropped:
                remake = Remake(action.dataset, dropped.pop(action.dataset))
                order = moment, Phase.REMAKE, *step.order[2:]
                self.steps.append(step._replace(order=order, action=remake))

    def _is_stream_action(self) -> bool:
        """Such an action is one of an application's streams, and must not retire the others."""
        return all(run.is_action and run.total.streaming for run in self.runs)

    def _closing_success(self) -> Sighting | None:
        """The last success, unless the run that the actions belong to has not succeeded."""
        whole_runs = [run for run in self.runs if not run.is_action]
        if whole_runs and not any(run.success for run in whole_runs):
            return None
        successes = [run.success for run in self.runs if run.success]
        return max(successes, key=lambda sighting: sighting[:4], default=None)

    def _emit(
        self, sighting: Sighting, phase: Phase, actions: Iterable[Action], variant: Variant = ()
    ) -> None:
        for index, action in enumerate(actions):
            order = sighting.moment, phase, sighting.digest, sighting.run, index
            self.steps.append(
                ReplayStep(order, self.process, sighting.report.origin, action, variant)
            )

    def _replay(
        self, run: RunOfExecution, closing: Sighting | None
    ) -> tuple[set[int], dict[int, Written]]:
        """Emits the run's steps, and returns its inputs and outputs when the execution closes."""
        total, applied = run.total, set[Change[int]]()
        at_close: tuple[set[int], dict[int, Written]] = set(), {}
        for sighting in run.sightings:
            report = sighting.report
            total.add(report)
            outputs = total.outputs()
            self._outputs.update(outputs)
            is_live = total.streaming and sighting.state <= RunState.SUCCEEDED
            landed = is_live or (run.success is not None and sighting.moment >= run.success.moment)
            self._emit(sighting, Phase.WRITE, (Write(*x, landed) for x in outputs.items()))
            if landed:
                reported = total.changes(as_reported=report.whole_file)
                changes = [change for change in reported if change not in applied]
                applied.update(changes)
                phase = Phase.FILE_CHANGE if report.whole_file else Phase.CHANGE
                self._emit(sighting, phase, changes)
            if is_live and (report.inputs or report.outputs):
                self._close(sighting, [(total.inputs, outputs)], settle=not run.is_action)
            if closing and sighting.moment <= closing.moment:
                at_close = set(total.inputs), outputs
        return at_close

    def _close(
        self,
        sighting: Sighting,
        totals: list[tuple[set[int], dict[int, Written]]],
        *,
        settle: bool,
    ) -> None:
        inputs: set[int] = set()
        combined: dict[int, Written] = {}
        for read, outputs in totals:
            inputs |= read
            add_up(combined, outputs)
        self._emit(sighting, Phase.TRIM, (Trim(*item) for item in combined.items()))
        whole_file = sighting.report.whole_file
        # A success that names no dataset retires no lineage.
        if settle and (inputs or combined or whole_file):
            only_read = inputs.difference(*(written.feeds for written in combined.values()))
            action = Settle(frozenset(self._outputs), tuple(sorted(only_read)), whole_file)
            self._emit(sighting, Phase.SETTLE, [action])
