"""Loads the part of a run that lies outside a replay, without the heartbeats that add nothing.

Out there, events matter only for what they add up to. Of the RUNNING events with one report, the
first and the last give the same sum as all of them.
"""

from collections.abc import Collection, Mapping

from catalog.facts import Report, RunState, WriteMode
from catalog.models import bulk

FIELDS = "o.run_id, o.report_id, o.moment, o.state"
RUNNING = f"FROM catalog_observation o WHERE o.run_id = k.run AND o.state = {RunState.RUNNING:d}"
OF_REPORT = f"{RUNNING} AND o.report_id = k.report"
# Each step finds the run's next report in the index, however many events lie between.
OUTLINE = f"""
WITH RECURSIVE runs AS (SELECT id AS run, since FROM {{since}} s), reports AS (
    SELECT run, since, (SELECT min(o.report_id) {RUNNING}) AS report FROM runs k
    UNION ALL
    SELECT run, since, (SELECT min(o.report_id) {RUNNING} AND o.report_id > k.report)
    FROM reports k WHERE report IS NOT NULL
)
SELECT run, report, {RunState.RUNNING:d}, (SELECT min(o.moment) {OF_REPORT}),
    (SELECT max(o.moment) {OF_REPORT} AND o.moment < k.since), (SELECT max(o.moment) {OF_REPORT})
FROM reports k WHERE report IS NOT NULL
UNION ALL
SELECT o.run_id, o.report_id, o.state, o.moment, NULL, NULL FROM runs k
CROSS JOIN catalog_observation o WHERE o.run_id = k.run AND o.state > {RunState.RUNNING:d}
"""


def outlines(since: Mapping[int, int]) -> set[bulk.Row]:
    """`FIELDS` of the runs' endings, and of each report's first, last, and last before `since`."""
    rows = bulk.fetch(OUTLINE, since=bulk.moments(since)) if since else []
    return {
        (run, report, moment, state)
        for run, report, state, *moments in rows
        for moment in moments
        if moment is not None
    }


def in_full(runs: Collection[int]) -> list[bulk.Row]:
    sql = (
        f"SELECT {FIELDS} FROM {{ids}} n CROSS JOIN catalog_observation o WHERE o.run_id = n.value"
    )
    return bulk.fetch(sql, ids=bulk.numbers(runs)) if runs else []


def counts_each_time(report: Report[int]) -> bool:
    """What it adds depends on the events before it, so its run cannot be outlined."""
    return bool(report.changes) or any(
        x.mode is WriteMode.ALTER or (x.gaps and not (x.exact or x.has_columns))
        for x in report.outputs
    )
