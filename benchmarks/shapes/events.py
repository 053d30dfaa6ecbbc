"""One more event after a long history."""

from collections.abc import Iterator
from itertools import islice

from benchmarks.shapes.timing import one_more, record, serving
from tests.support import shapes

#: Each with the number of its events at the smaller size.
SHAPES = {
    "200 / 2,000 jobs append to one table": (shapes.appenders, 200),
    "the schema changed in each of 200 / 2,000 runs": (shapes.drift, 200),
    "a stream, after 1,000 / 10,000": (shapes.stream, 1000),
    "a stream with SQL, after 1,000 / 10,000": (shapes.sql_stream, 1000),
    "500 / 5,000 micro-batches, each an action": (shapes.micro_batches, 1000),
    "500 / 5,000 micro-batches, each a run of a child job": (shapes.child_batches, 1000),
    "100 / 1,000 micro-batches with SQL": (shapes.sql_batches, 200),
    "200 / 2,000 runs with a UUID in their name append to one table": (
        shapes.folded_appenders,
        200,
    ),
    "a backfill in reverse, after 500 / 5,000 runs": (shapes.backfill, 1000),
    "a backfill with SQL, after 100 / 1,000 runs": (shapes.sql_backfill, 200),
}


def figures() -> Iterator[tuple[str, str, str]]:
    for title, (shape, size) in SHAPES.items():
        costs = []
        for count in (size, 10 * size):
            with serving() as server:
                record(server, islice(events := shape(count), count))
                costs.append(one_more(server, events))
        yield f"One more event; {title}", *costs
