import sqlite3
import subprocess
from contextlib import closing
from functools import cache

import pytest
from django.db import connection

from tests.support.server import HEADWATER, Installation, Server

#: These are slow, and mostly vary what is read. `make test` runs them on SQLite alone.
OF_READERS = {
    "test_bi_changes",
    "test_bi_lookml",
    "test_bi_powerbi",
    "test_bi_superset",
    "test_bi_tableau",
    "test_bi_unread",
    "test_corrections",
    "test_dbt_checkout",
    "test_dbt_checkout_again",
    "test_dbt_checkout_meets",
    "test_dbt_metrics",
    "test_event_doubts",
    "test_impact_tree",
    "test_openapi",
    "test_pipelines",
    "test_preflight",
    "test_query_log_engines",
    "test_repositories",
    "test_short_names",
    "test_sql_again",
    "test_sql_engines",
    "test_sql_layouts",
    "test_sql_scripts",
    "test_tag_masks",
}


@pytest.fixture(scope="session", autouse=True)
def empty_database(tmp_path_factory):
    @cache
    def made():
        first = Installation(tmp_path_factory.mktemp("empty"))
        subprocess.run([HEADWATER, "volume", "list"], env=first.env, check=True)
        file = first.home / "headwater.sqlite3"
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return file

    Installation.empty_database = made


@pytest.fixture
def new_server(tmp_path):
    """`new_server("--demo", MAX_EVENT_BYTES=1000)` starts a server for this test alone."""
    started = []

    def start(*options, **settings):
        started.append(Server(tmp_path / f"home-{len(started)}", *options, **settings))
        return started[-1]

    yield start
    for server in started:
        server.stop()


def pytest_collection_modifyitems(config, items):
    """A test for one database belongs to that one's pass of `make test`."""
    items[:] = [
        item
        for item in items
        if all(mark.args == (connection.vendor,) for mark in item.iter_markers("only_on"))
        and not (config.getoption("without_readers") and item.path.stem in OF_READERS)
    ]
