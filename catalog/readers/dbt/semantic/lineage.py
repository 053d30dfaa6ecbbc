"""What feeds each semantic model and metric."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from catalog.facts import Column, DatasetName, Flow, FlowType, Gap, WriteMode
from catalog.readers.dbt import spec
from catalog.readers.dbt.checkout.documents import entries, text_of
from catalog.readers.dbt.project import Project, semantic_name
from catalog.readers.dbt.semantic.definitions import Element, Input, Metric, Model, models_of
from catalog.readers.dbt.semantic.expressions import read_expression
from catalog.readers.dbt.semantic.filters import Named, named_in, reach
from catalog.readers.dbt.tables import Tables, Warehouse
from catalog.readers.flow_types import chained
from catalog.readers.redact import redact_code, redact_text
from catalog.readers.repo.documents import listed, mapping
from catalog.readers.scripts.written import Written
from catalog.readers.unknowns import readable

Measure = tuple[Model, Element]
TYPES = {
    "simple": FlowType.IDENTITY,
    "ratio": FlowType.TRANSFORMATION,
    "cumulative": FlowType.AGGREGATION,
    "conversion": FlowType.AGGREGATION,
}


class Made(NamedTuple):
    key: str
    written: Written
    columns: tuple[Column, ...]


def not_defined(label: str) -> Gap:
    return Gap("missing_ref", f"{label} is not defined.")


def _shown(text: object) -> str | None:
    return redact_code(readable(str(text).replace("\0", " "))).strip() if text else None


def _add(written: Written, source: DatasetName, flow: Flow) -> None:
    written.feeds.setdefault(source, {})[replace(flow, expression=_shown(flow.expression))] = None


class Semantics:
    """Call it once the columns of the project's models are known."""

    def __init__(self, project: Project, tables: Tables, warehouse: Warehouse) -> None:
        self._project, self._tables, self._warehouse = project, tables, warehouse
        self._models, nodes = models_of(project.semantics), sorted(project.semantics.items())
        self._metrics = {
            x.name.lower(): Metric(key, x) for key, x in nodes if isinstance(x, spec.Metric)
        }
        self._measures = {
            k: (model, x) for model in self._models for k, x in model.measures.items()
        }

    def read(self) -> Iterator[Made]:
        yield from map(self._model, self._models)
        yield from map(self._metric, self._metrics.values())

    def _name(self, found: Model | Metric) -> DatasetName:
        return semantic_name(self._project.name, found.node.resource_type, found.node.name)

    def _start(self, node: spec.Node) -> Written:
        gaps = node.rendering.gaps if node.rendering else ()
        return Written(WriteMode.REPLACE, gaps=[Gap(x.kind, redact_text(x.message)) for x in gaps])

    def _table_under(self, key: str, written: Written) -> DatasetName | None:
        needs, names = self._project.semantics[key].depends_on, self._tables.names
        for source in self._project.inputs(key):
            written.feeds.setdefault(names[source], {})
        direct = [names[x] for x in (needs.nodes if needs else ()) if x in names]
        if not direct:
            written.gaps.append(Gap("unsupported", "Its model is no table that dbt builds."))
        return direct[0] if direct else None

    def _over_table(self, written: Written, table: DatasetName, expr: str, like: Flow) -> None:
        """Adds the flows of an expression, with the target, type and text of `like`."""
        label, columns = readable(table.name), self._tables.columns_of(table)
        flows, gaps = read_expression(self._warehouse, expr, label, columns)
        where = f"In {like.target_column or 'a filter'}: "
        written.gaps += (Gap(x.kind, where + x.message) for x in gaps)
        for ref, x in flows:
            kind = chained(x.type, like.type) if x.target_column else FlowType.CONDITIONAL
            flow = replace(like, source_column=x.source_column, source_fields=x.source_fields)
            flow = replace(flow, type=kind) if like.target_column else flow
            _add(written, self._tables.dataset(ref) if ref else table, flow)

    def _model(self, model: Model) -> Made:
        written, columns = self._start(model.node), []
        table = self._table_under(model.key, written)
        for x in model.elements:
            formula = None if x.formula == x.column else _shown(x.formula)
            columns.append(
                Column(x.column, None, _shown(x.entry.get("description")), formula=formula)
            )
            kind = FlowType.AGGREGATION if x.entry.get("agg") else FlowType.IDENTITY
            if table and x.expr != "*":
                self._over_table(written, table, x.expr, Flow("", x.column, kind, x.formula))
        return Made(model.key, written, tuple(columns))

    def _metric(self, metric: Metric) -> Made:
        written, node = self._start(metric.node), metric.node
        if metric.is_on_model:
            self._on_model(metric, written)
        elif not metric.inputs:
            written.gaps.append(Gap("unsupported", "It names no measure or metric."))
        types = self._types(metric, written)
        for one in metric.inputs:
            if (found := self._source_of(one)) is None:
                sort = "measure" if one.is_measure else "metric"
                written.gaps.append(not_defined(f"{one.name} ({sort})"))
                continue
            written.feeds.setdefault(found[0], {})
            for kind in types.get(one.alias.lower(), ()):
                _add(written, found[0], Flow(found[1], node.name, kind, metric.formula))
            measures = self._measures_under(one)
            for text in (*metric.filters, *one.filters):
                self._filter(text, measures, written)
            for measure in measures if one.is_measure or metric.type == "conversion" else ():
                self._grain(metric, measure, written)
        column = Column(node.name, None, _shown(node.description), formula=_shown(metric.formula))
        return Made(metric.key, written, (column,))

    def _source_of(self, one: Input) -> tuple[DatasetName, str] | None:
        if one.is_measure:
            measure = self._measures.get(one.name.lower())
            return (self._name(measure[0]), measure[1].column) if measure else None
        metric = self._metrics.get(one.name.lower())
        return (self._name(metric), metric.node.name) if metric else None

    def _measures_under(self, first: Input) -> list[Measure]:
        waiting, seen, found = [first], set(), []
        while waiting:
            one = waiting.pop()
            if (key := (one.is_measure, name := one.name.lower())) not in seen:
                seen.add(key)
                if one.is_measure and name in self._measures:
                    found.append(self._measures[name])
                elif not one.is_measure and name in self._metrics:
                    waiting += self._metrics[name].inputs
        return found

    def _types(self, metric: Metric, written: Written) -> dict[str, list[FlowType]]:
        """How each input bears on it, by alias."""
        aliases = dict.fromkeys(x.alias.lower() for x in metric.inputs)
        if not metric.is_derived:
            return {x: [TYPES.get(metric.type, FlowType.TRANSFORMATION)] for x in aliases}
        columns = tuple(map(Column, aliases))
        flows, gaps = read_expression(self._warehouse, metric.expr, "its metrics", columns)
        written.gaps += gaps
        return {
            alias: [
                x.type for _, x in flows if x.source_column.lower() == alias and x.target_column
            ]
            for alias in aliases
        }

    def _influence(
        self, written: Written, model: Model, element: Element | None, kind: FlowType, text: str
    ) -> None:
        if element:
            _add(written, self._name(model), Flow(element.column, None, kind, text))

    def _grain(self, metric: Metric, measure: Measure, written: Written) -> None:
        """What decides which of a measure's rows are counted together."""
        model, element = measure
        named = model.dimensions | model.entities
        self._influence(written, model, model.time_of(element), FlowType.GROUP_BY, "metric_time")
        last = mapping(element.entry.get("non_additive_dimension"))
        groups = listed(last.get("window_groupings") or last.get("group_by"))
        for name in (last.get("name"), *groups):
            found = named.get(str(name).lower())
            self._influence(written, model, found, FlowType.FILTER, f"Not additive over {name}")
        pairs = entries(metric.params.get("constant_properties"))
        for name in (metric.params.get("entity"), *(y for x in pairs for y in x.values())):
            found = named.get(str(name).lower())
            self._influence(written, model, found, FlowType.JOIN, f"Conversion by {name}")

    def _filter(self, text: str, measures: list[Measure], written: Written) -> None:
        if not (names := list(named_in(text))):
            message = f"Its filter names no dimension, entity or metric: {_shown(text)}"
            written.gaps.append(Gap("unsupported", message))
        for named in names:
            wanted = [named]
            if named.function == "Metric":
                wanted = [Named("Entity", tuple(x.split("__"))) for x in named.groups]
                if other := self._metrics.get(named.path[-1]):
                    flow = Flow(other.node.name, None, FlowType.FILTER, text)
                    _add(written, self._name(other), flow)
                else:
                    written.gaps.append(not_defined(f"{named.path[-1]} (metric)"))
            for (home, measure), one in ((x, y) for x in measures for y in wanted):
                if one.path == ("metric_time",):
                    self._influence(written, home, home.time_of(measure), FlowType.FILTER, text)
                elif not (way := reach(one, home, self._models)):
                    message = f"Its filter names {' > '.join(one.path)}, which is not one "
                    message += f"dimension or entity that {home.node.name} leads to."
                    written.gaps.append(Gap("missing_ref", message))
                else:
                    for x in way:
                        self._influence(written, x.model, x.element, x.type, text)

    def _on_model(self, metric: Metric, written: Written) -> None:
        node = metric.node
        if (table := self._table_under(metric.key, written)) is None:
            return
        if metric.expr not in ("", "*"):
            value = Flow("", node.name, FlowType.AGGREGATION, metric.formula)
            self._over_table(written, table, metric.expr, value)
        for name in filter(None, map(text_of, (node.timestamp, *listed(node.dimensions)))):
            self._over_table(written, table, name, Flow("", None, FlowType.GROUP_BY, name))
        for x in entries(node.filters):
            text = f"{x.get('field')} {x.get('operator')} {x.get('value')}"
            self._over_table(written, table, text, Flow("", None, FlowType.FILTER, text))
