"""Reads a statement's tokens by hand, where only a few of its many clauses matter."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from catalog.readers.sql.syntax.source import Source
from catalog.readers.unknowns import is_only_unknown

STRINGS = frozenset(kind for kind in TokenType if kind.name.endswith("STRING"))
_QUOTED = STRINGS | {TokenType.IDENTIFIER}
OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE})
CLOSERS = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE})
# Looking up a member of an enum is slow for a loop over tokens.
_CASE, _END = TokenType.CASE, TokenType.END
QUERY_WORDS = frozenset({"SELECT", "SEL", "WITH", "VALUES", "FROM", "TABLE", "PIVOT", "UNPIVOT"})
_ENDS_NAME = frozenset({"(", ")", ",", ";", "=", ":=", "*"})
# `${x}`, `{x}`, SQL*Plus' `&x`, psql's `:x`, and the start of sqlcmd's `$(x)`.
_HAS_VARIABLE = re.compile(r"[{&]|^:|^\$$")
_NAME_PART = re.compile(
    r"""\s*(?:"((?:[^"]|"")*)"|`((?:[^`]|``)*)`|\[((?:[^\]]|\]\])*)\]|((?:\$\{.*?\}|[^.])*))\s*(\.|$)"""
)


class Part(NamedTuple):
    text: str
    quoted: bool = False


Name = tuple[Part, ...]


class SqlSyntaxError(Exception):
    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


def word(token: Token) -> str:
    """A keyword, bare name or sign in upper case; nothing for a string or a quoted name."""
    return "" if token.token_type in _QUOTED else token.text.upper()


def split_name(text: str, family: str = "") -> Name:
    parts: list[Part] = []
    for double, backtick, bracket, bare, dot in _NAME_PART.findall(text):
        if backtick and family == "bigquery":
            parts += [Part(piece, True) for piece in backtick.split(".")]
        else:
            quoted = double.replace('""', '"') or backtick.replace("``", "`")
            quoted = quoted or bracket.replace("]]", "]")
            parts.append(Part(quoted or bare.strip(), bool(quoted)))
        if not dot:
            break
    return tuple(parts)


def top_level(tokens: list[Token], start: int = 0) -> Iterator[tuple[int, str]]:
    """Each word outside brackets and CASE, with its index. An opening bracket is one."""
    depth = cases = 0
    for index in range(start, len(tokens)):
        kind = tokens[index].token_type
        if kind in CLOSERS:
            depth -= 1
        elif depth <= 0:
            if not cases:
                yield index, word(tokens[index])
            if kind is _CASE:
                cases += 1
            elif cases and kind is _END:
                cases -= 1
        if kind in OPENERS:
            depth += 1


def find_word(tokens: list[Token], words: Container[str], start: int = 0) -> int:
    """The index of the first of `words` at the top level, or else the number of tokens."""
    return next((index for index, text in top_level(tokens, start) if text in words), len(tokens))


def closing(tokens: list[Token], opening: int) -> int:
    depth = 0
    for index in range(opening, len(tokens)):
        kind = tokens[index].token_type
        depth += (kind in OPENERS) - (kind in CLOSERS)
        if not depth:
            return index
    return len(tokens)


def made_token(kind: TokenType, text: str, near: Token) -> Token:
    return Token(kind, text, near.line, near.col, near.start, near.end)


def made_tokens(words: str, near: Token) -> list[Token]:
    """Keywords and signs, separated by spaces."""
    kinds = Tokenizer.KEYWORDS | Tokenizer.SINGLE_TOKENS
    return [made_token(kinds.get(text, TokenType.VAR), text, near) for text in words.split()]


