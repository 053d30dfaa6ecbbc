"""Tells a database that is unavailable or busy from one that refuses a statement."""

import errno

from django.db import Error, InterfaceError, OperationalError

SQLITE_UNAVAILABLE = (
    "BUSY",
    "LOCKED",
    "FULL",
    "IOERR",
    "CANTOPEN",
    "READONLY",
    "NOMEM",
    "PROTOCOL",
)
POSTGRES_LIMIT_EXCEEDED = "54"
POSTGRES_DISK_FULL = "53100"
#: Read-only, like a standby or a hosted server with a full disk; and transaction timeouts.
POSTGRES_UNAVAILABLE = ("25006", "25P03", "25P04")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_too_large(error: Exception) -> bool:
    return (getattr(error.__cause__, "sqlstate", None) or "").startswith(POSTGRES_LIMIT_EXCEEDED)


def is_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in NO_ROOM
    return (
        getattr(error.__cause__, "sqlstate", None) == POSTGRES_DISK_FULL
        or getattr(error.__cause__, "sqlite_errorname", None) == "SQLITE_FULL"
    )


def is_locked(error: Exception) -> bool:
    """Whether another writer has SQLite's lock."""
    return getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def is_unavailable(error: Exception) -> bool:
    """Whether the database is unavailable or busy, so that a retry may succeed."""
    if is_full(error):
        return True
    if (
        isinstance(error, Error)
        and getattr(error.__cause__, "sqlstate", None) in POSTGRES_UNAVAILABLE
    ):
        return True
    if not isinstance(error, OperationalError | InterfaceError) or is_too_large(error):
        return False
    name: str | None = getattr(error.__cause__, "sqlite_errorname", None)
    return name is None or name.removeprefix("SQLITE_").startswith(SQLITE_UNAVAILABLE)
