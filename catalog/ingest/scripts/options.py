"""The options and pins that are stored with a script, as JSON."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from catalog.facts import DatasetName, Gap, ProcessName
from catalog.readers.repo.model import FoundScript
from catalog.readers.scripts.short_names import ShortNames, tables_named
from catalog.readers.sql.definitions import Definitions
from catalog.readers.sql.model import Statement, TableRef


class Scanned(Struct, frozen=True, omit_defaults=True):
    """Marks SQL as a definition from a database scan, whose catalog lists the tables that exist."""

    #: The view's dependencies according to the database, used when its SQL has gaps.
    reads: list[DatasetName] = []
    #: The traits of a routine's process.
    routine: dict[str, Any] | None = None
    language: str = "sql"


class Options(Struct, frozen=True, omit_defaults=True):
    dialect: str | None = None
    namespace: str | None = None
    default_catalog: str | None = None
    default_schema: str | None = None
    process: ProcessName | None = None
    #: Who ran it, for the query history.
    user: str | None = None
    is_logged: bool = False
    #: The first lines only fill the temporary tables that a logged query uses.
    preamble_lines: int = 0
    #: The view that the script redefines, which may have been renamed since.
    view: DatasetName | None = None
    #: When several files make up one process: this file's name, and a key that they share.
    part: tuple[str, str] | None = None
    scanned: Scanned | None = None
    #: For SQL that a template or a program gave: where it came from. Its `sql` is left empty.
    found: FoundScript | None = None
    #: The scripts of one repository share their placeholders.
    repository: str | None = None
    #: It is one of a repository's scripts, not all of which run: a clean-up drops nothing.
    may_not_run: bool = False
    #: The table that a logged SELECT filled, and what the log leaves in doubt.
    destination: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()
    #: The tables of a logged query that have a new name in each run, and count as temporary.
    generated: tuple[str, ...] = ()

    @classmethod
    def of_found(cls, found: FoundScript, repository: str, user: str | None) -> "Options":
        given = found.dialect, found.namespace, found.default_catalog, found.default_schema
        return cls(*given, user=user, found=replace(found, sql=""), repository=repository)


class Pins(Struct, omit_defaults=True):
    """What a script's first reading settled, so that a later one gives the same meanings."""

    #: The dataset that each name meant, so that an equal name in a new source changes nothing.
    names: dict[str, DatasetName] = {}
    #: The names whose schemas the script itself gives.
    declares: set[str] = set()
    #: The names whose earlier schemas came from earlier versions of its repository's scripts.
    anew: set[str] = set()
    #: The tables that the script creates and drops, and that no other script had used.
    keeps: set[str] | None = None
    #: The datasets that were in each container that the script drops.
    contents: dict[str, list[DatasetName]] = {}
    #: A short name may mean a longer one. Release 0.1.0 did not allow that, and its scripts keep
    #: their meaning until they are imported again.
    by_ending: bool = False
    #: By short name, from `ShortNames`: the tables that its import creates, and the excluded ones.
    made_as: dict[str, list[TableRef]] = {}
    apart_from: dict[str, set[tuple[str, ...]]] = {}
    #: What it needs of the other files of its import, such as the procedures that it calls.
    definitions: Definitions | None = None

    def note(self, statements: Iterable[Statement], short_names: ShortNames) -> bool:
        """Pins what the import shows about these statements' short names. True if any is new."""
        if short_names.is_empty:
            return False
        before = len(self.made_as), len(self.apart_from)
        for ref in (ref for statement in statements for ref in tables_named(statement)):
            key = ref.name.lower()
            if apart := short_names.apart_from(ref):
                self.apart_from.setdefault(key, apart)
            if made := short_names.made_as(ref):
                self.made_as.setdefault(key, made)
        return before != (len(self.made_as), len(self.apart_from))

    def of_names(self) -> "Pins":
        """The pins that a part of the script needs to give its names the same meanings."""
        return Pins(
            dict(self.names),
            by_ending=self.by_ending,
            made_as=dict(self.made_as),
            apart_from=dict(self.apart_from),
            definitions=self.definitions,
        )


NEW_PINS = msgspec.json.encode(Pins(by_ending=True)).decode()
