"""Jobs and staging tables that are named anew for each run."""

from uuid import UUID

import pytest

from catalog.admin import rereading
from catalog.models import Dataset, Process, Run
from catalog.readers.generated_names import is_generated_table, lasting_job_name
from catalog.readers.query_log.model import LoggedQuery
from catalog.readers.spark.configuration import SWITCHES
from catalog.sources.query_log import command
from catalog.sources.query_log.timeline import Placed
from tests.support import long_logs
from tests.support.events import at, event

ONE, TWO = "tmp_3fa9c1d2", "tmp_77b0e4aa"


def job(number, stem="load"):
    return f"{stem}_{UUID(int=number, version=4)}"


def processes():
    return sorted(Process.objects.values_list("name", flat=True))


def log(api, *texts, start=0, session=lambda _: "1"):
    rows = [{"text": x, "time": at(n), "session": session(n)} for n, x in enumerate(texts, start)]
    outcomes = api.call("POST", "queries", {"queries": rows, "dialect": "postgres"})["queries"]
    assert [x["refused"] for x in outcomes if x["refused"]] == []
    return outcomes


def flow(table, source, target):
    return (
        f"CREATE TABLE s.{table} AS SELECT x FROM s.{source}",
        f"INSERT INTO s.{target} (y) SELECT x FROM s.{table}",
        f"DROP TABLE s.{table}",
    )


@pytest.mark.parametrize(
    ("name", "lasting"),
    [
        (job(1), "load_{uuid}"),
        (job(1).replace("-", "_") + ".write", "load_{uuid}.write"),
        ("export 2026-03-04T10:15:00", "export {time}"),
        ("export_20260304_101500", "export_{time}"),
        *((x, x) for x in (str(UUID(int=1)), "backfill_20260304", "not_null_id.5fb22c2710")),
    ],
)
def test_the_lasting_name_of_a_job(name, lasting):
    assert lasting_job_name(name) == lasting


def test_which_names_of_tables_look_generated():
    generated = [ONE, "TMP_3FA9C1D2", "stg_orders_1772618400", "t_k3j9xq2w", job(1)]
    chosen = ["customer360", "sales_2026", "events_20260304", "deadbeef", "s3_export_v2"]
    assert list(filter(is_generated_table, generated + chosen)) == generated


def test_runs_with_a_uuid_in_their_jobs_name_are_one_process_and_keep_their_flows(api):
    api.send(*(event(job(n), f"s.in{n % 2}", f"s.out{n % 2}", time=at(n)) for n in range(4)))
    assert (processes(), Run.objects.count()) == (["load_{uuid}"], 4)
    assert (api.upstream("s.out0"), api.downstream("s.in1")) == ({"s.in0": 1}, {"s.out1": 1})


@pytest.mark.parametrize("size", [1, 4])
def test_a_job_that_fills_the_same_table_from_elsewhere_keeps_its_name_and_its_run(api, size):
    events = [
        event(job(n), *ends, kind, at(2 * n + minute), n)
        for n in range(2)
        for minute, (kind, *ends) in enumerate([("START", [], []), ("COMPLETE", f"s.a{n}", "s.t")])
    ]
    for start in range(0, len(events), size):
        api.send_batch(events[start : start + size])
    assert api.upstream("s.t") == {"s.a0": 1, "s.a1": 1}
    assert set(Run.objects.values_list("process__name", flat=True)) == {"load_{uuid}", job(1)}
    assert Run.objects.count() == 2


@pytest.mark.parametrize("size", [1, 6])
def test_the_inputs_of_a_runs_start_count_for_the_outputs_of_its_end(api, size):
    events = [
        event(job(n), *ends, kind, at(2 * n + minute), n)
        for n in range(3)
        for minute, (kind, *ends) in enumerate(
            [("START", f"s.a{n % 2}", []), ("COMPLETE", [], "s.t")]
        )
    ]
    for start in range(0, len(events), size):
        api.send_batch(events[start : start + size])
    assert api.upstream("s.t") == {"s.a0": 1, "s.a1": 1}
    assert (processes(), Run.objects.count()) == ([job(1), "load_{uuid}"], 3)


def test_an_earlier_run_is_compared_with_the_flow_of_its_time(api):
    api.send(*(event(job(n), x, "t", time=at(days=n)) for n, x in enumerate(["a", "a b", "b"])))
    list(rereading.reread())
    assert (processes(), api.upstream("t")) == (["load_{uuid}"], {"b": 1})
    api.send(event(job(3), "a", "t", time=at(1)))
    assert (processes(), api.upstream("t")) == (["load_{uuid}"], {"b": 1})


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


def test_jobs_that_only_read_different_tables_both_count_as_readers(api):
    api.send(*(event(job(n), f"s.a{n % 2}", time=at(n)) for n in range(3)))
    assert processes() == [job(1), "load_{uuid}"]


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


