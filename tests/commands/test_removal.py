"""`headwater remove` and `removals`: locally, and on a server with PostgreSQL and Celery."""

import json
import os
import pty
import subprocess

from tests.support.events import WAREHOUSE, at, event
from tests.support.server import Installation, Server, stop
from tests.support.services import Postgres, Redis

PREVIEW = f"""\
Would remove table dialy in {WAREHOUSE}.
Goes with it:
  process typo in etl
Lineage that goes:
  orders -> dialy, by typo
"""


def test_locally_it_shows_what_goes_and_asks_for_consent(tmp_path):
    here = Installation(tmp_path)
    events = [event("load", "raw", "orders"), event("typo", "orders", "dialy")]
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, events)))
    here.run("import", "events", "events.jsonl")
    assert "--yes" in here.run("remove", "dialy", status=2, input="y\n").stderr
    assert here.run("remove", "dialy", "--dry-run").stdout == PREVIEW
    assert "Data flows through orders" in here.run("remove", "orders", "--yes", status=1).stderr
    done = here.run("remove", "dialy", "--yes", "--reason", "A typo")
    assert done.stdout == PREVIEW.replace("Would remove", "Removed")
    listed = here.run("removals", "list").stdout
    assert listed.endswith(f"removed  table dialy in {WAREHOUSE}  A typo\n")
    undo = done.stderr.strip().removeprefix("To undo: headwater ").split()
    assert here.run(*undo).stdout == f"Restored table dialy in {WAREHOUSE}.\n"
    assert "No removal in force" in here.run("removals", "undo", "dialy", status=1).stderr


def test_in_a_terminal_it_asks_and_removes_only_on_yes(tmp_path):
    here = Installation(tmp_path)
    (tmp_path / "events.jsonl").write_text(json.dumps(event("typo", "orders", "dialy")))
    here.run("import", "events", "events.jsonl")
    for typed, status in ((b"\n", 1), (b"y\n", 0)):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed)
        command = [here.command, "remove", "dialy"]
        done = subprocess.run(
            command, env=here.env, stdin=terminal, capture_output=True, text=True, timeout=120
        )
        os.close(keyboard), os.close(terminal)
        assert (done.returncode, "Remove it? [y/N]" in done.stderr) == (status, True)
        assert done.stdout.startswith("Would remove table dialy")
        assert here.run("removals", "list").stdout.count("dialy") == 1 - status


def test_on_a_server_it_holds_against_a_workers_late_events_but_not_new_ones(tmp_path):
    with Postgres() as postgres, Redis() as redis:
        settings = {"DATABASE_URL": postgres.new_database(), "BROKER_URL": redis.url}
        server = Server(tmp_path / "server", **settings)
        worker = server.start("worker", "--concurrency", "1")
        try:
            remote = Installation(tmp_path / "laptop", URL=server.url, TOKEN=server.token)

            def listed_after(*events):
                server.request("POST", "lineage/batch", body=json.dumps(events))
                server.settle()
                return [row["name"] for row in server.get("datasets")["results"]]

            listed_after(event("load", "raw", "orders"), event("typo", "orders", "dialy"))
            done = remote.run("remove", "process:typo", "--yes", "--format", "json")
            assert [x["name"] for x in json.loads(done.stdout)["also_removed"]] == ["dialy"]
            assert listed_after(event("typo", "orders", "late", time=at(5))) == ["orders", "raw"]
            remote.run("removals", "undo", "process:typo")
            assert listed_after() == ["dialy", "late", "orders", "raw"]

            remote.run("remove", "dialy", "--yes")
            assert "dialy" in listed_after(event("real", "dialy", "top", time=at(days=99_999)))
            states = [x["state"] for x in server.get("removals")["results"]]
            assert states == ["lapsed", "undone"]
        finally:
            stop(worker)
            worker.stdout.close()
            server.stop()
