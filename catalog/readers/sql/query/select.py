"""SELECT, VALUES and WITH: from a query to its relation."""

from graphlib import CycleError, TopologicalSorter

from sqlglot import exp

from catalog.readers.sql.query.aliases import QueryAliases
from catalog.readers.sql.query.clauses import apply_clauses, apply_ordering
from catalog.readers.sql.query.expressions import computed, evaluate, sources_of
from catalog.readers.sql.query.joins import add_from_item, add_joins, renamed
from catalog.readers.sql.query.names import alias_columns
from catalog.readers.sql.query.patterns import match_recognize
from catalog.readers.sql.query.pivots import pivot_statement
from catalog.readers.sql.query.projections import projections
from catalog.readers.sql.query.recursion import recursive_relation
from catalog.readers.sql.query.scope import Cte, Scope, Source
from catalog.readers.sql.query.set_operations import branches_of, by_position, combined
from catalog.readers.sql.query.stars import members, star_entries
from catalog.readers.sql.query.values import (
    AGGREGATION,
    CONSTANT,
    TRANSFORMATION,
    Entry,
    Field,
    Relation,
    Value,
)

_MODIFICATIONS = (exp.Insert, exp.Update, exp.Delete, exp.Merge)


def read_query(node: exp.Expr, outer: Scope) -> Relation:
    if isinstance(node, _MODIFICATIONS):
        return outer.reading.readers.modification(node, outer)
    outer = with_ctes(node, outer)
    if isinstance(node, exp.Select):
        return read_select(node, outer.child())
    if isinstance(node, exp.SetOperation):
        first, operations = branches_of(node)
        relation = combined(read_query(first, outer), operations, outer)
    elif isinstance(node, exp.Values):
        relation = _values(node, outer.child())
    elif isinstance(node, exp.Subquery | exp.Paren) and not node.args.get("joins"):
        relation = read_query(node.this, outer)
    elif isinstance(node, exp.Pivot):
        scope = outer.child()
        add_from_item(node.this, scope)
        relation = pivot_statement(node, scope)
    else:
        scope = outer.child()
        add_from_item(node, scope)
        return Relation(scope.star, scope.rows)
    return _ordered(relation, node, outer)


def _ordered(relation: Relation, node: exp.Expr, outer: Scope) -> Relation:
    if not node.args.get("order"):
        if checks := outer.reading.checks:
            checks.clauses(node, relation.rows)
        return relation
    scope = outer.child()
    scope.add(Source(None, relation))
    apply_ordering(node, relation, scope)
    return Relation(relation.entries, scope.rows)


def read_select(node: exp.Select, scope: Scope) -> Relation:
    """`scope` may already hold the FROM clause, which Hive writes once for several selects."""
    args = node.args
    macros = scope.parent.macros if scope.parent else {}
    if macros or scope.reading.grammar.family == "clickhouse":
        scope.query_aliases = QueryAliases(node, macros, lambda each: evaluate(each, scope))
    if from_ := args.get("from_"):
        add_from_item(from_.this, scope)
    add_joins(node, scope)
    if pattern := args.get("match"):
        match_recognize(pattern, scope)
    if scope.query_aliases:
        scope.query_aliases.forget()
    scope.has_levels = bool(args.get("connect"))
    scope.windows = {window.name.lower(): window for window in args.get("windows") or ()}
    if args.get("group") and scope.reading.grammar.family == "spark":
        _add_time_windows(args["group"], scope)
    relation = Relation(projections(node, scope), scope.rows)
    for named in (*scope.windows.values(), *(macros.values() if args.get("with_") else ())):
        # Its tables are read even if nothing uses it.
        if named.find(exp.Select):
            sources_of(named, scope)
    apply_clauses(node, relation, scope)
    # They refer back to the scope; apart, both are freed at once.
    scope.query_aliases = None
    if args.get("kind") == "VALUE" and len(relation.fields) == 1:
        value = relation.fields[0].value
        # Rows that are read by name are structs. A subquery in an expression may give anything.
        if value.shape or isinstance(node.parent, exp.CTE):
            return Relation(members(value, "a struct"), scope.rows)
        return relation
    if args.get("for_") and args["for_"].text("kind").upper() in {"XML", "JSON"}:
        return Relation([Field(None, _document(relation, node), site=node)], scope.rows)
    return relation


