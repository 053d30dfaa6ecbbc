"""Queues events. An event is acknowledged only after it is committed here, or to the overflow."""

import logging
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import zstandard
from django.conf import settings
from django.contrib.auth.models import User
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from msgspec import DecodeError, msgpack

from catalog.access import Access, ForbiddenError, Refusal
from catalog.facts import BadInputError, Observation
from catalog.ingest import inbox_readings
from catalog.ingest.capture_check import CaptureCheck, CaptureOffError
from catalog.ingest.context import importing
from catalog.ingest.group_commit import GroupCommit
from catalog.ingest.permissions import Permissions
from catalog.ingest.reports import digest_of
from catalog.models import InboxEvent, Token, bulk, overflow
from catalog.models.base import now
from catalog.models.computes import Compute
from catalog.models.outages import is_locked
from catalog.readers.openlineage.intake import Arrival, Arrivals, Unreadable, read_arrivals
from catalog.readers.openlineage.own_facets import with_compute
from catalog.runtime import wakeups

State = InboxEvent.State
#: By position, what was left out of each event that was taken.
Notes = dict[int, tuple[str, ...]]
MAX_WAIT_SECONDS = 120
POLL_SECONDS = 0.2
OVERFLOW_FILES = 50
#: Where a row has its user and token.
SENDER = slice(4, 6)
COLUMNS = "digest body subject received sender_id token_id state attempts leased_until reason"
#: A queued row goes on with its reading, unless it is from an older release's overflow.
READING = len(COLUMNS.split())

logger = logging.getLogger(__name__)


class _Checked(NamedTuple):
    #: By digest.
    events: dict[str, Arrival]
    refusals: dict[int, Refusal]
    notes: Notes
    digests: dict[int, str]
    #: By digest, as they were before they were vetted.
    as_read: dict[str, Observation]


def accept(
    events: Iterable[bytes], access: Access, compute: Compute | None = None
) -> dict[int, Refusal]:
    """Queues the valid events. Returns the error of each refused one, by position."""
    arrivals = read_arrivals(events, settings.MAX_EVENT_BYTES)
    with overflow.impatient():
        checked, refusals, _, _, as_read = _check(arrivals, access, compute)
        rows = _rows(checked, access, State.PENDING)
        # To store the reading of a lone event costs more than to read it again.
        if len(rows) > 1:
            readings = inbox_readings.packed(as_read[digest] for digest in checked)
            rows = [(*row, x) for row, x in zip(rows, readings, strict=True)]
        _group_commit.commit(rows)
    # Events refused because capture is off are not the sender's fault, so are not errors.
    return {at: why for at, why in refusals.items() if not isinstance(why, CaptureOffError)}


def record_now(
    events: Iterable[bytes], access: Access, compute: Compute | None = None
) -> dict[int, Refusal]:
    """Like `accept`, but the good events are recorded when it returns."""
    return record_arrivals(read_arrivals(events, settings.MAX_EVENT_BYTES), access, compute)[0]


def record_arrivals(
    arrivals: Arrivals, access: Access, compute: Compute | None = None
) -> tuple[dict[int, Refusal], Notes]:
    checked, refusals, notes, *_ = _check(arrivals, access, compute)
    # Each was vetted on its own, so that one that is refused does not stop the others.
    with importing(Access()) as context, context.lock(), bulk.indivisible():
        new = _insert(_rows(checked, access, State.DONE))
        new += _take_over(checked.keys() - new)
        context.record([checked[digest].observation for digest in new])
    return refusals, notes


def queue_and_wait(arrivals: Arrivals, access: Access) -> tuple[dict[int, Refusal], Notes]:
    """Like `record_arrivals`, but a worker records them. Those that fail there are refused."""
    checked, refusals, notes, digests, _ = _check(arrivals, access, None)
    _insert(_rows(checked, access, State.PENDING))
    rows = InboxEvent.objects.filter(digest__in=bulk.of(checked))
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while rows.filter(state=State.PENDING).exists():
        if time.monotonic() > deadline:
            raise OperationalError("The events are queued, but no worker has recorded them yet.")
        time.sleep(POLL_SECONDS)
    reasons = dict(rows.filter(state=State.FAILED).values_list("digest", "reason"))
    refusals |= {at: BadInputError(reasons[x]) for at, x in digests.items() if x in reasons}
    return refusals, {at: noted for at, noted in notes.items() if at not in refusals}


def _take_over(digests: Collection[str]) -> list[str]:
    """Marks as done, and returns, the events that were queued before but not yet recorded."""
    if not digests:
        return []
    rows = InboxEvent.objects.filter(digest__in=bulk.of(digests)).exclude(state=State.DONE)
    if undone := list(rows.values_list("digest", flat=True)):
        rows.update(state=State.DONE, reason=None)
        inbox_readings.forget(undone)
    return undone


