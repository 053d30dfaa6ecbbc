"""Workspaces, processes and runs."""

from functools import partial

from django.db.models.functions import Lower

from catalog.admin import edits
from catalog.api.routes.datasets import Description
from catalog.facts import FlowType, ProcessType
from catalog.graph import shapes, summaries
from catalog.questions import browse, computes, edges, runs, search
from catalog.questions.search_index.terms import PROCESSES
from catalog.routing.parameters import Dated, Page, Paged, Time, Words, lineage_at, page
from catalog.routing.router import Call, Router, Scope

router = Router("Workflows")


class ProcessQuery(Paged):
    workspace: str | None = None
    parent: str | None = None
    top_level: bool = False
    type: ProcessType | None = None
    q: Words = ""


class EdgeQuery(Paged):
    q: Words = ""
    type: FlowType | None = None
    as_of: Time | None = None


class RunQuery(Paged):
    process: str | None = None
    compute: str | None = None
    parent: str | None = None
    top_level: bool = False
    as_of: Time | None = None


@router.get("v1/workspaces")
def list_workspaces(call: Call, query: Paged) -> Page[shapes.Workspace]:
    """Workspaces: the namespaces of jobs."""
    rows = browse.workspaces(call.access)
    return page(call, query, rows, partial(browse.present_workspaces, call.access))


@router.get("v1/workspaces/{id}")
def get_workspace(call: Call, id: str) -> shapes.Workspace:
    """One workspace."""
    return browse.present_workspaces(call.access, [call.access.workspaces().get(uid=id)])[0]


@router.get("v1/processes")
def list_processes(call: Call, query: ProcessQuery) -> Page[shapes.ProcessSummary]:
    """Jobs, tasks, notebooks, queries and pipelines, by name."""
    given = {"workspace__uid": query.workspace, "parent__uid": query.parent, "type": query.type}
    rows = browse.processes(call.access).filter(
        search.likely(PROCESSES, query.q),
        search.containing("name", query.q),
        **{k: v for k, v in given.items() if v},
    )
    if query.parent:
        call.access.processes().get(uid=query.parent)
    if query.top_level:
        rows = browse.top_level(call.access, rows, within_workspace=bool(query.workspace))

    def present(ids: list[int]) -> list[shapes.ProcessSummary]:
        found = summaries.processes(call.lineage, ids)
        return [found[pk] for pk in ids]

    ids = rows.order_by(Lower("name"), "pk").values_list("pk", flat=True)
    return page(call, query, ids, present)


@router.get("v1/processes/{id}")
def get_process(call: Call, id: str, query: Dated) -> shapes.Process:
    """One process, with its latest run."""
    return runs.process_detail(lineage_at(call, query.as_of), call.access.processes().get(uid=id))


@router.route("PATCH", "v1/processes/{id}", Scope.ALL)
def describe_process(call: Call, id: str, body: Description) -> shapes.Process:
    """Edit a process's description."""
    process = call.access.processes().get(uid=id)
    shown = partial(runs.process_detail, call.lineage, process)
    edits.describe(
        call.access, process, body.description, body.version, lambda: shown()["description"]
    )
    return shown()


@router.get("v1/processes/{id}/edges")
def list_process_edges(call: Call, id: str, query: EdgeQuery) -> Page[shapes.EdgeDetail]:
    """What a process and its tasks read and write, with the column mappings."""
    process = call.access.processes().get(uid=id)
    lineage = lineage_at(call, query.as_of)
    links = edges.of_process(lineage, process, query.q, query.type)
    return page(call, query, links, partial(edges.details, lineage))


@router.get("v1/runs")
def list_runs(call: Call, query: RunQuery) -> Page[shapes.Run]:
    """Runs, newest first: all, a process's, a compute's, or those inside a parent run."""
    access = call.access
    rows = runs.of_process(access, query.process) if query.process else access.runs()
    if query.parent:
        rows = rows.filter(parent_key=access.runs().get(uid=query.parent).key)
    if query.compute:
        rows = computes.runs_on(access, computes.visible(access).get(uid=query.compute), rows)
    if query.top_level:
        rows = rows.filter(parent_key=None)
    moment = lineage_at(call, query.as_of).moment
    rows = rows.filter(started__lte=moment).select_related("process").order_by("-started", "key")
    return page(call, query, rows, partial(runs.present_runs, access, moment=moment))


@router.get("v1/runs/{id}")
def get_run(call: Call, id: str) -> shapes.RunDetail:
    """One run, with what it read and wrote."""
    return runs.run_detail(call.lineage, call.access.runs().get(uid=id))
