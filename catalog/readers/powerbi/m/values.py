"""What is known of an M value with no data.

Text, numbers, null, lists and records are Python's own. A gap travels with the value that it
spoils, so a step that the result does not need costs nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import File, Relation, Table
from catalog.readers.flow_types import chained
from catalog.readers.unknowns import unknown

SOME_TEXT = unknown("value")


class NotFollowedError(Exception):
    """A function's arguments have a form that is not understood."""


@dataclass(frozen=True, eq=False)
class Rows:
    """A table."""

    #: None if no column has a source, as with typed-in rows.
    relation: Relation | None = None
    #: The plain columns that steps have named.
    names: tuple[str, ...] = ()
    #: It may have other columns too.
    is_open: bool = True
    #: The columns that hold tables, records or files. The SQL does not have them.
    nested: Mapping[str, object] = field(default_factory=dict)
    #: The one table or file that it was made from.
    origin: Table | File | None = None
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True)
class Row:
    rows: Rows


class Cell(NamedTuple):
    relation: Relation
    column: str
    type: FlowType


@dataclass(frozen=True)
class Computed:
    """A value, or a list of values, that only the data would tell."""

    cells: tuple[Cell, ...] = ()
    #: Those that it depends on through no column.
    relations: tuple[Relation, ...] = ()
    gaps: tuple[Gap, ...] = ()
    #: As much of it as is known, where it is text.
    text: str = SOME_TEXT


@dataclass(frozen=True)
class Content:
    """A file, or a folder or feed that holds others."""

    location: str
    line: int
    is_folder: bool = False


@dataclass(frozen=True)
class Builtin:
    """A function or a constant of M's library."""

    name: str


@dataclass(frozen=True)
class Function:
    run: Callable[[list[object]], object]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: list[object]
    line: int
    written: Callable[[], str]
    apply: Callable[[object, list[object]], object]
    #: The columns whose fields the query reads, though no step has put a table in them.
    expanded: set[str]

    def __getitem__(self, index: int) -> object:
        return self.arguments[index] if index < len(self.arguments) else None

    def gap(self, message: str, kind: str = "unsupported") -> Gap:
        return Gap(kind, message, self.line)


def flattened(values: Iterable[object]) -> Iterator[object]:
    """Without the lists and records around them."""
    waiting, seen = list(values)[::-1], set()
    while waiting:
        value = waiting.pop()
        if not isinstance(value, list | dict):
            yield value
        elif id(value) not in seen:
            seen.add(id(value))
            waiting += reversed(value.values() if isinstance(value, dict) else value)


def computed(values: Iterable[object], kind: FlowType = FlowType.TRANSFORMATION) -> Computed:
    """A value that is made from these."""
    cells: list[Cell] = []
    relations: list[Relation] = []
    gaps: list[Gap] = []
    for value in flattened(values):
        if isinstance(value, Row):
            value = value.rows
        if isinstance(value, Rows):
            relations += [value.relation] if value.relation else []
            gaps += value.gaps
            value = computed(value.nested.values(), kind)
        if isinstance(value, Content):
            relations.append(File(value.location, value.line))
        elif isinstance(value, Computed):
            cells += (x._replace(type=chained(x.type, kind)) for x in value.cells)
            relations += value.relations
            gaps += value.gaps
    return Computed(
        tuple(dict.fromkeys(cells)), tuple(dict.fromkeys(relations)), tuple(dict.fromkeys(gaps))
    )


def text_of(value: object) -> str:
    """With a mark for each part that is not known."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, Computed):
        return value.text
    return value if isinstance(value, str) else SOME_TEXT


def name_of(value: object) -> str:
    if not isinstance(value, str):
        raise NotFollowedError
    return value


def items_of(value: object) -> list[object]:
    if not isinstance(value, list):
        raise NotFollowedError
    return value


def names_of(value: object) -> list[str]:
    """One column's name, or a list of them."""
    return [name_of(x) for x in (value if isinstance(value, list) else [value])]


def entries_of(value: object) -> list[list[object]]:
    """`{"a", f}` or `{{"a", f}, {"b", g}}`. Each has at least two items."""
    items = items_of(value)
    entries = [items] if items and not isinstance(items[0], list) else list(map(items_of, items))
    return [[*x, None, None][: max(2, len(x))] for x in entries]
