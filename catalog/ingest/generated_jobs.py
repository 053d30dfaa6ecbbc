"""Gives the runs of a job whose name holds a UUID or a time to one process."""

from django.conf import settings
from django.db.models import F
from msgspec.structs import replace

from catalog.facts import DatasetName, Observation, ProcessName, RunState
from catalog.ingest.stored_events import restated
from catalog.models import Observation as StoredObservation
from catalog.models import Statement, bulk
from catalog.models.base import NOW, in_force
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


def _stored_inputs(name: ProcessName, moment: int) -> dict[Key, set[Key]]:
    """By output."""
    rows = Statement.objects.filter(
        in_force(moment), process__workspace__name=name.workspace, process__name=name.name
    )
    return {x.target_id: {feed.source for feed in x.claim.feeds} for x in rows}


def _inputs_at_start(name: ProcessName, run: str) -> set[DatasetName]:
    rows = StoredObservation.objects.filter(
        run__key=run,
        run__process__workspace__name=name.workspace,
        run__process__name=name.name,
        process=F("run__process"),
        moment=F("run__started"),
        script=None,
    )
    first = restated(list(rows.values_list("pk", flat=True)))
    return {dataset for event in first.values() for dataset in event.report.inputs}


def _flows(event: Observation) -> dict[DatasetName | None, set[DatasetName]]:
    """The inputs by output. Those of a whole run that only read are under None."""
    report, run = event.report, event.run
    if report.inputs and not report.outputs:
        is_whole = run and run.state is RunState.SUCCEEDED and not run.action
        return {None: set(report.inputs)} if is_whole else {}
    return {x.dataset: {*report.inputs, *(y.source for y in x.feeds)} for x in report.outputs}


def _are_alike(inputs: set[Key], others: set[Key] | None) -> bool:
    return others is not None and (inputs <= others or others <= inputs)


class GeneratedJobs:
    """Remembers what it has seen, so make one for each batch."""

    def __init__(self) -> None:
        self._inputs: dict[ProcessName, dict[Key, set[Key]]] = {}
        self._keys: dict[DatasetName, Key] = {}
        #: By run, the inputs that its events in this batch have named.
        self._read: dict[str, set[DatasetName]] = {}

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
            name = process.name if self._is_another_flow(name, run.key, event) else name
        above = tuple(x for x in dict.fromkeys(ancestors) if x != name)
        return replace(event, process=replace(process, name=name, ancestors=above), run=run)

    def _is_another_flow(self, name: ProcessName, run: str, event: Observation) -> bool:
        """It fills a table of the process from other inputs, and so would end their lineage.

        The ID may then be a customer's, and not a run's.
        """
        flows, earlier = _flows(event), self._read.setdefault(run, set())
        earlier.update(event.report.inputs)
        if not flows:
            return False
        # A run may name its inputs only when it starts, and its outputs only when it ends.
        if not any(flows.values()):
            flows = dict.fromkeys(flows, earlier | _inputs_at_start(name, run))
        if name not in self._inputs:
            self._inputs[name] = _stored_inputs(name, NOW)
        if new := set(filter(None, flows)).union(*flows.values()) - self._keys.keys():
            self._keys |= {x: x for x in new} | {x: y.dataset for x, y in stored_rows(new).items()}
        known, own = self._inputs[name], {}
        for output, read in flows.items():
            inputs, key = {self._keys[x] for x in read}, output and self._keys[output]
            before = known.get(key, set())
            if _are_alike(inputs, before):
                own[key] = inputs | before
            # A late event, or one that is read again, may fit the process as it was then.
            elif not _are_alike(inputs, _stored_inputs(name, event.moment).get(key)):
                return True
        known |= own
        return False
