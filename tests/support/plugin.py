"""Gives Django a home of its own and, with --postgresql, a server, before it reads its settings."""

import os
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings

from tests.support.services import Postgres

POSTGRES = pytest.StashKey()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Use PostgreSQL, not SQLite.")
    parser.addoption("--without-readers", action="store_true", help="Leave out `OF_READERS`.")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    cleanup = ExitStack()
    early_config.add_cleanup(cleanup.close)
    for name in [name for name in os.environ if name.startswith("HEADWATER_")]:
        del os.environ[name]
    os.environ["DJANGO_SETTINGS_MODULE"] = "lineage_app.settings"
    os.environ["HEADWATER_HOME"] = cleanup.enter_context(TemporaryDirectory())
    if early_config.known_args_namespace.postgresql:
        postgres = early_config.stash[POSTGRES] = cleanup.enter_context(Postgres())
        os.environ["HEADWATER_DATABASE_URL"] = postgres.url()
