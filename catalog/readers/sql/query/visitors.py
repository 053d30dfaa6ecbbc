"""Expressions whose parts do not all bear on the result in the same way."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from catalog.readers.masks import HASH_NAME
from catalog.readers.sql.query.dates import is_unit, names_unit, without_unit
from catalog.readers.sql.query.names import column_names, function_name, table_name
from catalog.readers.sql.query.values import AGGREGATION, CONDITIONAL, IDENTITY, WINDOW, Wildcard

if TYPE_CHECKING:
    from catalog.readers.sql.query.expressions import Walk

LEAVES = frozenset(
    {exp.Literal, exp.Identifier, exp.Null, exp.Boolean, exp.DataType, exp.Var, exp.JSONPath}
    | {exp.NextValueFor, exp.SessionParameter, exp.Pseudocolumn}
)
# Aggregates that sqlglot takes for plain calls in some dialects.
_AGGREGATE = re.compile(
    r"\w+_(?:object|array)?agg|(?:percentile|approx|hll|regr|collect)_\w+|listagg|wm_concat|xmlagg"
    r"|bit_(?:and|or|xor)|every|arbitrary|product|list|histogram|total|geometric_mean|checksum"
)
_CLICKHOUSE_AGGREGATE = re.compile(r"(?:sum|avg|uniq|group|quantile|argm|any|topk)\w*")
_HIGHER_ORDER = re.compile(r"transform|filter|map|reduce|apply|match|exists|forall|sort|zip")
_WITHOUT_LAMBDAS = frozenset({"postgres", "mysql", "sqlite"})
_JSON_STEPS = (exp.JSONExtract, exp.JSONExtractScalar, exp.Cast, exp.Binary, exp.In)
# An identifier under one of these is a name, and no value.
_NAMING = (exp.Column, exp.Dot, exp.Table, exp.TableAlias, exp.ColumnDef, exp.Lambda, exp.DataType)
_HASHES = (
    *(exp.MD5, exp.MD5Digest, exp.SHA, exp.SHA1Digest, exp.SHA2, exp.SHA2Digest),
    *(exp.CityHash64, exp.FarmFingerprint, exp.StandardHash),
)
_CURSOR_ATTRIBUTES = frozenset({"rowcount", "found", "notfound", "isopen"})
_XML_METHODS = frozenset({"value", "query", "exist", "nodes"})


def within(rank: int, inner: int) -> int:
    """The rank of a part of an expression: inside a condition, all is conditional."""
    return rank if rank < IDENTITY else inner


def _case(walk: "Walk", node: exp.Case, rank: int) -> None:
    walk.push(rank, *node.args["ifs"], node.args.get("default"))
    walk.push(within(rank, CONDITIONAL), node.this)


def _if(walk: "Walk", node: exp.Expr, rank: int) -> None:
    walk.push(rank, node.args.get("true"), node.args.get("false"))
    walk.push(within(rank, CONDITIONAL), node.this)


def _decode(walk: "Walk", node: exp.DecodeCase, rank: int) -> None:
    walk.push(within(rank, CONDITIONAL), node.expressions[0])
    _tests_and_results(walk, node.expressions[1:], rank)


def _tests_and_results(walk: "Walk", arguments: list[exp.Expr], rank: int) -> None:
    for index, argument in enumerate(arguments):
        is_test = index % 2 == 0 and index < len(arguments) - 1
        walk.push(within(rank, CONDITIONAL) if is_test else rank, argument)


def _guarded(walk: "Walk", node: exp.Expr, rank: int) -> None:
    walk.push(within(rank, CONDITIONAL), node.expression)
    walk.push(rank, node.this)


def _window(walk: "Walk", node: exp.Window, rank: int) -> None:
    window: exp.Window | None = node
    bases = dict(walk.scope.windows)
    while window:
        frame = (*(window.args.get("partition_by") or ()), window.args.get("order"))
        walk.push(within(rank, WINDOW), *frame, window.args.get("spec"))
        window = bases.pop(window.alias.lower(), None)
    walk.push(rank, node.this)


def _order(walk: "Walk", node: exp.Order, rank: int) -> None:
    walk.push(within(rank, WINDOW), *node.expressions)
    walk.push(rank, node.this)


def _within_group(walk: "Walk", node: exp.WithinGroup, rank: int) -> None:
    """A percentile is taken of the ordering column; a list is only ordered by it."""
    keys = node.expression.expressions if node.expression else []
    is_list = node.this.find(exp.Column) is not None
    walk.push(within(rank, WINDOW if is_list else AGGREGATION), *keys)
    walk.push(within(rank, AGGREGATION), node.this)


def _count(walk: "Walk", node: exp.Count, rank: int) -> None:
    if node.this is not None and (isinstance(node.this, exp.Query) or not node.this.is_star):
        walk.push(within(rank, AGGREGATION), *node.iter_expressions())


def _exists(walk: "Walk", node: exp.Exists, rank: int) -> None:
    if isinstance(node.this, exp.Query):
        walk.query(node.this)
    else:
        walk.push(rank, *node.iter_expressions())


def _in(walk: "Walk", node: exp.In, rank: int) -> None:
    """In ClickHouse and SQLite, `a IN t` reads the table `t`."""
    field, scope = node.args.get("field"), walk.scope
    names = column_names(field) if field else []
    is_table = scope.reading.grammar.family in {"clickhouse", "sqlite"}
    if field is None or not names or not is_table or scope.knows(names[0]):
        walk.push(rank, *node.iter_expressions())
        return
    walk.add(scope.read(table_name(field, ""), field).relation.as_value(), rank)
    walk.push(rank, node.this)


def _lambda(walk: "Walk", node: exp.Lambda, rank: int) -> None:
    """Its parameters range over other arguments of the call, which count in their own right."""
    names = [parameter.name for parameter in node.expressions]
    if _is_json_access(node, walk.scope.reading.grammar.family):
        walk.add(walk.scope.column(names[0], node), rank)
    walk.bound(names, node.this, rank)


def _is_json_access(node: exp.Lambda, family: str) -> bool:
    """As an argument, `doc -> 'key'` is parsed as a lambda."""
    if len(node.expressions) != 1 or family in _WITHOUT_LAMBDAS:
        return len(node.expressions) == 1
    key = node.this
    while isinstance(key, _JSON_STEPS):
        key = key.this
    is_passed = node.parent is not None and _HIGHER_ORDER.search(function_name(node.parent))
    return family in {"generic", "duckdb"} and isinstance(key, exp.Literal) and not is_passed


def _comprehension(walk: "Walk", node: exp.Comprehension, rank: int) -> None:
    names = [each.name for each in (node.expression, node.args.get("position")) if each]
    walk.bound(names, node.this, rank)
    if condition := node.args.get("condition"):
        walk.bound(names, condition, within(rank, CONDITIONAL))
    walk.push(rank, node.args["iterator"])


def _star(walk: "Walk", node: exp.Expr, rank: int) -> None:
    if not walk.add_star(node, rank) and node.args.get("table"):
        # An element of a tuple, `t.1`.
        walk.add(walk.scope.column(node.text("table"), node), rank)


def _dot(walk: "Walk", node: exp.Dot, rank: int) -> None:
    """`a.f(x)` is a function of the schema `a`, or a method of the column `a`."""
    if walk.add_star(node, rank):
        return
    names, scope = column_names(node.this), walk.scope
    family = scope.reading.grammar.family
    if not names:
        is_method = isinstance(node.expression, exp.Func)
        walk.push(rank, _with_columns(node.this) if is_method else node.this)
    elif family == "duckdb":
        if names != ["main"]:
            walk.add(scope.resolve(names, node), rank)
    elif (family == "tsql" and function_name(node) in _XML_METHODS) or (
        len(names) > 1 and scope.source([names[0].lower()])
    ):
        walk.add(scope.resolve(names, node), rank)
    walk.push(rank, node.expression)


def _with_columns(receiver: exp.Expr) -> exp.Expr:
    """The parser turns the columns before `.method()` into bare identifiers. This undoes that."""
    for name in list(receiver.find_all(exp.Identifier)):
        is_callee = (
            isinstance(name.parent, exp.Anonymous | exp.XMLElement) and name.arg_key == "this"
        )
        if not (isinstance(name.parent, _NAMING) or is_callee or name.arg_key == "alias"):
            name.replace(exp.Column(this=name.copy()))
    return receiver


def _inline_alias(walk: "Walk", node: exp.Alias, rank: int) -> None:
    if walk.scope.reading.grammar.family == "clickhouse":
        walk.scope.locals[node.alias.lower()] = value = walk.evaluate(node.this)
        walk.add(value, rank)
    else:
        walk.push(rank, node.this)


def _identifier(walk: "Walk", node: exp.DynamicIdentifier, rank: int) -> None:
    names = [part.text for part in walk.scope.reading.named_by_variable(table_name(node, ""))]
    if not walk.scope.reading.is_dynamic(names[-1], node):
        walk.add(walk.scope.resolve(names, node), rank)
    walk.push(rank, *node.expressions)


def _remainder(walk: "Walk", node: exp.Mod, rank: int) -> None:
    """PL/SQL's `cursor%ROWCOUNT` is no remainder."""
    is_oracle = walk.scope.reading.grammar.family == "oracle"
    if not (is_oracle and node.expression.name.lower() in _CURSOR_ATTRIBUTES):
        walk.push(rank, node.this, node.expression)


