"""The parent's side: starts children, lends them out, and kills those that are late or idle.

It uses `subprocess`, because a Celery worker is a daemon, which `multiprocessing` allows no child.
"""

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf

from catalog.runtime.children import loop
from catalog.runtime.children.channel import Channel

MAX_START_SECONDS = 60
MAX_IDLE = 4
# A sandboxed child gets no other variable, such as the database's URL or the secret key.
SANDBOX_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")


class StoppedError(ChildProcessError):
    """The child ended before it answered."""


class LateError(StoppedError):
    """The child was killed, as its time ran out."""


class NotStartedError(RuntimeError):
    """The child ended before it was given any work."""


class BusyError(Exception):
    """No child came free in time."""


class Child:
    """For one thread at a time. A thread of its own kills it at its deadline, which also ends a
    blocked `send` or `receive`: Windows cannot wait on a pipe with a timeout."""

    def __init__(self, name: str, module: str, *, is_sandboxed: bool) -> None:
        variables = {
            k: v for k, v in os.environ.items() if not is_sandboxed or k in SANDBOX_VARIABLES
        }
        self._name = name
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", loop.__name__, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        assert self._process.stdin
        assert self._process.stdout
        self._pipes = self._process.stdout, self._process.stdin
        self._channel = Channel(*self._pipes)
        self._deadline = self._next_check = time.monotonic() + MAX_START_SECONDS
        self._deadline_changed = threading.Condition()
        self._is_late = False
        try:
            threading.Thread(target=self._kill_at_deadline, name=name, daemon=True).start()
            self.receive()
        except BaseException as error:
            self.close()
            if isinstance(error, StoppedError):
                raise NotStartedError(f"{name}'s process did not start.") from None
            raise
        self.allow(inf)

    @property
    def is_alive(self) -> bool:
        return not self._is_late and self._process.poll() is None

    def allow(self, seconds: float) -> float:
        """Sets the deadline to this long from now. Returns what was left until the last one."""
        with self._deadline_changed:
            now = time.monotonic()
            left, self._deadline = self._deadline - now, now + seconds
            if self._deadline < self._next_check:
                self._deadline_changed.notify()
        return left

    def send(self, message: bytes) -> None:
        try:
            self._channel.send(message)
        except EOFError:
            raise self._stopped() from None

    def receive(self) -> bytes:
        try:
            return self._channel.receive()
        except EOFError:
            raise self._stopped() from None

    def check_time(self) -> None:
        """For the parent's own share of the work, which killing the child does not end."""
        if self._is_late:
            raise self._stopped()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        # This ends its thread.
        self.allow(0)
        for pipe in self._pipes:
            with suppress(OSError):
                pipe.close()

    def _stopped(self) -> StoppedError:
        if self._is_late:
            return LateError(f"{self._name}'s process took too long.")
        return StoppedError(f"{self._name}'s process has stopped.")

    def _kill_at_deadline(self) -> None:
        with self._deadline_changed:
            while (left := self._deadline - time.monotonic()) > 0:
                self._next_check = self._deadline
                self._deadline_changed.wait(min(left, threading.TIMEOUT_MAX))
            self._is_late = True
        self._process.kill()
        self._process.wait()


class _Children:
    """What a pool has in one process."""

    def __init__(self, max_at_once: int) -> None:
        self.turns = threading.BoundedSemaphore(max_at_once)
        self.idle = list[Child]()


class Pool:
    """Children that run `answer` of `module`. `name` begins a sentence about one of them.

    Each starts when it is first needed, and ends once it has been idle for `idle_seconds`.
    """

    def __init__(
        self,
        name: str,
        module: str,
        *,
        is_sandboxed: bool = False,
        max_at_once: int = 16,
        idle_seconds: float = inf,
    ) -> None:
        self._name, self._module, self._is_sandboxed = name, module, is_sandboxed
        self._max_at_once, self._idle_seconds = max_at_once, idle_seconds
        # After a fork, the parent's children and turns are not this process's to use.
        self._by_process: dict[int, _Children] = {}
        atexit.register(self.stop)

    @contextmanager
    def child(self, wait_seconds: float | None = None) -> Iterator[Child]:
        """Lends a child with no deadline. If the block raises, the child is killed, as it may be
        in the middle of an answer."""
        own = self._own()
        if not own.turns.acquire(timeout=wait_seconds):
            raise BusyError
        try:
            child = self._take(own.idle)
            try:
                yield child
            except BaseException:
                child.close()
                raise
            if len(own.idle) < MAX_IDLE:
                child.allow(self._idle_seconds)
                own.idle.append(child)
            else:
                child.close()
        finally:
            own.turns.release()

    def stop(self) -> None:
        """Ends the idle children."""
        for child in _popped(self._own().idle):
            child.close()

    def _own(self) -> _Children:
        pid, known = os.getpid(), self._by_process
        return known.get(pid) or known.setdefault(pid, _Children(self._max_at_once))

    def _take(self, idle: list[Child]) -> Child:
        for child in _popped(idle):
            child.allow(inf)
            if child.is_alive:
                return child
            child.close()
        return Child(self._name, self._module, is_sandboxed=self._is_sandboxed)


def _popped(idle: list[Child]) -> Iterator[Child]:
    """Last in, first out. Another thread may take the last one at any moment."""
    with suppress(IndexError):
        while True:
            yield idle.pop()
