"""Hive's ways to send rows through a script, in the one form that sqlglot reads."""

from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.syntax.cursor import CLOSERS, OPENERS, STRINGS, made_tokens, word

_AFTER_OUTPUTS = frozenset(
    {"FROM", "WHERE", "ROW", "RECORDREADER", "INSERT", "UNION", "LIMIT"}
    | {"CLUSTER BY", "DISTRIBUTE BY", "SORT BY", "ORDER BY", "GROUP BY"}
)
_USING = TokenType.USING


def with_plain_transforms(tokens: list[Token]) -> list[Token]:
    """`MAP a USING 'x' AS b, c` becomes `SELECT TRANSFORM (a) USING 'x' AS (b, c)`."""
    scripts = [
        index
        for index, token in enumerate(tokens[:-1])
        if token.token_type is _USING and tokens[index + 1].token_type in STRINGS
    ]
    for using in reversed(scripts):
        tokens = _with_select(_with_bracketed_outputs(tokens, using + 2), using)
    return tokens


def _with_bracketed_outputs(tokens: list[Token], at: int) -> list[Token]:
    words = [word(token) for token in tokens[at : at + 2]]
    if len(words) < 2 or words[0] != "AS" or words[1] == "(":
        return tokens
    end, depth = at + 1, 0
    while end < len(tokens):
        depth += (tokens[end].token_type in OPENERS) - (tokens[end].token_type in CLOSERS)
        if depth < 0 or (not depth and word(tokens[end]) in _AFTER_OUTPUTS):
            break
        end += 1
    opening, closing = made_tokens("( )", tokens[at])
    return [*tokens[: at + 1], opening, *tokens[at + 1 : end], closing, *tokens[end:]]


def _with_select(tokens: list[Token], using: int) -> list[Token]:
    depth = 0
    for index in range(using - 1, -1, -1):
        token = tokens[index]
        depth += (token.token_type in CLOSERS) - (token.token_type in OPENERS)
        if depth < 0 or (not depth and word(token) in {"SELECT", "USING"}):
            break
        if not depth and word(token) in {"MAP", "REDUCE"} and word(tokens[index - 1]) != ",":
            *head, closing = made_tokens("SELECT TRANSFORM ( )", token)
            if word(tokens[index - 1]) != "SELECT":
                return [
                    *tokens[:index],
                    *head,
                    *tokens[index + 1 : using],
                    closing,
                    *tokens[using:],
                ]
    return tokens
