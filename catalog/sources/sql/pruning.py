"""What follows once files that are gone have been recorded as empty."""

from collections.abc import Collection

from catalog import facts
from catalog.access import Access
from catalog.facts import Origin, ProcessName
from catalog.ingest.context import importing
from catalog.ingest.processes import next_moment
from catalog.ingest.withdrawn import left_behind
from catalog.models import Process, bulk


def unlist_leftovers(files: Collection[str], workspace: str, access: Access) -> None:
    """Takes the datasets that only these files have named out of the catalog tree."""
    if not files:
        return
    rows = Process.objects.filter(workspace__name=workspace, name__in=bulk.of(files))
    name = ProcessName(workspace, min(files))
    with importing(access) as context, context.lock():
        moment = next_moment(name)
        if traits := left_behind(set(rows.values_list("pk", flat=True)), moment):
            report: facts.Report[facts.DatasetName] = facts.Report(Origin.SQL, whole_file=True)
            context.record([facts.Observation(moment, facts.Process(name), report, traits=traits)])
