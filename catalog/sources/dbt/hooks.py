"""Renames an imported model's process at its first run, when dbt-ol's name for it is known."""

from collections.abc import Collection, Iterable, Sequence

import msgspec

from catalog.facts import Observation, ProcessName
from catalog.ingest.hooks import before_recording
from catalog.ingest.identity import ensure_named
from catalog.ingest.reports import digest_of
from catalog.models import Dataset, Process, Report, Workspace, bulk
from catalog.models.search import note_renamed_process
from catalog.names.rows import stored_rows
from catalog.sources.dbt.receipts import RECEIPT, Receipt, writers


@before_recording
def notice_first_runs(observations: Sequence[Observation]) -> None:
    runs = [x for x in observations if x.run and x.process.traits.get("integration") == "DBT"]
    if runs:
        rows = Process.objects.filter(name__in=bulk.of({x.process.name.name for x in runs}))
        known = {ProcessName(*row) for row in rows.values_list("workspace__name", "name")}
        if first_runs := [x for x in runs if x.process.name not in known]:
            _adopt_models(first_runs)


def _adopt_models(runs: Collection[Observation]) -> None:
    """Gives each imported model the name of the new job that writes its table.

    That needs no further check: the sender may modify the job's output, the model's only one.
    """
    jobs = {(x.dataset, o.process.name) for o in runs for x in o.report.outputs}
    rows = stored_rows({dataset for dataset, _ in jobs})
    # Where dbt-ol and the manifest spell a table differently, the import made an alias.
    standing = Dataset.objects.select_related("source").in_bulk({x.dataset for x in rows.values()})
    tables = {name: standing[row.dataset].identifier for name, row in rows.items()}
    waiting = {
        (dataset, name): process
        for dataset, process in writers({*tables, *tables.values()})
        for name in _job_names(process)
    }
    renamed: dict[Process, ProcessName] = {}
    for dataset, job in sorted(pair for pair in jobs if pair[0] in tables):
        process = waiting.get((dataset, job.name)) or waiting.get((tables[dataset], job.name))
        if process and job not in renamed.values() and not process.runs.exists():
            renamed.setdefault(process, job)
    for process, job in renamed.items():
        _rename(process, job)


def _job_names(process: Process) -> Iterable[str]:
    receipt = process.trait(RECEIPT)
    return msgspec.convert(receipt, Receipt).job_names if receipt else ()


def _rename(process: Process, job: ProcessName) -> None:
    workspace = ensure_named(Workspace, [job.workspace])[job.workspace]
    process.workspace_id, process.name, process.parent = workspace, job.name, None
    # The import only guessed at its parent.
    process.traits.pop("parent", None)
    process.save(update_fields=["workspace", "name", "parent", "traits"])
    note_renamed_process(process.pk)
    # A report's digest includes its process's name, which another process may now take.
    reports = Report.objects.filter(observations__process=process).values_list("pk", "digest")
    digests = {report: (digest_of(f"{digest} {job}".encode()),) for report, digest in reports}
    bulk.update(Report, "digest", digests)
