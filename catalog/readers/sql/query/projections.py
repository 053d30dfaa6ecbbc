"""The columns of a select list."""

from collections.abc import Iterator
from contextlib import nullcontext

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.query.expressions import computed, evaluate, sources_of
from catalog.readers.sql.query.generators import generated_fields, is_generator
from catalog.readers.sql.query.names import function_name, output_name
from catalog.readers.sql.query.scope import Scope
from catalog.readers.sql.query.stars import members, star_entries, without
from catalog.readers.sql.query.unknown_columns import unknown_item
from catalog.readers.sql.query.values import (
    PART,
    TRANSFORMATION,
    WINDOW,
    Entry,
    Field,
    Value,
    merged,
)
from catalog.readers.unknowns import is_only_unknown


def projections(node: exp.Expr, scope: Scope) -> list[Entry]:
    entries: list[Entry] = []
    for item in node.expressions:
        if type(item) is exp.Column and type(item.this) is exp.Identifier:
            if is_only_unknown(item.name) and not scope.knows(item.name):
                entries.append(unknown_item(scope.reading, item))
            else:
                entries.append(Field(item.name, computed(item, scope)))
            continue
        with scope.query_aliases.inside(item) if scope.query_aliases else nullcontext():
            found = _entries(item, scope)
        entries += found
        if isinstance(item, exp.Alias | exp.Aliases):
            for entry in found:
                if isinstance(entry, Field) and entry.name:
                    scope.aliases[entry.name.lower()] = entry.value
    if excluded := node.args.get("exclude"):
        return without(entries, {column.name.lower() for column in excluded})
    return entries


def _entries(item: exp.Expr, scope: Scope) -> list[Entry]:
    inner = item.this if isinstance(item, exp.Alias | exp.Aliases) else item
    if (expanded := star_entries(inner, scope, evaluate)) is not None:
        star = inner.find(exp.Star)
        return [
            Field(x.name, x.value.at(star), x.is_placed, x.site)
            if star and isinstance(x, Field)
            else x
            for x in expanded
        ]
    if isinstance(item, exp.Aliases):
        return generated_fields(inner, [name.name for name in item.expressions], scope)
    if is_generator(inner):
        return generated_fields(inner, [item.alias] if item.alias else [], scope)
    if isinstance(inner, exp.QueryTransform):
        return _script_output(inner, scope)
    family = scope.reading.grammar.family
    if family == "clickhouse" and function_name(inner) == "untuple" and inner.expressions:
        return _untupled(evaluate(inner.expressions[0], scope), item)
    if family in {"duckdb", "clickhouse"} and (each := _for_each_column(inner, scope)) is not None:
        return each
    if family in {"duckdb", "clickhouse", "postgres"}:
        # Elsewhere a generator cannot stand inside an expression.
        for generator in filter(is_generator, inner.walk(prune=_is_query)):
            scope.rows.influence(FlowType.JOIN, sources_of(generator, scope), generator)
    if family == "tsql" and isinstance(item, exp.EQ) and item.this.is_string:
        return [Field(item.this.name, computed(item.expression, scope))]
    name = output_name(item) or (_name_of_call(item) if family == "postgres" else None)
    value = computed(item, scope)
    if family == "mysql" and (keys := list(_aliases_in_windows(item, scope))):
        value = merged([value, *keys])
    return [Field(name, value, site=None if name else item)]


def _untupled(row: Value, item: exp.Expr) -> list[Entry]:
    """Each element of a tuple becomes a column, such as `alias.1`."""
    if not row.shape or row.shape.wildcards:
        return members(row, "untuple")
    return [
        Field(f"{item.alias}.{number}" if item.alias else None, field.value.through(PART, item))
        for number, field in enumerate(row.shape.fields, 1)
    ]


def _aliases_in_windows(item: exp.Expr, scope: Scope) -> Iterator[Value]:
    """Where a window's key names both a column and an alias, MariaDB takes the alias."""
    for window in (each for each in item.walk(prune=_is_query) if type(each) is exp.Window):
        keys = [ordered.this for ordered in window.find_all(exp.Ordered)]
        keys += window.args.get("partition_by") or ()
        names = {key.name.lower() for key in keys if type(key) is exp.Column and not key.table}
        for other in item.parent.expressions if names and item.parent else ():
            if other.alias.lower() in names and not other.find(exp.Window):
                yield evaluate(other, scope).through(WINDOW, window)


def _name_of_call(item: exp.Expr) -> str | None:
    """In PostgreSQL, an outer query may refer to `count(*)` as `count`."""
    holder = item.parent.parent if item.parent else None
    is_derived = isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.From | exp.Join)
    while isinstance(item, exp.Window | exp.Filter | exp.WithinGroup):
        item = item.this
    if not (is_derived or isinstance(holder, exp.CTE)) or not isinstance(item, exp.Func):
        return None
    name = item.sql("postgres").partition("(")[0].lower()
    return name if name.isidentifier() else None


def _is_query(node: exp.Expr) -> bool:
    return isinstance(node, exp.Query)


def _script_output(node: exp.QueryTransform, scope: Scope) -> list[Entry]:
    """Hive's TRANSFORM: a script may make any output of any input."""
    value = evaluate(exp.Tuple(expressions=[each.copy() for each in node.expressions]), scope)
    schema = node.args.get("schema")
    names = [column.name for column in schema.expressions] if schema else ["key", "value"]
    return [Field(name, value.through(TRANSFORMATION, node)) for name in names]


def _for_each_column(node: exp.Expr, scope: Scope) -> list[Entry] | None:
    """`min(COLUMNS(*))` and `* APPLY(min)` make one column of each."""
    if isinstance(node, exp.Apply):
        entries = _entries(node.this, scope)
        return [
            Field(f"{node.expression.name}({e.name})", e.value.through(TRANSFORMATION, node))
            if isinstance(e, Field)
            else e
            for e in entries
        ]
    choices = [each for each in node.walk(prune=_is_query) if type(each) is exp.Columns]
    if not choices or choices[0].args.get("unpack"):
        return None
    return [
        Field(entry.name, _with_column(node, entry.value, scope))
        if isinstance(entry, Field)
        else entry
        for entry in star_entries(choices[0], scope, evaluate) or ()
    ]


def _with_column(node: exp.Expr, column: Value, scope: Scope) -> Value:
    inner = scope.inner()
    inner.chosen_column = column
    return evaluate(node, inner)
