"""Datasets that nothing has read for some days, and those that feed only them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, TypedDict

from django.db.models import Exists, Max, Min, OuterRef, Q
from django.db.models.functions import Lower

from catalog.access import Access
from catalog.facts import MICROSECOND, DatasetKind, RunState, to_time
from catalog.graph import gaps, shapes, summaries
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction
from catalog.graph.traversal import Traversal
from catalog.models import Dataset, Edge, Observation, Process, Query, QueryUse, Run, Script, bulk
from catalog.models.base import BEGINNING, FOREVER, NOW, in_force, now
from catalog.models.processes import HAS_FAILED
from catalog.questions import browse
from catalog.readers import names
from catalog.readers.openlineage.jobs import never_ends
from catalog.readers.sql.model import StatementKind
from catalog.text.plurals import counted

DAY = timedelta(days=1) // MICROSECOND
STANDING = "coalesce(d.merged_into_id, d.id)"
OBSERVED = (
    "FROM catalog_mention m CROSS JOIN catalog_observation o CROSS JOIN catalog_dataset d "
    "WHERE o.report_id = m.report_id AND d.id = m.dataset_id"
)
# A run may read what it has just written.
PASSES_ON = (
    f"EXISTS (SELECT 1 FROM catalog_edge e WHERE e.source_id = {STANDING} "
    f"AND e.valid_to = {FOREVER} AND e.process_id = m.process_id AND e.target_id != e.source_id)"
)
READS = (
    f"SELECT {STANDING}, m.process_id, max(o.moment) {OBSERVED} "
    f"AND (NOT m.writes OR {PASSES_ON}) "
    "AND o.run_id IS NOT NULL AND o.state <= {succeeded} "
    "AND coalesce(o.script_id, 0) NOT IN {imported} GROUP BY 1, 2 UNION ALL "
    f"SELECT {STANDING}, q.process_id, max(u.moment) FROM catalog_queryuse u "
    "CROSS JOIN catalog_query q CROSS JOIN catalog_dataset d "
    "WHERE u.role = {reads} AND q.id = u.query_id AND d.id = u.dataset_id "
    "AND q.script_id NOT IN {imported} GROUP BY 1, 2"
)
LOGGED = Q(options__contains='"is_logged":true')
LOGGED_QUERIES = Query.objects.filter(script__in=Script.objects.filter(LOGGED))
FIRST_SEEN_SINCE = f"SELECT {STANDING} {OBSERVED} GROUP BY 1 HAVING min(o.moment) > {{moment}}"


class UnusedDataset(TypedDict):
    dataset: shapes.DatasetSummary
    reason: Literal["unread", "feeds_only_unused"]
    last_read_at: datetime | None
    #: The unused datasets that it feeds.
    feeds: list[shapes.Ref]


class Watch(shapes.Completeness):
    days: int
    watching_since: datetime | None
    watched_days: int


class _Sources(Traversal[int]):
    """All that the datasets descend from, along the links that `is_used` accepts."""

    def __init__(
        self, lineage: Lineage, datasets: set[int], is_used: Callable[[Link], bool]
    ) -> None:
        super().__init__(lineage, Direction.UPSTREAM, int)
        self._is_used = is_used
        self._walk_from(datasets)

    def _step(self, frontier: list[int]) -> set[int]:
        links = self._lineage.links(frontier, self.direction)
        return {link.source for link in links if link.source and self._is_used(link)}


class Usage:
    """Hidden readers count too, or a table in use would be offered for deletion."""

    def __init__(self, access: Access, days: int) -> None:
        self._access, self._days, self._now = access, days, now()
        self._cutoff = self._now - days * DAY
        self._whole = Lineage(Access(), external=True)
        self._listed = browse.datasets(access)
        # Importing code is not running it, so it is no read and starts no watch.
        files = Script.objects.filter(~LOGGED, process=None)
        self._imported = set(files.values_list("pk", flat=True))
        from_files = Observation.objects.filter(script__in=bulk.among(self._imported))
        runs = Run.objects.exclude(pk__in=from_files.exclude(run=None).values("run"))
        ran = Process.objects.filter(Exists(runs.filter(process=OuterRef("pk"))))
        #: The processes whose runs are reported, so that silence means they have stopped.
        self._watched = set(ran.values_list("pk", flat=True)) - self._still_trying()
        starts = runs.aggregate(x=Min("started")), LOGGED_QUERIES.aggregate(x=Min("moment"))
        self._since: int | None = min((x["x"] for x in starts if x["x"] is not None), default=None)
        self._reads = self._last_reads()
        self._read = set(filter(self._is_read, self._reads))
        self._young = {pk for (pk,) in bulk.fetch(FIRST_SEEN_SINCE, moment=self._cutoff)}
        self._in_use = self._with_sources(self._ends())

    def _still_trying(self) -> set[int]:
        """Streams that are running, and jobs that fail: either may read without a word of it."""
        later = Run.objects.filter(process=OuterRef("process"), started__gt=OuterRef("started"))
        newest = Run.objects.filter(~Exists(later), action=None)
        failed = newest.filter(HAS_FAILED, ended__gte=self._cutoff)
        running = Process.objects.filter(pk__in=newest.filter(ended=None).values("process"))
        streams = {x.pk for x in running if never_ends(x.trait("processing_type"))}
        return streams.union(failed.values_list("process", flat=True))

    def _last_reads(self) -> dict[int, dict[int, int]]:
        """When each dataset was last read, by process."""
        reads: dict[int, dict[int, int]] = defaultdict(dict)
        rows = bulk.fetch(
            READS,
            succeeded=int(RunState.SUCCEEDED),
            reads=QueryUse.Role.READS.value,
            imported=bulk.numbers(self._imported),
        )
        self._whole.dropped({row[0] for row in rows})
        for dataset, process, moment in rows:
            known = reads[self._whole.current(dataset)]
            known[process] = max(moment, known.get(process, BEGINNING))
        return reads

    def _ends(self) -> set[int]:
        """Datasets that count as used even if they feed nothing."""
        links = self._whole.links(self._read, Direction.DOWNSTREAM)
        passed_on = {(link.source, link.process) for link in links if link.target}
        ends = {
            pk
            for pk in self._read
            for process, moment in self._reads[pk].items()
            if moment >= self._cutoff and (pk, process) not in passed_on
        }
        # Reads of a dashboard, or of another system's table, are never reported.
        ends.update(
            Dataset.objects.filter(kind=DatasetKind.DASHBOARD, listed=True).values_list(
                "pk", flat=True
            )
        )
        foreign = Dataset.objects.filter(source__name__startswith=names.REFERENCE_MARK, listed=True)
        ends.update(foreign.values_list("pk", flat=True))
        # Nothing tells when an imported SELECT is run.
        selects = Edge.objects.filter(in_force(NOW), target=None).values_list("source", "process")
        ends.update(self._whole.current(pk) for pk, by in selects if by not in self._watched)
        return ends | self._young

    def _is_read(self, dataset: int) -> bool:
        return any(moment >= self._cutoff for moment in self._reads.get(dataset, {}).values())

    def _with_sources(self, ends: set[int]) -> set[int]:
        """Use passes upstream, except through a job or query that has not run in time."""
        views = set(Dataset.objects.filter(kind=DatasetKind.VIEW).values_list("pk", flat=True))

        def is_used(link: Link) -> bool:
            _, source, target, process = link
            return (
                process not in self._watched
                or target in views
                or self._reads.get(source or 0, {}).get(process, FOREVER) >= self._cutoff
            )

        return ends.union(_Sources(self._whole, ends, is_used).distances)

    @cached_property
    def datasets(self) -> list[int]:
        """The unused datasets that the caller may see: the unread first, then by name."""
        rows = self._listed.order_by(Lower("name"), "pk")
        unused = [pk for pk in rows.values_list("pk", flat=True) if pk not in self._in_use]
        return sorted(unused, key=self._is_read)

    def present(self, datasets: Sequence[int]) -> list[UnusedDataset]:
        feeds = defaultdict(set)
        for _, source, target, _ in self._whole.links(datasets, Direction.DOWNSTREAM):
            if target and target != source and target not in self._in_use:
                feeds[source].add(target)
        cards = summaries.datasets(Lineage(self._access), set(datasets).union(*feeds.values()))
        found: list[UnusedDataset] = []
        for pk in datasets:
            last = max(self._reads.get(pk, {}).values(), default=None)
            fed = sorted((cards[x] for x in feeds[pk] if x in cards), key=lambda x: x["name"])
            found.append(
                {
                    "dataset": cards[pk],
                    "reason": "feeds_only_unused" if self._is_read(pk) else "unread",
                    "last_read_at": None if last is None else to_time(last),
                    "feeds": [{"id": card["id"], "name": card["name"]} for card in fed],
                }
            )
        return found

    def watch(self) -> Watch:
        watched = 0 if self._since is None else max(0, self._now - self._since) // DAY
        return {
            "days": self._days,
            "watching_since": None if self._since is None else to_time(self._since),
            "watched_days": watched,
            **gaps.completeness(self._gaps(watched)),
        }

    def _gaps(self, watched: int) -> Iterator[shapes.Gap]:
        if watched < self._days:
            message = (
                f"Reads are known for {counted(watched, 'day')}, not the {self._days} asked for."
            )
            yield gaps.gap("short_watch", message)
        elif young := self._listed.filter(pk__in=bulk.among(self._young - self._read)).count():
            message = f"Too new to judge, and so not listed: {counted(young, 'dataset')}."
            yield gaps.gap("too_new", message)
        yield from self._log_gaps()
        recent = LOGGED_QUERIES.filter(moment__gte=self._cutoff)
        if unclear := recent.filter(has_gaps=True).count():
            statements = counted(unclear, "statement")
            yield gaps.gap(
                "unread_sql", f"{statements} of that time may have read more than is known."
            )
        yield from gaps.of_unread(Lineage(self._access).unread(self.datasets))
        yield from gaps.of_failed_events(self._access)
        if not self._access.is_admin:
            yield gaps.gap("hidden", "Datasets that you may not see are not listed.")

    def _log_gaps(self) -> Iterator[shapes.Gap]:
        """A log tells nothing of another source, or of the days that it does not cover."""
        source = "schema__catalog__source__name"
        selects = LOGGED_QUERIES.filter(kind=StatementKind.SELECT)
        reads = QueryUse.objects.filter(query__in=selects).values_list(f"dataset__{source}")
        spans = {x[0]: x[1:] for x in reads.annotate(Min("moment"), Max("moment"))}
        unused = self._listed.filter(pk__in=bulk.among(self.datasets))
        # People do not query every day, and logs are imported now and then.
        slack = max(DAY, self._days * DAY // 10)
        unlogged = []
        for name in unused.values_list(source, flat=True).order_by(source).distinct():
            first, last = spans.get(name, (FOREVER, BEGINNING))
            if last < self._cutoff:
                unlogged.append(name)
            elif first > self._cutoff + slack or last < self._now - slack:
                days = f"{to_time(first):%Y-%m-%d} to {to_time(last):%Y-%m-%d}"
                yield gaps.gap("short_query_log", f"The query log of {name} covers only {days}.")
        if unlogged:
            where = unlogged[0] if len(unlogged) == 1 else counted(len(unlogged), "source")
            message = f"No query on {where} was logged in that time, so reads by people and tools"
            yield gaps.gap("no_query_log", f"{message} are unseen.")
