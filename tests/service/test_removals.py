"""Removing a junk dataset or process, and undoing that."""

import json
from io import BytesIO
from random import Random

import pytest
from django.db import transaction

from catalog.admin import rereading, retention
from catalog.admin.backups import restore, save
from catalog.models import Mention, Observation, Query, QueryUse, Report
from catalog.models.removals import RemovedObservation, RemovedReport, RemovedRow
from tests.service import test_any_order, test_repositories
from tests.support import dbt, pipelines
from tests.support.events import WAREHOUSE, at, dataset, event, parent, symlink

ORDERS = "CREATE TABLE dw.sales.orders (id INT, email TEXT)"
DAILY = "CREATE TABLE dw.sales.daily AS SELECT id, email FROM dw.sales.orders"
TYPO = "CREATE TABLE dw.oops.dialy AS SELECT id AS tpyo FROM dw.sales.orders"
LATER = "2999-01-01T00:00:00Z"


@pytest.fixture
def shop(api):
    api.sql(ORDERS, process="ddl.sql", at=at())
    api.sql(DAILY, process="daily.sql", at=at(1))
    return api


def remove(caller, name, status=200, **options):
    return caller.call("POST", "removals", {"name": name, **options}, status)


def undo(caller, effects, status=204):
    return caller.call("DELETE", f"removals/{effects['removal']['id']}", status=status)


def names(items):
    return [x["name"] for x in items]


def edges(found):
    return [(x["source"], x["target"]) for x in found]


def audited(api):
    return [(x["action"], x["detail"]) for x in api.rows("audit") if x["action"] != "grant"]


def answers(api):
    """What every kind of question says around the orders."""
    orders = "dw.sales.orders"
    id, graph = api.id_of(orders), api.get("graph", anchor=orders)
    tables = ("access.table_lineage", "access.column_lineage", "query.history")
    lists = "datasets schemas catalogs sources processes workspaces runs queries tags aliases"
    return {
        **{path: api.rows(path) for path in (*lists.split(), "manual-links", "unused")},
        "search": [api.rows("search", q=word) for word in ("dia", "tpyo", "typo", "oops")],
        "nodes": graph["nodes"],
        "edges": sorted((x["source"], x["target"], x["process"]) for x in graph["edges"]),
        "impact": api.get("impact", anchor=orders),
        "then": api.get("impact", anchor=orders, as_of=at(30)),
        "diff": api.get("diff", anchor=orders, **{"from": at(-1)}),
        "dataset": api.get(f"datasets/{id}"),
        "failures": api.get("failures"),
        "overview": api.get("graph/overview"),
        "tag": api.get("tags/report", tag="pii"),
        "console": [
            sorted(map(str, api.call("POST", "query", {"sql": f"FROM system.{x}"})["rows"]))
            for x in tables
        ],
    }


def tag(caller, name, column):
    caller.call("POST", "tags", {"dataset": name, "column": column, "tag": "pii"}, 201)


@pytest.mark.parametrize("subject", ["dw.oops.dialy", "process:typo.sql"])
def test_every_answer_is_as_if_it_had_never_been_and_undo_gives_all_back(shop, subject):
    tag(shop, "dw.sales.orders", "id")
    clean = answers(shop)
    shop.sql(TYPO, process="typo.sql", at=at(2))
    tag(shop, "dw.oops.dialy", "tpyo")
    id = shop.id_of("dw.oops.dialy")
    shop.call("PATCH", f"datasets/{id}", {"description": "Mine"})
    dirty = answers(shop)
    assert dirty != clean

    preview = remove(shop, subject, dry_run=True)
    assert names([preview["subject"], *preview["also_removed"]]) in (
        ["dw.oops.dialy", "typo.sql"],
        ["typo.sql", "dw.oops.dialy"],
    )
    assert edges(preview["edges_removed"]) == [("dw.sales.orders", "dw.oops.dialy")]
    assert preview["complete"]
    assert answers(shop) == dirty
    assert shop.rows("removals") == []

    done = remove(shop, subject, reason="A typo")
    assert done == preview | {"removal": done["removal"]}
    assert answers(shop) == clean
    shop.get(f"datasets/{id}", status=404)
    shop.get("impact", anchor="dw.oops.dialy", as_of=at(30), status=404)
    remove(shop, subject, 404)

    undo(shop, done)
    assert answers(shop) == dirty
    assert shop.get(f"datasets/{id}")["description"] == "Mine"
    assert "already ended" in undo(shop, done, 400)["detail"]
    assert [x["state"] for x in shop.rows("removals")] == ["undone"]
    (undone, what), (removed, why) = audited(shop)[:2]
    assert (undone, removed, why) == ("undo removal", "remove", f"{what}: A typo")
    assert not any(x.objects.exists() for x in (RemovedObservation, RemovedReport, RemovedRow))


