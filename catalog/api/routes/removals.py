"""Removing junk, and undoing that."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from catalog.admin.removals import actions, shapes
from catalog.routing.parameters import Name, Page, Paged, Versioned, page
from catalog.routing.router import Call, Router, Scope

router = Router("Removals")


class RemovalRequest(Versioned, kw_only=True):
    name: Annotated[Name, Meta(description="A dataset or a process, by name or ID.")]
    namespace: Name | None = None
    reason: Annotated[str, Meta(max_length=2000)] = ""
    dry_run: Annotated[bool, Meta(description="Answer alike, and remove nothing.")] = False


class RemovalQuery(Paged):
    subject: Annotated[Name, Meta(description="Its whole name, or its ID.")] | None = None


@router.get("v1/removals")
def list_removals(call: Call, query: RemovalQuery) -> Page[shapes.Removal]:
    """What has been removed, newest first, with the removals that have ended."""
    rows = actions.visible(call.access, query.subject)
    return page(call, query, rows, partial(actions.present, call.access))


@router.route("POST", "v1/removals", Scope.ALL)
def remove_junk(call: Call, body: RemovalRequest) -> shapes.RemovalEffects:
    """Remove a junk dataset or process from every answer, in the past too, or preview that.

    What only it mentioned goes with it. It comes back if it is reported again.
    """
    return actions.remove(
        call.access, body.name, body.namespace, body.reason, body.version, dry_run=body.dry_run
    )


@router.route("DELETE", "v1/removals/{id}", Scope.ALL, 204)
def undo_removal(call: Call, id: str) -> None:
    """Bring back all that a removal took, with its IDs, grants and tags."""
    actions.undo(call.access, id)
