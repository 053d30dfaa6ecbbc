"""Finds the scripts that would be read differently today, as the catalog has changed since."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from django.db.models import Max

from catalog.facts import Origin, TraitKey
from catalog.ingest.scripts.needs import NEEDED_TRAITS
from catalog.ingest.scripts.receipts import Receipt
from catalog.models import bulk
from catalog.models.base import now
from catalog.models.scripts import RoutineVersion
from catalog.readers.names import lookup_of

ABSENT, STATED = "absent", "stated"
#: What a reader of a table depends on. A writer depends on all.
SEEN = frozenset({*NEEDED_TRAITS, ABSENT})
_NAMED = "SELECT k.value, d.id, coalesce(d.merged_into_id, d.id) FROM {lookups} k CROSS JOIN "
_DATASETS = (
    f"{_NAMED} catalog_dataset d WHERE d.lookup = k.value "
    f"UNION ALL {_NAMED} catalog_dataset d WHERE d.ending = k.value"
)
_SPANS = f"""
SELECT dataset_id, key, document_id, valid_from, valid_to, id FROM catalog_trait
WHERE dataset_id IN {{datasets}} AND valid_to > {{since}}
UNION ALL SELECT dataset_id, '{ABSENT}', 0, valid_from, valid_to, 0 FROM catalog_absence
WHERE dataset_id IN {{datasets}} AND valid_to > {{since}}
UNION ALL SELECT target_id, '{STATED}', id, valid_from, valid_to, 0 FROM catalog_statement
WHERE target_id IN {{datasets}} AND valid_to > {{since}} AND origin = '{Origin.SQL.value}'
"""


class _Span(NamedTuple):
    """Something that held of a dataset for a time."""

    key: str
    value: int
    start: int
    end: int
    #: The row number, if it is a trait.
    trait: int


def _state(spans: Iterable[_Span], moment: int) -> set[tuple[str, int]]:
    return {(x.key, x.value) for x in spans if x.start <= moment < x.end}


def lookups_of(receipt: Receipt) -> set[str]:
    return {*map(lookup_of, receipt.datasets), *(x.removesuffix("?") for x in receipt.needs)}


class CatalogSince:
    """What has held of the tables that these scripts name, since the first of them was recorded."""

    def __init__(self, receipts: Collection[Receipt]) -> None:
        self._now = now()
        self._newest: dict[str, int] = defaultdict(int)
        self._spans: dict[str, list[_Span]] = defaultdict(list)
        lookups = {x for receipt in receipts for x in (*lookups_of(receipt), *receipt.routines)}
        names = defaultdict(set)
        for lookup, row, standing in bulk.fetch(_DATASETS, lookups=bulk.texts(lookups)):
            self._newest[lookup] = max(self._newest[lookup], row)
            names[standing].add(lookup)
        since = min((x.moment for x in receipts), default=0)
        for dataset, *span in bulk.fetch(_SPANS, datasets=bulk.numbers(names), since=since):
            for lookup in names[dataset]:
                self._spans[lookup].append(_Span(*span))
        routines = RoutineVersion.objects.filter(word__in=bulk.of(x for x in lookups if "(" in x))
        self._routines = dict(routines.values_list("word").annotate(Max("moment")))

    def new_columns(self, receipt: Receipt) -> Iterator[tuple[str, int]]:
        """The tables that it only reads and whose columns have been replaced, each with when."""
        for lookup in lookups_of(receipt).difference(map(lookup_of, receipt.written)):
            spans = [x for x in self._spans[lookup] if x.key == TraitKey.SCHEMA]
            if len(spans) > 1:
                then, today = _state(spans, receipt.moment), _state(spans, self._now)
                if then and today and then != today:
                    yield lookup, max(x.start for x in spans if x.start <= self._now)

    def has_changed(self, receipt: Receipt) -> bool:
        """Whether anything is new that it depends on, or that running it again would undo."""
        lookups, written = lookups_of(receipt), set(map(lookup_of, receipt.written))
        if any(self._routines.get(x, 0) > receipt.until for x in (*lookups, *receipt.routines)):
            return True
        return any(self._differs(receipt, x, is_written=x in written) for x in lookups)

    def _differs(self, receipt: Receipt, lookup: str, *, is_written: bool) -> bool:
        spans = [x for x in self._spans[lookup] if is_written or x.key in SEEN]
        is_backdated = any(
            x.trait > receipt.newest.trait and x.start <= receipt.moment for x in spans
        )
        if is_backdated or self._newest[lookup] > receipt.newest.dataset:
            return True
        then = receipt.until if is_written else receipt.moment
        return _state(spans, then) != _state(spans, self._now)


def with_old_columns(receipts: Mapping[str, Receipt]) -> set[str]:
    """The scripts that read a table to which something else has since given other columns."""
    if not receipts:
        return set()
    made = defaultdict(list)
    for receipt in receipts.values():
        for name in {name for name, key in receipt.said if key is TraitKey.SCHEMA}:
            made[lookup_of(name)].append(receipt.moment)
    # A script that runs between two that make one table is meant to see the first one's columns.
    remade = {lookup: max(moments) for lookup, moments in made.items() if len(moments) > 1}
    since = CatalogSince(receipts.values())
    return {
        name
        for name, receipt in receipts.items()
        if any(at > remade.get(lookup, 0) for lookup, at in since.new_columns(receipt))
    }
