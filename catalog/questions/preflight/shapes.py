"""The shapes of a preflight's answer."""

from enum import StrEnum
from typing import NotRequired, TypedDict

from catalog.graph.shapes import Completeness


class Difference(StrEnum):
    DROPPED = "dropped"
    RENAMED = "renamed"
    RETYPED = "retyped"
    RECOMPUTED = "recomputed"


class Subject(TypedDict):
    #: None for a dataset or process that exists only in the proposal.
    id: str | None
    name: str


class Stop(Subject):
    column: str | None


class ProposedChange(Stop):
    kind: Difference
    description: str
    file: str | None


class Finding(Subject):
    """A consuming dataset or, with the kind `process`, a process that only reads."""

    kind: str
    #: Its column or, if none is fed, the column that it uses.
    column: str | None
    reason: str
    path: list[Stop]
    #: With `steps`: how many the path lacks after its first.
    omitted_steps: NotRequired[int]
    process: Subject | None
    #: The file that `line` is in, if it is known.
    file: str | None
    line: int | None
    expression: str | None
    owner: str | None


class ReachedPart(TypedDict):
    #: None for the whole dataset.
    column: str | None
    kind: Difference
    description: str
    new_name: str | None
    #: The change is to this dataset, and did not spread to it.
    is_direct: bool


class ReachedTable(TypedDict):
    namespace: str
    name: str
    #: The `unique_id` of the dbt model that builds it.
    model: str | None
    parts: list[ReachedPart]
    #: Its new columns.
    added: list[str]
    #: The repository's own SQL makes it, and that was checked.
    is_made: bool


class Reach(TypedDict):
    """All that a change does inside a repository, for a server to follow further."""

    repository: str
    workspace: str | None
    covers: list[str]
    tables: list[ReachedTable]


class Preflight(Completeness):
    changes: list[ProposedChange]
    breaking: list[Finding]
    affected: list[Finding]
    #: With `limit` or `offset`: how many there are in all.
    breaking_count: NotRequired[int]
    affected_count: NotRequired[int]


class PreflightWithReach(Preflight, total=False):
    #: Only for a `repository`.
    reach: Reach
