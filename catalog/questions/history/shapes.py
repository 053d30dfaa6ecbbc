"""The shapes of answers about history."""

from datetime import datetime
from enum import StrEnum
from typing import TypedDict

from catalog.facts import FlowType, Origin
from catalog.graph.shapes import DatasetSummary, Direction, Flow, Gap, ProcessSummary, RunSummary


class DifferenceKind(StrEnum):
    DATASET_MADE = "dataset_made"
    DATASET_DROPPED = "dataset_dropped"
    DATASET_RENAMED = "dataset_renamed"
    EDGE_ADDED = "edge_added"
    EDGE_REMOVED = "edge_removed"
    COLUMN_ADDED = "column_added"
    COLUMN_REMOVED = "column_removed"
    TYPE_CHANGED = "type_changed"
    EXPRESSION_CHANGED = "expression_changed"
    ROWS_CHANGED = "rows_changed"


class Change(TypedDict):
    """`before` and `after` are a type, or expressions. `other` is an input, or a new name."""

    kind: DifferenceKind
    summary: str
    column: str | None
    other: DatasetSummary | None
    influence: FlowType | None
    before: str | None
    after: str | None
    removed_flows: list[Flow]
    added_flows: list[Flow]


class Revision(TypedDict):
    """What one run, file or import changed about one dataset, between `before` and `at`."""

    dataset: DatasetSummary
    direction: Direction | None
    distance: int
    at: datetime
    before: datetime
    process: ProcessSummary | None
    run: RunSummary | None
    origin: Origin | None
    sql_before: str | None
    sql_after: str | None
    changes: list[Change]


Diff = TypedDict(
    "Diff",
    {
        "anchor": str,
        "from": datetime,
        "to": datetime | None,
        "count": int,
        "results": list[Revision],
        "hidden": int,
        "complete": bool,
        "gaps": list[Gap],
    },
)
