"""Reads SQL with the SQL reader's checks, against the columns that a change would leave."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

import msgspec
from msgspec.structs import replace

from catalog import facts
from catalog.facts import DatasetName, Flow, Gap
from catalog.ingest.scripts.reader import analysed
from catalog.ingest.scripts.schemas import SchemaHistory
from catalog.ingest.scripts.script_catalog import ScriptCatalog
from catalog.ingest.scripts.script_names import ScriptNames
from catalog.models.base import now
from catalog.names.resolver import Resolver
from catalog.questions.preflight.definitions import Sql
from catalog.questions.preflight.tables import Columns, Tables
from catalog.readers.dbt.working_tables import with_permanent_working_tables
from catalog.readers.repo.model import FoundScript
from catalog.readers.scripts.as_found import HARMLESS_GAPS
from catalog.readers.scripts.as_written import AsWritten
from catalog.readers.scripts.effects import Container, Effects, UnresolvedError
from catalog.readers.scripts.placeholders import known_ending
from catalog.readers.scripts.table_names import Place, ending_alike
from catalog.readers.sql import model
from catalog.readers.sql.model import Checked, Fault, Outline, ScriptLineage, TableRef
from catalog.readers.unknowns import unknown

#: Columns in place of the recorded ones, by dataset. None where they are not known.
Schemas = Mapping[int, Columns | None]
SHOWN_VARIABLE = re.compile(r"\$\{([\w.]+)\}")
POLICY = re.compile(r"\s*create\s+(?:\w+\s+){0,4}policy\b", re.IGNORECASE)


def line_of_word(word: str, text: str) -> int | None:
    found = re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text, re.IGNORECASE)
    return text.count("\n", 0, found.start()) + 1 if found else None


class _Catalog(ScriptCatalog):
    def __init__(self, reader: "Reader", sql: Sql, schemas: Schemas) -> None:
        names = ScriptNames(reader.resolver, sql.options, sql.pins)
        super().__init__(names, reader.history, now())
        self._tables, self._instead = reader.tables, schemas
        #: The columns that the script was given.
        self.given: dict[int, Columns | None] = {}
        own = (sql.definition.target, *sql.definition.feeds) if sql.definition else ()
        self._own = {name: x for x in own if x for name in self._tables.names(x)}

    def dataset(self, ref: TableRef) -> DatasetName:
        """A definition's SQL means the datasets that it is known to touch, as a run's does."""
        if self._own and not (ref.uri or ref.link) and (ending := known_ending(ref.parts)):
            alike = {self._own[x]: x for x in ending_alike(TableRef(ending), self._own)}
            if len(alike) == 1:
                return next(iter(alike.values()))
        return super().dataset(ref)

    def _columns(self, name: DatasetName) -> bytes | None:
        if (number := self._tables.number(name)) not in self._instead:
            self.given[number] = self._tables.recorded_columns(number)
            return super()._columns(name) if number > 0 else None
        columns = self.given[number] = self._instead[number]
        return msgspec.json.encode(columns) if columns else None

    def place(self, container: Container) -> Place:
        """With no dialect, a database is a schema, unless only a catalog has that name."""
        found = super().place(container)
        is_open = container.kind is model.ContainerKind.DATABASE and not self._options.dialect
        if is_open and not self._listed_in(found).exists():
            return super().place(type(container)(model.ContainerKind.CATALOG, container.parts))
        return found

    def stands(self, name: DatasetName, columns: Iterable[str]) -> bool:
        if (number := self._tables.number(name)) in self._instead:
            return self._instead[number] is not None
        return super().stands(name, columns)


@dataclass(eq=False)
class Step:
    """One statement, with datasets by their numbers and lines as its file has them."""

    index: int
    statement: model.Statement
    line: int
    reads: set[int] = field(default_factory=set)
    #: The datasets whose rows it writes, or that it creates.
    targets: list[int] = field(default_factory=list)
    #: The datasets that it creates, each with its columns.
    made: dict[int, Columns | None] = field(default_factory=dict)
    #: The datasets that it alters, renames or drops.
    changed: set[int] = field(default_factory=set)
    is_view: bool = False
    #: By dataset and column in lower case: the first line, and whether it is written.
    named: dict[tuple[int, str], tuple[int, bool]] = field(default_factory=dict)
    #: By source, and then by target. That is None for the result of a query.
    flows: dict[int, dict[int | None, list[Flow]]] = field(default_factory=dict)
    outlines: list[tuple[int | None, Outline]] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    is_positional: bool = False

    @property
    def lasts(self) -> bool:
        """A view, a routine or a policy is used long after the script has run."""
        return self.is_view or bool(self.statement.routine or POLICY.match(self.statement.text))

    @property
    def touches(self) -> set[int]:
        return {*self.reads, *self.targets, *self.changed, *(x for x, _ in self.named)}

    @property
    def shaped(self) -> list[int]:
        """The datasets that get their columns from its query."""
        return [x for x, _ in self.outlines if x in self.made and self.reads]


class Reading:
    def __init__(self, sql: Sql, lineage: ScriptLineage, known: _Catalog, tables: Tables) -> None:
        self.sql, self.lineage, self.given = sql, lineage, known.given
        self._known, self._tables = known, tables
        found = sql.options.found or FoundScript("", "")
        self._as_written = AsWritten(replace(found, sql=sql.text))
        self._line = self._as_written.line
        self._filled, self._appends = self._filled_by_select()
        # A table that is built under a working name counts under its last one.
        self._last_names: dict[TableRef, TableRef] = {}
        steps = [self._step(*x) for x in reversed(list(enumerate(lineage.checked)))]
        self.steps = steps[::-1]
        self.by_dataset: dict[int, list[Step]] = defaultdict(list)
        for step in self.steps:
            for dataset in step.touches:
                self.by_dataset[dataset].append(step)
        self.made = {
            x: step for step in self.steps if not step.statement.routine for x in step.made
        }

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.lineage.statements, self._known)

    def number(self, ref: TableRef) -> int | None:
        with suppress(UnresolvedError):
            if not (ref.system or ref.temporary):
                name = self._known.dataset(ref)
                return self._tables.number(self._known.backing(name) or name)
        return None

    def contents(self, container: Container) -> list[DatasetName]:
        with suppress(UnresolvedError):
            return self._known.contents(container)
        return []

    def line_of(self, word: str, step: Step) -> int:
        statement = step.statement
        inside = None if statement.is_inner else line_of_word(word, statement.text)
        return self._line(statement.line + (inside or 1) - 1)

    def _filled_by_select(self) -> tuple[int | None, bool]:
        """The table that a bare SELECT fills, and whether it only adds rows to it."""
        found, definition = self.sql.options.found, self.sql.definition
        if found and (makes := found.makes) and makes.queries:
            changes = (y for x in self.lineage.statements for y in x.changes)
            made = (x.table for x in changes if isinstance(x, model.Create))
            own = [x for x in made if x.parts[-len(makes.parts) :] == makes.parts]
            return self.number(own[-1]) if own else None, makes.appends
        if definition and not any(x.statement.writes for x in self.lineage.checked):
            return definition.target, not definition.is_whole
        return None, False

    def _target(self, ref: TableRef) -> int | None:
        number = self.number(self._last_names.get(ref, ref))
        # The walk must count a hidden consumer, and not take it for one of the caller's own.
        is_own = self.sql.is_proposed or number is None
        return number if is_own else self._tables.hidden.get(number or 0, number)

    def _step(self, index: int, checked: Checked) -> Step:
        statement = checked.statement
        step = Step(index, statement, self._line(statement.line))
        step.is_positional = checked.is_positional
        step.reads.update(filter(None, map(self.number, (*statement.reads, *checked.keyed))))
        step.faults += (
            x._replace(message=self._as_written.message(x.message), line=self._line(x.line))
            for x in checked.faults
        )
        step.gaps += (
            Gap(x.kind.value, self._as_written.message(x.message), self._line(x.line))
            for x in statement.gaps
        )
        for x in checked.named:
            if dataset := self.number(x.table):
                place = self._line(x.line), x.is_written
                step.named.setdefault((dataset, x.column.lower()), place)
        for change in statement.changes:
            self._add_change(step, change)
        for write in statement.writes:
            if target := self._target(write.target):
                self._add_flows(step, target, write.flows)
        is_query = statement.kind is model.StatementKind.SELECT and not statement.writes
        filled = self._filled if is_query and not statement.routine else None
        self._add_flows(step, filled, statement.result)
        if filled and not self._appends:
            is_whole = all(gap.kind in HARMLESS_GAPS for gap in statement.gaps)
            step.made[filled] = _columns(statement.result_columns if is_whole else None)
        for outline in checked.outlines:
            target = self._target(outline.target) if outline.target else filled
            if target or not outline.target:
                step.outlines.append((target, outline))
        step.targets = list(dict.fromkeys([*step.targets, *step.made]))
        return step

    def _add_change(self, step: Step, change: model.Change) -> None:
        if isinstance(change, model.Create):
            if made := self._target(change.table):
                step.made[made] = _columns(change.columns)
                step.is_view |= change.kind is model.ObjectKind.VIEW
        elif isinstance(change, model.Truncate):
            step.targets += filter(None, [self._target(change.table)])
        elif not isinstance(change, model.CreateContainer | model.DropContainer):
            step.changed.update(filter(None, [self.number(change.table)]))
        if isinstance(change, model.Rename):
            self._last_names[change.table] = self._last_names.get(change.to, change.to)

    def _add_flows(self, step: Step, target: int | None, flows: Iterable[model.Flow]) -> None:
        step.targets += filter(None, [target])
        for x in flows:
            if source := self.number(x.source):
                shown = self._as_written.flow(x)
                said = shown.expression, shown.line
                flow = Flow(x.source_column, x.target_column, x.type, *said)
                step.flows.setdefault(source, {}).setdefault(target, []).append(flow)

    def own_steps(self, steps: Iterable[Step]) -> Iterator[Step]:
        """Of a definition's SQL, without the statements that write other outputs."""
        own = self.sql.definition
        return (x for x in steps if not (own and x.targets) or own.target in x.targets)


def _columns(columns: Iterable[model.Column] | None) -> Columns | None:
    return tuple(facts.Column(x.name, x.type, role=x.role) for x in columns or ()) or None


class Reader:
    """Caches what it reads of the catalog, so make one for each question."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.resolver, self.history = Resolver(tables.lineage.access), SchemaHistory()
        self._as_recorded: dict[Sql, Reading] = {}

    def read(self, sql: Sql, schemas: Schemas) -> Reading:
        known, text = _Catalog(self, sql, schemas), sql.text
        if sql.definition and not sql.options.process:
            # A run's SQL, or a model's, as it is shown.
            text = with_permanent_working_tables(SHOWN_VARIABLE.sub(lambda x: unknown(x[1]), text))
        # A change that drops a table is meant to run, though an import takes it for a clean-up.
        options = replace(sql.options, may_not_run=False)
        read = partial(analysed, text, options, definitions=sql.pins.definitions, checks=True)
        return Reading(sql, known.read(read), known, self.tables)

    def as_recorded(self, sql: Sql) -> Reading:
        if sql not in self._as_recorded:
            self._as_recorded[sql] = self.read(sql, {})
        return self._as_recorded[sql]
