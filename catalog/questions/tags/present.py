"""Turns the results of a tag walk into answers."""

from collections.abc import Collection, Iterable

from catalog.facts import to_time
from catalog.graph import gaps, summaries, visible_text
from catalog.graph.columns import Spelling
from catalog.graph.lineage import Lineage
from catalog.models.base import FOREVER
from catalog.questions.tags import shapes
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


def whole_tables(own: Iterable[OwnTag]) -> list[Arrival]:
    return [Arrival(x, "") for x in {Spot(x.tag, x.dataset, "") for x in own if x.column is None}]


def tagged(
    lineage: Lineage, arrivals: Collection[Arrival], own: Iterable[OwnTag] = ()
) -> list[shapes.Tagged]:
    paths = [arrival.path() for arrival in arrivals]
    hops = {(hop.spot.dataset, hop.spelled, hop.step) for path in paths for hop in path}
    place = Places(lineage, {dataset for dataset, _, _ in hops})
    processes = summaries.processes(lineage, {x.linked.link.process for _, _, x in hops if x})
    claims = lineage.claims(x.linked.link.statement for _, _, x in hops if x)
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
            "ended_at": to_time(step.until) if step and step.until < FOREVER else None,
        }

    shown = {hop: present(*hop) for hop in hops}
    rows: list[shapes.Tagged] = []
    for arrival, path in zip(arrivals, paths, strict=True):
        tag, pk, _ = arrival.spot
        dataset, steps = (
            place.datasets[pk],
            [shown[x.spot.dataset, x.spelled, x.step] for x in path],
        )
        rows.append(
            {
                **place(pk, arrival.spelled or None),
                "tag": tag,
                "kind": dataset["kind"],
                "namespace": dataset["source"]["name"],
                "dropped": dataset["dropped"],
                "reference": dataset["reference"],
                "distance": arrival.distance,
                "path": steps,
                "author": authors.get(arrival.spot),
                "ended_at": min((x["ended_at"] for x in steps if x["ended_at"]), default=None),
                "can_modify": pk in place.modifiable,
            }
        )
    return sorted(rows, key=lambda x: (x["distance"], x["name"], x["column"] or "", x["tag"]))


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
