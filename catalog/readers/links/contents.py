"""What one version of a file says, once its ends are resolved, as facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec

from catalog import facts
from catalog.facts import DatasetKind, DatasetName, FlowType, TraitKey, Value
from catalog.readers import names
from catalog.readers.links.associations import Level
from catalog.readers.links.bundle import Bundle, Node

WORKSPACE = "custom-lineage"
Key = tuple[str, str]
LinkKey = tuple[Key, str, Key, str, str]


@lru_cache(maxsize=65536)
def key_of(name: DatasetName) -> Key:
    return name.namespace, names.identity_key(name)


class Link(Value, frozen=True):
    source: DatasetName
    target: DatasetName
    source_column: str | None = None
    target_column: str | None = None
    type: FlowType | None = None

    @property
    def key(self) -> LinkKey:
        read, written = (self.source_column or "").lower(), (self.target_column or "").lower()
        return key_of(self.source), read, key_of(self.target), written, self.type or ""


class Contents(Value, frozen=True):
    links: tuple[Link, ...] = ()
    #: The datasets of its class files, with their columns.
    objects: tuple[tuple[DatasetName, tuple[str, ...]], ...] = ()
    #: The datasets of the source `default` that only links name.
    loose: tuple[DatasetName, ...] = ()
    #: What unfinished later versions may have added: datasets, and the targets of links.
    begun_datasets: tuple[DatasetName, ...] = ()
    begun_targets: tuple[DatasetName, ...] = ()

    @property
    def object_keys(self) -> set[tuple[Key, str]]:
        return {(key_of(x), c.lower()) for x, columns in self.objects for c in ("", *columns)}

    @property
    def datasets(self) -> set[DatasetName]:
        return {*self.loose, *(name for name, _ in self.objects)}


def columns_of(bundle: Bundle) -> dict[DatasetName, dict[str, facts.Column]]:
    """For each of its datasets, by their names in lower case."""
    found: dict[DatasetName, dict[str, facts.Column]] = {}
    for node in bundle.placed(Level.DATASET):
        columns = found.setdefault(node.dataset, {})
        inside = [child for child in node.children if child.namespace and child.column]
        for child in inside:
            inside += (x for x in child.children if x.namespace)
        for child in sorted(inside, key=lambda x: (x.row.layout.place, x.row.number)):
            column = facts.Column(child.parts[-1], child.row.type, child.row.description)
            columns.setdefault(column.name.lower(), column)
    return found


def trait(name: DatasetName, key: TraitKey, value: object) -> facts.Trait:
    return facts.Trait(name, key, msgspec.json.encode(value) if value else None)


def traits_of(bundle: Bundle) -> Iterator[facts.Trait]:
    columns = columns_of(bundle)
    nodes: dict[DatasetName, Node] = {x.dataset: x for x in bundle.placed(Level.DATASET)}
    for name, node in sorted(nodes.items()):
        values = {
            TraitKey.KIND: node.kind or DatasetKind.TABLE,
            TraitKey.SCHEMA: list(columns[name].values()),
            TraitKey.DESCRIPTION: node.row.description,
            # A dashboard's name is otherwise taken for free text.
            TraitKey.HIERARCHY: node.parts if node.kind is DatasetKind.DASHBOARD else None,
        }
        for key, value in values.items():
            # Other files may describe the same reference asset.
            if value or not names.is_reference(name.namespace):
                yield trait(name, key, value)


def outputs_of(links: Iterable[Link]) -> Iterator[facts.Output[DatasetName]]:
    flows: dict[DatasetName, dict[DatasetName, list[facts.Flow]]]
    flows = defaultdict(lambda: defaultdict(list))
    for link in links:
        found = flows[link.target][link.source]
        if link.source_column and link.type:
            found.append(facts.Flow(link.source_column, link.target_column, link.type))
    return (
        facts.Output(
            target,
            feeds=tuple(
                facts.Feed(source, tuple(sorted(feeds[source], key=facts.Flow.order)))
                for source in sorted(feeds)
            ),
            exact=True,
            has_columns=True,
        )
        for target, feeds in sorted(flows.items())
    )
