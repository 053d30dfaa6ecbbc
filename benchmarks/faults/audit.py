"""Compares what an installation holds with the estate that it was sent, or with another."""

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
STATEMENTS = f"""
    FROM catalog_statement AS s JOIN catalog_process AS process ON process.id = s.process_id
    LEFT JOIN catalog_dataset AS target ON target.id = s.target_id {{}}
    WHERE s.valid_to = {2**62}
"""
INPUTS = """
    JOIN catalog_edge AS edge ON edge.statement_id = s.id
    JOIN catalog_dataset AS source ON source.id = edge.source_id
"""
#: What must not depend on a kill. IDs and the times of imports do.
HELD = {
    "datasets": "SELECT key, kind, listed, ending FROM catalog_dataset",
    "statements": "SELECT process.name, target.key, s.origin, s.stale, s.has_gaps"
    + STATEMENTS.format(""),
    "edges": "SELECT source.key, process.name, target.key" + STATEMENTS.format(INPUTS),
    "schemas and other traits": f"""
        SELECT dataset.key, trait.key, document.digest FROM catalog_trait AS trait
        JOIN catalog_dataset AS dataset ON dataset.id = trait.dataset_id
        JOIN catalog_document AS document ON document.id = trait.document_id
        WHERE trait.valid_to = {2**62}
    """,
    "runs": """
        SELECT process.name, run.started, run.state FROM catalog_run AS run
        JOIN catalog_process AS process ON process.id = run.process_id
    """,
    "logged queries": "SELECT moment, text FROM catalog_query AS q WHERE q.user LIKE 'user%'",
}
Lineage = dict[str, Counter[tuple[Any, ...]]]


def lineage(cluster: Cluster) -> Lineage:
    held = {what: Counter(cluster.query(sql)) for what, sql in HELD.items()}
    names = dict(cluster.query("SELECT uid, key FROM catalog_dataset WHERE listed"))
    return held | {"column flows": Counter(_flows(cluster.server, names))}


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
        *differences("events in the inbox", ["done"] * len(events), states),
        *differences("recorded events", [event["run"]["runId"] for event in events], runs),
        *differences("datasets", {name for edge in edges for name in edge[::2]}, names.values()),
        *differences("edges", edges, _edges(cluster.server, names)),
        *differences("column flows", flows, _flows(cluster.server, names)),
    ]


def differences(what: str, expected: Iterable[object], found: Iterable[object]) -> list[str]:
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
                    *(names.get(source["dataset"], ""), source["column"]),
                    *(names[target["dataset"]], target["column"]),
                )
