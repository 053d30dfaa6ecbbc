"""CSV that opens correctly in a spreadsheet, and holds no live formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any

BOM = "\ufeff"
FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
IMPACT_COLUMNS = ("name", "column", "kind", "direction", "distance", "namespace", "dropped", "id")
UNUSED_COLUMNS = ("name", "kind", "reason", "last_read_at", "feeds", "namespace", "id", "gaps")
#: The kinds of gap that stand for rows.
LEFT_OUT = ("hidden", "truncated")
ROWS_IN_A_CHUNK = 2000
CHUNK_CHARACTERS = 1_000_000
Row = Mapping[str, Any]


def _left_out(columns: Sequence[str], gaps: Iterable[Row]) -> Iterator[Row]:
    """A file is passed on without its page, so it says itself that rows are missing."""
    for gap in gaps:
        if gap["kind"] in LEFT_OUT:
            yield dict.fromkeys(columns) | {"name": gap["message"], "kind": "left_out"}


def impact_rows(answer: Row) -> Iterator[Row]:
    return chain(answer["results"], _left_out(IMPACT_COLUMNS, answer["gaps"]))


def unused_rows(found: Iterable[Row], gaps: Sequence[Row]) -> Iterator[Row]:
    kinds = " ".join(dict.fromkeys(gap["kind"] for gap in gaps))
    yield from ({**_unused_row(unused), "gaps": kinds} for unused in found)
    yield from _left_out(UNUSED_COLUMNS, gaps)


def _unused_row(unused: Row) -> dict[str, object]:
    dataset, last = unused["dataset"], unused["last_read_at"]
    return {
        **dataset,
        "reason": unused["reason"],
        "last_read_at": last.isoformat() if isinstance(last, datetime) else last,
        "feeds": ", ".join(fed["name"] for fed in unused["feeds"]),
        "namespace": dataset["source"]["name"],
    }


def _cell(value: object) -> object:
    if isinstance(value, str):
        if value[:1].isalnum():
            return value
        is_live = value.lstrip().startswith(FORMULA_STARTS) or "\0" < value < " "
        return f"'{value}" if is_live else value
    return "true" if value is True else "false" if value is False else value


def csv_chunks(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    lines = ([_cell(row[column]) for column in columns] for row in rows)
    yield _text([columns])
    while text := _text(islice(lines, ROWS_IN_A_CHUNK)):
        yield text


def _text(lines: Iterable[Sequence[object]]) -> str:
    """It stops early if they are long."""
    text = io.StringIO()
    write, size = csv.writer(text).writerow, 0
    for line in lines:
        if (size := size + write(line)) > CHUNK_CHARACTERS:
            break
    return text.getvalue()
