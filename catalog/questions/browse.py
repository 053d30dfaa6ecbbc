"""The catalog tree and the lists of processes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import Case, Count, Exists, Max, OuterRef, Q, QuerySet, Sum, When
from django.db.models.functions import Lower
from django.utils.crypto import salted_hmac

from catalog.access import Access
from catalog.facts import ProcessType, to_time
from catalog.graph import shapes
from catalog.graph.summaries import ref
from catalog.models import Catalog, Dataset, Process, Schema, Source, Workspace, bulk
from catalog.readers.names import REFERENCE_MARK


def datasets(access: Access) -> QuerySet[Dataset]:
    return access.datasets().filter(listed=True)


def schemas(access: Access) -> QuerySet[Schema]:
    """The schemas in the tree. An empty one is listed only if DDL created it."""
    is_filled = Exists(datasets(access).filter(schema=OuterRef("pk")))
    found = access.schemas().filter(Q(declared=True) | is_filled)
    return found.select_related("catalog__source").order_by(Lower("name"), "pk")


def catalogs(access: Access) -> QuerySet[Catalog]:
    found = access.catalogs().filter(
        Q(declared=True) | Q(pk__in=schemas(access).order_by().values("catalog"))
    )
    placeholders_last = Case(When(source__name__startswith=REFERENCE_MARK, then=1), default=0)
    return found.select_related("source").order_by(placeholders_last, Lower("name"), "source__name")


def sources(access: Access) -> QuerySet[Source]:
    in_use = catalogs(access).order_by().values("source")
    return access.sources().filter(pk__in=in_use).order_by("name")


def processes(access: Access) -> QuerySet[Process]:
    return access.processes().exclude(type=ProcessType.DEFINITION)


def top_level(
    access: Access, rows: QuerySet[Process], *, within_workspace: bool
) -> QuerySet[Process]:
    """The processes that cannot be reached through a parent in the same list."""
    parents = access.processes().filter(pk=OuterRef("parent"))
    if within_workspace:
        parents = parents.filter(workspace=OuterRef("workspace"))
    return rows.exclude(Exists(parents))


def last_captured(access: Access) -> datetime | None:
    moment = access.workspaces().aggregate(latest=Max("captured"))["latest"]
    return None if moment is None else to_time(moment)


def version(access: Access) -> str:
    """A digest of which datasets are listed. It is salted, as row numbers tell of hidden rows."""
    found = datasets(access).aggregate(Count("pk"), Sum("pk"), Sum("schema"))
    return salted_hmac("catalog version", str(found), algorithm="sha256").hexdigest()[:12]


def workspaces(access: Access) -> QuerySet[Workspace]:
    is_used = Exists(processes(access).filter(workspace=OuterRef("pk")))
    return access.workspaces().filter(is_used).order_by(Lower("name"), "pk")


def _counts(
    rows: QuerySet[Dataset] | QuerySet[Process],
    link: str,
    containers: Iterable[int],
) -> dict[int, int]:
    inside = rows.filter(**{f"{link}__in": bulk.among(containers)})
    return dict(inside.values_list(link).annotate(count=Count("*")))


def present_catalogs(access: Access, rows: Sequence[Catalog]) -> list[shapes.Catalog]:
    # Counted by schema, as an index is in that order.
    inside = dict(Schema.objects.filter(catalog__in=rows).values_list("pk", "catalog"))
    counts = Counter[int]()
    for schema, count in _counts(datasets(access), "schema", inside).items():
        counts[inside[schema]] += count
    return [
        {
            **ref(row),
            "source": ref(row.source),
            "external": row.external,
            "dataset_count": counts.get(row.pk, 0),
        }
        for row in rows
    ]


def present_schemas(access: Access, rows: Sequence[Schema]) -> list[shapes.Schema]:
    counts = _counts(datasets(access), "schema", (row.pk for row in rows))
    return [
        {
            **ref(row),
            "source": ref(row.catalog.source),
            "catalog": ref(row.catalog),
            "dataset_count": counts.get(row.pk, 0),
        }
        for row in rows
    ]


def present_workspaces(access: Access, rows: Sequence[Workspace]) -> list[shapes.Workspace]:
    counts = _counts(processes(access), "workspace", (row.pk for row in rows))
    return [{**ref(row), "process_count": counts.get(row.pk, 0)} for row in rows]
