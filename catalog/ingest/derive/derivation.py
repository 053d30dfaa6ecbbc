"""Decides which datasets new evidence can affect, and from when, and replays them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from catalog.facts import Change, RunState, TraitKey
from catalog.ingest import withdrawn
from catalog.ingest.derive import store
from catalog.ingest.derive.descriptions import Version, described, stale_after
from catalog.ingest.derive.evidence import Evidence, with_merged
from catalog.ingest.derive.fold import Fold, reads_of
from catalog.ingest.derive.repeats import repeating
from catalog.ingest.derive.steps import Execution, ReplayStep
from catalog.ingest.reports import written_names
from catalog.models import Dataset, bulk
from catalog.models.base import BEGINNING
from catalog.models.evidence import ReportBody


def _lower(since: dict[int, int], moments: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Moves each moment back if the new one is earlier, and returns those that moved."""
    moved = {}
    for key, moment in moments:
        if moment < since.get(key, moment + 1):
            since[key] = moved[key] = moment
    return moved


class News(NamedTuple):
    """A new observation."""

    process: int
    report: int
    moment: int
    #: The earliest moment whose lineage it may change.
    affected_from: int
    #: When its run began, or else BEGINNING if it cannot be a repeat of the run before.
    started: int


class Derivation:
    """Needs the write lock, and the new evidence stored before `run`."""

    def __init__(self) -> None:
        self.evidence = Evidence()
        self._since: dict[int, int] = {}
        self._processes: dict[int, int] = {}
        self._news: dict[int, tuple[int, int]] = {}
        self._sighted: set[tuple[int, int]] = set()

    def observed(self, sightings: Iterable[News]) -> None:
        for process, report, moment, affected_from, started in sightings:
            self._sighted.add((report, moment))
            earlier = self._news.get(process, (affected_from, started))
            self._news[process] = min(earlier[0], affected_from), min(earlier[1], started)

    def withdrawn(self, process: int, moment: int, body: ReportBody) -> None:
        named = {*written_names(body.report), *(trait.dataset for trait in body.traits)}
        rows = Dataset.objects.filter(pk__in=bulk.among(named)).values_list("pk", "merged_into")
        _lower(self._since, ((merged or pk, moment) for pk, merged in rows))
        _lower(self._since, [(reads_of(process), moment)])
        _lower(self._processes, [(process, moment)])

    def reconsidered(self, processes: dict[int, int]) -> None:
        """Replays all that these processes have stated since these moments."""
        _lower(self._processes, processes.items())
        self._mark_held(processes)

    def regrouped(self, identifiers: Collection[int]) -> None:
        """Replays every process that ever named these identifiers, whose standing rows changed."""
        if identifiers:
            sql = "SELECT DISTINCT process_id FROM catalog_mention WHERE dataset_id IN {ids}"
            rows = bulk.fetch(sql, ids=bulk.numbers(identifiers))
            self._processes.update((process, BEGINNING) for (process,) in rows)
            self._since.update(dict.fromkeys(identifiers, BEGINNING))

    def run(self) -> set[int]:
        """Returns the datasets whose listing may have changed."""
        started = {pk: at for pk, (_, at) in self._news.items() if at != BEGINNING}
        repeats = repeating(started, self._sighted, self.evidence)
        _lower(self._processes, ((pk, x[0]) for pk, x in self._news.items() if pk not in repeats))
        self.evidence.load_processes(self._processes)
        self._mark_outputs()
        self._mark_described()
        self._load_all_that_bears()
        named = {pk for report, _ in self._sighted for pk in self.evidence.datasets(report)}
        revived = withdrawn.marked(named) if named else set()
        if not self._since:
            return revived
        fold = Fold(self._since, self.evidence, stale_after())
        replayed = store.Replayed(self._since)
        replayed.seed(fold)
        fold.apply([*self._steps(), *self._descriptions()])
        return replayed.save(fold) | revived

    def _steps(self) -> Iterator[ReplayStep]:
        for executions in self.evidence.executions.values():
            for execution in executions:
                yield from execution.steps

    def _mark_outputs(self) -> None:
        settling: dict[int, int] = {}
        for process, affected_from in self._processes.items():
            for execution in self.evidence.executions[process]:
                sightings = execution.sightings
                has_ended = any(sighting.state != RunState.RUNNING for sighting in sightings)
                # How a run ends decides what its earlier events meant.
                since = sightings[0].moment if has_ended else affected_from
                _lower(self._since, ((dataset, since) for dataset in self._written(execution)))
                if has_ended or any(sighting.report.streaming for sighting in sightings):
                    _lower(settling, [(process, since)])
        self._mark_held(settling)

    def _mark_held(self, settling: dict[int, int]) -> None:
        _lower(self._since, ((reads_of(process), at) for process, at in settling.items()))
        held = bulk.fetch(
            "SELECT t.target_id, s.since FROM {since} s CROSS JOIN catalog_statement t "
            "WHERE t.process_id = s.id AND t.valid_to >= s.since",
            since=bulk.moments(settling),
        )
        _lower(self._since, ((target, since) for target, since in held if target))

    def _written(self, execution: Execution) -> set[int]:
        standing = self.evidence.standing
        reports = (sighting.report for sighting in execution.sightings)
        return {standing.get(name, name) for report in reports for name in written_names(report)}

    def _mark_described(self) -> None:
        """Marks datasets whose traits change. Most events repeat known traits, and mark none."""
        self.evidence.load_reports(report for report, _ in self._sighted)
        reported = [
            (trait, moment, self.evidence.report(report).origin)
            for report, moment in self._sighted
            for trait in self.evidence.traits(report)
            if moment < self._since.get(trait.dataset, moment + 1)
        ]
        earliest: dict[int, int] = {}
        _lower(earliest, ((trait.dataset, moment) for trait, moment, _ in reported))
        versions: dict[tuple[int, TraitKey], list[store.Stored[TraitKey, Version]]]
        versions = defaultdict(list)
        for row in store.stored_traits(earliest):
            versions[row.dataset, row.key].append(row)
        for trait, moment, origin in reported:
            for *_, start, end, known in versions[trait.dataset, trait.key]:
                is_in_force = start < moment < end
                if is_in_force and described(known, trait, origin, moment, self.evidence) == known:
                    break
            else:
                _lower(self._since, [(trait.dataset, moment)])

    def _load_all_that_bears(self) -> None:
        """Loads the writers of the replayed datasets. A rename adds its other name to them."""
        waiting = dict(self._since)
        while waiting:
            self.evidence.load_processes(self._writers(waiting))
            waiting = _lower(self._since, [*self._renamed_with(), *self._forwarded_with(waiting)])

    def _writers(self, since: dict[int, int]) -> dict[int, int]:
        writers = {reads_of(dataset): moment for dataset, moment in since.items() if dataset < 0}
        datasets = {dataset: moment for dataset, moment in since.items() if dataset > 0}
        rows = bulk.fetch(
            "SELECT m.process_id, s.since FROM {names} s CROSS JOIN catalog_mention m "
            "WHERE m.dataset_id = s.id AND m.writes = {yes} UNION "
            "SELECT t.process_id, s.since FROM {datasets} s CROSS JOIN catalog_statement t "
            "WHERE t.target_id = s.id AND t.valid_to >= s.since",
            names=bulk.moments(with_merged(datasets)),
            datasets=bulk.moments(datasets),
            yes=True,
        )
        _lower(writers, rows)
        return writers

    def _renamed_with(self) -> Iterator[tuple[int, int]]:
        for step in self._steps():
            if isinstance(step.action, Change) and step.action.other is not None:
                moment, ends = step.order[0], (step.action.dataset, step.action.other)
                if any(self._since.get(end, moment + 1) <= moment for end in ends):
                    yield from ((end, moment) for end in ends)

    def _forwarded_with(self, since: dict[int, int]) -> Iterator[tuple[int, int]]:
        for row in store.stored_absences(since):
            if row.value:
                yield row.value, max(row.start, since[row.dataset])
        for row in store.stored_absences(since, link="moved_to_id"):
            yield row.dataset, max(row.start, since[row.value])

    def _descriptions(self) -> Iterator[ReplayStep]:
        rows = bulk.fetch(
            "SELECT DISTINCT o.report_id, o.moment "
            "FROM {names} s CROSS JOIN catalog_mention m CROSS JOIN catalog_observation o "
            "WHERE m.dataset_id = s.id AND o.report_id = m.report_id AND o.moment >= s.since",
            names=bulk.moments(with_merged({d: at for d, at in self._since.items() if d > 0})),
        )
        self.evidence.load_reports(report for report, _ in rows)
        for report, moment in rows:
            yield from self.evidence.descriptions(report, moment)
