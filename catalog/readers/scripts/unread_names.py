"""The words that may name a dataset, in a statement that was not wholly understood."""

import re
from collections.abc import Iterable

from catalog.readers.names import is_reference, name_parts
from catalog.readers.scripts.effects import Touched
from catalog.text.words import words_in

#: The kinds of gap that may have cost a statement one of its tables.
HIDE_TABLES = frozenset(
    {"syntax", "limit", "internal", "dynamic_sql", "unsupported", "unresolved_name", "cut_short"}
)
AS_TABLE = re.compile(r"\b(?:from|join|into|update|table|using)\s+(?=([^\s(),;]+))", re.IGNORECASE)


def reference_names(statements: Iterable[Touched]) -> set[str]:
    """Those of the reference assets that they read, each of which may be any table of its name."""
    assets = (x for touched in statements for x in touched.reads if is_reference(x.namespace))
    return words_in(" ".join(name_parts(x.name)[-1] for x in assets))


def unread_names(touched: Touched) -> set[str]:
    """All its words if nothing of it was read, and else those that stand where a table does."""
    if not any(gap.kind in HIDE_TABLES for gap in touched.gaps):
        return set()
    text, known = touched.statement.text, touched.reads | touched.writes
    if not known:
        return words_in(text)
    labels = words_in(" ".join(name.rpartition(".")[2] for name in AS_TABLE.findall(text)))
    return labels - words_in(" ".join(x.name.rpartition(".")[2] for x in known))
