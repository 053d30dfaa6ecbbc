"""Makes `0.1.0-rows-and-senders.backup`: a dump's rows, and a DAG, as release 0.1.0 stored them.

python -m tests.upgrade.rows_and_senders PATH_OF_THE_HEADWATER_COMMAND_OF_0.1.0
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.dumps import DUMP, ROWS_EVENT
from tests.support.events import at, event, parent
from tests.support.server import Installation

BACKUP = Path(__file__).with_name("0.1.0-rows-and-senders.backup")


def night(day):
    """The DAG `quiet` writes nothing, and sends no events of its own."""
    time = at(days=day)
    return [
        event("nightly", run=day, time=time),
        event("nightly.load", "dw.raw.a", "dw.team.b", parent=parent("nightly", day), time=time),
        event("nightly.notify", parent=parent("nightly", day), time=time),
        event(f"quiet.step{day}", parent=parent("quiet", -day), time=time),
    ]


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        release = Installation(home, sys.argv[1])
        release.run("import", "sql", "-", "--dialect", "postgres", "--process", "dump", input=DUMP)
        release.run(
            "import",
            "events",
            "-",
            input=json.dumps([ROWS_EVENT, event("j", [], "dw.team.a dw.box.a")]),
        )
        for user, schema in [("scheduler", "dw.team"), ("ana", "dw.box")]:
            release.run("user", "add", user)
            release.run("grant", "MODIFY", schema, user)
        release.run("import", "events", "-", "--as", "scheduler", input=json.dumps(night(1)))
        release.run("backup", BACKUP)
