"""What passes between `isolated` and its child. The child runs no SQL, so pickle is safe."""

import io
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from operator import attrgetter
from typing import Any, NamedTuple

from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.model import Column, Create, Limits, Statement, TableRef, Write


def _by_fields(kind: type) -> Callable[[Any], tuple[type, tuple[Any, ...]]]:
    values = attrgetter(*(x.name for x in fields(kind)))
    return lambda found: (kind, values(found))


#: A frozen dataclass's own way lists its fields anew for each value, which takes twice as long.
_REDUCERS: dict[type, Any] = {
    kind: _by_fields(kind) for kind in (Column, Create, Statement, TableRef, Write)
}


def pickled(message: object) -> bytes:
    pickler = pickle.Pickler(written := io.BytesIO())
    pickler.dispatch_table = _REDUCERS
    pickler.dump(message)
    return written.getvalue()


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
    #: From `isolated.listed`, as one caller often gives the same ones with each script.
    schemas: bytes | None
    has_lookup: bool
    limits: Limits
    definitions: Definitions | None = None
    is_alone: bool = False
    checks: bool = False
    #: The answer is to be `flat_answer` as JSON, which spares pickling all its flows.
    is_flat: bool = False
    # Why the statements of these numbers are not to be read.
    refusals: dict[int, str] = field(default_factory=dict)


class LiteralsRequest(NamedTuple):
    """The arguments of `free_literals`, and how long it may take."""

    sql: str
    dialect: str | None
    marks: Sequence[str]
    lists: Sequence[int]
    seconds: float
