"""How long an event takes while slow console queries run and wait, or an import is applied."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.links import plain_names
from benchmarks.scale.measuring import seconds
from tests.support.events import event
from tests.support.server import Server, wait_until
from tests.support.services import kill

QUERIES, LINKS = 4, 10_000
ENDLESS = json.dumps({"sql": "SELECT sum(hash(x)) FROM range(1000000000000) AS numbers(x)"})


def _delays(queries: int, **settings: object) -> tuple[str, str]:
    """The time until one event is acknowledged, and until it is recorded."""
    with TemporaryDirectory() as home, ThreadPoolExecutor(queries) as clients:
        server = Server(home, MAX_QUERY_SECONDS=8, **settings)
        try:
            server.record([event("first", "a", "b")])
            for _ in range(queries):
                clients.submit(server.request, "POST", "query", body=ENDLESS)
            time.sleep(2)
            start = time.perf_counter()
            answer = server.request("POST", "lineage", body=json.dumps(event("next", "b", "c")))
            taken = time.perf_counter() - start
            if answer.status != 200:
                return f"{answer.status} after {taken:.2f} s", "never"
            wait_until(lambda: not server.get("health")["pending"], "the event")
            return f"{taken:.2f} s", f"{time.perf_counter() - start:.2f} s"
        finally:
            kill(server.process)
            server.stop()


def _beside_import(links: int, **settings: object) -> str:
    """The longest time until an event is recorded, of those sent while a file is applied."""
    with TemporaryDirectory() as home:
        server = Server(home, **settings)
        try:
            server.record([event("first", "a", "b")])
            task = server.request("POST", "links/import?name=long", body=plain_names(links)).json()
            delays = list[float]()
            while not (found := server.get(f"background-tasks/{task['id']}"))["ended_at"]:
                body = json.dumps(event(f"next_{len(delays)}", "b", "c"))
                delays.append(seconds(partial(_send_and_wait, server, body)))
                time.sleep(0.2)
            assert found["result"]["file"]["link_count"] == links, found["error"]
            return f"{max(delays):.2f} s"
        finally:
            server.stop()


def _send_and_wait(server: Server, body: str) -> None:
    answer = server.request("POST", "lineage", body=body)
    assert answer.status == 200, answer.data
    wait_until(lambda: not server.get("health")["pending"], "the event")


def figures(**settings: object) -> Iterator[tuple[str, str, str]]:
    """`settings` are the server's, such as `DATABASE_URL`."""
    few, many = (_delays(count, **settings) for count in (QUERIES, 10 * QUERIES))
    beside = f"beside {QUERIES} / {10 * QUERIES} endless console queries"
    yield f"An event is acknowledged, {beside}", few[0], many[0]
    yield f"An event is recorded, {beside}", few[1], many[1]
    small, large = (_beside_import(count, **settings) for count in (LINKS, 10 * LINKS))
    yield f"The slowest event, beside an import of {LINKS:,} / {10 * LINKS:,} links", small, large
