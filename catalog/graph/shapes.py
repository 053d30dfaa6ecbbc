"""The shapes of answers. The OpenAPI document is made from these."""

from datetime import datetime
from enum import StrEnum
from typing import Literal, NotRequired, TypedDict

from catalog.facts import DatasetKind, FlowType, Origin, ProcessType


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


class Column(Field):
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
    state: str
    received_at: datetime
    subject: str
    sender: str | None
    attempts: int
    reason: str | None


class InboxEventDetail(InboxEvent):
    body: str


class RunSummary(TypedDict):
    id: str
    state: str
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


class ParentRun(TypedDict):
    id: str
    process: Ref


class Run(RunSummary):
    run_id: str
    process: Ref
    action: str | None
    parent: ParentRun | None
    compute: str | None
    path: str | None
    engine: str | None
    error: str | None
    stack_trace: str | None
    sql: str | None
    tags: list[Tag]


class RunDetail(Run):
    inputs: list[DatasetSummary]
    outputs: list[DatasetSummary]


class SearchHit(Ref):
    kind: str
    label: str
    column: str | None
    context: str


class Placed(TypedDict):
    direction: Direction | None
    distance: int


class Node(Placed):
    """A dataset's summary with its counts, a process's summary, or a `restricted` dataset."""

    id: str
    kind: str
    name: NotRequired[str]
    label: NotRequired[str]
    source: NotRequired[Ref]
    catalog: NotRequired[Ref]
    schema: NotRequired[Ref]
    format: NotRequired[str | None]
    dropped: NotRequired[bool]
    reference: NotRequired[bool]
    can_modify: NotRequired[bool]
    column_count: NotRequired[int]
    upstream_count: NotRequired[int]
    downstream_count: NotRequired[int]
    folded_upstream: NotRequired[int]
    folded_downstream: NotRequired[int]
    type: NotRequired[ProcessType]
    workspace: NotRequired[Ref]
    parent: NotRequired[Ref | None]
    latest_run: NotRequired[RunSummary | None]


class Edge(TypedDict):
    """`process` used `source` to write `target`."""

    id: str
    source: str | None
    target: str | None
    process: str | None
    origin: Origin
    stale: bool


class Graph(TypedDict):
    anchor: str
    nodes: list[Node]
    edges: list[Edge]
    hidden: int
    truncated: bool
    gaps: list[Gap]


class Neighbour(TypedDict):
    node: Node
    edges: list[Edge]
    processes: list[Node]


class FlowEnd(TypedDict):
    dataset: str
    column: str | None


class Flow(TypedDict):
    """A column flow or, with no target column, a row influence."""

    source: FlowEnd
    target: FlowEnd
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


class EdgeDetail(TypedDict):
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
    gaps: list[Gap]


class ImpactRow(Ref):
    label: str
    kind: str
    namespace: str
    column: str | None
    direction: Direction
    distance: int
    dropped: bool


class Impact(TypedDict):
    results: list[ImpactRow]
    count: int
    totals: dict[Direction, int]
    hidden: int
    truncated: bool
    gaps: list[Gap]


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
