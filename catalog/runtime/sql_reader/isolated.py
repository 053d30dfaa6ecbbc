"""The SQL reader's `analyze` in a child process, which is killed when a statement is too slow."""

import pickle
from collections.abc import Mapping
from math import inf

from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.dialects import dialect_name
from catalog.readers.sql.model import (
    DEFAULT_LIMITS,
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
from catalog.runtime.sql_reader.protocol import Message, Request

# Each costs the whole time limit, and a new reading of the statements before it.
MAX_REFUSALS = 3
CRASHED = "The SQL reader stopped on this statement, which may be too large or too deep."

_pool = Pool("The SQL reader", "catalog.runtime.sql_reader.child")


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
) -> ScriptLineage:
    """A statement that runs out of time becomes a gap, and the others still count."""
    listed = {k: dict(v) for k, v in schemas.items()} if isinstance(schemas, Mapping) else None
    request = Request(
        sql,
        dialect_name(dialect),
        default_catalog,
        default_schema,
        listed,
        callable(schemas),
        limits,
        definitions,
        is_alone,
        checks,
    )
    while True:
        begun = list[int]()
        try:
            with _pool.child() as child:
                return _ask(child, request, schemas, begun)
        except StoppedError as error:
            reason = too_slow(limits) if isinstance(error, LateError) else CRASHED
        if not begun or begun[-1] in request.refusals or len(request.refusals) >= MAX_REFUSALS:
            return _refused(reason)
        request.refusals[begun[-1]] = reason


def _ask(
    child: Child, request: Request, schemas: Schemas | None, begun: list[int]
) -> ScriptLineage:
    """Adds to `begun` the number of each statement that the child starts on."""
    limits = request.limits
    child.send(pickle.dumps(request))
    # Until the first statement, the whole script is being split up.
    child.allow(limits.statement_seconds * (1 + len(request.sql) // limits.statement_bytes))
    while True:
        kind, value = pickle.loads(child.receive())
        if kind is Message.ANSWER:
            lineage: ScriptLineage = value
            return lineage
        if kind is Message.STATEMENT:
            begun.append(value)
            child.allow(limits.statement_seconds)
        elif callable(schemas):
            # The time that a lookup takes is not the statement's.
            left = child.allow(inf)
            columns = schemas(value)
            child.allow(left)
            is_plain = columns is None or isinstance(columns, dict)
            child.send(pickle.dumps(columns if is_plain else dict(columns or {})))


def _refused(reason: str) -> ScriptLineage:
    gap = Gap(GapKind.LIMIT, f"{reason} None of the script was read.")
    return ScriptLineage((Statement(1, "", StatementKind.UNKNOWN, gaps=(gap,)),))
