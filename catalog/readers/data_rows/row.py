"""Reads one row of a VALUES list, and masks its constants."""

import re
from collections.abc import Callable
from typing import NamedTuple

from catalog.readers.data_rows.lines import line_breaks

MASK = "***"
NUMBER = r"(?:0x[0-9a-f]++|(?:\d++(?:\.\d*+)?|\.\d++)(?:e[+-]?\d++)?)"
COMMENT = r"--[^\r\n]*+|/\*.*?(?:\*/|\Z)"
FLAGS = re.IGNORECASE | re.DOTALL
#: They look like columns, and read none.
_NO_COLUMNS = re.compile(
    r"null|true|false|default|as|at|time|zone|array|interval|collate|escape|infinity|nan|inf"
    r"|sysdate|systimestamp|current_\w+|localtime(?:stamp)?|.+\.nextval"
    r"|(?:year|month|day|hour|minute|second)s?",
    re.IGNORECASE,
)


def quoted(mark: str, *, has_escapes: bool) -> str:
    """A letter right after the closing quote shows that the quotes were paired wrongly."""
    inside = rf"[^{mark}\\]++|\\." if has_escapes else rf"[^{mark}]++"
    return rf"{mark}(?:{inside}|{mark}{mark})*+{mark}(?!\w)"


def _tokens(*, has_escapes: bool) -> re.Pattern[str]:
    single, double = (quoted(mark, has_escapes=has_escapes) for mark in "'\"")
    return re.compile(
        rf"(?P<space>\s++|{COMMENT})|(?P<comma>,)|(?P<open>[(\[{{])|(?P<close>[)\]}}])"
        r"|(?P<bits>[xb]'[0-9a-f]*+')"
        r"|(?P<text>n?q'(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|!.*?!|.*+)(?:'|\Z)"
        r"|\$(?P<tag>[a-z_]\w*+|)\$.*?(?:\$(?P=tag)\$|\Z)"
        rf"|e{quoted(chr(39), has_escapes=True)}|(?:[nrb]|u&|_\w++ ?)?{single})"
        rf"|(?P<double>{double})|(?P<number>(?:\$(?=\d++\.\d))?{NUMBER}(?:bd|[lsydfm])?(?!\w))"
        r"|(?P<type>(?:::\s*+|as\s++|using\s++|next\s++value\s++for\s++)[\w.\[\]\"]++"
        r"(?:\s++(?:varying|precision|with(?:out)?\s++time\s++zone))?(?:\s*+\([\w, ]*+\))?"
        r"|(?:n?(?:var)?char|decimal|numeric)\s*+\((?:\d++, ?\d++|max)\)"
        # The type that T-SQL converts to or calls a method of, and the key of a struct.
        r"|(?<=convert\()(?:(?:small)?date\w*+|time|\w*int|bit|float|\w*money|uniqueidentifier|xml)"
        r"(?=\s*+,\s*+(?:n?'|-?\d))|(?:geography|geometry|hierarchyid)::|[a-z_]\w*+:\s*+(?=['\d]))"
        r"|(?P<query>(?:select|with)\b)|(?P<call>[a-z_][\w.$]*+(?=\s*+[('<]))"
        r"|(?P<name>[@:$#&%]*+\w[\w.$]*+|`[^`]*+`|\?)|(?P<bad>[;'\"]|\Z)|.",
        FLAGS,
    )


_TOKENS = {x: _tokens(has_escapes=x) for x in (False, True)}
_MASKS = {"text": f"'{MASK}'", "double": f'"{MASK}"', "number": "0", "bits": "x'00'"}


class Row(NamedTuple):
    #: After its closing bracket or, if it cannot be read, where that showed.
    end: int
    masked: str | None = None
    #: How many of its values are constants, read a column or variable, and hold a query.
    constants: int = 0
    names: int = 0
    queries: int = 0


def read_row(sql: str, start: int, is_name: Callable[[str], bool], *, has_escapes: bool) -> Row:
    """`start` is at its opening bracket. `is_name` says so of a word in double quotes."""
    values, masked, kinds = list[str](), list[str](), set[str | None]()
    constants = names = queries = depth = 0
    begun = start + 1
    for token in _TOKENS[has_escapes].finditer(sql, begun):
        kind, text = token.lastgroup, token[0]
        if kind == "bad":
            break
        if kind in ("comma", "close") and not depth:
            reads = not kinds.isdisjoint(("name", "query"))
            values += sql[begun : token.start()] if reads else "".join(masked), text
            queries += "query" in kinds
            names += reads and "query" not in kinds
            constants += not reads and not kinds.isdisjoint(_MASKS)
            if kind == "close":
                return Row(token.end(), "".join(["(", *values]), constants, names, queries)
            begun, masked, kinds = token.end(), [], set()
            continue
        depth += (kind == "open") - (kind == "close")
        if kind == "double" and (
            is_name(text) or "." in (sql[token.start() - 1], sql[token.end() : token.end() + 1])
        ):
            kind = "name"
        elif kind == "name" and _NO_COLUMNS.fullmatch(text):
            kind = None
        kinds.add(kind)
        if kind == "number" and "." in text:
            masked.append("0.0")
        else:
            masked.append(_MASKS[kind] + line_breaks(text) if kind in _MASKS else text)
    return Row(token.end())
