"""A server records events in a process of its own, which it can lose, and which ends with it."""

import json
import os
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.events import event
from tests.support.server import Server, wait_until

# Every process that starts with this in its path dies when it records the job `poison`.
CRASH = """
import os, django

def setup(setup=django.setup, **options):
    setup(**options)
    from catalog.ingest import recorder

    def record(observations, record=recorder.record, **options):
        if any(x.process.name.name == "poison" for x in observations):
            os._exit(1)
        record(observations, **options)

    recorder.record = record

django.setup = setup
"""


def living(*selection):
    listed = subprocess.run(["ps", "-o", "pid=,stat=", *selection], capture_output=True, text=True)
    return [
        int(pid) for pid, state in map(str.split, listed.stdout.splitlines()) if state[0] != "Z"
    ]


def test_a_backlog_is_recorded_whatever_becomes_of_its_process(tmp_path):
    events = [event(f"job{n}", "dw.s.hub", f"dw.s.t{n}") for n in range(2200)]
    server = Server(tmp_path)

    def send(path, body):
        assert server.request("POST", path, body=json.dumps(body)).status == 200

    def recorders():
        return wait_until(lambda: living("--ppid", str(server.process.pid)), "a recording process")

    try:
        send("lineage/batch", events[:2100])
        (first,) = recorders()
        os.kill(first, signal.SIGKILL)
        with ThreadPoolExecutor(8) as clients:
            list(clients.map(lambda one: send("lineage", one), events[2100:]))
        server.settle()
        (second,) = recorders()
        indexed = "SELECT count(*) FROM catalog_searchmark WHERE last > 1700"
        with closing(sqlite3.connect(tmp_path / "headwater.sqlite3")) as database:
            wait_until(lambda: database.execute(indexed).fetchone() == (2,), "the search index")
        assert server.get("search", q="t2199")["results"][0]["name"] == "dw.s.t2199"
        # It is long enough to be sent in several pieces.
        sheet = server.request("GET", "impact", fields={"anchor": "dw.s.hub", "format": "csv"})
        assert sheet.data.count(b",table,downstream,") == len(events)
        server.process.kill()
        wait_until(lambda: not living("-p", str(second)), "the recording process to end")
    finally:
        server.stop()


@pytest.mark.slow
def test_an_event_that_crashes_the_recorder_fails_alone(new_server, tmp_path, monkeypatch):
    """A batch that was waited for then goes through the inbox, as every other event does."""
    (tmp_path / "sitecustomize.py").write_text(CRASH)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    server = new_server()
    events = [event(job, "a", job) for job in ("before", "poison", "after")]
    answer = server.request("POST", "lineage/batch?wait=true", body=json.dumps(events)).json()
    reason = "A worker stopped while recording it, 5 times."
    assert answer["failed_events"] == [{"index": 1, "reason": reason, "retriable": False}]
    rows = server.get("impact", anchor="a")["results"]
    assert {row["name"] for row in rows} == {"before", "after"}
    assert server.get("health") == {"status": "ok", "pending": 0, "failed": 1}
