"""The rows of an impact analysis as trees, with the processes and expressions between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, TypedDict

from catalog.facts import FlowType, ProcessType
from catalog.graph import columns, gaps, summaries
from catalog.graph.column_walk import ColumnWalk, find_column
from catalog.graph.dataset_walk import Anchor, DatasetWalk, directions_of, with_tasks
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Completeness, Direction, Impact, ImpactKind, ImpactRow
from catalog.models import Dataset
from catalog.questions.impact import anchor_row
from catalog.questions.spanning_tree import span


class ImpactStep(TypedDict):
    """How a branch is joined to its parent. Only columns have a `type`."""

    #: Its label. Null for a view's definition, a manual link, and one that the caller may not see.
    process: str | None
    type: FlowType | None
    expression: str | None
    line: int | None


class ImpactBranch(TypedDict):
    """It is a child of the last branch before it that has a lower `level`. The anchor's is 0."""

    level: int
    #: Null, like `name`, if it stands for the `hidden` datasets that the caller may not see.
    id: str | None
    name: str | None
    label: str | None
    kind: ImpactKind | None
    column: str | None
    dropped: bool
    hidden: int
    steps: list[ImpactStep]
    #: It has branches of its own, which are listed at another place in the tree.
    repeats: Literal["earlier", "later", "cycle"] | None


class ImpactTrees(Completeness):
    upstream: list[ImpactBranch]
    downstream: list[ImpactBranch]


class _Key(NamedTuple):
    id: str
    column: str | None = None


class _Step(NamedTuple):
    process: str | None
    type: FlowType | None = None
    expression: str | None = None
    line: int | None = None


class _Hops:
    """What lies next to each node, on one side."""

    def __init__(self) -> None:
        self.steps: dict[_Key, dict[_Key, dict[_Step, None]]] = defaultdict(dict)
        self.hidden: dict[_Key, set[int]] = defaultdict(set)

    def add(self, near: _Key, far: _Key, step: _Step) -> None:
        self.steps[near].setdefault(far, {})[step] = None


def _labels(lineage: Lineage, processes: set[int]) -> dict[int, str]:
    found = summaries.processes(lineage, processes).items()
    return {pk: x["label"] for pk, x in found if x["type"] is not ProcessType.DEFINITION}


def _between_datasets(lineage: Lineage, anchor: Anchor, walk: DatasetWalk) -> _Hops:
    side, hops = walk.direction, _Hops()
    own = set() if isinstance(anchor, Dataset) else with_tasks(lineage, anchor.pk)
    ends = summaries.datasets(lineage, {end for x in walk.links for end in x[1:3] if end})
    processes = summaries.processes(lineage, {x.process for x in walk.links})
    labels = _labels(lineage, set(processes))
    for link in walk.links:
        start, end = link.start(side), link.end(side)
        nears = [_Key(anchor.uid)] if link.process in own else []
        nears += [_Key(ends[start]["id"])] if start and start in ends else []
        for near in nears:
            if end is None and link.process in labels and link.process not in own:
                hops.add(near, _Key(processes[link.process]["id"]), _Step(None))
            elif end in ends:
                hops.add(near, _Key(ends[end]["id"]), _Step(labels.get(link.process)))
            elif end:
                hops.hidden[near].add(end)
    return hops


def _between_columns(lineage: Lineage, walk: ColumnWalk) -> _Hops:
    hops, is_upstream = _Hops(), walk.direction is Direction.UPSTREAM
    ends = summaries.datasets(lineage, {end for x in walk.flows for end in (x.source, x.target)})
    labels = _labels(lineage, {x.link.process for x in walk.flows})
    spell = columns.Spelling(lineage, ends)
    known = columns.known_columns(
        lineage, {x.target for x in walk.flows if not x.flow.target_column} & ends.keys()
    )

    def keys(dataset: int, column: str | None) -> list[_Key]:
        """A row influence bears on all columns."""
        if dataset not in ends:
            return []
        names = [column] if column else [x["name"] for x in known[dataset]]
        return [_Key(ends[dataset]["id"], spell(dataset, name)) for name in names]

    claims = lineage.claims(x.link.statement for x in walk.flows)
    readable = {pk for pk, claim in claims.items() if gaps.sees_sources(lineage, claim)}
    for link, source, target, flow in walk.flows:
        expression = flow.expression if link.statement in readable else None
        step = _Step(labels.get(link.process), flow.type, expression, flow.line)
        sources, targets = keys(source, flow.source_column), keys(target, flow.target_column)
        nears, fars = (targets, sources) if is_upstream else (sources, targets)
        for near in nears:
            for far in fars:
                hops.add(near, far, step)
            if not fars:
                hops.hidden[near].add(source if is_upstream else target)
    return hops


