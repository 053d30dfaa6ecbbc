"""Tags, and where they reach."""

from typing import Annotated, Literal

from django.http.response import HttpResponseBase
from msgspec import Meta, Struct

from catalog.graph import gaps
from catalog.names import lookup
from catalog.questions.tags import answers, edit, shapes, sheet
from catalog.questions.tags.report import Narrowing, Reach
from catalog.routing.downloads import csv_download
from catalog.routing.long_answers import long_json
from catalog.routing.parameters import ALL_ROWS, Count, Name, Page, Paged, link_to, page
from catalog.routing.router import Call, Router, Scope

router = Router("Tags")

TagText = Annotated[str, Meta(max_length=1000, description="A word, or KEY=VALUE.")]
STEPS = "Cuts a longer path to its first step and its last ones. `omitted` tells of the rest."
LIMIT = "For `results`, and for `ended`. By default, and in CSV, all rows are given."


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
    steps: Annotated[int, Meta(ge=2, le=ALL_ROWS, description=STEPS)] | None = None
    limit: Annotated[int, Meta(ge=0, le=1000, description=LIMIT)] | None = None
    offset: Count = 0
    q: Annotated[str, Meta(max_length=500, description="A part of `table.column`.")] = ""
    dataset: Name | None = None
    namespace: str | None = None
    column: Annotated[str, Meta(max_length=1000)] | None = None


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
def report_tag(call: Call, query: TagReportQuery) -> HttpResponseBase:
    """Everywhere that a tag reaches, with its stops, blind spots and ended flows.

    `q`, `dataset` and `column` narrow `results` and `ended`. Give `steps` where paths may be long.
    """
    only = Narrowing(query.q, None, query.column)
    if query.dataset:
        dataset = lookup.find_dataset(call.lineage, query.dataset, query.namespace)
        only = only._replace(dataset=dataset.pk)
    reach = Reach(call.access, query.tag)
    live, ended = reach.listed(only)
    start, end = query.offset, query.offset + (ALL_ROWS if query.limit is None else query.limit)
    shown = slice(start, end) if query.format == "json" else slice(None)
    report = {
        "tag": reach.tag,
        "results": reach.rows(live[shown], query.steps),
        "count": len(live),
        "ended": reach.rows(ended[shown], query.steps),
        "ended_count": len(ended),
        "next": link_to(call, end) if start < end < max(len(live), len(ended)) else None,
        "stops": reach.stops,
        "hidden": reach.hidden,
        **gaps.completeness(reach.gaps),
    }
    if query.format == "csv":
        return csv_download(f"tag-{reach.tag}", sheet.COLUMNS, sheet.rows(report))
    return long_json(call.request, report)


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
