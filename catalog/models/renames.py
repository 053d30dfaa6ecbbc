"""Renames, for what users attach to a name and expect to stay with its table."""

from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from django.db.models import Q, QuerySet

from catalog.models import bulk, moves
from catalog.models.base import FOREVER
from catalog.models.catalog import Dataset
from catalog.models.evidence import Mention, Observation
from catalog.models.lineage import Absence
from catalog.models.users import Grant


class Rename(NamedTuple):
    """For a time, the old name led to the new one: by one rename, or by several in a row."""

    old: int
    new: int
    since: int
    #: When another table took the old name, or this one was renamed again.
    until: int

    def takes(self, made: int | None) -> bool:
        """Whether it takes along what the old name was given then. None is an unknown time."""
        return self.until == FOREVER if made is None else made < self.until


def _renames(rows: QuerySet[Absence]) -> list[Rename]:
    fields = "dataset", "moved_to", "valid_from", "valid_to"
    return list(map(Rename._make, rows.order_by("-valid_from", "-pk").values_list(*fields)))


def of(datasets: Collection[int]) -> list[Rename]:
    """The renames away from these names, the latest first."""
    return _renames(Absence.objects.filter(dataset__in=bulk.among(datasets), moved_to__gt=0))


def to(dataset: int) -> list[Rename]:
    """The renames to this name, the latest first, and of one moment the nearest name first."""
    found = _renames(Absence.objects.filter(moved_to=dataset))
    left = {(x.old, x.until) for x in of([x.old for x in found])} if len(found) > 1 else set()
    # A name that led elsewhere just before was given up earlier in the chain.
    return sorted(found, key=lambda x: (-x.since, (x.old, x.since) in left))


def refilled(dataset: int) -> list[Rename]:
    """The renames from or to this name as if the old one was taken at once, the latest first.

    Those of which that is true leave no absence, so `of` and `to` lack them.
    """
    found = sorted(x for x in moves.of([dataset]) if not x.is_swap and dataset in (x.old, x.new))
    return [Rename(x.old, x.new, x.at[0], x.at[0]) for x in reversed(found)]


def past_of(dataset: int) -> list[Rename]:
    """As `to`, for what a table shows of its past. Grants follow only those of `to`."""
    return to(dataset) or [x for x in refilled(dataset) if x.new == dataset]


def _made_its_name(rename: Rename, *, trusts_times: bool = False) -> bool:
    """Whether the new name had no past. A table that is renamed over another joins that one.

    A sender without SUPER chooses its event times, so its report must also have come first.
    """
    mentions = Mention.objects.filter(dataset__in=names_of(rename.new))
    seen = Observation.objects.filter(report__in=mentions.values("report"))
    both = seen.filter(report__mentions__dataset__in=names_of(rename.old), moment__lte=rename.since)
    cause = both.select_related("process").order_by("-moment", "pk").first()
    if cause is None:
        return False
    own = Q(run=cause.run_id) if cause.run_id else Q(pk=cause.pk)
    # A script's views are observations of their own.
    others = seen.exclude(own | Q(script=cause.script_id) if cause.script_id else own)
    if others.filter(moment__lte=rename.since).exclude(report=cause.report_id).exists():
        return False
    if trusts_times or cause.process.trait("sender") is None:
        return True
    return not mentions.filter(report__lt=cause.report_id, report__in=others.values("report"))


def names_of(dataset: int) -> QuerySet[Dataset]:
    return Dataset.objects.filter(Q(pk=dataset) | Q(merged_into=dataset))


def _steps(datasets: Collection[int]) -> list[Rename]:
    """The renames of these very names that grants follow. Each lasts until its name is taken."""
    steps: list[Rename] = []
    for x in sorted(of(datasets), key=lambda x: (x.old, x.since)):
        if steps and (steps[-1].old, steps[-1].until) == (x.old, x.since):
            steps[-1] = steps[-1]._replace(until=x.until)
        else:
            steps.append(x)
    # A nightly swap leaves a rename a night, each to a name that was used before or is dropped.
    firsts = {(x.old, x.new): x for x in reversed(steps)}.values()
    gone = Absence.objects.filter(
        dataset__in=bulk.among(x.new for x in firsts), valid_to=FOREVER, moved_to=None
    )
    dropped = set(gone.values_list("dataset", flat=True)) if firsts else set()
    shown = (x for x in firsts if x.until == FOREVER or x.new not in dropped)
    return [x for x in shown if _made_its_name(x) or is_return(x)]


def is_return(rename: Rename) -> bool:
    """Whether it gives a table back a name that it had, and that no other table has had since."""
    has_left = any((x.new, x.until) == (rename.old, rename.since) for x in of([rename.new]))
    return has_left and any(x.old == rename.new for x in origins(rename.old, trusts_times=False))


def with_new_names(granted: Collection[tuple[int, int | None]]) -> set[int]:
    """The datasets that these grants cover, each given as its standing row and its time."""
    found, level = set(granted), set(granted)
    while level:
        steps = _steps({pk for pk, _ in level})
        level = {(x.new, x.since) for x in steps for pk, at in level if x.old == pk and x.takes(at)}
        level -= found
        found |= level
    return {pk for pk, _ in found}


def grants_brought_to(dataset: int) -> list[int]:
    """The grants on other names that cover this dataset."""
    earlier, level = set[int](), {dataset}
    while level:
        level = {x.old for pk in level for x in to(pk)} - earlier
        earlier |= level
    return [
        pk
        for old in earlier
        for pk, created in Grant.objects.filter(
            level=Grant.Level.DATASET,
            object_id__in=names_of(old).exclude(role=Dataset.Role.PART).values("pk"),
        ).values_list("pk", "created")
        if dataset in with_new_names([(old, created)])
    ]


def granted_now(dataset: int) -> int:
    """The dataset under which a grant on this one is shown."""
    current = next((x.new for x in of([dataset]) if x.until == FOREVER), dataset)
    return current if current in with_new_names([(dataset, None)]) else dataset


def origins(dataset: int, *, trusts_times: bool = True) -> Iterator[Rename]:
    """The rename that made this name, if one did, then the one that made the name before."""
    until, leading_to = FOREVER, past_of if trusts_times else to
    while earlier := [x for x in leading_to(dataset) if x.since <= until]:
        first = min(earlier, key=lambda x: x.since)
        if not _made_its_name(first, trusts_times=trusts_times):
            return
        yield first
        dataset, until = first.old, first.since - 1


def name_at(dataset: int, moment: int) -> int:
    """The name that its table had then, if a later rename gave it this one."""
    later = list(takewhile(lambda x: moment < x.since, origins(dataset)))
    return later[-1].old if later else dataset
