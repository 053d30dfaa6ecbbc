"""A chart's settings, as uses of its dataset's fields."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from catalog.facts import Gap
from catalog.readers.bi.model import Chart, Field, Influence, Sibling, Use
from catalog.readers.repo.documents import mapping
from catalog.readers.superset import controls
from catalog.readers.superset.assets import Asset, decoded, entries, text_of
from catalog.readers.superset.controls import Reference, Role
from catalog.readers.superset.datasets import Dataset
from catalog.readers.superset.queries import as_filter


@dataclass
class Fields:
    """Finds the fields that one chart or filter names."""

    dataset: Dataset
    #: Such as `The chart Sales`.
    user: str
    line: int
    gaps: list[Gap] = field(default_factory=list)

    def saved(self, reference: Reference) -> str | None:
        dataset, name = self.dataset, reference.name
        if reference.sql:
            # Superset writes a plain column as SQL once it has a label or a time grain.
            name = reference.sql.strip('"`')
            return name if name in dataset.columns else None
        found = [dataset.column(name), dataset.metric(name)]
        return next(filter(None, found[::-1] if reference.is_metric else found), None)

    def of(self, reference: Reference) -> Field | None:
        rows, line = Sibling(self.dataset.name, self.line), self.line
        if name := self.saved(reference):
            return Field(name, (Use(name, (rows,)),), line=line)
        if reference.sql:
            subject = f"{self.user}'s SQL {reference.name[:60]}"
            uses = self.dataset.queries.uses(reference.sql, rows, subject, line, self.gaps)
            return Field(reference.name, uses, reference.sql, line=line)
        if reference.name == "__timestamp":
            return None
        # The reader of SQL tells that the dataset lacks it, and preflight that the chart breaks.
        return Field(reference.name, (Use(reference.name, (rows,)),), line=line)

    def influences(self, references: Iterable[Reference]) -> Iterator[Influence]:
        for reference in references:
            if (found := self.of(reference)) and found.uses:
                written = "Sorted by " * (reference.role is Role.SORT)
                yield Influence(
                    as_filter(found.uses), written + (found.formula or found.name), self.line
                )


def _of_plugin(
    asset: Asset, params: Mapping[str, Any], type: str, fields: Fields
) -> Iterator[Reference]:
    """Its settings may have any names, but the query that it last saved has the usual ones."""
    queries = entries(mapping(decoded(asset.body.get("query_context"))).get("queries"))
    found = [x for query in queries for x in controls.references_in(query, type)]
    if not found:
        message = (
            f"{fields.user} is of the type {type}, whose settings are not known. "
            "It is taken to use the fields that they name."
        )
        fields.gaps.append(Gap("assumption", message, fields.line))
        found += controls.candidates_in(params)
    yield from (
        x for x in (*found, *controls.references_in(params, type)) if x.sql or fields.saved(x)
    )


def chart_of(
    asset: Asset, name: str, dataset: Dataset | None, line: int, *, has_time_filter: bool = False
) -> tuple[Chart, list[Gap]]:
    """`has_time_filter` says that a dashboard may give it a range of time."""
    user, params = f"The chart {name}", decoded(asset.body.get("params"))
    if dataset is None:
        uuid = f" ({asset['dataset_uuid']})" if asset["dataset_uuid"] else ""
        message = f"{user} reads a dataset that is missing{uuid}."
        return Chart(name, line=line), [Gap("missing_file", message, line)]
    fields, relations = Fields(dataset, user, line), (Sibling(dataset.name, line),)
    if not isinstance(params, dict):
        gap = Gap("unsupported", f"{user} has no settings that can be read.", line)
        return Chart(name, relations=relations, line=line), [gap]
    params = mapping(params)
    type = asset["viz_type"] or text_of(params.get("viz_type"))
    if controls.KNOWN.fullmatch(type):
        references = dict.fromkeys(controls.references_in(params, type))
    else:
        references = dict.fromkeys(_of_plugin(asset, params, type, fields))
    if controls.has_layers(params):
        message = f"{user} has other charts as layers, which are not followed."
        fields.gaps.append(Gap("unsupported", message, line))
    shown = [fields.of(x) for x in references if x.role is Role.SHOWN]
    roles = {Role.FILTER, Role.SORT, *([Role.TIME] if has_time_filter else [])}
    filters = tuple(fields.influences(x for x in references if x.role in roles))
    return Chart(name, tuple(filter(None, shown)), filters, relations, line), fields.gaps
