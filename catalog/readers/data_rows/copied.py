"""The rows that follow `COPY ... FROM stdin`."""

import re

from catalog.readers.data_rows.lines import STATEMENT_START, line_breaks

# A search stops at the next COPY, which keeps it linear.
_SAME_COPY = r"(?![\r\n;][ \t]*+\\?COPY\b)"
_HEAD = re.compile(
    rf"(?<![^\r\n;])[ \t]*+(?:COPY\b(?:{_SAME_COPY}[^;])*?\bFROM\s++stdin\b[^;]{{0,999}};"
    rf"|\\copy\b(?:{_SAME_COPY}[^\r\n])*?\bFROM\s++stdin\b)[^\r\n]*",
    re.IGNORECASE,
)
_END = re.compile(r"[\r\n]\\\.[ \t]*(?![^\r\n])")
_MORE_SQL = re.compile(
    rf"[\r\n][ \t]*+(?:{STATEMENT_START}|--|/\*|;|\$\w*\$|\{{[{{%]|\\[a-z]+(?![^ \r\n]))|\Z",
    re.IGNORECASE,
)


def without_copied_rows(sql: str) -> str:
    """They end at `\\.`. A program sends them apart and a dump may be cut short, so else at SQL."""
    if "stdin" not in sql.lower():
        return sql
    kept, at, has_ends = list[str](), 0, True
    while head := _HEAD.search(sql, at):
        end = _END.search(sql, head.end()) if has_ends else None
        has_ends = end is not None
        end = end or _MORE_SQL.search(sql, head.end())
        assert end is not None
        kept += sql[at : head.end()], line_breaks(sql[head.end() : end.start()])
        at = end.start()
    return "".join([*kept, sql[at:]])
