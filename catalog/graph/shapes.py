"""The shapes of answers. The OpenAPI document is made from these."""

from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta

from catalog.facts import DatasetKind, FlowType, Origin, ProcessType

EventState = Literal["pending", "failed", "done"]
RunStateName = Literal["running", "succeeded", "aborted", "failed"]
#: Each `DatasetKind` is spelled out, because msgspec refuses a union of an enum and a Literal.
ImpactKind = Literal["table", "view", "volume", "stream", "dashboard", "process"]
SearchKind = Literal[ImpactKind, "column", "schema", "catalog"]


class Direction(StrEnum):
    UPSTREAM = "upstream"
    DOWNSTREAM = "downstream"


class Ref(TypedDict):
    id: str
    name: str


class Gap(TypedDict):
    """Something that an answer is known to lack."""

    kind: str
    message: str
    line: int | None


class Completeness(TypedDict):
    """`complete` is false if anything that bears on the answer was hidden, cut off, skipped or not
    understood, and `gaps` then says what. Only a complete answer that is empty means "none".
    """

    complete: bool
    gaps: list[Gap]


class Container(Ref):
    source: Ref
    dataset_count: int


class Catalog(Container):
    external: bool


class Schema(Container):
    catalog: Ref


class Workspace(Ref):
    process_count: int


class DatasetSummary(Ref):
    kind: DatasetKind
    label: str
    source: Ref
    catalog: Ref
    schema: Ref
    format: str | None
    dropped: bool
    #: It is a placeholder for an object of another system, until its connection is assigned.
    reference: bool


class Field(TypedDict):
    name: str
    type: str | None


class _OfBiTool(TypedDict, total=False):
    #: Of a field, in its tool's language. Left out if it reads what the caller may not see.
    formula: str
    #: Of a dashboard's column: those that show it.
    charts: list[str]


class Column(Field, _OfBiTool):
    description: str | None
    fields: list[Field]


class Tag(TypedDict):
    key: str
    value: str
    column: str | None


class Identifier(TypedDict):
    namespace: str
    name: str


class Alias(TypedDict):
    id: str
    first: Identifier
    second: Identifier


class InboxEvent(TypedDict):
    id: int
    state: EventState
    received_at: datetime
    subject: str
    sender: str | None
    attempts: int
    reason: str | None


class InboxEventDetail(InboxEvent):
    body: str


class RunSummary(TypedDict):
    id: str
    state: RunStateName
    started_at: datetime
    ended_at: datetime | None
    duration_seconds: float | None


class ProcessSummary(Ref):
    kind: Literal["process"]
    type: ProcessType
    label: str
    workspace: Ref
    parent: Ref | None
    latest_run: RunSummary | None


class Dataset(DatasetSummary):
    description: str | None
    updated_at: datetime | None
    last_read_at: datetime | None
    owners: list[str]
    tags: list[Tag]
    properties: dict[str, str]
    other_names: list[Identifier]
    columns: list[Column]
    written_by: list[ProcessSummary]
    can_modify: bool


class Process(ProcessSummary):
    description: str | None
    description_version: str
    integration: str | None
    job_type: str | None
    processing_type: str | None
    owners: list[str]
    tags: list[Tag]
    sql: str | None
    task_count: int
    parent_run: RunSummary | None
    compute: str | None
    path: str | None
    error: str | None
    can_modify: bool
    #: Its latest run was reported under a generated name, which was folded into this one.
    is_folded: bool


class ParentRun(TypedDict):
    id: str
    process: Ref


class Run(RunSummary):
    run_id: str
    process: Ref
    #: The name of its job in its events, if that was folded into the name of the process.
    reported_name: str | None
    action: str | None
    parent: ParentRun | None
    compute: str | None
    path: str | None
    engine: str | None
    error: str | None
    stack_trace: str | None
    sql: str | None
    tags: list[Tag]


class RunDetail(Run, Completeness):
    inputs: list[DatasetSummary]
    outputs: list[DatasetSummary]
    #: The first 20 of its steps that failed and that no retry made good, earliest first.
    failed_steps: list[Run]
    failed_step_count: int


