"""The columns that an expression draws on, and how."""

import re
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.model import GapKind
from catalog.readers.sql.query import parts
from catalog.readers.sql.query.calls import called_value
from catalog.readers.sql.query.names import column_names, output_name
from catalog.readers.sql.query.scope import Scope
from catalog.readers.sql.query.stars import star_entries
from catalog.readers.sql.query.structs import CHOICES, chosen_struct, named_like
from catalog.readers.sql.query.values import (
    AGGREGATION,
    CONSTANT,
    PART,
    TRANSFORMATION,
    Entry,
    Field,
    Form,
    Relation,
    Rows,
    Sources,
    Value,
    Wildcard,
    add_hashed,
    add_sources,
    merged,
)
from catalog.readers.sql.query.visitors import LEAVES, VISITORS, within
from catalog.readers.sql.syntax.cursor import split_name

# sqlglot counts these as aggregates, but each gives one row's value.
_NAVIGATION = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue)
_WRAPPERS = (exp.Paren, exp.Alias, exp.IgnoreNulls, exp.RespectNulls)
_AROUND_CONDITION = (exp.Paren, exp.Where, exp.Having, exp.Qualify, exp.PreWhere)
_ONE_OF_ROWS = (exp.ArrayAgg, exp.AnyValue, exp.First, exp.Last, exp.ArgMax, exp.ArgMin)
_MAPS = (exp.Map, exp.VarMap, exp.ToMap)
_JSON_ACCESS = (exp.JSONExtract, exp.JSONExtractScalar, exp.JSONBExtract, exp.JSONBExtractScalar)


def evaluate(node: exp.Expr, scope: Scope) -> Value:
    """The value of a whole expression, with its fields if it is a struct."""
    while isinstance(node, _WRAPPERS):
        node = node.this
    exact = chosen_struct(node, scope, evaluate) if type(node) in CHOICES else _exact(node, scope)
    if exact is not None:
        return exact.at(node)
    walk = Walk(scope, node)
    walk.run(node, TRANSFORMATION)
    return Value(walk.sources, None, _cast_type(node, scope))


def _cast_type(node: exp.Expr, scope: Scope) -> str | None:
    if isinstance(node, exp.FromJson) and node.expression.is_string:
        schema = node.expression.name.strip()
        return schema if re.match(r"\w+\s*<", schema) else f"struct<{schema}>"
    return scope.reading.sql_of(node.to) if isinstance(node, exp.Cast) else None


def sources_of(node: exp.Expr, scope: Scope) -> Sources:
    walk = Walk(scope, node)
    walk.run(node, TRANSFORMATION)
    return walk.sources


def influence(node: exp.Expr | None, kind: FlowType, scope: Scope) -> None:
    """Records that a condition decides the scope's rows, one conjunct at a time."""
    pending = [node] if node else []
    while pending:
        node = pending.pop()
        if type(node) is exp.And:
            pending += [node.expression, node.this]
        elif isinstance(node, _AROUND_CONDITION):
            pending.append(node.this)
        else:
            scope.rows.influence(kind, sources_of(node, scope), node)
            if checks := scope.reading.checks:
                checks.shapes_rows(scope.rows, kind, node)


def computed(node: exp.Expr, scope: Scope) -> Value:
    """`evaluate`, for a value that becomes a column."""
    value, checks = evaluate(node, scope), scope.reading.checks
    return checks.computed(value, node, scope.windows) if checks else value


def subquery(node: exp.Expr, scope: Scope) -> Relation:
    relation = scope.reading.readers.query(node, scope)
    scope.rows.parents.append(relation.rows)
    return relation


def _exact(node: exp.Expr, scope: Scope) -> Value | None:
    """The value of an expression that passes a column, a field or a struct on unchanged."""
    reader = _EXACT_READERS.get(type(node))
    return reader(node, scope) if reader else None


def _column(node: exp.Expr, scope: Scope) -> Value | None:
    this = node.args["this"]
    if type(this) is exp.Identifier:
        if node.args.get("table") is None:
            return scope.column(this.args["this"], node)
        return scope.resolve(column_names(node), node)
    if type(this) is exp.Parameter:
        return _parameter(this, scope.only(node.text("table")))
    if type(this) is exp.Literal and this.is_int and node.text("table"):
        # ClickHouse's `pair.1`.
        return parts.nth_field(scope.resolve(column_names(node)[:-1], node), int(this.name), node)
    return None


