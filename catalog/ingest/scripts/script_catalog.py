"""The catalog as one script saw it: its tables, with their columns at the time when it ran."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec
from django.db.models import QuerySet

from catalog.facts import DatasetName, Gap, Ties, TraitKey
from catalog.ingest.scripts.needs import standing_of
from catalog.ingest.scripts.schemas import SchemaHistory, Version
from catalog.ingest.scripts.script_names import ScriptNames
from catalog.ingest.scripts.steady import Steady
from catalog.models import Absence, Dataset, Mention, Statement
from catalog.models.base import FOREVER
from catalog.models.evidence import decode_columns
from catalog.names.entries import Entry
from catalog.readers import names
from catalog.readers.names import lookup_of
from catalog.readers.scripts import table_names
from catalog.readers.scripts.effects import Container, UnresolvedError
from catalog.readers.sql.model import (
    CONTENTS_MARK,
    LATER_MARK,
    PATH_MARK,
    ColumnTypes,
    ContainerKind,
    CreateContainer,
    RefKind,
    Schemas,
    ScriptLineage,
    StoredTable,
    TableRef,
)
from catalog.text.plurals import counted


class ScriptCatalog:
    def __init__(self, script_names: ScriptNames, schemas: SchemaHistory, moment: int) -> None:
        self._names, self._schemas, self._moment = script_names, schemas, moment
        self.steady = Steady(moment)
        self._resolver, self._options = script_names.resolver, script_names.options
        self._earlier = script_names.earlier
        self.pins, self.needs = script_names.pins, script_names.needs
        self.pins.anew = self._earlier.anew
        #: What the answers to the reader leave in doubt.
        self.gaps: dict[Gap, None] = {}

    def read(self, analyse: Callable[[Schemas], ScriptLineage]) -> ScriptLineage:
        """Reads the script with `analyse`: twice, if it tells something about its own names."""
        lineage = analyse(self.columns)
        return analyse(self.columns) if self._names.learn(lineage.statements) else lineage

    def dataset(self, ref: TableRef) -> DatasetName:
        return self._names.dataset(ref)

    def doubt(self, ref: TableRef) -> str | None:
        return self._names.doubts.get(ref.link)

    def _entry(self, name: DatasetName) -> Entry | None:
        return self._resolver.entries.get(name)

    def _versions(self, entry: Entry | None, key: TraitKey) -> list[Version]:
        versions = self._schemas.versions(entry.dataset, key) if entry else []
        self.steady.note(end for x in versions for end in (x.start, x.end))
        return versions

    def stands(self, name: DatasetName, columns: Iterable[str]) -> bool:
        entry = self._entry(name)
        if entry is None or not entry.is_listed or lookup_of(name) in self._earlier.anew:
            return False
        versions = self._versions(entry, TraitKey.SCHEMA)
        body = next((x.body for x in versions if x.start < self._moment <= x.end), None)
        if body is None:
            return False
        # A changed file is a new version of its own table, unless a migration has added to that.
        is_part = {x.lower() for x in columns} < {x.name.lower() for x in decode_columns(body)}
        own = Mention.objects.filter(self._names.is_own, dataset=entry.dataset, writes=True)
        return is_part or not own.exists()

    def has_other_writers(self, name: DatasetName) -> bool:
        if self._options.scanned:
            return True
        if self._earlier.keeps is not None:
            is_shared = lookup_of(name) not in self._earlier.keeps
        else:
            entry = self._entry(name)
            others = Statement.objects.filter(
                ~self._names.is_own, valid_to=FOREVER, target=entry.dataset if entry else None
            )
            is_shared = entry is not None and not entry.is_listed and others.exists()
        self.pins.keeps = (self.pins.keeps or set()) | (set() if is_shared else {lookup_of(name)})
        return is_shared

    def _trait(self, name: DatasetName, key: TraitKey) -> tuple[bytes | None, int]:
        """The version in force or else the next, and until when a new one would matter."""
        is_own = lookup_of(name) in self._earlier.declares
        moment, entry = self._moment - is_own, self._entry(name)
        for version in self._versions(entry, key):
            if version.start < self._moment and lookup_of(name) in self._earlier.anew:
                continue
            if version.end > moment and not (is_own and version.start > moment):
                return version.body, max(moment, version.start)
        return None, FOREVER

    def _columns(self, name: DatasetName) -> bytes | None:
        body, until = self._trait(name, TraitKey.SCHEMA)
        if body is None:
            until = self._trait(name, TraitKey.BACKING)[1]
        self.needs[lookup_of(name)] = until
        return body

    def _stood(self, name: DatasetName) -> bool:
        """Whether it had been made, and not dropped or renamed, when the script ran."""
        entry, moment = self._entry(name), self._moment
        self.needs[standing_of(name)] = moment - 1
        absences = Absence.objects.filter(dataset=entry.dataset if entry else None)
        spans = list(absences.values_list("valid_from", "valid_to"))
        self.steady.note(end for span in spans for end in span)
        is_gone = any(start < moment <= end for start, end in spans)
        return self.needs[lookup_of(name)] <= moment and not is_gone

    def backing(self, name: DatasetName) -> DatasetName | None:
        self._columns(name)
        body, _ = self._trait(name, TraitKey.BACKING)
        return msgspec.json.decode(body, type=DatasetName) if body else None

    def columns(self, parts: tuple[str, ...]) -> ColumnTypes | None:
        if len(parts) > 1 and names.is_reference(parts[0]):
            link = parts[0].removeprefix(names.REFERENCE_MARK), *parts[1:]
            if names.is_bi_link(link[0]):
                with suppress(UnresolvedError):
                    return _types(self._columns(self.dataset(TableRef(link[1:], link=link))))
                return None
            return _types(self._columns(table_names.linked_name(parts[0], parts[1:])))
        if parts[0] == CONTENTS_MARK:
            with suppress(UnresolvedError):
                return self._tables_in(CreateContainer(ContainerKind(parts[1]), parts[2:]))
            return None
        if parts[0] == PATH_MARK:
            with suppress(UnresolvedError):
                return _types(self._columns(self.dataset(TableRef(parts[1:], RefKind.PATH))))
            return None
        is_later = parts[0] == LATER_MARK
        parts, name = parts[is_later:], None
        # The reader does not say which parts were quoted.
        for is_quoted in (True, False):
            ref = TableRef(parts, RefKind.TABLE, (is_quoted,) * len(parts))
            try:
                if is_quoted and not self._names.has_match(ref):
                    continue
                name, created = self.dataset(ref), self._names.created_columns(ref)
            except UnresolvedError:
                return None
            if created:
                return None if is_later else created
            name = self.backing(name) or name
            if body := self._columns(name):
                stood = is_later and self._stood(name)
                return None if stood else self._stored(name, body)
        return self._stored(name, None) if name and not is_later else None

    def _stored(self, name: DatasetName, schema: bytes | None) -> StoredTable | None:
        table = StoredTable(decode_columns(schema) if schema else ())
        if schema and (ties := self._ties(name)) and ties.sink and self._entry(ties.sink):
            table.sink = ties.sink.name
        # A file or a view may be read again later. A log's query, or a run's, ran once.
        ran_once = self._options.is_logged or self._options.process is None
        for heir in self._schemas.heirs.get(lookup_of(name), ()):
            self.steady.note((heir.start, heir.end))
            is_later = heir.start >= self._moment
            is_own = is_later and lookup_of(heir.name) in self._earlier.declares
            holds = heir.end >= self._moment and not (is_own or (is_later and ran_once))
            if holds and heir.parent.namespace == name.namespace and self._entry(heir.name):
                table.heirs[heir.name.name] = is_later and table.heirs.get(heir.name.name, True)
        return table if table or table.heirs else None

    def _ties(self, name: DatasetName) -> Ties | None:
        """Those of the table whose columns the script sees."""
        entry, moment = self._entry(name), self._trait(name, TraitKey.SCHEMA)[1]
        versions = self._versions(entry, TraitKey.TIES)
        body = next((x.body for x in versions if x.start <= moment < x.end), None)
        return msgspec.json.decode(body, type=Ties) if body else None

    def _tables_in(self, container: CreateContainer) -> ColumnTypes:
        tables = [x.name for x in self.contents(container) if names.STAGE_MARK not in x.name]
        if tables:
            message = (
                f"{'.'.join(container.parts)} is taken to hold only the "
                f"{counted(len(tables), 'table')} known when the script was imported."
            )
            self.gaps[Gap("assumption", message)] = None
        return dict.fromkeys(tables)

    def declared(self, declared: Iterable[DatasetName]) -> None:
        """The script must not be read against the schemas that it gave."""
        for lookup in map(lookup_of, declared):
            self.pins.declares.add(lookup)
            if lookup in self.needs:
                self.needs[lookup] = self._moment - 1

    def place(self, container: Container) -> table_names.Place:
        def within(namespace: str) -> table_names.Place:
            return table_names.place_of(container, namespace, self._options.dialect)

        if namespace := self._options.namespace:
            return within(namespace)
        sources = self._resolver.access.sources().values_list("name", flat=True)
        found = [place for place in map(within, sources) if self._listed_in(place).exists()]
        if len(found) > 1:
            listed = ", ".join(sorted(place.namespace for place in found))
            name = ".".join(container.parts)
            raise UnresolvedError(f"{name} is ambiguous, so it needs a namespace: {listed}.")
        return found[0] if found else within(names.DEFAULT)

    def _listed_in(self, place: table_names.Place) -> QuerySet[Dataset]:
        rows = self._resolver.access.datasets().filter(
            listed=True,
            schema__catalog__source__name=place.namespace,
            schema__catalog__name__iexact=place.catalog,
        )
        return rows.filter(schema__name__iexact=place.schema) if place.schema else rows

    def holds(self, container: Container, name: DatasetName) -> bool:
        return self.place(container).holds(name)

    def contents(self, container: Container) -> list[DatasetName]:
        place = self.place(container)
        key = f"{place.catalog}.{place.schema}"
        if (found := self._earlier.contents.get(key)) is None:
            rows = self._listed_in(place)
            listed = (row.identifier for row in rows.select_related("source").order_by("key"))
            found = [name for name in listed if place.holds(name)]
        self.pins.contents[key] = found
        return list(map(self._names.first_spelling, found))


def _types(schema: bytes | None) -> ColumnTypes | None:
    return StoredTable(decode_columns(schema)) if schema else None
