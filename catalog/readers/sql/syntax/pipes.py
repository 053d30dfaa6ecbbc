"""The operators of pipe syntax that sqlglot lacks, as the SELECT that each is short for."""

from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.syntax.cursor import CLOSERS, OPENERS, Cursor, made_tokens

_MODIFIERS = {"SET": "REPLACE", "DROP": "EXCEPT", "RENAME": "RENAME"}


def with_plain_pipes(cursor: Cursor) -> list[Token]:
    result: list[Token] = []
    while not cursor.done:
        result.append(token := cursor.next())
        if token.token_type is TokenType.PIPE_GT and (verb := cursor.take(*_MODIFIERS)):
            result += made_tokens(f"SELECT * {_MODIFIERS[verb]} (", token)
            for item in cursor.fork(_operands(cursor)).items():
                name = item.until("=") if verb == "SET" else []
                item.take("=")
                result += [*item.rest(), *made_tokens("AS" if name else "", token), *name]
                result += made_tokens(",", token)
            result[-1:] = made_tokens(")", token)
    return result


def _operands(cursor: Cursor) -> list[Token]:
    """Up to the next operator, or the end of the query."""
    start, depth = cursor.index, 0
    while not cursor.done:
        kind = cursor.tokens[cursor.index].token_type
        depth += (kind in OPENERS) - (kind in CLOSERS)
        if depth < 0 or (not depth and kind is TokenType.PIPE_GT):
            break
        cursor.index += 1
    return cursor.tokens[start : cursor.index]
