"""Finds the changes that a proposal makes to datasets and columns."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import eq

from catalog.facts import Column, Gap, Origin
from catalog.graph import summaries
from catalog.questions.preflight.definitions import Definition
from catalog.questions.preflight.downstream import ChangeWalk
from catalog.questions.preflight.letter_case import note_respelling
from catalog.questions.preflight.outline import Outliner
from catalog.questions.preflight.proposal import Change, Feeds, Proposal, merged_feeds, words
from catalog.questions.preflight.shapes import Difference
from catalog.questions.preflight.uses import Uses
from catalog.questions.preflight.versions import Side, Versions
from catalog.readers.column_types import restates

BY_FLOWS = Gap(
    "compared_by_flows",
    "It was compared by its column flows, which do not show a changed constant or kind of join.",
)
HIDDEN_INPUTS = Gap("hidden", "It reads datasets that you may not see, which were not compared.")
#: A column, or None for the rows; the kind of difference; and its description.
Found = tuple[str | None, Difference, str]


def _visible_feeds(
    proposal: Proposal, earlier: list[Definition], later: list[Definition], moved: dict[int, int]
) -> tuple[Feeds, Feeds]:
    """The old and new feeds, without hidden inputs, which the proposal cannot resolve."""
    old, new = merged_feeds(earlier), merged_feeds(later)
    visible = proposal.tables.lineage.access.visible_datasets(old)
    if len(visible) < len(old):
        proposal.note(later[0].file or "", [HIDDEN_INPUTS])
        new = {x: flows for x, flows in new.items() if x > 0 or x in moved.values()}
    return {moved.get(x, x): old[x] for x in visible}, new


def _are_formulas(definitions: list[Definition]) -> bool:
    """dbt's semantic models and metrics have no SQL, and their flows and formulas say all."""
    return all(x.origin is Origin.DBT and not x.sql for x in definitions)


def drop_unchanged(proposal: Proposal) -> None:
    """Removes proposed definitions whose SQL is unchanged, so the recorded ones are used."""
    for new, earlier in list(proposal.definitions.items()):
        same = [x for x in earlier if new.sql and words(x.sql) == words(new.sql)]
        if same and eq(*map(set, _visible_feeds(proposal, same[:1], [new], {}))):
            del proposal.definitions[new]
            proposal.ended.discard(same[0].statement)
            if new.script and new.script.definition:
                new.script.definition = same[0]
            if new.gives_schema and new.target not in proposal.altered:
                proposal.stated.pop(new.target or 0, None)


