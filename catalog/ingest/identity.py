"""Finds or creates the rows for names. Callers must hold the write lock."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, QuerySet

from catalog.facts import BadInputError, DatasetKind, DatasetName
from catalog.models import (
    Alias,
    Catalog,
    Dataset,
    Grant,
    Mention,
    Namesake,
    QueryUse,
    Schema,
    Source,
    Workspace,
    bulk,
)
from catalog.models.base import new_uid
from catalog.models.tags import ColumnTag, TagStop
from catalog.readers import names

#: A little under what PostgreSQL can index. It applies to SQLite too, so that data can move.
MAX_INDEXED_BYTES = 2600


def fits_index(name: str) -> bool:
    return len(name) <= MAX_INDEXED_BYTES // 4 or len(name.encode()) <= MAX_INDEXED_BYTES


def indexed(name: str) -> str:
    if not fits_index(name):
        raise BadInputError(
            f"The name {name[:60]!r}... is over the limit of {MAX_INDEXED_BYTES} bytes."
        )
    return name


def ensure_named(model: type[Source | Workspace], wanted: Iterable[str]) -> dict[str, int]:
    wanted = set(wanted)
    sql = f"SELECT name, id FROM {model._meta.db_table} WHERE name IN {{names}}"
    found: dict[str, int] = dict(bulk.fetch(sql, names=bulk.texts(wanted))) if wanted else {}
    missing = sorted(wanted - found.keys())
    made = bulk.insert_numbered(model, "uid name", [(new_uid(), indexed(x)) for x in missing])
    return found | dict(zip(missing, made, strict=True))


def unreferenced(identifiers: Collection[int], ignoring: Collection[int] = ()) -> QuerySet[Dataset]:
    """Datasets that no event, script or user refers to, leaving out the processes in `ignoring`."""
    pk = OuterRef("pk")
    mentions = Mention.objects.filter(dataset=pk).exclude(process__in=bulk.among(ignoring))
    uses = QueryUse.objects.filter(dataset=pk)
    uses = uses.exclude(query__process__in=bulk.among(ignoring)) if ignoring else uses
    return unattached(identifiers).exclude(Exists(mentions) | Exists(uses))


def unattached(identifiers: Collection[int]) -> QuerySet[Dataset]:
    """Datasets with no alias, and to which no user has added anything."""
    pk = OuterRef("pk")
    return Dataset.objects.filter(pk__in=bulk.among(identifiers), edited_description=None).exclude(
        Exists(Alias.objects.filter(first=pk))
        | Exists(Alias.objects.filter(second=pk))
        | Exists(Grant.objects.filter(level=Grant.Level.DATASET, object_id=pk))
        | Exists(ColumnTag.objects.filter(dataset=pk))
        | Exists(TagStop.objects.filter(dataset=pk))
        | Exists(TagStop.objects.filter(source=pk))
    )


def delete_unreferenced(identifiers: Collection[int]) -> None:
    """Deletes the datasets that are unreferenced, and have no leader or follower."""
    if identifiers:
        rows = unreferenced(identifiers).filter(follows=None, followers=None)
        # Undoing a removal needs the rows that it named.
        rows = rows.filter(removed_at=None, removed_mentions=None)
        gone = list(rows.values_list("pk", flat=True))
        bulk.delete(Dataset, gone)
        bulk.delete(Namesake, gone, "dataset_id")


class Containers:
    """Sources, catalogs and schemas, made on first use."""

    def __init__(self) -> None:
        self._sources: dict[str, int] = {}
        self._catalogs: dict[tuple[str, str], int] = {}
        self._schemas: dict[tuple[str, str, str], int] = {}

    def source(self, namespace: str) -> int:
        if namespace not in self._sources:
            self._sources |= ensure_named(Source, [namespace])
        return self._sources[namespace]

    def catalog(self, namespace: str, name: str) -> int:
        if (namespace, name) not in self._catalogs:
            self._catalogs[namespace, name] = Catalog.objects.get_or_create(
                source_id=self.source(namespace),
                key=indexed(names.identity_key(DatasetName(namespace, name))),
                defaults={"name": name},
            )[0].pk
        return self._catalogs[namespace, name]

    def schema(self, namespace: str, catalog: str, name: str) -> int:
        if (namespace, catalog, name) not in self._schemas:
            self._schemas[namespace, catalog, name] = Schema.objects.get_or_create(
                catalog_id=self.catalog(namespace, catalog),
                key=indexed(names.identity_key(DatasetName(namespace, name))),
                defaults={"name": name},
            )[0].pk
        return self._schemas[namespace, catalog, name]

    def listing(
        self, name: DatasetName, kind: DatasetKind, hierarchy: tuple[str, ...] = ()
    ) -> tuple[int, str, str, str]:
        """A dataset's schema, name, label and kind."""
        place = names.place(name, kind, hierarchy)
        schema = self.schema(name.namespace, place.catalog, place.schema)
        return schema, names.full_name(name), place.label, kind.value


class Identifiers:
    """The row numbers of these names, with rows made for the new ones."""

    def __init__(self, wanted: Collection[DatasetName]) -> None:
        self.ids: dict[DatasetName, int] = {}
        #: Rows that are now shown in another spelling.
        self.respelled: set[int] = set()
        self._containers = Containers()
        spellings: dict[str, dict[str, list[DatasetName]]] = defaultdict(lambda: defaultdict(list))
        for name in wanted:
            spellings[name.namespace][names.identity_key(name)].append(name)
        for namespace, by_key in spellings.items():
            self._resolve(self._containers.source(namespace), by_key)

    def _resolve(self, source: int, spellings: dict[str, list[DatasetName]]) -> None:
        rows = bulk.fetch(
            "SELECT d.key, d.id, d.reported_name FROM {keys} k CROSS JOIN catalog_dataset d "
            "WHERE d.source_id = {source} AND d.key = k.value",
            keys=bulk.texts(spellings),
            source=source,
        )
        # The greatest spelling is shown, so that the order of arrival does not decide.
        shown = {key: max(found) for key, found in spellings.items()}
        respelled = {pk: (shown[key].name,) for key, pk, name in rows if shown[key].name > name}
        bulk.update(Dataset, "reported_name", respelled)
        self.respelled.update(respelled)

        ids = {key: pk for key, pk, _ in rows}
        new = sorted(spellings.keys() - ids.keys())
        made = bulk.insert_numbered(
            Dataset,
            "uid source_id key reported_name lookup ending listed schema_id name label kind",
            [self._new_row(source, key, shown[key]) for key in new],
        )
        ids.update(zip(new, made, strict=True))
        self.ids.update((name, ids[key]) for key, found in spellings.items() for name in found)

    def _new_row(self, source: int, key: str, name: DatasetName) -> bulk.Row:
        listing = self._containers.listing(name, names.default_kind(name))
        lookups = indexed(names.lookup_of(name)), names.ending_of(name)
        return (new_uid(), source, indexed(key), name.name, *lookups, True, *listing)
