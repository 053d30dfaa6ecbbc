"""Writes a step over a table as SQL."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import File, Query, Relation, Table, Use, input_name
from catalog.readers.bi.sql_text import expression_of, quoted
from catalog.readers.powerbi.m.connectors import Server
from catalog.readers.powerbi.m.values import (
    Call,
    Cell,
    Computed,
    Content,
    NotFollowedError,
    Row,
    Rows,
    computed,
)
from catalog.readers.sql.frames import UNKNOWN_COLUMNS

#: Their connectors show a foreign key as a column that is named after the other table.
HAVE_LINKS = {"mssql", "postgres", "mysql", "oracle", "db2"}
#: What a folder's list of files says about each.
FILE_FACTS = "Name", "Extension", "Date accessed", "Date modified", "Date created", "Folder Path"
FILTER = "WHERE condition({})"


class Select:
    """Gathers the inputs of one step while its parts are written."""

    def __init__(self, *first: Rows) -> None:
        self._inputs: dict[Relation, str] = {}
        self.gaps = [gap for x in first for gap in x.gaps]
        for relation in (x.relation for x in first if x.relation):
            self.alias(relation)

    def alias(self, relation: Relation) -> str:
        return self._inputs.setdefault(relation, f"t{len(self._inputs)}")

    def uses(self, value: object) -> list[tuple[str, Use]]:
        found = computed([value], FlowType.IDENTITY)
        self.gaps += found.gaps
        for relation in found.relations:
            self.alias(relation)
        return [
            (f"{self.alias(x.relation)}.{quoted(x.column)}", Use(x.column, type=x.type))
            for x in found.cells
        ]

    def unknown_columns(self, value: object = None) -> str:
        """Columns of any name, each made from the value."""
        uses = self.uses(computed([value]))
        return f"{UNKNOWN_COLUMNS}('Power Query', {expression_of(uses)}).*"

    def all_of(self, rows: Rows, without: Collection[str] = ()) -> list[str]:
        if rows.relation is None:
            items = [f"NULL AS {quoted(x)}" for x in rows.names if x not in without]
            return [*items, self.unknown_columns()] if rows.is_open else items
        alias, keys = self.alias(rows.relation), {x.lower(): x for x in without}
        excluded = f" EXCLUDE ({', '.join(map(quoted, keys.values()))})" if keys else ""
        # M heeds letter case, and EXCLUDE does not.
        twins = (quoted(x) for x in rows.names if x.lower() in keys and x not in without)
        return [f"{alias}.*{excluded}", *(f"{alias}.{x} AS {x}" for x in twins)]

    def finish(self, call: Call, like: Rows, items: Sequence[str], clause: str = "") -> Rows:
        relation = None
        if self._inputs:
            tables = ", ".join(f"{input_name(n)} {x}" for n, x in enumerate(self._inputs.values()))
            sql = f"SELECT {', '.join(items) or 'NULL AS nothing'} FROM {tables} {clause}"
            relation = Query(None, sql, tuple(self._inputs), call.line, call.written())
        return replace(like, relation=relation, gaps=tuple(dict.fromkeys(self.gaps)))


def is_nested(value: object) -> bool:
    if isinstance(value, list):
        return any(map(is_nested, value))
    return isinstance(value, Rows | Row | Content | Server | dict)


def changed(
    call: Call,
    rows: Rows,
    made: Mapping[str, object],
    dropped: Iterable[str] = (),
    *,
    keeps_others: bool = True,
    clause: tuple[str, object] | None = None,
) -> Rows:
    """`dropped` includes the columns that `made` replaces. `clause` is SQL with what fills it."""
    select, gone = Select(rows), dict.fromkeys(dropped)
    plain = {name: x for name, x in made.items() if not is_nested(x)}
    nested = {name: x for name, x in made.items() if name not in plain}
    items = [f"{expression_of(select.uses(x))} AS {quoted(name)}" for name, x in plain.items()]
    names = list(plain)
    if keeps_others:
        without = [x for x in gone if not is_nested(column(call, rows, x))]
        items = select.all_of(rows, without) + items
        names = [*(x for x in rows.names if x not in gone or x in plain), *names]
        nested = {name: x for name, x in rows.nested.items() if name not in gone} | nested
    used = ", ".join(dict.fromkeys(x for x, _ in select.uses(clause[1]))) if clause else ""
    is_open = rows.is_open and keeps_others
    like = replace(rows, names=tuple(dict.fromkeys(names)), is_open=is_open, nested=nested)
    return select.finish(call, like, items, clause[0].format(used) if clause and used else "")


def column(call: Call, rows: Rows, name: str) -> object:
    if name in rows.nested:
        return rows.nested[name]
    if name in call.expanded and name not in rows.names and (link := _link(call, rows, name)):
        return link
    cells = (Cell(rows.relation, name, FlowType.IDENTITY),) if rows.relation else ()
    return Computed(cells, gaps=rows.gaps)


def _link(call: Call, rows: Rows, name: str) -> Rows | None:
    origin = rows.origin
    if not (isinstance(origin, Table) and origin.connection.platform in HAVE_LINKS):
        return None
    schema, _, table = name.partition("(")[0].rpartition(".")
    usual = ("dbo",) if origin.connection.platform == "mssql" else origin.parts[:-1]
    found = Table(origin.connection, (schema, table) if schema else (*usual, table), call.line)
    message = f"{name} is taken to be a foreign key to {'.'.join(found.parts)}."
    return Rows(found, origin=found, gaps=(Gap("assumption", message, found.line),))


def file_rows(content: Content) -> Rows:
    found = File(content.location, content.line)
    return Rows(found, origin=found)


def rows_of(call: Call, value: object) -> Rows:
    """The value where a table is expected."""
    if isinstance(value, Rows):
        return value
    if isinstance(value, Row):
        return value.rows
    if isinstance(value, Server):
        return value.rows(call.line)
    if isinstance(value, Content) and value.is_folder:
        held = {"Content": replace(value, is_folder=False), "Attributes": Rows()}
        return Rows(None, FILE_FACTS, False, held)
    if isinstance(value, Content):
        return file_rows(value)
    if isinstance(value, list) and is_nested(value):
        return united(call, value)
    select = Select()
    return select.finish(call, Rows(), [select.unknown_columns(value)])


def united(call: Call, values: Sequence[object]) -> Rows:
    """Typed-in rows add no source, so only their gaps count."""
    parts = [rows_of(call, x) for x in values]
    if not parts:
        raise NotFollowedError
    read = list({x.relation: x for x in parts if x.relation}.values())
    nested: dict[str, list[object]] = {}
    for name, value in (x for part in parts for x in part.nested.items()):
        nested.setdefault(name, []).append(value)
    like = Rows(
        read[0].relation if read else None,
        tuple(dict.fromkeys(name for x in read or parts for name in x.names)),
        any(x.is_open for x in read or parts),
        {name: x if x[1:] else x[0] for name, x in nested.items()},
        read[0].origin if len(read) == 1 else None,
        tuple(dict.fromkeys(gap for x in parts for gap in x.gaps)),
    )
    if read[1:]:
        sql = " UNION ALL BY NAME ".join(f"SELECT * FROM {input_name(n)}" for n in range(len(read)))
        inputs = tuple(x.relation for x in read if x.relation)
        like = replace(like, relation=Query(None, sql, inputs, call.line, call.written()))
    if only_typed := [x for part in parts for x in part.names if x not in like.names]:
        return like if like.is_open else changed(call, like, dict.fromkeys(only_typed))
    return like


def not_followed(call: Call) -> Rows:
    """The tables keep their edges. With no source, nothing is lost."""
    given = [rows_of(call, x) if isinstance(x, Server) else x for x in call.arguments]
    select = Select()
    has_cells = bool(select.uses(given))
    found = select.finish(call, Rows(), [select.unknown_columns()])
    if not (found.relation or has_cells):
        return found
    gap = call.gap(f"{call.name} is not followed here, so the columns before it are not traced.")
    return replace(found, gaps=(*found.gaps, gap))
