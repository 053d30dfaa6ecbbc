"""Reads proposed files of SQL, each against the schemas that those before it leave."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from catalog import facts
from catalog.facts import ChangeKind, DatasetName, Origin, TraitKey, WriteMode
from catalog.ingest.scripts.reader import refuse_if_over_limits
from catalog.models.evidence import decode_columns
from catalog.questions.preflight import definitions
from catalog.questions.preflight.consumers import ROUTINE
from catalog.questions.preflight.definitions import Definition, Sql
from catalog.questions.preflight.edits import Edit
from catalog.questions.preflight.files import words_of
from catalog.questions.preflight.proposal import Proposal, Proposed, words
from catalog.questions.preflight.reading import Reading, Step
from catalog.questions.preflight.rebuild import OF_COLUMNS, is_of_a_name
from catalog.questions.preflight.tables import Columns
from catalog.readers.repo.databases.includes import missing_path
from catalog.readers.scripts.effects import Effects
from catalog.readers.sql import model
from catalog.readers.sql.definitions import naturally
from catalog.readers.unknowns import readable

EMPTY = facts.Gap("empty", "It holds no statement.")
ONLY_READS = facts.Gap("not_recorded", "It is new and writes no table, so it was not compared.")
REMOVES_ROUTINE = re.compile(
    r"\s*(drop|alter)\s+(?:table\s+)?(?:function|procedure|proc|routine)\s+(?:if\s+exists\s+)?"
    r"(?:[^\s(]+\.)?\W?(\w+)",
    re.IGNORECASE,
)


class _Reader:
    def __init__(self, proposal: Proposal, edits: Sequence[Edit]) -> None:
        self._proposal, self._tables = proposal, proposal.tables
        self._by_target: dict[int | None, list[Definition]] = defaultdict(list)
        #: The datasets that an old version made, and the recorded definitions that it had.
        self._left: dict[int, tuple[str, list[Definition], bool]] = {}
        self._routines: dict[str, str] = {}
        # What the old versions made is made anew, by them and by the new ones.
        olds = (proposal.reader.as_recorded(x.old) for x in edits if x.old)
        self._old_schemas: dict[int, Columns | None] = {y: None for x in olds for y in x.made}
        self._unmade = set(self._old_schemas)

    def add(self, edit: Edit) -> None:
        proposal, sql = self._proposal, edit.new
        file, old = edit.file, self._read_old(edit)
        earlier = self._earlier(old)
        kept: set[int] = set()
        if sql:
            reading = self._read(sql, old)
            proposal.scripts[sql] = Proposed(reading, old, len(proposal.scripts))
            proposal.note(file, _new_gaps(reading, old, is_recorded=bool(edit.old)))
            proposal.lost_files += ((sql, *x) for x in _lost_files(reading, old))
            self._apply(file, reading, old, earlier)
            self._routines |= dict.fromkeys(_dropped_routines(reading, old), file)
            kept = {y for x in reading.steps for y in x.targets}
            # A statement that is not understood may still write what it did before.
            if _has_unread(reading, old):
                return
        proposal.ended.update(x.statement for x in earlier)
        if old:
            self._leave(file, old, earlier, kept)

    def _read(self, sql: Sql, old: Reading | None) -> Reading:
        anew = dict.fromkeys(self._unmade.intersection(old.made if old else ()))
        reading = self._proposal.reader.read(sql, ChainMap(anew, self._tables.proposed))
        refuse_if_over_limits(reading.lineage)
        self._unmade -= reading.made.keys()
        return reading

    def _read_old(self, edit: Edit) -> Reading | None:
        """In its turn among the old versions, so that an old ALTER finds the table as it was."""
        if edit.old is None:
            return None
        proposal = self._proposal
        old = proposal.reader.as_recorded(edit.old)
        proposal.last_versions |= dict.fromkeys(edit.old.processes, old)
        defined = {y for x in old.steps for y in (*x.made, *x.changed)}
        if not defined.isdisjoint(self._old_schemas):
            own = {x: self._old_schemas[x] for x in defined if x in self._old_schemas}
            old = proposal.reader.read(edit.old, own)
            for name, traits in old.effects.traits.items():
                if schema := traits.get(TraitKey.SCHEMA):
                    self._old_schemas[self._tables.number(name)] = decode_columns(schema)
        return old

    def _apply(
        self, file: str, reading: Reading, old: Reading | None, earlier: list[Definition]
    ) -> None:
        proposal, number, effects = self._proposal, self._tables.number, reading.effects
        sql, done = reading.sql, old.effects.changes if old else []
        for change in effects.changes:
            self._move(file, change, is_past=change in done)
        for name in dict.fromkeys([*effects.created, *effects.traits, *effects.outputs]):
            if name not in effects.scratch_tables:
                self._describe(file, name, effects)
        self._alter(file, effects, old)
        for step in (x for x in reading.steps if not x.statement.routine):
            proposal.last_made |= dict.fromkeys(step.made, (sql, step.index))
            proposal.last_changed |= dict.fromkeys(step.changed, (sql, step.index))
        if sql.runs_once or (old and old.made):
            self._reruns(sql)
        by_target = defaultdict(list)
        for definition in earlier:
            by_target[definition.target].append(definition)
        for name, written in effects.outputs.items():
            feeds = {number(source): tuple(flows) for source, flows in written.feeds.items()}
            output = written.output(name)
            is_whole = output.mode is WriteMode.REPLACE or name in effects.created
            new = Definition(number(name), feeds, Origin.SQL, is_whole, output.sql, file=file)
            making = reading.made.get(number(name))
            new.script, new.gives_schema = sql, bool(making and making.outlines)
            self._define(new, by_target[new.target] or self._replaced(new))
        selects = (touched for touched in effects.touched if not touched.writes)
        if read := {number(name) for touched in selects for name in touched.reads}:
            reader = Definition(None, dict.fromkeys(read, ()), Origin.SQL, file=file, script=sql)
            self._define(reader, by_target[None])

    def _reruns(self, sql: Sql) -> None:
        """A table that is defined anew is built anew, with the migrations that follow."""
        start, known = (
            naturally(sql.file or "") if sql.runs_once else [],
            self._proposal.reruns_from,
        )
        self._proposal.reruns_from = start if known is None else min(start, known)

    def _define(self, new: Definition, earlier: list[Definition]) -> None:
        self._proposal.define(new, earlier)
        self._by_target[new.target].append(new)

    def _move(self, file: str, change: facts.Change[DatasetName], *, is_past: bool) -> None:
        """What the file's last version did too has happened, and takes no name away."""
        proposal, tables = self._proposal, self._tables
        old = tables.number(change.dataset)
        new = tables.number(change.other) if change.other else None
        if is_past and not (new and old in proposal.stated):
            return
        if old not in proposal.stated:
            proposal.note_unrecorded(file, old)
        moves = {old: new, new: old} if new and change.kind is ChangeKind.SWAP else {old: new}
        if change.kind is not ChangeKind.SWAP and not is_past:
            proposal.gone[old] = new
        columns = {to: tables.columns(dataset) for dataset, to in moves.items() if to}
        tables.proposed |= columns
        proposal.stated |= dict.fromkeys((old, *columns), file)
        for dataset in columns:
            proposal.gone.pop(dataset, None)
        moved = [(x, to) for was, to in moves.items() if to for x in self._by_target.pop(was, ())]
        for definition, to in moved:
            definition.target = to
            self._define(definition, self._replaced(definition))

    def _describe(self, file: str, name: DatasetName, effects: Effects) -> None:
        proposal, dataset = self._proposal, self._tables.number(name)
        if dataset not in proposal.stated:
            proposal.note_unrecorded(file, dataset, is_made=name in effects.created)
        proposal.stated[dataset] = file
        schema = effects.traits.get(name, {}).get(TraitKey.SCHEMA)
        if schema or name in effects.created:
            self._tables.proposed[dataset] = decode_columns(schema) if schema else None
        if name in effects.created:
            proposal.gone.pop(dataset, None)

    def _alter(self, file: str, effects: Effects, old: Reading | None) -> None:
        """Notes the columns that DDL renames, drops or retypes, even with no known schema."""
        proposal, tables = self._proposal, self._tables
        past = _texts(old)
        for touched in (x for x in effects.touched if len(x.writes) == 1):
            dataset, statement = tables.number(*touched.writes), touched.statement
            if statement.routine or tuple(words(statement.text)) in past:
                continue
            for change in (x for x in statement.changes if isinstance(x, model.Alter)):
                if dataset not in proposal.stated:
                    proposal.note_unrecorded(file, dataset)
                proposal.stated[dataset] = file
                altered = proposal.altered.setdefault(dataset, {})
                for was, new in (*change.renamed, *((name, None) for name in change.dropped)):
                    firsts = (k for k, x in altered.items() if x and x.lower() == was.lower())
                    altered[next(firsts, was.lower())] = new
                if change.columns is None:
                    typed = ((x.name.lower(), x.type) for x in change.modified if x.type)
                    proposal.typed.setdefault(dataset, {}).update(typed)

    def _earlier(self, old: Reading | None) -> list[Definition]:
        if old is None:
            return []
        lineage = self._tables.lineage
        found = definitions.recorded(lineage, lineage.links_of_processes(old.sql.processes))
        if not old.sql.options.part:
            return [x for x in found if x.origin is Origin.SQL]
        # Other files are parts of the same process.
        written, named = {y for x in old.steps for y in x.targets}, old.by_dataset.keys()
        own = (x for x in found if (x.target in written if x.target else named >= x.feeds.keys()))
        return [x for x in own if x.origin is Origin.SQL]

    def _replaced(self, new: Definition) -> list[Definition]:
        assert new.target is not None
        writers = self._proposal.writers(new.target)
        if same := [x for x in writers if words(x.sql) == words(new.sql)]:
            return same
        if new.is_whole:
            reported = [x for x in writers if x.origin is not Origin.SQL]
            return [x for x in writers if x.is_whole] or reported or writers[: len(writers) == 1]
        # In a repository, it is known which files are new.
        is_loose = not (new.script and new.script.options.repository)
        if is_loose and len(writers) == 1 and writers[0].feeds.keys() & new.feeds.keys():
            message = "It is taken to replace the only statement that is known to fill its table."
            self._proposal.note(new.file or "", [facts.Gap("assumption", message)])
            return writers
        return []

    def _leave(self, file: str, old: Reading, earlier: list[Definition], kept: set[int]) -> None:
        effects, number = old.effects, self._tables.number
        made = set(map(number, effects.created))
        self._left |= {dataset: (file, [], True) for dataset in made}
        for x in earlier:
            if x.target in made:
                self._left[x.target][1].append(x)
            elif x.target and x.target not in kept:
                self._left.setdefault(x.target, (file, [x], False))
        if made:
            self._reruns(old.sql)
        self._routines |= {x.statement.routine: file for x in old.steps if x.statement.routine}

    def finish(self) -> None:
        """A table that only the old versions made counts as dropped."""
        proposal = self._proposal
        for dataset, (file, earlier, was_made) in self._left.items():
            if dataset < 0 or dataset in proposal.last_made or dataset in proposal.gone:
                continue
            others = (x for x in proposal.writers(dataset) if x.statement not in proposal.ended)
            if was_made and not any(x.is_whole for x in others):
                proposal.stated[dataset], proposal.gone[dataset] = file, None
            elif earlier and not self._by_target[dataset]:
                proposal.stated.setdefault(dataset, file)
                self._define(Definition(dataset, {}, Origin.SQL, file=file), earlier)
        self._note_callers()

    def _note_callers(self) -> None:
        """Calls are not lineage, so only the text shows who may need a routine that is gone."""
        proposal, files = self._proposal, self._proposal.files
        steps = (step for x in proposal.scripts.values() for step in x.reading.steps)
        kept = {_label(x.statement.routine) for x in steps if x.statement.routine}
        gone = {_label(x): file for x, file in self._routines.items() if _label(x) not in kept}
        files.search(gone)
        proposed: dict[str, list[str | None]] = defaultdict(list)
        for sql in proposal.scripts if gone else ():
            for word in words_of(sql.text).intersection(gone):
                proposed[word] += [sql.file] * _calls(sql, word)
        for name, file in gone.items():
            versions = (x for x in files.naming([name]) if x.script not in proposal.replaced)
            calling = (x for x in versions if _calls(files.sql(x), name))
            callers = [x.file if files.is_open(x) else "another file" for x in calling]
            for caller in (*callers, *proposed[name]):
                message = f"It removes {name}, which {caller} names."
                proposal.note(file, [facts.Gap("removed_routine", message)])


