"""An edit of an older version is refused, and one that names no version is not."""

import pytest

from catalog import tasks
from tests.support import links
from tests.support.events import dataset, event
from tests.support.pipelines import CHURN, CUSTOMERS, save

OFF = "spark.aidp.lineage.enabled false\n"
#: Each sets only the switches that it names, so it can overwrite no text and no other switch.
SWITCHES = {"change_catalog", "change_user", "set_preferences"}


def test_every_route_that_overwrites_takes_a_version(api):
    document = api.client.get("/api/v1/openapi.json").json()
    unchecked = set()
    for methods in document["paths"].values():
        for operation in (methods[x] for x in ("put", "patch") if x in methods):
            body = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
            fields = document["components"]["schemas"][body.rpartition("/")[2]]["properties"]
            if "version" not in fields:
                unchecked.add(operation["operationId"])
    assert unchecked == SWITCHES


def test_a_pipeline(api):
    api.sql(CUSTOMERS)
    first = save(api, CHURN)
    path, stale = f"pipelines/{first['id']}", first["version"]
    theirs, mine = f"{CHURN}# theirs\n", f"{CHURN}# mine\n"
    second = api.call("PUT", path, {"definition": theirs, "version": stale})
    edit = {"definition": mine, "version": stale}
    refusal = api.call("PUT", path, edit, 409)
    assert refusal["conflict"] == {"version": second["version"], "current": theirs}
    api.call("POST", "pipelines/import", edit, 409)
    api.call("DELETE", f"{path}?version={stale}", status=409)
    assert api.get(path)["definition"] == theirs
    assert api.call("PUT", path, {"definition": mine})["definition"] == mine
    api.call("DELETE", f"{path}?version={api.get(path)['version']}", status=204)


def test_a_stale_edit_of_a_compute_leaves_capture_off(api):
    added = api.call("POST", "computes", {"name": "main"}, 201)
    path, stale = f"computes/{added['id']}", added["version"]
    api.call("PATCH", path, {"spark_conf": OFF, "version": stale})
    refusal = api.call("PATCH", path, {"spark_conf": "spark.a 1", "version": stale}, 409)
    assert refusal["conflict"]["current"] == OFF
    api.call("DELETE", f"{path}?version={stale}", status=409)
    assert not api.get(path)["capturing"]
    assert api.call("PATCH", path, {"spark_conf": "spark.a 1"})["capturing"]


@pytest.mark.parametrize(("kind", "name"), [("datasets", "dw.s.b"), ("processes", "process:load")])
def test_a_description(api, new_user, kind, name):
    api.send(event("load", "dw.s.a", "dw.s.b"))
    path = f"{kind}/{api.id_of(name)}"
    stale = api.get(path)["description_version"]
    now = api.call("PATCH", path, {"description": "Theirs", "version": stale})
    edit = {"description": "Mine", "version": stale}
    refusal = api.call("PATCH", path, edit, 409)
    assert refusal["conflict"] == {"version": now["description_version"], "current": "Theirs"}
    assert "Theirs" not in str(new_user().call("PATCH", path, edit, 404))
    assert api.get(path)["description"] == "Theirs"
    assert api.call("PATCH", path, {"description": "Mine"})["description"] == "Mine"


def test_a_volume_is_not_moved_in_silence(api):
    def register(folder, status=201, **more):
        body = {"name": "main.raw.landing", "location": f"s3://lake/{folder}", **more}
        return api.call("POST", "volumes", body, status)

    first = register("a", version="none")
    assert first["moved_from"] is register("a", version="none")["moved_from"] is None
    refusal = register("b", 409, version="none")
    assert refusal["detail"] == "The volume main.raw.landing already exists."
    assert refusal["conflict"] == {"version": first["version"], "current": "s3://lake/a"}
    assert register("b", version=first["version"])["moved_from"] == "s3://lake/a"
    api.call("DELETE", f"volumes/{first['dataset']['id']}?version={first['version']}", status=409)
    assert register("c")["moved_from"] == "s3://lake/b"
    api.call("DELETE", f"volumes/{first['dataset']['id']}", status=204)
    assert register("d", version="none")["moved_from"] is None


def test_a_connection(api):
    api.send(
        event(
            "legacy", [dataset("SALES.ORDERS", namespace="reference:Legacy")], ["dw.sales.orders"]
        )
    )
    (stale,) = (x["version"] for x in api.rows("connections"))
    path, body = "connections/Legacy/assignments", {"target": "dw", "version": stale}
    api.call("POST", path, body | {"ignore_case": False}, 201)
    assert api.call("POST", path, body, 409)["conflict"]["current"] is None
    assert [x["ignore_case"] for x in api.rows("connections")[0]["assignments"]] == [False]


def test_a_file_of_links_replaces_only_what_its_preview_showed(api):
    def file(target):
        return links.links_csv(f"dw.s.a,dw.s.{target},{links.TABLES}")

    first, second, third = (links.upload(api, file(x)) for x in ("first", "second", "third"))
    started = [links.start(api, x, version=x["version"]) for x in (first, second)]
    tasks.run_background_tasks()
    errors = [api.get(f"background-tasks/{x['id']}")["error"] for x in started]
    assert errors == [None, "The imported file links.csv already exists."]
    links.start(api, third, 409, version=third["version"])
    assert api.downstream("dw.s.a") == {"dw.s.first": 1}

    (stale,) = api.rows("links/files")
    links.load(api, file("fourth"))
    api.call("DELETE", f"links/files/{stale['id']}?version={stale['version']}", status=409)
    assert api.downstream("dw.s.a") == {"dw.s.fourth": 1}


def test_a_stop_and_a_member_from_a_stale_page_overwrite_nothing(api, new_user):
    api.sql("CREATE TABLE dw.s.a (x INT); CREATE TABLE dw.s.b AS SELECT x FROM dw.s.a")
    tag = {"tag": "pii", "column": "x"}
    api.call("POST", "tags", tag | {"dataset": "dw.s.a"}, 201)
    api.call("POST", "tags/stops", tag | {"dataset": "dw.s.b", "reason": "Theirs"}, 201)
    api.request("POST", "tags/stops", tag | {"dataset": "dw.s.b", "reason": "Mine"})
    assert "Theirs" in [x["reason"] for x in api.get("tags/columns", dataset="dw.s.b")["stops"]]

    names = [new_user().user.username for _ in range(2)]
    api.call("POST", "groups", {"name": "team"}, 201)
    api.call("POST", "groups/team/members", {"user": names[0]})
    api.call("POST", "groups", {"name": "team"}, 400)
    assert api.call("POST", "groups/team/members", {"user": names[1]})["members"] == names
