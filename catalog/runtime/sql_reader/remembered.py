"""The answers that the SQL reader gave lately, so that a log's templates are not read again."""

import threading
from collections import OrderedDict
from typing import NamedTuple

MAX_BYTES = 32 * 1024 * 1024


class Exchange(NamedTuple):
    """An answer holds for whoever asks the same, and gives the same columns."""

    #: In order, each table that the reader asked for, with the reply.
    lookups: list[tuple[tuple[str, ...], bytes]]
    answer: bytes


class Remembered:
    """Forgets what has gone unused for longest."""

    def __init__(self) -> None:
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
            while self._size > MAX_BYTES:
                self._size -= self._exchanges.popitem(last=False)[1][1]

    def clear(self) -> None:
        with self._lock:
            self._exchanges.clear()
            self._size = 0
