"""How long an event takes while slow console queries run and wait."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from tests.support.events import event
from tests.support.server import Server, wait_until
from tests.support.services import kill

QUERIES = 4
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


def figures(**settings: object) -> Iterator[tuple[str, str, str]]:
    """`settings` are the server's, such as `DATABASE_URL`."""
    few, many = (_delays(count, **settings) for count in (QUERIES, 10 * QUERIES))
    beside = f"beside {QUERIES} / {10 * QUERIES} endless console queries"
    yield f"An event is acknowledged, {beside}", few[0], many[0]
    yield f"An event is recorded, {beside}", few[1], many[1]
