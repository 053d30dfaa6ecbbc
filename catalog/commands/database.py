"""Opens this machine's database for a command."""

import gc
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from catalog.commands.errors import RefusedError, UnreachableError, reporting_bad_input
from catalog.runtime.environment import use_settings

if TYPE_CHECKING:
    from catalog.access import Access

# A command would rather wait for a busy server than fail.
PATIENCE_MILLISECONDS = 600_000
#: These would lead to the user's real installation.
OF_INSTALLATION = (
    *("URL", "TOKEN", "DATABASE_URL", "BROKER_URL"),
    *("PUBLIC_URL", "ALLOWED_HOSTS", "SECRET_KEY"),
)

as_user = click.option("--as", "user", metavar="USER", help="Act with this user's privileges.")


@contextmanager
def scratch_home() -> Iterator[None]:
    """An installation for this process alone, which is then removed. Enter it before Django."""
    for name in OF_INSTALLATION:
        os.environ.pop(f"HEADWATER_{name}", None)
    # So that the folder is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="headwater-", ignore_cleanup_errors=True) as home:
        os.environ["HEADWATER_HOME"] = home
        yield


@contextmanager
def database(user: str | None = None) -> Iterator["Access"]:
    """Sets the database up if need be, and turns refusals into errors with exit status 1."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import InterfaceError, OperationalError

    # Loading modules, or a batch, makes many values and no garbage, which would be scanned often.
    gc.set_threshold(50_000)
    use_settings()
    try:
        django.setup()
    except (OSError, ValueError, ImproperlyConfigured) as error:
        raise UnreachableError(f"Headwater's settings cannot be used: {error}") from None

    from catalog.access import Access, ForbiddenError
    from catalog.admin import accounts

    try:
        _migrate()
        gc.freeze()
        with reporting_bad_input():
            yield Access(accounts.find_user(user) if user else None)
    except ForbiddenError as error:
        raise RefusedError(str(error)) from None
    except (OperationalError, InterfaceError) as error:
        raise UnreachableError(f"The database cannot be used: {error}") from None


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from catalog.models import bulk

    def is_behind() -> bool:
        executor = MigrationExecutor(connection)
        return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))

    is_embedded = connection.vendor == "sqlite"
    if is_embedded:
        bulk.fetch(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
    if not is_behind():
        return
    # A server and its workers often start together, and only one of them may migrate.
    if is_embedded:
        with bulk.file_lock("migration"):
            bulk.fetch("PRAGMA journal_mode = WAL")
            call_command("migrate", verbosity=0, skip_checks=True)
    else:
        with bulk.write_lock():
            call_command("migrate", verbosity=0, skip_checks=True)
