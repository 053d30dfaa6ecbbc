"""How fast questions are answered over HTTP."""

import time
from collections.abc import Callable, Iterator
from random import Random

import urllib3

from benchmarks import estate
from benchmarks.scale.measuring import fetch_one, p95_milliseconds, seconds
from benchmarks.scale.workload import Workload
from tests.support.server import Server, wait_until

Question = Callable[[], object]
WARM_UP, TIMES = 20, 300
UNINDEXED = (
    "SELECT (SELECT max(id) FROM catalog_dataset) + (SELECT max(id) FROM catalog_process) "
    "- (SELECT coalesce(sum(last), 0) FROM catalog_searchmark WHERE subject IN ('d', 'p'))"
)


class Asker:
    def __init__(self, server: Server, workload: Workload) -> None:
        self._server, self._workload, self._rng = server, workload, Random(1)
        self._pool = urllib3.PoolManager(retries=False)
        if not fetch_one(server, "SELECT count(*) FROM auth_user WHERE username = 'reader'"):
            server.run("user", "add", "reader")
        for granted in ("catalog:dw", "workspace:nightly"):
            server.run("grant", "BROWSE", granted, "reader")
        self._reader = server.run("token", "reader").stdout.strip()

    def _get(self, path: str, token: str | None = None, **query: object) -> bytes:
        headers = {"Authorization": f"Bearer {token or self._server.token}"}
        fields = {name: str(value) for name, value in query.items()}
        url = f"{self._server.url}/api/v1/{path}"
        answer = self._pool.request("GET", url, fields=fields, headers=headers)
        assert answer.status == 200, answer.data
        return answer.data

    def graph(self, token: str | None = None, **query: object) -> bytes:
        """Around any table that a job writes."""
        while (table := self._rng.randrange(self._workload.tables)) not in self._workload.inputs:
            pass
        return self._get("graph", token, anchor=estate.table_name(table), **query)

    def questions(self) -> dict[str, Question]:
        """Of the graph and of search, once the search index is built."""
        wait_until(self._is_indexed, "the search index", 3600)
        rng, tables = self._rng, self._workload.tables
        return {
            "Graph of 3 hops": self.graph,
            "Graph, restricted user": lambda: self.graph(self._reader),
            "Graph, as of a date": lambda: self.graph(as_of="2026-01-02"),
            "Search": lambda: self._get("search", q=f"t_{rng.randrange(tables)}", limit=25),
            "Search that all tables match": lambda: self._get("search", q="t", limit=25),
        }

    def _is_indexed(self) -> bool:
        time.sleep(1)
        return bool(fetch_one(self._server, UNINDEXED) < 1000)

    def figures(self) -> Iterator[tuple[str, str]]:
        schemas = [schema["id"] for schema in self._server.get("schemas")["results"]]
        catalog = self._server.get("catalogs")["results"][0]["id"]
        questions = self.questions() | {
            "Tree, catalogs": lambda: self._get("catalogs"),
            "Tree, schemas": lambda: self._get("schemas", catalog=catalog),
            "Tree, tables": lambda: self._get("datasets", schema=self._rng.choice(schemas)),
        }
        for name, question in questions.items():
            times = [seconds(question) for _ in range(WARM_UP + TIMES)][WARM_UP:]
            yield f"{name}, p95", f"{p95_milliseconds(times):.0f} ms"
        yield "A hub's impact as CSV", f"{sorted(self._hub() for _ in range(3))[1]:.2f} s"

    def _hub(self) -> float:
        files = []
        hub = {"anchor": estate.table_name(0), "format": "csv"}
        took = seconds(lambda: files.append(self._get("impact", None, **hub)))
        descendants = estate.distances(self._workload.inputs, 0, upstream=False)
        assert files[0].count(b",table,downstream,") == len(descendants)
        return took
