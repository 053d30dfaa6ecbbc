"""Leaving out the earlier runs under one parent gives what replaying them all would."""

from itertools import islice
from random import Random
from uuid import UUID

import pytest

from catalog.ingest.derive import horizons, long_executions
from catalog.models import Run
from tests.service.test_long_histories import is_as_if_replayed_whole, random_ends, record
from tests.support import shapes
from tests.support.events import at, dataset, event, job_type, parent


def random_batches(rng):
    """An earlier run, then mostly alike batches under one parent, and now and then another job."""
    app = rng.choice(["app", "app", f"app_{UUID(int=1)}"])
    plans = [random_ends(rng) for _ in range(4)]
    job, kind = rng.choice([(f"{app}.write", "SQL_JOB"), (app, "BATCH")])
    yield event(app, *plans[3], time=at(days=-1))
    for state, minute in [("START", 0), ("COMPLETE", rng.randrange(40))][: rng.randrange(3)]:
        yield event(app, kind=state, time=at(minute), run="app")
    for number in range(14):
        ends = rng.choices(plans, [6, 3, 1, 1])[0]
        above = rng.randrange(number) if number and rng.random() < 0.03 else "app"
        more = {"jobType": job_type(kind), "parent": parent(app, above)}
        if rng.random() < 0.2:
            more["sql"] = {"query": "SELECT * FROM a"}
        ending = rng.choices(["COMPLETE", "FAIL", "RUNNING"], [8, 1, 1])[0]
        for state, minute in [("START", 0), (ending, rng.choice([0, 1, 1, 5]))]:
            yield event(job, *ends, state, at(2 * number + minute), number, **more)
        if rng.random() < 0.15:
            yield event(rng.choice([app, "other"]), *rng.choice(plans), time=at(2 * number + 1))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_batches_give_what_a_whole_replay_gives(db, monkeypatch, seed):
    monkeypatch.setattr(long_executions, "LONG", 3)
    monkeypatch.setattr(horizons, "TRIES", (3,))
    rng = Random(seed)
    events = list(random_batches(rng))
    late = [events.pop(rng.randrange(len(events))) for _ in range(3)]
    record(events[:12])
    for number, found in enumerate([*events[12:], *late]):
        record([found])
        assert is_as_if_replayed_whole(), number
    assert Run.objects.exclude(shape=None).exists()


def test_an_input_that_only_an_early_batch_had_outlasts_the_others(api):
    api.send(event("batch", "dw.raw.old", "dw.core.log", time=at(days=-1)))
    rare = event("batch", "dw.raw.rare", "dw.core.log", parent=parent("app", "app"))
    events = shapes.child_batches(0)
    api.send_batch([rare, *islice(events, 60)])
    api.send(*islice(events, 4))
    assert api.upstream("dw.core.log") == {f"dw.raw.{x}": 1 for x in ("rare", "feed_0", "feed_1")}


def test_a_table_that_each_batch_drops_and_makes_keeps_others_appends(db, monkeypatch):
    monkeypatch.setattr(long_executions, "LONG", 3)
    record([event("append", "b", "t", time=at(-1))])
    for number in range(10):
        ends = ("a", "t") if number % 2 else ([], [dataset("t", change="DROP")])
        record([event("batch", *ends, time=at(number), parent=parent("app", "app"))])
    assert is_as_if_replayed_whole()
