"""Who may speak for a job: send its runs, describe it, replace its lineage or add tasks to it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from catalog import facts
from catalog.access import Access
from catalog.facts import DatasetName, Observation, Origin, ProcessName, ProcessType
from catalog.ingest.reports import digest_of
from catalog.models import Observation as StoredObservation
from catalog.models import Process, Report, Run, Statement, bulk
from catalog.models.base import FOREVER
from catalog.models.evidence import decode_report
from catalog.names.rows import stored_rows

#: Traits of a process: the users who sent its newest report, and its first.
SENDER, FIRST_SENDER = "sender", "first_sender"


def _first_sender(process: Process) -> Any:
    """Release 0.1.0 kept only the newest."""
    return process.trait(FIRST_SENDER) or process.trait(SENDER)


def _tasks(job: Process) -> set[int]:
    """At any depth. Events can make a cycle of parents."""
    found, level = set[int](), {job.pk}
    while level:
        rows = Process.objects.filter(parent__in=bulk.among(level))
        level = set(rows.values_list("pk", flat=True)) - found
        found |= level
    return found


def _declared(process: Process) -> set[int]:
    """The datasets that its newest report made, dropped or described, as a file of DDL does."""
    newest = StoredObservation.objects.filter(process=process).order_by("-moment")[:1]
    bodies = Report.objects.filter(pk__in=newest.values("report")).values_list("body", flat=True)
    return {x.dataset for body in map(decode_report, bodies) for x in body.report.changes}


class JobOwners:
    """For one sender who is not an unlimited administrator. It caches, so make one for a batch."""

    def __init__(self, access: Access) -> None:
        self._access, self._user = access, access.sender[0]
        self._rows: dict[ProcessName, Process | None] = {}
        self._by_pk: dict[int, Process] = {}
        self._answers: dict[int, bool] = {}
        self._lines: dict[int, list[Process]] = {}
        self._runs: dict[str, list[Process]] = {}
        self._written: dict[int, set[int]] = {}
        self._modifiable: dict[int, bool] = {}

    def look_up(self, observations: Sequence[Observation]) -> None:
        """Loads at once what each would otherwise ask for by itself."""
        names = {name for x in observations for name in (x.process.name, *x.process.ancestors)}
        self._load_rows(names)
        rows = [row for row in map(self._row, names) if row]
        self._by_pk.update((row.pk, row) for row in rows)
        self._outputs({row.pk for row in rows})
        runs = [x.run for x in observations if x.run]
        self._load_runs({key for run in runs for key in (run.key, run.parent_key) if key})

    def _load_rows(self, names: set[ProcessName]) -> None:
        by_workspace = defaultdict(list)
        for name in [x for x in names if x not in self._rows]:
            by_workspace[name.workspace].append(name.name)
            self._rows[name] = None
        for workspace, own in by_workspace.items():
            rows = Process.objects.filter(workspace__name=workspace, name__in=bulk.of(own))
            self._rows.update((ProcessName(workspace, row.name), row) for row in rows)

    def _row(self, name: ProcessName) -> Process | None:
        if name not in self._rows:
            self._load_rows({name})
        return self._rows[name]

    def _load_runs(self, keys: set[str]) -> None:
        if new := {key for key in keys if key not in self._runs}:
            self._runs.update((key, []) for key in new)
            for run in Run.objects.filter(key__in=bulk.of(new)).select_related("process"):
                self._runs[run.key].append(run.process)

    def _outputs(self, processes: set[int]) -> set[int]:
        if new := {pk for pk in processes if pk not in self._written}:
            self._written.update((pk, set()) for pk in new)
            held = Statement.objects.filter(process__in=bulk.among(new), valid_to=FOREVER)
            for pk, target in held.exclude(target=None).values_list("process", "target"):
                self._written[pk].add(target)
            self._may_modify(self._outputs(new))
        return set().union(*(self._written[pk] for pk in processes))

    def _may_modify(self, datasets: set[int]) -> bool:
        if new := {pk for pk in datasets if pk not in self._modifiable}:
            allowed = self._access.modifiable(new)
            self._modifiable.update((pk, pk in allowed) for pk in new)
        return all(self._modifiable[pk] for pk in datasets)

    def _line(self, process: Process) -> list[Process]:
        """The process, then each job above it."""
        if process.pk not in self._lines:
            line = self._lines[process.pk] = [process]
            while line[-1].parent_id and line[-1].parent_id not in {x.pk for x in line}:
                above = line[-1].parent_id
                line.append(self._by_pk.get(above) or Process.objects.get(pk=above))
        return self._lines[process.pk]

    def may_speak_for(self, process: facts.Process, exempt: Collection[DatasetName] = ()) -> bool:
        row = self._row(process.name)
        if row is None:
            return True
        if row.type == process.traits.get("type") == ProcessType.DEFINITION and not self._holds(
            row
        ):
            # Headwater's own bookkeeping, which many share: such as a link that is drawn again.
            return True
        return self._owns(row, exempt)

    @staticmethod
    def _holds(process: Process) -> bool:
        return Statement.objects.filter(process=process, valid_to=FOREVER).exists()

    def _owns(self, process: Process, exempt: Collection[DatasetName] = ()) -> bool:
        if process.pk not in self._answers:
            answers = (self._decides(x, exempt) for x in self._line(process))
            self._answers[process.pk] = next(
                (x for x in answers if x is not None), self._access.is_admin
            )
        return self._answers[process.pk]

    def _decides(self, process: Process, exempt: Collection[DatasetName]) -> bool | None:
        """None if nothing ties it to a dataset or to this sender. It then goes with its parent."""
        access = self._access
        is_scoped = bool(access.token and access.token.sources)
        if not is_scoped and access.may_modify_workspace(process.workspace_id):
            return True
        # A successful run replaces a process's lineage, so having sent it before is not enough.
        if outputs := self._outputs({process.pk}):
            return self._may_modify(outputs - {x.dataset for x in stored_rows(exempt).values()})
        if _first_sender(process) == self._user:
            return True
        if not process.observations.exists():
            tasks = process.tasks.all()
            # It was only ever named as a parent.
            if not tasks or any(_first_sender(task) == self._user for task in tasks):
                return True
        if outputs := self._outputs(_tasks(process)) or _declared(process):
            return self._may_modify(outputs)
        return None

    def signed(self, process: facts.Process) -> facts.Process:
        row = self._row(process.name)
        first = (row and _first_sender(row)) or self._user
        return replace(process, traits=process.traits | {SENDER: self._user, FIRST_SENDER: first})

    def without_foreign_parents(self, observation: Observation) -> Observation:
        """Leaves out a parent or root that is another's, unless the process is part of it already.

        The lineage still counts, as one team's scheduler may start another's job. A run that has
        the ID of another's is kept apart, or it would take that run's steps.
        """
        process, run = observation.process, observation.run
        child, kept, notes = self._row(process.name), list[ProcessName](), list[str]()
        for name in process.ancestors:
            above = self._row(name)
            # Naming a root puts the parent under it, so that needs the parent too.
            needed = [x for x in (above, child if kept else None) if x]
            if not (self._are_related(child, above) or all(map(self._owns, needed))):
                if not (kept and child and child.parent_id):
                    notes.append(
                        f"The parent {name.name} was left out, as it is another's job. "
                        "Naming it needs MODIFY on its workspace"
                    )
                break
            kept.append(name)
            child = above
        if run and run.parent_key:
            is_cut = len(kept) == 0 < len(process.ancestors) and not run.action
            if is_cut or not self._may_join(run.parent_key, [process.name, *kept]):
                notes = notes or ["The parent run was left out, as it is another's"]
                # Runs that shared the parent must still add up, and the sender's own may be apart.
                is_kept = run.shares_parent or not is_cut
                run = replace(run, parent_key=self._apart(run.parent_key) if is_kept else None)
        is_event = observation.report.origin is Origin.EVENT
        if run and is_event and not self._may_join(run.key, [process.name]):
            notes.append("The run was given a new ID, as another's job has a run with its own")
            run = replace(run, key=self._apart(run.key))
        return replace(
            observation,
            process=replace(process, ancestors=tuple(kept)),
            run=run,
            notes=(*observation.notes, *notes),
        )

    def _apart(self, key: str) -> str:
        return digest_of(f"{self._user}:{key}".encode())

    def _are_related(self, first: Process | None, second: Process | None) -> bool:
        return bool(first and second and set(self._line(first)) & set(self._line(second)))

    def _may_join(self, key: str, named: Collection[ProcessName]) -> bool:
        """Runs are tied by ID alone, so the ID must not be that of some other job's run."""
        self._load_runs({key})
        own = set(map(self._row, named))
        return bool(own.intersection(self._runs[key])) or all(map(self._owns, self._runs[key]))
