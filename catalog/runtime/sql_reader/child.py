"""Reads a script, in the child process that `isolated` starts."""

import gc
import json
import pickle
from functools import lru_cache

from catalog.readers.query_log.free_literals import free_literals
from catalog.readers.sql.answer import flat_answer
from catalog.readers.sql.model import ColumnTypes
from catalog.readers.sql.script import analyze
from catalog.runtime.children import loop
from catalog.runtime.children.channel import Channel
from catalog.runtime.sql_reader.protocol import LiteralsRequest, Message, Request, pickled

# What was loaded stays alive, and the collector would keep scanning it.
gc.freeze()


@lru_cache(maxsize=1)
def _schemas(listed: bytes | None) -> dict[str, ColumnTypes] | None:
    schemas: dict[str, ColumnTypes] | None = pickle.loads(listed) if listed else None
    return schemas


def answer(message: bytes, parent: Channel) -> bytes:
    request: Request | LiteralsRequest = pickle.loads(message)
    if isinstance(request, Request):
        return _lineage(request, parent)
    loop.end_after(2 * request.seconds + 1, of_processor_time=True)
    return pickle.dumps(free_literals(request.sql, request.dialect, request.marks, request.lists))


def _lineage(request: Request, parent: Channel) -> bytes:
    def look_up(parts: tuple[str, ...]) -> ColumnTypes | None:
        parent.send(pickle.dumps((Message.LOOK_UP, parts)))
        columns: ColumnTypes | None = pickle.loads(parent.receive())
        return columns

    def checkpoint(number: int) -> str | None:
        # Processor time, as waiting for a lookup does not count.
        loop.end_after(2 * request.limits.statement_seconds + 1, of_processor_time=True)
        parent.send(pickle.dumps((Message.STATEMENT, number)))
        return request.refusals.get(number)

    lineage = analyze(
        request.sql,
        dialect=request.dialect,
        default_catalog=request.default_catalog,
        default_schema=request.default_schema,
        schemas=look_up if request.has_lookup else _schemas(request.schemas),
        limits=request.limits,
        checkpoint=checkpoint,
        definitions=request.definitions,
        is_alone=request.is_alone,
        checks=request.checks,
    )
    return pickled(
        (Message.ANSWER, json.dumps(flat_answer(lineage)) if request.is_flat else lineage)
    )
