"""Hands what a change does inside a repository to a server, which knows other consumers."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from catalog.facts import Column, DatasetName, Gap
from catalog.questions.preflight.downstream import ChangeWalk, Consequence, PropagatedChange
from catalog.questions.preflight.proposal import Change, Proposal
from catalog.questions.preflight.rebuild import Rebuild
from catalog.questions.preflight.shapes import Difference, Reach, ReachedPart, ReachedTable
from catalog.questions.preflight.tables import Tables, lowered
from catalog.readers import names
from catalog.readers.dbt.project import is_stand_in
from catalog.readers.repo.paths import is_under
from catalog.sources.dbt.receipts import earlier_imports
from catalog.sources.repo.shapes import RepoRequest
from catalog.text.plurals import counted

MAX_NAMED = 3


def _part(proposal: Proposal, propagated: PropagatedChange) -> ReachedPart:
    change, place, consequence, *_ = propagated
    (dataset, column), kind, description = place, change.kind, change.description
    is_direct = propagated.before is None and consequence is not Consequence.STALE
    if propagated.before:
        origin = ".".join(filter(None, (proposal.tables.name(change.dataset), change.column)))
        description = f"{propagated.words} because {origin} {description}"
    if not is_direct and consequence is not Consequence.LOST:
        kind = Difference.RECOMPUTED
    return {
        "column": column,
        "kind": kind,
        "description": description,
        "new_name": proposal.renamed.get((dataset, (column or "").lower())),
        "is_direct": is_direct,
    }


def reach_of(proposal: Proposal, walk: ChangeWalk, rebuild: Rebuild, request: RepoRequest) -> Reach:
    tables, parts = proposal.tables, defaultdict(list)
    for (dataset, _, _), propagated in walk.propagated.items():
        if dataset not in walk.hidden:
            parts[dataset].append(_part(proposal, propagated))
    added = {
        x: [y.name for y in columns if y.name.lower() not in had]
        for x, columns in rebuild.columns.items()
        if columns and (had := set(lowered(tables.recorded_columns(x))))
    }
    makers = (*walk.visited, *proposal.definitions)
    made = {x.target for x in makers if x.target and x.is_whole} | proposal.gone.keys()
    datasets = {*parts, *made, *(x for x in added if added[x])}
    receipts = (x.receipt for x in earlier_imports().values())
    models = {tables.number(x.output): x.key for x in receipts if x.output}
    found: list[ReachedTable] = [
        {
            "namespace": tables.best_name(x).namespace,
            "name": tables.name(x),
            "model": models.get(x),
            "parts": parts[x],
            "added": added.get(x, []),
            "is_made": x in made,
        }
        for x in sorted(tables.lineage.access.visible_datasets({x for x in datasets if x > 0}))
    ]
    return {
        "repository": request.repository,
        "workspace": request.workspace,
        "covers": request.covers,
        "tables": found,
    }


def _find(proposal: Proposal, table: ReachedTable, models: dict[str, list[DatasetName]]) -> int:
    """A name that the repository gave no source means the one dataset that it can."""
    tables, name = proposal.tables, DatasetName(table["namespace"], table["name"])
    if len(built := models.get(table["model"] or "", [])) == 1:
        return tables.number(built[0])
    if name.namespace == names.DEFAULT or (is_stand_in(name.namespace) and tables.number(name) < 0):
        found = proposal.reader.resolver.resolve(DatasetName(names.DEFAULT, name.name))
        if len(found) > 1:
            return -1
        name = found[0].name if found else name
    return tables.number(name)


def _edit_columns(tables: Tables, dataset: int, table: ReachedTable) -> None:
    lost = {
        x["column"].lower(): x["new_name"]
        for x in table["parts"]
        if x["column"] and x["kind"] in (Difference.DROPPED, Difference.RENAMED)
    }
    if (lost or table["added"]) and (had := tables.recorded_columns(dataset)):
        named = ((x, lost.get(x.name.lower(), x.name)) for x in had)
        kept = tuple(replace(x, name=name) for x, name in named if name)
        more = (Column(x) for x in table["added"] if x.lower() not in lowered(kept))
        tables.proposed[dataset] = (*kept, *more)


def add_reach(proposal: Proposal, reach: Reach) -> Iterator[Change]:
    """The repository's own consumers were checked in their new versions, so they are left out."""
    files, models = proposal.files, defaultdict(list)
    own = [
        x
        for x in files.versions.values()
        if x.options.repository == reach["repository"] or x.place.workspace == reach["workspace"]
        if is_under(x.file, reach["covers"])
    ]
    proposal.replaced.update(x.script for x in own)
    proposal.checked_processes.update(files.processes(own))
    for receipt, holds, _ in earlier_imports().values():
        if holds and receipt.output:
            models[receipt.key].append(receipt.output)
    unknown, is_admin = [], proposal.tables.lineage.access.is_admin
    for table in reach["tables"]:
        if (dataset := _find(proposal, table, models)) < 0:
            if any(x["is_direct"] or not is_admin for x in table["parts"]):
                unknown.append(table["name"])
            continue
        if table["is_made"]:
            proposal.checked_datasets.add(dataset)
        _edit_columns(proposal.tables, dataset, table)
        for part in table["parts"]:
            if part["column"] and part["new_name"]:
                proposal.renamed[dataset, part["column"].lower()] = part["new_name"]
            yield Change(dataset, part["column"], part["kind"], part["description"])
    if unknown:
        more = f" and {counted(len(unknown) - MAX_NAMED, 'other')}" * (len(unknown) > MAX_NAMED)
        message = (
            f"The server has no one dataset that you may see for {', '.join(unknown[:MAX_NAMED])}"
        )
        proposal.note(
            None, [Gap("not_recorded", f"{message}{more}, so it added no consumers there.")]
        )
