"""Walks every route of the URL table as an outsider, and fails on any planted name."""

import json
import re
from collections import defaultdict
from itertools import product

import pytest
from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver

from catalog.access import Access
from catalog.admin import accounts
from catalog.models import Process
from tests.support.events import WAREHOUSE, at, dataset, event, parent, symlink
from tests.support.links import TABLES, bundle, links_csv, load
from tests.support.pipelines import calculated, definition

# All that is hidden has this in its name. The outsider's questions have only a part of it.
PLANTED, HINT = b"zsecret", "secre"
LISTS = """sources catalogs schemas datasets workspaces processes runs events queries aliases grants
pipelines computes connections source-merges manual-links background-tasks imports"""
CONSOLE = [
    "SELECT * FROM system.access.table_lineage",
    "SELECT * FROM system.access.column_lineage",
    "SELECT * FROM system.query.history",
    "SELECT * FROM GET_LINEAGE('dw.open.b', 'TABLE', 'UPSTREAM')",
    "SELECT * FROM GET_LINEAGE('dw.open.a.x', 'COLUMN', 'DOWNSTREAM')",
    "SELECT * FROM GET_LINEAGE('dw.open.c', 'TABLE', 'UPSTREAM')",
    "SELECT * FROM TABLE(SNOWFLAKE.CORE.GET_LINEAGE('dw.open.d', 'TABLE', 'UPSTREAM'))",
    "REFRESH LINEAGE FOR ALL VIEWS DRY RUN",
]


@pytest.fixture
def planted(api):
    """`dw.open` and the workspace `public` are all that the outsider may see."""
    hidden = dataset(
        "dw.zsecret.t",
        "zsecret_c",
        {"zsecret_c": "dw.open.a.x"},
        symlinks=symlink("zsecret_alias", "hive://zsecret"),
        documentation={"description": "zsecret"},
    )
    made = [dataset("dw.open.b", "y", {"y": "dw.zsecret.t.zsecret_c"})]
    explained = [dataset("dw.open.c", flows={"y": "dw.open.b.y"})]
    public = {"workspace": "public", "time": at(1)}
    events = [
        event("zsecret_job", "dw.open.a", [hidden], workspace="zsecret_space"),
        event("k", ["dw.hr.zsecret_rates", dataset("zsecret_files", namespace="s3://lake")]),
        event("publish", "dw.zsecret.t", made, sql={"query": "SELECT zsecret_c FROM t"}, **public),
        event("copy_zsecret_rates", "dw.hr.zsecret_rates", "dw.open.b", **public),
        event("task", "dw.open.a", parent=parent("zsecret_job", 1, "zsecret_space"), **public),
    ]
    for n, name in enumerate(['"zsecret".t', "zsecret_rates", "'s3://lake/zsecret_files'"]):
        texts = {"sql": {"query": f"SELECT y FROM b, (SELECT 1 FROM {name})"}}
        texts["errorMessage"] = {"message": f"Cannot read table {name}"}
        events.append(event(f"j{n}", "dw.open.b", explained, **public, **texts))
    api.send_batch(events)
    for sql in [
        "CREATE TABLE dw.open.d AS SELECT y FROM dw.open.b; CALL dw.zsecret.load()",
        "CREATE TABLE dw.open.e AS SELECT y FROM dw.open.b; SELECT x FRM dw.zsecret.t a b (",
        "CREATE STREAM dw.open.s ON TABLE dw.hr.zsecret_rates",
        "CREATE VIEW dw.open.v AS SELECT zsecret_c + 1 AS y FROM dw.zsecret.t",
        "CREATE VIEW dw.hr.zsecret_view AS SELECT x FROM dw.open.a",
        "SELECT x FROM dw.open.a, dw.hr.zsecret_rates",
    ]:
        api.sql(sql, namespace=WAREHOUSE, workspace="public", dialect="snowflake")
    api.send(event("legacy", [dataset("zsecret.t", namespace="reference:zsecret")], "dw.open.f"))
    api.call("POST", "connections/zsecret/assignments", {"target": "dw"}, 201)
    for source, target, note in [
        ({"name": "dw.zsecret.t"}, {"name": "dw.open.b"}, "zsecret"),
        ({"name": "dw.open.a", "column": "x"}, {"name": "dw.zsecret.t", "column": "zsecret_c"}, ""),
        ({"name": "dw.open.a"}, {"name": "dw.open.d"}, "Scaled by dw.hr.zsecret_rates"),
    ]:
        api.call("POST", "manual-links", {"source": source, "target": target, "note": note}, 201)
    objects = {"DataSource": "zsecret_s", "DataSet": "zsecret_s/zsecret_t"}
    links = f"zsecret_s/zsecret_t,dw.open.b,{TABLES}", f"dw.open.a,zsecret_s/zsecret_t,{TABLES}"
    load(api, bundle(objects, *links), filename="zsecret_system.zip")
    signed = f"dw.hr.zsecret_rates,dw.open.e,{TABLES},zsecret,zsecret"
    signed_file = links_csv(signed, header="Source,Target,Association,Note,Author")
    load(api, signed_file, filename="zsecret.csv")
    api.call("POST", "volumes", {"name": "dw.hr.zsecret_v", "location": "s3://zsecret"}, 201)
    api.call("POST", "source-merges", {"source": "hive://zsecret", "into": WAREHOUSE}, 201)
    api.call("POST", "computes", {"name": "zsecret_cluster", "workspace": "zsecret_space"}, 201)
    reader = "id: zsecret_r, type: reader, dataset: dw.zsecret.t"
    renamer = "id: zsecret_n, type: filter_columns, input: zsecret_r, rename: {zsecret_c: y}"
    writer = "id: w, type: writer, input: zsecret_n, dataset: dw.open.c"
    calculated(api, definition(reader, renamer, writer, name="zsecret_pipeline"))
    for tag, name, column in [("pii", "dw.open.a", "x"), ("zsecret", "dw.zsecret.t", "zsecret_c")]:
        api.call("POST", "tags", {"tag": tag, "dataset": name, "column": column}, 201)
    broke = {"errorMessage": {"message": "zsecret"}, "kind": "FAIL", "time": at(2)}
    api.send(
        event("zsecret_job", workspace="zsecret_space", **broke),
        event("publish", workspace="public", **broke),
    )
    gap = {"kind": "syntax", "message": "zsecret", "file": "zsecret.sql", "line": 1}
    report = {"kind": "sql", "name": "zsecret", "gaps": [{"gaps": [gap]}]}
    report["excerpts"] = {"zsecret.sql": [{"first_line": 1, "lines": ["zsecret"]}]}
    api.call("POST", "imports", report, 201)
    api.call("POST", "users", {"name": "zsecret_user"}, 201)
    api.call("POST", "groups", {"name": "zsecret_group"}, 201)
    api.call("POST", "tokens", {"name": "zsecret_token"}, 201)


