"""Lineage from SQL, and the history of its statements."""

from functools import partial
from typing import TypedDict

from catalog import sql_requests
from catalog.api.parameters import Name, Page, Paged, Words, page
from catalog.api.routing import Call, Router, Scope
from catalog.graph import datasets, lookup, queries, shapes
from catalog.readers.sql import DIALECTS
from catalog.sql_requests import FileOutcomes, FilesRequest, LogOutcomes, LogRequest, SqlRequest

router = Router("SQL")


class Dialects(TypedDict):
    dialects: list[str]


class QueryQuery(Paged):
    dataset: Name | None = None
    process: str | None = None
    q: Words = ""


@router.route("POST", "v1/sql", Scope.INGEST)
def record_sql(call: Call, body: SqlRequest) -> shapes.SqlResult:
    """Record the lineage of a script, or preview it.

    The SQL is parsed, never run. A statement that is not understood becomes a gap.
    """
    return sql_requests.record_sql(body, call.access)


@router.route("POST", "v1/sql/files", Scope.INGEST)
def record_sql_files(call: Call, body: FilesRequest) -> FileOutcomes:
    """Record several files, each a process, in the order that their tables require."""
    return sql_requests.record_files(body, call.access)


@router.get("v1/sql/dialects")
def list_dialects(_call: Call) -> Dialects:
    """The SQL dialects."""
    return {"dialects": list(DIALECTS)}


@router.route("POST", "v1/queries", Scope.INGEST)
def record_queries(call: Call, body: LogRequest) -> LogOutcomes:
    """Record logged queries. Those that differ only in literals are one process."""
    return sql_requests.record_log(body, call.access)


@router.get("v1/queries")
def list_queries(call: Call, query: QueryQuery) -> Page[shapes.QueryRecord]:
    """Recorded statements, newest first.

    Without SUPER, `q` finds no more than the newest 1,000.
    """
    rows = call.access.queries()
    if query.process:
        rows = rows.filter(process=call.access.processes().get(uid=query.process))
    if query.dataset:
        dataset = lookup.find_dataset(call.lineage, query.dataset)
        rows = queries.touching(rows, [x.pk for x in datasets.all_names(call.lineage, dataset.pk)])
    if query.q:
        rows = queries.matching(call.access, rows, query.q)
    ordered = rows.order_by("-moment", "-line", "-pk")
    return page(call, query, ordered, partial(queries.present, call.lineage))
