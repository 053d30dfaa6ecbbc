"""Keeps a run's events in one process, when only some of them say which that is.

Databricks names the job and notebook only in the events of an action's Spark jobs. The others name
a stand-in, the cluster's shell. They follow the named ones, whichever arrive first.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from catalog import facts
from catalog.facts import Observation, ProcessName
from catalog.ingest.job_owners import SENDER
from catalog.ingest.stored_events import restated
from catalog.models import Observation as StoredObservation
from catalog.models import Run, bulk

DETAIL = "stand_in"
#: A run's key, its workspace, its stand-in and its sender, so that no one adds to another's run.
Key = tuple[str, str, str, int | None]


class Home(NamedTuple):
    process: ProcessName
    parent_key: str | None
    action: str | None


def _key(observation: Observation) -> Key | None:
    run, process = observation.run, observation.process
    if run is None or run.stand_in is None:
        return None
    return run.key, process.name.workspace, run.stand_in, process.traits.get(SENDER)


def rehomed(
    observations: Sequence[Observation], withdrawn: Collection[int]
) -> tuple[Sequence[Observation], list[int]]:
    """The observations to record, with stored ones that must move, and the rows of those."""
    keys = list(map(_key, observations))
    if not any(keys):
        return observations, []
    homes: dict[Key, Home] = {}
    waiting: dict[int, Key] = {}
    stored = Run.objects.filter(key__in=bulk.of({key[0] for key in keys if key}))
    for row in stored.select_related("process__workspace"):
        if detail := row.detail(DETAIL):
            name = ProcessName(row.process.workspace.name, row.process.name)
            known: Key = row.key, name.workspace, detail[0], detail[1]
            if name.name == detail[0]:
                waiting[row.pk] = known
            else:
                homes[known] = Home(name, row.parent_key, row.action)
    for key, x in zip(keys, observations, strict=True):
        if key and x.run and x.process.name.name != x.run.stand_in:
            homes[key] = Home(x.process.name, x.run.parent_key, x.run.action)
    leaving = [pk for pk, key in waiting.items() if key in homes]
    rows = StoredObservation.objects.filter(run__in=bulk.among(leaving), script=None)
    runs = {pk: run for pk, run in rows.values_list("pk", "run") if pk not in withdrawn}
    moved = [(waiting[runs[pk]], x) for pk, x in restated(runs).items()] if runs else []
    everything = [*zip(keys, observations, strict=True), *moved]
    return [_at_home(x, key, homes.get(key)) if key else x for key, x in everything], list(runs)


def _at_home(observation: Observation, key: Key, home: Home | None) -> Observation:
    assert observation.run is not None
    run = replace(observation.run, details=observation.run.details | {DETAIL: list(key[2:])})
    if home is None or observation.process.name.name != key[2]:
        return replace(observation, run=run)
    run = replace(run, parent_key=home.parent_key, shares_parent=True, action=home.action)
    return replace(observation, process=facts.Process(home.process), run=run)
