"""Stores the processes and runs that observations name. The newest value of each key wins."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import msgspec
from django.db.models import Max

from catalog import facts
from catalog.facts import Observation, ProcessName, ProcessType, RunState
from catalog.ingest.identity import ensure_named, indexed
from catalog.models import Observation as StoredObservation
from catalog.models import Process, Run, Workspace, bulk
from catalog.models.base import BEGINNING, new_dated_uid, new_uid, now

Dated = dict[str, list[Any]]
FOR_READING = ("engine", "parent", "action")


def _merge(known: Dated, moment: int, values: Mapping[str, Any]) -> bool:
    """Of two values reported at one moment the greater wins, so arrival order does not matter."""
    changed = False
    for key, value in values.items():
        old = known.get(key)
        if old is None or (old[0] < moment) or (old[0] == moment and _outranks(value, old[1])):
            known[key], changed = [moment, value], True
    return changed


def _outranks(value: Any, other: Any) -> bool:
    if value is None or other is None:
        return value is not None
    return bulk.to_json(value) > bulk.to_json(other)


def _dated(stored: str | Dated) -> Dated:
    return msgspec.json.decode(stored, type=Dated) if isinstance(stored, str) else stored


def _value(known: Dated, key: str) -> Any:
    return known[key][1] if key in known else None


def next_moment(process: ProcessName) -> int:
    """The time of a new import. It follows the process's last, even if the clock was set back."""
    rows = StoredObservation.objects.filter(
        process__workspace__name=process.workspace, process__name=process.name
    )
    return max(now(), (rows.aggregate(last=Max("moment"))["last"] or 0) + 1)


def store_processes(observations: Sequence[Observation]) -> dict[ProcessName, int]:
    wanted = {name for o in observations for name in (o.process.name, *o.process.ancestors)}
    ids, traits = _ensure_processes(wanted)
    changed = set()
    for observation in observations:
        process = observation.process
        reported = {process.name: dict(process.traits)}
        # The root may be further up than the parent's parent, so it counts for less.
        chain = pairwise((process.name, *process.ancestors))
        for key, (child, above) in zip(("parent", "root"), chain, strict=False):
            reported.setdefault(child, {})[key] = [above.workspace, above.name]
        for name, values in reported.items():
            if _merge(traits[name], observation.moment, values):
                changed.add(name)
    parents = {name: _parent(traits[name]) for name in changed}
    ids |= _ensure_processes({name for name in parents.values() if name} - ids.keys())[0]
    bulk.update(
        Process,
        "type parent_id traits",
        {
            ids[name]: (
                _value(traits[name], "type") or (ProcessType.TASK if parent else ProcessType.JOB),
                ids[parent] if parent else None,
                bulk.to_json(traits[name]),
            )
            for name, parent in parents.items()
        },
    )
    return ids


def _parent(traits: Dated) -> ProcessName | None:
    name = _value(traits, "parent") or _value(traits, "root")
    return ProcessName(*name) if name else None


def _workspaces(names: set[ProcessName]) -> dict[str, int]:
    return ensure_named(Workspace, (name.workspace for name in names))


def _stored_processes(
    wanted: set[ProcessName], workspaces: Mapping[str, int]
) -> tuple[dict[ProcessName, int], dict[ProcessName, Dated]]:
    grouped = defaultdict(list)
    for name in wanted:
        grouped[name.workspace].append(name.name)
    ids, traits = {}, defaultdict[ProcessName, Dated](dict)
    for workspace, names in grouped.items():
        for text, pk, stored in bulk.fetch(
            "SELECT p.name, p.id, p.traits FROM {names} n CROSS JOIN catalog_process p "
            "WHERE p.name = n.value AND p.workspace_id = {workspace}",
            names=bulk.texts(names),
            workspace=workspaces[workspace],
        ):
            name = ProcessName(workspace, text)
            ids[name], traits[name] = pk, _dated(stored)
    return ids, traits


