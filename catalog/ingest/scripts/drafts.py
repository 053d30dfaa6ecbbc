"""Analyses the files of one import to put them in order, so that most need no second analysis.

A draft is given the columns that the other files' drafts create. It is kept, and serves as the
file's reading if the catalog then gives the very same columns.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from catalog import facts
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.reader import analysed
from catalog.readers.scripts.short_names import for_ordering
from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.model import Alter, Create, ScriptLineage, StoredTable
from catalog.runtime.sql_reader.remembered import Remembered

MAX_BYTES = 128 * 1024 * 1024
_CREATED = re.compile(
    r"\bcreate\s[\w\s]{0,40}?\b(?:table|view)\s+(?:if\s+not\s+exists\s+)?[^\s(;]{0,300}?"
    r"(\w++)[\"`\]]?[\s(]"
)
_WORD = re.compile(r"\w+")


def in_likely_order(texts: Mapping[str, str]) -> Iterator[str]:
    """Each file after those that seem to create what it names. A wrong guess only costs time."""
    makers = {word: name for name, sql in texts.items() for word in _CREATED.findall(sql.lower())}
    begun = set[str]()
    waiting = [(name, False) for name in reversed(list(texts))]
    while waiting:
        name, is_due = waiting.pop()
        if is_due:
            yield name
        elif name not in begun:
            begun.add(name)
            waiting.append((name, True))
            named = makers.keys() & set(_WORD.findall(texts[name].lower()))
            waiting += ((makers[word], False) for word in sorted(named))


class Drafts:
    def __init__(self) -> None:
        #: For the import's `ScriptReader`.
        self.answers = Remembered(MAX_BYTES)
        self._tables: dict[tuple[str, ...], StoredTable] = {}

    def outline(
        self, sql: str, options: Options, definitions: Definitions | None = None
    ) -> ScriptLineage:
        """What bears on the order of files, and on the meaning of their short names."""
        lineage = analysed(sql, options, self._columns, definitions, answers=self.answers)
        for change in (y for x in lineage.statements for y in x.changes):
            if isinstance(change, Create | Alter) and change.columns:
                columns = (facts.Column(x.name, x.type, role=x.role) for x in change.columns)
                self._tables[_folded(change.table.parts)] = StoredTable(columns)
        return for_ordering(lineage)

    def _columns(self, parts: tuple[str, ...]) -> StoredTable | None:
        return self._tables.get(_folded(parts))


def _folded(parts: Collection[str]) -> tuple[str, ...]:
    return tuple(map(str.lower, parts))
