"""The clauses that decide which rows a query gives, and in what order."""

from collections.abc import Iterator

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.query.expressions import influence, sources_of
from catalog.readers.sql.query.scope import Scope
from catalog.readers.sql.query.values import AGGREGATION, Entry, Relation, aligned

_KEY_LISTS = (exp.Group, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple)


def apply_clauses(node: exp.Select, output: Relation, scope: Scope) -> None:
    args, aliases = node.args, scope.aliases
    if scope.reading.grammar.family == "spark":
        scope.aliases = {}
    for key in ("prewhere", "where"):
        influence(args.get(key), FlowType.FILTER, scope)
    if connect := args.get("connect"):
        influence(connect.args.get("start"), FlowType.FILTER, scope)
        influence(connect.args.get("connect"), FlowType.JOIN, scope)
    scope.aliases, scope.prefers_aliases = aliases, True
    if group := args.get("group"):
        _group(group, output, scope)
    for key in ("having", "qualify"):
        if condition := args.get(key):
            influence(condition, FlowType.FILTER, scope)
            _influence_by_aliases(condition, scope)
    if distinct := args.get("distinct"):
        if keys := distinct.args.get("on"):
            for each in _keys(keys):
                _influence_by_key(each, FlowType.GROUP_BY, output, scope)
        else:
            scope.compare(scope.rows, FlowType.GROUP_BY, output.entries, distinct)
    apply_ordering(node, output, scope)


def _influence_by_aliases(condition: exp.Expr, scope: Scope) -> None:
    """Where an alias has a column's name, engines differ on which of them HAVING means."""
    if scope.aliases and scope.reading.grammar.family not in {
        "postgres",
        "tsql",
        "oracle",
        "trino",
    }:
        for column in condition.walk(prune=lambda each: isinstance(each, exp.AggFunc | exp.Query)):
            is_bare = type(column) is exp.Column and not column.table
            if is_bare and (value := scope.aliases.get(column.name.lower())):
                scope.rows.influence(FlowType.FILTER, value.sources, condition.this)


def _group(group: exp.Group, output: Relation, scope: Scope) -> None:
    if group.args.get("all"):
        plain = [entry for entry in output.entries if not _aggregates_here(entry, group)]
        scope.rows.influence_by(FlowType.GROUP_BY, plain, group)
    for key in _keys(group):
        if key.is_int or _is_output_of_join(key, output, scope):
            _influence_by_key(key, FlowType.GROUP_BY, output, scope)
            if scope.reading.checks and key.is_int and group.parent:
                scope.reading.checks.grouped_by_position(group.parent.expressions, key)
        else:
            scope.rows.influence(FlowType.GROUP_BY, sources_of(key, scope), key)
            if checks := scope.reading.checks:
                checks.shapes_rows(scope.rows, FlowType.GROUP_BY, key)


def _is_output_of_join(key: exp.Expr, output: Relation, scope: Scope) -> bool:
    """In `SELECT a.id FROM a JOIN b ... GROUP BY id`, both tables may have an `id`."""
    if type(key) is not exp.Column or key.table or not output.find(key.name):
        return False
    return sum(bool(source.relation.find(key.name)) for source in scope.sources) > 1


def _aggregates_here(entry: Entry, group: exp.Group) -> bool:
    """A copy of an inner query's sum is still a key of GROUP BY ALL."""
    steps = entry.value.sources.values()
    return any(
        rank == AGGREGATION
        and site
        and site.parent_select is group.parent
        and site.find(exp.AggFunc)
        for rank, site, _ in steps
    )


def _keys(node: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(node, _KEY_LISTS):
        for child in node.iter_expressions():
            yield from _keys(child)
    else:
        yield node


def apply_ordering(node: exp.Expr, output: Relation, scope: Scope) -> None:
    for name in ("order", "sort", "cluster", "distribute"):
        for item in clause.expressions if (clause := node.args.get(name)) else ():
            key = item.this if isinstance(item, exp.Ordered) else item
            _influence_by_key(key, FlowType.SORT, output, scope)
    for name in ("limit", "offset"):
        if clause := node.args.get(name):
            # ClickHouse's LIMIT BY has keys.
            for key in clause.expressions:
                _influence_by_key(key, FlowType.FILTER, output, scope)
            count = clause.args.get("expression") or clause.args.get("count")
            influence(count, FlowType.FILTER, scope)
    if checks := scope.reading.checks:
        checks.clauses(node, scope.rows)


def _influence_by_key(key: exp.Expr, kind: FlowType, output: Relation, scope: Scope) -> None:
    """A bare name or a number means a column of the output first."""
    is_bare, checks = type(key) is exp.Column and not key.table, scope.reading.checks
    field = None
    if key.is_int:
        position = int(key.name or 0)
        is_inside = 0 < position <= len(output.entries)
        field = (
            aligned(output.entries, 2 * len(output.entries))[position - 1] if is_inside else None
        )
        scope.rows.influence_by(kind, [field] if field else [], key)
        if checks and position > len(output.entries) > 0 and not output.wildcards:
            checks.fault(f"The select list has no column {position}.", key)
    elif is_bare and (field := output.find(key.name)):
        scope.rows.influence(kind, field.value.sources, key)
        if checks:
            checks.resolved(key.name, field.value, key)
    elif key.name.upper() == "ALL" and (is_bare or type(key) is exp.Var):
        scope.rows.influence_by(kind, output.entries, key)
    else:
        scope.rows.influence(kind, sources_of(key, scope), key)
    if checks and kind is not FlowType.SORT:
        checks.shapes_rows(scope.rows, kind, field.value if field else key)
