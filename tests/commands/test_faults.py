"""Kills, crashes and full disks. `python -m benchmarks.faults` is the long form."""

import json
import resource
import sys
from random import Random

import pytest

from benchmarks import estate
from benchmarks.faults.audit import audit, lineage
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.storm import deliver, storm
from lineage_app.celery import app
from tests.support.events import event
from tests.support.server import wait_until
from tests.support.services import Redis

# `headwater`, except that recording the job `poison` ends the process, as a bug in C would.
FRAGILE = f"""#!{sys.executable}
import os, signal
from celery.signals import worker_init
from lineage_app.cli import main

@worker_init.connect
def plant(**_):
    from catalog.ingest import recorder
    record = recorder.record

    def record_or_die(observations):
        record(observations)
        if any(o.process.name.name == "poison" for o in observations):
            os.kill(os.getpid(), signal.SIGKILL)

    recorder.record = record_or_die

main()
"""
RAISE = """
    CREATE SEQUENCE refusals;
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM nextval('refusals');
        RAISE 'planted' USING ERRCODE = '{code}';
    END $$
"""
TRIGGER = "CREATE TRIGGER refuse BEFORE {} FOR EACH ROW WHEN ({}) EXECUTE FUNCTION refuse()"
MEND = "DROP FUNCTION refuse CASCADE; DROP SEQUENCE refusals"


@pytest.fixture(scope="module")
def stormed(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    command = home / "fragile"
    command.write_text(FRAGILE)
    command.chmod(0o700)
    with Cluster(home, embedded=False, worker_command=str(command)) as cluster:
        yield cluster, storm(cluster, tables=50, kills=4, seed=1)


@pytest.fixture
def cluster(stormed):
    return stormed[0]


def downstream(server, name):
    rows = server.get("impact", anchor=name, direction="downstream")["results"]
    return {row["name"] for row in rows if row["kind"] != "process"}


def test_four_racing_workers_lose_nothing_when_each_part_is_killed(stormed):
    _, outcome = stormed
    assert set(outcome.recovery_seconds) == {"worker", "server", "redis", "postgresql"}
    assert outcome.faults == []


def test_an_event_that_kills_its_worker_is_set_aside_and_holds_up_no_other(cluster):
    server = cluster.server
    deliver(server, "lineage/batch", [event(job, "well", job) for job in ("x", "poison", "y")])
    # Five leases that had to run out would take five minutes.
    wait_until(lambda: server.get("health")["pending"] == 0, "the inbox to empty", seconds=100)
    assert downstream(server, "well") == {"x", "y"}
    (failed,) = server.get("events", state="failed")["results"]
    assert failed["subject"] == "poison"
    assert failed["reason"] == "A worker stopped while recording it, 5 times."


@pytest.mark.parametrize("code", ["disk_full", "deadlock_detected"])
def test_a_worker_outlasts_postgresqls_errors_and_blames_no_event(cluster, code):
    server = cluster.server
    cluster.query(RAISE.format(code=code))
    cluster.query(TRIGGER.format("INSERT ON catalog_observation", "true"))
    # Nor can the worker write that its attempt does not count.
    cluster.query(TRIGGER.format("UPDATE ON catalog_inboxevent", "new.attempts < old.attempts"))
    deliver(server, "lineage", event(code, code, f"after_{code}"))
    wait_until(lambda: cluster.query("SELECT last_value FROM refusals")[0][0] > 1, "a refusal")
    cluster.query(MEND)
    server.settle()
    assert downstream(server, code) == {f"after_{code}"}


def test_postgresqls_full_disk_is_503(cluster):
    server, body = cluster.server, event("late", "cellar", "attic")
    cluster.query(RAISE.format(code="disk_full"))
    cluster.query(TRIGGER.format("INSERT ON catalog_inboxevent", "true"))
    response = server.request("POST", "lineage", json=body)
    cluster.query(MEND)
    assert (response.status, response.headers["Retry-After"]) == (503, "2")
    assert response.json() == {"detail": "The disk is full. Try again."}
    server.record([body])
    assert downstream(server, "cellar") == {"attic"}


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Needs Linux.")
def test_the_embedded_server_loses_nothing_to_kills_or_a_full_disk(tmp_path):
    warehouse = estate.build(50)
    events = [event for night in range(3) for event in estate.events(warehouse, night)]
    third_night = events[len(events) // 3 * 2 :]
    with Cluster(tmp_path, embedded=True) as cluster:
        server = cluster.server
        outcome = storm(cluster, tables=50, kills=2, seed=1)
        assert (set(outcome.recovery_seconds), outcome.faults) == ({"server", "recorder"}, [])

        for each in third_night[:20]:
            deliver(server, "lineage", each)
        # From here on, no file of the server takes another byte.
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
        large = event("large", "a", "b", big={"x": Random(1).randbytes(2_000_000).hex()})
        for refused in (third_night[20], large):
            response = server.request("POST", "lineage", body=json.dumps(refused))
            assert (response.status, response.headers["Retry-After"]) == (503, "2")
        assert server.get("graph", anchor=estate.table_name(49))["edges"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)

        deliver(server, "lineage/batch", third_night[20:])
        server.settle()
        assert audit(cluster, warehouse, events) == []
        held = lineage(cluster)
        assert held["edges"].total() == sum(map(len, warehouse.inputs.values()))
        assert held["column flows"].total() == sum(map(len, warehouse.sources.values()))

        warehouse.inputs[49].append(48)
        warehouse.sources[49, 0].append((48, 0))
        faults = " ".join(audit(cluster, warehouse, events[1:]))
        assert "1 recorded events are too many" in faults
        assert "1 edges are missing" in faults
        assert "1 column flows are missing" in faults


def test_a_wake_up_in_hand_is_not_put_back_when_its_channel_closes():
    """Celery closes it once Redis is lost, and an error at that moment ends the worker."""
    with Redis() as redis, app.connection(redis.url) as broker:
        with broker.channel() as channel:
            queue = broker.SimpleQueue("wake-ups", channel=channel)
            queue.put("wake up")
            assert queue.get_nowait().payload == "wake up"
        assert broker.default_channel.queue_declare("wake-ups").message_count == 0
