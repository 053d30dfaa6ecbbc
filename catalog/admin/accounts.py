"""Users, their tokens and their one-time links."""

import secrets
from collections.abc import Sequence
from hashlib import sha256

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import DEFAULT_DB_ALIAS
from django.db.models import QuerySet

from catalog.facts import BadInputError
from catalog.models import Token
from catalog.models.computes import Compute
from catalog.readers.names import source_name

FIRST_ADMINISTRATOR = "admin"


class LinkSigner(PasswordResetTokenGenerator):
    """A link stops working once its user has signed in, even within the same second."""

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk}:{user.password}:{user.last_login}:{timestamp}"


class OpenedLinkSigner(LinkSigner):
    """For a link that a command hands straight to the browser. Never shown, it needs no button."""

    key_salt = "headwater opened link"


def link_path(user: User, signer: type[LinkSigner] = LinkSigner) -> str:
    return f"/sign-in/{user.pk}/{signer().make_token(user)}"


def password_link_path(user: User) -> str:
    return f"{link_path(user)}?set-password"


def remember_address(url: str) -> None:
    (settings.HOME / "address").write_text(url)


def served_at() -> str | None:
    """Where a server last ran from this home, for the links that commands print."""
    path = settings.HOME / "address"
    return path.read_text() if path.exists() else None


def user_of_link(
    user_id: int, signature: str, signer: type[LinkSigner] = LinkSigner
) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if signer().check_token(user, signature) else None


def add_user(name: str, *, is_admin: bool = False) -> User:
    user = User(username=name, is_superuser=is_admin)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise BadInputError(f"Cannot add the user {name!r}: {' '.join(error.messages)}") from None
    user.save()
    return user


def find_user(name: str) -> User:
    user = User.objects.filter(username=name, is_active=True).first()
    if user is None:
        raise BadInputError(f"No user is named {name!r}. `headwater user add` adds one.")
    return user


def is_service(user: User) -> bool:
    return hasattr(user, "profile") and user.profile.is_service


def administrators() -> QuerySet[User]:
    """Active users, not services, who have SUPER directly and not through a group."""
    users = User.objects.filter(is_superuser=True, is_active=True)
    return users.exclude(profile__is_service=True).order_by("pk")


def administrator_without_password() -> User | None:
    """The user for the first sign-in link. None once any administrator has a password."""
    found = list(administrators())
    if any(user.has_usable_password() for user in found):
        return None
    if found:
        return found[0]
    is_taken = User.objects.filter(username=FIRST_ADMINISTRATOR).exists()
    suffix = f"-{secrets.token_hex(2)}" if is_taken else ""
    return add_user(FIRST_ADMINISTRATOR + suffix, is_admin=True)


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def new_token(
    user: User, name: str, scope: str, sources: Sequence[str] = (), compute: Compute | None = None
) -> str:
    """The secret is returned once, and only its hash is kept."""
    secret = f"hw_{secrets.token_urlsafe(32)}"
    Token.objects.create(
        user=user,
        name=name,
        digest=_digest(secret),
        scope=scope,
        sources=sorted({source_name(source) for source in sources}),
        compute=compute,
    )
    return secret


def find_token(secret: str) -> Token | None:
    """Uses raw SQL, as building this query took half the time of accepting an event."""
    sql = (
        "SELECT t.*, u.is_superuser, u.username FROM catalog_token t "
        "JOIN auth_user u ON u.id = t.user_id WHERE t.digest = %s AND NOT t.revoked AND u.is_active"
    )
    for token in Token.objects.raw(sql, [_digest(secret)]):
        row = vars(token)
        # The user's other fields are read if they are asked for.
        token.user = User.from_db(
            DEFAULT_DB_ALIAS,
            ["id", "is_superuser", "username", "is_active"],
            [token.user_id, bool(row["is_superuser"]), row["username"], True],
        )
        return token
    return None
