"""The shapes of answers about files of links."""

from datetime import datetime
from typing import NotRequired, TypedDict

from catalog.graph.shapes import Ref
from catalog.readers.links.rows import FileEncoding, RowProblem
from catalog.summary.shapes import Recorded


class Counts(TypedDict):
    added: int
    kept: int
    removed: int


class NamedLink(TypedDict):
    source: str
    source_column: str | None
    target: str
    target_column: str | None


class LinkPreview(TypedDict):
    """What a file would change. The lists of links and new datasets give the first 100."""

    name: str
    replaces: bool
    unchanged: bool
    source: str | None
    links: Counts
    objects: Counts
    reference_sources: list[str]
    added_links: list[NamedLink]
    removed_links: list[NamedLink]
    new_dataset_count: int
    new_datasets: list[str]
    problems: list[RowProblem]
    notes: list[str]
    #: The files that were not read as UTF-8.
    encodings: list[FileEncoding]


class LinkUpload(LinkPreview):
    id: str
    #: Of the file that it replaces.
    version: str


class LinkFile(Ref):
    source: Ref | None
    process: Ref | None
    link_count: int
    object_count: int
    imported_at: datetime
    imported_by: str | None
    #: An import or a removal is under way or was stopped. The counts are from before it.
    is_unfinished: bool
    can_modify: bool
    version: str


class LinkResult(LinkPreview):
    file: LinkFile | None
    recorded: NotRequired[Recorded]
