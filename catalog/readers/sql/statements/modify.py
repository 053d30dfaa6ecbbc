"""UPDATE, DELETE and MERGE."""

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.model import GapKind
from catalog.readers.sql.query.clauses import apply_ordering
from catalog.readers.sql.query.expressions import computed, evaluate, influence
from catalog.readers.sql.query.joins import add_from_item, add_joins, join_using
from catalog.readers.sql.query.names import output_name, table_name
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.select import with_ctes
from catalog.readers.sql.query.stars import star_entries
from catalog.readers.sql.query.values import Entry, Field, Relation, Table
from catalog.readers.sql.statements.assignments import (
    assigned_fields,
    assignments,
    note_assigned_columns,
    owner_of,
    returned,
    target_field,
    written_table,
)
from catalog.readers.sql.statements.insert import read_insert, target_table
from catalog.readers.sql.statements.targets import matched, placed, store
from catalog.readers.sql.syntax.cursor import Cursor


def read_modification(node: exp.Expr, outer: Scope) -> Relation:
    """Returns the rows of its RETURNING clause."""
    if isinstance(node, exp.Insert):
        return read_insert(node, outer)
    scope = with_ctes(node, outer)
    result = _modify(node, scope.child())
    for heir in _heirs_reached(node, scope):
        _modify(_with_target(node, heir), scope.child())
    return result


def _heirs_reached(node: exp.Expr, scope: Scope) -> list[Table]:
    """In PostgreSQL, a change of a table's rows also changes those of its heirs."""
    reading, target = scope.reading, node.this
    if not (reading.session.heirs or reading.grammar.family == "postgres"):
        return []
    if not (isinstance(target, exp.Table) and isinstance(target.this, exp.Identifier)):
        return []
    only = Cursor(reading.source, reading.tokens).seek("UPDATE ONLY", "DELETE FROM ONLY")
    if only or target.args.get("only") or isinstance(node, exp.Merge):
        return []
    return reading.session.heirs_of(target_table(target, scope), to_change=True)


def _with_target(node: exp.Expr, table: Table) -> exp.Expr:
    copy, parts = node.copy(), map(exp.to_identifier, table.ref.parts, table.ref.quoted)
    name = dict(zip(("this", "db", "catalog"), reversed(list(parts)), strict=False))
    alias = exp.TableAlias(this=exp.to_identifier(node.this.alias_or_name))
    copy.set("this", exp.Table(**name, alias=alias))
    return copy


def _modify(node: exp.Expr, scope: Scope) -> Relation:
    if isinstance(node, exp.Update):
        return _update(node, scope)
    return _delete(node, scope) if isinstance(node, exp.Delete) else _merge(node, scope)


def _add_target(node: exp.Expr, scope: Scope) -> Source:
    """The target only counts as read if its columns are used."""
    is_cte = isinstance(node, exp.Table) and not node.db and scope.cte(node.name.lower())
    if isinstance(node, exp.Subquery) or (is_cte and scope.reading.grammar.family != "postgres"):
        add_from_item(node, scope)
        return scope.sources[0]
    table = target_table(node, scope)
    alias = node.alias or table.ref.parts[-1]
    source = Source(alias.lower(), scope.reading.session.relation(table), table)
    scope.sources.append(source)
    scope.star += source.relation.entries
    add_joins(node, scope)
    return source


def _with_items(target: exp.Expr, items: list[exp.Expr], scope: Scope) -> Source:
    """Adds the target and the other items. The target may be one of them, named by its alias."""
    family = scope.reading.grammar.family
    name = [part.text.lower() for part in table_name(target, family)] if not target.alias else []
    listed = [each for item in items for each in _listed(item)]
    if len(name) > 1 and family in {"tsql", "generic"}:
        _spell_like(target, listed, scope)
    is_alias = len(name) == 1 and any(each.alias.lower() == name[0] for each in listed)
    is_repeated = family not in {"postgres", "duckdb", "snowflake", "bigquery"} and any(
        [part.text.lower() for part in table_name(each, family)][-len(name) :] == name
        for each in listed
        if isinstance(each, exp.Table) and (family == "tsql" or not each.alias)
    )
    source = None if is_alias or is_repeated else _add_target(target, scope)
    for item in items:
        add_from_item(item, scope)
    return source or scope.source(name) or _add_target(target, scope)


def _spell_like(target: exp.Expr, listed: list[exp.Expr], scope: Scope) -> None:
    """In `UPDATE dbo.w ... FROM w`, the shorter name is the target's too."""
    session, family = scope.reading.session, scope.reading.grammar.family

    def in_full(node: exp.Expr) -> list[str]:
        parts = [part.text.lower() for part in session.qualified(table_name(node, family))]
        return parts if node.args.get("db") or session.schema else [*parts[:-1], "dbo", parts[-1]]

    for item in listed:
        is_table = isinstance(item, exp.Table) and isinstance(item.this, exp.Identifier)
        is_cte = not item.args.get("db") and scope.cte(item.name.lower())
        if is_table and not is_cte and in_full(item) == in_full(target):
            for key in ("catalog", "db"):
                if isinstance(part := target.args.get(key), exp.Expr):
                    item.set(key, part.copy())


