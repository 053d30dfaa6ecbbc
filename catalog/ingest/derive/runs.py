"""Combines the events of one run into its inputs, outputs and changes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from catalog.facts import Change, ChangeKind, Flow, Gap, Output, Report, WriteMode

Flows = tuple[Flow, ...]
ASSUMED_INPUT = Gap(
    "assumed_input",
    "The run has several outputs, and an input that its column lineage does not place. "
    "That input is taken to feed them all.",
)


def joined_flows(first: Flows, second: Flows) -> Flows:
    if not first or first == second:
        return second
    if not second or set(first).issuperset(second):
        return first
    return tuple(sorted({*first, *second}, key=Flow.order))


def joined_feeds(*feeds: Iterable[tuple[int, Flows]]) -> dict[int, Flows]:
    joined: dict[int, Flows] = {}
    for some in feeds:
        for source, flows in some:
            joined[source] = joined_flows(joined[source], flows) if source in joined else flows
    return joined


def joined_gaps(first: tuple[Gap, ...], second: tuple[Gap, ...]) -> tuple[Gap, ...]:
    return tuple(dict.fromkeys(first + second)) if second else first


class Written(NamedTuple):
    """How one output was made."""

    feeds: Mapping[int, Flows]
    mode: WriteMode
    exact: bool
    has_columns: bool
    gaps: tuple[Gap, ...]
    sql: str | None
    ruled_out: frozenset[int] = frozenset()
    overwrites: bool = False

    @property
    def is_bare(self) -> bool:
        """Nothing shows that the table was written, and not just named."""
        return self.mode <= WriteMode.APPEND and not (self.feeds or self.overwrites)

    @property
    def is_whole(self) -> bool:
        return self.mode is WriteMode.REPLACE or (
            self.mode is WriteMode.CREATE and bool(self.feeds)
        )

    def joined(self, other: "Written") -> "Written":
        feeds = joined_feeds(self.feeds.items(), other.feeds.items())
        return Written(
            feeds,
            max(self.mode, other.mode),
            self.exact and other.exact,
            self.has_columns or other.has_columns,
            joined_gaps(self.gaps, other.gaps),
            other.sql or self.sql,
            (self.ruled_out | other.ruled_out).difference(feeds),
            self.overwrites or other.overwrites,
        )


def add_up(total: dict[int, Written], outputs: Mapping[int, Written]) -> None:
    for dataset, written in outputs.items():
        known = total.get(dataset)
        total[dataset] = known.joined(written) if known else written


class RunTotal:
    """The sum of one run's reports. `standing` maps merged identifiers to their standing rows."""

    def __init__(self, standing: Mapping[int, int]) -> None:
        self._standing = standing
        self.inputs: set[int] = set()
        self._outputs: dict[int, Written] = {}
        self._changes: dict[Change[int], None] = {}
        self._exact = False
        self.streaming = False

    def _dataset(self, identifier: int) -> int:
        return self._standing.get(identifier, identifier)

    def add(self, report: Report[int]) -> None:
        if report.snapshot and (report.inputs or report.outputs):
            self.inputs, self._outputs = set(), {}
        self.streaming |= report.streaming
        self._exact |= report.exact
        self.inputs.update(map(self._dataset, report.inputs))
        for change in report.changes:
            self._add_change(change, keep_output=report.whole_file)
        said: dict[int, Written] = {}
        for output in report.outputs:
            dataset, written = self._dataset(output.dataset), self.written(output)
            said[dataset] = said[dataset].joined(written) if dataset in said else written
        for dataset, written in said.items():
            self._add_output(dataset, written, drops_first=report.whole_file)

    def written(self, output: Output[int]) -> Written:
        stated = () if output.is_rough else output.feeds
        feeds = joined_feeds((self._dataset(feed.source), feed.flows) for feed in stated)
        return Written(
            *(feeds, output.mode, output.exact, output.has_columns, output.gaps, output.sql),
            overwrites=output.overwrites,
        )

    def _add_change(self, change: Change[int], *, keep_output: bool) -> None:
        dataset = self._dataset(change.dataset)
        other = None if change.other is None else self._dataset(change.other)
        if other != dataset:
            self._changes[Change(change.kind, dataset, other)] = None
        known = self._outputs.get(dataset)
        # An event that lacked the facet listed the dropped table as a plain output.
        if change.kind is ChangeKind.DROP and known and known.is_bare and not keep_output:
            del self._outputs[dataset]

    def _add_output(self, dataset: int, written: Written, *, drops_first: bool) -> None:
        drop = Change(ChangeKind.DROP, dataset)
        if drop in self._changes and not drops_first:
            if written.is_bare:
                return
            del self._changes[drop]
        if known := self._outputs.get(dataset):
            # A facet replaces the earlier one whole, and an event without it takes nothing away.
            speaks = written.feeds or written.exact or written.has_columns
            modes = {known.mode, written.mode} - {WriteMode.APPEND}
            mode = max(modes, default=WriteMode.APPEND)
            gaps = written.gaps if speaks else joined_gaps(known.gaps, written.gaps)
            overwrites = known.overwrites or written.overwrites
            written = written if speaks else known
            written = written._replace(mode=mode, gaps=gaps, overwrites=overwrites)
        self._outputs[dataset] = written

    def changes(self, *, as_reported: bool) -> list[Change[int]]:
        """In the order reported, but a name is emptied before another table takes it."""
        if as_reported:
            return list(self._changes)
        taken = {change.other for change in self._changes if change.kind is ChangeKind.RENAME}
        vacated = {change.dataset for change in self._changes if change.kind is ChangeKind.RENAME}
        # A name that a rename fills and a drop then empties again is a backup, and is dropped last.
        backups = {c.other for c in self._changes if c.dataset in taken & vacated}
        return sorted(
            self._changes,
            key=lambda change: (
                not (change.kind is ChangeKind.DROP and change.dataset in taken - backups)
            ),
        )

    def outputs(self) -> dict[int, Written]:
        """Each output with all its inputs."""
        placed = {source for written in self._outputs.values() for source in written.feeds}
        found = {}
        for dataset, written in self._outputs.items():
            if written.exact or self._exact:
                assumed: set[int] = set()
            elif written.feeds and len(self._outputs) > 1:
                assumed = self.inputs - placed
                if assumed:
                    written = written._replace(gaps=joined_gaps(written.gaps, (ASSUMED_INPUT,)))
            else:
                assumed = self.inputs
            feeds = {**dict.fromkeys(assumed, ()), **written.feeds}
            if feeds or written.mode is not WriteMode.ALTER:
                unused = () if self._exact else self.inputs.difference(feeds)
                found[dataset] = written._replace(feeds=feeds, ruled_out=frozenset(unused))
        return found
