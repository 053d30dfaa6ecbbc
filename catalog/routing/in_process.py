"""Answers a local command's requests with the routes themselves, and no server."""

from collections.abc import Iterator, Sequence

from django.conf import settings
from django.contrib.auth.models import User
from django.db import Error as DatabaseError
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils.module_loading import import_string
from rest_framework.settings import api_settings

from catalog.models.background_tasks import BackgroundTask
from catalog.models.outages import is_unavailable
from catalog.routing.local_request import LocalRequest
from catalog.routing.router import Call, Route
from catalog.routing.routers import Routers
from catalog.runtime import background_tasks, wakeups


class InProcess:
    """A transport for `catalog.commands.client`."""

    page_size: int | None = None

    def __init__(self, user: User | None) -> None:
        self._user = user
        wakeups.has_no_worker.set()

    def send(self, method: str, target: str, body: bytes | None) -> tuple[int, bytes]:
        request = LocalRequest(method, target, body or b"", self._user)
        route, parts = _route_of(request)
        try:
            return _sent(route.answer(Call(request, None), **parts))
        except Exception as error:
            return _refusal(error, request)

    def send_batches(
        self, target: str, batches: Iterator[Sequence[bytes]]
    ) -> Iterator[tuple[int, bytes]]:
        request = LocalRequest("POST", target, b"", self._user)
        route, parts = _route_of(request)
        try:
            yield from map(_sent, route.answer_batches(Call(request, None), batches, **parts))
        except Exception as error:
            yield _refusal(error, request)

    def wait_for_task(self, id: str, progress: background_tasks.Progress) -> None:
        background_tasks.run(BackgroundTask.objects.get(uid=id), progress)


def _route_of(request: LocalRequest) -> tuple[Route, dict[str, str]]:
    routers: Routers = import_string(settings.API_ROUTERS)
    return routers.find(request.method or "", request.path.removeprefix("/api/"))


def _sent(response: HttpResponseBase) -> tuple[int, bytes]:
    assert isinstance(response, HttpResponse), "A command asks for JSON, not for a download."
    return response.status_code, response.content


def _refusal(error: Exception, request: LocalRequest) -> tuple[int, bytes]:
    # A server keeps the cause of an outage from its callers, but a local command names it.
    if isinstance(error, DatabaseError) and is_unavailable(error):
        raise error
    response = api_settings.EXCEPTION_HANDLER(error, {"request": request})
    if response is None:
        raise error
    return _sent(response)
