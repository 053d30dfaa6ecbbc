"""Drafts, edits from a stale tab, replaced scripts and double clicks."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import violations_in_both_themes
from tests.support.events import event
from tests.support.links import TABLES, links_csv
from tests.support.pipelines import CHURN, CUSTOMERS
from tests.support.server import Server, sign_in, wait_until

STORED = "JSON.stringify([localStorage, sessionStorage])"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("edits"))
    running.record([event("load", [], ["dw.sales.orders"])])
    yield running
    running.stop()


@pytest.fixture
def page(new_page, server):
    return new_page(server, allow=["400", "401", "404", "409"])


def call(server, method, path, **body):
    response = server.request(method, path, json=body)
    assert response.status < 300, response.data
    return response.json() if response.data else None


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def write(page, name, text):
    page.get_by_role("textbox", name=name).press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def conflict(page):
    return page.get_by_role("region", name="Conflict")


def sources(server, table):
    rows = server.get("impact", anchor=table, direction="upstream")["results"]
    return [row["label"] for row in rows if row["kind"] != "process"]


def test_an_edited_script_replaces_the_first_and_nonsense_replaces_nothing(page, server):
    page.goto("/sql")
    write(page, "SQL", "INSERT INTO dw.own.out SELECT x FROM dw.own.first")
    press(page, "Record")
    expect(page.get_by_text("Recorded as insert out")).to_be_visible()
    expect(page.get_by_text("Edited since")).to_have_count(0)
    page.reload()
    write(page, "SQL", "INSERT INTO dw.own.out SELECT x FROM dw.own.second")
    press(page, "Preview")
    replaced = page.get_by_role("region", name="What it replaces")
    expect(replaced.get_by_role("row", name="dw.own.first dw.own.out")).to_be_visible()
    expect(replaced.locator("ins")).to_have_text("second")
    press(page, "Record")
    press(page, "Replace")
    expect(page.get_by_text("Recorded as insert out")).to_be_visible()
    assert sources(server, "dw.own.out") == ["second"]

    write(page, "SQL", "hello world")
    press(page, "Record")
    expect(page.get_by_role("alert")).to_contain_text("nothing was recorded or replaced")
    assert sources(server, "dw.own.out") == ["second"]


def test_another_script_of_the_name_is_replaced_only_as_it_was_shown(page, server):
    sql = "INSERT INTO dw.etl.out SELECT x FROM dw.etl.{}"
    call(server, "POST", "sql", sql=sql.format("theirs"), process="etl.sql")
    page.goto("/sql")
    write(page, "SQL", sql.format("mine"))
    page.get_by_label("Process").fill("etl.sql")
    press(page, "Record")
    dialog = page.get_by_role("dialog", name="Replace etl.sql?")
    expect(dialog).to_contain_text("which admin recorded")
    expect(dialog.locator("del")).to_have_text("theirs")
    assert violations_in_both_themes(page) == []
    call(server, "POST", "sql", sql=sql.format("newer"), process="etl.sql")
    press(dialog, "Replace")
    expect(page.get_by_role("alert")).to_contain_text("has changed since you read it")
    press(page, "Record")
    press(dialog, "Record as a new process")
    expect(page.get_by_text("Recorded as insert out")).to_be_visible()
    assert sorted(sources(server, "dw.etl.out")) == ["mine", "newer"]


def test_drafts_are_per_user_and_tab_outlive_a_sign_in_and_hold_no_secret(page, server):
    link = server.run("user", "add", "ana").stdout.strip()
    page.goto("/console")
    write(page, "SQL", "SELECT 'asked'")
    page.goto("/sql")
    write(page, "SQL", "CREATE USER first PASSWORD 'hunter2'")
    page.reload()
    expect(page.get_by_text("Passwords and keys are not kept in drafts")).to_be_visible()
    assert "hunter2" not in page.evaluate(STORED)
    editor = page.get_by_role("textbox", name="SQL")
    second = page.context.new_page()
    second.goto("/sql")
    expect(second.get_by_role("textbox", name="SQL")).to_contain_text("USER first")
    write(second, "SQL", "SELECT 'second'")
    second.reload()
    second.close()

    own = page.context.cookies()
    page.context.clear_cookies()
    press(page, "Preview")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    sign_in(page.context, link)
    page.goto("/sql")
    expect(page.get_by_role("button", name="Try an example")).to_be_visible()
    page.context.add_cookies(own)
    page.reload()
    expect(editor).to_have_text("CREATE USER first PASSWORD '***'")
    page.goto("/console")
    expect(editor).to_have_text("SELECT 'asked'")


def test_a_stale_pipeline_shows_the_other_edit_and_keeps_its_text(page, server):
    call(server, "POST", "sql", sql=CUSTOMERS)
    path = f"pipelines/{call(server, 'POST', 'pipelines', definition=CHURN)['id']}"
    page.goto(f"/{path}")
    write(page, "Definition", f"# mine\n{CHURN}")
    call(server, "PUT", path, definition=f"# theirs\n{CHURN}")
    press(page, "Save")
    expect(conflict(page).locator("ins")).to_contain_text("theirs")
    assert violations_in_both_themes(page) == []
    page.reload()
    press(conflict(page), "Keep my text")
    assert server.get(path)["definition"].startswith("# theirs")
    press(page, "Save")
    expect(page.get_by_text("Pipeline saved")).to_be_visible()
    assert server.get(path)["definition"].startswith("# mine")

    write(page, "Definition", f"# rescued\n{CHURN}")
    call(server, "DELETE", path)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("was deleted")
    press(page, "Save")
    expect(page.get_by_text("Not calculated")).to_be_visible()
    (saved,) = server.get("pipelines")["results"]
    assert server.get(f"pipelines/{saved['id']}")["definition"].startswith("# rescued")


def test_a_stale_compute_does_not_turn_capture_back_on(page, server):
    path = f"computes/{call(server, 'POST', 'computes', name='main')['id']}"
    page.goto(f"/{path}")
    field = page.get_by_label("Spark configuration")
    field.fill("spark.cores 4\nspark.ssl.keyPassword hunter2")
    page.reload()
    expect(field).to_have_value("spark.cores 4\nspark.ssl.keyPassword ***")
    call(server, "PATCH", path, changes={"spark.aidp.lineage.enabled": "false"})
    press(page, "Save")
    expect(page.get_by_text("Capture off", exact=True)).to_be_visible()
    press(conflict(page), "Merge into my text")
    press(page, "Save")
    expect(page.get_by_text("Configuration saved")).to_be_visible()
    saved = server.get(path)
    assert (saved["capturing"], saved["spark_conf"]["spark.cores"]) == (False, "4")
    assert "spark.cores" not in page.evaluate(STORED)

    call(server, "PATCH", path, changes={"spark.cores": "8"})
    press(page, "Actions")
    page.get_by_role("menuitem", name="Remove").click()
    press(page, "Remove")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was done")
    expect(page.get_by_role("button", name="Remove")).to_be_disabled()


@pytest.mark.parametrize(("kind", "name"), [("datasets", "orders"), ("processes", "load")])
def test_a_description_outlives_a_change_of_tab_and_a_conflict(page, server, kind, name):
    found = server.get(kind, q="dw.sales.orders" if kind == "datasets" else name)["results"]
    path = f"{kind}/{found[0]['id']}"
    page.goto(f"/{path}")
    press(page, "Edit description")
    field = page.get_by_role("textbox", name="Description")
    field.fill("Mine")
    page.get_by_role("tab", name="Queries").click()
    page.get_by_role("tab").first.click()
    expect(field).to_have_value("Mine")
    call(server, "PATCH", path, description="Theirs")
    press(page, "Save")
    expect(conflict(page)).to_contain_text("Theirs")
    expect(field).to_have_value("Mine")
    assert server.get(path)["description"] == "Theirs"
    press(conflict(page), "Discard my text")
    expect(field).to_have_value("Theirs")


def test_a_volume_is_moved_only_by_consent(page, server):
    call(server, "POST", "volumes", name="main.raw.landing", location="s3://lake/old")
    page.goto("/volumes")
    press(page, "Register a volume")
    page.get_by_label("Name").fill("main.raw.landing")
    page.get_by_label("Location").fill("s3://lake/new")
    page.reload()
    press(page, "Register a volume")
    press(page, "Register")
    expect(page.get_by_role("alert")).to_contain_text("already exists")
    assert server.get("volumes")["results"][0]["location"] == "s3://lake/old"
    page.get_by_label("Move it from s3://lake/old").check()
    press(page, "Register")
    expect(page.get_by_role("row", name="s3://lake/new")).to_be_visible()


def test_a_file_of_links_is_previewed_again_if_another_came_first(page, server):
    mine, theirs = (links_csv(f"files.{x},files.linked,{TABLES}") for x in ("budget", "ledger"))
    page.goto("/links")
    file = {"name": "links.csv", "mimeType": "text/csv", "buffer": mine}
    page.get_by_label("File of links").set_input_files(file)
    expect(page.get_by_role("button", name="Apply")).to_be_enabled()
    assert server.request("POST", "links/import", body=theirs).status == 202
    wait_until(lambda: server.get("links/files")["count"], "the other file")
    press(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("changed after your preview")
    expect(page.get_by_role("region", name="Links to remove")).to_contain_text("ledger")
    assert sources(server, "files.linked") == ["ledger"]


def test_a_double_click_or_a_held_key_passes_no_confirmation(page):
    failed = {"id": "1", "subject": "job", "state": "failed", "reason": "Refused", "attempts": 1}
    failed |= {"sender": "ana", "received_at": "2026-03-02T00:00:00Z", "body": "{}"}
    listed, methods = {"count": 1, "next": None, "previous": None, "results": [failed]}, []

    def answer(route):
        methods.append(route.request.method)
        route.fulfill(json=listed if "?" in route.request.url else failed)

    page.route(re.compile("/api/v1/events"), answer)
    page.goto("/events")
    # Its second half lands outside the dialog, which must stay open.
    page.get_by_role("button", name="job", exact=True).dblclick()
    expect(page.get_by_role("region", name="Event body")).to_be_visible()
    page.get_by_role("button", name="Discard").dblclick()
    expect(page.get_by_role("button", name="Discard for good?")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "job")
    page.get_by_role("button", name="Discard").focus()
    page.keyboard.down("Enter")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.get_by_role("button", name="Discard for good?")).to_be_enabled()
    assert "DELETE" not in methods
    press(page, "Discard for good?")
    expect(page.get_by_text("Event discarded")).to_be_visible()
    assert methods.count("DELETE") == 1


def test_a_restricted_user_corrects_a_typo_and_signing_out_takes_her_drafts(new_page, server):
    call(server, "POST", "sql", sql="CREATE TABLE dw.bo.real (id INT, key_id TEXT)")
    link = server.run("user", "add", "bo").stdout.strip()
    server.run("grant", "MODIFY", "dw.bo", "bo")
    page = new_page(server, signed_in=False, allow=["401", "404"])
    sign_in(page.context, link)
    page.goto("/sql")
    write(page, "SQL", "DROP TABLE dw.bo.real; CREATE TABLE dw.bo.tpyo (id INT)")
    press(page, "Record")
    # She may not see the process, and still keeps its name.
    expect(page.get_by_role("textbox", name="Process")).not_to_have_value("")
    right = "CREATE TABLE dw.bo.top AS SELECT id FROM dw.bo.real WHERE key_id = 'k1'"
    write(page, "SQL", right)
    page.reload()
    expect(page.get_by_role("textbox", name="SQL")).to_have_text(right)
    press(page, "Record")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("the catalog tree")).to_contain_text("dw.bo.tpyo")
    expect(dialog.get_by_text("nothing else drops")).to_contain_text("dw.bo.real")
    press(dialog, "Replace")
    expect(dialog).to_be_hidden()
    expect(page.get_by_text("Recorded", exact=True)).to_be_visible()
    expect(page.get_by_role("region", name="Writes")).to_contain_text("top")
    listed = server.get("datasets", q="dw.bo")["results"]
    assert sorted(x["label"] for x in listed) == ["real", "top"]

    second = page.context.new_page()
    second.goto("/sql")
    expect(second.get_by_role("textbox", name="SQL")).to_have_text(right)
    press(page, "Account: bo")
    page.get_by_role("menuitem", name="Sign out").click()
    press(dialog, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    for tab in (page, second):
        wait_until(lambda tab=tab: "dw.bo" not in tab.evaluate(STORED), "the drafts to go")


def test_a_stale_tab_stops_no_plain_copy_as_hashed(page, server):
    sql = "CREATE OR REPLACE TABLE dw.pii.copy AS SELECT {} AS who FROM dw.pii.people"
    call(server, "POST", "sql", sql=sql.format("md5(email)"), process="pii")
    call(server, "POST", "tags", dataset="dw.pii.people", column="email", tag="pii")
    page.goto("/tags?tag=pii")
    press(page, "Stop pii at copy.who")
    page.get_by_label("Reason").fill("Hashed")
    call(server, "POST", "sql", sql=sql.format("email"), process="pii")
    press(page.get_by_role("dialog"), "Stop")
    expect(page.get_by_role("alert")).to_contain_text("plain")
    assert server.get("tags/report", tag="pii")["stops"] == []


def test_removing_a_group_says_what_it_has_now(page, server):
    call(server, "POST", "groups", name="crew")
    page.goto("/access?group=crew")
    press(page, "Actions")
    call(server, "POST", "groups/crew/members", user="admin")
    call(server, "POST", "grants", privilege="BROWSE", object="dw.sales", principal="crew")
    page.get_by_role("menuitem", name="Remove group").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 member and 1 grant")
