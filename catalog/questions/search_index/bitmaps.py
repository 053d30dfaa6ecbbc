"""Sets of row IDs as the bits of numbers, one number for each block of IDs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import zstandard
from django.db import connection

from catalog.models import bulk
from catalog.questions.search_index.terms import Subject

BLOCK = 32768
#: By block, and then by term. What is absent is 0.
Blocks = dict[int, dict[str, int]]

_NOT_ZERO = re.compile(rb"[^\0]")
_BITS = [[bit for bit in range(8) if byte >> bit & 1] for byte in range(256)]


def to_bytes(bits: int) -> bytes:
    return bits.to_bytes((bits.bit_length() + 7) // 8, "little")


def from_bytes(data: bytes) -> int:
    return int.from_bytes(data, "little")


def of_ids(ids: Iterable[int]) -> int:
    """They are of one block."""
    data = bytearray(BLOCK // 8)
    for pk in ids:
        data[pk % BLOCK >> 3] |= 1 << (pk & 7)
    return from_bytes(bytes(data))


def ids_in(block: int, bits: int) -> Iterator[int]:
    data = to_bytes(bits)
    for found in _NOT_ZERO.finditer(data):
        at = found.start()
        first = block * BLOCK + at * 8
        for bit in _BITS[data[at]]:
            yield first + bit


def stored(subject: Subject, terms: Iterable[str], blocks: Collection[int] = ()) -> list[bulk.Row]:
    """The row's ID, the term, the block and the compressed bits. By default, of all blocks."""
    sql = "SELECT b.id, substr(b.term, 2), b.block, b.bits FROM catalog_searchblock b WHERE b.term "
    # PostgreSQL takes a subquery for a hundred terms, and would scan the whole table for them.
    sql += "= ANY(ARRAY{terms})" if connection.vendor == "postgresql" else "IN {terms}"
    sql += " AND b.block BETWEEN {low} AND {high}" if blocks else ""
    wanted = bulk.texts(subject.key + term for term in set(terms))
    return bulk.fetch(sql, terms=wanted, low=min(blocks, default=0), high=max(blocks, default=0))


def read(subject: Subject, terms: Iterable[str], blocks: Collection[int] = ()) -> Blocks:
    found: Blocks = defaultdict(dict)
    decompress = zstandard.ZstdDecompressor().decompress
    for _, term, block, data in stored(subject, terms, blocks):
        found[block][term] = from_bytes(decompress(data))
    return found
