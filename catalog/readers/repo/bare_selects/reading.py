"""Gives each bare SELECT its table, and each table the columns of the schema file beside it."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import partial

from msgspec.structs import replace

from catalog.readers.repo.bare_selects.choices import Outcome, told
from catalog.readers.repo.bare_selects.conventions import Mentions, may_be_same
from catalog.readers.repo.bare_selects.naming import Evidence, name_tables
from catalog.readers.repo.bare_selects.patterns import AUTO, OFF, pattern_of
from catalog.readers.repo.bare_selects.scan import Parts, Scan, folded, scan_of, surely_creates
from catalog.readers.repo.bare_selects.schema_files import SchemaFiles
from catalog.readers.repo.bare_selects.table_paths import TablePath, is_check, stem_of
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import FoundScript, Makes
from catalog.readers.repo.paths import SQL_SUFFIXES
from catalog.readers.sql.dialects import GENERIC, grammar_for


def name_bare_selects(folder: Folder) -> None:
    _Reader(folder).read()


def _is_plain(script: FoundScript) -> bool:
    """Whether it is a file of SQL that no project or program runs."""
    is_sql = script.file.lower().endswith(SQL_SUFFIXES) or ".sql." in script.file.lower()
    return is_sql and not script.makes and not script.job and script.name in {None, script.file}


class _Reader:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._scripts = folder, folder.findings.scripts
        self._schemas = SchemaFiles(folder)
        self._plain = {x.file: index for index, x in enumerate(self._scripts) if _is_plain(x)}
        self._paths = [TablePath.of(folder.place, file) for file in self._plain]
        self._families = {x.file: grammar_for(x.dialect).family for x in self._scripts}
        self._scans: dict[int, Scan] = {}

    def read(self) -> None:
        bare = [x for x in self._paths if self._is_bare(x) and self._naming(x) != OFF]
        if not bare and self._schemas.is_empty:
            return
        created = list(self._created())
        defining = (*bare, *(path for path, _ in created))
        homes = {posixpath.dirname(x.file) for x in defining if x.has_folder}
        if paths := [*bare, *self._schemas.alone(homes)]:
            scans = [(x.file, self._scan(i)) for i, x in enumerate(self._scripts)]
            self._name(paths, homes, created, Mentions(scans))
        for path, table in created:
            if self._schemas.beside(path):
                self._give(path, replace(self._schemas.makes(path, table), queries=0))

    def _name(
        self,
        paths: list[TablePath],
        homes: set[str],
        created: list[tuple[TablePath, Parts]],
        mentions: Mentions,
    ) -> None:
        """`homes` are the tables' own folders, where other queries only check them."""
        unstated = [x for x in paths if self._naming(x) == AUTO]
        free = [x for x in unstated if x.has_folder or posixpath.dirname(x.file) not in homes]
        described = {x.file for x in free if x.file in self._plain and self._schemas.describes(x)}
        named = name_tables(Evidence(mentions, free, created, described, self._is_in_catalog))
        outcomes = [Outcome(x.path, x.table, x.convention, x.reason) for x in named]
        outcomes = _unrivalled([x for x in outcomes if not self._has_other_maker(x, mentions)])
        # Such a query loads a table that another file only declares.
        loading = {
            x.path.file for x in outcomes if not x.path.has_folder and self._creators(x, mentions)
        }
        stated = filter(None, map(self._stated, paths))
        outcomes += (
            x for x in stated if x.path.file in self._plain or not self._creators(x, mentions)
        )
        for each in outcomes:
            makes = self._schemas.makes(each.path, each.table)
            self._give(each.path, replace(makes, appends=each.path.file in loading))
        made = {x.path.file for x in outcomes}
        left = [x.file for x in free if x.file not in made and mentions.read_by[x.file]]
        queries = [x for x in outcomes if x.path.file in self._plain]
        self._folder.findings.choices += told(queries, left)

    def _naming(self, path: TablePath) -> str:
        return self._folder.settings(path.file).naming or AUTO

    def _scan(self, index: int) -> Scan:
        if index not in self._scans:
            script = self._scripts[index]
            read = partial(scan_of, script.sql, script.dialect)
            scan = self._scans[index] = self._folder.attempt(script.file, read) or Scan()
            if script.makes:
                scan.creates.add(script.makes.parts)
                scan.fills.add(script.makes.parts)
        return self._scans[index]

    def _is_bare(self, path: TablePath) -> bool:
        if surely_creates(self._scripts[self._plain[path.file]].sql):
            return False
        scan = self._scan(self._plain[path.file])
        return len(scan.queries) == 1 and not scan.creates and not scan.fills

    def _created(self) -> Iterator[tuple[TablePath, Parts]]:
        """The files that create the table that their path names."""
        for path in map(TablePath.without_number, self._paths):
            tables = self._scan(self._plain[path.file]).creates
            if table := min((x for x in tables if may_be_same(x, path.own)), default=None):
                yield path, table

    def _stated(self, path: TablePath) -> Outcome | None:
        naming, stem = self._naming(path), stem_of(path.file)
        if not (pattern := pattern_of(naming)):
            return None
        full = "/".join([*self._folder.place, path.file])
        if path.file in self._plain:
            table = pattern.table_of(full)
        else:
            table = pattern.table_of(f"{posixpath.dirname(full)}/query.sql")
        # A pattern such as `{table}/*.sql` matches the checks of a table too.
        if not table or table[-1] == "query" or (is_check(stem) and stem not in table[-1]):
            return None
        return Outcome(path, table, naming, "as the settings say")

    def _is_in_catalog(self, file: str, table: Parts) -> bool:
        return bool(self._folder.columns(table, self._folder.settings(file).namespace))

    def _creators(self, outcome: Outcome, mentions: Mentions) -> set[str]:
        """A twin in another dialect creates a table of another database."""
        own = self._families.get(outcome.path.file, GENERIC)
        files = mentions.creators(outcome.table)
        return {x for x in files if own == GENERIC or self._families[x] in {own, GENERIC}}

    def _has_other_maker(self, outcome: Outcome, mentions: Mentions) -> bool:
        file, creators = outcome.path.file, self._creators(outcome, mentions)
        if not creators or file not in self._plain:
            return bool(creators)
        fillers = mentions.fillers(outcome.table)
        if outcome.path.has_folder:
            return any(posixpath.dirname(x) != posixpath.dirname(file) for x in creators & fillers)
        return bool(fillers) or len(outcome.table) == 1

    def _give(self, path: TablePath, makes: Makes) -> None:
        if (index := self._plain.get(path.file)) is not None:
            self._scripts[index] = replace(self._scripts[index], makes=makes)
        else:
            self._scripts.append(FoundScript(path.file, "", makes=makes))


def _unrivalled(outcomes: list[Outcome]) -> list[Outcome]:
    """If one convention gives two files the same table, nothing says which of them makes it."""
    rivals: dict[tuple[Hashable, Parts], list[Outcome]] = defaultdict(list)
    for each in outcomes:
        rivals[each.rule, folded(each.table)].append(each)
    return [first for first, *others in rivals.values() if not others]
