"""Splits a log into records: CSV, JSON Lines, a JSON array, or a server's own file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import msgspec

from catalog.facts import BadInputError
from catalog.readers import tables
from catalog.readers.query_log import server_files
from catalog.text.encoding import DAMAGE, Encoding, damage_error

ARRAY_START = re.compile(r"\s*\[\s*[{\]]")
#: How exports spell a missing value.
NULLS = {"", "null", "NULL", "\\N"}
MAX_DEPTH = 3
NO_SHAPE = (
    "Expected JSON Lines, CSV whose header has the columns `text` and `time`, "
    "PostgreSQL's csvlog or MySQL's general log."
)

key_of = lru_cache(maxsize=4096)(tables.heading_key)


def _with_fields(values: Mapping[str, Any], depth: int) -> dict[str, Any]:
    fields = {
        f"{name}.{field}": inner
        for name, value in values.items()
        if depth and isinstance(value, dict)
        for field, inner in _with_fields(value, depth - 1).items()
    }
    return fields | dict(values)


class _Layout(dict[str, list[str]]):
    """What the rows with the same columns share. By a list of keys, it gives those they have."""

    def __init__(self, names: Iterable[str]) -> None:
        self.headings = {key_of(name): name for name in names}
        self.present = frozenset(self.headings)

    def __missing__(self, keys: str) -> list[str]:
        return self.setdefault(keys, [key for key in keys.split() if key in self.present])


_layout_of = lru_cache(maxsize=256)(_Layout)


class Record:
    """A row's values, by `heading_key`. A struct's field `a.b` has the key `ab`."""

    def __init__(self, values: Mapping[str, Any], separator: str | None = None) -> None:
        #: None for JSON, where a missing key may only mean that the value is null.
        self.separator = separator
        given = _with_fields(values, MAX_DEPTH) if dict in map(type, values.values()) else values
        self._layout = _layout_of(tuple(given))
        self.headings = self._layout.headings
        self.values = {key: given[name] for key, name in self.headings.items()}

    @property
    def keys(self) -> frozenset[str]:
        return self._layout.present

    def get(self, keys: str) -> str | None:
        """The first value among these keys, which are separated by spaces."""
        for key in self._layout[keys]:
            value = self.values[key]
            if isinstance(value, dict) and not any(value.values()):
                continue
            text = "" if value is None else str(value).strip().strip("\0").replace("\0", "\ufffd")
            if text not in NULLS:
                return text
        return None


#: A line's number, with what starts there.
Numbered = tuple[int, Record | BadInputError]


def read_records(
    lines: Iterator[str], is_header: tables.IsHeader, encoding: Encoding | None
) -> Iterator[Numbered]:
    """`encoding` is what the lines were read as, for the error on a damaged row."""
    lines = (line.strip("\ufeff\x1a").replace("\0", " ") for line in lines)
    head = list(islice(lines, tables.MAX_TITLE_ROWS))
    lines = chain(head, lines)
    header = tables.find_header(head, is_header)
    first_object = next((n for n, line in enumerate(head) if line.lstrip().startswith("{")), None)
    if ARRAY_START.match("".join(head)):
        yield from _array_items("".join(lines), encoding)
    elif server_files.is_csvlog(head):
        yield from _of_table(server_files.csvlog(lines), ",", encoding)
    elif not header and server_files.is_general_log(head):
        yield from _of_table(server_files.general_log(lines), "", encoding)
    elif first_object is not None and (header is None or first_object <= header[0]):
        numbered = islice(enumerate(lines, 1), first_object, None)
        yield from ((n, _of_json(line, encoding)) for n, line in numbered if line.strip())
    elif header and (table := tables.read_csv(lines, is_header)):
        yield from _of_table(table, header[1], encoding)
    elif any(line.strip() for line in head):
        yield 1, BadInputError(NO_SHAPE)


def _of_table(table: tables.Table, separator: str, encoding: Encoding | None) -> Iterator[Numbered]:
    empty = dict.fromkeys(table.header, "")
    for row in table.rows:
        if row.fault:
            yield row.line, BadInputError(row.fault)
        elif DAMAGE in "".join(row.cells):
            yield row.line, damage_error("The row", encoding)
        else:
            cells = dict(zip(table.header, row.cells, strict=False))
            yield row.line, Record(empty | cells, separator)


def _of_json(text: str, encoding: Encoding | None) -> Record | BadInputError:
    if DAMAGE in text:
        return damage_error("The row", encoding)
    try:
        values = msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        return BadInputError(str(error))
    # Trino's Kafka listener wraps each event.
    inner = values.get("eventPayload")
    return Record(inner if isinstance(inner, dict) else values)


def _array_items(text: str, encoding: Encoding | None) -> Iterator[Numbered]:
    try:
        # Damage passes through, so that it costs only the item that holds it.
        items = msgspec.json.decode(text.encode(errors="surrogatepass"), type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        yield 1, BadInputError(str(error))
        return
    line, position = 1, 0
    for item in (bytes(raw).decode(errors="surrogatepass") for raw in items):
        start = text.index(item, position)
        line += text.count("\n", position, start)
        yield line, _of_json(item, encoding)
        line, position = line + item.count("\n"), start + len(item)