def _label(routine: str) -> str:
    return routine.rpartition(".")[2].lower()


def _calls(sql: Sql, routine: str) -> bool:
    """Whether it has the name elsewhere than in a definition or a DROP."""
    rest = re.sub(
        rf"\b(?:create|replace|alter|drop|on)\s+{ROUTINE.format(re.escape(routine))}",
        "",
        sql.text,
        flags=re.IGNORECASE,
    )
    return routine in words_of(rest)


def _edited(reading: Reading, old: Reading | None) -> Iterator[Step]:
    past = _texts(old)
    return (x for x in reading.steps if tuple(words(x.statement.text)) not in past)


def _dropped_routines(reading: Reading, old: Reading | None) -> Iterator[str]:
    for step in _edited(reading, old):
        if found := REMOVES_ROUTINE.match(step.statement.text):
            is_renamed = re.search(r"\b(?:rename\s+to|set\s+schema)\b", found.string, re.I)
            if found[1].lower() == "drop" or is_renamed:
                yield found[2]


def _changes_in_routines(reading: Reading, old: Reading | None) -> Iterator[facts.Gap]:
    """It is not known whether, or when, a routine runs."""
    made = {y for x in reading.steps for y in x.made}
    for step in _edited(reading, old):
        takes_away = any(
            (x.dropped or x.renamed)
            if isinstance(x, model.Alter)
            else isinstance(x, model.Drop | model.Rename)
            for x in step.statement.changes
        )
        if step.statement.routine and takes_away and any(x > 0 for x in step.changed - made):
            message = (
                f"What {step.statement.routine} drops or renames when it runs was not checked."
            )
            yield facts.Gap("unsupported", message, step.line)


