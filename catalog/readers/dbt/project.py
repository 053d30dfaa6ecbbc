"""The tables of a project, their names in a source, and what depends on what."""

import hashlib
import re
from collections import ChainMap, Counter
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from catalog.facts import BadInputError, DatasetName, Gap, parse_moment
from catalog.readers import names
from catalog.readers.dbt import spec
from catalog.readers.scripts.table_names import name_in
from catalog.readers.sql import dialect_name
from catalog.readers.sql.model import TableRef
from catalog.readers.unknowns import UNKNOWN, has_unknown, unknown, variables_in

BUILT_TYPES = ("model", "seed", "snapshot")
EPHEMERAL_PREFIX = "__dbt__cte__"
#: What stands in a checked-out project for what only a profile would give.
TARGET_DATABASE, TARGET_SCHEMA = unknown("target.database"), unknown("target.schema")
#: What stands there for the table or query that a missing macro would give.
UNKNOWN_TABLE = unknown("macro")
#: And for columns of which nothing is known: the fields of no struct.
ANY_COLUMNS = "(null).*"
#: And for its CTEs. In such SQL, a name with no schema may be one of them.
UNKNOWN_CTES = "__macro_ctes"
PROJECT_SCHEME = "dbt://"
ADAPTER_DIALECTS = {
    "glue": "spark",
    "fabricspark": "spark",
    "synapse": "tsql",
    "watsonx_presto": "presto",
    "greenplum": "postgres",
    "alloydb": "postgres",
}


def project_source(project: str) -> str:
    """It holds a project's exposures and metrics, and the models whose schema is not known."""
    return names.source_name(PROJECT_SCHEME + project)


def semantic_name(project: str, kind: str, name: str) -> DatasetName:
    """Like `orders (metric)`. No table's name ends in that, so `orders` still means the model."""
    return DatasetName(project_source(project), f"{name} ({kind.replace('_', ' ')})")


def is_project_source(namespace: str) -> bool:
    return namespace.startswith(PROJECT_SCHEME)


def is_stand_in(namespace: str) -> bool:
    """Its datasets stand for tables whose real place is not known."""
    marked = names.is_reference(namespace) or names.is_placeholder(namespace)
    return marked or is_project_source(namespace)


def target_schema_of(project: str) -> str:
    """`TARGET_SCHEMA` as another project sees it."""
    return unknown(f"{project}.target.schema")


def without_target_schema(parts: Sequence[str]) -> tuple[str | None, tuple[str, ...]]:
    """Whose target the schema comes from, if any does, and the rest of the schema with the table.

    The project itself is the empty name.
    """
    *schema, table = parts[-2:]
    for found in UNKNOWN.finditer("".join(schema)):
        if (variable := variables_in(found[0])[0].lower()).endswith("target.schema"):
            rest = schema[0].replace(found[0], "").strip("_")
            owner = variable.removesuffix("target.schema").rstrip(".")
            return owner, (rest, table) if rest else (table,)
    return None, tuple(parts)


def _digest(texts: Iterable[str]) -> str:
    joined = "\0".join("".join(text.split()) for text in texts)
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:32]


def _parts(node: spec.Node, table: str) -> tuple[str, ...]:
    return tuple(part for part in (node.database, node.schema, table) if part)


def reference_to(node: spec.Node) -> TableRef:
    parts = _parts(node, node.identifier or node.alias or node.name)
    return TableRef(parts, quoted=tuple(f'"{x}"' in (node.relation_name or "") for x in parts))


def name_in_events(node: spec.Node, namespace: str) -> DatasetName:
    """dbt-ol leaves out quotes, and calls a source by its name rather than its identifier."""
    return names.dataset_name(namespace, ".".join(_parts(node, node.alias or node.name)))


def job_names(key: str, node: spec.Node, project: str) -> list[str]:
    """What dbt-ol calls a node's job: in `run` or `snapshot`, in `build`, in structured logs."""
    name = ".".join(_parts(node, key.partition(".")[2]))
    if has_unknown(name):
        # No run can have this name. Several projects may build the models of one package.
        own = key.partition(".")[2]
        return [own if node.package_name == project else f"{project}.{own}", key]
    if node.resource_type == "model":
        return [name, f"{name}.build.run", key]
    if node.resource_type == "snapshot":
        return [f"{name}.snapshot", f"{name}.build.snapshot", key]
    return [key]


