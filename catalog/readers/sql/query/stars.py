"""The columns that `*` and its relatives stand for."""

import re
from collections.abc import Callable

from sqlglot import exp

from catalog.readers.sql.frames import UNKNOWN_COLUMNS, remaining
from catalog.readers.sql.query.names import column_names, function_name, output_name
from catalog.readers.sql.query.nested_types import field_types
from catalog.readers.sql.query.scope import Scope
from catalog.readers.sql.query.values import Entry, Field, Relation, Value, Wildcard, merged

Evaluate = Callable[[exp.Expr, Scope], Value]


def star_entries(node: exp.Expr, scope: Scope, evaluate: Evaluate) -> list[Entry] | None:
    """For `*`, `t.*`, `struct.*` or `COLUMNS(...)`; None for any other expression."""
    if type(node) is exp.Star:
        return _modified(list(scope.star), node, scope, evaluate)
    if type(node) is exp.Column and type(node.this) is exp.Star:
        return _modified(_qualified_star(node, scope), node.this, scope, evaluate)
    if type(node) is exp.Dot and type(node.expression) is exp.Star:
        if function_name(node.this) == UNKNOWN_COLUMNS and node.this.expressions:
            label, *values = node.this.expressions
            return [Wildcard(label.name, value=merged(evaluate(x, scope) for x in values))]
        entries = members(evaluate(node.this, scope), output_name(node.this) or "a struct")
        return _modified(entries, node.expression, scope, evaluate)
    if type(node) is exp.Columns:
        return _chosen(node, scope, evaluate)
    if type(node) is exp.Like and node.this.is_star and not node.args.get("negate"):
        entries = star_entries(node.this, scope, evaluate) or []
        return _matching(entries, _like_pattern(node.expression.name))
    return None


def _like_pattern(text: str) -> str:
    return "^" + re.escape(text).replace("%", ".*").replace("_", ".") + "$"


def _qualified_star(node: exp.Column, scope: Scope) -> list[Entry]:
    names = column_names(node)[:-1]
    source = scope.source([name.lower() for name in names])
    if source and source.is_earlier:
        if not scope.knows(names[0]):
            return remaining(source.relation, scope.star)
    elif source and (source.element is None or scope.reading.grammar.family != "bigquery"):
        return list(source.star)
    return members(scope.resolve(names, node), ".".join(names))


def members(value: Value, label: str) -> list[Entry]:
    if value.shape:
        return list(value.shape.entries)
    if names := [name for name, _ in field_types(value.type).values()]:
        return [Field(name, value.member(name, exp.column(name, label))) for name in names]
    return [Wildcard(label, value=value)]


def _chosen(node: exp.Columns, scope: Scope, evaluate: Evaluate) -> list[Entry]:
    if scope.chosen_column is not None:
        return [Field(None, scope.chosen_column)]
    choice = node.this
    if (entries := star_entries(choice, scope, evaluate)) is not None:
        return entries
    if choice.is_string:
        return _matching(scope.star, choice.name)
    if isinstance(choice, exp.Array) and all(item.is_string for item in choice.expressions):
        return [Field(item.name, scope.column(item.name, node)) for item in choice.expressions]
    return [Wildcard(f"COLUMNS({choice.sql()})")]


def _matching(entries: list[Entry], pattern: str) -> list[Entry]:
    try:
        search = re.compile(pattern).search
    except re.error:
        return [Wildcard(f"the pattern {pattern}")]
    return [entry for entry in entries if isinstance(entry, Wildcard) or search(entry.name or "")]


def _modified(
    entries: list[Entry], star: exp.Expr, scope: Scope, evaluate: Evaluate
) -> list[Entry]:
    if not any(star.args.values()):
        return entries
    if (checks := scope.reading.checks) and not scope.reading.session.frames:
        for item in (x for key in ("except_", "replace") for x in star.args.get(key) or ()):
            if len(names := column_names(item) or [item.alias]) == 1:
                checks.in_star(entries, item, names[0])
        for item in star.args.get("rename") or ():
            checks.in_star(entries, item.this, item.this.name)
    if pattern := star.args.get("ilike"):
        entries = _matching(entries, "(?i)" + _like_pattern(pattern.name))
    for column in star.args.get("except_") or ():
        entries = _excluding(entries, column, scope)
    for item in star.args.get("replace") or ():
        entries = _swapped(
            entries, item.alias, Field(item.alias, _replacement(item, scope, evaluate))
        )
    for item in star.args.get("rename") or ():
        old = item.this.name
        known = (e for e in entries if isinstance(e, Field) and _is_named(e, old))
        value = next((field.value for field in known), None)
        may_have = any(isinstance(e, Wildcard) and old.lower() not in e.excluded for e in entries)
        # Renaming a column that a DataFrame lacks does nothing.
        if value or may_have or not any(source.frame for source in scope.sources):
            entries = _swapped(
                entries,
                old,
                Field(item.alias, value.at(item.this) if value else evaluate(item, scope)),
            )
    return entries


def _replacement(item: exp.Expr, scope: Scope, evaluate: Evaluate) -> Value:
    value, checks = evaluate(item, scope), scope.reading.checks
    return checks.computed(value, item, scope.windows) if checks else value


def _excluding(entries: list[Entry], column: exp.Expr, scope: Scope) -> list[Entry]:
    *qualifier, name = column_names(column) or [column.name]
    if not qualifier:
        return without(entries, {name.lower()})
    source = scope.source([part.lower() for part in qualifier])
    if source is None:
        # A field of a struct, whose column stays.
        return entries
    if source.is_earlier:
        return _without_column_of(entries, source.relation, name)
    own = {id(entry) for entry in source.relation.entries}
    return [
        kept
        for entry in entries
        for kept in (without([entry], {name.lower()}) if id(entry) in own else [entry])
    ]


def _without_column_of(entries: list[Entry], earlier: Relation, name: str) -> list[Entry]:
    """Of the columns of one name that a join gave, the one that came from `earlier` goes."""
    field, key = earlier.find(name), name.lower()

    def is_its(entry: Entry) -> bool:
        if isinstance(entry, Wildcard):
            is_same = any(entry.tables == each.tables for each in earlier.wildcards)
            return is_same and not field and key not in entry.excluded
        if field and _is_named(entry, name):
            return entry.value.sources.keys() == field.value.sources.keys()
        return False

    for index in reversed(range(len(entries))):
        if is_its(entries[index]):
            return [*entries[:index], *without([entries[index]], {key}), *entries[index + 1 :]]
    named = [entry for entry in entries if _is_named(entry, name)]
    is_join = len(named) + sum(isinstance(entry, Wildcard) for entry in entries) > 1
    return entries if field or is_join else without(entries, {key})


def without(entries: list[Entry], keys: set[str]) -> list[Entry]:
    return [
        entry.without(keys) if isinstance(entry, Wildcard) else entry
        for entry in entries
        if isinstance(entry, Wildcard) or (entry.name or "").lower() not in keys
    ]


def _is_named(entry: Entry, name: str) -> bool:
    return isinstance(entry, Field) and (entry.name or "").lower() == name.lower()


def _swapped(entries: list[Entry], name: str, field: Field) -> list[Entry]:
    if any(_is_named(entry, name) for entry in entries):
        return [field if _is_named(entry, name) else entry for entry in entries]
    is_last = not any(isinstance(entry, Wildcard) for entry in entries)
    return [*without(entries, {name.lower()}), Field(field.name, field.value, is_placed=is_last)]
