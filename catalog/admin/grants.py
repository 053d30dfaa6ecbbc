"""Gives and takes privileges. `access` reads them."""

from typing import Any, NamedTuple

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Q

from catalog.access import Access
from catalog.admin import audit
from catalog.admin.principals import change_user, find_principal, name_of
from catalog.facts import BadInputError
from catalog.graph.edit_targets import shown_identifier
from catalog.graph.lineage import Lineage
from catalog.ingest.identity import ensure_named
from catalog.models import Catalog, Dataset, Grant, Schema, Source, Workspace, bulk, renames
from catalog.models.base import now
from catalog.names import lookup
from catalog.readers.names import source_name

Level, SUPER = Grant.Level, Grant.Privilege.SUPER
Securable = Dataset | Schema | Catalog | Source | Workspace
MODELS: dict[str, type[Securable]] = {
    Level.DATASET: Dataset,
    Level.SCHEMA: Schema,
    Level.CATALOG: Catalog,
    Level.SOURCE: Source,
    Level.WORKSPACE: Workspace,
}
EVERYTHING = "*"


class Held(NamedTuple):
    id: str
    privilege: str
    principal: User | Group
    target: Securable | None
    inherited: bool = False

    def sentence(self, preposition: str) -> str:
        on = f" on {level_of(self.target)} {full_name(self.target)}" if self.target else ""
        return f"{self.privilege}{on} {preposition} {name_of(self.principal)}"


def level_of(target: Securable) -> str:
    return type(target).__name__.lower()


def full_name(target: Securable) -> str:
    return lookup.candidate(target)["name"]


def _find(access: Access, name: str, namespace: str | None, *, make: bool = False) -> Securable:
    """With `make`, creates a `source:` or `workspace:` that does not exist yet."""
    try:
        found = lookup.find(Lineage(access), name, list(MODELS), namespace)
    except lookup.NotFoundError:
        level, _, rest = name.partition(":")
        if not make or level not in (Level.SOURCE, Level.WORKSPACE) or not rest.strip():
            raise
        model = Source if level == Level.SOURCE else Workspace
        rest = source_name(rest) if model is Source else rest
        with bulk.write_lock():
            return model.objects.get(pk=ensure_named(model, [rest])[rest])
    assert isinstance(found, Securable)
    return found


def _target(
    access: Access, privilege: str, name: str | None, namespace: str | None, *, make: bool = False
) -> Securable | None:
    if (privilege == SUPER) != (name in (None, EVERYTHING)):
        raise BadInputError("SUPER is granted on `*` only. The other privileges need an object.")
    return None if privilege == SUPER else _find(access, name or "", namespace, make=make)


def _holder(principal: User | Group) -> dict[str, Any]:
    return {"user" if isinstance(principal, User) else "group": principal}


def _on(target: Securable | None) -> Q:
    if target is None:
        return Q(level=Level.EVERYTHING)
    # It may have been granted on a name that has since been merged into this dataset.
    merged = target.other_names.all() if isinstance(target, Dataset) else ()
    own = Q(level=level_of(target), object_id__in=[target.pk, *(row.pk for row in merged)])
    return (
        own | Q(pk__in=renames.grants_brought_to(target.pk)) if isinstance(target, Dataset) else own
    )


def _own_super(user: User) -> Held:
    """A user's SUPER is Django's own flag, and has no row."""
    return Held(f"super-{user.username}", SUPER, user, None)


@transaction.atomic
def grant(
    access: Access, privilege: str, name: str | None, principal: str, namespace: str | None = None
) -> Held:
    holder = find_principal(access, principal)
    target = _target(access, privilege, name, namespace, make=True)
    if target is None and isinstance(holder, User):
        return _own_super(change_user(access, principal, is_admin=True))
    # If the dataset's names are parted again, the grant stays with the one that was shown.
    named = shown_identifier(target) if isinstance(target, Dataset) else target
    row, is_new = Grant.objects.get_or_create(
        privilege=privilege,
        level=level_of(target) if target else Level.EVERYTHING,
        object_id=named.pk if named else 0,
        **_holder(holder),
        defaults={"created": now()},
    )
    held = Held(row.uid, privilege, holder, target)
    if is_new:
        audit.note(access, "grant", held.sentence("to"))
    return held


@transaction.atomic
def revoke(
    access: Access, privilege: str, name: str | None, principal: str, namespace: str | None = None
) -> None:
    holder, target = find_principal(access, principal), _target(access, privilege, name, namespace)
    rows = Grant.objects.filter(_on(target), privilege=privilege, **_holder(holder))
    ids = list(rows.values_list("uid", flat=True))
    if target is None and isinstance(holder, User) and holder.is_superuser:
        ids.append(_own_super(holder).id)
    if not ids:
        raise BadInputError(f"{principal} was not granted {privilege} on {name} itself.")
    for uid in ids:
        revoke_by_id(access, uid)


@transaction.atomic
def revoke_by_id(access: Access, uid: str) -> None:
    access.require_admin()
    if uid.startswith("super-"):
        change_user(access, uid.removeprefix("super-"), is_admin=False)
        return
    row = Grant.objects.get(uid=uid)
    audit.note(access, "revoke", _held(row).sentence("from"))
    row.delete()


def _held(row: Grant, *, inherited: bool = False) -> Held:
    holder, model = row.user or row.group, MODELS.get(row.level)
    assert holder is not None
    target = model.objects.get(pk=row.object_id) if model else None
    if isinstance(target, Dataset):
        target = Dataset.objects.get(pk=renames.granted_now(target.merged_into_id or target.pk))
    return Held(row.uid, row.privilege, holder, target, inherited)


def _above(target: Securable) -> list[Securable]:
    if isinstance(target, Dataset):
        return [target.schema, *_above(target.schema)]
    if isinstance(target, Schema):
        return [target.catalog, *_above(target.catalog)]
    return [target.source] if isinstance(target, Catalog) else []


def listed(access: Access, name: str | None, principal: str | None) -> list[Held]:
    """The grants that cover the object and that the principal holds, nearest first."""
    access.require_admin()
    rows = Grant.objects.select_related("user", "group").order_by("pk")
    administrators = User.objects.filter(is_superuser=True).order_by("username")
    holder = find_principal(access, principal) if principal else None
    if isinstance(holder, User):
        rows = rows.filter(Q(user=holder) | Q(group__user=holder))
        administrators = administrators.filter(pk=holder.pk)
    elif holder:
        rows, administrators = rows.filter(group=holder), administrators.none()
    levels = [Q()]
    if name:
        target = _find(access, name, None)
        levels = [*map(_on, (target, *_above(target))), _on(None)]
    found = [
        _held(row, inherited=height > 0 or holder not in (None, row.user, row.group))
        for height, level in enumerate(levels)
        for row in rows.filter(level)
    ]
    return found + [_own_super(user)._replace(inherited=bool(name)) for user in administrators]


@transaction.atomic
def mark_external(access: Access, catalog: Catalog, *, external: bool) -> None:
    access.require_admin()
    if external != catalog.external:
        catalog.external = external
        catalog.save(update_fields=["external"])
        audit.note(access, "mark external" if external else "mark internal", catalog.name)


def super_groups() -> set[int]:
    rows = Grant.objects.filter(privilege=Grant.Privilege.SUPER).exclude(group=None)
    return set(rows.values_list("group", flat=True))
