"""Reads a script, one statement after another."""

import sys
from itertools import count

from catalog.readers.sql.checks import Checks
from catalog.readers.sql.collector import collector_paused
from catalog.readers.sql.definitions import Definition, Definitions, each_of, gathered, lowered
from catalog.readers.sql.inventory import inventory_of
from catalog.readers.sql.library import Library
from catalog.readers.sql.model import (
    DEFAULT_LIMITS,
    Checked,
    Drop,
    GapKind,
    Limits,
    Schemas,
    ScriptLineage,
    Statement,
    StatementKind,
    TableRef,
)
from catalog.readers.sql.named_columns import trace_named_columns
from catalog.readers.sql.pieces import Checkpoint, read_pieces
from catalog.readers.sql.session import Session
from catalog.readers.sql.state import Temporary
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.syntax.declarative import is_pipeline
from catalog.readers.sql.syntax.limits import without_long_statements
from catalog.readers.sql.syntax.split import Role, script_pieces
from catalog.readers.sql.terms import Terms
from catalog.readers.sql.variants import added_up
from catalog.readers.unknowns import OTHERWISE

# Python frames for one level of nesting, with room to spare.
_FRAMES_A_LEVEL = 40
_LEAVE_FAULTS = {
    GapKind.AMBIGUOUS_COLUMN,
    GapKind.UNKNOWN_COLUMN,
    GapKind.ASSUMPTION,
    GapKind.UNRESOLVED_STAR,
}


@collector_paused()
def analyze(
    sql: str,
    *,
    dialect: str | None = None,
    default_catalog: str | None = None,
    default_schema: str | None = None,
    schemas: Schemas | None = None,
    limits: Limits = DEFAULT_LIMITS,
    checkpoint: Checkpoint | None = None,
    definitions: Definitions | None = None,
    is_alone: bool = False,
    checks: bool = False,
) -> ScriptLineage:
    """The lineage of each statement. Bad SQL gives gaps; an unknown dialect, BadInputError.

    `definitions` are those of other scripts. With `is_alone`, none can use what it makes.
    With `checks`, the answer also has what each statement names, and what a database would refuse.
    """
    sys.setrecursionlimit(
        max(sys.getrecursionlimit(), 1000 + limits.nesting_depth * _FRAMES_A_LEVEL)
    )
    sql, refusals = without_long_statements(sql, limits)
    definitions = definitions or Definitions()
    variants: list[list[Statement]] = []
    missing: dict[TableRef, None] = {}
    defined: list[Definition] = []
    numbers, lines_before = count(), 0
    terms, checked = Terms() if checks else None, list[list[Checked]]()
    # Statements are numbered on from one variant to the next.
    numbered = checkpoint and (lambda _: checkpoint(next(numbers)))
    for variant in sql.split(OTHERWISE):
        grammar, pieces = script_pieces("\n" * lines_before + variant, dialect)
        session = Session(grammar, default_catalog, default_schema, schemas)
        session.is_pipeline, session.is_alone = is_pipeline(sql, grammar), is_alone
        bare = Session(grammar, default_catalog, default_schema, None)
        for each in (session, bare):
            each.surround(definitions.surroundings)
        own = inventory_of(pieces, bare).definitions
        session.library, session.limits = Library(definitions, own), limits
        session.unmade = set(map(lowered, own.tables))
        session.terms = terms
        done = read_pieces(session, pieces, checkpoint=numbered)
        variants.append(_statements(done, session))
        checked.append([_checked(x, x.checks, session) for x in done if x.checks])
        session.close()
        missing |= dict.fromkeys(table.ref for table in session.missing)
        defined += each_of(own)
        lines_before += variant.count("\n") + OTHERWISE.count("\n")
    statements = [Statement(gap.line, "", StatementKind.UNKNOWN, gaps=(gap,)) for gap in refusals]
    statements += added_up(variants)
    if refusals:
        statements.sort(key=lambda statement: statement.line)
    found = tuple(statements), tuple(missing), gathered(defined)
    return ScriptLineage(*found, _in_any_variant(checked), tuple(terms.numbers if terms else ()))


def _checked(reading: Reading, checks: Checks, session: Session) -> Checked:
    # What was not understood may be where a missing column comes from.
    is_sure = all(gap.kind in _LEAVE_FAULTS for gap in reading.gaps.values())
    return Checked(
        _statement(reading, session),
        tuple(checks.named),
        tuple(checks.faults.values() if is_sure else ()),
        tuple(checks.outlines),
        tuple(checks.keyed),
        checks.is_positional,
    )


def _in_any_variant(variants: list[list[Checked]]) -> tuple[Checked, ...]:
    """No run may go the way of one variant, so a fault counts only if all have it."""
    faults = ({x.message for each in checked for x in each.faults} for checked in variants)
    common = set.intersection(*faults)
    return tuple(
        each._replace(faults=tuple(x for x in each.faults if x.message in common))
        for checked in variants
        for each in checked
    )


def _statements(done: list[Reading], session: Session) -> list[Statement]:
    """Only at the end is it known which temporary tables were read, and so seen through."""
    trace_named_columns(done)
    statements = [_statement(each, session) for each in done]
    return [
        statement
        for statement, each in zip(statements, done, strict=True)
        if (each.role is Role.STATEMENT and not each.is_frame) or statement.reads or statement.gaps
    ]


def _is_shown(temporary: Temporary | None) -> bool:
    return temporary is None or not temporary.was_read


def _statement(reading: Reading, session: Session) -> Statement:
    writes = tuple(write for write, temporary in reading.writes if _is_shown(temporary))
    changes = tuple(
        change
        for change, temporary in reading.changes
        if _is_shown(temporary)
        # Scripts clear the way for a temporary table before they make it.
        and not (
            isinstance(change, Drop) and not temporary and change.table in session.ever_temporary
        )
    )
    gaps = [gap for gap in reading.gaps.values() if _is_shown(reading.passed_on.get(gap.message))]
    return Statement(
        line=reading.start[0],
        text=reading.source.span(reading.tokens),
        kind=reading.kind,
        reads=tuple(table.ref for table in reading.reads),
        writes=writes,
        changes=changes,
        result=reading.result,
        result_columns=reading.result_columns,
        gaps=tuple(gaps),
        routine=reading.routine.name if reading.routine else None,
        is_inner=reading.is_inner,
        temporaries=(
            *((held.table.ref, None) for _, held in reading.writes if held),
            *((held.table.ref, change) for change, held in reading.changes if held),
        ),
    )
