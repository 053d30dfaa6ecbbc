"""What the explorer draws: a graph, a dataset's neighbours, a column's trace."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import cast

from catalog.graph import columns, gaps, shapes, summaries
from catalog.graph.column_walk import ColumnKey, ColumnWalk, find_column
from catalog.graph.dataset_walk import Anchor, DatasetWalk, with_tasks
from catalog.graph.diagram import CENTRE, Diagram
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import Dataset, Process, bulk
from catalog.questions import search

UP, DOWN = Direction.UPSTREAM, Direction.DOWNSTREAM
MAX_READERS = 50


def graph(
    lineage: Lineage,
    anchor: Anchor,
    depths: Mapping[Direction, int],
    fan_out: int | None = None,
    limit: int = 1000,
) -> shapes.Graph:
    diagram = Diagram(lineage)
    if isinstance(anchor, Process):
        diagram.processes = dict.fromkeys(with_tasks(lineage, anchor.pk), CENTRE)
    else:
        diagram.datasets[anchor.pk] = CENTRE
    room = limit - len(diagram.datasets)
    # Upstream is seldom large, and leaves the rest of its half to downstream.
    up = DatasetWalk(lineage, anchor, UP, depths[UP], fan_out, room // 2 if depths[DOWN] else room)
    room -= len(up.distances) + len(up.hidden)
    down = DatasetWalk(lineage, anchor, DOWN, depths[DOWN], fan_out, room)
    for walk in (down, up):
        diagram.place(diagram.datasets, walk.direction, walk.distances | walk.hidden)
        diagram.place(diagram.processes, walk.direction, walk.processes)
        diagram.links.update(walk.links)
    for walk in (down, up):
        for dataset, others in walk.left_out.items():
            diagram.folded[dataset, walk.direction] = len(others - diagram.datasets.keys())
    omissions = up.omissions | down.omissions
    # On a cycle, what one side left out may be drawn on the other.
    omissions = replace(omissions, left_out=omissions.left_out - diagram.datasets.keys())
    diagram.add_links_within()
    readers = diagram.limit_readers(fan_out or MAX_READERS)
    nodes, edges = diagram.present()
    return {
        "anchor": anchor.uid,
        "nodes": nodes,
        "edges": edges,
        "hidden": len(omissions.hidden),
        "truncated": omissions.truncated or readers > 0,
        **gaps.completeness(
            gaps.of_omissions(omissions),
            gaps.of_readers(readers),
            gaps.of_links(lineage, diagram.links),
        ),
    }


def neighbour_ids(lineage: Lineage, anchor: Anchor, side: Direction, words: str) -> list[int]:
    """The neighbours that the caller may see, ordered by name."""
    ends = DatasetWalk(lineage, anchor, side, depth=1).distances
    found = lineage.access.datasets().filter(pk__in=bulk.among(ends))
    if words.strip():
        found = search.named(found, words)
    return list(found.order_by("name", "pk").values_list("pk", flat=True))


def neighbours(
    lineage: Lineage, anchor: Anchor, side: Direction, ids: list[int]
) -> list[shapes.Neighbour]:
    diagram = Diagram(lineage)
    links = DatasetWalk(lineage, anchor, side, depth=1).links
    diagram.links = {link for link in links if link.end(side) in ids}
    diagram.place(diagram.datasets, side, dict.fromkeys(ids, 1))
    diagram.place(diagram.processes, side, {link.process: 1 for link in diagram.links})
    for link in diagram.links:
        if start := link.start(side):
            diagram.datasets.setdefault(start, CENTRE)
    nodes, edges = diagram.present()
    by_id = {node["id"]: node for node in nodes}
    uids = dict(Dataset.objects.filter(pk__in=ids).values_list("pk", "uid"))
    found: list[shapes.Neighbour] = []
    for uid in (uids[pk] for pk in ids):
        own = [edge for edge in edges if edge["source" if side is UP else "target"] == uid]
        processes = sorted({edge["process"] for edge in own if edge["process"]})
        node = cast(shapes.DatasetNode, by_id[uid])
        pills = [cast(shapes.ProcessNode, by_id[process]) for process in processes]
        found.append({"node": node, "edges": own, "processes": pills})
    return found


def graph_columns(
    lineage: Lineage, datasets: Mapping[int, str], among: Collection[int] | None
) -> shapes.GraphColumns:
    links = {
        link: None
        for side in Direction
        for link in lineage.links(datasets, side)
        if among is None or link.end(side) in among
    }
    known = columns.known_columns(lineage, datasets)
    return {
        "columns": {uid: known[pk] for pk, uid in datasets.items()},
        "flows": columns.present_flows(lineage, list(columns.flows_on(lineage, links))),
    }


def traced_columns(
    lineage: Lineage, found: Mapping[ColumnWalk, Mapping[ColumnKey, int]]
) -> list[shapes.TracedColumn]:
    cards = summaries.datasets(lineage, {key[0] for keys in found.values() for key in keys})
    spell = columns.Spelling(lineage, cards)
    return [
        {
            "dataset": cards[key[0]]["id"],
            "column": spell(key[0], walk.names[key]),
            "direction": walk.direction,
            "distance": distance,
        }
        for walk, distances in found.items()
        for key, distance in distances.items()
    ]


def trace(
    lineage: Lineage, dataset: Dataset, column: str, *, influences: bool, limit: int
) -> shapes.Trace:
    column = find_column(lineage, dataset, column)
    walks = [
        ColumnWalk(lineage, dataset.pk, column, side, influences=influences, limit=limit // 2 or 1)
        for side in (DOWN, UP)
    ]
    diagram = Diagram(lineage)
    diagram.datasets[dataset.pk] = CENTRE
    for walk in walks:
        # Later keys overwrite earlier ones, so each dataset gets its nearest column's distance.
        nearest = {key[0]: distance for key, distance in reversed(walk.distances.items())}
        diagram.place(diagram.datasets, walk.direction, nearest | walk.hidden)
        diagram.links.update(flow.link for flow in walk.flows)
    nodes, edges = diagram.present()
    traced: list[shapes.TracedColumn] = [{"dataset": dataset.uid, "column": column, **CENTRE}]
    traced += traced_columns(lineage, {walk: walk.distances for walk in walks})
    omissions = walks[0].omissions | walks[1].omissions
    return {
        "anchor": dataset.uid,
        "nodes": nodes,
        "edges": edges,
        "hidden": len(omissions.hidden),
        "truncated": omissions.truncated,
        **gaps.completeness(
            gaps.of_omissions(omissions), gaps.capped(walks[1].gaps() + walks[0].gaps())
        ),
        "columns": traced,
        "flows": columns.present_flows(lineage, walks[0].flows | walks[1].flows),
    }
