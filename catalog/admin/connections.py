"""Connection assignment: matches a reference source with a real source, catalog or schema."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple, TypedDict, cast

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from catalog.access import Access, ForbiddenError
from catalog.admin import audit
from catalog.facts import BadInputError
from catalog.graph import columns, reference_columns, shapes, summaries
from catalog.graph.lineage import Lineage
from catalog.ingest.alias_rules.assignments import matching_datasets
from catalog.ingest.context import importing
from catalog.models import Absence, Assignment, Catalog, Dataset, Schema, Source
from catalog.models.base import FOREVER
from catalog.models.versions import require_version, version_of
from catalog.names import lookup
from catalog.readers import names

Container = Source | Catalog | Schema


ContainerKind = Literal["source", "catalog", "schema"]


class Target(shapes.Ref):
    kind: ContainerKind
    source: str


class ConnectionAssignment(TypedDict):
    id: str
    #: Null if the caller may not see it.
    target: Target | None
    ignore_case: bool
    author: str | None
    created_at: datetime


class Connection(shapes.Ref):
    """A reference source."""

    label: str
    asset_count: int
    matched_count: int
    assignments: list[ConnectionAssignment]
    can_modify: bool
    version: str


class Match(TypedDict):
    id: str
    name: str
    status: Literal["matched", "unmatched", "ambiguous"]
    #: Its match, or all its candidates, as far as the caller may see them.
    datasets: list[shapes.DatasetSummary]
    #: Its columns that the schema of its match lacks.
    unmatched_columns: list[str]


class Fit(NamedTuple):
    asset: Dataset
    datasets: list[int]


def _assets() -> QuerySet[Dataset]:
    retired = Absence.objects.filter(dataset=OuterRef("pk"), valid_to=FOREVER)
    return Dataset.objects.filter(removed_at=None).exclude(Exists(retired))


def references(access: Access) -> QuerySet[Source]:
    is_used = Exists(_assets().filter(source=OuterRef("pk")))
    is_assigned = Exists(Assignment.objects.filter(reference=OuterRef("pk")))
    found = access.sources().filter(is_used | is_assigned, name__startswith=names.REFERENCE_MARK)
    return found.order_by("name")


def find_reference(access: Access, text: str) -> Source:
    wanted = Q(uid=text) | Q(name__in=(text, names.reference_source(text)))
    if found := references(access).filter(wanted).first():
        return found
    raise lookup.NotFoundError(f"No reference source is named {text!r}.")


def present(access: Access, rows: Sequence[Source]) -> list[Connection]:
    assets = _assets().filter(source__in=rows).values_list("source")
    counts = {pk: rest for pk, *rest in assets.annotate(all=Count("*"), led=Count("follows"))}
    return [
        {
            **summaries.ref(row),
            "label": row.name.removeprefix(names.REFERENCE_MARK),
            "asset_count": counts.get(row.pk, (0, 0))[0],
            "matched_count": counts.get(row.pk, (0, 0))[1],
            "assignments": [_presented(access, x) for x in row.assignments.order_by("pk")],
            "can_modify": access.may_modify_container(row),
            "version": version_of(_assigned(row)),
        }
        for row in rows
    ]


def _assigned(reference: Source) -> str:
    return str(list(reference.assignments.order_by("pk").values_list("uid", "ignore_case")))


def _presented(access: Access, assignment: Assignment) -> ConnectionAssignment:
    container = assignment.target
    seen = {Source: access.sources, Catalog: access.catalogs, Schema: access.schemas}
    target: Target = {
        "id": container.uid,
        "name": lookup.candidate(container)["name"],
        "kind": cast(ContainerKind, type(container).__name__.lower()),
        "source": assignment.source.name,
    }
    return {
        "id": assignment.uid,
        "target": target if seen[type(container)]().filter(pk=container.pk).exists() else None,
        "ignore_case": assignment.ignore_case,
        "author": assignment.author,
        "created_at": assignment.created_at,
    }


def proposed(
    access: Access, reference: Source, target: str, namespace: str | None, *, ignore_case: bool
) -> Assignment:
    """Checks and builds an assignment, without saving it."""
    found = lookup.find(Lineage(access), target, ("source", "catalog", "schema"), namespace)
    assert isinstance(found, Container)
    schema = found if isinstance(found, Schema) else None
    catalog = schema.catalog if schema else found if isinstance(found, Catalog) else None
    assignment = Assignment(
        reference=reference,
        source_id=catalog.source_id if catalog else found.pk,
        catalog=catalog,
        schema=schema,
        ignore_case=ignore_case,
        author=access.user.username if access.user else None,
    )
    if names.is_reference(assignment.source.name):
        raise BadInputError(f"{target!r} is itself a reference. Choose a real source.")
    if not all(map(access.may_modify_container, (reference, found))):
        raise ForbiddenError("An assignment needs MODIFY on the reference source and its target.")
    return assignment


def fits(reference: Source, added: Assignment | None) -> list[Fit]:
    """Each asset's matches now, or with one more assignment. Unmatched assets come first."""
    assets = list(_assets().filter(source=reference).select_related("source").order_by("key"))
    found: dict[int, list[int]] = {asset.pk: [] for asset in assets}
    for assignment in filter(None, (*reference.assignments.order_by("pk"), added)):
        waiting = [asset for asset in assets if len(found[asset.pk]) != 1]
        for pk, candidates in matching_datasets(assignment, waiting).items():
            found[pk] = candidates if len(candidates) == 1 else found[pk] + candidates
    return sorted((Fit(x, found[x.pk]) for x in assets), key=lambda fit: len(fit.datasets) == 1)


def present_fits(lineage: Lineage, rows: Sequence[Fit]) -> list[Match]:
    shown = summaries.datasets(lineage, {pk for fit in rows for pk in fit.datasets})
    schemas = columns.schemas(lineage, shown)
    named = reference_columns.named_columns([fit.asset.pk for fit in rows])
    matches: list[Match] = []
    for asset, datasets in rows:
        schema = schemas.get(datasets[0]) if len(datasets) == 1 else None
        known = {column.name.lower() for column in schema or ()}
        matches.append(
            {
                "id": asset.uid,
                "name": names.full_name(asset.identifier),
                "status": ("unmatched", "matched", "ambiguous")[min(len(datasets), 2)],
                "datasets": [shown[pk] for pk in dict.fromkeys(datasets) if pk in shown],
                "unmatched_columns": [
                    x for x in named[asset.pk] if known and x.lower() not in known
                ],
            }
        )
    return matches


def assign(access: Access, assignment: Assignment, version: str | None = None) -> None:
    """Assigning the same target again only changes how letter case is matched."""
    ends = {x: getattr(assignment, x) for x in ("reference", "source", "catalog", "schema")}
    with importing(access) as context, context.lock():
        require_version(version, _assigned(assignment.reference), "The connection", is_shown=False)
        if not Assignment.objects.filter(**ends).update(ignore_case=assignment.ignore_case):
            assignment.save()
        context.apply_alias_rules(assignment.reference_id)
        audit.note(access, "assign connection", _described(assignment))


def unassign(access: Access, assignment: Assignment) -> None:
    """MODIFY on either end is enough."""
    if not any(map(access.may_modify_container, (assignment.reference, assignment.target))):
        raise ForbiddenError("Unassigning needs MODIFY on the reference source or its target.")
    with importing(access) as context, context.lock():
        assignment.delete()
        context.apply_alias_rules(assignment.reference_id)
        audit.note(access, "unassign connection", _described(assignment))


def _described(assignment: Assignment) -> str:
    return f"{assignment.reference.name} to {lookup.candidate(assignment.target)['name']}"
