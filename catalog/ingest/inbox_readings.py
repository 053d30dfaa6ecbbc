"""Carries what was read in an event from the request that accepts it to the worker that records it.

A reading only saves work. An event that has none, or one of another release, is read from its text.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version

import zstandard
from msgspec import DecodeError, msgpack

from catalog.facts import Observation
from catalog.models import InboxReading, bulk

_encode, _decode = msgpack.Encoder().encode, msgpack.Decoder(Observation).decode


@cache
def _stamp() -> bytes:
    return f"{version('headwater')} ".encode()


def packed(observations: Iterable[Observation]) -> Iterator[bytes]:
    """They must be as they were read, since the worker vets them itself."""
    compress = zstandard.ZstdCompressor(level=1).compress
    return (_stamp() + compress(_encode(x)) for x in observations)


def keep(rows: Sequence[bulk.Row]) -> None:
    """Each is a digest and a packed reading. Call it in the transaction that queues them."""
    if rows:
        bulk.insert_missing(InboxReading, "digest body", rows)


def load(digests: Collection[str]) -> dict[str, Observation]:
    rows = bulk.fetch(
        "SELECT r.digest, r.body FROM {digests} d CROSS JOIN catalog_inboxreading r "
        "WHERE r.digest = d.value",
        digests=bulk.texts(digests),
    )
    found, stamp, decompress = {}, _stamp(), zstandard.ZstdDecompressor().decompress
    for digest, body in rows:
        if body[: len(stamp)] == stamp:
            with suppress(DecodeError, zstandard.ZstdError):
                found[digest] = _decode(decompress(body[len(stamp) :]))
    return found


def forget(digests: Collection[str]) -> None:
    """For events that are no longer pending."""
    if digests:
        InboxReading.objects.filter(digest__in=bulk.of(digests)).delete()
