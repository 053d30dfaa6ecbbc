"""Who may speak for a job, name it as a parent, and add a dataset by reading it."""

import json
from itertools import chain

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog import tasks
from catalog.access import Access
from catalog.admin import grants
from catalog.ingest import drain
from catalog.ingest.reports import mentioned_names
from catalog.models import Dataset, Process, Run
from catalog.readers.openlineage.events import read_event
from tests.service.test_computes import OFF, add, tagged
from tests.support.events import WAREHOUSE, at, dataset, event, from_file, job_type, parent, run_id
from tests.support.links import TABLES, links_csv
from tests.support.pipelines import definition
from tests.support.ways_in import with_sql, with_view

LATER = at(days=1)


def night(day):
    task = {"parent": parent("dag", day), "time": at(days=day)}
    return [
        event("dag", kind="START", run=day, time=at(days=day)),
        event("dag.wait", **task),
        event("dag.load", "dw.team.a", "dw.team.b", **task),
        event("dag", run=day, time=at(1, day), documentation={"description": "Ours"}),
    ]


@pytest.fixture
def team(api, new_user):
    api.send(event("setup", [], "dw.team.a dw.box.t"))
    sender = new_user("MODIFY dw.team")
    sender.send(*night(0))
    return sender


@pytest.fixture
def ana(team, new_user):
    return new_user("MODIFY dw.box")


def notes(caller, *events):
    answer = caller.call("POST", "lineage/batch?wait=true", list(events))
    assert answer["failed_events"] == []
    return [note["message"] for note in answer.get("notes", ())]


def parents():
    return dict(Process.objects.exclude(parent=None).values_list("name", "parent__name"))


@pytest.mark.parametrize("job", ["dag", "dag.wait"])
def test_an_outsider_can_neither_fail_describe_nor_take_over_a_job(api, team, ana, job):
    action = {"parent": parent(job, 0), "jobType": job_type("SQL_JOB")}
    for forged in [
        event(job, kind="FAIL", time=LATER),
        event(job, kind=None, time=LATER, documentation={"description": "Mine"}),
        event(job, [], "dw.box.t", time=LATER),
        event("step", [], "dw.box.t", time=LATER, **action),
    ]:
        assert f"the job {job} needs MODIFY" in ana.call("POST", "lineage", forged, 403)["detail"]
    assert notes(team, *night(2)) == []
    assert api.process("dag")["description"] == "Ours"


@pytest.mark.parametrize("grant", ["MODIFY dw.team.b", "MODIFY workspace:etl"])
def test_a_job_also_belongs_to_its_tasks_outputs_and_its_workspace(api, team, new_user, grant):
    colleague = new_user(grant, "MODIFY dw.box")
    colleague.send(
        event("dag", time=LATER),
        event("dag.wait", time=LATER),
        event("dag.more", [], "dw.box.t", parent=parent("dag", 1), time=LATER),
    )
    assert parents()["dag.more"] == "dag"
    assert notes(team, *night(2)) == []


def test_a_job_that_an_administrator_sent_takes_the_events_of_its_tasks_writer(api, new_user):
    api.send(*night(0))
    assert notes(new_user("MODIFY dw.team"), *night(1)) == []


def test_a_job_that_is_only_named_as_a_parent_belongs_to_its_tasks(team, ana):
    team.send(event("quiet.a", parent=parent("quiet", 7)))
    ana.call("POST", "lineage", event("quiet", kind="FAIL"), 403)
    assert notes(team, event("quiet.b", parent=parent("quiet", 7)), event("quiet", run=7)) == []


def with_root(job, root):
    return parent(job, "mine") | {"root": parent(root, 0)}


@pytest.mark.parametrize(
    "named", [parent("dag", 0), with_root("dag", "own"), with_root("own", "dag"), parent("own", 0)]
)
def test_anothers_job_or_run_is_left_out_as_a_parent_and_the_lineage_counts(api, ana, named):
    before = parents()
    (note,) = notes(ana, event("mine", "dw.team.a", "dw.box.t", kind="FAIL", parent=named))
    assert "was left out, as it is another's" in note
    assert parents() in (before, before | {"mine": "own"})
    assert not Run.objects.filter(process__name="mine", parent_key=run_id(0)).exists()
    assert api.upstream("dw.box.t") == {"dw.team.a": 1}


