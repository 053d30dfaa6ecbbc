"""What only a withdrawn version of a script or a pipeline said goes with it."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.admin import rereading
from tests.service.test_removals import remove, undo
from tests.service.test_renames import past
from tests.support import pipelines
from tests.support.events import at, event

ORDERS, DAILY = "dw.s.orders", "dw.s.daily"
FILES = {
    "etl/orders.sql": f"CREATE TABLE {ORDERS} (id INT, email TEXT)",
    "etl/daily.sql": f"CREATE TABLE {DAILY} AS SELECT id FROM {ORDERS}",
}
WRONG = f"DROP TABLE {DAILY}; CREATE TABLE dw.s.wekk AS SELECT id FROM dw.s.ordres"
RIGHT = f"CREATE TABLE dw.s.week AS SELECT id FROM {ORDERS}"
TYPOS = ["dw.s.ordres", "dw.s.wekk"]


@pytest.fixture
def shop(api):
    api.files(FILES, at=at())
    return api


def test_a_corrected_script_takes_back_its_typos_and_its_drop(shop):
    shop.sql(WRONG, process="x", at=at(5))
    for dry_run in (True, False):
        assert shop.listed() == [ORDERS, *TYPOS]
        answer = shop.sql(RIGHT, process="x", dry_run=dry_run)
        assert (answer["unlisted"], answer["restored"]) == (TYPOS, [DAILY])
    list(rereading.reread())
    assert shop.listed() == [DAILY, ORDERS, "dw.s.week"]
    assert shop.downstream(ORDERS) == {DAILY: 1, "dw.s.week": 1}
    assert shop.downstream(ORDERS, as_of=at(6)) == {}
    assert shop.upstream("dw.s.wekk", as_of=at(6)) == {"dw.s.ordres": 1}
    assert shop.process("x")["sql"] == RIGHT

    assert shop.sql(WRONG, process="x")["unlisted"] == ["dw.s.week"]
    assert shop.listed() == [ORDERS, *TYPOS]
    shop.sql(RIGHT, process="x")
    assert shop.listed() == [DAILY, ORDERS, "dw.s.week"]


def test_a_mistaken_drop_goes_when_the_script_only_reads_the_table(shop):
    shop.sql(f"DROP TABLE {DAILY}", process="x")
    assert shop.sql(f"SELECT id FROM {DAILY}", process="x")["restored"] == [DAILY]
    assert DAILY in shop.listed()


def test_pruning_takes_files_that_only_create_or_drop(shop):
    shop.files({"etl/drop.sql": f"DROP TABLE {DAILY}", "etl/t.sql": "CREATE TABLE dw.s.t (a INT)"})
    assert shop.listed() == [ORDERS, "dw.s.t"]
    body = {"files": {"etl/other.sql": RIGHT}, "prune": []}
    shop.call("POST", "sql/files", body)
    body = {"files": {"etl/orders.sql": FILES["etl/orders.sql"]}, "prune": ["etl"]}
    shop.sql(f"SELECT id FROM {DAILY}", at=at(1))
    answer = shop.call("POST", "sql/files", body)
    assert (answer["unlisted"], answer["restored"]) == (["dw.s.t", "dw.s.week"], [DAILY])
    assert list(shop.call("POST", "sql/files", body)["files"]) == ["etl/orders.sql"]


@pytest.mark.parametrize(
    ("first", "other", "second", "options"),
    [
        (f"DROP TABLE {DAILY}", None, f"DROP TABLE IF EXISTS {DAILY}; {RIGHT}", {}),
        ("DROP SCHEMA dw.s CASCADE", None, "DROP SCHEMA dw.s CASCADE; SELECT a FROM dw.t.u", {}),
        (f"DROP TABLE {DAILY}", f"DROP TABLE IF EXISTS {DAILY}", RIGHT, {}),
        (f"DROP TABLE {DAILY}", None, RIGHT, {"at": "2999-01-01"}),
        (f"DROP TABLE {DAILY}", None, f"EXECUTE IMMEDIATE 'DROP TABLE ' || $t; {RIGHT}", {}),
    ],
)
def test_a_drop_stands_while_anything_may_still_say_so(shop, first, other, second, options):
    shop.sql(first, process="x")
    if other:
        shop.sql(other, process="other")
    assert shop.sql(second, process="x", **options)["restored"] == []
    assert DAILY not in shop.listed()


@pytest.mark.parametrize("change", ["RENAME TO dw.s.sold", "SWAP WITH dw.s.sold"])
def test_a_table_that_a_withdrawn_file_renamed_is_not_hidden(shop, change):
    sql = f"ALTER TABLE {DAILY} {change}; {RIGHT}"
    shop.files({"old/move.sql": sql}, dialect="snowflake")
    shop.files({}, prune=["old"])
    assert "dw.s.sold" in shop.listed()


def test_a_table_stays_until_the_last_script_that_names_it_is_corrected(shop):
    for name in "ab":
        shop.sql("SELECT id FROM dw.s.ordres", process=name)
    assert shop.sql(RIGHT, process="a")["unlisted"] == []
    assert shop.sql(f"SELECT id FROM {ORDERS}", process="b")["unlisted"] == ["dw.s.ordres"]
    # Even a mention of long ago lists it again.
    shop.sql("SELECT id FROM dw.s.ordres", process="c", at=at(-5))
    assert "dw.s.ordres" in shop.listed()


def test_a_table_that_a_run_or_a_user_knows_stays(api):
    api.send(event("job", "dw.s.read"))
    api.sql("CREATE TABLE dw.s.mine AS SELECT id FROM dw.s.read", process="x")
    api.call("PATCH", f"datasets/{api.id_of('dw.s.mine')}", {"description": "Real"})
    assert api.sql(RIGHT, process="x")["unlisted"] == []


def test_a_corrected_view_takes_its_misspelt_source_along(shop):
    view = "CREATE OR REPLACE VIEW dw.s.v AS SELECT id FROM {}"
    shop.sql(view.format("dw.s.ordres"))
    assert shop.sql(view.format(ORDERS))["unlisted"] == ["dw.s.ordres"]


def test_a_restricted_user_corrects_her_script_and_learns_no_hidden_name(shop, new_user):
    ana = new_user("MODIFY dw.s")
    shop.sql(f"{WRONG}; SELECT pay FROM dw.hr.secret", process="x")
    answer = ana.sql(RIGHT, process="x")
    assert (answer["unlisted"], answer["restored"]) == (TYPOS, [DAILY])
    assert "secret" not in str(answer)
    assert shop.listed() == [DAILY, ORDERS, "dw.s.week"]


def test_a_corrected_pipeline_takes_its_typo_along(api):
    wrong = pipelines.CHURN.replace("crm.ml.scores", "crm.ml.scoers")
    id = pipelines.calculated(api, wrong)["id"]
    api.call("PUT", f"pipelines/{id}", {"definition": pipelines.CHURN})
    pipelines.calculate(api, id)
    assert api.listed() == ["crm.core.customers", "crm.ml.scores"]
    api.call("DELETE", f"pipelines/{id}", status=204)
    assert api.listed() == []


@pytest.mark.parametrize(
    "third", [RIGHT, "CREATE TABLE dw.s.tmp AS SELECT 1 AS a; DROP TABLE dw.s.tmp"]
)
def test_later_versions_do_not_bring_a_removed_one_back(shop, third):
    shop.sql(WRONG, process="x")
    done = remove(shop, "process:x")
    shop.sql("SELECT a FROM dw.s.tpyo", process="x")
    shop.sql(third, process="x")
    assert [x["state"] for x in shop.rows("removals")] == ["in_force"]
    assert DAILY in shop.listed()
    undo(shop, done)


def test_recording_loads_no_removal_that_it_does_not_concern(api):
    def queries(day):
        with CaptureQueriesContext(connection) as found:
            api.send(event("live", "a", "b", time=at(days=day)))
        return [x["sql"] for x in found]

    api.send(*(event(f"junk{n}", f"in{n}", f"out{n}") for n in range(3)))
    queries(1), queries(2)
    remove(api, "out0")
    with_one = queries(3)
    remove(api, "out1"), remove(api, "out2")
    found = queries(4)
    assert len(found) == len(with_one)
    assert not any('"catalog_removal"."scope"' in sql for sql in found)
    api.send(event("reader", "out0", "c", time="2999-01-01T00:00:00Z"))
    assert [x["state"] for x in api.rows("removals")] == ["in_force", "in_force", "lapsed"]


@pytest.mark.parametrize(
    "prose", ["show me the money", "set up the thing", "select", "print('hi')", "<html></html>"]
)
def test_prose_that_happens_to_parse_replaces_nothing(shop, prose):
    shop.sql(RIGHT, process="x")
    refused = shop.call("POST", "sql", {"sql": prose, "process": "x"}, 400)
    assert "nothing was recorded or replaced" in refused["detail"]
    assert shop.upstream("dw.s.week") == {ORDERS: 1}
    assert shop.sql("-- No longer needed", process="x")["ended_edge_count"] == 1


def test_a_tagged_source_is_not_removed_from_under_its_readers(shop):
    assert remove(shop, ORDERS, dry_run=True)["edges_restored"] == []
    shop.call("POST", "tags", {"dataset": ORDERS, "column": "id", "tag": "pii"}, 201)
    assert "has tags" in remove(shop, ORDERS, 400)["detail"]


def test_a_removed_script_is_not_read_again_and_again(shop, caplog):
    shop.sql(f"ALTER TABLE {ORDERS} RENAME TO ordres", process="x")
    done = remove(shop, "process:x")
    assert shop.listed() == [DAILY, ORDERS]
    undo(shop, done)
    assert shop.columns("dw.s.ordres") == ["id", "email"]
    assert "keeps its last reading" not in caplog.text


def test_a_table_that_is_renamed_behind_a_view_keeps_its_description_and_past(shop):
    def describe(text):
        shop.call("PATCH", f"datasets/{shop.id_of(DAILY)}", {"description": text})

    describe("By day")
    shop.sql(f"ALTER TABLE {DAILY} RENAME TO days; CREATE VIEW {DAILY} AS SELECT * FROM dw.s.days")
    assert shop.dataset("dw.s.days")["description"] == "By day"
    assert shop.dataset("dw.s.days", as_of=at(5))["name"] == DAILY
    describe("Use days")
    assert shop.dataset("dw.s.days")["description"] == "By day"
    assert f"Now made from {ORDERS}" in past(shop, "dw.s.days")
    assert past(shop, "dw.s.days").count("First recorded") == 1


def test_a_view_in_the_script_of_a_rename_does_not_cost_the_table_its_grants(shop, new_user):
    ana = new_user(f"BROWSE {DAILY}")
    shop.sql(f"ALTER TABLE {DAILY} RENAME TO days; CREATE VIEW dw.s.v AS SELECT id FROM dw.s.days")
    assert ana.listed() == ["dw.s.days"]
