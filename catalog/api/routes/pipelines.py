"""Pipeline definitions, and their calculated lineage."""

import re
from typing import Annotated, Any

import msgspec
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from msgspec import Meta, Struct

from catalog import chores, tasks
from catalog.api.parameters import Page, Paged, Words, page
from catalog.api.routing import Call, Router, Scope
from catalog.chores import BackgroundTask
from catalog.models.pipelines import Pipeline
from catalog.pipelines import calculating, presenting, saving
from catalog.pipelines.checking import limits
from catalog.pipelines.shapes import PipelineCheck, PipelineDetail, PipelineRefresh, PipelineSummary
from catalog.readers.pipelines import document, spec

router = Router("Pipelines")


class PipelineText(Struct):
    definition: Annotated[str, Meta(description="YAML or JSON, as text.")]


class PipelineDraft(PipelineText):
    pipeline: Annotated[str, Meta(description="The ID of the pipeline being edited.")] | None = None


class PipelineCopy(Struct):
    name: Annotated[str, Meta(max_length=200, pattern=r"\S")]
    definition: Annotated[str, Meta(description="Copied in place of the saved text.")] | None = None


class PipelineQuery(Paged):
    q: Words = ""
    process: Annotated[str, Meta(description="The ID of its process.")] | None = None


def _calculate(call: Call, pipeline: Pipeline) -> BackgroundTask:
    chore = calculating.start(call.access, pipeline)
    tasks.wake_chores()
    return chores.present(chore)


@router.get("v1/pipelines")
def list_pipelines(call: Call, query: PipelineQuery) -> Page[PipelineSummary]:
    """The pipelines, by name."""
    found = saving.visible(call.access, query.q)
    if query.process:
        own = Pipeline.objects.filter(calculation__process__uid=query.process)
        wanted = set(own.values_list("pk", flat=True))
        found = [pipeline for pipeline in found if pipeline.pk in wanted]
    return page(call, query, found, lambda rows: [presenting.summary(call.access, x) for x in rows])


@router.route("POST", "v1/pipelines", Scope.ALL, 201)
def add_pipeline(call: Call, body: PipelineText) -> PipelineDetail:
    """Save a new pipeline. It needs MODIFY on what it writes."""
    return presenting.detail(call.access, saving.save(call.access, body.definition))


@router.get("v1/pipelines/schema")
def get_pipeline_schema(_call: Call) -> dict[str, Any]:
    """The JSON Schema of a definition."""
    return spec.json_schema()


@router.route("POST", "v1/pipelines/validate", Scope.READ)
def validate_pipeline(call: Call, body: PipelineDraft) -> PipelineCheck:
    """A definition's errors, gaps and tasks. Nothing is saved."""
    edited = saving.find(call.access, body.pipeline) if body.pipeline else None
    return presenting.validated(call.access, body.definition, edited)


@router.route("POST", "v1/pipelines/import", Scope.INGEST, 202)
def import_pipeline(call: Call, body: PipelineText) -> BackgroundTask:
    """Save a definition, in place of the pipeline of its name, and calculate its lineage."""
    return _calculate(call, saving.save_by_name(call.access, body.definition))


@router.get("v1/pipelines/{id}")
def get_pipeline(call: Call, id: str) -> PipelineDetail:
    """A pipeline, and whether its lineage is up to date."""
    return presenting.detail(call.access, saving.find(call.access, id))


@router.route("PUT", "v1/pipelines/{id}", Scope.ALL)
def save_pipeline(call: Call, id: str, body: PipelineText) -> PipelineDetail:
    """Save a new version. Its lineage is out of date until it is calculated again."""
    saved = saving.save(call.access, body.definition, saving.find(call.access, id))
    return presenting.detail(call.access, saved)


@router.route("DELETE", "v1/pipelines/{id}", Scope.ALL, 204)
def delete_pipeline(call: Call, id: str) -> None:
    """Delete a pipeline, and end its lineage."""
    saving.delete(call.access, saving.find(call.access, id))


@router.route("POST", "v1/pipelines/{id}/calculate", Scope.ALL, 202)
def calculate_pipeline(call: Call, id: str) -> BackgroundTask:
    """Calculate the lineage of the saved definition, in the background."""
    return _calculate(call, saving.find(call.access, id))


@router.route("POST", "v1/pipelines/{id}/refresh", Scope.ALL)
def refresh_pipeline(call: Call, id: str) -> PipelineRefresh:
    """Read the readers' columns again, and say what changed."""
    return presenting.refreshed(call.access, saving.find(call.access, id))


@router.route("POST", "v1/pipelines/{id}/copy", Scope.ALL, 201)
def copy_pipeline(call: Call, id: str, body: PipelineCopy) -> PipelineDetail:
    """Save as an independent pipeline. If the original has lineage, the copy's is calculated."""
    original = saving.find(call.access, id)
    copy = saving.copy(call.access, original, body.name, body.definition)
    if original.calculation_id:
        _calculate(call, copy)
    return presenting.detail(call.access, copy)


@router.get("v1/pipelines/{id}/download", gives=dict[str, Any])
def download_pipeline(call: Call, id: str) -> HttpResponse:
    """The definition as a JSON file, which can be imported."""
    pipeline = saving.find(call.access, id)
    text = msgspec.json.encode(document.load(pipeline.definition, limits()).value)
    file = re.sub(r"[^\w.-]+", "_", pipeline.name)[:150] + ".json"
    headers = {"Content-Disposition": content_disposition_header(True, file)}
    return HttpResponse(msgspec.json.format(text) + b"\n", "application/json", headers=headers)
