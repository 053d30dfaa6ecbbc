"""`headwater query`, on the embedded database and on a server."""

import json

import pytest

from tests.support.events import event
from tests.support.server import Installation, Server

UPSTREAM = """SELECT distance, source_object_name AS name, source_column_name
FROM GET_LINEAGE('dw.s.c', 'TABLE', 'UPSTREAM')"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("home"), MAX_QUERY_ROWS=2)
    started.record([event("one", "dw.s.=a", "dw.s.b"), event("two", "dw.s.b", "dw.s.c")])
    yield started
    started.stop()


@pytest.fixture(params=["local", "remote"])
def headwater(request, server, tmp_path):
    if request.param == "local":
        return server
    return Installation(tmp_path, URL=server.url, TOKEN=server.token)


def test_formats(headwater):
    assert headwater.run("query", UPSTREAM).stdout.splitlines() == [
        "distance  name  source_column_name",
        "1         b     NULL",
        "2         =a    NULL",
    ]
    result = json.loads(headwater.run("query", "-", "--format", "json", input=UPSTREAM).stdout)
    assert result["columns"] == ["distance", "name", "source_column_name"]
    assert result["rows"] == [[1, "b", None], [2, "=a", None]]
    cut = headwater.run("query", f"{UPSTREAM}, range(2) ORDER BY 1 DESC", "--format", "csv")
    assert cut.stdout.splitlines()[1:] == ["2,'=a,"] * 2
    assert "HEADWATER_MAX_QUERY_ROWS = 2" in cut.stderr


def test_an_error_has_its_place(headwater):
    failed = headwater.run("query", "SELECT 1,\n  nope", status=1)
    assert failed.stdout == ""
    assert "Line 2, column 3: " in failed.stderr


def test_as_a_user(server):
    server.run("user", "add", "ana")
    done = server.run("query", UPSTREAM, "--as", "ana", "--format", "json")
    assert json.loads(done.stdout)["rows"] == []
