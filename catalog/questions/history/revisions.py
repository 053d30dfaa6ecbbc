"""Groups the moments at which a dataset changed by the run, file or import behind them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from catalog.models import bulk
from catalog.questions.history import changes
from catalog.questions.history.changes import Difference
from catalog.questions.history.timelines import Span, Timelines

FIELDS = "o.moment, o.process_id, o.run_id, r.execution"
WITH_RUN = "LEFT JOIN catalog_run r ON r.id = o.run_id"
FEW_MOMENTS = 50


class Cause(NamedTuple):
    moment: int
    process: int | None = None
    run: int | None = None
    execution: str | None = None


class Revised(NamedTuple):
    dataset: int
    #: The last moment of the state before.
    before: int
    cause: Cause
    differences: list[Difference]


class _Causes:
    def __init__(self, timelines: Timelines, moments: Mapping[int, list[int]]) -> None:
        #: By dataset and moment, the processes whose lineage began then, and those whose ended.
        self._turning: dict[tuple[int, int], list[int]] = defaultdict(list)
        for dataset, wanted in moments.items():
            found = timelines[dataset].statements
            ends = [(x.valid_from, x) for x in found] + [(x.valid_to, x) for x in found]
            for moment, statement in ends:
                if wanted[0] <= moment <= wanted[-1]:
                    self._turning[dataset, moment].append(statement.process_id)
        rows = bulk.fetch(
            f"SELECT {FIELDS} FROM {{pairs}} n CROSS JOIN catalog_observation o {WITH_RUN} "
            "WHERE o.process_id = n.id AND o.moment = n.moment ORDER BY o.state, r.key",
            pairs=bulk.pairs({(pk, at) for (_, at), some in self._turning.items() for pk in some}),
        )
        self._of_process = {(row[1], row[0]): Cause(*row) for row in rows}
        self._naming: dict[tuple[int, int], list[Cause]] = defaultdict(list)
        for dataset, moment, *rest in _observations_naming(moments):
            self._naming[dataset, moment].append(Cause(moment, *rest))

    def of(self, dataset: int, moment: int) -> Cause:
        """A process whose lineage began then, or else ended, or else any that named the dataset."""
        naming = self._naming[dataset, moment]
        for process in self._turning[dataset, moment]:
            if own := next((x for x in naming if x.process == process), None):
                return own
            if own := self._of_process.get((process, moment)):
                return own
        return naming[0] if naming else Cause(moment)


def _observations_naming(moments: Mapping[int, list[int]]) -> Iterator[bulk.Row]:
    """Looking up each of many moments in each of many reports would cost their product."""
    sql = (
        f"SELECT n.id, {FIELDS} FROM {{pairs}} n CROSS JOIN catalog_dataset d "
        f"CROSS JOIN catalog_mention m CROSS JOIN catalog_observation o {WITH_RUN} "
        "WHERE (d.id = n.id OR d.merged_into_id = n.id) AND m.dataset_id = d.id "
        "AND o.report_id = m.report_id AND %s ORDER BY m.writes DESC, o.state DESC, r.key"
    )
    many = {pk: found for pk, found in moments.items() if len(found) > FEW_MOMENTS}
    few = [(pk, at) for pk, found in moments.items() if pk not in many for at in found]
    yield from bulk.fetch(sql % "o.moment = n.moment", pairs=bulk.pairs(few))
    if many:
        yield from bulk.fetch(
            sql % "o.moment >= n.moment AND o.moment + 0 IN {moments}",
            pairs=bulk.pairs([(pk, found[0]) for pk, found in many.items()]),
            moments=bulk.numbers(set().union(*many.values())),
        )


def candidates(
    timelines: Timelines, datasets: Iterable[int], start: int, end: int
) -> Iterator[Revised]:
    """What may be revisions after `start` and up to `end`, each dataset's oldest first."""
    moments = {pk: found for pk in datasets if (found := timelines[pk].moments_in(start, end))}
    causes = _Causes(timelines, moments)
    for dataset, own in moments.items():
        found_causes = (causes.of(dataset, moment) for moment in own)
        for _, group in groupby(found_causes, lambda x: (x.process, x.execution or x.moment)):
            steps = list(group)
            yield Revised(dataset, steps[0].moment - 1, steps[-1], [])


def revisions(timelines: Timelines, possible: Sequence[Revised]) -> Iterator[Revised]:
    """Those that changed something, with their differences."""
    spans = (Span(x.dataset, x.before, x.cause.moment) for x in possible)
    for revised, differences in zip(possible, changes.between(timelines, spans), strict=True):
        if differences:
            yield revised._replace(differences=differences)


def net_revisions(
    timelines: Timelines, datasets: Iterable[int], start: int, end: int
) -> Iterator[Revised]:
    """What differs between two moments, each difference under the last revision to touch it."""
    spans = [Span(pk, start, end) for pk in datasets if timelines[pk].moments_in(start, end)]
    compared = zip(spans, changes.between(timelines, spans), strict=True)
    net = {span.dataset: found for span, found in compared if found}
    possible = list(candidates(timelines, net, start, end))
    counts = Counter(x.dataset for x in possible)
    steps = defaultdict(list, {x.dataset: [x] for x in possible if counts[x.dataset] == 1})
    for revised in revisions(timelines, [x for x in possible if counts[x.dataset] > 1]):
        steps[revised.dataset].append(revised)
    for dataset, differences in net.items():
        # Every single step may show no change, as when a table is read and later described. `end`
        # may be NOW.
        latest = timelines[dataset].moments_in(start, end)[-1]
        own = steps[dataset] or [Revised(dataset, start, Cause(latest), [])]
        last = {x.subject: index for index, step in enumerate(own) for x in step.differences}
        by_step = defaultdict(list)
        for difference in differences:
            by_step[last.get(difference.subject, len(own) - 1)].append(difference)
        yield from (own[index]._replace(differences=found) for index, found in by_step.items())
