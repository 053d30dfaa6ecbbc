"""The columns that indexes and foreign keys name. They give no lineage, so only checks ask."""

from contextlib import suppress

from catalog.readers.sql.model import Alter, Create
from catalog.readers.sql.statement_builder import AbandonedError, Reading
from catalog.readers.sql.syntax.cursor import Cursor, Name, Part, SqlSyntaxError, word

_AFTER_COLUMN = frozenset({"", "ASC", "DESC", "NULLS", "COLLATE"})
_OWN_KEYS = frozenset({"PRIMARY KEY", "FOREIGN KEY", "UNIQUE"})


def check_keys(reading: Reading) -> None:
    if not (reading.begins("CREATE") or reading.begins("ALTER")):
        return
    cursor = Cursor(reading.source, reading.tokens)
    own = [x.table for x, _ in reading.changes if isinstance(x, Create | Alter)]
    with suppress(SqlSyntaxError, AbandonedError):
        if "INDEX" in map(word, reading.tokens[:5]) and cursor.seek("ON"):
            cursor.take("ONLY", "TABLE")
            name = cursor.name()
            cursor.index += 2 * (cursor.peek() == "USING")
            _check(reading, name, cursor)
            if cursor.take("INCLUDE"):
                _check(reading, name, cursor)
        for index, token in enumerate(reading.tokens):
            if word(token) == "REFERENCES":
                cursor.index = index + 1
                _check(reading, cursor.name(), cursor)
            elif word(token) in _OWN_KEYS and own:
                cursor.index = index + 1
                cursor.take("KEY", "CLUSTERED", "NONCLUSTERED")
                _check(reading, tuple(map(Part, own[0].parts, own[0].quoted)), cursor)


def _check(reading: Reading, name: Name, cursor: Cursor) -> None:
    assert reading.checks
    table = reading.table(name)
    items = cursor.group().items() if cursor.peek() == "(" else []
    names = [x.column_name() for x in items if x.peek() and x.peek(1) in _AFTER_COLUMN]
    reading.checks.keyed.append(table.ref)
    reading.checks.of_table(table, reading.session.columns(table), names, is_written=False)
