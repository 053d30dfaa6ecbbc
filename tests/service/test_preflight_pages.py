"""A preflight checks every consumer, and its answer is bounded by what it shows."""

import json
from contextlib import nullcontext
from threading import Event

import pytest
from click.testing import CliRunner

from catalog.access import Access
from catalog.commands.client import Client
from catalog.graph.identifiers import all_names, names_of_each
from catalog.graph.lineage import Lineage
from catalog.models import Dataset
from catalog.routing import long_answers
from catalog.routing.in_process import InProcess
from catalog.runtime import wakeups
from lineage_app.cli import preflight as command
from tests.service.test_tags import copy
from tests.support.events import WAREHOUSE, at, event, renamed
from tests.support.work import counting

DROP = "ALTER TABLE dw.s.t0 DROP COLUMN e"


def chain(api, start, end):
    api.send_batch(copy(f"dw.s.t{n}", {"e": f"dw.s.t{n - 1}.e"}, at(0)) for n in range(start, end))


def fan(api, start, end):
    api.send_batch(copy(f"dw.s.f{n}", {"e": "dw.s.t0.e"}, at(0)) for n in range(start, end))


@pytest.fixture(autouse=True)
def consumers(api):
    chain(api, 1, 10)
    fan(api, 0, 3)


def drop(api, **query):
    return api.get("preflight/drop", anchor="dw.s.t0", column="e", **query)


def test_pages_add_up_and_each_has_the_whole_verdict(api):
    api.send(event("blind", "dw.s.t9", "dw.s.last"))
    whole, pages = drop(api), [drop(api, limit=3, offset=x) for x in (0, 3, 6, 9)]
    assert [gap["kind"] for gap in whole["gaps"]] == ["no_column_lineage"]
    for page in pages:
        assert (page["breaking_count"], page["affected_count"]) == (4, 8)
        assert (page["complete"], page["gaps"]) == (False, whole["gaps"])
    for part in ("breaking", "affected"):
        assert [row for page in pages for row in page[part]] == whole[part]
    assert drop(api, offset=50)["breaking_count"] == 4
    api.get("preflight/drop", 400, anchor="dw.s.t0", limit=0)


@pytest.mark.parametrize("steps", [2, 4])
def test_a_cut_path_keeps_both_ends_and_counts_the_rest(api, steps):
    whole, cut = drop(api)["affected"], drop(api, steps=steps)["affected"]
    assert [stop["name"] for stop in whole[-1]["path"]] == [f"dw.s.t{n}" for n in range(10)]
    for row, short in zip(whole, cut, strict=True):
        first, *rest = row["path"]
        omitted = max(0, len(rest) + 1 - steps)
        told = {"omitted_steps": omitted} if omitted else {}
        assert short == row | {"path": [first, *rest[omitted:]]} | told


def test_a_page_is_as_long_however_far_the_change_goes(api):
    size = len(json.dumps(drop(api, steps=3, limit=4, offset=4)))
    chain(api, 10, 60)
    assert len(json.dumps(drop(api, steps=3, limit=4, offset=54))) < 1.1 * size


def test_more_consumers_of_one_table_cost_no_more_queries(api):
    def queries():
        with counting() as work:
            drop(api)
        return work.queries

    few = queries()
    fan(api, 3, 40)
    assert queries() == few


def test_a_long_answer_is_sent_in_pieces(api, monkeypatch):
    whole = drop(api)
    monkeypatch.setattr(long_answers, "CHUNK_BYTES", 1000)
    pieces = list(api.request("GET", "preflight/drop?anchor=dw.s.t0&column=e").streaming_content)
    assert len(pieces) > 5
    assert json.loads(b"".join(pieces)) == whole


def test_the_command_cuts_paths_except_in_json(api, monkeypatch, tmp_path):
    def run(form):
        given = [str(file), "--namespace", WAREHOUSE, "--format", form]
        result = CliRunner().invoke(command.preflight, given)
        assert result.exit_code == 1
        return result.stdout

    (file := tmp_path / "change.sql").write_text(DROP)
    monkeypatch.setattr(wakeups, "has_no_worker", Event())
    monkeypatch.setattr(command, "connect", lambda _: nullcontext(Client(InProcess(None))))
    monkeypatch.setattr(command, "MAX_STEPS", 3)
    assert "dw.s.t0.e > [7 steps left out] > dw.s.t8.e > dw.s.t9.e" in run("text")
    assert len(json.loads(run("json"))["affected"][-1]["path"]) == 10
    # A cut path would draw an arrow over the steps that it lacks.
    assert "Not drawn: 7 more consumers." in run("markdown")


def test_the_names_of_many_datasets_are_those_of_each(api):
    api.call("POST", "aliases", {"first": {"name": "dw.s.f0"}, "second": {"name": "dw.s.f1"}}, 201)
    api.send(event("move", [], [renamed("dw.s.f1", "dw.s.new")], time=at(60)))
    api.send(event("move", [], [renamed("dw.s.t5", "dw.s.newer")], time=at(70)))
    ids = list(Dataset.objects.values_list("pk", flat=True))
    each = {pk: all_names(Lineage(Access()), pk) for pk in ids}
    assert max(map(len, each.values())) > 1
    assert names_of_each(Lineage(Access()), ids) == each