def _add_time_windows(group: exp.Group, scope: Scope) -> None:
    """Spark's `GROUP BY window(at, '1 hour')` makes a column that is named `window`."""
    for key in group.expressions:
        if isinstance(key, exp.Anonymous) and key.name.lower() in {"window", "session_window"}:
            scope.locals[key.name.lower()] = evaluate(key, scope)


def _document(relation: Relation, node: exp.Select) -> Value:
    from_all_rows = relation.as_value().through(AGGREGATION, node)
    return Value(from_all_rows.sources, relation if relation.wildcards else None)


def _values(node: exp.Values, scope: Scope) -> Relation:
    rows = [row for row in node.expressions if not _is_fixed(row)] or node.expressions[:1]
    branches = [Relation(_row(row, scope), scope.rows) for row in rows]
    if checks := scope.reading.checks:
        checks.shapes_rows(scope.rows, "values", *node.expressions)
    return Relation(by_position(branches, scope), scope.rows)


def _is_fixed(row: exp.Expr) -> bool:
    return isinstance(row, exp.Tuple) and all(type(cell) is exp.Literal for cell in row.expressions)


def _row(row: exp.Expr, scope: Scope) -> list[Entry]:
    cells = row.expressions if isinstance(row, exp.Tuple) else [row]
    if len(cells) == 1 and isinstance(cells[0], exp.Anonymous) and cells[0].name.upper() == "ROW":
        cells = cells[0].expressions
    entries: list[Entry] = []
    for cell in cells:
        expanded = star_entries(cell, scope, evaluate)
        entries += expanded or [Field(None, computed(cell, scope), site=cell)]
    record = entries[0].value.shape if len(entries) == 1 else None
    # PL/SQL inserts a record as a whole row.
    return record.entries if record and scope.reading.grammar.family == "oracle" else entries


def with_ctes(node: exp.Expr, outer: Scope) -> Scope:
    """The scope in which the node's own CTEs are known."""
    clause = node.args.get("with_")
    if not clause:
        return outer
    scope = outer.child()
    scope.macros.update(outer.macros)
    may_recurse = clause.args.get("recursive") or outer.reading.grammar.recurses_unasked
    is_unordered = clause.args.get("recursive") and len(clause.expressions) > 1
    for cte in _in_order_of_use(clause.expressions) if is_unordered else clause.expressions:
        if cte.args.get("scalar"):
            scope.macros[cte.alias.lower()] = cte.this
        elif may_recurse and isinstance(cte.this.unnest(), exp.Union):
            _recursive_cte(cte, scope)
        else:
            relation = renamed(read_query(cte.this, scope), alias_columns(cte), scope)
            scope.ctes[cte.alias.lower()] = Cte(relation)
    if search := clause.args.get("search"):
        _add_search_columns(search, scope.ctes[clause.expressions[-1].alias.lower()])
    return scope


def _in_order_of_use(ctes: list[exp.CTE]) -> list[exp.CTE]:
    """Under RECURSIVE, a CTE may use one that is written after it."""
    by_alias = {cte.alias.lower(): cte for cte in ctes}
    uses = {
        name: {table.name.lower() for table in cte.find_all(exp.Table) if not table.db}
        for name, cte in by_alias.items()
    }
    places = {name: index for index, name in enumerate(by_alias)}
    if all(places.get(used, 0) <= places[name] for name in uses for used in uses[name]):
        return ctes
    graph = {
        name: sorted(each for each in used - {name} if each in places)
        for name, used in uses.items()
    }
    try:
        return [by_alias[name] for name in TopologicalSorter(graph).static_order()]
    except CycleError:
        return ctes


def _recursive_cte(node: exp.CTE, outer: Scope) -> None:
    union = node.this.unnest()
    scope = with_ctes(union, outer)
    relation = recursive_relation(node, outer, scope)
    outer.ctes[node.alias.lower()] = Cte(_ordered(relation, union, scope))


def _add_search_columns(search: exp.Expr, cte: Cte) -> None:
    """SEARCH and CYCLE add columns that are computed from a key."""
    key = cte.relation.find(search.name)
    value = key.value.through(TRANSFORMATION, search) if key else CONSTANT
    added = [Field(name, value) for arg in ("expression", "using") if (name := search.text(arg))]
    cte.relation = Relation([*cte.relation.entries, *added], cte.relation.rows)
