"""Set-based SQL for SQLite and PostgreSQL, for where the ORM's cost per row would dominate."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.core.files import locks
from django.db import Error, connection, models, transaction
from django.db.models.expressions import RawSQL

Row = tuple[Any, ...]
WRITE_LOCK = 0x48656164

_after_write = ContextVar[dict[Callable[[], None], None] | None]("after_write", default=None)
_is_indivisible = ContextVar("is_indivisible", default=False)
ROWS_IN_A_STATEMENT = 500


class LockTakenError(Exception):
    """The file lock is taken, and the caller chose not to wait."""


class Fragment(NamedTuple):
    sql: str
    params: list[Any]


def _is_postgres() -> bool:
    return connection.vendor == "postgresql"


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _array(numbers: Iterable[int]) -> str:
    return "{" + ",".join(map(str, numbers)) + "}"


def numbers(values: Iterable[int]) -> Fragment:
    """A subquery of these numbers, sent as one parameter however many they are."""
    if _is_postgres():
        return Fragment("SELECT unnest(%s::bigint[]) AS value", [_array(values)])
    return Fragment("SELECT value FROM json_each(%s)", [to_json(list(values))])


def texts(values: Iterable[str]) -> Fragment:
    function = "json_array_elements_text(%s::json)" if _is_postgres() else "json_each(%s)"
    return Fragment(f"SELECT value FROM {function}", [to_json(list(values))])


def moments(since: Mapping[int, int]) -> Fragment:
    """A subquery with the columns `id` and `since`."""
    if _is_postgres():
        sql = "SELECT * FROM unnest(%s::bigint[], %s::bigint[]) AS pairs(id, since)"
        return Fragment(sql, [_array(since), _array(since.values())])
    sql = "SELECT CAST(key AS INTEGER) AS id, value AS since FROM json_each(%s)"
    return Fragment(sql, [to_json(since)])


def pairs(values: Collection[tuple[int, int]]) -> Fragment:
    """A subquery with the columns `id` and `moment`, in which an ID may recur."""
    if _is_postgres():
        sql = "SELECT * FROM unnest(%s::bigint[], %s::bigint[]) AS pairs(id, moment)"
        return Fragment(sql, [_array(x[side] for x in values) for side in (0, 1)])
    fields = "json_extract(value, '$[0]') AS id, json_extract(value, '$[1]') AS moment"
    return Fragment(f"SELECT {fields} FROM json_each(%s)", [to_json(list(values))])


def among(values: Iterable[int]) -> RawSQL:
    """For the ORM's `__in`, with no limit on the count."""
    return RawSQL(*numbers(values))


def of(values: Iterable[str]) -> RawSQL:
    """`among` for texts."""
    return RawSQL(*texts(values))


def _bound(sql: str, arguments: Mapping[str, Any]) -> Fragment:
    """Replaces each `{name}` with a parameter, or with a parenthesised fragment."""
    head, *pieces = sql.split("{")
    parts, params = [head], []
    for piece in pieces:
        name, _, text = piece.partition("}")
        value = arguments[name]
        fragment = value if isinstance(value, Fragment) else None
        parts.append(f"({fragment.sql}){text}" if fragment else f"%s{text}")
        params.extend(fragment.params if fragment else [value])
    return Fragment("".join(parts), params)


def fetch(sql: str, **arguments: Any) -> list[Row]:
    """Write joins as `a CROSS JOIN b WHERE`, which makes SQLite keep their order."""
    with connection.cursor() as cursor:
        cursor.execute(*_bound(sql, arguments))
        return list(cursor.fetchall())


def _quoted(columns: Iterable[str]) -> list[str]:
    return [connection.ops.quote_name(column) for column in columns]


def insert(model: type[models.Model], columns: str, rows: Collection[Sequence[Any]]) -> None:
    if not rows:
        return
    names, table = ", ".join(_quoted(columns.split())), model._meta.db_table
    with connection.cursor() as cursor:
        if _is_postgres():
            with (
                connection.wrap_database_errors,
                cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy,
            ):
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(columns.split()))
            cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", list(rows))


def insert_numbered(
    model: type[models.Model], columns: str, rows: Collection[Sequence[Any]]
) -> list[int]:
    """Inserts the rows and returns their new primary keys. Needs the write lock."""
    if not rows:
        return []
    table = model._meta.db_table
    if _is_postgres():
        sql = "SELECT nextval(pg_get_serial_sequence({table}, 'id')) FROM generate_series(1, {n})"
        ids = [row[0] for row in fetch(sql, table=table, n=len(rows))]
    else:
        used = fetch("SELECT seq FROM sqlite_sequence WHERE name = {table}", table=table)
        first = used[0][0] + 1 if used else 1
        ids = list(range(first, first + len(rows)))
    insert(model, f"id {columns}", [(pk, *row) for pk, row in zip(ids, rows, strict=True)])
    return ids


