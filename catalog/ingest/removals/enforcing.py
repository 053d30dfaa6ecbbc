"""Brings the evidence in line with the removals that are in force."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef

from catalog.facts import Origin
from catalog.ingest.removals import archive, marks
from catalog.ingest.removals.cutting import without
from catalog.ingest.removals.scope import is_news, observations, scope_of
from catalog.ingest.reports import written_names
from catalog.models import AuditEntry, Dataset, Observation, Process, Script, bulk
from catalog.models.base import now
from catalog.models.removals import Removal

State = Removal.State

# The new observations' processes and their jobs, scripts that were read again, and a removed
# dataset that has been named again or joined to a live one.
CONCERNS = """
WITH RECURSIVE family(id) AS (
    SELECT process_id FROM catalog_observation WHERE id > {checked}
    UNION SELECT p.parent_id FROM family f CROSS JOIN catalog_process p WHERE p.id = f.id
)
SELECT EXISTS (SELECT 1 FROM family f CROSS JOIN catalog_removedprocess r WHERE r.process_id = f.id)
OR EXISTS (SELECT 1 FROM family f CROSS JOIN catalog_removedobservation r WHERE r.process_id = f.id)
OR EXISTS (SELECT 1 FROM catalog_removedobservation WHERE script_id IN {scripts})
OR EXISTS (SELECT 1 FROM catalog_removedrow WHERE script_id IN {scripts})
OR EXISTS (
    SELECT 1 FROM catalog_dataset r WHERE r.removed_at IS NOT NULL AND (
        EXISTS (SELECT 1 FROM catalog_mention m WHERE m.dataset_id = r.id)
        OR EXISTS (
            SELECT 1 FROM catalog_dataset d
            WHERE (d.id = r.merged_into_id OR d.merged_into_id = r.id) AND d.removed_at IS NULL
        )
    )
)
"""


class Changed(NamedTuple):
    #: The datasets whose listing may have changed.
    relisted: set[int]
    #: Those of a removal that has begun or ended. SQL that names them may now read differently.
    restated: set[int]


def enforce(
    scripts: Collection[int] = (), events: Collection[int] = (), undone: Removal | None = None
) -> Changed:
    """`scripts` and `events` have just been replaced by a new reading."""
    in_force = Removal.objects.filter(state=State.IN_FORCE).order_by("pk")
    last, checked = in_force.values_list("pk", "checked").last() or (0, 0)
    if checked and not (undone or events or _may_concern_one(checked, scripts)):
        _note_checked(last)
        return Changed(set(), set())
    active = list(in_force)
    # Only the newest has been kept up to date. One that was just made has seen nothing.
    newest = max((x.checked for x in active), default=0)
    after = {x.pk: x.checked and newest for x in active}
    archive.forget(scripts, events)
    moved, relisted = archive.Archive(), set[int]()
    has_turned = bool(undone) or not checked
    ended = [undone] if undone else []
    freed = scope_of(undone).datasets if undone else frozenset()
    while True:
        for removal in ended:
            moved.put_back(removal)
        due = active if ended or not checked else _with_new_evidence(active, checked)
        ended = [x for x in due if not _apply(x, moved, 0 if ended else after[x.pk])]
        if not ended:
            subjects = (pk for x in due for pk in scope_of(x).datasets)
            relisted |= marks.mark_datasets({*moved.datasets, *subjects}, freed)
            ended = _with_live_subject(active)
        if not ended:
            break
        has_turned, active = True, [x for x in active if x not in ended]
        for removal in ended:
            _lapse(removal)
    marks.mark_processes(moved.processes.union(*(scope_of(x).processes for x in due)))
    _note_checked(*(x.pk for x in active))
    return Changed(
        relisted | moved.derive() | moved.datasets, moved.datasets if has_turned else set()
    )


def _note_checked(*removals: int) -> None:
    newest = Observation.objects.aggregate(last=Max("pk"))["last"] or -1
    Removal.objects.filter(pk__in=bulk.among(removals)).update(checked=newest)


def _may_concern_one(checked: int, scripts: Collection[int]) -> bool:
    """Most batches concern no removal. One query shows that, and loads none."""
    rows = bulk.fetch(CONCERNS, checked=checked, scripts=bulk.numbers(scripts))
    return bool(rows[0][0])


def _with_new_evidence(active: list[Removal], checked: int) -> list[Removal]:
    rows = Observation.objects.filter(pk__gt=checked)
    sources = set(rows.values_list("process", "script"))
    processes, scripts = {x[0] for x in sources}, {x[1] for x in sources}
    scopes = {x: scope_of(x) for x in active}
    subjects = bulk.among({pk for scope in scopes.values() for pk in scope.datasets})
    naming = rows.filter(report__mentions__dataset__in=subjects)
    named = set(naming.values_list("report__mentions__dataset", flat=True))
    return [
        removal
        for removal, scope in scopes.items()
        if scope.processes & processes or scope.scripts & scripts or scope.datasets & named
    ]


def _apply(removal: Removal, moved: archive.Archive, after: int) -> bool:
    """Returns False, and changes nothing, if its subject has been reported since."""
    scope = scope_of(removal)
    rows = observations(scope.datasets, scope.processes, scope.scripts, after)
    stated = archive.reports_of(rows)
    later = Script.objects.filter(pk__in=bulk.among({x.script_id or 0 for x in rows}))
    files = set(later.filter(pk__gt=scope.last_script, process=None).values_list("pk", flat=True))
    news = {x for x in rows if is_news(x, removal, scope, files)}
    for body in (stated[pk].body for pk in {x.report_id for x in news}):
        if removal.dataset_id and not scope.datasets.isdisjoint(body.datasets):
            return False
        # A file's new version says all that it does, so its removed versions are not needed.
        report = body.report
        is_version = (
            report.whole_file or report.part or report.origin in (Origin.SQL, Origin.PIPELINE)
        )
        if removal.process_id and not is_version:
            return False
    stated = {x.report_id: stated[x.report_id] for x in rows if x not in news}
    rests = {}
    for pk, (_, process, body) in list(stated.items() if removal.dataset_id else ()):
        rest = without(body, scope.datasets)
        if process in scope.processes and not any(written_names(rest.report)):
            continue
        if scope.datasets.isdisjoint(body.datasets):
            del stated[pk]
        else:
            rests[pk] = rest
    rows = [x for x in rows if x not in news and x.report_id in stated]
    moved.set_aside(removal, rows, stated, rests)
    archive.set_aside_queries(removal, {x.script_id for x in rows if x.script_id}, scope.datasets)
    archive.set_aside_routines(removal, scope.processes if removal.process_id else ())
    return True


def _with_live_subject(active: list[Removal]) -> list[Removal]:
    """A dataset has been joined to one that is not removed, or a job has run a new task."""
    subjects = bulk.among(x.dataset_id for x in active if x.dataset_id)
    rows = Dataset.objects.filter(pk__in=subjects, removed_at=None)
    live = set(rows.values_list("pk", flat=True))
    families = {x: scope_of(x).processes for x in active if x.process_id}
    covered = bulk.among(set[int]().union(*families.values()))
    tasks = Process.objects.filter(parent__in=covered, removed=None).exclude(pk__in=covered)
    has_run = Exists(Observation.objects.filter(process=OuterRef("pk")).exclude(run=None))
    jobs = set(tasks.filter(has_run).values_list("parent", flat=True))
    return [x for x in active if x.dataset_id in live or not jobs.isdisjoint(families.get(x, ()))]


def _lapse(removal: Removal) -> None:
    Removal.objects.filter(pk=removal.pk).update(state=State.LAPSED, ended=now())
    detail = f"{removal.kind} {removal.name} in {removal.namespace} was reported again"
    AuditEntry.objects.create(action="restore", detail=detail)
