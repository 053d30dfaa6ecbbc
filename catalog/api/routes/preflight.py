"""What a proposed change would break."""

from typing import Annotated

from msgspec import Meta, Struct

from catalog.names import lookup
from catalog.questions.preflight.requests import PreflightRequest, check, check_drop
from catalog.questions.preflight.shapes import Preflight, PreflightWithReach
from catalog.routing.parameters import Name
from catalog.routing.router import Call, Router, Scope
from catalog.routing.shares import Share

router = Router("Preflight")


class DropQuery(Struct):
    anchor: Name
    column: Annotated[str, Meta(description="With none, the whole dataset.")] | None = None
    namespace: Annotated[str, Meta(description="Chooses between equal names.")] | None = None


@router.route("POST", "v1/preflight", Scope.READ, share=Share.PREFLIGHT)
def check_proposal(call: Call, body: PreflightRequest) -> PreflightWithReach:
    """What proposed SQL files, or a dbt project, would break or change. Nothing is recorded."""
    return check(body, call.lineage)


@router.get("v1/preflight/drop", share=Share.PREFLIGHT)
def check_dropping(call: Call, query: DropQuery) -> Preflight:
    """What dropping a column or a dataset would break or change."""
    dataset = lookup.find_dataset(call.lineage, query.anchor, query.namespace)
    return check_drop(call.lineage, dataset, query.column)
