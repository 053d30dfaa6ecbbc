"""Marks of one dialect that the generic grammar accepts, but gives another meaning."""

import re

from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.syntax.cursor import word

# Every mark holds one of these, which are much quicker to look for.
_MARK_WORDS = ("[", "convert", "nolock", "flatten")
_TYPE = re.compile(
    r"N?(?:VAR)?CHAR|(?:BIG|SMALL|TINY)?INT|INTEGER|(?:SMALL)?(?:DATETIME2?|MONEY)|DATE|TIME|BIT"
    r"|DECIMAL|NUMERIC|FLOAT|REAL|(?:VAR)?BINARY|XML|UNIQUEIDENTIFIER|DATETIMEOFFSET"
)
_MYSQL_TYPES = frozenset({"CHAR", "DATE", "DATETIME", "TIME", "DECIMAL", "SIGNED", "UNSIGNED"})
_BEFORE_NAME = frozenset({"FROM", "JOIN", "INTO", "UPDATE", "SET", "TABLE", "VIEW", "AS", "."})
_BEFORE_VALUE = frozenset({"SELECT", "BY", "WHERE", "ON", "AND", "OR", "WHEN", "THEN", "ELSE"})
_TAKES_ARRAY = re.compile(r"UNNEST|EXPLODE|FLATTEN|ARRAY\w*|LIST\w*")
_CONSTANTS = frozenset({"NULL", "TRUE", "FALSE", "CURRENT_DATE", "CURRENT_TIMESTAMP"})


def likely_dialect(text: str, tokens: list[Token]) -> str | None:
    """The dialect to try before the generic grammar, for one statement."""
    lowered = text.lower()
    if not any(each in lowered for each in _MARK_WORDS):
        return None
    words = [*map(word, tokens), "", "", "", ""]
    for index, current in enumerate(words):
        if current == "NOLOCK" and words[index - 1] == "(":
            return "tsql"
        if current == "FLATTEN" and (words[index - 1] == "LATERAL" or words[index - 2] == "TABLE"):
            return "snowflake"
        if current in {"CONVERT", "TRY_CONVERT"} and _has_type_first(words[index + 1 : index + 5]):
            return "tsql"
    openings = [i for i, token in enumerate(tokens) if token.token_type is TokenType.L_BRACKET]
    are_names = openings and all(_opens_name(tokens, words, index) for index in openings)
    return "tsql" if are_names else None


def _has_type_first(call: list[str]) -> bool:
    """MySQL has the type last, and in `CONVERT(date, CHAR)` the first is a column."""
    opening, first, mark, second = call
    is_mysql = mark == "," and second in _MYSQL_TYPES
    return opening == "(" and _TYPE.fullmatch(first) is not None and not is_mysql


def _opens_name(tokens: list[Token], words: list[str], index: int) -> bool:
    """Whether `[` quotes a name, and begins neither an array nor a subscript."""
    before, first = words[index - 1], words[index + 1]
    if before in _BEFORE_NAME and words[index - 2] != "DISTINCT":
        return True
    is_one_word = first.isidentifier() and first not in _CONSTANTS and words[index + 2] == "]"
    if not is_one_word or _TAKES_ARRAY.fullmatch(words[index - 2] if before == "(" else before):
        return False
    touches = tokens[index].start - tokens[index - 1].end == 1
    ends_value = before in {"", ")", "]", ">"} or before.isidentifier()
    return not (touches and ends_value) or before in _BEFORE_VALUE