def steps_of(api, job):
    run = api.process(job)["latest_run"]["id"]
    return sorted(x["process"]["name"] for x in api.rows("runs", parent=run))


def parent_of(api, job):
    return api.get(f"runs/{api.process(job)['latest_run']['id']}")["parent"]["process"]["name"]


@pytest.mark.parametrize("is_first", [False, True])
def test_reusing_anothers_run_id_neither_joins_nor_splits_their_run(api, team, ana, is_first):
    mine = [event("mine", run=5), event("kid", kind="FAIL", parent=parent("mine", 5))]
    for sender, events in [(team, night(5)), (ana, mine)][:: -1 if is_first else 1]:
        sender.send(*events)
    assert (steps_of(api, "dag"), steps_of(api, "mine")) == (["dag.load", "dag.wait"], ["kid"])
    assert (parent_of(api, "dag.load"), parent_of(api, "kid")) == ("dag", "mine")


def test_naming_a_run_before_it_starts_cannot_mend_its_failure(api, team, ana):
    def kid(kind, day):
        return event("kid", kind=kind, time=at(days=day), parent=parent("mine", "coming"))

    ana.send(event("mine", run="coming"), kid("FAIL", 5), kid("COMPLETE", 7))
    api.send(event("plain.a", parent=parent("plain", "coming"), time=at(days=6)))
    api.send(event("plain", kind="FAIL", run="coming", time=at(1, 6)))
    assert [x["process"]["name"] for x in api.get("failures")["failures"]] == ["plain"]
    assert parent_of(api, "plain.a") == "plain"


def test_anothers_run_id_gets_no_event_past_a_compute_whose_capture_is_off(api):
    api.send(event("theirs", kind="START", run=1))
    api.call("PATCH", f"computes/{add(api)['id']}", {"spark_conf": OFF})
    api.call("POST", "lineage/batch?wait=true", [tagged(event("mine", run=1), compute="main")])
    assert [x.name for x in Process.objects.all()] == ["theirs"]


def test_vetting_a_batch_takes_no_query_for_each_event(team):
    def queries(count, day):
        task = {"parent": parent("dag", day), "time": at(days=day)}
        events = [event(f"t{n}", "dw.team.a", f"dw.team.t{n}", **task) for n in range(count)]
        with CaptureQueriesContext(connection) as asked:
            team.call("POST", "lineage/batch", events)
        drain.drain()
        return len(asked)

    queries(40, 1)
    assert queries(40, 2) <= queries(2, 3)


def test_a_job_that_anothers_task_starts_stays_its_part_once_it_is(team, ana):
    def started(day):
        named = parent("dag.wait", ("dag.wait", at(days=day))) | {"root": parent("dag", day)}
        return event("spark", [], "dw.box.t", parent=named, time=at(days=day))

    ana.grant("MODIFY", "workspace:etl")
    assert notes(ana, started(0)) == []
    grants.revoke(Access(), "MODIFY", "workspace:etl", ana.user.username)
    assert notes(team, *night(1)) + notes(ana, started(1)) + notes(team, *night(2)) == []
    assert parents()["spark"] == "dag.wait"


def test_a_repository_cannot_put_its_script_into_anothers_job(ana):
    body = with_sql("INSERT INTO dw.box.t SELECT 1")["repositories/import"]
    body["scripts"][0]["job"] = "dag"
    ana.call("POST", "repositories/import", body, 202)
    tasks.run_background_tasks()
    assert Process.objects.get(name="job.sql").parent is None


def test_a_link_that_one_user_removed_can_be_drawn_by_another(team, new_user):
    ends = {"source": {"name": "dw.team.b"}, "target": {"name": "dw.team.a"}}
    made = team.call("POST", "manual-links", ends, 201)
    team.call("DELETE", f"manual-links/{made['id']}", status=204)
    new_user("MODIFY dw.team").call("POST", "manual-links", ends, 201)


