"""Events as the evidence holds them, for recording them in another form."""

from collections.abc import Collection

import msgspec
from django.db.models import Min

from catalog import facts
from catalog.facts import ProcessName, RunState
from catalog.ingest.scripts.options import Options
from catalog.models import Dataset, Document, Observation, Process, Run, Script, Statement, bulk
from catalog.models.evidence import decode_report
from catalog.models.processes import Namesake
from catalog.models.removals import Removal, RemovedObservation

# `RunRow.add` makes these details from the other fields of a run.
DERIVED_DETAILS = ("parent", "execution", "action")


def restated(ids: Collection[int]) -> dict[int, facts.Observation]:
    """The stored observations by name again. Their aliases and their processes' traits stay put."""
    rows = Observation.objects.filter(pk__in=bulk.among(ids))
    found = list(rows.select_related("report", "process__workspace", "run", "sql"))
    bodies = {row.report_id: decode_report(row.report.body) for row in found}
    datasets = Dataset.objects.filter(
        pk__in=bulk.among({pk for body in bodies.values() for pk in body.datasets})
    )
    names = {row.pk: row.identifier for row in datasets.select_related("source")}
    wanted = {x.document for body in bodies.values() for x in body.traits if x.document}
    documents = Document.objects.filter(pk__in=bulk.among(wanted)).values_list("pk", "body")
    values: dict[int | None, bytes] = {pk: bytes(body) for pk, body in documents}
    scripts = {x.run_id: x for x in scripts_of({row.run_id for row in found if row.run_id})}
    observations = {}
    for row in found:
        body, script = bodies[row.report_id], scripts.get(row.run_id)
        observations[row.pk] = facts.Observation(
            row.moment,
            facts.Process(ProcessName(row.process.workspace.name, row.process.name)),
            facts.renamed(body.report, names.__getitem__),
            _run(row.run, row) if row.run else None,
            traits=tuple(
                facts.Trait(names[x.dataset], x.key, values.get(x.document), x.declared)
                for x in body.traits
            ),
            sql=msgspec.json.decode(row.sql.body, type=str) if row.sql else None,
            dialect=msgspec.json.decode(script.options, type=Options).dialect if script else None,
            sender=(script.sender_id, script.token_id) if script else (None, None),
        )
    return observations


def _run(run: Run, row: Observation) -> facts.Run:
    details = {
        key: value
        for key, (moment, value) in run.details.items()
        if moment == row.moment and key not in DERIVED_DETAILS
    }
    is_shared = run.execution != run.key
    return facts.Run(run.key, RunState(row.state), run.parent_key, is_shared, run.action, details)


def scripts_of(runs: Collection[int]) -> list[Script]:
    return list(Script.objects.filter(key__in=bulk.of(f"run {pk}" for pk in runs)))


def earliest_affected(ids: Collection[int]) -> dict[int, int]:
    """By process, the start of the executions that these observations are part of."""
    rows = Observation.objects.filter(pk__in=bulk.among(ids))
    since = dict(rows.values_list("process").annotate(first=Min("moment")))
    executions = bulk.of(set(rows.exclude(run=None).values_list("run__execution", flat=True)))
    for link in ("key__in", "parent_key__in"):
        runs = Run.objects.filter(**{link: executions}).values_list("process")
        for process, started in runs.annotate(first=Min("started")):
            if process in since:
                since[process] = min(since[process], started)
    return since


def delete_unused_processes(ids: Collection[int]) -> None:
    rows = Process.objects.filter(pk__in=bulk.among(ids), edited_description=None, tasks=None)
    users = Observation, Statement, Script, RemovedObservation, Removal
    gone = [
        pk
        for pk in rows.values_list("pk", flat=True)
        if not any(x.objects.filter(process=pk).exists() for x in users)
    ]
    bulk.delete(Namesake, gone, "process_id")
    bulk.delete(Process, gone)
