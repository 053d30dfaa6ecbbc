"""Turns a name in SQL into the name of a dataset or a container."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from catalog.facts import DatasetName
from catalog.readers import names
from catalog.readers.scripts.effects import Container
from catalog.readers.sql.dialects import grammar_for, grammar_of_script
from catalog.readers.sql.model import (
    ContainerKind,
    Create,
    RefKind,
    Rename,
    ScriptLineage,
    TableRef,
)

ANY_SQL = names.Platform(names.Case.LOWER, quotes_keep_case=True)
IMPLIED_SCHEMAS = {"tsql": "dbo", "duckdb": "main", "snowflake": "PUBLIC", "postgres": "public"}
# In these, `sales.orders` is a full name.
WITHOUT_CATALOGS = {"mysql", "clickhouse", "oracle", "teradata", "sqlite"}
USE_DATABASE = re.compile(
    r"(?:^|;)[ \t]*USE\s+(?!SCHEMA|WAREHOUSE|ROLE)", re.IGNORECASE | re.MULTILINE
)


@lru_cache(maxsize=256)
def _rules(namespace: str, dialect: str | None) -> names.Platform:
    rules = names.platform(namespace)
    if rules is not names.UNKNOWN_PLATFORM:
        return rules
    family = grammar_for(dialect).family
    known = (x for x in names.PLATFORMS.values() if x.dialect == family)
    return next((x for x in known if x.case is not names.Case.IGNORED), ANY_SQL)


def name_in(namespace: str, ref: TableRef, dialect: str | None) -> DatasetName:
    return _name_in(namespace, ref, ref.quoted or (False,) * len(ref.parts), dialect)


@lru_cache(maxsize=4096)
def _name_in(
    namespace: str, ref: TableRef, quoted: tuple[bool, ...], dialect: str | None
) -> DatasetName:
    """`quoted` is given apart, as references that differ only in it are equal."""
    rules = _rules(namespace, dialect)
    name = ".".join(
        names.quoted_part(
            part if is_quoted and rules.quotes_keep_case else names.folded(part, rules.case)
        )
        for part, is_quoted in zip(ref.parts, quoted, strict=True)
    )
    if "bigquery" in (rules.dialect, grammar_for(dialect).family):
        name = names.whole_table(name)
    return DatasetName(
        namespace, f"{names.STAGE_MARK}{name}" if ref.kind is RefKind.STAGE else name
    )


def linked_name(namespace: str, parts: Iterable[str]) -> DatasetName:
    return DatasetName(namespace, ".".join(map(names.quoted_part, parts)))


def may_mean(ref: TableRef, name: DatasetName, dialect: str | None) -> bool:
    """Whether the reference matches the name's ending, by the platform's rules of case."""
    if len(parts := names.name_parts(name.name)) > len(ref.parts):
        mark = names.STAGE_MARK * (ref.kind is RefKind.STAGE)
        ending = ".".join(map(names.quoted_part, parts[-len(ref.parts) :]))
        name = DatasetName(name.namespace, mark + ending)
    if names.platform(name.namespace) is names.UNKNOWN_PLATFORM and not any(ref.quoted):
        return _rules(name.namespace, dialect).case is not names.Case.EXACT or ref.name == name.name
    return names.identity_key(name_in(name.namespace, ref, dialect)) == names.identity_key(name)


def may_shorten(name: DatasetName, dialect: str | None) -> bool:
    """MySQL's `sales.orders` is not short for Snowflake's `DW.SALES.ORDERS`."""
    family, platform = grammar_for(dialect).family, names.platform(name.namespace).dialect
    return family not in WITHOUT_CATALOGS or platform in (None, family)


def ending_alike(ref: TableRef, candidates: Iterable[DatasetName]) -> list[DatasetName]:
    """The candidates that match by ending, as a query or an event may omit leading parts."""
    wanted = [part.lower() for part in ref.parts]
    tables = {x: names.name_parts(x.name.lower()) for x in candidates if not x.is_path}
    shards = names.whole_table(wanted[-1])
    if any(parts[-1] == shards for name, parts in tables.items() if names.is_shards(name)):
        wanted[-1] = shards
    exact = [name for name, parts in tables.items() if parts == wanted]
    return exact or [
        name
        for name, parts in tables.items()
        if parts[-len(wanted) :] == wanted or wanted[-len(parts) :] == parts
    ]


def path_of(uri: str) -> DatasetName:
    if found := names.path_name(uri):
        return found
    scheme, _, rest = uri.partition("://")
    if rest:
        host, _, path = rest.partition("/")
        if names.is_service(uri):
            return names.dataset_name(f"{scheme}://{host}" if host else scheme, path)
        return names.dataset_name(f"{scheme}://{host}", f"/{path.partition('?')[0]}")
    return names.dataset_name("file", f"/{uri}")


def paths_in(script: ScriptLineage) -> list[DatasetName]:
    refs = (ref for x in script.statements for ref in (*x.reads, *(w.target for w in x.writes)))
    return sorted({path_of(ref.uri) for ref in refs if ref.uri})


def subject_of(script: ScriptLineage) -> str:
    """A verb and a table: of the last statement that makes something, or else the first to read."""
    made, read = [], []
    for statement in script.statements:
        targets = [write.target for write in statement.writes]
        targets += (x.table for x in statement.changes if isinstance(x, Create))
        targets += (x.to for x in statement.changes if isinstance(x, Rename))
        made += [(statement.kind, ref) for ref in targets]
        read += [(statement.kind, ref) for ref in statement.reads]
    for kind, ref in (*reversed(made), *read):
        if ref.kind is RefKind.TABLE and not (ref.system or ref.temporary):
            return f"{kind} {ref.parts[-1].lower()[:100]}"
    return script.statements[0].kind.value if script.statements else "query"


class Place(NamedTuple):
    namespace: str
    catalog: str
    schema: str | None

    def holds(self, name: DatasetName) -> bool:
        found = names.place(name, names.default_kind(name))
        own, its = (
            [names.identity_key(DatasetName(self.namespace, part)) for part in parts]
            for parts in ((self.catalog, self.schema or found.schema), found[:2])
        )
        return name.namespace == self.namespace and own == its

    @property
    def example(self) -> DatasetName:
        """A name inside it, to ask who may create one."""
        catalog = [] if self.catalog == self.namespace else [self.catalog]
        parts = [*catalog, self.schema or "-", "-"]
        return DatasetName(self.namespace, ".".join(map(names.quoted_part, parts)))


def place_of(container: Container, namespace: str, dialect: str | None) -> Place:
    parts = names.name_parts(name_in(namespace, TableRef(container.parts), dialect).name)
    is_schema = container.kind is ContainerKind.SCHEMA or (
        container.kind is ContainerKind.DATABASE and grammar_for(dialect).database_is_schema
    )
    if is_schema:
        return Place(namespace, ".".join(parts[:-1]) or namespace, parts[-1])
    return Place(namespace, ".".join(parts), None)


def implied_schema(sql: str, catalog: str | None, dialect: str | None) -> str | None:
    """After `USE Sales`, T-SQL's `t` is `Sales.dbo.t`, and `Sales.t` would be another table."""
    if catalog or USE_DATABASE.search(sql):
        return IMPLIED_SCHEMAS.get(grammar_of_script(sql, dialect).family)
    return None


def defaults_of(
    database: str | None, schema: str | None, dialect: str | None
) -> tuple[str | None, str | None]:
    """The default catalog and schema for a logged query's database and schema."""
    if schema or not database:
        return database, schema
    catalog, dot, rest = database.partition(".")
    grammar = grammar_for(dialect)
    if dot:
        return catalog, rest
    if grammar.database_is_schema or grammar.family in {"bigquery", "oracle"}:
        return None, database
    return database, IMPLIED_SCHEMAS.get(grammar.family, "public")