def _tuple(node: exp.Tuple, scope: Scope) -> Value | None:
    if scope.reading.grammar.family != "clickhouse" or not node.parent:
        return None
    return _struct(node, scope)


def _dot(node: exp.Dot, scope: Scope) -> Value | None:
    if type(node.expression) is not exp.Identifier:
        return None
    if names := column_names(node):
        return scope.resolve(names, node)
    if type(node.this) is exp.Placeholder:
        # A trigger's `:new.total`.
        return scope.resolve([node.this.name, node.expression.name], node)
    return evaluate(node.this, scope).member(node.expression.name, node)


def _bracket(node: exp.Bracket, scope: Scope) -> Value | None:
    index = node.expressions[0] if len(node.expressions) == 1 else None
    if not isinstance(index, exp.Literal):
        return None
    whole = evaluate(node.this, scope)
    # The parser counts from 0, unless it says otherwise.
    first = int(node.args.get("offset") or 0)
    if (part := parts.part_at(whole, index, node, first)) is not None:
        return part
    return whole.member(index.name, node) if index.is_string else whole.element(node)


def _struct_field(node: exp.StructExtract, scope: Scope) -> Value | None:
    name = node.expression
    return evaluate(node.this, scope).member(name.name, node) if name.is_string else None


def _json_field(node: exp.Expr, scope: Scope) -> Value | None:
    path = node.expression
    if not isinstance(path, exp.JSONPath) or node.expressions:
        return None
    value = evaluate(node.this, scope)
    for step in path.expressions:
        if isinstance(step, exp.JSONPathKey) and isinstance(step.this, str):
            value = value.member(step.this, node)
    return value.through(PART, node)


def _struct(node: exp.Expr, scope: Scope) -> Value:
    entries: list[Entry] = []
    for item in node.expressions:
        if isinstance(item, exp.PropertyEQ) and not isinstance(
            item.this, exp.Identifier | exp.Literal
        ):
            # A key that is computed is part of the value.
            pair = evaluate(item.this, scope), evaluate(item.expression, scope)
            entries.append(Field(None, merged(pair)))
        elif isinstance(item, exp.PropertyEQ):
            entries.append(Field(item.this.name, evaluate(item.expression, scope)))
        else:
            expanded = star_entries(item, scope, evaluate)
            entries += expanded or [Field(output_name(item), evaluate(item, scope))]
    row = Relation(entries, Rows()).as_value().through(TRANSFORMATION, node)
    return Value(row.sources, row.shape, None, Form.ROW)


def _scalar_query(node: exp.Expr, scope: Scope) -> Value:
    relation = subquery(node, scope)
    is_struct = node.unnest().args.get("kind") == "STRUCT"
    if len(relation.entries) == 1 and relation.fields and not is_struct:
        return relation.fields[0].value
    return relation.as_value()


def _array(node: exp.Array, scope: Scope) -> Value | None:
    if not any(isinstance(item, exp.Struct | exp.Query) for item in node.expressions):
        return None
    first, *others = node.expressions
    model = evaluate(first, scope)
    elements = [model, *(named_like(model, item, scope, evaluate) for item in others)]
    return merged(elements).through(TRANSFORMATION, node)


def _aggregated_row(node: exp.Expr, scope: Scope) -> Value | None:
    """An aggregate of structs keeps their fields apart."""
    argument, keys = node.this, [node.expression] if node.args.get("expression") else []
    while isinstance(argument, (*_WRAPPERS, exp.Limit, exp.Order, exp.HavingMax)):
        keys += argument.expressions if isinstance(argument, exp.Order) else []
        keys += [argument.expression] if isinstance(argument, exp.HavingMax) else []
        argument = argument.this
    value = _exact(argument, scope) if isinstance(argument, exp.Column | exp.Struct) else None
    if isinstance(argument, CHOICES):
        value = chosen_struct(argument, scope, evaluate)
    if value is None or value.shape is None:
        return None
    for key in keys:
        influence(key, FlowType.SORT, scope)
    entries = [
        Field(entry.name, entry.value.through(AGGREGATION, node))
        if isinstance(entry, Field)
        else entry
        for entry in value.shape.entries
    ]
    return Relation(entries, Rows()).as_value()


