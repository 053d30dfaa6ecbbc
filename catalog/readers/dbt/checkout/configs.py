"""A node's configuration: that of dbt_project.yml, of its YAML, and of its calls of `config`."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from catalog.readers.dbt.checkout.documents import Entry, entries
from catalog.readers.dbt.checkout.nodes import Node
from catalog.readers.dbt.checkout.packages import Package
from catalog.readers.repo.documents import listed, mapping

HOOKS = ("pre-hook", "post-hook")
SPELLINGS = {
    "pre_hook": "pre-hook",
    "post_hook": "post-hook",
    "project": "database",
    "dataset": "schema",
    "catalog": "database",
}
#: Settings whose values are mappings. With no `+`, any other mapping is a folder.
MAPPINGS = {"meta", "column_types", "quoting", "snapshot_meta_column_names", *HOOKS}


def _by_folder(package: Package, node: Node) -> Iterator[Entry]:
    level = mapping(package.settings.get(f"{node.kind}s".replace("_", "-")))
    for part in (*node.fqn, None):
        yield {
            key.removeprefix("+").strip(): value
            for key, value in level.items()
            if key.startswith("+") or key in MAPPINGS or not isinstance(value, dict | None)
        }
        level = mapping(level.get(part)) if part else {}


class Layers(NamedTuple):
    """A later one wins. The node's calls of `config` come before the last."""

    own_project: list[Entry]
    yaml: list[Entry]
    #: The project that installs a package has the last word on its nodes.
    installer: list[Entry]


def layers(node: Node, root: Package) -> Layers:
    own: Entry = {key: node.properties[key] for key in ("meta", "tags") if key in node.properties}
    return Layers(
        list(_by_folder(node.package, node)),
        [own, mapping(node.properties.get("config"))],
        [] if node.package is root else list(_by_folder(root, node)),
    )


def merged(found: Iterable[Entry]) -> Entry:
    config: Entry = {}
    for layer in found:
        for written, value in layer.items():
            key = SPELLINGS.get(written, written)
            if key in ("tags", *HOOKS):
                config[key] = [*config.get(key, []), *listed(value)]
            elif key in MAPPINGS:
                config[key] = config.get(key, {}) | mapping(value)
            else:
                config[key] = value
    return config


def is_off(value: object) -> bool:
    """A value that is not known leaves a node enabled."""
    return str(value).strip().lower() in ("false", "0")


class Config:
    """What templates see as `config`."""

    def __init__(self, node: Node, *, records: bool) -> None:
        self._node, self._records = node, records

    def __call__(self, *mappings: Any, **settings: Any) -> str:
        if self._records:
            self._node.calls += [*entries(mappings), settings]
        return ""

    def __getitem__(self, name: str) -> Any:
        return self.get(name)

    def get(self, name: str, default: object = None, validator: object = None) -> Any:
        config = merged(self._node.calls) if self._records else self._node.config
        return config.get(name, default)

    def meta_get(self, name: str, default: object = None) -> Any:
        return self.get("meta", {}).get(name, default)

    def set(self, name: str, value: object) -> str:
        return self(**{name: value})

    require, meta_require = get, meta_get
