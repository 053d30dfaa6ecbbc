"""The identifiers that a name could mean, as far as one caller may see them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from catalog.access import Access
from catalog.facts import DatasetKind, DatasetName
from catalog.models import Dataset, bulk
from catalog.readers import names

Parts = tuple[str, ...]

SELECT = (
    "SELECT s.name, d.reported_name, d.id, d.uid, t.id, t.listed, t.kind FROM {table} "
    "CROSS JOIN catalog_source s CROSS JOIN catalog_dataset t WHERE {condition} "
    "AND s.id = d.source_id AND t.id = coalesce(d.merged_into_id, d.id) "
    "AND t.removed_at IS NULL ORDER BY d.id"
)


@dataclass(eq=False, slots=True)
class Entry:
    """One identifier. One with no row is about to be recorded."""

    name: DatasetName
    parts: Parts
    row: int = 0
    uid: str = ""
    #: The row that stands for its dataset. All names that aliases or merges join share it.
    dataset: int = 0
    #: Neither dropped nor renamed.
    is_listed: bool = True
    kind: str = DatasetKind.TABLE

    @classmethod
    def of(cls, row: Dataset) -> "Entry":
        name, dataset = row.identifier, row.merged_into or row
        return cls(name, parts_of(name), row.pk, row.uid, dataset.pk, dataset.listed, dataset.kind)

    @property
    def has_levels(self) -> bool:
        """The dots in a topic's or a dashboard's name are no catalog and schema."""
        is_topic = names.default_kind(self.name) is DatasetKind.STREAM
        return not is_topic and self.kind != DatasetKind.DASHBOARD


def parts_of(name: DatasetName) -> Parts:
    """A path has one part, its URI. A stage's mark is left out."""
    if name.is_path:
        return (names.full_name(name),)
    return tuple(names.name_parts(name.name.removeprefix(names.STAGE_MARK) or name.name))


def lowered(parts: Iterable[str]) -> Parts:
    return tuple(map(str.lower, parts))


def is_longer_form(name: DatasetName, short: DatasetName) -> bool:
    """Whether `name` is `short` with more parts in front, in any letter case."""
    if name.name.startswith(names.STAGE_MARK) != short.name.startswith(names.STAGE_MARK):
        return False
    parts, wanted = lowered(parts_of(name)), lowered(parts_of(short))
    return len(parts) > len(wanted) and parts[-len(wanted) :] == wanted


class Entries:
    """Remembers what it has read, so make one for each batch."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._named: dict[str, list[Entry]] = {}
        self._longer: dict[str, list[Entry]] = {}

    def get(self, name: DatasetName) -> Entry | None:
        """This very identifier."""
        key = names.identity_key(name)
        in_source = (x for x in self.named(name) if x.name.namespace == name.namespace)
        return next((x for x in in_source if names.identity_key(x.name) == key), None)

    def named(self, name: DatasetName) -> list[Entry]:
        """The identifiers that have just this name, in any source and any letter case."""
        lookup = names.lookup_of(name)
        if lookup not in self._named:
            self.load([name])
        return self._named[lookup]

    def load(self, wanted: Collection[DatasetName]) -> None:
        """Reads in one query what `named` would read in one for each."""
        lookups = set(map(names.lookup_of, wanted)).difference(self._named)
        self._named |= {lookup: [] for lookup in lookups}
        table = "{lookups} k CROSS JOIN catalog_dataset d"
        for entry in self._read(table, "d.lookup = k.value", lookups=bulk.texts(lookups)):
            self._named.setdefault(names.lookup_of(entry.name), []).append(entry)

    def longer(self, name: DatasetName) -> list[Entry]:
        """The identifiers that have this name with more parts in front."""
        if name.is_path:
            return []
        lookup = names.lookup_of(name)
        if lookup not in self._longer:
            suffix = f".{lookup.removeprefix(names.STAGE_MARK)}"
            condition = "substr(d.lookup, length(d.lookup) + 1 - {length}) = {suffix}"
            # Only questions and names with variables ask for one word, so that may read all names.
            if "." in name.name:
                condition += " AND d.ending = {ending}"
            values = {
                "suffix": suffix,
                "length": len(suffix),
                "ending": names.last_two_words(lookup),
            }
            found = self._read("catalog_dataset d", condition, **values)
            self._longer[lookup] = [x for x in found if is_longer_form(x.name, name)]
        return self._longer[lookup]

    def load_longer(self, wanted: Collection[DatasetName]) -> None:
        """Reads in one query what `longer` would read in one for each name of several words."""
        asked = {names.lookup_of(x): x for x in wanted if "." in x.name and not x.is_path}
        endings = {x: names.last_two_words(x) for x in asked if x not in self._longer}
        found: dict[str | None, list[Entry]] = {}
        table, keys = "{endings} k CROSS JOIN catalog_dataset d", bulk.texts({*endings.values()})
        for entry in self._read(table, "d.ending = k.value", endings=keys):
            found.setdefault(names.ending_of(entry.name), []).append(entry)
        for lookup, ending in endings.items():
            suffix = f".{lookup.removeprefix(names.STAGE_MARK)}"
            alike = (x for x in found.get(ending, ()) if names.lookup_of(x.name).endswith(suffix))
            self._longer[lookup] = [x for x in alike if is_longer_form(x.name, asked[lookup])]

    def all(self) -> list[Entry]:
        return self._read("catalog_dataset d", "1 = 1")

    def _read(self, table: str, condition: str, **values: object) -> list[Entry]:
        rows = bulk.fetch(SELECT.format(table=table, condition=condition), **values)
        visible = self._access.visible_datasets({row[4] for row in rows})
        return [
            Entry(name := DatasetName(source, text), parts_of(name), pk, uid, at, bool(live), kind)
            for source, text, pk, uid, at, live, kind in rows
            if at in visible
        ]
