"""A report without one dataset."""

from collections.abc import Set

from msgspec.structs import replace

from catalog.facts import Feed, Gap, Origin, Output, Report
from catalog.ingest.derive.runs import ASSUMED_INPUT
from catalog.ingest.reports import written_names
from catalog.models.evidence import ReportBody

REMOVED_INPUT = Gap("input_removed", "One of its inputs has been removed from Headwater as junk.")


def without(body: ReportBody, gone: Set[int]) -> ReportBody:
    report = body.report
    outputs = [_unfed(x, report, gone) for x in _placed(report, gone) if x.dataset not in gone]
    rest = replace(
        report,
        inputs=tuple(pk for pk in report.inputs if pk not in gone),
        # A manual link says nothing of its target but that its source feeds it. In a part of
        # a file, an output also ends the links before it.
        outputs=tuple(
            x for x in outputs if x.feeds or report.part or report.origin is not Origin.MANUAL
        ),
        changes=tuple(x for x in report.changes if gone.isdisjoint((x.dataset, x.other))),
    )
    traits = tuple(trait for trait in body.traits if trait.dataset not in gone)
    named = {*rest.inputs, *written_names(rest), *(trait.dataset for trait in traits)}
    named.update(feed.source for output in rest.outputs for feed in output.feeds)
    return ReportBody(rest, traits, tuple(sorted(named)))


def _placed(report: Report[int], gone: Set[int]) -> list[Output[int]]:
    """Spells out each output's inputs, or those of a removed output would be taken to feed it."""
    stated = [x for x in report.outputs if x.feeds and not x.is_rough]
    if report.exact or not any(x.dataset in gone for x in stated):
        return list(report.outputs)
    placed = {feed.source for output in stated for feed in output.feeds}
    assumed = tuple(Feed(pk) for pk in report.inputs if pk not in placed)
    gaps = (ASSUMED_INPUT,) if assumed else ()
    return [
        replace(x, feeds=x.feeds + assumed, exact=True, gaps=x.gaps + gaps)
        if x in stated and not x.exact
        else x
        for x in report.outputs
    ]


def _unfed(output: Output[int], report: Report[int], gone: Set[int]) -> Output[int]:
    feeds = tuple(feed for feed in output.feeds if feed.source not in gone)
    was_assumed = not (report.exact or output.exact or gone.isdisjoint(report.inputs))
    if feeds == output.feeds and not was_assumed:
        return output
    return replace(output, feeds=feeds, gaps=tuple(dict.fromkeys((*output.gaps, REMOVED_INPUT))))
