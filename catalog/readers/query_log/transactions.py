"""Finds the rows of one session whose work did not last, or is told by other rows."""

import re
from collections.abc import Iterable, Iterator

from catalog.readers.query_log.model import Entry, LeftOut, Outcome

FLAGS = re.IGNORECASE | re.DOTALL
COMMENTS = re.compile(r"(?:\s|/\*.*?\*/|--[^\n]*)*+", FLAGS)
BEGIN = re.compile(
    r"(?:BEGIN(?:\s+(?:TRANSACTION|WORK|ISOLATION|READ|NAME)\b[\w ,]*)?|START\s+TRANSACTION[\w ,]*)"
    rf"{COMMENTS.pattern}(?:;|$)",
    FLAGS,
)
ENDING = r"(?:\s+(?:WORK|TRANSACTION))?(?:\s+AND(?:\s+NO)?\s+CHAIN)?[\s;]*+"
ENDING += r"(?:(?:/\*.*?\*/|--[^\n]*+)[\s;]*+)*+\Z"
COMMIT = re.compile(rf"(?:(?:^|;)\s*COMMIT|^END){ENDING}", FLAGS)
ROLLBACK = re.compile(rf"(?:^|;)\s*(?:ROLLBACK|ABORT){ENDING}", FLAGS)
SAVEPOINT = re.compile(
    r"(?:(ROLLBACK)(?:\s+\w+)?\s+TO(?:\s+SAVEPOINT)?|SAVEPOINT)\s+([^\s;]+)", FLAGS
)
AUTOCOMMIT = re.compile(r"(?:ALTER\s+SESSION\s+)?SET\b[^;]*?\bAUTOCOMMIT\s*=\s*'?(\w+)", FLAGS)
READ = re.compile(r"(?:SELECT|WITH|TABLE|SHOW|\()(?!.*\b(?:INTO|UPDATE|DELETE|MERGE)\b)", FLAGS)
DML = re.compile(
    r"(?:INSERT|UPDATE|DELETE|MERGE|REPLACE|TRUNCATE|COPY|LOAD|WITH|CALL|EXECUTE|BEGIN)\b", FLAGS
)
#: In these an error ends the whole transaction.
ALL_OR_NOTHING = {"postgres", "redshift"}
#: In these a rollback undoes only changes of rows, and these statements commit them.
DDL_COMMITS: dict[str | None, re.Pattern[str]] = {
    "snowflake": re.compile(
        r"(?:CREATE|ALTER(?!\s+SESSION)|DROP|UNDROP|COMMENT|GRANT|REVOKE)\b", FLAGS
    ),
    "mysql": re.compile(
        r"(?:CREATE|DROP)\b(?!(?:\s+OR\s+REPLACE)?\s+TEMPORARY)"
        r"|(?:ALTER|RENAME|TRUNCATE|LOCK|ANALYZE|OPTIMIZE|REPAIR|FLUSH|GRANT|REVOKE)\b",
        FLAGS,
    ),
}
#: In these, the end of a connection or a script undoes what it has left open.
ABANDON_AT_END = {"postgres", "mysql", "bigquery"}

#: An entry, with a number of the caller's.
Numbered = tuple[int, Entry]
Verdict = tuple[int, LeftOut]


def without_comments(text: str) -> str:
    """From its first word on."""
    start = COMMENTS.match(text)
    return text[start.end() if start else 0 :]


def left_out_of(session: Iterable[Numbered]) -> Iterator[Verdict]:
    """Takes a session's entries in order. It holds only the numbers of an open transaction."""
    transaction = _Transaction()
    scripts: dict[str, int] = {}
    parents: set[str | None] = set()
    for number, entry, is_start_of_failure in _paired(session):
        if entry.script and entry.outcome is not Outcome.FAILED:
            scripts[entry.script] = number
        parents.add(entry.parent)
        if is_start_of_failure:
            yield number, LeftOut.REPEATED
        else:
            yield from transaction.take(number, entry)
    yield from transaction.at_end()
    # A script's own rows show which of its statements ran.
    yield from (
        (number, LeftOut.REPEATED) for script, number in scripts.items() if script in parents
    )


def _paired(session: Iterable[Numbered]) -> Iterator[tuple[int, Entry, bool]]:
    last: Numbered | None = None
    for number, entry in session:
        if last:
            yield *last, _is_failure_of(last[1], entry)
        last = number, entry
    if last:
        yield *last, False


