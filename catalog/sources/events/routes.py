"""OpenLineage in, and the inbox that holds it."""

from typing import Any, Literal, TypedDict, cast

from django.db.models import Count, QuerySet
from django.http import HttpResponse, QueryDict

from catalog.facts import BadInputError, to_time
from catalog.graph import shapes
from catalog.ingest import inbox
from catalog.models import InboxEvent, Script, overflow
from catalog.names.lookup import NotFoundError
from catalog.routing.parameters import Page, Paged, page
from catalog.routing.router import Call, Router, Scope
from catalog.routing.shares import Share
from catalog.runtime import wakeups
from catalog.sources.events.record import (
    Accepted,
    BatchQuery,
    BatchResult,
    record_batches,
    take_batch,
    take_event,
)

router = Router("Events")
State = InboxEvent.State


class Health(TypedDict):
    status: Literal["ok"]
    pending: int
    failed: int


class Replayed(TypedDict):
    replayed: int


class EventQuery(Paged):
    state: Literal["pending", "failed", "done"] | None = None


@router.route(
    "POST", "v1/lineage", Scope.INGEST, takes=dict[str, Any], for_computes=True, share=Share.EVENTS
)
def send_event(call: Call) -> Accepted:
    """Send one OpenLineage run, job or dataset event.

    It is stored before the answer, and recorded just after. The body may be gzipped.
    """
    return take_event(call)


def _share_of_batch(query: QueryDict) -> Share:
    return Share.WAITED_EVENTS if query.get("wait", "").lower() in ("true", "1") else Share.EVENTS


@router.route(
    "POST",
    "v1/lineage/batch",
    Scope.INGEST,
    takes=list[dict[str, Any]],
    gives=BatchResult,
    for_computes=True,
    for_batches=record_batches,
    share=_share_of_batch,
)
def send_events(call: Call, query: BatchQuery) -> BatchResult | HttpResponse:
    """Send an array of OpenLineage events.

    The good ones are kept, and the bad ones listed. With `wait`, they are recorded at once.
    """
    return take_batch(call, query)


def backlog(events: QuerySet[InboxEvent]) -> tuple[int, int]:
    """How many are pending, and how many failed."""
    undone = events.filter(state__in=[State.PENDING, State.FAILED])
    counts = dict(undone.values_list("state").annotate(count=Count("*")))
    return counts.get(State.PENDING, 0), counts.get(State.FAILED, 0)


@router.route("GET", "v1/health", None)
def health(_call: Call) -> Health:
    """Whether the server is up, and how many events and scripts wait, or have failed."""
    in_files = overflow.count()
    pending, failed = backlog(InboxEvent.objects.all())
    pending += in_files + Script.waiting().count()
    return {"status": "ok", "pending": pending, "failed": failed + overflow.damaged_count()}


def _present(event: InboxEvent) -> shapes.InboxEvent:
    return {
        "id": event.pk,
        "state": cast(shapes.EventState, event.state),
        "received_at": to_time(event.received),
        "subject": event.subject,
        "sender": event.sender.username if event.sender else None,
        "attempts": event.attempts,
        "reason": event.reason,
    }


def _event(call: Call, id: str) -> QuerySet[InboxEvent]:
    is_number = id.isascii() and id.isdecimal() and len(id) < 18
    found = call.access.events().filter(pk=int(id) if is_number else 0)
    if not found.exists():
        raise NotFoundError("No event has this ID.")
    return found


@router.get("v1/events")
def list_events(call: Call, query: EventQuery) -> Page[shapes.InboxEvent]:
    """The events that you sent, newest first. An administrator sees everyone's."""
    events = call.access.events().select_related("sender").defer("body").order_by("-pk")
    events = events.filter(state=query.state) if query.state else events
    return page(call, query, events, lambda rows: list(map(_present, rows)))


@router.route("POST", "v1/events/replay", Scope.INGEST, share=Share.EDITS)
def replay_events(call: Call) -> Replayed:
    """Try every failed event again."""
    count = inbox.replay(call.access.events())
    wakeups.events.set()
    return {"replayed": count}


@router.get("v1/events/{id}")
def get_event(call: Call, id: str) -> shapes.InboxEventDetail:
    """An event with its text, secrets redacted."""
    event = _event(call, id).get()
    return {**_present(event), "body": event.text.decode(errors="replace")}


@router.route("DELETE", "v1/events/{id}", Scope.ALL, 204)
def discard_event(call: Call, id: str) -> None:
    """Discard a failed event."""
    if not inbox.discard(_event(call, id)):
        raise BadInputError("Only a failed event can be discarded.")


@router.route("POST", "v1/events/{id}/replay", Scope.INGEST, share=Share.EDITS)
def replay_event(call: Call, id: str) -> Replayed:
    """Try a failed event again."""
    count = inbox.replay(_event(call, id))
    wakeups.events.set()
    return {"replayed": count}
