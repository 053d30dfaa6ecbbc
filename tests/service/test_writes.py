"""Walks every writing route as an outsider, who sees everything and may modify only `dw.box`.

A new writing route needs a line in `attempts`, or else in `ONLY_THE_CALLERS`. Each attempt is also
made by an administrator, to show that it is a real one.
"""

import re
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from django.db import connection, transaction

from catalog import tasks
from catalog.api.routes import ROUTERS
from catalog.ingest import drain
from catalog.models import InboxEvent
from catalog.routing.router import Scope
from tests.support import dbt
from tests.support.events import WAREHOUSE, at, dataset, event, parent
from tests.support.links import TABLES, links_csv, load, upload
from tests.support.pipelines import calculated, definition
from tests.support.ways_in import IN_WAREHOUSE, with_sql, with_view

#: These change nothing, or only what is the caller's own.
ONLY_THE_CALLERS = {
    "PATCH me/preferences",
    "POST imports",
    "POST links/preview",
    "POST links/uploads",
    "POST repositories/columns",
}
#: What a refused attempt may leave behind: the request itself, and why it failed.
RECEIPTS = {"catalog_inboxevent", "catalog_chore", "catalog_repoupload", "catalog_linkupload"}
COPY = "INSERT INTO {} SELECT x FROM dw.team.a"
LATER = at(days=9)


def pipeline(output, name="theirs"):
    reader = "id: r, type: reader, dataset: dw.team.a"
    return definition(reader, f"id: w, type: writer, input: r, dataset: {output}", name=name)


def ends(first, second, keys=("source", "target")):
    return {key: {"name": name} for key, name in zip(keys, (first, second), strict=True)}


@pytest.fixture
def theirs(api):
    """Another team's things, each by its ID."""

    def made(path, body):
        return api.call("POST", path, body, 201).get("id")

    tables = [dataset(f"dw.team.{name}", "x") for name in "abcdefg"]
    others = [dataset("dw.team.h", namespace=x) for x in ("hive://a", "hive://b", "reference:c")]
    api.send(
        event("setup", others, [*tables, "dw.box.t"]),
        event("junk", [], "dw.team.junk"),
        event("dag", run=1),
        event(
            "dag.load",
            "dw.team.a",
            [dataset("dw.team.b", flows={"x": "dw.team.a.x"})],
            parent=parent("dag", 1),
        ),
        event("dag.notify", parent=parent("dag", 1)),
    )
    api.call("POST", "sql", with_sql(COPY.format("dw.team.c"))["sql"])
    api.call("POST", "sql", with_sql("CREATE TABLE dw.team.ddl (x int)", "ddl.sql")["sql"])
    api.call(
        "POST",
        "repositories/import",
        with_sql(COPY.format("dw.team.d"), "r.sql", "r")["repositories/import"],
        202,
    )
    dbt.record(api, dbt.model("m", "select 1 as x"), home=["repo", "dbt_project.yml"])
    load(api, links_csv(f"dw.team.a,dw.team.e,{TABLES}"), filename="theirs.csv")
    api.call("POST", "lineage", event("lost", [], "dw.team.g"))
    InboxEvent.objects.filter(subject="lost").update(state="failed")
    column = {"tag": "pii", "dataset": "dw.team.a", "column": "x"}
    made("tags", column)
    made("tags/stops", column | {"dataset": "dw.team.b", "reason": "Safe"})
    made("imports", {"kind": "sql", "name": "theirs"})
    made("volumes", {"name": "dw.team.files", "location": "s3://lake/a", **IN_WAREHOUSE})
    made("users", {"name": "bo"})
    made("groups", {"name": "team"})
    made("tokens", {"user": "bo"})
    api.call("POST", "groups/team/members", {"user": "bo"})
    made("connections/c/assignments", {"target": "dw.team", **IN_WAREHOUSE})
    calculation = calculated(api, pipeline("dw.team.g"))
    # So that refreshing the pipeline changes it.
    api.sql("ALTER TABLE dw.team.a ADD COLUMN y int", **IN_WAREHOUSE)
    return SimpleNamespace(
        removal=api.call("POST", "removals", {"name": "process:junk"})["removal"]["id"],
        column=column,
        table=api.id_of("dw.team.a"),
        catalog=api.dataset("dw.team.a")["catalog"]["id"],
        dag=api.id_of("process:dag"),
        event=api.rows("events", state="failed")[0]["id"],
        file=api.rows("links/files")[0]["id"],
        upload=upload(api, links_csv(f"dw.team.a,dw.team.g,{TABLES}"))["id"],
        link=made("manual-links", ends("dw.team.a", "dw.team.f")),
        pipeline=calculation["id"],
        summary=api.rows("imports")[0]["id"],
        merge=made("source-merges", {"source": "hive://a", "into": "hive://b"}),
        assignment=api.rows("connections")[0]["assignments"][0]["id"],
        volume=api.id_of("dw.team.files"),
        alias=made("aliases", ends("dw.team.e", "dw.team.f", ("first", "second"))),
        compute=made("computes", {"name": "cluster", "workspace": "etl"}),
        grant=made("grants", {"privilege": "BROWSE", "principal": "bo", "object": "dw.team.a"}),
        token=api.rows("tokens", user="bo")[0]["id"],
    )


