"""The ASGI handler, when a body cannot be kept and when some kind of work is held up."""

import asyncio
import io
import threading
from errno import ENOSPC

from django.db import connection
from django.http import HttpResponse

from catalog.runtime import metrics
from lineage_app import handler


async def status_of(application, method, pieces=(b"",)):
    waiting, sent = list(pieces), []

    async def receive():
        return {"type": "http.request", "body": waiting.pop(0), "more_body": bool(waiting)}

    async def send(message):
        sent.append(message)

    scope = {"method": method, "path": "/api/v1/lineage", "query_string": b""}
    await application(scope, receive, send)
    return sent[0]["status"]


class FullDisk(io.RawIOBase):
    def writable(self):
        return True

    def seekable(self):
        return True

    def write(self, _):
        raise OSError(ENOSPC, "No space left on device")


def test_a_body_in_small_pieces_on_a_full_disk_is_503(db, monkeypatch):
    """They stay in the file's buffer, so closing it fails too."""
    monkeypatch.setattr(handler, "SpooledTemporaryFile", lambda _: io.BufferedWriter(FullDisk()))
    assert asyncio.run(status_of(handler.Handler(), "POST", [b" " * 5000] * 9)) == 503
    assert b'_count{method="POST",route="other",status="503"}' in metrics.exposition()


def test_writers_who_wait_leave_connections_for_readers_and_the_rest_get_503(settings, monkeypatch):
    pool, go_on = threading.BoundedSemaphore(5), threading.Event()
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "pool", {"max_size": 5})
    settings.DATABASE_WAIT_SECONDS = 1

    def answer(_, scope, __):
        assert pool.acquire(blocking=False), "No connection is left."
        assert scope["method"] == "GET" or go_on.wait(30)
        pool.release()
        return HttpResponse()

    async def statuses(application):
        writers = [asyncio.create_task(status_of(application, "POST")) for _ in range(5)]
        try:
            await asyncio.wait(writers, timeout=3, return_when=asyncio.FIRST_COMPLETED)
            assert await status_of(application, "GET") == 200
        finally:
            go_on.set()
        return set(await asyncio.gather(*writers))

    monkeypatch.setattr(handler.Handler, "_answer", answer)
    assert asyncio.run(statuses(handler.Handler())) == {200, 503}
