"""Finds datasets, processes, containers and columns by words in their names."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import and_
from typing import Any

from django.db import connection
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Collate, Concat, Length, Lower
from django.db.models.lookups import Contains, StartsWith

from catalog.access import Access
from catalog.facts import DatasetKind
from catalog.graph.shapes import SearchHit, SearchKind
from catalog.graph.summaries import process_label
from catalog.models import Column, Dataset, Schema, Trait, bulk
from catalog.models.base import FOREVER
from catalog.questions import browse
from catalog.readers.names import DEFAULT

MAX_HITS = 1000
MAX_WORDS = 10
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


def named(datasets: QuerySet[Dataset], text: str) -> QuerySet[Dataset]:
    """Filters datasets by words in any of their names."""
    matches = containing("lookup", text, is_lower=True)
    # Asked for a range, and not for NOT NULL, SQLite reads the merged rows alone.
    merged = Dataset.objects.filter(matches, merged_into__gt=0)
    return datasets.filter(matches | Q(pk__in=merged.values("merged_into")))


def with_path(schemas: QuerySet[Schema], text: str) -> QuerySet[Schema]:
    """Filters schemas by words in `catalog.schema`."""
    path = Concat("catalog__name", Value("."), "name", output_field=TextField())
    return schemas.alias(path=path).filter(containing("path", text))


def _best(rows: QuerySet[Any], field: str, text: str) -> QuerySet[Any]:
    """Orders by closeness to the text. Among prefix matches, an exact one is the shortest."""
    closeness = Case(
        When(_in_any_case(field, "startswith", text), then=1),
        When(_in_any_case(field, "contains", text), then=2),
        default=3,
    )
    return rows.order_by(closeness, Length(field), "pk")


def _top(rows: QuerySet[Any], field: str, text: str) -> QuerySet[Any]:
    """Fetched first, so that the database knows how few it must join to other tables."""
    best = _best(rows, field, text).values_list("pk", flat=True)[:MAX_HITS]
    top: QuerySet[Any] = rows.model.objects.filter(pk__in=bulk.among(best)).order_by("pk")
    return top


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


def _datasets(access: Access, text: str, kind: str | None) -> Iterator[SearchHit]:
    rows = named(browse.datasets(access), text)
    fields = "uid", "kind", "name", "label", "schema__catalog__name", "schema__name"
    best = _top(rows.filter(kind=kind) if kind else rows, "label", text)
    for uid, found, name, label, catalog, schema, source in best.values_list(
        *fields, "schema__catalog__source__name"
    ):
        yield {**_hit(uid, found, name, label, _place(catalog, schema)), "source": source}


def _processes(access: Access, text: str) -> Iterator[SearchHit]:
    rows = _top(browse.processes(access).filter(containing("name", text)), "name", text)
    fields = "uid", "name", "parent__name", "workspace__name"
    for uid, name, parent, workspace in rows.values_list(*fields):
        label = process_label(name, parent)
        context = workspace if label == name else f"{workspace} / {parent}"
        yield _hit(uid, "process", name, label, context)


def _schemas(access: Access, text: str) -> Iterator[SearchHit]:
    """A catalog's name finds its schemas only when a dot follows it."""
    rows = browse.schemas(access)
    found = with_path(rows, text) if "." in text else rows.filter(containing("name", text))
    for row in found[:MAX_HITS]:
        catalog, source = row.catalog.name, row.catalog.source.name
        yield {
            **_hit(row.uid, "schema", f"{catalog}.{row.name}", row.name, catalog),
            "source": source,
        }


def _catalogs(access: Access, text: str) -> Iterator[SearchHit]:
    for row in browse.catalogs(access).filter(containing("name", text))[:MAX_HITS]:
        source = row.source.name
        yield {**_hit(row.uid, "catalog", row.name, row.name, source), "source": source}


def _columns(access: Access, text: str) -> Iterator[SearchHit]:
    """`orders.total` finds the column `total` of tables named like `orders`."""
    table, _, column = text.rpartition(".")
    if not column:
        return
    matches = Column.objects.filter(containing("lookup", column, is_lower=True))
    best = _best(matches, "lookup", column.lower()).values_list("document", "name")
    names = list(best[: MAX_HITS * 10])
    if not names:
        return
    holders = Trait.objects.filter(
        containing("dataset__lookup", table, is_lower=True),
        document__in=bulk.among({document for document, _ in names}),
        valid_to=FOREVER,
        dataset__listed=True,
    )
    if not access.is_admin:
        holders = holders.filter(Exists(access.datasets().filter(pk=OuterRef("dataset"))))
    fields = "document", "dataset__uid", "dataset__name"
    held: dict[int, list[tuple[str, str]]] = {}
    for document, uid, dataset in holders.values_list(*fields)[:MAX_HITS]:
        held.setdefault(document, []).append((uid, dataset))
    for document, name in names:
        for uid, dataset in held.get(document, ()):
            yield {**_hit(uid, "column", f"{dataset}.{name}", name, dataset), "column": name}


def search(access: Access, text: str, kind: str | None = None) -> list[SearchHit]:
    """The best matches first, and no more than `MAX_HITS`."""
    text = text.strip()
    if not text:
        return []
    hits: list[SearchHit] = []
    if kind is None or kind in set(DatasetKind):
        hits += _datasets(access, text, kind)
    others = {"process": _processes, "schema": _schemas, "catalog": _catalogs, "column": _columns}
    for other, find in others.items():
        if kind in (None, other):
            hits += islice(find(access, text), MAX_HITS)
    wanted = text.lower()

    def rank(hit: SearchHit) -> tuple[int, int, int, str]:
        label = hit["label"].lower()
        tests = wanted in (label, hit["name"].lower()), label.startswith(wanted), wanted in label
        closeness = (*tests, True).index(True)
        return closeness, KIND_ORDER.get(hit["kind"], 0), len(label), hit["name"]

    return sorted(hits, key=rank)[:MAX_HITS]
