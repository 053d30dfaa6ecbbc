"""An impact analysis as trees."""

from typing import Literal

from msgspec.structs import asdict

from catalog.api.routes.lineage import Anchored, ImpactQuery, get_impact
from catalog.names import lookup
from catalog.questions.impact_tree import ImpactTrees, impact_trees
from catalog.routing.parameters import Count, Name, lineage_at
from catalog.routing.router import Call, Router

router = Router("Impact trees")


class ImpactTreeQuery(Anchored):
    column: str | None = None
    direction: Literal["upstream", "downstream", "both"] = "both"
    depth: Count | None = None
    influences: bool = False
    to: Name | None = None
    to_column: str | None = None


@router.get("v1/impact/tree")
def get_impact_trees(call: Call, query: ImpactTreeQuery) -> ImpactTrees:
    """The rows of `impact` as a tree for each direction, listed in reading order.

    What several paths lead to has its own branches only once, as near to the anchor as it comes.
    """
    answer = get_impact(call, ImpactQuery(**asdict(query)))
    assert isinstance(answer, dict)
    lineage = lineage_at(call, query.as_of, external=query.external)
    return impact_trees(
        lineage,
        lookup.find_anchor(lineage, query.anchor, query.namespace),
        answer,
        column=query.column,
        direction=query.direction,
        depth=query.depth,
        influences=query.influences,
    )
