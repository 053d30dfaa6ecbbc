"""Times the SQL reader on the 99 TPC-DS statements, and on ever wider and deeper queries.

    python benchmarks/sql_speed.py SHARED_DIR [--sqllineage PYTHON] [--datahub PYTHON]

Each PYTHON is the interpreter of an environment that has `sqllineage`, or
`acryl-datahub[sql-parser]`. Fails if the reader takes over three times as long as parsing alone,
or if its time grows much faster than its input.
"""

import argparse
import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import psutil
import sqlglot

from catalog.readers.sql import analyze

MAX_TIMES_PARSING = 3.0
# Time for each column or CTE, at the largest size, against that at the smallest.
MAX_GROWTH = 2.0
ROUNDS = 15


def best_times(*jobs: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """The jobs take turns, so that a busy moment slows all of them."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            gc.collect()
            start = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - start)
    return best


def chain(columns: int, ctes: int) -> str:
    names = [f"c{index}" for index in range(columns)]
    items = ", ".join(f"{name} + 1 AS {name}" for name in names)
    steps = [f"s{n} AS (SELECT {items} FROM s{n - 1} WHERE c0 > {n})" for n in range(1, ctes + 1)]
    return f"CREATE TABLE wide AS WITH {', '.join(steps)} SELECT * FROM s{ctes}"


def time_tpcds(cases: Path, schema: Path) -> bool:
    statements = [json.loads(line)["sql"] for line in cases.read_text("utf-8").splitlines()]
    schemas = json.loads(schema.read_text("utf-8"))

    def each(read: Callable[[str], object]) -> None:
        for sql in statements:
            read(sql)

    parsing, with_schemas, without = best_times(
        partial(each, sqlglot.parse_one),
        partial(each, partial(analyze, schemas=schemas)),
        partial(each, analyze),
    )
    print(f"{len(statements)} TPC-DS statements")
    report(f"sqlglot {sqlglot.__version__}, parsing alone", parsing, parsing)
    report("Headwater, with schemas", with_schemas, parsing)
    report("Headwater, without", without, parsing)
    lines = "".join(json.dumps({"sql": sql, "schemas": schemas}) + "\n" for sql in statements)
    report(
        "`analyze --jsonl`, with schemas", *time_command(lines, partial(each, sqlglot.parse_one))
    )
    return max(with_schemas, without) <= MAX_TIMES_PARSING * parsing


def time_command(lines: str, parse: Callable[[], object]) -> tuple[float, float]:
    """The processor time of both its processes once they have started, and that of parsing."""
    command = [str(Path(sys.executable).with_name("headwater")), "analyze", "--jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:

        def used_after_round() -> float:
            assert run.stdin
            assert run.stdout
            for line in lines.splitlines(keepends=True):
                print(line, end="", file=run.stdin, flush=True)
                run.stdout.readline()
            process = psutil.Process(run.pid)
            return sum(sum(x.cpu_times()[:2]) for x in (process, *process.children()))

        used, parsing = [used_after_round()], list[float]()
        for _ in range(ROUNDS):
            used.append(used_after_round())
            parsing += best_times(parse, rounds=1)
    # The system counts in ticks, which is too coarse for the best of the rounds.
    return (used[-1] - used[0]) / ROUNDS, sum(parsing) / ROUNDS


def report(label: str, seconds: float, parsing: float, note: str = "") -> None:
    print(f"  {label:<36}{seconds * 1000:>9,.0f} ms{seconds / parsing:>8.1f} x{note}")


def ask_peer(python: str, *arguments: object) -> Any:
    done = subprocess.run(
        [python, "-P", str(Path(__file__).with_name("sql_peers.py")), *map(str, arguments)],
        env={**os.environ, "DATAHUB_TELEMETRY_ENABLED": "false"},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


def time_peer(name: str, python: str, cases: Path, schema: Path) -> None:
    statements = [json.loads(line)["sql"] for line in cases.read_text("utf-8").splitlines()]
    [parsing] = best_times(lambda: sum(sqlglot.parse_one(sql) is None for sql in statements))
    result = ask_peer(python, name, cases, schema)
    note = f"  ({result['failures']} failed)" if result["failures"] else ""
    report(f"{name} {result['version']}", result["seconds"], parsing, note)


def time_growth(title: str, queries: dict[int, str]) -> bool:
    times = best_times(*(partial(analyze, sql) for sql in queries.values()), rounds=3)
    print(title)
    for size, seconds in zip(queries, times, strict=True):
        print(f"  {size:>6,}{seconds * 1000:>9,.0f} ms{seconds / size * 1e6:>9,.0f} us each")
    return times[-1] / max(queries) <= MAX_GROWTH * times[0] / min(queries)


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the SQL reader.")
    parser.add_argument("shared", type=Path, metavar="SHARED_DIR")
    parser.add_argument("--sqllineage", metavar="PYTHON")
    parser.add_argument("--datahub", metavar="PYTHON")
    args = parser.parse_args()
    cases, schema = (
        args.shared / "data/sql" / name for name in ("tpcds.jsonl", "tpcds-schema.json")
    )
    is_fast = time_tpcds(cases, schema)
    for name, python in (("sqllineage", args.sqllineage), ("acryl-datahub", args.datahub)):
        if python:
            time_peer(name, python, cases, schema)
    is_linear = [
        time_growth("Columns, through 10 CTEs", {n: chain(n, 10) for n in (250, 500, 1000, 2000)}),
        time_growth("CTEs, of 10 columns", {n: chain(10, n) for n in (250, 500, 1000, 2000)}),
    ]
    if not is_fast:
        print(
            f"The reader takes over {MAX_TIMES_PARSING} times as long as parsing.", file=sys.stderr
        )
    if not all(is_linear):
        print("The reader's time does not grow in step with its input.", file=sys.stderr)
    return 0 if is_fast and all(is_linear) else 1


if __name__ == "__main__":
    sys.exit(main())
