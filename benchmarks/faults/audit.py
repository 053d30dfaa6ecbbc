"""Compares what an installation holds with the estate that it was sent."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from benchmarks.estate import Estate, table_name
from benchmarks.faults.cluster import Cluster
from tests.support.server import Server

PAGE = 500
RECORDED_RUNS = """
    SELECT run.key FROM catalog_observation AS observation
    JOIN catalog_run AS run ON run.id = observation.run_id
"""


def audit(cluster: Cluster, estate: Estate, events: Sequence[dict[str, Any]]) -> list[str]:
    """What is wrong, in words. Every one of `events` was acknowledged."""
    names = _dataset_names(cluster.server)
    edges = [
        (table_name(source), f"build_t_{table}", table_name(table))
        for table, sources in estate.inputs.items()
        for source in sources
    ]
    flows = [
        (table_name(source), f"c_{source_column}", table_name(table), f"c_{column}")
        for (table, column), sources in estate.sources.items()
        for source, source_column in sources
    ]
    states = [state for (state,) in cluster.query("SELECT state FROM catalog_inboxevent")]
    runs = [key for (key,) in cluster.query(RECORDED_RUNS)]
    return [
        *_differences("events in the inbox", ["done"] * len(events), states),
        *_differences("recorded events", [event["run"]["runId"] for event in events], runs),
        *_differences("datasets", {name for edge in edges for name in edge[::2]}, names.values()),
        *_differences("edges", edges, _edges(cluster.server, names)),
        *_differences("column flows", flows, _flows(cluster.server, names)),
    ]


def _differences(what: str, expected: Iterable[object], found: Iterable[object]) -> list[str]:
    wanted, held = Counter(expected), Counter(found)
    return [
        f"{rest.total()} {what} are {fault}, such as {next(iter(rest))}."
        for fault, rest in (("missing", wanted - held), ("too many", held - wanted))
        if rest
    ]


def _dataset_names(server: Server) -> dict[str, str]:
    return {
        row["id"]: row["name"]
        for offset in range(0, server.get("datasets", limit=0)["count"], PAGE)
        for row in server.get("datasets", limit=PAGE, offset=offset)["results"]
    }


def _edges(server: Server, datasets: dict[str, str]) -> Iterable[tuple[str | None, ...]]:
    for dataset in datasets:
        graph = server.get("graph", anchor=dataset, upstream=1, downstream=0)
        names = {node["id"]: node["name"] for node in graph["nodes"]}
        for edge in graph["edges"]:
            if edge["target"] == dataset:
                yield tuple(names.get(edge[end]) for end in ("source", "process", "target"))


def _flows(server: Server, names: dict[str, str]) -> Iterable[tuple[str, ...]]:
    ids = list(names)
    for start in range(0, len(ids), PAGE):
        some = ids[start : start + PAGE]
        answer = server.request("POST", "graph/columns", json={"datasets": some}).json()
        for source, target in ((flow["source"], flow["target"]) for flow in answer["flows"]):
            if target["dataset"] in some:
                yield (
                    *(names[source["dataset"]], source["column"]),
                    *(names[target["dataset"]], target["column"]),
                )
