"""Links that users draw by hand."""

from functools import partial
from typing import Annotated

from django.http import StreamingHttpResponse
from msgspec import Meta, Struct

from catalog import link_drawing
from catalog.api.downloads import csv_download
from catalog.api.parameters import Dated, Name, Page, Paged, Time, lineage_at, page
from catalog.api.routing import Call, Router, Scope
from catalog.graph import lookup, manual_links, shapes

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
    found = manual_links.in_force(lineage, dataset)
    return page(call, query, found, partial(manual_links.present, lineage))


@router.get("v1/manual-links/export", gives=bytes)
def export_manual_links(call: Call, query: Dated) -> StreamingHttpResponse:
    """The links that were drawn by hand, as a links.csv that can be imported."""
    lineage = lineage_at(call, query.as_of)
    return csv_download("manual-links", manual_links.EXPORTED, manual_links.exported(lineage))


@router.route("POST", "v1/manual-links", Scope.ALL, 201)
def add_manual_link(call: Call, body: ManualLinkRequest) -> shapes.ManualLink:
    """Draw a link between two datasets, or two columns. It needs MODIFY on the target."""
    source, target = (
        link_drawing.End(lookup.find_dataset(call.lineage, end.name, end.namespace), end.column)
        for end in (body.source, body.target)
    )
    drawn = link_drawing.add(call.access, source, target, body.note, call.user.username)
    return manual_links.present(call.lineage, [drawn])[0]


@router.route("DELETE", "v1/manual-links/{id}", Scope.ALL, 204)
def remove_manual_link(call: Call, id: str) -> None:
    """Remove a link from now on. It needs MODIFY on the target."""
    link_drawing.remove(call.access, id)