def test_no_more_goes_than_the_preview_showed(api):
    api.send(event("job", "a", "b"))
    version = remove(api, "process:job", dry_run=True)["version"]
    api.send(event("job", "a", "b c", time=at(1)))
    remove(api, "process:job", 409, version=version)
    assert (api.listed(), api.rows("removals")) == (["a", "b", "c"], [])
    remove(api, "process:job", version=remove(api, "process:job", dry_run=True)["version"])
    assert api.listed() == []


def test_a_failed_job_goes_with_its_tasks_and_runs(shop):
    shop.send(event("good", "in", "out"))
    clean = answers(shop)
    shop.send(
        event("dag", kind="FAIL", run="d"),
        event("dag.load", "in", "out scratch", "FAIL", parent=parent("dag", "d")),
    )
    dirty = answers(shop)
    assert dirty["failures"] != clean["failures"]
    done = remove(shop, "process:dag")
    assert names(done["also_removed"]) == ["scratch", "dag.load"]
    assert answers(shop) == clean
    undo(shop, done)
    assert answers(shop) == dirty


def test_a_removed_task_is_no_longer_blamed_or_missed(api):
    def run(day, *tasks, ending="COMPLETE"):
        above = {"parent": parent("dag", day), "time": at(days=day)}
        api.send(*(event(f"dag.{x}", "in", x, kind, **above) for x, kind in tasks))
        api.send(event("dag", kind=ending, run=day, time=at(1, day)))

    run(0, ("real", "COMPLETE"), ("junk", "COMPLETE"))
    run(1, ("real", "COMPLETE"), ("junk", "FAIL"), ending="FAIL")
    assert "junk" in json.dumps(api.get("failures"))
    remove(api, "process:dag.junk")
    assert "junk" not in json.dumps([api.get("failures"), api.rows("runs"), api.rows("processes")])
    assert api.process("dag")["task_count"] == 1


def test_a_mistaken_drop_goes_with_its_script_and_stays_gone_when_that_is_corrected(shop):
    shop.sql("DROP TABLE dw.sales.daily", process="tidy.sql")
    assert shop.listed() == ["dw.sales.orders"]
    done = remove(shop, "process:tidy.sql")
    assert names(done["restored"]) == ["dw.sales.daily"]
    assert edges(done["edges_restored"]) == [("dw.sales.orders", "dw.sales.daily")]
    shop.sql("CREATE TABLE dw.sales.extra (id INT)", process="tidy.sql")
    assert shop.downstream("dw.sales.orders") == {"dw.sales.daily": 1}
    assert shop.process("tidy.sql")["name"] == "tidy.sql"
    assert [(x["state"], x["has_new_version"]) for x in shop.rows("removals")] == [
        ("in_force", True)
    ]


def test_a_mistaken_rename_or_replacement_goes_with_its_script(shop):
    shop.sql("CREATE OR REPLACE TABLE dw.sales.daily AS SELECT x FROM dw.oops.a", process="a.sql")
    shop.sql("ALTER TABLE dw.sales.orders RENAME TO ordres", process="b.sql")
    assert names(remove(shop, "process:b.sql")["also_removed"]) == ["dw.sales.ordres"]
    assert names(remove(shop, "process:a.sql")["also_removed"]) == ["dw.oops.a"]
    assert shop.listed() == ["dw.sales.daily", "dw.sales.orders"]
    assert shop.upstream("dw.sales.daily") == {"dw.sales.orders": 1}
    assert shop.columns("dw.sales.daily") == ["id", "email"]


