"""Facts: the frozen values that readers produce, independent of storage.

Types that take `D` name datasets by `DatasetName` when read, and by row number when stored. Stored
facts are arrays, so a new field goes last and has a default.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from enum import IntEnum, IntFlag, StrEnum
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

D = TypeVar("D")
E = TypeVar("E")

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def to_moment(time: datetime) -> int:
    """Microseconds since 1970, the unit of event time. A time with no offset is in UTC."""
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - EPOCH) // MICROSECOND


def to_time(moment: int) -> datetime:
    return EPOCH + moment * MICROSECOND


class BadInputError(ValueError):
    """Input that is refused. The message names the cause and the place."""


class OverLimitError(BadInputError):
    """The message names the setting and its value."""


class LimitError(OverLimitError):
    def __init__(self, what: str, setting: str, value: int) -> None:
        super().__init__(f"{what} is over the limit HEADWATER_{setting} = {value}.")


def parse_moment(text: str, place: str) -> int:
    """An ISO 8601 time, or the start of a date."""
    spelled = text.strip().upper()
    if " " in spelled:
        # In a query string, the plus of an offset arrives as a space.
        spelled = re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", spelled)
    if spelled.endswith("]"):
        # Java names the zone after the offset.
        spelled = re.sub(r"(?<=[Z\d])\[[\w/+:-]+\]$", "", spelled)
    try:
        time = datetime.fromisoformat(spelled)
        if 1 < time.year < 9999:
            return to_moment(time)
    except ValueError:
        pass
    raise BadInputError(
        f"Expected an ISO 8601 time of the years 2 to 9998, got {text[:60]!r} - at {place}"
    )


class FlowType(StrEnum):
    """How a source column affects a target column or, for the last four, the target's rows."""

    IDENTITY = "IDENTITY"
    TRANSFORMATION = "TRANSFORMATION"
    AGGREGATION = "AGGREGATION"
    CONDITIONAL = "CONDITIONAL"
    WINDOW = "WINDOW"
    FILTER = "FILTER"
    JOIN = "JOIN"
    GROUP_BY = "GROUP_BY"
    SORT = "SORT"


ROW_INFLUENCES = frozenset({FlowType.FILTER, FlowType.JOIN, FlowType.GROUP_BY, FlowType.SORT})


class Origin(StrEnum):
    EVENT = "event"
    SQL = "sql"
    DBT = "dbt"
    MANUAL = "manual"
    PIPELINE = "pipeline"


class DatasetKind(StrEnum):
    TABLE = "table"
    VIEW = "view"
    VOLUME = "volume"
    STREAM = "stream"
    DASHBOARD = "dashboard"


class ProcessType(StrEnum):
    JOB = "job"
    TASK = "task"
    NOTEBOOK = "notebook"
    QUERY = "query"
    PIPELINE = "pipeline"
    DEFINITION = "definition"


class RunState(IntEnum):
    """In rank order: of two states reported for one run, the higher wins."""

    RUNNING = 0
    SUCCEEDED = 1
    ABORTED = 2
    FAILED = 3


class WriteMode(IntEnum):
    """In rank order. With inputs, CREATE counts as a whole-table write, and ALTER as a write."""

    ALTER = 0
    APPEND = 1
    CREATE = 2
    REPLACE = 3


class ChangeKind(StrEnum):
    DECLARE = "declare"
    #: Declared anew, in place of the table that had the name.
    REPLACE = "replace"
    DROP = "drop"
    RENAME = "rename"
    SWAP = "swap"
    #: Its drop is taken back, so it has the lineage that it had.
    RESTORE = "restore"


class TraitKey(StrEnum):
    SCHEMA = "schema"
    KIND = "kind"
    STORAGE = "storage"
    CATALOG = "catalog"
    HIERARCHY = "hierarchy"
    DESCRIPTION = "description"
    OWNERS = "owners"
    TAGS = "tags"
    #: The table whose changes a stream gives.
    BACKING = "backing"
    #: The tables that it shares its rows with, as `Ties`.
    TIES = "ties"
    #: The folder that a volume covers, as a `DatasetName`.
    LOCATION = "location"
    #: Of its names, the `DatasetName` to show.
    NAME = "name"
    #: As reported, a list of `Assertion`. In force, those that have failed and not passed since.
    ASSERTIONS = "assertions"
    #: The moment at which the last file or pipeline that named it was withdrawn.
    WITHDRAWN = "withdrawn"


