"""What a script knows as it goes: its defaults, its tables and its variables."""

import re
from collections.abc import Hashable
from dataclasses import replace

from catalog.readers.names import CONNECTION_MARK, is_bi_link
from catalog.readers.run_dates import path_of_any_day
from catalog.readers.sql.definitions import Defaults, Surroundings, ends_alike, lowered
from catalog.readers.sql.dialects import Grammar
from catalog.readers.sql.frames import Frame
from catalog.readers.sql.full_names import full_name
from catalog.readers.sql.known_schemas import KnownSchemas
from catalog.readers.sql.library import Library
from catalog.readers.sql.model import (
    DEFAULT_LIMITS,
    Change,
    Column,
    ContainerKind,
    RefKind,
    Schemas,
    TableRef,
)
from catalog.readers.sql.query.values import (
    UNPLACED,
    Entry,
    Field,
    Relation,
    Rows,
    Table,
    Value,
    Wildcard,
)
from catalog.readers.sql.state import Layout, Locals, Outcome, Suspended, Temporary, Variable
from catalog.readers.sql.syntax.cursor import Name, Part, split_name
from catalog.readers.sql.syntax.links import Link, as_meant, link_in, link_to
from catalog.readers.sql.syntax.routines import Header
from catalog.readers.sql.system_tables import is_system
from catalog.readers.sql.terms import Terms

_TEMPORARY_SCHEMAS = {
    "postgres": "pg_temp",
    "redshift": "pg_temp",
    "bigquery": "_session",
    "spark": "global_temp",
    "duckdb": "temp",
    "clickhouse": None,
}
_NOT_SEARCHED = frozenset({"", "$user", "pg_catalog", "pg_temp"})
_DOTTED = re.compile(r"\w+(?:\.\w+){1,2}")
# Delta reads an earlier version of a folder as `folder@v5`.
_VERSION = re.compile(r"(?<=\w)@(?:v\d+|\d{17})$")


