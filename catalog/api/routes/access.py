"""Users, groups, grants, tokens and the audit log."""

from collections.abc import Container
from datetime import datetime
from typing import Annotated, Literal, TypedDict, cast

from django.conf import settings
from django.contrib.auth import models as auth
from django.db.models import Q, QuerySet
from msgspec import Meta, Struct

from catalog import models
from catalog.admin import accounts, grants, principals, tokens
from catalog.questions.search import containing
from catalog.routing.parameters import Name, Page, Paged, Words, page
from catalog.routing.router import Call, Router, Scope

router = Router("Access")
Privilege = Literal["BROWSE", "SELECT", "MODIFY", "SUPER"]
GrantLevel = Literal["source", "catalog", "schema", "dataset", "workspace"]
TokenScope = Literal["all", "ingest", "read"]


class Principal(TypedDict):
    name: str
    kind: Literal["user", "service", "group"]


class User(Principal):
    """`is_admin` is SUPER of their own. They also have it through each of `super_groups`."""

    is_admin: bool
    super_groups: list[str]
    is_active: bool
    has_password: bool
    groups: list[str]
    last_sign_in_at: datetime | None


class SignInLink(TypedDict):
    link: str


class NewUser(User):
    """`link` sets the password, once. A service has none."""

    link: str | None


class Group(Principal):
    members: list[str]


class GrantObject(TypedDict):
    id: str
    name: str
    kind: GrantLevel


class Grant(TypedDict):
    """`object` is null for SUPER. An `inherited` grant is on a container, or held by a group."""

    id: str
    privilege: Privilege
    principal: Principal
    object: GrantObject | None
    inherited: bool


class Token(TypedDict):
    id: str
    name: str
    user: str
    scope: TokenScope
    sources: list[str]
    created_at: datetime


class NewToken(TypedDict):
    token: str


class AuditEntry(TypedDict):
    id: int
    at: datetime
    actor: str | None
    action: str
    detail: str


class Searched(Paged):
    q: Words = ""


class GroupRequest(Struct):
    name: Name


class UserRequest(GroupRequest):
    is_admin: bool = False
    is_service: bool = False


class UserChange(Struct):
    is_admin: bool | None = None
    is_active: bool | None = None


class MemberRequest(Struct):
    user: Name


class GrantQuery(Paged):
    object: Name | None = None
    principal: Name | None = None


class GrantRequest(Struct):
    privilege: Privilege
    principal: Name
    object: Annotated[str, Meta(description="Such as `schema:ID`. None for SUPER.")] | None = None
    namespace: str | None = None


class TokenQuery(Paged):
    user: Name | None = None


class TokenRequest(Struct):
    name: Annotated[str, Meta(max_length=200)] = ""
    scope: TokenScope = "all"
    sources: Annotated[
        list[str], Meta(description="If given, the only sources whose lineage it may state.")
    ] = []
    user: Annotated[str, Meta(description="Whom it acts as; you by default.")] | None = None


def _principal(found: auth.User | auth.Group) -> Principal:
    if isinstance(found, auth.Group):
        return {"name": found.name, "kind": "group"}
    return {"name": found.username, "kind": "service" if accounts.is_service(found) else "user"}


def _user(user: auth.User, super_groups: Container[int] | None = None) -> User:
    held = grants.super_groups() if super_groups is None else super_groups
    return {
        **_principal(user),
        "is_admin": user.is_superuser,
        "super_groups": sorted(group.name for group in user.groups.all() if group.pk in held),
        "is_active": user.is_active,
        "has_password": user.has_usable_password(),
        "groups": sorted(group.name for group in user.groups.all()),
        "last_sign_in_at": user.last_login,
    }


def _group(group: auth.Group) -> Group:
    return {**_principal(group), "members": sorted(x.username for x in group.user_set.all())}


def _grant(held: grants.Held) -> Grant:
    target = held.target
    return {
        "id": held.id,
        "privilege": cast(Privilege, held.privilege),
        "principal": _principal(held.principal),
        "object": {
            "id": target.uid,
            "name": grants.full_name(target),
            "kind": cast(GrantLevel, grants.level_of(target)),
        }
        if target
        else None,
        "inherited": held.inherited,
    }


def _link(call: Call, path: str) -> str:
    return (
        settings.PUBLIC_URL + path if settings.PUBLIC_URL else call.request.build_absolute_uri(path)
    )


def _users(call: Call, words: str) -> QuerySet[auth.User]:
    call.access.require_admin()
    rows = auth.User.objects.filter(containing("username", words))
    return rows.select_related("profile").order_by("username")


def _groups(call: Call, words: str) -> QuerySet[auth.Group]:
    call.access.require_admin()
    return auth.Group.objects.filter(containing("name", words)).order_by("name")


@router.get("v1/principals")
def list_principals(call: Call, query: Searched) -> Page[Principal]:
    """The groups, users and services that can be given privileges."""
    found = [*_groups(call, query.q), *_users(call, query.q).filter(is_active=True)]
    return page(call, query, found, lambda rows: list(map(_principal, rows)))


