"""Any order or repetition of the same events gives the same graph, now and as of any moment."""

from random import Random

import pytest
from django.db import transaction

from catalog.access import Access
from catalog.facts import parse_moment
from catalog.graph import columns
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction
from catalog.models import Dataset, Process, Run, Statement
from tests.support.events import (
    at,
    dataset,
    dataset_event,
    event,
    job_type,
    parent,
    renamed,
    symlink,
)

TABLES = list("abcdef")
# Few moments, so that many events share one, and far enough apart for outputs to retire.
DAYS = [0, 1, 2, 40, 80]
MOMENTS = [at(minute, day) for day in DAYS for minute in range(3)]


def random_output(rng, inputs):
    name, roll = rng.choice(TABLES), rng.random()
    if roll < 0.1:
        return dataset(name, change="DROP")
    if roll < 0.22:
        return renamed(name, rng.choice([other for other in TABLES if other != name]))
    if roll < 0.3:
        return dataset(rng.choice("pq"), namespace="s3://lake", symlinks=symlink(name))
    if roll < 0.36:
        return dataset(rng.choice("pq"), namespace="s3://lake")
    flows = {rng.choice("xy"): f"{source}.{rng.choice('xy')}" for source in inputs[:2]}
    return dataset(
        name,
        rng.choice([None, "x:int", "x:int y:text", "x y"]),
        rng.choice([None, flows]),
        change=rng.choice([None, None, "OVERWRITE", "CREATE"]),
    )


def random_run(rng, number):
    job, day = rng.choice("JKL"), rng.choice(DAYS)
    more = {"jobType": job_type("JOB", "STREAMING")} if job == "L" else {}
    if rng.random() < 0.3:
        more = {"jobType": job_type("SQL_JOB"), "parent": parent(job, (job, day))}
        job += ".action"
    elif rng.random() < 0.4:
        number = job, day
    endings = ["COMPLETE"] * 4 + ["FAIL", "RUNNING", None]
    for kind in rng.sample(["START", rng.choice(endings), rng.choice(endings)], rng.randint(1, 3)):
        names = rng.sample(TABLES, rng.randint(0, 2))
        inputs = [dataset(name, rng.choice([None, "x:int", "z"])) for name in names]
        outputs = [random_output(rng, names) for _ in range(rng.randint(0, 2))]
        more.pop("sql", None)
        if names and outputs and rng.random() < 0.4:
            selected = rng.choice(["*", "x", "sum(y) AS x"])
            more["sql"] = {"query": f"SELECT {selected} FROM {names[0]}"}
        yield event(job, inputs, outputs, kind, at(rng.randrange(3), day), number, **more)


def random_events(rng):
    events = [x for number in range(rng.randint(4, 10)) for x in random_run(rng, number)]
    return [*events, dataset_event(random_output(rng, ["a"]), rng.choice(MOMENTS))]


def state():
    """All that a user could ask, by names, as IDs and row numbers depend on the order."""
    names = dict(Dataset.objects.values_list("pk", "name")) | {None: None}
    processes = dict(Process.objects.values_list("pk", "name"))
    stale = dict(Statement.objects.values_list("pk", "stale"))
    standing = list(Access().datasets().values_list("pk", flat=True))
    found = {
        "listed": set(Dataset.objects.filter(listed=True).values_list("name", "kind")),
        "runs": set(Run.objects.values_list("key", "process__name", "state", "started", "ended")),
    }
    for moment in MOMENTS:
        lineage = Lineage(Access(), parse_moment(moment, ""))
        links = {link for side in Direction for link in lineage.links(standing, side)}
        found[moment, "edges"] = {
            (names[x.source], names[x.target], processes[x.process], stale[x.statement])
            for x in links
        }
        found[moment, "flows"] = {
            (names[x.source], names[x.target], x.flow) for x in columns.flows_on(lineage, links)
        }
        found[moment, "schemas"] = {
            names[k]: v for k, v in columns.schemas(lineage, standing).items()
        }
        found[moment, "dropped"] = {names[pk] for pk in lineage.dropped(standing)}
    return found


def state_after(api, batches):
    with transaction.atomic():
        for batch in batches:
            api.send_batch(batch)
        found = state()
        transaction.set_rollback(True)
    return found


@pytest.mark.parametrize("seed", range(25))
def test_shuffled_and_repeated_events_give_the_same_graph(api, seed):
    rng = Random(seed)
    events = random_events(rng)
    expected = state_after(api, [events])
    assert any(expected[moment, "edges"] for moment in MOMENTS)
    # A retry may be written anew, and so get past the check for an identical event.
    shuffled = events + [x | {"producer": "urn:retry"} for x in rng.sample(events, 3)]
    rng.shuffle(shuffled)
    assert state_after(api, [[x] for x in shuffled]) == expected
    rng.shuffle(shuffled)
    assert state_after(api, [shuffled[start::3] for start in range(3)]) == expected
