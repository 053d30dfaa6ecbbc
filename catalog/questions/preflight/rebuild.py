"""Reads again all the SQL whose tables get other columns, to find what a database would refuse."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from catalog.facts import FlowType, Gap
from catalog.questions.preflight.consumers import Consumers
from catalog.questions.preflight.definitions import Sql
from catalog.questions.preflight.files import words_of
from catalog.questions.preflight.mentions import TAKES_ALL
from catalog.questions.preflight.proposal import words
from catalog.questions.preflight.reading import Reading, Step
from catalog.questions.preflight.tables import Columns, lowered
from catalog.readers.sql.model import Fault

# Scripts that widen each other's tables with `*` would otherwise be read for ever.
MAX_ROUNDS = 100
UNSETTLED = Gap("limit", f"Columns were followed through only {MAX_ROUNDS} tables in a row.")
#: The gaps that more schemas can close. A script's last reading has the ones that stand.
OF_COLUMNS = {"assumption", "unknown_column", "ambiguous_column"}
BY_POSITION = {"insert", "merge"}


def is_of_a_name(gap: Gap) -> bool:
    """A variable in a table's name means the same before and after the change."""
    return gap.kind == "variable" and "placeholder" in gap.message


class Failure(NamedTuple):
    sql: Sql
    step: Step
    fault: Fault
    #: The dataset whose new columns it cannot take. None for a mistake in the proposed SQL.
    cause: int | None


