"""Gives the runs of a job whose name holds a UUID or a time to one process."""

from django.conf import settings
from msgspec.structs import replace

from catalog.facts import DatasetName, Observation, ProcessName, RunState
from catalog.ingest.reports import mentioned_names
from catalog.models import Statement, bulk
from catalog.models.base import FOREVER
from catalog.names.rows import stored_rows
from catalog.readers.generated_names import lasting_job_name
from catalog.readers.openlineage.job_names import TRINO_QUERY_ID

#: The detail of a run that keeps the name under which it was reported.
REPORTED_NAME = "reported_name"
#: A standing row or, for a dataset that is not stored yet, its name.
Key = int | DatasetName | None


def lasting(name: ProcessName) -> ProcessName:
    text = lasting_job_name(name.name)
    if text == name.name or not settings.FOLD_GENERATED_NAMES or TRINO_QUERY_ID.search(name.name):
        return name
    return ProcessName(name.workspace, text)


def _is_stored(name: ProcessName) -> bool:
    sql = (
        "SELECT 1 FROM catalog_workspace w CROSS JOIN catalog_process p "
        "WHERE w.name = {workspace} AND p.workspace_id = w.id AND p.name = {name}"
    )
    return bool(bulk.fetch(sql, workspace=name.workspace, name=name.name))


def _folded(name: ProcessName) -> ProcessName:
    """A process that is stored under its whole name keeps it, and so its lineage and its ID."""
    found = lasting(name)
    return name if found is name or _is_stored(name) else found


def _stored_inputs(name: ProcessName) -> dict[Key, set[Key]]:
    """By output."""
    rows = Statement.objects.filter(
        process__workspace__name=name.workspace, process__name=name.name, valid_to=FOREVER
    )
    return {x.target_id: {feed.source for feed in x.claim.feeds} for x in rows}


def _flows(event: Observation) -> dict[DatasetName | None, set[DatasetName]]:
    """The inputs by output. Those of a whole run that only read are under None."""
    report, run = event.report, event.run
    if report.inputs and not report.outputs:
        is_whole = run and run.state is RunState.SUCCEEDED and not run.action
        return {None: set(report.inputs)} if is_whole else {}
    return {x.dataset: {*report.inputs, *(y.source for y in x.feeds)} for x in report.outputs}


class GeneratedJobs:
    """Remembers what it has seen, so make one for each batch."""

    def __init__(self) -> None:
        self._inputs: dict[ProcessName, dict[Key, set[Key]]] = {}
        self._keys: dict[DatasetName, Key] = {}

    def folded(self, event: Observation) -> Observation:
        process, run = event.process, event.run
        if run is None or run.stand_in:
            return event
        given = [process.name, *process.ancestors]
        if (names := list(map(_folded, given))) == given:
            return event
        name, *ancestors = names
        if name != process.name:
            # If a later event of the run needs the whole name, the earlier ones follow it there.
            details = run.details | {REPORTED_NAME: process.name.name}
            run = replace(run, stand_in=name.name, details=details)
            name = process.name if self._is_another_flow(name, event) else name
        above = tuple(x for x in dict.fromkeys(ancestors) if x != name)
        return replace(event, process=replace(process, name=name, ancestors=above), run=run)

    def _is_another_flow(self, name: ProcessName, event: Observation) -> bool:
        """It fills a table of the process from other inputs, and so would end their lineage.

        The ID may then be a customer's, and not a run's.
        """
        flows = _flows(event)
        if not flows:
            return False
        if name not in self._inputs:
            self._inputs[name] = _stored_inputs(name)
        if new := mentioned_names(event) - self._keys.keys():
            self._keys |= {x: x for x in new} | {x: y.dataset for x, y in stored_rows(new).items()}
        known, own = self._inputs[name], {}
        for output, read in flows.items():
            inputs, key = {self._keys[x] for x in read}, output and self._keys[output]
            before = known.get(key, set())
            if not (inputs <= before or before <= inputs):
                return True
            own[key] = inputs | before
        known |= own
        return False
