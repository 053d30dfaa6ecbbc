"""Reads the process and the run of an event."""

import re
from typing import Any
from uuid import UUID

from catalog.facts import BadInputError, Process, ProcessName, ProcessType, Run, RunState
from catalog.readers.openlineage import datasets, job_names, own_facets, spec

STATES = {
    "START": RunState.RUNNING,
    "RUNNING": RunState.RUNNING,
    "OTHER": RunState.RUNNING,
    "COMPLETE": RunState.SUCCEEDED,
    "ABORT": RunState.ABORTED,
    "FAIL": RunState.FAILED,
}
# Steps inside their parent's run. Their names are neither unique nor stable, so the parent owns
# their lineage.
ACTION_TYPES = {"SQL_JOB", "RDD_JOB", "QUERY", "SQL"}
# Each run of these is a whole attempt, so a retry replaces the lineage of the try before it.
WHOLE_RUN_TYPES = {"APPLICATION", "DAG", "TASK", "JOB", "MODEL", "NOTEBOOK"}
PROCESS_TYPES = {
    "NOTEBOOK": ProcessType.NOTEBOOK,
    "QUERY": ProcessType.QUERY,
    "SQL": ProcessType.QUERY,
    "PIPELINE": ProcessType.PIPELINE,
}
COMPUTE_PROPERTIES = ("spark.databricks.clusterUsageTags.clusterName", "spark.master")
PRODUCER = re.compile(r"/integration/(spark|flink|dbt)\b|/(trino)-openlineage\b")
NO_JOB_FACETS, NO_RUN_FACETS, NO_JOB_TYPE = spec.JobFacets(), spec.RunFacets(), spec.JobTypeFacet()


def job_type(job: spec.Job) -> spec.JobTypeFacet:
    return (job.facets and job.facets.job_type) or NO_JOB_TYPE


def integration(event: spec.Event, job: spec.Job) -> str:
    """In upper case. Older producers send no `jobType`, but their address names them."""
    if stated := job_type(job).integration:
        return stated.upper()
    found = PRODUCER.search(event.producer) if isinstance(event.producer, str) else None
    return (found[1] or found[2]).upper() if found else ""


def is_streaming(job: spec.Job) -> bool:
    return never_ends(job_type(job).processing_type)


def never_ends(processing_type: str | None) -> bool:
    return (processing_type or "").upper() in {"STREAMING", "SERVICE"}


def is_snapshot(job: spec.Job) -> bool:
    pattern = job_type(job).emission_pattern
    return pattern is not None and pattern.event_content_mode == "COMPLETE_SNAPSHOT"


def process_name(job: spec.Job) -> ProcessName:
    datasets.check_name(job.namespace, job.name)
    return ProcessName(job.namespace, job.name)


def read_process_and_run(event: spec.Event, job: spec.Job) -> tuple[Process, Run | None]:
    if event.run is None:
        return Process(process_name(job), _traits(job)), None
    facets = event.run.facets or NO_RUN_FACETS
    parent, kind = facets.parent, (job_type(job).job_type or "").upper()
    if step := _step(event, job, facets):
        return step
    lineage = [job, *([parent.job] if parent else []), *_root(parent)]
    names = list(dict.fromkeys(process_name(member) for member in lineage))
    is_action = parent is not None and kind in ACTION_TYPES and len(names) > 1
    if is_action:
        process = Process(names[1], _traits(lineage[1]), tuple(names[2:]))
    else:
        name, sql = names[0], job.facets and job.facets.sql
        if sql and sql.query and integration(event, job) == "TRINO":
            name = ProcessName(
                name.workspace, job_names.trino_name(name.name, sql.query, facets.trino)
            )
        process = Process(name, _traits(job), tuple(names[1:]))
    run = Run(
        key=_run_key(event.run.run_id),
        state=_state(event.event_type),
        parent_key=parent.run.run_id.lower() if parent else None,
        shares_parent=parent is not None
        and not is_streaming(job)
        and (kind not in WHOLE_RUN_TYPES or _is_mapped(facets)),
        action=job.name if is_action else None,
        details=_details(facets),
    )
    if job_names.is_databricks_action(process, job):
        return job_names.on_databricks(
            process, run, job, _properties(facets), event.event_time[:10]
        )
    return process, run


def _step(event: spec.Event, job: spec.Job, facets: spec.RunFacets) -> tuple[Process, Run] | None:
    """Under `headwater run`, an application and its actions alike are steps of the command."""
    owner = facets.parent and (facets.parent.root or facets.parent)
    if not (event.run and owner and owner.run and own_facets.tag(facets, own_facets.STEP_TAG)):
        return None
    return Process(process_name(owner.job)), Run(
        key=_run_key(event.run.run_id),
        state=_state(event.event_type),
        parent_key=owner.run.run_id.lower(),
        shares_parent=not is_streaming(job),
        action=job.name,
        details=_details(facets),
    )


def _root(parent: spec.ParentFacet | None) -> list[spec.Job]:
    return [parent.root.job] if parent and parent.root else []


def _is_mapped(facets: spec.RunFacets) -> bool:
    """Airflow runs a mapped task once for each item, all under one name."""
    instance = facets.airflow.task_instance if facets.airflow else None
    return instance is not None and isinstance(instance.map_index, int) and instance.map_index >= 0


def _run_key(run_id: str) -> str:
    try:
        return str(UUID(run_id))
    except ValueError:
        raise BadInputError(f"Expected a UUID, got {run_id[:60]!r} - at `$.run.runId`") from None


def _state(event_type: str | None) -> RunState:
    state = STATES.get((event_type or "OTHER").upper())
    if state is None:
        raise BadInputError(
            f"Expected one of {', '.join(STATES)}, got {str(event_type)[:60]!r} - at `$.eventType`"
        )
    return state


def _traits(job: spec.Job) -> dict[str, Any]:
    facets = job.facets or NO_JOB_FACETS
    traits: dict[str, Any] = {}
    if kind := facets.job_type:
        traits["type"] = PROCESS_TYPES.get((kind.job_type or "").upper())
        traits["job_type"] = kind.job_type
        traits["integration"] = kind.integration
        traits["processing_type"] = kind.processing_type
    if facets.documentation:
        traits["description"] = facets.documentation.description
    if facets.ownership:
        traits["owners"] = datasets.owners(facets.ownership)
    if facets.tags:
        traits["tags"] = datasets.tags(facets.tags)
    return traits


def _properties(facets: spec.RunFacets) -> dict[str, object]:
    return {
        **((facets.spark and facets.spark.properties) or {}),
        **((facets.environment and facets.environment.values) or {}),
    }


def _details(facets: spec.RunFacets) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if error := facets.error_message:
        details["error"] = error.message
        details["stack_trace"] = error.stack_trace
    if engine := facets.engine:
        details["engine"] = " ".join(filter(None, (engine.name, engine.version)))
    if facets.tags:
        tags = datasets.tags(facets.tags)
        details["tags"] = [x for x in tags if not str(x["key"]).startswith(own_facets.TAG_PREFIX)]
    properties = _properties(facets)
    ours = facets.headwater or spec.HeadwaterFacet()
    named = ours.compute or own_facets.tag(facets, own_facets.COMPUTE_TAG)
    if compute := named or next(filter(None, map(properties.get, COMPUTE_PROPERTIES)), None):
        details["compute"] = str(compute)
    if path := ours.path or properties.get(job_names.NOTEBOOK_PROPERTY):
        details["path"] = str(path)
    return details
