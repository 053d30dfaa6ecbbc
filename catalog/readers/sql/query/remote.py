"""A query that is sent, as a string, to another system."""

import re

from sqlglot import exp

from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.syntax.cursor import SqlSyntaxError
from catalog.readers.sql.syntax.parse import parse_statement
from catalog.readers.sql.syntax.source import Source as Text

REMOTE_QUERIES = frozenset({"openquery", "dblink"})
# Any other string is a connection's settings, which may hold a password.
_CONNECTION_NAME = re.compile(r"[\w$-]+")


def remote_query(connection: exp.Expr, query: exp.Expr, scope: Scope) -> Source | None:
    """None unless both are written out, and the query is understood."""
    reading, session = scope.reading, scope.reading.session
    if reading.grammar.family == "tsql":
        name = connection.name.lower() if isinstance(connection, exp.Column) else ""
    else:
        is_named = connection.is_string and _CONNECTION_NAME.fullmatch(connection.name)
        name = connection.name if is_named else ""
    if not name or not query.is_string:
        return None
    text = Text(query.name, reading.grammar, query.meta.get("line", reading.start[0]), 1)
    try:
        tree = parse_statement(text, text.tokens())
    except SqlSyntaxError:
        return None
    if not isinstance(tree, exp.Query):
        return None
    outer, session.connection = session.connection, name
    try:
        return Source(None, reading.readers.query(tree, Scope(reading)))
    finally:
        session.connection = outer
