"""What the parsers of M and DAX share: tokens, a cursor over them, and the tree."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

from catalog.facts import BadInputError

T = TypeVar("T")
COMMENT = r"//[^\n]*|/\*.*?\*/"
TEXT = r'"[^"]*(?:""[^"]*)*"'
CLOSERS = {"(": ")", "[": "]", "{": "}"}


class FormulaError(BadInputError):
    """Its message quotes no literal, which could be a credential."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        #: Within the formula.
        self.line = line


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class Node(NamedTuple):
    kind: str
    start: int
    end: int
    text: str = ""
    parts: tuple["Node", ...] = ()
    #: Of steps, variables, fields, parameters or operators.
    names: tuple[str, ...] = ()


def tokens_of(text: str, pattern: re.Pattern[str]) -> list[Token]:
    """A token's kind is the name of the group that matches it."""
    found = (x for x in pattern.finditer(text) if x.lastgroup != "space")
    return [Token(x.lastgroup or "", x[0], x.start(), x.end()) for x in found]


class Cursor:
    def __init__(self, text: str, pattern: re.Pattern[str], *, heeds_case: bool) -> None:
        self.text, self.index = text, 0
        self.tokens = [*tokens_of(text, pattern), Token("end", "", len(text), len(text))]
        self._keys = [x.text if heeds_case else x.text.lower() for x in self.tokens]
        self._closers: dict[int, int] = {}
        opened: list[int] = []
        for index, token in enumerate(self.tokens):
            if token.text in CLOSERS:
                opened.append(index)
            elif opened and token.text == CLOSERS[self.tokens[opened[-1]].text]:
                self._closers[opened.pop()] = index

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    def peek(self, ahead: int = 0) -> str:
        return self._keys[min(self.index + ahead, len(self._keys) - 1)]

    def next(self) -> Token:
        if (token := self.token).kind == "end":
            raise self.error("more")
        self.index += 1
        return token

    def accept(self, word: str) -> bool:
        found = self.peek() == word
        self.index += found
        return found

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.error(f"`{word}`")

    def width(self) -> int:
        """How many tokens the bracket here spans."""
        if self.index not in self._closers:
            raise self.error("a bracket that is closed")
        return self._closers[self.index] - self.index + 1

    def listed(self, item: Callable[[], T], closer: str) -> tuple[T, ...]:
        found: list[T] = []
        while not self.accept(closer):
            if found and not self.accept(","):
                raise self.error(f"`,` or `{closer}`")
            found.append(item())
        return tuple(found)

    def chain(self, operand: Callable[[], Node], operators: Collection[str]) -> Node:
        """Flat, as formulas chain hundreds of terms."""
        start, parts, names = self.token.start, [operand()], []
        while self.peek() in operators:
            names.append(self.next().text.lower())
            parts.append(operand())
        return self.node("operators", start, "", tuple(parts), tuple(names)) if names else parts[0]

    def node(
        self,
        kind: str,
        start: int,
        text: str = "",
        parts: tuple[Node, ...] = (),
        names: tuple[str, ...] = (),
    ) -> Node:
        return Node(kind, start, max(start, self.tokens[self.index - 1].end), text, parts, names)

    def whole(self, read: Callable[[], Node]) -> Node:
        try:
            found = read()
        except RecursionError:
            raise FormulaError("it is nested too deeply", 1) from None
        if self.token.kind != "end":
            raise self.error("the end")
        return found

    def error(self, wanted: str) -> FormulaError:
        line = self.text.count("\n", 0, self.token.start) + 1
        return FormulaError(f"{wanted} was expected in its line {line}", line)
