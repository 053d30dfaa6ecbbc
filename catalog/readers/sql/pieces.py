"""Reads the pieces of a script, of a called routine, or of SQL that was built as a string."""

import logging
from collections.abc import Callable, Iterable
from functools import partial

from sqlglot.tokenizer_core import TokenType

from catalog.readers.sql.collector import collect_if_due
from catalog.readers.sql.dialects import GENERIC, GUESSES, grammar_for
from catalog.readers.sql.known_schemas import SchemaLookupError
from catalog.readers.sql.model import Gap, GapKind, Limits, StatementKind
from catalog.readers.sql.query.select import read_query
from catalog.readers.sql.session import Session
from catalog.readers.sql.state import Suspended
from catalog.readers.sql.statement_builder import AbandonedError, Readers, Reading
from catalog.readers.sql.statements.calls import read_execute
from catalog.readers.sql.statements.dispatch import read_statement
from catalog.readers.sql.statements.following import follow
from catalog.readers.sql.statements.keys import check_keys
from catalog.readers.sql.statements.modify import read_modification
from catalog.readers.sql.statements.routines import enter
from catalog.readers.sql.statements.texts import texts_of
from catalog.readers.sql.syntax.cursor import Cursor, SqlSyntaxError
from catalog.readers.sql.syntax.likely import likely_dialect
from catalog.readers.sql.syntax.limits import exceeded_limit, too_deep
from catalog.readers.sql.syntax.routines import Header
from catalog.readers.sql.syntax.source import Source
from catalog.readers.sql.syntax.split import Piece
from catalog.readers.sql.unknown_parts import read_with_unknowns
from catalog.readers.sql.unrendered import note_unrendered
from catalog.readers.unknowns import has_unknown

logger = logging.getLogger(__name__)

# Called before each statement, with its number. May give a reason not to read it.
Checkpoint = Callable[[int], str | None]


def read_pieces(
    session: Session,
    pieces: Iterable[Piece],
    inside: Header | None = None,
    checkpoint: Checkpoint | None = None,
) -> list[Reading]:
    """`inside` is the routine that the session is already in."""
    done: list[Reading] = []
    home = entered = _unit(inside)
    outside: Suspended | None = None
    for number, piece in enumerate(pieces):
        if (unit := _unit(piece.routine) or home) is not entered:
            if outside:
                session.resume(outside)
            entered, outside = unit, None if unit is home else session.suspend()
            if unit and outside:
                enter(session, unit, session.defaults)
        collect_if_due()
        refusal = checkpoint(number) if checkpoint else None
        text, limits = piece.source.span(piece.tokens), session.limits
        if refusal := refusal or exceeded_limit(text, piece.tokens, limits):
            done.append(_failed(session, piece, GapKind.LIMIT, refusal))
        else:
            reading = _read(session, piece, limits)
            for each in reading.inner:
                each.is_inner = True
            done += [reading, *reading.inner]
    if outside:
        session.resume(outside)
    return done


def _unit(routine: Header | None) -> Header | None:
    """The routine or package whose variables it shares. None for a block's local routine."""
    return routine.outermost if routine and not routine.outermost.is_nested else None


READERS = Readers(read_query, read_modification, read_pieces, follow, read_execute, texts_of)


def _read(session: Session, piece: Piece, limits: Limits) -> Reading:
    try:
        if has_unknown(piece.source.span(piece.tokens)):
            return read_with_unknowns(piece, partial(_read_in_any_dialect, session))
        return _read_in_any_dialect(session, piece)
    except SqlSyntaxError as error:
        return _failed(session, piece, GapKind.SYNTAX, str(error), (error.line, error.column))
    except RecursionError:
        return _failed(session, piece, GapKind.LIMIT, too_deep(limits))
    except SchemaLookupError as error:
        raise error.cause from None
    except Exception:
        # A tree of a shape that was not foreseen must not cost the rest of the script.
        logger.debug("Cannot read a statement", exc_info=True)
        message = "The statement has a form that cannot be read."
        return _failed(session, piece, GapKind.INTERNAL, message)


def _read_in_any_dialect(session: Session, piece: Piece) -> Reading:
    if piece.source.grammar.name != GENERIC or not piece.tokens:
        return _read_as_it_is(session, piece)
    likely = likely_dialect(piece.source.span(piece.tokens), piece.tokens)
    if likely and (reading := _read_as(likely, session, piece)):
        return reading
    try:
        return _read_as_it_is(session, piece)
    except SqlSyntaxError:
        for name in GUESSES:
            if reading := _read_as(name, session, piece):
                return reading
        raise


def _read_as(dialect: str, session: Session, piece: Piece) -> Reading | None:
    """None if that dialect refuses the statement."""
    text, start = piece.source.span(piece.tokens), piece.source.position(piece.tokens[0].start)
    source = Source(text, grammar_for(dialect), *start)
    tokens = source.tokens()
    if not tokens:
        return None
    try:
        return _read_as_it_is(
            session, Piece(source, tokens, piece.role, piece.routine, piece.branch)
        )
    except SqlSyntaxError:
        return None


def _read_as_it_is(session: Session, piece: Piece) -> Reading:
    for index, token in enumerate(piece.tokens if piece.source.has_unclosed else ()):
        if token.token_type is TokenType.UNKNOWN and not token.text:
            raise Cursor(piece.source, piece.tokens, index).error(
                "A quote or comment is not closed"
            )
    reading = Reading(session, piece, READERS)
    try:
        read_statement(reading, piece)
        if reading.checks:
            check_keys(reading)
    except AbandonedError:
        reading.kind = StatementKind.UNKNOWN
    note_unrendered(reading)
    session.last_result = reading.selects
    reading.release_trees()
    return reading


def _failed(
    session: Session, piece: Piece, kind: GapKind, message: str, at: tuple[int, int] | None = None
) -> Reading:
    reading = Reading(session, piece, READERS)
    reading.kind, session.last_result = StatementKind.UNKNOWN, None
    reading.gaps[message] = Gap(kind, message, *(at or reading.start))
    return reading
