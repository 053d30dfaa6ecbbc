"""Records what waits in the inbox. The embedded thread and Celery workers both call `drain`."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

import zstandard
from django.db.models import QuerySet
from django.db.models.functions import Length

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError, Observation
from catalog.ingest import inbox_readings
from catalog.ingest.context import importing
from catalog.ingest.inbox import State
from catalog.ingest.permissions import Permissions
from catalog.ingest.scripts import pending
from catalog.ingest.scripts.needs import has_marked
from catalog.models import InboxEvent, Script, bulk, leases
from catalog.models.outages import is_unavailable
from catalog.readers.openlineage import read_event

BATCH_EVENTS = 1000
BATCH_COMPRESSED_BYTES = 4 * 1024 * 1024
MAX_ATTEMPTS = 5
MAX_LEASE = timedelta(minutes=1)
LEASING_LOCK = bulk.WRITE_LOCK + 1

#: An event's number and digest, as a restore may give the number to another.
Key = tuple[int, str]
#: A user and a token.
Sender = tuple[int | None, int | None]

logger = logging.getLogger(__name__)


def waiting() -> QuerySet[InboxEvent]:
    return InboxEvent.objects.filter(leases.is_free(), state=State.PENDING).order_by("pk")


def has_work() -> bool:
    return waiting().exists() or Script.waiting().exists()


def drain() -> None:
    while has_work():
        while waiting().exists():
            record_batch()
        read_scripts()


def read_scripts() -> None:
    """Reads the SQL that recorded events brought, or marked as pending, until another waits."""
    while pending.read_some() and not waiting().exists():
        pass
    # What it marked is the workers' to read, and no later import's.
    has_marked.set(False)


def record_batch() -> None:
    with _leases.holding() as start_lease:
        ids = _lease(start_lease)
        with _leases.attempt(ids):
            _record(_read(ids))
    has_marked.set(False)


def _pending(ids: Collection[int]) -> QuerySet[InboxEvent]:
    """Excludes ended states: PostgreSQL expects few pending rows, and would scan a backlog."""
    ended = State.DONE, State.FAILED
    return InboxEvent.objects.filter(pk__in=bulk.among(ids)).exclude(state__in=ended)


_leases = leases.Leases("recording", _pending, MAX_LEASE)


def _fail(event: int, reason: str) -> None:
    """Its reading goes first, so that a replay starts from the text."""
    inbox_readings.forget(list(_pending([event]).values_list("digest", flat=True)))
    _pending([event]).update(state=State.FAILED, reason=reason)


def _lease(start_lease: leases.Start) -> list[int]:
    # Not the write lock, so that one worker can read its batch while another records.
    with bulk.exclusive(LEASING_LOCK):
        ids, size = list[int](), 0
        rows = waiting().values_list("pk", "attempts", "leased_until", Length("body"))
        rows = rows[:BATCH_EVENTS]
        living = leases.still_held({lease for _, attempts, lease, _ in rows if attempts})
        # A worker that waits behind a long import has not stopped, so its attempt goes on.
        taken_over = {pk for pk, attempts, lease, _ in rows if attempts and lease in living}
        for pk, started, _, length in rows:
            attempts = started - (pk in taken_over)
            if attempts >= MAX_ATTEMPTS:
                _fail(pk, f"A worker stopped while recording it, {attempts} times.")
            elif ids and (attempts > 1 or size + length > BATCH_COMPRESSED_BYTES):
                break
            else:
                ids.append(pk)
                size += length
                # Its batch has twice stopped a worker, so each of its events is now tried alone.
                if attempts > 1:
                    break
        _leases.take(ids, taken_over, start_lease())
    return ids


@contextmanager
def _failing(pk: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_unavailable(error):
            raise
        _fail(pk, _reason(error))


def _read(ids: Sequence[int]) -> dict[Key, Observation]:
    read: dict[Key, tuple[Sender, Observation]] = {}
    decompress = zstandard.ZstdDecompressor().decompress
    rows = _pending(ids).values_list("pk", "digest", "body", "sender", "token")
    known = inbox_readings.load([row[1] for row in rows])
    # A job name belongs to its first sender, and PostgreSQL returns rows in any order.
    for pk, digest, body, user, token in sorted(rows, key=lambda row: row[0]):
        with _failing(pk):
            read[pk, digest] = (user, token), known.get(digest) or read_event(decompress(body))

    @cache
    def permissions(sender: Sender) -> Permissions:
        made = Permissions(Access.of(*sender))
        made.look_up([x for by, x in read.values() if by == sender])
        return made

    vetted = {}
    for key, (sender, observation) in read.items():
        with _failing(key[0]):
            vetted[key] = permissions(sender).vet_event(observation)
    return vetted


def _record(observations: dict[Key, Observation]) -> None:
    """Records vetted events. A batch that fails is halved, to find the event at fault."""
    try:
        with (
            importing(Access(), reads_pending=False) as context,
            context.lock(),
            bulk.indivisible(),
        ):
            # Another worker may have taken over after this one's lease ran out.
            rows = _pending([pk for pk, _ in observations]).values_list("pk", "digest")
            undone = [key for key in sorted(rows) if key in observations]
            context.record([observations[key] for key in undone])
            _pending([pk for pk, _ in undone]).update(state=State.DONE)
            inbox_readings.forget([digest for _, digest in undone])
    except Exception as error:
        if is_unavailable(error):
            raise
        items = list(observations.items())
        if len(items) == 1:
            ((pk, _),) = observations
            _fail(pk, _reason(error))
        else:
            _record(dict(items[: len(items) // 2]))
            _record(dict(items[len(items) // 2 :]))


def _reason(error: Exception) -> str:
    if isinstance(error, BadInputError | ForbiddenError):
        return str(error)
    logger.error("An event could not be recorded.", exc_info=error)
    return f"{type(error).__name__}: {error}"
