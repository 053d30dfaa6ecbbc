"""The rows that follow `COPY ... FROM stdin`, or ClickHouse's `INSERT ... FORMAT`."""

import re

from catalog.readers.data_rows.lines import STATEMENT_START, line_breaks

# A search stops at the next COPY, which keeps it linear.
_SAME_COPY = r"(?![\r\n;/][ \t]*+\\?COPY\b)"
_HEAD = re.compile(
    r"(?:(?<![^\r\n;\ufeff])|(?<=\*/))[ \t]*+"
    rf"(?:COPY\b(?:{_SAME_COPY}[^;])*?\bFROM\s++stdin\b[^;]{{0,999}};"
    rf"|\\copy\b(?:{_SAME_COPY}[^\r\n])*?\bFROM\s++stdin\b)[^\r\n]*",
    re.IGNORECASE,
)
_END = re.compile(r"[\r\n]\\\.[ \t]*(?![^\r\n])")
_MORE_SQL = re.compile(
    rf"[\r\n][ \t]*+(?:{STATEMENT_START}|--|/\*|\*/|;|\$\w*\$|\{{[{{%]|\\[a-z]+(?![^ \r\n]))|\Z",
    re.IGNORECASE,
)
_FORMATTED = re.compile(
    r"(?<![^\r\n;\ufeff])[ \t]*+insert\s++into\s++(?:table\s++)?[^\s(;]{1,999}+\s*+"
    r"(?:\([^();]{0,9999}+\)\s*+)?(?:settings\b[^;\r\n]{0,999}?\s++)?"
    r"format\s++(?!values\b)\w++(?=\s)",
    re.IGNORECASE,
)
_END_OF_FORMATTED = re.compile(
    rf";[ \t]*+(?![^\r\n])|[\r\n][ \t]*+(?:{STATEMENT_START}|\*/)|\Z", re.IGNORECASE
)


def without_copied_rows(sql: str) -> str:
    """They end at `\\.`. A program sends them apart and a dump may be cut short, so else at SQL."""
    if "stdin" not in sql.lower():
        return sql
    kept, at = list[str](), 0
    while head := _HEAD.search(sql, at):
        following = _HEAD.search(sql, head.end())
        end = _END.search(sql, head.end(), following.start() if following else len(sql))
        end = end or _MORE_SQL.search(sql, head.end())
        assert end is not None
        kept += sql[at : head.end()], line_breaks(sql[head.end() : end.start()])
        at = end.start()
    return "".join([*kept, sql[at:]])


def without_formatted_rows(sql: str) -> str:
    kept, at = list[str](), 0
    while head := _FORMATTED.search(sql, at):
        end = _END_OF_FORMATTED.search(sql, head.end())
        assert end is not None
        rows = sql[head.end() : end.start()]
        # What follows must not be taken for this statement's rows.
        mark = ";" if rows.strip() and not end[0].startswith(";") else ""
        kept += sql[at : head.end()], mark, line_breaks(rows)
        at = end.start()
    return "".join([*kept, sql[at:]])
