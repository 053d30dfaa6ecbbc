"""Keeps a model's file with its process, so that a flow's line can be shown in it."""

import hashlib

import msgspec

from catalog.readers.dbt import spec
from catalog.readers.redact import redact_code

#: The key of the process's trait.
WRITTEN = "written"


class WrittenModel(msgspec.Struct):
    file: str | None
    #: None if it came from a manifest, as flows then name lines of the compiled SQL.
    text: str | None
    #: The digest of the SQL that it gave.
    compiled: str


def digest(sql: str) -> str:
    return hashlib.sha256(sql.encode(errors="replace")).hexdigest()


def written_trait(node: spec.Node, sql: str | None) -> dict[str, object]:
    """A model that was not read again has no `sql`, and keeps the trait with its lineage."""
    if not sql:
        return {}
    text = redact_code(node.rendering.text.replace("\0", " ")) if node.rendering else None
    return {WRITTEN: msgspec.to_builtins(WrittenModel(node.original_file_path, text, digest(sql)))}
