"""The details of a process, and of its runs."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
from django.db.models import BigIntegerField, Q, QuerySet
from django.db.models.functions import Coalesce

from catalog.access import Access
from catalog.graph import gaps, shapes, summaries, visible_text
from catalog.graph.incidents import failed_steps
from catalog.graph.lineage import Lineage
from catalog.graph.summaries import ref
from catalog.graph.traversal import Omissions
from catalog.ingest.generated_jobs import reported_name
from catalog.models import Dataset, Document, Mention, Observation, Process, Report, Run, bulk
from catalog.models.base import NOW
from catalog.models.evidence import decode_report
from catalog.models.versions import version_of

MAX_FAILED_STEPS = 20
HIDDEN_STEP = gaps.gap("hidden", "A step that you may not see has failed.")


def _summary(run: Run, moment: int) -> shapes.RunSummary:
    return summaries.run(run.uid, run.state, run.started, run.ended, moment=moment)


def _failure(run: Run, key: str, moment: int) -> str | None:
    """Its `error` or `stack_trace`, once it has ended."""
    text: str | None = run.detail(key) if (run.ended or 0) <= moment else None
    return text


def _standing(identifiers: Collection[int]) -> set[int]:
    rows = Dataset.objects.filter(pk__in=bulk.among(identifiers))
    return {merged or pk for pk, merged in rows.values_list("pk", "merged_into")}


def _with_readable_text(access: Access, processes: set[int]) -> set[int]:
    """The processes whose SQL and errors the caller may read. Those may name any dataset."""
    if access.is_admin:
        return processes
    mentions = Mention.objects.filter(report__observations__process__in=bulk.among(processes))
    standing = Coalesce("dataset__merged_into", "dataset", output_field=BigIntegerField())
    touched = list(mentions.values_list("report__observations__process", standing).distinct())
    visible = access.visible_datasets({dataset for _, dataset in touched})
    return processes - {process for process, dataset in touched if dataset not in visible}


def may_read_text(access: Access, process: int) -> bool:
    return process in _with_readable_text(access, {process})


def latest_sql(observations: QuerySet[Observation]) -> str | None:
    newest = observations.exclude(sql=None).order_by("-moment").values_list("sql__body", flat=True)
    body = newest.first()
    return None if body is None else msgspec.json.decode(body, type=str)


def of_process(access: Access, process: str) -> QuerySet[Run]:
    """The process's runs or, if only its actions were reported, those."""
    runs = access.runs().filter(process__uid=process)
    whole = runs.filter(action=None)
    return whole if whole.exists() else runs


def _parents(access: Access, runs: Sequence[Run]) -> dict[int, Run]:
    """By child. Of several runs with one ID, it is that of the child's own job."""
    keys, by_key = {run.parent_key for run in runs if run.parent_key}, defaultdict(list)
    for run in access.runs().filter(key__in=keys).select_related("process").order_by("pk"):
        by_key[run.key].append(run)
    found = {}
    for run in runs:
        if named := by_key.get(run.parent_key or ""):
            own = (x for x in named if x.process_id in (run.process_id, run.process.parent_id))
            found[run.pk] = next(own, named[0])
    return found


def present_runs(access: Access, runs: Sequence[Run], moment: int = NOW) -> list[shapes.Run]:
    parents = _parents(access, runs)
    readable = _with_readable_text(access, {run.process_id for run in runs})
    with_sql = Observation.objects.filter(run__in=[run.pk for run in runs]).exclude(sql=None)
    documents = dict(with_sql.order_by("moment").values_list("run", "sql"))
    bodies = dict(Document.objects.filter(pk__in=documents.values()).values_list("pk", "body"))
    found: list[shapes.Run] = []
    for run in runs:
        parent, is_readable = parents.get(run.pk), run.process_id in readable
        sql = bodies[documents[run.pk]] if is_readable and run.pk in documents else None
        found.append(
            {
                **_summary(run, moment),
                "run_id": run.key,
                "process": ref(run.process),
                "reported_name": reported_name(run, run.process) if is_readable else None,
                "action": run.action if is_readable else run.action and "action",
                "parent": {"id": parent.uid, "process": ref(parent.process)} if parent else None,
                "compute": run.detail("compute"),
                "path": run.detail("path") if is_readable else None,
                "engine": run.detail("engine"),
                "error": visible_text.shown(access, _failure(run, "error", moment))
                if is_readable
                else None,
                "stack_trace": visible_text.shown(access, _failure(run, "stack_trace", moment))
                if is_readable
                else None,
                "sql": visible_text.shown(
                    access, msgspec.json.decode(sql, type=str) if sql else None
                ),
                "tags": run.detail("tags") or [],
            }
        )
    return found


