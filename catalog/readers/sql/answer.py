"""A script's lineage in the flat form that `headwater analyze` prints."""

from collections.abc import Iterator
from typing import Any

from catalog.readers.sql.model import (
    CreateContainer,
    DropContainer,
    Flow,
    Gap,
    Rename,
    ScriptLineage,
    Statement,
    Swap,
    TableRef,
)

Json = dict[str, Any]


def flat_answer(lineage: ScriptLineage) -> Json:
    statements = lineage.statements
    columns = {
        (flow.source, flow.source_column, flow.field, target, flow.target_column, flow.type): (
            _column(flow, target)
        )
        for statement in reversed(statements)
        for flow, target in reversed(list(_flows(statement)))
    }
    return {
        "reads": sorted({table.name for each in statements for table in _reads(each)}),
        "writes": sorted({table.name for each in statements for table in _writes(each)}),
        "gaps": [gap_answer(gap) for gap in lineage.gaps],
        "columns": list(reversed(columns.values())),
    }


def gap_answer(gap: Gap) -> Json:
    return {"kind": gap.kind.value, "message": gap.message, "line": gap.line, "column": gap.column}


def _reads(statement: Statement) -> Iterator[TableRef]:
    yield from statement.reads
    for change in statement.changes:
        if isinstance(change, Rename):
            yield change.table
        elif isinstance(change, Swap):
            yield from (change.table, change.other)


def _writes(statement: Statement) -> Iterator[TableRef]:
    yield from (write.target for write in statement.writes)
    for change in statement.changes:
        if isinstance(change, Rename):
            yield change.to
        elif isinstance(change, Swap):
            yield from (change.table, change.other)
        elif not isinstance(change, CreateContainer | DropContainer):
            yield change.table


def _flows(statement: Statement) -> Iterator[tuple[Flow, TableRef | None]]:
    yield from ((flow, None) for flow in statement.result)
    yield from ((flow, write.target) for write in statement.writes for flow in write.flows)


def _column(flow: Flow, target: TableRef | None) -> Json:
    source = {"table": flow.source.name, "column": flow.source_column}
    return {
        "source": source | {"field": flow.field} if flow.field else source,
        "target": {"table": target.name if target else None, "column": flow.target_column},
        "type": flow.type.value,
        "expression": flow.expression,
        "line": flow.line,
    }