def _parameter(node: exp.Expr, scope: Scope) -> Value:
    if isinstance(node.this, exp.Literal) and node.this.is_int and scope.sources:
        return _by_position(int(node.name), node, scope)
    prefix = "@" if isinstance(node, exp.Parameter) else ""
    return scope.variable(prefix + node.name) or scope.variable(node.name) or CONSTANT


def _not_a_call(node: exp.Anonymous, scope: Scope) -> Value | None:
    """MySQL's `VALUES(a)` is the new row's column, and PL/SQL's `rows(i)` a variable's element."""
    if node.name.upper() == "ROW" and scope.reading.session.calls and len(node.expressions) > 1:
        # The function's return type names the fields.
        fields: list[Entry] = [Field(None, evaluate(each, scope)) for each in node.expressions]
        return Relation(fields, Rows()).as_value()
    plain = parts.PLAIN_CALLS.get(node.name.lower())
    if plain and not scope.reading.session.library.has_routine(node.name.lower()):
        return plain(node, scope, evaluate)
    if node.name == "tupleElement" and len(node.expressions) == 2 and node.expressions[1].is_string:
        return evaluate(node.expressions[0], scope).member(node.expressions[1].name, node)
    if node.name.lower() == "getvariable" and node.expressions:
        return scope.variable(node.expressions[0].name)
    if node.name == "tupleElement" and len(node.expressions) == 2 and node.expressions[1].is_int:
        row, position = node.expressions
        return parts.nth_field(evaluate(row, scope), int(position.name), node)
    names = [each.name for each in node.iter_expressions()] if node.name.upper() == "VALUES" else []
    if names and scope.source(["excluded"]):
        return scope.resolve(["excluded", names[-1]], node)
    element = _oracle_form(node, scope) if scope.reading.grammar.family == "oracle" else None
    return element or called_value(node, scope, evaluate)


def _cast_row(node: exp.Cast, scope: Scope) -> Value | None:
    """`ROW(a, b)::pair` and `CAST(ROW(a, b) AS ROW(x int, y int))` keep their fields apart."""
    names = [x.name for x in node.to.expressions if isinstance(x, exp.ColumnDef)]
    is_row = type(node.this) is exp.Anonymous and node.this.name.upper() == "ROW"
    cells = node.this.expressions if is_row or type(node.this) is exp.Struct else []
    if is_row and node.to.this is exp.DType.USERDEFINED:
        session, kind = scope.reading.session, split_name(node.to.sql())
        names = list(session.library.columns_of_type(kind, session.near(scope.reading.routine)))
    is_positional = not any(x.is_star or type(x) is exp.PropertyEQ for x in cells)
    if names and len(names) == len(cells) and is_positional:
        values = (evaluate(x, scope).through(TRANSFORMATION, node) for x in cells)
        row = Relation(list(map(Field, names, values)), Rows()).as_value()
        return Value(row.sources, row.shape, _cast_type(node, scope))
    return _not_a_call(node.this, scope) if is_row and scope.reading.session.calls else None


def _oracle_form(node: exp.Anonymous, scope: Scope) -> Value | None:
    """`MAKE_REF(view, key)` names a view first, and `REF(t)` and `VALUE(t)` take a whole row."""
    name, arguments = node.name.upper(), node.expressions
    if name == "MAKE_REF":
        return merged(evaluate(x, scope) for x in arguments[1:]).through(TRANSFORMATION, node)
    source = scope.source([arguments[0].name.lower()]) if len(arguments) == 1 else None
    if source and name in {"REF", "VALUE"}:
        return source.relation.as_value().through(TRANSFORMATION, node)
    return scope.variable(node.name)


def _by_position(position: int, node: exp.Expr, scope: Scope) -> Value:
    """`$2` or `#2`. In PostgreSQL, `$2` is a parameter."""
    if scope.reading.grammar.family in {"postgres", "redshift"} or position < 1:
        return scope.variable(str(position)) or CONSTANT
    for entry in scope.star[:position]:
        if isinstance(entry, Wildcard):
            if entry.tables:
                scope.reading.unresolved(entry, node)
            elif entry.label.startswith("@"):
                message = f"The fields of the files in {entry.label} are not traced as columns."
                scope.reading.gap(GapKind.UNKNOWN_COLUMN, message, node)
            return CONSTANT
    entry = scope.star[position - 1] if position <= len(scope.star) else Field(None, CONSTANT)
    return entry.value


