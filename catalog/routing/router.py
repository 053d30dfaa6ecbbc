"""Makes routes of typed functions, whose annotations also give the OpenAPI document.

A function takes a `Call`, the parts of its path, and a `query` or `body` that is a Struct.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar, get_type_hints

import msgspec
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError
from catalog.graph.lineage import Lineage
from catalog.models import Token
from catalog.routing.bodies import read_json
from catalog.routing.local_request import LocalRequest
from catalog.routing.precedence import precedence
from catalog.routing.shares import Declared, Share

F = TypeVar("F", bound=Callable[..., Any])
Scope = Token.Scope


@dataclass(frozen=True)
class Call:
    request: HttpRequest
    token: Token | None

    @property
    def _caller(self) -> User | None:
        if isinstance(self.request, LocalRequest):
            return self.request.acts_as
        assert isinstance(self.request.user, User)
        return self.request.user

    @property
    def user(self) -> User:
        if self._caller is None:
            raise BadInputError("This is done in a user's name. Give --as USER.")
        return self._caller

    @property
    def login(self) -> str | None:
        """The operating system's name for whoever runs a local command."""
        return self.request.login if isinstance(self.request, LocalRequest) else None

    @cached_property
    def access(self) -> Access:
        return Access(self._caller, self.token, only_reads=self.request.method == "GET")

    def renewed(self) -> Self:
        """The same call, with privileges that are read again."""
        return replace(self)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.access)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    function: Callable[..., Any]
    #: What a limited token must be for. None opens the route to all.
    scope: Scope | None
    status: int
    #: For the OpenAPI document, where the annotations cannot say it. A tuple is any one of them.
    takes: object = None
    gives: object = None
    #: Open to a compute's token, which no other route takes.
    for_computes: bool = False
    #: Answers a local command's many batches as `function` would answer each, but faster.
    for_batches: Callable[..., Iterator[object]] | None = None
    #: Needed where `share_of` would not tell it from the method and the scope.
    share: Declared | None = None

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @property
    def parts(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def pattern(self) -> str:
        """The path as Django writes it."""
        return self.path.replace("{", "<").replace("}", ">")

    def share_of(self, query: QueryDict) -> Share:
        if self.share:
            return self.share if isinstance(self.share, Share) else self.share(query)
        if self.method == "GET" or self.scope == Scope.READ:
            return Share.EXPORTS if query.get("format") == "csv" else Share.QUESTIONS
        return Share.IMPORTS if self.scope == Scope.INGEST else Share.EDITS

    def answer(self, call: Call, **arguments: Any) -> HttpResponseBase:
        arguments |= self._checked_arguments(call)
        goes_first = self.method == "GET" and self.share_of(call.request.GET) is Share.QUESTIONS
        with precedence.reading() if goes_first else nullcontext():
            return self._response(self.function(call, **arguments))

    def answer_batches(
        self, call: Call, batches: Iterator[Sequence[bytes]], **arguments: Any
    ) -> Iterator[HttpResponseBase]:
        assert self.for_batches, f"{self.path} takes no batches."
        arguments |= self._checked_arguments(call)
        return map(self._response, self.for_batches(call, batches, **arguments))

    def _checked_arguments(self, call: Call) -> dict[str, object]:
        arguments: dict[str, object] = {}
        if self.scope:
            call.access.require_scope(self.scope)
        if call.token and call.token.compute_id and not self.for_computes:
            raise ForbiddenError("A compute's token only sends OpenLineage events.")
        if "\0" in call.request.path:
            raise BadInputError("The path holds a NUL character.")
        if "query" in self.types:
            arguments["query"] = _parsed_query(call.request, self.types["query"])
        if "body" in self.types:
            arguments["body"] = read_json(call.request, self.types["body"])
        return arguments

    def _response(self, result: object) -> HttpResponseBase:
        if isinstance(result, HttpResponseBase):
            return result
        if result is None:
            return HttpResponse(status=self.status)
        return json_response(result, self.status)


def json_response(value: object, status: int = 200) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(value), "application/json", status)


def _parsed_query(request: HttpRequest, shape: type[msgspec.Struct]) -> msgspec.Struct:
    given = {name: value for name, value in request.GET.items() if value}
    for name, value in given.items():
        if "\0" in value:
            raise BadInputError(f"The parameter `{name}` holds a NUL character.")
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadInputError(f"Bad query string: {error}") from None


class Router:
    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.routes: list[Route] = []

    def route(
        self,
        method: str,
        path: str,
        scope: Scope | None,
        status: int = 200,
        *,
        takes: object = None,
        gives: object = None,
        for_computes: bool = False,
        for_batches: Callable[..., Iterator[object]] | None = None,
        share: Declared | None = None,
    ) -> Callable[[F], F]:
        def register(function: F) -> F:
            options = takes, gives, for_computes, for_batches, share
            self.routes.append(Route(method, path, function, scope, status, *options))
            return function

        return register

    def get(self, path: str, gives: object = None, share: Share | None = None) -> Callable[[F], F]:
        return self.route("GET", path, Scope.READ, gives=gives, share=share)
