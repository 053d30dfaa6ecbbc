"""Proposes the rows that may match a text, the closest first."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import reduce
from heapq import merge
from itertools import islice, repeat, starmap
from operator import and_, itemgetter, or_

from catalog.models import bulk
from catalog.models.search import SearchChange
from catalog.questions.search_index import bitmaps, terms
from catalog.questions.search_index.building import Progress
from catalog.questions.search_index.terms import Subject

#: With more rows waiting to be indexed, the table is scanned.
MAX_BEHIND = 5000
#: A little more than a search keeps, so that one query is usually enough.
FIRST_ROWS = 1030
MAX_ROWS = 5000
STARTS, CONTAINS, ELSEWHERE = 1, 2, 3

#: How close the label is to the text, the label's length, and the row's ID.
Rank = tuple[int, int, int]
#: Of some IDs, gives the rows that match. Each begins with its ID and its label.
Fetch = Callable[[list[int]], Iterable[bulk.Row]]

_row = itemgetter(1)


def is_usable(progress: Progress) -> bool:
    return progress.indexed > 0 and progress.behind <= MAX_BEHIND


def _all_of(found: dict[str, int], wanted: Iterable[str]) -> int:
    return reduce(and_, (found.get(term, 0) for term in wanted), -1)


def _ranked(rows: Iterable[bulk.Row], text: str) -> list[tuple[Rank, bulk.Row]]:
    wanted = text.lower()
    places = ((row[1].lower().find(wanted), row) for row in rows)
    return [
        ((ELSEWHERE if at < 0 else CONTAINS if at else STARTS, len(row[1]), row[0]), row)
        for at, row in places
    ]


def _by_length(bits: int, found: dict[str, int], bit: int, length: int = 0) -> Iterator[bulk.Row]:
    """Splits rows by each binary digit of their length in turn, the shortest first."""
    if bit < 0:
        yield length, bits
        return
    for value in (0, 1):
        if some := bits & found.get(terms.length_digit(bit, value), 0):
            yield from _by_length(some, found, bit - 1, length | value << bit)


class Candidates:
    """The rows that may have all the words, and `also` these terms."""

    def __init__(
        self, subject: Subject, progress: Progress, words: Collection[str], also: Iterable[str]
    ) -> None:
        self._subject = subject
        self._waiting = set(range(progress.indexed + 1, progress.newest + 1))
        # Before the bitmaps, as a change is forgotten once it is in them.
        if progress.changes:
            self._waiting.update(SearchChange.objects.values_list("pk", flat=True))
        wanted = [term for word in words for term in terms.to_contain(subject.sought, word)]
        wanted += also
        found = bitmaps.read(subject, wanted).items()
        self._blocks = {block: bits for block, x in found if (bits := _all_of(x, wanted))}

    def __len__(self) -> int:
        return len(self._waiting) + sum(bits.bit_count() for bits in self._blocks.values())

    def __iter__(self) -> Iterator[int]:
        yield from self._waiting
        for block, bits in self._blocks.items():
            yield from bitmaps.ids_in(block, bits)

    def best(
        self, text: str, fetch: Fetch, places: Callable[[], Iterable[int]] | None = None
    ) -> Iterator[bulk.Row]:
        """The rows that match, by `Rank`. Only about as many are fetched as are taken.

        `places` gives the schemas or workspaces outside of which `fetch` finds nothing.
        """
        if len(self) <= FIRST_ROWS:
            yield from map(_row, sorted(_ranked(fetch(list(self)), text)))
            return
        ids, seen, size = set(self._waiting), set[int](), FIRST_ROWS
        found, queue = list[tuple[Rank, bulk.Row]](), self._in_order(text)
        while proposed := list(islice(queue, size)):
            ids = ids.union(map(itemgetter(2), proposed)) - seen
            seen |= ids
            rows = _ranked(fetch(list(ids)), text)
            found = sorted(found + rows)
            # No row ranks better than it was proposed, so none of the rest comes before these.
            sure = bisect_right(found, proposed[-1], key=itemgetter(0))
            yield from map(_row, found[:sure])
            del found[:sure]
            size = min(2 * size, MAX_ROWS)
            if places and len(rows) < len(ids) / 2:
                self._keep_to(places())
                places, queue = None, self._in_order(text)
        if not seen:
            found = sorted(_ranked(fetch(list(ids)), text))
        yield from map(_row, found)

    def _keep_to(self, places: Iterable[int]) -> None:
        found = bitmaps.read(self._subject, (f"{terms.PLACE}{x}" for x in places), self._blocks)
        for block, bits in list(self._blocks.items()):
            self._blocks[block] = bits & reduce(or_, found[block].values(), 0)

    def _in_order(self, text: str) -> Iterator[Rank]:
        """Each row, with the best rank that it may have."""
        inside, start = terms.to_contain(terms.LABEL, text), terms.to_start_with(text)
        wanted = [*inside, *start, *terms.length_digits()]
        blocks = bitmaps.read(self._subject, wanted, self._blocks)

        def equals(block: int, left: int) -> Iterator[tuple[int, int, int, int]]:
            found = blocks[block]
            for closeness, needed in (STARTS, inside + start), (CONTAINS, inside), (ELSEWHERE, []):
                close = left & _all_of(found, needed)
                left ^= close
                for length, bits in _by_length(close, found, terms.LENGTH_BITS - 1):
                    yield closeness, length, block, bits

        for closeness, length, block, bits in merge(*starmap(equals, self._blocks.items())):
            yield from zip(repeat(closeness), repeat(length), bitmaps.ids_in(block, bits))
