"""The report of a tag that runs down a long chain of tables."""

import json
from collections.abc import Iterator
from tempfile import TemporaryDirectory

import psutil
import urllib3

from benchmarks.scale.measuring import MEGABYTE, watching_memory
from tests.support.events import dataset, event
from tests.support.server import Server

TABLES = 200
REQUESTS = {
    "a page": {"limit": 50, "steps": 8},
    "as CSV": {"format": "csv", "steps": 20},
    "with every path whole": {},
}


def copies(tables: int, *, is_chain: bool = True) -> Iterator[object]:
    """Each copies the table before it, or else the first."""
    for number in range(1, tables):
        source, target = f"dw.s.t{number - 1 if is_chain else 0}", f"dw.s.t{number}"
        made = dataset(target, "email", {"email": f"{source}.email"})
        yield event(f"copy_{number}", [dataset(source, "email")], [made])


def cost(server: Server, path: str, query: dict[str, object]) -> str:
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    with watching_memory(process.pid) as samples:
        answer: urllib3.BaseHTTPResponse = server.request(
            "GET", path, fields=query, preload_content=False
        )
        assert answer.status == 200
        size = sum(map(len, answer.stream()))
    seconds = sum(process.cpu_times()[:2]) - before
    memory = max(process.memory_info().rss / MEGABYTE, *samples, 0)
    return f"{size / 1e6:.2f} MB, in {seconds:.1f} s of CPU and {memory:.0f} MB of memory"


def _costs(tables: int) -> list[str]:
    with TemporaryDirectory() as home:
        server = Server(home)
        try:
            server.record(copies(tables))
            tag = {"tag": "pii", "dataset": "dw.s.t0", "column": "email"}
            assert server.request("POST", "tags", body=json.dumps(tag)).status == 201
            return [cost(server, "tags/report", {"tag": "pii", **x}) for x in REQUESTS.values()]
        finally:
            server.stop()


def figures() -> Iterator[tuple[str, str, str]]:
    for name, short, long in zip(REQUESTS, _costs(TABLES), _costs(10 * TABLES), strict=True):
        yield f"Tag report on a chain of {TABLES} / {10 * TABLES:,} tables, {name}", short, long
