"""Ends the replay of late evidence, such as a backfill, where it stops making a difference.

A replay up to a horizon is enough if it arrives at the state that is stored for that moment, as
the later steps are the same and start from the same state.
"""

from collections.abc import Iterator, Mapping

from catalog.ingest.derive.evidence import Evidence
from catalog.ingest.derive.fold import Fold
from catalog.ingest.reports import written_names
from catalog.models import bulk
from catalog.models.base import NOW

#: How many of a process's later observations each try covers.
TRIES = (8, 128, 2048)
#: A try is worth it only if this many times as many follow.
WORTH = 4
LATER = (
    "(SELECT o.moment FROM catalog_observation o WHERE o.process_id = s.id "
    "AND o.moment > s.since ORDER BY o.moment LIMIT 1 OFFSET {%s})"
)


def candidates(changed: Mapping[int, int]) -> Iterator[int]:
    """Ever later horizons, and last `NOW`. `changed` has each process's latest changed moment."""
    for count in TRIES if changed and NOW not in changed.values() else ():
        rows = bulk.fetch(
            f"SELECT {LATER % 'near'}, {LATER % 'far'} FROM {{since}} s",
            near=count - 1,
            far=count * WORTH - 1,
            since=bulk.moments(changed),
        )
        if any(far is None for _, far in rows):
            break
        yield max(near for near, _ in rows)
    yield NOW


def ends_changed_runs(changed: Mapping[int, int], evidence: Evidence) -> bool:
    """An event also changes the steps of its execution's later events."""
    return not any(
        x.sightings[0].moment <= last and x.sightings[-1].moment > evidence.until
        for process, last in changed.items()
        for x in evidence.executions.get(process, ())
    )


def keeps_last_writes(changed: Mapping[int, int], evidence: Evidence, fold: Fold) -> bool:
    """An output goes stale as of its last write, which must be one that was known before."""
    rewritten = {
        (process, evidence.standing.get(name, name))
        for process, last in changed.items()
        for execution in evidence.executions.get(process, ())
        for sighting in execution.sightings
        if last < sighting.moment <= evidence.until
        for name in written_names(sighting.report)
    }
    return all(
        (owner.process, claim.written_as) in rewritten
        for dataset, owner, _, end, claim in fold.claims.intervals()
        if dataset > 0 and end > NOW and owner.process in changed and claim.stale_since is None
    )
