"""No answer is an all-clear while something that bears on it is hidden, folded or not read."""

import csv
import io

import pytest

from catalog.models import InboxEvent
from tests.service.test_computes import OFF, add, cluster, tagged
from tests.service.test_upkeep import HEALTHY, ago, health, night, run, unused
from tests.support.events import WAREHOUSE, at, dataset, event, job_type, parent

BROKEN = "INSERT INTO dw.s.out SELECT x FROM dw.s.c WHERE (("


def kinds(answer):
    assert answer["complete"] == (not answer["gaps"])
    return [gap["kind"] for gap in answer["gaps"]]


def sheet(caller, path):
    text = caller.content_of(caller.request("GET", path)).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def imported(api, sql, file="etl.sql", **options):
    return api.files({file: sql}, namespace=WAREHOUSE, **options)


def test_every_answer_with_gaps_says_whether_it_is_complete(api):
    document = api.call("GET", "/api/v1/openapi.json")
    shapes = document["components"]["schemas"]
    answers = {
        content["schema"]["$ref"].rpartition("/")[2]
        for path in document["paths"].values()
        for content in path.get("get", {})
        .get("responses", {})
        .get("200", {})
        .get("content", {})
        .values()
        if "$ref" in content.get("schema", {})
    }
    with_gaps = {name for name in answers if "gaps" in shapes[name].get("properties", {})}
    silent = {name for name in with_gaps if "complete" not in shapes[name]["properties"]}
    assert "Impact" in with_gaps
    # These describe one definition or import, and answer no question about the estate.
    assert {name for name in silent if not name.startswith(("Pipeline", "Import"))} == set()


class TestUnreadStatements:
    @pytest.fixture(autouse=True)
    def _lineage(self, api):
        made = [dataset("dw.s.c", "x", flows={"x": "dw.s.b.x"})]
        api.send(*(event("make", "dw.s.b", made, time=ago(days)) for days in (60, 1)))
        api.call("POST", "tags", {"tag": "pii", "dataset": "dw.s.b", "column": "x"}, 201)

    def answers(self, caller):
        return [
            caller.get("impact", anchor="dw.s.c", direction="downstream"),
            caller.get("impact", anchor="dw.s.b", column="x"),
            caller.get("graph", anchor="dw.s.b"),
            caller.get("failures", anchor="dw.s.c"),
            caller.get("diff", anchor="dw.s.c", **{"from": ago(2)}),
            caller.get("tags/report", tag="pii"),
            caller.get("unused"),
        ]

    def test_are_a_gap_of_every_answer_until_they_are_mended(self, api):
        imported(api, f"SELECT 1 FROM dw.s.other;\n{BROKEN}")
        assert all("unread_mention" in kinds(x) for x in self.answers(api))
        (gap,) = self.answers(api)[0]["gaps"]
        assert gap["message"].startswith("dw.s.c: etl.sql names it on line 2")
        assert api.get("impact", anchor="dw.s.other")["complete"]
        assert api.get("impact", anchor="dw.s.c", as_of=ago(1))["complete"]
        imported(api, "SELECT 1 FROM dw.s.other")
        assert not any("unread_mention" in kinds(x) for x in self.answers(api))

    def test_a_name_that_fits_two_tables_is_a_gap_of_both(self, api):
        api.send(event("twin", outputs="lake.s.c"))
        api.files({"etl.sql": "INSERT INTO dw.s.out SELECT b FROM s.c"})
        for name in ("dw.s.c", "lake.s.c"):
            assert kinds(api.get("impact", anchor=name, direction="downstream")) == [
                "unread_mention"
            ]
        assert api.get("impact", anchor="dw.s.b", direction="upstream")["complete"]

    @pytest.mark.parametrize("inputs", ["", "dw.s.other"])
    def test_a_runs_sql_counts_if_its_events_list_no_input(self, api, inputs):
        def gaps_after(sql, days):
            api.send(event("job", inputs, "dw.s.out", time=ago(days), sql={"query": sql}))
            return kinds(api.get("impact", anchor="dw.s.c", direction="downstream"))

        assert gaps_after(BROKEN, 2) == ([] if inputs else ["unread_mention"])
        assert gaps_after("INSERT INTO dw.s.out SELECT x FROM dw.s.other", 1) == []
        gaps_after(BROKEN, 0.5)
        api.send(event("job", "dw.s.other", "dw.s.out", time=ago(0.1)))
        assert api.get("impact", anchor="dw.s.c", direction="downstream")["complete"]

    def test_another_users_file_is_not_named(self, api, new_user):
        imported(api, f"SELECT 1 FROM dw.s.other;\n{BROKEN}", "layoffs.sql")
        answer = new_user("BROWSE dw.s").get("impact", anchor="dw.s.c")
        assert "unread_mention" in kinds(answer)
        assert "layoffs" not in str(answer)


