"""The links in force at one moment, with renamed tables followed and dead ends left out."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from catalog.access import Access
from catalog.facts import Origin
from catalog.graph.column_names import ColumnNames
from catalog.graph.shapes import Direction
from catalog.graph.unread import Unread, UnreadStatements
from catalog.models import Absence, Dataset, Schema, bulk, renames
from catalog.models.base import NOW, in_force
from catalog.models.lineage import Claim, decode_claim

IN_FORCE = "t.valid_to > {moment} AND t.valid_from <= {moment}"
OF_STATEMENTS = (
    "SELECT t.id, e.source_id, t.target_id, t.process_id FROM {ids} n "
    "CROSS JOIN catalog_statement t LEFT JOIN catalog_edge e ON e.statement_id = t.id "
)
QUERIES = {
    Direction.UPSTREAM: f"{OF_STATEMENTS} WHERE t.target_id = n.value AND {IN_FORCE}",
    Direction.DOWNSTREAM: (
        "SELECT t.statement_id, t.source_id, t.target_id, t.process_id FROM {ids} n "
        f"CROSS JOIN catalog_edge t WHERE t.source_id = n.value AND {IN_FORCE}"
    ),
}

READERS = (
    "SELECT n.value, (SELECT count(DISTINCT nullif(t.target_id, t.source_id)) "
    f"FROM catalog_edge t WHERE t.source_id = n.value AND {IN_FORCE}) FROM {{ids}} n"
)
# Apart from the count, which a join makes five times slower on PostgreSQL.
WITH_ABSENT_READERS = (
    "SELECT DISTINCT t.source_id FROM {ids} n CROSS JOIN catalog_edge t "
    f"CROSS JOIN catalog_absence a WHERE t.source_id = n.value AND {IN_FORCE} "
    "AND a.dataset_id = t.target_id AND a.valid_to > {moment} AND a.valid_from <= {moment}"
)
ANY_ABSENT_OR_UNREAD = (
    "SELECT EXISTS (SELECT 1 FROM catalog_absence), EXISTS (SELECT 1 FROM catalog_unreadname)"
)


class Link(NamedTuple):
    statement: int
    source: int | None
    target: int | None
    process: int

    def end(self, direction: Direction) -> int | None:
        return self.source if direction is Direction.UPSTREAM else self.target

    def start(self, direction: Direction) -> int | None:
        return self.target if direction is Direction.UPSTREAM else self.source


class Marks(NamedTuple):
    """What a statement's row tells without decoding its claim."""

    origin: Origin
    is_stale: bool
    has_gaps: bool


