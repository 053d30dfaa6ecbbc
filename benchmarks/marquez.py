"""Sends the estate to a running Marquez and to Headwater, and asks both, in turns.

python -m benchmarks.marquez ADDRESS [--postgresql URL]

The events stay in that Marquez, so give it an empty database.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import urllib3

from benchmarks import estate
from benchmarks.scale import measuring, recording
from benchmarks.scale.growth import database
from benchmarks.scale.workload import Workload
from tests.support.server import Server
from tests.support.services import Postgres

SLICES, LONE_EVENTS, WARM_UP, TIMES, HOPS = 6, 20, 20, 100, 3
#: PostgreSQL gathers statistics once a minute, and both plan badly without them.
REST_SECONDS = 65


class Answer(NamedTuple):
    #: Tables and jobs, or columns.
    names: set[str]
    size: int


class Side:
    """A server that takes OpenLineage events."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        headers = headers | {"Content-Type": "application/json"}
        self._url = f"{url.rstrip('/')}/api/v1"
        self._pool = urllib3.PoolManager(
            headers=headers, maxsize=recording.CLIENTS, retries=False, timeout=300
        )

    def send(self, body: bytes) -> None:
        answer = self._pool.request("POST", f"{self._url}/lineage", body=body)
        assert answer.status in (200, 201), (self._url, answer.status, answer.data)

    def get(self, path: str, **query: object) -> tuple[Any, int]:
        fields = {name: str(value) for name, value in query.items()}
        answer = self._pool.request("GET", f"{self._url}/{path}", fields=fields)
        assert answer.status == 200, (self._url, answer.status, answer.data)
        return answer.json(), len(answer.data)

    def take(self, events: Sequence[bytes]) -> None:
        """Returns when they can be queried. A run's end is sent after its start was answered."""
        with ThreadPoolExecutor(recording.CLIENTS) as clients:
            for half in events[::2], events[1::2]:
                list(clients.map(self.send, half))


class Marquez(Side):
    """It answers an event once it has recorded it."""

    def graph(self, table: str, hops: int = HOPS) -> Answer:
        found, size = self.get("lineage", nodeId=f"dataset:{estate.NAMESPACE}:{table}", depth=hops)
        return Answer({node["data"]["name"] for node in found["graph"]}, size)

    def column(self, table: str, column: str) -> Answer:
        node = f"datasetField:{estate.NAMESPACE}:{table}:{column}"
        found, size = self.get("column-lineage", nodeId=node, depth=estate.LAYERS)
        names = {".".join(node["id"].split(":")[-2:]) for node in found["graph"]}
        return Answer(names - {f"{table}.{column}"}, size)


class Headwater(Side):
    def take(self, events: Sequence[bytes]) -> None:
        super().take(events)
        while (health := self.get("health")[0])["pending"]:
            time.sleep(0.01)
        assert not health["failed"]

    def graph(self, table: str, hops: int = HOPS) -> Answer:
        found, size = self.get("graph", anchor=table, upstream=hops, downstream=hops)
        return Answer({node["name"] for node in found["nodes"]}, size)

    def column(self, table: str, column: str) -> Answer:
        found, size = self.get("impact", anchor=table, column=column, direction="upstream")
        return Answer({f"{x['name']}.{x['column']}" for x in found["results"] if x["column"]}, size)


Sides = tuple[Headwater, Marquez]


def row(title: str, ours: float, theirs: float, form: str = ",.0f") -> str:
    return f"| {title} | {ours:{form}} | {theirs:{form}} | {theirs / ours:.1f} |"


def timing(title: str, times: list[list[float]]) -> Iterator[str]:
    yield row(f"{title}: median, ms", *(median(each) * 1000 for each in times))
    yield row(f"{title}: p95, ms", *map(measuring.p95_milliseconds, times))