def replay(events: QuerySet[InboxEvent]) -> int:
    failed = events.filter(state=State.FAILED)
    return failed.update(state=State.PENDING, attempts=0, leased_until=0, reason=None)


def discard(events: QuerySet[InboxEvent]) -> int:
    return events.filter(state=State.FAILED).delete()[0]


def _check(arrivals: Arrivals, access: Access, compute: Compute | None) -> _Checked:
    notes: Notes = {}
    digests: dict[int, str] = {}
    checked: dict[str, Arrival] = {}
    as_read: dict[str, Observation] = {}
    refusals: dict[int, Refusal] = {}
    permissions, capture = Permissions(access), CaptureCheck()
    compute = compute or (access.token.compute if access.token else None)
    # Privileges decide what an event records, so events are deduplicated for each sender.
    sender = f"{access.user and access.user.pk}:{access.token and access.token.sources}".encode()
    permissions.look_up([x.observation for x in arrivals if isinstance(x, Arrival)])
    for position, arrival in enumerate(arrivals):
        try:
            if compute:
                arrival = _on_compute(capture.admit(compute, arrival), compute.name)
            if isinstance(arrival, Unreadable):
                raise arrival.error()
            observation = permissions.vet_event(arrival.observation)
            if compute:
                capture.note_event(compute)
            elif (kept := capture.admit_as_named(arrival)) is not arrival:
                arrival, observation = kept, permissions.vet_event(kept.observation)
            # The key starts with the event's time, so new keys are adjacent in the index.
            key = f"{observation.moment:x}-{digest_of(sender + arrival.digest)}"
            checked[key] = Arrival(arrival.digest, arrival.body, observation)
            notes[position], digests[position] = observation.notes, key
            as_read[key] = arrival.observation
        except (BadInputError, ForbiddenError) as error:
            refusals[position] = error
    # A compute's counts are not worth refusing its event for.
    with _unless_locked():
        capture.close()
    return _Checked(checked, refusals, notes, digests, as_read)


def _on_compute(arrival: Arrival | Unreadable, compute: str) -> Arrival | Unreadable:
    run = arrival.observation.run if isinstance(arrival, Arrival) else None
    if isinstance(arrival, Unreadable) or not run or run.details.get("compute") == compute:
        return arrival
    text = with_compute(zstandard.decompress(arrival.body), compute)
    return read_arrivals([text], max(len(text), settings.MAX_EVENT_BYTES))[0]


def _rows(events: dict[str, Arrival], access: Access, state: InboxEvent.State) -> list[bulk.Row]:
    shared = (now(), *access.sender, state.value)
    return [
        (digest, event.body, event.observation.process.name.name, *shared, 0, 0, _notes(event))
        for digest, event in events.items()
    ]


def _notes(event: Arrival) -> str | None:
    return " ".join(f"{note}." for note in event.observation.notes) or None


def _insert(rows: Sequence[bulk.Row]) -> list[str]:
    """Returns the digests of the events that were new."""
    readings = {row[0]: row[READING] for row in rows if len(row) > READING}
    with transaction.atomic(savepoint=False):
        new = bulk.insert_missing(InboxEvent, COLUMNS, [row[:READING] for row in rows])
        inbox_readings.keep([(digest, readings[digest]) for digest in new if digest in readings])
    return new


@contextmanager
def _unless_locked() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        if not is_locked(error):
            raise


def _queue(rows: Sequence[bulk.Row]) -> None:
    with _unless_locked():
        _insert(rows)
        return
    overflow.keep(msgpack.encode((_senders(rows), rows)), len(rows))
    wakeups.overflow.set()


def _senders(rows: Sequence[bulk.Row]) -> list[str]:
    """Who sent each row, in terms that outlast a restore, which may give IDs to others."""

    @cache
    def sender(user: int | None, token: int | None) -> str:
        users = User.objects.filter(pk=user or 0).values_list("date_joined")
        tokens = Token.objects.filter(pk=token or 0).values_list("uid")
        return str([*users, *tokens])

    return [sender(*row[SENDER]) for row in rows]


def take_in_overflow() -> None:
    """Moves its events to the inbox, waiting for the lock as long as it takes."""
    while files := overflow.files()[:OVERFLOW_FILES]:
        with _unless_locked():
            with bulk.write_lock():
                for file in files:
                    _take_in(file)
            for file in files:
                file.unlink(missing_ok=True)
            wakeups.events.set()
        time.sleep(POLL_SECONDS / 10)


def _take_in(file: Path) -> None:
    try:
        senders, rows = msgpack.decode(file.read_bytes())
    except FileNotFoundError:
        # Another server has taken it.
        return
    except DecodeError:
        logger.error("%s cannot be read.", file.rename(file.with_suffix(".damaged")))
        return
    same = zip(rows, senders, _senders(rows), strict=True)
    _insert([tuple(row) for row, before, after in same if before == after])


_group_commit = GroupCommit(_queue)
