"""Every request is authenticated, and sees and changes only what it was granted."""

import json
import re

import pytest
from django.test import Client

from catalog.access import Access
from catalog.admin import accounts, grants
from catalog.api.routes import ROUTERS
from catalog.ingest import drain
from tests.service.caller import Caller
from tests.support.events import WAREHOUSE, at, dataset, event, parent, symlink

ROUTES = [route for router in ROUTERS for route in router.routes]


@pytest.fixture
def chain(api):
    """An open table, a secret one made from it, and an open one made from that."""
    api.send(
        event(
            "secret_job",
            "dw.open.a",
            [dataset("dw.secret.t", "secret_c", {"secret_c": "dw.open.a.x"})],
        ),
        event(
            "publish",
            "dw.secret.t",
            [dataset("dw.open.b", "y", {"y": "dw.secret.t.secret_c"})],
            workspace="public",
            sql={"query": "SELECT secret_c AS y FROM dw.secret.t"},
        ),
    )


def test_only_health_is_open_to_all(db):
    statuses = {
        route.path: Client()
        .generic(route.method, "/api/" + re.sub("{.*}", "1", route.path))
        .status_code
        for route in ROUTES
    }
    assert {path for path, status in statuses.items() if status != 401} == {"v1/health"}
    assert Client().get("/api/docs").status_code == 401
    assert Client().get("/lineage?anchor=x").url == "/sign-in?next=/lineage%3Fanchor%3Dx"


def test_a_new_user_sees_nothing(chain, new_user):
    ana = new_user()
    for path in ("sources", "catalogs", "schemas", "datasets", "processes", "runs", "events"):
        assert ana.rows(path) == []
    assert ana.get("impact", 404, anchor="dw.open.a")["candidates"] == []


def test_a_hidden_neighbour_is_masked_and_leads_nowhere(chain, new_user):
    ana = new_user("BROWSE dw.open")
    graph = ana.get("graph", anchor="dw.open.b")
    assert [node["kind"] for node in graph["nodes"]] == ["table", "restricted"]
    assert (graph["hidden"], graph["gaps"][0]["kind"]) == (1, "hidden")
    assert ana.upstream("dw.open.b") == ana.upstream("dw.open.b", column="y") == {}
    ana.get("graph", 404, anchor=graph["nodes"][1]["id"])


def test_a_process_named_after_a_hidden_dataset_is_hidden_in_a_granted_workspace(api, new_user):
    def task(name, *datasets):
        return event(f"LoadPayRates.{name}", *datasets, parent=parent("LoadPayRates", 1))

    api.send(task("copy", "dw.open.a", "dw.hr.pay_rates"), task("notify"))
    api.send(event("nightly", "dw.hr.pay_rates", "dw.open.b"))
    ana = new_user("BROWSE dw.open", "BROWSE workspace:etl")
    assert [row["name"] for row in ana.rows("processes")] == ["nightly"]
    assert [row["process"]["name"] for row in ana.rows("runs")] == ["nightly"]
    ana.grant("BROWSE", "dw.hr")
    assert ana.get("processes")["count"] == 4


def test_a_views_definition_goes_with_the_view(api, new_user):
    api.sql(
        "CREATE VIEW open.v AS SELECT x FROM open.t;CREATE VIEW hr.secret AS SELECT x FROM open.t"
    )
    ana = new_user("BROWSE schema:open", "BROWSE workspace:default")
    graph = ana.get("graph", anchor="open.t")
    details = [ana.get(f"edges/{edge['id']}") for edge in graph["edges"]]
    assert {edge["sql"] for edge in details} == {None, "CREATE VIEW open.v AS SELECT x FROM open.t"}
    assert "secret" not in str([graph, details, ana.rows("queries")])


def test_history_withholds_what_built_a_hidden_table_under_a_working_name(api, new_user):
    build = "CREATE TABLE cuts_new AS SELECT id FROM open.emp; ALTER TABLE cuts_new RENAME TO cuts"
    api.sql(build, default_schema="hr", process="p")
    assert new_user("BROWSE schema:open", "BROWSE workspace:sql").rows("queries") == []
    assert api.get("queries", dataset="hr.cuts")["count"] == 2


def test_a_withheld_text_cannot_be_searched(api, new_user):
    api.sql("CREATE TABLE hr.pay (x INT)")
    api.sql("SELECT id, 'see hr.pay' FROM open.emp", process="p")
    ana = new_user("BROWSE schema:open", "BROWSE workspace:sql")
    assert [query["text"][:11] for query in ana.rows("queries")] == ["-- Withheld"]
    assert (ana.get("queries", q="hr.pa")["count"], api.get("queries", q="see")["count"]) == (0, 1)


def test_stating_lineage_needs_modify_on_the_outputs(chain, new_user):
    ana = new_user("MODIFY dw.open")
    refusal = ana.call("POST", "lineage", event("mine", "dw.open.a", "dw.secret.t"), 403)
    assert "MODIFY on the output dw.secret.t" in refusal["detail"]
    ana.send(event("mine", "dw.open.a", "dw.open.new"))
    assert ana.upstream("dw.open.new") == {"dw.open.a": 1}
    new_user("BROWSE dw").call("POST", "lineage", event("mine", [], "dw.open.a"), 403)