class TestUnused:
    @pytest.fixture(autouse=True)
    def _history(self, api):
        api.send(*(event("one", outputs="dw.s.a dw.s.b", time=ago(days)) for days in (60, 1)))

    def log(self, api, sql, *days, **options):
        queries = [{"text": sql, "time": ago(x)} for x in days]
        api.call("POST", "queries", {"queries": queries, **options})

    @pytest.mark.parametrize("options", [{}, {"process": "nightly"}])
    def test_an_old_file_keeps_in_use_what_feeds_a_live_table(self, api, options):
        imported(api, "INSERT INTO dw.s.b SELECT x FROM dw.s.a", at=ago(45), **options)
        assert unused(api).keys() == {"a", "b"}
        self.log(api, "SELECT x FROM dw.s.b", 2)
        assert unused(api) == {}

    def test_an_imported_select_is_a_reader_and_no_log(self, api):
        imported(api, "SELECT x FROM dw.s.a", "old.sql", at=ago(45))
        imported(api, "SELECT x FROM dw.s.a", "new.sql")
        assert unused(api) == {"b": "unread"}
        assert kinds(api.get("unused")) == ["no_query_log"]
        imported(api, "", "new.sql")
        assert unused(api) == {"b": "unread"}
        imported(api, "", "old.sql")
        assert api.rows("unused")[0]["last_read_at"] is None

    def test_the_log_of_another_source_says_nothing_of_this_one(self, api):
        self.log(api, "SELECT x FROM far.s.t", 40, 1, namespace="mysql://far:3306")
        (gap,) = api.get("unused")["gaps"]
        assert gap["kind"] == "no_query_log"
        assert WAREHOUSE in gap["message"]
        assert {x["gaps"] for x in sheet(api, "unused?format=csv")} == {"no_query_log"}

    def test_a_log_that_has_stopped_is_a_gap(self, api):
        self.log(api, "SELECT x FROM dw.s.a", 40, 20)
        assert kinds(api.get("unused")) == ["short_query_log"]

    @pytest.mark.parametrize("ends", ["COMPLETE", "FAIL", "STREAMING"])
    def test_a_stream_or_a_failing_job_keeps_its_input_in_use(self, api, ends):
        self.log(api, "SELECT x FROM dw.s.b", 40, 1)
        if ends == "STREAMING":
            more = {"kind": "START", "jobType": job_type("JOB", ends)}
            api.send(event("feed", "dw.s.a", "dw.s.b", time=ago(50), **more))
        else:
            api.send(event("feed", "dw.s.a", "dw.s.b", time=ago(50)))
            api.send(event("feed", kind=ends, time=ago(1 if ends == "FAIL" else 49)))
        assert ("a" in unused(api)) == (ends == "COMPLETE")

    def test_a_new_table_is_counted_and_not_judged(self, api):
        imported(api, "CREATE TABLE dw.s.new (x int)")
        assert "new" not in unused(api)
        assert "too_new" in kinds(api.get("unused"))


def test_a_new_installation_calls_nothing_unused(api):
    imported(api, "CREATE TABLE dw.s.b AS SELECT x FROM dw.s.a")
    api.send(event("one", outputs="dw.s.c", time=ago(0.01)))
    answer = api.get("unused")
    assert (answer["results"], kinds(answer)) == ([], ["short_watch"])


def test_a_restricted_users_csv_says_that_rows_were_left_out(api, new_user):
    api.send(event("one", "dw.s.a", "dw.hr.pay", time=ago(60)))
    outsider = new_user("BROWSE dw.s")
    for path in ("impact?anchor=dw.s.a&format=csv", "unused?format=csv"):
        last = sheet(outsider, path)[-1]
        assert (last["kind"], "may not see" in last["name"]) == ("left_out", True)
        assert "left_out" not in {row["kind"] for row in sheet(api, path)}
    query = {"sql": "SELECT * FROM GET_LINEAGE('dw.s.a', 'TABLE', 'DOWNSTREAM')", "format": "csv"}
    assert "incomplete" in outsider.request("POST", "query", query)["Content-Disposition"]


def test_tags_say_where_they_could_not_be_followed(api, new_user):
    api.send(event("blind", [dataset("dw.hr.pay", "iban")], [dataset("dw.s.b", "x")]))
    api.call("POST", "tags", {"tag": "pii", "dataset": "dw.hr.pay", "column": "iban"}, 201)
    api.call("POST", "tags", {"tag": "pii", "dataset": "dw.s.b", "column": "x"}, 201)
    assert kinds(api.get("tags/columns", dataset="dw.s.b")) == ["no_column_lineage"]
    assert kinds(new_user("BROWSE dw.s").get("tags/report", tag="pii")) == ["hidden"]


