"""Loads what earlier imports of a project recorded, and the other writers of its tables."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import msgspec
from django.db.models import Exists, Max, OuterRef
from msgspec import Struct
from msgspec.structs import replace

from catalog.facts import DatasetName, Gap, Origin, ProcessName, TraitKey
from catalog.models import Mention, Observation, Process, Run, Statement, bulk
from catalog.models.base import FOREVER
from catalog.models.removals import RemovedObservation
from catalog.names.rows import stored_rows

#: The key of a `Receipt` among the traits of a process.
RECEIPT = "dbt_import"


class Placed(Struct, frozen=True, array_like=True):
    """The dataset that one of a project's tables is."""

    name: DatasetName
    #: Its name as a checkout gave it, with what was not known.
    pattern: str | None = None
    #: No manifest has confirmed it.
    is_provisional: bool = False


class Receipt(Struct, frozen=True, array_like=True):
    """What the last import recorded for one process."""

    project: ProcessName
    namespace: str
    #: None for the process that describes the sources.
    output: DatasetName | None
    described: list[tuple[DatasetName, TraitKey]]
    digest: str
    #: The names that dbt-ol may give the process.
    job_names: tuple[str, ...] = ()
    #: If dbt compiled the model, a digest of its files; and of the first checkout that had them.
    code: str | None = None
    rendered: str | None = None
    #: The process that describes the sources lists all tables, by key.
    tables: dict[str, Placed] = {}
    #: It also has the repository and the path of dbt_project.yml, if `import repo` found that.
    home: tuple[str, str] | None = None
    #: While a checked-out model has this `Placement.basis`, its SQL need not be read again.
    basis: str | None = None
    gaps: tuple[Gap, ...] = ()
    #: The model's columns were read from its SQL, and not from catalog.json.
    has_inferred_columns: bool = False

    @property
    def key(self) -> str:
        return self.job_names[-1] if self.job_names else ""


class Earlier(NamedTuple):
    receipt: Receipt
    #: No other project has replaced its lineage since.
    holds: bool
    has_runs: bool


def _name(process: Process) -> ProcessName:
    return ProcessName(process.workspace.name, process.name)


def earlier_imports() -> dict[ProcessName, Earlier]:
    """The imports of all projects, since one must not take over another's processes."""
    held = Statement.objects.filter(process=OuterRef("pk"), origin=Origin.DBT, valid_to=FOREVER)
    rows = Process.objects.filter(traits__has_key=RECEIPT).select_related("workspace")
    marked = rows.annotate(
        holds=Exists(held), has_runs=Exists(Run.objects.filter(process=OuterRef("pk")))
    )
    later = Observation.objects.filter(process=OuterRef("process"), moment__gt=OuterRef("moment"))
    cut = set(RemovedObservation.objects.filter(~Exists(later)).values_list("process", flat=True))

    def read(process: int, stored: object) -> Receipt:
        """What a removal has cut is recorded again, since the project still has it."""
        receipt = msgspec.convert(stored, Receipt)
        return replace(receipt, digest="", basis=None) if process in cut else receipt

    return {
        _name(row): Earlier(read(row.pk, receipt), row.holds, row.has_runs)
        for row in marked
        if (receipt := row.trait(RECEIPT))
    }


def writers(datasets: Collection[DatasetName]) -> list[tuple[DatasetName, Process]]:
    """The processes that wrote or declared these exact identifiers. Manual links do not count."""
    names = {row.pk: name for name, row in stored_rows(datasets).items()}
    mentions = Mention.objects.filter(dataset__in=bulk.among(names), writes=True)
    pairs = set(mentions.values_list("dataset", "process"))
    is_manual = Exists(Statement.objects.filter(process=OuterRef("pk"), origin=Origin.MANUAL))
    rows = Process.objects.filter(~is_manual, pk__in=bulk.among({pk for _, pk in pairs}))
    found = {row.pk: row for row in rows.select_related("workspace")}
    return [(names[dataset], found[pk]) for dataset, pk in pairs if pk in found]


def written_outside_dbt(datasets: Collection[DatasetName]) -> set[DatasetName]:
    """The datasets that something other than dbt, such as a scan, has written or declared."""
    return {name for name, process in writers(datasets) if process.trait("integration") != "DBT"}


def running_jobs(datasets: Collection[DatasetName]) -> dict[DatasetName, list[ProcessName]]:
    """The jobs whose runs have written each dataset, the most recently run first."""
    found = writers(datasets)
    runs = Run.objects.filter(process__in=bulk.among({process.pk for _, process in found}))
    started = dict(runs.values_list("process").annotate(last=Max("started")))
    jobs = defaultdict(list)
    for name, process in sorted(found, key=lambda pair: -started.get(pair[1].pk, 0)):
        if process.pk in started:
            jobs[name].append(_name(process))
    return jobs
