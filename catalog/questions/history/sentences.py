"""A difference in a sentence."""

from catalog.facts import FlowType
from catalog.questions.history.changes import Difference
from catalog.questions.history.shapes import DifferenceKind as Kind

CLAUSES = {
    FlowType.FILTER: "filter",
    FlowType.JOIN: "join",
    FlowType.GROUP_BY: "grouping",
    FlowType.SORT: "sort order",
}


def summary(difference: Difference, other: str | None, process: str | None) -> str:
    """`process` is an edge's own, where that is not the one that made the change."""
    column, (old_type, new_type) = difference.column, difference.types
    other = other or "a dataset that you may not see"
    through = f", through {process}" if process else ""
    match difference.kind:
        case Kind.DATASET_MADE:
            return "First recorded" if difference.is_first_sight else "Made again"
        case Kind.DATASET_DROPPED:
            return "Dropped"
        case Kind.DATASET_RENAMED:
            return f"Renamed to {other}"
        case Kind.EDGE_ADDED:
            return f"Now made from {other}{through}"
        case Kind.EDGE_REMOVED:
            return f"No longer made from {other}{through}"
        case Kind.COLUMN_ADDED:
            return f"Column {column} added" + (f", of type {new_type}" if new_type else "")
        case Kind.COLUMN_REMOVED:
            return f"Column {column} removed"
        case Kind.TYPE_CHANGED:
            return f"Column {column} changed type from {old_type} to {new_type}"
        case Kind.EXPRESSION_CHANGED if difference.has_others:
            return f"Column {column} is computed differently"
        case Kind.EXPRESSION_CHANGED if not difference.added:
            return f"Column {column} no longer comes from any known column"
        case Kind.EXPRESSION_CHANGED if not difference.removed:
            return f"Column {column} now comes from known columns"
        case Kind.EXPRESSION_CHANGED:
            return f"Column {column} is computed differently"
        case Kind.ROWS_CHANGED:
            clause = CLAUSES.get(difference.influence or FlowType.FILTER, "condition")
            if difference.has_others or (difference.added and difference.removed):
                return f"The {clause} changed"
            return f"A {clause} was {'added' if difference.added else 'removed'}"
