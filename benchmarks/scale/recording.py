"""How fast events can be queried: from a file, in batches, and one a request."""

import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import urllib3

from benchmarks.scale import measuring
from benchmarks.scale.measuring import seconds
from benchmarks.scale.workload import Workload
from tests.support.events import event
from tests.support.server import Installation, Server, wait_until

Figures = Iterator[tuple[str, str]]
BATCH_EVENTS, CLIENTS = 1000, 8
LINEAGE_ROWS = " + ".join(
    f"(SELECT count(*) FROM catalog_{table})" for table in ("edge", "statement", "column", "trait")
)


def rate(workload: Workload, count: int, took: float) -> str:
    return f"{count / took:,.0f}/s, {took / count / workload.floor():.1f} x"


def from_files(installation: Installation, workload: Workload) -> Figures:
    installation.run("token", "admin")
    peak = 0.0
    for title, file in zip(("First night", "Same jobs again"), workload.nights, strict=True):
        size = measuring.stored_bytes(installation)
        rows = measuring.fetch_one(installation, f"SELECT {LINEAGE_ROWS}")
        start, process = time.perf_counter(), installation.start("import", "events", str(file))
        with measuring.watching_memory(process.pid) as samples:
            said, _ = process.communicate()
            took = time.perf_counter() - start
        assert said == f"Recorded {workload.count:,} events.\n", said
        peak = max([peak, *samples])
        yield f"{title}, from a file", rate(workload, workload.count, took)
        grown = measuring.stored_bytes(installation) - size
        yield f"{title}, stored for an event", f"{grown / workload.count / 1000:.1f} KB"
    added = measuring.fetch_one(installation, f"SELECT {LINEAGE_ROWS}") - rows
    yield "Same jobs again, new lineage rows", str(added)
    yield "Memory of an import, at most", f"{peak:.0f} MB"


def _send(pool: urllib3.PoolManager, server: Server, path: str, body: bytes) -> None:
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
    answer = pool.request("POST", f"{server.url}/api/v1/{path}", body=body, headers=headers)
    assert answer.status == 200, answer.data
    assert answer.json()["status"] == "success", answer.data


def _settle(server: Server) -> None:
    wait_until(lambda: server.get("health")["pending"] == 0, "the inbox to empty", 3600)
    assert server.get("health")["failed"] == 0


def in_batches(server: Server, events: Sequence[bytes]) -> float:
    pool, start = urllib3.PoolManager(retries=False), time.perf_counter()
    for first in range(0, len(events), BATCH_EVENTS):
        body = b"[" + b",".join(events[first : first + BATCH_EVENTS]) + b"]"
        _send(pool, server, "lineage/batch", body)
    _settle(server)
    return time.perf_counter() - start


def one_by_one(server: Server, events: Sequence[bytes]) -> float:
    pool, start = urllib3.PoolManager(maxsize=CLIENTS, retries=False), time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda body: _send(pool, server, "lineage", body), events))
    _settle(server)
    return time.perf_counter() - start


def until_visible(server: Server, name: str) -> float:
    """One event, to an idle server."""

    def send_and_look() -> None:
        server.request("POST", "lineage", body=json.dumps(event(name, "lone.s.input", name)))
        _settle(server)
        assert server.get("impact", anchor=name)["results"]

    time.sleep(1)
    return seconds(send_and_look)
