"""What `import repo` or `import sql` last recorded of each script, so that it can be skipped."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import msgspec
from django.db.models import Max, QuerySet
from msgspec import Raw, Struct

from catalog.facts import DatasetName, Gap, ProcessName, TraitKey
from catalog.ingest.reports import digest_of, encode, mentioned_names
from catalog.ingest.scripts.needs import Watermark
from catalog.ingest.scripts.reader import Reading
from catalog.models import Observation, Script, ScriptNeed, bulk
from catalog.models.removals import RemovedObservation
from catalog.models.repositories import RepoScript
from catalog.readers.scripts.batches import Labels
from catalog.readers.sql.definitions import Definitions

#: A property that a script gives a table, such as its columns.
Said = tuple[DatasetName, TraitKey]
#: It starts the name of the receipt that an import keeps until it has finished.
UNFINISHED = "//unfinished "
#: It starts the names of the receipts of `import sql`, which reads a file by other rules.
OF_SQL = "//sql "


class Outline(Struct, frozen=True):
    #: A digest of the text and the options that gave it.
    of: str
    #: As `outlines.packed` gives it.
    lineage: Raw
    #: What the analysis had of the other files.
    needed: Definitions | None


class Receipt(Struct, frozen=True):
    repository: str
    file: str
    #: Of the script as it was sent, and of who sent it.
    digest: str
    moment: int
    labels: Labels
    #: A digest of the tables and columns that it gives to other scripts.
    gives: str
    datasets: frozenset[DatasetName]
    written: frozenset[DatasetName]
    created: frozenset[DatasetName]
    statements: int
    gaps: tuple[Gap, ...]
    processes: tuple[ProcessName, ...] = ()
    #: The key of its `Script`, and the schemas that it lacked when it had these gaps.
    script: str = ""
    needs: dict[str, int] = {}
    said: frozenset[Said] = frozenset()
    #: The words of the routines that it defines.
    routines: tuple[str, ...] = ()
    #: Only `import sql` keeps these: the last moment of its import, and the rows that it knew of.
    until: int = 0
    newest: Watermark = Watermark(0, 0)
    outline: Outline | None = None


def combined(receipts: Collection[Receipt], scripts: Iterable[ProcessName]) -> Receipt:
    """All that these scripts had, which an import that is stopped may not have retired."""
    return Receipt(
        *("", "", "", 0, Labels(), ""),
        datasets=frozenset(name for x in receipts for name in x.datasets),
        written=frozenset(),
        created=frozenset(name for x in receipts for name in x.created),
        statements=0,
        gaps=(),
        processes=tuple({*scripts, *(name for x in receipts for name in x.processes)}),
        said=frozenset(said for x in receipts for said in x.said),
    )


def receipt_of(reading: Reading, digest: str, labels: Labels, earlier: Receipt | None) -> Receipt:
    repository, script = reading.options.repository, reading.options.found
    found = reading.observations
    traits = [trait for x in found for trait in x.traits]
    written = {output.dataset for x in found for output in x.report.outputs}
    changes = [change for x in found for change in x.report.changes]
    said = frozenset((x.dataset, x.key) for x in traits)
    if earlier and any(x.kind in ("syntax", "limit") for x in reading.gaps):
        # The statement that is no longer understood may be the one that said it.
        said |= earlier.said
    return Receipt(
        repository or "",
        script.file if script else "",
        digest,
        reading.script.moment,
        labels,
        digest_of(encode([traits, sorted(written), changes])),
        frozenset(name for x in found for name in mentioned_names(x)),
        frozenset(written | reading.created),
        frozenset(reading.created),
        reading.statement_count,
        tuple(reading.gaps),
        tuple(reading.recorded.processes),
        reading.script.key,
        reading.needs,
        said,
        tuple(x.word for x in reading.routines),
    )


def load(workspace: str) -> dict[str, Receipt]:
    """Those of repositories."""
    return _decoded(RepoScript.objects.filter(workspace=workspace).exclude(name__startswith=OF_SQL))


def of_sql_files(workspace: str, names: Iterable[str]) -> dict[str, Receipt]:
    keys = bulk.of(OF_SQL + name for name in names)
    found = _decoded(RepoScript.objects.filter(workspace=workspace, name__in=keys))
    return {key.removeprefix(OF_SQL): receipt for key, receipt in found.items()}


def _decoded(rows: QuerySet[RepoScript]) -> dict[str, Receipt]:
    decode = msgspec.json.Decoder(Receipt).decode
    return {name: decode(text) for name, text in rows.values_list("name", "receipt")}


def save(workspace: str, receipts: Mapping[str, Receipt | None]) -> None:
    """None removes one. Callers must hold the write lock."""
    RepoScript.objects.filter(workspace=workspace, name__in=bulk.of(receipts)).delete()
    rows = [(workspace, name, bulk.to_json(x)) for name, x in receipts.items() if x]
    bulk.insert(RepoScript, "workspace name receipt", rows)


def read_since(receipts: Mapping[str, Receipt]) -> dict[str, Script]:
    """The scripts that were read again when a schema arrived. Their gaps may have changed."""
    needs: dict[str, dict[str, int]] = defaultdict(dict)
    rows = ScriptNeed.objects.filter(script__key__in=bulk.of(x.script for x in receipts.values()))
    for key, lookup, until in rows.values_list("script__key", "lookup", "until"):
        needs[key][lookup] = until
    names = {x.script: name for name, x in receipts.items() if x.needs != needs[x.script]}
    return {names[x.key]: x for x in Script.objects.filter(key__in=bulk.of(names))}


def last_moments(workspace: str) -> dict[str, int]:
    """By process. One that is after its receipt's shows that another import has replaced it."""
    rows = Observation.objects.filter(process__workspace__name=workspace)
    return dict(rows.values_list("process__name").annotate(last=Max("moment")))


def removed_scripts() -> set[str]:
    """The keys of those that a removal has cut. One that is still in its folder is no junk."""
    return set(RemovedObservation.objects.values_list("script__key", flat=True).distinct())
