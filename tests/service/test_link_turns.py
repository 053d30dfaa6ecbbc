"""A long file of links is committed in turns, and may be stopped after any of them."""

from itertools import count

import pytest
from django.db import transaction
from msgspec.structs import replace

from catalog import tasks
from catalog.access import Access
from catalog.ingest import recorder, turns
from catalog.ingest.context import importing
from catalog.models import Dataset, Edge
from catalog.models.base import FOREVER
from catalog.models.links import ExternalId
from catalog.sources.links import store
from catalog.sources.links.parts import parts_of
from catalog.sources.links.plan import Plan
from tests.service.test_long_histories import is_as_if_replayed_whole
from tests.support.events import dataset, event, symlink
from tests.support.links import TABLES, bundle, links_csv, load, start, upload
from tests.support.work import counting

OLD, NEW, THIRD = "ab bc cd ae", "ab ac ae ef fg", "ab bh"


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def short_turns(monkeypatch):
    monkeypatch.setattr(store, "MAX_AT_ONCE", 0)
    monkeypatch.setattr(turns, "MAX_WEIGHT", 12)
    between_turns(monkeypatch, lambda: None)


def between_turns(monkeypatch, action):
    monkeypatch.setattr(turns, "time", type("Time", (), {"sleep": lambda _: action()}))


def quietly(*_):
    pass


def plain(pairs):
    return links_csv(*(f"s.{a * 3},s.{b * 3},{TABLES}" for a, b in pairs.split()))


def custom(pairs):
    tables = " ".join(f"erp/s/{x * 3}" for x in sorted(set(pairs) - {" "}))
    rows = (f"erp/s/{a * 3},erp/s/{b * 3},{TABLES}" for a, b in pairs.split())
    return bundle({"DataSource": "erp erp/s", "DataSet": tables}, *rows)


def links():
    rows = Edge.objects.filter(valid_to=FOREVER).values_list("source__name", "target__name")
    return sorted(source[-1] + target[-1] for source, target in rows)


def state(api):
    (file,) = api.rows("links/files")
    listed = set(Dataset.objects.filter(listed=True).values_list("name", flat=True))
    ids = set(ExternalId.objects.values_list("text", flat=True))
    return links(), listed, ids, file["link_count"], file["is_unfinished"]


def killed(api, monkeypatch, data, turn):
    """False if the import had fewer turns."""

    taken = count(1)

    def kill():
        if next(taken) == turn:
            raise Killed

    uploaded = upload(api, data, name="f")
    start(api, uploaded, version=uploaded["version"])
    with monkeypatch.context() as patch:
        between_turns(patch, kill)
        try:
            tasks.run_background_tasks()
        except Killed:
            return True
    return False


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("file", [plain, custom])
def test_after_a_kill_the_task_is_taken_up_again_and_no_state_was_false(api, monkeypatch, file):
    load(api, file(OLD), name="f")
    old, new, states = set(OLD.split()), set(NEW.split()), []
    for turn in count(1):
        with transaction.atomic():
            was_killed = killed(api, monkeypatch, file(NEW), turn)
            assert old & new <= set(links()) <= old | new
            assert set(links()) == new or state(api)[-1]
            tasks.run_background_tasks()
            assert api.rows("background-tasks")[0]["state"] == "done"
            states.append(state(api))
            transaction.set_rollback(True)
        if not was_killed:
            break
    assert turn > 4
    assert states == [states[-1]] * turn
    assert (states[-1][0], states[-1][-1]) == (sorted(new), False)


@pytest.mark.parametrize("file", [plain, custom])
def test_another_version_takes_over_and_leaves_nothing_of_an_unfinished_one(api, monkeypatch, file):
    with transaction.atomic():
        load(api, file(THIRD), name="f")
        expected = state(api)
        transaction.set_rollback(True)

    def take_over():
        if "fg" in links():
            between_turns(monkeypatch, lambda: None)
            with importing(Access()) as context:
                plan = Plan(
                    Access(), "f", file(THIRD), "f", quietly, create_missing=False, encoding=None
                )
                store.store(plan.version, plan.previous, context, quietly)

    between_turns(monkeypatch, take_over)
    task = start(api, upload(api, file(NEW), name="f"))
    tasks.run_background_tasks()
    assert "by another request" in api.get(f"background-tasks/{task['id']}")["error"]
    assert state(api) == expected
    api.call("DELETE", f"links/files/{api.rows('links/files')[0]['id']}", status=204)
    assert (links(), api.listed()) == ([], [])


@pytest.mark.parametrize("file", [plain, custom])
def test_an_unfinished_file_is_replaced_only_by_one_who_may_modify_what_it_has_begun(
    api, new_user, monkeypatch, file
):
    api.sql("CREATE TABLE own.a (x INT); CREATE TABLE own.b (x INT)")
    other = new_user("MODIFY schema:own")
    assert killed(api, monkeypatch, file(NEW), 1)
    refusal = upload(other, links_csv(f"own.a,own.b,{TABLES}"), name="f", status=403)
    assert "Replacing the file f needs MODIFY" in str(refusal)


def test_tables_of_two_parts_that_turn_out_to_be_one_keep_the_links_of_both(api, monkeypatch):
    monkeypatch.setattr(turns, "MAX_WEIGHT", 1)
    api.send(event("make", [], "s.aaa s.bbb s.xxx t.yyy"))
    rows = f"s.aaa,s.xxx,{TABLES}", f"s.bbb,t.yyy,{TABLES}"
    load(api, links_csv(*rows))
    api.send(event("join", [], [dataset("t.yyy", symlinks=symlink("s.xxx"))]))
    assert api.upstream("s.xxx") == {"s.aaa": 1, "s.bbb": 1}
    load(api, links_csv(rows[0]))
    assert api.upstream("s.xxx") == {"s.aaa": 1}
    assert is_as_if_replayed_whole()


def test_a_file_that_was_recorded_as_one_report_is_replaced(api, monkeypatch):
    def whole(*arguments):
        for report, traits in parts_of(*arguments):
            yield replace(report, part=False, whole_file=True), traits

    with monkeypatch.context() as patch:
        patch.setattr(turns, "MAX_WEIGHT", 1000)
        patch.setattr(store, "parts_of", whole)
        load(api, plain(OLD))
    assert links() == sorted(OLD.split())
    load(api, plain(NEW))
    assert links() == sorted(NEW.split())


def test_a_turn_reads_no_more_in_a_longer_file(api, monkeypatch):
    def noting(*arguments, record=recorder.record, **more):
        with counting() as work:
            record(*arguments, **more)
        rows.append(work.rows)

    monkeypatch.setattr(recorder, "record", noting)
    most = []
    for size in (6, 24):
        rows = []
        chain = (f"s{size}.t{n},s{size}.t{n + 1},{TABLES}" for n in range(size))
        load(api, links_csv(*chain), name=f"f{size}", create_missing=True)
        most.append(max(rows))
    assert 0 < most[1] <= most[0] + 2