def test_a_script_takes_its_views_and_functions_along(shop):
    options = {"dialect": "postgres"}
    junk = """CREATE TABLE dw.oops.t (id INT); CREATE VIEW dw.oops.v AS SELECT id FROM dw.oops.t;
        CREATE FUNCTION dw.oops.f() RETURNS TABLE (id INT) LANGUAGE sql
        AS $$ SELECT id FROM dw.sales.orders $$"""
    shop.sql(junk, process="junk.sql", **options)

    def reads():
        caller = "CREATE TABLE dw.x.y AS SELECT id FROM dw.oops.f()"
        return names(shop.sql(caller, dry_run=True, **options)["reads"])

    assert reads() == ["dw.sales.orders"]
    done = remove(shop, "process:junk.sql")
    gone = [(x["name"], x["kind"]) for x in done["also_removed"]]
    assert gone == [("dw.oops.t", "table"), ("dw.oops.v", "view")]
    assert reads() == []
    undo(shop, done)
    assert reads() == ["dw.sales.orders"]


def test_a_live_job_only_loses_the_dataset_and_says_so(api):
    outputs = [dataset("good", flows={"x": "b.x"}), dataset("junk", flows={"x": "a.x"})]
    api.send(event("job", "a b", outputs), event("reader", "a tpyo", "report"))
    assert remove(api, "junk")["also_removed"] == []
    assert api.upstream("good") == {"b": 1}
    assert api.get("impact", anchor="good")["complete"]
    remove(api, "tpyo")
    answer = api.get("impact", anchor="report", direction="upstream")
    assert [x["kind"] for x in answer["gaps"]] == ["input_removed"]
    assert api.upstream("report") == {"a": 1}
    runs = [api.get(f"runs/{x['id']}") for x in api.rows("runs")]
    assert len(runs) == 2
    assert not {"junk", "tpyo"} & {x["name"] for y in runs for x in y["inputs"] + y["outputs"]}


def test_manual_links_go_and_come_back(shop):
    shop.sql("CREATE TABLE dw.oops.t (id INT)")
    link = {"source": {"name": "dw.oops.t"}, "target": {"name": "dw.sales.orders"}}
    shop.call("POST", "manual-links", link, 201)
    done = remove(shop, "dw.oops.t")
    assert (shop.rows("manual-links"), shop.upstream("dw.sales.orders")) == ([], {})
    undo(shop, done)
    assert (len(shop.rows("manual-links")), shop.upstream("dw.sales.orders")) == (
        1,
        {"dw.oops.t": 1},
    )


def test_what_would_cut_live_lineage_is_refused(shop):
    shop.sql("CREATE TABLE dw.sales.top AS SELECT id FROM dw.sales.daily")
    assert "Data flows through dw.sales.daily" in remove(shop, "dw.sales.daily", 400)["detail"]
    shop.sql("CREATE TABLE dw.x.tmp AS SELECT id FROM dw.sales.orders", process="build")
    shop.sql("ALTER TABLE dw.x.tmp RENAME TO kept", process="swap")
    shop.sql("CREATE TABLE dw.x.tmp (id INT)", process="again")
    assert "would lose it" in remove(shop, "dw.x.tmp", 400)["detail"]
    assert shop.rows("removals") == []
    assert shop.upstream("dw.x.kept") == {"dw.sales.orders": 1}


def test_a_saved_pipeline_is_deleted_first_and_takes_what_only_it_named(api):
    id = pipelines.calculated(api, pipelines.CHURN)["id"]
    assert "Delete the pipeline" in remove(api, "process:churn", 400)["detail"]
    assert "The pipeline churn names" in remove(api, "crm.core.customers", 400)["detail"]
    api.call("DELETE", f"pipelines/{id}", status=204)
    assert api.listed() == []
    api.sql("SELECT id FROM crm.core.customers")
    assert api.listed() == ["crm.core.customers"]
    assert names(remove(api, "process:churn")["also_removed"]) == ["crm.ml.scores"]


def test_a_pruned_file_takes_what_only_it_named(shop):
    join = "CREATE TABLE dw.oops.b AS SELECT 1 AS x FROM dw.oops.a, dw.sales.orders"
    shop.files({"etl/b.sql": join}, at=at(5))
    shop.files({}, prune=["etl"])
    assert shop.listed() == ["dw.sales.daily", "dw.sales.orders"]
    assert shop.upstream("dw.oops.b", as_of=at(6)) == {"dw.oops.a": 1, "dw.sales.orders": 1}
    shop.files({"etl/b.sql": join})
    assert shop.listed() == ["dw.oops.a", "dw.oops.b", "dw.sales.daily", "dw.sales.orders"]


