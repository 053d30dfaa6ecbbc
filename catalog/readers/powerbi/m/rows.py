"""The `Table.` functions that filter, join, group or reshape rows."""

from collections.abc import Callable
from dataclasses import replace

from catalog.facts import FlowType
from catalog.readers.bi.model import Query, input_name
from catalog.readers.bi.sql_text import quoted
from catalog.readers.powerbi.m.access import field_of
from catalog.readers.powerbi.m.columns import beside, keys
from catalog.readers.powerbi.m.steps import FILTER, Select, changed, column, rows_of
from catalog.readers.powerbi.m.values import (
    Call,
    Function,
    NotFollowedError,
    Row,
    Rows,
    computed,
    entries_of,
    name_of,
    names_of,
)

JOIN = "JOIN (SELECT 1 AS joined) ON condition({})"
GROUP = "GROUP BY {}"
#: Each keeps the columns, and may take a condition.
KEEP_ROWS = (
    *("SelectRows", "FirstN", "LastN", "Skip", "RemoveFirstN", "RemoveLastN", "Range", "Repeat"),
    *("RemoveRows", "AlternateRows", "ReverseRows", "InsertRows", "Buffer", "StopFolding"),
    *("AddKey", "ReplaceKeys", "ToRecords"),
)


def _filter(call: Call, rows: Rows) -> Rows:
    if not isinstance(call[1], Function):
        return rows
    condition = call.apply(call[1], [Row(rows)])
    return changed(call, rows, {}, clause=(FILTER, computed([condition])))


def _by(clause: str) -> Callable[[Call, Rows], Rows]:
    def step(call: Call, rows: Rows) -> Rows:
        given = keys(call, rows, 1)
        if call[1] is None and not rows.is_open:
            given = [column(call, rows, x) for x in rows.names]
        return changed(call, rows, {}, clause=(clause, given)) if given else rows

    return step


def _joined(call: Call, left: Rows, right: Rows, made: dict[str, object]) -> Rows:
    compared = [*keys(call, left, 1), *keys(call, right, 3)]
    return changed(call, left, made, clause=(JOIN, compared))


def _nested_join(call: Call, rows: Rows) -> Rows:
    right = rows_of(call, call[2])
    return _joined(call, rows, right, {name_of(call[4]): right})


def _join(call: Call, rows: Rows) -> Rows:
    right = rows_of(call, call[2])
    return beside(call, _joined(call, rows, right, {}), right)


def _group(call: Call, rows: Rows) -> Rows:
    by = {x: column(call, rows, x) for x in names_of(call[1])}
    made = {name_of(x[0]): call.apply(x[1], [rows]) for x in entries_of(call[2])}
    return changed(call, rows, by | made, keeps_others=False, clause=(GROUP, by))


def _aggregate(call: Call, rows: Rows) -> Rows:
    name = name_of(call[1])
    held = column(call, rows, name)
    made = {
        name_of(x[-1]): computed([field_of(call, held, name_of(x[0]))], FlowType.AGGREGATION)
        for x in entries_of(call[2])
    }
    return changed(call, rows, made, [name])


def _stacked(call: Call, rows: Rows, names: list[str]) -> Rows:
    value = computed(column(call, rows, x) for x in names)
    return changed(call, rows, {name_of(call[2]): None, name_of(call[3]): value}, names)


def _unpivot(call: Call, rows: Rows) -> Rows:
    return _stacked(call, rows, names_of(call[1]))


def _unpivot_others(call: Call, rows: Rows) -> Rows:
    kept, label, value = names_of(call[1]), name_of(call[2]), name_of(call[3])
    if not (rows.is_open and rows.relation):
        return _stacked(call, rows, [x for x in rows.names if x not in kept])
    # Only the catalog can know the other columns.
    listed = ", ".join(map(quoted, kept))
    others = f"COLUMNS(* EXCLUDE ({listed}))" if kept else "COLUMNS(*)"
    unpivot = f"UNPIVOT {input_name(0)} ON {others} INTO NAME {quoted(label)} VALUE {quoted(value)}"
    names = *kept, label, value
    sql = f"SELECT {', '.join(map(quoted, names))} FROM ({unpivot})"
    relation = Query(None, sql, (rows.relation,), call.line, call.written())
    return Rows(relation, names, False, gaps=rows.gaps)


def _pivot(call: Call, rows: Rows) -> Rows:
    label, source = name_of(call[2]), name_of(call[3])
    kind = FlowType.TRANSFORMATION if call[4] is None else FlowType.AGGREGATION
    chooser = computed([column(call, rows, label)], FlowType.CONDITIONAL)
    value = computed([column(call, rows, source), chooser], kind)
    if isinstance(call[1], list):
        return changed(call, rows, dict.fromkeys(names_of(call[1]), value), [label, source])
    select = Select(rows)
    names = tuple(x for x in rows.names if x not in (label, source))
    items = [*select.all_of(rows, (label, source)), select.unknown_columns(value)]
    return select.finish(call, replace(rows, names=names, is_open=True, origin=None), items)


def _column_names(call: Call, rows: Rows) -> object:
    return replace(computed([]), gaps=rows.gaps) if rows.is_open else [*rows.names, *rows.nested]


def _count(call: Call, rows: Rows) -> object:
    return computed([rows])


def _one_row(call: Call, rows: Rows) -> Row:
    return Row(_by(FILTER)(call, rows) if call.name in ("Table.Max", "Table.Min") else rows)


def _values(call: Call, rows: Rows) -> object:
    if rows.is_open:
        raise NotFollowedError
    return computed(column(call, rows, x) for x in rows.names)


STEPS: dict[str, Callable[[Call, Rows], object]] = {
    **dict.fromkeys(KEEP_ROWS, _filter),
    **dict.fromkeys(("RemoveRowsWithErrors", "SelectRowsWithErrors", "MaxN", "MinN"), _by(FILTER)),
    **dict.fromkeys(("NestedJoin", "FuzzyNestedJoin", "AddJoinColumn"), _nested_join),
    **dict.fromkeys(("RowCount", "ColumnCount", "IsEmpty", "HasColumns"), _count),
    **dict.fromkeys(("First", "Last", "Max", "Min", "SingleRow"), _one_row),
    **dict.fromkeys(("ToList", "FirstValue"), _values),
    "AggregateTableColumn": _aggregate,
    "Column": lambda call, rows: column(call, rows, name_of(call[1])),
    "ColumnNames": _column_names,
    "Distinct": _by(GROUP),
    "FuzzyGroup": _group,
    "FuzzyJoin": _join,
    "Group": _group,
    "Join": _join,
    "Pivot": _pivot,
    "Sort": _by("ORDER BY {}"),
    "Unpivot": _unpivot,
    "UnpivotOtherColumns": _unpivot_others,
}
