"""The FROM clause: its items, and the joins between them."""

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.model import GapKind
from catalog.readers.sql.query.calls import called_source
from catalog.readers.sql.query.expressions import evaluate, influence
from catalog.readers.sql.query.generators import add_array_join, add_unnested
from catalog.readers.sql.query.names import alias_columns
from catalog.readers.sql.query.pivots import pivoted
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.stars import without
from catalog.readers.sql.query.tables import TABLE_HINTS, table_source
from catalog.readers.sql.query.values import CONSTANT, Entry, Field, Relation, aligned, merged

_VALUES_COLUMNS = {"duckdb": ("col", 0), "spark": ("col", 1), "mysql": ("column_", 0)}


def add_from_item(node: exp.Expr, scope: Scope) -> None:
    """Adds an item to the scope, with the joins and pivots that hang on it."""
    first_source, first_entry = len(scope.sources), len(scope.star)
    if isinstance(node, exp.Final | exp.Stream):
        add_from_item(node.this, scope)
    elif isinstance(node, exp.Subquery) and _is_bracketed_join(node):
        add_from_item(node.this, scope)
        if node.alias:
            relation = Relation(scope.star[first_entry:], scope.rows)
            scope.sources[first_source:] = [_aliased(Source(None, relation), node, scope)]
    elif isinstance(node, exp.Subquery | exp.Values | exp.Query):
        scope.add(_aliased(Source(None, _derived_table(node, scope)), node, scope))
    elif isinstance(node, exp.Lateral) and isinstance(node.this, exp.Query | exp.Values):
        relation = scope.reading.readers.query(node.this, scope)
        scope.add(_aliased(Source(None, relation), node if node.alias else node.this, scope))
    elif source := called_source(node, scope, evaluate) or table_source(node, scope):
        scope.add(_aliased(source, node, scope))
    else:
        add_unnested(node, scope)
    for pivot in node.args.get("pivots") or ():
        _apply_pivot(pivot, first_source, first_entry, scope)
    if not isinstance(node, exp.Select):
        add_joins(node, scope)


def _is_bracketed_join(node: exp.Subquery) -> bool:
    inner = node.this
    if isinstance(inner, exp.Subquery):
        return bool(inner.args.get("joins") or inner.alias) or _is_bracketed_join(inner)
    return not isinstance(inner, exp.Query | exp.Values | exp.Pivot | exp.DML)


def _derived_table(node: exp.Expr, scope: Scope) -> Relation:
    grammar = scope.reading.grammar
    is_lateral = grammar.family in {"duckdb", "snowflake"}
    body = node.this if isinstance(node, exp.Subquery) else node
    relation = scope.reading.readers.query(body, scope if is_lateral else scope.parent or scope)
    if isinstance(node.unnest(), exp.Values) and not node.args.get("joins"):
        prefix, start = _VALUES_COLUMNS.get(grammar.family, ("column", 1))
        names = [f"{prefix}{start + index}" for index in range(len(relation.entries))]
        return renamed(relation, names, scope)
    return relation


def _aliased(source: Source, node: exp.Expr, scope: Scope) -> Source:
    source.alias = node.alias.lower() or source.alias
    names = alias_columns(node)
    if names and not TABLE_HINTS.issuperset(map(str.lower, names)):
        source.relation = renamed(source.relation, names, scope)
    return source


def renamed(relation: Relation, names: list[str], scope: Scope) -> Relation:
    """With new names for its first columns."""
    if not names:
        return relation
    if (checks := scope.reading.checks) and len(names) > len(relation.entries):
        checks.width(f"The list ({', '.join(names)})", len(names), relation)
    fields = aligned(relation.entries, len(names))
    entries: list[Entry] = [
        Field(name, field.value if field else CONSTANT)
        for name, field in zip(names, fields, strict=True)
    ]
    for wildcard in relation.wildcards if None in fields else ():
        scope.reading.unresolved(wildcard)
    rest = [] if None in fields else relation.entries[len(names) :]
    return Relation(entries + rest, relation.rows)


def _apply_pivot(pivot: exp.Pivot, first_source: int, first_entry: int, scope: Scope) -> None:
    inner = scope.inner()
    inner.sources, inner.star = scope.sources[first_source:], scope.star[first_entry:]
    alias = inner.sources[0].alias if len(inner.sources) == 1 else None
    source = _aliased(Source(alias, pivoted(pivot, inner)), pivot, scope)
    scope.sources[first_source:] = [source]
    scope.star[first_entry:] = source.relation.entries


def add_joins(node: exp.Expr, scope: Scope) -> None:
    # Hive's lateral views may come before a join that uses them, or after one that they use.
    pending = list(node.args.get("laterals") or ())
    for join in node.args.get("joins") or ():
        while pending and _start(pending[0]) < _start(join):
            add_from_item(pending.pop(0), scope)
        _join(join, scope)
    for lateral in pending:
        add_from_item(lateral, scope)


