"""Calls every route of a server that holds the demo with what Schemathesis makes up.

python -m benchmarks.faults.fuzz [--examples 50] [--postgresql]
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from unittest import SkipTest

import hypothesis
import schemathesis
from schemathesis import Case, GenerationMode

from tests.support.server import Server
from tests.support.services import Postgres

TABLE, OTHER_TABLE = "retail.gold.customer_revenue", "retail.silver.orders"
#: Made-up names find nothing, so most are swapped for these, to get past the first 404.
REAL_VALUES = {
    **dict.fromkeys(("anchor", "dataset", "table_name", "target", "securable"), TABLE),
    **dict.fromkeys(("column", "column_name", "target_column"), "net_revenue"),
    **dict.fromkeys(("as_of", "to", "at", "time"), "2030-01-01"),
    **dict.fromkeys(("from", "since"), "2020-01-01"),
    **dict.fromkeys(("principal", "user"), "analyst"),
    **dict.fromkeys(("namespace", "dialect", "process", "external"), None),
    "source": OTHER_TABLE,
    "tag": "pii",
}
REAL_SHARE = 0.8


def _cases(operation: Any, mode: GenerationMode, count: int, seed: int) -> list[Case]:
    cases = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def collect(case: Case) -> None:
        cases.append(case)

    try:
        collect()
    except (hypothesis.errors.Unsatisfiable, SkipTest):
        # A route that takes any text cannot be called wrongly.
        assert mode is GenerationMode.NEGATIVE, operation.label
    return cases


def _real_path_parts(server: Server, path: str) -> dict[str, str]:
    kind = path.removeprefix("/api/v1/").partition("/{")[0]
    if "{" not in path or kind == "tokens":
        # One of the tokens is the caller's.
        return {}
    if kind == "edges":
        rows = server.get("graph", anchor=TABLE)["edges"]
    else:
        listed = server.request("GET", kind)
        rows = listed.json().get("results", []) if listed.status == 200 else []
    rows = [row for row in rows if row.get("name") != "admin"]
    return {key: str(row[key]) for row in rows[:1] for key in ("id", "name") if key in row}


def _swap_in(real: dict[str, Any], values: object, rng: Random) -> None:
    if isinstance(values, dict):
        for key in sorted(real.keys() & values.keys()):
            if rng.random() < REAL_SHARE:
                values[key] = real[key]
                if real[key] is None:
                    del values[key]


def fuzz(
    server: Server, examples: int, seed: int, modes: tuple[GenerationMode, ...]
) -> Iterator[tuple[str, int, Case]]:
    """Each call's route, status and case. What is deleted goes last."""
    document = server.get("openapi.json")
    for methods in document["paths"].values():
        for described in methods.values():
            # Or many wrong calls would only lack the token, and reach no route.
            del described["security"]
    schema = schemathesis.openapi.from_dict(document)
    operations = [result.ok() for result in schema.get_all_operations()]
    rng, headers = Random(seed), {"Authorization": f"Bearer {server.token}"}
    for operation in sorted(operations, key=lambda x: x.method.upper() == "DELETE"):
        parts = _real_path_parts(server, operation.path)
        for mode in modes:
            for case in _cases(operation, mode, examples, seed):
                _swap_in(parts, case.path_parameters, rng)
                _swap_in(REAL_VALUES, case.query, rng)
                _swap_in(REAL_VALUES, case.body, rng)
                response = case.call(server.url, headers=headers, timeout=120)
                yield operation.label, response.status_code, case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=50, help="Valid ones, and as many not.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    statuses = Counter[int]()
    with ExitStack() as stack:
        home, settings = stack.enter_context(TemporaryDirectory()), {}
        if options.postgresql:
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        server = Server(home, "--demo", **settings)
        stack.callback(server.stop)
        for route, status, case in fuzz(server, options.examples, options.seed, (*GenerationMode,)):
            statuses[status] += 1
            if status >= 500:
                print(status, route, case.path_parameters, case.query, ascii(case.body), flush=True)
        print(f"{statuses.total():,} calls:", dict(sorted(statuses.items())))
    if max(statuses) >= 500:
        sys.exit(1)


if __name__ == "__main__":
    main()
