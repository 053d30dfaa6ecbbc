"""A column's lineage as a tree, listed flat so that no depth is too much for a JSON parser."""

from typing import Literal, NotRequired, TypedDict

from catalog.facts import DatasetKind, FlowType, ProcessType
from catalog.graph import gaps, summaries
from catalog.graph.column_tree_walk import (
    ColumnAt,
    ColumnTreeWalk,
    Key,
    ProcessStep,
    Stop,
    TaskStep,
)
from catalog.graph.column_walk import find_column
from catalog.graph.columns import schemas
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Completeness, Direction, Gap, Ref
from catalog.models import Dataset
from catalog.questions.spanning_tree import Branch, TreeReference, span
from catalog.text.plurals import counted


class TreeDataset(Ref):
    kind: DatasetKind


class TreeProcess(Ref):
    type: ProcessType


class TreeTask(TypedDict):
    id: str
    type: str


class TreeDetails(TypedDict):
    kind: Literal["column", "step", "stop"]
    #: For a step, the column that it produces.
    column: NotRequired[str]
    dataset: NotRequired[TreeDataset]
    process: NotRequired[TreeProcess]
    task: NotRequired[TreeTask]
    type: NotRequired[FlowType]
    expression: NotRequired[str]
    line: NotRequired[int]
    #: Why lineage stops here.
    reason: NotRequired[str]


class ColumnTreeNode(TreeDetails):
    #: Its place in `nodes`. The root is 0.
    id: int
    children: list[int]
    references: NotRequired[list[TreeReference]]


class ColumnTree(Completeness):
    dataset: Ref
    column: str
    direction: Direction
    nodes: list[ColumnTreeNode]
    truncated: bool


class _Presenter:
    def __init__(self, lineage: Lineage, walk: ColumnTreeWalk, keys: list[Key]) -> None:
        self._walk = walk
        columns = {key.dataset for key in keys if isinstance(key, ColumnAt)}
        beyond = {key.beyond for key in keys if isinstance(key, Stop) and key.beyond}
        processes = {key.process for key in keys if not isinstance(key, ColumnAt) and key.process}
        self._datasets = summaries.datasets(lineage, columns | beyond)
        self._processes = summaries.processes(lineage, processes)
        self._names = walk.names | {
            ColumnAt(dataset, lineage.columns.key(dataset, column.name)): column.name
            for dataset, declared in schemas(lineage, columns).items()
            for column in declared
        }

    def node(self, number: int, branch: Branch[Key]) -> ColumnTreeNode:
        node: ColumnTreeNode = {
            "id": number,
            **self._details(branch.key),
            "children": branch.children,
            "references": branch.references,
        }
        if not branch.references:
            del node["references"]
        return node

    def _details(self, key: Key) -> TreeDetails:
        if isinstance(key, ColumnAt):
            dataset = self._dataset(key.dataset)
            return {"kind": "column", "column": self._names[key], "dataset": dataset}
        details: TreeDetails = {"kind": "step"}
        if process := self._processes.get(key.process or 0):
            uid, name, kind = process["id"], process["name"], process["type"]
            details["process"] = {"id": uid, "name": name, "type": kind}
        if isinstance(key, Stop):
            details["kind"], details["reason"] = "stop", key.reason
            if key.beyond:
                details["dataset"] = self._dataset(key.beyond)
            return details
        step = self._walk.tasks[key] if isinstance(key, TaskStep) else key
        if isinstance(step, ProcessStep):
            details["column"] = self._names[step.target]
        else:
            details["task"] = {"id": step.task, "type": step.task_type}
            details["column"] = step.column
            if step.stop:
                details["kind"], details["reason"] = "stop", step.stop
        if details["kind"] == "step":
            details["type"] = step.type
        if step.expression:
            details["expression"] = step.expression
        if step.line:
            details["line"] = step.line
        return details

    def _dataset(self, pk: int) -> TreeDataset:
        found = self._datasets[pk]
        return {"id": found["id"], "name": found["name"], "kind": found["kind"]}

    def blind_edges(self, keys: list[Key], direction: Direction) -> list[Gap]:
        pairs = [
            (self._dataset(key.beyond)["name"], self._dataset(key.after.dataset)["name"])
            for key in keys
            if isinstance(key, Stop) and key.beyond and isinstance(key.after, ColumnAt)
        ]
        return [gaps.blind(*(x if direction is Direction.UPSTREAM else x[::-1])) for x in pairs]


def column_tree(
    lineage: Lineage, dataset: Dataset, column: str, direction: Direction, limit: int
) -> ColumnTree:
    column = find_column(lineage, dataset, column)
    start = ColumnAt(dataset.pk, lineage.columns.key(dataset.pk, column))
    walk = ColumnTreeWalk(lineage, start, direction, limit)
    walk.names[start] = column
    branches: list[Branch[Key]] = list(span(start, walk.neighbours))
    keys = [branch.key for branch in branches]
    presenter = _Presenter(lineage, walk, keys)
    found = list(gaps.of_omissions(walk.omissions))
    if walk.cut_off:
        ends = counted(len(walk.cut_off), "column")
        found.append(gaps.gap("truncated", f"The tree was cut off at {ends}: `limit` is {limit}."))
    found += gaps.of_links(lineage, walk.links) + presenter.blind_edges(keys, direction)
    return {
        "dataset": summaries.ref(dataset),
        "column": column,
        "direction": direction,
        "nodes": [presenter.node(number, branch) for number, branch in enumerate(branches)],
        "truncated": walk.omissions.truncated,
        **gaps.completeness(gaps.capped(found)),
    }
