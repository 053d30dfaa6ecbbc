"""A server records a backlog in a process of its own, which it can lose, and which ends with it."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support.events import event
from tests.support.server import Server, wait_until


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
        # It is long enough to be sent in several pieces.
        sheet = server.request("GET", "impact", fields={"anchor": "dw.s.hub", "format": "csv"})
        assert sheet.data.count(b",table,downstream,") == len(events)
        server.process.kill()
        wait_until(lambda: not living("-p", str(second)), "the recording process to end")
    finally:
        server.stop()
