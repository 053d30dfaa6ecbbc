"""Finds the fields in a Tableau formula, and how each bears on its result."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from catalog.facts import FlowType
from catalog.readers.flow_types import chained

PART = r"\[(?:[^\]]|\]\])*+\]"
NAME = re.compile(rf"{PART}(?:\.{PART})*")
TOKEN = re.compile(
    r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"
    r"""|(?P<string>"(?:[^"]|"")*+"?|'(?:[^']|'')*+'?|#[^#\n]*#)"""
    rf"|(?P<name>{NAME.pattern})|(?P<call>\w+)\s*\(|(?P<word>\w+)|\[.*|\S",
    re.DOTALL,
)
#: It stands before the name of a table's count of rows.
ROW_COUNT = "__tableau_internal_object_id__"
AGGREGATES = re.compile(
    r"SUM|AVG|MIN|MAX|COUNTD?|MEDIAN|ATTR|STDEVP?|VARP?|PERCENTILE|CORR|COVARP?|COLLECT|TOTAL"
    r"|(?:WINDOW|RUNNING|RAWSQLAGG)_\w+"
)
CONDITIONS = {"IF", "ELSEIF", "CASE", "WHEN"}
LEVELS = {"FIXED", "INCLUDE", "EXCLUDE", "PARTITION", "ORDERBY"}
KEYWORDS = CONDITIONS | LEVELS | {"THEN", "ELSE", "END", "AND", "OR", "NOT", "IN", "ASC", "DESC"}
CONSTANTS = {"TRUE", "FALSE", "NULL"}
#: In the SQL of a RAWSQL function, any other word that is not called may be a column.
SQL_WORDS = KEYWORDS | CONSTANTS | {"DISTINCT", "IS", "LIKE", "BETWEEN", "OVER", "ORDER", "BY"}


def parts_of(name: str) -> tuple[str, ...]:
    """`[a].[b]]c]` has the parts `a` and `b]c`. A name with no brackets is one part."""
    if not NAME.fullmatch(name):
        return (name,)
    return tuple(x[1:-1].replace("]]", "]") for x in re.findall(PART, name))


def bracketed(*parts: str) -> str:
    return ".".join("[{}]".format(x.replace("]", "]]")) for x in parts)


class Mention(NamedTuple):
    parts: tuple[str, ...]
    type: FlowType
    start: int
    end: int


@dataclass
class _Level:
    """A pair of brackets, or an IF or CASE."""

    closer: str
    function: str = ""
    #: How what is being read now bears on it.
    role: FlowType = FlowType.IDENTITY
    commas: int = 0
    mentions: list[Mention] = field(default_factory=list)

    def add(self, found: Iterable[Mention]) -> None:
        self.mentions += (x._replace(type=chained(x.type, self.role)) for x in found)

    def result(self) -> Iterator[Mention]:
        kind = FlowType.TRANSFORMATION
        if self.function.startswith("RANK"):
            kind = FlowType.WINDOW
        elif self.function in ("MIN", "MAX") and self.commas:
            pass
        elif AGGREGATES.fullmatch(self.function):
            kind = FlowType.AGGREGATION
        return (x._replace(type=chained(x.type, kind)) for x in self.mentions)


def _tokens(formula: str) -> list[re.Match[str]]:
    return [x for x in TOKEN.finditer(formula) if not x["comment"]]


def mentions_in(formula: str, is_field: Callable[[str], bool] = lambda _: False) -> list[Mention]:
    """In the order of the text. A field's name needs no brackets if it is one word."""
    tokens, levels = _tokens(formula), [_Level("")]

    def close() -> None:
        inner = levels.pop()
        levels[-1].add(inner.result())

    for token in tokens:
        word, level = (token["call"] or token["word"] or "").upper(), levels[-1]
        is_bare = token["word"] and word not in KEYWORDS | CONSTANTS and not word[0].isdigit()
        if token["name"] or (is_bare and is_field(token[0])):
            level.add([Mention(parts_of(token[0]), FlowType.IDENTITY, *token.span())])
        elif word in ("IF", "CASE"):
            levels.append(_Level("END", role=FlowType.CONDITIONAL))
        elif word in CONDITIONS:
            level.role = FlowType.CONDITIONAL
        elif word in LEVELS and level.closer == "}":
            level.role = FlowType.WINDOW
        elif word in ("THEN", "ELSE") or token[0] == ":":
            level.role = FlowType.IDENTITY
        elif token[0] == "{":
            levels.append(_Level("}"))
        elif token[0] == ",":
            level.commas += 1
            level.role = FlowType.IDENTITY if level.function == "IIF" else level.role
        elif token[0].upper() == level.closer:
            close()
        if token["call"] or token[0] == "(":
            role = FlowType.CONDITIONAL if word == "IIF" else FlowType.IDENTITY
            levels.append(_Level(")", word, role))
    while levels[1:]:
        close()
    return levels[0].mentions if len(tokens) == 1 else list(levels[0].result())


def has_raw_columns(formula: str) -> bool:
    """Whether SQL that it passes to the database may name columns besides its arguments."""
    tokens = _tokens(formula) if "rawsql" in formula.lower() else []
    for call, sql in pairwise(tokens):
        if (call["call"] or "").upper().startswith("RAWSQL"):
            bare = re.sub(r"'[^']*'|(?:::|\bas\s)\s*\w+", "", sql[0][1:-1], flags=re.IGNORECASE)
            if set(re.findall(r"\b[^\W\d]\w*+(?!\s*\()", bare.upper())) - SQL_WORDS:
                return True
    return False