class Lineage:
    """It remembers what it has read, so make one for each question."""

    def __init__(self, access: Access, moment: int = NOW, *, external: bool = False) -> None:
        """With `external`, walks go on through external catalogs."""
        self.access, self.moment, self._goes_external = access, moment, external
        self._links: dict[Direction, dict[int, list[Link]]] = {side: {} for side in Direction}
        self._of_processes: dict[frozenset[int], list[Link]] = {}
        self.columns = ColumnNames(moment)
        self._unread = UnreadStatements(access, moment)
        self._claims: dict[int, Claim] = {}
        self._marks: dict[int, Marks] = {}
        self._moved: dict[int, int] = {}
        self._dropped: set[int] = set()
        self._checked: set[int] = set()

    def links(self, datasets: Collection[int], direction: Direction) -> list[Link]:
        """The links that lead from these datasets in this direction."""
        links = self._all_links(datasets, direction)
        return links if direction is Direction.UPSTREAM else self._without_dead_ends(links)

    def neighbour_counts(self, datasets: Collection[int], direction: Direction) -> dict[int, int]:
        counts = self._plain_reader_counts(datasets) if direction is Direction.DOWNSTREAM else {}
        ends: dict[int | None, set[int | None]] = defaultdict(set)
        rest = [pk for pk in datasets if pk not in counts]
        for link in self.links(rest, direction):
            ends[link.start(direction)].add(link.end(direction))
        return counts | {pk: len(ends[pk] - {None, pk}) for pk in rest}

    def _plain_reader_counts(self, datasets: Collection[int]) -> dict[int, int]:
        """The database counts a hub's thousands, unless a drop or a rename is involved."""
        plain = {pk for pk in datasets if pk not in self._links[Direction.DOWNSTREAM]}
        plain -= {self.current(pk) for pk in self.with_old_names(plain) - plain}
        if self._is_stored[0]:
            rows = bulk.fetch(WITH_ABSENT_READERS, ids=bulk.numbers(plain), moment=self.moment)
            plain.difference_update(pk for (pk,) in rows)
        return dict(bulk.fetch(READERS, ids=bulk.numbers(plain), moment=self.moment))

    def links_of_processes(self, processes: Collection[int]) -> list[Link]:
        sql = f"{OF_STATEMENTS} WHERE t.process_id = n.value AND {IN_FORCE}"
        if (wanted := frozenset(processes)) not in self._of_processes:
            self._of_processes[wanted] = self._without_dead_ends(self._fetch(sql, wanted))
        return list(self._of_processes[wanted])

    def links_of_statement(self, statement: int) -> list[Link]:
        return self._fetch(f"{OF_STATEMENTS} WHERE t.id = n.value", [statement])

    def claims(self, statements: Iterable[int]) -> dict[int, Claim]:
        wanted = set(statements)
        if missing := wanted.difference(self._claims):
            sql = "SELECT id, body FROM catalog_statement WHERE id IN {ids}"
            rows = bulk.fetch(sql, ids=bulk.numbers(missing))
            found = {pk: decode_claim(body) for pk, body in rows}
            self._claims |= found
            self._check(feed.source for claim in found.values() for feed in claim.feeds)
        # A statement may have been derived again since its link was read.
        return {pk: self._claims.get(pk) or Claim((), 0) for pk in wanted}

    def marks(self, statements: Iterable[int]) -> dict[int, Marks]:
        """Without those that have been derived again since their links were read."""
        wanted = set(statements)
        if missing := wanted.difference(self._marks):
            sql = "SELECT id, origin, stale, has_gaps FROM catalog_statement WHERE id IN {ids}"
            for pk, origin, stale, has_gaps in bulk.fetch(sql, ids=bulk.numbers(missing)):
                self._marks[pk] = Marks(Origin(origin), bool(stale), bool(has_gaps))
        return {pk: self._marks[pk] for pk in wanted if pk in self._marks}

    def perhaps_with_gaps(self, statements: Iterable[int]) -> set[int]:
        """Leaves out those that are known to have none."""
        return {pk for pk in statements if pk not in self._marks or self._marks[pk].has_gaps}

    def manual(self, statements: Iterable[int]) -> set[int]:
        """The statements that users drew by hand or imported as links."""
        return {pk for pk, x in self.marks(statements).items() if x.origin is Origin.MANUAL}

    def current(self, dataset: int) -> int:
        """The dataset that a name's table now is."""
        self._check([dataset])
        return self._moved.get(dataset, dataset)

    def as_named_then(self, dataset: int) -> int:
        """The dataset that a name's table was, if it got that name only later."""
        return dataset if self.moment == NOW else renames.name_at(dataset, self.moment)

    def dropped(self, datasets: Collection[int]) -> set[int]:
        self._check(datasets)
        return self._dropped.intersection(datasets)

    def external(self, datasets: set[int]) -> set[int]:
        """The datasets that are in external catalogs; none, if walks go through those."""
        if not datasets or not self._external_schemas:
            return set()
        rows = Dataset.objects.filter(
            pk__in=bulk.among(datasets), schema__in=bulk.among(self._external_schemas)
        )
        return set(rows.values_list("pk", flat=True))

    @cached_property
    def _external_schemas(self) -> list[int]:
        rows = Schema.objects.filter(catalog__external=True).values_list("pk", flat=True)
        return [] if self._goes_external else list(rows)

    def with_old_names(self, datasets: Collection[int]) -> set[int]:
        if not self._has_absences:
            return set(datasets)
        moved = Absence.objects.filter(in_force(self.moment), moved_to__in=bulk.among(datasets))
        return {*datasets, *moved.values_list("dataset", flat=True)}

    def unread(self, *groups: Collection[int]) -> frozenset[Unread]:
        """The statements that name these visible datasets, and were not understood."""
        if any(groups) and self._is_stored[1]:
            return self._unread.naming(set[int]().union(*groups))
        return frozenset()

    @property
    def _has_absences(self) -> bool:
        return bool(self._is_stored[0])

    @cached_property
    def _is_stored(self) -> bulk.Row:
        return bulk.fetch(ANY_ABSENT_OR_UNREAD)[0]

    def _check(self, datasets: Iterable[int | None]) -> None:
        if not self._has_absences:
            return
        if unknown := {dataset for dataset in datasets if dataset} - self._checked:
            rows = Absence.objects.filter(in_force(self.moment), dataset__in=bulk.among(unknown))
            for dataset, moved_to in rows.values_list("dataset", "moved_to"):
                if moved_to:
                    self._moved[dataset] = moved_to
                else:
                    self._dropped.add(dataset)
            self._checked |= unknown

    def _fetch(self, sql: str, ids: Collection[int]) -> list[Link]:
        rows = bulk.fetch(sql, ids=bulk.numbers(ids), moment=self.moment)
        self._check(end for row in rows for end in row[1:3])
        if moved := self._moved:
            rows = list({(s, moved.get(a, a), moved.get(b, b), p) for s, a, b, p in rows})
        return list(map(Link._make, rows))

    def _all_links(self, datasets: Collection[int], direction: Direction) -> list[Link]:
        known = self._links[direction]
        if missing := [dataset for dataset in datasets if dataset not in known]:
            found = defaultdict(list)
            for link in self._fetch(QUERIES[direction], self.with_old_names(missing)):
                found[link.start(direction)].append(link)
            known.update((dataset, found[dataset]) for dataset in missing)
        return [link for dataset in datasets for link in known[dataset]]

    def _without_dead_ends(self, links: list[Link]) -> list[Link]:
        """A dropped dataset stays in the graph only while something live descends from it.

        This decides which links there are, for every caller alike, so it is no `Traversal`.
        """
        if not self._has_absences:
            return links
        dead: set[int] = set()
        onward: list[Link] = []
        found = links
        while frontier := self.dropped({link.target for link in found if link.target}) - dead:
            dead |= frontier
            found = self._all_links(frontier, Direction.DOWNSTREAM)
            onward += found
        while saved := {x.source for x in onward if x.target and x.target not in dead} & dead:
            dead -= saved
        return [link for link in links if link.target not in dead]
