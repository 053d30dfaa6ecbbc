"""Parses M."""

import re
from functools import lru_cache

from catalog.readers.powerbi.tokens import COMMENT, TEXT, Cursor, Node, tokens_of

TOKEN = re.compile(
    rf"(?P<space>\s+|{COMMENT})|(?P<text>{TEXT})|(?P<quoted>#{TEXT})"
    r"|(?P<number>0[xX][\da-fA-F]+|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?)"
    r"|(?P<word>#?[^\W\d]\w*(?:\.\w+)*)|(?P<sign>=>|<=|>=|<>|\?\?|\.\.\.?|.)",
    re.DOTALL,
)
ESCAPE = re.compile(r"#\(((?:cr|lf|tab|#|[\da-fA-F]{4}|000[\da-fA-F]{5})(?:,\w+)*)\)")
ESCAPED = {"cr": "\r", "lf": "\n", "tab": "\t", "#": "#"}
#: Loosest first. Arithmetic is never worked out, so its operators share a level.
LEVELS = (("??", "or"), ("and",), ("=", "<>", "<", ">", "<=", ">="), ("&", "+", "-", "*", "/"))
RESERVED = {"and", "as", "else", "in", "is", "meta", "or", "otherwise", "then"}


def _character(code: str) -> str:
    if re.fullmatch(r"(?![dD][89a-fA-F])[\da-fA-F]{4}|000[1-9a-fA-F][\da-fA-F]{4}", code):
        return chr(int(code, 16))
    return ESCAPED.get(code, " ")


def unquoted(token: str) -> str:
    if not token.endswith('"'):
        return token
    text = token.removeprefix("#")[1:-1].replace('""', '"')
    return ESCAPE.sub(lambda x: "".join(map(_character, x[1].split(","))), text)


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    """Raises `FormulaError`."""
    parser = _Parser(text, TOKEN, heeds_case=True)
    return parser.whole(parser.expression)


def section_members(text: str) -> dict[str, str]:
    """The queries of a section document, by name."""
    found: dict[str, str] = {}
    tokens, first, depth = tokens_of(text, TOKEN), None, 0
    for index, token in enumerate(tokens):
        depth += (token.text == "[") - (token.text == "]")
        if token.text == "=" and first is None and index and not depth:
            first = index
        elif token.text == ";":
            if first is not None:
                name = unquoted(tokens[first - 1].text)
                found[name] = text[tokens[first].end : token.start].strip()
            first, depth = None, 0
    return found


