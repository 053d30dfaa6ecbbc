"""Finds scripts of which nothing was understood, so that they replace no lineage."""

import re

from catalog.facts import BadInputError, Origin
from catalog.ingest.scripts.reader import Reading
from catalog.models import Statement
from catalog.models.base import FOREVER
from catalog.readers.scripts.effects import Touched
from catalog.readers.sql.model import StatementKind

ONLY_COMMENTS = re.compile(r"(?>\s|--[^\n]*|/\*.*?\*/)*", re.DOTALL)


def _is_unread(touched: Touched, dialect: str | None) -> bool:
    statement = touched.statement
    # The reader takes a lone word for a call, which it is only in T-SQL.
    is_word = dialect != "tsql" and bool(touched.gaps) and statement.text.strip().isidentifier()
    return statement.kind is StatementKind.UNKNOWN or is_word


def refusal_of(reading: Reading) -> BadInputError | None:
    """An empty script is understood, and so is a call of a routine that may yet be defined."""
    unread = []
    for touched in reading.touched:
        if touched.reads or touched.writes:
            return None
        if _is_unread(touched, reading.options.dialect):
            unread += touched.gaps
        elif touched.gaps:
            return None
    if not unread or reading.containers or reading.routines:
        return None
    return BadInputError(
        "No statement with a table was understood, so nothing was recorded or replaced. "
        f"Check the dialect. Line {unread[0].line}: {unread[0].message}"
    )


def would_end_lineage(reading: Reading) -> bool:
    """Such a script keeps only those outputs of its earlier version that its text still names."""
    name = reading.options.process
    assert name is not None
    held = Statement.objects.filter(
        process__workspace__name=name.workspace,
        process__name=name.name,
        origin=Origin.SQL,
        valid_to=FOREVER,
    )
    return held.count() > sum(len(x.report.outputs) for x in reading.observations)


def refusal_of_pasted(reading: Reading) -> BadInputError | None:
    """Prose such as "show me the money" parses, so it is refused where it would do harm."""
    if refusal := refusal_of(reading):
        return refusal
    says_something = any(
        x.reads or x.writes or x.gaps or x.statement.result_columns for x in reading.touched
    )
    if says_something or reading.containers or reading.routines or not would_end_lineage(reading):
        return None
    if ONLY_COMMENTS.fullmatch(reading.script.text):
        return None
    return BadInputError(
        "It names no table, so nothing was recorded or replaced. "
        "To end the process's lineage, record a comment alone."
    )
