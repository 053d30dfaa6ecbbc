"""The columns in one SQL expression of a semantic model or a metric."""

from catalog.facts import Flow, Gap
from catalog.readers.dbt.tables import Warehouse
from catalog.readers.dbt.traits import Columns
from catalog.readers.redact import redact_sql
from catalog.readers.sql.model import ColumnTypes, GapKind, StoredTable, TableRef
from catalog.readers.unknowns import has_unknown, no_value_messages, readable

TABLE = "headwater_input"
#: Each with its table, or with None for the one that the expression is over.
Flows = list[tuple[TableRef | None, Flow]]


def read_expression(
    warehouse: Warehouse, expr: str, label: str, columns: Columns
) -> tuple[Flows, list[Gap]]:
    """`label` names its table in gaps. With no `columns`, any name is taken to be one of them."""

    def schemas(parts: tuple[str, ...]) -> ColumnTypes | None:
        return StoredTable(columns) if columns and parts[-1].lower() == TABLE else None

    sql = f"SELECT {redact_sql(expr)}\nAS result FROM {TABLE}"
    lineage = warehouse.analysed(sql, None, schemas)
    flows: Flows = [
        (
            None if x.source.parts[-1].lower() == TABLE else x.source,
            Flow(
                x.source_column,
                x.target_column,
                x.type,
                source_fields=(x.field.lower(),) if x.field else (),
            ),
        )
        for statement in lineage.statements
        for x in statement.result
        if not has_unknown(x.source_column)
    ]
    gaps = [
        Gap(x.kind, readable(x.message).replace(TABLE, label).replace(TABLE.upper(), label))
        for x in lineage.gaps
        if not has_unknown(x.message)
    ]
    gaps += (Gap("unsupported", x) for x in no_value_messages(expr, "some columns may be missing"))
    if columns and any(x.kind == GapKind.UNKNOWN_COLUMN for x in gaps):
        # It still needs a column that its model has lost.
        named = {x.source_column.lower() for _, x in flows}
        more = read_expression(warehouse, expr, label, ())[0]
        flows += (x for x in more if x[1].source_column.lower() not in named)
    return flows, gaps
