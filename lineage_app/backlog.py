"""Records a server's events in a process of its own, which an event can crash without harm.

That also keeps the server quick: a reader gives up Python's lock for each row that SQLite returns,
and beside a busy thread would wait milliseconds to get it back. So the search index is built there.
"""

import gc
import logging
import os
import threading
import time
from collections.abc import Sequence
from functools import cache
from math import inf
from typing import TYPE_CHECKING

import django
from django.db import connection, connections
from django.http import HttpResponse
from msgspec import Struct, msgpack

from catalog.runtime.children.channel import Channel
from catalog.runtime.children.pool import NotStartedError, Pool, StoppedError

if TYPE_CHECKING:
    from catalog.access import Access

#: With more waiting, their SQL is left until later.
BACKLOG_EVENTS = 40
#: The process then ends, which frees its memory. The next event waits a second for a new one.
IDLE_SECONDS = 120
#: Recording costs much the same for one event as for dozens, so a stream of them is gathered.
GATHER_SECONDS = 0.25

logger = logging.getLogger(__name__)
_pool = Pool("The recorder", __name__, idle_seconds=IDLE_SECONDS)
# Recording and indexing take turns, so that one process is enough for both.
_in_background = threading.Lock()


class Inbox(Struct, tag=True):
    """Some of the events that wait."""


class Names(Struct, tag=True):
    """Some of the names that the search index lacks."""


class Batch(Struct, tag=True):
    """Events whose sender waits until they are recorded."""

    events: Sequence[bytes]
    sender: tuple[int | None, int | None]
    list_recorded: bool
    has_crashed: bool = False


Work = Inbox | Names | Batch


class Reply(Struct):
    #: What went wrong, if anything did that is not a refusal.
    fault: str = ""
    status: int = 200
    headers: dict[str, str] = {}
    content: bytes = b""


def _ask(work: Work) -> Reply:
    with _pool.child() as child:
        child.send(msgpack.encode(work))
        reply = msgpack.decode(child.receive(), type=Reply)
    if reply.fault:
        raise ChildProcessError(reply.fault)
    return reply


class Recording:
    """For one thread, which calls `drain` whenever there may be work, and every few seconds."""

    def __init__(self) -> None:
        self._last_busy = -GATHER_SECONDS

    def drain(self) -> None:
        from catalog.ingest import drain

        crashes = 0
        while drain.has_work():
            attempts = drain.waiting().values_list("attempts", flat=True)
            if not (attempts.first() or attempts[drain.BATCH_EVENTS :].exists()):
                time.sleep(max(0, self._last_busy + GATHER_SECONDS - time.monotonic()))
            try:
                with _in_background:
                    _ask(Inbox())
                crashes = 0
            except StoppedError:
                # An event is given up after so many tries, so any more have another cause.
                if (crashes := crashes + 1) > drain.MAX_ATTEMPTS:
                    raise
                logger.warning("The recorder's process has stopped, and is started again.")
            self._last_busy = time.monotonic()


class Indexing:
    """For one thread, which calls `catch_up` every few seconds."""

    def __init__(self) -> None:
        self._newest = inf

    def catch_up(self) -> None:
        while self._is_due():
            with _in_background:
                _ask(Names())

    def _is_due(self) -> bool:
        """It waits for a lull, so as not to slow a large import."""
        from catalog.questions.search_index import building

        try:
            found = building.progress().values()
        finally:
            connections.close_all()
        before, self._newest = self._newest, sum(x.newest for x in found)
        return self._newest - before < building.WORTH_INDEXING <= max(x.behind for x in found)


def record_batch(events: Sequence[bytes], access: "Access", list_recorded: bool) -> HttpResponse:
    """The answer to a sender who waits."""
    from catalog.api.errors import problem

    batch = Batch(events, access.sender, list_recorded)
    for _ in range(2):
        try:
            reply = _ask(batch)
        except (StoppedError, NotStartedError):
            logger.warning("The recorder's process has stopped. Its batch goes through the inbox.")
            batch.has_crashed = True
        else:
            return HttpResponse(reply.content, status=reply.status, headers=reply.headers)
    return problem(503, "The process that records events has stopped. Try again.")


def _record_some() -> Reply:
    from catalog.ingest import drain

    if drain.waiting().exists():
        drain.record_batch()
    if not drain.waiting()[BACKLOG_EVENTS:].exists():
        drain.read_scripts()
    return Reply()


def _index_some() -> Reply:
    from catalog.questions.search_index import building

    building.index_some()
    return Reply()


def _record_batch(batch: Batch) -> Reply:
    from catalog.access import Access
    from catalog.api.errors import response_to
    from catalog.routing.router import json_response
    from catalog.sources.events import record

    take = record.record_by_inbox if batch.has_crashed else record.record_here
    try:
        response = json_response(take(batch.events, Access.of(*batch.sender), batch.list_recorded))
    except Exception as error:
        if (refusal := response_to(error)) is None:
            logger.exception("A batch could not be recorded.")
            raise
        response = refusal
    return Reply("", response.status_code, dict(response.items()), response.content)


@cache
def _set_up_child() -> None:
    # It has one thread, and so needs one connection.
    os.environ["HEADWATER_DATABASE_POOL_SIZE"] = "0"
    django.setup()
    gc.freeze()
    gc.set_threshold(50_000)


def answer(request: bytes, _parent: Channel) -> bytes:
    """Runs in the child."""
    _set_up_child()
    work: Work = msgpack.decode(request, type=Work)
    try:
        # The database may have restarted while this process was idle.
        if connection.connection and not connection.is_usable():
            connection.close()
        if isinstance(work, Batch):
            reply = _record_batch(work)
        else:
            reply = _record_some() if isinstance(work, Inbox) else _index_some()
    except Exception as error:
        connections.close_all()
        reply = Reply(" ".join(str(error).split()) or repr(error))
    return msgpack.encode(reply)
