"""Pipeline definitions, and their calculated lineage."""

import re
from typing import Annotated, Any

import msgspec
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from msgspec import Meta, Struct

from catalog.models.pipelines import Pipeline
from catalog.models.versions import Version
from catalog.readers.pipelines import document, spec
from catalog.routing import background_tasks
from catalog.routing.background_tasks import BackgroundTask
from catalog.routing.parameters import Page, Paged, Versioned, Words, page
from catalog.routing.router import Call, Router, Scope
from catalog.runtime import wakeups
from catalog.sources.pipelines import definitions, present, record
from catalog.sources.pipelines.check import limits
from catalog.sources.pipelines.shapes import (
    PipelineCheck,
    PipelineDetail,
    PipelineRefresh,
    PipelineResult,
    PipelineSummary,
)

router = Router("Pipelines")


class PipelineText(Struct):
    definition: Annotated[str, Meta(description="YAML or JSON, as text.")]


class PipelineEdit(PipelineText):
    version: Version | None = None


class PipelineDraft(PipelineText):
    pipeline: Annotated[str, Meta(description="The ID of the pipeline being edited.")] | None = None


class PipelineCopy(Struct):
    name: Annotated[str, Meta(max_length=200, pattern=r"\S")]
    definition: Annotated[str, Meta(description="Copied in place of the saved text.")] | None = None


class PipelineQuery(Paged):
    q: Words = ""
    process: Annotated[str, Meta(description="The ID of its process.")] | None = None


def _calculate(call: Call, pipeline: Pipeline) -> BackgroundTask[PipelineResult]:
    task = record.start(call.access, pipeline)
    wakeups.background_tasks.set()
    return background_tasks.present(task)


@router.get("v1/pipelines")
def list_pipelines(call: Call, query: PipelineQuery) -> Page[PipelineSummary]:
    """The pipelines, by name."""
    found = definitions.visible(call.access, query.q)
    if query.process:
        own = Pipeline.objects.filter(calculation__process__uid=query.process)
        wanted = set(own.values_list("pk", flat=True))
        found = [pipeline for pipeline in found if pipeline.pk in wanted]
    return page(call, query, found, lambda rows: [present.summary(call.access, x) for x in rows])


@router.route("POST", "v1/pipelines", Scope.ALL, 201)
def add_pipeline(call: Call, body: PipelineText) -> PipelineDetail:
    """Save a new pipeline. It needs MODIFY on what it writes."""
    return present.detail(call.access, definitions.save(call.access, body.definition))


@router.get("v1/pipelines/schema")
def get_pipeline_schema(_call: Call) -> dict[str, Any]:
    """The JSON Schema of a definition."""
    return spec.json_schema()


@router.route("POST", "v1/pipelines/validate", Scope.READ)
def validate_pipeline(call: Call, body: PipelineDraft) -> PipelineCheck:
    """A definition's errors, gaps and tasks. Nothing is saved."""
    edited = definitions.find(call.access, body.pipeline) if body.pipeline else None
    return present.validated(call.access, body.definition, edited)


@router.route("POST", "v1/pipelines/import", Scope.INGEST, 202)
def import_pipeline(call: Call, body: PipelineEdit) -> BackgroundTask[PipelineResult]:
    """Save a definition, in place of the pipeline of its name, and calculate its lineage."""
    return _calculate(call, definitions.save_by_name(call.access, body.definition, body.version))


@router.get("v1/pipelines/{id}")
def get_pipeline(call: Call, id: str) -> PipelineDetail:
    """A pipeline, and whether its lineage is up to date."""
    return present.detail(call.access, definitions.find(call.access, id))


@router.route("PUT", "v1/pipelines/{id}", Scope.ALL)
def save_pipeline(call: Call, id: str, body: PipelineEdit) -> PipelineDetail:
    """Save a new version. Its lineage is out of date until it is calculated again."""
    pipeline = definitions.find(call.access, id)
    saved = definitions.save(call.access, body.definition, pipeline, body.version)
    return present.detail(call.access, saved)


@router.route("DELETE", "v1/pipelines/{id}", Scope.ALL, 204)
def delete_pipeline(call: Call, id: str, query: Versioned) -> None:
    """Delete a pipeline, and end its lineage."""
    definitions.delete(call.access, definitions.find(call.access, id), query.version)


@router.route("POST", "v1/pipelines/{id}/calculate", Scope.ALL, 202)
def calculate_pipeline(call: Call, id: str) -> BackgroundTask[PipelineResult]:
    """Calculate the lineage of the saved definition, in the background."""
    return _calculate(call, definitions.find(call.access, id))


@router.route("POST", "v1/pipelines/{id}/refresh", Scope.ALL)
def refresh_pipeline(call: Call, id: str) -> PipelineRefresh:
    """Read the readers' columns again, and say what changed."""
    return present.refreshed(call.access, definitions.find(call.access, id))


@router.route("POST", "v1/pipelines/{id}/copy", Scope.ALL, 201)
def copy_pipeline(call: Call, id: str, body: PipelineCopy) -> PipelineDetail:
    """Save as an independent pipeline. If the original has lineage, the copy's is calculated."""
    original = definitions.find(call.access, id)
    copy = definitions.copy(call.access, original, body.name, body.definition)
    if original.calculation_id:
        _calculate(call, copy)
    return present.detail(call.access, copy)


@router.get("v1/pipelines/{id}/download", gives=dict[str, Any])
def download_pipeline(call: Call, id: str) -> HttpResponse:
    """The definition as a JSON file, which can be imported."""
    pipeline = definitions.find(call.access, id)
    text = msgspec.json.encode(document.load(pipeline.definition, limits()).value)
    file = re.sub(r"[^\w.-]+", "_", pipeline.name)[:150] + ".json"
    headers = {"Content-Disposition": content_disposition_header(True, file)}
    return HttpResponse(msgspec.json.format(text) + b"\n", "application/json", headers=headers)
