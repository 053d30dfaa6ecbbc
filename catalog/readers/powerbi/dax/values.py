"""What is known of the value of a piece of DAX."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from catalog.facts import FlowType
from catalog.readers.flow_types import chained


class Reference(NamedTuple):
    """A column or a measure of the model."""

    table: str
    name: str
    type: FlowType = FlowType.IDENTITY


class Column(NamedTuple):
    name: str
    references: tuple[Reference, ...]
    #: The model's table, for a column that the formula does not make.
    table: str | None = None
    formula: str | None = None


@dataclass(frozen=True)
class Value:
    #: Of a table: those that decide its rows.
    references: tuple[Reference, ...] = ()
    #: None for a single value.
    columns: tuple[Column, ...] | None = None
    #: It has whole rows of the model's tables, so counting them needs no column.
    is_whole: bool = False

    @property
    def carried(self) -> tuple[Reference, ...]:
        """Where a table is used as a value or as a filter."""
        columns = () if self.is_whole else self.columns or ()
        own = (x for column in columns for x in column.references)
        return (*own, *self.references)


def through(kind: FlowType, values: Iterable[Value]) -> tuple[Reference, ...]:
    found = (x._replace(type=chained(x.type, kind)) for value in values for x in value.carried)
    return tuple(dict.fromkeys(found))


def chosen_by(values: Iterable[Value]) -> tuple[Reference, ...]:
    return through(FlowType.CONDITIONAL, values)
