"""Which dataset a name means. SQL, pipelines, links and every question ask here.

A name means the dataset that has it. If none has, it means the one that ends in it: `sales.orders`
may be `dw.sales.orders`. Names that an alias or a merge has joined are one candidate. Of several:

1. a real dataset goes before a reference asset, and that before a placeholder;
2. within a source, the same letter case goes before another;
3. a live dataset goes before a dropped or renamed one;
4. the caller's preference decides, such as for what the file's last version meant.

If several remain the name is ambiguous, and the caller must say so and list them.

A placeholder is a dataset that exists only because a name matched nothing when it was recorded. It
gives way when a real dataset with a longer name arrives, unless that would cut or loop lineage.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum, IntEnum, auto

from catalog.access import Access
from catalog.facts import BadInputError, DatasetName, ProcessName
from catalog.names.entries import Entries, Entry, Parts, is_longer_form, lowered, parts_of
from catalog.names.provenance import Provenance, Use, provenance_of, relatives_of, uses_of
from catalog.readers import names
from catalog.readers.openlineage.datasets import identifier

MAX_LISTED = 20

#: Of several that are equally good, those with the lowest value win.
Preference = Callable[[Entry], tuple[bool, ...]]


class Endings(Enum):
    """Which names may stand for a longer one."""

    NONE = auto()
    #: Those of two or more parts, for this system's tables. This is the rule for stating lineage.
    QUALIFIED = auto()
    #: Also a single word. This is the rule for questions.
    ANY = auto()


class Tier(IntEnum):
    REAL = 0
    REFERENCE = 1
    PLACEHOLDER = 2


class Resolver:
    """Sees what one caller may see. It remembers what it has read, so make one for each batch."""

    def __init__(self, access: Access) -> None:
        self.access, self.entries = access, Entries(access)
        self._provenance: dict[int, Provenance] = {}
        self._uses: dict[int, set[Use]] = {}
        self._relatives: dict[int, set[int]] = {}

    def dataset(
        self, text: str, *, apart: Iterable[str] = (), written: Iterable[DatasetName] = ()
    ) -> DatasetName:
        """What a plain name in new lineage means. With no match, it is a new dataset.

        `apart` are the names at the other end of its edges. `written` are the datasets that the
        same file writes, which may not be stored yet.
        """
        spelled = identifier(names.DEFAULT, text)
        longer = (x for x in written if "." in text and is_longer_form(x, spelled))
        also = [self.entries.get(name) or Entry(name, parts_of(name)) for name in longer]
        found = self.resolve(spelled, apart=map(names.name_parts, apart), also=also)
        return chosen(spelled, found, text)

    def resolve(
        self,
        name: DatasetName,
        *,
        in_its_source: bool = False,
        endings: Endings = Endings.QUALIFIED,
        fits: Callable[[Entry], bool] = lambda _: True,
        apart: Iterable[Iterable[str]] = (),
        also: Sequence[Entry] = (),
        own: Collection[ProcessName] = (),
        prefer: Preference | None = None,
    ) -> list[Entry]:
        """What a name in new lineage means: one entry, none, or several if it is ambiguous.

        `apart` are the parts of longer names that it cannot mean, as one feeds the other. `also`
        are longer names that the same import makes. `own` are the processes being replaced.
        """
        parts = parts_of(name)
        others = [x for x in map(lowered, apart) if len(x) > len(parts)]

        def allowed(found: Iterable[Entry]) -> list[Entry]:
            inside = (x for x in found if not in_its_source or x.name.namespace == name.namespace)
            return list(filter(fits, inside))

        whole = allowed(self.entries.named(name))
        longer = allowed([*self.longer(name, whole, endings), *also])
        longer = [x for x in longer if all(lowered(x.parts[-len(y) :]) != y for y in others)]
        return self.best(parts, whole, longer, own=own, prefer=prefer)

    def longer(self, name: DatasetName, whole: Iterable[Entry], endings: Endings) -> list[Entry]:
        """The candidates that end in this name, given those that have just this name."""
        if endings is Endings.NONE or any(map(_is_fully_qualified, whole)):
            return []
        if endings is Endings.ANY:
            return self.entries.longer(name)
        found = self.entries.longer(name) if len(parts_of(name)) > 1 else ()
        return [
            entry
            for entry in found
            if entry.has_levels
            and not names.is_reference(entry.name.namespace)
            and not names.is_placeholder(entry.name.namespace)
            and not names.is_bi(entry.name.namespace)
        ]

    def best(
        self,
        parts: Parts,
        whole: Sequence[Entry],
        longer: Sequence[Entry] = (),
        *,
        is_question: bool = False,
        own: Collection[ProcessName] = (),
        prefer: Preference | None = None,
    ) -> list[Entry]:
        """One entry for each of the best datasets.

        A question may be about a placeholder, so there one that is in use counts as real.
        """
        if whole and longer:
            real = [x for x in longer if x.is_listed and self._tier(x) is Tier.REAL]
            if real and all(self._gives_way(x, real, own, is_question) for x in whole):
                whole = ()
        found = list(whole or longer)
        if len(found) < 2:
            return found
        exact = {x for x in found if x.parts[-len(parts) :] == parts}
        has_exact = {x.name.namespace for x in exact}

        def rank(entry: Entry) -> tuple[int, ...]:
            is_other_case = entry not in exact and entry.name.namespace in has_exact
            return self._tier(entry, is_question), is_other_case, not entry.is_listed

        found = _lowest(found, rank)
        if prefer and len(_one_for_each_dataset(found)) > 1:
            found = _lowest(found, prefer)
        return _one_for_each_dataset(found)

    def is_only_named(self, entry: Entry) -> bool:
        """Nothing has made, described or reported it."""
        return bool(entry.row) and not any(self._provenance_of(entry))

    def load_provenance(self, entries: Iterable[Entry]) -> None:
        """Reads in one query what resolving many names would read in one for each."""
        if rows := {entry.row for entry in entries}.difference(self._provenance):
            self._provenance |= dict.fromkeys(rows, Provenance(False, False)) | provenance_of(rows)

    def _provenance_of(self, entry: Entry) -> Provenance:
        self.load_provenance([entry])
        return self._provenance[entry.row]

    def _uses_of(self, entry: Entry) -> set[Use]:
        if entry.row not in self._uses:
            self._uses[entry.row] = uses_of(entry.row, is_listed=entry.is_listed)
        return self._uses[entry.row]

    def _tier(self, entry: Entry, is_question: bool = False) -> Tier:
        if names.is_reference(entry.name.namespace):
            return Tier.REFERENCE
        if names.is_placeholder(entry.name.namespace):
            return Tier.PLACEHOLDER
        if entry.name.namespace != names.DEFAULT or not entry.row:
            return Tier.REAL
        is_unused = self.is_only_named(entry) and not (is_question and self._uses_of(entry))
        return Tier.PLACEHOLDER if is_unused or not entry.is_listed else Tier.REAL

    def _gives_way(
        self, short: Entry, longer: Sequence[Entry], own: Collection[ProcessName], is_question: bool
    ) -> bool:
        """Whether a dataset has the short name only because the longer one was not known."""
        source = short.name.namespace
        if names.is_reference(source):
            return not is_question
        is_near = any(source in (names.DEFAULT, x.name.namespace) for x in longer)
        if not (is_near and short.row) or self._provenance_of(short).is_reported:
            return False
        uses = self._uses_of(short)
        if is_question:
            return not uses
        is_made = self._provenance_of(short).is_described or any(x.writes for x in uses)
        if is_made and any(x.process not in own for x in uses):
            # Its writers and readers move together, or the lineage through it would be cut.
            return False
        if short.row not in self._relatives:
            self._relatives[short.row] = relatives_of(short.row)
        # One that feeds the other, however indirectly, is not the other.
        return self._relatives[short.row].isdisjoint(x.dataset for x in longer)


def _is_fully_qualified(entry: Entry) -> bool:
    source = entry.name.namespace
    return len(entry.parts) > 2 and source != names.DEFAULT and not names.is_reference(source)


def _lowest(found: list[Entry], key: Callable[[Entry], tuple[int, ...]]) -> list[Entry]:
    keys = list(map(key, found))
    lowest = min(keys)
    return [entry for entry, own in zip(found, keys, strict=True) if own == lowest]


def _one_for_each_dataset(found: Iterable[Entry]) -> list[Entry]:
    chosen: dict[object, Entry] = {}
    for entry in sorted(found, key=lambda x: names.display_rank(x.name)):
        chosen.setdefault(entry.dataset or entry.name, entry)
    return list(chosen.values())


def listing(found: Sequence[Entry], *, with_ids: bool = False) -> str:
    """The candidates of an ambiguous name, for a message."""
    shown = "; ".join(
        f"{names.full_name(x.name)} in {x.name.namespace}"
        + (f" (ID {x.uid})" if with_ids and x.uid else "")
        for x in sorted(found, key=lambda x: x.name)[:MAX_LISTED]
    )
    return shown + (f"; and {len(found) - MAX_LISTED:,} more" if len(found) > MAX_LISTED else "")


def chosen(spelled: DatasetName, found: Sequence[Entry], text: str) -> DatasetName:
    """The one match or, with none, the name as it is spelled. Several are an error."""
    if len(found) > 1:
        is_one_name = len({names.lookup_of(x.name) for x in found}) == 1
        remedy = "a namespace" if is_one_name else "more of its name"
        raise BadInputError(f"{text} is ambiguous, so it needs {remedy}: {listing(found)}.")
    return found[0].name if found else spelled
