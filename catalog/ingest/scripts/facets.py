"""Collects from a run's events the context that is needed to read its `sql` facet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec
from django.db.models import Q
from msgspec.structs import replace

from catalog import facts
from catalog.facts import BadInputError, DatasetName, ProcessName, RunState
from catalog.models import Dataset, Document, Observation, Run, Script, bulk
from catalog.models.evidence import decode_report
from catalog.readers import names
from catalog.readers.sql import dialect_name

Sighting = tuple[int, int | None, facts.Report[int]]
Output = facts.Output[DatasetName]


@dataclass(frozen=True)
class Facet:
    sql: str
    #: The first moment at which the SQL and all the datasets were known.
    moment: int
    process: ProcessName
    run: facts.Run | None
    outputs: list[DatasetName]
    #: The outputs whose column lineage the events already give.
    explained: set[DatasetName]
    #: Maps every alias of the events' datasets to the name that the events used.
    reported: dict[DatasetName, DatasetName]
    is_spark: bool
    #: The run is an action that lists no datasets, so its parent's are used.
    is_borrowed: bool
    #: By output, the producer's own rough reading of the SQL.
    rough: dict[DatasetName, tuple[facts.Feed[DatasetName], ...]]

    def with_rough(self, found: Iterable[Output]) -> Iterator[Output]:
        """The outputs, with the producer's column lineage for those that have none."""
        by_name = {output.dataset: output for output in found}
        for name in dict.fromkeys([*by_name, *self.rough]):
            output = by_name.get(name, facts.Output(name))
            if name in self.rough and not output.has_columns:
                output = replace(output, feeds=self.rough[name], has_columns=True)
            yield output

    def dialect(self, stated: str | None) -> str | None:
        guesses = (names.platform(name.namespace).dialect for name in self.reported)
        for guess in filter(None, (stated, "spark" if self.is_spark else None, *guesses)):
            try:
                return dialect_name(guess)
            except BadInputError:
                continue
        return None


def facets_of(scripts: Sequence[Script]) -> dict[int, Facet]:
    """The facet of each script whose SQL can add column lineage to its events."""
    events = Observation.objects.filter(script=None).order_by("moment", "sql__digest")
    fields = "moment", "sql", "report__body"
    by_run = defaultdict(list)
    parents = _parents(scripts)
    runs = bulk.among([*(script.run_id for script in scripts if script.run_id), *parents.values()])
    for run, moment, sql, body in events.filter(run__in=runs).values_list("run", *fields):
        by_run[run].append((moment, sql, decode_report(body).report))
    found = {}
    for script in scripts:
        sightings = by_run[script.run_id]
        if script.run_id is None:
            rows = events.filter(process=script.process_id, moment=script.moment, run=None)
            sightings = [
                (at, sql, decode_report(x).report) for at, sql, x in rows.values_list(*fields)
            ]
        of_parent = by_run[parents[script.pk]] if script.pk in parents else []
        is_borrowed = any(report.outputs for *_, report in of_parent) and not any(
            report.inputs or report.outputs for *_, report in sightings
        )
        if is_borrowed:
            sightings = [*sightings, *((sightings[0][0], None, x) for *_, x in of_parent)]
        # A removal may have taken the event that had the SQL.
        has_sql = any(sql for _, sql, _ in sightings)
        if has_sql and _lacks_columns(script, [report for *_, report in sightings]):
            found[script.pk] = _facet(script, sightings, is_borrowed=is_borrowed)
    return found


def _parents(scripts: Sequence[Script]) -> dict[int, int]:
    """For each script whose run is an action, the parent run."""
    wanted = {x.pk: (x.process_id, x.run.parent_key) for x in scripts if x.run and x.run.action}
    rows = Run.objects.filter(key__in={key for _, key in wanted.values()})
    runs = {(process, key): pk for process, key, pk in rows.values_list("process", "key", "pk")}
    return {script: runs[place] for script, place in wanted.items() if place in runs}


def _is_spark(script: Script) -> bool:
    return bool(script.run and (script.run.detail("engine") or "").lower().startswith("spark"))


def _lacks_columns(script: Script, reports: list[facts.Report[int]]) -> bool:
    # Spark lists all that a run reads and writes, and splits one statement over several runs.
    if _is_spark(script) and not any(report.inputs for report in reports):
        return False
    if outputs := [output for report in reports for output in report.outputs]:
        return {x.dataset for x in outputs} != {x.dataset for x in outputs if x.has_columns}
    # Outputs may be yet to come.
    has_ended = script.run is None or script.run.state == RunState.SUCCEEDED
    return has_ended and not _is_spark(script) and not any(report.changes for report in reports)


def _datasets(report: facts.Report[int]) -> Iterator[int]:
    yield from report.inputs
    yield from (output.dataset for output in report.outputs)


def _facet(script: Script, sightings: list[Sighting], *, is_borrowed: bool) -> Facet:
    document = [sql for _, sql, _ in sightings if sql][-1]
    first_seen = {pk: at for at, _, report in reversed(sightings) for pk in _datasets(report)}
    outputs = [output for *_, report in sightings for output in report.outputs]
    rows = Dataset.objects.select_related("source")
    listed = rows.filter(pk__in=bulk.among(first_seen)).in_bulk()
    # Two identifiers of one output get the same name.
    used = {row.merged_into_id or pk: row.identifier for pk, row in sorted(listed.items())}
    name_of = {pk: used[row.merged_into_id or pk] for pk, row in listed.items()}
    others = rows.filter(Q(pk__in=bulk.among(used)) | Q(merged_into__in=bulk.among(used)))
    rough = {name_of[output.dataset]: output.feeds for output in outputs if output.is_rough}
    sources = rows.in_bulk({feed.source for feeds in rough.values() for feed in feeds})
    assert script.process is not None
    return Facet(
        sql=msgspec.json.decode(Document.objects.get(pk=document).body, type=str),
        moment=max([min(at for at, sql, _ in sightings if sql == document), *first_seen.values()]),
        process=ProcessName(script.process.workspace.name, script.process.name),
        run=facts.Run(script.run.key, RunState.RUNNING) if script.run else None,
        outputs=sorted({name_of[output.dataset] for output in outputs}),
        explained={name_of[output.dataset] for output in outputs if output.has_columns},
        reported={
            row.identifier: used[row.merged_into_id or row.pk] for row in others.order_by("key")
        },
        is_spark=_is_spark(script),
        is_borrowed=is_borrowed,
        rough={
            name: tuple(facts.Feed(sources[x.source].identifier, x.flows) for x in feeds)
            for name, feeds in rough.items()
        },
    )
