"""The tables that a script reads, creates and fills, from its tokens alone.

It is several times quicker than an analysis, and only serves as evidence for a convention.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from sqlglot.tokenizer_core import TokenType

from catalog.readers.sql.dialects import grammar_of_script
from catalog.readers.sql.syntax.cursor import Cursor, SqlSyntaxError, top_level, word
from catalog.readers.sql.syntax.source import script_source
from catalog.readers.sql.syntax.split import Role, split
from catalog.readers.unknowns import OTHERWISE

Parts = tuple[str, ...]
MAX_CHARACTERS = 2_000_000
#: Of a script that only inserts values, so many characters are enough.
DUMP_START = 50_000
_CHANGES = ("INSERT", "MERGE", "UPDATE", "DELETE", "COPY")
_ENDS_FROM = frozenset(
    {"SELECT", "WHERE", "GROUP BY", "ORDER BY", "HAVING", "QUALIFY", "WINDOW", "LIMIT", "SET"}
    | {"LATERAL", "WHEN", "RETURNING"}
)
_NO_TABLE = frozenset({"(", "LATERAL", "VALUES", "ONLY"})
_TEMPORARY = ("TEMP", "TEMPORARY", "VOLATILE")
_MODIFIERS = (
    *("OR REPLACE", "OR ALTER", "OR REFRESH", "GLOBAL", "LOCAL", "EXTERNAL", "TRANSIENT", "SECURE"),
    *("MATERIALIZED", "UNLOGGED", "DYNAMIC", "STREAMING", "LIVE", "MULTISET", "FORCE", *_TEMPORARY),
)
_STARTS_BY_CREATING = re.compile(
    r"(?:\s++|--[^\n]*+\n)*+create\s++(?:or\s++replace\s++)?(?:table|view)\s++"
    r"(?:if\s++not\s++exists\s++)?[a-z_][\w.]*+\s*+(?:\(|as\b)",
    re.IGNORECASE,
)


def surely_creates(sql: str) -> bool:
    """A glance at its first statement, which spares most files a scan."""
    return _STARTS_BY_CREATING.match(sql) is not None


@dataclass
class Scan:
    reads: set[Parts] = field(default_factory=set)
    creates: set[Parts] = field(default_factory=set)
    #: The tables that it puts rows in, and its views.
    fills: set[Parts] = field(default_factory=set)
    #: The line at which each of its bare SELECTs starts.
    queries: list[int] = field(default_factory=list)


def folded(parts: Parts) -> Parts:
    return tuple(part.lower() for part in parts)


def scan_of(sql: str, dialect: str | None) -> Scan:
    """A template's variants each repeat its queries."""
    found, *others = (_scan_of_variant(variant, dialect) for variant in sql.split(OTHERWISE))
    for other in others:
        found.reads |= other.reads
        found.creates |= other.creates
        found.fills |= other.fills
        found.queries = max(found.queries, other.queries, key=len)
    return found


def _scan_of_variant(sql: str, dialect: str | None) -> Scan:
    is_dump = len(sql) > DUMP_START and not re.search(r"\b(?:select|create)\b", sql.lower())
    text, found = sql[: DUMP_START if is_dump else MAX_CHARACTERS], Scan()
    local = set[Parts]()
    for piece in split(script_source(text, grammar_of_script(text, dialect))):
        cursor = Cursor(piece.source, piece.tokens)
        found.reads.update(_reads(cursor.fork(), local))
        if piece.role is Role.STATEMENT:
            with suppress(SqlSyntaxError):
                if _is_query(cursor, found, local) and not piece.routine and text == sql:
                    found.queries.append(piece.source.position(piece.tokens[0].start)[0])
    for names in (found.reads, found.fills):
        names -= {x for x in names if folded(x) in local or x[-1].startswith(("#", "@"))}
    return found


def _name(cursor: Cursor) -> Parts:
    return tuple(part.text for part in cursor.name())


def _is_query(cursor: Cursor, found: Scan, local: set[Parts]) -> bool:
    """Notes what any other statement writes. `local` gets its temporary tables."""
    if cursor.take("CREATE"):
        is_temporary = not cursor.take_all(*_MODIFIERS).isdisjoint(_TEMPORARY)
        if cursor.take("TABLE", "VIEW"):
            cursor.take("IF NOT EXISTS")
            name = _name(cursor)
            if is_temporary or name[-1].startswith("#"):
                local.add(folded(name))
            else:
                found.creates.add(name)
                if any(x.token_type is TokenType.SELECT for x in cursor.rest()):
                    found.fills.add(name)
        return False
    is_query = cursor.at_query
    verb = cursor.seek("SELECT", *_CHANGES) if is_query else cursor.take(*_CHANGES)
    if verb in _CHANGES:
        cursor.take_all("INTO", "OVERWRITE", "TABLE", "FROM", "LOCAL")
        found.fills.add(_name(cursor))
        return False
    if is_query and any(text == "INTO" for _, text in top_level(cursor.tokens)):
        cursor.seek("INTO")
        if cursor.take_all("TABLE", *_TEMPORARY) - {"TABLE"}:
            local.add(folded(_name(cursor)))
        elif not (name := _name(cursor))[-1].startswith(("#", "@")):
            found.creates.add(name)
            found.fills.add(name)
        return False
    return is_query


def _reads(cursor: Cursor, local: set[Parts]) -> Iterator[Parts]:
    """`local` gets the names of its WITH queries."""
    tokens = cursor.tokens
    words = [*map(word, tokens), "", ""]
    # For each open bracket: the last of SELECT and FROM in it, or nothing, as in EXTRACT(a FROM b).
    clauses = ["SELECT"]
    for index, current in enumerate(words):
        if current in {"(", "["}:
            clauses.append("")
        elif current in {")", "]"}:
            clauses = clauses[:-1] or clauses
        elif current in _ENDS_FROM:
            clauses[-1] = "SELECT"
        elif current == "AS" and words[index + 1] in {"(", "MATERIALIZED"} and index:
            local.add((tokens[index - 1].text.lower(),))
        elif (
            (current == "FROM" and clauses[-1] and words[index - 1] != "DISTINCT")
            or (current == "," and clauses[-1] == "FROM")
            or current in {"JOIN", "USING"}
        ):
            clauses[-1], cursor.index = "FROM", index + 1
            if not (cursor.at_string or cursor.peek() in _NO_TABLE):
                with suppress(SqlSyntaxError):
                    name = _name(cursor)
                    if cursor.peek() != "(":
                        yield name
