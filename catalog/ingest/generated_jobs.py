"""Gives the runs of a job whose name holds a UUID or a time to one process.

The name alone decides. `derive.folded` keeps the lineage of unrelated runs apart.
"""

from django.conf import settings
from msgspec.structs import replace

from catalog.facts import Observation, ProcessName
from catalog.models import Process, Run, bulk
from catalog.models.processes import REPORTED_NAME
from catalog.readers.generated_names import lasting_job_name
from catalog.readers.openlineage.job_names import TRINO_QUERY_ID

RAN_UNFOLDED = (
    "SELECT 1 FROM catalog_workspace w CROSS JOIN catalog_process p "
    "WHERE w.name = {workspace} AND p.workspace_id = w.id AND p.name = {name} "
    "AND (EXISTS (SELECT 1 FROM catalog_run r WHERE r.process_id = p.id) "
    "OR EXISTS (SELECT 1 FROM catalog_process t WHERE t.parent_id = p.id))"
)


def lasting(name: ProcessName) -> ProcessName:
    text = lasting_job_name(name.name)
    if text == name.name or not settings.FOLD_GENERATED_NAMES or TRINO_QUERY_ID.search(name.name):
        return name
    return ProcessName(name.workspace, text)


def reported_name(run: Run, process: Process) -> str | None:
    """The name of its job in its events, if that was folded."""
    name: str | None = run.detail(REPORTED_NAME)
    return None if name == process.name else name


def _folded(name: ProcessName) -> ProcessName:
    """A job that has run under its whole name keeps it, and so its lineage and its ID."""
    found = lasting(name)
    if found is name or bulk.fetch(RAN_UNFOLDED, workspace=name.workspace, name=name.name):
        return name
    return found


def folded(event: Observation) -> Observation:
    process, run, report = event.process, event.run, event.report
    if run is None or run.stand_in:
        return event
    given = [process.name, *process.ancestors]
    if (names := list(map(_folded, given))) == given:
        return event
    name, *ancestors = names
    if name != process.name:
        # If its sender is refused the folded process later on, the earlier events follow the rest.
        details = run.details | {REPORTED_NAME: process.name.name}
        run = replace(run, stand_in=name.name, details=details)
        report = replace(report, folded=True)
    above = tuple(x for x in dict.fromkeys(ancestors) if x != name)
    process = replace(process, name=name, ancestors=above)
    return replace(event, process=process, run=run, report=report)
