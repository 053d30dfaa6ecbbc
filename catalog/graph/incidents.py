"""Finds the failures that still matter, and when processes last succeeded."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from django.db.models import (
    Case,
    Exists,
    F,
    Max,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce

from catalog.facts import MICROSECOND, RunState
from catalog.graph.lineage import Lineage
from catalog.models import Mention, Observation, Process, Run, bulk
from catalog.models.base import BEGINNING, FOREVER
from catalog.models.processes import HAS_FAILED, REPORTED_NAME

#: How long after a process is mended its failure is still followed.
FOLLOWED_FOR = timedelta(days=7) // MICROSECOND
#: How long a folded job's failure stays while only runs on other datasets succeed.
UNMENDED_FOR = timedelta(days=35) // MICROSECOND


class Incident(NamedTuple):
    run: Run
    #: The end of the success that followed, if one has.
    until: int
    #: It has succeeded more than once since.
    is_past: bool = False

    @property
    def is_open(self) -> bool:
        return self.until == FOREVER


def _ended(lineage: Lineage) -> QuerySet[Run]:
    """A process's actions count only where no whole run of it is reported."""
    whole = Run.objects.filter(process=OuterRef("process"), action=None)
    return Run.objects.filter(
        Q(action=None) | ~Exists(whole), ended__lte=lineage.moment, process__removed=None
    )


def incidents(
    lineage: Lineage, processes: Collection[int] | None, *, with_past: bool = False
) -> list[Incident]:
    """Oldest first: each process's last failure, unless it has succeeded twice since.

    `with_past` adds those too, until the process has long been running well.
    """
    failed = _ended(lineage).filter(HAS_FAILED)
    if processes is not None:
        failed = failed.filter(process__in=bulk.among(processes))
    later = _ended(lineage).filter(process=OuterRef("process"), started__gt=OuterRef("started"))
    ends = later.order_by("started").values("ended")
    is_lately = Q(last_end__lte=F("next_end") + FOLLOWED_FOR) if with_past else Q()
    is_last = ~Exists(later.filter(HAS_FAILED)) & (Q(second_end=None) | is_lately)
    rows = (
        failed.annotate(next_end=Subquery(ends[:1]), second_end=Subquery(ends[1:2]))
        .alias(last_end=Subquery(ends.reverse()[:1]))
        .annotate(is_unmended=Case(When(_is_unmended(lineage), then=True), default=False))
        .filter(is_last | Q(is_unmended=True))
        .select_related("process")
        .order_by("ended", "key")
    )
    last: dict[int, Incident] = {}
    for x in rows:
        if x.is_unmended:
            last[x.process_id] = Incident(x, FOREVER)
        elif x.process_id not in last or x.next_end is None:
            last[x.process_id] = Incident(x, x.next_end or FOREVER, bool(x.second_end))
    visible = lineage.access.visible_processes(last)
    found = [incident for pk, incident in last.items() if pk in visible]
    mended = _mended_jobs(lineage, [x.run for x in found if x.is_open])
    return [x for x in found if x.run.pk not in mended]


def _is_unmended(lineage: Lineage) -> Q:
    """Later runs of a folded job may be another's, unless they touch each dataset that it did."""
    later = Observation.objects.filter(
        report__mentions__dataset=OuterRef("dataset"),
        process=OuterRef("process"),
        run__started__gt=OuterRef(OuterRef("started")),
        run__state=RunState.SUCCEEDED,
        run__ended__lte=lineage.moment,
    )
    left = Mention.objects.filter(~Exists(later), report__observations__run=OuterRef("pk"))
    is_recent = Q(last_end__lte=F("ended") + UNMENDED_FOR)
    return Q(is_recent, Exists(left), details__has_key=REPORTED_NAME)


def failed_steps(parents: Collection[str]) -> QuerySet[Run]:
    """The failed steps of the runs with these keys that no retry made good, earliest first."""
    retries = Run.objects.annotate(step=Coalesce("action", Value(""), output_field=TextField()))
    retried = retries.filter(
        parent_key=OuterRef("parent_key"),
        process=OuterRef("process"),
        step=OuterRef("step"),
        state=RunState.SUCCEEDED,
        started__gt=OuterRef("started"),
    )
    failed = retries.filter(HAS_FAILED, ~Exists(retried), parent_key__in=bulk.of(parents))
    return failed.select_related("process").order_by("started", "key")


def _mended_jobs(lineage: Lineage, jobs: Collection[Run]) -> set[int]:
    """The failed runs of jobs whose failed and skipped tasks have all been run again since.

    An orchestrator often reruns tasks without reporting a new run of their job.
    """
    keys = bulk.of(job.key for job in jobs)
    steps = _ended(lineage).filter(HAS_FAILED, action=None, parent_key__in=keys)
    failed: dict[str, list[Run]] = defaultdict(list)
    for step in steps.select_related("process") if jobs else ():
        failed[step.parent_key or ""].append(step)
    if not failed:
        return set()
    good = last_successes(lineage, {x.process_id for own in failed.values() for x in own})
    writers = {x.process for x in lineage.links_of_processes({job.process_id for job in jobs})}

    def is_mended(job: Run, own: list[Run]) -> bool:
        again = [good.get(x.process_id, (BEGINNING, BEGINNING)) for x in own]
        return (
            job.process_id not in writers
            # Anyone can name a run that is yet to come as a parent, but not its job.
            and any(x.process.parent_id == job.process_id for x in own)
            and all(start > x.started for x, (start, _) in zip(own, again, strict=True))
            and any(end > (job.ended or FOREVER) for _, end in again)
            and not skipped_tasks(lineage, job)
        )

    return {job.pk for job in jobs if is_mended(job, failed[job.key])}


def last_successes(lineage: Lineage, processes: Collection[int]) -> dict[int, tuple[int, int]]:
    """When each began and ended."""
    rows = _ended(lineage).filter(process__in=bulk.among(processes), state=RunState.SUCCEEDED)
    found = rows.values_list("process").annotate(start=Max("started"), end=Max("ended"))
    return {pk: (start, end) for pk, start, end in found}


def skipped_tasks(lineage: Lineage, job: Run) -> set[int]:
    """The tasks that ran in the job's last good run, and not in this failed one or since."""
    good = Run.objects.filter(process=job.process_id, state=RunState.SUCCEEDED, action=None)
    before = good.filter(started__lt=job.started).order_by("-started").values("key")[:1]
    since = Run.objects.filter(
        process=OuterRef("pk"), started__gte=job.started, started__lte=lineage.moment
    )
    tasks = Process.objects.filter(
        parent=job.process_id, runs__parent_key=Subquery(before), removed=None
    )
    return set(tasks.exclude(Exists(since)).values_list("pk", flat=True))
