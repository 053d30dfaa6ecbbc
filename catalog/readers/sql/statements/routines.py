"""What the body of a routine starts with: its schema, its parameters, and a trigger's rows."""

from sqlglot import exp

from catalog.readers.sql.definitions import Defaults
from catalog.readers.sql.model import Column, GapKind
from catalog.readers.sql.query.values import (
    CONSTANT,
    TRANSFORMATION,
    Field,
    Relation,
    Rows,
    Table,
    Value,
    Wildcard,
    by_name,
    merged,
)
from catalog.readers.sql.session import Session
from catalog.readers.sql.state import Variable
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.statements.targets import blank, check_written, spelled, store
from catalog.readers.sql.syntax.cursor import Cursor, Name
from catalog.readers.sql.syntax.routines import Header

_TRIGGER_TABLES = ("inserted", "deleted")
_TRIGGER_ROWS = ("new", "old")
# PostgreSQL's own trigger functions, which move no column.
_IDLE_TRIGGERS = frozenset({"suppress_redundant_updates_trigger", "moddatetime", "insert_username"})


def enter(session: Session, header: Header, defaults: Defaults) -> None:
    """The session must have been suspended. `defaults` held where the routine was defined."""
    outermost = header.outermost
    session.defaults, session.locals.is_routine = defaults, True
    if outermost.kind == "PACKAGE BODY":
        for name in session.library.columns_of_type(outermost.parts, session.near(None)):
            session.variables[name.lower()] = Variable(CONSTANT, Rows())
    if outermost.search:
        session.set_search_path(outermost.search)
    elif not outermost.is_callers:
        has_schema = len(outermost.parts) > 1
        session.enter_schema_of(outermost.parts if has_schema else outermost.table or (), True)


def read_head(reading: Reading, cursor: Cursor) -> None:
    header, session = reading.routine, reading.session
    assert header is not None
    declare_parameters(session, header)
    if header.is_nested and not (header.parent and header.parent.is_package):
        session.locals.local_routines.add(header.name.lower())
    if header.runs and header.table:
        _read_trigger(reading, header, header.runs, header.table)
    elif header.table:
        _bind_rows(session, [reading.table(header.table)], header.aliases)
        if column := header.nested_column:
            row = session.variables["parent"] = session.variables["new"]
            element = Variable(row.value.member(column, exp.column(column)), row.rows)
            session.variables.update(dict.fromkeys(_TRIGGER_ROWS, element))
    elif [part.text.lower() for part in header.returns[-1:]] == ["trigger"]:
        _bind_triggers(reading, header)


def declare_parameters(session: Session, header: Header) -> None:
    for parameter in header.parameters:
        session.variables[parameter.name] = Variable(CONSTANT, Rows())
        session.locals.texts.pop(parameter.name, None)
        if parameter.is_table:
            names = session.library.columns_of_type(parameter.type, session.near(header))
            declare_table(session, parameter.name, names)
    if header.result_table:
        table = declare_table(session, header.result_table, header.columns)
        session.temporaries[table].was_read = True


def declare_table(session: Session, name: str, names: tuple[str, ...]) -> Table:
    table, columns = session.table_variable(name), tuple(map(Column, names))
    session.define(table, columns)
    session.make_temporary(table, blank(columns) if names else Relation([Wildcard(name)], Rows()))
    return table


def _bind_triggers(reading: Reading, header: Header) -> None:
    """PostgreSQL's NEW and OLD are rows of each table whose trigger runs the function."""
    session = reading.session
    inside, tables, aliases = session.defaults, list[Table](), list[str]()
    for trigger in session.library.triggers_of(session.qualified(header.parts)):
        session.defaults = trigger.defaults
        tables.append(session.table(trigger.table))
        aliases += trigger.aliases
    session.defaults = inside
    if tables:
        _bind_rows(session, list(dict.fromkeys(tables)), tuple(aliases))
        return
    doubt = f"No trigger is known to run {header.name}, so NEW and OLD belong to no table."
    session.variables.update(dict.fromkeys(_TRIGGER_ROWS, Variable(CONSTANT, Rows(), doubt)))


def _bind_rows(session: Session, tables: list[Table], aliases: tuple[str, ...]) -> None:
    relations = [session.relation(table.parent or table) for table in tables]
    rows = Rows(*(relation.rows for relation in relations))
    relation = relations[0] if len(relations) == 1 else Relation(by_name(relations), rows)
    names = (*_TRIGGER_TABLES, *aliases) if session.grammar.family == "tsql" else aliases
    session.locals.row_tables.update(dict.fromkeys(names, Relation(relation.entries, rows)))
    row = Variable(relation.as_value(), rows)
    session.variables.update(dict.fromkeys((*_TRIGGER_ROWS, *aliases), row))
    session.locals.triggering = [table.parent or table for table in tables]


def write_new_row(reading: Reading, column: str, given: Variable) -> None:
    """`NEW.total := ...` fills that column of the trigger's table."""
    tables = reading.session.locals.triggering
    for table in tables:
        check_written(reading, table, [column] if len(tables) == 1 else [])
        sources = {
            origin: step
            for origin, step in given.value.sources.items()
            if origin[0] is table or origin[0] not in tables
        }
        if sources:
            field = Field(spelled(reading, table, column), Value(sources))
            store(reading, table, Relation([field], given.rows if len(tables) == 1 else Rows()))


def _read_trigger(reading: Reading, header: Header, function: Name, on: Name) -> None:
    """The function's own statements give the lineage, where the function is defined."""
    session, name = reading.session, function[-1].text.lower()
    if name.startswith("tsvector_update_trigger") and len(header.arguments) > 2:
        table = reading.table(on)
        row = session.relation(table).as_value()
        site = exp.func(name, *map(exp.column, header.arguments[2:]))
        value = merged(row.member(column, site) for column in header.arguments[2:])
        field = Field(header.arguments[0], value.through(TRANSFORMATION, site))
        store(reading, table, Relation([field], Rows()))
    elif name not in _IDLE_TRIGGERS and not session.library.has_routine(name):
        message = f"What the trigger function {name} reads and writes is not known."
        reading.gap(GapKind.UNSUPPORTED, message)
