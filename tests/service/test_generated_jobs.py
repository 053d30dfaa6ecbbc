"""Jobs that are named anew for each run share a process, and keep their own lineage."""

from itertools import permutations
from random import Random

import pytest
from django.db import transaction
from msgspec.structs import replace

from catalog.admin import rereading
from catalog.facts import parse_moment
from catalog.ingest import generated_jobs
from catalog.models import Edge, Process, Run, Statement
from catalog.models.base import NOW
from catalog.readers.spark.configuration import SWITCHES
from tests.service.random_lineage import graph_at, random_output
from tests.service.test_generated_names import job, processes
from tests.service.test_long_histories import is_as_if_replayed_whole, record
from tests.support.events import at, dataset, event, job_type, parent


def test_runs_with_a_uuid_in_their_jobs_name_are_one_process_and_keep_their_flows(api):
    api.send(*(event(job(n), f"s.in{n % 2}", f"s.out{n % 2}", time=at(n)) for n in range(4)))
    assert (processes(), Run.objects.count()) == (["load_{uuid}"], 4)
    assert (api.upstream("s.out0"), api.downstream("s.in1")) == ({"s.in0": 1}, {"s.out1": 1})


def after(batches, *moments):
    with transaction.atomic():
        for batch in batches:
            record(batch)
        runs = Run.objects.values_list("key", "process__name", "state", "started", "ended")
        found = [*map(graph_at, (NOW, *moments)), set(runs)]
        assert is_as_if_replayed_whole()
        transaction.set_rollback(True)
    return found


def pairs(graph):
    return {(source, target, stale) for source, target, _, stale in graph["edges"]}


def test_an_end_that_overtakes_its_start_leaves_another_customers_lineage(db):
    first = event(job(0), "a", "t")
    start = event(job(1), "b", [], "START", at(1), 1)
    end = event(job(1), [], "t", time=at(2), run=1)
    for order in permutations([first, start, end]):
        graph, _ = after([x] for x in order)
        assert graph["edges"] == {(x, "t", "load_{uuid}", False) for x in "ab"}


def test_fewer_inputs_and_the_passing_of_time_end_nothing(api):
    ends = [("a b", "t"), ("a", "t"), ("c", "u"), ("d", ""), ("e", "")]
    api.send(*(event(job(n), *x, time=at(days=50 * n)) for n, x in enumerate(ends)))
    expected = [*(("a", "t"), ("b", "t"), ("c", "u")), ("d", None), ("e", None)]
    assert pairs(graph_at(NOW)) == {(*x, False) for x in expected}


def test_a_proven_rebuild_ends_the_one_before_and_leaves_appends(api):
    rebuilt = [dataset("t", change="CREATE")]
    ends = [("a", rebuilt), ("b", "t"), ("c", rebuilt)]
    api.send(*(event(job(n), *x, time=at(n)) for n, x in enumerate(ends)))
    assert api.upstream("t") == {"b": 1, "c": 1}


def test_runs_that_are_alike_leave_no_more_lineage(db):
    for n in range(3):
        outputs = [dataset(x, flows={"x": f"{source}.x"}) for source, x in ("at", "bu")]
        record([event(job(n), "a b", "t u", "START", at(2 * n), n)])
        record([event(job(n), "a b", outputs, time=at(2 * n + 1), run=n)])
        assert (Statement.objects.count(), Edge.objects.count()) == (2, 2)


def test_a_date_in_each_runs_sql_does_not_pile_up(api):
    for n in range(3):
        query = f"INSERT INTO t SELECT x + {n} AS y FROM a"
        api.send(event(job(n), "a", "t", time=at(n), sql={"query": query}))
    assert [flow.expression for *_, flow in graph_at(NOW)["flows"]] == ["x + 2"]


def test_an_edge_shows_the_sql_of_a_run_that_had_its_input(api):
    for n, source in enumerate("ab"):
        outputs = [dataset("t", flows={"x": f"{source}.x"})]
        api.send(event(job(n), source, outputs, time=at(n), sql={"query": f"TABLE {source}"}))
    edges = api.rows(f"processes/{api.process('load_{uuid}')['id']}/edges")
    assert {x["source"]["name"]: x["sql"] for x in edges} == {"a": "TABLE a", "b": "TABLE b"}


def random_run(rng, number, *, is_plain):
    """A plain run succeeds, and neither drops nor renames."""
    name, more, tables = job(number), {}, rng.sample("abcd", rng.randint(0, 2))

    def output(target):
        flows = rng.choice([None, {"x": f"{tables[0]}.x"}]) if tables else None
        return dataset(target, flows=flows, change=rng.choice([None, None, "CREATE"]))

    outputs = [
        output(x) if is_plain else random_output(rng, tables)
        for x in rng.sample("def", rng.randint(0, 2))
    ]
    if rng.random() < 0.3:
        more = {"jobType": job_type("SQL_JOB"), "parent": parent(name, (number, "parent"))}
        name += ".action"
    elif not is_plain and rng.random() < 0.2:
        more = {"jobType": job_type("JOB", "STREAMING")}
    day, minute = rng.choice([0, 1, 40]), 2 * number if is_plain else rng.randrange(2)
    bare = rng.choice([[], [x["name"] for x in outputs if is_plain]])
    yield event(name, tables, bare, "START", at(minute, day), number, **more)
    kind = "COMPLETE" if is_plain else rng.choice(["COMPLETE", "COMPLETE", "FAIL", "RUNNING"])
    yield event(name, rng.choice([tables, []]), outputs, kind, at(minute + 1, day), number, **more)


