"""Reads the evidence as executions: each run, script or job event, with the edges that it made."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q

from catalog.facts import Flow, Origin, Report
from catalog.graph.lineage import Lineage
from catalog.ingest.derive.runs import RunTotal
from catalog.models import Mention, Observation, bulk
from catalog.models.evidence import decode_report
from catalog.questions.console.rows.objects import datasets_of, identifiers_of

PROCESSES_IN_A_BATCH = 500
EXECUTIONS_IN_A_BATCH = 2000
# A facet's script belongs to its run, and has no statements of its own.
OBSERVATIONS = (
    "SELECT o.process_id, o.run_id, CASE WHEN s.process_id IS NULL THEN s.id END, "
    "o.moment, o.state, o.report_id, o.sql_id FROM {ids} n CROSS JOIN catalog_observation o "
    "LEFT JOIN catalog_script s ON s.id = o.script_id WHERE o.process_id = n.value"
)

#: By source and target. A read has no target, and a write may have no source.
Edges = dict[tuple[int | None, int | None], set[Flow]]


class Key(NamedTuple):
    process: int
    run: int | None
    script: int | None
    #: Tells apart executions that have neither run nor script.
    moment: int | None


class Sighting(NamedTuple):
    moment: int
    state: int
    report: int
    sql: int | None


class Execution(NamedTuple):
    key: Key
    #: Of its last event.
    moment: int
    has_sql: bool
    edges: Edges


def executions(
    lineage: Lineage, datasets: Collection[int] | None, since: int | None
) -> Iterator[list[Execution]]:
    """Yields executions in batches. With `datasets`, only those that name one of them."""
    observed = Observation.objects.filter(Q() if since is None else Q(moment__gte=since))
    reports = None
    if datasets is None:
        processes = set(observed.values_list("process", flat=True).distinct())
    else:
        mentions = Mention.objects.filter(dataset__in=bulk.among(identifiers_of(lineage, datasets)))
        named = dict(mentions.values_list("report", "process"))
        reports, processes = set(named), set(named.values())
    for some in batches(sorted(processes), PROCESSES_IN_A_BATCH):
        wanted = [
            (key, sightings)
            for key, sightings in _grouped(some).items()
            if (since is None or sightings[-1].moment >= since)
            and (reports is None or any(x.report in reports for x in sightings))
        ]
        for start in range(0, len(wanted), EXECUTIONS_IN_A_BATCH):
            yield _with_edges(lineage, wanted[start : start + EXECUTIONS_IN_A_BATCH])


def batches(numbers: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def _grouped(processes: Iterable[int]) -> dict[Key, list[Sighting]]:
    grouped = defaultdict(list)
    for process, run, script, *rest in bulk.fetch(OBSERVATIONS, ids=bulk.numbers(processes)):
        sighting = Sighting(*rest)
        key = Key(process, run, script, None if run or script else sighting.moment)
        grouped[key].append(sighting)
    return {key: sorted(found, key=lambda x: x[:3]) for key, found in grouped.items()}


def _with_edges(lineage: Lineage, wanted: list[tuple[Key, list[Sighting]]]) -> list[Execution]:
    ids = bulk.numbers({x.report for _, sightings in wanted for x in sightings})
    rows = bulk.fetch("SELECT id, body FROM catalog_report WHERE id IN {ids}", ids=ids)
    bodies = {pk: decode_report(body) for pk, body in rows}
    datasets = datasets_of(lineage, {pk for body in bodies.values() for pk in body.datasets})
    # A job's runs mostly report the same, so their edges are computed once.
    known: dict[tuple[int, ...], Edges] = {}
    found = []
    for key, sightings in wanted:
        reports = tuple(x.report for x in sightings if x.report in bodies)
        if reports not in known:
            known[reports] = _edges([bodies[pk].report for pk in reports], datasets)
        has_sql = any(x.sql for x in sightings)
        found.append(Execution(key, sightings[-1].moment, has_sql, known[reports]))
    return found


def _edges(reports: list[Report[int]], datasets: dict[int, int]) -> Edges:
    totals: dict[Origin, RunTotal] = defaultdict(lambda: RunTotal(datasets))
    for report in reports:
        totals[report.origin].add(report)
    edges: Edges = defaultdict(set)
    read, written = set[int](), set[int]()
    for total in totals.values():
        read |= total.inputs
        for target, output in total.outputs().items():
            written.add(target)
            for source, flows in output.feeds.items():
                edges[source, target].update(flows)
    # A file lists as inputs only what its plain SELECTs read.
    if not any(report.whole_file for report in reports):
        read -= {source for source, _ in edges}
    # In a part of a file, an output with no inputs only ends its links.
    if any(report.part for report in reports):
        written.clear()
    for target in written - {target for _, target in edges}:
        edges[None, target] = set()
    for source in read:
        edges[source, None] = set()
    return edges
