"""Finds which longer names the short names in one import's scripts can and cannot mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from catalog.readers.scripts.placeholders import known_ending, may_be
from catalog.readers.sql.model import (
    Create,
    Flow,
    RefKind,
    Rename,
    ScriptLineage,
    Statement,
    TableRef,
)
from catalog.readers.unknowns import has_unknown

Parts = tuple[str, ...]
#: Where Spark puts a table whose name has no catalog.
DEFAULT_CATALOGS = ("hive_metastore", "spark_catalog")


def _key(ref: TableRef) -> Parts:
    return tuple(map(str.lower, ref.parts))


def _tables(refs: Iterable[TableRef]) -> list[TableRef]:
    return [x for x in refs if x.kind is RefKind.TABLE and not (x.link or x.temporary or x.system)]


def _endings(parts: Parts) -> Iterator[Parts]:
    return (parts[start:] for start in range(1, len(parts)))


def tables_named(statement: Statement) -> list[TableRef]:
    changed = (getattr(x, end, None) for x in statement.changes for end in ("table", "to", "other"))
    written = (write.target for write in statement.writes)
    return _tables([*statement.reads, *written, *filter(None, changed)])


def _copies(statement: Statement) -> Iterator[tuple[TableRef, TableRef]]:
    """Each table whose values go into another. One that only filters rows is left out."""
    for write in statement.writes:
        filters = {x.source for x in write.flows} - {
            x.source for x in write.flows if x.target_column
        }
        yield from ((source, write.target) for source in write.inputs if source not in filters)
    yield from ((x.table, x.to) for x in statement.changes if isinstance(x, Rename))


def for_ordering(lineage: ScriptLineage) -> ScriptLineage:
    """Without the columns and texts, which take most of the memory and bear on no name or order."""

    def few(flows: Iterable[Flow]) -> tuple[Flow, ...]:
        kept = {(x.source, not x.target_column): x for x in flows}.values()
        return tuple(Flow(x.source, "", x.target_column, x.type, "", 1) for x in kept)

    def bare(statement: Statement) -> Statement:
        writes = (replace(x, flows=few(x.flows), columns=()) for x in statement.writes)
        changes = (
            replace(x, columns=None) if isinstance(x, Create) else x for x in statement.changes
        )
        return replace(
            statement,
            text="",
            writes=tuple(writes),
            changes=tuple(changes),
            result=(),
            result_columns=(),
        )

    return replace(lineage, statements=tuple(map(bare, lineage.statements)))


class ShortNames:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self._apart: dict[Parts, set[Parts]] = defaultdict(set)
        self._made: dict[Parts, list[TableRef]] = defaultdict(list)
        self._feeds: dict[Parts, set[Parts]] = defaultdict(set)
        made: dict[Parts, TableRef] = {}
        named: dict[Parts, TableRef] = {}
        for statement in statements:
            created = (x.table for x in statement.changes if isinstance(x, Create))
            made |= {_key(ref): ref for ref in _tables(created)}
            named |= {_key(ref): ref for ref in tables_named(statement)}
            for source, target in _copies(statement):
                self._feeds[_key(source)].add(_key(target))
        for parts in named:
            for short in named.keys() & _endings(parts):
                is_default = parts[0] in DEFAULT_CATALOGS and len(short) == 2 and short in made
                if (parts in made or is_default) and not has_unknown(named[parts].name):
                    self._made[short].append(made.get(parts, named[parts]))
                are_made = short in made and parts in made
                if are_made or self._leads(short, parts) or self._leads(parts, short):
                    self._apart[short].add(parts)
        self._match_variables(named)
        #: No short name among them has a longer one.
        self.is_empty = not (self._apart or self._made)

    def _match_variables(self, named: Mapping[Parts, TableRef]) -> None:
        """`${schema}.orders` may be any `orders` that neither feeds it nor is fed by it."""
        by_label = defaultdict(list)
        for parts in named:
            by_label[parts[-1]].append(parts)
        for pattern in (x for x in named if has_unknown("".join(x)) and known_ending(x)):
            for parts in (x for x in by_label[pattern[-1]] if x != pattern):
                if self._leads(pattern, parts) or self._leads(parts, pattern):
                    self._apart[pattern].add(parts)
                elif not has_unknown("".join(parts)) and may_be(pattern, parts):
                    self._made[pattern].append(named[parts])

    def _leads(self, start: Parts, end: Parts) -> bool:
        """Over the names in the text. Nothing is stored yet, so this is no `graph.traversal`."""
        seen, frontier = {start}, {start}
        while frontier and end not in seen:
            frontier = {x for parts in frontier for x in self._feeds.get(parts, ())} - seen
            seen |= frontier
        return end in seen

    def apart_from(self, ref: TableRef) -> set[Parts]:
        """Longer names that it cannot mean: one feeds the other, or both are created.

        `CREATE TABLE sales.orders AS SELECT * FROM prod.sales.orders` names two tables.
        """
        return self._apart.get(_key(ref), set())

    def made_as(self, ref: TableRef) -> list[TableRef]:
        """The tables that the import creates under a longer form of this name.

        For a name with a variable, they are all that the import names and that it may be.
        """
        if not (made := self._made.get(_key(ref))):
            return []
        apart = self.apart_from(ref)
        return sorted((x for x in made if _key(x) not in apart), key=_key)

    def full_parts(self, parts: Parts) -> Parts:
        """The name under which the import creates it, if there is just one."""
        if not self._made:
            return parts
        found = self.made_as(TableRef(parts))
        return found[0].parts if len(found) == 1 else parts