@lru_cache(maxsize=4096)
def _starting_with(first: str, phrases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(x for x in phrases if x == first or x.startswith(first + " "))


class Cursor:
    def __init__(self, source: Source, tokens: list[Token], index: int = 0) -> None:
        self.source = source
        self.tokens = tokens
        self.index = index

    def fork(self, tokens: list[Token] | None = None) -> "Cursor":
        """A cursor on other tokens, or a second one at this place."""
        if tokens is None:
            return Cursor(self.source, self.tokens, self.index)
        return Cursor(self.source, tokens)

    @property
    def done(self) -> bool:
        return self.index >= len(self.tokens)

    @property
    def at_string(self) -> bool:
        return not self.done and self.tokens[self.index].token_type in STRINGS

    @property
    def at_query(self) -> bool:
        ahead = 0
        while self.peek(ahead) == "(":
            ahead += 1
        return self.peek(ahead) in QUERY_WORDS

    def peek(self, ahead: int = 0) -> str:
        index = self.index + ahead
        if not 0 <= index < len(self.tokens):
            return ""
        # As `word` does. A call for each token would be felt.
        token = self.tokens[index]
        return "" if token.token_type in _QUOTED else token.text.upper()

    def next(self) -> Token:
        if self.done:
            raise self.error("The statement ends too soon")
        self.index += 1
        return self.tokens[self.index - 1]

    def rest(self) -> list[Token]:
        return self.tokens[self.index :]

    def take(self, *phrases: str) -> str:
        """Moves past the first of `phrases` that comes next, and returns it."""
        for phrase in _starting_with(self.peek(), phrases):
            # Some phrases are one token in one dialect, and several in another.
            rest, ahead = phrase + " ", 0
            while rest and (text := self.peek(ahead)) and rest.startswith(text + " "):
                rest, ahead = rest[len(text) + 1 :], ahead + 1
            if not rest:
                self.index += ahead
                return phrase
        return ""

    def take_all(self, *phrases: str) -> set[str]:
        return set(iter(lambda: self.take(*phrases), ""))

    def expect(self, *phrases: str) -> str:
        if found := self.take(*phrases):
            return found
        raise self.error(f"Expected {' or '.join(phrases)}")

    def seek(self, *phrases: str) -> str:
        """Moves past the first of `phrases` at the top level; stays if there is none."""
        start = self.index
        heads = {phrase.split()[0] for phrase in phrases} | set(phrases)
        for self.index, text in top_level(self.tokens, start):  # noqa: B020
            if text in heads and (found := self.take(*phrases)):
                return found
        self.index = start
        return ""

    def until(self, *words: str) -> list[Token]:
        start, self.index = self.index, find_word(self.tokens, words, self.index)
        return self.tokens[start : self.index]

    def group(self) -> "Cursor":
        """Moves past a bracket, and returns a cursor on what it holds."""
        end = closing(self.tokens, self.index)
        if end == len(self.tokens):
            raise self.error("This bracket is never closed")
        inner, self.index = self.tokens[self.index + 1 : end], end + 1
        return self.fork(inner)

    def items(self) -> list["Cursor"]:
        """The rest, split at commas. Those in a type such as MAP<K, V> do not count."""
        items, angles, start = [], 0, self.index
        for index, text in top_level(self.tokens, start):
            if text == "<" and word(self.tokens[index - 1]) in {"ARRAY", "MAP", "STRUCT", "TABLE"}:
                angles += 1
            elif text in {">", ">>"}:
                angles = max(angles - len(text), 0)
            elif text == "," and not angles:
                items.append(self.tokens[start:index])
                start = index + 1
        items.append(self.tokens[start:])
        self.index = len(self.tokens)
        return [self.fork(item) for item in items if item]

    def unbroken_text(self, stops: Container[str] = _ENDS_NAME) -> str:
        """The text up to the next space, which for a name may stand beside a dot."""
        if self.done or self.peek() in stops:
            raise self.error("Expected a name")
        run = [self.next()]
        while not self.done and self.peek() not in stops and not self.at_string:
            dotted = "." in (self.peek(), self.peek(-1))
            is_apart = self.tokens[self.index].start > run[-1].end + 1
            # A keyword may touch a quoted name, as in `"orders"AS`.
            is_apart |= run[-1].token_type is TokenType.IDENTIFIER and self.peek()[:1].isalpha()
            if is_apart and not dotted:
                break
            run.append(self.next())
        return self.source.span(run)

    def name(self) -> Name:
        family = self.source.grammar.family
        if self.peek() in {"IDENTIFIER", "TABLE"} and self.peek(1) == "(":
            self.next()
            inner = self.group()
            if inner.at_string and len(inner.tokens) == 1:
                return split_name(inner.next().text, family)
            text = self.source.span(inner.tokens)
            return (Part(text if is_only_unknown(text) else f"${{{text}}}"),)
        if self.at_string:
            return split_name(self.next().text, family)
        start = self.fork()
        name = split_name(self.unbroken_text(), family)
        if any("{{" in part.text and not part.quoted for part in name):
            raise start.error("Expected a name, and not a template,")
        return name

    def column_name(self) -> str:
        start, (*_, last) = self.fork(), self.name()
        if not last.quoted and _HAS_VARIABLE.search(last.text):
            raise start.error("Expected a column's name, and not a variable,")
        return last.text

    def setting(self, *keys: str) -> str | None:
        """The string after the first of `keys` that has one, at any depth. Does not move."""
        value = self._at_setting(keys)
        return value.next().text if value else None

    def settings(self, key: str) -> list[str]:
        """The strings in `key = ['a', 'b']`."""
        value, found = self._at_setting((key,)), []
        while value and value.at_string:
            found.append(value.next().text)
            value.take(",")
        return found

    def _at_setting(self, keys: Container[str]) -> "Cursor | None":
        for index in range(self.index, len(self.tokens)):
            if self.tokens[index].text.upper() in keys:
                value = Cursor(self.source, self.tokens, index + 1)
                value.take_all("=", "=>", "[", "(")
                if value.at_string:
                    return value
        return None

    def made(self, words: str) -> list[Token]:
        """Keywords and signs that are placed where the cursor is."""
        return made_tokens(words, self.tokens[min(self.index, len(self.tokens) - 1)])

    def error(self, message: str) -> SqlSyntaxError:
        if not self.tokens:
            return SqlSyntaxError(f"{message}.", *self.source.position(0))
        token = self.tokens[min(self.index, len(self.tokens) - 1)]
        near = self.source.span([token])[:40]
        return SqlSyntaxError(f"{message} near {near!r}.", *self.source.position(token.start))