def _start(node: exp.Expr) -> int:
    return next((start for each in node.walk() if (start := each.meta_get("start"))), 0)


def _join(join: exp.Join, scope: Scope) -> None:
    if join.kind == "ARRAY":
        add_array_join([join.this, *join.expressions], scope)
        return
    sources, entries = len(scope.sources), len(scope.star)
    add_from_item(join.this, scope)
    influence(join.args.get("on"), FlowType.JOIN, scope)
    influence(join.args.get("match_condition"), FlowType.JOIN, scope)
    if (checks := scope.reading.checks) and (join.side or join.kind in {"SEMI", "ANTI"}):
        kind = "" if join.kind == "OUTER" else join.kind
        keys = join.args.get("using") or filter(None, [join.args.get("on")])
        checks.shapes_rows(scope.rows, f"{join.side} {kind}", *keys)
    if join.method == "NATURAL":
        join_using(_common_names(join, entries, scope), join, sources, entries, scope)
    elif shared := join.args.get("using"):
        join_using(shared, join, sources, entries, scope)
    if join.kind in {"SEMI", "ANTI"} and scope.reading.grammar.family != "clickhouse":
        is_reversed = join.side == "RIGHT"
        del scope.sources[slice(sources) if is_reversed else slice(sources, None)]
        del scope.star[slice(entries) if is_reversed else slice(entries, None)]
    for pivot in join.args.get("pivots") or ():
        _apply_pivot(pivot, 0, 0, scope)


def _common_names(join: exp.Join, entries: int, scope: Scope) -> list[exp.Expr]:
    left, right = (
        Relation(scope.star[:entries], scope.rows),
        Relation(scope.star[entries:], scope.rows),
    )
    for wildcard in left.wildcards + right.wildcards:
        message = f"The keys of a NATURAL JOIN depend on the unknown columns of {wildcard.label}."
        scope.reading.gap(GapKind.UNRESOLVED_STAR, message, join, wildcard.tables)
    return [
        exp.column(field.name or key) for key, field in left.index.items() if key in right.index
    ]


def join_using(
    names: list[exp.Expr], join: exp.Expr, sources: int, entries: int, scope: Scope
) -> None:
    """`sources` and `entries` count those of the scope that belong to the left side."""
    side, is_filter = join.text("side").upper(), join.text("kind").upper() in {"SEMI", "ANTI"}
    shared: dict[str, Field] = {}
    for site in names:
        name = site.name
        left = scope.locals.get(name.lower())
        left = left or scope.shared_column(scope.sources[:sources], name, site)
        right = scope.shared_column(scope.sources[sources:], name, site)
        both = merged([left, right])
        if checks := scope.reading.checks:
            checks.equal_keys(scope.rows, left, right)
        scope.rows.influence(FlowType.JOIN, both.sources, site)
        shared[name.lower()] = Field(name, {"LEFT": left, "RIGHT": right}.get(side, both))
    if scope.reading.grammar.family == "spark" and scope.reading.grammar.name != "hive":
        # The keys lead in the `t.*` of each side too, and after a semi join.
        for source in scope.sources:
            own = _keys_first(source.relation.entries, list(shared))
            source.relation = Relation(own, source.relation.rows)
        scope.star[:entries] = _keys_first(scope.star[:entries], list(shared))
    if is_filter and scope.reading.grammar.family != "clickhouse":
        return
    scope.locals.update((key, field.value) for key, field in shared.items())
    left_entries, keys = scope.star[:entries], set(shared)
    if scope.reading.grammar.keeps_using_in_place:
        scope.star[:] = _in_place(left_entries, shared) + without(scope.star[entries:], keys)
    elif scope.reading.grammar.family == "mysql":
        # It reads a RIGHT JOIN as a LEFT JOIN of the sides swapped, and keys in the first's order.
        sides = [left_entries, scope.star[entries:]]
        first, second = sides[::-1] if side == "RIGHT" else sides
        order = [*Relation(first, scope.rows).index, *shared]
        placed = [shared[key] for key in sorted(shared, key=order.index)]
        scope.star[:] = [*placed, *without(first + second, keys)]
    else:
        scope.star[:] = [*shared.values(), *without(scope.star, keys)]


def _keys_first(entries: list[Entry], keys: list[str]) -> list[Entry]:
    def place(entry: Entry) -> int:
        name = (entry.name or "").lower() if isinstance(entry, Field) else ""
        return keys.index(name) if name in keys else len(keys)

    return sorted(entries, key=place)


def _in_place(entries: list[Entry], shared: dict[str, Field]) -> list[Entry]:
    unplaced = dict(shared)
    kept: list[Entry] = [
        unplaced.pop((entry.name or "").lower(), entry)
        if isinstance(entry, Field)
        else entry.without(shared)
        for entry in entries
    ]
    return kept + [Field(each.name, each.value, is_placed=False) for each in unplaced.values()]
