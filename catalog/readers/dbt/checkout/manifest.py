"""Puts a project that has been read into the shapes of dbt's manifest."""

from collections.abc import Iterator
from typing import Any

from catalog.facts import Gap
from catalog.readers.dbt import spec
from catalog.readers.dbt.checkout import mentions
from catalog.readers.dbt.checkout.documents import Entry, entries, text_of
from catalog.readers.dbt.checkout.graph import Graph
from catalog.readers.dbt.checkout.nodes import Node, break_cycles
from catalog.readers.dbt.project import EPHEMERAL_PREFIX
from catalog.readers.repo.documents import listed, mapping
from catalog.readers.unknowns import readable

#: Where a metric or a saved query names other metrics.
METRIC_KEYS = {"metrics", "numerator", "denominator", "input_metric", "input_metrics"}


def _shown(value: object) -> str | None:
    text = text_of(value)
    return text and readable(text)


def _words(value: object) -> list[str]:
    return [word for word in map(_shown, listed(value)) if word]


def _owner(value: object) -> spec.Owner | None:
    found = mapping(value)
    return spec.Owner(_shown(found.get("name")), _words(found.get("email"))) if found else None


def _config(node: Node) -> spec.Config:
    config = node.config
    owner = mapping(config.get("meta")).get("owner")
    owners = [mapping(x).get("name") or mapping(x).get("email") or x for x in listed(owner)]
    renamed = mapping(config.get("snapshot_meta_column_names"))
    return spec.Config(
        materialized=node.materialized,
        group=text_of(config.get("group") or node.properties.get("group")),
        tags=_words(config.get("tags")),
        meta=spec.Meta(_words(owners)) if owners else None,
        snapshot_meta_column_names={key: text_of(x) for key, x in renamed.items()} or None,
        unique_key=_words(config.get("unique_key")) or None,
        updated_at=text_of(config.get("updated_at")),
        hard_deletes=text_of(config.get("hard_deletes")),
    )


def _column(name: str, found: Entry) -> spec.DocumentedColumn:
    return spec.DocumentedColumn(
        name=name,
        description=_shown(found.get("description")),
        tags=_words(found.get("tags")) + _words(mapping(found.get("config")).get("tags")) or None,
        data_type=text_of(found.get("data_type")),
    )


def _node(node: Node, needs: list[str]) -> spec.Node:
    relation, found = node.relation, node.properties
    built = spec.Node(
        name=node.name,
        resource_type=node.kind,
        package_name=node.package.name,
        original_file_path=node.path,
        depends_on=spec.Dependencies(needs),
    )
    if relation:
        built.database, built.schema = text_of(relation.database), text_of(relation.schema)
        built.relation_name, built.alias = str(relation), str(relation.identifier)
    if node.kind == "source":
        built.source_name, built.identifier, built.alias = node.fqn[-2], built.alias, None
    if node.is_foreign:
        return built
    built.description, built.config = _shown(found.get("description")), _config(node)
    built.columns = {name: _column(name, x) for name, x in node.columns.items()}
    if node.kind == "exposure":
        for key in ("label", "type", "url", "maturity"):
            setattr(built, key, _shown(found.get(key)))
        built.owner = _owner(found.get("owner"))
    elif node.kind != "source":
        built.language, built.rendering = "python" if node.is_python else "sql", node.rendering
        node.rendering.text = node.text if node.path.endswith(".sql") else ""
        built.checksum = spec.Checksum(forms=node.checksums)
        if relation and relation.is_cte:
            built.alias = str(relation.identifier).removeprefix(EPHEMERAL_PREFIX)
    return built


def _named(value: Any, keys: set[str], is_wanted: bool = False) -> Iterator[str]:
    """The names under these keys, at any depth."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _named(inner, keys, key in keys or (is_wanted and key == "name"))
    elif isinstance(value, list):
        for inner in value:
            yield from _named(inner, keys, is_wanted)
    elif is_wanted and value:
        yield str(value)


class _Semantics:
    """Through metrics, an exposure depends on models."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._measures = graph, dict[str, list[str]]()
        self.metrics: dict[str, spec.Dependent] = {}
        for node in graph.nodes:
            for metric in entries(node.properties.get("metrics")):
                self._add(str(metric.get("name")), [node.key])
        for found in self._entries("semantic_models"):
            models = self.needs(graph.nodes[0], found.get("model")) if graph.nodes else []
            for measure in entries(found.get("measures")):
                self._measures[str(measure.get("name"))] = models
                if measure.get("create_metric"):
                    self._add(str(measure.get("name")), models)
        for found in self._entries("metrics"):
            measures = _named(found, {"measure", "base_measure", "conversion_measure"})
            needs = [key for name in measures for key in self._measures.get(name, ())]
            needs += (f"metric.{name}" for name in _named(found, METRIC_KEYS))
            self._add(str(found["name"]), needs)

    def _entries(self, section: str) -> list[Entry]:
        return [x for contents in self._graph.contents.values() for x in contents.others[section]]

    def _add(self, name: str, needs: list[str]) -> None:
        self.metrics[f"metric.{name}"] = spec.Dependent(spec.Dependencies(needs))

    def needs(self, reader: Node, written: object) -> list[str]:
        keys = []
        for function, arguments in mentions.in_expression(" ".join(map(str, listed(written)))):
            if function == "metric":
                keys.append(f"metric.{arguments[0]}")
            elif not self._graph.is_disabled(*arguments[: 1 + (function == "source")]):
                keys.append(getattr(self._graph, function)(reader, *arguments)[0].key)
        return keys


def _without_cycles(nodes: list[Node]) -> dict[Node, dict[Node, None]]:
    """The SQL still gives the edge that closes a cycle."""
    needs = {node: dict.fromkeys(x for x in node.needs if x is not node) for node in nodes}
    for node, other in break_cycles(needs):
        message = f"It and `{other.name}` depend on each other, which dbt would refuse."
        node.gap(Gap("assumption", message))
    return needs


def manifest_of(graph: Graph, name: str) -> spec.Manifest:
    semantics, installation = _Semantics(graph), graph.installation
    sections: dict[str, dict[str, spec.Node]] = {"node": {}, "source": {}, "exposure": {}}
    for node, needs in _without_cycles(graph.nodes).items():
        if not node.is_foreign:
            keys = [x.key for x in needs] + semantics.needs(node, node.properties.get("depends_on"))
            sections.get(node.kind, sections["node"])[node.key] = _node(node, keys)
    for key, node in graph.foreign.items():
        sections.get(node.kind, sections["node"]).setdefault(key, _node(node, []))
    contents = graph.contents.values()
    groups = (x for found in contents for x in found.others["groups"])
    return spec.Manifest(
        metadata=spec.Metadata(adapter_type=graph.target.adapter, project_name=name),
        nodes=sections["node"],
        sources=sections["source"],
        exposures=sections["exposure"],
        groups={
            str(x["name"]): spec.NodeGroup(str(x["name"]), _owner(x.get("owner"))) for x in groups
        },
        metrics=semantics.metrics,
        macros={
            f"macro.{x.package}.{x.name}": spec.Macro(x.text)
            for found in contents
            for x in found.macros.values()
        },
        checked_out=spec.CheckedOut(
            only_packages=list(installation.packages) if installation.missing else None,
            switched_off=[node.key for node in graph.switched_off],
            is_partial=any(found.is_partial for found in contents),
        ),
    )
