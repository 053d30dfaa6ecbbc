"""Edits that users make by hand: descriptions and aliases."""

from collections.abc import Callable

from catalog.access import Access, ForbiddenError
from catalog.facts import BadInputError
from catalog.graph.descriptions import set_description
from catalog.ingest.alias_audience import shows_to_others
from catalog.ingest.context import importing
from catalog.models import Alias, Dataset, Process, bulk
from catalog.models.versions import require_version


def describe(
    access: Access,
    entity: Dataset | Process,
    description: str | None,
    version: str | None,
    shown: Callable[[], str | None],
) -> None:
    """None restores the reported description. `shown` gives the one that the caller now sees."""
    if isinstance(entity, Dataset):
        allowed = bool(access.modifiable([entity.pk]))
    else:
        allowed = access.may_modify_workspace(entity.workspace_id)
    if not allowed:
        raise ForbiddenError(f"Editing {entity.name} needs MODIFY on it.")
    with bulk.write_lock():
        if version is not None:
            entity.refresh_from_db(fields=["edited_description"])
            require_version(version, shown(), "The description")
        if isinstance(entity, Dataset):
            set_description(entity, description)
        else:
            entity.edited_description = description
            entity.save(update_fields=["edited_description"])


def alias(access: Access, first: Dataset, second: Dataset, *, removed: bool = False) -> Alias:
    if first == second:
        raise BadInputError(
            "Both names are the same identifier. An alias needs two different ones."
        )
    ends = {end.merged_into_id or end.pk for end in (first, second)}
    if access.modifiable(ends) != ends:
        raise ForbiddenError("An alias needs MODIFY on both of its ends.")
    if not removed and shows_to_others(access, first.identifier, second.identifier):
        raise ForbiddenError(
            "This alias would show a table to someone who cannot see it now, so it needs SUPER."
        )
    with importing(access) as context:
        return context.set_alias(first.pk, second.pk, removed=removed)
