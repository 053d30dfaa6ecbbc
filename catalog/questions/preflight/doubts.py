"""The gaps of consumers that bear on a change: those that could hide a use of what it changes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import msgspec

from catalog import facts
from catalog.facts import Origin
from catalog.graph import gaps
from catalog.graph.shapes import Gap
from catalog.questions.preflight.definitions import Definition
from catalog.questions.preflight.downstream import ChangeWalk, Consequence, Place
from catalog.questions.preflight.mentions import UNREAD
from catalog.questions.preflight.proposal import merged_feeds
from catalog.questions.preflight.reading import line_of_word
from catalog.questions.preflight.rebuild import OF_COLUMNS, is_of_a_name
from catalog.questions.preflight.shapes import Difference
from catalog.questions.preflight.uses import Uses
from catalog.text.plurals import counted


class Doubts:
    def __init__(
        self,
        uses: Uses,
        walk: ChangeWalk,
        spelled: Callable[[Place], str],
        name_of: Callable[[Definition], str | None],
    ) -> None:
        """`name_of` gives None for a consumer that the caller may not see, and counts it."""
        self._uses, self._walk, self._spelled, self._name_of = uses, walk, spelled, name_of
        self._proposal = uses.consumers.proposal
        self._tables = self._proposal.tables

    def of_walk(self) -> Iterator[Gap]:
        """The files that were read again have their own, which are more exact."""
        files = {x.place.name for x in self._proposal.files.versions.values()}
        omissions = self._walk.omissions
        unread = {x for x in omissions.unread if x.is_unassigned or x.file not in files}
        return gaps.of_omissions(replace(omissions, unread=unread))

    def of_consumers(self) -> Iterator[Gap]:
        yield from self._blind()
        yield from self._unread()
        yield from self._of_claims()
        yield from self._of_types()
        yield from self._of_fields()
        yield from self._of_model_settings()

    def _blind(self) -> Iterator[Gap]:
        for consumer, source in self._walk.blind:
            table = self._spelled((source, None))
            if consumer.target == source:
                writer = self._name_of(replace(consumer, target=None))
                message = writer and f"{writer} writes {table} through unknown columns"
            else:
                name = self._name_of(consumer)
                message = name and f"{name} reads {table} through unknown columns"
            if message:
                yield gaps.gap("no_column_lineage", f"{message}, so it may be hit too.")

    def _unread(self) -> Iterator[Gap]:
        is_admin = self._tables.lineage.access.is_admin
        for (sql, dataset, column), gap in self._uses.doubts.items():
            is_open = sql.file and (is_admin or sql.is_proposed)
            consumer = self._uses.consumers.definition_of(sql, None)
            if name := sql.file if is_open else self._name_of(consumer):
                used = self._spelled((dataset, column))
                message = f"{name} may use {used}, in SQL that was not understood."
                yield gaps.gap(gap.kind, message, gap.line)

    def _of_claims(self) -> Iterator[Gap]:
        broken = {x.consumer.key for x in self._walk.hits if x.breaks}
        for consumer, places in self._walk.visited.items():
            found = consumer.claim.gaps if consumer.claim else ()
            if found and consumer.claim and consumer.target and consumer.key not in broken:
                columns = [(self._tables.label(x), column) for x, column in places if column]
                kept = tuple(x for x in found if any(_bears(x, consumer, *y) for y in columns))
                claim = msgspec.structs.replace(consumer.claim, gaps=kept)
                subject = self._spelled((consumer.target, None))
                yield from gaps.of_claim(self._tables.lineage, claim, subject)

    def _of_types(self) -> Iterator[Gap]:
        """The reader does not know which types an expression, a view or an INSERT accepts."""
        users = defaultdict(set)
        for hit in self._walk.hits:
            users[hit.propagated.change].add(hit.consumer.key)
        for (dataset, _, _), propagated in self._walk.propagated.items():
            change = propagated.change
            if change.kind is Difference.RETYPED and propagated.before is None:
                writers = (x for x in self._uses.consumers.writers(dataset) if not x.is_whole)
                if count := len(users[change] | {x.key for x in writers}):
                    message = f"It was not checked whether {counted(count, 'consumer')} of"
                    column = self._spelled(propagated.place)
                    yield gaps.gap("type", f"{message} {column} can take its new type.")

    def _of_fields(self) -> Iterator[Gap]:
        """A struct keeps its name when it loses a field."""
        for hit in (x for x in self._walk.hits if x.use.flow and x.use.flow.source_fields):
            assert hit.use.flow
            change = hit.propagated.change
            later = self._uses.consumers.proposed_writers[change.dataset]
            earlier = (y for x in later for y in self._proposal.definitions[x])
            lost = _fields(earlier, change.column) - _fields(later, change.column)
            used = sorted(lost & {x.partition(".")[0] for x in hit.use.flow.source_fields})
            if used and (name := self._name_of(hit.consumer)):
                column = self._spelled((change.dataset, change.column))
                yield gaps.gap("type", f"{name} uses {column}.{used[0]}, which may be gone.")

    def _of_model_settings(self) -> Iterator[Gap]:
        for dataset, column, consequence in self._walk.propagated:
            file, settings = self._proposal.model_settings.get(dataset, ("", ""))
            if consequence is Consequence.LOST and column and line_of_word(column, settings):
                message = f"{file}: It loses {column}, which its keys or its hooks name."
                yield gaps.gap("dbt_settings", message)


def _fields(definitions: Iterable[Definition], column: str | None) -> set[str]:
    flows = (y for x in merged_feeds(definitions).values() for y in x)
    own = (x for x in flows if (x.target_column or "").lower() == (column or "").lower())
    return {path.partition(".")[0] for x in own for path in x.target_fields}


def _bears(gap: facts.Gap, consumer: Definition, table: str, column: str) -> bool:
    if gap.kind == "unresolved_star":
        return bool(line_of_word(table, gap.message))
    if gap.kind in OF_COLUMNS:
        # A name that is taken to be a table's column has its flow, and so is a finding.
        return gap.kind != "assumption" and bool(line_of_word(column, gap.message))
    if gap.kind in UNREAD and consumer.origin is Origin.SQL:
        return False
    return not is_of_a_name(gap)