class SearchHit(Ref):
    """For a column, `id` is its dataset's. `context` says where it lives."""

    kind: SearchKind
    label: str
    column: str | None
    context: str
    #: Of a dataset, schema or catalog.
    source: NotRequired[str]


class Placed(TypedDict):
    direction: Direction | None
    distance: int


class DatasetNode(DatasetSummary, Placed):
    """`upstream_count` and `downstream_count` count all adjacent datasets, in this answer or not.

    `folded_upstream` and `folded_downstream` count those that `fan_out` or `limit` left out.
    """

    can_modify: bool
    column_count: int
    upstream_count: int
    downstream_count: int
    folded_upstream: int
    folded_downstream: int


class ProcessNode(ProcessSummary, Placed):
    pass


class RestrictedNode(Placed):
    """A dataset that the caller may not see."""

    id: str
    kind: Literal["restricted"]


NODE_SHAPES = (DatasetNode, ProcessNode, RestrictedNode)
if TYPE_CHECKING:
    GraphNode = DatasetNode | ProcessNode | RestrictedNode
else:
    # msgspec refuses a union of TypedDicts, so api/openapi.py writes this one's schema.
    GraphNode = Annotated[Any, Meta(extra_json_schema={"$ref": "#/components/schemas/GraphNode"})]


class GraphEdge(TypedDict):
    """`process` used `source` to write `target`.

    `source` is null when no input is known, and `target` when the process only reads. `process` is
    null for a manual link, and when the caller may not see it. A `stale` edge's process has since
    succeeded without writing the target.
    """

    id: str
    source: str | None
    target: str | None
    process: str | None
    origin: Origin
    stale: bool


class Graph(Completeness):
    anchor: str
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    hidden: int
    truncated: bool


class Neighbour(TypedDict):
    node: DatasetNode
    edges: list[GraphEdge]
    processes: list[ProcessNode]


class FlowSource(TypedDict):
    dataset: str
    column: str


class FlowTarget(TypedDict):
    dataset: str
    column: str | None


class Flow(TypedDict):
    """A column flow or, with no target column, a row influence."""

    source: FlowSource
    target: FlowTarget
    type: FlowType
    expression: str | None
    line: int | None
    masking: bool
    #: It was drawn by hand, or imported from a file of links.
    manual: bool
    process: str | None


class GraphColumns(TypedDict):
    columns: dict[str, list[Column]]
    flows: list[Flow]


class TracedColumn(Placed):
    dataset: str
    column: str


class Trace(Graph):
    columns: list[TracedColumn]
    flows: list[Flow]


class ManualLink(TypedDict):
    """Between two datasets or, with both columns, between columns."""

    id: str
    source: DatasetSummary
    source_column: str | None
    target: DatasetSummary
    target_column: str | None
    note: str | None
    author: str
    created_at: datetime
    can_remove: bool


class EdgeDetail(Completeness):
    id: str
    source: DatasetSummary | None
    target: DatasetSummary | None
    process: ProcessSummary | None
    origin: Origin
    stale: bool
    since: datetime
    sql: str | None
    #: What a `manual` edge comes from: links drawn by hand, or an imported file.
    manual_links: list[ManualLink]
    file: str | None
    flows: list[Flow]
    #: How many of its ends are null because the caller may not see them.
    hidden: int


class ImpactRow(Ref):
    label: str
    kind: ImpactKind
    namespace: str
    column: str | None
    direction: Direction
    distance: int
    dropped: bool
    #: For a dashboard's column: those that show it.
    charts: NotRequired[list[str]]


class ImpactTotals(TypedDict):
    """Counted before `q` and `kind` filter the rows, and without processes."""

    upstream: int
    downstream: int


class Impact(Completeness):
    results: list[ImpactRow]
    count: int
    totals: ImpactTotals
    hidden: int
    truncated: bool


class SqlResult(TypedDict):
    recorded: bool
    process: Ref | None
    statements: int
    reads: list[DatasetSummary]
    writes: list[DatasetSummary]
    gaps: list[Gap]
    graph: Graph | None
    columns: GraphColumns


class QueryRecord(TypedDict):
    id: str
    text: str
    kind: str
    user: str | None
    at: datetime
    process: Ref | None
    reads: list[Ref]
    writes: list[Ref]
