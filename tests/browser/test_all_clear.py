"""Pages word "none" and "cannot tell" differently, and follow a run to its end."""

import re

import pytest
from playwright.sync_api import expect

from tests.service.test_upkeep import ago
from tests.support.events import WAREHOUSE, at, dataset, event, parent
from tests.support.server import Server, sign_in


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Ana sees the schema dw.s, and the jobs. The hidden dw.hr.pay feeds dw.s.report."""
    server = Server(tmp_path_factory.mktemp("shop"))
    report = dataset("dw.s.report", "total", {"total": "dw.hr.pay.amount"})
    server.record([event("sum", "dw.hr.pay", [report], time=ago(60))])
    server.record([event("pay", kind="FAIL", time=ago(1), workspace="hr", outputs="dw.hr.pay")])
    server.run("user", "add", "ana")
    for name in ("dw.s", "workspace:etl"):
        server.run("grant", "BROWSE", name, "ana")
    yield server
    server.stop()


def id_of(server, name):
    return server.get("graph", anchor=name)["anchor"]


def test_a_restricted_user_is_never_told_that_there_is_nothing(shop, new_page):
    page = new_page(shop, signed_in=False)
    sign_in(page.context, re.search(r"/sign-in/\S+", shop.run("user", "link", "ana").stdout)[0])
    report, job = id_of(shop, "dw.s.report"), id_of(shop, "process:sum")
    run = shop.get(f"processes/{job}")["latest_run"]["id"]
    for path, texts in {
        "/health": ["Cannot tell whether anything has failed"],
        "/tags": ["No tags that you may see"],
        "/events": ["No failed events that you may see"],
        f"/datasets/{report}": ["Cannot tell whether it is stale", "Columns may also come from"],
        f"/datasets/{report}?tab=lineage": [
            "Cannot tell whether anything is upstream",
            "Nothing downstream",
        ],
        f"/processes/{job}?tab=lineage": ["Restricted", "You may not see 1 dataset"],
        f"/runs/{run}": ["Cannot tell whether there are any"],
    }.items():
        page.goto(path)
        for text in texts:
            expect(page.get_by_role("main").get_by_text(text).first).to_be_visible()


def test_unused_offers_the_days_that_it_can_answer_for(shop, new_page):
    page = new_page(shop)
    page.goto("/unused?days=90")
    expect(page.get_by_text("Cannot tell whether any is unused")).to_be_visible()
    page.get_by_role("button", name="Ask about 60 days").click()
    expect(page.get_by_role("row").filter(has_text="report").last).to_contain_text("No read seen")
    expect(page.get_by_text(f"No query on {WAREHOUSE} was logged")).to_be_visible()


def test_a_run_is_followed_to_its_end_and_blames_the_step_that_stayed_failed(shop, new_page):
    def step(name, minute, error=None):
        more = {"kind": "FAIL", "errorMessage": {"message": error}} if error else {}
        return event(name, time=at(minute), parent=parent("dag", 1), **more)

    shop.record([event("dag", kind="START", run=1), step("flaky", 1, "Timeout"), step("flaky", 2)])
    job = id_of(shop, "process:dag")
    page = new_page(shop)
    page.goto(f"/runs/{shop.get(f'processes/{job}')['latest_run']['id']}")
    main = page.get_by_role("main")
    expect(main.get_by_text("Running")).to_be_visible()

    later = [step(f"fine{n}", 4 + n) for n in range(60)]
    shop.record([step("bad", 3, "No rows"), *later, event("dag", kind="FAIL", time=at(99), run=1)])
    for _ in ("the run's page", "the job's page"):
        expect(main.get_by_role("region", name=re.compile("^Error in"))).to_have_text(
            [re.compile("Error in bad.*No rows")]
        )
        expect(main.get_by_text("Running")).to_be_hidden()
        page.goto(f"/processes/{job}")


def test_a_plain_copy_beside_a_hash_ends_the_mark_and_the_stop(shop, new_page):
    def record(query):
        body = {"sql": f"CREATE TABLE dw.t.keys AS {query}", "process": "keys"}
        assert shop.request("POST", "sql", json=body).status == 200

    hashed = "SELECT md5(email) AS k FROM dw.t.people"
    record(hashed)
    shop.run("tag", "add", "pii", "dw.t.people", "--column", "email")
    page = new_page(shop)
    page.goto("/tags")
    expect(page.get_by_text("Hashed", exact=True)).to_be_visible()
    shop.run("tag", "stop", "pii", "dw.t.keys", "--column", "k", "--reason", "Salted")
    record(f"{hashed} UNION ALL SELECT email FROM dw.t.people")
    page.reload()
    expect(page.get_by_text("No longer holds")).to_be_visible()
    expect(page.get_by_text("Hashed", exact=True)).to_be_hidden()
