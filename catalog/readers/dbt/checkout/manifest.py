"""Puts a project that has been read into the shapes of dbt's manifest."""

from typing import TypeVar

import msgspec

from catalog.facts import Gap
from catalog.readers.dbt import spec
from catalog.readers.dbt.checkout.documents import Entry, text_of
from catalog.readers.dbt.checkout.graph import Graph
from catalog.readers.dbt.checkout.nodes import Node, break_cycles
from catalog.readers.dbt.checkout.semantics import Semantics
from catalog.readers.dbt.project import EPHEMERAL_PREFIX
from catalog.readers.repo.documents import listed, mapping
from catalog.readers.unknowns import readable

S = TypeVar("S", bound=spec.Node)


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


def _semantic(node: Node, semantics: Semantics, shape: type[S]) -> S:
    found = node.properties
    needs = [x.key for x in node.needs] + semantics.needs(node, found.get("model"))
    built = msgspec.convert(semantics.kept(node), shape)
    built.name, built.resource_type, built.config = node.name, node.kind, _config(node)
    built.package_name, built.original_file_path = node.package.name, node.path
    built.depends_on, built.rendering = spec.Dependencies(needs), node.rendering
    for key in ("description", "label", "type"):
        setattr(built, key, _shown(found.get(key)))
    return built


def _without_cycles(nodes: list[Node]) -> dict[Node, dict[Node, None]]:
    """The SQL still gives the edge that closes a cycle."""
    needs = {node: dict.fromkeys(x for x in node.needs if x is not node) for node in nodes}
    for node, other in break_cycles(needs):
        message = f"It and `{other.name}` depend on each other, which dbt would refuse."
        node.gap(Gap("assumption", message))
    return needs


def manifest_of(graph: Graph, name: str, semantics: Semantics) -> spec.Manifest:
    installation = graph.installation
    # These come first, as they may name models that are not in the folder.
    metrics = {
        x.key: _semantic(x, semantics, spec.Metric) for x in semantics.nodes if x.kind == "metric"
    }
    semantic_models = {
        x.key: _semantic(x, semantics, spec.SemanticModel)
        for x in semantics.nodes
        if x.kind != "metric"
    }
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
        metrics=metrics,
        semantic_models=semantic_models,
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
