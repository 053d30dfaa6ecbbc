"""A query log of 300 templates: its import, the events beside its second reading, and staging.

python -m benchmarks.shapes.query_log --rows 100000 1000000   # only the import, at these sizes
"""

import argparse
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlglot

from benchmarks.scale.measuring import fetch_one, seconds
from tests.support import long_logs
from tests.support.events import event
from tests.support.server import Installation, Server, wait_until

ROWS, STAGED_ROWS, PARSED_ROWS = 2000, 600, 50_000


def _import(home: Path, rows: Iterable[dict[str, str]]) -> tuple[float, float]:
    """Processor seconds, with those of the SQL reader, and the peak of memory in MB."""
    installation = Installation(home)
    with (home / "log.jsonl").open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    process = installation.start(
        "import", "query-log", "log.jsonl", "--namespace", long_logs.NAMESPACE
    )
    with closing(process.stdout):
        said = process.stdout.read()
    _, process.returncode, used = os.wait4(process.pid, 0)
    assert process.returncode == 0, said
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def _started(home: Path) -> float:
    """Sets up the database. Returns what the command takes for a log of one row."""
    row = next(long_logs.templated(1)) | {"text": "SELECT 1"}
    _import(home, [row])
    return _import(home, [row])[0]


def _parsing(rows: int) -> float:
    """Of a long log, the first rows are timed for all."""
    texts = [row["text"] for row in long_logs.templated(min(rows, PARSED_ROWS))]
    start = time.process_time()
    for text in texts:
        sqlglot.parse_one(text, dialect="snowflake")
    return (time.process_time() - start) * rows / len(texts)


def _send(server: Server, number: int, *, waits: bool) -> None:
    """Returns once the column lineage of the event's SQL is visible."""
    sql = {"query": f"INSERT INTO s.out{number} (y) SELECT x FROM s.a"}
    sent = event(f"other{number}", "s.a", f"s.out{number}", sql=sql)
    if waits:
        server.record([sent])
    else:
        assert server.request("POST", "lineage", body=json.dumps(sent)).status == 200
    asked = {"anchor": f"s.out{number}", "column": "y"}
    wait_until(lambda: server.request("GET", "impact", fields=asked).json().get("results"), "it")


def _beside_rereading(home: Path) -> tuple[float, float, float]:
    """The longest that an event took, and a sender who waits; and how long the backlog lasted."""
    server, numbers = Server(home), count()
    senders: list[Callable[[int], None]] = [partial(_send, server, waits=x) for x in (False, True)]
    try:
        for send in senders * 2:
            send(next(numbers))
        start, longest = time.perf_counter(), [0.0, 0.0]
        server.request("POST", "lineage/batch", body=json.dumps(long_logs.schemas()))
        while server.get("health")["pending"]:
            for at, send in enumerate(senders):
                longest[at] = max(longest[at], seconds(partial(send, next(numbers))))
            time.sleep(0.5)
        return longest[0], longest[1], time.perf_counter() - start
    finally:
        server.stop()


def _of_import(home: Path, rows: int) -> list[str]:
    start = _started(home)
    taken, memory = _import(home, long_logs.templated(rows))
    ratio = (taken - start) / _parsing(rows)
    return [f"{taken - start:.1f} s", f"{ratio:.1f} times", f"{memory:.0f} MB"]


def _of_templates(rows: int) -> list[str]:
    with TemporaryDirectory() as folder:
        found = _of_import(home := Path(folder), rows)
        return [*found, *(f"{x:.1f} s" for x in _beside_rereading(home))]


def _of_staging(rows: int) -> str:
    with TemporaryDirectory() as folder:
        _import(home := Path(folder), long_logs.staged(rows))
        counts = (f"SELECT count(*) FROM catalog_{x}" for x in ("process", "dataset"))
        return "{} and {}".format(*(fetch_one(Installation(home), sql) for sql in counts))


def figures() -> Iterator[tuple[str, str, str]]:
    log = f"A log of 300 templates, {ROWS:,} / {10 * ROWS:,} rows"
    titles = (
        f"{log}: processor time, after the command's start",
        f"{log}: that, beside sqlglot's parsing of its rows",
        f"{log}: peak memory",
        f"{log}: an event and its SQL are visible while it is read again, at worst",
        f"{log}: the same for a sender who waits",
        f"{log}: all of it has been read again",
    )
    yield from zip(titles, _of_templates(ROWS), _of_templates(10 * ROWS), strict=True)
    staged = f"Five flows through staging tables, {STAGED_ROWS:,} / {10 * STAGED_ROWS:,} rows"
    few, many = map(_of_staging, (STAGED_ROWS, 10 * STAGED_ROWS))
    yield f"{staged}: processes and datasets", few, many


def main() -> None:
    parser = argparse.ArgumentParser(description="Imports a log of 300 templates.")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    sizes = parser.parse_args().rows
    print("| Rows | Processor time | Beside parsing | Peak memory |\n|---|---|---|---|")
    for rows in sizes:
        with TemporaryDirectory() as folder:
            print(f"| {rows:,} | {' | '.join(_of_import(Path(folder), rows))} |", flush=True)


if __name__ == "__main__":
    main()
