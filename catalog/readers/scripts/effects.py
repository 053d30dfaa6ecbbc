"""The net effects of a script, once all its statements have run in order."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import msgspec

from catalog import facts
from catalog.facts import Change, ChangeKind, DatasetKind, DatasetName, Gap, TraitKey, WriteMode
from catalog.readers.masks import stored_mask
from catalog.readers.names import full_name, is_bi, is_shards, location_of, path_name
from catalog.readers.scripts.placeholders import variable_gaps
from catalog.readers.scripts.written import Written
from catalog.readers.sql import model
from catalog.readers.sql.model import Statement, TableRef
from catalog.readers.unknowns import has_unknown, variable_without_value

Container = model.CreateContainer | model.DropContainer


class UnresolvedError(Exception):
    """A name matches no single dataset. The message says why."""


class Names(Protocol):
    def dataset(self, ref: TableRef) -> DatasetName: ...

    def doubt(self, ref: TableRef) -> str | None:
        """What the choice of its dataset rests on."""

    def backing(self, name: DatasetName) -> DatasetName | None: ...

    def stands(self, name: DatasetName, columns: Iterable[str]) -> bool:
        """Whether it exists, so that CREATE IF NOT EXISTS with these columns changes nothing."""

    def has_other_writers(self, name: DatasetName) -> bool: ...

    def contents(self, container: Container) -> Iterable[DatasetName]: ...

    def holds(self, container: Container, name: DatasetName) -> bool: ...


@dataclass
class Touched:
    """One statement, for the query history."""

    statement: Statement
    reads: set[DatasetName] = field(default_factory=set)
    writes: set[DatasetName] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)
    #: The table behind the stream that it makes.
    backing: DatasetName | None = None

    @property
    def defines_view(self) -> bool:
        return any(write.kind is model.ObjectKind.VIEW for write in self.statement.writes)


def _with_fields(flow: facts.Flow, same: list[model.Flow]) -> facts.Flow:
    """Flows that differ only in their fields are stored as one."""
    read = {x.field.lower() for x in same if x.field} if all(x.field for x in same) else ()
    is_split = all(x.target_fields for x in same)
    filled = {path for x in same for path in x.target_fields} if is_split else ()
    if not (read or filled):
        return flow
    return msgspec.structs.replace(
        flow, source_fields=tuple(sorted(read)), target_fields=tuple(sorted(filled))
    )


class Effects:
    def __init__(self, statements: Iterable[Statement], names: Names) -> None:
        self.outputs: dict[DatasetName, Written] = {}
        self.traits: dict[DatasetName, dict[TraitKey, bytes | None]] = {}
        self.locations: dict[DatasetName, DatasetName] = {}
        #: What happened to datasets that were there before the script.
        self.changes: list[Change[DatasetName]] = []
        #: The datasets that it creates, and whether each replaces an earlier one.
        self.created: dict[DatasetName, bool] = {}
        #: Made by the script, and dropped again.
        self.scratch_tables: dict[DatasetName, None] = {}
        self.containers: list[Container] = []
        #: The rows of the last bare SELECT.
        self.result: Written | None = None
        self.touched: list[Touched] = []
        #: The gaps of text that gave no statement.
        self.unread: list[Gap] = []
        self._names = names
        self._streams: dict[DatasetName, DatasetName] = {}
        self._emptied: set[DatasetName] = set()
        #: For a table of date shards, the names of the shards that the script has made.
        self._shards: dict[DatasetName, set[str]] = {}
        #: The topic or folder that each of the script's connector tables stands for.
        self._connected: dict[TableRef, DatasetName] = {}
        statements = list(statements)
        self._used = {ref for x in statements for ref in (*x.reads, *(y.target for y in x.writes))}
        for statement in statements:
            self._apply(statement)
        # A scratch table that scripts use in turn must not join one's input to another's output.
        for name in [name for name in self.scratch_tables if names.has_other_writers(name)]:
            self._discard_content(name)
            del self.scratch_tables[name]
            self.traits.pop(name, None)

    @property
    def gaps(self) -> list[Gap]:
        """A variable with no value is listed once. Each output that it affects has its own gap."""
        found = [gap for touched in self.touched for gap in touched.gaps] + self.unread
        first: dict[str | int, Gap] = {}
        for number, gap in enumerate(found):
            variable = gap.kind == "variable" and variable_without_value(gap.message)
            first.setdefault(variable or number, gap)
        return list(first.values())

    @property
    def loose_gaps(self) -> list[Gap]:
        """The gaps of statements with no known output, which may therefore affect any output."""
        unread = (x for x in self.touched if not x.writes and not x.statement.result_columns)
        return [gap for touched in unread for gap in touched.gaps]

    def add_gaps(self, gaps: Iterable[Gap]) -> None:
        """For what was lost before the SQL was read, which may affect any output."""
        for gap in gaps:
            self.unread.append(gap)
            for written in self.outputs.values():
                written.gaps.append(gap)

    def name_view(self, name: DatasetName) -> None:
        for old in [old for old, written in self.outputs.items() if written.is_view]:
            self._move(old, name, swap=False)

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
        replaced = set()
        for write in statement.writes:
            if name := self._target(write.target):
                is_whole = write.replaces and name not in replaced and not is_shards(name)
                # What it reads of its own earlier contents still came from their sources.
                if name in self._emptied or (is_whole and name not in self._now.reads):
                    self._discard_content(name)
                written = self.outputs.setdefault(name, Written())
                if write.replaces or self.created.get(name):
                    replaced.add(name)
                    written.mode = WriteMode.REPLACE
                written.is_view |= write.kind is model.ObjectKind.VIEW
                self._fill(written, write.inputs, write.flows)
        if statement.kind is model.StatementKind.SELECT and not statement.writes:
            self.result = Written()
            self._fill(self.result, statement.reads, statement.result)

    def _discard_content(self, name: DatasetName) -> None:
        """Makes the table's readers so far read its current sources, before it is refilled."""
        self._emptied.discard(name)
        if content := self.outputs.pop(name, None):
            for written in self.outputs.values():
                if not written.is_view:
                    written.see_through(name, content)

    def _fill(
        self, written: Written, inputs: Iterable[TableRef], flows: Iterable[model.Flow]
    ) -> None:
        sources = {ref: name for ref in inputs if (name := self._source(ref))}
        for name in sources.values():
            written.feeds.setdefault(name, {})
        alike: dict[tuple[DatasetName, facts.Flow], list[model.Flow]] = {}
        for x in flows:
            if x.source in sources:
                mask = stored_mask(x.type, x.mask) if x.target_column else None
                flow = facts.Flow(
                    x.source_column, x.target_column, x.type, x.expression, x.line, mask=mask
                )
                alike.setdefault((sources[x.source], flow), []).append(x)
        for (source, flow), same in alike.items():
            written.feeds[source][_with_fields(flow, same)] = None
        written.gaps += self._now.gaps
        if written.texts[-1:] != [self._now.statement.shown]:
            written.texts.append(self._now.statement.shown)

    def _name(self, ref: TableRef) -> DatasetName | None:
        if ref.system or ref in self._connected:
            return self._connected.get(ref)
        line, name = self._now.statement.line, None
        try:
            name = self._names.dataset(ref)
            gaps = variable_gaps(ref.name, name, line) if has_unknown(ref.name) else []
            if ref.link and (doubt := self._names.doubt(ref)):
                gaps.append(Gap("assumption", doubt, line))
        except UnresolvedError as error:
            gaps = [Gap("unresolved_name", str(error), line)]
        self._now.gaps += [gap for gap in gaps if gap not in self._now.gaps]
        return name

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
        name = None if self._connects(change) else self._target(change.table)
        if name is None:
            return
        if is_shards(name) and not isinstance(change, model.Alter | model.Rename | model.Swap):
            self._change_shard(name, change)
        elif isinstance(change, model.Create):
            self._create(name, change)
        elif isinstance(change, model.Truncate):
            self._emptied.add(name)
        elif isinstance(change, model.Drop):
            self._drop(name)
        elif isinstance(change, model.Alter):
            self._alter(name, change)
        elif other := self._target(change.to if isinstance(change, model.Rename) else change.other):
            if is_shards(name) or is_shards(other):
                self._move_shard(name, other, swap=isinstance(change, model.Swap))
            else:
                self._move(name, other, swap=isinstance(change, model.Swap))

    def _connects(self, change: model.Change) -> bool:
        """Two jobs may have one name for two topics, so a job that uses it means the topic."""
        if isinstance(change, model.Drop):
            return self._connected.pop(change.table, None) is not None
        if not (isinstance(change, model.Create) and change.is_connector):
            return False
        if change.table in self._used and (
            name := self._name(TableRef((change.location or "",), model.RefKind.PATH))
        ):
            self._connected[change.table] = name
        return change.table in self._connected

    def _change_shard(self, name: DatasetName, change: model.Change) -> None:
        """The other shards stay, so the table ends only if the script made all that it drops."""
        made = self._shards.setdefault(name, set())
        if isinstance(change, model.Create):
            made.add(change.table.parts[-1])
            self._create(name, replace(change, or_replace=False))
        elif isinstance(change, model.Drop) and change.table.parts[-1] in made:
            made.remove(change.table.parts[-1])
            if not made:
                self._drop(name)

    def _move_shard(self, old: DatasetName, new: DatasetName, *, swap: bool) -> None:
        """One shard's rows move, which makes an edge of unknown columns."""
        if old == new:
            return
        for source, target in ((old, new), (new, old))[: 1 + swap]:
            self.outputs.setdefault(target, Written()).feeds.setdefault(source, {})
        if not (swap or is_shards(old)):
            self._drop(old)

    def _change_container(self, change: Container) -> None:
        ends = isinstance(change, model.DropContainer) or change.or_replace
        try:
            contents = self._names.contents(change)
        except UnresolvedError as error:
            if ends:
                self._now.gaps.append(Gap("unresolved_name", str(error), self._now.statement.line))
            return
        self.containers.append(change)
        if ends:
            own = [name for name in self.created if self._names.holds(change, name)]
            for name in dict.fromkeys([*own, *contents]):
                self._drop(name)

    def _describe(self, name: DatasetName, key: TraitKey, value: object) -> None:
        if value:
            self.traits.setdefault(name, {})[key] = msgspec.json.encode(value)

    def _describe_table(self, name: DatasetName, change: model.Create | model.Alter) -> None:
        columns = [
            facts.Column(x.name, x.type, x.comment, x.fields, False, x.role, x.formula, x.charts)
            for x in change.columns or ()
        ]
        self._describe(name, TraitKey.SCHEMA, columns)
        self._describe(name, TraitKey.DESCRIPTION, change.comment)

    def _describe_ties(self, name: DatasetName, change: model.Create) -> None:
        # Those of an earlier table of this name end.
        self.traits[name][TraitKey.TIES] = None
        sink = self._name(change.sink) if change.sink else None
        parents = tuple(filter(None, map(self._name, change.parents)))
        if sink or parents:
            self._describe(name, TraitKey.TIES, facts.Ties(sink, parents))

    def _create(self, name: DatasetName, change: model.Create) -> None:
        drop = Change(ChangeKind.DROP, name)
        was_dropped = drop in self.changes or name in self.scratch_tables
        if change.if_not_exists and not was_dropped:
            columns = (column.name for column in change.columns or ())
            if name in self.created or self._names.stands(name, columns):
                return
        # Dropping a table to make it again is a replacement, and leaves others' appends alone.
        if drop in self.changes[-1:] or not self._is_moved(name):
            self.changes = [x for x in self.changes if x != drop]
        if was_dropped or (change.or_replace and name not in self._now.reads):
            self.scratch_tables.pop(name, None)
            self._discard_content(name)
        self.created[name] = was_dropped or change.or_replace
        self.traits.pop(name, None)
        self._describe(name, TraitKey.KIND, DatasetKind(change.kind.value))
        if change.table.link and is_bi(name.namespace):
            self._describe(name, TraitKey.HIERARCHY, change.table.link[1:])
        self._describe_table(name, change)
        self._describe_ties(name, change)
        if change.backing and (backing := self._source(change.backing)):
            self._streams[name] = backing
            self._now.backing = backing
            self._describe(name, TraitKey.BACKING, backing)
            self._describe(name, TraitKey.STORAGE, {"Stream of": full_name(backing)})
        elif location := path_name(change.location or ""):
            if change.kind is model.ObjectKind.TABLE:
                self.locations[name] = location_of(name, location, change.location or "")
            else:
                self._describe(name, TraitKey.STORAGE, {"Location": full_name(location)})
                self._describe(name, TraitKey.LOCATION, location)

    def _is_moved(self, name: DatasetName) -> bool:
        return any(change.other == name for change in self.changes)

    def _alter(self, name: DatasetName, change: model.Alter) -> None:
        if name in self.created or not self._now.statement.routine:
            self._describe_table(name, change)
        if written := self.outputs.get(name):
            names: dict[str, str | None] = {old.lower(): new for old, new in change.renamed}
            names |= dict.fromkeys(column.lower() for column in change.dropped)
            written.rename_columns(names)

    def _drop(self, name: DatasetName) -> None:
        if name in self.created or name in self.outputs:
            self.scratch_tables[name] = None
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
        self.scratch_tables.pop(new, None)
        for by_name in (self.outputs, self.traits, self.created, self.locations, self._streams):
            _rekey(by_name, moves)
        for written in self.outputs.values():
            written.rename_sources(moves)
        if is_own:
            # The working name is never recorded, so its statements go to what the table became.
            for touched in self.touched:
                touched.reads = {moves.get(name, name) for name in touched.reads}
                touched.writes = {moves.get(name, name) for name in touched.writes}
        self._emptied = {moves.get(name, name) for name in self._emptied}


def _rekey(by_name: dict[DatasetName, Any], moves: dict[DatasetName, DatasetName]) -> None:
    moved = {new: by_name.pop(old) for old, new in moves.items() if old in by_name}
    for new in moves.values():
        by_name.pop(new, None)
    by_name |= moved
