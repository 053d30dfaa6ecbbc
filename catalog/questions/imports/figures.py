"""Counts the stored lineage of an import's processes, as far as the caller may see it.

docs/using/imports.md defines each figure.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from catalog.access import Access
from catalog.facts import DatasetKind, DatasetName, Feed, Origin, ProcessName
from catalog.graph.columns import schemas
from catalog.graph.lineage import Lineage
from catalog.models import Dataset, Process, Statement, bulk
from catalog.models.base import FOREVER
from catalog.models.lineage import Claim
from catalog.names.rows import stored_rows
from catalog.questions.imports.traced import TracedColumns
from catalog.readers.names import PLACEHOLDER_MARK
from catalog.readers.sql.collector import collector_paused
from catalog.summary.shapes import ImportFigures

BATCH_OUTPUTS = 2000


class Held(NamedTuple):
    """A statement that is in force."""

    statement: int
    target: int | None
    process: int
    origin: Origin


def process_rows(names: Iterable[ProcessName]) -> dict[ProcessName, int]:
    by_workspace = defaultdict(list)
    for name in names:
        by_workspace[name.workspace].append(name.name)
    return {
        ProcessName(workspace, name): pk
        for workspace, own in by_workspace.items()
        for name, pk in Process.objects.filter(
            workspace__name=workspace, name__in=bulk.of(own)
        ).values_list("name", "pk")
    }


def _held(access: Access, processes: Collection[int], origins: Collection[Origin]) -> list[Held]:
    """A user may record into a workspace that they cannot browse. What they may modify counts."""
    lineage = Lineage(access)
    rows = Statement.objects.filter(
        process__in=bulk.among(processes), valid_to=FOREVER, origin__in=origins
    )
    held = list(map(Held._make, rows.values_list("pk", "target", "process", "origin")))
    if dropped := lineage.dropped({x.target for x in held if x.target}):
        ended = [x for x in held if x.target in dropped]
        live = {x.statement for x in lineage.links_of_processes({x.process for x in ended})}
        held = [x for x in held if x.target not in dropped or x.statement in live]
    held = [x._replace(target=lineage.current(x.target)) if x.target else x for x in held]
    if access.is_admin:
        return held
    seen = access.visible_processes(processes)
    own = access.modifiable({x.target for x in held if x.target})
    return [x for x in held if x.process in seen or x.target in own]


class Tally:
    """The figures of one import."""

    def __init__(self, access: Access) -> None:
        self._access, self._figures, self._columns = access, ImportFigures(), TracedColumns()
        self._datasets = set[int]()
        #: The datasets that its figures count.
        self.visible = set[int]()
        self._most_feeds = 0
        #: The output with the most inputs.
        self.anchor: int | None = None
        self.with_gaps: list[tuple[Held, Claim]] = []

    @collector_paused()
    def add_processes(self, processes: Collection[int], origins: Collection[Origin]) -> None:
        by_target = defaultdict(list)
        for held in _held(self._access, processes, origins):
            by_target[held.target].append(held)
        groups = list(by_target.values())
        for start in range(0, len(groups), BATCH_OUTPUTS):
            self._add_outputs(groups[start : start + BATCH_OUTPUTS])

    def figures(self, declared: Iterable[DatasetName], unread: int) -> ImportFigures:
        """`unread` is the number of scripts with a statement that was not read at all."""
        access, figures = self._access, self._figures
        rows = {row.dataset for row in stored_rows(declared).values()}
        visible = access.visible_datasets(self._datasets | (rows - Lineage(access).dropped(rows)))
        self.visible = visible
        placeholders = Dataset.objects.filter(source__name__startswith=PLACEHOLDER_MARK)
        figures.tables, figures.hidden = len(visible), len(self._datasets - visible)
        figures.placeholders = len(visible.intersection(placeholders.values_list("pk", flat=True)))
        self._columns.fill(figures, unread)
        return figures

    def _add_outputs(self, groups: Sequence[Sequence[Held]]) -> None:
        # One for each batch, as it remembers every claim.
        lineage = Lineage(self._access)
        claims = lineage.claims(x.statement for group in groups for x in group)
        targets = {group[0].target for group in groups if group[0].target}
        sources = {feed.source for claim in claims.values() for feed in claim.feeds}
        current = {source: lineage.current(source) for source in sources}
        datasets = targets.union(current.values())
        self._datasets |= datasets
        visible = self._access.visible_datasets(datasets)
        seen = {source: now for source, now in current.items() if now in visible}
        declared = schemas(lineage, targets & visible)
        files, dashboards = _of_kinds(datasets, DatasetKind.VOLUME, DatasetKind.DASHBOARD)
        for group in groups:
            if (target := group[0].target) is None or target not in visible:
                continue
            stated = [(x, claims[x.statement]) for x in group]
            self.with_gaps += (x for x in stated if x[1].gaps)
            feeds = [feed for _, claim in stated for feed in claim.feeds]
            if len(feeds) > self._most_feeds:
                self._most_feeds, self.anchor = len(feeds), target
            fed = self._add_feeds(feeds, seen)
            # A dashboard has no columns to trace.
            if fed or target not in dashboards:
                copies_files = any(
                    not x.flows and (target in files or current[x.source] in files) for x in feeds
                )
                is_blind = copies_files or any(x.source not in seen for x in feeds)
                writes = [(x.origin, claim) for x, claim in stated]
                self._columns.add(writes, fed, declared.get(target, ()), is_blind=is_blind)

    def _add_feeds(self, feeds: Sequence[Feed[int]], seen: Mapping[int, int]) -> set[str]:
        """Returns the output's columns that have a source."""
        feeds = [feed for feed in feeds if feed.source in seen]
        flows = {
            (seen[feed.source], flow.source_column.lower(), flow.target_column.lower())
            for feed in feeds
            for flow in feed.flows
            if flow.target_column
        }
        self._figures.edges += len({seen[feed.source] for feed in feeds})
        self._figures.column_flows += len(flows)
        return {flow[2] for flow in flows}


def _of_kinds(datasets: Collection[int], *kinds: DatasetKind) -> list[set[int]]:
    rows = Dataset.objects.filter(pk__in=bulk.among(datasets), kind__in=kinds)
    found = list(rows.values_list("pk", "kind"))
    return [{pk for pk, own in found if own == kind} for kind in kinds]
