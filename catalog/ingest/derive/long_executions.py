"""Finds the runs of an execution, without the earlier ones that add nothing.

Outside a replay, runs matter only for what they add up to. Runs with the same reports in the same
order have one shape, and the first and the last of a shape give the same sum as all of them. So a
stream with a run for each micro-batch loads a few runs, however many it has had.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import NamedTuple

from catalog.ingest.derive.steps import Execution, RunOfExecution
from catalog.models import Run, bulk

#: The runs of a shorter execution are given no shape.
LONG = 16
FIELDS = "r.id, r.process_id, r.key, r.execution, r.action IS NOT NULL, r.shape"
UNDER = "r.parent_key = k.key AND r.process_id = k.process"
SHAPES = f"SELECT min(r.shape) FROM catalog_run r WHERE {UNDER}"
OF_SHAPE = (
    f"SELECT r.id FROM catalog_run r WHERE {UNDER} AND r.shape = k.shape "
    "AND r.id NOT IN {recent} ORDER BY r.started %s, r.key %s LIMIT 1"
)
# Each step of `shapes` finds the next one in the index, however many runs lie between.
RELATIVES = f"""
WITH RECURSIVE own AS (
    SELECT r.process_id AS process, r.key, r.execution FROM {{ids}} n CROSS JOIN catalog_run r
    WHERE r.id = n.value
), above AS (
    SELECT DISTINCT process, execution AS key FROM own WHERE execution <> key
), parents AS (
    SELECT process, key FROM own WHERE EXISTS
    (SELECT 1 FROM catalog_run r WHERE r.parent_key = own.key AND r.process_id = own.process)
    UNION SELECT process, key FROM above
), shapes AS (
    SELECT process, key, ({SHAPES}) AS shape FROM parents k
    UNION ALL
    SELECT process, key, ({SHAPES} AND r.shape > k.shape) FROM shapes k WHERE shape IS NOT NULL
)
SELECT {FIELDS} FROM above k CROSS JOIN catalog_run r
WHERE r.key = k.key AND r.process_id = k.process
UNION ALL
SELECT {FIELDS} FROM parents k CROSS JOIN catalog_run r
WHERE {UNDER} AND r.shape IS NULL AND r.execution = k.key
UNION ALL
SELECT {FIELDS} FROM parents k CROSS JOIN catalog_run r
WHERE k.process IN {{whole}} AND {UNDER} AND r.shape IS NOT NULL AND r.execution = k.key
UNION ALL
SELECT {FIELDS} FROM (
    SELECT ({OF_SHAPE % ("ASC", "ASC")}) AS id FROM shapes k WHERE shape IS NOT NULL
    UNION SELECT ({OF_SHAPE % ("DESC", "DESC")}) FROM shapes k WHERE shape IS NOT NULL
) n CROSS JOIN catalog_run r WHERE r.id = n.id
"""


class RunRow(NamedTuple):
    process: int
    key: str
    execution: str
    is_action: bool
    shape: int | None


def with_relatives(recent: Collection[int], whole: Collection[int]) -> dict[int, RunRow]:
    """These runs, and others of their executions. For the processes in `whole`, all the others."""
    runs: dict[int, RunRow] = {}
    ids = bulk.numbers(recent)
    sql = f"SELECT {FIELDS} FROM catalog_run r WHERE r.id IN {{ids}}"
    rows = bulk.fetch(sql, ids=ids) if recent else []
    while new := {pk: RunRow(*fields) for pk, *fields in rows if pk not in runs}:
        runs |= new
        rows = bulk.fetch(RELATIVES, ids=bulk.numbers(new), recent=ids, whole=bulk.numbers(whole))
    return runs


def top_executions(runs: Mapping[int, RunRow]) -> dict[int, str]:
    """An action belongs to its parent's execution, which may be that of the parent's parent."""
    above = {(run.process, run.key): run.execution for run in runs.values()}
    tops = {}
    for pk, run in runs.items():
        path = [run.key]
        while (key := above.get((run.process, path[-1]), path[-1])) not in path:
            path.append(key)
        tops[pk] = min(path[path.index(key) :])
    return tops


def _shape(run: RunOfExecution) -> int:
    said = repr([(x.state, x.digest, bool(x.is_action)) for x in run.sightings]).encode()
    return int.from_bytes(blake2b(said, digest_size=8).digest(), signed=True)


def note_shapes(
    executions: Mapping[tuple[int, object], Execution],
    runs: Mapping[int, RunRow],
    tops: Mapping[int, str],
) -> None:
    """Marks the long executions, given by process and top, and stores their runs' shapes."""
    members = defaultdict[tuple[int, object], dict[str, int]](dict)
    for pk, top in tops.items():
        members[runs[pk].process, top][runs[pk].key] = pk
    shapes: dict[int, int] = {}
    for place, own in members.items():
        rows, execution = [runs[pk] for pk in own.values()], executions.get(place)
        if execution and (len(rows) >= LONG or any(x.shape is not None for x in rows)):
            execution.is_long = all(x.execution == place[1] for x in rows)
            # A run with runs under it stands for no other.
            parents = {x.execution for x in rows}
            for run in execution.runs:
                if (key := run.sightings[0].run) not in parents:
                    shapes[own[key]] = _shape(run)
    changed = {pk: (shapes.get(pk),) for pk, run in runs.items() if run.shape != shapes.get(pk)}
    bulk.update(Run, "shape", changed)


def forget_shapes(since: Mapping[int, int]) -> None:
    """For processes that have lost evidence from these moments on. A run may have none left."""
    if since:
        rows = bulk.fetch(
            "SELECT r.id FROM {since} s CROSS JOIN catalog_run r "
            "WHERE r.process_id = s.id AND r.started >= s.since AND r.shape IS NOT NULL",
            since=bulk.moments(since),
        )
        bulk.update(Run, "shape", {pk: (None,) for (pk,) in rows})
