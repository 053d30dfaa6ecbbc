"""Tells a database that is away or busy from one that refuses what it was given."""

from django.db import InterfaceError, OperationalError

SQLITE_AWAY = ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY", "NOMEM", "PROTOCOL")
POSTGRES_LIMIT_EXCEEDED = "54"


def is_too_large(error: Exception) -> bool:
    return (getattr(error.__cause__, "sqlstate", None) or "").startswith(POSTGRES_LIMIT_EXCEEDED)


def is_away(error: Exception) -> bool:
    """The same request may succeed later."""
    if not isinstance(error, OperationalError | InterfaceError) or is_too_large(error):
        return False
    name: str | None = getattr(error.__cause__, "sqlite_errorname", None)
    return name is None or name.removeprefix("SQLITE_").startswith(SQLITE_AWAY)
