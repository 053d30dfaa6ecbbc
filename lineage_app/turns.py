"""Decides when a request may run: each share has threads and database connections of its own."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice

from catalog.routing.shares import Share

AT_ONCE = {
    Share.EVENTS: 32,
    Share.QUESTIONS: 16,
    Share.EDITS: 8,
    Share.WAITED_EVENTS: 2,
    Share.CONSOLE: 4,
    Share.IMPORTS: 4,
    Share.EXPORTS: 2,
    Share.PREFLIGHT: 2,
}
THREADS = sum(AT_ONCE.values())
#: For the threads that look for events, run background tasks and prune. Indexing only glances.
BACKGROUND_CONNECTIONS = 3
#: For whom each connection of a pool is kept, as far as the pool goes. Any share may use the rest.
KEPT_FOR = (*Share, Share.EVENTS, Share.QUESTIONS, Share.EVENTS)


class NoTurnError(Exception):
    """The share was busy for longer than the request would wait."""


class Turns:
    """For the event loop, in which a request that waits holds no thread and no connection."""

    def __init__(self, pool_size: int | None) -> None:
        connections = THREADS if pool_size is None else max(3, pool_size - BACKGROUND_CONNECTIONS)
        self._kept = Counter(islice(KEPT_FOR, connections - 1))
        self._spare = connections - self._kept.total()
        self._running = Counter[Share]()
        self._waiting = {share: deque[asyncio.Future[None]]() for share in Share}

    @asynccontextmanager
    async def turn(self, share: Share, patience: float | None = None) -> AsyncIterator[None]:
        given = asyncio.get_running_loop().create_future()
        self._waiting[share].append(given)
        self._admit()
        try:
            if not given.done():
                await asyncio.wait([given], timeout=patience)
            if not given.done():
                raise NoTurnError
            yield
        finally:
            if given.done():
                self._running[share] -= 1
                self._admit()
            else:
                self._waiting[share].remove(given)

    def _admit(self) -> None:
        for share, waiting in self._waiting.items():
            while waiting and self._has_room(share):
                self._running[share] += 1
                waiting.popleft().set_result(None)

    def _has_room(self, share: Share) -> bool:
        running, borrowed = self._running[share], (self._running - self._kept).total()
        return running < self._kept[share] or (running < AT_ONCE[share] and borrowed < self._spare)
