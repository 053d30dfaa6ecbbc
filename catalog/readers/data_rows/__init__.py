"""Takes rows of data out of SQL, so that a dump's contents are never stored or shown.

Every line keeps its number, and every statement its lineage. This runs before anything else reads
the text, in any dialect and in linear time, so it uses no parser.
"""

import re

from catalog.readers.data_rows.copied import without_copied_rows, without_formatted_rows
from catalog.readers.data_rows.listed import without_listed_rows

#: Text with none of these, in lower case, holds no rows.
ROW_WORDS = ("values", "insert", "stdin")
_STATEMENT = re.compile(r"\b(?:insert|replace|upsert|merge|stdin)\b", re.IGNORECASE)


def may_hold_rows(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in ROW_WORDS)


def without_rows(sql: str, *, is_whole: bool = True) -> str:
    """Rows that cannot be read go too, unless the SQL may be only a part of a statement."""
    if not may_hold_rows(sql):
        return sql
    return without_listed_rows(without_formatted_rows(without_copied_rows(sql)), is_whole=is_whole)


def without_quoted_rows(text: str) -> str:
    """For a message or a program, which may quote a statement."""
    is_quoting = may_hold_rows(text) and _STATEMENT.search(text)
    return without_rows(text, is_whole=False) if is_quoting else text
