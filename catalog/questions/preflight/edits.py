"""Pairs proposed files with their recorded versions, and puts those that differ in order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from catalog.facts import Gap, ProcessName
from catalog.ingest.scripts.new import cleaned, in_order, normalised, ordered
from catalog.ingest.scripts.options import Options, Pins
from catalog.ingest.scripts.reader import analysed
from catalog.questions.preflight.definitions import Sql
from catalog.questions.preflight.files import Version, words_of
from catalog.questions.preflight.proposal import Proposal, words
from catalog.questions.preflight.reading import Reading
from catalog.readers.repo.paths import SQL_SUFFIXES, is_under
from catalog.readers.scripts.batches import Labels
from catalog.readers.scripts.short_names import for_ordering
from catalog.readers.sql.model import ScriptLineage
from catalog.sources.repo.requests import scripts_of
from catalog.sources.repo.shapes import RepoRequest

CONTEXT = ("dialect", "namespace", "default_catalog", "default_schema")
HIDDEN_FILES = Gap("hidden", "Recorded files that write what you may not see were not compared.")
MAKING = {"create", "rename"}


class Edit(NamedTuple):
    file: str
    #: None for a file that is removed.
    new: Sql | None
    #: None for a file that is added.
    old: Sql | None


def _base_name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_same(new: Sql, old: Sql) -> bool:
    is_read_alike = all(getattr(new.options, x) == getattr(old.options, x) for x in CONTEXT)
    is_alike = is_read_alike and new.options.found == old.options.found
    return is_alike and words(new.text) == words(old.text)


class _Edits:
    def __init__(self, proposal: Proposal) -> None:
        self._proposal, self._files = proposal, proposal.files
        #: All the proposed files, by name.
        self.new: dict[str, Sql] = {}
        self.versions: dict[str, Version] = {}
        self.removed: list[Version] = []

    def remove(self, versions: Iterable[Version]) -> None:
        matched = {x.script for x in self.versions.values()}
        left = [x for x in versions if x.script not in matched]
        self.removed = list(filter(self._files.is_open, left))
        if len(self.removed) < len(left):
            self._proposal.note(None, [HIDDEN_FILES])

    def in_order(self, order: Mapping[str, Pins] | None = None) -> list[Edit]:
        files = self._files
        files.load(x.script for x in (*self.versions.values(), *self.removed))
        olds = {name: files.sql(x) for name, x in self.versions.items()}
        changed = {x for x, sql in self.new.items() if x not in olds or not _is_same(sql, olds[x])}
        edits = [Edit(x.file, None, sql) for x in self.removed if (sql := files.sql(x)).text]
        for name in changed & olds.keys():
            edits.append(Edit(name, self.new[name], olds[name]))
        names = {x.script: name for name, x in self.versions.items()}
        for version in self._defining_with(edits):
            name = names.get(version.script, version.place.name)
            if version.script not in names:
                own = olds[name] = files.sql(version)
                self.new[name] = Sql(own.text, own.options, own.pins, own.file, is_proposed=True)
                self.versions[name], order = version, None
            changed.add(name)
        removals = [x for x in edits if x.new is None]
        taken = (*self.removed, *(self.versions[x] for x in changed if x in self.versions))
        self._proposal.replaced.update(x.script for x in taken)
        if changed and order is None:
            order = self._ordered(changed)
        found = []
        for name, pins in (x for x in (order or {}).items() if x[0] in changed):
            new, old = self.new[name], olds.get(name)
            new.pins = pins
            if old:
                pins.apart_from = old.pins.apart_from | pins.apart_from
                new.processes, new.process = old.processes, old.process
            found.append(Edit(new.file or "", new, old))
        return [*removals, *found]

    def _ordered(self, changed: set[str]) -> dict[str, Pins]:
        """The files that create what these name settle what their short names mean."""

        def lineage(name: str) -> ScriptLineage:
            return for_ordering(analysed(self.new[name].text, self.new[name].options))

        read = {name: lineage(name) for name in changed}
        named = words_of(" ".join(y for x in read.values() for y in Labels.of(x.statements).named))
        for name, sql in ((x, y) for x, y in self.new.items() if x not in changed):
            own, makes = words_of(sql.text), sql.options.found and sql.options.found.makes
            made = words_of(makes.parts[-1]) if makes else own if own & MAKING else set()
            if not made.isdisjoint(named):
                read[name] = lineage(name)
        return ordered(read)

    def _defining_with(self, edits: list[Edit]) -> Iterator[Version]:
        """The scripts that create and alter one table must be read again together."""
        reader, tables = self._proposal.reader, self._proposal.tables
        seen, done = {x.old for x in edits}, set[int]()
        while edits:
            # By dataset, whether the other scripts that create it count too.
            wanted: dict[int, bool] = {}
            for edit in (x for x in edits if x.old):
                assert edit.old
                old = reader.as_recorded(edit.old)
                new = reader.as_recorded(edit.new).made if edit.new else {}
                for step in (x for x in old.steps if not x.statement.routine):
                    for x in {*step.made, *step.changed} - done:
                        wanted[x] = wanted.get(x, False) or x not in new or edit.old.runs_once
            done.update(wanted)
            self._files.search(y for x in wanted for y in tables.labels(x))
            edits = []
            for dataset, with_makers in wanted.items():
                for version in self._files.naming(tables.labels(dataset)):
                    sql = self._files.sql(version)
                    if sql in seen or not _defines(reader.as_recorded(sql), dataset, with_makers):
                        continue
                    if self._files.is_open(version):
                        seen.add(sql)
                        edits.append(Edit(version.file, sql, sql))
                        yield version


def _defines(reading: Reading, dataset: int, with_makers: bool) -> bool:
    """A clean-up that only drops the table does not."""
    steps = [x for x in reading.by_dataset.get(dataset, ()) if not x.statement.routine]
    alters = any(dataset in x.changed and x.statement.kind != "drop" for x in steps)
    return alters or (with_makers and dataset in reading.made)


def of_repository(proposal: Proposal, request: RepoRequest, workspace: str) -> list[Edit]:
    edits, recorded = _Edits(proposal), proposal.files.versions
    for name, script in scripts_of(request).items():
        place = ProcessName(workspace, name)
        options = replace(Options.of_found(script, request.repository, None), process=place)
        edits.new[name] = Sql(script.sql, normalised(options), file=script.file, is_proposed=True)
        if (version := recorded.get(place)) and proposal.files.is_open(version):
            edits.versions[name] = version
    edits.remove(
        x
        for x in recorded.values()
        if (x.place.workspace, x.options.repository) == (workspace, request.repository)
        and is_under(x.file, request.covers)
        and not is_under(x.file, request.keeps)
    )
    return edits.in_order()


class _Versions:
    """Finds a file's recorded version: by its path, or by its name and its tables."""

    def __init__(self, proposal: Proposal, options: Options, places: set[ProcessName]) -> None:
        self._proposal, self._options, self._files = proposal, options, proposal.files
        #: Those that no proposed file has by its path, and none has taken yet.
        self._free: dict[str, list[Version]] = defaultdict(list)
        for place, version in self._files.versions.items():
            if place not in places:
                self._free[_base_name(place.name)].append(version)

    def _as_version(self, sql: Sql, version: Version) -> Sql:
        old = version.options
        given = {x: getattr(self._options, x) or getattr(old, x) for x in CONTEXT}
        # A bare SELECT fills the table that `import repo` named after it.
        found = old.found and replace(old.found, lines=(), conditions=())
        options = Options(**given, process=old.process, found=found, repository=old.repository)
        return Sql(sql.text, options, sql.pins, sql.file, is_proposed=True)

    def find(self, sql: Sql) -> tuple[Sql, Version | None]:
        files, place = self._files, sql.options.process
        assert place
        if (version := files.versions.get(place)) and files.is_open(version):
            return self._as_version(sql, version), version
        namesakes = self._free[_base_name(place.name)]
        for version in sorted(filter(files.is_open, namesakes), key=lambda x: x.file != place.name):
            mentioned, own = files.mentioned(version), self._as_version(sql, version)
            steps = self._proposal.reader.as_recorded(own).steps
            written = {y for x in steps for y in (*x.targets, *x.changed)}
            used = written or {y for x in steps for y in x.reads}
            if any(mentioned.get(x) is bool(written) for x in used):
                namesakes.remove(version)
                return own, version
        return sql, None


def of_files(
    proposal: Proposal,
    files: Mapping[str, str],
    options: Options,
    workspace: str,
    covers: Iterable[str],
    keeps: Iterable[str],
) -> list[Edit]:
    """A recorded file of SQL that is under `covers`, and is not among the `files`, is removed."""
    edits, options = _Edits(proposal), normalised(options)
    files = {name: cleaned(sql) for name, sql in files.items()}
    places = {name: ProcessName(workspace, name) for name in files}
    versions, order = _Versions(proposal, options, set(places.values())), in_order(files, options)
    for name, pins in order.items():
        own = replace(options, process=places[name])
        edits.new[name], version = versions.find(
            Sql(files[name], own, pins, name, is_proposed=True)
        )
        if version:
            edits.versions[name] = version
    present, folders = {*files, *keeps}, list(covers)
    edits.remove(
        x
        for x in (proposal.files.versions.values() if folders else ())
        if x.place.workspace == workspace
        and x.file.lower().endswith(SQL_SUFFIXES)
        and is_under(x.file, folders)
        and x.file not in present
    )
    return edits.in_order(order)
