"""Marks the datasets and processes of which removals have left no evidence."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q

from catalog.models import Dataset, Mention, Observation, Process, bulk
from catalog.models.base import now
from catalog.models.removals import RemovedMention, RemovedProcess


def mark_datasets(candidates: Collection[int], freed: Collection[int]) -> set[int]:
    """Also unmarks those that have evidence again. Returns the identifiers that changed.

    `freed` are no longer removed themselves, and may never have had evidence.
    """
    wanted = Q(removed_at__gt=0) | Q(pk__in=bulk.among(candidates))
    rows = Dataset.objects.filter(wanted).values_list("pk", "merged_into")
    standing = bulk.among({merged or pk for pk, merged in rows})
    members = Dataset.objects.filter(Q(pk__in=standing) | Q(merged_into__in=standing))
    members = members.annotate(is_named=Exists(Mention.objects.filter(dataset=OuterRef("pk"))))
    found = list(members.values_list("pk", "merged_into", "removed_at", "is_named"))
    live = {merged or pk for pk, merged, _, is_named in found if is_named}
    if freed and not RemovedMention.objects.filter(dataset__in=bulk.among(freed)).exists():
        live.update(merged or pk for pk, merged, *_ in found if pk in freed)
    changed = {
        pk: (None if at else now(),)
        for pk, merged, at, _ in found
        if bool(at) == ((merged or pk) in live)
    }
    bulk.update(Dataset, "removed_at", changed)
    return set(changed)


def mark_processes(candidates: Collection[int]) -> None:
    """A job that only its tasks have named goes and comes back with them."""
    marked = set(RemovedProcess.objects.values_list("process", flat=True))
    parents: dict[int, int | None] = {}
    waiting = {*marked, *candidates}
    while waiting:
        rows = Process.objects.filter(pk__in=bulk.among(waiting))
        parents.update(rows.values_list("pk", "parent"))
        waiting = {pk for pk in parents.values() if pk} - parents.keys() - waiting
    ids = bulk.among(parents)
    is_observed = Exists(Observation.objects.filter(process=OuterRef("pk")))
    has_other_task = Exists(Process.objects.filter(parent=OuterRef("pk")).exclude(pk__in=ids))
    rows = Process.objects.filter(is_observed | has_other_task, pk__in=ids)
    live = set(rows.values_list("pk", flat=True))
    while above := {job for pk in live if (job := parents.get(pk))} - live:
        live |= above
    bulk.delete(RemovedProcess, marked & live, "process_id")
    bulk.insert(RemovedProcess, "process_id", [(pk,) for pk in parents.keys() - live - marked])
