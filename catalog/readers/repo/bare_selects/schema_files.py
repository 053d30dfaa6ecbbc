"""Finds the schema file that stands beside a query."""

import posixpath
from functools import partial

from catalog.facts import BadInputError, Gap
from catalog.readers.repo.bare_selects.scan import Parts
from catalog.readers.repo.bare_selects.schema_shapes import TableSchema, read_schema
from catalog.readers.repo.bare_selects.table_paths import TablePath, stem_of
from catalog.readers.repo.fixtures import is_fixture
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import Makes

SUFFIXES = (".yaml", ".yml", ".json")
KIND = "schema file"


class SchemaFiles:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        files = (x for x in folder.untaken(SUFFIXES) if not is_fixture(x))
        #: By path with no suffix, in lower case.
        self._files = {posixpath.splitext(x)[0].lower(): x for x in files}
        self.is_empty = not self._files
        self._read: dict[str, TableSchema] = {}

    def beside(self, path: TablePath) -> str | None:
        stem = stem_of(path.file)
        names = ["schema"] * path.has_folder + [stem, f"{stem}.schema", f"{stem}_schema"]
        files = (self._sibling(path, name) for name in names)
        return next((x for x in files if x and self._schema(x).columns), None)

    def describes(self, path: TablePath) -> bool:
        """A damaged `schema.yaml` still shows that its folder is a table's."""
        return bool(self.beside(path) or (path.has_folder and self._sibling(path, "schema")))

    def alone(self, besides: set[str]) -> list[TablePath]:
        """Those that may each declare the table of its folder, outside these folders."""
        files = (x for key, x in self._files.items() if posixpath.basename(key) == "schema")
        return [
            TablePath.of(self._folder.place, x, has_folder=True)
            for x in files
            if posixpath.dirname(x) not in besides and self._schema(x).columns
        ]

    def makes(self, path: TablePath, table: Parts) -> Makes:
        """Takes the schema file, if there is one."""
        schema = TableSchema()
        if file := self.beside(path):
            schema = self._schema(file)
            self._folder.take(file, KIND)
        description = schema.description
        if not description and path.has_folder and (about := self._sibling(path, "metadata")):
            description = self._schema(about).description
        if schema.is_whole:
            return Makes(table, path.kind, columns=schema.columns, description=description)
        notes = tuple((x.name, x.description) for x in schema.columns if x.description)
        return Makes(table, path.kind, description=description, column_descriptions=notes)

    def _sibling(self, path: TablePath, name: str) -> str | None:
        return self._files.get(posixpath.join(posixpath.dirname(path.file), name).lower())

    def _schema(self, file: str) -> TableSchema:
        if file not in self._read:
            found = self._folder.attempt(file, partial(self._parsed, file))
            self._read[file] = found or TableSchema()
        return self._read[file]

    def _parsed(self, file: str) -> TableSchema:
        try:
            return read_schema(file, self._folder.text(file) or "")
        except BadInputError as error:
            # A file of another name may be any tool's settings.
            if "schema" in posixpath.basename(file).lower():
                gap = Gap(
                    "syntax", f"{error} Its columns are not used.", getattr(error, "line", None)
                )
                self._folder.findings.gaps.append((file, gap))
            return TableSchema()
