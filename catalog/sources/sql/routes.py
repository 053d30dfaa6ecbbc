"""Lineage from SQL."""

from typing import TypedDict

from catalog.readers.sql import DIALECTS
from catalog.routing.router import Call, Router, Scope
from catalog.sources.sql import record
from catalog.sources.sql.record import FileOutcomes, FilesRequest, SqlAnswer, SqlRequest

router = Router("SQL")


class Dialects(TypedDict):
    dialects: list[str]


@router.route("POST", "v1/sql", Scope.INGEST)
def record_sql(call: Call, body: SqlRequest) -> SqlAnswer:
    """Record the lineage of a script, or preview it.

    The SQL is parsed, never run. A statement that is not understood becomes a gap, and a
    script of which nothing is understood is refused. A preview says what would be replaced.
    """
    return record.record_sql(body, call.access)


@router.route("POST", "v1/sql/files", Scope.INGEST)
def record_sql_files(call: Call, body: FilesRequest) -> FileOutcomes:
    """Record several files, each a process, in the order that their tables require."""
    return record.record_files(body, call.access, call.login)


@router.get("v1/sql/dialects")
def list_dialects(_call: Call) -> Dialects:
    """The SQL dialects."""
    return {"dialects": list(DIALECTS)}
