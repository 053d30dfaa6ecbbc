"""A page of History, and the difference of a job in which every input feeds every output."""

from collections.abc import Iterator
from itertools import islice

from benchmarks.scale.measuring import seconds
from benchmarks.shapes.timing import asking, history_page, record, serving
from tests.support import shapes
from tests.support.events import at

SHAPES = {
    "200 / 2,000 jobs append to one table": shapes.appenders,
    "the schema changes in each of 200 / 2,000 runs": shapes.drift,
}
OF_WIDE_JOB = (
    "`diff` of an unchanged job of 50 by 50 / 500 by 500",
    "That job gains one input",
    "A page of that difference",
)


def _wide_job(size: int) -> Iterator[str]:
    query = {"anchor": "process:wide", "from": at(minutes=1), "limit": 20}
    with serving() as server:
        record(server, [shapes.wide_job(size, size, day) for day in (0, 1)])
        yield asking(server, "diff", **query)
        yield f"{seconds(lambda: record(server, [shapes.wide_job(size + 1, size, 2)])):.2f} s"
        yield asking(server, "diff", **query)


def figures() -> Iterator[tuple[str, str, str]]:
    for title, shape in SHAPES.items():
        costs = []
        for size in (200, 2000):
            with serving() as server:
                record(server, islice(shape(size), size))
                costs.append(history_page(server, "dw.core.log"))
        yield f"History; {title}", *costs
    yield from zip(OF_WIDE_JOB, list(_wide_job(50)), list(_wide_job(500)), strict=True)
