"""The first pass over a project: each node's configuration, table and refs."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from jinja2 import Template

from catalog.facts import Gap
from catalog.readers.dbt.checkout import configs, mentions
from catalog.readers.dbt.checkout.context import JINJA, Context
from catalog.readers.dbt.checkout.documents import Entry, text_of
from catalog.readers.dbt.checkout.holes import HOLE
from catalog.readers.dbt.checkout.macros import BUILT_IN
from catalog.readers.dbt.checkout.mentions import Mention
from catalog.readers.dbt.checkout.nodes import Node
from catalog.readers.dbt.checkout.relations import Relation
from catalog.readers.dbt.project import EPHEMERAL_PREFIX, TARGET_SCHEMA
from catalog.readers.repo.documents import mapping
from catalog.readers.repo.folder import Folder
from catalog.readers.templates import TemplateError
from catalog.readers.unknowns import unknown

#: The keys of an entry in YAML that are rendered. Its tests, say, are not.
PROPERTIES = (
    *("description", "database", "schema", "identifier", "quoting", "columns"),
    *("label", "type", "url", "maturity", "owner"),
)
COLUMN_PROPERTIES = (
    *("name", "description", "data_type", "tags", "meta", "config", "entity", "dimension"),
)
#: Those of a semantic model or a metric. MetricFlow renders filters, with functions of its own.
SEMANTIC_PROPERTIES = (
    "description",
    "label",
    "entities",
    "dimensions",
    "measures",
    "expression",
    "sql",
)
ENABLED = re.compile(r"""enabled["']?\s*[=:](.*?)(?:,\s*\w+\s*=(?!=)|\}\}|$)""", re.DOTALL)