def _texts(reading: Reading | None) -> set[tuple[str, ...]]:
    return {tuple(words(x.text)) for x in reading.lineage.statements} if reading else set()


def _has_unread(reading: Reading, old: Reading | None) -> bool:
    past = _texts(old)
    edited = (x for x in reading.effects.touched if tuple(words(x.statement.text)) not in past)
    unread = (x for x in edited if not x.writes and not x.statement.result_columns)
    return any(gap.kind not in OF_COLUMNS for x in unread for gap in x.gaps)


def _new_gaps(reading: Reading, old: Reading | None, *, is_recorded: bool) -> Iterator[facts.Gap]:
    """Those of the statements that are edited, and those that the last version did not have."""
    effects, found = reading.effects, reading.sql.options.found
    if not (effects.touched or old or found):
        yield EMPTY
    does_more = effects.containers or any(x.writes or x.statement.routine for x in effects.touched)
    if any(x.reads for x in effects.touched) and not (is_recorded or found or does_more):
        yield ONLY_READS
    past, said = _texts(old), {x.message for x in old.effects.gaps} if old else set()
    for touched in effects.touched:
        is_edited = tuple(words(touched.statement.text)) not in past
        gaps = (x for x in touched.gaps if x.kind not in OF_COLUMNS)
        yield from (x for x in gaps if x.message not in said or (is_edited and not is_of_a_name(x)))
    is_same = old and old.sql.text == reading.sql.text
    lost = {path for path, _ in _lost_files(reading, old)}
    for gap in _changed_findings(reading, old if is_same else None):
        if missing_path(gap) not in lost:
            yield gap
    yield from _lost_results(reading, old)
    yield from _unknown_containers(reading)
    yield from _changes_in_routines(reading, old)


