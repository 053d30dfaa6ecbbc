"""Statements that sqlglot parses: queries and changes of rows, with their INTO clauses."""

from sqlglot import exp
from sqlglot.tokenizer_core import Token

from catalog.readers.sql.model import Create, ObjectKind, StatementKind
from catalog.readers.sql.query.scope import Scope
from catalog.readers.sql.query.select import read_query
from catalog.readers.sql.query.values import Relation
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.statements.insert import read_multitable_insert
from catalog.readers.sql.statements.targets import columns_of, declare, named, placed, store
from catalog.readers.sql.statements.texts import remember
from catalog.readers.sql.statements.variables import assign_row, assigned_texts
from catalog.readers.sql.syntax.cursor import Cursor
from catalog.readers.sql.syntax.into import Into, without_into
from catalog.readers.sql.syntax.parameters import variable_name
from catalog.readers.sql.syntax.parse import parse_statement
from catalog.readers.sql.syntax.source import Source

_KINDS: dict[type, StatementKind] = {
    exp.Insert: StatementKind.INSERT,
    exp.MultitableInserts: StatementKind.INSERT,
    exp.Update: StatementKind.UPDATE,
    exp.Delete: StatementKind.DELETE,
    exp.Merge: StatementKind.MERGE,
}


def query(reading: Reading, tokens: list[Token], source: Source | None = None) -> Relation:
    return read_query(parse_statement(source or reading.source, tokens), Scope(reading))


def read_rows(reading: Reading, cursor: Cursor) -> None:
    if reading.grammar.family == "teradata" and (insert := cursor.fork()).seek("ELSE"):
        # An upsert: UPDATE ... ELSE INSERT ...
        read_rows(reading, insert.fork(insert.rest()))
        cursor = cursor.fork(cursor.until("ELSE"))
    if cursor.peek() == "(" and cursor.peek(1) in {"INSERT", "UPDATE", "DELETE", "MERGE"}:
        inner = cursor.fork()
        statement = inner.group()
        cursor = statement if inner.done else cursor
    texts = _assigned_texts(reading, cursor.fork())
    tokens, into = without_into(cursor)
    tree = parse_statement(reading.source, tokens)
    reading.kind = _KINDS.get(type(tree), StatementKind.SELECT)
    if isinstance(tree, exp.MultitableInserts):
        read_multitable_insert(tree, Scope(reading))
        return
    variables = _take_assignments(tree) if reading.grammar.family == "tsql" else []
    relation = read_query(tree, Scope(reading))
    if variables:
        assign_row(reading, variables, relation)
        for name, found in texts.items():
            remember(reading, name, found)
    elif into:
        _store_into(reading, into, relation)
    elif reading.kind is StatementKind.SELECT:
        reading.selects = relation
        report_result(reading, relation)


def report_result(reading: Reading, relation: Relation) -> None:
    relation = named(reading, relation)
    for wildcard in relation.wildcards:
        if not (wildcard.tables and all(table.ref.system for table in wildcard.tables)):
            reading.unresolved(wildcard)
    reading.result, inputs = reading.flows(relation.fields, relation.rows)
    reading.reads.update(inputs)
    if reading.checks:
        reading.checks.outline(None, relation)
    reading.result_columns = columns_of(Relation([*relation.fields], relation.rows)) or ()


def _assigned_texts(reading: Reading, cursor: Cursor) -> dict[str, list[str]]:
    """The strings that T-SQL's `SELECT @sql = ...` gives its variables."""
    if reading.grammar.family != "tsql" or not cursor.take("SELECT") or cursor.peek() != "@":
        return {}
    items = cursor.fork(cursor.until("FROM", "WHERE")).items()
    named = [(variable_name(item), item) for item in items if item.peek() == "@" and item.peek(2)]
    return {name: assigned_texts(reading, item) for name, item in named if item.seek("=")}


def _take_assignments(tree: exp.Expr) -> list[str]:
    """Turns T-SQL's `SELECT @total = sum(a)` into a plain query, and returns the variables."""
    items = tree.expressions if isinstance(tree, exp.Select) else []
    if not all(isinstance(item, exp.EQ) and isinstance(item.this, exp.Parameter) for item in items):
        return []
    names = [f"@{item.this.name}" for item in items]
    if names:
        tree.set("expressions", [item.expression for item in items])
    return names


def _store_into(reading: Reading, into: Into, relation: Relation) -> None:
    if into.path is not None:
        reading.kind = StatementKind.COPY
        store(reading, reading.session.place(into.path), named(reading, relation))
    elif _names_variables(reading, into):
        assign_row(
            reading, [".".join(x.text for x in name).lstrip(":") for name in into.names], relation
        )
    elif into.appends:
        target = reading.table(into.names[0])
        store(reading, target, placed(reading, target, relation, into.columns))
    else:
        reading.kind = StatementKind.CREATE
        target, content = reading.table(into.names[0], is_new=True), named(reading, relation)
        change = Create(target.ref, ObjectKind.TABLE, columns_of(content))
        declare(reading, target, change, is_temporary=into.is_temporary)
        store(reading, target, content, replaces=True)


def _names_variables(reading: Reading, into: Into) -> bool:
    first = into.names[0][0].text.lower()
    if into.is_table or into.appends:
        return False
    return (
        len(into.names) > 1
        or first.startswith(("@", ":"))
        or first in reading.session.variables
        or reading.kind is not StatementKind.SELECT
        or reading.grammar.family == "oracle"
    )
