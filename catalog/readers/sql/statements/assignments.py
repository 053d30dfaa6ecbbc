"""SET lists and RETURNING lists, which several statements share."""

from dataclasses import replace

from sqlglot import exp

from catalog.readers.sql.query.expressions import computed, evaluate, subquery
from catalog.readers.sql.query.names import column_names
from catalog.readers.sql.query.projections import projections
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.stars import without
from catalog.readers.sql.query.values import (
    CONSTANT,
    IDENTITY,
    Field,
    Relation,
    Table,
    Value,
    aligned,
    merged,
)
from catalog.readers.sql.statements.targets import check_written, spelled


def assignments(items: list[exp.Expr], scope: Scope) -> list[tuple[list[str], Value]]:
    """Each dotted name on the left of a SET list, with its value."""
    pairs: list[tuple[exp.Expr, Value]] = []
    # In an update of one table, MySQL's later assignments see the earlier ones.
    is_stepwise = scope.reading.grammar.family == "mysql" and len(scope.sources) == 1
    for item in items:
        if is_stepwise and pairs:
            scope = _after_assignment(*pairs[-1], scope)
        if not isinstance(item, exp.EQ):
            scope.reading.no_value(item.name, "the columns that it sets are not traced", item)
            continue
        left, right = item.this, item.expression
        if isinstance(left, exp.Parameter) and isinstance(right, exp.EQ):
            left, right = right.this, right.expression
        elif isinstance(left, exp.EQ):
            # T-SQL's `SET @variable = column = value`.
            left = left.expression
        if not isinstance(left, exp.Tuple):
            pairs.append((left.unnest(), computed(right, scope)))
        elif isinstance(right, exp.Query):
            row = subquery(right, scope)
            for wildcard in row.wildcards:
                scope.reading.unresolved(wildcard, item)
            fields = aligned(row.entries, len(left.expressions))
            pairs += zip(
                left.expressions, [f.value if f else CONSTANT for f in fields], strict=True
            )
        else:
            values = [evaluate(each, scope) for each in right.expressions]
            pairs += zip(left.expressions, values, strict=False)
    named = [(_assigned_name(left), value) for left, value in pairs]
    return [(names, _in_place(names, value)) for names, value in named if names]


def _in_place(names: list[str], value: Value) -> Value:
    """In `SET a.b = ...`, the value may be a field of the column, and its own fields are not."""
    return Value(value.sources, None, value.type) if value.shape and len(names) > 1 else value


def _after_assignment(left: exp.Expr, value: Value, outer: Scope) -> Scope:
    [target], names = outer.sources, _assigned_name(left)
    if not names:
        return outer
    entries = [Field(names[-1], value), *without(target.relation.entries, {names[-1].lower()})]
    scope = outer.inner()
    scope.parent = outer.parent
    scope.sources = [replace(target, relation=Relation(entries, target.relation.rows))]
    return scope


def note_assigned_columns(items: list[exp.Expr], target: Source, scope: Scope) -> None:
    """In `SET n = n + s.k`, the left side shows whose column the bare `n` is."""
    if target.table is None or len(scope.sources) < 2:
        return
    for item in items:
        # A lone `SET n = n` can only be meant to copy another table's.
        if not isinstance(item, exp.EQ) or type(item.expression) is exp.Column:
            continue
        names = column_names(item.this)
        if len(names) == 1 and not any(
            each.table and names[0].lower() in each.table.mentioned for each in scope.sources
        ):
            target.table.mentioned[names[0].lower()] = names[0]


def _assigned_name(left: exp.Expr) -> list[str]:
    while isinstance(left, exp.Bracket):
        left = left.this
    return column_names(left)


def owner_of(names: list[str], targets: list[Source], scope: Scope) -> tuple[Source | None, str]:
    """Splits `t.column.field` into the target that it names, if any, and the column."""
    for length in range(len(names) - 1, 0, -1):
        source = scope.source([name.lower() for name in names[:length]])
        if source:
            return (source if any(source is each for each in targets) else None), names[length]
    is_field = scope.reading.grammar.family in {"bigquery", "spark", "postgres", "duckdb"}
    return None, names[0 if is_field else -1]


def written_table(source: Source) -> Table | None:
    return source.table or source.relation.rows.base_table()


def target_field(target: Source, name: str, value: Value, scope: Scope) -> Field:
    """A write through a CTE or a subquery goes to the column that it copies."""
    table = written_table(target)
    if target.table is None and (field := target.relation.find(name)):
        for (origin, column, _), (rank, *_) in field.value.sources.items():
            name = column if origin is table and rank == IDENTITY else name
    if table:
        check_written(scope.reading, table, [name])
    return Field(spelled(scope.reading, table, name) if table else name, value)


def assigned_fields(items: list[exp.Expr], target: Source, scope: Scope) -> list[Field]:
    note_assigned_columns(items, target, scope)
    return [
        target_field(target, owner_of(names, [target], scope)[1], value, scope)
        for names, value in assignments(items, scope)
    ]


def returned(node: exp.Expr, target: Table, written: Relation, scope: Scope) -> Relation:
    """The rows of RETURNING or OUTPUT. A column that was just written is seen through."""
    clause = node.args.get("returning")
    if not clause:
        return Relation([], written.rows)
    old = scope.reading.session.relation(target)
    changed = {
        key: Field(field.name, merged(f.value for f in written.fields if f.name == field.name))
        for key, field in written.index.items()
    }
    kept = [changed.pop(key, field) for key, field in old.index.items()]
    new = Relation([*kept, *changed.values(), *old.wildcards], written.rows)
    qualified = scope.inner()
    qualified.sources = [Source(alias, new) for alias in ("inserted", "new")]
    qualified.sources += [Source(alias, old) for alias in ("deleted", "old")]
    inner = qualified.child()
    aliases = [source.alias for source in scope.sources if source.table is target]
    inner.add(Source(aliases[0] if aliases else None, new, target))
    if isinstance(node, exp.Update | exp.Delete):
        inner.rows.parents.append(old.rows)
    return Relation(projections(clause, inner), inner.rows)
