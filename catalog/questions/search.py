"""Finds datasets, processes, containers and columns by words in their names."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial, reduce
from itertools import islice
from operator import and_, itemgetter
from typing import Any

from django.db import connection
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Collate, Concat, Length, Lower
from django.db.models.lookups import Contains, StartsWith

from catalog.access import Access
from catalog.facts import DatasetKind
from catalog.graph.shapes import SearchHit, SearchKind
from catalog.graph.summaries import process_label
from catalog.models import Catalog, Column, Dataset, Schema, Trait, bulk
from catalog.models.base import FOREVER
from catalog.questions import browse
from catalog.questions.search_index import building, finding, terms
from catalog.questions.search_index.terms import COLUMNS, DATASETS, PROCESSES, Subject
from catalog.readers.names import DEFAULT

MAX_HITS = 1000
MAX_WORDS = 10
#: Of column names, as many may be of schemas that no table has now.
MAX_COLUMNS = 10 * MAX_HITS
# The order of equally good matches.
KIND_ORDER = {"schema": 1, "catalog": 1, "process": 2, "column": 3}
PLAIN_LOOKUPS = {"startswith": StartsWith, "contains": Contains}


def _in_any_case(field: str, lookup: str, text: str) -> Q:
    if connection.vendor == "postgresql" and text.isascii():
        # PostgreSQL changes the case of only ASCII letters several times faster.
        return Q(PLAIN_LOOKUPS[lookup](Lower(Collate(field, "C")), text.lower()))
    return Q(**{f"{field}__i{lookup}": text})


def containing(field: str, text: str, *, is_lower: bool = False) -> Q:
    """SQLite ignores the case of ASCII letters only, so a lower-case field is matched as it is."""
    words = text.split()[:MAX_WORDS]
    if is_lower:
        return reduce(and_, (Q(**{f"{field}__contains": word.lower()}) for word in words), Q())
    return reduce(and_, (_in_any_case(field, "contains", word) for word in words), Q())


def named(datasets: QuerySet[Dataset], text: str, *, are_few: bool = False) -> QuerySet[Dataset]:
    """Filters datasets by words in any of their names."""
    matches = containing("lookup", text, is_lower=True)
    if are_few:
        others = Dataset.objects.filter(matches, merged_into=OuterRef("pk"))
        return datasets.filter(matches | Q(Exists(others)))
    # Asked for a range, and not for NOT NULL, SQLite reads the merged rows alone.
    merged = Dataset.objects.filter(matches, merged_into__gt=0)
    return datasets.filter(matches | Q(pk__in=merged.values("merged_into")))


def _candidates(
    subject: Subject, progress: building.Progress, text: str, also: Iterable[str] = ()
) -> finding.Candidates | None:
    """None where the index cannot say."""
    words = text.split()[:MAX_WORDS]
    if words and finding.is_usable(progress):
        return finding.Candidates(subject, progress, words, also)
    return None


def likely(subject: Subject, text: str, field: str = "pk") -> Q:
    """Spares a filter by these words its scan, where the index leaves few rows."""
    found = _candidates(subject, building.progress()[subject], text) if text.strip() else None
    if found is None or len(found) > finding.MAX_ROWS:
        return Q()
    return Q(**{f"{field}__in": bulk.among(found)})


def with_path(schemas: QuerySet[Schema], text: str) -> QuerySet[Schema]:
    """Filters schemas by words in `catalog.schema`."""
    path = Concat("catalog__name", Value("."), "name", output_field=TextField())
    return schemas.alias(path=path).filter(containing("path", text))


def _among(rows: QuerySet[Any], fields: tuple[str, ...], ids: list[int]) -> Iterable[bulk.Row]:
    return rows.filter(pk__in=bulk.among(ids)).values_list("pk", *fields) if ids else ()


def _best(
    rows: QuerySet[Any],
    fields: tuple[str, ...],
    text: str,
    candidates: finding.Candidates | None,
    places: Callable[[], QuerySet[Any]] | None,
    most: int,
) -> Iterator[bulk.Row]:
    """The ID and the `fields` of the rows whose first field is closest to the text.

    Among prefix matches, an exact one is the shortest.
    """
    if candidates is not None:
        within = places and (lambda: places().values_list("pk", flat=True))
        return islice(candidates.best(text, partial(_among, rows, fields), within), most)
    closeness = Case(
        When(_in_any_case(fields[0], "startswith", text), then=finding.STARTS),
        When(_in_any_case(fields[0], "contains", text), then=finding.CONTAINS),
        default=finding.ELSEWHERE,
    )
    # Fetched first, so that the database knows how few it must join to other tables.
    ids = list(
        rows.order_by(closeness, Length(fields[0]), "pk").values_list("pk", flat=True)[:most]
    )
    by_id = {row[0]: row for row in _among(rows.model.objects.all(), fields, ids)}
    return (by_id[pk] for pk in ids if pk in by_id)


#: A match: its label, its name, and a function that makes a hit of the row, if it is shown.
#: A dataset's row starts with its ID, by which the rest is read then.
Found = tuple[str, str, Callable[..., SearchHit], bulk.Row]
PLACES = (
    "SELECT d.id, d.uid, d.kind, c.name, s.name, o.name FROM {ids} n CROSS JOIN catalog_dataset d "
    "CROSS JOIN catalog_schema s CROSS JOIN catalog_catalog c CROSS JOIN catalog_source o "
    "WHERE d.id = n.value AND s.id = d.schema_id AND c.id = s.catalog_id AND o.id = c.source_id"
)


def _hit(uid: str, kind: SearchKind, name: str, label: str, context: str) -> SearchHit:
    return {
        "id": uid,
        "kind": kind,
        "name": name,
        "label": label,
        "column": None,
        "context": context,
    }


def _place(catalog: str, schema: str) -> str:
    if schema.startswith("/"):
        return catalog + schema
    if ":" in catalog or catalog == DEFAULT:
        return catalog if schema == DEFAULT else f"{catalog} / {schema}"
    return f"{catalog}.{schema}"


def _dataset_hit(*row: Any) -> SearchHit:
    _, label, name, uid, kind, catalog, schema, source = row
    return {**_hit(uid, kind, name, label, _place(catalog, schema)), "source": source}


def _process_hit(_: int, name: str, parent: str | None, uid: str, workspace: str) -> SearchHit:
    label = process_label(name, parent)
    context = workspace if label == name else f"{workspace} / {parent}"
    return _hit(uid, "process", name, label, context)


def _schema_hit(uid: str, name: str, catalog: str, source: str) -> SearchHit:
    return {**_hit(uid, "schema", f"{catalog}.{name}", name, catalog), "source": source}


def _catalog_hit(uid: str, name: str, source: str) -> SearchHit:
    return {**_hit(uid, "catalog", name, name, source), "source": source}


def _column_hit(uid: str, dataset: str, name: str) -> SearchHit:
    return {**_hit(uid, "column", f"{dataset}.{name}", name, dataset), "column": name}


class _Search:
    """Each kind of thing gives its `MAX_HITS` best matches.

    Building a query of what a caller may see takes longer than running it, so each first asks
    whether anything at all may match.
    """

    def __init__(self, access: Access, text: str) -> None:
        self._access, self._text, self._progress = access, text, building.progress()
        #: Set once so many datasets start with the text that others rank only if they equal it.
        self.needs_exact = False

    def _ending(self, text: str) -> list[str]:
        """A label is the end of a name, so a name that is an exact match ends with the text."""
        return terms.to_end_with(text) if self.needs_exact else []

    def datasets(self, kind: str | None) -> Iterable[Found]:
        access, text = self._access, self._text
        also = [terms.KIND + kind] if kind else []
        found = _candidates(DATASETS, self._progress[DATASETS], text, also)
        if found is not None and not found:
            return ()
        rows = named(browse.datasets(access), text, are_few=found is not None)
        rows = rows.filter(kind=kind) if kind else rows
        places = None if access.is_admin else access.schemas
        best = _best(rows, ("label", "name"), text, found, places, MAX_HITS)
        return [(row[1], row[2], _dataset_hit, row) for row in best]

    def processes(self) -> Iterable[Found]:
        access, text = self._access, self._text
        found = _candidates(PROCESSES, self._progress[PROCESSES], text, self._ending(text))
        if found is not None and not found:
            return ()
        rows = browse.processes(access).filter(containing("name", text))
        fields = "name", "parent__name", "uid", "workspace__name"
        best = _best(
            rows, fields, text, found, None if access.is_admin else access.workspaces, MAX_HITS
        )
        return [(process_label(row[1], row[2]), row[1], _process_hit, row) for row in best]

    def schemas(self) -> Iterable[Found]:
        """A catalog's name finds its schemas only when a dot follows it."""
        text = self._text

        def matching(rows: QuerySet[Schema]) -> QuerySet[Schema]:
            return with_path(rows, text) if "." in text else rows.filter(containing("name", text))

        if not matching(Schema.objects.all()).exists():
            return ()
        fields = "uid", "name", "catalog__name", "catalog__source__name"
        rows = matching(browse.schemas(self._access)).values_list(*fields)[:MAX_HITS]
        return [(row[1], f"{row[2]}.{row[1]}", _schema_hit, row) for row in rows]

    def catalogs(self) -> Iterable[Found]:
        matches = containing("name", self._text)
        if not Catalog.objects.filter(matches).exists():
            return ()
        found = browse.catalogs(self._access).filter(matches)
        rows = found.values_list("uid", "name", "source__name")[:MAX_HITS]
        return [(row[1], row[1], _catalog_hit, row) for row in rows]

    def columns(self) -> Iterator[Found]:
        """`orders.total` finds the column `total` of tables named like `orders`."""
        table, _, column = self._text.rpartition(".")
        if not column:
            return
        found = _candidates(COLUMNS, self._progress[COLUMNS], column, self._ending(column))
        if found is not None and not found:
            return
        matches = Column.objects.filter(containing("lookup", column, is_lower=True))
        fields = "lookup", "document", "name"
        best = _best(matches, fields, column.lower(), found, None, MAX_COLUMNS)
        while names := list(islice(best, MAX_HITS)):
            held = self._holders({row[2] for row in names}, table)
            for _, _, document, name in names:
                for uid, dataset in held.get(document, ()):
                    yield name, f"{dataset}.{name}", _column_hit, (uid, dataset, name)

    def _holders(self, documents: set[int], table: str) -> dict[int, list[tuple[str, str]]]:
        """By schema document, the IDs and names of the datasets that have it now."""
        holders = Trait.objects.filter(
            containing("dataset__lookup", table, is_lower=True),
            likely(DATASETS, table, "dataset"),
            document__in=bulk.among(documents),
            valid_to=FOREVER,
            dataset__listed=True,
        )
        if not self._access.is_admin:
            holders = holders.filter(Exists(self._access.datasets().filter(pk=OuterRef("dataset"))))
        held: dict[int, list[tuple[str, str]]] = {}
        fields = "document", "dataset__uid", "dataset__name"
        for document, uid, dataset in holders.values_list(*fields)[:MAX_HITS]:
            held.setdefault(document, []).append((uid, dataset))
        return held


