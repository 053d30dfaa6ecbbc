"""What the SQL reader answers: frozen, picklable values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from catalog import facts
from catalog.facts import FlowType
from catalog.readers.sql.definitions import Definitions

ColumnTypes = Mapping[str, str | None]
SchemaLookup = Callable[[tuple[str, ...]], ColumnTypes | None]
Schemas = Mapping[str, ColumnTypes] | SchemaLookup


class StoredTable(dict[str, str | None]):
    """The types of a table's columns, with what else a catalog may know of it."""

    def __init__(self, columns: Iterable[facts.Column] = ()) -> None:
        listed = tuple(columns)
        super().__init__({x.name: x.type for x in listed})
        self.roles = {x.name: x.role for x in listed if x.role}
        #: The name of the table to which it passes new rows.
        self.sink: str | None = None
        #: The names of those that inherit from it, and whether each only did after the script ran.
        self.heirs: dict[str, bool] = {}


@dataclass(frozen=True, slots=True)
class Limits:
    statement_bytes: int = 10 * 1024 * 1024
    nesting_depth: int = 200
    # Only `runtime.sql_reader` can enforce this one.
    statement_seconds: float = 30.0


DEFAULT_LIMITS = Limits()
#: The schema of a path is asked for by this, and then its URI.
PATH_MARK = "path:"
#: The tables of a container are asked for by this, its kind and its name. The answer's keys are
#: their names.
CONTENTS_MARK = "contents:"
#: By this and a table's name: its columns, if it is only known from before or after the script ran.
LATER_MARK = "later:"


class RefKind(StrEnum):
    TABLE = "table"
    STAGE = "stage"
    PATH = "path"


class ObjectKind(StrEnum):
    TABLE = "table"
    VIEW = "view"
    STREAM = "stream"
    VOLUME = "volume"
    DASHBOARD = "dashboard"


@dataclass(frozen=True, slots=True)
class TableRef:
    """A dataset's name, with the defaults filled in. A path has one part: its URI."""

    parts: tuple[str, ...]
    kind: RefKind = RefKind.TABLE
    quoted: tuple[bool, ...] = field(default=(), compare=False)
    system: bool = field(default=False, compare=False)
    temporary: bool = field(default=False, compare=False)
    #: For a table of another system: the connection, then its name's parts as they are there.
    link: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ("@" if self.kind is RefKind.STAGE else "") + ".".join(self.parts)

    @property
    def uri(self) -> str | None:
        return self.parts[0] if self.kind is RefKind.PATH else None


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str | None = None
    comment: str | None = None
    #: Only a schema file gives these.
    fields: tuple[facts.Column, ...] = ()
    #: The sum of its `ColumnRole`s, in a schema that is stored or is to be.
    role: int = field(default=0, compare=False)
    #: Only a BI file gives these.
    formula: str | None = None
    charts: tuple[str, ...] = ()


class Flow(Struct, frozen=True):
    """A column flow or, with no target column, a row influence.

    Where a value passes through several expressions, `expression` and `line` are those of the
    one that gave the flow its type. `field` is the path inside a struct or JSON source column,
    and `target_fields` are the paths that it fills in the target column, if not all of that.
    """

    source: TableRef
    source_column: str
    target_column: str | None
    type: FlowType
    expression: str
    line: int
    field: str | None = None
    target_fields: tuple[str, ...] = ()
    mask: facts.Mask = facts.Mask.NONE


@dataclass(frozen=True, slots=True)
class Write:
    """One output of a statement. The source of each of its flows is among its inputs."""

    target: TableRef
    kind: ObjectKind
    inputs: tuple[TableRef, ...]
    flows: tuple[Flow, ...]
    replaces: bool
    # The columns that the statement is known to write; not always all that the target has.
    columns: tuple[Column, ...] = ()


class ContainerKind(StrEnum):
    """The word that the statement used: in MySQL and Hive a database is a schema."""

    CATALOG = "catalog"
    DATABASE = "database"
    SCHEMA = "schema"


@dataclass(frozen=True, slots=True)
class CreateContainer:
    kind: ContainerKind
    parts: tuple[str, ...]
    or_replace: bool = False
    comment: str | None = None


@dataclass(frozen=True, slots=True)
class DropContainer:
    kind: ContainerKind
    parts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Create:
    table: TableRef
    kind: ObjectKind
    # None unless all of them are known.
    columns: tuple[Column, ...] | None = None
    comment: str | None = None
    or_replace: bool = False
    if_not_exists: bool = False
    # The table behind a stream.
    backing: TableRef | None = None
    # Where an external table, stage or volume keeps its files.
    location: str | None = None
    # The name is only a job's own word for its location, as with Flink's connectors.
    is_connector: bool = False
    # The table to which it passes new rows, and those that it inherits from.
    sink: TableRef | None = None
    parents: tuple[TableRef, ...] = ()