def _changed_findings(reading: Reading, old: Reading | None) -> list[facts.Gap]:
    """The gaps that come from a file's surroundings, so that it can gain one with no edit."""
    found, before = reading.sql.options.found, old and old.sql.options.found
    said = {x.message for x in before.gaps} if before else set()
    return [x for x in found.gaps if x.message not in said] if found else []


def _lost_files(reading: Reading, old: Reading | None) -> Iterator[tuple[str, int | None]]:
    """The paths that its last version ran too, and that now lead to no file."""
    for gap in _changed_findings(reading, old):
        if old and (path := missing_path(gap)) and path in readable(old.sql.text):
            yield path, gap.line


def _lost_results(reading: Reading, old: Reading | None) -> Iterator[facts.Gap]:
    def names(found: Reading) -> Iterable[str]:
        queries = (x for x in found.lineage.statements if not x.routine)
        return (column.name.lower() for x in queries for column in x.result_columns)

    if old and (lost := sorted(set(names(old)).difference(names(reading)))):
        message = f"Its result loses {', '.join(lost)}, and it is not known what takes that result."
        yield facts.Gap("not_recorded", message)


def _unknown_containers(reading: Reading) -> Iterator[facts.Gap]:
    for step in reading.steps:
        for change in step.statement.changes:
            if isinstance(change, model.DropContainer) and not reading.contents(change):
                name = ".".join(change.parts)
                message = f"No table that you may see is known to be in {name}, which it drops."
                yield facts.Gap("not_recorded", message, step.line)


def add_edits(proposal: Proposal, edits: Sequence[Edit]) -> None:
    reader = _Reader(proposal, edits)
    for edit in edits:
        reader.add(edit)
    reader.finish()