QUERY = "SELECT x FROM dw.team.junk"
READER = (
    "id: r, type: reader, dataset: dw.team.junk",
    "id: w, type: writer, input: r, dataset: dw.box.t",
)
READINGS = [
    *with_sql(f"INSERT INTO dw.box.t {QUERY}").items(),
    *with_view("box", QUERY).items(),
    ("sql", with_sql(QUERY)["sql"]),
    ("lineage", event("j", "dw.team.junk dw.junk.a junk.a.b", "dw.box.t")),
    ("lineage", event("j", [dataset("a", namespace="s3://junk")])),
    ("lineage", event("j", [], [dataset("dw.box.t", flows={"x": "dw.team.junk.x"})])),
    (
        "links/import?filename=a.csv&create_missing=true",
        links_csv(f"dw.team.junk,dw.box.t,{TABLES}"),
    ),
    ("pipelines/import", {"definition": definition(*READER)}),
]


@pytest.mark.parametrize(("route", "body"), READINGS, ids=[route for route, _ in READINGS])
def test_reading_makes_no_dataset_where_the_sender_has_no_grant(api, ana, route, body):
    assert ana.request("POST", route, body).status_code < 300
    tasks.run_background_tasks()
    drain.drain()
    # What a file of links cannot match is kept apart, as a reference.
    real = Dataset.objects.exclude(source__name__startswith="reference:")
    assert "junk" not in str(list(real.values_list("name", "source__name")))


def test_a_new_input_that_is_left_out_is_a_gap_until_any_grant_lets_it_in(api, ana):
    def run(day):
        return event("j", "dw.team.a dw.team.new", "dw.box.t", time=at(days=day))

    assert notes(ana, run(1)) == [
        f"The input dw.team.new in {WAREHOUSE} was left out. Adding it needs BROWSE there"
    ]
    answer = api.get("impact", anchor="dw.box.t", direction="upstream")
    assert (answer["complete"], [gap["kind"] for gap in answer["gaps"]]) == (False, ["no_grant"])
    recorded = ana.sql("INSERT INTO dw.box.u SELECT x FROM dw.team.new", namespace=WAREHOUSE)
    assert "Adding it needs BROWSE" in str(recorded["gaps"])
    ana.grant("BROWSE", "dw.team")
    assert notes(ana, run(2)) == []
    assert api.upstream("dw.box.t") == {"dw.team.a": 1, "dw.team.new": 1}
    assert api.get("impact", anchor="dw.box.t", direction="upstream")["complete"]


@pytest.mark.parametrize(
    "file", ["airflow-bigquery-names", "databricks-two-jobs", "dbt-ol-documented-types"]
)
def test_a_producer_needs_grants_only_on_its_sources(new_user, file):
    events = from_file(file)
    read = [read_event(json.dumps(one).encode()) for one in events]
    named = {name for x in read for name in (*mentioned_names(x), *chain(*x.aliases))}
    sender = new_user(*{f"MODIFY source:{name.namespace}" for name in named})
    assert [note for one in events for note in notes(sender, one)] == [
        y for x in read for y in x.notes
    ]


@pytest.mark.parametrize("route", ["sql", "repositories/import", "dbt", "database-scans"])
def test_importing_again_after_a_grant_adds_the_input(api, ana, route):
    body = (with_sql(f"INSERT INTO dw.box.v {QUERY}") | with_view("box", QUERY))[route]
    for expected in ({}, {"dw.team.junk": 1}):
        answer = ana.request("POST", route, body).json()
        tasks.run_background_tasks()
        if route == "repositories/import":
            answer = ana.get(f"background-tasks/{answer['id']}")
        assert api.upstream("dw.box.v") == expected
        assert ("Adding it needs BROWSE" in str(answer)) == (not expected)
        ana.grant("BROWSE", "dw.team")
