"""UNION, INTERSECT and EXCEPT."""

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.query.scope import Scope
from catalog.readers.sql.query.values import (
    Entry,
    Field,
    Relation,
    Rows,
    Wildcard,
    aligned,
    by_name,
    merged,
    united,
)


def branches_of(node: exp.SetOperation) -> tuple[exp.Expr, list[exp.SetOperation]]:
    """The first branch, and the operations from left to right: generated SQL has thousands."""
    operations = [node]
    while isinstance(left := operations[-1].this, exp.SetOperation):
        operations.append(left)
    return left, operations[::-1]


def combined(first: Relation, operations: list[exp.SetOperation], scope: Scope) -> Relation:
    rows = Rows(first.rows)
    branches = [first]
    comparison: tuple[FlowType, exp.Expr] | None = None
    for operation in operations:
        right = scope.reading.readers.query(operation.expression, scope)
        rows.parents.append(right.rows)
        if checks := scope.reading.checks:
            checks.shapes_rows(rows, f"{operation.key} {bool(operation.args.get('distinct'))}")
            if not operation.args.get("by_name"):
                checks.sides(operation, branches[0], right)
        if not isinstance(operation, exp.Union):
            # The right side only decides which rows of the left are kept.
            comparison = FlowType.FILTER, operation
            scope.compare(rows, FlowType.FILTER, right.entries, operation)
            continue
        if operation.args.get("distinct") and not comparison:
            comparison = FlowType.GROUP_BY, operation
        if operation.args.get("by_name"):
            left = Relation(by_position(branches, scope), rows)
            for side, other in ((left, right), (right, left)):
                if scope.reading.session.frames and not operation.args.get("side"):
                    _note_same_columns(side, other, operation)
                # Whether it has the other side's columns is not known.
                others = other.index.keys() - side.index.keys()
                for wildcard in (x for x in side.wildcards if others - x.excluded):
                    scope.reading.unresolved(wildcard)
            branches = [Relation(_matched_by_name(left, right, operation), rows)]
        else:
            branches.append(right)
    entries = by_position(branches, scope)
    if scope.reading.checks and len(branches) > 1:
        entries = scope.reading.checks.united(entries, branches)
    if comparison:
        scope.compare(rows, comparison[0], entries, comparison[1])
    return Relation(entries, rows)


def _note_same_columns(side: Relation, other: Relation, site: exp.Expr) -> None:
    """Spark's `unionByName` refuses sides whose columns differ."""
    for key, field in other.index.items() if len(side.wildcards) == 1 else ():
        if key not in side.index and key not in side.wildcards[0].excluded:
            side.wildcards[0].column(field.name or key, site)


def _matched_by_name(left: Relation, right: Relation, operation: exp.SetOperation) -> list[Entry]:
    entries = by_name([left, right])
    if listed := operation.args.get("on"):
        wanted = {column.name.lower() for column in listed}
    elif operation.text("side").upper() == "LEFT" and not left.wildcards:
        wanted = set(left.index)
    elif operation.text("kind").upper() == "INNER" and not left.wildcards + right.wildcards:
        wanted = left.index.keys() & right.index.keys()
    else:
        return entries
    return [e for e in entries if isinstance(e, Field) and (e.name or "").lower() in wanted]


def by_position(branches: list[Relation], scope: Scope) -> list[Entry]:
    first = branches[0].entries
    if len(branches) == 1:
        return first
    layouts = {tuple(map(type, branch.entries)) for branch in branches}
    if len(layouts) == 1:
        return [_one_of(list(same)) for same in zip(*(b.entries for b in branches), strict=True)]
    for branch in branches:
        for wildcard in branch.wildcards:
            scope.reading.unresolved(wildcard)
    others = [aligned(branch.entries, len(first)) for branch in branches[1:]]
    if branches[0].wildcards:
        # Only the columns before the first wildcard have known positions.
        known = first.index(branches[0].wildcards[0])
        leading = [aligned(branch.entries, len(first) + len(branch.entries)) for branch in branches]
        others = [[*each[:known], *[None] * (len(first) - known)] for each in leading[1:]]
    return [
        _one_of([entry, *(field for other in others if (field := other[index]))])
        for index, entry in enumerate(first)
    ]


def _one_of(entries: list[Entry]) -> Entry:
    first = entries[0]
    if isinstance(first, Wildcard):
        return united([each for each in entries if isinstance(each, Wildcard)], is_positional=True)
    return Field(first.name, merged(each.value for each in entries), first.is_placed, first.site)
