"""Each kind of work has its own share of a server, so slow requests hold up no event."""

import asyncio
import json
import threading
from urllib.parse import urlsplit

import pytest
from django.db import connections

from catalog.ingest import drain
from catalog.routing.shares import Share
from catalog.routing.views import share_of
from lineage_app import handler, turns
from tests.support.events import event

SLOW = {
    "POST query": Share.CONSOLE,
    "GET export/html": Share.EXPORTS,
    "GET impact?anchor=a&format=csv": Share.EXPORTS,
    "POST preflight": Share.PREFLIGHT,
    "POST sql/files": Share.IMPORTS,
    "POST links/import": Share.IMPORTS,
    "POST lineage/batch?wait=True": Share.WAITED_EVENTS,
}
QUICK = {
    "POST lineage": Share.EVENTS,
    "POST lineage/batch?wait=false": Share.EVENTS,
    "POST computes/x/lineage": Share.EVENTS,
    "GET impact?anchor=a": Share.QUESTIONS,
    "POST graph/columns": Share.QUESTIONS,
    "GET no/such/route": Share.QUESTIONS,
    "POST tags": Share.EDITS,
}


def parts(request):
    method, target = request.split()
    url = urlsplit(f"/api/v1/{target}")
    return method, url.path, url.query.encode()


def test_a_route_declares_its_share_or_has_the_one_of_its_kind():
    assert {request: share_of(*parts(request)) for request in SLOW | QUICK} == SLOW | QUICK


async def status_of(application, api, request, body=None):
    method, path, query = parts(request)
    headers = [(b"authorization", api.client.defaults["HTTP_AUTHORIZATION"].encode())]
    scope = {"method": method, "path": path, "query_string": query}
    sent = []

    async def receive():
        return {"type": "http.request", "body": json.dumps(body).encode()}

    async def send(message):
        sent.append(message)

    await application(scope | {"headers": [*headers, (b"host", b"localhost")]}, receive, send)
    return sent[0]["status"]


@pytest.mark.parametrize("pool_size", [None, 20, 6])
def test_an_event_is_recorded_while_slow_requests_stay_open(
    transactional_db, api, monkeypatch, pool_size
):
    free = threading.Semaphore((pool_size or 1000) - turns.BACKGROUND_CONNECTIONS)
    go_on = threading.Event()
    answer = handler.Handler._answer

    def with_a_connection(self, scope, body):
        assert free.acquire(blocking=False), "No connection is left."
        try:
            if scope["path"] in ("/api/v1/lineage", "/api/v1/health"):
                return answer(self, scope, body)
            assert go_on.wait(60)
            return handler.problem(418, "It was slow.")
        finally:
            connections.close_all()
            free.release()

    async def run():
        application = handler.Handler()
        application._turns = turns.Turns(pool_size)
        slow = [asyncio.create_task(status_of(application, api, x)) for x in [*SLOW] * 12]
        try:
            await asyncio.sleep(0)
            assert await status_of(application, api, "POST lineage", event("j", "a", "b")) == 200
            await asyncio.to_thread(lambda: (drain.drain(), connections.close_all()))
            assert await status_of(application, api, "GET health") == 200
            assert not any(task.done() for task in slow)
        finally:
            go_on.set()
        assert set(await asyncio.gather(*slow)) == {418}

    monkeypatch.setattr(handler.Handler, "_answer", with_a_connection)
    asyncio.run(run())
    assert api.upstream("b") == {"a": 1}


def test_a_request_that_gives_up_leaves_its_place():
    async def run():
        waiting = turns.Turns(None)
        async with waiting.turn(Share.EXPORTS), waiting.turn(Share.EXPORTS):
            with pytest.raises(turns.NoTurnError):
                await waiting.turn(Share.EXPORTS, 0).__aenter__()
        async with waiting.turn(Share.EXPORTS, 0), waiting.turn(Share.EXPORTS, 0):
            return True

    assert asyncio.run(run())
