"""Lineage to take away."""

from typing import Annotated, Literal

from django.http import HttpResponse
from msgspec import Meta, Struct

from catalog.api.routes.lineage import Anchored
from catalog.graph.dataset_walk import directions_of
from catalog.graph.shapes import Direction
from catalog.names import lookup
from catalog.questions import diagram
from catalog.questions.export import chart
from catalog.questions.export.page import page
from catalog.questions.export.snapshot import snapshot
from catalog.routing.parameters import ALL_ROWS, Count, Name, lineage_at
from catalog.routing.router import Call, Router, Scope
from catalog.routing.shares import Share
from catalog.text.mermaid import Edge, Node

router = Router("Export")
MAX_CHART_DATASETS = 1000


def _file(name: str, media_type: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(text, f"{media_type}; charset=utf-8", headers=headers)


class HtmlQuery(Struct):
    anchor: Name | None = None
    namespace: str | None = None
    depth: Count | None = None
    sql: Annotated[bool, Meta(description="Include statements, files and expressions.")] = False


class ChartQuery(Anchored):
    column: str | None = None
    direction: Literal["upstream", "downstream", "both"] = "both"
    depth: Count = ALL_ROWS


class ChartBox(Struct):
    id: str
    lines: list[str]
    style: Literal["anchor", "process", "unknown"] | None = None


class ChartArrow(Struct):
    source: str
    target: str
    dotted: bool = False


class ChartRequest(Struct):
    boxes: Annotated[list[ChartBox], Meta(max_length=20_000)]
    arrows: Annotated[list[ChartArrow], Meta(max_length=200_000)]
    gap_count: Count = 0


@router.get("v1/export/html", gives=bytes, share=Share.EXPORTS)
def export_html(call: Call, query: HtmlQuery) -> HttpResponse:
    """The explorer in one file, with what lies up and down from `anchor`, or all that you see."""
    anchor = (
        lookup.find_anchor(call.lineage, query.anchor, query.namespace) if query.anchor else None
    )
    text = page(snapshot(call.access, anchor, query.depth, sql=query.sql))
    return _file("lineage.html", "text/html", text)


@router.get("v1/export/mermaid", share=Share.EXPORTS)
def export_mermaid(call: Call, query: ChartQuery) -> chart.Chart:
    """The lineage of a dataset, a column or a process as a Mermaid flowchart."""
    lineage = lineage_at(call, query.as_of, external=query.external)
    sides = list(directions_of(query.direction))
    if query.column is not None:
        dataset = lookup.find_dataset(lineage, query.anchor, query.namespace)
        trace = diagram.trace(
            lineage, dataset, query.column, influences=False, limit=MAX_CHART_DATASETS
        )
        return chart.of_trace(trace, sides, query.depth)
    anchor = lookup.find_anchor(lineage, query.anchor, query.namespace)
    depths = {side: query.depth if side in sides else 0 for side in Direction}
    return chart.of_graph(diagram.graph(lineage, anchor, depths, limit=MAX_CHART_DATASETS))


@router.route("POST", "v1/export/mermaid", Scope.READ, gives=bytes, share=Share.EXPORTS)
def write_mermaid(call: Call, body: ChartRequest) -> HttpResponse:
    """These boxes and arrows as a Mermaid flowchart. The explorer sends what it has drawn."""
    nodes = (Node(x.id, tuple(x.lines), x.style) for x in body.boxes)
    edges = (Edge(x.source, x.target, is_dotted=x.dotted) for x in body.arrows)
    text = chart.chart(nodes, edges, body.gap_count) + "\n"
    return _file("lineage.mmd", "text/plain", text)
