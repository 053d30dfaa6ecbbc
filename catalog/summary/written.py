"""Keeps with generated SQL the lines that it came from, so that they can be shown."""

from msgspec.structs import replace

from catalog.readers.redact import redact_code
from catalog.readers.repo.model import FoundScript
from catalog.summary.excerpts import excerpts_of


def with_written(script: FoundScript, text: str | None) -> FoundScript:
    """`text` is that of the script's file. Secrets, rows and a notebook's outputs are left out."""
    if text is None or (text == script.sql and not script.lines):
        return script
    lines = script.lines or range(1, script.sql.count("\n") + 2)
    excerpts = excerpts_of(script.file, text, set(lines))
    return replace(script, written=tuple((x.first_line, "\n".join(x.lines)) for x in excerpts))


def redacted_written(script: FoundScript) -> FoundScript:
    """The server cannot count on a client to have done it."""
    parts = ((first, redact_code(text.replace("\0", " "))) for first, text in script.written)
    return replace(script, written=tuple(parts))
