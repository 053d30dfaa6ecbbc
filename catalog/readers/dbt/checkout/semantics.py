"""Puts the semantic models and metrics of a project's YAML into the shapes of dbt's manifest."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from catalog.readers.dbt.checkout import configs, mentions
from catalog.readers.dbt.checkout.documents import Entry, entries, text_of
from catalog.readers.dbt.checkout.graph import Graph
from catalog.readers.dbt.checkout.nodes import Node
from catalog.readers.repo.documents import listed, mapping

#: The keys that a manifest has as YAML does.
KEPT = {
    "semantic_model": ("entities", "dimensions", "measures", "defaults", "primary_entity"),
    "metric": (
        *("type_params", "filter", "calculation_method", "expression", "sql", "timestamp"),
        *("dimensions", "filters"),
    ),
}
#: From dbt 1.12 on, a metric's parameters stand beside its name, some under other names.
RENAMED = {"input_metrics": "metrics", "input_metric": "metric"}
AGGREGATION = ("agg", "agg_time_dimension", "non_additive_dimension")
METRIC_CALL = re.compile(r"""\{\{\s*metric\(\s*['"](\w+)['"]\s*\)\s*\}\}""")
MAX_DEPTH = 6


def _plain(value: object, depth: int = MAX_DEPTH) -> Any:
    """What JSON can hold. YAML may also have dates, and values that hold themselves."""
    if isinstance(value, dict):
        return {str(key): _plain(x, depth - 1) for key, x in value.items() if depth}
    if isinstance(value, list):
        return [_plain(x, depth - 1) for x in value if depth]
    return None if value is None else str(value)


def _on_columns(model: Node, sort: str) -> Iterator[Entry]:
    for name, column in model.columns.items():
        if found := column.get(sort):
            own = mapping(found) if isinstance(found, dict) else {"type": found}
            yield {"name": name, "description": column.get("description"), **own, "expr": name}


def _beside(node: Node, kind: str, entry: Entry) -> Node:
    name = str(entry["name"])
    found = Node(kind, node.package, name, node.described_in or node.path, [*node.fqn[:-1], name])
    found.properties = entry
    return found


def _on_model(model: Node) -> Iterator[Node]:
    """From dbt 1.12 on, a model's own entry declares them."""
    given = model.properties
    own = mapping(given.get("semantic_model"))
    is_off = configs.is_off(own.get("enabled", given.get("semantic_model", False)))
    if is_off or given.get("semantic_model") is None or not model.is_latest:
        return
    derived = mapping(given.get("derived_semantics"))
    entry = {
        "description": given.get("description"),
        **own,
        "name": own.get("name") or model.name,
        "entities": [*_on_columns(model, "entity"), *entries(derived.get("entities"))],
        "dimensions": [*_on_columns(model, "dimension"), *entries(derived.get("dimensions"))],
        "defaults": {"agg_time_dimension": given.get("agg_time_dimension")},
        "primary_entity": given.get("primary_entity"),
    }
    semantic = _beside(model, "semantic_model", entry)
    semantic.needs[model] = None
    yield semantic
    for metric in (x for x in entries(given.get("metrics")) if text_of(x.get("name"))):
        if "agg" in metric:
            params = {key: metric.get(key) for key in AGGREGATION}
            params |= {"semantic_model": semantic.name, "agg_params": metric.get("agg_params")}
            params["agg_params"] = params["agg_params"] or {"percentile": metric.get("percentile")}
            metric = {"type": "simple", **metric, "metric_aggregation_params": params}
        yield _beside(model, "metric", metric)


def _with_type_params(entry: Entry) -> Entry:
    if any(key in entry for key in ("type_params", "calculation_method", "sql")):
        return entry
    params = {RENAMED.get(key, key): x for key, x in entry.items()}
    others = ("name", "label", "description", "type", "filter", "config", "meta")
    return entry | {"type_params": {key: x for key, x in params.items() if key not in others}}


class Semantics:
    """`settle` renders a node's properties, and gives it its `config`."""

    def __init__(self, graph: Graph, settle: Callable[[Node], None]) -> None:
        self._graph = graph
        declared = [x for contents in graph.contents.values() for x in contents.semantics]
        declared += (y for x in graph.nodes if x.kind == "model" for y in _on_model(x))
        #: For a metric in the form before dbt 1.6, the names of those that it is derived from.
        self._derived: dict[Node, list[str]] = {}
        self.nodes = [x for x in declared if self._settled(x, settle)]
        self._metrics = {x.name: x for x in self.nodes if x.kind == "metric"}
        for node in list(self.nodes):
            for measure in entries(node.properties.get("measures")):
                name, is_asked = measure.get("name"), measure.get("create_metric") or False
                if name and not configs.is_off(is_asked) and name not in self._metrics:
                    entry = {"name": name, "description": measure.get("description")}
                    entry |= {"type": "simple", "type_params": {"measure": name}}
                    self._metrics[name] = _beside(node, "metric", entry)
                    self.nodes.append(self._metrics[name])

    def _settled(self, node: Node, settle: Callable[[Node], None]) -> bool:
        """False if it is disabled."""
        entry = _plain(node.properties)
        for key in ("expression", "sql"):
            if isinstance(text := entry.get(key), str):
                self._derived[node] = METRIC_CALL.findall(text)
                entry[key] = METRIC_CALL.sub(r"\1", text)
        node.properties = _with_type_params(entry) if node.kind == "metric" else entry
        settle(node)
        return not configs.is_off(node.config.get("enabled", True))

    def kept(self, node: Node) -> Entry:
        return {key: _plain(node.properties.get(key)) for key in KEPT[node.kind]}

    def _metric_key(self, name: str) -> str:
        found = self._metrics.get(name)
        return found.key if found else f"metric.{self._graph.root.name}.{name}"

    def needs(self, reader: Node, written: object) -> list[str]:
        """The keys of what is named in an exposure's `depends_on`, or in a `model`."""
        keys = list(map(self._metric_key, self._derived.get(reader, ())))
        for function, arguments in mentions.in_expression(" ".join(map(str, listed(written)))):
            if function == "metric":
                keys.append(self._metric_key(arguments[0]))
            elif not self._graph.is_disabled(*arguments[: 1 + (function == "source")]):
                found, gap = getattr(self._graph, function)(reader, *arguments)
                keys.append(found.key)
                if gap and reader.kind in KEPT:
                    reader.gap(gap)
        return keys
