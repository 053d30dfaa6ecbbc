"""Revisions as the caller may see them."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from catalog.facts import Origin, to_time
from catalog.graph import columns, summaries, visible_text
from catalog.graph.columns import LinkedFlow
from catalog.graph.lineage import Lineage
from catalog.graph.shapes import Direction, Flow
from catalog.models import Observation, Run, Statement, bulk
from catalog.questions import edges
from catalog.questions.history import sentences
from catalog.questions.history.changes import WITH_EXPRESSIONS, Difference
from catalog.questions.history.expressions import same_expressions
from catalog.questions.history.revisions import Revised
from catalog.questions.history.shapes import Change, Revision
from catalog.questions.history.timelines import Timelines


class Place(NamedTuple):
    direction: Direction | None
    distance: int


class Presenter:
    def __init__(self, lineage: Lineage, timelines: Timelines, found: Sequence[Revised]) -> None:
        self._lineage, self._timelines, self._found = lineage, timelines, found
        differences = [x for revised in found for x in revised.differences]
        flows = {flow for x in differences for flow in (*x.removed, *x.added)}
        named = {x.dataset for x in found} | {x.other for x in differences if x.other}
        self._datasets = summaries.datasets(lineage, named | {x.source for x in flows})
        seen = [x for x in flows if x.source in self._datasets]
        self._flows = dict(zip(seen, columns.present_flows(lineage, seen), strict=True))
        expressions = {flow["expression"] for flow in self._flows.values()}
        shown = {text: visible_text.shown(lineage.access, text) for text in expressions}
        for flow in self._flows.values():
            flow["expression"] = shown[flow["expression"]]
        processes = {x.cause.process for x in found} | {x.process for x in differences}
        self._processes = summaries.processes(lineage, {pk for pk in processes if pk})
        runs = Run.objects.filter(pk__in=bulk.among(x.cause.run for x in found if x.cause.run))
        self._runs = {x.pk: summaries.run(x.uid, x.state, x.started, x.ended) for x in runs}
        with_sql = Observation.objects.exclude(sql=None)
        self._has_sql = cache(lambda process: with_sql.filter(process=process).exists())
        self._is_visible = cache(lambda process: lineage.access.visible_processes([process]))

    def revisions(self, places: Mapping[int, Place]) -> list[Revision]:
        return [self._revision(revised, places[revised.dataset]) for revised in self._found]

    def _revision(self, revised: Revised, place: Place) -> Revision:
        cause = revised.cause
        process = self._processes.get(cause.process or 0)
        old, new = (self._statement(revised, moment) for moment in (revised.before, cause.moment))
        before = after = None
        if old and new:
            before, after = self._sql(old, revised.before), self._sql(new, cause.moment)
        differs = before and after and not same_expressions([before], [after])
        statement = new or old
        return {
            "dataset": self._datasets[revised.dataset],
            "direction": place.direction,
            "distance": place.distance,
            "at": to_time(cause.moment),
            "before": to_time(revised.before),
            "process": process,
            "run": self._runs.get(cause.run or 0) if process else None,
            "origin": Origin(statement.origin) if statement else None,
            "sql_before": before if differs else None,
            "sql_after": after if differs else None,
            "changes": [self._change(x, cause.process) for x in revised.differences],
        }

    def _statement(self, revised: Revised, moment: int) -> Statement | None:
        """The statement of the process behind the revision, or else the one that it replaced."""
        timeline, cause = self._timelines[revised.dataset], revised.cause
        held = timeline.sweep.at(moment)
        own = (x for x in held if x.process_id == cause.process)
        replaced = (x for x in held if x.valid_to <= cause.moment)
        return next(own, None) or next(replaced, None)

    def _sql(self, statement: Statement, moment: int) -> str | None:
        process, lineage = statement.process_id, self._lineage
        if not ((statement.claim.sql or self._has_sql(process)) and self._is_visible(process)):
            return None
        return visible_text.shown(lineage.access, edges.sql_behind(lineage, statement, moment))

    def _change(self, difference: Difference, cause: int | None) -> Change:
        other = self._datasets.get(difference.other or 0)
        own = self._processes.get(difference.process or 0) if difference.process != cause else None
        before, after = difference.types
        if difference.kind in WITH_EXPRESSIONS:
            before, after = self._computed(difference.removed, difference.added)
        return {
            "kind": difference.kind,
            "summary": sentences.summary(
                difference, other["name"] if other else None, own["name"] if own else None
            ),
            "column": difference.column,
            "other": other,
            "influence": difference.influence,
            "before": before,
            "after": after,
            "removed_flows": self._seen(difference.removed),
            "added_flows": self._seen(difference.added),
        }

    def _seen(self, flows: Sequence[LinkedFlow]) -> list[Flow]:
        return [self._flows[x] for x in flows if x in self._flows]

    def _computed(self, *sides: Sequence[LinkedFlow]) -> list[str | None]:
        """Each side's expressions, or its input columns if the expressions are the same."""
        seen = [[x for x in side if x in self._flows] for side in sides]
        texts = [
            "\n".join(dict.fromkeys(self._flows[x]["expression"] or self._input(x) for x in side))
            for side in seen
        ]
        if texts[0] == texts[1]:
            texts = ["\n".join(dict.fromkeys(map(self._input, side))) for side in seen]
        return [text if text and texts[0] != texts[1] else None for text in texts]

    def _input(self, linked: LinkedFlow) -> str:
        return f"{self._datasets[linked.source]['name']}.{linked.flow.source_column}"
