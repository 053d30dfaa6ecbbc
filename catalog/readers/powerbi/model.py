"""A semantic model, whichever form its files have."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from catalog.facts import Gap

#: Power BI makes one for each date column, and shows it only as that column's hierarchy.
AUTOMATIC = re.compile(r"(?:LocalDateTable|DateTableTemplate)_[\da-f-]{36}", re.IGNORECASE)
#: Power BI shows the parts of a measure's KPI as measures of these names.
KPI_PART = re.compile(r"_(.+) (?:Goal|Status|Trend)")
#: A table, and one of its columns or measures.
Place = tuple[str, str]


class Member(NamedTuple):
    """A column, a measure, a calculation item or a role's filter."""

    name: str
    line: int = 1
    #: DAX.
    expression: str | None = None
    source: str | None = None
    type: str | None = None
    description: str | None = None
    #: The DAX of a measure's format string, KPI and detail rows.
    extras: tuple[str, ...] = ()


class Partition(NamedTuple):
    #: `m`, `calculated`, `entity`, `query` or another of the format's words.
    kind: str
    text: str
    line: int
    #: The text's lines are the file's, from `line` on.
    spans_lines: bool = False
    #: The data source of a query, or the expression that holds an entity.
    source: str = ""
    schema: str = ""


class Relationship(NamedTuple):
    many: Place
    one: Place
    is_active: bool
    filters_both_ways: bool


@dataclass
class ModelTable:
    name: str
    file: str = ""
    line: int = 1
    description: str | None = None
    columns: list[Member] = field(default_factory=list)
    measures: list[Member] = field(default_factory=list)
    partitions: list[Partition] = field(default_factory=list)
    calculation_items: list[Member] = field(default_factory=list)
    role_filters: list[Member] = field(default_factory=list)
    #: The column of each hierarchy and level, by their lower-case names.
    levels: dict[tuple[str, str], str] = field(default_factory=dict)

    @cached_property
    def _members(self) -> dict[str, Member]:
        return {x.name.lower(): x for x in (*self.measures, *self.columns)}

    def member(self, name: str) -> Member | None:
        return self._members.get(name.lower())


@dataclass
class Model:
    name: str
    #: By lower-case name, and without the automatic date tables.
    tables: dict[str, ModelTable] = field(default_factory=dict)
    relationships: list[Relationship] = field(default_factory=list)
    #: The M of parameters, and of queries that are not loaded.
    expressions: dict[str, str] = field(default_factory=dict)
    data_sources: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    #: DAX, by upper-case name.
    functions: dict[str, str] = field(default_factory=dict)
    #: They bear on every table.
    gaps: tuple[Gap, ...] = ()
    #: Its files are not in the folder, so it is taken to have whatever is asked of it.
    is_outside: bool = False

    @cached_property
    def _measures(self) -> dict[str, str]:
        return {x.name.lower(): own.name for own in self.tables.values() for x in own.measures}

    def table(self, name: str) -> ModelTable | None:
        if self.is_outside and name and not self.is_automatic(name):
            return self.tables.setdefault(name.lower(), ModelTable(name))
        return self.tables.get(name.lower())

    def measure(self, name: str) -> str | None:
        """The table that has it."""
        return self._measures.get(name.lower())

    def having(self, name: str) -> list[str]:
        return [x.name for x in self.tables.values() if x.member(name)]

    def locate(self, table: str, name: str) -> Place | None:
        """As the model spells them. A measure is found also after it has moved to another table.

        None if there is no such table. The table may lack the name.
        """
        found = self.table(table)
        if (kpi := KPI_PART.fullmatch(name)) and self.measure(kpi[1]) and not self.measure(name):
            name = kpi[1]
        if not (found and found.member(name)) and (home := self.measure(name)):
            found = self.table(home)
        member = found.member(name) if found else None
        return (found.name, member.name if member else name) if found else None

    def is_automatic(self, table: str) -> bool:
        return AUTOMATIC.fullmatch(table) is not None

    def dated_by(self, table: str) -> Place | None:
        """The column for which an automatic date table was made."""
        if not self.is_automatic(table):
            return None
        return next((x.many for x in self.relationships if x.one[0].lower() == table.lower()), None)
