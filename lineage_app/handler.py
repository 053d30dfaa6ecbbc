"""Answers each request on one lasting thread, from the first middleware to the last.

Django's own ASGI handler starts a thread for each request, which must connect to the database
anew, and changes threads around every middleware. Only the event loop waits for a slow client.
"""

import asyncio
import ctypes
import platform
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar

from django.conf import settings
from django.core import signals
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.db import close_old_connections, connection
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

from catalog.api.errors import problem
from catalog.routing.shares import Share
from catalog.routing.views import share_of
from catalog.runtime import metrics
from lineage_app.turns import THREADS, NoTurnError, Turns

T = TypeVar("T")
Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

SQLITE_CACHE_KILOBYTES = 4096
M_ARENA_MAX = -8
BODY_LIMITS = ("MAX_UPLOAD_BYTES", "MAX_BATCH_BYTES", "MAX_EVENT_BYTES")


def _keep_connection() -> None:
    """PostgreSQL's are pooled. SQLite's stay open, with a small cache, as there are many."""
    if connection.vendor == "sqlite":
        options = connection.settings_dict["OPTIONS"]
        command = f"{options['init_command']}; PRAGMA cache_size=-{SQLITE_CACHE_KILOBYTES}"
        connection.settings_dict = connection.settings_dict | {
            "CONN_MAX_AGE": None,
            "OPTIONS": options | {"init_command": command},
        }


def _share_one_heap() -> None:
    """glibc gives each thread its own, and each would keep the memory of its largest request."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _patience(share: Share) -> float | None:
    """How long a request waits for its turn. What has begun is always awaited."""
    if share in (Share.EVENTS, Share.EDITS):
        return max(1, settings.DATABASE_WAIT_SECONDS)
    return max(1, settings.MAX_QUERY_SECONDS) if share is Share.CONSOLE else None


class Handler(BaseHandler):
    def __init__(self) -> None:
        _share_one_heap()
        self.load_middleware()
        pool = connection.settings_dict["OPTIONS"].get("pool")
        self._turns = Turns(pool["max_size"] if pool else None)
        self._threads = ThreadPoolExecutor(THREADS, "Request", _keep_connection)

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        share = share_of(scope["method"], scope["path"], scope["query_string"])
        setting = max(BODY_LIMITS, key=lambda name: getattr(settings, name))
        limit = getattr(settings, setting)
        response: HttpResponseBase
        started = time.perf_counter()

        def refusal(status: int, detail: str) -> HttpResponse:
            metrics.observe(scope["method"], "other", status, time.perf_counter() - started)
            return problem(status, detail)

        with _spool() as body:
            try:
                size = await _store(receive, body, limit)
            except OSError as error:
                response = refusal(503, f"The body cannot be kept: {error.strerror}. Try again.")
            else:
                if size is None:
                    return
                if size > limit:
                    detail = f"The body is over the limit HEADWATER_{setting} = {limit}."
                    response = refusal(413, detail)
                else:
                    answer = partial(self._answer, scope, body)
                    try:
                        response = await self._run(share, answer, _patience(share))
                    except NoTurnError:
                        detail = f"The server is busy with other {share.value}. Try again."
                        response = refusal(503, detail)
        await send(_start(response))
        if isinstance(response, HttpResponse):
            await send({"type": "http.response.body", "body": response.content})
            return
        assert isinstance(response, StreamingHttpResponse)
        chunks = iter(response)
        try:
            while (chunk := await self._run(share, partial(_next_chunk, chunks))) is not None:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})
        finally:
            await self._run(share, response.close)

    async def _run(self, share: Share, work: Callable[[], T], patience: float | None = None) -> T:
        async with self._turns.turn(share, patience):
            return await asyncio.wrap_future(self._threads.submit(work))

    def _answer(self, scope: dict[str, Any], body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        try:
            request = ASGIRequest(scope, body)
        except UnicodeDecodeError:
            return problem(400, "The query string is not UTF-8.")
        response = self.get_response(request)
        if response.streaming:
            close_old_connections()
        else:
            response.close()
        return response


@contextmanager
def _spool() -> Iterator[IO[bytes]]:
    body = SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE)  # noqa: SIM115
    try:
        yield body
    finally:
        # On a full disk, it tries once more to write what it has buffered.
        with suppress(OSError):
            body.close()


async def _store(receive: Receive, body: IO[bytes], limit: int) -> int | None:
    """Returns the size, once it is known or over the limit, or None if the client has left."""
    size = 0
    while (message := await receive())["type"] == "http.request":
        size += body.write(message.get("body", b""))
        if size > limit or not message.get("more_body"):
            body.seek(0)
            return size
    return None


def _next_chunk(chunks: Iterator[bytes]) -> bytes | None:
    try:
        return next(chunks, None)
    finally:
        close_old_connections()


def _start(response: HttpResponseBase) -> Message:
    cookies = (("Set-Cookie", x.OutputString()) for x in response.cookies.values())
    headers = [(k.encode(), v.encode("latin1")) for k, v in (*response.items(), *cookies)]
    return {"type": "http.response.start", "status": response.status_code, "headers": headers}