def test_a_user_cannot_retire_lineage_by_speaking_for_another_job(chain, new_user):
    forged = event("secret_job", [], "dw.open.new", time=at(days=99))
    new_user("MODIFY dw.open").call("POST", "lineage", forged, 403)


def test_a_user_cannot_speak_for_anothers_reader_but_can_for_their_own(api, chain, new_user):
    api.send(event("dashboard", "dw.secret.t"))
    ana = new_user("MODIFY dw.open")
    ana.call("POST", "lineage", event("dashboard", "dw.open.a", time=at(1)), 403)
    ana.send(event("mine", "dw.open.a"), event("mine", "dw.open.b", time=at(1)))
    assert "mine" in [row["name"] for row in api.rows("impact", anchor="dw.open.b")]


def test_an_alias_needs_modify_on_both_ends(api, chain, new_user):
    ana = new_user("MODIFY dw.open", "BROWSE dw")
    ends = {"first": {"name": "dw.open.a"}, "second": {"name": "dw.secret.t"}}
    ana.call("POST", "aliases", ends, 403)
    ana.send(event("mine", [], [dataset("dw.open.new", symlinks=symlink("dw.secret.t"))]))
    assert api.rows("aliases") == []


def test_a_privilege_lost_while_an_event_waits_fails_it(api, chain, new_user):
    ana = new_user("MODIFY dw.open")
    ana.call("POST", "lineage", event("mine", [], "dw.open.new"))
    grants.revoke(Access(), "MODIFY", "dw.open", ana.user.username)
    drain.drain()
    assert "needs MODIFY" in api.rows("events", state="failed")[0]["reason"]


def test_tokens_keep_to_their_scope_and_sources(api):
    reader, sender = Caller(api.user, "read"), Caller(api.user, "ingest", [WAREHOUSE])
    reader.call("POST", "lineage", event("j", "a", "b"), 403)
    reader.call("POST", "tokens", {}, 403)
    sender.get("datasets", 403)
    api.sql("CREATE TABLE t (secret INT)")
    assert "secret" not in str(sender.sql("SELECT * FROM t", dry_run=True))
    sender.call("POST", "lineage", event("j", "a", "b"))
    sender.call("POST", "lineage", event("j", "a", [dataset("b", namespace="other")]), 403)
    Caller(api.user, "all", [WAREHOUSE]).call("POST", "tokens", {}, 403)


def test_a_link_signs_in_once(api):
    link, browser = accounts.link_path(api.user), Client()
    assert browser.post(link).url == "/"
    assert browser.get("/api/v1/me").json()["username"] == "root"
    assert Client().get(link).status_code == 410


@pytest.mark.parametrize("path", [accounts.link_path, accounts.password_link_path])
def test_a_preview_neither_spends_a_link_nor_is_signed_in(api, path):
    link, preview = path(api.user), Client(enforce_csrf_checks=True)
    assert [ask(link).status_code for ask in (preview.head, preview.get, preview.post)] == [
        200,
        200,
        403,
    ]
    assert preview.get("/api/v1/me").status_code == 401
    assert Client().post(link).status_code == 302
    assert Client().post(link).status_code == 410


def test_a_link_for_a_browser_that_a_command_opens_needs_no_button(api):
    printed = accounts.link_path(api.user)
    opened = accounts.link_path(api.user, accounts.OpenedLinkSigner)
    assert Client().get(opened).url == "/"
    assert [Client().get(link).status_code for link in (opened, printed)] == [410, 410]


@pytest.mark.parametrize(
    ("page", "is_kept"),
    [
        ("/lineage?open=" + "a" * 5000, True),
        ("//other.example/?a", False),
        ("/?" + "a" * 20_000, False),
    ],
    ids=["long", "elsewhere", "too long"],
)
def test_signing_in_leads_on_to_a_page_of_ours_however_long(api, page, is_kept):
    api.user.set_password("x7!long-enough")
    api.user.save()
    form = {"username": "root", "password": "x7!long-enough", "next": page}
    assert (page in Client().get("/sign-in", {"next": page}).context["next"]) == is_kept
    assert Client().post("/sign-in", form).url == (page if is_kept else "/")


def test_a_session_needs_the_csrf_token_to_write(api):
    browser = Client(enforce_csrf_checks=True)
    link = accounts.link_path(api.user)
    browser.get(link)
    browser.post(link, {"csrfmiddlewaretoken": browser.cookies["csrftoken"].value}, follow=True)
    body = json.dumps(event("j", "a", "b"))
    assert browser.post("/api/v1/lineage", body, "application/json").status_code == 403
    headers = {"X-CSRFToken": browser.cookies["csrftoken"].value}
    assert (
        browser.post("/api/v1/lineage", body, "application/json", headers=headers).status_code
        == 200
    )


def test_setting_a_password_ends_the_first_links(db):
    browser = Client()
    browser.post(accounts.link_path(accounts.administrator_without_password()))
    browser.post(
        "/account/password", dict.fromkeys(["new_password1", "new_password2"], "x7!long-enough")
    )
    assert accounts.administrator_without_password() is None
    assert Client().post("/sign-in", {"username": "admin", "password": "x7!long-enough"}).url == "/"
