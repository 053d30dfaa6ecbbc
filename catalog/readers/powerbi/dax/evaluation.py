"""Follows a formula through its variables and row contexts to the model's columns and measures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from catalog.facts import FlowType
from catalog.readers.powerbi.dax.families import AGGREGATES, KEYWORDS
from catalog.readers.powerbi.dax.functions import FUNCTIONS, Call, transformed
from catalog.readers.powerbi.dax.syntax import parse
from catalog.readers.powerbi.dax.values import Column, Reference, Value, chosen_by, through
from catalog.readers.powerbi.model import Member, Model, ModelTable
from catalog.readers.powerbi.relationships import path_between
from catalog.readers.powerbi.tokens import FormulaError, Node


@dataclass(frozen=True)
class _Scope:
    text: str
    variables: Mapping[str, Value]
    #: The tables whose rows are being walked, the innermost first.
    rows: tuple[Value, ...] = ()
    #: A bare name means a column even where a measure has it too.
    wants_column: bool = False


class Formula:
    """`home` is the table that it belongs to. `own_measures` are a report's, by lower-case name."""

    def __init__(
        self,
        model: Model,
        home: str,
        text: str,
        *,
        in_row: bool = False,
        own_measures: Mapping[str, Member] | None = None,
    ) -> None:
        self._model, self._home, self._own = model, model.table(home), own_measures or {}
        self._inlined: dict[str, Value] = {}
        self._running: set[str] = set()
        #: The tables that it names, with or without a column.
        self.tables: dict[str, None] = {}
        #: Each is a kind of gap, and the end of a sentence about the formula.
        self.faults: dict[tuple[str, str], None] = {}
        rows = (_whole(self._home),) if in_row and self._home else ()
        try:
            self.value = self._text(text, rows)
        except RecursionError:
            self.value = self._fault("unsupported", "is nested too deeply")

    def _fault(self, kind: str, message: str) -> Value:
        self.faults[kind, message] = None
        return Value()

    def _text(self, text: str, rows: tuple[Value, ...], given: tuple[Value, ...] = ()) -> Value:
        try:
            tree = parse(text)
        except FormulaError as error:
            return self._fault("unsupported", f"cannot be read: {error}")
        if tree.kind != "function":
            return self._value(tree, _Scope(text, {}, rows))
        variables = dict(zip((x.lower() for x in tree.names), given, strict=False))
        return self._value(tree.parts[0], _Scope(text, variables, rows))

    def _value(self, node: Node, scope: _Scope, *rows: Value) -> Value:
        if rows:
            scope = replace(scope, rows=(*rows, *scope.rows))
        match node.kind:
            case "text" | "literal":
                return Value()
            case "column":
                return self._column(node, scope)
            case "name" if node.text.lower() in scope.variables:
                return scope.variables[node.text.lower()]
            case "name" | "table":
                return self._table(node)
            case "call":
                return self._call(node, scope)
            case "rows":
                return self._typed_rows(node, scope)
            case "variables":
                variables = dict(scope.variables)
                scope = replace(scope, variables=variables)
                for name, part in zip(node.names, node.parts, strict=False):
                    variables[name.lower()] = self._value(part, scope)
                return self._value(node.parts[-1], scope)
        return Value(through(FlowType.TRANSFORMATION, [self._value(x, scope) for x in node.parts]))

    def _table(self, node: Node) -> Value:
        if table := self._model.table(node.text):
            self.tables[table.name] = None
            return _whole(table)
        if node.kind == "table" or node.text.upper() not in KEYWORDS:
            return self._no_table(node.text)
        return Value()

    def _no_table(self, name: str) -> Value:
        if self._model.is_automatic(name):
            return Value()
        return self._fault("unknown_column", f"uses {name}, which is no table of the model")

    def _column(self, node: Node, scope: _Scope) -> Value:
        name, key = node.text, node.text.lower()
        if key in self._own and not scope.wants_column:
            return self._inline(key)
        near = [x for rows in scope.rows for x in rows.columns or () if x.name.lower() == key]
        if node.names:
            # In the rows of a union, the first table's column stands for the others' too.
            same = (x for x in near if (x.table or "").lower() == node.names[0].lower())
            if not scope.wants_column and (found := next(same, None)):
                return Value(found.references)
            return self._of_table(node.names[0], name)
        measure = self._model.measure(name)
        if near and (scope.wants_column or not measure or near[0].table is None):
            return Value(near[0].references)
        if self._home and self._home.member(name) and (scope.wants_column or not measure):
            return self._of_table(self._home.name, name)
        if measure:
            return self._of_table(measure, name)
        if len(having := self._model.having(name)) == 1:
            return self._of_table(having[0], name)
        return self._fault("unknown_column", f"uses [{name}], which is no measure or column")

    def _of_table(self, table: str, name: str) -> Value:
        if dated := self._model.dated_by(table):
            return Value((Reference(*dated, FlowType.TRANSFORMATION),))
        if not (found := self._model.locate(table, name)):
            return self._no_table(table)
        self.tables[found[0]] = None
        return Value((Reference(*found),))

    def _inline(self, key: str) -> Value:
        if key not in self._inlined:
            self._inlined[key] = Value()
            self._inlined[key] = self._text(self._own[key].expression or "", ())
        return self._inlined[key]

    def _call(self, node: Node, scope: _Scope) -> Value:
        name = node.text
        wants_column = name in AGGREGATES and [x.kind for x in node.parts] == ["column"]
        inner = replace(scope, wants_column=wants_column)
        call = Call(
            node.parts, partial(self._argument, inner), lambda x: scope.text[x.start : x.end]
        )
        if name in self._model.functions and name not in self._running:
            given = tuple(call.values())
            self._running.add(name)
            found = self._text(self._model.functions[name], scope.rows, given)
            self._running.remove(name)
            return found
        if name == "RELATED":
            return self._related(call.at(0), scope)
        if name == "CURRENTGROUP" and scope.rows:
            return replace(scope.rows[0], is_whole=True)
        return FUNCTIONS.get(name, transformed)(call)

    def _argument(self, scope: _Scope, node: Node, *rows: Value) -> Value:
        return self._value(node, scope, *rows)

    def _related(self, value: Value, scope: _Scope) -> Value:
        """The keys on the way choose the row."""
        walked = dict.fromkeys(
            x.table for rows in scope.rows for x in rows.columns or () if x.table
        )
        for start in (x.table for x in value.references[:1]):
            for table in walked:
                if path := path_between(self._model, start, table):
                    keys = tuple(Reference(*end) for x in path for end in (x.many, x.one))
                    return Value(value.references + chosen_by([Value(keys)]))
        return value

    def _typed_rows(self, node: Node, scope: _Scope) -> Value:
        rows = [x.parts if x.kind == "row" else (x,) for x in node.parts]
        cells = list(zip(*rows, strict=False))
        found = [through(FlowType.IDENTITY, [self._value(x, scope) for x in own]) for own in cells]
        # A field parameter: visuals use its first column for the fields that the second names.
        if cells[1:] and any(x.kind == "call" and x.text == "NAMEOF" for x in cells[1]):
            found[0] += found[1]
        names = [f"Value{n + 1}" for n in range(len(found))] if found[1:] else ["Value"]
        return Value((), tuple(map(Column, names, found)))


def _whole(table: ModelTable) -> Value:
    columns = (Column(x.name, (Reference(table.name, x.name),), table.name) for x in table.columns)
    return Value((), tuple(columns), is_whole=True)
