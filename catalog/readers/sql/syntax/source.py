"""Text and its tokens, with positions that count from the start of the script."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from unicodedata import normalize

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.dialects import GENERIC, Grammar
from catalog.readers.sql.syntax.clients import without_client_commands
from catalog.readers.sql.syntax.sqlplus import without_sqlplus

_POSITIONAL = re.compile(r"(?<![\w$])\$(?=\d[^\s$]*\$)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
#: A line between SQL that a program runs in separate calls.
CELL_BREAK = "; -- next call"
_NOTEBOOK_CELL = re.compile(rf"^(?:-- COMMAND -{{5,}}[ \t]*|{CELL_BREAK})$", re.MULTILINE)
# The value of a Hive setting is plain text, in which `/*` opens no comment.
_SETTING = re.compile(
    r"""((?:\A|(?<=;))\s*+SET\s++[\w.:-]++ *+=)(?=[^;\n]*?/\*)[^;\n'"]*+(?=;)""", re.IGNORECASE
)
# MySQL runs these comments, and its dumps define views in them.
_VERSIONED = re.compile(r"/\*!\d{5}(\s.*?)\*/", re.DOTALL)
# Editors and web pages leave these where a space was meant.
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")


class Source:
    """A script, or a routine's body that starts at `line` and `column` of the script."""

    def __init__(self, text: str, grammar: Grammar, line: int = 1, column: int = 1) -> None:
        self.text = text
        self.grammar = grammar
        self.has_unclosed = False
        #: For SQL that is not written where it runs: the place that stands for all of it.
        self.pin: tuple[int, int] | None = None
        self._line = line
        self._column = column

    def tokens(self) -> list[Token]:
        """Text that cannot be split up, to the next semicolon, becomes one UNKNOWN token."""
        tokens: list[Token] = []
        offset = 0
        while offset < len(self.text):
            tokenizer = self.grammar.tokenizer()
            try:
                return tokens + self._shifted(tokenizer.tokenize(self.text[offset:]), offset)
            except TokenError:
                if not offset and (
                    mended := self._with_escaped_quotes() or self._with_plain_parameters()
                ):
                    return mended
                self.has_unclosed = True
                found = self._shifted(tokenizer.tokens, offset)
            rest = self.text[found[-1].end + 1 if found else offset :]
            start = len(self.text) - len(rest.lstrip())
            end = self.text.find(";", start + 1)
            offset = len(self.text) if end < 0 else end
            line, column = self.position(start)
            tokens += [*found, Token(TokenType.UNKNOWN, "", line, column, start, offset - 1)]
        return tokens

    def _with_plain_parameters(self) -> list[Token]:
        """The tokenizer takes `$1+$2` for the start of a dollar-quoted string."""
        if self.grammar.family in {"postgres", "redshift"} and _POSITIONAL.search(self.text):
            with suppress(TokenError):
                text = _POSITIONAL.sub("@", self.text)
                return self._shifted(self.grammar.tokenizer().tokenize(text), 0)
        return []

    def _with_escaped_quotes(self) -> list[Token]:
        """With no dialect named, `\\'` is taken as an escape if only that closes the strings."""
        if self.grammar.name == GENERIC and "\\'" in self.text:
            with suppress(TokenError):
                return self._shifted(self.grammar.escaping_tokenizer().tokenize(self.text), 0)
        return []

    def _shifted(self, tokens: list[Token], offset: int) -> list[Token]:
        if offset or self._line > 1:
            lines = self.position(offset)[0] - 1
            for token in tokens:
                token.start += offset
                token.end += offset
                token.line += lines
        return tokens

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        if self.pin:
            return self.pin
        if not offset:
            return self._line, self._column
        index = bisect_right(self._line_starts, offset) - 1
        return self._line + index, offset - self._line_starts[index] + (
            1 if index else self._column
        )

    def span(self, tokens: list[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end + 1] if tokens else ""

    def inside(self, string: Token) -> "Source":
        """The SQL that a string holds."""
        opening = max(self.span([string]).find(string.text[:8]), 1)
        return Source(string.text, self.grammar, *self.position(string.start + opening))


def cell_sources(sql: str, grammar: Grammar) -> Iterator[Source]:
    """Each cell of a notebook stands alone, so an open quote or block ends with it."""
    line = 1
    for cell in _NOTEBOOK_CELL.split(sql.replace("\r\n", "\n").replace("\r", "\n")):
        yield script_source(cell, grammar, line)
        line += cell.count("\n")


def script_source(sql: str, grammar: Grammar, line: int = 1) -> Source:
    """The script without what is meant for its client program. Every line keeps its number."""
    text = sql.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
    if not text.isascii():
        text = normalize("NFC", _INVISIBLE.sub(" ", text))
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "-- COMMAND" in text:
        text = _NOTEBOOK_CELL.sub(";", text)
    if grammar.family == "mysql":
        text = _VERSIONED.sub(lambda match: f" {match[1]} ", text)
    if grammar.family == "spark":
        text = _SETTING.sub(r"\1", text)
    if grammar.family == "oracle":
        text = without_sqlplus(text)
    return Source(without_client_commands(text, grammar.family), grammar, line)
