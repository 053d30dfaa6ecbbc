"""Hands tokens to sqlglot, and words its refusals."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token

from catalog.readers.sql.dialects import Grammar, grammar_for
from catalog.readers.sql.syntax.calls import (
    always_plain,
    disguised,
    scalar_functions,
    undisguised,
)
from catalog.readers.sql.syntax.cursor import Cursor, SqlSyntaxError, closing, made_tokens
from catalog.readers.sql.syntax.pipes import with_plain_pipes
from catalog.readers.sql.syntax.rare import without_rare_clauses
from catalog.readers.sql.syntax.repairs import repaired
from catalog.readers.sql.syntax.rewrite import simplified
from catalog.readers.sql.syntax.source import Source

_STATEMENTS = (exp.Query, exp.Values, exp.Pivot, exp.DML, exp.MultitableInserts)
_ABOUT_ARGUMENTS = ("The number of provided arguments", "Cannot parse the statement")
_INTERNALS = re.compile(r"<Token token_type: [^,]*, text: (.*?), line: .*>|<class '.*\.(\w+)'>")


def parse_statement(source: Source, tokens: list[Token]) -> exp.Expr:
    """A query, or an INSERT, UPDATE, DELETE or MERGE."""
    if not tokens:
        raise Cursor(source, tokens).error("Expected a query")
    tokens = simplified(source, tokens)
    names = always_plain(source.grammar)
    try:
        return _parse(source, tokens, source.grammar, names)
    except SqlSyntaxError as error:
        first_error = error
    for attempt, grammar, more_names in _second_attempts(source, tokens, first_error):
        try:
            return _parse(source, attempt, grammar, names | more_names)
        except SqlSyntaxError:
            continue
    raise first_error


def _second_attempts(
    source: Source, tokens: list[Token], error: SqlSyntaxError
) -> Iterator[tuple[list[Token], Grammar, frozenset[str]]]:
    """From the least changed to the most: tokens, their grammar, and the calls to leave plain."""
    own = source.grammar
    plainer = without_rare_clauses(source, tokens)
    if plainer != tokens:
        yield plainer, own, frozenset()
    for name in own.relatives:
        yield plainer, grammar_for(name), frozenset()
    mended = repaired(with_plain_pipes(Cursor(source, plainer)), own.family)
    if mended and mended != plainer:
        for name in (own.name, *own.relatives):
            yield mended, grammar_for(name), frozenset()
    if mended and str(error).startswith(_ABOUT_ARGUMENTS):
        yield mended, own, scalar_functions(own)


def parse_value(source: Source, tokens: list[Token]) -> exp.Expr:
    """A query as it is, and any other expression as the query that selects it."""
    if not tokens or _is_query(Cursor(source, tokens)):
        return parse_statement(source, tokens)
    opening, end = made_tokens("SELECT (", tokens[0]), made_tokens(")", tokens[-1])
    return parse_statement(source, opening + tokens + end)


def _is_query(cursor: Cursor) -> bool:
    is_whole = cursor.peek() != "(" or closing(cursor.tokens, 0) == len(cursor.tokens) - 1
    return cursor.at_query and is_whole


def _parse(
    source: Source, tokens: list[Token], grammar: Grammar, plain_calls: frozenset[str]
) -> exp.Expr:
    given = disguised(tokens, plain_calls) if plain_calls else tokens
    try:
        trees = grammar.dialect.parser().parse(given, source.text)
    except ParseError as error:
        raise _located(source, tokens, error) from None
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        # sqlglot builds some functions without first checking their arguments.
        raise Cursor(source, tokens).error("Cannot parse the statement") from None
    if not trees or not isinstance(trees[0], _STATEMENTS):
        raise Cursor(source, tokens).error("Cannot parse the statement")
    return trees[0] if given is tokens else undisguised(trees[0])


def _located(source: Source, tokens: list[Token], error: ParseError) -> SqlSyntaxError:
    detail = error.errors[0] if error.errors else {}
    place = detail.get("line"), detail.get("col")
    index = next((i for i, token in enumerate(tokens) if (token.line, token.col) == place), 0)
    message = detail.get("description") or "Cannot parse the statement"
    if message.startswith("Required keyword"):
        message = "An expression is incomplete"
    elif message.startswith("Invalid expression"):
        message = "Unexpected text"
    message = _INTERNALS.sub(lambda match: match[2] or "", message.partition(" but got")[0])
    return Cursor(source, tokens, index).error(message.rstrip(". "))