class _Comparison:
    def __init__(self, uses: Uses) -> None:
        self._uses, self._later = uses, uses.consumers.proposed_writers
        proposal = self._proposal = uses.consumers.proposal
        self._tables, self._renamed = proposal.tables, proposal.renamed
        self._moved = {old: new for old, new in proposal.gone.items() if new}
        self._outliner = Outliner(proposal, self._moved)
        #: The new names of each dataset's columns.
        self._renames: dict[int, dict[str, str]] = defaultdict(dict)

    def changes(self) -> Iterator[Change]:
        proposal = self._proposal
        for dataset in [x for x in proposal.gone if x > 0]:
            if new := self._moved.get(dataset) or self._successor(dataset):
                self._moved[dataset] = new
                kind, description = Difference.RENAMED, f"is renamed to {self._name(new)}"
            else:
                kind, description = Difference.DROPPED, "is dropped"
            yield Change(dataset, None, kind, description, proposal.stated.get(dataset) or None)
        # A consumer may be compared before the rename that it follows is found.
        while True:
            self._outliner = Outliner(proposal, self._moved)
            renames, found = len(self._renamed), list(self._stated_changes())
            if len(self._renamed) == renames:
                yield from found
                return

    def _stated_changes(self) -> Iterator[Change]:
        for dataset, file in self._proposal.stated.items():
            if dataset > 0 and dataset not in self._proposal.gone:
                for column, kind, description in self._differences(dataset):
                    yield Change(dataset, column, kind, description, file or None)

    def _name(self, dataset: int) -> str:
        known = summaries.datasets(self._tables.lineage, [dataset]) if dataset > 0 else {}
        return known[dataset]["name"] if known else self._tables.unrecorded[dataset].name

    @cached_property
    def _new_tables(self) -> dict[frozenset[int], list[Definition]]:
        """By their inputs."""
        found = defaultdict(list)
        for new in self._proposal.definitions:
            if new.target and new.target < 0 and new.feeds:
                found[frozenset(new.feeds)].append(new)
        return found

    def _successor(self, dataset: int) -> int | None:
        """A new table that is defined exactly as this one was, and so is its new name."""
        writers = self._proposal.writers(dataset)
        inputs = frozenset(self._moved.get(x, x) for x in merged_feeds(writers))
        for new in self._new_tables.get(inputs, ()):
            columns = [column.name.lower() for column in self._tables.seen_columns(dataset)]
            versions = self._versions(writers, [new])
            if not (versions.rows_differ() or any(versions.differ(x, x) for x in columns)):
                return new.target
        return None

    def _versions(self, earlier: list[Definition], later: list[Definition]) -> Versions:
        feeds, new_feeds = _visible_feeds(self._proposal, earlier, later, self._moved)
        renamed = {(x, old): new for x in feeds for old, new in self._renames[x].items()}
        names = {name: new for (_, name), new in renamed.items()}
        # Texts are compared by bare names, and another input may still have the old one.
        kept_names = {name: new for name, new in names.items() if name not in names.values()}
        was, now = (self._outliner.of(x, later[0].script) for x in (earlier, later))
        is_exact = all(x.sql and x.origin in (Origin.SQL, Origin.DBT) for x in earlier)
        is_exact |= _are_formulas([*earlier, *later])
        sides = Side(feeds, was, renamed, names), Side(new_feeds, now, {}, kept_names)
        return Versions(*sides, is_exact=is_exact)

    def _differences(self, dataset: int) -> Iterator[Found]:
        proposal = self._proposal
        later = self._later[dataset]
        earlier = {x.statement: x for new in later for x in proposal.definitions[new]}
        versions = self._versions(list(earlier.values()), later) if earlier else None
        if versions and not versions.is_outlined and later[0].sql:
            proposal.note(later[0].file or "", [BY_FLOWS])
        # The SQL reader infers a query's types, and may spell them as the database does not.
        is_inferred = any(x.gives_schema and x.origin is Origin.SQL for x in later)
        yield from self._of_columns(dataset, versions, is_inferred=is_inferred)
        # A migration may fill a new column from the table's own.
        is_migration = dataset in proposal.altered
        if versions and versions.rows_differ():
            yield None, Difference.RECOMPUTED, "gets other inputs, joins, filters or groups"
        elif not earlier and any(
            x.feeds.keys() - {dataset} or not is_migration for x in later if x.feeds
        ):
            yield None, Difference.RECOMPUTED, "is written by a new statement"

    def _of_columns(
        self, dataset: int, versions: Versions | None, *, is_inferred: bool
    ) -> Iterator[Found]:
        proposal, tables = self._proposal, self._tables
        before = {column.name.lower(): column for column in tables.seen_columns(dataset)}
        altered, typed = proposal.altered.get(dataset, {}), proposal.typed.get(dataset, {})
        if not tables.recorded_columns(dataset):
            before |= {x: Column(x) for x in (*altered, *typed) if x not in before}
        after = {column.name.lower(): column for column in tables.proposed.get(dataset) or ()}
        if not after and not tables.recorded_columns(dataset) and versions:
            after = self._inserted(dataset, before, versions)
        added = {name: column.name for name, column in after.items() if name not in before}
        for name, column in before.items():
            if name not in after and (after or name in altered):
                alike = (
                    new for x, new in added.items() if versions and versions.is_renamed(name, x)
                )
                new = altered[name] if name in altered else next(alike, None)
                if new:
                    self._rename(dataset, name, new)
                    yield column.name, Difference.RENAMED, f"is renamed to {new}"
                else:
                    yield column.name, Difference.DROPPED, "is dropped"
                continue
            spelled = altered.get(name) or after.get(name, column).name
            if spelled.lower() == name:
                note_respelling(proposal, dataset, column.name, spelled)
            differs = name in altered or bool(versions and versions.differ(name, name))
            if after and column.formula and _are_formulas(self._later[dataset]):
                differs |= words(column.formula) != words(after[name].formula)
            new_type = typed.get(name) or (after[name].type if after else None)
            is_comparable = name in typed or (column.type and (differs or not is_inferred))
            if is_comparable and not restates(new_type, column.type):
                was = f" from {column.type}" if column.type else ""
                yield column.name, Difference.RETYPED, f"changes type{was} to {new_type}"
            elif differs:
                yield column.name, Difference.RECOMPUTED, "is computed differently"

    def _inserted(
        self, dataset: int, before: dict[str, Column], versions: Versions
    ) -> dict[str, Column]:
        """The columns of a table that is known only by what one INSERT puts into it."""
        was, now = versions.old.outline, versions.new.outline
        is_sole = all(x.statement in self._proposal.ended for x in self._proposal.writers(dataset))
        if not (was and now and is_sole) or dataset in self._proposal.altered or now.has_star:
            return {}
        added = [x for x in now.columns if x not in before]
        # A column that is left out of a list is still there, and gets no values.
        gone = {
            name
            for name in was.columns.keys() - now.columns.keys()
            if not now.is_listed or any(versions.is_renamed(name, x) for x in added)
        }
        return {x: before.get(x, Column(x)) for x in (*before, *added) if x not in gone}

    def _rename(self, dataset: int, old: str, new: str) -> None:
        """Notes the rename here and wherever a `*` passes the column on.

        A consumer that uses the new name then counts as unchanged.
        """
        if self._renamed.get((dataset, old)) == new.lower():
            return
        walk = ChangeWalk(self._uses, [Change(dataset, old, Difference.RENAMED, "")])
        heirs = (x.consumer.target for x in walk.hits if x.use.is_inherited)
        for each in (dataset, *filter(None, heirs)):
            self._renamed[each, old] = self._renames[each][old] = new.lower()


def changes_of(uses: Uses) -> list[Change]:
    return list(_Comparison(uses).changes())
