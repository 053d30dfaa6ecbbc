"""Questions about the graph."""

from typing import Annotated, Literal

from django.http import StreamingHttpResponse
from msgspec import Meta, Struct

from catalog.facts import BadInputError
from catalog.graph import shapes
from catalog.graph.dataset_walk import Anchor
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import bulk
from catalog.names import lookup
from catalog.questions import diagram, edges, impact, labels, paths
from catalog.routing.downloads import csv_download
from catalog.routing.parameters import (
    Count,
    Dated,
    Name,
    Page,
    Paged,
    Time,
    Words,
    lineage_at,
    page,
)
from catalog.routing.router import Call, Router, Scope
from catalog.text import spreadsheet

router = Router("Lineage")
Cap = Annotated[int, Meta(ge=1, le=20_000)]
Ids = Annotated[list[str], Meta(max_length=20_000)]


class Anchored(Dated, kw_only=True):
    anchor: Name
    namespace: Annotated[str, Meta(description="Chooses between equal names.")] | None = None
    external: Annotated[bool, Meta(description="Go on through external catalogs.")] = False


class GraphQuery(Anchored):
    upstream: Count = 3
    downstream: Count = 3
    fan_out: Annotated[Cap, Meta(description="The most new neighbours of a dataset.")] | None = None
    limit: Annotated[Cap, Meta(description="The most datasets.")] = 1000


class ImpactQuery(Anchored):
    column: str | None = None
    direction: Literal["upstream", "downstream", "both"] = "both"
    depth: Count | None = None
    influences: Annotated[bool, Meta(description="Follow row influences too.")] = False
    to: Annotated[Name, Meta(description="Only what lies on a path to this dataset.")] | None = None
    to_column: str | None = None
    q: Words = ""
    kind: shapes.ImpactKind | None = None
    limit: Count | None = None
    offset: Count = 0
    format: Literal["json", "csv"] = "json"


class TraceQuery(Anchored, kw_only=True):
    column: str
    influences: bool = False
    limit: Cap = 1000


class PathsQuery(Anchored, kw_only=True):
    to: Name
    column: str | None = None
    to_column: str | None = None
    influences: bool = False


class NeighbourQuery(Paged, kw_only=True):
    anchor: Name
    direction: Direction
    q: Words = ""
    as_of: Time | None = None


class LabelsRequest(Struct):
    datasets: Ids
    as_of: Time | None = None


class ColumnsRequest(Struct):
    datasets: Ids
    among: Ids | None = None
    as_of: Time | None = None


def _paths(
    lineage: Lineage, anchor: Anchor, to: str, query: PathsQuery | ImpactQuery
) -> shapes.Trace:
    other = paths.End(lookup.find_anchor(lineage, to), query.to_column)
    start = paths.End(anchor, query.column)
    return paths.between(lineage, start, other, influences=query.influences)


def _visible(call: Call, ids: list[str]) -> dict[int, str]:
    return dict(call.access.datasets().filter(uid__in=bulk.of(ids)).values_list("pk", "uid"))


@router.get("v1/graph")
def get_graph(call: Call, query: GraphQuery) -> shapes.Graph:
    """The datasets and processes around a dataset or a process."""
    lineage = lineage_at(call, query.as_of, external=query.external)
    anchor = lookup.find_anchor(lineage, query.anchor, query.namespace)
    depths = {Direction.UPSTREAM: query.upstream, Direction.DOWNSTREAM: query.downstream}
    return diagram.graph(lineage, anchor, depths, query.fan_out, query.limit)


@router.get("v1/impact", gives=shapes.Impact)
def get_impact(call: Call, query: ImpactQuery) -> shapes.Impact | StreamingHttpResponse:
    """All that is upstream or downstream of a dataset, a column or a process.

    Every row is returned unless `limit` is given. `format=csv` downloads them.
    """
    lineage = lineage_at(call, query.as_of, external=query.external)
    anchor = lookup.find_anchor(lineage, query.anchor, query.namespace)
    answer = impact.impact(
        lineage,
        anchor,
        column=query.column,
        direction=query.direction,
        depth=query.depth,
        influences=query.influences,
    )
    if query.to is not None:
        answer = paths.along(answer, _paths(lineage, anchor, query.to, query))
    elif query.to_column is not None:
        raise BadInputError("`to_column` needs `to`, the dataset that it is in.")
    answer = impact.narrowed(answer, query.q, query.kind)
    if query.format == "csv":
        subject = "-".join(filter(None, (anchor.name[-100:], query.column, query.direction)))
        return csv_download(
            f"impact-{subject}", spreadsheet.IMPACT_COLUMNS, spreadsheet.impact_rows(answer)
        )
    end = None if query.limit is None else query.offset + query.limit
    return {**answer, "results": answer["results"][query.offset : end]}


@router.get("v1/trace")
def trace_column(call: Call, query: TraceQuery) -> shapes.Trace:
    """A column's whole path, both ways, as a graph."""
    lineage = lineage_at(call, query.as_of, external=query.external)
    dataset = lookup.find_dataset(lineage, query.anchor, query.namespace)
    return diagram.trace(
        lineage, dataset, query.column, influences=query.influences, limit=query.limit
    )


@router.get("v1/paths")
def get_paths(call: Call, query: PathsQuery) -> shapes.Trace:
    """All paths between two datasets, or two columns, whichever of them is upstream."""
    lineage = lineage_at(call, query.as_of, external=query.external)
    anchor = lookup.find_anchor(lineage, query.anchor, query.namespace)
    return _paths(lineage, anchor, query.to, query)


@router.get("v1/neighbours")
def list_neighbours(call: Call, query: NeighbourQuery) -> Page[shapes.Neighbour]:
    """The datasets next to the anchor on one side, with the edges that join them."""
    lineage, side = lineage_at(call, query.as_of), query.direction
    anchor = lookup.find_anchor(lineage, query.anchor)
    found = diagram.neighbour_ids(lineage, anchor, side, query.q)
    return page(call, query, found, lambda ids: diagram.neighbours(lineage, anchor, side, ids))


@router.route("POST", "v1/graph/columns", Scope.READ)
def get_columns(call: Call, body: ColumnsRequest) -> shapes.GraphColumns:
    """The columns of `datasets`, and their flows to and from `among`, or any dataset."""
    among = None if body.among is None else _visible(call, body.among)
    return diagram.graph_columns(lineage_at(call, body.as_of), _visible(call, body.datasets), among)


@router.route("POST", "v1/graph/labels", Scope.READ)
def get_labels(call: Call, body: LabelsRequest) -> labels.GraphLabels:
    """The owners and tags of `datasets`."""
    return labels.labels(lineage_at(call, body.as_of), _visible(call, body.datasets))


@router.get("v1/edges/{id}")
def get_edge(call: Call, id: str, query: Dated) -> shapes.EdgeDetail:
    """The process behind an edge, its SQL and its column mappings."""
    return edges.find(lineage_at(call, query.as_of), id)
