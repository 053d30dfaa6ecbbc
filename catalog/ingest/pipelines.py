"""Records what pipelines state. All of it needs the write lock."""

from collections.abc import Iterable, Sequence

from django.db.models import Max

from catalog import facts
from catalog.facts import DatasetName, Origin, ProcessName, ProcessType
from catalog.ingest.identity import ensure_named
from catalog.ingest.recorder import record
from catalog.models import Observation, Process, Workspace
from catalog.models.base import now
from catalog.models.pipelines import WORKSPACE


def open_workspace() -> None:
    """So that it can be granted before anything has been calculated."""
    ensure_named(Workspace, [WORKSPACE])


def observation(
    name: str,
    description: str | None = None,
    inputs: Iterable[DatasetName] = (),
    outputs: Sequence[facts.Output[DatasetName]] = (),
    traits: Iterable[facts.Trait] = (),
) -> facts.Observation:
    """All that a pipeline states from now on. With only its name, that is nothing."""
    earlier = Observation.objects.filter(process__workspace__name=WORKSPACE, process__name=name)
    # Two changes keep their order even if the clock is set back between them.
    moment = max(now(), (earlier.aggregate(at=Max("moment"))["at"] or 0) + 1)
    described = {"type": ProcessType.PIPELINE, "description": description}
    process = facts.Process(ProcessName(WORKSPACE, name), described)
    read = tuple(sorted(set(inputs)))
    report = facts.Report(Origin.PIPELINE, read, tuple(outputs), exact=True, whole_file=True)
    return facts.Observation(moment, process, report, traits=tuple(traits))


def state(said: facts.Observation) -> Process:
    record([said])
    return Process.objects.get(workspace__name=WORKSPACE, name=said.process.name.name)
