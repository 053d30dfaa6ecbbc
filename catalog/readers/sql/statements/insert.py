"""INSERT, into one table or several."""

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.model import GapKind, RefKind
from catalog.readers.sql.query.expressions import evaluate, influence
from catalog.readers.sql.query.joins import add_from_item, add_joins, renamed
from catalog.readers.sql.query.names import alias_columns, column_names, table_name
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.select import read_query, read_select, with_ctes
from catalog.readers.sql.query.stars import star_entries
from catalog.readers.sql.query.tables import path_of, table_source
from catalog.readers.sql.query.values import Field, Relation, Rows, Table
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.statements.assignments import (
    assigned_fields,
    returned,
    target_field,
    written_table,
)
from catalog.readers.sql.statements.targets import check_written, matched, named, placed, store
from catalog.readers.sql.syntax.cursor import Cursor, SqlSyntaxError
from catalog.readers.unknowns import is_only_unknown


def read_insert(node: exp.Insert, outer: Scope) -> Relation:
    scope = with_ctes(node, outer)
    query = node.expression or node.args.get("source")
    return _insert(node, read_query(query, scope) if query else Relation([], Rows()), scope)


def _insert(
    node: exp.Insert, content: Relation, scope: Scope, overwrites: bool = False
) -> Relation:
    reading = scope.reading
    into = node.this.this if isinstance(node.this, exp.Schema) else node.this
    names = [each.name for each in node.this.expressions] if into is not node.this else []
    names = names or alias_columns(into)
    if isinstance(into, exp.Subquery):
        return _insert_through(into, content, scope)
    if into.name.lower() in {"openquery", "openrowset"} and reading.grammar.family == "tsql":
        reading.gap(GapKind.UNSUPPORTED, f"The table that {into.name} fills is not known.", into)
        return Relation([], content.rows)
    target = target_table(into, scope)
    if into is not node.this and any(each.is_star for each in node.this.expressions):
        names = _starred_names(node.this.expressions, target, scope)
    partition = into.args.get("partition") or node.args.get("partition")
    # Elsewhere, PARTITION names a part of the table, and no columns.
    keys = partition.expressions if partition and reading.grammar.family not in _NO_KEYS else []
    if target.ref.kind is not RefKind.TABLE:
        content = named(reading, content)
    elif node.args.get("by_name"):
        if not reading.session.frames:
            check_written(reading, target, [x.name for x in content.fields if x.name])
        content = matched(reading, target, content, only_known=False)
    else:
        fixed = [key.this.name for key in keys if isinstance(key, exp.EQ)]
        last = [key.name for key in keys if isinstance(key, exp.Column)]
        # A variable here is most often the whole of `day = 1`.
        last = [name for name in last if not is_only_unknown(name)]
        if not names and _keeps_order_of_keys(reading, target, last):
            last = []
        content = placed(reading, target, content, names, fixed=fixed, last=last)
        content = _with_computed_keys(content, keys, scope)
    is_postgres = reading.grammar.family == "postgres"
    if is_postgres and Cursor(reading.source, reading.tokens).seek("OVERRIDING USER VALUE"):
        message = f"Each value is taken to reach {target.ref.name}, even for an identity column."
        reading.gap(GapKind.ASSUMPTION, message)
    if conflict := node.args.get("conflict"):
        content = _with_updates(
            conflict, node, Source(into.alias_or_name.lower(), content, target), scope
        )
    replaces = (overwrites or bool(node.args.get("overwrite"))) and not partition
    store(reading, target, content, replaces=replaces)
    if sink := reading.session.sinks.get(target):
        store(reading, sink, matched(reading, sink, content, only_known=True))
    return returned(node, target, content, scope.child())


_NO_KEYS = frozenset({"mysql", "oracle"})


def _keeps_order_of_keys(reading: Reading, target: Table, keys: list[str]) -> bool:
    """Spark fills dynamic partition columns where the table has them, which may not be last."""
    if not keys or reading.grammar.family != "spark" or reading.grammar.name == "hive":
        return False
    known = {column.name.lower() for column in reading.session.columns(target) or ()}
    return known.issuperset(map(str.lower, keys))


def _with_computed_keys(content: Relation, keys: list[exp.Expr], outer: Scope) -> Relation:
    """`PARTITION (day = (SELECT ...))` feeds `day`."""
    scope = outer.child()
    computed = [key for key in keys if isinstance(key, exp.EQ) and key.find(exp.Select)]
    fields = [Field(key.this.name, evaluate(key.expression, scope)) for key in computed]
    return (
        Relation([*content.entries, *fields], Rows(content.rows, scope.rows)) if fields else content
    )


