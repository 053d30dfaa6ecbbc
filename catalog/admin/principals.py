"""Users, services and groups. Names are unique across all three."""

from django.contrib.auth.models import Group, User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import transaction

from catalog.access import Access
from catalog.admin import accounts, audit
from catalog.facts import BadInputError
from catalog.models import Profile
from catalog.names.lookup import NotFoundError

MAX_NAME = 150


def find_user(access: Access, name: str) -> User:
    access.require_admin()
    if user := User.objects.filter(username=name).first():
        return user
    raise NotFoundError(f"No user is named {name!r}. `headwater user add` adds one.")


def find_group(access: Access, name: str) -> Group:
    access.require_admin()
    if group := Group.objects.filter(name=name).first():
        return group
    raise NotFoundError(f"No group is named {name!r}. `headwater group add` adds one.")


def find_principal(access: Access, name: str) -> User | Group:
    access.require_admin()
    found = User.objects.filter(username=name).first() or Group.objects.filter(name=name).first()
    if found is None:
        raise NotFoundError(f"No user or group is named {name!r}.")
    return found


def name_of(principal: User | Group) -> str:
    return principal.username if isinstance(principal, User) else principal.name


def _check_new_name(access: Access, name: str) -> None:
    access.require_admin()
    try:
        UnicodeUsernameValidator()(name)
    except ValidationError:
        raise BadInputError(
            f"{name!r} is not a valid name: use letters, digits and @ . + - _"
        ) from None
    if len(name) > MAX_NAME or not name.strip("."):
        raise BadInputError(f"A name has 1 to {MAX_NAME} characters, and not only dots.")
    users = User.objects.filter(username__iexact=name)
    if users.exists() or Group.objects.filter(name__iexact=name).exists():
        raise BadInputError(f"A user or a group is already named {name!r}.")


@transaction.atomic
def add_user(
    access: Access, name: str, *, is_admin: bool = False, is_service: bool = False
) -> User:
    """A service has tokens and grants, and never signs in."""
    _check_new_name(access, name)
    user = accounts.add_user(name, is_admin=is_admin)
    Profile.objects.create(user=user, is_service=is_service)
    action = "add service" if is_service else "add user"
    audit.note(access, action, f"{name}, with SUPER" if is_admin else name)
    return user


@transaction.atomic
def change_user(
    access: Access, name: str, *, is_admin: bool | None = None, is_active: bool | None = None
) -> User:
    # Locked, or a change of one switch could save over another's change of the other.
    user = User.objects.select_for_update().get(pk=find_user(access, name).pk)
    was_in_charge = accounts.administrators().filter(pk=user.pk).exists()
    if is_admin is not None and is_admin != user.is_superuser:
        user.is_superuser = is_admin
        audit.note(
            access,
            *(("grant", f"SUPER to {name}") if is_admin else ("revoke", f"SUPER from {name}")),
        )
    if is_active is not None and is_active != user.is_active:
        user.is_active = is_active
        audit.note(access, "enable user" if is_active else "disable user", name)
    user.save()
    if was_in_charge and not accounts.administrators().exists():
        raise BadInputError(f"{name} is the last administrator. Make another one first.")
    return user


@transaction.atomic
def new_link(access: Access, name: str) -> str:
    """Ends the user's password and sessions, and returns the path of a link to set a new one."""
    user = find_user(access, name)
    if accounts.is_service(user) or not user.is_active:
        raise BadInputError(f"{name} is a service or is disabled, and cannot sign in.")
    user.set_unusable_password()
    user.save(update_fields=["password"])
    audit.note(access, "reset password", name)
    return accounts.password_link_path(user)


@transaction.atomic
def add_group(access: Access, name: str) -> Group:
    _check_new_name(access, name)
    audit.note(access, "add group", name)
    return Group.objects.create(name=name)


@transaction.atomic
def remove_group(access: Access, name: str) -> None:
    find_group(access, name).delete()
    audit.note(access, "remove group", name)


@transaction.atomic
def set_member(access: Access, group_name: str, user_name: str, *, is_member: bool) -> Group:
    group, user = find_group(access, group_name), find_user(access, user_name)
    was_member = user.groups.contains(group)
    if is_member and not was_member:
        user.groups.add(group)
        audit.note(access, "add member", f"{user_name} to {group_name}")
    elif not is_member:
        if not was_member:
            raise NotFoundError(f"{user_name} is not in {group_name}.")
        user.groups.remove(group)
        audit.note(access, "remove member", f"{user_name} from {group_name}")
    return group
