"""Each main route asks the database a fixed number of times, however large its answer is."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.events import dataset, event

# For an administrator, and for a restricted user.
READS = {
    "graph?anchor=dw.s0.middle": (14, 21),
    "graph?anchor=dw.s0.middle&as_of=2100-01-01": (16, 23),
    "impact?anchor=dw.s0.middle": (14, 22),
    "impact?anchor=dw.s0.middle&format=csv": (14, 22),
    "trace?anchor=dw.s0.middle&column=total": (24, 31),
    "neighbours?anchor=dw.s0.middle&direction=downstream": (12, 18),
    "search?q=t": (12, 15),
    "catalogs": (5, 8),
    "schemas": (4, 7),
    "datasets": (4, 8),
    "processes": (3, 7),
    "runs": (3, 8),
}


def copy(job, source, target):
    output = dataset(target, "total", {"total": f"{source}.total"})
    return event(job, [dataset(source, "total")], [output])


def branch(number):
    return [
        copy(f"fill_{number}", f"dw.s{number}.first", "dw.s0.middle"),
        copy(f"use_{number}", "dw.s0.middle", f"dw.s{number}.last"),
        copy(f"hide_{number}", "dw.s0.middle", f"secret.s{number}.last"),
    ]


def measured(caller, method, path, body=None):
    with CaptureQueriesContext(connection) as queries:
        response = caller.request(method, path, body)
        content = caller.content_of(response)
    assert response.status_code == 200, content
    return len(queries), content


def test_reading_takes_no_more_queries_as_answers_grow(api, new_user):
    api.send_batch(branch(0))
    callers = api, new_user("BROWSE dw", "BROWSE workspace:etl")

    def counts():
        return {path: tuple(measured(x, "GET", path)[0] for x in callers) for path in READS}

    assert counts() == READS
    api.send_batch(x for number in range(1, 12) for x in branch(number))
    assert len(callers[1].downstream("dw.s0.middle")) == 12
    assert counts() == READS


def test_accepting_takes_no_more_queries_as_a_batch_grows(api):
    batch = [x for number in range(12) for x in branch(number)]
    # The token, and the insert with the two ends of its transaction.
    assert measured(api, "POST", "lineage", batch[0])[0] == 4
    # A batch's readings are stored too.
    few, many = (measured(api, "POST", "lineage/batch", x)[0] for x in (batch[1:3], batch[3:]))
    assert few == many == 7
