"""The web application. It also starts the threads that record, index and run background tasks."""

import gc
import sys
import threading
from importlib import import_module
from typing import Any

import django
from django.conf import settings

from catalog.runtime.environment import use_server_settings

use_server_settings()
django.setup()

from catalog import tasks  # noqa: E402
from catalog.sources.events import record  # noqa: E402
from lineage_app import backlog  # noqa: E402
from lineage_app.handler import Handler, Receive, Send  # noqa: E402

_handler = Handler()


async def application(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    else:
        await _handler(scope, receive, send)


async def _lifespan(receive: Receive, send: Send) -> None:
    await receive()
    # A thread that is woken waits this long for a busy one. Python's default is 5 ms.
    sys.setswitchinterval(0.001)
    # Otherwise each full collection would stop a request to go through all the routes' code.
    import_module(settings.ROOT_URLCONF)
    gc.freeze()
    record.record_apart = backlog.record_batch
    tasks.start_in_server(backlog.Recording().drain)
    tasks.start_repeating("The search index", backlog.Indexing().catch_up, threading.Event())
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await send({"type": "lifespan.shutdown.complete"})
