"""Imports events captured from Spark and Airflow, and checks the lineage that they give.

python -m benchmarks.captured_events SHARED_FOLDER
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.support.server import Server


def distances(server: Server, **query: str) -> dict[str, int]:
    rows = server.get("impact", direction="upstream", **query)["results"]
    return {row["name"]: row["distance"] for row in rows if row["kind"] != "process"}


def check_spark(server: Server) -> None:
    sources = distances(server, anchor="default.tbl1")
    assert sources == {"default.cll_source1": 1, "default.cll_source2": 1}, sources
    table = server.get("graph", anchor="default.tbl1")["anchor"]
    flows = server.request("POST", "graph/columns", json={"datasets": [table]}).json()["flows"]
    into_columns = [flow for flow in flows if flow["target"]["column"]]
    assert len(into_columns) == 3 < len(flows), flows


def check_airflow(server: Server) -> None:
    column: dict[str, Any]
    for column in ({}, {"column": "a"}):
        sources = distances(server, anchor="gs://mock-bucket/result.csv", **column)
        assert sources["gs://mock-bucket/test.csv"] == 3, sources


def check_hive(server: Server) -> None:
    names = [row["name"] for row in server.get("datasets")["results"]]
    assert names == ["default.t1", "default.t2"], names
    assert server.get("impact", anchor="default.t2")["gaps"] == []


CHECKS = {
    "spark_hive.jsonl": check_hive,
    "spark_column_lineage.jsonl": check_spark,
    "airflow_bigquery_gcs.jsonl": check_airflow,
}


def main(shared: Path) -> None:
    files = {file.name: file.resolve() for file in sorted(shared.glob("data/events/*.jsonl"))}
    assert CHECKS.keys() <= files.keys(), f"{shared} lacks the captured events."
    for name, file in files.items():
        with TemporaryDirectory() as home:
            server = Server(home)
            try:
                print(name, server.run("import", "events", file).stdout, end="")
                datasets = server.get("datasets")["results"]
                assert any(server.get("graph", anchor=row["id"])["edges"] for row in datasets)
                if name in CHECKS:
                    CHECKS[name](server)
            finally:
                server.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