class Value(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    pass


class DatasetName(Value, frozen=True, order=True):
    """An identifier in its normal form. A path's name starts with a slash."""

    namespace: str
    name: str

    @property
    def is_path(self) -> bool:
        return self.name.startswith("/")


class ProcessName(Value, frozen=True, order=True):
    workspace: str
    name: str


class ColumnRole(IntFlag):
    """How a column differs from the others in SQL that does not name it."""

    #: An INSERT by position passes over it.
    SKIPPED = 1
    #: `*` leaves it out.
    HIDDEN = 2
    #: It is a partition key that stays behind the columns that are added later.
    LAST = 4
    #: The table computes it, whatever it is given.
    COMPUTED = 8


class Column(Value, frozen=True):
    name: str
    type: str | None = None
    description: str | None = None
    fields: tuple["Column", ...] = ()
    #: Its schema may lack other columns, so a `*` must not be expanded to it.
    is_partial: bool = False
    #: The sum of its `ColumnRole`s.
    role: int = 0
    #: Of a BI tool's field, in that tool's language.
    formula: str | None = None
    #: Of a dashboard's column: those that show it.
    charts: tuple[str, ...] = ()


class Ties(Value, frozen=True):
    #: The table to which it passes the rows that are inserted.
    sink: DatasetName | None = None
    #: The tables that it inherits from, and whose queries show its rows.
    parents: tuple[DatasetName, ...] = ()


class Assertion(Value, frozen=True):
    """The result of one data-quality check. The first three fields identify the check."""

    name: str
    column: str | None
    suite: str
    passed: bool
    is_warning: bool = False
    #: Set once it is in force. A report holds nothing that varies from run to run.
    failed_at: int = 0


class Gap(Value, frozen=True):
    kind: str
    message: str
    line: int | None = None


class Mask(IntEnum):
    """How far a column's values are hidden on their way to another. Weakest first."""

    NONE = 0
    AGGREGATED = 1
    #: A producer says that it masks them.
    MASKED = 2
    HASHED = 3


class Flow(Value, frozen=True):
    """A column flow or, with no target column, a row influence."""

    source_column: str
    target_column: str | None
    type: FlowType
    expression: str | None = None
    line: int | None = None
    masking: bool = False
    #: The paths that it reads and fills inside the two columns, in lower case. Empty means all.
    source_fields: tuple[str, ...] = ()
    target_fields: tuple[str, ...] = ()
    #: The weakest of all its ways, of which `expression` shows one. None if it was not traced.
    mask: Mask | None = None

    def order(self) -> tuple[object, ...]:
        target, expression = self.target_column or "", self.expression or ""
        fields = self.source_fields, self.target_fields
        return (
            target,
            self.source_column,
            self.type,
            expression,
            self.line or 0,
            self.masking,
            fields,
            self.mask or 0,
        )


class Feed(Value, Generic[D], frozen=True):
    """One input of an output, with what is known of its columns."""

    source: D
    flows: tuple[Flow, ...] = ()


class Output(Value, Generic[D], frozen=True):
    dataset: D
    mode: WriteMode = WriteMode.APPEND
    feeds: tuple[Feed[D], ...] = ()
    #: The feeds are all of its inputs; otherwise the run's inputs count too.
    exact: bool = False
    #: Column lineage was reported, so earlier flows that are left out have ended.
    has_columns: bool = False
    gaps: tuple[Gap, ...] = ()
    sql: str | None = None
    #: The feeds are a producer's rough reading of the run's SQL, used if Headwater finds none.
    is_rough: bool = False
    #: It replaced some rows, and perhaps all. That counts as an append, but shows that it exists.
    overwrites: bool = False


class Change(Value, Generic[D], frozen=True):
    """A change to the catalog. In a rename, `dataset` is the old name and `other` the new."""

    kind: ChangeKind
    dataset: D
    other: D | None = None


class Report(Value, Generic[D], frozen=True):
    """The lineage in one event or import, with nothing that varies from run to run."""

    origin: Origin
    inputs: tuple[D, ...] = ()
    outputs: tuple[Output[D], ...] = ()
    changes: tuple[Change[D], ...] = ()
    #: Inputs feed only the outputs that name them.
    exact: bool = False
    #: The run may never end, so its lineage counts while it runs.
    streaming: bool = False
    #: Earlier events of the run no longer count.
    snapshot: bool = False
    #: A file or project: its changes come before its writes, and outputs that it omits are gone.
    whole_file: bool = False
    #: Its job's name was folded, so the process's other runs may be those of other jobs.
    folded: bool = False
    #: Of a file. Each output replaces its own lineage or, with no feeds, ends it. Others stay.
    part: bool = False


def renamed(report: Report[D], to: Callable[[D], E]) -> Report[E]:
    """The report with each dataset named another way, such as by its row."""
    same: Report[Any] = report
    outputs = tuple(
        replace(x, dataset=to(x.dataset), feeds=tuple(Feed(to(y.source), y.flows) for y in x.feeds))
        for x in same.outputs
    )
    changes = tuple(
        Change(x.kind, to(x.dataset), None if x.other is None else to(x.other))
        for x in report.changes
    )
    return replace(same, inputs=tuple(map(to, report.inputs)), outputs=outputs, changes=changes)


class Trait(Value, frozen=True):
    """One property of a dataset, as JSON; None removes it."""

    dataset: DatasetName
    key: TraitKey
    value: bytes | None
    #: Stated by a writer or an owner, rather than seen by a reader.
    declared: bool = True


class Process(Struct, frozen=True):
    name: ProcessName
    #: Values by key, where None removes one. The newest report of each key wins.
    traits: dict[str, Any] = {}
    #: The parent, then the root if that is another job.
    ancestors: tuple[ProcessName, ...] = ()


class Run(Struct, frozen=True):
    key: str
    state: RunState
    parent_key: str | None = None
    #: Its lineage adds up with that of the other runs of this process under the same parent.
    shares_parent: bool = False
    #: The name of the step, when this run is one step inside its process's own run.
    action: str | None = None
    details: dict[str, Any] = {}
    #: The process that has the run until one of its events names a better one.
    stand_in: str | None = None


class Observation(Struct, frozen=True):
    """One event or import. With no run, it counts as a success."""

    moment: int
    process: Process
    report: Report[DatasetName]
    run: Run | None = None
    traits: tuple[Trait, ...] = ()
    aliases: tuple[tuple[DatasetName, DatasetName], ...] = ()
    sql: str | None = None
    dialect: str | None = None
    #: The rows of the user and the token that sent it, and of the script that it was read from.
    sender: tuple[int | None, int | None] = (None, None)
    script: int | None = None
    #: What was left out of the event, for its sender to see.
    notes: tuple[str, ...] = ()
