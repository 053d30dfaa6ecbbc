"""Lineage with no anchor."""

from typing import Annotated

from msgspec import Meta, Struct

from catalog.questions.overview import graph
from catalog.questions.overview.shapes import OverviewGraph
from catalog.routing.router import Call, Router

router = Router("Overview")

OF = "`source:ID`, `catalog:ID`, `schema:ID`, `workspace:ID`, `import:ID` or `tag:TAG`."


class OverviewQuery(Struct):
    of: Annotated[str, Meta(max_length=1100, description=OF)] | None = None
    open: Annotated[str, Meta(description="IDs of groups, with commas between them.")] = ""


@router.get("v1/graph/overview")
def get_graph_overview(call: Call, query: OverviewQuery) -> OverviewGraph:
    """Datasets and the edges between them, counted by schema. Without `of`, all that you may see.

    Every group is open if there are at most 5,000 datasets.
    """
    return graph.overview(call.access, query.of, set(query.open.split(",")))
