"""Keeps sqlglot from interpreting a call, so that all of its arguments stay as they are written.

It drops the arguments that it does not expect, and refuses a call that has too many.
"""

from collections.abc import Container
from functools import cache

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.dialects import GENERIC, Grammar
from catalog.readers.sql.syntax.cursor import made_token, word

# Engines disagree on the order of these functions' arguments.
DATE_ARITHMETIC = frozenset(
    f"{kind}{joint}{verb}"
    for kind in ("DATE", "DATETIME", "TIME", "TIMESTAMP")
    for joint in ("", "_")
    for verb in ("ADD", "SUB", "DIFF", "TRUNC")
)
# Where the unit is a value like any other, sqlglot would turn a column there into a keyword.
_WITH_COMPUTED_UNIT = {
    "postgres": frozenset({"DATE_TRUNC", "DATE_PART", "DATE_BIN"}),
    "trino": frozenset({"DATE_ADD", "DATE_DIFF", "DATE_TRUNC"}),
    "spark": frozenset({"DATE_TRUNC", "TRUNC"}),
}
_DISGUISE = " "
_OPENING = TokenType.L_PAREN


def always_plain(grammar: Grammar) -> frozenset[str]:
    """The calls that are left as they are written even at the first attempt to parse."""
    if grammar.name == GENERIC:
        return DATE_ARITHMETIC
    return _WITH_COMPUTED_UNIT.get(grammar.family, frozenset())


def disguised(tokens: list[Token], names: Container[str]) -> list[Token]:
    """With the calls of `names` spelt as no function is. The same list, if there are none."""
    found = [
        index - 1
        for index, token in enumerate(tokens)
        if token.token_type is _OPENING and index and word(tokens[index - 1]) in names
    ]
    if found:
        tokens = list(tokens)
    for index in found:
        tokens[index] = made_token(TokenType.VAR, tokens[index].text + _DISGUISE, tokens[index])
    return tokens


def undisguised(tree: exp.Expr) -> exp.Expr:
    # What looked like a call may also have been a table with a list of columns.
    for node in tree.find_all(exp.Anonymous, exp.Identifier):
        if isinstance(node.this, str) and not node.args.get("quoted"):
            node.set("this", node.this.removesuffix(_DISGUISE))
    return tree


@cache
def scalar_functions(grammar: Grammar) -> frozenset[str]:
    """Those that lose nothing by being read as plain calls."""
    parser = grammar.dialect.parser_class
    special = (exp.AggFunc, exp.UDTF, exp.If, exp.Struct, exp.Array, exp.Exists, exp.Inline)
    kept = {
        name for kind in exp.ALL_FUNCTIONS if issubclass(kind, special) for name in kind.sql_names()
    }
    kept |= {"AND", "OR", "XOR", "LIKE", "FLATTEN", "IFF", "IIF", "TABLE", "IDENTIFIER", "COLUMNS"}
    return frozenset(parser.FUNCTIONS.keys() - parser.FUNCTION_PARSERS.keys() - kept)
