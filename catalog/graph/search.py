"""Finds datasets, processes, containers and columns by words in their names."""

from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import Any

from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Length

from catalog.access import Access
from catalog.facts import DatasetKind
from catalog.graph import browse
from catalog.graph.shapes import SearchHit
from catalog.graph.summaries import process_label
from catalog.models import Column, Dataset, Trait, bulk
from catalog.models.base import FOREVER
from catalog.readers.names import DEFAULT

MAX_HITS = 1000
MAX_WORDS = 10
# Between equally good matches.
KIND_ORDER = {"schema": 1, "catalog": 1, "process": 2, "column": 3}


def containing(field: str, text: str, *, is_lower: bool = False) -> Q:
    """SQLite ignores the case of ASCII letters only, so a lower-case field is matched as it is."""
    lookup = f"{field}__contains" if is_lower else f"{field}__icontains"
    words = (text.lower() if is_lower else text).split()[:MAX_WORDS]
    return reduce(and_, (Q(**{lookup: word}) for word in words), Q())


def named(datasets: QuerySet[Dataset], text: str) -> QuerySet[Dataset]:
    """By any of their names."""
    matches = containing("lookup", text, is_lower=True)
    merged = Dataset.objects.filter(matches, merged_into__isnull=False)
    return datasets.filter(matches | Q(pk__in=merged.values("merged_into")))


def _best(rows: QuerySet[Any], field: str, text: str) -> QuerySet[Any]:
    closeness = Case(
        When(**{f"{field}__iexact": text}, then=0),
        When(**{f"{field}__istartswith": text}, then=1),
        When(**{f"{field}__icontains": text}, then=2),
        default=3,
    )
    return rows.order_by(closeness, Length(field), field, "pk")


def _hit(uid: str, kind: str, name: str, label: str, context: str) -> SearchHit:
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
    best = _best(rows.filter(kind=kind) if kind else rows, "label", text)
    for uid, found, name, label, catalog, schema in best.values_list(*fields)[:MAX_HITS]:
        yield _hit(uid, found, name, label, _place(catalog, schema))


def _processes(access: Access, text: str) -> Iterator[SearchHit]:
    rows = _best(browse.processes(access).filter(containing("name", text)), "name", text)
    fields = "uid", "name", "parent__name", "workspace__name"
    for uid, name, parent, workspace in rows.values_list(*fields)[:MAX_HITS]:
        label = process_label(name, parent)
        context = workspace if label == name else f"{workspace} / {parent}"
        yield _hit(uid, "process", name, label, context)


def _schemas(access: Access, text: str) -> Iterator[SearchHit]:
    for row in browse.schemas(access).filter(containing("name", text))[:MAX_HITS]:
        catalog = row.catalog.name
        yield _hit(row.uid, "schema", f"{catalog}.{row.name}", row.name, catalog)


def _catalogs(access: Access, text: str) -> Iterator[SearchHit]:
    for row in browse.catalogs(access).filter(containing("name", text))[:MAX_HITS]:
        yield _hit(row.uid, "catalog", row.name, row.name, row.source.name)


def _columns(access: Access, text: str) -> Iterator[SearchHit]:
    """`orders.total` finds the column `total` of tables named like `orders`."""
    table, _, column = text.rpartition(".")
    if not column:
        return
    matches = Column.objects.filter(containing("lookup", column, is_lower=True))
    best = _best(matches, "lookup", column.lower()).values_list("document", "name")
    names: dict[int, list[str]] = {}
    for document, name in best[: MAX_HITS * 10]:
        names.setdefault(document, []).append(name)
    holders = Trait.objects.filter(
        containing("dataset__lookup", table, is_lower=True),
        document__in=bulk.among(names),
        valid_to=FOREVER,
        dataset__listed=True,
    )
    if not access.is_admin:
        holders = holders.filter(dataset__in=access.datasets())
    fields = "document", "dataset__uid", "dataset__name"
    for document, uid, dataset in holders.values_list(*fields)[:MAX_HITS]:
        for name in names[document]:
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
            hits += find(access, text)
    wanted = text.lower()

    def rank(hit: SearchHit) -> tuple[int, int, int, str]:
        label = hit["label"].lower()
        tests = wanted in (label, hit["name"].lower()), label.startswith(wanted), wanted in label
        closeness = (*tests, True).index(True)
        return closeness, KIND_ORDER.get(hit["kind"], 0), len(label), hit["name"]

    return sorted(hits, key=rank)[:MAX_HITS]
