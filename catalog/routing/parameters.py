"""Query parameters that several routes share, and the paging of lists."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypedDict, TypeVar

from django.db.models import QuerySet
from msgspec import Meta, Struct
from rest_framework.utils.urls import replace_query_param

from catalog.facts import parse_moment
from catalog.graph.lineage import Lineage
from catalog.models.base import NOW
from catalog.models.versions import Version
from catalog.routing.local_request import LocalRequest
from catalog.routing.router import Call

T = TypeVar("T")
ALL_ROWS = 2**31 - 1
Count = Annotated[int, Meta(ge=0, le=ALL_ROWS)]
Name = Annotated[str, Meta(max_length=4000, description="A name, or an ID.")]
Words = Annotated[str, Meta(max_length=500, description="Words that must all occur.")]
EncodingName = Annotated[str, Meta(description="Such as windows-1251. By default, it is detected.")]
Time = Annotated[str, Meta(description="An ISO 8601 time or date; UTC unless it has an offset.")]


class Page(TypedDict, Generic[T]):
    count: int
    next: str | None
    previous: str | None
    results: list[T]


class Paged(Struct, kw_only=True):
    limit: Annotated[int, Meta(ge=0, le=1000)] = 100
    offset: Count = 0


class Dated(Struct, kw_only=True):
    as_of: Time | None = None


class Versioned(Struct, kw_only=True):
    version: Version | None = None


def lineage_at(call: Call, as_of: str | None, *, external: bool = False) -> Lineage:
    moment = parse_moment(as_of, "`as_of`") if as_of else NOW
    return Lineage(call.access, moment, external=external)


def link_to(call: Call, offset: int) -> str:
    return replace_query_param(call.request.build_absolute_uri(), "offset", offset)


def page(
    call: Call,
    query: Paged,
    rows: QuerySet[Any, Any] | Sequence[Any],
    present: Callable[[list[Any]], list[T]],
) -> Page[T]:
    # Each page works the whole list out again, so a local command may have it in one.
    wants_all = isinstance(call.request, LocalRequest) and "limit" not in call.request.GET
    limit = ALL_ROWS if wants_all else query.limit
    start, end = query.offset, query.offset + limit
    shown = list(rows[start:end])
    is_last = len(shown) < limit and (shown or not start)
    if is_last:
        count = start + len(shown)
    else:
        count = rows.count() if isinstance(rows, QuerySet) else len(rows)
    return {
        "count": count,
        "next": link_to(call, end) if start < end < count else None,
        "previous": link_to(call, max(0, start - limit)) if 0 < start < end else None,
        "results": present(shown),
    }
