"""Finds the lines over which an expression of SQL runs, given the line that a flow names.

It reads templates as they were written, which no SQL parser takes, so it only follows brackets,
commas and the words that begin clauses.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

#: An extent that is longer has more likely lost a bracket than held one expression.
MAX_LINES = 150
TOKEN = re.compile(
    r"""(?P<skipped>--[^\n]*|/\*.*?\*/|\{\#.*?\#\}|\{%.*?%\})
    |(?P<value>\{\{.*?\}\}|'(?:[^'\\\n]|\\.)*'|\bis\s+(?:not\s+)?distinct\s+from\b)
    |(?P<clause>\b(?:select(?:\s+distinct\b)?|from|where|having|qualify|(?:group|order)\s+by|limit
        |(?:(?:left|right|full|inner|cross|outer|natural)\s+)*join|on|union|intersect|set|values
        |except(?=\s+(?:select|all|distinct)\b)|when\s+(?:not\s+)?matched|window(?=\s+\w+\s+as\b))\b)
    |(?P<sign>[][(),;])
    |\.?\w+|\*""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
WORD = re.compile(r"\w+|\*")


def words_of(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


@dataclass(eq=False)
class Extent:
    """An item of a select list, or a clause. Lines count from 1."""

    first: int
    last: int
    #: In lower case, without those of its subqueries.
    words: set[str] = field(default_factory=set)


@dataclass
class _Brackets:
    is_query: bool
    extent: Extent | None = None


class Extents:
    def __init__(self, text: str, first_line: int = 1) -> None:
        self._at: dict[int, dict[Extent, None]] = defaultdict(dict)
        stack, line, read = [_Brackets(is_query=True)], first_line, 0
        for token in TOKEN.finditer(text):
            line += text.count("\n", read, token.start())
            read, kind, written = token.start(), token.lastgroup, token[0]
            if kind == "skipped":
                continue
            if kind == "clause" and written.lower().startswith("select"):
                stack[-1].is_query = True
            if written == ";":
                stack = [_Brackets(is_query=True)]
            elif stack[-1].is_query and (kind == "clause" or written == ","):
                stack[-1].extent = None
            else:
                if written in (")", "]") and len(stack) > 1:
                    stack.pop()
                self._add(stack, written, line)
                if written in ("(", "["):
                    stack.append(_Brackets(is_query=False, extent=stack[-1].extent))

    def _add(self, stack: list[_Brackets], written: str, line: int) -> None:
        extent = stack[-1].extent = stack[-1].extent or Extent(line, line)
        extent.last = line + written.count("\n")
        extent.words |= words_of(written)
        for number in range(line, extent.last + 1):
            self._at[number][extent] = None

    def around(self, line: int, words: set[str]) -> Extent | None:
        """Of the extents on this line, the one that has the most of these words."""
        found = max(
            self._at.get(line, ()),
            key=lambda x: (len(x.words & words), x.first - x.last),
            default=None,
        )
        is_long = found and found.last - found.first >= MAX_LINES
        return Extent(line, line, found.words) if found and is_long else found