def _call(walk: "Walk", node: exp.Anonymous, rank: int) -> None:
    name, arguments = node.name.lower(), node.expressions
    is_clickhouse = walk.scope.reading.grammar.family == "clickhouse"
    if name == "multiif":
        _tests_and_results(walk, arguments, rank)
    elif is_clickhouse and arguments and name.startswith(("dictget", "dicthas", "joinget")):
        _dictionary_lookup(walk, node, rank)
    elif _AGGREGATE.fullmatch(name) or (is_clickhouse and _CLICKHOUSE_AGGREGATE.fullmatch(name)):
        walk.push(within(rank, AGGREGATION), *arguments)
    elif HASH_NAME.fullmatch(name):
        walk.hashed(rank, arguments)
    elif name == "identity" and walk.scope.reading.grammar.family == "tsql":
        # Its arguments are a type, a seed and a step.
        return
    elif name == "get_format" and walk.scope.reading.grammar.family == "mysql":
        # Its first argument is a type.
        walk.push(rank, *arguments[1:])
    else:
        walk.push(rank, *without_unit(name, arguments, walk.scope))


def _hash(walk: "Walk", node: exp.Expr, rank: int) -> None:
    walk.hashed(rank, list(node.iter_expressions()))


def _dictionary_lookup(walk: "Walk", node: exp.Anonymous, rank: int) -> None:
    dictionary, *arguments = node.expressions
    source = walk.scope.read(table_name(dictionary, ""), dictionary)
    walk.scope.rows.parents.append(source.relation.rows)
    if arguments and source.table and node.name.lower() != "dicthas":
        entry = Wildcard(source.table.ref.name, (source.table,))
        for attribute in arguments[0].find_all(exp.Literal):
            walk.add(entry.column(attribute.name, node), rank)
    walk.push(rank, *arguments)


