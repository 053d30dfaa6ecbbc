"""A proposed change, whatever it was read from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from catalog.facts import Flow, Gap, Origin
from catalog.graph import gaps, shapes
from catalog.graph.shapes import Direction
from catalog.questions.preflight import definitions
from catalog.questions.preflight.definitions import Definition, Sql
from catalog.questions.preflight.files import Files
from catalog.questions.preflight.reading import Reader, Reading
from catalog.questions.preflight.shapes import Difference
from catalog.questions.preflight.tables import Tables
from catalog.readers.names import is_bi

Feeds = dict[int, tuple[Flow, ...]]
#: A dataset's number, and a column's name in lower case.
Source = tuple[int, str]


class Change(NamedTuple):
    dataset: int
    #: None for the whole dataset or, if it is recomputed, its rows.
    column: str | None
    kind: Difference
    #: Completes a sentence that starts with its name: "is dropped".
    description: str
    file: str | None = None

    @property
    def is_lost(self) -> bool:
        return self.kind in (Difference.DROPPED, Difference.RENAMED)


class Proposed(NamedTuple):
    """A proposed script, as it was read in its turn."""

    reading: Reading
    #: Its last version, as that was read in its turn. What was wrong there is not news.
    earlier: Reading | None
    turn: int


def words(sql: str | None) -> list[str]:
    return (sql or "").split()


@dataclass
class Proposal:
    tables: Tables
    #: The datasets whose columns or content it gives, each with the last file to do so.
    stated: dict[int, str] = field(default_factory=dict)
    #: Datasets that lose their name, each with the one that takes its content, if any.
    gone: dict[int, int | None] = field(default_factory=dict)
    #: By dataset and old name: the new name that DDL gives a column, or None if it drops it.
    altered: dict[int, dict[str, str | None]] = field(default_factory=dict)
    #: By dataset and column: the types that DDL gives, where the schema is not known.
    typed: dict[int, dict[str, str]] = field(default_factory=dict)
    #: New definitions, each with the recorded ones that it replaces.
    definitions: dict[Definition, list[Definition]] = field(default_factory=dict)
    #: The recorded statements that would no longer hold.
    ended: set[int | None] = field(default_factory=set)
    scripts: dict[Sql, Proposed] = field(default_factory=dict)
    #: By process, the recorded versions of the files that it edits.
    last_versions: dict[int | None, Reading] = field(default_factory=dict)
    #: The recorded scripts that it replaces or removes, or that were checked elsewhere.
    replaced: set[int] = field(default_factory=set)
    #: The SQL of each dbt model as its file now has it, by the model's dataset.
    models: dict[int, Sql] = field(default_factory=dict)
    #: By a dbt model's dataset: its file, and its keys and hooks, which need its own columns.
    model_settings: dict[int, tuple[str, str]] = field(default_factory=dict)
    #: By dataset, the last script and statement that create it, and that alter or drop it.
    last_made: dict[int, tuple[Sql, int]] = field(default_factory=dict)
    last_changed: dict[int, tuple[Sql, int]] = field(default_factory=dict)
    #: The recorded migrations from this name on run after what it changes. None if none do.
    reruns_from: list[str] | None = None
    #: The new names of columns, also where a `*` passes them on.
    renamed: dict[Source, str] = field(default_factory=dict)
    #: What another preflight has checked, in a newer version than the one that is recorded here.
    checked_datasets: set[int] = field(default_factory=set)
    checked_processes: set[int] = field(default_factory=set)
    #: The scripts that run a file that it removes, each with the path and the line.
    lost_files: list[tuple[Sql, str, int | None]] = field(default_factory=list)
    gaps: list[shapes.Gap] = field(default_factory=list)
    _writers: dict[int, list[Definition]] = field(default_factory=dict)
    _sql: dict[int | None, Sql | None] = field(default_factory=dict)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.tables)

    @cached_property
    def files(self) -> Files:
        return Files(self.tables)

    def all_writers(self, dataset: int) -> list[Definition]:
        if dataset not in self._writers:
            lineage = self.tables.lineage
            links = lineage.links([dataset], Direction.UPSTREAM) if dataset > 0 else []
            self._writers[dataset] = definitions.recorded(lineage, links)
        return self._writers[dataset]

    def writers(self, dataset: int) -> list[Definition]:
        """Those that a new definition can replace."""
        return [x for x in self.all_writers(dataset) if x.origin is not Origin.MANUAL]

    def rule_out_sql(self, found: Iterable[Definition]) -> None:
        """Spares `recorded_sql` its queries for each of the definitions that have none."""
        new = [x for x in found if x.statement and x.statement not in self._sql]
        self._sql.update((x.statement, None) for x in definitions.without_sql(new))

    def recorded_sql(self, definition: Definition) -> Sql | None:
        if definition.statement not in self._sql:
            sql = definitions.script_of(self.tables.lineage, definition)
            if sql and not sql.options.dialect and definition.origin is not Origin.SQL:
                own = filter(None, (definition.target, *definition.feeds))
                sql.options = replace(sql.options, dialect=self.tables.dialect(own))
            self._sql[definition.statement] = sql
        return self._sql[definition.statement]

    def sql_of(self, definition: Definition) -> Sql | None:
        if definition.statement is None:
            return definition.script
        model = self.models.get(definition.target or 0)
        if model and model.definition and model.definition.statement == definition.statement:
            return model
        if definition.target and is_bi(self.tables.best_name(definition.target).namespace):
            # Its statement keeps only its formulas. Its SQL is found among the files.
            return None
        return self.recorded_sql(definition)

    def define(self, definition: Definition, earlier: list[Definition]) -> None:
        self.definitions[definition] = earlier
        self.ended.update(x.statement for x in earlier)

    def note(self, file: str | None, found: Iterable[Gap]) -> None:
        prefix = f"{file}: " if file else ""
        self.gaps += (gaps.gap(x.kind, prefix + x.message, x.line) for x in found)

    def note_unrecorded(self, file: str, dataset: int, *, is_made: bool = False) -> None:
        """To one who sees everything, a table that the change makes is plainly new."""
        if dataset < 0 and not (is_made and self.tables.lineage.access.is_admin):
            name = self.tables.unrecorded[dataset].name
            message = f"{name} is new, or is not one that you may see, so it was not compared."
            self.note(file, [Gap("not_recorded", message)])


def merged_feeds(found: Iterable[Definition]) -> Feeds:
    feeds: Feeds = {}
    for definition in found:
        for source, flows in definition.feeds.items():
            feeds[source] = feeds.get(source, ()) + flows
    return feeds
