"""What passes between `isolated` and its child. The child runs no SQL, so pickle is safe."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.model import Limits


class Message(Enum):
    # The child is about to read the statement of this number.
    STATEMENT = auto()
    # The child waits for the columns of this table.
    LOOK_UP = auto()
    ANSWER = auto()


@dataclass(slots=True)
class Request:
    sql: str
    dialect: str
    default_catalog: str | None
    default_schema: str | None
    schemas: dict[str, dict[str, str | None]] | None
    has_lookup: bool
    limits: Limits
    definitions: Definitions | None = None
    is_alone: bool = False
    checks: bool = False
    # Why the statements of these numbers are not to be read.
    refusals: dict[int, str] = field(default_factory=dict)


class LiteralsRequest(NamedTuple):
    """The arguments of `free_literals`, and how long it may take."""

    sql: str
    dialect: str | None
    marks: Sequence[str]
    lists: Sequence[int]
    seconds: float
