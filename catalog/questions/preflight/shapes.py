"""The shapes of a preflight's answer."""

from enum import StrEnum
from typing import TypedDict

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
    process: Subject | None
    line: int | None
    expression: str | None
    owner: str | None


class Preflight(Completeness):
    changes: list[ProposedChange]
    breaking: list[Finding]
    affected: list[Finding]
