"""Serves routes over HTTP, as views that authenticate the caller."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.core.exceptions import TooManyFieldsSent
from django.http import QueryDict
from django.http.response import HttpResponseBase
from django.urls import Resolver404, URLPattern, path, resolve
from rest_framework.request import Request
from rest_framework.views import APIView

from catalog.models import Token
from catalog.routing.router import Call, Route, Router
from catalog.routing.shares import Share


def _handler(route: Route) -> Callable[..., HttpResponseBase]:
    def handle(_view: APIView, request: Request, **parts: str) -> HttpResponseBase:
        token = request.auth if isinstance(request.auth, Token) else None
        return route.answer(Call(request._request, token), **parts)

    return handle


def url_patterns(routers: Iterable[Router]) -> list[URLPattern]:
    by_path: dict[str, list[Route]] = defaultdict(list)
    for router in routers:
        for route in router.routes:
            by_path[route.pattern].append(route)
    patterns = []
    for text, routes in by_path.items():
        members: dict[str, Any] = {route.method.lower(): _handler(route) for route in routes}
        members["routes"] = {route.method: route for route in routes}
        if all(route.scope is None for route in routes):
            members |= {"authentication_classes": (), "permission_classes": ()}
        view: type[APIView] = type("RouteView", (APIView,), members)
        patterns.append(path(text, view.as_view()))
    return patterns


@lru_cache(256)
def _routes_at(path: str) -> dict[str, Route]:
    try:
        return getattr(getattr(resolve(path).func, "cls", None), "routes", {})
    except Resolver404:
        return {}


def share_of(method: str, path: str, query: bytes) -> Share:
    """The share of any request, before it is authenticated. It needs no database."""
    if route := _routes_at(path).get("GET" if method == "HEAD" else method):
        # A query string that cannot be read is refused later, by whichever share.
        with suppress(TooManyFieldsSent):
            return route.share_of(QueryDict(query))
    return Share.QUESTIONS if method in ("GET", "HEAD") else Share.EDITS
