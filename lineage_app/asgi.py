"""The web application. It also starts the thread that sees to the inbox."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from django.conf import settings
from django.core.asgi import get_asgi_application

from lineage_app import use_server_settings

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

use_server_settings()
_django: Callable[..., Awaitable[None]] = get_asgi_application()


async def application(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    else:
        await _django(scope, _capped(receive, send), send)


async def _lifespan(receive: Receive, send: Send) -> None:
    from catalog import tasks

    await receive()
    tasks.start_in_server()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await send({"type": "lifespan.shutdown.complete"})


def _capped(receive: Receive, send: Send) -> Receive:
    """Django stores a whole body before any view can refuse it."""
    setting = max(
        ("MAX_UPLOAD_BYTES", "MAX_BATCH_BYTES", "MAX_EVENT_BYTES"),
        key=lambda name: getattr(settings, name),
    )
    limit, size = getattr(settings, setting), 0

    async def receive_within_limit() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size <= limit:
            return message
        detail = f"The body is over the limit HEADWATER_{setting} = {limit}."
        headers = [(b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": 413, "headers": headers})
        await send({"type": "http.response.body", "body": msgspec.json.encode({"detail": detail})})
        return {"type": "http.disconnect"}

    return receive_within_limit