def attempts(x):
    """Each is a route, the values of its `{...}`, a body, and perhaps a query string."""
    forged = [
        event("mine", "dw.box.t", "dw.team.a", time=LATER),
        event("mine", [], "dw.team.new", time=LATER),
        *(event(job, kind="FAIL", time=LATER) for job in ("dag", "dag.load", "dag.notify")),
        event("dag", kind=None, time=LATER, documentation={"description": "Mine"}),
        event("dag", [], "dw.box.t", time=LATER),
    ]
    for one in forged:
        yield "POST lineage", [], one
        yield "POST lineage/batch", [], [one]
    yield "POST computes/{}/lineage", [x.compute], forged[0]
    for route, body in [
        *with_sql(COPY.format("dw.team.new"), "mine").items(),
        *with_view("team", "SELECT 1 AS x").items(),
    ]:
        # An event's SQL is read later, and its refusal is only a gap.
        if route != "lineage":
            yield f"POST {route}", [], body
    for job in ("dag", "dag.notify", "job.sql", "ddl.sql"):
        for route, body in with_sql(COPY.format("dw.box.t"), job).items():
            if route != "queries":
                yield f"POST {route}", [], body
    yield "POST sql/files", [], {"files": {}, "prune": ["."], "workspace": "etl"}
    yield (
        "POST repositories/import",
        [],
        {"repository": "r", "workspace": "r", "scripts": [], "covers": ["."]},
    )
    yield "POST dbt/retire", [], {"repository": "repo", "projects": [], "covers": ["."]}
    yield "POST events/replay", [], None
    yield "POST events/{}/replay", [x.event], None
    yield "DELETE events/{}", [x.event], None
    yield "POST links/import", [], links_csv(f"dw.box.t,dw.team.a,{TABLES}"), {"filename": "a.csv"}
    mine = links_csv(f"dw.team.a,dw.box.t,{TABLES}")
    yield "POST links/import", [], mine, {"filename": "theirs.csv"}
    yield "POST links/uploads/{}/apply", [x.upload], {}
    yield "DELETE links/files/{}", [x.file], None
    yield "POST manual-links", [], ends("dw.box.t", "dw.team.a")
    yield "DELETE manual-links/{}", [x.link], None
    yield "POST pipelines", [], {"definition": pipeline("dw.team.b", "mine")}
    yield "POST pipelines/import", [], {"definition": pipeline("dw.box.t")}
    yield "PUT pipelines/{}", [x.pipeline], {"definition": pipeline("dw.box.t")}
    yield "POST pipelines/{}/copy", [x.pipeline], {"name": "mine"}
    yield "POST pipelines/{}/calculate", [x.pipeline], None
    yield "POST pipelines/{}/refresh", [x.pipeline], None
    yield "DELETE pipelines/{}", [x.pipeline], None
    yield "DELETE imports/{}", [x.summary], None
    yield "POST source-merges", [], {"source": "hive://b", "into": WAREHOUSE}
    yield "DELETE source-merges/{}", [x.merge], None
    yield "POST connections/{}/assignments", ["c"], {"target": "dw.box"}
    yield "DELETE assignments/{}", [x.assignment], None
    yield "POST volumes", [], {"name": "dw.box.files", "location": "s3://lake/b", **IN_WAREHOUSE}
    yield "DELETE volumes/{}", [x.volume], None
    yield "POST tags", [], x.column | {"tag": "mine"}
    yield "DELETE tags", [], None, x.column
    yield "POST tags/stops", [], x.column | {"dataset": "dw.team.c", "reason": "Mine"}
    yield "DELETE tags/stops", [], None, x.column | {"dataset": "dw.team.b"}
    yield "PATCH catalogs/{}", [x.catalog], {"external": True}
    yield "PATCH datasets/{}", [x.table], {"description": "Mine"}
    yield "PATCH processes/{}", [x.dag], {"description": "Mine"}
    yield "POST aliases", [], ends("dw.box.t", "dw.team.a", ("first", "second"))
    yield "DELETE aliases/{}", [x.alias], None
    for name in ("dw.team.b", "process:dag", "process:dag.notify", "process:ddl.sql"):
        yield "POST removals", [], {"name": name}
    yield "DELETE removals/{}", [x.removal], None
    yield "POST computes", [], {"name": "mine", "workspace": "etl"}
    yield "PATCH computes/{}", [x.compute], {"spark_conf": {"spark.a": "b"}}
    yield "POST computes/{}/token", [x.compute], {}
    yield "DELETE computes/{}", [x.compute], None
    yield "POST users", [], {"name": "mine"}
    yield "PATCH users/{}", ["bo"], {"is_admin": True}
    yield "POST users/{}/link", ["bo"], None
    yield "POST groups", [], {"name": "mine"}
    yield "DELETE groups/{}", ["team"], None
    yield "POST groups/{}/members", ["team"], {"user": "user0"}
    yield "DELETE groups/{}/members/{}", ["team", "bo"], None
    yield "POST grants", [], {"privilege": "MODIFY", "principal": "user0", "object": "dw.team.a"}
    yield "DELETE grants/{}", [x.grant], None
    yield "POST tokens", [], {"user": "bo"}
    yield "DELETE tokens/{}", [x.token], None


