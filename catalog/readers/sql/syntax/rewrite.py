"""Turns syntax that sqlglot lacks into syntax that it has, with the same lineage."""

from collections.abc import Callable

from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.syntax.cursor import Cursor, closing, find_word, made_token, word
from catalog.readers.sql.syntax.source import Source

_VERBS = {
    "INSERT": TokenType.INSERT,
    "UPDATE": TokenType.UPDATE,
    "DELETE": TokenType.DELETE,
    "MERGE": TokenType.MERGE,
}
_SYNONYMS = {"REPLACE": "INSERT", "UPSERT": "INSERT", "INS": "INSERT", "UPD": "UPDATE"}
_SYNONYMS["DEL"] = "DELETE"
_HINTS = ("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE")
_OPERATORS = frozenset({"+", "-", "*", "/", "%", "&", "|", "^"})
# Clauses that end a statement and say nothing of lineage.
_TAILS = (
    *("WITH NO DATA", "WITH DATA", "WITH NO SCHEMA BINDING", "WITH CHECK OPTION", "WITH READ ONLY"),
    *("WITH LOCAL CHECK", "WITH CASCADED CHECK", "LOG ERRORS", "WHERE CURRENT OF", "OPTION ("),
    *("DISTRIBUTED BY", "DISTRIBUTED RANDOMLY", "DISTRIBUTED REPLICATED", "EMIT CHANGES"),
    *("NO PRIMARY INDEX", "UNIQUE PRIMARY INDEX", "PRIMARY INDEX", "ON COMMIT", "WITH UR"),
    *("FOR READ ONLY", "FOR UPDATE", "ASSERT_ROWS_MODIFIED", "RETURNING", "THEN RETURN"),
)
_TERADATA_PHRASES = frozenset({"TITLE", "FORMAT", "NAMED", "CASESPECIFIC", "CS", "UPPERCASE"})


def simplified(source: Source, tokens: list[Token]) -> list[Token]:
    """What must be rewritten before the first attempt to parse."""
    if source.grammar.family == "teradata":
        tokens = _without_column_phrases(_without_locks(tokens))
    if tokens[0].token_type is TokenType.SELECT:
        return tokens
    start = 0
    if tokens[0].token_type is TokenType.WITH:
        start = find_word(tokens, {*_VERBS, "SELECT"})
    cursor = Cursor(source, tokens[start:])
    verb = _SYNONYMS.get(cursor.peek(), cursor.peek())
    if verb not in _VERBS:
        return tokens
    head = made_token(_VERBS[verb], verb, cursor.next())
    if not cursor.done and cursor.tokens[cursor.index].token_type is TokenType.HINT:
        cursor.next()
    cursor.take_all(*_HINTS)
    if cursor.take("TOP ("):
        cursor.index -= 1
        cursor.group()
        cursor.take("PERCENT")
    return [*tokens[:start], head, *_REWRITES[verb](cursor)]


def _insert(cursor: Cursor) -> list[Token]:
    tokens = cursor.rest()
    if cursor.take("OR") and not cursor.done:
        cursor.next()
        tokens = cursor.rest()
    for index in _starts(cursor, "OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE"):
        tokens = tokens[:index] + tokens[index + 3 :]
    # Databend: REPLACE INTO t ON [CONFLICT] (key) [DELETE WHEN ...] SELECT ...
    on = find_word(tokens, {"ON", "SELECT", "VALUES", "WITH", "FROM", "SET"})
    keys = cursor.fork(tokens[on:])
    if keys.take("ON CONFLICT", "ON") and keys.peek() == "(":
        keys.group()
        if keys.take("DELETE WHEN"):
            keys.until("SELECT", "VALUES", "WITH")
        return tokens[:on] + keys.rest()
    return tokens


def _starts(cursor: Cursor, *phrases: str) -> list[int]:
    ahead = cursor.fork(cursor.rest()[:2000])
    found = ahead.seek(*phrases)
    return [ahead.index - len(found.split())] if found else []


def _update(cursor: Cursor) -> list[Token]:
    tokens = _with_plain_assignments(cursor)
    from_, set_ = find_word(tokens, {"FROM"}), find_word(tokens, {"SET"})
    if from_ < set_ < len(tokens):
        # Teradata writes FROM before SET.
        where = find_word(tokens, {"WHERE"}, set_)
        return tokens[:from_] + tokens[set_:where] + tokens[from_:set_] + tokens[where:]
    return tokens


def _with_plain_assignments(cursor: Cursor) -> list[Token]:
    is_tsql = cursor.source.grammar.family == "tsql"
    return _without_compound_assignments(cursor.rest()) if is_tsql else cursor.rest()


def mutation_as_statement(cursor: Cursor) -> list[Token]:
    """ClickHouse's `ALTER TABLE t UPDATE ...` and `... DELETE`, with the cursor at the verb."""
    name = cursor.tokens[2 : min(cursor.index, find_word(cursor.tokens, {"ON"}))]
    verb = cursor.next()
    setter = [made_token(TokenType.SET, "SET", verb)] if word(verb) == "UPDATE" else []
    return [verb, *name, *setter, *cursor.rest()]


