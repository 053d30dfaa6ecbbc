"""Wakes whoever records events and runs background tasks: threads of the server, or Celery."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from celery import Task, shared_task
from django.conf import settings
from django.db import connections

from catalog.admin import retention
from catalog.ingest.drain import drain
from catalog.ingest.drain import has_work as has_events
from catalog.ingest.inbox import take_in_overflow
from catalog.runtime import background_tasks, scheduler, wakeups

# Redis can lose a wake-up, and a worker can die, so the database is also polled.
POLL_SECONDS = 3
MAX_WAKE_UPS = 10

logger = logging.getLogger(__name__)


@shared_task(name="headwater.drain")
def drain_inbox() -> None:
    drain()


@shared_task(name="headwater.chores")
def run_background_tasks() -> None:
    background_tasks.run_waiting()


class _Queue:
    """One kind of work. Each has its own thread, so that a long task holds up no event."""

    def __init__(
        self,
        name: str,
        task: "Task[[], None]",
        has_work: Callable[[], bool],
        wanted: threading.Event,
    ) -> None:
        self._name, self._task, self._has_work = name, task, has_work
        self.wanted = wanted

    def send_to_workers(self) -> None:
        """Redis drops no expired message, so with no worker running they would pile up."""
        app = self._task.app
        with app.connection_or_acquire() as broker:
            queue = broker.default_channel.queue_declare(app.conf.task_default_queue)
        if queue.message_count < MAX_WAKE_UPS:
            self._task.apply_async(expires=POLL_SECONDS * 10)

    def dispatch(self, run: Callable[[], None] | None = None) -> None:
        """Keeps its connection: when SQLite's last one closes, it rewrites the whole log."""
        try:
            if not settings.CELERY_BROKER_URL:
                (run or self._task.run)()
            elif self._has_work():
                self.send_to_workers()
                # One wake-up covers all the events that arrive during this pause.
                time.sleep(0.1)
        except Exception:
            connections.close_all()
            raise

    def start(self, action: Callable[[], None]) -> None:
        start_repeating(self._name, action, self.wanted)


def start_repeating(name: str, action: Callable[[], None], wanted: threading.Event) -> None:
    """Starts a thread that acts whenever it is wanted, and every few seconds."""

    def repeat() -> None:
        while True:
            wanted.clear()
            try:
                action()
            except Exception as error:
                logger.warning("%s must wait, and will be tried again: %s", name, error)
            wanted.wait(POLL_SECONDS)

    threading.Thread(target=repeat, name=name, daemon=True).start()


_events = _Queue("Events", drain_inbox, has_events, wakeups.events)
_background_tasks = _Queue(
    "Background tasks",
    run_background_tasks,
    lambda: background_tasks.waiting().exists(),
    wakeups.background_tasks,
)


def start_in_server(record: Callable[[], None] | None = None) -> None:
    """Requests never talk to Redis, so they are answered whatever its state."""
    _events.start(partial(_events.dispatch, record))
    _background_tasks.start(_background_tasks.dispatch)
    start_repeating("The overflow", take_in_overflow, wakeups.overflow)
    if not settings.CELERY_BROKER_URL:
        threading.Thread(
            target=scheduler.run, args=[retention.prune], name="Schedule", daemon=True
        ).start()


def start_in_worker() -> None:
    def ask_and_beat() -> None:
        _events.send_to_workers()
        (settings.HOME / "worker.alive").touch()

    _events.start(ask_and_beat)
    _background_tasks.start(_background_tasks.send_to_workers)
