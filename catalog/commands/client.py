"""Calls the API's routes for a command: on a server, or in this process.

    with connect(user) as client:
        answer = client.post("dbt", request)

Paths are those beneath `/api/v1/`. Answers are plain JSON values, and a refusal is a
`RefusedError`, wherever the route ran.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol
from urllib.parse import urlencode

import click
import msgspec

from catalog.commands.database import database
from catalog.commands.errors import (
    RefusedError,
    UnreachableError,
    error_for,
    reporting_bad_input,
)
from catalog.commands.server import Server

#: Parameters of the query string. Those that are None are left out.
Query = Mapping[str, object]
#: Takes what is being done, in words, and how much of the whole is done, from 0 to 1.
Progress = Callable[[str, float], None]
#: A status and a body.
Response = tuple[int, bytes]


class Transport(Protocol):
    """`Server`, or `catalog.routing.in_process.InProcess`."""

    #: How many rows of a list to ask for at a time. None gets them all.
    page_size: int | None

    def send(self, method: str, target: str, body: bytes | None) -> Response: ...

    def send_batches(self, target: str, batches: Iterator[Sequence[bytes]]) -> Iterator[Response]:
        """Posts each batch of JSON values as an array."""

    def wait_for_task(self, id: str, progress: Progress) -> None:
        """Returns when a background task is worth asking about again. It may run the task."""


class Client:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport

    def get(self, path: str, query: Query | None = None) -> Any:
        return self._call("GET", path, None, query)

    def post(self, path: str, body: object, query: Query | None = None) -> Any:
        """Bytes are sent as they are, and any other body as JSON."""
        return self._call("POST", path, body, query)

    def patch(self, path: str, body: object) -> Any:
        return self._call("PATCH", path, body, None)

    def delete(self, path: str, query: Query | None = None) -> None:
        self._call("DELETE", path, None, query)

    def get_file(self, path: str, query: Query | None = None) -> bytes:
        status, body = response = self.transport.send("GET", _target(path, query), None)
        if status != 200:
            _answer(response)
        return body

    def get_all(self, path: str, query: Query | None = None) -> Any:
        """A paged list with every row in `results`, and without its links to other pages."""
        rows: list[object] = []
        while True:
            paging = {"limit": self.transport.page_size, "offset": len(rows)}
            page = self.get(path, {**(query or {}), **paging})
            rows += page["results"]
            del page["previous"]
            if not page.pop("next"):
                return page | {"results": rows}

    def post_batches(
        self, path: str, batches: Iterator[Sequence[bytes]], query: Query | None = None
    ) -> Iterator[Any]:
        """The answer to each batch of JSON values. Batches may be read ahead of the answers."""
        return map(_answer, self.transport.send_batches(_target(path, query), batches))

    def result_of(self, task: Mapping[str, Any], progress: Progress) -> Any:
        """Waits for a background task that a route has started."""
        while task["ended_at"] is None:
            progress(task["stage"], task["progress"])
            self.transport.wait_for_task(task["id"], progress)
            task = self.get(f"background-tasks/{task['id']}")
        if task["error"]:
            raise RefusedError(task["error"])
        return task["result"]

    def _call(self, method: str, path: str, body: object, query: Query | None) -> Any:
        data = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        return _answer(self.transport.send(method, _target(path, query), data))


def _target(path: str, query: Query | None) -> str:
    given = {name: value for name, value in (query or {}).items() if value is not None}
    return f"/api/v1/{path}" + (f"?{urlencode(given)}" if given else "")


def _answer(response: Response) -> Any:
    status, body = response
    if status == 204:
        return None
    try:
        answer = msgspec.json.decode(body, type=dict[str, Any])
    except msgspec.DecodeError:
        raise UnreachableError(
            f"HEADWATER_URL answered with status {status}, and not as Headwater does."
        ) from None
    if status >= 300:
        raise error_for(status, answer)
    return answer


def connect(user: str | None, *, patient: bool = True) -> AbstractContextManager[Client]:
    """To the server that HEADWATER_URL names, or else to this machine's database.

    A wrong call is refused at once, but nothing is opened before the `with`.
    """
    url, token = (os.environ.get(f"HEADWATER_{name}", "").strip() for name in ("URL", "TOKEN"))
    if not url:
        return connect_locally(user)
    if not token:
        raise click.UsageError("HEADWATER_URL is set, so HEADWATER_TOKEN is needed too.")
    if user:
        raise click.UsageError("--as is for local commands. On a server, the token says who acts.")
    return _connect_to(Server(url, token, patient=patient))


@contextmanager
def _connect_to(server: Server) -> Iterator[Client]:
    with reporting_bad_input():
        yield Client(server)


@contextmanager
def connect_locally(user: str | None) -> Iterator[Client]:
    """To this machine's database, as that user or else as an administrator."""
    with database(user) as access:
        from catalog.routing.in_process import InProcess

        yield Client(InProcess(access.user))
