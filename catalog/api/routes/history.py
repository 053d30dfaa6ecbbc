"""What changed, and when."""

from itertools import islice
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from catalog.facts import parse_moment
from catalog.graph.dataset_walk import directions_of
from catalog.graph.gaps import completeness
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Completeness, Direction
from catalog.models.base import NOW
from catalog.names import lookup
from catalog.questions import history
from catalog.questions.history.shapes import Diff, Revision
from catalog.routing.parameters import ALL_ROWS, Count, Name, Page, Paged, Time, page
from catalog.routing.router import Call, Router

router = Router("History")
SideDepth = Annotated[Count, Meta(description="The depth on this side, in place of `depth`.")]
Ahead = Annotated[int, Meta(ge=1, le=ALL_ROWS, description="Count only this far past the page.")]


class DiffQuery(Struct, kw_only=True):
    anchor: Name
    start: Time = field(name="from")
    to: Time | None = None
    direction: Literal["upstream", "downstream", "both"] = "both"
    depth: Count | None = None
    upstream: SideDepth | None = None
    downstream: SideDepth | None = None
    namespace: Annotated[str, Meta(description="Chooses between equal names.")] | None = None
    external: Annotated[bool, Meta(description="Go on through external catalogs.")] = False
    limit: Annotated[Count, Meta(description="The most revisions; all by default.")] | None = None
    offset: Count = 0


class HistoryQuery(Paged, kw_only=True):
    depth: Annotated[Count, Meta(description="How far upstream; 0 for itself.")] | None = None
    count_ahead: Ahead | None = None


class History(Page[Revision], Completeness):
    hidden: int
    #: False if there are more than `count_ahead` allowed to count.
    counted_all: bool


@router.get("v1/diff")
def compare_moments(call: Call, query: DiffQuery) -> Diff:
    """What differs between two moments around a dataset or a process, newest first.

    Without `to`, the later moment is now.
    """
    start = parse_moment(query.start, "`from`")
    end = parse_moment(query.to, "`to`") if query.to else NOW
    lineage = Lineage(call.access, end, external=query.external)
    anchor = lookup.find_anchor(lineage, query.anchor, query.namespace)
    own = {Direction.UPSTREAM: query.upstream, Direction.DOWNSTREAM: query.downstream}
    depths = {x: query.depth if own[x] is None else own[x] for x in directions_of(query.direction)}
    shown = slice(query.offset, None if query.limit is None else query.offset + query.limit)
    return history.diff(lineage, start, anchor, depths, external=query.external, shown=shown)


@router.get("v1/datasets/{id}/history")
def list_history(call: Call, id: str, query: HistoryQuery) -> History:
    """The changes to a dataset and upstream of it, newest first."""
    found = history.DatasetHistory(call.lineage, lookup.find_dataset(call.lineage, id), query.depth)
    revisions = found.revisions()
    counted = list(
        islice(revisions, query.count_ahead and query.offset + query.limit + query.count_ahead)
    )
    return {
        **page(call, query, counted, found.present),
        "counted_all": next(revisions, None) is None,
        "hidden": len(found.hidden),
        **completeness(found.gaps()),
    }
