"""Records the lineage of pipelines. Callers must hold the write lock."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from catalog import facts
from catalog.facts import DatasetName, Origin, ProcessName, ProcessType
from catalog.ingest.context import ImportContext
from catalog.ingest.identity import ensure_named, unreferenced
from catalog.ingest.leftovers import take_back
from catalog.ingest.processes import next_moment
from catalog.models import Mention, Process, Workspace, bulk
from catalog.models.pipelines import WORKSPACE, Pipeline, PipelineCalculation


def ensure_workspace() -> None:
    """Creates the workspace, so that it can be granted before anything is calculated."""
    ensure_named(Workspace, [WORKSPACE])


def observation(
    name: str,
    description: str | None = None,
    inputs: Iterable[DatasetName] = (),
    outputs: Sequence[facts.Output[DatasetName]] = (),
    traits: Iterable[facts.Trait] = (),
) -> facts.Observation:
    """A pipeline's whole lineage from now on. With only a name, it ends the earlier lineage."""
    described = {"type": ProcessType.PIPELINE, "description": description}
    process = facts.Process(ProcessName(WORKSPACE, name), described)
    read = tuple(sorted(set(inputs)))
    report = facts.Report(Origin.PIPELINE, read, tuple(outputs), exact=True, whole_file=True)
    return facts.Observation(next_moment(process.name), process, report, traits=tuple(traits))


def record(observed: facts.Observation, context: ImportContext) -> Process:
    context.record([observed])
    take_back(context, [observed.process.name], Origin.PIPELINE)
    return Process.objects.get(workspace__name=WORKSPACE, name=observed.process.name.name)


def withdraw(process: Process, context: ImportContext) -> None:
    """Ends a deleted pipeline's lineage, and unlists what nothing else refers to."""
    live = Pipeline.objects.exclude(calculation=None).values("calculation__process")
    ended = PipelineCalculation.objects.exclude(process__in=live).values_list("process", flat=True)
    named = set(Mention.objects.filter(process=process).values_list("dataset", flat=True))
    written = Mention.objects.filter(dataset__in=bulk.among(named), writes=True)
    rows = unreferenced(set(written.values_list("dataset", flat=True)), ignoring=set(ended))
    alone = rows.filter(listed=True, follows=None, followers=None)
    drops = tuple(
        facts.Change(facts.ChangeKind.DROP, DatasetName(*name))
        for name in sorted(alone.values_list("source__name", "reported_name"))
    )
    ending = observation(process.name)
    ending = replace(ending, report=replace(ending.report, changes=drops))
    context.record([ending], exempt={drop.dataset for drop in drops})
    take_back(context, [ending.process.name], Origin.PIPELINE)