@pytest.mark.parametrize(
    "again",
    [
        event("other", "in", "junk", time=LATER),
        event("other", "junk", "out", time=LATER),
        event(
            "other", "in", [dataset("p", namespace="s3://b", symlinks=symlink("junk"))], time=LATER
        ),
    ],
)
def test_a_dataset_that_is_reported_again_is_back_with_its_whole_past(api, again):
    api.send(event("monthly", "junk", "report"))
    id = api.id_of("junk")
    remove(api, "junk")
    api.send(event("monthly", "junk", "report", time=at(5)))
    assert api.listed() == ["report"]
    api.send(again)
    assert api.id_of("junk") == id
    assert "report" in api.downstream("junk")
    assert api.get("impact", anchor="report")["complete"]
    assert [x["state"] for x in api.rows("removals")] == ["lapsed"]
    assert audited(api)[0] == ("restore", f"table junk in {WAREHOUSE} was reported again")


def test_a_job_that_runs_again_is_back_and_what_went_with_one_can_come_back_alone(api):
    api.send(event("job", "a", "b"), event("junk", "c", "d"))
    remove(api, "process:job")
    remove(api, "process:junk")
    api.send(event("job", kind="START", time=LATER), event("real", "c", "e"))
    assert api.listed() == ["a", "b", "c", "e"]
    assert names(api.rows("processes")) == ["job", "real"]


def test_a_new_task_brings_its_job_back(api):
    api.send(event("dag", run="d"), event("dag.old", "a", "b", parent=parent("dag", "d")))
    remove(api, "process:dag")
    api.send(event("dag.new", "c", "d", parent=parent("dag", "e"), time=LATER))
    assert api.listed() == ["a", "b", "c", "d"]
    assert api.process("dag")["task_count"] == 2


def test_a_clock_that_was_ahead_hides_nothing_later_and_sql_counts_whatever_its_time(shop):
    shop.send(event("job", "a", "b", time=LATER))
    remove(shop, "process:job")
    list(rereading.reread())
    assert "b" not in shop.listed()
    shop.send(event("job", "a", "b", time="2998-01-01T00:00:00Z"))
    assert "b" in shop.listed()
    shop.sql(TYPO, process="typo.sql")
    remove(shop, "dw.oops.dialy")
    shop.sql(TYPO, process="typo.sql", at=at(2))
    assert "dw.oops.dialy" in shop.listed()


@pytest.mark.parametrize("subject", ["dw.oops.dialy", "process:typo.sql"])
def test_an_unchanged_repository_that_still_has_it_brings_it_back(api, subject):
    files = {"ddl.sql": ORDERS, "typo.sql": TYPO}
    test_repositories.send(api, files)
    remove(api, subject)
    test_repositories.send(api, files)
    assert api.downstream("dw.sales.orders") == {"dw.oops.dialy": 1}
    assert test_repositories.changed(test_repositories.send(api, files)) == []


def test_a_corrected_repository_does_not_bring_it_back(api):
    test_repositories.send(api, {"ddl.sql": ORDERS, "daily.sql": TYPO})
    remove(api, "dw.oops.dialy")
    test_repositories.send(api, {"ddl.sql": ORDERS, "daily.sql": DAILY})
    assert api.listed() == ["dw.sales.daily", "dw.sales.orders"]
    assert [x["state"] for x in api.rows("removals")] == ["in_force"]


def test_an_unchanged_dbt_project_that_still_reads_it_brings_it_back(api):
    model = dbt.model("m", "SELECT a.x FROM dw.oops.a, dw.raw.b")
    dbt.record(api, model)
    (name,) = [x for x in api.listed() if x.endswith(".m")]
    before = api.upstream(name)
    remove(api, "dw.oops.a")
    assert api.upstream(name) != before
    dbt.record(api, model)
    assert api.upstream(name) == before


def evidence():
    return [x.objects.count() for x in (Observation, Report, Mention, Query, QueryUse)]


