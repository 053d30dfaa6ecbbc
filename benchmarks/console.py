"""Times console queries over HTTP, on an estate that `benchmarks.scale` has loaded.

python -m benchmarks.scale --tables 100000 --database sqlite --home DIR
python -m benchmarks.console --tables 100000 --home DIR
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import median, quantiles

from benchmarks import estate
from benchmarks.scale.measuring import seconds
from tests.support.server import Server

REPEATS = 40
QUERIES = {
    "table_lineage of one table": (
        "SELECT * FROM system.access.table_lineage WHERE target_table_full_name = '{name}'"
    ),
    "column_lineage of one table": (
        "SELECT * FROM system.access.column_lineage "
        "WHERE source_table_name = '{label}' OR target_table_name = '{label}'"
    ),
    "GET_LINEAGE, 5 hops": "SELECT * FROM GET_LINEAGE('{name}', 'TABLE', 'UPSTREAM')",
}
UNFILTERED = "SELECT count(*) FROM system.access.table_lineage"


def asking(server: Server, sql: str) -> Callable[[], None]:
    def ask() -> None:
        response = server.request("POST", "query", json={"sql": sql})
        assert response.status == 200, response.data
        assert response.json()["rows"], sql

    return ask


def measure(server: Server, tables: int) -> None:
    rng = Random(1)
    print(f"The first query, which starts the engine: {seconds(asking(server, 'SELECT 1')):.2f} s")
    for title, sql in QUERIES.items():
        middles = (rng.randrange(tables) // 200 * 200 + 100 for _ in range(REPEATS))
        texts = (sql.format(name=estate.table_name(n), label=f"t_{n}") for n in middles)
        times = [seconds(asking(server, text)) * 1000 for text in texts]
        print(f"{title}: median {median(times):.0f} ms, p95 {quantiles(times, n=20)[-1]:.0f} ms")
    print(f"All of table_lineage: {seconds(asking(server, UNFILTERED)):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10_000)
    parser.add_argument("--home", type=Path, required=True)
    options = parser.parse_args()
    server = Server(options.home, MAX_QUERY_SECONDS=110)
    try:
        measure(server, options.tables)
    finally:
        server.stop()


if __name__ == "__main__":
    main()
