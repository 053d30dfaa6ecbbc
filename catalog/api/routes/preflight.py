"""What a proposed change would break."""

from typing import Annotated

from django.http.response import HttpResponseBase
from msgspec import Meta, Struct

from catalog.names import lookup
from catalog.questions.preflight.listing import Shown
from catalog.questions.preflight.requests import Limit, PreflightRequest, Steps, check, check_drop
from catalog.questions.preflight.shapes import Preflight, PreflightWithReach
from catalog.routing.long_answers import long_json
from catalog.routing.parameters import Count, Name
from catalog.routing.router import Call, Router, Scope
from catalog.routing.shares import Share

router = Router("Preflight")


class DropQuery(Struct):
    anchor: Name
    column: Annotated[str, Meta(description="With none, the whole dataset.")] | None = None
    namespace: Annotated[str, Meta(description="Chooses between equal names.")] | None = None
    steps: Steps | None = None
    limit: Limit | None = None
    offset: Count = 0


@router.route("POST", "v1/preflight", Scope.READ, gives=PreflightWithReach, share=Share.PREFLIGHT)
def check_proposal(call: Call, body: PreflightRequest) -> HttpResponseBase:
    """What proposed SQL files, or a dbt project, would break or change. Nothing is recorded."""
    return long_json(call.request, check(body, call.lineage))


@router.get("v1/preflight/drop", gives=Preflight, share=Share.PREFLIGHT)
def check_dropping(call: Call, query: DropQuery) -> HttpResponseBase:
    """What dropping a column or a dataset would break or change."""
    dataset = lookup.find_dataset(call.lineage, query.anchor, query.namespace)
    shown = Shown(query.steps, query.limit, query.offset)
    return long_json(call.request, check_drop(call.lineage, dataset, query.column, shown))
