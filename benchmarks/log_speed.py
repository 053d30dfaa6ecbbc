"""Times Headwater's import of a query log beside DataHub's `SqlParsingAggregator`.

python -m benchmarks.log_speed --datahub PYTHON [--rows 2000 20000]

PYTHON is the interpreter of an environment that has `acryl-datahub[sql-parser]` and `sqlparse`.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.scale.measuring import fetch_one
from benchmarks.shapes.query_log import _import, _parsing, _started
from benchmarks.sql_speed import ask_peer, report
from tests.support import long_logs
from tests.support.server import Server

FOUND = "  {edges:,} table edges, {flows:,} column flows, {queries:,} queries"


def found_in(home: Path) -> dict[str, int]:
    """Counted as for DataHub: distinct pairs, and no column that only decides rows."""
    server = Server(home)
    try:
        ids = [row["id"] for row in server.get("datasets", limit=500)["results"]]
        flows = server.request("POST", "graph/columns", json={"datasets": ids}).json()["flows"]
    finally:
        server.stop()
    ends: list[list[Any]] = [[x["source"], x["target"]] for x in flows if x["target"]["column"]]
    pairs = (
        "SELECT DISTINCT source_id, target_id FROM catalog_edge "
        f"WHERE valid_to = {2**62} AND source_id <> target_id"
    )
    return {
        "edges": fetch_one(server, f"SELECT count(*) FROM ({pairs})"),
        "flows": len({tuple((x["dataset"], x["column"]) for x in pair) for pair in ends}),
        "queries": fetch_one(server, "SELECT count(*) FROM catalog_query"),
    }


def time_headwater(home: Path, rows: int) -> None:
    start = _started(home)
    before = found_in(home)["queries"]
    seconds, _ = _import(home, long_logs.templated(rows))
    parsing, found = _parsing(rows), found_in(home)
    found["queries"] -= before
    report("sqlglot, parsing alone", parsing, parsing)
    report("Headwater, after its start", seconds - start, parsing, FOUND.format(**found))


def time_datahub(log: Path, rows: int, python: str) -> None:
    log.write_text("".join(json.dumps(row) + "\n" for row in long_logs.templated(rows)))
    result = ask_peer(python, "datahub-log", log)
    note = FOUND.format(**result) + f", {result['failures']} failed"
    report(f"acryl-datahub {result['version']}", result["seconds"], _parsing(rows), note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datahub", metavar="PYTHON")
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 20_000])
    options = parser.parse_args()
    for rows in options.rows:
        print(f"{rows:,} rows")
        with TemporaryDirectory() as folder:
            time_headwater(Path(folder, "home"), rows)
            if options.datahub:
                time_datahub(Path(folder, "log.jsonl"), rows, options.datahub)


if __name__ == "__main__":
    main()
