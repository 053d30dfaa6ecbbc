"""A year of a mid-sized company: frequent jobs, streams, backfills, drift and a daily log."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.scale import measuring
from benchmarks.shapes.timing import asking, history_page, one_more, serving
from tests.support import long_logs
from tests.support.events import at, dataset, event, job_type
from tests.support.server import Server

DAYS, MINUTES = 360, 24 * 60
NIGHTLY_JOBS, LOG_ROWS = 100, 100
#: Each month, one table gains a column and one job is run again for its last 30 days.
MONTH = 30
TITLES = (
    "events and logged queries",
    "its last tenth is recorded in",
    "stored",
    "one more five-minute run",
    "one more heartbeat",
    "one more run of a backfill",
    "History of the last table",
    "`diff` of the last month",
    "a graph of 3 hops",
)


def _run(job: str, source: str, target: str, time: str, added: int = 0) -> dict[str, object]:
    columns = " ".join(["id:int amount:int", *(f"extra_{x}:int" for x in range(added))])
    made = dataset(target, columns, {x: f"{source}.{x}" for x in ("id", "amount")})
    return dict(event(job, source, [made], time=time))


def _frequent(minute: int) -> dict[str, object]:
    return _run("sync", "dw.raw.orders", "dw.core.t_0", at(minute))


def _heartbeat(minute: int) -> dict[str, object]:
    more = {"run": "one", "jobType": job_type("JOB", "STREAMING")}
    return dict(event("stream", "dw.raw.clicks", "dw.raw.orders", "RUNNING", at(minute), **more))


def _nightly(job: int, day: int, minute: int = 0) -> dict[str, object]:
    added = max(0, day // MONTH) if job == NIGHTLY_JOBS else 0
    tables = f"dw.core.t_{job // 2}", f"dw.core.t_{job}"
    return _run(f"build_{job}", *tables, at(job + minute, day), added)


def _events(days: range) -> Iterator[object]:
    for day in days:
        for minute in range(day * MINUTES, (day + 1) * MINUTES, 5):
            yield from (_frequent(minute), _heartbeat(minute))
        yield from (_nightly(job, day) for job in range(1, NIGHTLY_JOBS + 1))
        if day % MONTH == MONTH - 1:
            yield from (_nightly(1, day - back, minute=1) for back in range(MONTH))


def _log(days: range) -> Iterator[object]:
    for day in days:
        for row in long_logs.templated(LOG_ROWS):
            time = datetime.fromisoformat(row["time"]) + timedelta(days=day)
            yield row | {"time": time.isoformat()}


def _import(server: Server, kind: str, rows: Iterable[object], *options: str) -> None:
    with (file := Path(server.home, "rows.jsonl")).open("w") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)
    server.run("import", kind, file, *options)


def _record(server: Server, days: range) -> None:
    _import(server, "events", _events(days))
    _import(server, "query-log", _log(days), "--namespace", long_logs.NAMESPACE)


def _after(server: Server, days: int, took: float) -> Iterator[str]:
    counts = (f"SELECT count(*) FROM catalog_{x}" for x in ("inboxevent", "query"))
    yield " and ".join(f"{measuring.fetch_one(server, sql):,}" for sql in counts)
    yield f"{took:.0f} s"
    yield f"{measuring.stored_bytes(server) / 1e6:.0f} MB"
    yield one_more(server, map(_frequent, count(days * MINUTES)))
    yield one_more(server, map(_heartbeat, count(days * MINUTES)))
    yield one_more(server, (_nightly(2, -back) for back in count(days)))
    last = f"dw.core.t_{NIGHTLY_JOBS}"
    yield history_page(server, last)
    yield asking(server, "diff", anchor=last, **{"from": at(days=days - MONTH)})
    yield asking(server, "graph", anchor="dw.core.t_1")


def figures() -> Iterator[tuple[str, str, str]]:
    columns = []
    with serving() as server:
        for start in range(0, DAYS, tenth := DAYS // 10):
            days = range(start, start + tenth)
            took = measuring.seconds(partial(_record, server, days))
            if days.stop in (tenth, DAYS):
                columns.append(list(_after(server, days.stop, took)))
    titles = (f"{DAYS // 10} / {DAYS} days of a company: {title}" for title in TITLES)
    yield from zip(titles, *columns, strict=True)