_EXACT_READERS: dict[type, Callable[[Any, Scope], Value | None]] = {
    exp.Column: _column,
    exp.Dot: _dot,
    exp.Cast: _cast_row,
    exp.Collate: lambda node, scope: evaluate(node.this, scope).through(TRANSFORMATION, node),
    exp.Anonymous: _not_a_call,
    exp.Bracket: _bracket,
    exp.Struct: _struct,
    exp.Tuple: _tuple,
    exp.ArraysZip: lambda node, scope: parts.zipped(node, scope, evaluate),
    exp.MapKeys: lambda node, scope: parts.map_side(node, scope, evaluate),
    exp.MapCat: lambda node, scope: parts.joined_maps(node, scope, evaluate),
    exp.MapFromEntries: lambda node, scope: parts.map_of_entries(node, scope, evaluate),
    exp.JSONObject: lambda node, scope: parts.json_object(node, scope, evaluate),
    exp.StructExtract: _struct_field,
    **dict.fromkeys(_MAPS, lambda node, scope: parts.built_map(node, scope, evaluate)),
    exp.Array: _array,
    exp.Parameter: _parameter,
    exp.Placeholder: _parameter,
    exp.PositionalColumn: lambda node, scope: _by_position(int(node.name), node, scope),
    **dict.fromkeys(_JSON_ACCESS, _json_field),
    **dict.fromkeys(_ONE_OF_ROWS, _aggregated_row),
    **dict.fromkeys(
        (exp.Subquery, exp.Select, exp.Union, exp.Intersect, exp.Except), _scalar_query
    ),
}


class Walk:
    """Visits an expression without recursion: generated SQL chains thousands of operators."""

    __slots__ = ("pending", "scope", "site", "sources")

    def __init__(self, scope: Scope, site: exp.Expr) -> None:
        self.scope = scope
        self.site = site
        self.sources: Sources = {}
        self.pending: list[tuple[exp.Expr, int]] = []

    def run(self, root: exp.Expr, rank: int) -> None:
        pending = self.pending
        pending.append((root, rank))
        while pending:
            node, rank = pending.pop()
            kind = type(node)
            if kind in LEAVES:
                continue
            if reader := _EXACT_READERS.get(kind):
                value = reader(node, self.scope)
                if value is not None:
                    self.add(value, rank)
                    continue
            if visit := VISITORS.get(kind):
                visit(self, node, rank)
                continue
            if isinstance(node, exp.AggFunc) and not isinstance(node, _NAVIGATION):
                rank = within(rank, AGGREGATION)
            for child in node.iter_expressions(reverse=True):
                pending.append((child, rank))

    def add(self, value: Value, rank: int) -> None:
        if value.shape is not None:
            for wildcard in value.shape.wildcards:
                self.scope.reading.unresolved(wildcard, self.site)
        add_sources(self.sources, value.sources, rank, self.site)

    def push(self, rank: int, *nodes: exp.Expr | None) -> None:
        self.pending += [(node, rank) for node in reversed(nodes) if isinstance(node, exp.Expr)]

    def evaluate(self, node: exp.Expr) -> Value:
        return evaluate(node, self.scope)

    def query(self, node: exp.Expr) -> Relation:
        return subquery(node, self.scope)

    def add_star(self, node: exp.Expr, rank: int) -> bool:
        entries = star_entries(node, self.scope, evaluate)
        if entries is not None:
            self.add(Relation(entries, Rows()).as_value(), rank)
        return entries is not None

    def hashed(self, rank: int, arguments: list[exp.Expr]) -> None:
        inner = Walk(self.scope, self.site)
        for argument in arguments:
            inner.run(argument, rank)
        add_hashed(self.sources, inner.sources)

    def bound(self, names: list[str], body: exp.Expr, rank: int) -> None:
        """Visits `body`, in which `names` are not columns."""
        inner = Walk(self.scope.inner(), self.site)
        inner.scope.locals = {name.lower(): CONSTANT for name in names}
        inner.sources = self.sources
        inner.run(body, rank)
