"""The rows that a statement lists: after VALUES, or as an INSERT's SELECT of constants."""

import re

from catalog.readers.data_rows.lines import STATEMENT_START, line_breaks
from catalog.readers.data_rows.row import COMMENT, FLAGS, MASK, NUMBER, Row, quoted, read_row

#: Of comments and strings that hold SQL, inside each other.
MAX_NESTING = 3
#: How many times its length may be spent on a text's rows that turn out to be unreadable.
MAX_RETRIES = 8

_GAP = rf"(?:\s++|{COMMENT})*+"
# ClickHouse needs no comma between rows.
_NEXT_ROW = re.compile(rf"{_GAP},{_GAP}(?:row\s*+)?(?=\()|\s*+(?=\([-\d'])", FLAGS)
_STARTS_WITH_CONSTANT = re.compile(r"\(\s*+(?:[-\d'\"]|n'|null\b|default\b)", FLAGS)
_STATEMENT_END = re.compile(rf";[ \t]*+(?![^\r\n])|[\r\n][ \t]*+{STATEMENT_START}|\Z", FLAGS)
_WRITES = re.compile(r"\b(?:insert|replace|upsert|merge)\b", FLAGS)
_IS_MYSQL = re.compile(r"\b(?:into|table)\s++`|/\*!\d", FLAGS)


class _Patterns:
    """For one reading of a backslash in a string."""

    def __init__(self, *, has_escapes: bool) -> None:
        single, double = (quoted(mark, has_escapes=has_escapes) for mark in "'\"")
        constant = rf"(?:n?{single}|-?{NUMBER}|null|true|false)"
        self.constant = re.compile(rf"(?P<text>{single})|(?<![\w`]){NUMBER}", FLAGS)
        #: Most of a dump, which is then passed over in one step.
        self.plain_rows = re.compile(
            rf"(?:\s*+,\s*+\(\s*+{constant}(?:\s*+,\s*+{constant})*+\s*+\))*+", FLAGS
        )
        kind = r"\w++(?:\([\d, ]++\))?"
        typed = rf"(?:(?:date|time|timestamp)\s++)?{constant}(?:\s*+::\s*+{kind}|\s++as\s++{kind})?"
        call = rf"\w++\(\s*+(?:{typed}(?:\s*+,\s*+{typed})*+\s*+)?\)"
        value = rf"(?:{typed}|{call}|current_(?:date|timestamp)\b|sysdate\b)(?:\s++as\s++\w++)?"
        assigned = rf"[\w`]++\s*+=\s*+{value}"
        self.landmarks = re.compile(
            rf"(?P<comment>{COMMENT}|#[ #][^\r\n]*+)|(?P<end>;)"
            rf"|(?P<string>(?<![\\']){single}|(?<![\\\"]){double})"
            r"|(?<![.\w])(?=[afilmprstuv])(?:(?:for|partition\s++\w++)\s++values\b"
            # These turn columns into rows.
            r"|(?:lateral|apply)\s*+\(\s*+values\b"
            r"|(?P<assigned>(?:insert|replace)\s++(?:ignore\s++)?(?:into\s++)?[\w.`]++\s++set\s++"
            rf"{assigned}(?:\s*+,\s*+{assigned})*+)(?=\s*+(?:;|\Z|on\s++duplicate\b))"
            r"|(?P<clause>then\s++insert|insert\s++(?:all|first|when))\b"
            r"|(?P<insert>insert|upsert|replace\s++into)\b"
            r"|(?P<values>(?P<table>from\s++)?values|value(?=\s*+\(\s*+[\d'\"]))"
            rf"(?P<before>{_GAP}(?:row\s*+)?)(?=\()"
            rf"|(?P<selected>select\s++{value}(?:\s*+,\s*+{value})*+)"
            rf"(?=\s*+(?:;|\Z|union\b|from\s++dual\b|where\s++not\b|on\s++conflict\b"
            rf"|{STATEMENT_START}))"
            r"|(?P<other>select|update|merge)\b)",
            FLAGS,
        )


_PATTERNS = {x: _Patterns(has_escapes=x) for x in (False, True)}


def without_listed_rows(sql: str, *, is_whole: bool, nesting: int = 0) -> str:
    return _Scan(sql, is_whole, nesting).masked()


