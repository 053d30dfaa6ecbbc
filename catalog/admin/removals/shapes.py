"""The shapes of answers about removals."""

from datetime import datetime
from typing import Literal, TypedDict

from catalog.graph.shapes import Completeness, Ref

ItemKind = Literal["table", "view", "volume", "stream", "dashboard", "process"]


class RemovalItem(Ref):
    kind: ItemKind
    #: Its source, or its workspace.
    namespace: str


class RemovalEdge(TypedDict):
    #: None if the process reads nothing for the target, or writes nothing from the source.
    source: str | None
    target: str | None
    #: None if the caller may not see it.
    process: str | None


class Removal(TypedDict):
    id: str
    subject: RemovalItem
    reason: str | None
    author: str | None
    at: datetime
    #: `lapsed` means that its subject was reported again, which brought everything back.
    state: Literal["in_force", "undone", "lapsed"]
    #: It is in force, but a newer version of its file has been recorded.
    has_new_version: bool
    ended_at: datetime | None
    ended_by: str | None
    can_undo: bool


class RemovalEffects(Completeness):
    """What a removal takes and gives back, as far as the caller may see it."""

    subject: RemovalItem
    #: The other datasets and processes that nothing else mentions.
    also_removed: list[RemovalItem]
    #: The edges that are in force now. Those of the past go too.
    edges_removed: list[RemovalEdge]
    #: Datasets that it had dropped or renamed, and lineage that it had replaced.
    restored: list[RemovalItem]
    edges_restored: list[RemovalEdge]
    #: Send it back to remove no more than this.
    version: str
    #: None for a preview.
    removal: Removal | None
