"""COPY, LOAD, UNLOAD and their relatives: rows to and from stages and files."""

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from catalog.readers.sql.model import GapKind, RefKind, StatementKind
from catalog.readers.sql.query.values import Entry, Field, Relation, Rows, Table
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.statements.containers import copy_database
from catalog.readers.sql.statements.queries import query, report_result
from catalog.readers.sql.statements.targets import check_written, named, placed, store
from catalog.readers.sql.syntax.cursor import Cursor

_CLIENT = ("STDIN", "STDOUT", "PSTDIN", "PSTDOUT")


def read_copy(reading: Reading, cursor: Cursor) -> None:
    reading.kind = StatementKind.COPY
    cursor.next()
    if cursor.take("FROM DATABASE"):
        copy_database(reading, cursor)
        return
    if cursor.peek() == "(":
        content = query(reading, cursor.group().tokens)
        cursor.expect("TO")
        _unload(reading, content, cursor)
        return
    is_into = cursor.take("FILES INTO", "INTO", "BINARY") in ("FILES INTO", "INTO")
    table = place_or_table(reading, cursor)
    names = [item.column_name() for item in cursor.group().items()] if cursor.peek() == "(" else []
    is_unload = cursor.expect("FROM", "TO") == "TO"
    if reading.checks:
        known = reading.session.columns(table)
        reading.checks.of_table(table, known, names, is_written=not is_unload)
    if is_unload:
        _unload(reading, _selected(reading.read(table), names), cursor)
    elif _is_outside(reading, cursor):
        store(reading, table, Relation([], Rows()))
    elif cursor.peek() == "(" and cursor.at_query:
        content = query(reading, cursor.group().tokens)
        is_load = table.ref.kind is RefKind.TABLE
        content = placed(reading, table, content, names) if is_load else named(reading, content)
        store(reading, table, content)
    else:
        cursor.take("LOCAL")
        sources = [(place_or_table if is_into else _file)(reading, cursor)]
        while cursor.take(",") and cursor.at_string:
            sources.append(place_or_table(reading, cursor))
        transfer(reading, sources, table)


def _is_outside(reading: Reading, cursor: Cursor) -> bool:
    """The other end is the client, a program, or not known."""
    if cursor.peek() == "PROGRAM":
        reading.gap(GapKind.UNSUPPORTED, "What the program of COPY reads and writes is not known.")
    if cursor.peek() == ":":
        reading.gap(GapKind.DYNAMIC_SQL, "The file of COPY is a variable with no value.")
        return True
    return bool(cursor.take(*_CLIENT, "PROGRAM"))


def _selected(relation: Relation, names: list[str]) -> Relation:
    entries: list[Entry] = []
    for name in names:
        if field := relation.find(name):
            entries.append(field)
        elif relation.wildcards:
            entries.append(Field(name, relation.wildcards[0].column(name, exp.column(name))))
    return Relation(entries, relation.rows) if names else relation


def place_or_table(reading: Reading, cursor: Cursor) -> Table:
    if cursor.at_string:
        return reading.session.place(cursor.next().text)
    if cursor.peek().startswith("@"):
        return reading.session.place(cursor.unbroken_text(stops={"(", ")", ",", ";"}))
    name = cursor.name()
    if len(name) == 2 and name[1].quoted and "/" in name[1].text:
        return reading.session.place(name[1].text)
    return reading.table(name)


def _file(reading: Reading, cursor: Cursor) -> Table:
    """psql's `\\copy` and DuckDB take a path with no quotes, which is no `schema.table`."""
    if cursor.at_string:
        return place_or_table(reading, cursor)
    return reading.session.place(cursor.unbroken_text(stops={"(", ")", ",", ";"}).strip('"'))


def _unload(reading: Reading, content: Relation, cursor: Cursor) -> None:
    if _is_outside(reading, cursor):
        report_result(reading, content)
    else:
        store(reading, _file(reading, cursor), named(reading, content))


def transfer(reading: Reading, sources: list[Table], target: Table, replaces: bool = False) -> None:
    """A file's columns are not known, and none are made up for it."""
    relations = [reading.read(source) for source in sources]
    has_columns = sources[0].ref.kind is RefKind.TABLE and not relations[0].wildcards
    entries = relations[0].entries if has_columns else []
    content = Relation(entries, Rows(*(relation.rows for relation in relations)))
    store(reading, target, content, replaces=replaces)


