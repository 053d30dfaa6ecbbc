"""Takes the rows of data out of all the SQL that was stored with them.

Hashes stay as they are: they break ties, so new ones could change the lineage.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec
import zstandard
from django.db import migrations
from django.db.models import F

from catalog.facts import BadInputError
from catalog.models.evidence import decode_report
from catalog.readers.data_rows import may_hold_rows, without_quoted_rows, without_rows
from catalog.readers.data_rows.shown import LEFT_OUT, code_without_rows
from catalog.readers.redact import redact_json

BATCH_ROWS = 200
LINE_END = re.compile(r"\r\n?|\n")
QUOTING_GAPS = ("syntax", "unsupported")
ROWS_REMOVED = "Rows of data were taken for a statement here. They have been removed."
Clean = Callable[[Any], Any]


def _in_strings(value: Any, clean: Clean) -> Any:
    if isinstance(value, dict):
        return {key: _in_strings(item, clean) for key, item in value.items()}
    if isinstance(value, list):
        return [_in_strings(item, clean) for item in value]
    return clean(value) if isinstance(value, str) else value


def _encoded(codec: Any, clean: Clean, *, always: bool = False) -> Clean:
    def cleaned(stored: bytes) -> bytes:
        if not (always or may_hold_rows(stored.decode("latin-1"))):
            return stored
        old = codec.decode(stored)
        return stored if (new := clean(old)) == old else bytes(codec.encode(new))

    return cleaned


def _compressed(clean: Clean) -> Clean:
    def cleaned(stored: bytes) -> bytes:
        old = zstandard.decompress(stored)
        return stored if (new := clean(old)) == old else zstandard.compress(new)

    return cleaned


def _event(text: bytes) -> bytes:
    return redact_json(text) if may_hold_rows(text.decode("latin-1")) else text


def _pipeline(definition: str) -> str:
    # Every command loads the migrations, and these load the SQL reader.
    from catalog.readers.pipelines.edits import without_secrets
    from catalog.sources.pipelines.check import limits

    with suppress(BadInputError):
        if may_hold_rows(definition):
            return without_secrets(definition, limits())
    return definition


def _excerpts(files: dict[str, list[dict[str, Any]]]) -> Any:
    return {
        file: [x | {"lines": code_without_rows("\n".join(x["lines"])).split("\n")} for x in found]
        for file, found in files.items()
    }


def _rewrite(rows: Any, field: str, clean: Clean) -> Iterator[tuple[int, Any, Any]]:
    """Gives each row that it changed, with its old and new value."""
    last, values = 0, rows.order_by("pk").values_list("pk", field)
    while batch := list(values.filter(pk__gt=last)[:BATCH_ROWS]):
        for last, stored in batch:
            old = bytes(stored) if isinstance(stored, memoryview) else stored
            if old and (new := clean(old)) != old:
                rows.filter(pk=last).update(**{field: new})
                yield last, old, new


def _misread_rows(rows: Callable[[str], Any], script: int, old: str, new: str) -> Iterator[str]:
    """Rows that were taken for statements: blanks their queries, and gives their gaps' messages."""
    queries = rows("Query").filter(script=script, has_gaps=True)
    if not queries.exists():
        return
    pairs = enumerate(zip(LINE_END.split(old), LINE_END.split(new), strict=False), 1)
    changed = {line: after for line, (before, after) in pairs if before != after}
    for pk, line in list(queries.values_list("pk", "line")):
        if changed.get(line) == "":
            queries.filter(pk=pk).update(text=LEFT_OUT)
    for body in rows("Report").filter(observations__script=script).values_list("body", flat=True):
        gaps = (gap for output in decode_report(body).report.outputs for gap in output.gaps)
        yield from (x.message for x in gaps if x.line in changed and x.kind in QUOTING_GAPS)
    # Read without its rows, it may have no such gaps at all.
    rows("Script").filter(pk=script).update(pending=F("pending") + 1)


def remove_rows(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "sqlite":
        # Or the rows would stay in the file's free pages.
        editor.execute("PRAGMA secure_delete = ON")

    def rows(model: str) -> Any:
        return apps.get_model("catalog", model).objects.using(editor.connection.alias)

    scripts = _rewrite(rows("Script"), "text", without_rows)
    quoting = {message for script in scripts for message in _misread_rows(rows, *script)}

    @lru_cache(64)
    def in_part(text: str) -> str:
        return ROWS_REMOVED if text in quoting else without_rows(text, is_whole=False)

    def encoded(codec: Any) -> Clean:
        return _encoded(codec, lambda value: _in_strings(value, in_part), always=bool(quoting))

    as_json, as_msgpack = encoded(msgspec.json), encoded(msgspec.msgpack)

    def as_text(stored: str) -> str:
        return str(as_json(stored.encode()).decode())

    texts = rows("Document").filter(pk__in=rows("Observation").values("sql"))
    places: list[tuple[Any, str, Clean]] = [
        (rows("Script"), "options", as_text),
        (rows("Script"), "pins", as_text),
        (rows("Query"), "text", without_rows),
        (rows("RoutineVersion"), "routines", as_text),
        (rows("SessionState"), "held", as_text),
        (rows("RepoScript"), "receipt", as_text),
        (rows("RepoUpload"), "body", _compressed(as_json)),
        (texts, "body", _encoded(msgspec.json, without_rows)),
        (rows("Report"), "body", as_msgpack),
        (rows("Statement"), "body", as_msgpack),
        (rows("Run"), "details", lambda value: _in_strings(value, without_quoted_rows)),
        (rows("InboxEvent"), "body", _compressed(_event)),
        (rows("Pipeline"), "definition", _pipeline),
        (rows("PipelineCalculation"), "definition", _pipeline),
        (rows("BackgroundTask"), "result", as_json),
        (rows("ImportRecord"), "summary", as_text),
        (rows("ImportRecord"), "gaps", _compressed(as_json)),
        (rows("ImportRecord"), "excerpts", _compressed(_encoded(msgspec.json, _excerpts))),
    ]
    for stored, field, clean in places:
        deque(_rewrite(stored, field, clean), maxlen=0)


class Migration(migrations.Migration):
    dependencies = [("catalog", "0013_short_links")]

    operations = [migrations.RunPython(remove_rows, migrations.RunPython.noop)]