def search(access: Access, text: str, kind: str | None = None) -> list[Found]:
    """The best matches first, and no more than `MAX_HITS`."""
    text = text.strip()
    if not text:
        return []
    finder, wanted = _Search(access, text), text.lower()
    kinds: dict[str | None, Callable[[], Iterable[Found]]] = {
        kind if kind in set(DatasetKind) else None: partial(finder.datasets, kind),
        "process": finder.processes,
        "schema": finder.schemas,
        "catalog": finder.catalogs,
        "column": finder.columns,
    }
    ranked = []
    for other, find in kinds.items():
        if kind in (None, other):
            order = KIND_ORDER.get(other or "", 0)
            for found in islice(find(), MAX_HITS):
                label, name = found[0].lower(), found[1]
                at, is_exact = label.find(wanted), wanted in (label, name.lower())
                closeness = 0 if is_exact else 3 if at < 0 else 2 if at else 1
                ranked.append(((closeness, order, len(label), name), found))
            if not order and len(ranked) == MAX_HITS:
                finder.needs_exact = max(key[0] for key, _ in ranked) <= 1
    return [found for _, found in sorted(ranked, key=itemgetter(0))[:MAX_HITS]]


def present(matches: Collection[Found]) -> list[SearchHit]:
    ids = [row[0] for _, _, make_hit, row in matches if make_hit is _dataset_hit]
    rest = {pk: more for pk, *more in bulk.fetch(PLACES, ids=bulk.numbers(ids))} if ids else {}
    hits = []
    for _, _, make_hit, row in matches:
        if make_hit is not _dataset_hit:
            hits.append(make_hit(*row))
        # It may have been deleted since it was found.
        elif row[0] in rest:
            hits.append(make_hit(*row, *rest[row[0]]))
    return hits
