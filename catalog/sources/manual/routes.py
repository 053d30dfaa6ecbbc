"""Links that users draw by hand."""

from functools import partial
from typing import Annotated

from django.http import StreamingHttpResponse
from msgspec import Meta, Struct

from catalog.graph import shapes
from catalog.names import lookup
from catalog.routing.downloads import csv_download
from catalog.routing.parameters import Dated, Name, Page, Paged, Time, lineage_at, page
from catalog.routing.router import Call, Router, Scope
from catalog.routing.shares import Share
from catalog.sources.manual import present, record

router = Router("Manual links")


class ManualLinkEnd(Struct):
    name: Name
    namespace: str | None = None
    column: Annotated[str, Meta(max_length=1000)] | None = None


class ManualLinkRequest(Struct):
    source: ManualLinkEnd
    target: ManualLinkEnd
    note: Annotated[str, Meta(max_length=2000)] = ""


class ManualLinkQuery(Paged):
    dataset: Name | None = None
    as_of: Time | None = None


@router.get("v1/manual-links")
def list_manual_links(call: Call, query: ManualLinkQuery) -> Page[shapes.ManualLink]:
    """The links that were drawn by hand, newest first: all, or those of one dataset."""
    lineage = lineage_at(call, query.as_of)
    dataset = lookup.find_dataset(lineage, query.dataset).pk if query.dataset else None
    found = present.in_force(lineage, dataset)
    return page(call, query, found, partial(present.present, lineage))


@router.get("v1/manual-links/export", gives=bytes, share=Share.EXPORTS)
def export_manual_links(call: Call, query: Dated) -> StreamingHttpResponse:
    """The links that were drawn by hand, as a links.csv that can be imported."""
    lineage = lineage_at(call, query.as_of)
    return csv_download("manual-links", present.EXPORTED, present.exported(lineage))


@router.route("POST", "v1/manual-links", Scope.ALL, 201)
def add_manual_link(call: Call, body: ManualLinkRequest) -> shapes.ManualLink:
    """Draw a link between two datasets, or two columns. It needs MODIFY on the target."""
    source, target = (
        record.End(lookup.find_to_change(call.lineage, end.name, end.namespace), end.column)
        for end in (body.source, body.target)
    )
    drawn = record.add(call.access, source, target, body.note, call.user.username)
    return present.present(call.lineage, [drawn])[0]


@router.route("DELETE", "v1/manual-links/{id}", Scope.ALL, 204)
def remove_manual_link(call: Call, id: str) -> None:
    """Remove a link from now on. It needs MODIFY on the target."""
    record.remove(call.access, id)