def _paths(reading: Reading, cursor: Cursor, key: str) -> list[Table]:
    """The strings in `key = ['a', 'b']`, at any depth."""
    paths = list(map(reading.session.place, cursor.fork(cursor.tokens).settings(key)))
    if not paths:
        reading.gap(GapKind.DYNAMIC_SQL, f"The {key.lower()} of the files is not a plain string.")
    return paths


def read_load(reading: Reading, cursor: Cursor) -> None:
    """Hive, MySQL and BigQuery. A bare LOAD names an extension."""
    if not cursor.take("LOAD DATA", "LOAD XML"):
        if cursor.peek(1) != "INDEX" and len(cursor.tokens) > 2:
            reading.gap(GapKind.UNSUPPORTED, "What this kind of LOAD fills is not read.")
        return
    reading.kind = StatementKind.COPY
    sources = []
    if cursor.seek("INPATH", "INFILE", "FROM S3"):
        cursor.take("FILE", "PREFIX", "MANIFEST")
        sources = [reading.session.place(cursor.next().text)]
    mode = cursor.seek("OVERWRITE", "INTO") or cursor.expect("INTO")
    cursor.take_all("INTO", "TEMP", "TABLE")
    target = reading.table(cursor.name())
    if cursor.fork().seek("SET") and any(x.token_type is TokenType.SELECT for x in cursor.rest()):
        reading.gap(GapKind.UNSUPPORTED, "The queries in the SET of a LOAD are not read.")
    if reading.grammar.family == "mysql" and reading.checks:
        check_written(reading, target, _loaded_columns(cursor.fork()))
    replaces = mode == "OVERWRITE" and not cursor.take("PARTITION", "PARTITIONS")
    if sources := sources or _paths(reading, cursor, "URIS"):
        transfer(reading, sources, target, replaces)
    else:
        store(reading, target, Relation([], Rows()), replaces=replaces)


def _loaded_columns(cursor: Cursor) -> list[str]:
    """MySQL's list, which may also have variables."""
    if cursor.take("PARTITION"):
        cursor.group()
    cursor.until("(")
    is_list = cursor.peek() == "(" and not any(x.text == "=" for x in cursor.tokens[: cursor.index])
    items = cursor.group().items() if is_list else []
    return [x.column_name() for x in items if not x.peek().startswith("@")]


def read_bulk_insert(reading: Reading, cursor: Cursor) -> None:
    reading.kind = StatementKind.COPY
    cursor.expect("BULK INSERT")
    target = reading.table(cursor.name())
    cursor.expect("FROM")
    transfer(reading, [place_or_table(reading, cursor)], target)


def read_unload(reading: Reading, cursor: Cursor) -> None:
    """Redshift's query is in a string, and Athena's is not."""
    reading.kind = StatementKind.COPY
    cursor.next()
    if cursor.peek() != "(":
        raise cursor.error("Expected a query in brackets")
    inner = cursor.group()
    if inner.at_string:
        source = reading.source.inside(inner.next())
        content = query(reading, source.tokens(), source)
    else:
        content = query(reading, inner.tokens)
    cursor.expect("TO")
    _unload(reading, content, cursor)


def read_export(reading: Reading, cursor: Cursor) -> None:
    reading.kind = StatementKind.COPY
    cursor.next()
    if cursor.take("TABLE"):
        table = reading.table(cursor.name())
        cursor.seek("TO")
        transfer(reading, [table], place_or_table(reading, cursor))
    elif cursor.take("DATA") and cursor.seek("AS"):
        content = named(reading, query(reading, cursor.rest()))
        for path in _paths(reading, cursor, "URI"):
            store(reading, path, content)
    else:
        reading.gap(GapKind.UNSUPPORTED, "Only EXPORT DATA and EXPORT TABLE are read.")


def read_import(reading: Reading, cursor: Cursor) -> None:
    """Hive's IMPORT TABLE."""
    reading.kind = StatementKind.COPY
    if not cursor.take("IMPORT TABLE", "IMPORT EXTERNAL TABLE") or cursor.peek() == "FROM":
        reading.gap(GapKind.UNSUPPORTED, "The tables that this IMPORT makes are not known.")
        return
    table = reading.table(cursor.name())
    cursor.seek("FROM")
    transfer(reading, [place_or_table(reading, cursor)], table)
