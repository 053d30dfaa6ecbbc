"""Kills imports and the reading of stored SQL midway, and compares with an undisturbed run."""

import json
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random

import psutil

from benchmarks.faults.audit import Lineage, differences, lineage
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.work import Import, imports
from tests.support import long_logs
from tests.support.server import Installation, wait_until
from tests.support.services import kill

#: With more, a server rightly gives up the background task that they all met.
KILLS_IN_A_ROW = 2
MAX_SECONDS = 600
PENDING_SQL = "SELECT count(*) FROM catalog_script WHERE pending > 0"


@dataclass
class Outcome:
    #: By the work, and by what was killed during it.
    kills: Counter[tuple[str, str]] = field(default_factory=Counter)
    #: Kills just before which a transaction was writing.
    while_writing: int = 0
    comparisons: int = 0
    faults: list[str] = field(default_factory=list)


class Trial:
    """All the work once, in a new installation, with at most so many kills."""

    def __init__(self, cluster: Cluster, kills: int, rng: Random, outcome: Outcome) -> None:
        self._cluster, self._left, self._rng, self._outcome = cluster, kills, rng, outcome
        self._server = server = cluster.server
        self._client = Installation(server.home, URL=server.url, TOKEN=server.token)

    def steps(self, files: int) -> Iterator[tuple[str, Lineage]]:
        """What the installation holds after each piece of work."""
        for work in imports(self._server.home, files):
            if self._rng.random() < 0.6:
                self._import_locally(work)
            else:
                self._import_through_server(work)
            yield " ".join([work.kind, *work.arguments]), self._settled()
        self._read_again()
        yield "the second reading", self._settled()

    def _settled(self) -> Lineage:
        wait_until(lambda: not self._server.get("health")["pending"], "pending SQL", MAX_SECONDS)
        return lineage(self._cluster)

    def _turns(self) -> range:
        return range(min(self._left, KILLS_IN_A_ROW))

    def _count(self, work: str, victim: str, *, is_writing: bool) -> None:
        self._left -= 1
        self._outcome.kills[work, victim] += 1
        self._outcome.while_writing += is_writing

    def _await_moment(self, is_over: Callable[[], bool]) -> bool:
        """A seeded time after a write begins. Returns whether one is going on then."""
        wait_until(lambda: is_over() or self._cluster.is_writing(), "a write", MAX_SECONDS)
        # A busy machine slows the work, and so must stretch the wait.
        busy = max(1, psutil.getloadavg()[0] / (psutil.cpu_count() or 1))
        time.sleep(self._rng.random() ** 2 * busy * 0.6)
        deadline = time.monotonic() + (busy if self._rng.random() < 0.5 else 0)
        while not (is_writing := self._cluster.is_writing()) and time.monotonic() < deadline:
            time.sleep(0.01)
        return is_writing

    def _import_locally(self, work: Import) -> None:
        for _ in self._turns():
            command = self._server.start("import", work.kind, *work.arguments)
            if not self._interrupt(command, work, "command"):
                assert command.returncode == 0, (self._server.home / "import.log").read_text()
                return
        self._server.run("import", work.kind, *work.arguments)

    def _import_through_server(self, work: Import) -> None:
        """The command is run again only if it says that it failed."""
        has_task = work.kind == "links"
        parts = ["server"] if self._cluster.embedded else ["server", "postgresql"]
        parts += ["worker"] if has_task and not self._cluster.embedded else []
        for _ in self._turns():
            command = self._client.start("import", work.kind, *work.arguments)
            self._interrupt(command, work, self._rng.choice(parts))
            if command.returncode == 0:
                return
        self._client.run("import", work.kind, *work.arguments)

    def _interrupt(self, command: "subprocess.Popen[str]", work: Import, victim: str) -> bool:
        """Returns once the command has ended. False if it did so before its moment came."""
        is_writing = self._await_moment(lambda: command.poll() is not None)
        if is_running := command.poll() is None:
            if victim == "command":
                kill(command)
            else:
                self._cluster.kill_and_start(victim)
        command.communicate(timeout=MAX_SECONDS)
        if was_met := is_running and (victim != "command" or command.returncode < 0):
            self._count(f"import {work.kind}", victim, is_writing=is_writing)
        return was_met

    def _read_again(self) -> None:
        """Schemas arrive for the log's tables, so the server reads its rows again."""
        cluster = self._cluster
        body = json.dumps(long_logs.schemas())
        assert self._server.request("POST", "lineage/batch", body=body).status == 200
        wait_until(lambda: not cluster.count("state = 'pending'"), "the schemas", MAX_SECONDS)

        def is_over() -> bool:
            return not cluster.query(PENDING_SQL)[0][0]

        for _ in range(min(self._left, 2 * KILLS_IN_A_ROW)):
            is_writing = self._await_moment(is_over)
            if is_over():
                return
            victim = self._rng.choice([part for part in cluster.parts if part != "redis"])
            cluster.kill_and_start(victim)
            self._count("reading SQL again", victim, is_writing=is_writing)


def interrupt_imports(home: Path, *, embedded: bool, files: int, kills: int, seed: int) -> Outcome:
    """The first trial meets no kill, and the others must hold what it does after each step."""
    rng, outcome, expected = Random(seed), Outcome(), list[Lineage]()
    for number in count():
        before = outcome.kills.total()
        # Every trial has the same folder, as the paths of files name their processes.
        with Cluster(home / "trial", embedded=embedded) as cluster:
            trial = Trial(cluster, kills - before if number else 0, rng, outcome)
            for at, (step, found) in enumerate(trial.steps(files)):
                if not number:
                    assert found not in expected, f"Nothing changed with {step}."
                    expected.append(found)
                    continue
                outcome.comparisons += 1
                for what, rows in expected[at].items():
                    faults = differences(what, rows.elements(), found[what].elements())
                    outcome.faults += [f"Trial {number}, after {step}: {x}" for x in faults]
        (home / "trial").rename(home / f"trial-{number}")
        if number and outcome.kills.total() == before:
            outcome.faults.append("All the work ended before any kill. Give more files.")
        if outcome.faults or outcome.kills.total() >= kills:
            break
    return outcome
