"""Turns a project into observations: one for each node that is built, one for its sources."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from catalog.facts import (
    DatasetName,
    Gap,
    Observation,
    Origin,
    Output,
    Process,
    ProcessName,
    ProcessType,
    Report,
    Trait,
    TraitKey,
    WriteMode,
)
from catalog.readers import names
from catalog.readers.dbt import spec, traits
from catalog.readers.dbt.exposures import exposure_output
from catalog.readers.dbt.model_sql import NO_SELECT, ModelSql, Selected
from catalog.readers.dbt.project import (
    Project,
    job_names,
    name_in_events,
    project_source,
    semantic_name,
)
from catalog.readers.dbt.semantic.lineage import Made, Semantics
from catalog.readers.dbt.tables import Placement, Tables, Warehouse
from catalog.readers.dbt.written import written_trait
from catalog.readers.openlineage.datasets import check_name
from catalog.readers.redact import redact_sql, redact_text
from catalog.readers.scripts.written import Written
from catalog.readers.unknowns import has_unknown, readable

PYTHON = Gap("python_model", "It is a Python model, so only the tables that it reads are known.")
NOT_COMPILED = Gap(
    "not_compiled", "The manifest has no compiled SQL for it. `dbt docs generate` gives that."
)


class Built(Struct, frozen=True):
    """A model, seed, snapshot, semantic model, metric or exposure."""

    key: str
    #: The names that its process may have. The observation uses the first.
    job_names: list[str]
    observation: Observation
    #: An imported manifest has its lineage, and knew more than its files show.
    is_compiled: bool = False
    #: The last import has its lineage, so only its gaps and traits are here.
    is_unchanged: bool = False
    #: None if its SQL must be read at each import.
    basis: str | None = None
    has_inferred_columns: bool = False

    @property
    def output(self) -> Output[DatasetName]:
        return self.observation.report.outputs[0]


class ProjectLineage(Struct, frozen=True):
    namespace: str
    #: In dependency order.
    built: list[Built]
    #: Describes the sources. Its aliases pair tables with the other names that dbt-ol gives them.
    sources: Observation
    #: The tables that it builds or declares, by key.
    names: dict[str, DatasetName]

    @property
    def tables(self) -> frozenset[DatasetName]:
        return frozenset(self.names.values())


def read_project(
    project: Project,
    namespace: str,
    workspace: str,
    moment: int,
    warehouse: Warehouse,
    placement: Placement | None = None,
) -> ProjectLineage:
    tables = Tables(project, namespace, warehouse, placement)
    return _Reader(project, tables, workspace, moment, warehouse, placement).read()


class _Reader:
    def __init__(
        self,
        project: Project,
        tables: Tables,
        workspace: str,
        moment: int,
        warehouse: Warehouse,
        placement: Placement | None,
    ) -> None:
        self._project, self._tables, self._warehouse = project, tables, warehouse
        self._workspace, self._moment, self._namespace = workspace, moment, tables.namespace
        self._placement, self._has_stale_catalog = placement, project.has_stale_catalog
        #: The models whose columns are no longer those that the catalog has.
        self._reshaped: set[str] = set()
        #: The models whose other columns come from a `*`, with those that they list.
        self._starred: dict[str, set[str]] = {}
        #: The models whose SQL gives all their columns, and those whose SQL no longer does.
        self._inferred, self._outdated = set[str](), set[str]()

    def read(self) -> ProjectLineage:
        project, tables = self._project, self._tables
        for key, name in tables.names.items():
            check_name(name.namespace, name.name)
            if columns := traits.real_columns(project.real(key)):
                tables.columns[name] = columns
            if self._placement and (listed := project.tables[key].columns):
                tables.partial[name] = [column.strip('"`') for column in listed]
        built = [self._model(key) for key in project.in_building_order()]
        self._trace_named_columns(built)
        built += map(self._semantic, Semantics(project, tables, self._warehouse).read())
        built += (self._exposure(*item) for item in sorted(project.manifest.exposures.items()))
        return ProjectLineage(self._namespace, built, self._sources(), tables.names)

    def _trace_named_columns(self, built: list[Built]) -> None:
        """If a model is `*` of one table, that table has each column that later models read."""
        tables = self._tables
        named: dict[DatasetName, dict[str, str]] = defaultdict(dict)
        for index, model in reversed(list(enumerate(built if self._starred else ()))):
            own, listed = model.output.dataset, self._starred.get(model.key)
            inputs = [x.source for x in model.output.feeds if x.source != own]
            if listed is not None and (wanted := sorted(named[own].keys() - listed)):
                unknown = [x for x in inputs if not tables.columns_of(x)]
                if len(unknown) == 1:
                    known = {x.lower(): x for x in tables.partial.get(unknown[0], ())}
                    more = [named[own][x] for x in wanted if x not in known]
                    tables.partial[unknown[0]] = [*known.values(), *more]
                    built[index] = self._model(model.key)
            for feed in built[index].output.feeds:
                columns = (x.source_column for x in feed.flows if x.source_column != "*")
                named[feed.source] |= {x.lower(): x for x in columns if x}

    def _model(self, key: str) -> Built:
        project, tables, placement = self._project, self._tables, self._placement
        node, name, inputs = project.built[key], tables.names[key], project.inputs(key)
        if placement and key in placement.compiled and self._reshaped.isdisjoint(inputs):
            columns = tables.columns_of(name)
            described = traits.of_table(project, key, name, columns, keeps_notes=True)
            return replace(self._built(key, node, [Output(name)], described), is_compiled=True)
        analysed = placement.analysed if placement else {}
        if analysed and (basis := self._basis(key)) and basis in analysed:
            described = traits.of_table(project, key, name, tables.columns_of(name))
            outputs = [Output(name, gaps=analysed[basis])]
            return replace(self._built(key, node, outputs, described), is_unchanged=True)
        built = self._analysed(key)
        # What a table outside the project means may change, and so may a limit.
        declared = {name, *(tables.names[x] for x in inputs)}
        output, *of_hooks = built.observation.report.outputs
        is_settled = all(x.source in declared for x in output.feeds) and not of_hooks
        is_whole = tables.columns.get(name) and all(x.kind != "limit" for x in output.gaps)
        return replace(built, basis=self._basis(key)) if is_settled and is_whole else built

    def _basis(self, key: str) -> str | None:
        """None if an input is `*` of unknown columns, as that needs the flows out of it."""
        project, tables, placement = self._project, self._tables, self._placement
        inputs = project.inputs(key)
        if not (placement and inputs.isdisjoint(self._starred)):
            return None
        read = [tables.names[x] for x in (key, *sorted(inputs))]
        shapes = [(x, [(y.name, y.type) for y in tables.columns_of(x)]) for x in read]
        nodes = [project.built[key], *project.ephemerals(key)]
        doubts = [placement.gaps.get(key), *(tables.doubt_about(x, key) for x in read)]
        return placement.basis([key, project.dialect, nodes, shapes, doubts])

    def _analysed(self, key: str) -> Built:
        project, tables, placement = self._project, self._tables, self._placement
        node, name, inputs = project.built[key], tables.names[key], project.inputs(key)
        model, queries = ModelSql(project, key, tables, self._warehouse), project.queries(key)
        written = self._written(key, model, queries)
        written.gaps[:0] = (replace(x, message=redact_text(x.message)) for x in project.gaps(key))
        written.gaps += [placement.gaps[key]] if placement and key in placement.gaps else []
        written.gaps += filter(None, (tables.doubt_about(x, key) for x in written.feeds))
        others = model.hooks(written)
        # dbt counts what a hook names among the model's inputs.
        of_hooks = {*others, *(source for x in others.values() for source in x.feeds)}
        for source in {tables.names[x] for x in inputs} - (of_hooks if queries else set(others)):
            written.feeds.setdefault(source, {})
        output = replace(
            written.output(name),
            mode=WriteMode.REPLACE,
            has_columns=NOT_COMPILED not in written.gaps,
            sql=readable(redact_sql(queries[0].sql)) if queries else None,
        )
        some = tables.partial.get(name, ())
        described = list(traits.of_table(project, key, name, tables.columns_of(name), some))
        if key in self._outdated:
            # A partial list alone would leave them in force.
            described.insert(0, Trait(name, TraitKey.SCHEMA, None, declared=False))
        outputs = [output, *(others[x].output(x) for x in sorted(others))]
        built = self._built(key, node, outputs, described)
        return replace(built, has_inferred_columns=key in self._inferred)

    def _written(self, key: str, model: ModelSql, queries: list[spec.RenderedSql]) -> Written:
        node, name = self._project.built[key], self._tables.names[key]
        if node.rendering and not queries:
            header = {x.lower(): x for x in node.rendering.columns or ()}
            self._learn_columns(key, Selected(columns=header, is_whole=bool(header)))
        if node.is_python:
            return Written(gaps=[PYTHON])
        if not queries:
            is_explained = node.resource_type == "seed" or (node.rendering and node.rendering.gaps)
            return Written(
                gaps=[] if is_explained else [NO_SELECT if node.rendering else NOT_COMPILED]
            )
        before = self._tables.columns_of(name)
        selected = model.selected(queries)
        self._learn_columns(key, selected)
        if name in selected.written.feeds and self._tables.columns_of(name) != before:
            # It reads itself, and only now are its columns known.
            selected = model.selected(queries)
        return selected.written

    def _learn_columns(self, key: str, selected: Selected) -> None:
        node, tables, name = self._project.built[key], self._tables, self._tables.names[key]
        known, listed = tables.columns_of(name), list(selected.columns.values())
        had = {column.name.lower() for column in known}
        if selected.is_whole and (self._has_stale_catalog or not self._project.real(key)):
            tables.columns[name] = traits.built_columns(node, listed, known)
            self._inferred.add(key)
        elif known and not self._project.real(key) and name in self._warehouse.inferred:
            tables.columns[name] = ()
            self._outdated.add(key)
        if node.rendering and not selected.is_whole:
            if node.queries and selected.lacks_only_stars:
                self._starred[key] = set(selected.columns)
            tables.partial[name] = listed or tables.partial.get(name, [])
            if not had.issuperset(selected.columns):
                tables.columns[name] = ()
        if had != {column.name.lower() for column in tables.columns_of(name)}:
            self._reshaped.add(key)

    def _semantic(self, made: Made) -> Built:
        project, node = self._project, self._project.semantics[made.key]
        name = semantic_name(project.name, node.resource_type, node.name)
        check_name(name.namespace, name.name)
        output = replace(made.written.output(name), sql=None)
        described = traits.of_semantic(project, node, name, made.columns)
        return self._built(made.key, node, [output], described)

    def _exposure(self, key: str, node: spec.Node) -> Built:
        name = DatasetName(project_source(self._project.name), node.name)
        check_name(name.namespace, name.name)
        output = exposure_output(self._project, self._tables, key, name)
        return self._built(key, node, [output], traits.of_exposure(self._project, node, output))

    def _built(
        self,
        key: str,
        node: spec.Node,
        outputs: list[Output[DatasetName]],
        described: Iterable[Trait],
    ) -> Built:
        jobs = job_names(key, node, self._project.name)
        check_name(self._workspace, jobs[0])
        process = Process(
            ProcessName(self._workspace, jobs[0]),
            traits.of_process(self._project, node) | written_trait(node, outputs[0].sql),
            (ProcessName(self._workspace, f"dbt-run-{self._project.name}"),),
        )
        report = Report(Origin.DBT, outputs=tuple(outputs), exact=True, whole_file=True)
        observation = Observation(
            self._moment, process, report, traits=tuple(described), sql=outputs[0].sql
        )
        return Built(key, jobs, observation)

    def _sources(self) -> Observation:
        project, tables = self._project, self._tables
        built = {tables.names[key] for key in project.built}
        described = [
            trait
            for key in sorted(project.manifest.sources)
            if (name := tables.names[key]) not in built
            for trait in traits.of_table(project, key, name, tables.columns_of(name))
        ]
        aliases = tuple(self._aliases())
        named = {tables.names[key] for key in project.manifest.sources} | dict(aliases).keys()
        described += (Trait(x, TraitKey.NAME, msgspec.json.encode(x)) for x in sorted(named))
        owner = ProcessName(self._workspace, f"sources of {project.name} in {self._namespace}")
        check_name(owner.workspace, owner.name)
        return Observation(
            self._moment,
            Process(owner, {"type": ProcessType.DEFINITION, "integration": "DBT"}),
            Report(Origin.DBT),
            traits=tuple(described),
            aliases=aliases,
        )

    def _aliases(self) -> Iterator[tuple[DatasetName, DatasetName]]:
        """Leaves out a name that dbt-ol gives to two of the project's tables."""
        meanings: dict[str, dict[DatasetName, DatasetName]] = {}
        for key, name in sorted(self._tables.names.items()):
            in_events = name_in_events(self._project.tables[key], name.namespace)
            if name.namespace == self._namespace != names.DEFAULT and not has_unknown(
                in_events.name
            ):
                for spelled in (in_events, name):
                    meanings.setdefault(names.identity_key(spelled), {})[name] = spelled
        for found in meanings.values():
            if len(found) == 1:
                yield from ((name, other) for name, other in found.items() if name != other)
