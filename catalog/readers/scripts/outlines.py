"""Keeps a script's lineage `for_ordering` as JSON, so that an unchanged file needs no analysis."""

from typing import get_args

import msgspec
from msgspec import Raw, Struct

from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.model import (
    Change,
    ScriptLineage,
    Statement,
    StatementKind,
    TableRef,
    Write,
)

_CHANGES = {kind.__name__: msgspec.json.Decoder(kind) for kind in get_args(Change)}


class _Step(Struct, array_like=True):
    kind: StatementKind
    routine: str | None
    reads: tuple[TableRef, ...]
    writes: tuple[Write, ...]
    changes: list[tuple[str, Raw]]


_OUTLINE = msgspec.json.Decoder(tuple[list[_Step], Definitions])


def packed(outline: ScriptLineage) -> Raw:
    steps = [
        (x.kind, x.routine, x.reads, x.writes, [(type(y).__name__, y) for y in x.changes])
        for x in outline.statements
    ]
    return Raw(msgspec.json.encode((steps, outline.definitions)))


def unpacked(stored: Raw) -> ScriptLineage:
    steps, definitions = _OUTLINE.decode(stored)
    statements = (
        Statement(
            *(1, "", x.kind, x.reads, x.writes),
            changes=tuple(_CHANGES[kind].decode(body) for kind, body in x.changes),
            routine=x.routine,
        )
        for x in steps
    )
    return ScriptLineage(tuple(statements), definitions=definitions)
