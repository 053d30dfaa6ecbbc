"""CSV that opens correctly in a spreadsheet, and holds no live formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

BOM = "\ufeff"
FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
IMPACT_COLUMNS = ("name", "column", "kind", "direction", "distance", "namespace", "dropped", "id")
ROWS_IN_A_CHUNK = 2000


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or "\0" < value < " "):
        return f"'{value}"
    return value


def csv_chunks(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    lines = ([_cell(row[column]) for column in columns] for row in rows)
    chunk: list[Sequence[object]] = [columns]
    while chunk:
        text = io.StringIO()
        csv.writer(text).writerows(chunk)
        yield text.getvalue()
        chunk = list(islice(lines, ROWS_IN_A_CHUNK))
