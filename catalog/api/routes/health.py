"""Failures and what they left stale, and datasets that nothing reads."""

from typing import Annotated, Literal

from django.http import StreamingHttpResponse
from msgspec import Meta, Struct

from catalog.api.routes.lineage import Ids
from catalog.graph.shapes import Direction
from catalog.models import bulk
from catalog.names import lookup
from catalog.questions.health.report import Recovery, of_diagram, recovery
from catalog.questions.unused import UnusedDataset, Usage, Watch
from catalog.questions.unused_columns import ColumnUses, column_uses
from catalog.routing.downloads import csv_download
from catalog.routing.parameters import Count, Dated, Name, Page, Paged, Time, lineage_at, page
from catalog.routing.router import Call, Router, Scope
from catalog.text import spreadsheet

router = Router("Upkeep")


class FailureQuery(Dated):
    anchor: Name | None = None
    namespace: str | None = None


class FailureRequest(Struct):
    datasets: Ids
    as_of: Time | None = None
    anchor: Annotated[Name, Meta(description="Adds all within the depths of it.")] | None = None
    upstream: Count = 0
    downstream: Count = 0
    external: Annotated[bool, Meta(description="Go on through external catalogs.")] = False


class UnusedQuery(Paged):
    days: Annotated[int, Meta(ge=1, le=9999)] = 30
    format: Literal["json", "csv"] = "json"


class ColumnUseQuery(Dated):
    anchor: Name
    namespace: str | None = None


class UnusedList(Page[UnusedDataset], Watch):
    pass


@router.get("v1/failures")
def get_failures(call: Call, query: FailureQuery) -> Recovery:
    """Failed processes, the datasets that are stale, and the order in which to run things again.

    With `anchor`, only what bears on that dataset.
    """
    lineage = lineage_at(call, query.as_of)
    if query.anchor is None:
        return recovery(lineage)
    return recovery(lineage, [lookup.find_dataset(lineage, query.anchor, query.namespace).pk])


@router.route("POST", "v1/graph/failures", Scope.READ)
def get_graph_failures(call: Call, body: FailureRequest) -> Recovery:
    """Which of these datasets are stale, and because of what.

    With `anchor`, it also covers what a diagram of it has folded away.
    """
    lineage = lineage_at(call, body.as_of, external=body.external)
    rows = call.access.datasets().filter(uid__in=bulk.of(body.datasets))
    datasets = set(rows.values_list("pk", flat=True))
    anchor = None if body.anchor is None else lookup.find_anchor(lineage, body.anchor, None)
    depths = {Direction.UPSTREAM: body.upstream, Direction.DOWNSTREAM: body.downstream}
    return of_diagram(lineage, datasets, anchor, depths)


@router.get("v1/unused/columns")
def get_column_uses(call: Call, query: ColumnUseQuery) -> ColumnUses:
    """The dashboards that use each column of a dataset, through any number of steps."""
    lineage = lineage_at(call, query.as_of, external=True)
    return column_uses(lineage, lookup.find_dataset(lineage, query.anchor, query.namespace))


@router.get("v1/unused", gives=UnusedList)
def list_unused(call: Call, query: UnusedQuery) -> UnusedList | StreamingHttpResponse:
    """Datasets that nothing has read for `days`, then those that feed only them.

    `format=csv` downloads them all.
    """
    usage = Usage(call.access, query.days)
    datasets, watch = usage.datasets, usage.watch()
    if query.format == "csv":
        rows = spreadsheet.unused_rows(usage.present(datasets), watch["gaps"])
        return csv_download(f"unused-{query.days}-days", spreadsheet.UNUSED_COLUMNS, rows)
    return {**page(call, query, datasets, usage.present), **watch}