def _branch(row: ImpactRow | None, level: int, steps: Iterable[_Step] = ()) -> ImpactBranch:
    return {
        "level": level,
        "id": row["id"] if row else None,
        "name": row["name"] if row else None,
        "label": row["label"] if row else None,
        "kind": row["kind"] if row else None,
        "column": row["column"] if row else None,
        "dropped": bool(row and row["dropped"]),
        "hidden": 0,
        "steps": [
            {"process": x.process, "type": x.type, "expression": x.expression, "line": x.line}
            for x in steps
        ],
        "repeats": None,
    }


def _branches(root: _Key, hops: _Hops, rows: Mapping[_Key, ImpactRow]) -> Iterator[ImpactBranch]:
    def order(near: _Key, far: _Key) -> tuple[object, ...]:
        """Copies come first. Those that one expression joins stand together."""
        steps = [(x.process or "", x.line or 0, x.expression or "") for x in hops.steps[near][far]]
        is_copy = all(x.type in (None, FlowType.IDENTITY) for x in hops.steps[near][far])
        return [] if is_copy else sorted(steps), rows[far]["name"], far.column or ""

    neighbours = {
        near: sorted((x for x in fars if x in rows), key=lambda far: order(near, far))
        for near, fars in list(hops.steps.items())
    }
    spanned = list(span(root, neighbours))
    reasons: dict[tuple[_Key | None, _Key], str] = {
        (x.key, spanned[other["node"]].key): other["reason"]
        for x in spanned
        for other in x.references
    }
    listed: set[_Key] = set()
    waiting: list[tuple[_Key | None, _Key | None, int]] = [(None, root, 0)]
    while waiting:
        near, key, level = waiting.pop()
        if key is None:
            yield {**_branch(None, level), "hidden": len(hops.hidden[near or root])}
            continue
        branch = _branch(rows[key], level, hops.steps[near][key] if near else ())
        reason = reasons.get((near, key))
        if reason is None:
            listed.add(key)
            fars = [*neighbours.get(key, ()), *([None] if key in hops.hidden else [])]
            waiting += ((key, far, level + 1) for far in reversed(fars))
        elif reason == "cycle":
            branch["repeats"] = "cycle"
        elif neighbours.get(key) or key in hops.hidden:
            branch["repeats"] = "earlier" if key in listed else "later"
        yield branch


def impact_trees(
    lineage: Lineage,
    anchor: Anchor,
    answer: Impact,
    *,
    column: str | None,
    direction: str,
    depth: int | None,
    influences: bool,
) -> ImpactTrees:
    """`answer` is the flat list for the same question. Only its rows become branches."""
    if column is not None and isinstance(anchor, Dataset):
        column = find_column(lineage, anchor, column)
    root = _Key(anchor.uid, column)
    trees: dict[Direction, list[ImpactBranch]] = {side: [] for side in Direction}
    for side in directions_of(direction):
        if column is None:
            hops = _between_datasets(lineage, anchor, DatasetWalk(lineage, anchor, side, depth))
        else:
            walk = ColumnWalk(lineage, anchor.pk, column, side, depth, influences=influences)
            hops = _between_columns(lineage, walk)
        rows = {_Key(x["id"], x["column"]): x for x in answer["results"] if x["direction"] is side}
        rows[root] = anchor_row(lineage, anchor, side, column)
        trees[side] = list(_branches(root, hops, rows))
    return {
        "upstream": trees[Direction.UPSTREAM],
        "downstream": trees[Direction.DOWNSTREAM],
        **gaps.completeness(answer["gaps"]),
    }
