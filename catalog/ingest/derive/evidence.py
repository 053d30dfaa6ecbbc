"""Loads the evidence that a replay needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

import msgspec
from msgspec.structs import replace

from catalog.facts import Assertion, ChangeKind, Column, Origin, Report, WriteMode
from catalog.ingest import aliases
from catalog.ingest.derive import long_executions, long_runs
from catalog.ingest.derive.folded import FoldedExecution
from catalog.ingest.derive.long_executions import RunRow
from catalog.ingest.derive.parts import Part
from catalog.ingest.derive.steps import Execution, Phase, ReplayStep, Sighting
from catalog.ingest.reports import store_documents
from catalog.models import Dataset, Document, bulk
from catalog.models.base import NOW
from catalog.models.evidence import (
    ReportBody,
    StoredTrait,
    decode_assertions,
    decode_columns,
    decode_report,
)


class Evidence:
    def __init__(self) -> None:
        #: The standing row of each merged identifier in the loaded reports.
        self.standing: dict[int, int] = {}
        self.executions: dict[int, list[Execution]] = {}
        #: The last moment of the replay.
        self.until = NOW
        self._loaded_since: dict[int, int] = {}
        self._reports: dict[int, tuple[str, ReportBody]] = {}
        self._unchecked: set[int] = set()
        self._assertions: dict[int, tuple[Assertion, ...]] = {}
        self._columns: dict[int, tuple[Column, ...]] = {}

    def start_replay(self, until: int) -> None:
        self.until, self.executions, self._loaded_since = until, {}, {}

    def remember(self, pk: int, digest: str, body: ReportBody) -> None:
        self._reports[pk] = digest, body
        self._unchecked.add(pk)

    def load_reports(self, ids: Iterable[int]) -> None:
        if missing := set(ids).difference(self._reports):
            sql = "SELECT id, digest, body FROM catalog_report WHERE id IN {ids}"
            for pk, digest, body in bulk.fetch(sql, ids=bulk.numbers(missing)):
                self.remember(pk, digest, decode_report(body))
        if self._unchecked:
            self._check(self._unchecked)
            self._unchecked = set()

    def _check(self, reports: Collection[int]) -> None:
        merged = bulk.fetch(
            "SELECT d.id, d.merged_into_id, d.role, d.key FROM {ids} n "
            "CROSS JOIN catalog_dataset d WHERE d.id = n.value AND d.merged_into_id IS NOT NULL",
            ids=bulk.numbers({x for pk in reports for x in self._reports[pk][1].datasets}),
        )
        self.standing.update((pk, into) for pk, into, *_ in merged)
        parts = {pk for pk, _, role, _ in merged if role == Dataset.Role.PART}
        moved = [pk for pk, _, role, key in merged if role == Dataset.Role.SAME and key[0] == "/"]
        if parts := parts | aliases.parts_among(moved):
            for pk in reports:
                digest, body = self._reports[pk]
                if not parts.isdisjoint(body.datasets):
                    self._reports[pk] = digest, _lineage_alone(body, parts)

    def report(self, pk: int) -> Report[int]:
        return self._reports[pk][1].report

    def datasets(self, report: int) -> tuple[int, ...]:
        return self._reports[report][1].datasets

    def traits(self, report: int) -> Iterator[StoredTrait]:
        for trait in self._reports[report][1].traits:
            into = self.standing.get(trait.dataset)
            yield replace(trait, dataset=into) if into else trait

    def descriptions(self, report: int, moment: int) -> Iterator[ReplayStep]:
        digest, body = self._reports[report]
        phase = Phase.DESCRIBE_CHANGED if body.report.changes else Phase.DESCRIBE
        for index, trait in enumerate(self.traits(report)):
            # A writer's declaration sorts last, so it wins.
            order = moment, phase, "declared" if trait.declared else "", digest, index
            yield ReplayStep(order, 0, body.report.origin, trait)

    def load_processes(self, since: Mapping[int, int]) -> None:
        """Loads each execution of these processes that has events from the given moment on."""
        wanted = {p: at for p, at in since.items() if at < self._loaded_since.get(p, at + 1)}
        if not wanted:
            return
        self._loaded_since |= wanted
        recent = bulk.fetch(
            "SELECT o.process_id, o.run_id, o.report_id, o.moment, o.state "
            "FROM {since} s CROSS JOIN catalog_observation o "
            "WHERE o.process_id = s.id AND o.moment >= s.since AND o.moment <= {until}",
            since=bulk.moments(wanted),
            until=self.until,
        )
        # Later runs decide how an execution closes.
        runs, outside = self._around(recent, wanted, whole=wanted if self.until < NOW else ())
        # A write is paired with the drop before it, so no run between may be missing.
        rows = [*(row[1:3] for row in recent), *outside]
        if self.until == NOW and (dropping := self._dropping(runs, rows)):
            runs, outside = self._around(recent, wanted, whole=dropping)
        tops = long_executions.top_executions(runs)
        if whole := {x[0] for x in outside if long_runs.counts_each_time(self.report(x[1]))}:
            recent = [row for row in recent if row[1] not in whole]
            outside = [row for row in outside if row[0] not in whole] + long_runs.in_full(whole)
        rows = recent + [(runs[row[0]].process, *row) for row in outside]
        grouped: dict[tuple[int, object], list[Sighting]] = defaultdict(list)
        for process, run, report, moment, state in rows:
            digest, body = self._reports[report]
            key, is_action = (runs[run].key, runs[run].is_action) if run else ("", False)
            # A job event is grouped with the observation that was read from its SQL.
            alone = moment, None if body.report.origin is Origin.EVENT else report
            grouped[process, tops[run] if run else alone].append(
                Sighting(moment, state, digest, key, is_action, body.report)
            )
        found = {place: _kind(x)(place[0], x, self.standing) for place, x in grouped.items()}
        long_executions.note_shapes(found, runs, tops)
        self.executions.update((process, []) for process in wanted)
        for execution in found.values():
            self.executions[execution.process].append(execution)

    def _around(
        self, recent: list[bulk.Row], since: Mapping[int, int], whole: Collection[int]
    ) -> tuple[dict[int, RunRow], list[bulk.Row]]:
        """The runs of these observations' executions, and their events outside the replay."""
        runs = long_executions.with_relatives({row[1] for row in recent if row[1]}, whole)
        outside = [
            row
            for row in long_runs.outlines({pk: since[x.process] for pk, x in runs.items()})
            if not since[runs[row[0]].process] <= row[2] <= self.until
        ]
        self.load_reports([*(row[2] for row in recent), *(row[1] for row in outside)])
        return runs, outside

    def _dropping(self, runs: Mapping[int, RunRow], rows: Iterable[bulk.Row]) -> set[int]:
        """The processes that drop a table and may lack runs. A row starts with run and report."""
        shaped = {run.process for run in runs.values() if run.shape is not None}
        return shaped and shaped & {
            runs[run].process
            for run, report, *_ in rows
            if run and any(x.kind is ChangeKind.DROP for x in self.report(report).changes)
        }

    def columns(self, document: int) -> tuple[Column, ...]:
        if document not in self._columns:
            self._columns[document] = decode_columns(Document.objects.get(pk=document).body)
        return self._columns[document]

    def schema_document(self, columns: tuple[Column, ...]) -> int:
        """The row of a schema that no one reported, as it is the sum of several."""
        body = msgspec.json.encode(columns)
        return store_documents([body], schemas=[body])[body]

    def assertions(self, document: int) -> tuple[Assertion, ...]:
        if document not in self._assertions:
            body = Document.objects.get(pk=document).body
            self._assertions[document] = decode_assertions(body)
        return self._assertions[document]

    def assertions_document(self, failing: tuple[Assertion, ...]) -> int:
        body = msgspec.json.encode(failing)
        return store_documents([body])[body]

    def last_write(self, process: int, dataset: int, moment: int) -> int:
        ((last,),) = bulk.fetch(
            "SELECT max(o.moment) FROM catalog_mention m CROSS JOIN catalog_observation o "
            "WHERE m.dataset_id IN {names} AND m.writes = {yes} AND m.process_id = {process} "
            "AND o.report_id = m.report_id AND o.moment <= {moment}",
            names=bulk.numbers(with_merged({dataset: 0})),
            yes=True,
            process=process,
            moment=moment,
        )
        return moment if last is None else int(last)


def _kind(sightings: list[Sighting]) -> type[Execution]:
    if any(x.report.folded for x in sightings):
        return FoldedExecution
    return Part if sightings[0].report.part else Execution


def _lineage_alone(body: ReportBody, parts: Collection[int]) -> ReportBody:
    """Keeps only the reads and appends of parts: their drops and traits are not the leader's."""
    report = body.report
    outputs = tuple(
        replace(x, mode=min(x.mode, WriteMode.APPEND)) if x.dataset in parts else x
        for x in report.outputs
    )
    changes = tuple(x for x in report.changes if x.dataset not in parts and x.other not in parts)
    traits = tuple(trait for trait in body.traits if trait.dataset not in parts)
    return ReportBody(replace(report, outputs=outputs, changes=changes), traits, body.datasets)


def with_merged(since: Mapping[int, int]) -> dict[int, int]:
    """Gives the identifiers that are merged into these datasets the same moments."""
    sql = "SELECT id, merged_into_id FROM catalog_dataset WHERE merged_into_id IN {ids}"
    rows = bulk.fetch(sql, ids=bulk.numbers(since))
    merged = {pk: min(since[into], since.get(pk, since[into])) for pk, into in rows}
    return {**since, **merged}
