"""The steps of a run whose job's name was folded.

The other runs of its process may be those of other jobs, so it replaces none of their lineage and
adds to none. Runs share a claim only if they write an output from the same inputs in the same way.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from catalog.facts import Change, RunState, WriteMode
from catalog.ingest.derive.runs import RunTotal, Written, add_up
from catalog.ingest.derive.steps import (
    Execution,
    Phase,
    Remake,
    ReplayStep,
    RunOfExecution,
    Settle,
    Sighting,
    Trim,
    Write,
)
from catalog.models.lineage import Variant


def _variant(sources: Iterable[int], *, is_whole: bool) -> Variant:
    return int(is_whole), *sorted(sources)


def _of_output(written: Written) -> Variant:
    return _variant(written.feeds, is_whole=written.is_whole)


def sources_of(variant: Variant) -> Variant:
    return variant[1:]


def _in_the_end(run: RunOfExecution, standing: Mapping[int, int]) -> dict[int, Written]:
    """What a run that has ended wrote. Nothing for a stream, whose events each count at once."""
    if run.total.streaming or not (run.success or run.failed):
        return {}
    total, found = RunTotal(standing), dict[int, Written]()
    end = run.success or run.sightings[-1]
    for sighting in run.sightings:
        total.add(sighting.report)
        if sighting[:4] >= end[:4]:
            add_up(found, total.outputs())
    return found


class FoldedExecution(Execution):
    """No later success trims a shared claim, so an ended run writes its sum from its start."""

    def __init__(
        self, process: int, sightings: Sequence[Sighting], standing: Mapping[int, int]
    ) -> None:
        super().__init__(process, sightings, standing)
        self._ends: dict[str, dict[int, Written]] = {}
        self._together: dict[int, Written] = {}
        for run in self.runs:
            self._ends[run.sightings[0].run] = outputs = _in_the_end(run, standing)
            if run.success:
                add_up(self._together, outputs)
        self.steps = [new for step in self.steps for new in self._apart(step)]

    def _sum(self, run: str, dataset: int) -> Written | None:
        """The actions that rebuild a table are one definition of it."""
        own, together = self._ends[run].get(dataset), self._together.get(dataset)
        return together if together and together.is_whole else own

    def _apart(self, step: ReplayStep) -> Iterator[ReplayStep]:
        (moment, _, digest, run, index), action = step.order, step.action
        if isinstance(action, Write):
            has_ended = action.dataset in self._ends[run]
            written = (has_ended and self._sum(run, action.dataset)) or action.written
            step = step._replace(variant=_of_output(written))
            yield step._replace(action=action._replace(written=written))
            if action.landed and written.is_whole:
                order = moment, Phase.TRIM, digest, run, index
                yield step._replace(order=order, action=Trim(action.dataset, written))
        elif isinstance(action, Change | Remake):
            own = self._sum(run, action.dataset)
            yield step._replace(variant=_of_output(own)) if own else step
        elif isinstance(action, Settle) and action.only_read:
            yield step._replace(variant=_variant(action.only_read, is_whole=False))

    @property
    def settles(self) -> bool:
        return False

    def changed_since(self, affected_from: int) -> int:
        if all(x.state == RunState.RUNNING for x in self.sightings):
            return affected_from
        modes = (y.mode for x in self.sightings for y in x.report.outputs)
        if self.is_long and max(modes, default=WriteMode.APPEND) <= WriteMode.APPEND:
            return super().changed_since(affected_from)
        return self.sightings[0].moment
