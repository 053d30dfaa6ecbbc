"""What the routes of repositories take and give."""

from typing import Annotated, TypedDict

from msgspec import Meta, Struct

from catalog.ingest.scripts.requests import Outcome, Word
from catalog.readers.repo.model import FoundScript


class RepoRequest(Struct, kw_only=True):
    repository: Annotated[Word, Meta(min_length=1, description="Its placeholders are its own.")]
    workspace: Word | None = None
    scripts: list[FoundScript]
    covers: Annotated[
        list[str], Meta(description="Folders whose other scripts are gone. `.` is all of them.")
    ] = []
    keeps: Annotated[
        list[str], Meta(description="Files and folders that could not be read, and so stay.")
    ] = []


class ScriptOutcome(Outcome):
    name: str
    file: str
    #: False if it is as the last import recorded it.
    is_changed: bool


class Landed(TypedDict):
    """The tables behind one connection of a BI file that are in one source."""

    connection: str
    source: str
    tables: int
    #: Those that are reference assets, and wait for Connection Assignment.
    unassigned: int


class RepoOutcome(TypedDict):
    workspace: str
    scripts: list[ScriptOutcome]
    #: The scripts that are gone.
    retired: list[str]
    connections: list[Landed]


class TableRequest(Struct):
    parts: Annotated[list[Word], Meta(min_length=1, max_length=10)]
    namespace: Word | None = None


class KnownColumn(TypedDict):
    name: str
    type: str | None


class KnownColumns(TypedDict):
    columns: list[KnownColumn]