def _insert_through(query: exp.Subquery, content: Relation, scope: Scope) -> Relation:
    """Oracle's `INSERT INTO (SELECT a, b FROM t)` fills those columns of `t`."""
    reads = dict(scope.reading.reads)
    view = Source(None, read_query(query, scope))
    scope.reading.reads = reads
    target = written_table(view)
    if target is None:
        raise SqlSyntaxError("Expected the name of a table to write to.", *scope.reading.start)
    columns = [target_field(view, f.name or "", f.value, scope) for f in view.relation.fields]
    names = [] if view.relation.wildcards else [column.name or "" for column in columns]
    content = placed(scope.reading, target, content, names)
    store(scope.reading, target, content)
    return Relation([], content.rows)


def _starred_names(listed: list[exp.Expr], target: Table, outer: Scope) -> list[str]:
    """ClickHouse's `INSERT INTO t (* EXCEPT (a))`. Empty, if the table's columns are not known."""
    scope = outer.child()
    scope.star = outer.reading.session.relation(target).entries
    entries = [each for item in listed for each in star_entries(item, scope, evaluate) or ()]
    return [each.name for each in entries if isinstance(each, Field) and each.name]


def target_table(node: exp.Expr, scope: Scope) -> Table:
    reading = scope.reading
    if isinstance(node, exp.Directory):
        return reading.session.place(node.name)
    if isinstance(node.this, exp.DynamicIdentifier):
        return reading.table(table_name(node, reading.grammar.family), node)
    if isinstance(node.this, exp.Anonymous) and node.this.name.upper() in {"IDENTIFIER", "TABLE"}:
        return reading.table(table_name(next(iter(node.this.expressions), node), ""), node)
    if isinstance(node, exp.Func):
        # ClickHouse: INSERT INTO FUNCTION s3(...).
        before = dict(reading.reads)
        source = table_source(exp.Table(this=node.copy()), scope)
        reading.reads = before
        if source and source.table:
            return source.table
    if not isinstance(node, exp.Table) or node.this is None or isinstance(node.this, exp.Func):
        raise SqlSyntaxError("Expected the name of a table to write to.", *reading.start)
    if (path := path_of(node, scope)) is not None:
        return reading.session.place(path)
    table = reading.table(table_name(node, reading.grammar.family), node)
    return table.parent or table


def _with_updates(conflict: exp.Expr, node: exp.Insert, new: Source, outer: Scope) -> Relation:
    """ON CONFLICT DO UPDATE and ON DUPLICATE KEY UPDATE."""
    assert new.table is not None
    reading, scope = outer.reading, outer.child()
    scope.rows.parents.append(new.relation.rows)
    # The new row is only seen through a qualifier.
    proposed = outer.child()
    proposed.sources = [Source("excluded", new.relation)]
    if isinstance(node.expression, exp.Values) and node.expression.alias:
        row = renamed(new.relation, alias_columns(node.expression), outer)
        proposed.sources.append(Source(node.expression.alias.lower(), row))
    elif isinstance(node.expression, exp.Select) and conflict.args.get("duplicate"):
        if from_ := node.expression.args.get("from_"):
            add_from_item(from_.this, proposed)
        add_joins(node.expression, proposed)
    scope.parent = proposed
    scope.sources = [Source(new.alias, reading.session.relation(new.table), new.table)]
    if reading.checks:
        keys = (
            x.this if isinstance(x, exp.Ordered) else x
            for x in conflict.args.get("conflict_keys") or ()
        )
        check_written(reading, new.table, [x.name for x in keys if column_names(x)])
    updates = assigned_fields(conflict.expressions, scope.sources[0], scope)
    influence(conflict.args.get("where"), FlowType.FILTER, scope)
    return Relation([*new.relation.entries, *updates], scope.rows)


def read_multitable_insert(node: exp.MultitableInserts, outer: Scope) -> None:
    outer = with_ctes(node, outer)
    if node.args.get("kind"):
        _conditional_inserts(node, outer)
        return
    for insert in node.expressions:
        scope = outer.child()
        add_from_item(node.args["source"], scope)
        select = insert.expression
        if select is None:
            raise SqlSyntaxError("An INSERT has no SELECT.", *outer.reading.start)
        is_plain = isinstance(select, exp.Select)
        _insert(
            insert, read_select(select, scope) if is_plain else read_query(select, scope), outer
        )


def _conditional_inserts(node: exp.MultitableInserts, outer: Scope) -> None:
    """INSERT ALL and INSERT FIRST. A WHEN holds for each INTO up to the next WHEN."""
    source = Source(None, read_query(node.args["source"], outer))
    conditions: list[exp.Expr] = []
    is_else = False
    for branch in node.expressions:
        scope = outer.child()
        scope.add(source)
        conditions += [branch.expression] if branch.expression else []
        is_else = is_else or bool(branch.args.get("else_"))
        heeds_earlier = is_else or node.text("kind").upper() == "FIRST"
        for condition in conditions if heeds_earlier else conditions[-1:]:
            influence(condition, FlowType.FILTER, scope)
        values = branch.this.expression
        content = read_query(values, scope) if values else source.relation
        content = Relation(content.entries, Rows(scope.rows, content.rows))
        _insert(branch.this, content, outer, overwrites=outer.reading.begins("INSERT OVERWRITE"))