def routes(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, path)
        else:
            view = getattr(pattern.callback, "view_class", None)
            methods = [x for x in ("get", "post", "put", "patch", "delete") if hasattr(view, x)]
            yield from ((method.upper(), path) for method in methods or ["get", "post"])


def known_ids(api, outsider):
    """By the kind that routes name them with. The outsider is given even the hidden ones."""
    ids = defaultdict(lambda: ["root"])
    for kind in LISTS.split():
        ids[kind] = [str(row["id"]) for row in api.rows(kind)]
    ids["files"] = [row["id"] for row in api.rows("links/files")]
    anchors = ["dw.open.a", "dw.open.b", "dw.open.d", "dw.open.e", "dw.open.v"]
    graphs = [caller.get("graph", anchor=name) for caller in (api, outsider) for name in anchors]
    ids["edges"] = sorted({edge["id"] for graph in graphs for edge in graph["edges"]})
    return ids


def questions(ids):
    """One set of parameters serves as query string and as body, for any route."""
    for anchor, column, direction in [
        ("dw.open.a", "x", "downstream"),
        ("dw.open.b", "y", "upstream"),
        ("dw.open.d", None, "upstream"),
        ("dw.open.v", None, "upstream"),
        (f"dw.{HINT}.t", None, "upstream"),
        (ids["datasets"][-1], "y", "upstream"),
    ]:
        named = dict.fromkeys(["anchor", "table_name", "dataset", "object"], anchor)
        columns = dict.fromkeys(["column", "column_name"], column) if column else {}
        yield (
            named
            | columns
            | {"direction": direction, "include_entity_lineage": "true"}
            | {"tag": "pii", "from": at(days=-1)}
        )
    yield from ({}, {"q": HINT}, {"q": "t"}, {"anchor": "dw.open.a", "format": "csv"})
    yield {"anchor": "dw.open.a", "to": "dw.open.b"}
    yield {"anchor": "dw.open.a", "column": "x", "to": "dw.open.b", "to_column": "y"}
    yield {"datasets": ids["datasets"], "description": "x"}
    yield {"files": {"a.sql": "DROP TABLE dw.open.a; CREATE VIEW dw.open.n AS SELECT * FROM t"}}
    yield from ({"sql": sql} for sql in CONSOLE)


