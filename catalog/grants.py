"""Gives and takes privileges. `access` reads them."""

from catalog import people
from catalog.access import Access
from catalog.facts import BadInputError
from catalog.graph import lookup
from catalog.graph.lineage import Lineage
from catalog.ingest.identity import ensure_named
from catalog.models import Dataset, Grant, Source, Workspace, bulk
from catalog.readers.names import source_name

KINDS = ("dataset", "schema", "catalog", "source", "workspace")


def _target(access: Access, name: str, namespace: str | None) -> tuple[str, int]:
    access.require_admin()
    found = lookup.find(Lineage(access), name, KINDS, namespace)
    return type(found).__name__.lower(), found.pk


def grant(
    access: Access, privilege: str, name: str, principal: str, namespace: str | None = None
) -> None:
    """`source:` and `workspace:` may name one that has sent nothing yet."""
    access.require_admin()
    user = people.find_user(principal)
    try:
        level, pk = _target(access, name, namespace)
    except lookup.NotFoundError:
        level, _, rest = name.partition(":")
        if level not in ("source", "workspace") or not rest.strip():
            raise
        rest = source_name(rest) if level == "source" else rest
        with bulk.write_lock():
            pk = ensure_named(Source if level == "source" else Workspace, [rest])[rest]
    Grant.objects.get_or_create(user=user, privilege=privilege, level=level, object_id=pk)


def revoke(
    access: Access, privilege: str, name: str, principal: str, namespace: str | None = None
) -> None:
    level, pk = _target(access, name, namespace)
    # It may have been granted on a name that has since been merged into this dataset.
    merged = Dataset.objects.filter(merged_into=pk) if level == "dataset" else ()
    held = Grant.objects.filter(
        user=people.find_user(principal),
        privilege=privilege,
        level=level,
        object_id__in=[pk, *(row.pk for row in merged)],
    )
    if not held.delete()[0]:
        raise BadInputError(f"{principal} was not granted {privilege} on {name} itself.")
