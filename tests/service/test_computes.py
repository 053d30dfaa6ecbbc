"""Computes: who may keep them, what their tokens may do, and the switch."""

import pytest
from django.test import Client

from catalog.models import AuditEntry, InboxEvent
from catalog.models.computes import Compute
from catalog.readers.spark.configuration import SWITCHES
from tests.service.caller import Caller
from tests.support.events import STAMP, at, event, job_type, parent

OFF = {SWITCHES[0]: "false"}


def add(api, name="main", conf="", workspace="etl"):
    return api.call(
        "POST", "computes", {"name": name, "workspace": workspace, "spark_conf": conf}, 201
    )


def cluster(api, compute):
    """Calls with the compute's token."""
    caller = Caller(api.user)
    caller.client = Client(headers={"Authorization": f"Bearer {compute['token']}"})
    return caller


def with_facets(made, **facets):
    made["run"]["facets"] |= {key: STAMP | facet for key, facet in facets.items()}
    return made


def tagged(made, **tags):
    listed = [{"key": f"headwater.{key}", "value": value} for key, value in tags.items()]
    return with_facets(made, tags={"tags": listed})


def load(job="load"):
    return event(job, "dw.s.a", f"dw.s.{job}_result")


def test_a_run_names_the_compute_whose_token_sent_it_whatever_it_claims(api):
    compute, other = add(api), add(api, "other")
    cluster(api, compute).call("POST", "lineage", tagged(load(), compute="other"))
    api.send_batch([])
    assert api.process("load")["compute"] == "main"
    assert [run["tags"] for run in api.rows("runs", compute=compute["id"])] == [[]]
    assert api.rows("runs", compute=other["id"]) == []
    assert api.get(f"computes/{compute['id']}")["last_event_at"]


def test_nothing_from_a_compute_that_is_off_is_stored_by_any_route(api):
    off, on = add(api, "off", OFF), add(api, "on")
    databricks = {"properties": {"spark.databricks.clusterUsageTags.clusterName": "off"}}
    for caller, path, body in [
        (cluster(api, off), "lineage", load()),
        (cluster(api, off), "lineage", event("load", "dw.s.a", "dw.s.b", kind=None)),
        (cluster(api, off), "lineage/batch", [load()]),
        (cluster(api, off), "lineage/batch?wait=true", [load()]),
        (api, f"computes/{off['id']}/lineage", load()),
        (api, "lineage", tagged(load(), compute="off")),
        (api, "lineage/batch?wait=true", [with_facets(load(), spark_properties=databricks)]),
    ]:
        caller.call("POST", path, body)
    assert not InboxEvent.objects.exists()
    assert [(x["capturing"], x["turned_away"]) for x in api.rows("computes")] == [
        (False, 7),
        (True, 0),
    ]
    cluster(api, on).call("POST", "lineage/batch?wait=true", [load()])
    assert api.upstream("dw.s.load_result") == {"dw.s.a": 1}


@pytest.mark.parametrize(("first", "second"), [SWITCHES, SWITCHES[::-1]])
def test_either_name_of_the_switch_turns_capture_off_and_on_again(api, first, second):
    compute = add(api, conf=f"# ours\r\n{first} = False\r\nspark.extraListeners a.B\r\n")
    path = f"computes/{compute['id']}"
    assert api.get(f"{path}/settings")["settings"]["spark.openlineage.disabled"] == "true"
    assert api.call("PATCH", path, {"changes": {second: "true"}})["capturing"]
    settings = api.get(f"{path}/settings", scala="2.12")["settings"]
    assert "spark.openlineage.disabled" not in settings
    assert settings["spark.extraListeners"].startswith("a.B,io.openlineage.")
    assert "openlineage-spark_2.12:" in settings["spark.jars.packages"]
    cluster(api, compute).call("POST", "lineage/batch?wait=true", [load()])
    assert api.process("load")["compute"] == "main"


@pytest.mark.parametrize(
    ("conf", "cause"),
    [
        (f"{SWITCHES[0]} flase", "true or false"),
        (f"{SWITCHES[0]} true\n{SWITCHES[1]} false", "disagree"),
        ("spark.openlineage.disabled true", SWITCHES[0]),
        ("turn it off", "no Spark property"),
        ("spark.a \\u0000", "NUL"),
    ],
)
def test_a_configuration_that_would_mislead_is_refused(api, conf, cause):
    assert cause in api.call("POST", "computes", {"name": "c", "spark_conf": conf}, 400)["detail"]
    assert api.rows("computes") == []