def stored():
    with connection.cursor() as cursor:
        rows = set()
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            for row in cursor.fetchall():
                rows.add((table, str([bytes(x) if isinstance(x, memoryview) else x for x in row])))
        return rows


def outcome(caller, before, route, values, body, query=None):
    """The response, and the tables that the attempt changed. It is then undone."""
    method, path = route.format(*values).split()
    with transaction.atomic():
        response = caller.request(method, f"{path}?{urlencode(query or {})}", body)
        tasks.run_background_tasks()
        drain.drain()
        after = stored()
        transaction.set_rollback(True)
    added = {table for table, _ in after - before} - RECEIPTS
    return response, added | {table for table, _ in before - after}


def test_every_writing_route_is_attempted(theirs):
    routes = {
        f"{route.method} {route.path.removeprefix('v1/')}"
        for router in ROUTERS
        for route in router.routes
        if route.method != "GET" and route.scope != Scope.READ
    }
    unnamed = {re.sub(r"\{\w+\}", "{}", route) for route in routes}
    assert unnamed == {attempt[0] for attempt in attempts(theirs)} | ONLY_THE_CALLERS


@pytest.mark.slow
def test_no_route_lets_an_outsider_change_what_is_anothers(api, new_user, theirs):
    outsider = new_user("MODIFY dw.box")
    for kind in ("source", "workspace"):
        for row in api.rows(f"{kind}s"):
            outsider.grant("BROWSE", f"{kind}:{row['id']}")
    before, faults = stored(), []
    for attempt in attempts(theirs):
        response, changed = outcome(outsider, before, *attempt)
        if changed or response.status_code >= 500:
            faults.append(f"Allowed: {changed} {response.status_code} {attempt}")
        response, changed = outcome(api, before, *attempt)
        if not changed or response.status_code >= 300:
            faults.append(f"No real attempt: {response.content} {attempt}")
    assert not faults, "\n".join(faults)