def test_staging_tables_cost_no_datasets_and_no_processes(api):
    request = {"queries": list(long_logs.staged(60)), "namespace": long_logs.NAMESPACE}
    for _ in range(2):
        outcomes = api.call("POST", "queries", request)["queries"]
        assert (Dataset.objects.count(), Process.objects.count()) == (10, 10)
    assert api.upstream("core.f3", column="total") == {"DW.RAW.T3.amount": 1}
    assert [gap["message"].split()[0] for x in outcomes[:3] for gap in x["gaps"]] == [
        "stage.tmp_{id}"
    ]
    texts = {row["text"] for row in api.rows("queries", limit=100)}
    assert texts == {row["text"] for row in request["queries"]}


@pytest.mark.parametrize("session", [lambda _: "1", lambda _: None, str])
def test_flows_through_alike_tables_stay_apart(api, session):
    both = [(ONE, "a"), (TWO, "b")]
    steps = [
        "DROP TABLE IF EXISTS s.{0}",
        "CREATE TABLE s.{0} (x INT)",
        "INSERT INTO s.{0} SELECT x FROM s.{1}",
        "INSERT INTO s.{1}_out (y) SELECT {0}.x + 1 FROM s.{0}",
        "DROP TABLE s.{0}",
    ]
    log(api, *(step.format(*names) for step in steps for names in both), session=session)
    assert api.listed() == ["s.a", "s.a_out", "s.b", "s.b_out"]
    assert Dataset.objects.count() == 4
    assert api.upstream("s.a_out", column="y") == {"s.a.x": 1}
    assert api.downstream("s.b") == {"s.b_out": 1}


def test_a_staging_table_does_not_take_one_sessions_temporary_table_to_another(api):
    texts = [
        "CREATE TEMP TABLE tt AS SELECT x FROM s.a",
        "CREATE TEMP TABLE tt AS SELECT x FROM s.b",
        f"CREATE TABLE s.{ONE} AS SELECT x FROM tt",
        f"DROP TABLE IF EXISTS s.unused; INSERT INTO s.t (y) SELECT tt.x FROM tt, s.{ONE}",
        f"DROP TABLE s.{ONE}",
    ]
    log(api, *texts, session=lambda n: "12211"[n])
    assert api.upstream("s.t", column="y") == {"s.a.x": 1}


@pytest.mark.parametrize(
    "texts",
    [
        flow(ONE, "a", "t")[:2],
        (f"CREATE TABLE s.{ONE} (x INT)", *flow(ONE, "a", "t")[1:]),
        (
            *flow(ONE, "a", "t")[:2],
            f"CREATE VIEW s.v AS SELECT x FROM s.{ONE}",
            f"DROP TABLE s.{ONE}",
        ),
        (*flow(ONE, "a", "t")[:2], f"DROP TABLE other.{ONE}"),
    ],
)
def test_a_table_whose_whole_life_is_not_in_the_log_is_a_dataset(api, texts):
    log(api, *texts)
    assert api.upstream("s.t")[f"s.{ONE}"] == 1


def test_generated_names_of_temporary_tables_make_no_processes_and_no_lasting_names(api):
    for start, table in enumerate((ONE, TWO)):
        made = f"CREATE TEMP TABLE {table} AS SELECT x FROM s.a"
        log(api, made, f"INSERT INTO s.t (y) SELECT x FROM {table}", start=10 * start)
    assert (len(processes()), api.upstream("s.t")) == (2, {"s.a": 1})
    log(api, f"CREATE TABLE s.{ONE} AS SELECT x FROM {ONE}", start=20)
    assert api.upstream(f"s.{ONE}") == {"s.a": 1}


def test_an_import_of_part_of_a_flow_leaves_it_as_it_was(api):
    texts = flow(ONE, "a", "t")
    log(api, *texts)
    log(api, texts[0])
    log(api, *texts[1:], start=1)
    assert (api.upstream("s.t"), Dataset.objects.count()) == ({"s.a": 1}, 2)


def test_a_table_that_is_stored_stays_a_dataset(api, settings):
    settings.FOLD_GENERATED_NAMES = False
    log(api, *flow(ONE, "a", "t"))
    settings.FOLD_GENERATED_NAMES = True
    log(api, *flow(ONE, "a", "t"))
    assert api.upstream("s.t") == {f"s.{ONE}": 1, "s.a": 2}


def test_a_request_ends_between_flows(monkeypatch):
    monkeypatch.setattr(command, "BATCH_QUERIES", 4)
    rows = (Placed(0, 1, LoggedQuery(x["text"], x["time"])) for x in long_logs.staged(15))
    assert list(map(len, command._batches(rows))) == [6, 6, 3]
