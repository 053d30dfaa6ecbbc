"""PIVOT and UNPIVOT."""

from itertools import cycle, product

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.query.expressions import evaluate, sources_of, subquery
from catalog.readers.sql.query.scope import Scope
from catalog.readers.sql.query.stars import star_entries, without
from catalog.readers.sql.query.values import (
    CONDITIONAL,
    CONSTANT,
    TRANSFORMATION,
    Entry,
    Field,
    Relation,
    Value,
    Wildcard,
    merged,
)


def pivoted(pivot: exp.Pivot, scope: Scope) -> Relation:
    """The standard form, which follows the items that `scope` holds."""
    keys = pivot.args.get("fields") or []
    if not pivot.args.get("unpivot"):
        names = [column.name for column in pivot.args.get("columns") or ()]
        return _pivot(pivot, pivot.expressions, keys, names, scope)
    value_names = [name.name for item in pivot.expressions for name in _items(item)]
    label_names = [name.name for key in keys for name in _items(key.this)]
    groups = [group for key in keys for group in key.expressions]
    return _unpivot(pivot, value_names, label_names, groups, scope)


def pivot_statement(pivot: exp.Pivot, scope: Scope) -> Relation:
    """DuckDB's form: `PIVOT t ON k USING sum(v)`."""
    if pivot.args.get("unpivot"):
        into = pivot.args.get("into")
        value_names = [name.name for name in into.expressions] if into else ["value"]
        return _unpivot(
            pivot, value_names, [into.this.name if into else "name"], pivot.expressions, scope
        )
    aggregates = pivot.args.get("using") or [exp.Count(this=exp.Star())]
    values = [[_label(each) for each in key.expressions] for key in pivot.expressions]
    suffixes = [[each.alias] if each.alias else [] for each in aggregates]
    names = ["_".join([*labels, *suffix]) for labels in product(*values) for suffix in suffixes]
    return _pivot(pivot, aggregates, pivot.expressions, names, scope)


def _label(value: exp.Expr) -> str:
    return value.alias or value.name


def _items(node: exp.Expr) -> list[exp.Expr]:
    return list(node.expressions) if isinstance(node, exp.Tuple) else [node.unnest()]


def _pivot(
    pivot: exp.Pivot,
    aggregates: list[exp.Expr],
    keys: list[exp.Expr],
    names: list[str],
    scope: Scope,
) -> Relation:
    tests = [key.this if isinstance(key, exp.In) else key for key in keys]
    chooser = merged(Value(sources_of(test, scope)) for test in tests).through(CONDITIONAL, pivot)
    values = [merged([evaluate(aggregate, scope), chooser]) for aggregate in aggregates]
    used = {c.name.lower() for each in aggregates + tests for c in each.find_all(exp.Column)}
    kept = without(scope.star, used)
    if group := pivot.args.get("group"):
        kept = [Field(key.name, evaluate(key, scope)) for key in group.expressions]
    scope.rows.influence_by(FlowType.GROUP_BY, kept, pivot)
    is_listed = bool(names)
    for listed in (each for key in keys for each in key.iter_expressions()):
        if isinstance(listed, exp.Query):
            scope.rows.influence_by(FlowType.FILTER, subquery(listed, scope).entries, listed)
        is_listed = is_listed and not isinstance(listed, exp.Query | exp.PivotAny)
    made: list[Entry] = [Wildcard("a dynamic PIVOT", value=merged(values))]
    if is_listed:
        made = [Field(name, value) for name, value in zip(names, cycle(values))]
    return Relation(kept + made, scope.rows)


def _unpivot(
    pivot: exp.Pivot,
    value_names: list[str],
    label_names: list[str],
    groups: list[exp.Expr],
    scope: Scope,
) -> Relation:
    stacked: list[Value] = []
    used: set[str] = set()
    for group in groups:
        for column in _items(group.this if isinstance(group, exp.Alias) else group):
            expanded = star_entries(column, scope, evaluate)
            entries = (
                [Field(column.name, evaluate(column, scope))] if expanded is None else expanded
            )
            for entry in entries:
                if isinstance(entry, Wildcard):
                    scope.reading.unresolved(entry, pivot)
                else:
                    stacked.append(entry.value)
                    used.add((entry.name or "").lower())
            used.update(each.name.lower() for each in column.find_all(exp.Column) if not expanded)
    values: list[Entry] = [
        Field(name, merged(stacked[index :: len(value_names)]).through(TRANSFORMATION, pivot))
        for index, name in enumerate(value_names)
    ]
    if not pivot.args.get("include_nulls"):
        scope.rows.influence_by(FlowType.FILTER, values, pivot)
    labels: list[Entry] = [Field(name, CONSTANT) for name in label_names]
    values_first = scope.reading.grammar.family in {"tsql", "bigquery"}
    made = values + labels if values_first else labels + values
    return Relation(without(scope.star, used) + made, scope.rows)
