"""The walk over columns."""

from collections import defaultdict
from collections.abc import Iterator, Set
from difflib import get_close_matches
from operator import itemgetter

from catalog.graph import gaps, summaries
from catalog.graph.column_parts import ALL, ColumnParts
from catalog.graph.columns import LinkedFlow, flows_on, known_columns
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction, Gap
from catalog.graph.traversal import Traversal
from catalog.models import Dataset
from catalog.names.lookup import NotFoundError
from catalog.readers.struct_fields import Part

#: A dataset, and the key of a column's name.
ColumnKey = tuple[int, str]
#: A flow, and the dataset, column and parts of it that the flow leads to.
Reached = tuple[LinkedFlow, int, str, Set[Part]]


def find_column(lineage: Lineage, dataset: Dataset, name: str) -> str:
    columns = known_columns(lineage, [dataset.pk])[dataset.pk]
    known = {lineage.columns.key(dataset.pk, c["name"]): c["name"] for c in columns}
    if found := known.get(lineage.columns.key(dataset.pk, name)):
        return found
    near = [known[key] for key in get_close_matches(name.lower(), known)]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise NotFoundError(f"{dataset.name} has no known column {name!r}.{hint}")


class ColumnWalk(Traversal[ColumnKey]):
    """With `influences`, a column that decides a dataset's rows bears on all its columns."""

    def __init__(
        self,
        lineage: Lineage,
        dataset: int,
        column: str,
        direction: Direction,
        depth: int | None = None,
        *,
        influences: bool = False,
        limit: int | None = None,
    ) -> None:
        super().__init__(lineage, direction, itemgetter(0), depth=depth, limit=limit)
        #: As lineage spells them.
        self.names: dict[ColumnKey, str] = {}
        self.flows: dict[LinkedFlow, None] = {}
        #: Every link that was looked at, and those among them that say nothing of columns.
        self.links: set[Link] = set()
        self.blind: set[Link] = set()
        #: The datasets whose rows a column that was reached decides.
        self.decided: set[int] = set()
        self._influences = influences
        self._key = lineage.columns.key
        self._parts = ColumnParts[ColumnKey](lineage, direction)
        self._walk_from([(dataset, self._key(dataset, column))])

    def _step(self, frontier: list[ColumnKey]) -> list[ColumnKey]:
        reached = list(self._reached(set(frontier)))
        hops = ((flow.link.start(self.direction) or 0, dataset) for flow, dataset, _, _ in reached)
        over = self._over_caps({dataset for _, dataset, _, _ in reached}, hops)
        self._lineage.columns.load({dataset for _, dataset, _, _ in reached} - {*over})
        columns = []
        for flow, dataset, name, parts in reached:
            if dataset not in over:
                self.flows[flow] = None
                columns.append((key := (dataset, self._key(dataset, name)), parts))
                self.names.setdefault(key, name)
        self._revisit(self._parts.add(columns, self._visited))
        return [key for key, _ in columns]

    def _reached(self, frontier: set[ColumnKey]) -> Iterator[Reached]:
        lineage = self._lineage
        links = lineage.links({dataset for dataset, _ in frontier}, self.direction)
        flows = list(flows_on(lineage, links))
        self.links.update(links)
        spoken_of = {flow.link.statement for flow in flows}
        self.blind.update(
            x for x in links if x.source and x.target and x.statement not in spoken_of
        )
        row_deciders: dict[int, list[LinkedFlow]] = defaultdict(list)
        for linked in flows:
            _, source, target, flow = linked
            if flow.target_column is None and not self._influences:
                continue
            if self.direction is Direction.UPSTREAM:
                written = flow.target_column
                near = target, self._key(target, written) if written else ""
                is_near = written is None or near in frontier
                if is_near and (parts := self._parts.beyond(near, linked)):
                    yield linked, source, flow.source_column, parts
            elif (near := (source, self._key(source, flow.source_column))) in frontier and (
                parts := self._parts.beyond(near, linked)
            ):
                if flow.target_column is None:
                    row_deciders[target].append(linked)
                else:
                    yield linked, target, flow.target_column, parts
        self.decided.update(row_deciders)
        if row_deciders:
            for target, columns in known_columns(lineage, row_deciders).items():
                for linked in row_deciders[target]:
                    yield from ((linked, target, column["name"], ALL) for column in columns)

    def gaps(self) -> list[Gap]:
        ends = summaries.datasets(self._lineage, {end or 0 for x in self.blind for end in x[1:3]})
        pairs = {
            (ends[x.source]["name"], ends[x.target]["name"])
            for x in self.blind
            if x.source in ends and x.target in ends
        }
        blind = [gaps.blind(source, target) for source, target in sorted(pairs)]
        return gaps.of_links(self._lineage, self.links) + blind
