"""Failures and what they leave stale, and datasets that nothing reads."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.events import WAREHOUSE, at, dataset, dataset_event, event, job_type, parent

JOBS = {"load": ("a", "b"), "left": ("b", "c"), "right": ("b c", "d"), "other": ("a", "e")}


def tables(names):
    return [f"dw.s.{name}" for name in names.split()]


def run(job, day, minute=0, error=None, **more):
    reads, writes = map(tables, JOBS[job])
    ending = {"errorMessage": {"message": error}} if error else {}
    shared = {"run": (job, day, minute), **more}
    return [
        event(job, kind="START", time=at(minute, day), **shared),
        event(
            job,
            *(([], []) if error else (reads, writes)),
            kind="FAIL" if error else "COMPLETE",
            time=at(minute + 1, day),
            **shared | ending,
        ),
    ]


def night(day, **errors):
    return [x for n, job in enumerate(JOBS) for x in run(job, day, 10 * n, errors.get(job))]


def health(api, anchor=None, **query):
    answer = api.get("failures", **query, **({"anchor": f"dw.s.{anchor}"} if anchor else {}))
    return (
        [(x["process"]["name"], x["error"]) for x in answer["failures"]],
        sorted(x["dataset"]["label"] for x in answer["stale"]),
        [(x["stage"], x["process"]["name"]) for x in answer["rerun"]],
    )


HEALTHY = [], [], []


class TestHealth:
    @pytest.fixture(autouse=True)
    def _good_night(self, api):
        api.send_batch(night(0))

    def test_names_the_first_failure_and_the_order_to_run_again(self, api):
        api.send_batch(night(1, load="Disk full", right="No rows"))
        failures = [("load", "Disk full"), ("right", "No rows")]
        order = [(1, "load"), (2, "left"), (3, "right")]
        assert health(api, "d") == health(api) == (failures, ["b", "c", "d"], order)
        assert health(api, "c") == (failures[:1], ["b", "c"], order[:2])
        assert health(api, "e") == health(api, "d", as_of=at(days=1)) == HEALTHY

    def test_what_was_built_meanwhile_is_stale_until_it_is_built_again(self, api):
        api.send_batch(night(1, load="Disk full") + run("load", 1, 100))
        assert health(api, "d")[1:] == (["c", "d"], [(1, "left"), (2, "right")])
        assert api.get("failures")["failures"][0]["recovered"]
        api.send_batch(run("right", 1, 110) + run("left", 1, 120))
        assert health(api, "d")[1:] == (["d"], [(1, "right")])
        api.send_batch(run("right", 1, 130))
        assert health(api) == HEALTHY

    def test_a_retry_in_time_leaves_nothing_stale(self, api):
        api.send_batch(run("load", 1, 0, "Timeout") + run("load", 1, 5)[:1])
        assert health(api, "b")[0] == [("load", "Timeout")]
        api.send_batch(run("load", 1, 5)[1:])
        assert health(api) == HEALTHY

    def test_a_view_is_stale_and_has_nothing_to_run(self, api):
        api.sql("CREATE VIEW dw.s.v AS SELECT x FROM dw.s.e", namespace=WAREHOUSE)
        api.send(event("last", "dw.s.v", "dw.s.f"), *run("other", 1, 0, "Oops"))
        assert health(api, "f")[1:] == (["e", "f", "v"], [(1, "other"), (2, "last")])

    def test_a_cycle_gets_an_order(self, api):
        api.send(event("back", "dw.s.d", "dw.s.a"), *run("left", 1, 0, "Oops"))
        failures, stale, order = health(api)
        assert (failures, stale) == ([("left", "Oops")], ["a", "b", "c", "d", "e"])
        assert [name for _, name in order][:4] == ["left", "right", "back", "load"]

    def test_tasks_that_a_failed_job_never_ran_count(self, api):
        for day, jobs in ((1, {"left": None, "other": None}), (2, {"left": "Oops"})):
            api.send(event("dag", kind="START", time=at(0, day), run=day))
            for job, error in jobs.items():
                task = {"parent": parent("dag", day), "jobType": job_type("TASK")}
                api.send_batch(run(job, day, 5, error, **task))
            api.send(
                event("dag", kind="FAIL" if day == 2 else "COMPLETE", time=at(9, day), run=day)
            )
        assert health(api)[:2] == ([("left", "Oops")], ["c", "d", "e"])
        assert health(api, "e") == ([("left", "Oops")], ["e"], [(1, "other")])

    def test_the_overlay_lists_only_what_is_drawn(self, api):
        api.send_batch(night(1, load="Disk full"))
        drawn = [api.id_of("dw.s.d"), api.id_of("dw.s.e")]
        answer = api.call("POST", "graph/failures", {"datasets": drawn})
        (stale,), (failure,) = answer["stale"], answer["failures"]
        assert (stale["dataset"]["id"], stale["cause"]) == (drawn[0], failure["run"]["id"])

    def test_a_hidden_failure_is_a_gap(self, api, new_user):
        api.send_batch(night(1, load="Cannot read dw.s.a"))
        outsider = new_user("BROWSE dw.s")
        assert health(outsider, "d") == HEALTHY
        assert [x["kind"] for x in outsider.get("failures", anchor="dw.s.d")["gaps"]] == ["hidden"]
        partial = new_user("BROWSE dw.s.b", "BROWSE workspace:etl")
        assert health(partial, "b") == ([("load", None)], ["b"], [(1, "load")])


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def unused(api, days=30):
    return {x["dataset"]["label"]: x["reason"] for x in api.rows("unused", days=days)}


class TestUnused:
    @pytest.fixture(autouse=True)
    def _history(self, api):
        for days in (60, 1):
            api.send(
                event("one", "dw.s.a", "dw.s.b", time=ago(days)),
                event("two", "dw.s.b", "dw.s.c", time=ago(days)),
            )

    def query(self, api, sql, days):
        api.call("POST", "queries", {"queries": [{"text": sql, "time": ago(days)}]})

    def test_a_chain_is_unused_until_its_end_is_read(self, api):
        chain = {"c": "unread", "a": "feeds_only_unused", "b": "feeds_only_unused"}
        self.query(api, "SELECT x FROM dw.s.c", 40)
        assert (unused(api), unused(api, 45)) == (chain, {})
        self.query(api, "SELECT x FROM dw.s.b", 2)
        assert unused(api) == {"c": "unread"}

    def test_says_how_long_it_has_watched(self, api):
        answer = api.get("unused", days=90)
        assert (answer["watched_days"], answer["results"], answer["complete"]) == (60, [], False)
        assert [gap["kind"] for gap in answer["gaps"]] == ["short_watch"]
        assert [gap["kind"] for gap in api.get("unused")["gaps"]] == ["no_query_log"]
        self.query(api, "SELECT x FROM dw.s.b", 2)
        assert [gap["kind"] for gap in api.get("unused")["gaps"]] == ["short_query_log"]
        self.query(api, "SELECT x FROM dw.s.b", 29)
        assert api.get("unused")["gaps"] == []

    def test_reading_a_view_reads_its_tables(self, api):
        api.sql("CREATE VIEW dw.s.v AS SELECT x FROM dw.s.c", at=ago(50))
        assert unused(api).keys() == {"a", "b", "c", "v"}
        self.query(api, "SELECT x FROM dw.s.v", 2)
        assert unused(api) == {}

    def test_what_a_dashboard_shows_is_in_use(self, api):
        inputs = [{"type": "DATASET", "namespace": WAREHOUSE, "name": "dw.s.c"}]
        board = dataset(
            "Sales", datasetType={"datasetType": "DASHBOARD"}, lineage={"inputs": inputs}
        )
        api.send(dataset_event(board, ago(50)))
        assert unused(api) == {}

    def test_a_job_that_has_stopped_keeps_nothing_in_use(self, api):
        api.send(event("old", "dw.s.z", "dw.s.c", time=ago(50)))
        self.query(api, "SELECT x FROM dw.s.c", 2)
        assert unused(api) == {"z": "unread"}

    def test_a_run_may_read_what_it_has_written(self, api):
        made = [
            dataset("dw.s.d", flows={"x": "dw.s.c.x"}),
            dataset("dw.s.e", flows={"x": "dw.s.d.x"}),
        ]
        api.send(*(event("both", "dw.s.c", made, time=ago(days)) for days in (60, 1)))
        assert (unused(api)["d"], unused(api)["e"]) == ("feeds_only_unused", "unread")

    def test_a_new_table_is_given_time(self, api):
        api.send(event("new", "dw.s.c", "dw.s.d", time=ago(3)))
        assert (unused(api), unused(api, 2)["d"]) == ({}, "unread")

    def test_a_hidden_reader_counts_and_is_not_named(self, api, new_user):
        api.send(*(event("hr", "dw.s.c", "dw.hr.pay", time=ago(days)) for days in (60, 1)))
        outsider = new_user("BROWSE dw.s")
        assert [x["feeds"] for x in outsider.rows("unused") if x["dataset"]["label"] == "c"] == [[]]
        self.query(api, "SELECT x FROM dw.hr.pay", 2)
        assert unused(outsider) == {}

    def test_csv(self, api):
        lines = api.content_of(api.request("GET", "unused?format=csv")).decode().splitlines()
        assert [line.split(",")[:3] for line in lines[1:3]] == [
            ["dw.s.c", "table", "unread"],
            ["dw.s.a", "table", "feeds_only_unused"],
        ]