class Project:
    """Nodes go by their `unique_id`, here called a key."""

    def __init__(self, manifest: spec.Manifest, catalog: spec.Catalog | None = None) -> None:
        self.manifest, self.catalog = manifest, catalog
        self.name = manifest.metadata.project_name or _main_package(manifest)
        self.dialect = adapter_dialect(manifest.metadata.adapter_type)
        tables = {
            key: node
            for key, node in manifest.nodes.items()
            if node.resource_type in BUILT_TYPES and node.materialized != "ephemeral"
        }
        #: A model of another project is listed with no file.
        self.built = {key: node for key, node in tables.items() if node.original_file_path != ""}
        self.tables = manifest.sources | tables
        #: The semantic models and metrics. One that comes without its definition is seen through.
        self.semantics: dict[str, spec.Node] = {
            **{
                k: x
                for k, x in manifest.semantic_models.items()
                if x.entities or x.dimensions or x.measures
            },
            **{k: x for k, x in manifest.metrics.items() if x.type or x.calculation_method},
        }
        self._dependents: dict[str, spec.Node | spec.Dependent] = {
            **manifest.nodes,
            **manifest.exposures,
            **manifest.metrics,
            **manifest.semantic_models,
            **manifest.saved_queries,
        }

    def real(self, key: str) -> spec.RealTable | None:
        if self.catalog is None:
            return None
        return self.catalog.nodes.get(key) or self.catalog.sources.get(key)

    @property
    def has_stale_catalog(self) -> bool:
        """A later dbt command rewrites the manifest, and leaves the catalog as it was."""
        ours, its = self.manifest.metadata, self.catalog and self.catalog.metadata
        if not its or (its.invocation_id and its.invocation_id == ours.invocation_id):
            return False
        with suppress(BadInputError):
            written, seen = (parse_moment(x.generated_at or "", "") for x in (ours, its))
            return seen < written
        return False

    def table_name(self, key: str, namespace: str) -> DatasetName:
        return name_in(namespace, reference_to(self.tables[key]), self.dialect)

    def outside_sources(self) -> list[str]:
        """The sources in a database that catalog.json lacks, and in which nothing is built."""
        if self.catalog is None or not (self.catalog.nodes or self.catalog.sources):
            return []
        inside = {
            (node.database or "").lower()
            for key, node in self.tables.items()
            if key not in self.manifest.sources or self.real(key)
        }
        sources = self.manifest.sources.items()
        return [key for key, x in sources if x.database and x.database.lower() not in inside]

    def inputs(self, key: str) -> set[str]:
        """The tables that it depends on, through ephemeral models and metrics."""
        return {x for x in self._reached(key, self.tables) if x in self.tables}

    def ancestors(self, key: str) -> set[str]:
        return {x for x in self._reached(key, ()) if x in self.tables}

    def exposed(self, key: str) -> list[str]:
        """The tables, metrics and semantic models that it depends on, defined or not."""
        stops = ChainMap(self.tables, self.semantics)
        found = sorted(self._reached(key, stops))
        is_lost = {x for x in found if x.startswith("metric.") and x not in self._dependents}
        return [x for x in found if x in stops or x in is_lost]

    def _reached(self, key: str, stops: Container[str]) -> set[str]:
        seen: set[str] = set()
        waiting = [key]
        while waiting:
            node = self._dependents.get(waiting.pop())
            new = set(node.depends_on.nodes if node and node.depends_on else ()) - seen
            seen |= new
            waiting.extend(x for x in new if x not in stops)
        return seen

    def ephemerals(self, key: str) -> list[spec.Node]:
        """Those that it depends on, also through others."""
        found: dict[str, spec.Node] = {}
        waiting = [self.manifest.nodes[key]]
        while waiting:
            needs = waiting.pop().depends_on
            for other in needs.nodes if needs else ():
                node = self.manifest.nodes.get(other)
                if node and node.materialized == "ephemeral" and other not in found:
                    found[other] = node
                    waiting.append(node)
        return [found[other] for other in sorted(found)]

    def gaps(self, key: str) -> list[Gap]:
        """What was lost in rendering it, and the ephemeral models that are a part of it."""
        own = self.manifest.nodes[key].rendering
        return [
            *(own.gaps if own else ()),
            *(
                Gap(gap.kind, f"In the ephemeral model `{node.name}`: {gap.message}")
                for node in self.ephemerals(key)
                for gap in (node.rendering.gaps if node.rendering else ())
            ),
        ]

    def queries(self, key: str) -> list[spec.RenderedSql]:
        """Its SQL, with any ephemeral model that it names and does not hold."""
        own = self.manifest.nodes[key].queries
        ways = max(len(x.queries) for x in (self.manifest.nodes[key], *self.ephemerals(key)))
        return [self._whole(key, own[way % len(own)], way) for way in range(ways) if own]

    def _whole(self, key: str, query: spec.RenderedSql, way: int) -> spec.RenderedSql:
        sql = query.sql
        if not (missing := self._missing_ephemerals(key, sql, {key}, way)):
            return query
        ctes = ", ".join(f"{name} as (\n{text}\n)" for name, text in missing.items())
        start = f"with {ctes} select * from (\n"
        # An ephemeral model's lines stand where it is read or, failing that, where its reader is.
        lines = query.lines or tuple(range(1, sql.count("\n") + 2))
        line, before = lines[0], list[int]()
        for name, text in reversed(missing.items()):
            if read := re.search(rf"{re.escape(name)}\b", sql, re.IGNORECASE):
                line = lines[sql.count("\n", 0, read.start())]
            before[:0] = [line] * (text.count("\n") + 2)
        return spec.RenderedSql(
            f"{start}{sql.rstrip().removesuffix(';')}\n) as model", (line, *before, *lines)
        )

    def _missing_ephemerals(self, key: str, sql: str, seen: set[str], way: int) -> dict[str, str]:
        """The SQL of the ephemeral models that `sql` lacks, by CTE name, in dependency order."""
        found: dict[str, str] = {}
        needs = self.manifest.nodes[key].depends_on
        for other in needs.nodes if needs else ():
            node = self.manifest.nodes.get(other)
            if node and node.materialized == "ephemeral" and node.queries and other not in seen:
                name = f"{EPHEMERAL_PREFIX}{node.alias or node.name}"
                uses = re.findall(rf'{re.escape(name)}\b["`]?(\s+as\s*\()?', sql, re.IGNORECASE)
                if uses and (node.rendering or not any(uses)):
                    seen.add(other)
                    text = node.queries[way % len(node.queries)].sql
                    found |= self._missing_ephemerals(other, text, seen, way) | {name: text}
        return found

    @cached_property
    def _macro_digests(self) -> dict[str, str]:
        texts: dict[str, list[str]] = {}
        for key, macro in sorted(self.manifest.macros.items()):
            # dbt lists generic tests and materializations among the macros.
            if re.match(r"\s*\{%[-+]?\s*macro\b", macro.macro_sql or ""):
                texts.setdefault(f"{key}.".split(".")[1], []).append(macro.macro_sql or "")
        return {package: _digest(found) for package, found in texts.items()}

    def macros_digest(self, package: str | None) -> str:
        return self._macro_digests.get(package or "", "")

    def code_digests(self, key: str) -> list[str]:
        """Of the files that its SQL comes from. A manifest's one is among those of its checkout."""
        nodes = [self.manifest.nodes[key], *self.ephemerals(key)]
        found = (x.checksum or spec.Checksum() for x in nodes)
        forms = [[x.checksum] if x.checksum else x.forms for x in found]
        macros = list(map(self.macros_digest, (self.name, nodes[0].package_name)))
        return [_digest([*checksums, *macros]) for checksums in zip(*forms, strict=False)]

    def rendered_digest(self, key: str) -> str:
        rendering = self.manifest.nodes[key].rendering
        return _digest(x.sql for x in (*self.queries(key), *(rendering.hooks if rendering else ())))

    def in_building_order(self) -> list[str]:
        graph = {key: sorted(self.inputs(key) - {key}) for key in sorted(self.built)}
        try:
            return [key for key in TopologicalSorter(graph).static_order() if key in self.built]
        except CycleError as error:
            cycle = " > ".join(error.args[1])
            raise BadInputError(f"The manifest's models depend on each other: {cycle}.") from None


def _main_package(manifest: spec.Manifest) -> str:
    """Before dbt 1.6, a manifest does not name its project."""
    nodes = manifest.nodes or manifest.sources
    packages = Counter(
        node.package_name or key.split(".")[1]
        for key, node in nodes.items()
        if node.package_name or "." in key
    )
    return packages.most_common(1)[0][0] if packages else "dbt"


def adapter_dialect(adapter: str | None) -> str | None:
    with suppress(BadInputError):
        return dialect_name(ADAPTER_DIALECTS.get(adapter, adapter)) if adapter else None
    return None
