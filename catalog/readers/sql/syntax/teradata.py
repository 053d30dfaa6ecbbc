"""Teradata's own short forms, in standard SQL."""

from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.syntax.cursor import closing, find_word, made_tokens, word

_VERBS = frozenset(
    {"SELECT", "SEL", "WITH", "INSERT", "INS", "UPDATE", "UPD", "DELETE", "DEL", "MERGE"}
)
_PHRASES = frozenset({"TITLE", "FORMAT", "NAMED", "CASESPECIFIC", "CS", "UPPERCASE"})
# Not DATE or TIME: in `max(date)`, that is the argument.
_TYPES = frozenset(
    {"INTEGER", "INT", "SMALLINT", "BIGINT", "BYTEINT", "FLOAT", "DECIMAL", "CHAR", "VARCHAR"}
)


def in_standard_form(tokens: list[Token]) -> list[Token]:
    return _without_column_phrases(_without_locks(tokens))


def with_values_keyword(tokens: list[Token]) -> list[Token]:
    """In `INSERT t (1, 2)`, a lone list holds values, and not the names of columns."""
    opening = find_word(tokens, {"(", "VALUES", *_VERBS})
    is_list = opening + 1 < len(tokens) and word(tokens[opening]) == "("
    if (
        not is_list
        or word(tokens[opening + 1]) in {*_VERBS, "("}
        or closing(tokens, opening) < len(tokens) - 1
    ):
        return tokens
    return [*tokens[:opening], *made_tokens("VALUES", tokens[opening]), *tokens[opening:]]


def _without_locks(tokens: list[Token]) -> list[Token]:
    """Teradata's `LOCKING ROW FOR ACCESS` comes before a statement."""
    if word(tokens[0]) not in {"LOCKING", "LOCK"}:
        return tokens
    return tokens[find_word(tokens, _VERBS) :] or tokens


def _without_column_phrases(tokens: list[Token]) -> list[Token]:
    """Teradata's `dob (TITLE 'Born')` or `dob (INTEGER)` would be read as a call of `dob`."""
    result, index = [], 0
    while index < len(tokens):
        if word(tokens[index]) == "(" and (
            _is_column_phrase(tokens[index + 1 : index + 3]) or _is_cast_to_date(tokens, index)
        ):
            end = closing(tokens, index)
            if word(tokens[index + 1]) == "NAMED":
                result.append(tokens[index + 2])
            index = end + 1
        else:
            result.append(tokens[index])
            index += 1
    return result


def _is_cast_to_date(tokens: list[Token], opening: int) -> bool:
    inside = [word(token) for token in tokens[opening + 1 : opening + 4]]
    if inside[:1] != ["DATE"]:
        return False
    if inside == ["DATE", ",", "FORMAT"]:
        return True
    before = tokens[opening - 1]
    is_value = before.token_type is TokenType.VAR and word(before) not in Parser.FUNCTIONS
    is_call = word(before) in Parser.FUNCTION_PARSERS or word(tokens[opening - 2]) == "INTO"
    return inside[:2] == ["DATE", ")"] and is_value and not is_call


def _is_column_phrase(opening: list[Token]) -> bool:
    if len(opening) < 2:
        return False
    first, second = map(word, opening)
    if first in {"TITLE", "FORMAT"}:
        return opening[1].token_type is TokenType.STRING
    if first in _TYPES:
        return second in {"(", ")", ","}
    if first == "NAMED":
        return second not in {")", ",", "."}
    return (second if first == "NOT" else first) in _PHRASES and second != "."