def _ensure_processes(
    wanted: set[ProcessName],
) -> tuple[dict[ProcessName, int], dict[ProcessName, Dated]]:
    workspaces = _workspaces(wanted)
    bulk.update(Workspace, "captured", dict.fromkeys(workspaces.values(), (now(),)))
    ids, traits = _stored_processes(wanted, workspaces)
    new = sorted(wanted - ids.keys())
    job = ProcessType.JOB.value
    rows = [(new_uid(), workspaces[x.workspace], indexed(x.name), job, "{}") for x in new]
    made = bulk.insert_numbered(Process, "uid workspace_id name type traits", rows)
    return ids | dict(zip(new, made, strict=True)), traits


@dataclass(slots=True)
class RunRow:
    key: str
    started: int
    pk: int = 0
    ended: int | None = None
    state: int = RunState.RUNNING
    details: Dated = field(default_factory=dict)
    #: The highest state that was reported before this batch, if any was.
    stored_state: int = -1
    #: The earliest moment whose lineage the new observations may change.
    affected_from: int | None = None
    #: They have changed a detail that decides how its SQL is read.
    reads_differently: bool = False

    @property
    def execution(self) -> str:
        return str(_value(self.details, "execution") or self.key)

    def add(self, run: facts.Run, moment: int, *, is_stream: bool) -> None:
        before = self.execution
        values = dict(run.details)
        if run.parent_key:
            values["parent"] = run.parent_key
            values["execution"] = run.parent_key if run.shares_parent else None
        if run.action:
            values["action"] = run.action
        known_before = [_value(self.details, key) for key in FOR_READING]
        _merge(self.details, moment, values)
        self.reads_differently |= known_before != [_value(self.details, x) for x in FOR_READING]
        self.started, self.state = min(self.started, moment), max(self.state, run.state)
        if run.state != RunState.RUNNING:
            self.ended = moment if self.ended is None else max(self.ended, moment)
        affected = moment if self.ended is None or is_stream else self.started
        if self.pk and before not in (self.execution, self.key):
            # The run has moved out of another execution, which may be from any time.
            affected = BEGINNING
        known = self.affected_from
        self.affected_from = affected if known is None else min(known, affected)

    def columns(self) -> bulk.Row:
        return (
            _value(self.details, "parent"),
            self.execution,
            _value(self.details, "action"),
            int(self.state),
            self.started,
            self.ended,
            bulk.to_json(self.details),
        )


RUN_COLUMNS = "parent_key execution action state started ended details"


def store_runs(
    observations: Sequence[Observation], processes: Mapping[ProcessName, int]
) -> dict[tuple[int, str], RunRow]:
    """The runs of these observations, by process and key."""
    stored = {
        (process, key): RunRow(key, started, pk, ended, state, _dated(details), state)
        for process, key, started, pk, ended, state, details in bulk.fetch(
            "SELECT r.process_id, r.key, r.started, r.id, r.ended, r.state, r.details "
            "FROM {keys} k CROSS JOIN catalog_run r WHERE r.key = k.value",
            keys=bulk.texts({o.run.key for o in observations if o.run}),
        )
    }
    runs: dict[tuple[int, str], RunRow] = {}
    for observation in observations:
        if run := observation.run:
            place = processes[observation.process.name], run.key
            if place not in runs:
                runs[place] = stored.get(place) or RunRow(run.key, observation.moment)
            runs[place].add(run, observation.moment, is_stream=observation.report.streaming)
    bulk.update(Run, RUN_COLUMNS, {row.pk: row.columns() for row in runs.values() if row.pk})
    new = [place for place, row in runs.items() if not row.pk]
    made = bulk.insert_numbered(
        Run,
        f"uid process_id key {RUN_COLUMNS}",
        [(new_dated_uid(), *place, *runs[place].columns()) for place in new],
    )
    for place, pk in zip(new, made, strict=True):
        runs[place].pk = pk
    return runs