def test_it_holds_through_rereading_pruning_and_a_restore(transactional_db, shop, settings):
    sql = {"query": "INSERT INTO junk SELECT * FROM raw"}
    shop.send(event("job", "raw", "junk", sql=sql), event("mixed", "raw", "good tpyo"))
    shop.sql("CREATE TABLE dw.oops.t AS SELECT * FROM dw.sales.late", process="t.sql", at=at(9))
    done = [remove(shop, x) for x in ("process:job", "tpyo", "dw.oops.t")]
    list(rereading.reread())
    # These schemas make stored SQL be read again.
    shop.sql("CREATE TABLE dw.sales.late (id INT)", at=at(-9))
    shop.send(event("make", (), [dataset("raw", "id")], time=at(-9)))
    counts = evidence()
    list(rereading.reread())
    assert evidence() == counts
    settings.KEEP_EVENTS_DAYS = settings.KEEP_RUN_DETAILS_DAYS = -1
    assert sum(count for _, count in retention.prune()) > 0
    save.save(file := BytesIO())
    restore.restore(file, replace=True)
    live = ["dw.sales.daily", "dw.sales.late", "dw.sales.orders", "good", "raw"]
    assert shop.listed() == live
    for effects in done:
        undo(shop, effects)
    assert set(shop.listed()) == {*live, "junk", "tpyo", "dw.oops.t"}
    assert shop.flows("dw.oops.t") == ["dw.sales.late.id > id IDENTITY"]
    assert shop.flows("junk") == ["raw.id > id IDENTITY"]
    assert len(shop.rows("runs")) == 3


def test_it_needs_modify_on_all_that_it_changes(shop, new_user):
    shop.sql(TYPO, process="typo.sql")
    shop.sql("CREATE TABLE dw.oops.b (id INT)", process="b.sql")
    shop.sql("CREATE TABLE dw.secret.salaries AS SELECT id FROM dw.oops.b", process="s.sql")
    reader = new_user("BROWSE dw", "BROWSE workspace:sql", "MODIFY dw.sales")
    for subject in ("dw.oops.dialy", "process:typo.sql"):
        for dry_run in (True, False):
            remove(reader, subject, 403, dry_run=dry_run)
    owner = new_user("MODIFY dw.oops", "BROWSE workspace:sql")
    remove(owner, "dw.secret.salaries", 404)
    assert "salaries" not in remove(owner, "dw.oops.b", 403, dry_run=True)["detail"]
    done = remove(owner, "dw.oops.dialy")
    assert [x["can_undo"] for x in reader.rows("removals")] == [False]
    undo(reader, done, 403)
    outsider = new_user("MODIFY dw.sales")
    assert outsider.rows("removals") == []
    undo(outsider, done, 404)
    undo(owner, done)


def test_a_preview_names_nothing_hidden_and_says_that_it_is_partial(shop, new_user):
    shop.sql("CREATE TABLE dw.oops.t AS SELECT id FROM dw.secret.salaries", process="load.sql")
    owner = new_user("MODIFY dw.oops")
    preview = remove(owner, "dw.oops.t", dry_run=True)
    assert not preview["complete"]
    assert [x["message"] for x in preview["gaps"]] == [
        "It also concerns 1 dataset that you may not see.",
        "It also concerns 1 process that you may not see.",
    ]
    remove(shop, "dw.oops.t", reason="Copied from dw.secret.salaries")
    text = json.dumps([preview, owner.rows("removals")])
    assert "dw.oops.t" in text
    assert not any(word in text for word in ("salaries", "secret", "load.sql"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_events_and_of_undoing_gives_the_same_graph(api, seed):
    """Removing a job is as if it had never reported, even if its events come again or late."""
    rng, state = Random(seed), test_any_order.state
    events = [x for x in test_any_order.random_events(rng) if "symlinks" not in json.dumps(x)]
    known = [event("J", "a", "b"), event("J.action", parent=parent("J", "first"))]
    events += known
    rest = [x for x in events if not x.get("job", {}).get("name", "").startswith("J")]
    without, whole = (test_any_order.state_after(api, [x]) for x in (rest, events))

    def lineage(found):
        return {key: value for key, value in found.items() if key != "runs"}

    with transaction.atomic():
        rng.shuffle(events)
        api.send_batch([*known, *events[::2]])
        done = [remove(api, "process:J")]
        api.send(*events[1::2], *(x | {"producer": "urn:retry"} for x in rng.sample(events, 3)))
        assert lineage(state()) == lineage(without)
        for name in rng.sample(["a", "b", "c", "d", "process:K", "process:L"], 4):
            response = api.request("POST", "removals", {"name": name})
            assert response.status_code in (200, 400, 404)
            done += [response.json()] * (response.status_code == 200)
        rng.shuffle(done)
        for effects in done:
            undo(api, effects)
        assert state() == whole
        transaction.set_rollback(True)
