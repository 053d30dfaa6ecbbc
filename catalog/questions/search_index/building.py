"""Adds new and changed rows to the index, a few thousand at a time. Recording does none of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import zstandard

from catalog.models import bulk
from catalog.models.base import new_uid
from catalog.models.search import SearchBlock, SearchChange, SearchMark
from catalog.questions.search_index import bitmaps, terms
from catalog.questions.search_index.terms import DATASETS, SUBJECTS, Subject

#: Fewer rows cost a search less to read than they would cost to index.
WORTH_INDEXING = 500
ROWS_AT_A_TIME = 5000

_CHANGES = "(SELECT count(*) FROM (SELECT 1 FROM catalog_searchchange LIMIT {most}) c)"
_STATE = " UNION ALL ".join(
    f"SELECT '{x.key}', (SELECT max(id) FROM {x.table}), "
    f"(SELECT last FROM catalog_searchmark WHERE subject = '{x.key}'), "
    + (_CHANGES if x is DATASETS else "0")
    for x in SUBJECTS
)


class Progress(NamedTuple):
    """How far one subject is indexed."""

    newest: int
    indexed: int
    changes: int

    @property
    def behind(self) -> int:
        """At least the number of rows that wait, until that is very large."""
        return max(0, self.newest - self.indexed) + self.changes


def progress() -> dict[Subject, Progress]:
    rows = bulk.fetch(_STATE, most=10 * ROWS_AT_A_TIME)
    found = {key: Progress(*(x or 0 for x in numbers)) for key, *numbers in rows}
    return {subject: found[subject.key] for subject in SUBJECTS}


def index_some() -> bool:
    """False if there was too little to do."""
    for subject, found in progress().items():
        if found.behind >= WORTH_INDEXING:
            _index(subject)
            return True
    return False


def _mark(subject: Subject) -> tuple[int, str]:
    marks = SearchMark.objects.filter(subject=subject.key)
    return marks.values_list("last", "version").first() or (0, "")


def _index(subject: Subject) -> None:
    last, _ = mark = _mark(subject)
    sql = f"SELECT id FROM {subject.table} WHERE id > {{last}} ORDER BY id LIMIT {{most}}"
    ids = [pk for (pk,) in bulk.fetch(sql, last=last, most=ROWS_AT_A_TIME)]
    last = max(ids, default=last)
    if subject is DATASETS and len(ids) < ROWS_AT_A_TIME:
        ids += SearchChange.objects.order_by("pk").values_list("pk", flat=True)[:ROWS_AT_A_TIME]
    rows, names = read = _read(subject, ids)
    replaced, blocks = _merged(subject, _holders(rows, names))
    with bulk.write_lock():
        # Otherwise another server, an event or a restore came between, and it is tried again.
        if (_mark(subject), _read(subject, ids)) == (mark, read):
            bulk.delete(SearchBlock, replaced)
            bulk.insert(SearchBlock, "term block bits", blocks)
            bulk.delete(SearchChange, ids if subject is DATASETS else (), "dataset")
            SearchMark(subject.key, last, new_uid()).save()


def _read(subject: Subject, ids: Collection[int]) -> tuple[set[bulk.Row], set[bulk.Row]]:
    """The rows, and each name that a dataset among them has."""
    wanted = bulk.numbers(ids)
    sql = f"SELECT id, {subject.columns} FROM {subject.table} WHERE id IN {{ids}}"
    names = (
        "SELECT id, lookup FROM catalog_dataset WHERE id IN {ids} UNION ALL "
        "SELECT merged_into_id, lookup FROM catalog_dataset WHERE merged_into_id IN {ids}"
    )
    rows = set(bulk.fetch(sql, ids=wanted))
    return rows, set(bulk.fetch(names, ids=wanted) if subject is DATASETS else ())


def _holders(rows: set[bulk.Row], names: set[bulk.Row]) -> dict[int, dict[str, list[int]]]:
    """By block and term, the IDs of the rows."""

    def with_terms() -> Iterator[tuple[int, list[str]]]:
        # Columns share few labels.
        of_label = {label: terms.of_label(label) for label in {row[1] for row in rows}}
        for pk, label, kind, place in rows:
            yield pk, of_label[label]
            yield pk, [f"{f}{x}" for f, x in ((terms.KIND, kind), (terms.PLACE, place)) if x]
        yield from ((pk, terms.in_text(terms.NAME, name)) for pk, name in names)

    holders: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for pk, found in with_terms():
        by_term = holders[pk // bitmaps.BLOCK]
        for term in found:
            by_term[term].append(pk)
    return holders


def _merged(
    subject: Subject, holders: dict[int, dict[str, list[int]]]
) -> tuple[list[int], list[bulk.Row]]:
    """The stored rows that gain bits, and the rows that take their place."""
    compress, decompress = zstandard.ZstdCompressor(1).compress, zstandard.decompress
    replaced, made = list[int](), list[bulk.Row]()
    for block, by_term in holders.items():
        stored = {term: (pk, x) for pk, term, _, x in bitmaps.stored(subject, by_term, [block])}
        for term, ids in by_term.items():
            pk, data = stored.get(term, (None, None))
            old = bitmaps.from_bytes(decompress(data)) if data else 0
            if (new := old | bitmaps.of_ids(ids)) != old:
                made.append((subject.key + term, block, compress(bitmaps.to_bytes(new))))
                replaced += [pk] if pk else []
    return replaced, made