class TestHealth:
    @pytest.fixture(autouse=True)
    def _good_night(self, api):
        api.send_batch(night(0))

    def overlay(self, caller, **more):
        body = {"datasets": [caller.id_of("dw.s.a")], "anchor": "dw.s.a", "downstream": 1, **more}
        return caller.call("POST", "graph/failures", body)

    def test_the_overlay_covers_what_is_folded_and_no_more(self, api):
        api.send_batch(run("left", 1, 0, "Oops"))
        assert self.overlay(api)["failures"] == []
        assert [x["dataset"]["label"] for x in self.overlay(api, downstream=2)["stale"]] == [
            "c",
            "d",
        ]

    def test_the_overlay_has_a_failed_reader_until_it_succeeds(self, api):
        api.send(event("look", "dw.s.a"), event("look", "dw.s.a", kind="FAIL", time=at(5)))
        assert [x["process"]["name"] for x in self.overlay(api)["failures"]] == ["look"]
        api.send(event("look", "dw.s.a", time=at(6)))
        assert self.overlay(api)["failures"] == []

    def test_what_was_built_during_a_failure_stays_stale_while_the_job_runs_well(self, api):
        def send(job, minute, day=1, **more):
            ends = {"hourly": ("dw.h.a", "dw.h.b"), "nightly": ("dw.h.b", "dw.h.c")}[job]
            api.send(event(job, *ends, time=at(minute, day), **more))

        send("hourly", 0, kind="FAIL")
        send("nightly", 30)
        for minute in (60, 120, 180):
            send("hourly", minute)
            assert health(api)[1] == ["c"]
        send("nightly", 30, 2)
        send("hourly", 60, 2)
        assert health(api) == HEALTHY

    def test_a_restricted_user_cannot_tell(self, api, new_user):
        assert self.overlay(api)["complete"]
        assert kinds(self.overlay(new_user("BROWSE dw.s"))) == ["hidden"]
        assert kinds(self.overlay(new_user("BROWSE dw.s.a", "BROWSE workspace:etl"))) == ["hidden"]

    def test_an_event_that_could_not_be_recorded_may_have_told_of_a_failure(self, api):
        InboxEvent.objects.filter(subject="load").update(state=InboxEvent.State.FAILED)
        assert kinds(api.get("failures")) == ["failed_events"]

    def test_a_job_is_mended_when_its_failed_and_skipped_tasks_have_run_again(self, api):
        def task(job, day, minute, error=None):
            return run(job, day, minute, error, parent=parent("dag", day), jobType=job_type("TASK"))

        for day, kind in ((1, "COMPLETE"), (2, "FAIL")):
            api.send(event("dag", kind="START", time=at(0, day), run=day))
            api.send(event("dag", kind=kind, time=at(9, day), run=day))
        api.send_batch(task("right", 1, 1) + task("other", 1, 3) + task("right", 2, 1, "Oops"))
        api.send_batch(task("right", 2, 20))
        assert health(api)[:2] == ([("dag", None)], ["e"])
        api.send_batch(task("other", 2, 30))
        assert health(api) == HEALTHY


class TestRuns:
    def step(self, name, minute, error=None):
        more = {"errorMessage": {"message": error}} if error else {}
        kind = "FAIL" if error else "COMPLETE"
        return event(name, kind=kind, time=at(minute), parent=parent("dag", 1), **more)

    def test_a_job_blames_the_step_that_stayed_failed_however_many_follow(self, api):
        steps = [self.step("flaky", 1, "Timeout"), self.step("flaky", 2), self.step("bad", 3, "No")]
        steps += [self.step(f"fine{n}", 4 + n) for n in range(60)]
        api.send_batch([*steps, event("dag", kind="FAIL", time=at(99), run=1)])
        found = api.get(f"runs/{api.process('dag')['latest_run']['id']}")
        assert ([x["error"] for x in found["failed_steps"]], found["failed_step_count"]) == (
            ["No"],
            1,
        )

    @pytest.mark.parametrize("by_token", [True, False])
    def test_a_run_ends_though_capture_was_switched_off_meanwhile(self, api, by_token):
        compute = add(api)
        sender = cluster(api, compute) if by_token else api

        def send(*ends, **more):
            made = tagged(event("load", *ends, run=1, **more), compute="main")
            sender.call("POST", "lineage/batch?wait=true", [made])

        send("dw.s.a", "dw.s.b", kind="START")
        api.call("PATCH", f"computes/{compute['id']}", {"spark_conf": OFF})
        send("dw.s.late", "dw.s.b", kind="RUNNING", time=at(1))
        send("dw.s.late", "dw.s.b", time=at(2), sql={"query": "SELECT * FROM dw.s.late"})
        assert api.process("load")["latest_run"]["state"] == "succeeded"
        assert (api.upstream("dw.s.b"), api.process("load")["sql"]) == ({"dw.s.a": 1}, None)
        assert InboxEvent.objects.count() == 2
