"""The shapes of answers about pipelines."""

from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from catalog.graph.shapes import Gap, Ref
from catalog.summary.shapes import Recorded

PipelineState = Literal["not_calculated", "calculating", "up_to_date", "out_of_date"]


class PipelineError(TypedDict):
    message: str
    task: str | None
    line: int | None


class PipelineTask(TypedDict):
    id: str
    type: str
    line: int | None
    inputs: list[str]
    dataset: str | None
    columns: list[str]
    more_columns: bool
    stops: str | None


class PipelineCheck(TypedDict):
    valid: bool
    name: str | None
    errors: list[PipelineError]
    tasks: list[PipelineTask]
    gaps: list[Gap]


class PipelineSummary(Ref):
    description: str | None
    state: PipelineState
    reason: str | None
    task_count: int
    owner: str | None
    saved_at: datetime
    calculated_at: datetime | None
    process: Ref | None
    may_modify: bool


class PipelineDataset(TypedDict):
    task: str
    name: str
    id: str | None
    columns: list[str]


class PipelineDetail(PipelineSummary):
    definition: str
    version: str
    reads: list[PipelineDataset]
    writes: list[PipelineDataset]
    gaps: list[Gap]
    error: str | None


class PipelineResult(TypedDict):
    pipeline: Ref
    outputs: int
    column_flows: int
    gaps: list[Gap]
    recorded: NotRequired[Recorded]


class ReaderChange(TypedDict):
    task: str
    name: str
    added: list[str]
    removed: list[str]


class PipelineRefresh(TypedDict):
    pipeline: PipelineDetail
    changes: list[ReaderChange]
    errors: list[PipelineError]
