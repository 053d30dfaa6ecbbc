"""The SQL reader's `analyze` in a child process, which is killed when a statement is too slow."""

import json
import pickle
from collections.abc import Mapping, Sequence
from math import inf

from catalog.readers.sql.answer import flat_answer
from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.dialects import dialect_name
from catalog.readers.sql.model import (
    DEFAULT_LIMITS,
    ColumnTypes,
    Gap,
    GapKind,
    Limits,
    Schemas,
    ScriptLineage,
    Statement,
    StatementKind,
)
from catalog.readers.sql.syntax.limits import too_slow
from catalog.runtime.children.pool import Child, LateError, Pool, StoppedError
from catalog.runtime.sql_reader.protocol import LiteralsRequest, Message, Request
from catalog.runtime.sql_reader.remembered import Exchange, Remembered, in_words

# Each costs the whole time limit, and a new reading of the statements before it.
MAX_REFUSALS = 3
CRASHED = "The SQL reader stopped on this statement, which may be too large or too deep."

_pool = Pool("The SQL reader", "catalog.runtime.sql_reader.child")
remembered = Remembered()


def analyze(
    sql: str,
    *,
    dialect: str | None = None,
    default_catalog: str | None = None,
    default_schema: str | None = None,
    schemas: Schemas | None = None,
    limits: Limits = DEFAULT_LIMITS,
    definitions: Definitions | None = None,
    is_alone: bool = False,
    checks: bool = False,
    answers: Remembered | None = None,
) -> ScriptLineage:
    """A statement that runs out of time becomes a gap, and the others still count.

    Give `answers` if the same SQL is likely to be asked about again. They then keep this one.
    """
    request = Request(
        sql,
        dialect_name(dialect),
        default_catalog,
        default_schema,
        listed(schemas) if isinstance(schemas, Mapping) else None,
        callable(schemas),
        limits,
        definitions or Definitions(),
        is_alone,
        checks,
    )
    key = repr(request) if answers else ""
    known = answers.get(key) if answers else None
    if known and all(callable(schemas) and in_words(schemas(x)) == y for x, y in known.lookups):
        return _lineage_in(known)
    exchange, lineage = _answer(request, schemas)
    if answers and exchange and not request.refusals:
        answers.put(key, exchange)
    assert isinstance(lineage, ScriptLineage)
    return lineage


def listed(schemas: Mapping[str, ColumnTypes]) -> bytes:
    return pickle.dumps({name: dict(columns) for name, columns in schemas.items()})


def flat_json(request: Request) -> str:
    """The lineage as `flat_answer` gives it, in one line."""
    request.is_flat = True
    found = _answer(request, None)[1]
    return found if isinstance(found, str) else json.dumps(flat_answer(found))


def _answer(
    request: Request, schemas: Schemas | None
) -> tuple[Exchange | None, ScriptLineage | str]:
    while True:
        begun = list[int]()
        try:
            with _pool.child() as child:
                return _ask(child, request, schemas, begun)
        except StoppedError as error:
            reason = too_slow(request.limits) if isinstance(error, LateError) else CRASHED
        if not begun or begun[-1] in request.refusals or len(request.refusals) >= MAX_REFUSALS:
            return None, _refused(reason)
        request.refusals[begun[-1]] = reason


def free_literals(
    sql: str, dialect: str | None, marks: Sequence[str], lists: Sequence[int], seconds: float
) -> frozenset[int]:
    """None is free in SQL that stops the child."""
    try:
        with _pool.child() as child:
            child.send(pickle.dumps(LiteralsRequest(sql, dialect, marks, lists, seconds)))
            child.allow(seconds)
            return frozenset(pickle.loads(child.receive()))
    except StoppedError:
        return frozenset()


def _lineage_in(exchange: Exchange) -> ScriptLineage:
    lineage: ScriptLineage = pickle.loads(exchange.answer)[1]
    return lineage


def _reply(columns: ColumnTypes | None) -> bytes:
    is_plain = columns is None or isinstance(columns, dict)
    return pickle.dumps(columns if is_plain else dict(columns or {}))


def _ask(
    child: Child, request: Request, schemas: Schemas | None, begun: list[int]
) -> tuple[Exchange, ScriptLineage | str]:
    """Adds to `begun` the number of each statement that the child starts on."""
    limits, lookups = request.limits, list[tuple[tuple[str, ...], str]]()
    child.send(pickle.dumps(request))
    # Until the first statement, the whole script is being split up.
    child.allow(limits.statement_seconds * (1 + len(request.sql) // limits.statement_bytes))
    while True:
        kind, value = pickle.loads(message := child.receive())
        if kind is Message.ANSWER:
            return Exchange(lookups, message), value
        if kind is Message.STATEMENT:
            begun.append(value)
            child.allow(limits.statement_seconds)
        elif callable(schemas):
            # The time that a lookup takes is not the statement's.
            left = child.allow(inf)
            columns = schemas(value)
            lookups.append((value, in_words(columns)))
            child.allow(left)
            child.send(_reply(columns))


def _refused(reason: str) -> ScriptLineage:
    gap = Gap(GapKind.LIMIT, f"{reason} None of the script was read.")
    return ScriptLineage((Statement(1, "", StatementKind.UNKNOWN, gaps=(gap,)),))
