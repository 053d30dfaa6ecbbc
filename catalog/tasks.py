"""Wakes whoever records events: a thread of the server, or Celery workers."""

import logging
import threading
from collections.abc import Callable

from celery import shared_task
from django.conf import settings
from django.db import connections

from catalog.ingest import draining

# A wake-up can be lost with Redis, and a lease can run out, so the inbox is also looked at unasked.
POLL_SECONDS = 3

logger = logging.getLogger(__name__)
_wanted = threading.Event()


@shared_task(name="headwater.drain")
def drain() -> None:
    draining.drain()


def wake() -> None:
    _wanted.set()


def _send_to_workers() -> None:
    drain.apply_async(expires=POLL_SECONDS * 10)


def _dispatch() -> None:
    """Keeps its connection: when SQLite's last one closes, it rewrites the whole log."""
    try:
        if not settings.CELERY_BROKER_URL:
            draining.drain()
        elif draining.has_work():
            _send_to_workers()
    except Exception:
        connections.close_all()
        raise


def _repeat(action: Callable[[], None]) -> None:
    while True:
        _wanted.clear()
        try:
            action()
        except Exception as error:
            logger.warning("Events must wait, and will be tried again: %s", error)
        _wanted.wait(POLL_SECONDS)


def start_in_server() -> None:
    """Requests never talk to Redis, so they are answered whatever its state."""
    threading.Thread(target=_repeat, args=[_dispatch], name="inbox", daemon=True).start()


def start_in_worker() -> None:
    threading.Thread(target=_repeat, args=[_send_to_workers], name="inbox", daemon=True).start()
