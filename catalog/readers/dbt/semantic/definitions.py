"""Semantic models and metrics in one form, from the several that YAML and manifests have."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.readers.dbt import spec
from catalog.readers.dbt.checkout.documents import Entry, entries, text_of
from catalog.readers.repo.documents import listed, mapping

#: Another semantic model may join to an entity of these types.
KEYS = ("primary", "unique", "natural")
#: The settings that change a metric's values, and name nothing.
SETTINGS = ("window", "grain_to_date", "offset_window", "offset_to_grain", "fill_nulls_with")


class Element(NamedTuple):
    """An entity, a dimension or a measure."""

    column: str
    expr: str
    entry: Entry

    @property
    def formula(self) -> str:
        if not (aggregation := text_of(self.entry.get("agg"))):
            return self.expr
        share = mapping(self.entry.get("agg_params")).get("percentile")
        return f"{aggregation.lower()}({self.expr}{f', {share}' if share else ''})"


@dataclass(eq=False)
class Model:
    key: str
    node: spec.SemanticModel
    #: Each by its name in lower case.
    entities: dict[str, Element] = field(default_factory=dict)
    dimensions: dict[str, Element] = field(default_factory=dict)
    measures: dict[str, Element] = field(default_factory=dict)

    @property
    def elements(self) -> list[Element]:
        return [*self.entities.values(), *self.dimensions.values(), *self.measures.values()]

    def add(self, sort: str, entry: Entry) -> None:
        own = {"entity": self.entities, "dimension": self.dimensions}.get(sort, self.measures)
        if (name := text_of(entry.get("name"))) and name.lower() not in own:
            is_taken = any(name.lower() in x for x in (self.entities, self.dimensions))
            column = f"{name} ({sort})" if is_taken else name
            own[name.lower()] = Element(column, text_of(entry.get("expr")) or name, entry)

    def is_keyed_by(self, entity: str) -> bool:
        found = self.entities.get(entity)
        is_key = found and str(found.entry.get("type")).lower() in KEYS
        return bool(is_key) or entity == str(self.node.primary_entity or "").lower()

    def time_of(self, measure: Element) -> Element | None:
        named = (x.get("agg_time_dimension") for x in (measure.entry, mapping(self.node.defaults)))
        return self.dimensions.get(str(next(filter(None, named), "")).lower())


def models_of(semantics: Mapping[str, spec.Node]) -> list[Model]:
    models = []
    for key, node in sorted(semantics.items()):
        if isinstance(node, spec.SemanticModel):
            models.append(Model(key, node))
            sorts = {
                "entity": node.entities,
                "dimension": node.dimensions,
                "measure": node.measures,
            }
            for sort, found in sorts.items():
                for entry in entries(found):
                    models[-1].add(sort, entry)
    # A simple metric that is written on its model is its own measure.
    by_name = {x.node.name: x for x in models}
    for _, node in sorted(semantics.items()):
        params = mapping(node.type_params) if isinstance(node, spec.Metric) else {}
        own = mapping(params.get("metric_aggregation_params"))
        if (model := by_name.get(str(own.get("semantic_model")))) and not params.get("measure"):
            expr = own.get("expr") or params.get("expr")
            model.add("measure", own | {"name": node.name, "expr": expr})
    return models


def filters_of(value: object) -> list[str]:
    """YAML has one or a list, and a manifest wraps them."""
    if isinstance(value, dict):
        return filters_of(value.get("where_filters") or value.get("where_sql_template"))
    if isinstance(value, list):
        return [text for x in value for text in filters_of(x)]
    return [" ".join(str(value).split())] if text_of(value) else []


def _settings(entry: Entry) -> Iterator[str]:
    for key in SETTINGS:
        value = entry.get(key)
        if isinstance(value, dict):
            value = f"{value.get('count')} {value.get('granularity') or value.get('period')}"
        if value is not None:
            # A manifest has `7 day` for `7 days`.
            yield f"{key} {str(value).lower().removesuffix('s')}"


class Input(NamedTuple):
    """A measure or a metric that a metric is made of."""

    is_measure: bool
    name: str
    #: Its name in the metric's expression.
    alias: str
    filters: list[str]
    settings: list[str]


def _input(value: object, *, is_measure: bool) -> Input:
    entry = mapping(value) if isinstance(value, dict) else {"name": value}
    name = str(entry.get("name"))
    alias = text_of(entry.get("alias")) or name
    return Input(is_measure, name, alias, filters_of(entry.get("filter")), [*_settings(entry)])


class Metric:
    def __init__(self, key: str, node: spec.Metric) -> None:
        self.key, self.node = key, node
        self.type = str(node.calculation_method or node.type).lower()
        params = mapping(node.type_params)
        for inner in ("cumulative_type_params", "conversion_type_params"):
            params |= {k: x for k, x in mapping(params.get(inner)).items() if x is not None}
        self.params, self.filters = params, filters_of(node.filter)
        self.expr = text_of(params.get("expr") or node.expression or node.old_expression) or ""
        #: Before dbt 1.6 a metric had no measure, and aggregated a model's columns itself.
        self.is_on_model = node.type_params is None and self.type not in ("derived", "expression")
        self.is_derived = self.type in ("derived", "expression")
        self.inputs = list(self._inputs())

    def _inputs(self) -> Iterator[Input]:
        params = self.params
        if params.get("metric_aggregation_params") and not params.get("measure"):
            yield _input(self.node.name, is_measure=True)
        for side in ("", "base_", "conversion_"):
            if measure := params.get(f"{side}measure"):
                yield _input(measure, is_measure=True)
            elif metric := params.get(f"{side}metric"):
                yield _input(metric, is_measure=False)
        named = [params.get("numerator"), params.get("denominator"), *listed(params.get("metrics"))]
        if self.is_derived and self.node.type_params is None and self.node.depends_on:
            keys = (x for x in self.node.depends_on.nodes if x.startswith("metric."))
            named += (x.rpartition(".")[2] for x in keys)
        yield from (_input(x, is_measure=False) for x in named if x)

    @property
    def formula(self) -> str:
        names = [x.alias for x in self.inputs]
        if self.is_on_model:
            text = f"{self.type}({self.expr})"
        elif self.is_derived:
            text = self.expr
        elif self.type in ("simple", "ratio"):
            text = " / ".join(names)
        else:
            # dbt fills in this default.
            how = str(self.params.get("calculation") or "").lower().replace("conversion_rate", "")
            text = f"{how or self.type}({', '.join(names)})"
        notes = [*_settings(self.params), *(f"where {x}" for x in self.filters)]
        for x in self.inputs:
            own = [*x.settings, *(f"where {y}" for y in x.filters)]
            if own or x.alias != x.name:
                notes.append(" ".join([x.alias, *[f"is {x.name}"] * (x.alias != x.name), *own]))
        return ", ".join([text, *notes])