def test_secrets_are_neither_kept_nor_handed_to_a_cluster(api):
    secrets = {
        "spark.hadoop.fs.s3a.secret.key": "hunter2",
        "spark.hadoop.fs.azure.account.key.x.dfs.core.windows.net": "hunter2",
        "spark.executorEnv.DB_PASSWORD": "hunter2",
        "spark.sql.catalog.dw.url": "jdbc:postgresql://db/x?password=hunter2",
        "spark.driver.extraJavaOptions": "-Ddb.password=hunter2",
    }
    harmless = {
        "spark.ssl.keyPassword": "${env:KEY_PASSWORD}",
        "spark.authenticate.secret.file": "/etc/spark/secret",
        "spark.hadoop.fs.s3a.aws.credentials.provider": "a.Provider",
    }
    compute = add(api, conf=secrets | harmless)
    assert compute["withheld"] == sorted(secrets)
    settings = api.get(f"computes/{compute['id']}/settings")["settings"]
    assert harmless.items() <= settings.items()
    assert not secrets.keys() & settings.keys()
    assert "hunter2" not in str([compute, *Compute.objects.values(), *AuditEntry.objects.values()])


def test_a_computes_token_only_sends_its_own_events_until_it_is_replaced(api):
    compute, other = add(api), add(api, "other")
    old = cluster(api, compute)
    old.get("datasets", 403)
    old.call("POST", "sql", {"sql": "CREATE TABLE a.b AS SELECT 1"}, 403)
    old.call("POST", f"computes/{compute['id']}/token", {}, 403)
    old.call("POST", f"computes/{other['id']}/lineage", load(), 404)
    assert old.get("computes/lookup", name="main")["id"] == compute["id"]

    new = cluster(api, api.call("POST", f"computes/{compute['id']}/token", {}, 201))
    old.call("POST", "lineage", load(), 401)
    new.call("POST", "lineage", load())
    api.call("DELETE", f"computes/{compute['id']}", status=204)
    new.call("POST", "lineage", load(), 401)
    api.send_batch([])
    assert api.process("load")["compute"] == "main"


def test_a_token_carries_no_more_than_its_makers_privileges(api, new_user):
    api.send(event("seed", "dw.s.a", "dw.s.b dw.other.c"))
    keeper = new_user("MODIFY workspace:etl", "MODIFY dw.s")
    path = f"computes/{add(api)['id']}/token"
    keeper.call("POST", path, {"acts_as": "root"}, 403)
    sender = cluster(api, keeper.call("POST", path, {}, 201))
    sender.call("POST", "lineage", load())
    sender.call("POST", "lineage", event("load", "dw.s.a", "dw.other.c"), 403)


def test_computes_are_seen_with_their_workspace_and_kept_with_modify_on_it(api, new_user):
    compute = add(api)
    path, outsider = f"computes/{compute['id']}", new_user()
    reader, keeper = new_user("BROWSE workspace:etl"), new_user("MODIFY workspace:etl")
    assert outsider.rows("computes") == []
    for hidden in (path, f"{path}/settings", "computes/lookup"):
        outsider.get(hidden, 404, name="main")
    outsider.get("runs", 404, compute=compute["id"])
    assert (reader.get(path)["can_modify"], reader.get(path)["acts_as"]) == (False, None)
    for method, tail in (("PATCH", ""), ("DELETE", ""), ("POST", "/token")):
        reader.call(method, path + tail, {}, 403)
    refusals = [
        outsider.call("POST", "computes", {"name": "main", "workspace": workspace}, 403)
        for workspace in ("etl", "unknown")
    ]
    assert refusals[0] == refusals[1]
    assert add(keeper, "mine")["acts_as"] == keeper.user.username


def test_a_name_is_unique_only_in_its_workspace(api):
    add(api)
    other = add(api, conf=OFF, workspace="lab")
    api.call("POST", "computes", {"name": "main", "workspace": "lab"}, 400)
    assert "etl, lab" in api.get("computes/lookup", 409, name="main")["detail"]
    assert api.get("computes/lookup", name="main", workspace="lab")["id"] == other["id"]
    api.send(tagged(load(), compute="main"))
    assert api.process("load")["compute"] == "main"


@pytest.mark.parametrize("order", [1, -1])
def test_an_application_under_a_notebook_folds_into_it_in_any_order(api, order):
    root = {"root": parent("report", "cells")}
    above, below = parent("report", "cells") | root, parent("app", "app") | root
    application = event("app", time=at(2), run="app", parent=above, jobType=job_type("APPLICATION"))
    action = event("app.x", "dw.s.a", "dw.s.b", time=at(1), parent=below)
    notebook = event("report", time=at(1), run="cells", jobType=job_type("NOTEBOOK"))
    api.send(*[tagged(application, step="true"), tagged(action, step="true"), notebook][::order])
    assert [(x["name"], x["type"]) for x in api.rows("processes")] == [("report", "notebook")]
    run = api.get(f"runs/{api.process('report')['latest_run']['id']}")
    assert [x["name"] for x in run["outputs"]] == ["dw.s.b"]
