"""A command does the same on this machine's database as on a server."""

import getpass
import json
import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing

import click
import pytest

from lineage_app.cli import LOCAL, main
from tests.support.dbt import manifest, model, source
from tests.support.events import at, dataset, event
from tests.support.links import TABLES, links_csv
from tests.support.pipelines import definition
from tests.support.server import Installation, Server

# `headwater`, except that it fails if it has loaded Django.
WITHOUT_DJANGO = f"""#!{sys.executable}
import sys
from lineage_app.cli import main

try:
    main(prog_name="headwater")
finally:
    assert "django" not in sys.modules, "Django was loaded."
"""
NEVER_ON_A_SERVER = {*LOCAL, "analyze", "explore", "scheduler", "serve", "worker"}
# IDs, tokens, addresses and times of recording differ between any two installations.
VARYING = re.compile(r"\b[0-9a-f]{20}\b|\bhw\w?_\S+|127\.0\.0\.1:\d+|\d{4}-\d\d-\d\dT[\d:.]+Z")

EVENTS = [
    event("one", "dw.s.a", [dataset("dw.s.b", "y", {"y": "dw.s.a.x"})]),
    event("two", "dw.s.b", "dw.t.c", time=at(days=1)),
    event("two", "dw.s.b", "dw.t.c", "FAIL", time=at(days=2)),
]
ORDERS = source("orders")
FILES = {
    "first.json": json.dumps(EVENTS),
    "mixed.jsonl": "\n".join(
        [json.dumps({"eventTime": at()}), '{"eventTime": }', json.dumps(event("e", "e.a", "e.b"))]
    ),
    "good.sql": "CREATE TABLE q.s.b AS SELECT x FROM q.s.a;\nSELEKT FROM;",
    "repo.sql": "CREATE TABLE r.s.b AS SELECT x FROM r.s.a",
    "v.view.lkml": "view: v { sql_table_name: l.s.a ;; dimension: x {} }",
    "drop.sql": "DROP TABLE dw.s.a",
    "log.jsonl": json.dumps(
        {"text": "CREATE TABLE log.s.b AS SELECT 'a\0b' AS y FROM log.s.a", "time": at()}
    ),
    "manifest.json": json.dumps(
        manifest(ORDERS, model("m", "select * from dw.raw.orders", ORDERS))
    ),
    "good.csv": links_csv(f"crm.leads.raw,crm.leads.clean,{TABLES}").decode(),
    "bad.csv": links_csv("k.s.c,k.s.d,core.Nonsense").decode(),
    "broken.zip": "PK\3\4 is how a zip starts",
    "good.yaml": definition(
        "id: in, type: reader, dataset: p.s.a", "id: out, type: writer, input: in, dataset: p.s.b"
    ),
    "bad.yaml": definition("id: out, type: writer, input: absent, dataset: p.s.c", name="bad"),
}
#: The command, its exit status, and some of what it prints. None relies on another.
CASES = [
    ("import events {}/mixed.jsonl", 1, "Recorded 1 event; 2 refused."),
    ("import sql {}/good.sql", 0, "good.sql:2: Gap: "),
    (f"import sql {{}}/good.sql --process {'p' * 1001}", 1, "length <= 1000"),
    ("import repo {}/repo.sql", 0, "2 tables, 1 edge, 1 column flow"),
    ("import lookml {}/v.view.lkml", 0, "1 column flow"),
    ("import tableau {}/repo.sql", 1, "holds no Tableau file"),
    ("import powerbi {}/repo.sql", 1, "holds no Power BI file"),
    ("import superset {}/repo.sql", 1, "holds no Superset file"),
    ("import query-log {}/log.jsonl", 0, "Recorded 1 query."),
    ("import dbt {}/manifest.json --namespace postgres://dbt:5432", 0, "Recorded 1 model"),
    ("import database sqlite:///{}/shop.db", 0, "Found 1 table, 1 view"),
    ("import links {}/good.csv --dry-run --name other", 0, "+ crm.leads.raw -> crm.leads.clean"),
    ("import links {}/good.csv {}/bad.csv", 1, "1 problem, so nothing was applied."),
    ("import links {}/broken.zip", 1, "Error: "),
    ("import pipeline {}/bad.yaml {}/good.yaml", 1, "Calculated 1 pipeline; 1 refused."),
    ("impact dw.s.a --format json", 0, '"name":"dw.t.c"'),
    ("impact dw.s.a --column x --format csv", 0, "dw.s.b,y,table,downstream,1"),
    ("impact dw.s.bb", 1, "Did you mean"),
    ("impact dw.\udcff", 1, "is not valid text."),
    (f"diff dw.s.b --from {at(60)} --to {at(days=3)}", 0, "dw.t.c"),
    ("export mermaid dw.s.b", 0, "flowchart"),
    ("export html dw.s.bb --output {}/lineage.html", 1, "Did you mean"),
    ("remove dw.t.c --dry-run", 0, "dw.s.b -> dw.t.c"),
    ("removals list --format json", 0, "[]"),
    ("removals undo absent", 1, "absent"),
    ("health", 0, "two failed at"),
    ("unused --columns-of dw.s.b", 0, "y  no dashboard is known to use it"),
    ("unused --format csv", 0, "dw.t.c,table,unread"),
    ("query 'SELECT 1.5 AS n, NULL AS nothing'", 0, "1.5  NULL"),
    ("query 'SELECT * FROM absent'", 1, "Line 1, column 15: "),
    ("preflight {}/drop.sql", 1, "dw.s.b"),
    ("tag add new dw.s.a --column x", 0, ""),
    ("tag remove absent dw.s.b --column y", 1, "absent"),
    ("tag stop absent dw.s.b --column y --reason hashed", 1, "absent"),
    ("tag resume absent dw.s.b --column y", 1, "absent"),
    ("tag list", 0, "pii  1 column"),
    ("tag list dw.s.b", 0, "dw.s.a.x > dw.s.b.y"),
    ("tag report pii --format json", 0, '"dw.s.b"'),
    ("compute add new", 0, "Capture is on for new"),
    ("compute list", 0, "main  on   default"),
    ("compute set main --conf spark.master=local", 0, "Capture is on for main"),
    ("compute settings main", 0, "transport.url"),
    ("compute token main --acts-as absent", 1, "absent"),
    ("compute remove absent", 1, "No compute is named 'absent'"),
    (f"compute kernel absent --python {sys.executable}", 1, "No compute is named 'absent'"),
    ("run --compute main -- sh -c 'echo ran; exit 3'", 3, "ran"),
]
#: The same, for a user who may browse dw.s and do nothing else.
RESTRICTED_CASES = [
    ("impact dw.s.a --format json", 0, '"hidden":1'),
    ("impact dw.t.c", 1, "dw.t.c"),
    ("import events {}/first.json", 1, "Recorded 0 events; 3 refused."),
    ("import links {}/good.csv", 1, "MODIFY"),
    ("import pipeline {}/good.yaml", 1, "Calculated 0 pipelines; 1 refused."),
    ("tag add mine dw.s.a --column x", 1, "MODIFY"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for name, text in {**FILES, "without-django": WITHOUT_DJANGO}.items():
        (folder / name).write_text(text)
    (folder / "without-django").chmod(0o700)
    with closing(sqlite3.connect(folder / "shop.db")) as connection:
        connection.executescript("CREATE TABLE t (a); CREATE VIEW v AS SELECT a FROM t")
    return folder


def prepare(installation, folder):
    installation.run("import", "events", folder / "first.json")
    installation.run("tag", "add", "pii", "dw.s.a", "--column", "x")
    installation.run("compute", "add", "main")
    installation.run("user", "add", "ana")
    installation.run("grant", "BROWSE", "dw.s", "ana")
    return installation


@pytest.fixture(scope="module")
def local(tmp_path_factory, folder):
    return prepare(Installation(tmp_path_factory.mktemp("local")), folder)


@pytest.fixture(scope="module")
def remote(tmp_path_factory, folder):
    """An installation for each user, that works on one server."""
    server = Server(tmp_path_factory.mktemp("server"))
    try:
        prepare(server, folder)
        tokens = {"admin": server.token, "ana": server.run("token", "ana").stdout.strip()}
        command = str(folder / "without-django")
        yield {
            user: Installation(tmp_path_factory.mktemp(user), command, URL=server.url, TOKEN=token)
            for user, token in tokens.items()
        }
    finally:
        server.stop()


def output(installation, arguments, status):
    done = installation.run(*arguments, status=status)
    return VARYING.sub("*", done.stdout), VARYING.sub("*", done.stderr)


@pytest.mark.parametrize(
    ("user", "command", "status", "expected"),
    [
        pytest.param(user, *case, id=f"{user}: {case[0][:50]}")
        for user, cases in (("admin", CASES), ("ana", RESTRICTED_CASES))
        for case in cases
    ],
)
def test_both_sides_print_and_exit_alike(local, remote, folder, user, command, status, expected):
    arguments = [word.replace("{}", str(folder)) for word in shlex.split(command)]
    here = output(local, arguments + ["--as", user] * (user != "admin"), status)
    assert expected in "".join(here)
    assert output(remote[user], arguments, status) == here


def test_every_command_that_works_on_a_server_has_a_case():
    def names(name):
        command = main.get_command(click.Context(main), name)
        is_group = isinstance(command, click.Group)
        return [f"{name} {x}" for x in command.commands] if is_group else [name]

    groups = set(main.list_commands(click.Context(main))) - NEVER_ON_A_SERVER
    commands = {command for group in groups for command in names(group)}
    assert {x for x in commands if not any(f"{y} ".startswith(f"{x} ") for y, *_ in CASES)} == set()


def test_analyze_loads_no_django_and_a_local_command_does(folder, tmp_path):
    installation = Installation(tmp_path, str(folder / "without-django"))
    assert "s.t" in installation.run("analyze", input="SELECT a FROM s.t").stdout
    assert "Django was loaded." in installation.run("compute", "list", status=1).stderr


def test_a_local_question_loads_no_sql_reader_and_no_views(local):
    script = (
        "import sys; from lineage_app.cli import main\n"
        "main(['impact', 'dw.s.a'], standalone_mode=False)\n"
        "print({'sqlglot', 'rest_framework.views'} & sys.modules.keys())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env=local.env, text=True)
    assert printed.splitlines()[-1] == "set()"


def test_a_local_import_is_not_held_to_the_limits_on_a_request(folder, tmp_path):
    limits = {"MAX_UPLOAD_BYTES": 20, "MAX_BATCH_BYTES": 20, "MAX_BATCH_EVENTS": 1}
    installation = Installation(tmp_path, **limits)
    assert installation.run("import", "events", folder / "first.json").stdout.startswith(
        "Recorded 3 events."
    )
    assert "of 1 file" in installation.run("import", "sql", folder / "good.sql").stdout


def test_local_sql_is_recorded_under_the_login_name(local):
    local.run("import", "sql", "-", input="CREATE TABLE who.s.b AS SELECT x FROM who.s.a")
    sql = (
        "SELECT created_by FROM system.access.table_lineage "
        "WHERE target_table_full_name = 'who.s.b'"
    )
    rows = json.loads(local.run("query", sql, "--format", "json").stdout)["rows"]
    assert rows == [[getpass.getuser()]]


def test_sources_and_volumes_are_kept_locally(tmp_path):
    installation = Installation(tmp_path)
    for host in ("db", "db.example"):
        sql = "CREATE TABLE dw.s.b AS SELECT x FROM dw.s.a"
        options = ("--namespace", f"postgres://{host}:5432", "--process", host)
        installation.run("import", "sql", "-", *options, input=sql)
    pair = installation.run("source", "duplicates").stdout.split()[:2]
    assert sorted(pair) == ["postgres://db.example:5432", "postgres://db:5432"]
    installation.run("source", "merge", *pair)
    assert installation.run("source", "duplicates").stdout == ""
    installation.run("volume", "add", "lake.raw.files", "s3://bucket/raw")
    assert installation.run("volume", "list").stdout == "lake.raw.files  s3://bucket/raw\n"
