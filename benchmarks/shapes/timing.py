"""A scratch server, and the time that it takes over a request."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.scale.measuring import seconds
from tests.support.server import Server

BATCH_EVENTS, EVENTS, REQUESTS = 1000, 15, 3


@contextmanager
def serving() -> Iterator[Server]:
    with TemporaryDirectory() as home:
        server = Server(home)
        try:
            yield server
        finally:
            server.stop()


def record(server: Server, events: Iterable[object]) -> None:
    waiting = iter(events)
    while batch := list(islice(waiting, BATCH_EVENTS)):
        answer = server.request("POST", "lineage/batch?wait=true", body=json.dumps(batch))
        assert answer.json()["status"] == "success", answer.data


def one_more(server: Server, events: Iterator[object]) -> str:
    """Until it is recorded, with its SQL."""
    times = [seconds(lambda: record(server, [next(events)])) for _ in range(EVENTS)]
    return f"{1000 * median(times):.0f} ms"


def asking(server: Server, path: str, **query: object) -> str:
    took = median(seconds(lambda: server.get(path, **query)) for _ in range(REQUESTS))
    return f"{took:.2f} s, {len(json.dumps(server.get(path, **query))) / 1000:,.0f} KB"


def history_page(server: Server, name: str) -> str:
    """As the History tab asks for it."""
    found = server.get("graph", anchor=name, upstream=0, downstream=0)["anchor"]
    return asking(server, f"datasets/{found}/history", limit=20, count_ahead=80)
