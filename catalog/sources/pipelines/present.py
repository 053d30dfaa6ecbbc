"""Pipelines as one caller sees them."""

from collections.abc import Iterable
from contextlib import suppress

from catalog.access import Access
from catalog.facts import BadInputError, OverLimitError, to_time
from catalog.graph import gaps, pipelines, summaries
from catalog.models import Dataset
from catalog.models.background_tasks import BackgroundTask
from catalog.models.pipelines import End, Pipeline, PipelineCalculation, decode_ends, decode_gaps
from catalog.models.versions import version_of
from catalog.readers.names import full_name
from catalog.readers.pipelines.steps import Fault
from catalog.sources.pipelines import definitions, shapes
from catalog.sources.pipelines.binder import Binder
from catalog.sources.pipelines.check import check

EDITED = "The definition was edited after its lineage was calculated."
FAILED = "The last calculation failed. Calculate it again to see why."


def _errors(faults: Iterable[Fault]) -> list[shapes.PipelineError]:
    return [{"message": x.message, "task": x.task, "line": x.line} for x in faults]


def validated(access: Access, text: str, pipeline: Pipeline | None = None) -> shapes.PipelineCheck:
    try:
        checked = check(definitions.cleaned(text), access, pipeline)
    except OverLimitError as error:
        errors = _errors([Fault(str(error))])
        return {"valid": False, "name": None, "errors": errors, "tasks": [], "gaps": []}
    head = checked.definition.head
    return {
        "valid": not checked.faults,
        "name": head.name.strip() if head else None,
        "errors": _errors(checked.faults),
        "tasks": [
            {
                "id": id,
                "type": entry.type,
                "line": entry.node.line,
                "inputs": entry.inputs,
                "dataset": entry.target.text if entry.target else None,
                "columns": list(checked.columns(id)),
                "more_columns": checked.is_open(id),
                "stops": checked.tracing.stops.get(id),
            }
            for id, entry in checked.definition.entries.items()
        ],
        "gaps": [gaps.gap(x.kind, x.message, x.line) for x in checked.gaps],
    }


def why_out_of_date(pipeline: Pipeline, calculation: PipelineCalculation) -> str | None:
    if calculation.definition != pipeline.definition:
        return EDITED
    ends = decode_ends(calculation.ends)
    binder = Binder(Access.of(calculation.user_id, None), pipeline, ends, is_automatic=True)
    written = [end.text for end in ends if end.writes]
    for end in (end for end in ends if not end.writes):
        try:
            now = binder.bound(end.text, end.namespace, written, is_template=end.is_template)
        except BadInputError:
            return f"{end.text} has become ambiguous."
        if now.name != end.name:
            return f"{end.text} now means another dataset."
        if (now.columns, now.is_complete) != (end.columns, end.is_complete):
            return f"The columns of {end.text} have changed."
        if now.lacks_origin != end.lacks_origin:
            return f"What writes {end.text} has changed."
    return None


def _current_task(pipeline: Pipeline) -> BackgroundTask | None:
    """The pipeline's background task. If that has ended, reloads the fields that it changed."""
    rows = BackgroundTask.objects.defer("result")
    task = rows.filter(uid=pipeline.task).first() if pipeline.task else None
    if task and task.ended:
        with suppress(Pipeline.DoesNotExist):
            pipeline.refresh_from_db(fields=["calculation", "ends"])
    return task


def summary(access: Access, pipeline: Pipeline) -> shapes.PipelineSummary:
    return _summary(access, pipeline, _current_task(pipeline))


def _summary(
    access: Access, pipeline: Pipeline, task: BackgroundTask | None
) -> shapes.PipelineSummary:
    calculation = pipeline.calculation
    reason = why_out_of_date(pipeline, calculation) if calculation else None
    state: shapes.PipelineState = "out_of_date" if reason else "up_to_date"
    if task and task.ended is None:
        state = "calculating"
    elif calculation is None:
        state = "not_calculated"
    process = calculation.process if calculation else None
    is_seen = process is not None and access.visible_processes([process.pk])
    return {
        "id": pipeline.uid,
        "name": pipeline.name,
        "description": pipeline.description,
        "state": state,
        "reason": reason,
        "task_count": pipeline.task_count,
        "owner": pipeline.owner.username if pipeline.owner else None,
        "saved_at": to_time(pipeline.saved),
        "calculated_at": to_time(calculation.moment) if calculation else None,
        "process": summaries.ref(process) if process and is_seen else None,
        "may_modify": definitions.may_modify(access, pipeline),
    }


def _datasets(access: Access, ends: list[End], *, is_open: bool) -> list[shapes.PipelineDataset]:
    rows = pipelines.standing(end.name for end in ends)
    seen = Dataset.objects.filter(pk__in=access.visible_datasets(rows.values()))
    uids = dict(seen.values_list("pk", "uid"))
    return [
        {
            "task": end.task,
            "name": full_name(end.name) if is_open else end.text,
            "id": uids.get(rows.get(end.name, 0)),
            "columns": list(end.columns) if is_open else [],
        }
        for end in ends
    ]


def detail(access: Access, pipeline: Pipeline) -> shapes.PipelineDetail:
    """Hides columns and gaps from an owner who sees less than whoever last calculated it."""
    task = _current_task(pipeline)
    ends, calculation = decode_ends(pipeline.ends), pipeline.calculation
    is_open = pipelines.sees_all_named(access, pipeline)
    found = decode_gaps(calculation.gaps) if calculation else []
    if calculation and found and not pipelines.sees_all_named(access, calculation):
        found = [gaps.WITHHELD]
    error = task.error if task else None
    if task and error and not (access.is_admin or task.owner_id == access.sender[0]):
        error = FAILED
    return {
        **_summary(access, pipeline, task),
        "definition": pipeline.definition,
        "version": version_of(pipeline.definition),
        "reads": _datasets(access, [end for end in ends if not end.writes], is_open=is_open),
        "writes": _datasets(access, [end for end in ends if end.writes], is_open=is_open),
        "gaps": [gaps.gap(x.kind, x.message, x.line) for x in found],
        "error": error,
    }


def refreshed(access: Access, pipeline: Pipeline) -> shapes.PipelineRefresh:
    before = decode_ends(pipeline.ends)
    was_open = pipelines.sees_all_named(access, pipeline)
    checked = definitions.refresh(access, pipeline)
    changes: list[shapes.ReaderChange] = [
        {
            "task": new.task,
            "name": new.text,
            "added": [x for x in new.columns if x not in old.columns],
            "removed": [x for x in old.columns if x not in new.columns and was_open],
        }
        for old, new in zip(before, decode_ends(pipeline.ends), strict=True)
    ]
    return {
        "pipeline": detail(access, pipeline),
        "changes": [change for change in changes if change["added"] or change["removed"]],
        "errors": _errors(checked.faults),
    }