class _Parser(Cursor):
    def expression(self, level: int = 0) -> Node:
        if level == len(LEVELS):
            return self._term()
        return self.chain(lambda: self.expression(level + 1), LEVELS[level])

    def _term(self) -> Node:
        start = self.token.start
        if self.peek() in ("not", "-", "+"):
            return self.node("unary", start, self.next().text, (self._term(),))
        found = self._primary()
        while True:
            if self.accept("("):
                found = self.node("call", start, "", (found, *self.listed(self.expression, ")")))
            elif self.peek() == "[":
                found = self._access(found, start)
            elif self.accept("{"):
                key = self.expression()
                self.expect("}")
                self.accept("?")
                found = self.node("item", start, "", (found, key))
            elif self.accept("meta"):
                found = self.node("meta", start, "", (found, self._primary()))
            elif self.accept("as"):
                self._type()
            elif self.accept("is"):
                found = self.node("unary", start, "is", (found, self._type()))
            else:
                return found

    def _primary(self) -> Node:
        token, start = self.token, self.token.start
        if token.text == "(" and self._is_function():
            return self._function()
        if token.text == "[":
            return self._record()
        if token.kind in ("text", "number"):
            return self.node(token.kind, start, unquoted(self.next().text))
        if self.accept("("):
            found = self.expression()
            self.expect(")")
            return found
        if self.accept("{"):
            return self.node("list", start, "", self.listed(self._element, "}"))
        if self.accept("let"):
            return self._let(start)
        if self.accept("if"):
            return self._if(start)
        if self.accept("each"):
            return self.node("function", start, "", (self.expression(),), ("_",))
        if self.accept("try"):
            parts = [self.expression()]
            if self.accept("otherwise") or self.accept("catch"):
                parts.append(self.expression())
            return self.node("try", start, "", tuple(parts))
        if self.accept("error"):
            return self.node("error", start, "", (self.expression(),))
        if self.accept("..."):
            return self.node("error", start)
        if self.accept("type"):
            return self._type()
        self.accept("@")
        return self.node("name", start, self._name())

    def _name(self) -> str:
        if self.token.kind not in ("word", "quoted") or self.peek() in RESERVED:
            raise self.error("a name or a value")
        return unquoted(self.next().text)

    def _field_name(self) -> str:
        """It may hold spaces and keywords with no quotes."""
        first = last = self.token
        if first.kind == "quoted":
            return unquoted(self.next().text)
        while self.peek() not in ("]", "=", ",", "[") and self.token.kind not in ("text", "end"):
            last = self.next()
        if self.token is first:
            raise self.error("a field's name")
        return self.text[first.start : last.end]

    def _element(self) -> Node:
        start, found = self.token.start, self.expression()
        if self.accept(".."):
            return self.node("range", start, "", (found, self.expression()))
        return found

    def _named(self, name: str) -> tuple[str, Node]:
        self.expect("=")
        return name, self.expression()

    def _let(self, start: int) -> Node:
        steps = self.listed(lambda: self._named(self._name()), "in")
        parts = *(x for _, x in steps), self.expression()
        return self.node("let", start, "", parts, tuple(x for x, _ in steps))

    def _if(self, start: int) -> Node:
        """Conditions and their results in turn, and then the last result."""
        parts: list[Node] = []
        while not parts or self.accept("if"):
            for word in ("then", "else"):
                parts.append(self.expression())
                self.expect(word)
        return self.node("if", start, "", (*parts, self.expression()))

    def _record(self) -> Node:
        start, index = self.token.start, self.index
        self.expect("[")
        if self.peek() == "[" or (self.peek() != "]" and self._is_field_alone()):
            self.index = index
            return self._access(Node("name", start, start, "_"), start)
        fields = self.listed(lambda: self._named(self._field_name()), "]")
        parts, names = tuple(x for _, x in fields), tuple(x for x, _ in fields)
        return self.node("record", start, "", parts, names)

    def _is_field_alone(self) -> bool:
        index = self.index
        self._field_name()
        found, self.index = self.peek() == "]", index
        return found

    def _access(self, owner: Node, start: int) -> Node:
        if self.peek(1) == "[":
            self.next()
            kind, names = "fields", self.listed(self._bracketed, "]")
        else:
            kind, names = "field", (self._bracketed(),)
        self.accept("?")
        return self.node(kind, start, "", (owner,), names)

    def _bracketed(self) -> str:
        self.expect("[")
        name = self._field_name()
        self.expect("]")
        return name

    def _is_function(self) -> bool:
        ahead = self.width()
        if self.peek(ahead) == "as":
            ahead += 2 + (self.peek(ahead + 1) == "nullable")
        return self.peek(ahead) == "=>"

    def _function(self) -> Node:
        start = self.next().start
        names = self.listed(self._parameter, ")")
        if self.accept("as"):
            self._type()
        self.expect("=>")
        return self.node("function", start, "", (self.expression(),), names)

    def _parameter(self) -> str:
        if self.peek(1) not in (",", ")", "as"):
            self.accept("optional")
        name = self._name()
        if self.accept("as"):
            self._type()
        return name

    def _type(self) -> Node:
        """Only a table's column names are kept."""
        start = self.token.start
        self.accept("nullable")
        word = self.next().text if self.token.kind in ("word", "quoted") else ""
        if word == "table" and self.accept("["):
            return self.node("type", start, names=self.listed(self._typed_field, "]"))
        if not word or (word in ("function", "table") and self.peek() == "("):
            self.index += self.width()
            if word == "function" and self.accept("as"):
                self._type()
        return self.node("type", start)

    def _typed_field(self) -> str:
        name = self._field_name()
        while self.peek() not in (",", "]"):
            if self.peek() in ("(", "[", "{"):
                self.index += self.width()
            else:
                self.next()
        return name
