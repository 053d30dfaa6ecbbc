"""Answers one query: the engine asks for rows, and gets those that the caller may see."""

from itertools import islice
from typing import Any

import msgspec
from django.conf import settings

from catalog.access import Access
from catalog.graph import gaps
from catalog.graph.shapes import Completeness
from catalog.questions.console import isolation, protocol
from catalog.questions.console.protocol import (
    Answer,
    Failure,
    Limits,
    Needs,
    QueryError,
    Refresh,
    Reply,
    Request,
)
from catalog.questions.console.rows.refresh import refreshed
from catalog.questions.console.rows.supply import Supply

ROWS_IN_A_BATCH = 5000

_decode = msgspec.json.Decoder(Reply).decode


class QueryResult(Completeness):
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


def run_query(
    sql: str, access: Access, *, external: bool = False, push_down: bool = True
) -> QueryResult:
    """Raises QueryError. `push_down` changes only how long it takes."""
    limits = Limits(
        settings.MAX_QUERY_SECONDS, settings.MAX_QUERY_ROWS, settings.MAX_QUERY_MEMORY_BYTES
    )
    if len(sql.encode()) > settings.MAX_STATEMENT_BYTES:
        raise protocol.over_limit("The query", "MAX_STATEMENT_BYTES", settings.MAX_STATEMENT_BYTES)
    with isolation.engine(limits) as engine:
        supply = Supply(access, engine.check_time, external=external)
        user = access.user.username if access.user else None
        engine.send(msgspec.json.encode(Request(sql, limits, push_down, user)))
        reply = _decode(engine.receive())
        if isinstance(reply, Needs):
            for rows in supply.rows_of(reply.needs):
                while batch := list(islice(rows, ROWS_IN_A_BATCH)):
                    engine.send(msgspec.json.encode(batch))
                engine.send(b"")
            reply = _decode(engine.receive())
    if isinstance(reply, Failure):
        raise QueryError(reply.message, reply.place)
    if isinstance(reply, Refresh):
        reply = refreshed(access, limits.rows, dry_run=reply.dry_run)
    assert isinstance(reply, Answer)
    found = gaps.capped(supply.gaps)
    if reply.truncated:
        message = f"The result was cut off at the limit HEADWATER_MAX_QUERY_ROWS = {limits.rows}."
        found.insert(0, gaps.gap("truncated", message))
    return {
        "columns": reply.columns,
        "rows": reply.rows,
        "truncated": reply.truncated,
        **gaps.completeness(found),
    }
