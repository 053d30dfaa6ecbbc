"""Finds the new observations that say nothing new. Each is a row of `OBSERVATION_COLUMNS`."""

from collections import defaultdict
from collections.abc import Sequence

from catalog.facts import RunState
from catalog.models import bulk

OBSERVATION_COLUMNS = "report_id process_id run_id moment state sql_id script_id"
FIELDS = ", ".join(f"o.{column}" for column in OBSERVATION_COLUMNS.split())


def already_stored(rows: Sequence[bulk.Row]) -> set[bulk.Row]:
    """The inbox misses repeats after pruning, or from another sender."""
    if not rows:
        return set()
    stored = bulk.fetch(
        f"SELECT {FIELDS} FROM {{pairs}} n CROSS JOIN catalog_observation o "
        "WHERE o.report_id = n.id AND o.moment = n.moment",
        pairs=bulk.pairs({(row[0], row[3]) for row in rows}),
    )
    return set(rows).intersection(stored)


def heartbeats(rows: Sequence[bulk.Row]) -> set[bulk.Row]:
    """The RUNNING events that differ only in time from their process's stored event before."""
    running = {row for row in rows if row[4] == RunState.RUNNING}
    if not running:
        return set()
    found = bulk.fetch(
        f"SELECT n.moment, {FIELDS} FROM {{pairs}} n CROSS JOIN catalog_observation o "
        "WHERE o.process_id = n.id AND o.script_id IS NULL AND o.moment = "
        "(SELECT max(x.moment) FROM catalog_observation x "
        "WHERE x.process_id = n.id AND x.moment < n.moment)",
        pairs=bulk.pairs({(row[1], row[3]) for row in running}),
    )
    before = defaultdict(set)
    for moment, report, process, run, _, *rest in found:
        before[process, moment].add((report, process, run, moment, *rest))
    return {row for row in running if before[row[1], row[3]] == {row}}
