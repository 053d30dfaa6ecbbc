"""The answers that the SQL reader gave lately, so that the same SQL is not read again."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from catalog.readers.sql.model import ColumnTypes, StoredTable

MAX_BYTES = 32 * 1024 * 1024


def in_words(columns: ColumnTypes | None) -> str:
    """Equal for equal replies, as their pickles need not be."""
    stored = vars(columns) if isinstance(columns, StoredTable) else None
    return "" if columns is None else repr((dict(columns), stored))


class Exchange(NamedTuple):
    """An answer holds for whoever asks the same, and gives the same columns."""

    #: In order, each table that the reader asked for, with the reply as `in_words` gives it.
    lookups: list[tuple[tuple[str, ...], str]]
    answer: bytes


class Remembered:
    """Forgets what has gone unused for longest."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._exchanges = OrderedDict[str, tuple[Exchange, int]]()
        self._size, self._lock = 0, threading.Lock()

    def get(self, request: str) -> Exchange | None:
        with self._lock:
            if request not in self._exchanges:
                return None
            self._exchanges.move_to_end(request)
            return self._exchanges[request][0]

    def put(self, request: str, exchange: Exchange) -> None:
        size = len(request) + len(exchange.answer) + sum(len(x) for _, x in exchange.lookups)
        with self._lock:
            self._size += size - self._exchanges.pop(request, (None, 0))[1]
            self._exchanges[request] = exchange, size
            while self._size > self._max_bytes:
                self._size -= self._exchanges.popitem(last=False)[1][1]

    def clear(self) -> None:
        with self._lock:
            self._exchanges.clear()
            self._size = 0
