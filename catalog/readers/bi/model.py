"""One model for all BI tools: data sources with fields, and dashboards with charts.

A line is one of the dataset's file, and 1 where that is an archive or has no lines to speak of.
"""

from dataclasses import dataclass, field
from enum import StrEnum

from catalog.facts import FlowType, Gap
from catalog.readers.repo.model import BiConnection

#: What holds it, its sort and its own name, such as `("Sales", "Data sources", "Orders")`.
#: The first may be left out. All are as the user sees them.
Name = tuple[str, ...]


class Tool(StrEnum):
    """The scheme of its source's name."""

    TABLEAU = "tableau"
    POWER_BI = "powerbi"
    LOOKER = "looker"
    SUPERSET = "superset"


class UnreadText(Gap, frozen=True):
    """A gap that may have cost the dataset one of its tables."""

    #: What may name that table. It is not stored, but its words are, so it holds no secret.
    text: str = ""


@dataclass(frozen=True)
class Table:
    """A table behind a connection, whose database and schema fill in what `parts` leave out."""

    connection: BiConnection
    parts: tuple[str, ...]
    line: int = field(default=1, compare=False)


@dataclass(frozen=True)
class File:
    """A storage URI or a local path."""

    location: str
    line: int = field(default=1, compare=False)


@dataclass(frozen=True)
class Sibling:
    """Another dataset of the same tool in the same folder."""

    name: Name
    line: int = field(default=1, compare=False)


@dataclass(frozen=True, eq=False)
class Query:
    """SQL that a connection runs: one statement or several. Any SELECT may give its rows.

    With no connection, it is one SELECT in DuckDB's dialect that stands for a step of the tool's
    own, and reads only its `inputs`. Either names them by `input_name`.
    """

    connection: BiConnection | None
    sql: str
    inputs: tuple["Relation", ...] = ()
    line: int = 1
    #: For a step: what the file says, to be shown in place of the SQL's expressions.
    #: With a connection, empty text keeps generated SQL off the pages.
    written: str | None = None
    #: Each line of `sql` is a line of the file. Otherwise all of it stands at `line`.
    spans_lines: bool = False


Relation = Table | File | Sibling | Query


def input_name(index: int) -> str:
    return f"headwater_input_{index}"


@dataclass(frozen=True)
class Use:
    """A column of a relation or, with no `relations`, another field of the same data source.

    With several, it is of the one that has it. It is a gap if their columns do not tell which.
    """

    column: str
    relations: tuple[Relation, ...] = ()
    #: FILTER and JOIN are only for influences.
    type: FlowType = FlowType.IDENTITY


@dataclass(frozen=True)
class Field:
    name: str
    #: Empty for a constant, a count of rows or typed-in data.
    uses: tuple[Use, ...] = ()
    #: In the tool's language, with fields named as the user sees them.
    formula: str | None = None
    type: str | None = None
    description: str | None = None
    line: int = 1


@dataclass(frozen=True)
class Influence:
    """A filter or a join."""

    uses: tuple[Use, ...]
    #: As the user would know it, such as the condition.
    written: str | None = None
    line: int = 1


@dataclass(frozen=True)
class DataSource:
    name: Name
    file: str
    fields: tuple[Field, ...]
    #: These have an edge even if no field uses them.
    relations: tuple[Relation, ...] = ()
    influences: tuple[Influence, ...] = ()
    #: It also has every column of this relation, whichever those are.
    all_of: Relation | None = None
    description: str | None = None
    gaps: tuple[Gap, ...] = ()
    line: int = 1


@dataclass(frozen=True)
class Chart:
    """Each use names its relation, which is usually a `Sibling`.

    A data source's field is shown as `Field(name, (Use(name, (source,)),))`, however the chart
    aggregates it. Only a calculation of the chart's own has a formula.
    """

    name: str
    fields: tuple[Field, ...] = ()
    filters: tuple[Influence, ...] = ()
    #: These have an edge even if no field uses them.
    relations: tuple[Relation, ...] = ()
    line: int = 1


@dataclass(frozen=True)
class Dashboard:
    """Also a report's page, or a sheet or chart that is on no dashboard."""

    name: Name
    file: str
    charts: tuple[Chart, ...]
    #: Those that are not one chart's.
    filters: tuple[Influence, ...] = ()
    description: str | None = None
    gaps: tuple[Gap, ...] = ()
    line: int = 1