@router.get("v1/users")
def list_users(call: Call, query: Searched) -> Page[User]:
    """Users and services."""
    rows = _users(call, query.q).prefetch_related("groups")
    held = grants.super_groups()
    return page(call, query, rows, lambda found: [_user(user, held) for user in found])


@router.route("POST", "v1/users", Scope.ALL, 201)
def add_user(call: Call, body: UserRequest) -> NewUser:
    """Add a user, with a one-time link to set the password, or a service, which has only tokens."""
    user = principals.add_user(
        call.access, body.name, is_admin=body.is_admin, is_service=body.is_service
    )
    link = None if body.is_service else _link(call, accounts.password_link_path(user))
    return {**_user(user), "link": link}


@router.get("v1/users/{name}")
def get_user(call: Call, name: str) -> User:
    """One user or service."""
    return _user(principals.find_user(call.access, name))


@router.route("PATCH", "v1/users/{name}", Scope.ALL)
def change_user(call: Call, name: str, body: UserChange) -> User:
    """Give or take SUPER, or disable a user, whose sessions and tokens then stop working."""
    changes = {"is_admin": body.is_admin, "is_active": body.is_active}
    return _user(principals.change_user(call.access, name, **changes))


@router.route("POST", "v1/users/{name}/link", Scope.ALL)
def reset_password(call: Call, name: str) -> SignInLink:
    """End a user's password, and make a one-time link to set a new one."""
    return {"link": _link(call, principals.new_link(call.access, name))}


@router.get("v1/groups")
def list_groups(call: Call, query: Searched) -> Page[Group]:
    """Groups, with their members."""
    rows = _groups(call, query.q).prefetch_related("user_set")
    return page(call, query, rows, lambda found: list(map(_group, found)))


@router.route("POST", "v1/groups", Scope.ALL, 201)
def add_group(call: Call, body: GroupRequest) -> Group:
    """Add a group. Its members hold what it is granted."""
    return _group(principals.add_group(call.access, body.name))


@router.get("v1/groups/{name}")
def get_group(call: Call, name: str) -> Group:
    """One group."""
    return _group(principals.find_group(call.access, name))


@router.route("DELETE", "v1/groups/{name}", Scope.ALL, 204)
def remove_group(call: Call, name: str) -> None:
    """Remove a group, with its grants."""
    principals.remove_group(call.access, name)


@router.route("POST", "v1/groups/{name}/members", Scope.ALL)
def add_member(call: Call, name: str, body: MemberRequest) -> Group:
    """Put a user in a group."""
    return _group(principals.set_member(call.access, name, body.user, is_member=True))


@router.route("DELETE", "v1/groups/{name}/members/{user}", Scope.ALL, 204)
def remove_member(call: Call, name: str, user: str) -> None:
    """Take a user out of a group."""
    principals.set_member(call.access, name, user, is_member=False)


@router.get("v1/grants")
def list_grants(call: Call, query: GrantQuery) -> Page[Grant]:
    """The grants that reach an object, or that a principal holds."""
    found = grants.listed(call.access, query.object, query.principal)
    return page(call, query, found, lambda rows: list(map(_grant, rows)))


@router.route("POST", "v1/grants", Scope.ALL, 201)
def add_grant(call: Call, body: GrantRequest) -> Grant:
    """Give a privilege. It is inherited downward."""
    held = grants.grant(call.access, body.privilege, body.object, body.principal, body.namespace)
    return _grant(held)


@router.route("DELETE", "v1/grants/{id}", Scope.ALL, 204)
def revoke_grant(call: Call, id: str) -> None:
    """Take a privilege back."""
    grants.revoke_by_id(call.access, id)


@router.get("v1/tokens")
def list_tokens(call: Call, query: TokenQuery) -> Page[Token]:
    """Your tokens or, for an administrator, another's. Only their hashes are kept."""

    def present(token: models.Token) -> Token:
        return {
            "id": token.uid,
            "name": token.name,
            "user": token.user.username,
            "scope": cast(TokenScope, token.scope),
            "sources": token.sources,
            "created_at": token.created_at,
        }

    rows = tokens.of_user(call.access, query.user)
    return page(call, query, rows, lambda found: list(map(present, found)))


@router.route("POST", "v1/tokens", Scope.ALL, 201)
def add_token(call: Call, body: TokenRequest) -> NewToken:
    """Make a bearer token. It is shown once."""
    return {"token": tokens.add(call.access, body.user, body.name, body.scope, body.sources)}


@router.route("DELETE", "v1/tokens/{id}", Scope.ALL, 204)
def revoke_token(call: Call, id: str) -> None:
    """Revoke a token."""
    tokens.revoke(call.access, id)


@router.get("v1/audit")
def list_audit_entries(call: Call, query: Searched) -> Page[AuditEntry]:
    """Changes to who may do what, newest first."""
    call.access.require_admin()
    rows = models.AuditEntry.objects.order_by("-pk")
    for word in query.q.split():
        rows = rows.filter(
            Q(actor__icontains=word) | Q(action__icontains=word) | Q(detail__icontains=word)
        )
    return page(call, query, rows.values("id", "at", "actor", "action", "detail"), list)