def _is_failure_of(start: Entry, entry: Entry) -> bool:
    if start.outcome is not Outcome.STARTED or entry.outcome is not Outcome.FAILED:
        return False
    text = entry.query.text
    return text == start.query.text if text else entry.transaction == start.transaction


class _Transaction:
    def __init__(self) -> None:
        self._held: list[int] = []
        self._savepoints: dict[str, int] = {}
        self._id: str | None = None
        self._is_open = self._has_failed = self._ended_badly = False
        self._autocommits = True
        self._dialect: str | None = None

    def take(self, number: int, entry: Entry) -> Iterator[Verdict]:
        text = without_comments(entry.query.text)
        self._dialect, has_failed = entry.query.dialect, entry.outcome is Outcome.FAILED
        # With no semicolon there is one statement, and searching a long one is slow.
        find = re.Pattern.search if ";" in text else re.Pattern.match
        commits, rolls_back = find(COMMIT, text), find(ROLLBACK, text)
        # The log may not show the end of a transaction, but its ID changes.
        is_outside = not (entry.transaction or has_failed or (self._is_open and rolls_back))
        if self._id and (is_outside or entry.transaction not in (None, self._id)):
            yield from self._end(undo=self._has_failed)
        self._id = entry.transaction or self._id
        self._ended_badly = has_failed
        if has_failed:
            yield number, LeftOut.FAILED
            is_inside = self._is_open or entry.transaction is not None
            self._has_failed |= is_inside and self._dialect in ALL_OR_NOTHING
        elif savepoint := SAVEPOINT.match(text):
            yield from self._savepoint(savepoint[2].strip('"`').lower(), bool(savepoint[1]))
        elif setting := AUTOCOMMIT.match(text):
            self._autocommits = setting[1].lower() not in {"0", "off", "false"}
            # Drivers switch it off again and again, which MySQL does not take for a commit.
            if self._autocommits or self._dialect != "mysql":
                yield from self._end(undo=False)
        elif self._dialect in DDL_COMMITS and DDL_COMMITS[self._dialect].match(text):
            yield from self._end(undo=False)
        elif commits:
            yield from self._end(undo=self._has_failed)
        elif rolls_back:
            # One row may hold the whole transaction.
            if rolls_back.start() and not re.search(r"\bCOMMIT\b", text, FLAGS):
                is_inside = self._is_open or BEGIN.match(text) is not None
                self._held += [number] * is_inside
            yield from self._end(undo=True)
        else:
            if self._dialect == "mysql" and BEGIN.match(text):
                yield from self._end(undo=False)
            self._work(number, text, entry)

    def _work(self, number: int, text: str, entry: Entry) -> None:
        if begin := BEGIN.match(text):
            self._is_open = not re.search(
                r"\bCOMMIT\b(?!\s+(?:DROP|DELETE|PRESERVE))|\bEND\s*;?\s*$", text, FLAGS
            )
            if not text[begin.end() :].strip():
                return
        # If work goes on after an error, the log left out a savepoint.
        self._has_failed &= entry.transaction is None
        is_inside = self._is_open or entry.transaction or not self._autocommits
        is_undoable = self._dialect not in DDL_COMMITS or DML.match(text)
        # What a transaction has read stays read.
        if is_inside and is_undoable and not READ.match(text):
            self._held.append(number)

    def _savepoint(self, name: str, is_rollback: bool) -> Iterator[Verdict]:
        if not is_rollback:
            self._savepoints[name] = len(self._held)
            return
        kept = self._savepoints.get(name, len(self._held))
        yield from ((number, LeftOut.UNDONE) for number in self._held[kept:])
        self._held, self._has_failed = self._held[:kept], False

    def _end(self, *, undo: bool) -> Iterator[Verdict]:
        yield from ((number, LeftOut.UNDONE) for number in self._held if undo)
        self._held, self._savepoints, self._id = [], {}, None
        self._is_open = self._has_failed = False

    def at_end(self) -> Iterator[Verdict]:
        if self._has_failed:
            yield from self._end(undo=True)
        # Elsewhere the export may have ended first, unless the client gave up after an error.
        elif (self._is_open or not self._autocommits) and (
            self._ended_badly or self._dialect in ABANDON_AT_END
        ):
            yield from ((number, LeftOut.UNCOMMITTED) for number in self._held)
