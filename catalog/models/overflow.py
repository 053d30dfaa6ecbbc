"""Keeps events in files while SQLite's one writer is another, such as a long import."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

from catalog.models.base import new_uid, now

PATIENCE_MILLISECONDS = 250


def _folder() -> Path:
    return Path(settings.HOME, "overflow")


@contextmanager
def impatient() -> Iterator[None]:
    """Within it, a write waits only briefly for SQLite's lock."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    execute = connection.connection.execute
    (usual,) = execute("PRAGMA busy_timeout").fetchone()
    execute(f"PRAGMA busy_timeout = {min(usual, PATIENCE_MILLISECONDS)}")
    try:
        yield
    finally:
        execute(f"PRAGMA busy_timeout = {usual}")


def keep(content: bytes, events: int) -> None:
    """Returns once the file is on the disk."""
    _folder().mkdir(mode=0o700, exist_ok=True)
    draft = _folder() / f"{now()}-{new_uid()}-{events}.draft"
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(draft.with_suffix(".events"))
    finally:
        draft.unlink(missing_ok=True)
    _sync(_folder())
    _sync(_folder().parent)


def _sync(folder: Path) -> None:
    # Windows cannot open a folder, and some file systems cannot sync one.
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def files() -> list[Path]:
    """The oldest first."""
    return sorted(_folder().glob("*.events"))


def _events_in(found: Iterable[Path]) -> int:
    return sum(int(file.stem.rpartition("-")[2]) for file in found)


def damaged_count() -> int:
    return _events_in(_folder().glob("*.damaged"))


def count() -> int:
    """Ask this before the inbox, so that events that move in between are not missed."""
    return _events_in(files())
