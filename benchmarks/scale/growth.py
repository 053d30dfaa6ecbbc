"""Loads the estate's first night at two sizes on PostgreSQL, and asks both servers in turn.

python -m benchmarks.scale.growth [--tables 10000 1000000] [--postgresql URL]

A million tables take about 20 GB of disk, with their file of events.
"""

import argparse
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.scale import measuring, recording
from benchmarks.scale.asking import WARM_UP, Asker
from benchmarks.scale.workload import Workload
from tests.support.server import Installation, Server
from tests.support.services import Postgres

TIMES, REPORT_SECONDS = 500, 60
LAST_TABLE = "SELECT coalesce(max(id), 0) FROM catalog_dataset"


def load(installation: Installation, tables: int) -> Workload:
    """Reports as it goes, which shows a rate that decays or memory that grows."""
    installation.run("token", "admin")
    if measuring.fetch_one(installation, "SELECT count(*) FROM catalog_dataset") >= tables * 0.99:
        return Workload(tables, installation.home, nights=0)
    workload = Workload(tables, installation.home, nights=1)
    start = time.perf_counter()
    process = installation.start("import", "events", str(workload.nights[0]))
    with measuring.watching_memory(process.pid) as samples:
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(REPORT_SECONDS)
            took, done = time.perf_counter() - start, measuring.fetch_one(installation, LAST_TABLE)
            print(f"{took:.0f} s: {done:,} tables, {max(samples):.0f} MB", file=sys.stderr)
    said, _ = process.communicate()
    assert said.startswith(f"Recorded {workload.count:,} events.\n"), said
    stored = measuring.stored_bytes(installation) / workload.count / 1000
    rate = recording.rate(workload, workload.count, took)
    print(f"{tables:,} tables: {rate}, {stored:.1f} KB an event, {max(samples):.0f} MB", flush=True)
    workload.nights[0].unlink()
    return workload


def compare(askers: list[Asker]) -> None:
    small, large = (asker.questions() for asker in askers)
    print("| | Small: median, p95 | Large: median, p95 | Ratio of p95 |\n|---|---|---|---|")
    for name in small:
        times = measuring.in_turn([small[name], large[name]], TIMES, WARM_UP)
        tails = [measuring.p95_milliseconds(each) for each in times]
        cells = (f"{median(x) * 1000:.0f}, {y:.0f} ms" for x, y in zip(times, tails, strict=True))
        print(f"| {name} | {' | '.join(cells)} | {tails[1] / tails[0]:.2f} |", flush=True)


def database(server: str, name: str) -> str:
    with (
        psycopg.connect(server, autocommit=True) as connection,
        suppress(psycopg.errors.DuplicateDatabase),
    ):
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, nargs=2, default=[10_000, 1_000_000])
    parser.add_argument(
        "--postgresql",
        metavar="URL",
        help="Of any database on your own server, which then keeps `estate_N` for the next run.",
    )
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        postgresql = options.postgresql or stack.enter_context(Postgres(fsync=True)).url()
        askers = []
        for tables in options.tables:
            home, url = folder / str(tables), database(postgresql, f"estate_{tables}")
            workload = load(Installation(home, DATABASE_URL=url), tables)
            server = Server(home, DATABASE_URL=url)
            stack.callback(server.stop)
            askers.append(Asker(server, workload))
        compare(askers)


if __name__ == "__main__":
    main()
