"""Records a server's events in a process of its own, which an event can crash without harm.

That also keeps the server quick: a reader gives up Python's lock for each row that SQLite returns,
and beside a busy thread would wait milliseconds to get it back.
"""

import gc
import logging
import os
import time
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import django
from django.db import connection, connections
from django.http import HttpResponse
from msgspec import Struct, msgpack

from catalog.runtime.children.channel import Channel
from catalog.runtime.children.pool import Pool, StoppedError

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


class Batch(Struct):
    """Events whose sender waits until they are recorded."""

    events: Sequence[bytes]
    sender: tuple[int | None, int | None]
    list_recorded: bool
    has_crashed: bool = False


class Reply(Struct):
    #: What went wrong, if anything did that is not a refusal.
    fault: str = ""
    status: int = 200
    headers: dict[str, str] = {}
    content: bytes = b""


def _ask(batch: Batch | None) -> Reply:
    """With no batch, the child records some of the inbox."""
    with _pool.child() as child:
        child.send(msgpack.encode(batch))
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
                _ask(None)
                crashes = 0
            except StoppedError:
                # An event is given up after so many tries, so any more have another cause.
                if (crashes := crashes + 1) > drain.MAX_ATTEMPTS:
                    raise
                logger.warning("The recorder's process has stopped, and is started again.")
            self._last_busy = time.monotonic()


def record_batch(events: Sequence[bytes], access: "Access", list_recorded: bool) -> HttpResponse:
    """The answer to a sender who waits."""
    batch = Batch(events, access.sender, list_recorded)
    try:
        reply = _ask(batch)
    except StoppedError:
        logger.warning("The recorder's process has stopped. Its batch goes through the inbox.")
        batch.has_crashed = True
        reply = _ask(batch)
    return HttpResponse(reply.content, status=reply.status, headers=reply.headers)


def _record_some() -> Reply:
    from catalog.ingest import drain

    if drain.waiting().exists():
        drain.record_batch()
    if not drain.waiting()[BACKLOG_EVENTS:].exists():
        drain.read_scripts()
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
    batch: Batch | None = msgpack.decode(request, type=Batch | None)
    try:
        # The database may have restarted while this process was idle.
        if connection.connection and not connection.is_usable():
            connection.close()
        reply = _record_batch(batch) if batch else _record_some()
    except Exception as error:
        connections.close_all()
        reply = Reply(" ".join(str(error).split()) or repr(error))
    return msgpack.encode(reply)
