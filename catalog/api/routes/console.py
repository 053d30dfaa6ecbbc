"""The SQL console."""

from typing import Annotated, Literal

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from msgspec import Meta, Struct

from catalog.questions.console import export
from catalog.questions.console.query import QueryResult, run_query
from catalog.routing.router import Call, Router, Scope
from catalog.routing.shares import Share
from catalog.text import spreadsheet

router = Router("SQL console")


class ConsoleRequest(Struct):
    sql: str
    external: Annotated[bool, Meta(description="Go on through external catalogs.")] = False
    format: Literal["json", "csv"] = "json"


@router.route("POST", "v1/query", Scope.READ, gives=QueryResult, share=Share.CONSOLE)
def query_lineage(call: Call, body: ConsoleRequest) -> QueryResult | HttpResponse:
    """Run one SELECT over GET_LINEAGE and the system tables, or REFRESH LINEAGE FOR ALL VIEWS.

    A mistake is refused with its `line` and `column`. With CSV, the header `Headwater-Truncated`
    says whether the row cap cut the result short.
    """
    result = run_query(body.sql, call.access, external=body.external)
    if body.format == "json":
        return result
    text = spreadsheet.BOM + "".join(export.csv_chunks(result["columns"], result["rows"]))
    # The columns are the user's, so there is no room for a row that tells of missing ones.
    file = "query.csv" if result["complete"] else "query-incomplete.csv"
    headers = {
        "Content-Disposition": content_disposition_header(True, file),
        "Headwater-Truncated": str(result["truncated"]).lower(),
        "Headwater-Complete": str(result["complete"]).lower(),
    }
    return HttpResponse(text, "text/csv; charset=utf-8", headers=headers)
