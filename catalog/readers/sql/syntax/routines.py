"""Reads the head of a procedure, function, trigger, package or task, up to its body."""

from dataclasses import dataclass, field
from enum import Enum, auto

from sqlglot.tokenizer_core import Token

from catalog.readers.sql.syntax.cursor import STRINGS, Cursor, Name, top_level, word

_KINDS = (
    *("PROCEDURE", "PROC", "FUNCTION", "TABLE FUNCTION", "TRIGGER", "PACKAGE BODY", "PACKAGE"),
    *("TASK", "MACRO", "EVENT", "PIPE"),
)
_MODIFIERS = (
    *("OR REPLACE", "OR ALTER", "EDITIONABLE", "NONEDITIONABLE", "TEMP", "TEMPORARY", "SECURE"),
    *("AGGREGATE", "CONSTRAINT", "EXTERNAL"),
)
_SQL_LANGUAGES = frozenset({"SQL", "PLPGSQL"})
_STATEMENT_WORDS = frozenset(
    {"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "SET", "CALL", "RETURN", "COPY"}
)


class Body(Enum):
    NONE = auto()
    FOREIGN = auto()
    # Runs to its END, or to the end of the batch.
    BLOCK = auto()
    STATEMENT = auto()
    # Statements between brackets, or in a string.
    GROUP = auto()
    STRING = auto()


@dataclass(slots=True, eq=False)
class Header:
    name: str
    start: int
    is_nested: bool
    body: Body = Body.NONE
    parameters: list[list[Token]] = field(default_factory=list)
    # The body begins with declarations, and no DECLARE.
    declares: bool = False
    # The table whose rows a trigger sees as NEW and OLD.
    table: Name | None = None


def routine_header(cursor: Cursor, nested: bool) -> Header | None:
    """If a routine begins here, moves to its body."""
    ahead = cursor.fork()
    verb = ahead.take("CREATE", "ALTER", "REPLACE")
    if not verb and not (nested and ahead.peek() in {"PROCEDURE", "FUNCTION"}):
        return None
    ahead.take_all(*_MODIFIERS)
    if ahead.take("DEFINER"):
        ahead.until(*_KINDS, "VIEW", ";")
    kind = ahead.take(*_KINDS)
    family = cursor.source.grammar.family
    if not kind or (verb == "ALTER" and family != "tsql"):
        return None
    ahead.take("IF NOT EXISTS")
    header = Header(".".join(part.text for part in ahead.name()), cursor.index, not verb)
    if ahead.peek() == "(":
        header.parameters = [_from_name(item) for item in ahead.group().items()]
    if kind == "TRIGGER":
        _skip_trigger_event(ahead, header)
    if family == "tsql":
        _find_tsql_body(ahead, header)
    else:
        _find_body(ahead, header, kind)
    cursor.index = ahead.index
    return header


def _from_name(parameter: Cursor) -> list[Token]:
    parameter.take("IN OUT", "INOUT", "IN", "OUT", "VARIADIC")
    return parameter.rest()[: 2 if parameter.peek() == "@" else 1]


def _skip_trigger_event(cursor: Cursor, header: Header) -> None:
    if cursor.seek("ON"):
        header.table = cursor.name()
    if cursor.source.grammar.family != "tsql":
        cursor.take("FOR EACH ROW")


def _find_tsql_body(cursor: Cursor, header: Header) -> None:
    for index, text in top_level(cursor.tokens, cursor.index):
        before = [word(token) for token in cursor.tokens[max(index - 2, 0) : index]]
        if text == "AS" and before[-1] not in {"EXECUTE", "EXEC"} and before[0] != "@":
            cursor.index = index + 1
            header.body = Body.FOREIGN if cursor.peek() == "EXTERNAL" else Body.BLOCK
            return
    raise cursor.error("Expected AS")


def _find_body(cursor: Cursor, header: Header, kind: str) -> None:
    family = cursor.source.grammar.family
    is_function = kind.endswith("FUNCTION") or (kind == "MACRO" and family != "teradata")
    if _language(cursor) not in _SQL_LANGUAGES:
        # A function returns a value; only a procedure is likely to hide writes.
        header.body = Body.NONE if is_function else Body.FOREIGN
        return
    for cursor.index, text in top_level(cursor.tokens, cursor.index):  # noqa: B020
        if text == ";":
            return
        if text in {"BEGIN", "DECLARE"}:
            header.body = Body.BLOCK
            return
        if text == "IS" and (kind == "TASK" or cursor.peek(1) in {"NULL", "NOT"}):
            continue
        if text in {"AS", "IS", "DO"} and cursor.peek(-1) not in {"EXECUTE", "NEW", "OLD", "TABLE"}:
            cursor.next()
            _classify_body(cursor, header, kind, is_function)
            return
        is_return_type = text == "RETURN" and family in {"oracle", "generic"}
        is_bare = family not in _QUOTED_BODIES or text == "RETURN"
        if text in _STATEMENT_WORDS and is_bare and not is_return_type:
            header.body = Body.STATEMENT
            return


_QUOTED_BODIES = frozenset({"postgres", "redshift", "snowflake"})


def _language(cursor: Cursor) -> str:
    for index, text in top_level(cursor.tokens, cursor.index):
        if text in {";", "BEGIN", "SELECT"}:
            break
        if text == "LANGUAGE" and index + 1 < len(cursor.tokens):
            return cursor.tokens[index + 1].text.upper()
    return "SQL"


def _classify_body(cursor: Cursor, header: Header, kind: str, is_function: bool) -> None:
    family = cursor.source.grammar.family
    text = cursor.peek()
    if not cursor.done and cursor.tokens[cursor.index].token_type in STRINGS:
        # A function's string may also hold a class name, or a bare expression.
        first = cursor.tokens[cursor.index].text.replace("(", " ").upper().split()[:1]
        is_script = family in {"postgres", "redshift"} or not is_function
        if is_script or {*first} & {"SELECT", "WITH", "BEGIN", "DECLARE"}:
            header.body = Body.STRING
    elif text in {"BEGIN", "DECLARE"}:
        header.body = Body.BLOCK
    elif text == "(" and not is_function:
        header.body = Body.GROUP
    elif cursor.take("TABLE") or cursor.at_query or kind in {"TASK", "PIPE", "EVENT"}:
        header.body = Body.STATEMENT
    elif family in {"oracle", "generic"} and text != "(":
        header.body, header.declares = Body.BLOCK, True
    elif not is_function:
        header.body = Body.STATEMENT
