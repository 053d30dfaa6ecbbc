"""Which names look generated, and staging tables that are named anew for each run."""

from uuid import UUID

import pytest

from catalog.models import Dataset, Process
from catalog.readers.generated_names import is_generated_table, lasting_job_name
from catalog.readers.query_log.model import LoggedQuery
from catalog.sources.query_log import command
from catalog.sources.query_log.timeline import Placed
from tests.support import long_logs
from tests.support.events import at, dataset, event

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


def test_one_customers_success_does_not_mend_anothers_failure(api):
    def run(number, customer, kind="COMPLETE"):
        ends = [dataset(f"dw.{customer}.raw")], [dataset(f"dw.{customer}.clean")]
        api.send(event(job(number), *ends, kind, at(number)))
        return [x["recovered"] for x in api.get("failures")["failures"]]

    assert run(1, "acme", "FAIL") == [False]
    assert [run(number, "zenith") for number in (2, 3, 4)] == [[False]] * 3
    assert run(5, "acme") == []
