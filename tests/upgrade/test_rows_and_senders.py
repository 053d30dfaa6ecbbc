"""A backup of release 0.1.0 loses its rows of data, and its jobs stay their senders'."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.dumps import places_with_rows
from tests.support.events import at, event
from tests.support.server import Installation
from tests.upgrade.rows_and_senders import BACKUP, night

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("restored"))
    installation.run("restore", BACKUP)
    return installation


def test_its_rows_are_gone_and_its_lineage_stays(restored):
    with closing(sqlite3.connect(restored.home / "headwater.sqlite3")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        assert places_with_rows(database.cursor(), [name for (name,) in tables]) == set()
    impact = restored.run("impact", "crm.people", "--column", "email").stdout
    assert "crm.mail" in impact
    assert "crm.leads" in impact


def test_its_jobs_take_their_senders_events_and_no_others(restored):
    sent = restored.run("import", "events", "-", "--as", "scheduler", input=json.dumps(night(2)))
    assert "left out" not in sent.stdout + sent.stderr
    forged = [
        event(x, kind="FAIL", time=at(days=3)) for x in ("nightly", "nightly.notify", "quiet")
    ]
    refused = restored.run(
        "import", "events", "-", "--as", "ana", input=json.dumps(forged), status=1
    )
    for job in ("nightly", "nightly.notify", "quiet"):
        assert f"Recording the job {job} needs" in refused.stdout + refused.stderr
