"""Resolves the names in a project's SQL to datasets, and holds the columns of its models."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Protocol

from catalog.facts import DatasetName, Gap
from catalog.readers import names
from catalog.readers.dbt.project import (
    EPHEMERAL_PREFIX,
    TARGET_DATABASE,
    UNKNOWN_TABLE,
    Project,
    reference_to,
)
from catalog.readers.dbt.traits import Columns
from catalog.readers.scripts import table_names
from catalog.readers.scripts.effects import Container
from catalog.readers.scripts.placeholders import path_or_placeholder
from catalog.readers.sql.model import (
    ColumnTypes,
    SchemaLookup,
    ScriptLineage,
    StoredTable,
    TableRef,
)

#: Stands for the rows that a missing macro gives. It is never recorded.
NOWHERE = DatasetName(names.DEFAULT, UNKNOWN_TABLE)


class Warehouse(Protocol):
    """What the catalog knows of the warehouse, beyond the artifacts."""

    def has(self, name: DatasetName) -> bool: ...

    def columns(self, name: DatasetName) -> Columns:
        """All of the table's columns, or none if they are not known."""

    @property
    def inferred(self) -> Collection[DatasetName]:
        """The models whose columns rest only on the SQL that they last had."""

    def load(self, tables: Collection[DatasetName]) -> None:
        """Looks up the columns of many tables at once."""

    def analysed(self, sql: str, database: str | None, schemas: SchemaLookup) -> ScriptLineage: ...


class Placement(Protocol):
    """Where the tables of a checked-out project are, whose files may leave that open."""

    #: By key.
    names: dict[str, DatasetName]
    gaps: dict[str, Gap]
    #: The models whose files are as an imported manifest has them.
    compiled: set[str]
    #: By its basis, the gaps of each model whose lineage the last import recorded.
    analysed: dict[str, tuple[Gap, ...]]

    def basis(self, facts: object) -> str:
        """A digest of all that a model's lineage rests on."""

    def dataset(self, ref: TableRef) -> DatasetName:
        """For a table that the project does not declare."""


def _lowered(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(part.lower() for part in parts if part != TARGET_DATABASE)


class Tables:
    def __init__(
        self, project: Project, namespace: str, warehouse: Warehouse, placement: Placement | None
    ) -> None:
        self._project, self.namespace, self._warehouse = project, namespace, warehouse
        self._placement = placement
        self.names = {key: project.table_name(key, namespace) for key in project.tables}
        self.names |= placement.names if placement else {}
        self._meant = {name: name for name in self.names.values()}
        for key in project.outside_sources():
            if not warehouse.has(inside := self.names[key]):
                connection = names.reference_source(project.tables[key].database or "")
                self.names[key] = self._meant[inside] = DatasetName(connection, inside.name)
        self._by_parts = {_lowered(reference_to(x).parts): k for k, x in project.tables.items()}
        warehouse.load(set(self.names.values()))
        self.columns: dict[DatasetName, Columns] = {}
        #: Some of the columns of a table whose others are not known.
        self.partial: dict[DatasetName, list[str]] = {}

    @cached_property
    def _without_database(self) -> dict[tuple[str, ...], str]:
        """The keys of the models that are known by only their schema and name."""
        built = self._project.built.items()
        keys = (key for key, node in built if node.database == TARGET_DATABASE)
        found = {_lowered(names.name_parts(self.names[key].name)): key for key in keys}
        return {parts: key for parts, key in found.items() if len(parts) == 2}

    def doubt_about(self, name: DatasetName, reader: str) -> Gap | None:
        """A table that ends in a model's name may be that model, unless that is built from it."""
        twin = self._without_database.get(_lowered(names.name_parts(name.name)[1:]))
        if twin is None:
            return None
        sources = self._project.ancestors(twin)
        if reader in (twin, *sources) or name in map(self.names.get, sources):
            return None
        return Gap(
            "assumption",
            f"{name.name} is taken not to be the model {self.names[twin].name}, whose database "
            "is not known. --default-catalog gives it.",
        )

    def is_declared(self, ref: TableRef) -> bool:
        return _lowered(ref.parts) in self._by_parts

    def dataset(self, ref: TableRef) -> DatasetName:
        if ref.uri:
            path = table_names.path_of(ref.uri)
            return path_or_placeholder(path, self._project.name, self._project.name)
        if ref.parts[-1] == UNKNOWN_TABLE or ref.parts[-1].startswith(EPHEMERAL_PREFIX):
            return NOWHERE
        key = self._by_parts.get(_lowered(ref.parts))
        if self._placement and not key:
            return self._placement.dataset(ref)
        name = table_names.name_in(self.namespace, ref, self._project.dialect)
        return self._meant.get(name) or (self.names[key] if key else name)

    def doubt(self, ref: TableRef) -> None:
        return None

    def columns_of(self, name: DatasetName) -> Columns:
        return self.columns[name] if name in self.columns else self._warehouse.columns(name)

    def schema(self, parts: tuple[str, ...]) -> ColumnTypes | None:
        # The SQL reader does not say which parts were quoted.
        for is_quoted in (True, False):
            name = self.dataset(TableRef(parts, quoted=(is_quoted,) * len(parts)))
            if columns := self.columns_of(name):
                return StoredTable(columns)
        return None

    def partial_schema(self, parts: tuple[str, ...]) -> ColumnTypes | None:
        listed = self.partial.get(self.dataset(TableRef(parts)), ())
        return self.schema(parts) or dict.fromkeys(listed) or None

    # Of a model and its hooks, only the lineage is kept, and not what they make or drop.

    def backing(self, name: DatasetName) -> None:
        return None

    def stands(self, name: DatasetName, columns: Iterable[str]) -> bool:
        return False

    def has_other_writers(self, name: DatasetName) -> bool:
        return True

    def contents(self, container: Container) -> list[DatasetName]:
        return []

    def holds(self, container: Container, name: DatasetName) -> bool:
        return False
