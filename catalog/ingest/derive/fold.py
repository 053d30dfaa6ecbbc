"""Applies steps, in event-time order, to the histories of the datasets being replayed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from catalog.facts import Change, ChangeKind, Feed, Origin, TraitKey
from catalog.ingest.derive import claims
from catalog.ingest.derive.descriptions import Lookups, Version, described
from catalog.ingest.derive.history import History
from catalog.ingest.derive.steps import End, Remake, ReplayStep, Settle, Trim, Write
from catalog.models.evidence import StoredTrait
from catalog.models.lineage import Claim, Variant

#: The value of an absence that is a drop. For a rename it is the dataset's new number.
DROPPED = 0


class Owner(NamedTuple):
    origin: Origin
    process: int
    variant: Variant = ()


def reads_of(process: int) -> int:
    """The pseudo-dataset under which the inputs that feed none of a process's outputs are kept."""
    return -process


def may_clear(step: ReplayStep) -> tuple[int, ...]:
    """The datasets on which a step may end the claims of other processes. So may a revival."""
    action = step.action
    if isinstance(action, Change):
        return action.dataset, action.other or action.dataset
    if isinstance(action, Write) and action.landed and action.written.is_whole:
        return (action.dataset,)
    return ()


class Fold:
    """`since` gives the datasets to replay, each from its own moment."""

    def __init__(self, since: Mapping[int, int], lookups: Lookups, stale_after: int) -> None:
        self.claims = History[Owner, Claim]()
        self.traits = History[TraitKey, Version]()
        self.absences = History[None, int]()
        self._since, self._lookups, self._stale_after = since, lookups, stale_after
        self._held_by: dict[Owner, set[int]] = defaultdict(set)
        self._forwarded_to: dict[int, set[int]] = defaultdict(set)
        self._moment = 0

    def set_claim(self, dataset: int, owner: Owner, moment: int, claim: Claim | None) -> None:
        self.claims.set(dataset, owner, moment, claim)
        self._held_by[owner].add(dataset)

    def set_absence(self, dataset: int, moment: int, moved_to: int | None) -> None:
        self.absences.set(dataset, None, moment, moved_to)
        if moved_to:
            self._forwarded_to[moved_to].add(dataset)

    def apply(self, steps: Iterable[ReplayStep]) -> None:
        for step in sorted(steps, key=lambda step: step.order):
            self._moment = step.order[0]
            owner, action = Owner(step.origin, step.process, step.variant), step.action
            if isinstance(action, Settle):
                self._settle(owner, action)
            elif not self._is_replayed(action.dataset):
                continue
            elif isinstance(action, StoredTrait):
                self._describe(action, step.origin)
            elif isinstance(action, Remake):
                self._remake(owner, action)
            elif isinstance(action, Write):
                self._write(owner, action)
            elif isinstance(action, Trim):
                self._trim(owner, action)
            elif isinstance(action, End):
                self._claim(action.dataset, owner, None)
            else:
                self._change(owner, action)

    def _is_replayed(self, dataset: int) -> bool:
        since = self._since.get(dataset)
        return since is not None and since <= self._moment

    def _claim(self, dataset: int, owner: Owner, claim: Claim | None) -> None:
        if claim and claim.variant != owner.variant:
            claim = replace(claim, variant=owner.variant)
        self.set_claim(dataset, owner, self._moment, claim)

    def _describe(self, trait: StoredTrait, origin: Origin) -> None:
        version = described(
            self.traits.get(trait.dataset, trait.key), trait, origin, self._moment, self._lookups
        )
        self.traits.set(trait.dataset, trait.key, self._moment, version)

    def _write(self, owner: Owner, write: Write) -> None:
        dataset, written, landed = write
        if landed and owner.origin is not Origin.MANUAL:
            self._revive(dataset, owner)
            if written.is_whole:
                self._end_other_definitions(dataset, owner)
        known = self.claims.get(dataset, owner)
        self._claim(dataset, owner, claims.added_to(known, dataset, written, landed=landed))

    def _end_other_definitions(self, dataset: int, owner: Owner) -> None:
        for other, claim in self.claims.of(dataset).items():
            if claim.whole and other.origin is owner.origin and other != owner:
                self._claim(dataset, other, None)

    def _trim(self, owner: Owner, trim: Trim) -> None:
        claim = self.claims.get(trim.dataset, owner)
        # Since the write, another table may have taken the name, or another process replaced it.
        if claim and claim.written_as == trim.dataset:
            self._claim(trim.dataset, owner, claims.trimmed_to(claim, trim.written))

    def _settle(self, owner: Owner, settle: Settle) -> None:
        # A variant is shared by runs that need not have the same outputs.
        for dataset in () if owner.variant else list(self._held_by[owner]):
            claim = self.claims.get(dataset, owner)
            if claim is None or dataset < 0 or not self._is_replayed(dataset):
                continue
            if claim.written_as in settle.outputs:
                continue
            last = claim.stale_since
            if last is None and not settle.at_once:
                last = self._lookups.last_write(owner.process, claim.written_as, self._moment)
            is_over = settle.at_once or last is None or self._moment - last >= self._stale_after
            self._claim(dataset, owner, None if is_over else replace(claim, stale_since=last))
        if self._is_replayed(reads := reads_of(owner.process)):
            feeds = tuple(Feed(source) for source in settle.only_read)
            self._claim(reads, owner, Claim(feeds, reads) if feeds else None)

    def _is_absent(self, dataset: int) -> bool:
        return self.absences.get(dataset, None) is not None

    def _revive(self, dataset: int, owner: Owner) -> None:
        """A table made again starts with none of the lineage of the one that was dropped."""
        if self._is_absent(dataset):
            self.set_absence(dataset, self._moment, None)
            for other in self._recorded(dataset).keys() - {owner}:
                self._claim(dataset, other, None)

    def _remake(self, owner: Owner, remake: Remake) -> None:
        """Turns a drop into a replacement, unless the table was gone already or was made since."""
        dataset = remake.dataset
        if self._is_absent(dataset) and self.absences.since(dataset, None) == remake.dropped_at:
            self.set_absence(dataset, self._moment, None)
            self._end_other_definitions(dataset, owner)

    def _recorded(self, dataset: int) -> dict[Owner, Claim]:
        """The claims that move or end with the table. Manual links stay with its name."""
        found = self.claims.of(dataset).items()
        return {owner: claim for owner, claim in found if owner.origin is not Origin.MANUAL}

    def _change(self, owner: Owner, change: Change[int]) -> None:
        dataset, other = change.dataset, change.other
        if change.kind in (ChangeKind.DECLARE, ChangeKind.REPLACE):
            self._revive(dataset, owner)
            if change.kind is ChangeKind.REPLACE:
                self._end_other_definitions(dataset, owner)
        elif change.kind is ChangeKind.RESTORE:
            if self.absences.get(dataset, None) == DROPPED:
                self.set_absence(dataset, self._moment, None)
        elif self._is_absent(dataset):
            return
        elif other is None:
            self.set_absence(dataset, self._moment, DROPPED)
        elif change.kind is ChangeKind.RENAME:
            self._move({dataset: other})
            for holder in self._recorded(dataset):
                self._claim(dataset, holder, None)
            self.set_absence(dataset, self._moment, other)
        else:
            self._move({dataset: other, other: dataset})

    def _move(self, moves: dict[int, int]) -> None:
        contents = {
            new: (self._recorded(old), self.traits.of(old), self._old_names(old))
            for old, new in moves.items()
        }
        for new, (recorded, traits, old_names) in contents.items():
            for owner in self._recorded(new).keys() | recorded.keys():
                self._claim(new, owner, recorded.get(owner))
            # A description may outlast its table, but not what says where rows go.
            self.traits.set(new, TraitKey.TIES, self._moment, traits.get(TraitKey.TIES))
            for key, version in traits.items():
                self.traits.set(new, key, self._moment, version)
            for name in old_names:
                self.set_absence(name, self._moment, new)
        for new in contents:
            self.set_absence(new, self._moment, None)

    def _old_names(self, dataset: int) -> list[int]:
        names = self._forwarded_to[dataset]
        return [n for n in names if self.absences.get(n, None) == dataset and self._is_replayed(n)]
