"""A tag's report is bounded by what it shows, and says what it leaves out."""

import csv
import io
import json
from contextlib import nullcontext
from threading import Event

import pytest
from click.testing import CliRunner

from catalog.commands.client import Client
from catalog.routing import long_answers
from catalog.routing.in_process import InProcess
from catalog.runtime import wakeups
from catalog.text import spreadsheet
from lineage_app.cli import tags
from tests.service.test_tags import PEOPLE, copy, people, tag  # noqa: F401
from tests.support.events import WAREHOUSE, at


def chain(api, start, end):
    api.send_batch(copy(f"dw.s.t{n}", {"e": f"dw.s.t{n - 1}.e"}, at(0)) for n in range(start, end))


@pytest.fixture(autouse=True)
def hashed_and_copied(api, people):  # noqa: F811
    text = f"CREATE TABLE dw.s.t1 AS SELECT md5(email) AS e FROM {PEOPLE}"
    api.sql(text, namespace=WAREHOUSE, process="hash", dialect="postgres", at=at(0))
    chain(api, 2, 10)
    tag(api)


def report(api, **query):
    return api.get("tags/report", tag="pii", **query)


def content(api, query):
    return api.content_of(api.request("GET", f"tags/report?tag=pii&{query}"))


def test_a_page_is_as_long_however_far_the_tag_goes_and_a_sheet_grows_with_its_rows(api):
    page, sheet = "steps=3&limit=5&offset={}", "steps=3&format=csv"
    sizes = len(content(api, page.format(5))), len(content(api, sheet))
    chain(api, 10, 100)
    assert len(content(api, page.format(95))) < 1.1 * sizes[0]
    assert len(content(api, sheet)) < 12 * sizes[1]


def test_pages_add_up_to_the_whole_report(api):
    api.send(copy("dw.s.t4", {"e": "dw.s.other.e"}, at(5)))
    whole, pages = report(api), [report(api, limit=2)]
    while pages[-1]["next"]:
        pages.append(api.call("GET", pages[-1]["next"]))
    assert [(x["count"], x["ended_count"]) for x in pages] == [(4, 6)] * 3
    for part in ("results", "ended"):
        assert [row for page in pages for row in page[part]] == whole[part]
    last = report(api, steps=3, q="S.T9")["ended"][0]
    assert last["ended_at"] == last["omitted"]["ended_at"] == whole["ended"][-1]["ended_at"]
    assert last["ended_at"]


def test_a_cut_path_tells_what_it_leaves_out_and_can_be_had_whole(api):
    whole, cut = report(api)["results"], report(api, steps=3)["results"]
    assert cut[:3] == whole[:3]
    assert [row["omitted"]["steps"] for row in cut[3:]] == list(range(1, 8))
    assert cut[-1]["path"] == [whole[-1]["path"][at] for at in (0, -2, -1)]
    assert cut[-1]["omitted"] == {"steps": 7, "marks": ["hashed"], "ended_at": None}
    assert report(api, dataset=cut[-1]["id"], column="E")["results"] == whole[-1:]
    assert report(api, dataset=cut[-1]["id"], column="other")["count"] == 0
    rows = list(csv.DictReader(io.StringIO(content(api, "steps=3&limit=1&format=csv").decode())))
    path = f"{PEOPLE}.Email > [7 steps left out] (hashed) > dw.s.t8.e > dw.s.t9.e"
    assert rows[9]["path"] == path


def test_the_command_cuts_paths_except_in_json(api, monkeypatch):
    monkeypatch.setattr(wakeups, "has_no_worker", Event())
    monkeypatch.setattr(tags, "connect", lambda _: nullcontext(Client(InProcess(None))))
    monkeypatch.setattr(tags, "MAX_STEPS", 3)
    text, whole = (
        CliRunner().invoke(tags.report, ["pii", "--format", x]).stdout for x in ("text", "json")
    )
    assert "[7 steps left out]" in text
    assert json.loads(whole) == report(api)


def test_a_long_answer_is_sent_in_pieces(api, monkeypatch):
    whole, sheet = report(api), content(api, "format=csv")
    monkeypatch.setattr(long_answers, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(spreadsheet, "CHUNK_CHARACTERS", 100)
    pieces = list(api.request("GET", "tags/report?tag=pii").streaming_content)
    assert len(pieces) > 5
    assert json.loads(b"".join(pieces)) == whole
    pieces = list(api.request("GET", "tags/report?tag=pii&format=csv").streaming_content)
    assert len(pieces) > 5
    assert b"".join(pieces) == sheet
