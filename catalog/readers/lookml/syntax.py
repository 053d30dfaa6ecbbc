"""Parses a file with lkml, and guards against what that library hangs on or passes over."""

import re

from lkml import tokens, tree
from lkml.keys import EXPR_BLOCK_KEYS
from lkml.lexer import Lexer
from lkml.parser import Parser

from catalog.readers.lookml.blocks import Block, Text
from catalog.readers.templates.model import TemplateError

_EXPRESSION_KEYS = "|".join((*EXPR_BLOCK_KEYS, "sql_always_filter"))
_EXPRESSION = re.compile(rf"(?:{_EXPRESSION_KEYS}):")
_SPACED_KEY = re.compile(rf"((?:^|[{{;])[ \t]*(?:{_EXPRESSION_KEYS}))[ \t]+:", re.MULTILINE)
_Node = tree.BlockNode | tree.PairNode | tree.ListNode


def _invalid(reason: str, line: int) -> TemplateError:
    return TemplateError(f"It is not valid LookML: {reason}.", line)


class _Lexer(Lexer):
    def peek_multiple(self, length: int) -> str:
        found = super().peek_multiple(length)
        if found[:1] == ";" and found != ";;":
            raise _invalid("a semicolon stands outside SQL", self.line_number)
        return found

    @staticmethod
    def check_for_expression_block(string: str) -> bool:
        return _EXPRESSION.match(string) is not None

    def scan_expression_block(self) -> tokens.ExpressionBlockToken:
        end = self.text.find(";;", self.index)
        if end < 0:
            raise _invalid("SQL does not end in ;;", self.line_number)
        text, self.index = self.text[self.index : end], end
        self.line_number += text.count("\n")
        return tokens.ExpressionBlockToken(text, self.line_number)

    def scan_quoted_literal(self) -> tokens.QuotedLiteralToken:
        line = self.line_number
        try:
            return super().scan_quoted_literal()
        except IndexError:
            raise _invalid("a quote is not closed", line) from None


def parse(text: str, path: str) -> Block:
    """The whole file as one block. Raises `BadInputError`, with the line."""
    text = _SPACED_KEY.sub(r"\1:", re.sub(r"[^\S\n]|[\0\ufeff\u200b]", " ", text))
    found = [x for x in _Lexer(text).scan() if not isinstance(x, tokens.TriviaToken)]
    for index, token in enumerate(found[:-1]):
        # Looker lets a parameter be repeated, and lkml does not.
        if type(token) is tokens.LiteralToken and type(found[index + 1]) is tokens.ValueToken:
            token.value += f" {index}"
    parser = Parser(found)
    try:
        document = parser.parse()
    except SyntaxError:
        raise _invalid("unexpected text", found[parser.progress].line_number) from None
    if not isinstance(parser.peek(), tokens.StreamEndToken):
        raise _invalid("a } closes nothing", parser.peek().line_number)
    return _block("file", "", path, 1, document.container.items)


def _key(node: _Node) -> str:
    return node.type.value.partition(" ")[0]


def _block(kind: str, name: str, path: str, start: int, nodes: tuple[_Node, ...]) -> Block:
    block = Block(kind, name, path, start)
    for node in nodes:
        key, line = _key(node), node.type.line_number or start
        found: list[Text | Block]
        if isinstance(node, tree.BlockNode):
            own = node.name.value if node.name else ""
            found = [_block(key, own, path, line, node.container.items)]
            # A file keeps its refinements in their order.
            key = f"{key} {own}" if own and kind != "file" else key
        elif isinstance(node, tree.PairNode):
            text = node.value.value
            if isinstance(node.value, tree.QuotedSyntaxToken):
                text = text.replace('\\"', '"')
            found = [Text(text, path, line + node.value.prefix.count("\n"))]
        else:
            found = [_item(key, x, path, line) for x in node.items]
        block.items.setdefault(key, []).extend(found)
    return block


def _item(key: str, item: tree.PairNode | tree.SyntaxToken, path: str, line: int) -> Text | Block:
    """`filters: [a: "x"]` is given its older form, `filters: { field: a value: "x" }`."""
    if not isinstance(item, tree.PairNode):
        return Text(item.value, path, line)
    pairs = ("field", _key(item)), ("value", item.value.value)
    return Block(key, "", path, line, {name: [Text(x, path, line)] for name, x in pairs})