@pytest.mark.slow
def test_no_route_shows_an_outsider_a_planted_name(api, new_user, planted):
    outsider = new_user("BROWSE dw.open", "BROWSE workspace:public")
    outsider.client.post(accounts.link_path(outsider.user))
    ids, leaks, answered = known_ids(api, outsider), [], set()
    for method, path in routes(get_resolver().url_patterns):
        if path == "/sign-out":
            continue
        kind = re.search(r"([\w-]+)/<", path)
        urls = [re.sub("<[^>]+>", id, path) for id in ids[kind[1]]] if kind else [path]
        for url, asked in product(urls, [{"description": "x"}] if kind else questions(ids)):
            if method == "GET":
                response = outsider.client.get(url, asked)
            else:
                response = outsider.client.generic(
                    method, url, json.dumps(asked), "application/json"
                )
            content = outsider.content_of(response)
            if PLANTED in content.lower():
                leaks.append((method, url, asked, content))
            if response.status_code == 200 and b"open" in content:
                answered.add(path.rpartition("/api/")[2])
    assert leaks == []
    assert answered >= {
        "v1/graph",
        "v1/graph/overview",
        "v1/edges/<id>",
        "v1/paths",
        "v1/query",
        "2.0/lineage-tracking/table-lineage",
    }
    assert PLANTED in api.request("GET", "graph?anchor=dw.open.b").content


def test_no_overview_shows_an_outsider_a_planted_name(api, new_user, planted):
    outsider = new_user("BROWSE dw.open", "BROWSE workspace:public")
    kinds = ("source", "catalog", "schema", "workspace", "import")
    subjects = [f"{kind}:{row['id']}" for kind in kinds for row in api.rows(f"{kind}s")]
    everything = ",".join(x["id"] for x in api.get("graph/overview")["groups"])
    queries = [{"of": of, "open": everything} for of in ["", "tag:pii", *subjects]]
    seen, whole = (
        b"".join(caller.request("GET", "graph/overview", query_params=x).content for x in queries)
        for caller in (outsider, api)
    )
    assert b"dw.open.b" in seen
    assert PLANTED not in seen.lower()
    assert PLANTED in whole
    assert PLANTED in api.request("GET", "source-labels").content


def test_lists_and_walks_hide_the_same_processes(new_user, planted):
    new_user("BROWSE dw.open", "BROWSE workspace:public")
    access = Access(User.objects.latest("pk"))
    everything = set(Process.objects.values_list("pk", flat=True))
    listed = set(access.processes().values_list("pk", flat=True))
    assert set() < access.visible_processes(everything) == listed < everything


@pytest.mark.parametrize(
    ("route", "kind"), [("processes", "process"), ("runs", "run"), ("workspaces", "workspace")]
)
def test_not_found_names_the_kind_alike_if_hidden_or_missing(api, new_user, planted, route, kind):
    outsider = new_user("BROWSE dw.open")
    hidden, missing = (
        outsider.get(f"{route}/{uid}", 404) for uid in (api.rows(route)[0]["id"], "0" * 20)
    )
    assert hidden == missing
    assert missing["detail"].startswith(f"No {kind} has this ID.")


def test_what_is_hidden_answers_as_what_does_not_exist(api, new_user, planted):
    outsider = new_user("BROWSE dw.open")
    for name, absent in [("dw.zsecret.t", "dw.zsecret.u"), (api.id_of("dw.zsecret.t"), "0" * 20)]:
        hidden, missing = (str(outsider.get("impact", 404, anchor=x)) for x in (name, absent))
        assert hidden.replace(name, absent) == missing
    assert outsider.get("search", q="zsecret")["count"] == 0
    assert [x["dataset_count"] for x in outsider.rows("catalogs")] == [len(outsider.listed())]
