"""Counts what a block of code asks of the database. Unlike its time, that is the same each run."""

from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from django.db import connection
from django.db.backends.utils import CursorWrapper


@dataclass
class Work:
    queries: int = 0
    rows: int = 0


@contextmanager
def counting():
    work = Work()

    def note_query(execute, *arguments):
        work.queries += 1
        return execute(*arguments)

    def noting_rows(method):
        def fetch(wrapper, *size):
            work.rows += len(rows := getattr(wrapper.cursor, method)(*size))
            return rows

        return patch.object(CursorWrapper, method, fetch, create=True)

    with connection.execute_wrapper(note_query), noting_rows("fetchall"), noting_rows("fetchmany"):
        yield work
