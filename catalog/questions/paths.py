"""All paths between two datasets or two columns: what lies downstream of one and upstream of the
other. Either may be the upstream one."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from catalog.facts import BadInputError
from catalog.graph import columns, gaps, shapes
from catalog.graph.column_walk import ColumnKey, ColumnWalk, find_column
from catalog.graph.dataset_walk import Anchor, DatasetWalk, with_tasks
from catalog.graph.diagram import CENTRE, Diagram
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction, Gap
from catalog.graph.traversal import Omissions
from catalog.models import Dataset, Process
from catalog.questions.diagram import traced_columns

UP, DOWN = Direction.UPSTREAM, Direction.DOWNSTREAM
#: The side of the anchor on which the other end may lie, and the way back from there.
WAYS = ((DOWN, UP), (UP, DOWN))


class End(NamedTuple):
    entity: Anchor
    column: str | None = None


def between(lineage: Lineage, anchor: End, to: End, *, influences: bool = False) -> shapes.Trace:
    """Sides and distances are as seen from the anchor. With no path, it holds the anchor alone."""
    if not isinstance(to.entity, Dataset):
        raise BadInputError(f"{to.entity.name} is a process. Paths lead to a dataset.")
    if (anchor.column is None) != (to.column is None):
        raise BadInputError("Name a column at both ends of the paths, or at neither.")
    found = _Paths(lineage, anchor.entity)
    if anchor.column is None or to.column is None:
        found.between_datasets(anchor.entity, to.entity)
    elif isinstance(anchor.entity, Dataset):
        found.between_columns(anchor.entity, anchor.column, to.entity, to.column, influences)
    else:
        raise BadInputError(f"{anchor.entity.name} is a process, and has no columns.")
    nodes, edges = found.diagram.present()
    return {
        "anchor": anchor.entity.uid,
        "nodes": nodes,
        "edges": edges,
        "hidden": len(found.omissions.hidden),
        "truncated": False,
        **gaps.completeness(gaps.of_omissions(found.omissions), gaps.capped(found.gaps)),
        "columns": found.columns,
        "flows": columns.present_flows(lineage, found.flows),
    }


def along(answer: shapes.Impact, paths: shapes.Trace) -> shapes.Impact:
    """Only the rows that lie on the paths, and only the gaps that bear on those."""
    on: set[tuple[str, str | None]] = {(x["dataset"], x["column"]) for x in paths["columns"]}
    on |= {(node["id"], None) for node in paths["nodes"]}
    rows = [row for row in answer["results"] if (row["id"], row["column"]) in on]
    sides = [row["direction"] for row in rows if row["kind"] != "process"]
    return {
        "results": rows,
        "count": len(rows),
        "totals": {
            "upstream": sides.count(UP),
            "downstream": sides.count(DOWN),
        },
        "hidden": paths["hidden"],
        "truncated": paths["truncated"],
        **gaps.completeness(paths["gaps"]),
    }


class _Paths:
    def __init__(self, lineage: Lineage, anchor: Anchor) -> None:
        self._lineage = lineage
        self.diagram = Diagram(lineage)
        if isinstance(anchor, Process):
            self.diagram.processes = dict.fromkeys(with_tasks(lineage, anchor.pk), CENTRE)
        else:
            self.diagram.datasets[anchor.pk] = CENTRE
        self.omissions = Omissions()
        self.gaps: list[Gap] = []
        self.columns: list[shapes.TracedColumn] = []
        self.flows: dict[columns.LinkedFlow, None] = {}

    def between_datasets(self, anchor: Anchor, to: Dataset) -> None:
        lineage, diagram = self._lineage, self.diagram
        upstream_walks = {}
        for side, way_back in WAYS:
            out, back = DatasetWalk(lineage, anchor, side), DatasetWalk(lineage, to, way_back)
            self._note(out.omissions, back.omissions)
            upstream_walks[side] = out if side is UP else back
            if to.pk not in out.distances:
                continue
            on = {pk: far for pk, far in out.distances.items() if pk in back.distances}
            on[to.pk] = out.distances[to.pk]
            diagram.place(diagram.datasets, side, on)
            starts = on.keys() | ({anchor.pk} if isinstance(anchor, Dataset) else set())
            diagram.links.update(
                link
                for link in out.links
                if link.end(side) in on
                and (link.start(side) in starts or diagram.processes.get(link.process) is CENTRE)
            )
        for side in self._sides_in_doubt():
            self.gaps += gaps.of_links(lineage, upstream_walks[side].links)

    def between_columns(
        self, anchor: Dataset, column: str, to: Dataset, to_column: str, influences: bool
    ) -> None:
        lineage, diagram = self._lineage, self.diagram
        column, to_column = (
            find_column(lineage, anchor, column),
            find_column(lineage, to, to_column),
        )
        start = anchor.pk, lineage.columns.key(anchor.pk, column)
        goal = to.pk, lineage.columns.key(to.pk, to_column)
        self.columns.append({"dataset": anchor.uid, "column": column, **CENTRE})
        upstream_walks = {}
        for side, way_back in WAYS:
            out = ColumnWalk(lineage, anchor.pk, column, side, influences=influences)
            back = ColumnWalk(lineage, to.pk, to_column, way_back, influences=influences)
            self._note(out.omissions, back.omissions)
            upstream_walks[side] = out if side is UP else back
            if goal not in out.distances:
                continue
            on = {x: far for x, far in out.distances.items() if x in back.distances or x == goal}
            flows = dict.fromkeys(self._flows_among(out, {start, *on}))
            diagram.place(diagram.datasets, side, {x[0]: far for x, far in reversed(on.items())})
            diagram.links.update(flow.link for flow in flows)
            self.flows |= flows
            self.columns += traced_columns(lineage, {out: on})
        for side in self._sides_in_doubt():
            self.gaps += upstream_walks[side].gaps()

    def _flows_among(self, walk: ColumnWalk, on: Set[ColumnKey]) -> Iterator[columns.LinkedFlow]:
        key, datasets = self._lineage.columns.key, {dataset for dataset, _ in on}
        for linked in walk.flows:
            _, source, target, flow = linked
            written = flow.target_column
            arrives = (target, key(target, written)) in on if written else target in datasets
            if arrives and (source, key(source, flow.source_column)) in on:
                yield linked

    def _note(self, out: Omissions, back: Omissions) -> None:
        """A path that was not followed must have stopped the walks from both of its ends."""
        if out and back:
            self.omissions |= out | back

    def _sides_in_doubt(self) -> set[Direction]:
        """Where SQL that was not understood could hide a path: both sides, until one is found."""
        found = {x["direction"] for x in self.diagram.datasets.values() if x["direction"]}
        return found or set(Direction)
