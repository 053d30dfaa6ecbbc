"""A real server, with its memory capped, meets input that is too large or made up."""

import gzip
import resource

import pytest
from schemathesis import GenerationMode

from benchmarks.faults import limits
from benchmarks.faults.fuzz import fuzz
from tests.support.server import Server

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Needs Linux.")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("home"), "--demo")
    limits.cap_memory(running)
    yield running
    running.stop()


@pytest.mark.parametrize("name", limits.TRIALS)
def test_a_limit_is_named_before_the_memory_runs_out(server, name):
    fault, _ = limits.attempt(server, limits.TRIALS[name])
    assert fault is None


def test_a_gzipped_file_of_sql_is_unpacked_no_further_than_the_limit(server):
    (server.home / "bomb.sql.gz").write_bytes(gzip.compress(b" " * 2**20) * 10_000)
    done = server.run("import", "sql", "bomb.sql.gz", status=1)
    assert "bomb.sql.gz, unpacked, is over the limit HEADWATER_MAX_UPLOAD_BYTES" in done.stderr


def test_no_route_fails_on_what_schemathesis_makes_up(server):
    calls = list(fuzz(server, examples=2, seed=1, modes=(GenerationMode.POSITIVE,)))
    assert [(route, case) for route, status, case in calls if status >= 500] == []
    routes = {route for route, _, _ in calls}
    assert len({route for route, status, _ in calls if status < 300}) > len(routes) / 2
