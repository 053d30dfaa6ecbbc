"""Records that two identifiers are one dataset, and finds the row that stands for each."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q

from catalog.models import Alias, Dataset, bulk
from catalog.models.base import new_uid


def add_reported(pairs: Iterable[tuple[int, int]]) -> set[int]:
    """Stores the aliases that are new, and returns what `regroup` does."""
    ends = {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}
    if not ends:
        return set()
    known = Alias.objects.filter(first__in=bulk.among({first for first, _ in ends}))
    new = sorted(ends - set(known.values_list("first", "second")))
    bulk.insert(Alias, "uid first_id second_id removed", [(new_uid(), *x, False) for x in new])
    return regroup({end for pair in new for end in pair})


def regroup(identifiers: Collection[int]) -> set[int]:
    """Merges or parts identifiers as their aliases say.

    Returns those that another row now stands for, with the rows that did and do.
    """
    links = _links_around(identifiers)
    standing: dict[int, int] = {}
    for oldest in sorted(links):
        waiting = [oldest]
        while waiting:
            member = waiting.pop()
            if member not in standing:
                standing[member] = oldest
                waiting.extend(links[member])
    rows = Dataset.objects.filter(pk__in=bulk.among(standing)).values_list("pk", "merged_into")
    before = {pk: merged or pk for pk, merged in rows} if standing else {}
    moved = {pk: now for pk, now in standing.items() if before[pk] != now}
    bulk.update(
        Dataset, "merged_into_id", {pk: (None if now == pk else now,) for pk, now in moved.items()}
    )
    return {*moved, *moved.values(), *(before[pk] for pk in moved)}


def _links_around(identifiers: Collection[int]) -> dict[int, set[int]]:
    links: dict[int, set[int]] = defaultdict(set, {pk: set() for pk in identifiers})
    frontier = set(identifiers)
    while frontier:
        seen, wanted = set(links), bulk.among(frontier)
        rows = Alias.objects.filter(Q(first__in=wanted) | Q(second__in=wanted), removed=False)
        for first, second in rows.values_list("first", "second"):
            links[first].add(second)
            links[second].add(first)
        frontier = links.keys() - seen
    return links
