"""The words that may name a dataset, in a statement that was not wholly understood."""

import re
from collections.abc import Iterable

from catalog.facts import DatasetName
from catalog.readers.names import is_reference, name_parts
from catalog.readers.repo.model import FoundScript
from catalog.readers.scripts.effects import Touched
from catalog.readers.sql.query.embedded import EMBEDDED_QUERY
from catalog.text.words import words_in

#: The kinds of gap that may have cost a statement one of its tables.
HIDE_TABLES = frozenset(
    {"syntax", "limit", "internal", "dynamic_sql", "unsupported", "unresolved_name", "cut_short"}
)
AS_TABLE = re.compile(r"\b(?:from|join|into|update|table|using)\s+(?=([^\s(),;]+))", re.IGNORECASE)
EMBEDDED_SQL = re.compile(rf"{EMBEDDED_QUERY}\(.*,\n'((?:[^']++|'')*+)'")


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
    if any(gap.kind == "syntax" for gap in touched.gaps):
        labels |= words_in(" ".join(EMBEDDED_SQL.findall(text)))
    return labels - _labels(known)


def unread_beside(found: FoundScript, statements: Iterable[Touched]) -> list[tuple[int, str]]:
    """Those in what never became SQL. A table that has its edge has the gap through that."""
    known = _labels(x for touched in statements for x in touched.reads)
    return [(line, word) for line, word in found.unread_names if word not in known]


def _labels(datasets: Iterable[DatasetName]) -> set[str]:
    return words_in(" ".join(x.name.rpartition(".")[2] for x in datasets))