@dataclass(frozen=True, slots=True)
class Alter:
    """A change of columns or comments. `columns` is the result, if the old ones were known."""

    table: TableRef
    columns: tuple[Column, ...] | None = None
    added: tuple[Column, ...] = ()
    dropped: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()
    # A new type or comment, under the column's new name; None leaves either as it was.
    modified: tuple[Column, ...] = ()
    comment: str | None = None


@dataclass(frozen=True, slots=True)
class Rename:
    table: TableRef
    to: TableRef


@dataclass(frozen=True, slots=True)
class Swap:
    table: TableRef
    other: TableRef


@dataclass(frozen=True, slots=True)
class Truncate:
    table: TableRef


@dataclass(frozen=True, slots=True)
class Drop:
    table: TableRef
    kind: ObjectKind


Change = CreateContainer | DropContainer | Create | Alter | Rename | Swap | Truncate | Drop


class GapKind(StrEnum):
    SYNTAX = "syntax"
    UNSUPPORTED = "unsupported"
    DYNAMIC_SQL = "dynamic_sql"
    VARIABLE = "variable"
    UNRESOLVED_STAR = "unresolved_star"
    AMBIGUOUS_COLUMN = "ambiguous_column"
    UNKNOWN_COLUMN = "unknown_column"
    # Flows were reported, and rest on what the message says.
    ASSUMPTION = "assumption"
    LIMIT = "limit"
    INTERNAL = "internal"


@dataclass(frozen=True, slots=True)
class Gap:
    kind: GapKind
    message: str
    line: int = 1
    column: int = 1


class StatementKind(StrEnum):
    SELECT = "select"
    INSERT = "insert"
    UPDATE = "update"
    DELETE = "delete"
    MERGE = "merge"
    COPY = "copy"
    CREATE = "create"
    ALTER = "alter"
    TRUNCATE = "truncate"
    DROP = "drop"
    USE = "use"
    OTHER = "other"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Statement:
    line: int
    text: str
    kind: StatementKind
    reads: tuple[TableRef, ...] = ()
    writes: tuple[Write, ...] = ()
    changes: tuple[Change, ...] = ()
    # The flows into the result of a bare SELECT, and the columns of it that are known.
    result: tuple[Flow, ...] = ()
    result_columns: tuple[Column, ...] = ()
    gaps: tuple[Gap, ...] = ()
    # The procedure, function, trigger or task in whose body the statement stands.
    routine: str | None = None
    # It is part of another, such as the string of an EXECUTE, and is not counted apart.
    is_inner: bool = False
    # The temporary tables that it writes, and then those that it changes, with the change.
    # `writes` and `changes` leave out the ones that are read later.
    temporaries: tuple[tuple[TableRef, Change | None], ...] = ()
    # What pages show, if `text` only stands for a BI dataset.
    listing: str | None = None

    @property
    def shown(self) -> str:
        return self.text if self.listing is None else self.listing


class Named(NamedTuple):
    """A table's column that a statement spells out, and does not only take through `*`."""

    table: TableRef
    column: str
    line: int
    is_written: bool = False


class Fault(NamedTuple):
    """What a database would refuse, if the columns that the reader was given are all there are."""

    message: str
    line: int
    #: The column that it cannot find.
    column: str | None = None


class Term(NamedTuple):
    """An operation on earlier terms, by their numbers. With a `table`, it is a column of that."""

    label: str
    parts: tuple[int, ...] = ()
    is_ordered: bool = True
    table: TableRef | None = None


class Outline(NamedTuple):
    """How a statement computes a table or, with no target, its result: in numbers of terms."""

    target: TableRef | None
    columns: tuple[tuple[str, int], ...]
    rows: frozenset[int]
    has_star: bool


class Checked(NamedTuple):
    statement: Statement
    named: tuple[Named, ...]
    faults: tuple[Fault, ...]
    outlines: tuple[Outline, ...]
    #: The tables that its indexes and foreign keys name.
    keyed: tuple[TableRef, ...]
    #: It fills a table by position, with no list of columns.
    is_positional: bool


@dataclass(frozen=True, slots=True)
class ScriptLineage:
    statements: tuple[Statement, ...]
    # Tables whose columns would have made the answer fuller or surer.
    missing_schemas: tuple[TableRef, ...] = ()
    definitions: Definitions = field(default_factory=Definitions)
    # Only with `checks`: the statements of every variant, and the terms of their outlines.
    checked: tuple[Checked, ...] = ()
    terms: tuple[Term, ...] = ()

    @property
    def gaps(self) -> tuple[Gap, ...]:
        return tuple(gap for statement in self.statements for gap in statement.gaps)
