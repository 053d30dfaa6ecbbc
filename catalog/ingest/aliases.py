"""Stores aliases between identifiers, and chooses the standing row of each group."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from catalog.models import Alias, Dataset, bulk
from catalog.models.base import new_uid
from catalog.models.search import note_changes

Links = dict[int, set[int]]
PART = Dataset.Role.PART.value
LINKS = (
    "SELECT first_id, second_id, '' FROM catalog_alias WHERE first_id IN {ids} AND NOT removed "
    "UNION SELECT first_id, second_id, '' FROM catalog_alias "
    "WHERE second_id IN {ids} AND NOT removed "
    "UNION SELECT id, follows_id, role FROM catalog_dataset WHERE id IN {ids} AND role IS NOT NULL "
    "UNION SELECT id, follows_id, role FROM catalog_dataset WHERE follows_id IN {ids}"
)


def add_reported(pairs: Iterable[tuple[int, int]]) -> set[int]:
    """Stores the aliases that are new. Returns the regrouped identifiers."""
    ends = {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}
    if not ends:
        return set()
    known = Alias.objects.filter(first__in=bulk.among({first for first, _ in ends}))
    new = sorted(ends - set(known.values_list("first", "second")))
    bulk.insert(Alias, "uid first_id second_id removed", [(new_uid(), *x, False) for x in new])
    return regroup_after_alias({end for pair in new for end in pair})


def regroup_after_alias(ends: Collection[int]) -> set[int]:
    """Regroups after an alias changed.

    A part first leaves its leader, or its new alias would be merged into that leader too.
    """
    if not ends:
        return set()
    names = alias_groups(ends).keys()
    parts = Dataset.objects.filter(pk__in=bulk.among(names), role=PART)
    left = dict(parts.values_list("pk", "follows"))
    bulk.update(Dataset, "follows_id role", dict.fromkeys(left, (None, None)))
    return regroup({*ends, *left.values()}) | left.keys()


def alias_groups(identifiers: Collection[int]) -> dict[int, int]:
    """Maps these identifiers and their aliases to the oldest of each group. Skips part links."""
    links, _ = _links_around(identifiers, through_parts=False)
    return _groups(links, sorted(links))


def parts_among(identifiers: Collection[int]) -> set[int]:
    """The identifiers that are a part under any of their names, as a merged path may be."""
    links, parts = _links_around(identifiers, through_parts=False)
    groups = _groups(links, links)
    with_part = {groups[pk] for pk in parts & groups.keys()}
    return {pk for pk in identifiers if groups[pk] in with_part}


def regroup(identifiers: Collection[int]) -> set[int]:
    """Merges or separates identifiers according to their aliases and leaders.

    Returns the identifiers whose standing row changed, with their old and new standing rows.
    """
    links, parts = _links_around(identifiers, through_parts=True)
    if parts:
        parts |= parts_among(links.keys() - parts)
    standing = _groups(links, sorted(links, key=lambda pk: (pk in parts, pk)))
    rows = Dataset.objects.filter(pk__in=bulk.among(standing)).values_list("pk", "merged_into")
    before = {pk: merged or pk for pk, merged in rows} if standing else {}
    moved = {pk: now for pk, now in standing.items() if before[pk] != now}
    bulk.update(
        Dataset, "merged_into_id", {pk: (None if now == pk else now,) for pk, now in moved.items()}
    )
    note_changes(set(moved.values()))
    return {*moved, *moved.values(), *(before[pk] for pk in moved)}


def _groups(links: Mapping[int, set[int]], by_preference: Iterable[int]) -> dict[int, int]:
    standing: dict[int, int] = {}
    for first in by_preference:
        waiting = [first]
        while waiting:
            member = waiting.pop()
            if member not in standing:
                standing[member] = first
                waiting.extend(links[member])
    return standing


def _links_around(identifiers: Collection[int], *, through_parts: bool) -> tuple[Links, set[int]]:
    links: Links = defaultdict(set, {pk: set() for pk in identifiers})
    frontier, parts = set(identifiers), set[int]()
    while frontier:
        seen = set(links)
        for first, second, role in bulk.fetch(LINKS, ids=bulk.numbers(frontier)):
            if role == PART:
                parts.add(first)
            if role != PART or through_parts:
                links[first].add(second)
                links[second].add(first)
        frontier = links.keys() - seen
    return links, parts
