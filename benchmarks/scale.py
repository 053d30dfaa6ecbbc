"""Loads two nights of the estate, and times questions about it over HTTP.

python -m benchmarks.scale --tables 100000 [--postgresql]
"""

import argparse
import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import quantiles
from tempfile import TemporaryDirectory

import psycopg

from benchmarks import estate
from tests.support.server import Installation, Server
from tests.support.services import Postgres


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def stored_bytes(installation: Installation) -> int:
    if url := installation.env.get("HEADWATER_DATABASE_URL"):
        with psycopg.connect(url) as connection:
            sql = "SELECT pg_database_size(current_database())"
            return int(connection.execute(sql).fetchall()[0][0])
    return sum(file.stat().st_size for file in installation.home.glob("headwater.sqlite3*"))


def load(installation: Installation, warehouse: estate.Estate, night: int) -> None:
    file, count = installation.home / "events.jsonl", 2 * len(warehouse.inputs)
    with file.open("w") as lines:
        for event in estate.events(warehouse, night):
            lines.write(json.dumps(event, separators=(",", ":")) + "\n")
    with file.open() as lines:
        floor = seconds(lambda: sum(1 for line in lines if json.loads(line)))
    before = stored_bytes(installation)
    took = seconds(lambda: installation.start("import", "events", str(file)).communicate())
    each = (stored_bytes(installation) - before) / count
    print(
        f"Night {night + 1}: {count / took:,.0f} events a second, "
        f"{took / floor:.1f} times json.loads, {each:,.0f} bytes an event",
        flush=True,
    )


def ask(server: Server, tables: int) -> None:
    assert server.get("datasets", limit=0)["count"] > tables * 0.9
    rng = Random(1)
    schemas = [schema["id"] for schema in server.get("schemas")["results"]]
    questions: dict[str, Callable[[], object]] = {
        "Graph, 3 hops": lambda: server.get(
            "graph", anchor=estate.table_name(rng.randrange(tables) // 200 * 200 + 100)
        ),
        "Search": lambda: server.get("search", q=f"t_{rng.randrange(tables)}", limit=25),
        "Catalogs": lambda: server.get("catalogs"),
        "Schemas": lambda: server.get("schemas"),
        "A schema's tables": lambda: server.get("datasets", schema=rng.choice(schemas)),
    }
    for name, question in questions.items():
        times = [seconds(question) for _ in range(100)]
        print(f"{name}: p95 {quantiles(times, n=20)[-1] * 1000:.0f} ms")
    hub = {"anchor": estate.table_name(0), "format": "csv"}
    print(f"A hub's impact: {seconds(lambda: server.request('GET', 'impact', fields=hub)):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10_000)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--home", type=Path, help="Keep the database here.")
    options = parser.parse_args()
    with ExitStack() as stack:
        home, settings = options.home or stack.enter_context(TemporaryDirectory()), {}
        if options.postgresql:
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        warehouse = estate.build(options.tables)
        for night in range(2):
            load(Installation(home, **settings), warehouse, night)
        server = Server(home, **settings)
        stack.callback(server.stop)
        ask(server, options.tables)


if __name__ == "__main__":
    main()
