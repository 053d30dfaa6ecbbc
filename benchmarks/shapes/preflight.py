"""What dropping a column breaks, where many tables copy it: side by side, or in a chain."""

from collections.abc import Iterator

from benchmarks.shapes.tags import copies, cost
from benchmarks.shapes.timing import record, serving

CONSUMERS = 200
DROP = {"anchor": "dw.s.t0", "column": "email"}
REQUESTS = {"a page": {"limit": 50, "steps": 8}, "with every path whole": {}}


def _costs(consumers: int, is_chain: bool) -> list[str]:
    with serving() as server:
        record(server, copies(consumers + 1, is_chain=is_chain))
        counted = server.get("preflight/drop", limit=1, **DROP)
        assert counted["breaking_count"] + counted["affected_count"] == consumers
        return [cost(server, "preflight/drop", {**DROP, **x}) for x in REQUESTS.values()]


def figures() -> Iterator[tuple[str, str, str]]:
    for shape, is_chain in ("fan", False), ("chain", True):
        title = f"Preflight of a drop, with a {shape} of {CONSUMERS} / {10 * CONSUMERS:,} consumers"
        costs = (_costs(x, is_chain) for x in (CONSUMERS, 10 * CONSUMERS))
        for name, few, many in zip(REQUESTS, *costs, strict=True):
            yield f"{title}, {name}", few, many
