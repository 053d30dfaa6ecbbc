"""The empty catalog's first event, and events that wait or fail."""

import json
import re

from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.browser.shell import go_to
from tests.support.events import event
from tests.support.server import Server


def test_an_empty_catalog_says_how_to_send_a_first_event(new_server, new_page):
    server = new_server()
    page = new_page(server)
    page.goto("/workflows")
    expect(page.get_by_text("No jobs or notebooks yet")).to_be_visible()
    go_to(page, "Events")
    expect(page.get_by_text("No event has failed")).to_be_visible()
    page.get_by_role("link", name="Catalog").click()
    expect(page.get_by_role("heading", name="Send your first event")).to_be_visible()
    expect(page.get_by_text("No datasets yet.")).to_be_visible()
    assert violations_in_both_themes(page) == []

    page.get_by_role("button", name="Create token").click()
    token = page.get_by_role("region", name="Token").inner_text()
    snippet = page.get_by_role("region", name="Snippet")
    expect(snippet).to_contain_text(f"curl {server.url}/api/v1/lineage")
    header, body = re.search(
        "'Authorization: (.*?)'.* -d '(.*)'", snippet.inner_text(), re.S
    ).groups()
    page.get_by_role("tab", name="Spark").click()
    expect(snippet).to_contain_text(f"auth.apiKey={token}")

    assert server.request("POST", "lineage", {"Authorization": header}, body=body).status == 200
    expect(page.get_by_role("region", name="Catalogs")).to_contain_text("2 datasets")
    expect(page.get_by_role("treeitem", name="sales")).to_be_visible()


def test_events_wait_fail_with_a_reason_and_are_replayed(new_server, new_page, request):
    # With a broker and no worker, nothing is recorded.
    stalled = new_server(BROKER_URL="memory://")
    stalled.record([event("create", [], "dw.sales.orders")])
    stalled.run("user", "add", "ana")
    stalled.run("grant", "MODIFY", "dw.sales", "ana")
    as_ana = {"Authorization": f"Bearer {stalled.run('token', 'ana').stdout.strip()}"}
    jobs = ["<b>first</b>", "second", "third", "unwanted"]
    events = [event(job, [], f"dw.sales.t{number}") for number, job in enumerate(jobs)]
    stalled.request("POST", "lineage/batch", as_ana, body=json.dumps(events))

    page = new_page(stalled)
    page.goto("/events")
    page.get_by_role("tab", name="Pending 4").click()
    subjects = page.locator("tbody td:first-child")
    expect(subjects).to_have_count(4)
    assert sorted(subjects.all_inner_texts()) == jobs
    page.close()

    # By the time that they are recorded, their sender may no longer state them.
    stalled.run("revoke", "MODIFY", "dw.sales", "ana")
    stalled.stop()
    server = Server(stalled.home)
    request.addfinalizer(server.stop)
    server.settle()

    page = new_page(server)
    page.goto("/")
    expect(page.get_by_role("button", name="Monitor 4 failed")).to_be_visible()
    go_to(page, "Events")
    first = page.get_by_role("row").filter(has_text="<b>first</b>")
    expect(first).to_contain_text("MODIFY")
    assert violations_in_both_themes(page) == []

    page.get_by_role("button", name="unwanted").click()
    expect(page.get_by_role("region", name="Event body")).to_contain_text('"dw.sales.t3"')
    assert violations_in_both_themes(page) == []
    page.get_by_role("button", name="Discard").click()
    page.get_by_role("button", name="Discard for good?").click()
    expect(page.get_by_role("tab", name="Failed 3")).to_be_visible()

    server.run("grant", "MODIFY", "dw.sales", "ana")
    first.get_by_role("button", name="Replay").click()
    expect(first).to_have_count(0)
    page.get_by_role("button", name="Replay all").click()
    expect(page.get_by_text("No event has failed")).to_be_visible()
    server.settle()
    assert [x["label"] for x in server.get("datasets")["results"]] == ["orders", "t0", "t1", "t2"]
    page.close()
