"""Takes events in. One is acknowledged only after it is committed here."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import zstandard
from django.conf import settings
from django.db.models import QuerySet

from catalog.access import Access, ForbiddenError, Refusal
from catalog.facts import BadInputError, LimitError, Observation
from catalog.ingest.gate import CaptureOffError, Gate
from catalog.ingest.recorder import record
from catalog.ingest.reports import digest_of
from catalog.ingest.sql.pending import read_pending
from catalog.ingest.vetting import Vetting
from catalog.models import InboxEvent, bulk
from catalog.models.base import now
from catalog.models.computes import Compute
from catalog.readers.openlineage import read_event
from catalog.readers.openlineage.marks import with_compute
from catalog.readers.redact import redact_json

State = InboxEvent.State


class Checked(NamedTuple):
    body: bytes
    observation: Observation


def accept(
    events: Sequence[bytes], access: Access, compute: Compute | None = None
) -> dict[int, Refusal]:
    """Queues the good events, and returns the reasons against the others by position."""
    checked, refusals = _check(events, access, compute)
    _store(checked, access, State.PENDING)
    # A listener that is left running has done nothing wrong.
    return {at: why for at, why in refusals.items() if not isinstance(why, CaptureOffError)}


def record_now(
    events: Sequence[bytes], access: Access, compute: Compute | None = None
) -> dict[int, Refusal]:
    """Like `accept`, but the good events are recorded when it returns."""
    checked, refusals = _check(events, access, compute)
    with bulk.write_lock():
        record([checked[digest].observation for digest in _store(checked, access, State.DONE)])
    read_pending()
    return refusals


def replay(events: QuerySet[InboxEvent]) -> int:
    failed = events.filter(state=State.FAILED)
    return failed.update(state=State.PENDING, attempts=0, leased_until=0, reason=None)


def discard(events: QuerySet[InboxEvent]) -> int:
    return events.filter(state=State.FAILED).delete()[0]


def _check(
    events: Sequence[bytes], access: Access, compute: Compute | None
) -> tuple[dict[str, Checked], dict[int, Refusal]]:
    checked: dict[str, Checked] = {}
    refusals: dict[int, Refusal] = {}
    vetting, compress = Vetting(access), zstandard.ZstdCompressor().compress
    gate, compute = Gate(), compute or (access.token.compute if access.token else None)
    # What an event may state depends on who sent it, so each sender's copy is its own.
    sender = f"{access.user and access.user.pk}:{access.token and access.token.sources}".encode()
    for position, text in enumerate(events):
        try:
            if len(text) > settings.MAX_EVENT_BYTES:
                raise LimitError("The event", "MAX_EVENT_BYTES", settings.MAX_EVENT_BYTES)
            if compute:
                gate.admit(compute)
            text = _redacted(text)
            observation = vetting.vetted(read_event(text))
            if compute is None:
                gate.admit_as_named(observation)
            elif observation.run and observation.run.details.get("compute") != compute.name:
                text = with_compute(text, compute.name)
                observation = vetting.vetted(read_event(text))
            checked[digest_of(sender + text)] = Checked(compress(text), observation)
        except (BadInputError, ForbiddenError) as error:
            refusals[position] = error
    gate.close()
    return checked, refusals


def _redacted(text: bytes) -> bytes:
    try:
        return redact_json(text.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadInputError(str(error)) from None
    except RecursionError:
        raise BadInputError("The event is nested too deeply.") from None


def _store(events: dict[str, Checked], access: Access, state: InboxEvent.State) -> list[str]:
    """Returns the digests of those that were not there yet."""
    shared = (now(), *access.sender, state.value)
    rows = [
        (digest, event.body, event.observation.process.name.name, *shared, 0, 0)
        for digest, event in events.items()
    ]
    columns = "digest body subject received sender_id token_id state attempts leased_until"
    return bulk.insert_missing(InboxEvent, columns, rows)