def night(sides: Sides, workload: Workload) -> Iterator[str]:
    """The first slice warms both up."""
    events = workload.nights[0].read_bytes().splitlines()
    size = 2 * -(-len(events) // (2 * SLICES))
    slices = [events[start : start + size] for start in range(0, len(events), size)]
    times = [[measuring.seconds(partial(side.take, x)) for side in sides] for x in slices]
    each = (sum(took) * 1000 / (len(events) - size) for took in zip(*times[1:], strict=True))
    yield row(f"One event a request, {recording.CLIENTS} clients: ms an event", *each, ",.1f")


def lone_events(sides: Sides, workload: Workload) -> Iterator[str]:
    """The ends of runs of new jobs, each to an idle server."""
    times: list[list[float]] = [[], []]
    for body in list(workload.next_door("lone", 0, 2 * LONE_EVENTS))[1::2]:
        event = json.loads(body)
        # Marquez takes equal IDs for one run, whatever the job.
        event["run"]["runId"] = "0" * 8 + event["run"]["runId"][8:]
        for side, taken in zip(sides, times, strict=True):
            time.sleep(0.5)
            taken.append(measuring.seconds(partial(side.take, [json.dumps(event).encode()])))
            assert event["inputs"][0]["name"] in side.graph(event["outputs"][0]["name"], 1).names
    yield from timing("One event, until it is visible", times)


def asking(
    title: str, ways: list[Callable[..., Answer]], cases: list[tuple[tuple[str, ...], set[str]]]
) -> Iterator[str]:
    """Each case has a question, and names that its answer must hold."""
    answers: list[list[Answer]] = [[], []]

    def ask(side: int) -> None:
        answers[side].append(ways[side](*cases[len(answers[side])][0]))

    yield from timing(title, measuring.in_turn([partial(ask, 0), partial(ask, 1)], TIMES, WARM_UP))
    yield row(f"{title}: nodes, mean", *(mean(len(x.names) for x in each) for each in answers))
    yield row(f"{title}: KB, mean", *(mean(x.size for x in each) / 1000 for each in answers))
    whole = (
        sum(wanted <= x.names for (_, wanted), x in zip(cases, each, strict=True))
        for each in answers
    )
    yield f"| {title}: complete answers, of {len(cases)} | {' | '.join(map(str, whole))} | |"


def questions(sides: Sides, tables: int) -> Iterator[str]:
    known, rng, name = estate.build(tables), Random(1), estate.table_name
    graphs: list[tuple[tuple[str, ...], set[str]]] = []
    columns: list[tuple[tuple[str, ...], set[str]]] = []
    for table, column in rng.choices(list(known.sources), k=WARM_UP + TIMES):
        related = (estate.distances(known.inputs, table, upstream=x) for x in (True, False))
        near = {name(x) for found in related for x, hops in found.items() if hops <= HOPS}
        graphs.append(((name(table),), near))
        sources = estate.distances(known.sources, (table, column), upstream=True)
        columns.append(((name(table), f"c_{column}"), {f"{name(t)}.c_{c}" for t, c in sources}))
    yield from asking(f"Graph of {HOPS} hops", [side.graph for side in sides], graphs)
    yield from asking("A column's sources", [side.column for side in sides], columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="Such as http://127.0.0.1:5000")
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument(
        "--postgresql",
        metavar="URL",
        help="Of any database on Marquez's server. Headwater makes one of its own beside it.",
    )
    options = parser.parse_args()
    marquez = Marquez(options.address, {})
    if marquez.get("jobs", limit=1)[0]["jobs"]:
        parser.error("That Marquez already holds jobs. Give it an empty database.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        postgresql = options.postgresql or stack.enter_context(Postgres(fsync=True)).url()
        server = Server(folder, DATABASE_URL=database(postgresql, f"beside_{time.time_ns()}"))
        stack.callback(server.stop)
        sides = Headwater(server.url, {"Authorization": f"Bearer {server.token}"}), marquez
        workload = Workload(options.tables, folder, nights=1)
        print("| | Headwater | Marquez | Ratio |\n|---|--:|--:|--:|")
        print(*night(sides, workload), sep="\n", flush=True)
        time.sleep(REST_SECONDS)
        print(*lone_events(sides, workload), sep="\n", flush=True)
        print(*questions(sides, options.tables), sep="\n")


if __name__ == "__main__":
    main()