class Rebuild:
    def __init__(self, consumers: Consumers) -> None:
        self._consumers, self._proposal = consumers, consumers.proposal
        self._tables = self._proposal.tables
        #: The columns that the change leaves, also where a `*` passes them on.
        self.columns = dict(self._tables.proposed)
        self._readings = {sql: x.reading for sql, x in self._proposal.scripts.items()}
        self._causes: dict[Sql, set[int]] = defaultdict(set)
        pending = {x for x in self.columns if x > 0 and self.difference(x) is not None}
        for _ in range(MAX_ROUNDS):
            pending = self._round(pending)
        if pending:
            self._proposal.note(None, [UNSETTLED])

    def difference(self, dataset: int) -> set[str] | None:
        """The names that it gains or loses. None if it has the same, in the same order."""
        was, now = self._tables.recorded_columns(dataset), self.columns.get(dataset)
        if not now or lowered(was) == lowered(now):
            return None
        return set(lowered(was)) ^ set(lowered(now))

    def _round(self, datasets: set[int]) -> set[int]:
        self._consumers.prepare(datasets)
        reached: dict[Sql, None] = {}
        for dataset in sorted(datasets):
            for sql in self._noticing(dataset):
                self._causes[sql].add(dataset)
                reached[sql] = None
        return {dataset for sql in reached for dataset in self._read_again(sql)}

    def _noticing(self, dataset: int) -> Iterator[Sql]:
        consumers, names = self._consumers, words_of(" ".join(self.difference(dataset) or ()))
        files = consumers.files(dataset)
        of_files = {process for sql in files for process in sql.processes}
        definitions = (*consumers.readers(dataset), *consumers.writers(dataset))
        others = (self._proposal.sql_of(x) for x in definitions if x.process not in of_files)
        for sql in dict.fromkeys(filter(None, (*files, *others))):
            if TAKES_ALL.search(sql.text) or not words_of(sql.text).isdisjoint(names | BY_POSITION):
                yield sql

    def _first(self, sql: Sql) -> Reading:
        proposed = self._proposal.scripts.get(sql)
        return proposed.reading if proposed else self._proposal.reader.as_recorded(sql)

    def _read_again(self, sql: Sql) -> Iterator[int]:
        """Gives the datasets whose columns that changes."""
        proposal, first = self._proposal, self._first(sql)
        # Where DDL changes a table, a proposed script sees it as it is in the script's turn.
        in_turn = {
            x: columns
            for x, columns in first.given.items()
            if sql in proposal.scripts and (x in proposal.last_changed or x in first.made)
        }
        schemas = ChainMap(in_turn, self.columns)
        last = self._readings.get(sql, first)
        if all(lowered(schemas.get(x, had)) == lowered(had) for x, had in last.given.items()):
            return
        reading = self._readings[sql] = proposal.reader.read(sql, schemas)
        for step in reading.own_steps(reading.steps):
            for target in step.shaped:
                is_last = reading.made.get(target) is step and target in first.made
                is_own = proposal.last_made.get(target, (sql,))[0] is sql
                if is_last and is_own and self._cause(sql, step):
                    was, now = first.made[target].made[target], step.made[target]
                    columns = _edited(self._tables.columns(target), was, now)
                    held = self.columns.get(target, self._tables.recorded_columns(target))
                    if columns and lowered(columns) != lowered(held):
                        self.columns[target] = columns
                        yield target

    def _cause(self, sql: Sql, step: Step) -> int | None:
        causes = sorted(self._causes[sql] & step.touches, key=lambda x: x in step.made)
        return next((x for x in causes if self._consumers.counts(sql, step, x)), None)

    def failures(self) -> Iterator[Failure]:
        for sql, reading in self._readings.items():
            proposed = self._proposal.scripts.get(sql)
            earlier = proposed.earlier if proposed else self._first(sql)
            old_steps = earlier.steps if earlier else []
            known = {fault.message for step in old_steps for fault in step.faults}
            by_text = {step.statement.text: step for step in old_steps}
            for step in reading.own_steps(reading.steps):
                cause, old = self._cause(sql, step), by_text.get(step.statement.text)
                faults = [x for x in step.faults if x.message not in known]
                if old and cause and not faults:
                    faults += self._shifts(old, step)
                if cause or proposed:
                    yield from (Failure(sql, step, x, cause if old else None) for x in faults)

    def _shifts(self, old: Step, new: Step) -> Iterator[Fault]:
        """A database accepts values that move to a column of the same type, or out of one."""
        if not (new.is_positional or "*" in new.statement.text):
            return
        was, now = self._copies(old), self._copies(new)
        for (target, column), sources in was.items():
            moved = now.get((target, column), {})
            is_kept = column in lowered(self.columns.get(target, self._tables.columns(target)))
            is_filled = target not in new.made
            # A table that a query makes takes its names along, unless a union pairs them.
            is_paired = is_filled or not moved.keys() <= sources.keys()
            is_same = {self._new_name(*x) for x in sources} == {x for _, x in moved}
            if is_kept and is_paired and not is_same and (moved or is_filled):
                had, has = (", ".join(sorted(set(x.values()))) for x in (sources, moved))
                gets = f"{has} in place of {had}" if moved else f"no value in place of {had}"
                yield Fault(f"Columns are matched by position, so {column} gets {gets}.", new.line)
                return

    def _new_name(self, dataset: int, column: str) -> str:
        """A new column in the very place of a lost one is taken to be that one, renamed."""
        if renamed := self._proposal.renamed.get((dataset, column)):
            return renamed
        was, now = (
            lowered(self._tables.recorded_columns(dataset)),
            lowered(self.columns.get(dataset)),
        )
        in_place = dict(zip(was, now, strict=False)).get(column, column)
        return column if column in now or in_place in was else in_place

    @staticmethod
    def _copies(step: Step) -> dict[tuple[int, str], dict[tuple[int, str], str]]:
        """By target and column, the columns that give it their values."""
        found: dict[tuple[int, str], dict[tuple[int, str], str]] = defaultdict(dict)
        for source, by_target in step.flows.items():
            for target, flows in by_target.items():
                for x in flows:
                    if target and x.target_column and x.type is not FlowType.CONDITIONAL:
                        copied = found[target, x.target_column.lower()]
                        copied[source, x.source_column.lower()] = x.source_column
        return found

    def note_gaps(self) -> None:
        """What could not be checked in the statements that the proposal adds or edits."""
        for sql, proposed in self._proposal.scripts.items():
            old = proposed.earlier.steps if proposed.earlier else []
            texts = {tuple(words(x.statement.text)) for x in old}
            said = {gap.message for x in old for gap in x.gaps}
            named, touched = {y for x in old for y in x.named}, {y for x in old for y in x.touches}
            reading = self._readings[sql]
            for step in reading.steps:
                missing = tuple(f"{x.column} is " for x in step.faults if x.column)
                doubts = (x for x in step.gaps if x.kind in OF_COLUMNS and x.message not in said)
                self._proposal.note(
                    sql.file, (x for x in doubts if not x.message.startswith(missing))
                )
                if tuple(words(step.statement.text)) not in texts:
                    new = [x for x in step.named if x not in named and x[0] not in reading.made]
                    self._proposal.note(sql.file, self._unknown(step, new, step.reads - touched))

    def _unknown(
        self, step: Step, named: Iterable[tuple[int, str]], read: set[int]
    ) -> Iterator[Gap]:
        tables, stated = self._tables, self._proposal.stated
        made = self._proposal.last_made
        for dataset in sorted(x for x in read if x < 0 and x not in stated and x not in made):
            message = f"{tables.name(dataset)} is not known, so what is read of it was not checked."
            yield Gap("not_recorded", message, step.line)
        unseen = defaultdict(list)
        for dataset, column in named:
            is_known = self.columns.get(dataset, tables.recorded_columns(dataset))
            if is_known or (dataset < 0 and dataset not in self._proposal.last_made):
                continue
            if column not in lowered(tables.seen_columns(dataset)):
                unseen[dataset].append(column)
        for dataset, columns in unseen.items():
            message = f"The columns of {tables.name(dataset)} are not known, so it may lack"
            yield Gap("unknown_columns", f"{message} {', '.join(columns)}.", step.line)


def _edited(columns: Columns | None, was: Columns | None, now: Columns | None) -> Columns | None:
    """A table's columns once its query gives `now`. Other statements may have added to them."""
    if not (columns and was and now):
        return None
    if lowered(columns) == lowered(was):
        return now
    lost, had = set(lowered(was)) - set(lowered(now)), {*lowered(was), *lowered(columns)}
    kept = (x for x in columns if x.name.lower() not in lost)
    return (*kept, *(x for x in now if x.name.lower() not in had))
