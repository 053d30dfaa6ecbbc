"""What a script leaves behind, once all its statements have run in turn."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec
from msgspec.structs import replace

from catalog import facts
from catalog.facts import Change, ChangeKind, DatasetKind, DatasetName, Gap, TraitKey, WriteMode
from catalog.readers.names import full_name, path_name
from catalog.readers.sql import model
from catalog.readers.sql.model import Statement, TableRef

Feeds = dict[DatasetName, dict[facts.Flow, None]]
Container = model.CreateContainer | model.DropContainer


class UnresolvedError(Exception):
    """A name stands for no one dataset. The message says why."""


class Names(Protocol):
    def dataset(self, ref: TableRef) -> DatasetName: ...

    def backing(self, name: DatasetName) -> DatasetName | None: ...

    def contents(self, container: Container) -> Iterable[DatasetName]: ...

    def holds(self, container: Container, name: DatasetName) -> bool: ...


@dataclass
class Written:
    mode: WriteMode = WriteMode.APPEND
    is_view: bool = False
    feeds: Feeds = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def output(self, name: DatasetName, more_gaps: Iterable[Gap] = ()) -> facts.Output[DatasetName]:
        return facts.Output(
            name,
            self.mode,
            tuple(facts.Feed(source, tuple(self.feeds[source])) for source in sorted(self.feeds)),
            exact=True,
            has_columns=True,
            gaps=tuple(dict.fromkeys([*self.gaps, *more_gaps])),
            sql=";\n\n".join(self.texts),
        )


@dataclass
class Touched:
    """One statement, for the query history."""

    statement: Statement
    reads: set[DatasetName] = field(default_factory=set)
    writes: set[DatasetName] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)

    @property
    def defines_view(self) -> bool:
        return any(write.kind is model.ObjectKind.VIEW for write in self.statement.writes)


class Effects:
    def __init__(self, statements: Iterable[Statement], names: Names) -> None:
        self.outputs: dict[DatasetName, Written] = {}
        self.traits: dict[DatasetName, dict[TraitKey, bytes]] = {}
        self.locations: dict[DatasetName, DatasetName] = {}
        #: What happened to datasets that were there before the script.
        self.changes: list[Change[DatasetName]] = []
        self.created: dict[DatasetName, None] = {}
        #: Made by the script, and dropped again.
        self.passing: dict[DatasetName, None] = {}
        self.containers: list[Container] = []
        #: The rows of the last bare SELECT.
        self.result: Written | None = None
        self.touched: list[Touched] = []
        self._names = names
        self._streams: dict[DatasetName, DatasetName] = {}
        for statement in statements:
            self._apply(statement)

    @property
    def gaps(self) -> list[Gap]:
        return [gap for touched in self.touched for gap in touched.gaps]

    @property
    def loose_gaps(self) -> list[Gap]:
        """Of statements with no known output, which may therefore bear on any."""
        unread = (x for x in self.touched if not x.writes and not x.statement.result_columns)
        return [gap for touched in unread for gap in touched.gaps]

    def _apply(self, statement: Statement) -> None:
        gaps = [
            Gap(gap.kind.value, f"{gap.message} (column {gap.column})", gap.line)
            if gap.kind is model.GapKind.SYNTAX
            else Gap(gap.kind.value, gap.message, gap.line)
            for gap in statement.gaps
        ]
        self._now = Touched(statement, gaps=gaps)
        self.touched.append(self._now)
        self._now.reads.update(filter(None, map(self._source, statement.reads)))
        for change in statement.changes:
            self._change(change)
        emptied = set()
        for write in statement.writes:
            if name := self._target(write.target):
                written = self.outputs.setdefault(name, Written())
                sources = set(map(self._source, write.inputs))
                if write.replaces and name not in emptied:
                    emptied.add(name)
                    # What it reads of its own earlier contents still came from their sources.
                    if name not in sources:
                        written = self.outputs[name] = Written()
                    written.mode = WriteMode.REPLACE
                written.is_view |= write.kind is model.ObjectKind.VIEW
                self._fill(written, write.inputs, write.flows)
        if statement.kind is model.StatementKind.SELECT and not statement.writes:
            self.result = Written()
            self._fill(self.result, statement.reads, statement.result)

    def _fill(
        self, written: Written, inputs: Iterable[TableRef], flows: Iterable[model.Flow]
    ) -> None:
        sources = {ref: name for ref in inputs if (name := self._source(ref))}
        for name in sources.values():
            written.feeds.setdefault(name, {})
        for x in flows:
            if x.source in sources:
                flow = facts.Flow(x.source_column, x.target_column, x.type, x.expression, x.line)
                written.feeds[sources[x.source]][flow] = None
        written.gaps += self._now.gaps
        if written.texts[-1:] != [self._now.statement.text]:
            written.texts.append(self._now.statement.text)

    def _name(self, ref: TableRef) -> DatasetName | None:
        if ref.system:
            return None
        try:
            return self._names.dataset(ref)
        except UnresolvedError as error:
            gap = Gap("unresolved_name", str(error), self._now.statement.line)
            if gap not in self._now.gaps:
                self._now.gaps.append(gap)
            return None

    def _source(self, ref: TableRef) -> DatasetName | None:
        name = self._name(ref)
        if name is None or name in self.created:
            return name and self._streams.get(name, name)
        return self._names.backing(name) or name

    def _target(self, ref: TableRef) -> DatasetName | None:
        name = None if ref.temporary else self._name(ref)
        if name:
            self._now.writes.add(name)
        return name

    def _change(self, change: model.Change) -> None:
        if isinstance(change, Container):
            if not self._now.statement.routine:
                self._change_container(change)
            return
        name = self._target(change.table)
        if name is None:
            return
        if isinstance(change, model.Create):
            self._create(name, change)
        elif isinstance(change, model.Truncate):
            if name in self.outputs and name not in self.created:
                del self.outputs[name]
        elif isinstance(change, model.Drop):
            self._drop(name)
        elif isinstance(change, model.Alter):
            self._alter(name, change)
        elif other := self._target(change.to if isinstance(change, model.Rename) else change.other):
            self._move(name, other, swap=isinstance(change, model.Swap))

    def _change_container(self, change: Container) -> None:
        self.containers.append(change)
        if isinstance(change, model.DropContainer) or change.or_replace:
            own = [name for name in self.created if self._names.holds(change, name)]
            for name in dict.fromkeys([*own, *self._names.contents(change)]):
                self._drop(name)

    def _describe(self, name: DatasetName, key: TraitKey, value: object) -> None:
        if value:
            self.traits.setdefault(name, {})[key] = msgspec.json.encode(value)

    def _describe_table(self, name: DatasetName, change: model.Create | model.Alter) -> None:
        columns = [facts.Column(x.name, x.type, x.comment) for x in change.columns or ()]
        self._describe(name, TraitKey.SCHEMA, columns)
        self._describe(name, TraitKey.DESCRIPTION, change.comment)

    def _create(self, name: DatasetName, change: model.Create) -> None:
        if change.if_not_exists and name in self.created:
            return
        # Dropping a table to make it again is a replacement, and leaves others' appends alone.
        if (drop := Change(ChangeKind.DROP, name)) in self.changes[-1:] or not self._is_moved(name):
            self.changes = [x for x in self.changes if x != drop]
        if name in self.passing:
            del self.passing[name]
            self.outputs.pop(name, None)
        self.created[name] = None
        self.traits.pop(name, None)
        self._describe(name, TraitKey.KIND, DatasetKind(change.kind.value))
        self._describe_table(name, change)
        if change.backing and (backing := self._source(change.backing)):
            self._streams[name] = backing
            self._describe(name, TraitKey.BACKING, backing)
            self._describe(name, TraitKey.STORAGE, {"Stream of": full_name(backing)})
        elif location := path_name(change.location or ""):
            if change.kind is model.ObjectKind.TABLE:
                self.locations[name] = location
            else:
                self._describe(name, TraitKey.STORAGE, {"Location": full_name(location)})

    def _is_moved(self, name: DatasetName) -> bool:
        return any(change.other == name for change in self.changes)

    def _alter(self, name: DatasetName, change: model.Alter) -> None:
        if name in self.created or not self._now.statement.routine:
            self._describe_table(name, change)
        if written := self.outputs.get(name):
            names: dict[str, str | None] = {old.lower(): new for old, new in change.renamed}
            names |= dict.fromkeys(column.lower() for column in change.dropped)
            for source, flows in written.feeds.items():
                written.feeds[source] = {
                    replace(flow, target_column=column): None
                    for flow in flows
                    for column in [
                        names.get((flow.target_column or "").lower(), flow.target_column)
                    ]
                    if column or not flow.target_column
                }

    def _drop(self, name: DatasetName) -> None:
        if name in self.created or name in self.outputs:
            self.passing[name] = None
        elif not self._now.statement.routine:
            # A procedure's DDL has not run just because the procedure was defined.
            self._add_change(Change(ChangeKind.DROP, name))
        self.created.pop(name, None)

    def _add_change(self, change: Change[DatasetName]) -> None:
        self.changes = [*(x for x in self.changes if x != change), change]

    def _move(self, old: DatasetName, new: DatasetName, *, swap: bool) -> None:
        is_own = old in self.created and (not swap or new in self.created)
        if old == new or (self._now.statement.routine and not (is_own or swap)):
            return
        moves = {old: new, new: old} if swap else {old: new}
        if not is_own:
            self._add_change(Change(ChangeKind.SWAP if swap else ChangeKind.RENAME, old, new))
        elif not self._is_moved(new):
            self.changes = [x for x in self.changes if x != Change(ChangeKind.DROP, new)]
        self.passing.pop(new, None)
        for by_name in (self.outputs, self.traits, self.created, self.locations, self._streams):
            _rekey(by_name, moves)
        for written in self.outputs.values():
            feeds: Feeds = {}
            for source, flows in written.feeds.items():
                feeds.setdefault(moves.get(source, source), {}).update(flows)
            written.feeds = feeds


def _rekey(by_name: dict[DatasetName, Any], moves: dict[DatasetName, DatasetName]) -> None:
    moved = {new: by_name.pop(old) for old, new in moves.items() if old in by_name}
    for new in moves.values():
        by_name.pop(new, None)
    by_name |= moved
