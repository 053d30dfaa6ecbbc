"""An installation whose parts can each be killed, and started again."""

import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg

from tests.support.server import HEADWATER, Installation, Server, stop, wait_until
from tests.support.services import Postgres, Redis, free_port, kill

WORKERS = 4
PARTS, EMBEDDED_PARTS = ["worker", "server", "redis", "postgresql"], ["server", "recorder"]
RECORDER = "lineage_app.backlog"


class Cluster:
    """The embedded server on SQLite, or a server with PostgreSQL, Redis and four workers."""

    def __init__(self, home: Path, *, embedded: bool, worker_command: str = HEADWATER) -> None:
        self._home, self._worker_command = home, worker_command
        self.embedded = embedded
        self.parts = EMBEDDED_PARTS if embedded else PARTS

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._settings, self._port = {}, str(free_port())
            if not self.embedded:
                self.postgres = stack.enter_context(Postgres())
                self.redis = stack.enter_context(Redis())
                self._settings["DATABASE_URL"] = self.postgres.new_database()
                self._settings["BROKER_URL"] = self.redis.url
                self._connect()
                stack.callback(lambda: self._connection.close())
            self.server = Server(self._home, "--port", self._port, **self._settings)
            stack.callback(self.server.stop)
            if not self.embedded:
                self._start_worker()
                stack.callback(self._stop_worker)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start_worker(self) -> None:
        machine = Installation(self._home, self._worker_command, **self._settings)
        self._worker = machine.start("worker", "--concurrency", str(WORKERS))

    def _stop_worker(self) -> None:
        stop(self._worker)
        self._worker.stdout.close()

    def kill_and_start(self, part: str) -> None:
        """Redis keeps nothing on disk, so it comes back empty."""
        if part == "worker":
            kill(self._worker)
            self._worker.stdout.close()
            self._start_worker()
        elif part == "server":
            kill(self.server.process)
            self.server.process.stdout.close()
            self.server.process = self.server.start("serve", "--port", self._port)
            assert self.server.process.stdout.readline().startswith(self.server.url)
        elif part == "recorder":
            for recorder in wait_until(self._recorders, "a recording process"):
                with suppress(psutil.NoSuchProcess):
                    recorder.kill()
            # The server outlives it, and starts the next one.
            assert self.server.get("health")["status"] == "ok"
        else:
            service = self.redis if part == "redis" else self.postgres
            kill(service.process)
            service.start()
            if part == "postgresql":
                self._connection.close()
                self._connect()

    def _recorders(self) -> list[psutil.Process]:
        found = []
        for child in psutil.Process(self.server.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if RECORDER in child.cmdline() else []
        return found

    def is_writing(self) -> bool:
        """Whether any transaction has begun to write."""
        if not self.embedded:
            writers = "backend_xid IS NOT NULL AND backend_type = 'client backend'"
            return bool(self.query(f"SELECT 1 FROM pg_stat_activity WHERE {writers}"))
        with closing(sqlite3.connect(self._home / "headwater.sqlite3", timeout=0)) as file:
            try:
                file.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return True
        return False

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        if self.embedded:
            with closing(sqlite3.connect(self._home / "headwater.sqlite3", timeout=60)) as file:
                return file.execute(sql).fetchall()
        cursor = self._connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def _connect(self) -> None:
        """One connection is kept, as polling with new ones would slow what it watches."""
        self._connection = psycopg.connect(self._settings["DATABASE_URL"], autocommit=True)

    def count(self, condition: str) -> int:
        """Of the events in the inbox."""
        return int(self.query(f"SELECT count(*) FROM catalog_inboxevent WHERE {condition}")[0][0])
