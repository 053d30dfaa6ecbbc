"""Takes INTO out of SELECT, RETURNING and OUTPUT: it may name variables, a table or a file."""

from dataclasses import dataclass, field

from sqlglot.tokenizer_core import Token, TokenType

from catalog.readers.sql.syntax.cursor import Cursor, Name, top_level

_LISTS = frozenset({"SELECT", "SEL", "RETURNING", "RETURN", "OUTPUT"})
_INTO = (TokenType.INTO, TokenType.BULK_COLLECT_INTO)
_WRITES = frozenset({"INSERT", "MERGE", "REPLACE"})


@dataclass(slots=True)
class Into:
    names: list[Name] = field(default_factory=list)
    path: str | None = None
    is_table: bool = False
    is_temporary: bool = False
    # OUTPUT ... INTO adds rows to a table that exists.
    appends: bool = False
    columns: list[str] = field(default_factory=list)


def without_into(cursor: Cursor) -> tuple[list[Token], Into | None]:
    tokens = cursor.rest()
    if not any(token.token_type in _INTO for token in tokens[2:]):
        return tokens, None
    clause = ""
    for index, text in top_level(tokens):
        if text in _LISTS or (text in _WRITES and cursor.fork(tokens).peek(index + 1) != "("):
            clause = text
        elif tokens[index].token_type in _INTO and clause in _LISTS:
            rest = Cursor(cursor.source, tokens, index + 1)
            start = index - 2 if rest.peek(-2) == "COLLECT" else index
            into = _read_into(rest, appends=clause == "OUTPUT")
            return tokens[:start] + rest.rest(), into
    return tokens, None


def _read_into(cursor: Cursor, appends: bool) -> Into:
    into = Into(appends=appends)
    if cursor.take("OUTFILE S3", "OUTFILE", "DUMPFILE"):
        into.path = cursor.next().text
        cursor.until("FROM")
        return into
    words = set()
    while cursor.peek(1) not in {"FROM", ".", ",", ""} and (
        found := cursor.take("STRICT", "TEMPORARY", "TEMP", "UNLOGGED", "LOCAL", "GLOBAL", "TABLE")
    ):
        words.add(found)
    into.is_table = bool(words - {"STRICT"})
    into.is_temporary = bool(words & {"TEMP", "TEMPORARY"})
    into.names.append(cursor.name())
    while cursor.take(","):
        into.names.append(cursor.name())
    if cursor.source.grammar.family == "tsql" and cursor.take("ON"):
        # The new table's filegroup.
        cursor.next()
    if appends and cursor.peek() == "(":
        into.columns = [item.column_name() for item in cursor.group().items()]
    if appends and cursor.peek() == "OUTPUT":
        cursor.until("FROM", "WHERE", "VALUES", "SELECT")
    return into
