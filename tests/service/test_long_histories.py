"""An event costs no more after a long history, and a short replay gives what a whole one would."""

import json
from itertools import islice
from random import Random

import pytest
from django.db import transaction

from catalog.access import Access
from catalog.ingest import inbox
from catalog.ingest.derive import Derivation, horizons
from catalog.models import Absence, Dataset, Edge, Statement, Trait
from catalog.models.base import NOW
from tests.service.random_lineage import TABLES, random_output
from tests.support import shapes
from tests.support.events import at, dataset, event, job_type, parent
from tests.support.work import counting

SEEDS = 12


def record(events):
    assert inbox.record_now([json.dumps(x).encode() for x in events], Access()) == {}


@pytest.mark.parametrize(
    "shape",
    [
        *("appenders", "drift", "stream", "sql_stream", "two_streams", "backfill", "sql_backfill"),
        *("micro_batches", "child_batches", "sql_batches", "folded_appenders"),
    ],
)
def test_one_more_event_costs_the_same_after_a_longer_history(db, shape):
    def cost(size):
        with transaction.atomic():
            events = getattr(shapes, shape)(size)
            record(islice(events, size))
            with counting() as work:
                for found in islice(events, 2):
                    record([found])
            transaction.set_rollback(True)
        return work

    assert cost(150) == cost(50)


def test_the_end_of_a_long_stream_does_not_replay_it(db):
    events = shapes.stream(0)
    record(islice(events, 200))
    with counting() as work:
        record([next(events) | {"eventType": "COMPLETE"}])
    assert 0 < work.rows < 50


def test_a_heartbeat_that_brings_back_earlier_sql_is_read(api):
    def beat(minute, column):
        sql = {"query": f"INSERT INTO b SELECT {column} AS x FROM a"}
        more = {"jobType": job_type("JOB", "STREAMING"), "sql": sql}
        api.send(event("stream", "a", "b", "RUNNING", at(minute), "one", **more))
        return api.flows("b")

    found = [beat(minute, column) for minute, column in enumerate("ppqqp")]
    assert found == [[f"a.{column} > x IDENTITY"] for column in "ppqqp"]


def stored():
    span = "valid_from", "valid_to"
    statements = Statement.objects.values_list("target", "process", "origin", *span, "body")
    return (
        {(*row[:-1], bytes(row[-1])) for row in statements},
        set(Edge.objects.values_list("source", "target", "process", *span)),
        set(Trait.objects.values_list("dataset", "key", "document", "declared", *span)),
        set(Absence.objects.values_list("dataset", "moved_to", *span)),
    )


def is_as_if_replayed_whole():
    found, derivation = stored(), Derivation()
    derivation.regrouped(list(Dataset.objects.values_list("pk", flat=True)))
    derivation.run()
    return stored() == found


def test_a_late_write_moves_the_moment_at_which_an_output_goes_stale(db):
    failures = [event("load", "a", "c", "FAIL", at(days=10, minutes=x)) for x in range(40)]
    record([event("load", "a", "b"), *failures, event("load", "a", "c", time=at(days=20))])
    record([event("load", "a", "b", time=at(days=5))])
    assert is_as_if_replayed_whole()


def test_a_late_heartbeat_changes_what_its_run_ends_with(db):
    beats = [event("load", "a", "b", "RUNNING", at(10 + x), "long") for x in range(40)]
    record([event("load", "a c", "b"), *beats, event("load", "a", "b", time=at(99), run="long")])
    record([event("load", "c", "b", "RUNNING", at(5), "long")])
    assert is_as_if_replayed_whole()


def random_ends(rng):
    names = rng.sample(TABLES, rng.randint(0, 2))
    inputs = [dataset(name, rng.choice([None, None, "x:int", "z"])) for name in names]
    outputs = [random_output(rng, names, aliases=False) for _ in range(rng.choice([0, 1, 1, 2]))]
    return inputs, outputs


def random_history(rng):
    """Two jobs that mostly repeat themselves, and a run of heartbeats, over a few months."""
    plans = {job: [random_ends(rng) for _ in range(3)] for job in "JKS"}
    kind_of_s = job_type("JOB", rng.choice(["STREAMING", "STREAMING", "BATCH"]))
    for day in range(0, 100, 10):
        for job in "JK":
            ends = rng.choices(plans[job], [6, 1, 1])[0]
            kinds = ["START", rng.choices(["COMPLETE", "FAIL"], [9, 1])[0]]
            for minute, kind in list(enumerate(kinds))[rng.randrange(2) :]:
                yield event(job, *ends, kind, at(minute, day), (job, day))
            if rng.random() < 0.1:
                step = {"jobType": job_type("SQL_JOB"), "parent": parent(job, (job, day))}
                yield event(f"{job}.step", *plans[job][1], time=at(rng.randrange(3), day), **step)
        kind = rng.choices(["RUNNING", "COMPLETE", "FAIL"], [20, 1, 1])[0]
        ends = rng.choices(plans["S"], [3, 2, 1])[0]
        yield event("S", *ends, kind, at(rng.randrange(3), day), "S", jobType=kind_of_s)


@pytest.mark.slow
def test_short_replays_give_what_a_whole_one_gives(db, monkeypatch):
    monkeypatch.setattr(horizons, "TRIES", (1, 4))
    monkeypatch.setattr(horizons, "WORTH", 1)
    ended_early, replay = [], Derivation._replay

    def noting(self, until):
        ended_early.append((found := replay(self, until)) is not None and until < NOW)
        return found

    monkeypatch.setattr(Derivation, "_replay", noting)
    for seed in range(SEEDS):
        rng = Random(seed)
        events = list(random_history(rng))
        late = [events.pop(rng.randrange(len(events))) for _ in range(10)]
        with transaction.atomic():
            record(events[:-6])
            for number, found in enumerate([*events[-6:], *late]):
                record([found])
                assert is_as_if_replayed_whole(), (seed, number)
            transaction.set_rollback(True)
    assert sum(ended_early) > 2 * SEEDS
