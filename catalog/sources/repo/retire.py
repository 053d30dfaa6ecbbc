"""Drops the datasets that have left a repository, unless something else knows of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from catalog.access import ForbiddenError
from catalog.facts import (
    Change,
    ChangeKind,
    DatasetName,
    Observation,
    Origin,
    Process,
    ProcessName,
    ProcessType,
    Report,
)
from catalog.ingest.context import ImportContext
from catalog.ingest.processes import next_moment
from catalog.ingest.scripts.receipts import Receipt
from catalog.models import Mention, bulk
from catalog.names.entries import Entries
from catalog.names.provenance import RETIRER, provenance_of, uses_of
from catalog.readers.openlineage.events import definition_of
from catalog.readers.scripts.batches import in_slices


def retirer(workspace: str) -> Process:
    return Process(ProcessName(workspace, RETIRER), {"type": ProcessType.DEFINITION})


def retire_datasets(
    context: ImportContext,
    workspace: str,
    before: Mapping[str, Receipt],
    after: Mapping[str, Receipt],
) -> None:
    """A dataset that was dropped as unused comes back when a script names it again."""
    named_before, named = ({y for x in of.values() for y in x.datasets} for of in (before, after))
    written = {name for x in after.values() for name in x.written}
    unmade = {name for x in before.values() for name in x.created} - named
    unused, new = named_before - named, named - named_before - written if before else named
    entries, process = Entries(context.access), retirer(workspace)
    entries.load(unused | new)
    own = {ProcessName(workspace, name) for name in (*before, *after, RETIRER)}
    own.update(y for x in before.values() for y in x.processes if y.workspace == workspace)
    _end_definitions(context, entries, own, before, after)
    dropped = list(unclaimed(entries, unused, unmade, own))
    changes = [
        *(Change(ChangeKind.DROP, x) for x in dropped),
        *(Change(ChangeKind.DECLARE, x) for x in _retired_by(process.name, entries, new)),
    ]
    for some in in_slices(changes):
        _record_allowed(context, process, some)


def _record_allowed(
    context: ImportContext, process: Process, changes: Iterable[Change[DatasetName]]
) -> None:
    moment, allowed = next_moment(process.name), []
    for change in changes:
        with suppress(ForbiddenError):
            context.vet(Observation(moment, process, Report(Origin.SQL, changes=(change,))))
            allowed.append(change)
    if allowed:
        context.record([Observation(moment, process, Report(Origin.SQL, changes=tuple(allowed)))])


def _end_definitions(
    context: ImportContext,
    entries: Entries,
    own: Collection[ProcessName],
    before: Mapping[str, Receipt],
    after: Mapping[str, Receipt],
) -> None:
    """A view's lineage has a process of its own, which would outlive the view's file."""
    known, kept = ({y for x in of.values() for y in x.processes} for of in (before, after))
    left = known - kept
    views = {y for x in before.values() for y in x.created if definition_of(y).name in left}
    entries.load(views)
    nothing: Report[DatasetName] = Report(Origin.SQL, exact=True, whole_file=True)
    ends = []
    for process in map(definition_of, unclaimed(entries, views, views, own)):
        with suppress(ForbiddenError):
            ends.append(context.vet(Observation(next_moment(process.name), process, nothing)))
    for some in in_slices(ends):
        context.record(some)


def unclaimed(
    entries: Entries,
    left: Collection[DatasetName],
    unmade: Collection[DatasetName],
    own: Collection[ProcessName],
) -> Iterator[DatasetName]:
    """Others may read a table whose definition is gone. That is what they need to be told."""
    listed = {name: x for name in sorted(left) if (x := entries.get(name)) and x.is_listed}
    provenance = provenance_of([entry.row for entry in listed.values()])
    for name, entry in listed.items():
        others = [x for x in uses_of(entry.row, is_listed=True) if x.process not in own]
        is_claimed = any(use.writes or name not in unmade for use in others)
        if not (is_claimed or provenance[entry.row].is_reported):
            yield name


def _retired_by(
    owner: ProcessName, entries: Entries, named: Collection[DatasetName]
) -> list[DatasetName]:
    dropped = {x.row: x.name for x in map(entries.get, named) if x and not x.is_listed}
    rows = Mention.objects.filter(
        dataset__in=bulk.among(dropped),
        process__name=owner.name,
        process__workspace__name=owner.workspace,
    )
    return sorted({dropped[row] for row in rows.values_list("dataset", flat=True)})
