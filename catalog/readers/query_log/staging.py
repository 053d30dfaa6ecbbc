"""Finds the staging tables that a log names anew for each run.

One counts if the log makes it, fills it, reads it and drops it. It is then read as a temporary
table, so that each run leads from its own inputs to its own outputs, whatever the others do.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from catalog.readers.generated_names import is_generated_table, lasting_table_name
from catalog.readers.query_log.model import LoggedQuery
from catalog.readers.query_log.templates import Template
from catalog.readers.sql.model import Statement, TableRef

#: Stands for the generated part of a name.
MARK = "generated_id"
MAX_OPEN_ROWS = 1000
#: Each table of a row costs a pass over its text.
MAX_TABLES = 20
_PART = r'(?:#{0,2}[\w$]++|"[^"\n]++"|`[^`\n]++`|\[[\w$ -]++\])'
_NAME = rf"{_PART}(?:\.{_PART})*+"
_WORD = re.compile(r"[\w$]+")
_CREATE = re.compile(
    r"\bCREATE\s+(?:OR\s+REPLACE\s+)?(?:TRANSIENT\s+|UNLOGGED\s+"
    r"|(?P<temporary>(?:LOCAL\s+)?(?:TEMP|TEMPORARY|VOLATILE)\s+))?"
    rf"(?P<table>TABLE)\s+(?:IF\s+NOT\s+EXISTS\s+)?(?P<name>{_NAME})",
    re.IGNORECASE,
)
_DROP = re.compile(rf"\bDROP\s+TABLE\s+(?:IF\s+EXISTS\s+)?(?P<name>{_NAME})(?!\s*,)", re.IGNORECASE)
_USE = re.compile(
    rf"(?:\b(?:(?P<reads>FROM|JOIN|USING)|(?P<fills>INTO|COPY))\s+)?(?P<name>{_NAME})",
    re.IGNORECASE,
)
_HAS_SOURCE = re.compile(r"\b(?:CLONE|USING|FROM(?!\s+(?:STDIN|VALUES)\b))\b", re.IGNORECASE)
#: With these, the table may live on under another name, or in something that is defined.
_OUTLIVES = re.compile(
    r"\b(?:ALTER|RENAME|VIEW|STREAM|PROCEDURE|FUNCTION|CALL|EXEC|EXECUTE|LOCATION)\b(?=\s+[^\s,=])",
    re.IGNORECASE,
)
#: A session with none of these gives its names no meanings of its own.
HAS_STATE = re.compile(
    r"#|\b(?:TEMP|TEMPORARY|VOLATILE|USE|DATABASE|\w*SCHEMA|CATALOG|search_path|pg_temp|_SESSION)\b",
    re.IGNORECASE,
)
#: Spelled so that it can be told from the row's own words, and taken out again.
_TEMPORARY = "TEMPORARy "


def _label(name: str) -> str:
    return "".join(_WORD.findall(name.rpartition(".")[2])[-1:])


def _made(sql: str) -> Iterator[tuple[str, re.Match[str]]]:
    found = _CREATE.finditer(sql) if "create" in sql.lower() else ()
    return ((label, x) for x in found if is_generated_table(label := _label(x["name"])))


def _is_temporary(create: re.Match[str]) -> bool:
    return bool(create["temporary"]) or create["name"].startswith("#")


@dataclass
class Life:
    """Of one table, in the rows that name it."""

    name: str
    made_at: int
    rows: list[int] = field(default_factory=list)
    read_in: list[int] = field(default_factory=list)
    is_filled: bool = False
    is_dropped: bool = False
    is_in_doubt: bool = False

    def take(self, number: int, query: LoggedQuery) -> None:
        sql, label = query.text, _label(self.name).lower()
        self.rows.append(number)
        self.is_in_doubt |= self.is_dropped or query.is_cut or bool(_OUTLIVES.search(sql))
        drops = [x for x in _DROP.finditer(sql) if x["name"] == self.name]
        if number < self.made_at:
            # Only to clear the way.
            self.is_in_doubt |= not (drops and drops[0][0] == sql.strip(" \n;"))
            return
        uses = [x for x in _USE.finditer(sql) if _label(x["name"]).lower() == label]
        self.is_in_doubt |= any(x["name"] != self.name for x in uses)
        fills = number == self.made_at or any(x["fills"] for x in uses)
        self.is_filled |= fills and bool(_HAS_SOURCE.search(sql))
        if any(x["reads"] for x in uses):
            self.read_in.append(number)
        self.is_dropped = bool(drops and uses) and drops[-1].end() == uses[-1].end()
        self.is_in_doubt |= label in ".".join(query.destination).lower()


def staging_tables(queries: Sequence[LoggedQuery]) -> dict[str, Life]:
    """By the last part of their names. The queries are in order of time."""
    lives: dict[str, Life] = {}
    for number, query in enumerate(queries):
        for label, create in _made(query.text):
            life = lives.setdefault(label.lower(), Life(create["name"], number))
            life.is_in_doubt |= _is_temporary(create)
    for number, query in enumerate(queries if lives else ()):
        words = _WORD.findall(" ".join((query.text, *query.destination)).lower())
        for label in (named := lives.keys() & words):
            if len(named) > MAX_TABLES:
                lives[label].is_in_doubt = True
            else:
                lives[label].take(number, query)
    ended = (x for x in lives.values() if x.is_filled and x.read_in and x.is_dropped)
    return {_label(x.name): x for x in ended if not x.is_in_doubt}


def generated_in(sql: str, staging: Collection[str]) -> tuple[str, ...]:
    """The generated names that a script makes: of temporary tables, and of those in `staging`."""
    made: dict[str, bool] = {}
    for label, create in _made(sql):
        made[label] = made.get(label, True) and (label in staging or _is_temporary(create))
    return tuple(filter(made.get, made))


def _as_temporary(sql: str, labels: Collection[str], word: str) -> str:
    for label, create in reversed(list(_made(sql))):
        if label in labels and not _is_temporary(create):
            sql = sql[: create.start("table")] + word + sql[create.start("table") :]
    return sql


def _marks(labels: Sequence[str]) -> dict[str, str]:
    numbered = enumerate(labels[:MAX_TABLES], 1)
    return {label: lasting_table_name(label, f"{MARK}{number}_") for number, label in numbered}


def with_lasting_names(sql: str, labels: Sequence[str]) -> Template:
    """The script as every run has it, with these tables as temporary ones."""
    if not labels:
        return Template(sql)
    marks = {
        label: mark
        for label, mark in _marks(labels).items()
        if sql.lower().count(label.lower()) == sql.count(label) and MARK not in sql
    }
    text = _WORD.sub(lambda x: marks.get(x[0], x[0]), _as_temporary(sql, labels, _TEMPORARY))
    return Template(text, {_TEMPORARY: ""} | {mark: label for label, mark in marks.items()})


def for_session(statement: Statement, labels: Sequence[str]) -> Statement:
    """As later rows need it: it makes temporary tables, under the names that those rows use."""
    given = {mark.lower(): label for label, mark in _marks(labels).items()}

    def named(ref: TableRef) -> TableRef:
        return TableRef((_WORD.sub(lambda x: given.get(x[0].lower(), x[0]), ref.parts[-1]),))

    return replace(
        statement,
        text=_as_temporary(statement.text, labels, "TEMPORARY "),
        temporaries=tuple((named(ref), change) for ref, change in statement.temporaries),
    )


class OpenTables:
    """Tells where a log can be cut without parting a staging table from its DROP."""

    def __init__(self) -> None:
        self._count, self._made_at = 0, dict[str, int]()

    def __bool__(self) -> bool:
        return any(self._count - at < MAX_OPEN_ROWS for at in self._made_at.values())

    def take(self, sql: str) -> None:
        self._count += 1
        for label, create in _made(sql):
            if not _is_temporary(create):
                self._made_at[label] = self._count
        for drop in _DROP.finditer(sql) if self._made_at else ():
            self._made_at.pop(_label(drop["name"]), None)