class Session:
    def __init__(
        self, grammar: Grammar, catalog: str | None, schema: str | None, schemas: Schemas | None
    ) -> None:
        self.grammar = grammar
        self.catalog = _default(catalog)
        self.schema = self.first_schema = _default(schema)
        self.temporaries: dict[Table, Temporary] = {}
        self.ever_temporary: set[TableRef] = set()
        self.search: tuple[Part, ...] = ()
        # What SET LOCAL replaced until the end of the transaction.
        self.lasting_defaults: Defaults | None = None
        self.surroundings = Surroundings()
        self.locals = Locals()
        self.library, self.limits = Library(), DEFAULT_LIMITS
        # The tables that the script creates further on. Only its routines see them yet.
        self.unmade: set[tuple[str, ...]] = set()
        # For each table that was dropped, the changes of the statement that did it.
        self.drops: dict[Table, list[tuple[Change, Temporary | None]]] = {}
        self.prepared: set[str] = set()
        # The calls that are being followed, and how many statements they have led to.
        self.calls: list[Header] = []
        self.outcomes: dict[Hashable, Outcome] = {}
        self.followed = self.dynamic_depth = 0
        # While a query for another system is read, the connection that it is sent over.
        self.connection: str | None = None
        # The connection of a BI file that all its tables are behind.
        self.bi_connection: str | None = None
        self.frames: dict[str, Frame] = {}
        # In a declarative pipeline, `LIVE.orders` is the pipeline's own `orders`.
        self.is_pipeline = False
        # No other file of the pipeline can read its temporary views.
        self.is_alone = False
        # Streaming tables that were created with no columns, and get those of their flows.
        self.shapeless: set[Table] = set()
        # Whether each table that the script has made, dropped or renamed is there now.
        self.exists: dict[Table, bool] = {}
        # The tables that inherit from each, and the table to which a ClickHouse view or engine
        # passes its new rows.
        self.heirs: dict[Table, list[Table]] = {}
        self.sinks: dict[Table, Table] = {}
        # The rows of the statement before this one, if it was a query.
        self.last_result: Relation | None = None
        # The heirs that are only known from after the script ran, which it cannot have changed.
        self._later_heirs: set[Table] = set()
        self._looked_up: set[Table] = set()
        self._last_columns: dict[Table, tuple[str, ...]] = {}
        # Set if the script is to be checked.
        self.terms: Terms | None = None
        self.missing: dict[Table, None] = {}
        self._tables: dict[tuple[RefKind, tuple[str, ...]], Table] = {}
        self._written_names: dict[Table, str] = {}
        self._schemas = KnownSchemas(schemas)

    @property
    def is_spark_code(self) -> bool:
        """DataFrame code or a pipeline, which use folders as others use tables."""
        return self.is_pipeline or bool(self.frames)

    def behind(self, connection: str, grammar: Grammar, catalog: str, schema: str) -> "Session":
        """A session of its own, for SQL that a BI tool sends over a connection."""
        session = Session(grammar, catalog, schema, None)
        session.bi_connection, session._schemas = connection, self._schemas
        session.limits, session.terms, session.missing = self.limits, self.terms, self.missing
        return session

    def close(self) -> None:
        """A table and its relation refer to each other; apart, they are freed at once."""
        for table in self._tables.values():
            table.relation = None

    @property
    def variables(self) -> dict[str, Variable]:
        return self.locals.variables

    @property
    def defaults(self) -> Defaults:
        return Defaults(self.catalog, self.schema, self.search)

    @defaults.setter
    def defaults(self, given: Defaults) -> None:
        self.catalog, self.schema, self.search = given.catalog, given.schema, given.search

    def suspend(self) -> Suspended:
        """Sets aside what a routine does not see."""
        held = [self.temporaries.pop(x) for x in list(self.temporaries) if x.ref.name[:1] == "@"]
        tables = [(x, x.table.columns, x.table.generated) for x in held]
        own, self.locals = self.locals, Locals()
        return Suspended(own, self.defaults, tables)

    def resume(self, earlier: Suspended) -> None:
        self.suspend()
        self.locals, self.defaults = earlier.locals, earlier.defaults
        for temporary, columns, generated in earlier.tables:
            self.temporaries[temporary.table] = temporary
            temporary.table.columns, temporary.table.generated = columns, generated

    def set_search_path(self, schemas: Name) -> None:
        """Tables are made in the first schema that users make tables in."""
        if path := searched(schemas):
            self.schema, self.search = path[0], path if len(path) > 1 else ()

    def surround(self, given: Surroundings) -> None:
        self.surroundings, self.search = given, given.search

    def run_file(self, path: str) -> None:
        if left := dict(self.surroundings.after).get(path):
            self.defaults = Defaults(left.catalog or self.catalog, left.schema, left.search)

    def reset_schema(self) -> None:
        self.schema, self.search = self.first_schema, ()

    def enter_schema_of(self, name: Name, is_routine: bool) -> None:
        """For the body of the view or routine of this name, where the engine looks beside it."""
        family = self.grammar.family
        if len(name) < 2 or not name[-2].text:
            return
        if family == "tsql" or (family == "duckdb" and not is_routine):
            self.search = (name[-2], self.schema or Part("dbo" if family == "tsql" else "main"))
        elif family in {"oracle", "snowflake", "sqlite"} or (family == "mysql" and is_routine):
            self.catalog, self.schema = name[-3] if len(name) > 2 else self.catalog, name[-2]

    def near(self, routine: Header | None) -> list[str]:
        """Where the short name of a routine or a type is looked for, in order."""
        package = routine.outermost.parts[-1:] if routine and routine.outermost.is_package else ()
        return [part.text.lower() for part in (*package, *self.search, self.schema) if part]

    def qualified(self, name: Name) -> Name:
        return full_name(self.in_parts(name), self.grammar.family, self.catalog, self.schema)

    def in_parts(self, name: Name) -> Name:
        """Hive takes `sales.orders` in one pair of backticks for two parts."""
        if self.grammar.family == "spark" and len(name) == 1 and _DOTTED.fullmatch(name[0].text):
            return tuple(Part(text, quoted=True) for text in name[0].text.split("."))
        return name

    def container_parts(self, kind: ContainerKind, name: Name) -> tuple[str, ...]:
        """A schema's name gets the current catalog."""
        is_short = self._is_schema(kind) and len(name) == 1
        return tuple(x.text for x in ((self.catalog, *name) if is_short else name) if x)

    def _is_schema(self, kind: ContainerKind) -> bool:
        is_database = kind is ContainerKind.DATABASE
        return kind is ContainerKind.SCHEMA or (is_database and self.grammar.database_is_schema)

    def tables_in(self, kind: ContainerKind, container: Name) -> dict[Table, Name]:
        """Those that are known to be there now, each with its name inside the container."""
        depth, parts = 1 if self._is_schema(kind) else 2, self.container_parts(kind, container)
        own = (tuple(map(Part, x.ref.parts, x.ref.quoted)) for x in self.exists)
        found: dict[Table, Name] = {}
        for name in (*own, *self._schemas.tables(kind, parts)):
            above = self.qualified(name)[:-depth]
            if above and ends_alike(above, tuple(map(Part, parts))):
                table = self.table((*container, *name[-depth:]), is_new=True)
                if self.exists.get(table, True) and not table.ref.temporary:
                    found.setdefault(table, name[-depth:])
        return found

    def table_variable(self, name: str) -> Table:
        return self.table((Part(name),))

    def table(self, name: Name, kind: RefKind = RefKind.TABLE, *, is_new: bool = False) -> Table:
        name = self.in_parts(name)
        if self.is_pipeline and len(name) == 2 and name[0].text.lower() == "live":
            name = name[1:]
        if link := link_in(name, self.grammar.family):
            return self.linked_table(link, name)
        if self.connection:
            return self.linked_table(link_to(self.connection, name, self.grammar.family))
        if self.temporaries and (len(name) == 1 or self.is_in_temporary_schema(name)):
            apart = self._tables.get((kind, ("", self.grammar.fold(*name[-1]))))
            if apart and apart in self.temporaries:
                return apart
        if len(name) == 1 and not is_new and (found := self.on_search_path(name[0])):
            return found
        full = self.qualified(name)
        return self._table(name, full, kind, tuple([self.grammar.fold(*part) for part in full]))

    def on_search_path(self, name: Part) -> Table | None:
        """In the first of the schemas that is known to have it, if possible at that time."""
        later = None
        for schema in () if name.text.startswith(("#", "@")) else self.search:
            table = self.table((schema, name))
            full = self.qualified((schema, name))
            if not (self.exists.get(table, True) or self.locals.is_routine):
                continue
            is_made = self.locals.is_routine or lowered(full) not in self.unmade
            if is_made and self.library.has_table(full):
                return table
            if self.columns(table):
                if table in self.exists or not self._schemas.is_later(table.ref):
                    return table
                later = later or table
        return later

    def linked_table(self, link: Link, written: Name = ()) -> Table:
        """The session's defaults do not reach behind a link."""
        remote = tuple(Part(text, quoted=True) for text in link)
        name = tuple(part for part in written or remote if part.text)
        name = name[1:] if link[0].startswith(CONNECTION_MARK) else name
        table = self._table(name, name, RefKind.TABLE, ("@", *link))
        is_hidden = not is_bi_link(link[0]) and is_system(remote[1:], remote[1:], self.grammar)
        table.ref = replace(table.ref, link=link, system=is_hidden)
        return table

    def temporary_table(self, name: Name) -> Table:
        """Where these have a schema of their own, `orders` hides `public.orders` but is not it."""
        name = name[-1:] if self.is_in_temporary_schema(name) else self.in_parts(name)
        if len(name) > 1 or self.grammar.family not in _TEMPORARY_SCHEMAS:
            return self.table(name)
        folded = "", self.grammar.fold(*name[0])
        return self._table(name, self.qualified(name), RefKind.TABLE, folded)

    def is_in_temporary_schema(self, name: Name) -> bool:
        schema = _TEMPORARY_SCHEMAS.get(self.grammar.family)
        return len(name) > 1 and name[-2].text.lower() == schema

    def _table(self, name: Name, full: Name, kind: RefKind, folded: tuple[str, ...]) -> Table:
        key = kind, folded
        table = self._tables.get(key)
        if table is None:
            ref = TableRef(
                parts=tuple([part.text for part in full]),
                kind=kind,
                quoted=tuple([part.quoted for part in full]),
                system=is_system(name, full, self.grammar),
                temporary=name[-1].text.startswith(("#", "@")),
            )
            if self.bi_connection and kind is RefKind.TABLE and ref.parts[-1].lower() != "dual":
                ref = self._behind_connection(ref, name, full, self.bi_connection)
            table = self._tables[key] = Table(ref)
            self._written_names[table] = ".".join([part.text for part in name])
            if (parent := self.library.parent_of(full)) and not self.library.parent_of(parent):
                spelling = tuple(self.grammar.fold(*part) for part in parent)
                table.parent = self._table(parent, parent, kind, spelling)
        return table

    def _behind_connection(
        self, ref: TableRef, name: Name, full: Name, connection: str
    ) -> TableRef:
        """A system view is a source like any other there, but is not in the default schema."""
        if ref.system and len(name) == 1:
            full = name
        parts = tuple(as_meant(part, self.grammar.family) for part in full)
        return replace(ref, link=(CONNECTION_MARK + connection, *parts), system=False)

    def place(self, location: str) -> Table:
        """A stage, if `location` starts with @, and otherwise a path."""
        stage = location[1:].partition("/")[0].strip(". ")
        if stage and location.startswith("@") and self.grammar.has_stages:
            if stage != "~":
                return self.table(split_name(stage), RefKind.STAGE)
            ref = TableRef((stage,), RefKind.STAGE, (False,))
        else:
            location = _VERSION.sub("", location) if self.grammar.family == "spark" else location
            ref = TableRef((path_of_any_day(location),), RefKind.PATH, (True,))
        return self._tables.setdefault((ref.kind, ref.parts), Table(ref))

    def columns(self, table: Table) -> tuple[Column, ...] | None:
        table = table.parent or table
        if not table.is_settled:
            table.is_settled = True
            has_schema = table.ref.kind is RefKind.TABLE or (table.ref.uri and self.is_spark_code)
            if has_schema and (columns := self._look_up(table)):
                self._keep_layout(table, Layout.of(columns))
        return table.columns

    def _look_up(self, table: Table) -> tuple[Column, ...]:
        """Its stored columns. Takes note of the tables that other scripts have tied to it."""
        columns, stored = self._schemas.table(table.ref, self._written_names.get(table, ""))
        if stored is not None and table not in self._looked_up:
            if stored.sink and table not in self.exists:
                self.sinks[table] = self._beside(table, stored.sink)
            for name, is_later in stored.heirs.items():
                if (heir := self._beside(table, name)) not in self.exists:
                    self.heirs.setdefault(table, []).append(heir)
                    self._later_heirs.update([heir] * is_later)
        self._looked_up.add(table)
        return columns

    def _beside(self, table: Table, stored: str) -> Table:
        """A stored name, without the catalog if the script leaves that out too."""
        name = tuple(Part(x.text, x.quoted or not x.text.islower()) for x in split_name(stored))
        return self.table(name[-max(2, len(table.ref.parts)) :], is_new=True)

    def heirs_of(self, table: Table, *, to_change: bool = False) -> list[Table]:
        """Those that inherit from it, at any depth."""
        if not (self.heirs or self.grammar.family in {"postgres", "generic"}):
            return []
        family = [table]
        for each in family:
            if each.ref.kind is RefKind.TABLE and not each.ref.temporary:
                self.columns(each)
                if each not in self._looked_up and self.grammar.family == "postgres":
                    self._look_up(each)
            family += [x for x in dict.fromkeys(self.heirs.get(each, ())) if x not in family]
        return [x for x in family[1:] if not (to_change and x in self._later_heirs)]

    def define(self, table: Table, columns: tuple[Column, ...] | None) -> None:
        table.columns, table.is_settled = columns or None, True
        table.relation, table.mentioned = None, {}
        table.generated = table.hidden = frozenset()
        table.formulas = {}
        self._last_columns.pop(table, None)

    def layout(self, table: Table) -> Layout:
        columns, last = self.columns(table), self._last_columns.get(table, ())
        return Layout(columns, table.generated, table.hidden, last, table.formulas)

    def set_layout(self, table: Table, layout: Layout) -> None:
        self.define(table, layout.columns)
        self._keep_layout(table, layout)

    def _keep_layout(self, table: Table, layout: Layout) -> None:
        table.columns = layout.columns or None
        table.generated, table.hidden = layout.generated, layout.hidden
        self._last_columns[table], table.formulas = layout.last, layout.formulas

    def exchange_ties(self, table: Table, other: Table) -> None:
        """Inheritance and sinks follow a table to its new name."""
        names = {table: other, other: table}
        self.sinks = {names.get(each, each): sink for each, sink in self.sinks.items()}
        self.heirs = {
            names.get(parent, parent): [names.get(heir, heir) for heir in heirs]
            for parent, heirs in self.heirs.items()
        }

    def make_temporary(self, table: Table, content: Relation) -> Temporary:
        table.ref = replace(table.ref, temporary=True)
        self.ever_temporary.add(table.ref)
        content = Relation(content.entries, Rows(content.rows, holder=table))
        temporary = self.temporaries[table] = Temporary(table, content)
        return temporary

    def forget_temporary(self, table: Table) -> None:
        if self.temporaries.pop(table, None):
            table.ref = replace(table.ref, temporary=table.ref.parts[-1].startswith(("#", "@")))

    def relation(self, table: Table) -> Relation:
        if temporary := self.temporaries.get(table):
            return temporary.content
        if table.relation is None:
            entries: list[Entry]
            if columns := self.columns(table):
                entries = [
                    Field(each.name, Value({(table, each.name, None): UNPLACED}, None, each.type))
                    for each in columns
                ]
            else:
                has_columns = table.ref.kind is not RefKind.STAGE
                entries = [Wildcard(table.ref.name, (table,) if has_columns else ())]
            table.relation = Relation(entries, Rows(table=table))
        return table.relation


def searched(path: Name) -> Name:
    """The schemas of a search path that users make tables in."""
    return tuple(x for x in path if x.text.lower() not in _NOT_SEARCHED)


def _default(text: str | None) -> Part | None:
    if not text:
        return None
    return split_name(text)[0] if text[0] in '"`[' else Part(text)