def _with_actions(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(Q(pk=run.pk) | Q(parent_key=run.key, process=run.process_id))


def run_detail(lineage: Lineage, run: Run) -> shapes.RunDetail:
    reports = Observation.objects.filter(run__in=_with_actions(run)).values("report")
    named: dict[str, set[int]] = defaultdict(set)
    for body in Report.objects.filter(pk__in=reports).values_list("body", flat=True):
        report = decode_report(body).report
        named["inputs"].update(report.inputs)
        for output in report.outputs:
            named["outputs"].add(output.dataset)
            named["inputs"].update(feed.source for feed in output.feeds)

    hidden: set[int] = set()

    def listed(side: str) -> list[shapes.DatasetSummary]:
        datasets = {lineage.current(pk) for pk in _standing(named[side])}
        found = summaries.datasets(lineage, datasets)
        hidden.update(datasets - found.keys())
        return sorted(found.values(), key=lambda dataset: dataset["name"])

    access = lineage.access
    failed = failed_steps([run.key])
    seen = failed.filter(process__in=access.processes())
    presented, *steps = present_runs(access, [run, *seen[:MAX_FAILED_STEPS]])
    count = seen.count() if steps else 0
    unseen = [] if access.is_admin or count == failed.count() else [HIDDEN_STEP]
    return {
        **presented,
        "inputs": listed("inputs"),
        "outputs": listed("outputs"),
        "failed_steps": steps,
        "failed_step_count": count,
        **gaps.completeness(gaps.of_omissions(Omissions(hidden=hidden)), unseen),
    }


def process_detail(lineage: Lineage, process: Process) -> shapes.Process:
    access, moment = lineage.access, lineage.moment
    summary = summaries.processes(lineage, [process.pk])[process.pk]
    latest = Run.objects.get(uid=summary["latest_run"]["id"]) if summary["latest_run"] else None
    # An action may have reported details that the application's own run lacks.
    runs = sorted(_with_actions(latest), key=lambda run: run.pk != latest.pk) if latest else []
    parent = _parents(access, [latest]).get(latest.pk) if latest else None
    is_readable, edited = may_read_text(access, process.pk), process.edited_description
    compute = next(filter(None, (run.detail("compute") for run in runs)), None)
    failed = [latest, *failed_steps([latest.key]).filter(process=process)] if latest else []
    error = next(filter(None, (_failure(run, "error", moment) for run in failed)), None)
    observations = process.observations.filter(moment__lte=moment)
    reported = process.trait("description")
    description = visible_text.shown(access, reported) if edited is None else edited

    return {
        **summary,
        "description": description,
        "description_version": version_of(description),
        "integration": process.trait("integration"),
        "job_type": process.trait("job_type"),
        "processing_type": process.trait("processing_type"),
        "owners": process.trait("owners") or [],
        "tags": process.trait("tags") or [],
        "sql": visible_text.shown(access, latest_sql(observations)) if is_readable else None,
        "task_count": access.processes().filter(parent=process).count(),
        "parent_run": _summary(parent, moment) if parent else None,
        "compute": compute,
        "path": latest.detail("path") if latest and is_readable else None,
        "error": visible_text.shown(access, error) if is_readable else None,
        "can_modify": access.may_modify_workspace(process.workspace_id),
        "is_folded": any(reported_name(run, process) for run in runs),
    }
