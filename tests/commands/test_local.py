"""Commands on the embedded database."""

import gzip
import json

import pytest

from tests.support.events import at, dataset, event
from tests.support.server import Installation

EVENTS = [
    event("one", "dw.s.a", [dataset("dw.s.b", flows={"y": "dw.s.a.x"})]),
    event("two", "dw.s.b", "dw.t.c", time=at(days=1)),
]


@pytest.fixture(scope="module")
def headwater(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("home"))
    (installation.home / "events.json.gz").write_bytes(gzip.compress(json.dumps(EVENTS).encode()))
    assert installation.run("import", "events", "events.json.gz").stdout == "Recorded 2 events.\n"
    return installation


def test_impact_as_text(headwater):
    lines = headwater.run("impact", "dw.s.b", "--as-of", at(60)).stdout.splitlines()
    assert [line.split() for line in lines[1:]] == [
        ["upstream", "1", "table", "dw.s.a"],
        ["upstream", "1", "process", "one"],
    ]


def test_impact_of_a_column_as_csv_with_gaps_apart(headwater):
    done = headwater.run("impact", "dw.s.a", "--column", "x", "--format", "csv")
    assert done.stdout.splitlines()[1].startswith("dw.s.b,y,table,downstream,1,")
    assert "dw.s.b feeds dw.t.c, through unknown columns" in done.stderr


def test_exit_statuses(headwater):
    assert "Did you mean" in headwater.run("impact", "dw.s.bb", status=1).stderr
    assert "--as-of" in headwater.run("impact", "dw.s.b", "--as-of", "soon", status=2).stderr
    assert "No such file" in headwater.run("import", "events", "absent.json", status=1).stderr


def test_a_command_that_cannot_work_on_the_server_says_so(headwater):
    client = Installation(headwater.home, URL="http://127.0.0.1:1", TOKEN="unused")
    done = client.run("token", "admin")
    assert "`headwater token` ignores HEADWATER_URL" in done.stderr
    assert len(done.stdout.split()) == 1
    assert client.run("analyze", input="SELECT a FROM t").stderr == ""
    assert headwater.run("token", "admin").stderr == ""


def test_bad_events_are_listed_by_line_and_good_ones_kept(headwater):
    lines = [json.dumps(event("three", "p", "q")), "", json.dumps({"eventTime": at()})]
    done = headwater.run("import", "events", "-", input="\n".join(lines), status=1)
    assert (done.stdout, done.stderr[:4]) == ("Recorded 1 event; 1 refused.\n", "-:3:")
    assert "q" in headwater.run("impact", "p").stdout.split()


def test_users_grants_and_acting_as_one(headwater):
    assert "/sign-in/" in headwater.run("user", "add", "ana").stdout
    headwater.run("grant", "browse", "dw.s", "ana")
    answer = json.loads(headwater.run("impact", "dw.s.a", "--format", "json", "--as", "ana").stdout)
    assert ([row["name"] for row in answer["results"]], answer["hidden"]) == (["dw.s.b"], 1)
    headwater.run("grant", "MODIFY", "dw", "ana", "--as", "ana", status=1)
    headwater.run("revoke", "BROWSE", "dw.s", "ana")
    headwater.run("impact", "dw.s.a", "--as", "ana", status=1)


def test_groups_services_and_tokens(headwater):
    assert headwater.run("user", "add", "spark", "--service").stdout == ""
    headwater.run("group", "add", "jobs", "spark")
    headwater.run("grant", "SUPER", "*", "jobs")
    assert "dw.t.c" in headwater.run("impact", "dw.s.a", "--as", "spark").stdout
    headwater.run("token", "spark", "--label", "prod", "--scope", "ingest")
    id, _, scope, label = headwater.run("token", "spark", "--list").stdout.split()
    assert (scope, label) == ("ingest", "prod")
    headwater.run("token", "spark", "--revoke", id)
    headwater.run("token", "spark", "--revoke", id, status=1)
    headwater.run("group", "remove", "jobs", "spark")
    headwater.run("impact", "dw.s.a", "--as", "spark", status=1)
