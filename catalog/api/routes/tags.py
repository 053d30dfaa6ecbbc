"""Tags, and where they reach."""

from typing import Annotated, Literal

from django.http import StreamingHttpResponse
from msgspec import Meta, Struct

from catalog.names import lookup
from catalog.questions.tags import answers, edit, shapes, sheet
from catalog.routing.downloads import csv_download
from catalog.routing.parameters import Name, Page, Paged, page
from catalog.routing.router import Call, Router, Scope

router = Router("Tags")

TagText = Annotated[str, Meta(max_length=1000, description="A word, or KEY=VALUE.")]


class TaggedDataset(Struct, kw_only=True):
    dataset: Name
    namespace: str | None = None


class TagRequest(TaggedDataset, kw_only=True):
    tag: TagText
    column: Annotated[str, Meta(max_length=1000)]

    @property
    def subject(self) -> edit.Subject:
        return edit.Subject(self.tag, self.dataset, self.column, self.namespace)


class TagStopRequest(TagRequest, kw_only=True):
    reason: str
    only_masked: Annotated[
        bool, Meta(description="Answer 409 if no path into the column hashes or aggregates.")
    ] = False


class TagReportQuery(Struct):
    tag: TagText
    format: Literal["json", "csv"] = "json"


@router.get("v1/tags")
def list_tags(call: Call, query: Paged) -> Page[shapes.TagSummary]:
    """The tags that columns and tables have of their own."""
    return page(call, query, answers.listed(call.access), list)


@router.get("v1/tags/columns")
def get_dataset_tags(call: Call, query: TaggedDataset) -> shapes.DatasetTags:
    """The tags of one dataset's columns, own and inherited, and the stops on them."""
    dataset = lookup.find_dataset(call.lineage, query.dataset, query.namespace)
    return answers.Inheritance(call.access, dataset).answer()


@router.get("v1/tags/report", gives=shapes.TagReport)
def report_tag(call: Call, query: TagReportQuery) -> shapes.TagReport | StreamingHttpResponse:
    """Everywhere that a tag reaches, with its stops, blind spots and ended flows."""
    report = answers.report(call.access, query.tag)
    if query.format == "csv":
        return csv_download(f"tag-{report['tag']}", sheet.COLUMNS, sheet.rows(report))
    return report


@router.route("POST", "v1/tags", Scope.ALL, 201)
def add_tag(call: Call, body: TagRequest) -> shapes.DatasetTags:
    """Tag a column. It needs MODIFY on the dataset."""
    return edit.add(call.access, body.subject)


@router.route("DELETE", "v1/tags", Scope.ALL, 204)
def remove_tag(call: Call, query: TagRequest) -> None:
    """Remove a tag that was added by hand. It needs MODIFY on the dataset."""
    edit.remove(call.access, query.subject)


@router.route("POST", "v1/tags/stops", Scope.ALL, 201)
def stop_tag(call: Call, body: TagStopRequest) -> shapes.DatasetTags:
    """Stop an inherited tag at a column, with a reason. It needs MODIFY on the dataset."""
    return edit.stop(call.access, body.subject, body.reason, only_masked=body.only_masked)


@router.route("DELETE", "v1/tags/stops", Scope.ALL, 204)
def resume_tag(call: Call, query: TagRequest) -> None:
    """Undo the stops of a tag at a column. It needs MODIFY on the dataset."""
    edit.resume(call.access, query.subject)
