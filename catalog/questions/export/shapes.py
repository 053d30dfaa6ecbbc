"""What an exported file holds. `frontend/src/export/snapshot.ts` reads it, and must match.

It is no public format: a file carries the code that reads it.
"""

from datetime import datetime
from typing import Any

from msgspec import Struct

from catalog.facts import FlowType, Origin
from catalog.graph.shapes import Direction, Gap, ManualLink
from catalog.questions.labels import DatasetLabels
from catalog.questions.overview.shapes import OverviewGraph
from catalog.readers.source_labels import SourceLabel


class HeldDataset(Struct):
    id: str
    #: A `shapes.Dataset`, without what the explorer does not show. None if it is hidden.
    detail: dict[str, Any] | None = None
    declared_columns: int = 0
    is_external: bool = False
    labels: DatasetLabels | None = None
    #: The sides on which it has neighbours that the file leaves out.
    cut: list[Direction] = []
    #: Places in `Snapshot.unread`.
    unread: list[int] = []


class HeldProcess(Struct):
    detail: dict[str, Any]
    #: The file leaves out some of what it reads or writes.
    is_cut: bool


class HeldFlow(Struct, array_like=True):
    """The name of a hidden column is empty."""

    source: str
    target: str | None
    type: FlowType
    expression: str | None
    line: int | None
    masking: bool
    source_fields: tuple[str, ...]
    target_fields: tuple[str, ...]
    #: Its place in its statement's `listings`, and its first and last lines there.
    lit: tuple[int, int | None, int | None] | None = None


class HeldLink(Struct):
    """Its ends are places in `Snapshot.datasets`."""

    source: int | None
    target: int | None
    flows: list[HeldFlow]
    manual_links: list[ManualLink]


class HeldStatement(Struct):
    id: int
    #: Its place in `Snapshot.processes`. None if it is hidden.
    process: int | None
    origin: Origin
    stale: bool
    since: datetime
    has_flows: bool
    #: By target column in lower case, the fields of a struct that it fills.
    fields: dict[str, set[str]]
    gaps: list[Gap]
    links: list[HeldLink] = []
    file: str | None = None
    sql: str | None = None
    #: Each a `Listing` without its process and flows.
    listings: list[dict[str, Any]] = []
    code_gaps: list[Gap] = []


class Snapshot(Struct):
    made_at: datetime
    anchor: str | None
    title: str
    has_sql: bool
    #: In the order in which they were stored, which decides what a cap leaves out.
    datasets: list[HeldDataset]
    processes: list[HeldProcess]
    statements: list[HeldStatement]
    unread: list[Gap]
    manual_links: list[ManualLink]
    sources: list[SourceLabel]
    overview: OverviewGraph | None