def insert_missing(model: type[models.Model], columns: str, rows: Sequence[Row]) -> list[Any]:
    """Inserts the rows whose unique first column is not taken. Returns their first columns."""
    names = _quoted(columns.split())
    marks, inserted = f"({', '.join(['%s'] * len(names))})", list[Any]()
    # In one order, so that two writers of the same rows cannot deadlock.
    rows = sorted(rows, key=lambda row: row[0])
    with transaction.atomic(), connection.cursor() as cursor:
        for start in range(0, len(rows), ROWS_IN_A_STATEMENT):
            some = rows[start : start + ROWS_IN_A_STATEMENT]
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) "
                f"VALUES {', '.join([marks] * len(some))} "
                f"ON CONFLICT ({names[0]}) DO NOTHING RETURNING {names[0]}",
                [value for row in some for value in row],
            )
            inserted.extend(key for (key,) in cursor.fetchall())
    return inserted


def update(
    model: type[models.Model], columns: str, rows: Mapping[int, Sequence[Any]], key: str = "id"
) -> None:
    """Sets `columns`, which hold no bytes, in the rows whose `key` is each given number."""
    if not rows:
        return
    names, table = columns.split(), model._meta.db_table
    with connection.cursor() as cursor:
        if _is_postgres():
            types = {field.column: field.db_type(connection) for field in model._meta.fields}
            sets = ", ".join(
                f"{quoted} = (new.value ->> {index})::{types[name]}"
                for index, (name, quoted) in enumerate(zip(names, _quoted(names), strict=True))
            )
            cursor.execute(
                f"UPDATE {table} SET {sets} FROM json_each(%s::json) AS new "
                f"WHERE {table}.{key} = new.key::bigint AND {table}.{key} = ANY(%s::bigint[])",
                [to_json(rows), _array(rows)],
            )
        else:
            sets = ", ".join(f"{name} = %s" for name in _quoted(names))
            sql, first = f"UPDATE {table} SET {sets} WHERE {key}", next(iter(rows.values()))
            # Each statement journals the pages that it touches anew, so one is far cheaper.
            if all(values == first for values in rows.values()):
                wanted = numbers(rows)
                cursor.execute(f"{sql} IN ({wanted.sql})", [*first, *wanted.params])
            else:
                cursor.executemany(f"{sql} = %s", [(*values, pk) for pk, values in rows.items()])


def delete(model: type[models.Model], ids: Collection[int], key: str = "id") -> None:
    if ids:
        wanted = numbers(ids)
        with connection.cursor() as cursor:
            sql = f"DELETE FROM {model._meta.db_table} WHERE {key} IN ({wanted.sql})"
            cursor.execute(sql, wanted.params)


@contextmanager
def exclusive(key: int) -> Iterator[None]:
    """A transaction that excludes others with this key. On SQLite it excludes all writers."""
    with transaction.atomic(savepoint=not _is_indivisible.get()):
        if _is_postgres():
            fetch("SELECT pg_advisory_xact_lock({key})", key=key)
        yield


@contextmanager
def file_lock(name: str, *, wait: bool = True) -> Iterator[None]:
    """A lock among the processes that share this home. It is released if its holder dies."""
    with (settings.HOME / f"{name}.lock").open("a") as file:
        if not locks.lock(file, locks.LOCK_EX if wait else locks.LOCK_EX | locks.LOCK_NB):
            raise LockTakenError(name)
        try:
            yield
        finally:
            locks.unlock(file)


@contextmanager
def long_lock(name: str, key: int) -> Iterator[None]:
    """A lock that outlasts transactions. On PostgreSQL it also excludes other machines."""
    if not _is_postgres():
        with file_lock(name):
            yield
        return
    fetch("SELECT pg_advisory_lock({key})", key=key)
    try:
        yield
    finally:
        # A connection that is lost has lost its locks too.
        with suppress(Error):
            fetch("SELECT pg_advisory_unlock({key})", key=key)


@contextmanager
def write_lock() -> Iterator[None]:
    """A transaction that is the only one recording. It may be nested."""
    outer = _after_write.get()
    actions = {} if outer is None else outer
    token = _after_write.set(actions)
    try:
        with exclusive(WRITE_LOCK):
            yield
    finally:
        _after_write.reset(token)
    if outer is None:
        for action in actions:
            action()


@contextmanager
def indivisible() -> Iterator[None]:
    """For the inside of a write lock that any error undoes whole.

    Nested locks then take no savepoint, for which SQLite would copy each page that they change.
    """
    token = _is_indivisible.set(True)
    try:
        yield
    finally:
        _is_indivisible.reset(token)


def after_write_lock(action: Callable[[], None]) -> None:
    """Runs the action now or, within the write lock, once after that has committed."""
    if (actions := _after_write.get()) is None:
        action()
    else:
        actions[action] = None