def _listed(item: exp.Expr) -> list[exp.Expr]:
    joined = [join.this for join in item.args.get("joins") or ()]
    is_bracket = isinstance(item, exp.Subquery) and isinstance(item.this, exp.Table | exp.Subquery)
    inner = [item.this] if is_bracket else []
    return [item, *(each for other in joined + inner for each in _listed(other))]


def _filter(node: exp.Expr, scope: Scope) -> None:
    influence(node.args.get("where"), FlowType.FILTER, scope)
    apply_ordering(node, Relation([], scope.rows), scope)


def _write(node: exp.Expr, target: Source, fields: list[Entry], scope: Scope) -> Relation:
    content = Relation(fields, scope.rows)
    table = written_table(target)
    if table is None:
        scope.reading.gap(GapKind.UNSUPPORTED, "The statement's target is no table.", node)
        return content
    store(scope.reading, table, content)
    return returned(node, table, content, scope)


def _update(node: exp.Update, scope: Scope) -> Relation:
    from_ = node.args.get("from_")
    first = _with_items(node.this, [from_.this] if from_ else [], scope)
    # MySQL may set columns of any of the joined tables.
    targets = [each for each in scope.sources if each.table] if node.this.args.get("joins") else []
    if first.table is None and targets:
        # A derived table that is joined to others cannot be changed.
        first = targets[0]
    written: dict[int, tuple[Source, list[Entry]]] = {}
    note_assigned_columns(node.expressions, first, scope)
    for names, value in assignments(node.expressions, scope):
        owner, name = owner_of(names, targets, scope)
        owner = owner or next((each for each in targets if each.relation.find(name)), first)
        field = target_field(owner, name, value, scope)
        written.setdefault(id(owner), (owner, []))[1].append(field)
    _filter(node, scope)
    results = [_write(node, *pair, scope) for pair in written.values() or [(first, [])]]
    return results[0]


def _delete(node: exp.Delete, scope: Scope) -> Relation:
    names = list(node.args.get("tables") or ())
    items = list(node.args.get("using") or ())
    if not names:
        # MySQL: DELETE FROM a, b USING ...
        names = _listed(node.this) if items else [node.this]
    elif node.this:
        items.insert(0, node.this)
    targets = [_with_items(names[0], items, scope)]
    for name in names[1:]:
        parts = [part.text.lower() for part in table_name(name, scope.reading.grammar.family)]
        targets.append(scope.source(parts) or _add_target(name, scope))
    _filter(node, scope)
    results = [_write(node, target, [], scope) for target in targets]
    return results[0]


def _merge(node: exp.Expr, scope: Scope) -> Relation:
    target = _add_target(node.this, scope)
    sources, entries = len(scope.sources), len(scope.star)
    add_from_item(node.args["using"], scope)
    # An INSERT sees only the source, and a row that the source lacks sees only the target.
    unmatched = scope.inner()
    unmatched.sources, unmatched.star = scope.sources[sources:], scope.star[entries:]
    orphaned = scope.inner()
    orphaned.sources = [target]
    influence(node.args.get("on"), FlowType.JOIN, scope)
    if keys := node.args.get("using_cond"):
        join_using(keys, node, sources, entries, scope)
    fields: list[Entry] = []
    for when in node.args["whens"].expressions:
        visible = scope if when.args.get("matched") else unmatched
        visible = orphaned if when.args.get("source") else visible
        action = when.args["then"]
        influence(when.args.get("condition"), FlowType.FILTER, visible)
        influence(action.args.get("where"), FlowType.FILTER, visible)
        if isinstance(action, exp.Update | exp.Insert):
            fields += _merge_action(action, target, visible, unmatched)
    return _write(node, target, fields, scope)


def _merge_action(action: exp.Expr, target: Source, scope: Scope, incoming: Scope) -> list[Entry]:
    reading, table = scope.reading, written_table(target)
    items = action.expressions if isinstance(action, exp.Update) else [action.this]
    if table is None:
        return []
    if items and items[0] is not None and items[0].is_star:
        row = Relation(star_entries(items[0], incoming, evaluate) or [], scope.rows)
        return matched(reading, table, row, only_known=not any(items[0].args.values())).entries
    if isinstance(action, exp.Update) and items:
        return [*assigned_fields(items, target, scope)]
    listed = action.this.expressions if isinstance(action.this, exp.Tuple) else []
    row = Relation(incoming.star, scope.rows)
    if action.expression:
        values = action.expression.expressions or [action.expression]
        row = Relation(
            [Field(output_name(v), computed(v, scope), site=v) for v in values], row.rows
        )
    return placed(reading, table, row, [column.name for column in listed]).entries
