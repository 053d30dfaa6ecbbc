"""Loads the tags and stops that users and producers set, on datasets the caller may see."""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

import msgspec
from django.db.models.functions import Coalesce

from catalog.facts import TraitKey
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import Dataset, Trait, bulk, renames
from catalog.models.base import in_force
from catalog.models.moves import Trails
from catalog.models.tags import ColumnTag, TagStop
from catalog.questions.tags import words


class OwnTag(NamedTuple):
    tag: str
    dataset: int
    #: None for a whole table.
    column: str | None
    #: Set if it was added by hand.
    row: ColumnTag | None = None


class Stop(NamedTuple):
    dataset: int
    source: int
    row: TagStop


def _standing(field: str) -> Coalesce:
    return Coalesce(f"{field}__merged_into", field)


def _homes(datasets: Collection[int]) -> Callable[[int, int], dict[int, int]]:
    """Gives the names that have what one was given at some moment, each with since when.

    A table that is renamed takes it along, even if another then takes its name.
    """
    away = defaultdict(list)
    for rename in renames.of(datasets):
        away[rename.old].append(rename)

    def homes(dataset: int, made: int) -> dict[int, int]:
        taken = {x.new: max(made, x.since) for x in away[dataset] if x.takes(made)}
        return taken | {dataset: made}

    return homes


def _by_hand(lineage: Lineage) -> list[OwnTag]:
    """A tag follows its rows through a swap too. A stop does not, as that could hide them."""
    rows = list(ColumnTag.objects.annotate(standing=_standing("dataset")).order_by("pk"))
    if not rows:
        return []
    homes, removed = _homes({row.standing for row in rows}), _removed()
    starts = {row: homes(row.standing, row.created) for row in rows}
    names = {pk for found in starts.values() for pk in found}
    trails = Trails(names, min(row.created for row in rows), lineage.moment)
    found = []
    for row in rows:
        # A table that is swapped out and dropped, as on every night, leaves nothing to tag.
        moved = {lineage.current(pk) for pk in trails.holders(starts[row]) - starts[row].keys()}
        moved -= {
            pk for pk in lineage.dropped(moved) if not lineage.links([pk], Direction.DOWNSTREAM)
        }
        holders = _current(lineage, {*starts[row], *moved}, removed)
        found += [OwnTag(row.tag, pk, row.column, row) for pk in holders]
    return found


def _current(lineage: Lineage, names: Collection[int], removed: set[int]) -> list[int]:
    return sorted(set(map(lineage.current, names)) - removed)


def _removed() -> set[int]:
    return set(Dataset.objects.filter(removed_at__gt=0).values_list("pk", flat=True))


def _reported(lineage: Lineage, among: Collection[int] | None) -> list[OwnTag]:
    traits = Trait.objects.filter(in_force(lineage.moment), key=TraitKey.TAGS)
    if among is not None:
        traits = traits.filter(dataset__in=bulk.among(among))
    rows = list(traits.values_list("dataset", "document__body"))
    lineage.dropped({dataset for dataset, _ in rows})
    return [
        OwnTag(tag, dataset, reported["column"] or None)
        for dataset, body in rows
        # A rename has copied the traits to the new name.
        if lineage.current(dataset) == dataset
        for reported in msgspec.json.decode(body)
        if (tag := words.normal(reported["key"], reported["value"]))
    ]


def own_tags(lineage: Lineage, among: Collection[int] | None = None) -> list[OwnTag]:
    """The tags that are set directly, not inherited. Those added by hand come first."""
    found = _by_hand(lineage) + _reported(lineage, among)
    datasets = {own.dataset for own in found if among is None or own.dataset in among}
    visible = lineage.access.visible_datasets(datasets)
    return [own for own in found if own.dataset in visible]


def stops(lineage: Lineage) -> list[Stop]:
    rows = TagStop.objects.annotate(at=_standing("dataset"), after=_standing("source"))
    homes, removed = _homes({pk for x in rows for pk in (x.at, x.after)}), _removed()
    found = [
        Stop(dataset, source, x)
        for x in rows.order_by("pk")
        for dataset in _current(lineage, homes(x.at, x.created), removed)
        for source in _current(lineage, homes(x.after, x.created), removed)
    ]
    visible = lineage.access.visible_datasets({stop.dataset for stop in found})
    return [stop for stop in found if stop.dataset in visible]


def known_stops(lineage: Lineage, own: Collection[OwnTag]) -> list[Stop]:
    """A stop must not give away the name of a tag that only hidden columns carry."""
    known = {x.tag for x in own}
    return [x for x in stops(lineage) if lineage.access.is_admin or x.row.tag in known]
