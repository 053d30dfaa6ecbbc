"""Real servers, called as real producers call them."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as lineage
from openlineage.client.transport.http import HttpConfig, HttpTransport
from redis import Redis as RedisClient

from catalog.tasks import MAX_WAKE_UPS
from tests.support.events import WAREHOUSE, at, event, run_id
from tests.support.links import TABLES, links_csv
from tests.support.server import Installation, Server, stop, wait_until
from tests.support.services import Postgres, Redis


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("home"), DATABASE_WAIT_SECONDS=1)
    yield running
    running.stop()


def upstream(server, name, **query):
    server.settle()
    rows = server.get("impact", anchor=name, direction="upstream", **query)["results"]
    return [(row["name"], row["column"]) for row in rows if row["kind"] != "process"]


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_the_python_client(server, compression):
    auth = {"type": "api_key", "apiKey": server.token}
    config = HttpConfig.from_dict({"url": server.url, "auth": auth, "compression": compression})
    source = lineage.InputField(WAREHOUSE, "dw.s.orders", "amount")
    facet = lineage.ColumnLineageDatasetFacet({"total": lineage.Fields([source])})
    target = f"dw.s.daily_{compression}".lower()
    OpenLineageClient(transport=HttpTransport(config)).emit(
        RunEvent(
            eventType=RunState.COMPLETE,
            eventTime=at(),
            run=Run(run_id(target)),
            job=Job("etl", target),
            inputs=[InputDataset(WAREHOUSE, "dw.s.orders")],
            outputs=[OutputDataset(WAREHOUSE, target, facets={"columnLineage": facet})],
        )
    )
    assert upstream(server, target, column="total") == [("dw.s.orders", "amount")]


def test_chunked_gzip_larger_than_djangos_own_limit(server):
    data = gzip.compress(json.dumps(event("spark", "a", "b", big={"x": "x" * 4 * 10**6})).encode())
    chunks = (data[start : start + 500] for start in range(0, len(data), 500))
    response = server.request("POST", "lineage", {"Content-Encoding": "gzip"}, body=chunks)
    assert response.status == 200
    assert upstream(server, "b") == [("a", None)]


def test_a_busy_database_takes_an_event_and_is_503_for_a_sender_who_waits(server):
    body = json.dumps(event("late", "c", "d"))
    server.settle()
    with closing(sqlite3.connect(server.home / "headwater.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert server.request("POST", "lineage", body=body).status == 200
        response = server.request("POST", "lineage/batch?wait=true", body=f"[{body}]")
        assert (response.status, response.headers["Retry-After"]) == (503, "2")
        assert server.get("health") == {"status": "ok", "pending": 1, "failed": 0}
    assert upstream(server, "d") == [("c", None)]


def test_a_body_past_every_limit_is_not_stored(new_server):
    server = new_server(MAX_UPLOAD_BYTES=3000, MAX_BATCH_BYTES=2000, MAX_EVENT_BYTES=1000)
    response = server.request("POST", "lineage", body=iter([b" " * 1000] * 5))
    assert response.status == 413
    assert "HEADWATER_MAX_UPLOAD_BYTES = 3000" in response.json()["detail"]


def test_a_port_in_use_is_a_plain_error(server):
    port = server.url.rpartition(":")[2]
    assert "Cannot listen on" in server.run("serve", "--port", port, status=1).stderr


def test_commands_work_on_a_server(server, tmp_path):
    laptop = Installation(tmp_path, URL=server.url, TOKEN=server.token)
    lines = [json.dumps(event("remote", "e", "f")), '{"eventTime": oops}', "{}"]
    (tmp_path / "events.jsonl").write_text("\n".join(lines))
    done = laptop.run("import", "events", "events.jsonl", status=1)
    refusals = [line for line in done.stderr.splitlines() if not line.startswith(" ")]
    assert [line.split(": ")[0] for line in refusals] == ["events.jsonl:2", "events.jsonl:3"]
    answer = json.loads(laptop.run("impact", "f", "--format", "json").stdout)
    assert [row["name"] for row in answer["results"]] == ["e", "remote"]
    assert "Nothing is named" in laptop.run("impact", "nowhere", status=1).stderr
    assert not (tmp_path / "headwater.sqlite3").exists()


def test_wake_ups_do_not_pile_up_while_no_worker_runs(tmp_path):
    def looks_at_the_queue():
        assert server.request("POST", "lineage", json=event("j", "a", "b")).status == 200
        return client.info("commandstats").get("cmdstat_exec", {}).get("calls", 0)

    with Redis() as redis, RedisClient.from_url(redis.url) as client:
        server = Server(tmp_path, BROKER_URL=redis.url)
        try:
            wait_until(lambda: looks_at_the_queue() > 2 * MAX_WAKE_UPS, "many wake-ups")
        finally:
            server.stop()
        assert client.llen("celery") == MAX_WAKE_UPS


def test_postgresql_with_a_worker_loses_nothing_to_outages(tmp_path):
    def send(name):
        return server.request("POST", "lineage", body=json.dumps(event(name, "a", name)))

    with Postgres() as postgres, Redis() as redis:
        server = Server(tmp_path, DATABASE_URL=postgres.new_database(), BROKER_URL=redis.url)
        worker = None
        try:
            assert send("first").status == 200
            assert server.get("health")["pending"] == 1
            worker = server.start("worker")
            assert upstream(server, "first") == [("a", None)]

            for name, selected in [("deep", "(" * 5000 + "x" + ")" * 5000), ("read", "x")]:
                sql = {"query": f"SELECT {selected} AS y FROM a"}
                server.request("POST", "lineage", json=event(name, "a", name, sql=sql))
            assert upstream(server, "read", column="y") == [("a", "x")]
            assert [gap["kind"] for gap in server.get("impact", anchor="deep")["gaps"]] == ["limit"]

            upload = server.request("POST", "links/uploads", body=links_csv(f"a,read,{TABLES}"))
            task = server.request("POST", f"links/uploads/{upload.json()['id']}/apply").json()
            done = wait_until(lambda: server.get(f"background-tasks/{task['id']}")["result"], "it")
            assert done["file"]["link_count"] == 1

            redis.stop()
            assert send("second").status == 200
            redis.start()
            assert upstream(server, "second") == [("a", None)]

            postgres.stop()
            response = send("third")
            assert (response.status, response.headers["Retry-After"]) == (503, "2")
            postgres.start()
            wait_until(lambda: send("third").status == 200, "the server to reconnect")
            assert upstream(server, "third") == [("a", None)]
        finally:
            if worker:
                stop(worker)
            server.stop()