@pytest.mark.parametrize("seed", range(4))
def test_any_order_or_repetition_gives_the_same_graph(db, seed):
    rng = Random(seed)
    events = [x for number in range(8) for x in random_run(rng, number, is_plain=False)]
    moments = [parse_moment(at(1, day), "") for day in (0, 1)]
    expected = after([events], *moments)
    events += [x | {"producer": "urn:retry"} for x in rng.sample(events, 3)]
    rng.shuffle(events)
    assert after(([x] for x in events), *moments) == expected
    assert {name for _, name, *_ in expected[-1]} == {"load_{uuid}"}


@pytest.mark.parametrize("seed", range(8))
def test_datasets_are_linked_as_they_are_without_folding(db, settings, seed):
    rng = Random(seed)
    events = [x for number in range(12) for x in random_run(rng, number, is_plain=True)]
    folded, _ = after([events])
    settings.FOLD_GENERATED_NAMES = False
    unfolded, _ = after([events])
    assert pairs(folded) == pairs(unfolded) != set()
    assert folded["flows"] >= unfolded["flows"]


def test_a_job_event_does_not_decide_whether_runs_fold(db):
    events = [event(job(1), "a", "t", None), event(job(1), "a", "t", time=at(1))]
    assert after([x] for x in events) == after([x] for x in reversed(events))


def test_a_run_shows_the_name_that_it_was_reported_under(api, new_user):
    api.send(event(job(1), "dw.secret.a", "dw.open.t"), event("plain", "a", "b", time=at(1)))
    assert [x["reported_name"] for x in api.rows("runs")] == [None, job(1)]
    assert [api.process(x)["is_folded"] for x in ("plain", "load_{uuid}")] == [False, True]
    runs = new_user("BROWSE workspace:etl", "BROWSE dw.open").rows("runs")
    assert {x["process"]["name"]: x["reported_name"] for x in runs}["load_{uuid}"] is None


def test_runs_that_were_stored_without_the_mark_are_corrected_by_reading_again(api, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(generated_jobs, "replace", lambda x, folded=None, **y: replace(x, **y))
        api.send(event(job(0), "a b", "t"), event(job(1), "a", "t", time=at(1)))
    api.send(event(job(2), "c", "t", time=at(2)))
    assert api.upstream("t") == {"a": 1, "c": 1}
    list(rereading.reread())
    assert api.upstream("t") == {"a": 1, "b": 1, "c": 1}
    assert (Process.objects.count(), Run.objects.count()) == (1, 3)


def test_a_folded_name_does_not_give_away_a_hidden_table(api, new_user):
    table = "layoffs_20260304_101500"
    api.send(event(f"load_{table}", "dw.open.a", f"dw.secret.{table}"))
    assert new_user("BROWSE workspace:etl", "BROWSE dw.open").rows("processes") == []
    allowed = new_user("BROWSE workspace:etl", "BROWSE dw.secret")
    assert [x["name"] for x in allowed.rows("processes")] == ["load_layoffs_{time}"]


def test_a_folded_run_ends_though_capture_was_switched_off(api):
    compute = api.call("POST", "computes", {"name": "main", "workspace": "etl"}, 201)
    path = f"computes/{compute['id']}"
    api.call("POST", f"{path}/lineage", event(job(1), "s.a", "s.t", "START", run=1))
    api.send_batch([])
    api.call("PATCH", path, {"changes": {SWITCHES[0]: "false"}})
    api.call("POST", f"{path}/lineage", event(job(1), "s.a", "s.t", time=at(1), run=1))
    api.send_batch([])
    assert api.process("load_{uuid}")["latest_run"]["state"] == "succeeded"


def test_a_process_that_is_stored_under_its_whole_name_keeps_it(api, settings):
    settings.FOLD_GENERATED_NAMES = False
    api.send(event(job(1), "s.a", "s.t"))
    settings.FOLD_GENERATED_NAMES = True
    api.send(event(job(1), "s.b", "s.t", time=at(1)))
    assert (processes(), api.upstream("s.t")) == ([job(1)], {"s.b": 1})


def test_a_sender_is_not_refused_for_another_teams_job_of_the_same_pattern(api, new_user):
    api.send(event("setup", "dw.one.a dw.two.a", "dw.one.t dw.two.t"))
    for number, schema in enumerate(("dw.one", "dw.two")):
        sent = event(job(number), f"{schema}.a", f"{schema}.t", time=at(1))
        new_user(f"MODIFY {schema}").send(sent)
    assert processes() == [job(1), "load_{uuid}", "setup"]
