"""Parses DAX. No formula is worked out, so all operators share one level."""

import re
from functools import lru_cache

from catalog.readers.powerbi.tokens import COMMENT, TEXT, Cursor, Node, tokens_of

TOKEN = re.compile(
    rf"(?P<space>\s+|{COMMENT}|--[^\n]*)|(?P<literal>(?:dt)?{TEXT}"
    r"|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)"
    r"|(?P<table>'[^']*(?:''[^']*)*')|(?P<column>\[[^\]]*(?:\]\][^\]]*)*\])"
    r"|(?P<word>@?[^\W\d]\w*(?:\.\w+)*)|(?P<sign>=>|<=|>=|<>|==|&&|\|\||.)",
    re.DOTALL,
)
OPERATORS = {"+", "-", "*", "/", "^", "&", "=", "==", "<>", "<", ">", "<=", ">=", "&&", "||", "in"}


def unquoted(token: str) -> str:
    if token[:1] not in ("'", '"', "["):
        return token
    return token[1:-1].replace(token[-1] * 2, token[-1])


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    """A formula, or a function's definition. Raises `FormulaError`."""
    parser = _Parser(text, TOKEN, heeds_case=False)
    return parser.whole(parser.formula)


def without_rows(text: str) -> str:
    """What stands between braces may be typed-in rows, unless it is a list after IN."""
    pieces, at, depth, last = [], 0, 0, ""
    for token in tokens_of(text, TOKEN) if "{" in text else ():
        if token.text == "{" and (depth or last != "IN"):
            depth += 1
            pieces += [f"{text[at : token.end]}…"] * (depth == 1)
        elif token.text == "}" and depth:
            depth, at = depth - 1, token.start
        last = token.text.upper()
    return "".join(pieces) + ("" if depth else text[at:])


class _Parser(Cursor):
    def formula(self) -> Node:
        start = self.token.start
        if self.peek() == "(" and self.peek(self.width()) == "=>":
            self.next()
            names = self.listed(self._parameter, ")")
            self.next()
            return self.node("function", start, "", (self._expression(),), names)
        self.accept("=")
        return self._argument() if self.token.kind != "end" else self.node("literal", start)

    def _parameter(self) -> str:
        name = self.next().text
        while self.peek() not in (",", ")"):
            self.next()
        return name

    def _expression(self) -> Node:
        return self.chain(self._term, OPERATORS)

    def _argument(self) -> Node:
        """It may be left out."""
        if self.peek() in (",", ")", "}"):
            return self.node("literal", self.token.start)
        return self._expression()

    def _term(self) -> Node:
        start = self.token.start
        if self.peek() in ("-", "+", "not", "!"):
            self.next()
            return self.node("operators", start, "", (self._term(),))
        if self.peek() == "var":
            return self._variables(start)
        if self.accept("("):
            parts = self.listed(self._argument, ")")
            return parts[0] if len(parts) == 1 else self.node("row", start, "", parts)
        if self.accept("{"):
            return self.node("rows", start, "", self.listed(self._argument, "}"))
        if self.token.kind not in ("literal", "word", "table", "column") or self.peek() == "return":
            raise self.error("a name or a value")
        token = self.next()
        name = unquoted(token.text)
        if token.kind == "literal":
            return self.node("text" if token.text[0] == '"' else "literal", start, name)
        if token.kind == "column":
            return self._column(start, name, ())
        if token.kind == "word" and self.accept("("):
            return self.node("call", start, name.upper(), self.listed(self._argument, ")"))
        if self.token.kind == "column":
            return self._column(start, unquoted(self.next().text), (name,) if name else ())
        return self.node("name" if token.kind == "word" else "table", start, name)

    def _column(self, start: int, name: str, table: tuple[str, ...]) -> Node:
        found = self.node("column", start, name, names=table)
        # `Sales[Day].[Year]` is a level of the column's automatic date hierarchy.
        if self.accept("."):
            self.next()
            return self.node("operators", start, "", (found,))
        return found

    def _variables(self, start: int) -> Node:
        names, parts = [], []
        while self.accept("var"):
            names.append(self.next().text)
            self.expect("=")
            parts.append(self._expression())
        self.expect("return")
        return self.node("variables", start, "", (*parts, self._expression()), tuple(names))