def _truncated(walk: "Walk", node: exp.Expr, rank: int) -> None:
    """Snowflake's `trunc(due, month)`."""
    walk.push(rank, *without_unit("trunc", list(node.iter_expressions()), walk.scope))


def _dated(walk: "Walk", node: exp.Expr, rank: int) -> None:
    """Engines put the unit first or last. A parser that expects the other takes it for a column."""
    unit = node.args.get("unit")
    if unit is None or names_unit(unit.name) or not is_unit(node.this, walk.scope):
        walk.push(rank, *(e for e in node.iter_expressions() if e is not unit or not e.name))
        return
    walk.push(rank, node.args.get("expression"), unit)
    if isinstance(unit, exp.Var | exp.Literal) and unit.name.isidentifier():
        walk.add(walk.scope.column(unit.name.lower(), node), rank)


VISITORS: dict[type, Callable[["Walk", Any, int], None]] = {
    exp.Case: _case,
    exp.If: _if,
    exp.Nvl2: _if,
    exp.DecodeCase: _decode,
    exp.Nullif: _guarded,
    exp.Filter: _guarded,
    exp.Window: _window,
    exp.Order: _order,
    exp.WithinGroup: _within_group,
    exp.Count: _count,
    exp.Exists: _exists,
    exp.In: _in,
    exp.Lambda: _lambda,
    exp.Comprehension: _comprehension,
    exp.Star: _star,
    exp.Column: _star,
    exp.Columns: _star,
    exp.Dot: _dot,
    exp.Alias: _inline_alias,
    exp.DynamicIdentifier: _identifier,
    exp.Mod: _remainder,
    exp.Anonymous: _call,
    exp.Trunc: _truncated,
    **dict.fromkeys(_HASHES, _hash),
    **dict.fromkeys((exp.DateDiff, exp.DateAdd, exp.DateSub, exp.DateTrunc), _dated),
    **dict.fromkeys((exp.TimestampDiff, exp.TimestampAdd, exp.DatetimeDiff), _dated),
}
