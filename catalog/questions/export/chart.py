"""A graph or a column's trace as a Mermaid flowchart."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from catalog.facts import FlowType, ProcessType
from catalog.graph import gaps, shapes
from catalog.text.mermaid import Edge, Node, flowchart
from catalog.text.plurals import counted
from catalog.text.process_names import repeats_name

STYLES = {
    "anchor": "stroke:#2458e6,stroke-width:3px",
    "process": "fill:none,stroke:#8a94a6",
    "unknown": "fill:none,stroke:#8a94a6,stroke-dasharray:4",
    "note": "fill:#fff4d6,stroke:#b7791f,color:#5c3d00",
}


class Chart(shapes.Completeness):
    text: str


def chart(nodes: Iterable[Node], edges: Iterable[Edge], gap_count: int) -> str:
    """A chart gets pasted far from its command's gaps, so it says itself that it has some."""
    note = Node(None, ("This may not be all:", counted(gap_count, "gap")), "note")
    return flowchart([*nodes, *([note] if gap_count else [])], edges, STYLES)


def _dataset(node: shapes.DatasetSummary) -> tuple[str, ...]:
    place = node["name"].removesuffix(node["label"]).rstrip("./")
    return tuple(filter(None, (node["label"], place, "dropped" if node["dropped"] else "")))


def _lines(node: shapes.GraphNode) -> tuple[str, ...]:
    if node["kind"] == "restricted":
        return ("Restricted",)
    named = cast(shapes.DatasetNode, node)
    return (named["label"],) if node["kind"] == "process" else _dataset(named)


def _style(node: shapes.GraphNode, anchor: str) -> str | None:
    if node["id"] == anchor:
        return "anchor"
    return {"restricted": "unknown", "process": "process"}.get(node["kind"])


def of_graph(graph: shapes.Graph) -> Chart:
    """A process names its arrows. It is a box only if it is the anchor, or lacks an end."""
    nodes = {node["id"]: node for node in graph["nodes"]}
    edges: list[Edge] = []
    for edge in graph["edges"]:
        source, target, process = edge["source"], edge["target"], edge["process"]
        if source and target and process != graph["anchor"]:
            by = cast(shapes.ProcessNode | None, nodes.get(process or ""))
            label = by["label"] if by and by["type"] is not ProcessType.DEFINITION else None
            is_said = label and repeats_name(label, _lines(nodes[target])[0])
            edges.append(Edge(source, target, None if is_said else label, edge["stale"]))
        else:
            ends = (source, process), (process, target)
            edges += (Edge(a, b, None, edge["stale"]) for a, b in ends if a and b)
    used = {graph["anchor"], *(end for edge in edges for end in edge[:2])}
    boxes = [
        Node(key, _lines(node), _style(node, graph["anchor"]))
        for key, node in nodes.items()
        if key in used or node["kind"] != "process"
    ]
    return {"text": chart(boxes, edges, len(graph["gaps"])), **gaps.completeness(graph["gaps"])}


def of_trace(trace: shapes.Trace, sides: Sequence[shapes.Direction], depth: int) -> Chart:
    nodes = {node["id"]: node for node in trace["nodes"]}
    boxes = {
        (key := (x["dataset"], x["column"])): Node(
            key, (x["column"], _lines(nodes[x["dataset"]])[0]), None if x["distance"] else "anchor"
        )
        for x in trace["columns"]
        if x["direction"] in (None, *sides) and x["distance"] <= depth
    }
    text = chart(boxes.values(), _arrows(trace["flows"]), len(trace["gaps"]))
    return {"text": text, **gaps.completeness(trace["gaps"])}


def _arrows(flows: Iterable[shapes.Flow]) -> Iterator[Edge]:
    for flow in flows:
        source, target, how = flow["source"], flow["target"], flow["type"]
        label = None if how is FlowType.IDENTITY else how.value.lower()
        yield Edge(
            (source["dataset"], source["column"]), (target["dataset"], target["column"]), label
        )
