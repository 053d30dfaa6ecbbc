"""What each DAX function does with its arguments. Any other one transforms them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from catalog.facts import FlowType
from catalog.readers.powerbi.dax import families
from catalog.readers.powerbi.dax.values import Column, Value, chosen_by, through
from catalog.readers.powerbi.tokens import Node


class Call(NamedTuple):
    arguments: Sequence[Node]
    #: The value of an argument, in a row of each of the given tables.
    value: Callable[..., Value]
    written: Callable[[Node], str]

    def values(self, start: int = 0, *rows: Value) -> list[Value]:
        return [self.value(x, *rows) for x in self.arguments[start:]]

    def at(self, index: int, *rows: Value) -> Value:
        return self.value(self.arguments[index], *rows) if index < len(self.arguments) else Value()


def _deciders(table: Value) -> Value:
    return Value(table.references)


def _filtered(value: Value, by: Sequence[Value]) -> Value:
    return replace(value, references=tuple(dict.fromkeys(value.references + chosen_by(by))))


def _aggregate(call: Call) -> Value:
    return Value(through(FlowType.AGGREGATION, call.values()))


def _extreme(call: Call) -> Value:
    """With two arguments, MIN and MAX only compare them."""
    return transformed(call) if call.arguments[1:] else _aggregate(call)


def _iterate(call: Call) -> Value:
    table = call.at(0)
    found = Value(through(FlowType.AGGREGATION, [call.at(1, table)]))
    return _filtered(found, [table, *call.values(2, table)])


def _rank(call: Call) -> Value:
    table = call.at(0)
    return Value(through(FlowType.WINDOW, [table, *call.values(1, table)]))


def _calculate(call: Call) -> Value:
    return _filtered(call.at(0), call.values(1))


def _filter(call: Call) -> Value:
    table = call.at(0)
    return _filtered(table, call.values(1, table))


def _top(call: Call) -> Value:
    table = call.at(1)
    return _filtered(table, [call.at(0), *call.values(2, table)])


def _side_by_side(values: Sequence[Value]) -> Value:
    """A plain column stands for the table of its values."""
    columns: list[Column] = []
    for value in values:
        if value.columns is not None:
            columns += value.columns
        elif value.references:
            first = value.references[0]
            columns.append(Column(first.name, value.references, first.table))
    deciders = chosen_by(_deciders(x) for x in values if x.columns is not None)
    return Value(deciders, tuple(columns), any(x.is_whole for x in values))


def _period(call: Call) -> Value:
    table = _side_by_side([call.at(0)])
    return _filtered(table, call.values(1, table))


def _generate(call: Call) -> Value:
    table = call.at(0)
    return _side_by_side([table, call.at(1, table)])


def _natural_join(call: Call) -> Value:
    found = _side_by_side(call.values())
    names = [x.name.lower() for x in found.columns or ()]
    shared = [Value(x.references) for x in found.columns or () if names.count(x.name.lower()) > 1]
    return _filtered(found, shared)


def _named(call: Call, start: int, rows: Value) -> Value:
    """The columns that the arguments name or make. A table among them filters the rows."""
    columns, filters = list[Column](), [_deciders(rows)]
    waiting = list(call.arguments[start:])[::-1]
    while waiting:
        node = waiting.pop()
        if node.kind == "text" and waiting:
            formula = waiting.pop()
            references = call.value(formula, rows).carried
            columns.append(Column(node.text, references, formula=call.written(formula)))
        elif node.kind == "column":
            table = node.names[0] if node.names else None
            columns.append(Column(node.text, call.value(node, rows).references, table))
        elif node.text.startswith("ROLLUP"):
            columns += call.value(node, rows).columns or ()
        else:
            filters.append(call.value(node, rows))
    return Value(chosen_by(filters), tuple(columns))


def _add_columns(call: Call) -> Value:
    table = call.at(0)
    return replace(table, columns=(*(table.columns or ()), *(_named(call, 1, table).columns or ())))


def _union(call: Call) -> Value:
    tables = call.values()
    columns = list(tables[0].columns or ()) if tables else []
    for table in tables[1:]:
        for index, other in enumerate((table.columns or ())[: len(columns)]):
            references = tuple(dict.fromkeys(columns[index].references + other.references))
            columns[index] = columns[index]._replace(references=references, formula=None)
    is_whole = any(x.is_whole for x in tables)
    return Value(chosen_by(map(_deciders, tables)), tuple(columns), is_whole)


def _series(name: str) -> Callable[[Call], Value]:
    return lambda call: Value((), (Column(name, transformed(call).references),))


def _typed_rows(call: Call) -> Value:
    return Value((), tuple(Column(x.text, ()) for x in call.arguments if x.kind == "text"))


def _treat_as(call: Call) -> Value:
    return _filtered(_side_by_side(call.values(1)), [call.at(0)])


def _choice(tests: Sequence[Value], results: Sequence[Value]) -> Value:
    return Value((*through(FlowType.IDENTITY, results), *chosen_by(tests)))


def _if(call: Call) -> Value:
    return _choice([call.at(0)], call.values(1))


def _switch(call: Call) -> Value:
    first, *rest = call.values() or [Value()]
    paired = len(rest) // 2 * 2
    return _choice([first, *rest[:paired:2]], [*rest[1::2], *rest[paired:]])


def _look_up(call: Call) -> Value:
    first, *rest = call.values() or [Value()]
    paired = len(rest) // 2 * 2
    return _choice(rest[:paired], [first, *rest[paired:]])


def _window(call: Call) -> Value:
    """The rows are those of the one table among the arguments."""
    is_order = [x.kind == "call" and x.text.endswith("BY") for x in call.arguments]
    given = [call.at(n) for n, x in enumerate(is_order) if not x]
    table = next((x for x in given if x.columns is not None), Value(columns=()))
    order = [call.at(n, table) for n, x in enumerate(is_order) if x]
    keys = through(FlowType.WINDOW, [*order, *(x for x in given if x is not table)])
    return replace(table, references=table.references + keys)


def _position(call: Call) -> Value:
    return Value(through(FlowType.WINDOW, [_window(call)]))


def transformed(call: Call) -> Value:
    return Value(through(FlowType.TRANSFORMATION, call.values()))


FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    **dict.fromkeys(families.AGGREGATES, _aggregate),
    **dict.fromkeys(families.ITERATORS, _iterate),
    **dict.fromkeys(families.CALCULATES, _calculate),
    **dict.fromkeys(families.PERIODS, _period),
    **dict.fromkeys(families.PROJECTIONS, lambda call: _side_by_side(call.values())),
    **dict.fromkeys(families.TESTS, lambda call: Value(chosen_by(call.values()))),
    **dict.fromkeys(("IF", "IF.EAGER", "FIRSTNONBLANKVALUE", "LASTNONBLANKVALUE"), _if),
    **dict.fromkeys(("SELECTCOLUMNS", "SUMMARIZE", "GROUPBY"), lambda x: _named(x, 1, x.at(0))),
    **dict.fromkeys(("SUMMARIZECOLUMNS", "ROW"), lambda call: _named(call, 0, Value())),
    **dict.fromkeys(("GENERATE", "GENERATEALL"), _generate),
    **dict.fromkeys(("NATURALINNERJOIN", "NATURALLEFTOUTERJOIN"), _natural_join),
    **dict.fromkeys(("OFFSET", "INDEX", "WINDOW"), _window),
    **dict.fromkeys(("RANK", "ROWNUMBER", "RANK.EQ"), _position),
    **dict.fromkeys(("MIN", "MAX"), _extreme),
    **dict.fromkeys(("TOPN", "SAMPLE"), _top),
    **dict.fromkeys(("CALENDAR", "CALENDARAUTO"), _series("Date")),
    "ADDCOLUMNS": _add_columns,
    "DATATABLE": _typed_rows,
    "FILTER": _filter,
    "GENERATESERIES": _series("Value"),
    "LOOKUPVALUE": _look_up,
    "RANKX": _rank,
    "SELECTEDVALUE": lambda call: _choice([], call.values()),
    "SWITCH": _switch,
    "TREATAS": _treat_as,
    "UNION": _union,
}
