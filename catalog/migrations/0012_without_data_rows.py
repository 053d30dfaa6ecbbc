"""Takes the rows of data out of all the SQL that was stored with them.

Hashes stay as they are: they break ties, so new ones could change the lineage.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec
import zstandard
from django.db import migrations
from django.db.models import F

from catalog.readers.data_rows import may_hold_rows, without_quoted_rows, without_rows
from catalog.readers.data_rows.shown import code_without_rows
from catalog.readers.redact import redact_json

BATCH_ROWS = 200
Clean = Callable[[Any], Any]


def _in_strings(value: Any, clean: Clean) -> Any:
    if isinstance(value, dict):
        return {key: _in_strings(item, clean) for key, item in value.items()}
    if isinstance(value, list):
        return [_in_strings(item, clean) for item in value]
    return clean(value) if isinstance(value, str) else value


def _encoded(codec: Any, clean: Clean) -> Clean:
    def cleaned(stored: bytes) -> bytes:
        if not may_hold_rows(stored.decode("latin-1")):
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


def _excerpts(files: dict[str, list[dict[str, Any]]]) -> Any:
    return {
        file: [x | {"lines": code_without_rows("\n".join(x["lines"])).split("\n")} for x in found]
        for file, found in files.items()
    }


def _rewrite(rows: Any, field: str, clean: Clean) -> list[int]:
    """Returns the rows that changed."""
    changed, last = [], 0
    values = rows.order_by("pk").values_list("pk", field)
    while batch := list(values.filter(pk__gt=last)[:BATCH_ROWS]):
        for last, stored in batch:
            old = bytes(stored) if isinstance(stored, memoryview) else stored
            if old and (new := clean(old)) != old:
                rows.filter(pk=last).update(**{field: new})
                changed.append(last)
    return changed


def remove_rows(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "sqlite":
        # Or the rows would stay in the file's free pages.
        editor.execute("PRAGMA secure_delete = ON")

    def rows(model: str) -> Any:
        return apps.get_model("catalog", model).objects.using(editor.connection.alias)

    # Many rows hold the same SQL.
    in_part = lru_cache(64)(lambda text: without_rows(text, is_whole=False))
    as_json = _encoded(msgspec.json, lambda value: _in_strings(value, in_part))
    as_msgpack = _encoded(msgspec.msgpack, lambda value: _in_strings(value, in_part))

    def as_text(stored: str) -> str:
        return str(as_json(stored.encode()).decode())

    scripts = _rewrite(rows("Script"), "text", without_rows)
    for script in scripts:
        # Rows that were taken for statements are quoted in gaps. Reading it again replaces those.
        if rows("Query").filter(script=script, has_gaps=True).exists():
            rows("Script").filter(pk=script).update(pending=F("pending") + 1)
    texts = rows("Document").filter(pk__in=rows("Observation").values("sql"))
    for stored, field, clean in [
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
        (rows("BackgroundTask"), "result", as_json),
        (rows("ImportRecord"), "summary", as_text),
        (rows("ImportRecord"), "gaps", _compressed(as_json)),
        (rows("ImportRecord"), "excerpts", _compressed(_encoded(msgspec.json, _excerpts))),
    ]:
        _rewrite(stored, field, clean)


class Migration(migrations.Migration):
    dependencies = [("catalog", "0011_unread_names")]

    operations = [migrations.RunPython(remove_rows, migrations.RunPython.noop)]
