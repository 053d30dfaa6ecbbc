"""The code behind lineage."""

from catalog.api.routes.lineage import Anchored
from catalog.names import lookup
from catalog.questions import edges
from catalog.questions.code import listings
from catalog.questions.code.shapes import Code
from catalog.routing.parameters import Dated, lineage_at
from catalog.routing.router import Call, Router

router = Router("Code")


class CodeQuery(Anchored, kw_only=True):
    column: str


@router.get("v1/code")
def get_column_code(call: Call, query: CodeQuery) -> Code:
    """The files and queries that write a column, with the lines of each flow into it."""
    lineage = lineage_at(call, query.as_of)
    dataset = lookup.find_dataset(lineage, query.anchor, query.namespace)
    return listings.of_column(lineage, dataset, query.column)


@router.get("v1/edges/{id}/code")
def get_edge_code(call: Call, id: str, query: Dated) -> Code:
    """The file or query behind an edge, with the lines of each of its flows."""
    lineage = lineage_at(call, query.as_of)
    return listings.of_edge(lineage, edges.link_of(lineage, id))
