"""A model, seed, snapshot, source, metric or exposure, while its project is being read."""

from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from catalog.facts import Gap
from catalog.readers.dbt import spec
from catalog.readers.dbt.checkout.documents import Entry, entries
from catalog.readers.dbt.checkout.packages import Package
from catalog.readers.dbt.checkout.relations import Relation
from catalog.readers.repo.documents import listed, mapping


def _as_seen(column: Entry) -> Entry:
    """dbt gives `meta` and `tags` both on a column and in its `config`."""
    config = mapping(column.get("config"))
    shared = {
        "meta": mapping(column.get("meta")) | mapping(config.get("meta")),
        "tags": [*listed(column.get("tags")), *listed(config.get("tags"))],
    }
    return {"description": "", "data_type": None, **column, **shared, "config": shared}


@dataclass(eq=False)
class Node:
    kind: str
    package: Package
    name: str
    path: str
    #: Its package, folders and name, by which dbt_project.yml configures it.
    fqn: list[str]
    #: Its template or program. Its lines are those of the file.
    text: str = ""
    checksums: list[str] = field(default_factory=list)
    #: Its entry in a file of YAML.
    properties: Entry = field(default_factory=dict)
    #: The file of that entry, if it is not `path`.
    described_in: str | None = None
    version: str | None = None
    is_latest: bool = True

    #: The arguments of its calls of `config`.
    calls: list[Entry] = field(default_factory=list)
    config: Entry = field(default_factory=dict)
    relation: Relation | None = None
    #: What it was seen to read. A dictionary keeps the order.
    needs: dict["Node", None] = field(default_factory=dict)
    rendering: spec.Rendering = field(default_factory=spec.Rendering)
    #: Another project builds it, or nothing in the folder says what it is.
    is_foreign: bool = False

    @property
    def key(self) -> str:
        name = ".".join(self.fqn[-2:]) if self.kind == "source" else self.name
        version = f".v{self.version}" if self.version else ""
        return f"{self.kind}.{self.package.name}.{name}{version}"

    @property
    def is_python(self) -> bool:
        return self.path.lower().endswith(".py")

    @property
    def materialized(self) -> str | None:
        if self.kind != "model":
            return self.kind if self.kind in ("seed", "snapshot") else None
        return str(self.config.get("materialized") or ("table" if self.is_python else "view"))

    @property
    def columns(self) -> dict[str, Entry]:
        """Those that its YAML lists."""
        return {str(x["name"]): x for x in entries(self.properties.get("columns")) if "name" in x}

    def gap(self, gap: Gap) -> None:
        if all(x.message != gap.message for x in self.rendering.gaps):
            self.rendering.gaps.append(gap)

    def as_seen(self) -> dict[str, Any]:
        """What templates see as `model`, and in `graph`."""
        relation, home = self.relation, self.package.folder
        file = self.path.removeprefix(f"{home}/")
        identifier = relation.identifier if relation else self.name
        return {
            "unique_id": self.key,
            "resource_type": self.kind,
            "package_name": self.package.name,
            "name": self.name,
            "source_name": self.fqn[-2] if self.kind == "source" else None,
            "fqn": self.fqn,
            "path": "/".join([*self.fqn[1:-1], file.rpartition("/")[2]]),
            "original_file_path": file,
            "version": self.version,
            "language": "python" if self.is_python else "sql",
            "database": relation.database if relation else None,
            "schema": relation.schema if relation else None,
            "alias": identifier,
            "identifier": identifier,
            "relation_name": str(relation) if relation else None,
            "config": {"enabled": True, "tags": [], "meta": {}, "materialized": self.materialized}
            | self.config,
            "unrendered_config": self.config,
            "tags": self.config.get("tags", []),
            "meta": self.config.get("meta", {}),
            "description": self.properties.get("description", ""),
            "columns": {name: _as_seen(column) for name, column in self.columns.items()},
            "depends_on": {"nodes": [x.key for x in self.needs], "macros": []},
            "raw_code": self.text,
        }


def break_cycles(before: dict[Node, dict[Node, None]]) -> list[tuple[Node, Node]]:
    """Removes one dependency of each cycle. Gives those, as a node and what it depended on."""
    removed = []
    while True:
        try:
            TopologicalSorter(before).prepare()
        except CycleError as error:
            first, second = error.args[1][:2]
            del before[second][first]
            removed.append((second, first))
        else:
            return removed
