"""Handles preflight requests, from the API and from the local command."""

import posixpath
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from catalog.facts import BadInputError
from catalog.graph.column_walk import find_column
from catalog.graph.lineage import Lineage
from catalog.ingest.scripts.requests import SqlContext
from catalog.models import Dataset
from catalog.questions.preflight import edits
from catalog.questions.preflight.answer import Answer
from catalog.questions.preflight.compare import changes_of, drop_unchanged
from catalog.questions.preflight.consumers import Consumers
from catalog.questions.preflight.from_dbt import add_project, drop_projects
from catalog.questions.preflight.from_sql import add_edits
from catalog.questions.preflight.listing import Shown
from catalog.questions.preflight.proposal import Change, Proposal
from catalog.questions.preflight.reach import add_reach, reach_of
from catalog.questions.preflight.rebuild import Rebuild
from catalog.questions.preflight.shapes import Difference, Reach
from catalog.questions.preflight.tables import Tables
from catalog.questions.preflight.uses import Uses
from catalog.readers.dbt import spec
from catalog.routing.parameters import ALL_ROWS, Count
from catalog.sources.dbt.record import DbtRequest
from catalog.sources.repo.shapes import RepoRequest
from catalog.sources.sql.record import SQL_WORKSPACE

STEPS = "Cuts a longer path to its first step and its last ones. `omitted_steps` counts the rest."
LIMIT = "For `breaking`, and for `affected`, which are then counted too. By default, all are given."
Steps = Annotated[int, Meta(ge=2, le=ALL_ROWS, description=STEPS)]
Limit = Annotated[int, Meta(ge=1, le=1000, description=LIMIT)]
#: A `PreflightWithReach`, for `long_json`.
Page = dict[str, object]


class PreflightRequest(SqlContext, kw_only=True):
    files: Annotated[dict[str, str], Meta(description="The SQL of each file, by its name.")] = {}
    covers: Annotated[
        list[str], Meta(description="Folders whose other recorded files of SQL are deleted.")
    ] = []
    keeps: Annotated[list[str], Meta(description="Files there that are only left out.")] = []
    manifest: Annotated[spec.Manifest, Meta(description="A dbt manifest.json.")] | None = None
    catalog: spec.Catalog | None = None
    repository: (
        Annotated[RepoRequest, Meta(description="What `import repo` would send.")] | None
    ) = None
    projects: Annotated[list[DbtRequest], Meta(description="That repository's dbt projects.")] = []
    reach: (
        Annotated[Reach, Meta(description="From the answer for a repository, made elsewhere.")]
        | None
    ) = None
    steps: Steps | None = None
    limit: Limit | None = None
    offset: Count = 0


def check(request: PreflightRequest, lineage: Lineage) -> Page:
    repository = request.repository
    if not (request.files or request.covers or request.manifest or repository or request.reach):
        raise BadInputError("Nothing is proposed: give `files` or `manifest`.")
    proposal, options = Proposal(Tables(lineage)), request.options()
    if request.files or request.covers:
        given = options, request.workspace or SQL_WORKSPACE, request.covers, request.keeps
        add_edits(proposal, edits.of_files(proposal, request.files, *given))
    if repository:
        workspace = repository.workspace or SQL_WORKSPACE
        add_edits(proposal, edits.of_repository(proposal, repository, workspace))
    projects = list(request.projects)
    if request.manifest:
        manifest, catalog = request.manifest, request.catalog
        projects.append(DbtRequest(manifest=manifest, catalog=catalog, namespace=options.namespace))
    covers = [x.lstrip("/") for x in repository.covers] if repository else []
    folder = posixpath.commonpath(covers or [""])
    kept = [add_project(proposal, project, folder) for project in projects]
    if repository:
        drop_projects(proposal, repository, kept)
    known = list(add_reach(proposal, request.reach)) if request.reach else []
    return _answer(proposal, known, Shown(request.steps, request.limit, request.offset), repository)


def check_drop(lineage: Lineage, dataset: Dataset, column: str | None, shown: Shown) -> Page:
    proposal = Proposal(Tables(lineage))
    name = None if column is None else find_column(lineage, dataset, column)
    if name and (had := proposal.tables.recorded_columns(dataset.pk)):
        proposal.tables.proposed[dataset.pk] = tuple(x for x in had if x.name != name)
    return _answer(proposal, [Change(dataset.pk, name, Difference.DROPPED, "is dropped")], shown)


def _answer(
    proposal: Proposal, known: Iterable[Change], shown: Shown, repository: RepoRequest | None = None
) -> Page:
    drop_unchanged(proposal)
    consumers = Consumers(proposal)
    rebuild = Rebuild(consumers)
    uses = Uses(consumers, rebuild)
    answer = Answer(uses, rebuild, [*known, *changes_of(uses)])
    found = answer.page(shown)
    if repository:
        found["reach"] = reach_of(proposal, answer.walk, rebuild, repository)
    return found
