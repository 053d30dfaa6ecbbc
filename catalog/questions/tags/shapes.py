"""The answers about tags."""

from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from catalog.facts import DatasetKind, FlowType, Mask
from catalog.graph.shapes import Completeness, Ref

Mark = Literal["hashed", "masked", "aggregated"]
MARKS: dict[Mask, Mark] = {
    Mask.HASHED: "hashed",
    Mask.MASKED: "masked",
    Mask.AGGREGATED: "aggregated",
}


class TagSummary(TypedDict):
    tag: str
    column_count: int
    table_count: int


class TagPlace(TypedDict):
    id: str
    name: str
    label: str
    column: str | None


class TagStep(TagPlace):
    type: FlowType | None
    mark: Mark | None
    expression: str | None
    process: Ref | None
    ended_at: datetime | None


class OmittedSteps(TypedDict):
    """The steps that a path lacks after its first. `ended_at` is the earliest of theirs."""

    steps: int
    marks: list[Mark]
    ended_at: datetime | None


class Tagged(TagPlace):
    tag: str
    kind: DatasetKind
    namespace: str
    dropped: bool
    reference: bool
    distance: int
    path: list[TagStep]
    omitted: NotRequired[OmittedSteps]
    author: str | None
    ended_at: datetime | None
    can_modify: bool


class TagStop(TagPlace):
    tag: str
    source: TagPlace | None
    reason: str | None
    author: str
    created_at: datetime
    holds: bool
    can_modify: bool


class DatasetTags(Completeness):
    results: list[Tagged]
    stops: list[TagStop]
    can_modify: bool


class TagReport(Completeness):
    tag: str
    results: list[Tagged]
    count: int
    ended: list[Tagged]
    ended_count: int
    next: str | None
    stops: list[TagStop]
    hidden: int