class _Scan:
    def __init__(self, sql: str, is_whole: bool, nesting: int) -> None:
        self._sql, self._is_whole, self._nesting = sql, is_whole, nesting
        self._has_escapes = "\\'" in sql and _IS_MYSQL.search(sql) is not None
        self._patterns = _PATTERNS[self._has_escapes]
        #: The kind of the last landmark that says what sort of statement this is.
        self._inside: str | None = None
        #: Words in double quotes outside any row, which are names and not strings.
        self._names: set[str] = set()
        self._patience = MAX_RETRIES * len(sql)

    def masked(self) -> str:
        sql, kept, at = self._sql, [], 0
        while found := self._patterns.landmarks.search(sql, at):
            kept.append(sql[at : found.start()])
            kind, text, at = found.lastgroup, found[0], found.end()
            if kind == "before":
                rows, at = self._rows(found)
                text += rows
            elif kind == "comment":
                text = text[:2] + self._nested(text[2:])
            elif kind == "string":
                text = self._string(text)
            elif kind == "assigned" or (kind == "selected" and self._inside == "insert"):
                text = self._patterns.constant.sub(_masked_constant, text)
            elif kind:
                self._inside = kind
            kept.append(text)
        return "".join([*kept, sql[at:]])

    def _nested(self, text: str) -> str:
        if self._nesting == MAX_NESTING or not _WRITES.search(text):
            return text
        return without_listed_rows(text, is_whole=False, nesting=self._nesting + 1)

    def _string(self, text: str) -> str:
        mark = text[0]
        if mark == '"':
            self._names.add(text)
        inside = text[1:-1].replace(mark * 2, mark)
        masked = self._nested(inside)
        return text if masked == inside else mark + masked.replace(mark, mark * 2) + mark

    def _rows(self, values: re.Match[str]) -> tuple[str, int]:
        """The list with its first row of data masked and the others left out, and its end."""
        sql, start, kept, seen = self._sql, values.end(), list[str](), set[str]()
        at = start
        # No column is in reach of these rows, so double quotes mostly enclose strings.
        stands_alone = self._inside == "insert" or values["table"] is not None
        while True:
            row = self._row(start, stands_alone)
            if row.masked is None:
                return self._unreadable(kept, at, start)
            # A MERGE's INSERT is code, however many constants it has beside its columns.
            is_data = row.constants > row.names and not (row.names and self._inside == "clause")
            # The types of a table that is made of rows depend on all of them.
            is_plain = self._inside == "insert" and not (row.names or row.queries)
            shape = "" if is_plain else row.masked
            if not is_data:
                kept.append(sql[at : row.end])
            elif shape in seen:
                kept.append(line_breaks(sql[at : row.end]))
            else:
                kept += sql[at:start], row.masked
                seen.add(shape)
            at = row.end
            if "" in seen and (plain := self._patterns.plain_rows.match(sql, at)):
                kept.append(line_breaks(plain[0]))
                at = plain.end()
            if not (more := _NEXT_ROW.match(sql, at)):
                return "".join(kept), at
            start = more.end()

    def _row(self, start: int, stands_alone: bool) -> Row:
        def is_name(word: str) -> bool:
            return not stands_alone or word in self._names

        for has_escapes in (self._has_escapes, not self._has_escapes):
            if self._patience > 0:
                row = read_row(self._sql, start, is_name, has_escapes=has_escapes)
                if row.masked is not None:
                    return row
                self._patience -= row.end - start
        return Row(start)

    def _unreadable(self, kept: list[str], at: int, start: int) -> tuple[str, int]:
        """The rest of the statement goes. Its bracket is left open, so it is still a gap."""
        sql = self._sql
        if self._is_whole and self._inside == "insert" and _STARTS_WITH_CONSTANT.match(sql, start):
            end = _STATEMENT_END.search(sql, start)
            assert end is not None
            kept += sql[at:start], f"({MASK}", line_breaks(sql[start : end.start()])
            at = end.start()
        return "".join(kept), at


def _masked_constant(found: re.Match[str]) -> str:
    return f"'{MASK}'{line_breaks(found[0])}" if found["text"] else "0"
