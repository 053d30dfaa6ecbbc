"""Takes back what only the earlier versions of a script or a pipeline said.

A new version ends their lineage by itself. This unlists the datasets that only they named, and
restores those that only they dropped. The past stays as it was.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec
from django.db.models import Max

from catalog import facts
from catalog.access import ForbiddenError
from catalog.facts import Change, ChangeKind, DatasetName, Origin, ProcessName, TraitKey
from catalog.ingest.context import ImportContext
from catalog.ingest.reports import written_names
from catalog.ingest.withdrawn import last_moments, unclaimed
from catalog.models import Absence, Dataset, Mention, Observation, Process, Report, bulk, renames
from catalog.models.base import FOREVER
from catalog.models.evidence import decode_report


class Leftovers(NamedTuple):
    """The names of those that the caller may see."""

    unlisted: list[str]
    restored: list[str]


def take_back(
    context: ImportContext,
    names: Iterable[ProcessName],
    origin: Origin,
    is_read: Callable[[DatasetName], bool] = lambda _: False,
    is_written: Callable[[DatasetName], bool] = lambda _: False,
) -> Leftovers:
    """Call it once these processes have new versions, which may name more than they report.

    Each process takes its own turn at the write lock. What it records is dated back to its new
    version, so a mention that arrives meanwhile still counts.
    """
    processes = _rows_of(set(names))
    latest = last_moments("process", processes)
    unnamed, unwritten = _left_behind(latest)
    owners = unwritten | unnamed
    rows = Dataset.objects.filter(pk__in=bulk.among(owners)).select_related("source")
    found = {row.pk: row for row in rows if not is_written(row.identifier)}
    alone = unclaimed([x for x in found.keys() & unnamed if not is_read(found[x].identifier)])
    unlisted = {pk for pk in alone if found[pk].listed}
    restored = {
        pk
        for pk in found.keys() - alone
        if not found[pk].listed and _was_dropped_by(found[pk], owners[pk])
        if context.may_modify([found[pk].identifier])
    }
    done: set[int] = set()
    owned = defaultdict[int, set[int]](set)
    for pk in unlisted | restored:
        owned[max(owners[pk])].add(pk)
    for process, own in sorted(owned.items()):
        moment = latest[process]
        traits = tuple(
            facts.Trait(name, TraitKey.WITHDRAWN, msgspec.json.encode(moment))
            for name in sorted(found[pk].identifier for pk in own & unlisted)
        )
        changes = tuple(
            Change(ChangeKind.RESTORE, name)
            for name in sorted(found[pk].identifier for pk in own & restored)
        )
        owner, report = facts.Process(processes[process]), facts.Report(origin, changes=changes)
        with suppress(ForbiddenError):
            context.record([facts.Observation(moment, owner, report, traits=traits)])
            done |= own
    shown = context.access.visible_datasets(done)
    return Leftovers(*(sorted(found[pk].name for pk in x & shown) for x in (unlisted, restored)))


def _rows_of(names: set[ProcessName]) -> dict[int, ProcessName]:
    rows = Process.objects.filter(name__in=bulk.of(x.name for x in names))
    found = rows.values_list("pk", "workspace__name", "name")
    return {pk: name for pk, *parts in found if (name := ProcessName(*parts)) in names}


def _left_behind(latest: dict[int, int]) -> list[dict[int, set[int]]]:
    """By dataset, the processes that no longer name it, and those that no longer write it."""
    rows = Observation.objects.filter(process__in=bulk.among(latest))
    reports = rows.values_list("report", "process").annotate(Max("moment"))
    processes = {pk: process for pk, process, _ in reports}
    earlier = {pk for pk, process, moment in reports if moment < latest[process]}
    changed = {processes[pk] for pk in earlier}
    wanted = bulk.among(pk for pk, process in processes.items() if process in changed)
    said: dict[bool, set[tuple[bool, int, int]]] = {True: set(), False: set()}
    for pk, stored in Report.objects.filter(pk__in=wanted).values_list("pk", "body"):
        body = decode_report(stored)
        said[pk in earlier].update((False, x, processes[pk]) for x in body.datasets)
        said[pk in earlier].update((True, x, processes[pk]) for x in written_names(body.report))
    owners: list[dict[int, set[int]]] = [{}, {}]
    for writes, dataset, process in said[True] - said[False]:
        owners[writes].setdefault(dataset, set()).add(process)
    return owners


def _was_dropped_by(row: Dataset, processes: Collection[int]) -> bool:
    """Whether it is dropped now, and only withdrawn versions of these processes say so."""
    dataset = row.merged_into_id or row.pk
    absence = Absence.objects.filter(dataset=dataset, valid_to=FOREVER, moved_to=None).first()
    if absence is None:
        return False
    writes = Mention.objects.filter(dataset__in=renames.names_of(dataset), writes=True)
    since = Observation.objects.filter(
        report__in=writes.values("report"), moment__gte=absence.valid_from
    )
    return all(
        process in processes and run is None and decode_report(body).report.whole_file
        for process, run, body in since.values_list("process", "run", "report__body")
    )
