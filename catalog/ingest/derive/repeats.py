"""Finds the processes whose new run only repeats their last, and so needs no replay.

That covers most of a night's events. Any doubtful case is replayed.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from catalog.facts import Output, Report, RunState
from catalog.ingest.derive.evidence import Evidence, with_merged
from catalog.models import bulk

#: With more since the run before, it is a stream or a backfill, and they are not read.
MAX_EVENTS = 40
SINCE_THE_RUN_BEFORE = (
    "SELECT o.process_id, o.moment, o.state, o.report_id, "
    "CASE WHEN r.execution = r.key AND r.action IS NULL AND NOT EXISTS "
    "(SELECT 1 FROM catalog_run x WHERE x.parent_key = r.key AND x.process_id + 0 = r.process_id) "
    "THEN r.id END "
    "FROM {since} s CROSS JOIN catalog_run b CROSS JOIN catalog_observation o "
    "LEFT JOIN catalog_run r ON r.id = o.run_id "
    "WHERE b.id = (SELECT p.id FROM catalog_run p WHERE p.process_id = s.id "
    "AND p.started < s.since ORDER BY p.started DESC LIMIT 1) "
    "AND (SELECT x.moment FROM catalog_observation x WHERE x.process_id = b.process_id "
    f"AND x.moment >= b.started ORDER BY x.moment LIMIT 1 OFFSET {MAX_EVENTS}) IS NULL "
    "AND o.process_id = b.process_id AND o.moment >= b.started"
)
WRITER = (
    "SELECT m.process_id FROM catalog_mention m "
    "WHERE m.dataset_id = s.id AND m.writes = {yes} AND EXISTS (SELECT 1 FROM "
    "catalog_observation o WHERE o.process_id = m.process_id AND o.moment >= s.since) "
    "ORDER BY m.process_id"
)
# These differ if there are several, and there may be thousands.
FIRST_AND_LAST_WRITER = f"SELECT s.id, ({WRITER} LIMIT 1), ({WRITER} DESC LIMIT 1) FROM {{since}} s"
WITH_STALE_OUTPUTS = (
    "SELECT s.id FROM {since} s CROSS JOIN catalog_statement t "
    "WHERE t.process_id = s.id AND t.valid_to >= s.since AND t.stale"
)


class Seen(NamedTuple):
    moment: int
    state: int
    report: int
    #: None unless the run is an execution all by itself.
    run: int | None


def repeating(
    started: Mapping[int, int], news: Collection[tuple[int, int]], evidence: Evidence
) -> set[int]:
    """The processes whose new observations only repeat their previous run.

    `started` gives for each process the start of its earliest run with new observations. `news` are
    those observations, as report and moment.
    """
    if not started:
        return set()
    seen = defaultdict(list)
    for process, *fields in bulk.fetch(SINCE_THE_RUN_BEFORE, since=bulk.moments(started)):
        seen[process].append(Seen._make(fields))
    models = {
        pk: model
        for pk, rows in seen.items()
        if (model := _repeated(rows, started[pk])) and _came_in_order(rows, news)
    }
    evidence.load_reports(x.report for model in models.values() for x in model)
    since: dict[int, int] = {}
    outputs: dict[int, set[int]] = {}
    for process, model in models.items():
        reports = [evidence.report(x.report) for x in model]
        if _is_settled_by_last(reports):
            since[process] = model[0].moment
            written = (x.dataset for report in reports for x in report.outputs)
            outputs[process] = {evidence.standing.get(pk, pk) for pk in written}
    if not since:
        return set()
    stale = {pk for (pk,) in bulk.fetch(WITH_STALE_OUTPUTS, since=bulk.moments(since))}
    shared = _written_by_others(outputs, since)
    return {pk for pk in since.keys() - stale if shared.isdisjoint(outputs[pk])}


def _repeated(rows: list[Seen], started: int) -> list[Seen]:
    """The previous run's rows, if it succeeded and one later run has so far reported the same."""
    rows.sort(key=lambda row: row.moment)
    model = [row for row in rows if row.moment < started]
    new = rows[len(model) :]
    if not new or len(new) > len(model) or model[-1].state != RunState.SUCCEEDED:
        return []
    first, second = model[0].run, new[0].run
    is_repeat = (
        first
        and second
        and first != second
        and all(a.moment < b.moment for a, b in pairwise(rows))
        and all(row.state == RunState.RUNNING for row in model[:-1])
        and all(row.run == first for row in model)
        and all(b[1:] == (a.state, a.report, second) for a, b in zip(model, new, strict=False))
    )
    return model if is_repeat else []


def _came_in_order(rows: Sequence[Seen], news: Collection[tuple[int, int]]) -> bool:
    """An event that overtook an earlier one was replayed without it, so the run is no repeat."""
    are_new = [(row.report, row.moment) in news for row in rows]
    return are_new == sorted(are_new)


def _is_settled_by_last(reports: Sequence[Report[int]]) -> bool:
    """No earlier event adds what the last takes away again, and none changes the catalog."""
    last = reports[-1]
    return all(
        not (report.changes or report.streaming or report.snapshot or report.whole_file)
        and report.exact == last.exact
        # Its start holds a claim of its own until it ends.
        and (report == last or not (report.folded or last.folded))
        and (report is last or all(map(_is_bare, report.outputs)) or report == last)
        for report in reports
    )


def _is_bare(output: Output[int]) -> bool:
    return not (output.feeds or output.exact or output.has_columns or output.gaps or output.sql)


def _written_by_others(outputs: Mapping[int, set[int]], since: Mapping[int, int]) -> set[int]:
    """The outputs that a second writer has, if it has reported anything since.

    An output listed at a run's start takes effect at its end, which need not name the dataset.
    """
    earliest: dict[int, int] = {}
    for process, datasets in outputs.items():
        for pk in datasets:
            earliest[pk] = min(since[process], earliest.get(pk, since[process]))
    names = with_merged(earliest)
    sql = "SELECT id, merged_into_id FROM catalog_dataset WHERE id IN {ids}"
    merged = names.keys() - earliest.keys()
    standing: dict[int, int] = dict(bulk.fetch(sql, ids=bulk.numbers(merged))) if merged else {}
    writers = defaultdict[int, set[int]](set)
    for row in bulk.fetch(FIRST_AND_LAST_WRITER, since=bulk.moments(names), yes=True):
        name: int = row[0]
        writers[standing.get(name, name)].update(filter(None, row[1:]))
    return {pk for pk, processes in writers.items() if len(processes) > 1}
