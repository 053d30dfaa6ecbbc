"""Turns the results of a tag walk into answers."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from catalog.facts import to_time
from catalog.graph import gaps, summaries, visible_text
from catalog.graph.columns import Spelling
from catalog.graph.lineage import Lineage
from catalog.models.base import FOREVER
from catalog.questions.tags import shapes
from catalog.questions.tags.paths import Paths
from catalog.questions.tags.stated import OwnTag, Stop
from catalog.questions.tags.walk import Arrival, Spot, TagHop


class Places:
    """Names columns of these datasets, as far as the caller may see them."""

    def __init__(self, lineage: Lineage, datasets: Collection[int]) -> None:
        self.datasets = summaries.datasets(lineage, datasets)
        self.modifiable = lineage.access.modifiable(self.datasets)
        self._spell = Spelling(lineage, self.datasets)

    def __call__(self, dataset: int, column: str | None) -> shapes.TagPlace:
        found, column = self.datasets[dataset], column and self._spell(dataset, column)
        return {"id": found["id"], "name": found["name"], "label": found["label"], "column": column}

    def in_order(self, arrivals: Iterable[Arrival]) -> list[Arrival]:
        def key(arrival: Arrival) -> tuple[int, str, str, str]:
            place = self(arrival.spot.dataset, arrival.spelled)
            return arrival.distance, place["name"], place["column"] or "", arrival.spot.tag

        return sorted(arrivals, key=key)


def whole_tables(own: Iterable[OwnTag]) -> list[Arrival]:
    return [Arrival(x, "") for x in {Spot(x.tag, x.dataset, "") for x in own if x.column is None}]


def _ended_at(until: int) -> datetime | None:
    return to_time(until) if until < FOREVER else None


def tagged(
    lineage: Lineage, arrivals: Collection[Arrival], own: Iterable[OwnTag], steps: int | None = None
) -> Iterator[shapes.Tagged]:
    """Reads the database at once. Each row is then made as it is asked for."""
    paths = Paths(arrivals, steps)
    hops = [x.step for x in paths.shown.values() if x.step]
    place = Places(lineage, {x.spot.dataset for x in paths.shown.values()})
    processes = summaries.processes(lineage, {x.linked.link.process for x in hops})
    claims = lineage.claims(x.linked.link.statement for x in hops)
    readable = {pk for pk, claim in claims.items() if gaps.sees_sources(lineage, claim)}
    authors = {(x.tag, x.dataset, x.row.column.lower()): x.row.author for x in own if x.row}

    def present(dataset: int, column: str, step: TagHop | None) -> shapes.TagStep:
        process = processes.get(step.linked.link.process) if step else None
        text = step.linked.flow.expression if step and step.linked.link[0] in readable else None
        return {
            **place(dataset, column or None),
            "type": step.linked.flow.type if step else None,
            "mark": shapes.MARKS.get(step.mask) if step else None,
            "expression": visible_text.shown(lineage.access, text),
            "process": {"id": process["id"], "name": process["name"]} if process else None,
            "ended_at": _ended_at(step.until) if step else None,
        }

    shown = {key: present(x.spot.dataset, x.spelled, x.step) for key, x in paths.shown.items()}

    def row(arrival: Arrival) -> shapes.Tagged:
        tag, pk, _ = arrival.spot
        dataset, path = place.datasets[pk], paths.of(arrival)
        made: shapes.Tagged = {
            "id": dataset["id"],
            "name": dataset["name"],
            "label": dataset["label"],
            "column": place(pk, arrival.spelled or None)["column"],
            "tag": tag,
            "kind": dataset["kind"],
            "namespace": dataset["source"]["name"],
            "dropped": dataset["dropped"],
            "reference": dataset["reference"],
            "distance": arrival.distance,
            "path": [shown[id(x)] for x in path],
            "author": authors.get(arrival.spot),
            "ended_at": _ended_at(paths.up_to(arrival).until),
            "can_modify": pk in place.modifiable,
        }
        if len(path) <= arrival.distance and (last := path[1].before):
            _, masks, until = paths.up_to(last)
            made["omitted"] = {
                "steps": last.distance,
                "marks": [mark for mask, mark in shapes.MARKS.items() if mask in masks],
                "ended_at": _ended_at(until),
            }
        return made

    return map(row, arrivals)


def stops(lineage: Lineage, found: Collection[Stop], holding: set[int]) -> list[shapes.TagStop]:
    place = Places(lineage, {end for stop in found for end in (stop.dataset, stop.source)})
    return [
        {
            **place(dataset, row.column),
            "tag": row.tag,
            "source": place(source, row.source_column) if source in place.datasets else None,
            "reason": visible_text.shown(lineage.access, row.reason),
            "author": row.author,
            "created_at": to_time(row.created),
            "holds": row.pk in holding,
            "can_modify": dataset in place.modifiable,
        }
        for dataset, source, row in found
    ]
