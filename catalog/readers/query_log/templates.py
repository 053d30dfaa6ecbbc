"""Takes the literals out of a logged query, so that all the rows of a template have one text.

Each is replaced by a mark of its own kind: a date by a date, a list by a list of one. Only
`free_literals` can tell which of them may go. The others stay in the text.
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple
from unicodedata import is_normalized

from catalog.readers.unknowns import has_unknown

MAX_LENGTH, MAX_LITERALS = 100_000, 1000
#: The digits in every mark. Three of them number it.
MARK = re.compile(r"7\d{3}-?08-?17")
TEXT = "'text7{:03}0817'"

_NUMBER = r"\d++(?:\.\d++)?+(?![\w.$])"
# None of its characters could end a string or begin a comment, however a dialect splits the text.
_STRING = r"'(?:[\w @%+,.:]++|-(?!-)|/(?!/))*+'(?!')"
_LIST = rf"(?:{_NUMBER}(?:, ?{_NUMBER})*+|{_STRING}(?:, ?{_STRING})*+)(?=\))"
_CODE = (
    r"""[^'"`/\-\d]++|(?<=[\w.$])\d++|"[^"]*+"|`[^`]*+`|--[^\n]*+|/\*.*?(?:\*/|\Z)|["`/-]"""
    rf"|(?!{_STRING})'(?:[^']++|'')*+'?|(?!{_NUMBER})\d++"
)
_PIECE = re.compile(
    rf"((?:{_CODE})*+)(?:(?:(?<= IN \()|(?<= in \())({_LIST})|({_STRING}|{_NUMBER})|\Z)", re.DOTALL
)
_DATE = re.compile(r"'\d{4}-\d\d-\d\d((?:[ T][\d:.+Z-]*)?')")
_ONES = str.maketrans("0123456789", "1" * 10)
# Tools put a query's own ID in a comment, before it or after it.
_TAG = r"(?=[^\n]*?[=:])(?:--[^\n\r]*+|/\*(?![+!]|M!)(?:[^*/\n\r]++|/(?!\*))*+\*/)"
_FIRST_TAG = re.compile(rf"\A{_TAG}")
_LAST_TAG = re.compile(rf"(?<=\s){_TAG}\s*+\Z")


class Cut(NamedTuple):
    """SQL, cut at its literals."""

    #: The text before each literal, and after the last.
    code: tuple[str, ...]
    #: For each literal, the pattern of its mark.
    kinds: tuple[str, ...]
    literals: tuple[str, ...]
    #: The numbers of those that are the whole list of an IN.
    lists: tuple[int, ...] = ()

    def mark(self, number: int) -> str:
        return self.kinds[number].format(number)

    def template(self, free: Collection[int]) -> "Template":
        pieces, literals = [self.code[0]], {}
        for number, literal in enumerate(self.literals):
            if number in free:
                mark = self.mark(number)
                literals[mark] = literal
                literal = mark
            pieces += literal, self.code[number + 1]
        return Template("".join(pieces), literals)


class Template(NamedTuple):
    text: str
    #: By each mark in the text, what one row has in its place.
    literals: Mapping[str, str] = {}

    def filled(self, part: str) -> str:
        """A part of the text, as the row has it."""
        for mark, literal in self.literals.items():
            part = part.replace(mark, literal)
        return part


def cut(sql: str) -> Cut | None:
    """None if the SQL must be read as it is."""
    is_plain = sql.isascii() or is_normalized("NFC", sql)
    if len(sql) > MAX_LENGTH or not is_plain or MARK.search(sql) or has_unknown(sql):
        return None
    code, kinds, literals, lists = list[str](), list[str](), list[str](), list[int]()
    for before, listed, single in _PIECE.findall(sql):
        code.append(before)
        if not (listed or single):
            break
        if listed:
            lists.append(len(literals))
        literals.append(listed or single)
        kinds.append(_kind(single) if single else TEXT if listed[0] == "'" else _kind("0"))
    if len(literals) > MAX_LITERALS:
        return None
    if "--" in sql or "/*" in sql:
        code[0] = _FIRST_TAG.sub("", code[0], count=1)
        code[-1] = _without_last_tag(code[-1])
    return Cut(tuple(code), tuple(kinds), tuple(literals), tuple(lists))


def _without_last_tag(code: str) -> str:
    """Only outside quotes is it a comment for certain."""
    opening = re.search(r"--|/\*|['\"`$#\[]", code)
    return code[: opening.start()] if opening and _LAST_TAG.match(code, opening.start()) else code


def _kind(literal: str) -> str:
    """sqlglot builds other trees for a time with a zone, or for a string of digits."""
    if literal[0] != "'":
        return "7{:03}0817.5" if "." in literal else "7{:03}0817"
    if date := _DATE.fullmatch(literal):
        return "'7{:03}-08-17" + date[1].translate(_ONES)
    return "'7{:03}0817'" if literal[1:-1].isdecimal() else TEXT