class Parser:
    def __init__(self, folder: Folder, context: Context) -> None:
        self._folder, self._context, self._graph = folder, context, context.graph
        #: Compiled once, for both passes.
        self.templates: dict[Node, Template] = {}
        #: What each node read while it was parsed.
        self.wanted: dict[Node, list[Mention]] = {}

    def parse(self) -> None:
        graph, optional = self._graph, []
        for node in self._declared():
            if self._folder.attempt(node.path, partial(self._parse, node)) is None:
                self._parse_settings(node)
            if not configs.is_off(node.config.get("enabled", True)):
                self._add(node)
            elif self._is_optional(node):
                optional.append(node)
            else:
                self._disable(node)
        for node in optional:
            if graph.add(node):
                self._disable(node)
            else:
                graph.switched_on.append(node)

    def _parse_settings(self, node: Node) -> None:
        """A node that is too much to render keeps its table, if its `config` alone is not."""
        text, node.calls = node.text, []
        node.text = "".join(mentions.CONFIG.findall(text))
        if not self._folder.attempt(f"{node.path} (config)", partial(self._parse, node)):
            node.config, node.properties, node.relation = {}, {}, self._plain_relation(node)
        node.text = text
        self.templates.pop(node, None)

    def _declared(self) -> list[Node]:
        """A source of the project may override that of a package."""
        nodes = list(self._graph.declared())
        sources = {(x.package.name, *x.fqn[-2:]): x for x in nodes if x.kind == "source"}
        for node in list(sources.values()):
            if other := sources.get((str(node.properties.get("overrides")), *node.fqn[-2:])):
                other.properties |= {key: x for key, x in node.properties.items() if x}
                nodes.remove(node)
        return nodes

    def _add(self, node: Node) -> None:
        if twin := self._graph.add(node):
            message = f"It has the name or the table of {twin.path}, so it is left out."
            self._folder.findings.gaps.append((node.path, Gap("unresolved_name", message)))

    def _disable(self, node: Node) -> None:
        self._graph.disabled.append(node)
        self.templates.pop(node, None)
        if re.search(r"var\s*\(|target\b", self._switches(node)):
            self._graph.switched_off.append(node)

    def _switches(self, node: Node) -> str:
        """The expressions that say whether it is enabled."""
        layers = (x for found in configs.layers(node, self._graph.root) for x in found)
        written = [str(x["enabled"]) for x in layers if "enabled" in x]
        return " ".join([*written, *ENABLED.findall("".join(mentions.CONFIG.findall(node.text)))])

    def _is_optional(self, node: Node) -> bool:
        """Whoever installs a library sets its variables, so their defaults rule nothing out."""
        if node.package not in self._graph.installation.libraries:
            return False
        switches = self._switches(node)
        variables = set(re.findall(r"""\bvar\s*\(\s*["']([^"']+)""", switches))
        is_open = variables and variables.isdisjoint(self._context.variables.given)
        # Some models are written once for each adapter.
        is_for_some = re.search(r"target\.\w+\s*(?:==|in\b)", switches)
        is_for_this = re.search(rf"""["']{re.escape(self._graph.target.type)}["']""", switches)
        return bool(is_open and (is_for_this or not is_for_some))

    def _parse(self, node: Node) -> bool:
        context = self._context
        context.enter(node)
        if node.is_python:
            context.wanted, node.calls = mentions.in_python(node.text)
        elif node.kind in ("model", "snapshot"):
            self._render(node)
        self.wanted[node] = list(context.wanted)
        self._configure(node)
        columns = [{k: x[k] for k in COLUMN_PROPERTIES if k in x} for x in node.columns.values()]
        written = node.properties | {"columns": columns}
        node.properties = written | {x: self._value(written[x]) for x in PROPERTIES if x in written}
        if node.kind != "exposure":
            node.relation = self._relation(node)
        return True

    def _configure(self, node: Node) -> None:
        context, layers = self._context, configs.layers(node, self._graph.root)
        context.is_in_project_file = True
        first, last = (list(map(self._layer, x)) for x in (layers.own_project, layers.installer))
        context.is_in_project_file = False
        node.config = configs.merged([*first, *map(self._layer, layers.yaml), *node.calls, *last])

    def settle(self, node: Node) -> None:
        """Renders and configures a semantic model or a metric."""

        def work() -> None:
            self._context.enter(node)
            self._configure(node)
            given, params = node.properties, mapping(node.properties.get("type_params"))
            given |= {x: self._value(given[x]) for x in SEMANTIC_PROPERTIES if x in given}
            if "expr" in params:
                given["type_params"] = params | {"expr": self._value(params["expr"])}

        self._folder.attempt(node.path, work)

    def _render(self, node: Node) -> None:
        context = self._context
        try:
            self.templates[node] = context.sandbox.from_string(node.text)
            context.sandbox.render(self.templates[node], context.sandbox.names)
        except (MemoryError, EOFError):
            raise
        except Exception:
            # The second pass says what is wrong. Until then, the node needs its name.
            for call in mentions.CONFIG.findall(node.text) if not node.calls else ():
                with suppress(TemplateError):
                    context.render(call)

    def _layer(self, layer: Entry) -> Entry:
        """Hooks are rendered when the node's table is known."""
        is_hook = {key: configs.SPELLINGS.get(key, key) in configs.HOOKS for key in layer}
        return {key: x if is_hook[key] else self._value(x) for key, x in layer.items()}

    def _value(self, written: Any) -> Any:
        if isinstance(written, dict):
            return {key: self._value(x) for key, x in written.items()}
        if isinstance(written, list):
            return list(map(self._value, written))
        try:
            return self._context.value(written)
        except (MemoryError, EOFError):
            raise
        except Exception:
            return unknown("value") if JINJA.match(written) else written

    def _plain_relation(self, node: Node) -> Relation:
        target = self._graph.target
        schema = node.fqn[-2] if node.kind == "source" else target.values["schema"]
        return Relation(target, target.values["database"], schema, node.name)

    def _relation(self, node: Node) -> Relation:
        plain, config = self._plain_relation(node), node.config
        quoting = mapping(self._graph.root.settings.get("quoting")) if node.kind != "source" else {}
        quoting |= mapping(config.get("quoting")) | mapping(node.properties.get("quoting"))
        if node.kind == "source":
            given = {x: text_of(node.properties.get(x)) for x in plain}
            return plain.replace_path(**{k: x for k, x in given.items() if x}).quote(**quoting)
        node.relation = plain
        alias = self._generated(node, "alias") or node.name
        if node.materialized == "ephemeral":
            return Relation(plain._target, identifier=EPHEMERAL_PREFIX + alias, type="cte")
        database = text_of(config.get("target_database")) or self._generated(node, "database")
        schema = text_of(config.get("target_schema")) or self._generated(node, "schema")
        kind = "view" if node.materialized == "view" else "table"
        return Relation(plain._target, database, schema or TARGET_SCHEMA, alias, kind, quoting)

    def _generated(self, node: Node, part: str) -> str | None:
        """By `generate_schema_name` or its like: the package's, the project's, or dbt's."""
        name, custom = f"generate_{part}_name", node.config.get(part)
        for package in (node.package.name, self._graph.root.name, BUILT_IN):
            if macro := self._context.macros[package].get(name):
                text = str(macro(custom, node.as_seen())).strip()
                if not HOLE.search(text):
                    return None if text in ("", "None") else text
                message = f"`{name}` cannot be rendered for it, so it has dbt's usual {part}."
                node.gap(Gap("failed_macro", message))
        return text_of(custom)
