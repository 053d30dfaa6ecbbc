"""The columns of datasets, and the flows between them."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from catalog import facts
from catalog.graph import gaps, shapes, summaries
from catalog.graph.lineage import Lineage, Link
from catalog.graph.shapes import Direction


class LinkedFlow(NamedTuple):
    link: Link
    source: int
    target: int
    flow: facts.Flow


def flows_on(lineage: Lineage, links: Collection[Link]) -> Iterator[LinkedFlow]:
    claims = lineage.claims(link.statement for link in links)
    for link in links:
        if link.source and link.target:
            for feed in claims[link.statement].feeds:
                if feed.flows and lineage.current(feed.source) == link.source:
                    for flow in feed.flows:
                        yield LinkedFlow(link, link.source, link.target, flow)


def schemas(lineage: Lineage, datasets: Collection[int]) -> dict[int, tuple[facts.Column, ...]]:
    return lineage.columns.schemas(datasets)


def _nested(fields: Iterable[facts.Column], prefix: str = "") -> Iterator[shapes.Field]:
    for field in fields:
        yield {"name": prefix + field.name, "type": field.type}
        yield from _nested(field.fields, f"{prefix}{field.name}.")


def _shown(column: facts.Column, *, with_formula: bool) -> shapes.Column:
    shown: shapes.Column = {
        "name": column.name,
        "type": column.type,
        "description": column.description,
        "fields": list(_nested(column.fields)),
    }
    if column.formula and with_formula:
        shown["formula"] = column.formula
    if column.charts:
        shown["charts"] = list(column.charts)
    return shown


def known_columns(lineage: Lineage, datasets: Collection[int]) -> dict[int, list[shapes.Column]]:
    """Each dataset's schema, then the other columns that lineage names."""
    declared, key = schemas(lineage, datasets), lineage.columns.key
    upstream = lineage.links(datasets, Direction.UPSTREAM)
    has_formulas = {pk for pk, own in declared.items() if any(x.formula for x in own)}
    inputs = [x for x in upstream if x.source and x.target in has_formulas]
    seen = lineage.access.visible_datasets({x.source or 0 for x in inputs}) if inputs else ()
    # A formula names the columns of its dataset's sources.
    withheld = {x.target for x in inputs if x.source not in seen}
    found: dict[int, dict[str, shapes.Column]] = {
        dataset: {
            key(dataset, column.name): _shown(column, with_formula=dataset not in withheld)
            for column in declared.get(dataset, ())
        }
        for dataset in datasets
    }
    written = flows_on(lineage, upstream)
    read = flows_on(lineage, lineage.links(datasets, Direction.DOWNSTREAM))
    named = {(x.target, x.flow.target_column) for x in written if x.flow.target_column}
    for dataset, name in sorted(named) + sorted({(x.source, x.flow.source_column) for x in read}):
        bare: shapes.Column = {"name": name, "type": None, "description": None, "fields": []}
        found[dataset].setdefault(key(dataset, name), bare)
    return {dataset: list(columns.values()) for dataset, columns in found.items()}


class Spelling:
    """Spells columns as their datasets' schemas do."""

    def __init__(self, lineage: Lineage, datasets: Collection[int]) -> None:
        declared = schemas(lineage, datasets)
        key = self._key = lineage.columns.key
        self._names = {
            dataset: {key(dataset, x.name): x.name for x in declared.get(dataset, ())}
            for dataset in datasets
        }
        if undeclared := [dataset for dataset in datasets if dataset not in declared]:
            for dataset, columns in known_columns(lineage, undeclared).items():
                self._names[dataset] = {c["name"].lower(): c["name"] for c in columns}

    def __call__(self, dataset: int, column: str) -> str:
        return self._names[dataset].setdefault(self._key(dataset, column), column)


def present_flows(lineage: Lineage, flows: Collection[LinkedFlow]) -> list[shapes.Flow]:
    """Only flows between datasets that the caller may see."""
    ends = summaries.datasets(lineage, {end for x in flows for end in (x.source, x.target)})
    processes = summaries.processes(lineage, {x.link.process for x in flows})
    claims = lineage.claims(x.link.statement for x in flows)
    readable = {pk for pk, claim in claims.items() if gaps.sees_sources(lineage, claim)}
    manual = lineage.manual(claims)
    spell = Spelling(lineage, ends)
    return [
        {
            "source": {"dataset": ends[source]["id"], "column": spell(source, flow.source_column)},
            "target": {
                "dataset": ends[target]["id"],
                "column": flow.target_column and spell(target, flow.target_column),
            },
            "type": flow.type,
            "expression": flow.expression if link.statement in readable else None,
            "line": flow.line,
            "masking": flow.masking,
            "manual": link.statement in manual,
            "process": processes[link.process]["id"] if link.process in processes else None,
        }
        for link, source, target, flow in flows
        if source in ends and target in ends
    ]