def _without_compound_assignments(tokens: list[Token]) -> list[Token]:
    """`a += b` becomes `a = a + b`."""
    result: list[Token] = []
    for token in tokens:
        if token.token_type is TokenType.EQ and len(result) > 1 and word(result[-1]) in _OPERATORS:
            operator, start = result.pop(), len(result) - 1
            while start > 1 and word(result[start - 1]) == ".":
                start -= 2
            start -= word(result[start - 1]) == "@"
            result += [token, *result[start:], operator]
        else:
            result.append(token)
    return result


def _delete(cursor: Cursor) -> list[Token]:
    tokens = cursor.rest()
    if not tokens:
        return tokens
    if word(tokens[-1]) == "ALL":
        tokens = tokens[:-1]
    has_second_from = find_word(tokens, {"FROM", "WHERE"}, 1) < find_word(tokens, {"WHERE"})
    if cursor.peek() == "FROM":
        return tokens[1:] if has_second_from else tokens
    if has_second_from:
        return tokens
    return [made_token(TokenType.FROM, "FROM", cursor.next()), *tokens]


def _merge(cursor: Cursor) -> list[Token]:
    cursor.take("WITH SCHEMA EVOLUTION")
    tokens = _with_plain_assignments(cursor)
    start = find_word(tokens, {"WHEN"})
    result = tokens[:start]
    while start < len(tokens):
        end = find_word(tokens, {"WHEN"}, start + 1)
        result += _merge_clause(cursor.fork(tokens[start:end]))
        start = end
    return result


def _merge_clause(cursor: Cursor) -> list[Token]:
    """Oracle's `THEN UPDATE ... WHERE a DELETE WHERE b` becomes `AND a AND b THEN UPDATE ...`."""
    head = cursor.until("THEN")
    action = cursor.until("WHERE")
    while cursor.peek() == "WHERE":
        head.append(made_token(TokenType.AND, "AND", cursor.next()))
        head += cursor.until("DELETE", "LOG")
        cursor.take("DELETE")
    if len(action) > 2 and word(action[-1]) == "DELETE":
        action.pop()
    words = [word(token) for token in action[2:]]
    if words in (["ALL", "BY", "NAME"], ["BY", "NAME"], ["*"]):
        star = made_token(TokenType.STAR, "*", action[-1])
        setter = [made_token(TokenType.SET, "SET", star)] if word(action[1]) == "UPDATE" else []
        action = [*action[:2], *setter, star]
    return head + action


_REWRITES: dict[str, Callable[[Cursor], list[Token]]] = {
    "INSERT": _insert,
    "UPDATE": _update,
    "DELETE": _delete,
    "MERGE": _merge,
}


def _without_locks(tokens: list[Token]) -> list[Token]:
    """Teradata's `LOCKING ROW FOR ACCESS` comes before a statement."""
    if word(tokens[0]) not in {"LOCKING", "LOCK"}:
        return tokens
    return tokens[find_word(tokens, {*_VERBS, *_SYNONYMS, "SELECT", "SEL", "WITH"}) :] or tokens


def _without_column_phrases(tokens: list[Token]) -> list[Token]:
    """Teradata's `dob (TITLE 'Born')` would be read as a call of `dob`."""
    result, index = [], 0
    while index < len(tokens):
        if word(tokens[index]) == "(" and _is_column_phrase(tokens[index + 1 : index + 3]):
            end = closing(tokens, index)
            if word(tokens[index + 1]) == "NAMED":
                result.append(tokens[index + 2])
            index = end + 1
        else:
            result.append(tokens[index])
            index += 1
    return result


def _is_column_phrase(opening: list[Token]) -> bool:
    if len(opening) < 2:
        return False
    first, second = map(word, opening)
    if first in {"TITLE", "FORMAT"}:
        return opening[1].token_type is TokenType.STRING
    if first == "NAMED":
        return second not in {")", ",", "."}
    return (second if first == "NOT" else first) in _TERADATA_PHRASES and second != "."


def without_rare_clauses(source: Source, tokens: list[Token]) -> list[Token]:
    """What is only worth looking for once parsing has failed."""
    cursor = Cursor(source, tokens)
    if tail := cursor.seek(*_TAILS):
        start = cursor.index - 1
        while start > 0 and not Cursor(source, tokens, start).take(tail):
            start -= 1
        tokens = tokens[:start] or tokens
    return _with_table_arguments_as_queries(tokens)


def _with_table_arguments_as_queries(tokens: list[Token]) -> list[Token]:
    """`f(TABLE t)` becomes `f((SELECT * FROM t))`."""
    result: list[Token] = []
    is_open = False
    for index, token in enumerate(tokens):
        text = word(token)
        if is_open and text in {",", ")"}:
            result.append(made_token(TokenType.R_PAREN, ")", token))
            is_open = False
        is_argument = text == "TABLE" and index > 0 and word(tokens[index - 1]) in {"(", ",", "=>"}
        if is_argument and index + 1 < len(tokens) and word(tokens[index + 1]) != "(":
            result += [made_token(kind, spelling, token) for kind, spelling in _SELECT_ALL]
            is_open = True
        else:
            result.append(token)
    return result


_SELECT_ALL = (
    (TokenType.L_PAREN, "("),
    (TokenType.SELECT, "SELECT"),
    (TokenType.STAR, "*"),
    (TokenType.FROM, "FROM"),
)
