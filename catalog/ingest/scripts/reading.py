"""What was read in one script, ready to be stored."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from catalog.facts import DatasetName, Gap, Observation, ProcessName
from catalog.ingest.reports import digest_of
from catalog.ingest.scripts.needs import Watermark, standing_of
from catalog.ingest.scripts.options import Options, Pins
from catalog.models import Script
from catalog.models.scripts import RoutineVersion
from catalog.readers.scripts.effects import Touched
from catalog.readers.scripts.table_names import Place
from catalog.summary.shapes import Recorded

#: What one transaction may store, counted in logged rows: about half a second's worth.
MAX_WEIGHT = 2000
#: Of a process's first reading, which brings its lineage too.
FIRST_WEIGHT = 8


@dataclass
class Reading:
    script: Script
    #: Taken before the script was read, so that a schema that arrived meanwhile is not missed.
    read_at: Watermark
    options: Options = field(default_factory=Options)
    observations: list[Observation] = field(default_factory=list)
    touched: list[Touched] = field(default_factory=list)
    #: Catalogs and schemas, and whether each is declared or dropped.
    containers: dict[Place, bool] = field(default_factory=dict)
    needs: dict[str, int] = field(default_factory=dict)
    pins: Pins = field(default_factory=Pins)
    gaps: list[Gap] = field(default_factory=list)
    created: set[DatasetName] = field(default_factory=set)
    routines: list[RoutineVersion] = field(default_factory=list)
    #: For a run's SQL that alone tells what the run reads: its process, and its statements.
    of_run: tuple[ProcessName, list[Touched]] | None = None

    @property
    def statement_count(self) -> int:
        return sum(not x.statement.is_inner for x in self.touched)

    @property
    def recorded(self) -> Recorded:
        return Recorded.of((x.process.name for x in self.observations), self.created)


def in_transactions(readings: Iterable[Reading]) -> Iterator[list[Reading]]:
    """As many at a time as the write lock may be held for. It reads none ahead."""
    some, weight, seen = list[Reading](), 0, set[ProcessName | None]()
    for reading in readings:
        some.append(reading)
        process = reading.options.process
        each = 1 if process and process in seen else FIRST_WEIGHT
        weight += each * max(1, len(reading.touched))
        seen.add(process)
        if weight >= MAX_WEIGHT:
            yield some
            some, weight = [], 0
    if some:
        yield some


def in_turns(files: Mapping[str, Reading]) -> Iterator[dict[str, Reading]]:
    """`in_transactions`, for files by their names."""
    names = iter(files)
    for some in in_transactions(files.values()):
        yield {next(names): reading for reading in some}


def standing_changes(readings: Iterable[Reading]) -> dict[str, int]:
    """When each table was first made, dropped or renamed."""
    starts: dict[str, int] = {}
    for x in sorted(readings, key=lambda x: -x.script.moment):
        changes = (change for o in x.observations for change in o.report.changes)
        for name in {*x.created, *(end for y in changes for end in (y.dataset, y.other) if end)}:
            starts[standing_of(name)] = x.script.moment
    return starts


def run_key(text: str) -> str:
    """A UUID."""
    x = digest_of(text.encode())
    return f"{x[:8]}-{x[8:12]}-{x[12:16]}-{x[16:20]}-{x[20:]}"
