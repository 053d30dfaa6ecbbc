"""Gives events to the inbox, which records them through the import context."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Literal, NotRequired, TypedDict

import msgspec
from django.conf import settings
from django.http import HttpResponse

from catalog.access import Access, Refusal
from catalog.ingest import inbox
from catalog.ingest.generated_jobs import lasting
from catalog.models.computes import Compute
from catalog.readers.openlineage.intake import Arrival, Arrivals, read_arrivals
from catalog.routing.bodies import read_batch, read_body
from catalog.routing.precedence import precedence
from catalog.routing.router import Call
from catalog.runtime import wakeups
from catalog.runtime.read_ahead import read_ahead
from catalog.summary.shapes import Recorded


class Accepted(TypedDict):
    status: Literal["success"]


class BatchSummary(TypedDict):
    received: int
    successful: int
    failed: int
    retriable: int
    non_retriable: int


class FailedEvent(TypedDict):
    index: int
    reason: str
    retriable: bool


class EventNote(TypedDict):
    index: int
    message: str


class BatchResult(TypedDict):
    status: Literal["success", "partial_success"]
    summary: BatchSummary
    failed_events: list[FailedEvent]
    #: With `wait`: what was left out of events that were recorded.
    notes: NotRequired[list[EventNote]]
    recorded: NotRequired[Recorded]


class BatchQuery(msgspec.Struct):
    wait: bool = False
    list_recorded: Annotated[bool, msgspec.Meta(description="With `wait`: name the processes.")] = (
        False
    )


#: Set by a server: does what `record_here` does, in a process that may crash.
record_apart: Callable[[Sequence[bytes], Access, bool], HttpResponse] | None = None


def take_event(call: Call, compute: Compute | None = None) -> Accepted:
    text = read_body(call.request, "The event", "MAX_EVENT_BYTES")
    for refusal in inbox.accept([text], call.access, compute).values():
        raise refusal
    wakeups.events.set()
    return {"status": "success"}


def take_batch(call: Call, query: BatchQuery) -> BatchResult | HttpResponse:
    events = read_batch(call.request)
    result: BatchResult | HttpResponse
    if query.wait:
        record = record_apart or record_here
        result = record(list(map(bytes, events)), call.access, query.list_recorded)
    else:
        texts = precedence.giving_way(map(bytes, events))
        result = _batch_result(len(events), inbox.accept(texts, call.access))
    wakeups.events.set()
    return result


def record_here(events: Sequence[bytes], access: Access, list_recorded: bool) -> BatchResult:
    return _record(read_arrivals(events, settings.MAX_EVENT_BYTES), access, list_recorded)


def record_by_inbox(events: Sequence[bytes], access: Access, list_recorded: bool) -> BatchResult:
    """For a batch that has crashed a process. The inbox finds the events at fault."""
    arrivals = read_arrivals(events, settings.MAX_EVENT_BYTES)
    return _recorded(arrivals, *inbox.queue_and_wait(arrivals, access), list_recorded)


def record_batches(
    call: Call, batches: Iterator[Sequence[bytes]], query: BatchQuery
) -> Iterator[BatchResult]:
    """While one batch is recorded, another process reads the next. Nothing is left waiting."""
    for arrivals in read_ahead(batches, settings.MAX_EVENT_BYTES):
        yield _record(arrivals, call.renewed().access, query.list_recorded)


def _record(arrivals: Arrivals, access: Access, list_recorded: bool) -> BatchResult:
    return _recorded(arrivals, *inbox.record_arrivals(arrivals, access), list_recorded)


def _recorded(
    arrivals: Arrivals, refusals: Mapping[int, Refusal], noted: inbox.Notes, list_recorded: bool
) -> BatchResult:
    result = _batch_result(len(arrivals), refusals)
    if notes := [EventNote(index=at, message=note) for at in noted for note in noted[at]]:
        result["notes"] = notes
    if list_recorded:
        taken = (x for at, x in enumerate(arrivals) if at not in refusals)
        found = [x.observation for x in taken if isinstance(x, Arrival)]
        described = {trait.dataset for x in found if x.run is None for trait in x.traits}
        names = {x.process.name: None for x in found}
        result["recorded"] = Recorded.of((*names, *map(lasting, names)), described)
    return result


def _batch_result(received: int, refusals: Mapping[int, Refusal]) -> BatchResult:
    return {
        "status": "partial_success" if refusals else "success",
        "summary": {
            "received": received,
            "successful": received - len(refusals),
            "failed": len(refusals),
            "retriable": 0,
            "non_retriable": len(refusals),
        },
        "failed_events": [
            {"index": index, "reason": str(reason), "retriable": False}
            for index, reason in sorted(refusals.items())
        ],
    }
