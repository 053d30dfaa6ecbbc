"""Decides which datasets new evidence can affect, and from when, and replays them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from catalog.facts import Change, RunState, TraitKey
from catalog.ingest import withdrawn
from catalog.ingest.derive import horizons, long_executions, store
from catalog.ingest.derive.descriptions import Version, described, stale_after
from catalog.ingest.derive.evidence import Evidence, with_merged
from catalog.ingest.derive.fold import Fold, reads_of
from catalog.ingest.derive.parts import Part
from catalog.ingest.derive.repeats import repeating
from catalog.ingest.derive.steps import Execution, ReplayStep
from catalog.ingest.reports import written_names
from catalog.models import Dataset, bulk
from catalog.models.base import BEGINNING, NOW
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
        #: The identifiers of which something was withdrawn, each from when.
        self._unsaid: dict[int, int] = {}
        #: The processes of which something was withdrawn, each from when.
        self._lost: dict[int, int] = {}
        #: For each process, the latest moment of its evidence that has changed.
        self._changed: dict[int, int] = {}

    def _change(self, process: int, moment: int) -> None:
        self._changed[process] = max(moment, self._changed.get(process, moment))

    def observed(self, sightings: Iterable[News]) -> None:
        for process, report, moment, affected_from, started in sightings:
            self._sighted.add((report, moment))
            self._change(process, NOW if affected_from == BEGINNING else moment)
            earlier = self._news.get(process, (affected_from, started))
            self._news[process] = min(earlier[0], affected_from), min(earlier[1], started)

    def withdrawn(self, process: int, moment: int, body: ReportBody) -> None:
        named = {*written_names(body.report), *(trait.dataset for trait in body.traits)}
        _lower(self._unsaid, ((name, moment) for name in named))
        _lower(self._since, [(reads_of(process), moment)])
        _lower(self._processes, [(process, moment)])
        _lower(self._lost, [(process, moment)])
        self._change(process, moment)

    def reconsidered(self, processes: dict[int, int]) -> None:
        """Replays all that these processes have stated since these moments."""
        _lower(self._processes, processes.items())
        _lower(self._lost, processes.items())
        self._changed.update(dict.fromkeys(processes, NOW))
        _lower(self._since, ((reads_of(process), at) for process, at in processes.items()))
        self._mark_held(processes)

    def regrouped(self, identifiers: Collection[int]) -> None:
        """Replays every process that ever named these identifiers, whose standing rows changed."""
        if identifiers:
            sql = "SELECT DISTINCT process_id FROM catalog_mention WHERE dataset_id IN {ids}"
            rows = bulk.fetch(sql, ids=bulk.numbers(identifiers))
            self._processes.update((process, BEGINNING) for (process,) in rows)
            self._since.update(dict.fromkeys(identifiers, BEGINNING))
            self._change(0, NOW)

    def run(self) -> set[int]:
        """Returns the datasets whose listing may have changed."""
        long_executions.forget_shapes(self._lost)
        if self._unsaid:
            rows = Dataset.objects.filter(pk__in=bulk.among(self._unsaid))
            for pk, merged in rows.values_list("pk", "merged_into"):
                _lower(self._since, [(merged or pk, self._unsaid[pk])])
        started = {pk: at for pk, (_, at) in self._news.items() if at != BEGINNING}
        repeats = repeating(started, self._sighted, self.evidence)
        _lower(self._processes, ((pk, x[0]) for pk, x in self._news.items() if pk not in repeats))
        tries = horizons.candidates({} if repeats else self._changed)
        relisted = next(x for x in map(self._replay, tries) if x is not None)
        named = {pk for report, _ in self._sighted for pk in self.evidence.datasets(report)}
        return relisted | (withdrawn.marked(named) if named else set())

    def _replay(self, until: int) -> set[int] | None:
        """None, with nothing written, if the evidence makes a difference after `until`."""
        evidence, changed = self.evidence, self._changed
        evidence.start_replay(until)
        evidence.load_processes(self._processes)
        self._mark_outputs()
        self._mark_described()
        self._load_all_that_bears()
        if until < NOW and not horizons.ends_changed_runs(changed, evidence):
            return None
        if not self._since:
            return set()
        steps = [x for x in self._steps() if x.order[0] <= until]
        fold = Fold(self._since, evidence, stale_after())
        replayed = store.Replayed(self._since, until, steps)
        replayed.seed(fold)
        fold.apply([*steps, *self._descriptions()])
        if until < NOW and not (
            replayed.is_met_by(fold) and horizons.keeps_last_writes(changed, evidence, fold)
        ):
            return None
        return replayed.save(fold)

    def _steps(self) -> Iterator[ReplayStep]:
        for executions in self.evidence.executions.values():
            for execution in executions:
                yield from execution.steps

    def _mark_outputs(self) -> None:
        settling: dict[int, int] = {}
        for process, affected_from in self._processes.items():
            for execution in self.evidence.executions[process]:
                since = execution.changed_since(affected_from)
                _lower(self._since, ((dataset, since) for dataset in self._written(execution)))
                sightings = execution.sightings
                if isinstance(execution, Part):
                    continue
                if any(x.state != RunState.RUNNING or x.report.streaming for x in sightings):
                    _lower(self._since, [(reads_of(process), since)])
                    if execution.settles:
                        _lower(settling, [(process, since)])
        self._mark_held(settling)

    def _mark_held(self, settling: dict[int, int]) -> None:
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
        for row in store.stored_traits(earliest, self.evidence.until):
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
            "SELECT w.process_id, w.since FROM ("
            "SELECT m.process_id, s.since FROM {names} s CROSS JOIN catalog_mention m "
            "WHERE m.dataset_id = s.id AND m.writes = {yes} UNION "
            "SELECT t.process_id, s.since FROM {datasets} s CROSS JOIN catalog_statement t "
            "WHERE t.target_id = s.id AND t.valid_to >= s.since) w WHERE EXISTS (SELECT 1 "
            "FROM catalog_observation o WHERE o.process_id = w.process_id AND o.moment >= w.since)",
            names=bulk.moments(with_merged(datasets)),
            datasets=bulk.moments(datasets),
            yes=True,
        )
        _lower(writers, rows)
        return writers

    def _renamed_with(self) -> Iterator[tuple[int, int]]:
        for step in self._steps():
            moment, action = step.order[0], step.action
            if isinstance(action, Change) and action.other and moment <= self.evidence.until:
                ends = action.dataset, action.other
                if any(self._since.get(end, moment + 1) <= moment for end in ends):
                    yield from ((end, moment) for end in ends)

    def _forwarded_with(self, since: dict[int, int]) -> Iterator[tuple[int, int]]:
        for row in store.stored_absences(since, self.evidence.until):
            if row.value:
                yield row.value, max(row.start, since[row.dataset])
        for row in store.stored_absences(since, self.evidence.until, link="moved_to_id"):
            yield row.dataset, max(row.start, since[row.value])

    def _descriptions(self) -> Iterator[ReplayStep]:
        rows = bulk.fetch(
            "SELECT DISTINCT o.report_id, o.moment "
            "FROM {names} s CROSS JOIN catalog_mention m CROSS JOIN catalog_observation o "
            "WHERE m.dataset_id = s.id AND o.report_id = m.report_id AND o.moment >= s.since "
            "AND o.moment <= {until}",
            until=self.evidence.until,
            names=bulk.moments(with_merged({d: at for d, at in self._since.items() if d > 0})),
        )
        self.evidence.load_reports(report for report, _ in rows)
        for report, moment in rows:
            yield from self.evidence.descriptions(report, moment)
