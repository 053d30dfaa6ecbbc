"""Custom lineage from files."""

from functools import partial
from typing import Annotated

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from msgspec import Meta, Struct
from msgspec.structs import asdict

from catalog.readers.links import template
from catalog.routing import background_tasks
from catalog.routing.bodies import read_body
from catalog.routing.parameters import EncodingName, Page, Paged, Versioned, page
from catalog.routing.router import Call, Router, Scope
from catalog.runtime import wakeups
from catalog.sources.links import record, shapes

router = Router("Custom lineage")
Word = Annotated[str, Meta(max_length=1000)]


class UploadQuery(Struct):
    filename: Word = "links.csv"
    name: (
        Annotated[
            Word,
            Meta(description="It replaces the file of this name. By default, its source's or own."),
        ]
        | None
    ) = None
    create_missing: Annotated[
        bool, Meta(description="Take unknown names that resemble known ones for new.")
    ] = False
    encoding: EncodingName | None = None


class ImportQuery(UploadQuery):
    skip_bad_rows: bool = False


class ApplyRequest(Versioned):
    skip_bad_rows: bool = False


class TemplateQuery(Struct):
    bundle: Annotated[bool, Meta(description="A zip that defines a custom source.")] = False


@router.route("POST", "v1/links/uploads", Scope.INGEST, 201, takes=bytes)
def upload_links(call: Call, query: UploadQuery) -> shapes.LinkUpload:
    """Upload a links.csv, an .xlsx sheet or a zip with class files, and preview it.

    The body is the file. Nothing changes until the upload is applied, within a day.
    """
    call.access.require_some_modify()
    data = read_body(call.request, "The upload", "MAX_UPLOAD_BYTES")
    return record.upload(
        call.access,
        query.filename,
        data,
        query.name,
        create_missing=query.create_missing,
        encoding=query.encoding,
    )


@router.route("POST", "v1/links/preview", Scope.INGEST, takes=bytes)
def preview_links(call: Call, query: UploadQuery) -> shapes.LinkPreview:
    """What importing a file would change. Nothing is stored."""
    call.access.require_some_modify()
    data = read_body(call.request, "The upload", "MAX_UPLOAD_BYTES")
    return record.preview(call.access, data=data, **asdict(query))


@router.route("POST", "v1/links/uploads/{id}/apply", Scope.INGEST, 202)
def apply_links(
    call: Call, id: str, body: ApplyRequest
) -> background_tasks.BackgroundTask[shapes.LinkResult]:
    """Apply an upload, as a background task. A long file is committed in parts.

    The task's result is the preview as it was applied, with the imported `file`.
    """
    task = record.start_applying(call.access, id, body.version, skip_bad_rows=body.skip_bad_rows)
    wakeups.background_tasks.set()
    return background_tasks.present(task)


@router.route("POST", "v1/links/import", Scope.INGEST, 202, takes=bytes)
def import_links(
    call: Call, query: ImportQuery
) -> background_tasks.BackgroundTask[shapes.LinkResult]:
    """Upload a file and apply it, as one background task that reads the file only once.

    If it has problems that are not to be skipped, the result lists them and nothing is applied.
    """
    call.access.require_some_modify()
    data = read_body(call.request, "The upload", "MAX_UPLOAD_BYTES")
    task = record.start_import(call.access, data=data, **asdict(query))
    wakeups.background_tasks.set()
    return background_tasks.present(task)


@router.get("v1/links/files")
def list_link_files(call: Call, query: Paged) -> Page[shapes.LinkFile]:
    """The files of links that you imported, by name. Administrators see all."""
    rows = record.visible(call.access)
    return page(call, query, rows, partial(record.present, call.access))


@router.route("DELETE", "v1/links/files/{id}", Scope.ALL, 204)
def remove_link_file(call: Call, id: str, query: Versioned) -> None:
    """End a file's links, and retire its objects. The past keeps them."""
    record.remove(call.access, id, query.version)


@router.get("v1/links/template", gives=bytes)
def get_links_template(_call: Call, query: TemplateQuery) -> HttpResponse:
    """A file to start from."""
    if query.bundle:
        name, response = "example-source.zip", HttpResponse(template.bundle_template())
    else:
        name, response = "links.csv", HttpResponse(template.LINKS)
    response["Content-Type"] = "application/zip" if query.bundle else "text/csv; charset=utf-8"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
