"""Reads the intervals that a replay covers, and writes back those that differ."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar

import msgspec

from catalog.facts import Origin, TraitKey
from catalog.ingest.catalog_tree import LISTED_TRAITS
from catalog.ingest.derive.descriptions import Version
from catalog.ingest.derive.fold import DROPPED, Fold, Owner, may_clear, reads_of
from catalog.ingest.derive.folded import sources_of
from catalog.ingest.derive.history import History
from catalog.ingest.derive.steps import ReplayStep
from catalog.models import Absence, Edge, Statement, Trait, bulk
from catalog.models.base import FOREVER, NOW
from catalog.models.lineage import Claim, decode_claim

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
STATEMENT_FIELDS = "t.id, t.target_id, t.origin, t.process_id, t.valid_from, t.valid_to, t.body"


class Stored(NamedTuple, Generic[K, V]):
    pk: int
    dataset: int
    key: K
    start: int
    end: int
    value: V


def _in_force(rows: Iterable[Stored[K, V]], moment: int) -> dict[tuple[int, K], Stored[K, V]]:
    return {(row.dataset, row.key): row for row in rows if row.end > moment}


def _meets(stored: Iterable[Stored[K, V]], derived: History[K, V], moment: int) -> bool:
    reached = {(d, key): value for d, key, _, end, value in derived.intervals() if end == FOREVER}
    return reached == {place: row.value for place, row in _in_force(stored, moment).items()}


def _continued(
    stored: Iterable[Stored[K, V]], derived: History[K, V], until: int
) -> Iterator[tuple[int, K, int, int, V]]:
    """What holds at the end of a replay goes on for as long as it did before."""
    later = _in_force(stored, until) if until < NOW else {}
    for dataset, key, start, end, value in derived.intervals():
        yield dataset, key, start, later[dataset, key].end if later and end > NOW else end, value


class Difference(Generic[K, V]):
    def __init__(self, stored: list[Stored[K, V]], derived: History[K, V], until: int) -> None:
        unmatched = {(row.dataset, row.key, row.start): row for row in stored}
        self.new: list[tuple[int, K, int, int, V]] = []
        self.new_ends: dict[int, tuple[int]] = {}
        self.touched: set[tuple[int, K]] = set()
        for interval in _continued(stored, derived, until):
            dataset, key, start, end, value = interval
            row = unmatched.get((dataset, key, start))
            if row is None or row.value != value:
                self.new.append(interval)
            else:
                del unmatched[dataset, key, start]
                if row.end == end:
                    continue
                self.new_ends[row.pk] = (end,)
            self.touched.add((dataset, key))
        self.gone = [row.pk for row in unmatched.values()]
        self.touched.update((row.dataset, row.key) for row in unmatched.values())

    def apply_to(self, model: type[Statement | Edge | Trait | Absence], key: str = "id") -> None:
        """All but the new intervals."""
        bulk.delete(model, self.gone, key)
        bulk.update(model, "valid_to", self.new_ends, key)


def _covered(
    table: str, fields: str, where: str, since: Mapping[int, int], until: int, **arguments: object
) -> list[bulk.Row]:
    if not since:
        return []
    return bulk.fetch(
        f"SELECT {fields} FROM {{since}} s CROSS JOIN catalog_{table} t "
        f"WHERE {where} AND t.valid_to >= s.since AND t.valid_from <= {{until}}",
        since=bulk.moments(since),
        until=until,
        **arguments,
    )


def stored_traits(since: Mapping[int, int], until: int) -> list[Stored[TraitKey, Version]]:
    fields = "t.id, t.dataset_id, t.key, t.valid_from, t.valid_to, t.document_id, t.declared"
    rows = _covered("trait", fields, "t.dataset_id = s.id", since, until)
    return [
        Stored(pk, dataset, TraitKey(key), start, end, Version(document, bool(declared)))
        for pk, dataset, key, start, end, document, declared in rows
    ]


def stored_absences(
    since: Mapping[int, int], until: int, link: str = "dataset_id"
) -> list[Stored[None, int]]:
    fields = "t.id, t.dataset_id, t.valid_from, t.valid_to, t.moved_to_id"
    rows = _covered("absence", fields, f"t.{link} = s.id", since, until)
    return [
        Stored(pk, dataset, None, start, end, moved_to or DROPPED)
        for pk, dataset, start, end, moved_to in rows
    ]


def _stored_claims(
    since: Mapping[int, int], until: int, steps: Collection[ReplayStep], cleared: Collection[int]
) -> list[Stored[Owner, Claim]]:
    """Without those that last through the replay, and that no step of it can touch."""
    readers = {reads_of(dataset): moment for dataset, moment in since.items() if dataset < 0}
    active = {step.process for step in steps if not step.variant}
    among = {"active": bulk.numbers(active), "cleared": bulk.numbers(cleared)}
    # The sums keep the planner on the index that each query is written for.
    touched = "t.valid_from >= s.since OR t.valid_to + 0 <= {until} OR t.process_id + 0 IN {active}"
    if folded := [step for step in steps if step.process not in active]:
        among["folded"] = bulk.numbers({step.process for step in folded})
        among["read"] = bulk.numbers({pk for step in folded for pk in sources_of(step.variant)})
        touched += (
            " OR (t.process_id + 0 IN {folded} AND NOT EXISTS (SELECT 1 FROM catalog_edge e "
            "WHERE e.statement_id = t.id AND e.source_id NOT IN {read}))"
        )
    may_change = f"t.target_id = s.id AND ({touched} OR s.id IN {{cleared}})"
    only_reads = f"t.process_id = s.id AND t.target_id + 0 IS NULL AND ({touched})"
    rows = _covered("statement", STATEMENT_FIELDS, may_change, since, until, **among)
    rows += _covered("statement", STATEMENT_FIELDS, only_reads, readers, until, **among)
    return [
        Stored(
            pk,
            target or reads_of(process),
            Owner(Origin(origin), process, claim.variant),
            start,
            end,
            claim,
        )
        for pk, target, origin, process, start, end, body in rows
        for claim in [decode_claim(body)]
    ]


class Replayed:
    """The stored intervals of the datasets being replayed."""

    def __init__(self, since: Mapping[int, int], until: int, steps: Collection[ReplayStep]) -> None:
        self._since, self._until = since, until
        self._traits = stored_traits(since, until)
        self._absences = stored_absences(since, until)
        cleared = {row.dataset for row in self._absences}.union(*map(may_clear, steps))
        self._claims = _stored_claims(since, until, steps, cleared)

    def seed(self, fold: Fold) -> None:
        """Gives the fold the state just before each dataset's replay."""
        since = self._since
        for claim in self._claims:
            if claim.start < since[claim.dataset]:
                fold.set_claim(claim.dataset, claim.key, claim.start, claim.value)
        for trait in self._traits:
            if trait.start < since[trait.dataset]:
                fold.traits.set(trait.dataset, trait.key, trait.start, trait.value)
        for absence in self._absences:
            if absence.start < since[absence.dataset]:
                fold.set_absence(absence.dataset, absence.start, absence.value)

    def is_met_by(self, fold: Fold) -> bool:
        """Whether the fold has arrived at the state that is stored for the end of the replay."""
        until = self._until
        return (
            _meets(self._claims, fold.claims, until)
            and _meets(self._traits, fold.traits, until)
            and _meets(self._absences, fold.absences, until)
            and all(
                fold.absences.since(*place) == row.start
                for place, row in _in_force(self._absences, until).items()
            )
        )

    def save(self, fold: Fold) -> set[int]:
        """Returns the datasets whose listing may have changed."""
        _save_claims(Difference(self._claims, fold.claims, self._until))

        traits = Difference(self._traits, fold.traits, self._until)
        traits.apply_to(Trait)
        bulk.insert(
            Trait,
            "dataset_id key valid_from valid_to document_id declared",
            [(d, key.value, start, end, *version) for d, key, start, end, version in traits.new],
        )
        absences = Difference(self._absences, fold.absences, self._until)
        absences.apply_to(Absence)
        bulk.insert(
            Absence,
            "dataset_id valid_from valid_to moved_to_id",
            [(d, start, end, moved_to or None) for d, _, start, end, moved_to in absences.new],
        )
        described = {dataset for dataset, key in traits.touched if key in LISTED_TRAITS}
        return described | {dataset for dataset, _ in absences.touched}


def _save_claims(claims: Difference[Owner, Claim]) -> None:
    claims.apply_to(Statement)
    claims.apply_to(Edge, key="statement_id")
    shared = "target_id process_id valid_from valid_to"
    heads = [
        (dataset if dataset > 0 else None, owner.process, start, end)
        for dataset, owner, start, end, _ in claims.new
    ]
    encode = msgspec.msgpack.encode
    ids = bulk.insert_numbered(
        Statement,
        f"{shared} origin stale has_gaps body",
        [
            (*head, owner.origin.value, c.stale_since is not None, bool(c.gaps), encode(c))
            for head, (_, owner, _, _, c) in zip(heads, claims.new, strict=True)
        ],
    )
    bulk.insert(
        Edge,
        f"{shared} statement_id source_id",
        [
            (*head, pk, feed.source)
            for head, pk, (*_, claim) in zip(heads, ids, claims.new, strict=True)
            for feed in claim.feeds
        ],
    )
