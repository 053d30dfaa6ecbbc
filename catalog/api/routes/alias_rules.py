"""Rules that make one dataset of several names: merged sources, connections and volumes."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from catalog.admin import connections, merges, volumes
from catalog.models import Assignment
from catalog.models.versions import Version
from catalog.questions import duplicates
from catalog.routing.parameters import Name, Page, Paged, Versioned, page
from catalog.routing.router import Call, Router, Scope

router = Router("Joining names")
TargetName = Annotated[
    str,
    Meta(
        max_length=4000,
        description="A source, catalog or schema, by name or ID.",
    ),
]


class MergeRequest(Struct):
    source: Name
    into: Annotated[Name, Meta(description="The source whose name is shown.")]


class AssignmentRequest(Struct):
    target: TargetName
    namespace: Name | None = None
    ignore_case: bool = True
    version: Version | None = None


class MatchQuery(Paged):
    target: TargetName | None = None
    namespace: Name | None = None
    ignore_case: bool = True


class Matches(Page[connections.Match]):
    matched_count: int


class VolumeRequest(Struct):
    name: Annotated[Name, Meta(description="Like `catalog.schema.volume`.")]
    location: Annotated[Name, Meta(description="An absolute path or a URI.")]
    namespace: Name | None = None
    version: Version | None = None


@router.get("v1/duplicate-sources")
def list_duplicate_sources(call: Call, query: Paged) -> Page[duplicates.Duplicate]:
    """Pairs of sources that are likely to be one system, best first."""
    return page(call, query, duplicates.likely(call.access), list)


@router.get("v1/source-merges")
def list_source_merges(call: Call, query: Paged) -> Page[merges.SourceMerge]:
    """The sources that are declared the same as others."""
    return page(call, query, merges.merges(call.access), lambda x: list(map(merges.present, x)))


@router.route("POST", "v1/source-merges", Scope.ALL, 201)
def merge_sources(call: Call, body: MergeRequest) -> merges.SourceMerge:
    """Declare two sources the same: equal names in them are one dataset, in the past too."""
    return merges.present(merges.merge(call.access, body.source, body.into))


@router.route("DELETE", "v1/source-merges/{id}", Scope.ALL, 204)
def undo_source_merge(call: Call, id: str) -> None:
    """Part two sources again, each with the lineage that was reported for it."""
    merges.undo(call.access, merges.merges(call.access).get(uid=id))


@router.get("v1/connections")
def list_connections(call: Call, query: Paged) -> Page[connections.Connection]:
    """Reference sources, whose assets are placeholders for another system's objects."""
    rows = connections.references(call.access)
    return page(call, query, rows, partial(connections.present, call.access))


@router.get("v1/connections/{id}/matches")
def list_matches(call: Call, id: str, query: MatchQuery) -> Matches:
    """What a connection's assets match or, given a `target`, would match once it is assigned."""
    reference, added = connections.find_reference(call.access, id), None
    if query.target:
        added = connections.proposed(
            call.access, reference, query.target, query.namespace, ignore_case=query.ignore_case
        )
    fits = connections.fits(reference, added)
    found = page(call, query, fits, partial(connections.present_fits, call.lineage))
    return {**found, "matched_count": sum(len(fit.datasets) == 1 for fit in fits)}


@router.route("POST", "v1/connections/{id}/assignments", Scope.ALL, 201)
def assign_connection(call: Call, id: str, body: AssignmentRequest) -> connections.Connection:
    """Join a connection's assets to the datasets of their names, including later ones."""
    reference = connections.find_reference(call.access, id)
    assignment = connections.proposed(
        call.access, reference, body.target, body.namespace, ignore_case=body.ignore_case
    )
    connections.assign(call.access, assignment, body.version)
    return connections.present(call.access, [reference])[0]


@router.route("DELETE", "v1/assignments/{id}", Scope.ALL, 204)
def unassign_connection(call: Call, id: str) -> None:
    """Take an assignment back, which restores its reference assets."""
    rows = Assignment.objects.filter(reference__in=connections.references(call.access))
    connections.unassign(call.access, rows.get(uid=id))


@router.get("v1/volumes")
def list_volumes(call: Call, query: Paged) -> Page[volumes.Volume]:
    """Volumes that have a name of their own."""
    return page(call, query, volumes.volumes(call.access), partial(volumes.present, call.lineage))


@router.route("POST", "v1/volumes", Scope.ALL, 201)
def register_volume(call: Call, body: VolumeRequest) -> volumes.RegisteredVolume:
    """Name a folder. The paths beneath it belong to the volume, unless a table lives there.

    A volume of this name is moved. To have a taken name refused, send the `version` `none`.
    """
    return volumes.register(call.access, body.name, body.location, body.namespace, body.version)


@router.route("DELETE", "v1/volumes/{id}", Scope.ALL, 204)
def remove_volume(call: Call, id: str, query: Versioned) -> None:
    """Drop a volume. Its paths become datasets of their own again."""
    volumes.remove(call.access, volumes.volumes(call.access).get(uid=id), query.version)
