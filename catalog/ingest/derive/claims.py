"""How a write changes a claim: the inputs and column flows of one process's output."""

from collections.abc import Mapping

from msgspec.structs import replace

from catalog.facts import Feed, Flow
from catalog.ingest.derive.runs import Flows, Written, joined_feeds, joined_gaps
from catalog.models.lineage import Claim


def _feeds(flows: Mapping[int, Flows]) -> tuple[Feed[int], ...]:
    return tuple(Feed(source, flows[source]) for source in sorted(flows))


def _unsaid(flows: Flows, restated: Flows) -> Flows:
    """Without those that differ from a new one only in their text, such as in a date."""

    def bare(flow: Flow) -> Flow:
        return replace(flow, expression=None, line=None)

    said = set(map(bare, restated))
    return tuple(flow for flow in flows if bare(flow) not in said)


def added_to(claim: Claim | None, dataset: int, written: Written, *, landed: bool) -> Claim:
    claim = claim or Claim((), dataset)
    # A START has no column lineage yet, and would link every input to every output once more.
    stated = (
        (source, flows)
        for source, flows in written.feeds.items()
        if flows or written.exact or source not in claim.ruled_out
    )
    known = {feed.source: feed.flows for feed in claim.feeds}
    if claim.variant:
        # It may never be trimmed, and must not grow with each run.
        known = {pk: _unsaid(flows, written.feeds.get(pk, ())) for pk, flows in known.items()}
    feeds = joined_feeds(known.items(), stated)
    return Claim(
        feeds=_feeds(feeds),
        written_as=dataset,
        whole=claim.whole or (landed and written.is_whole),
        ruled_out=tuple(source for source in claim.ruled_out if source not in feeds),
        gaps=joined_gaps(claim.gaps, written.gaps),
        sql=written.sql if claim.variant and written.sql else claim.sql or written.sql,
    )


def trimmed_to(claim: Claim, written: Written) -> Claim:
    feeds = written.feeds
    if not written.has_columns:
        earlier = {feed.source: feed.flows for feed in claim.feeds}
        feeds = {source: earlier.get(source, ()) for source in feeds}
    ruled_out = tuple(sorted(written.ruled_out))
    return Claim(
        _feeds(feeds), claim.written_as, written.is_whole, ruled_out, written.gaps, written.sql
    )
