"""Clocks, and the memory and storage of an installation."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from statistics import quantiles
from threading import Event, Thread
from typing import Any

import psutil
import psycopg

from tests.support.server import Installation

MEGABYTE = 1024 * 1024


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def in_turn(actions: Sequence[Callable[[], object]], times: int, warm_up: int) -> list[list[float]]:
    """The seconds of each action. They take turns, so a busy machine slows all of them alike."""
    rounds = [[seconds(action) for action in actions] for _ in range(warm_up + times)]
    return [list(column) for column in zip(*rounds[warm_up:], strict=True)]


def p95_milliseconds(times: Iterable[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1] * 1000


def fetch_one(installation: Installation, sql: str) -> Any:
    url = installation.env.get("HEADWATER_DATABASE_URL")
    file = installation.home / "headwater.sqlite3"
    connection: Any = psycopg.connect(url) if url else sqlite3.connect(file)
    with closing(connection):
        return connection.execute(sql).fetchone()[0]


def stored_bytes(installation: Installation) -> int:
    if "HEADWATER_DATABASE_URL" in installation.env:
        return int(fetch_one(installation, "SELECT pg_database_size(current_database())"))
    sql = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
    return int(fetch_one(installation, sql))


def megabytes(pid: int) -> list[float]:
    """The resident memory of a process, and of each that it started."""
    sizes = []
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_info().rss / MEGABYTE)
    return sizes


@contextmanager
def watching_memory(*pids: int) -> Iterator[list[float]]:
    """Yields a list that fills with samples, each of one process."""
    samples, stopped = list[float](), Event()

    def sample() -> None:
        while not stopped.wait(0.25):
            samples.extend(size for pid in pids for size in megabytes(pid))

    thread = Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        stopped.set()
        thread.join()
