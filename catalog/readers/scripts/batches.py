"""Groups scripts that have no bearing on each other, so that they can be recorded at once."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from catalog.readers.scripts.short_names import tables_named
from catalog.readers.sql.model import (
    CreateContainer,
    DropContainer,
    ScriptLineage,
    Statement,
    TableRef,
    Truncate,
)

MAX_BATCH_SCRIPTS = 100
T = TypeVar("T")


class Labels(Struct, frozen=True):
    """The last words of the tables that a script names. Scripts that share none are unrelated."""

    named: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()
    #: Created, altered, renamed or dropped.
    defined: frozenset[str] = frozenset()

    @classmethod
    def of(cls, statements: Collection[Statement]) -> "Labels":
        changes = (y for x in statements for y in x.changes if not isinstance(y, Truncate))
        ends = (getattr(x, end, None) for x in changes for end in ("table", "to", "other"))
        defined = _labels(filter(None, ends))
        written = _labels(write.target for x in statements for write in x.writes)
        named = _labels(ref for x in statements for ref in tables_named(x))
        named |= _labels(ref for x in statements for ref in x.reads if ref.uri or ref.link)
        return cls(named | written | defined, written | defined, defined)


def _labels(refs: Iterable[TableRef]) -> frozenset[str]:
    return frozenset(ref.parts[-1].lower() for ref in refs if not ref.temporary)


def in_slices(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """For what an import has of each script or table, and must not record in one transaction."""
    return (items[x : x + MAX_BATCH_SCRIPTS] for x in range(0, len(items), MAX_BATCH_SCRIPTS))


def in_batches(
    scripts: Mapping[str, ScriptLineage], labels_of: Callable[[str], Labels]
) -> Iterator[list[str]]:
    """Their names, in the order given."""
    batch: list[str] = []
    named, written, is_closed = set[str](), set[str](), False
    for name, lineage in scripts.items():
        labels = labels_of(name)
        changes = (y for x in lineage.statements for y in x.changes)
        is_alone = any(isinstance(x, CreateContainer | DropContainer) for x in changes)
        is_related = written & labels.named or named & labels.written
        if batch and (is_alone or is_closed or is_related or len(batch) >= MAX_BATCH_SCRIPTS):
            yield batch
            batch, named, written = [], set(), set()
        batch.append(name)
        named |= labels.named
        written |= labels.written
        is_closed = is_alone
    if batch:
        yield batch
