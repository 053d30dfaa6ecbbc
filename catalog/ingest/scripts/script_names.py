"""Which dataset each name in one script means. It tells the resolver what the script knows."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import msgspec
from django.db.models import Q
from msgspec.structs import astuple, replace

from catalog.facts import BadInputError, DatasetName, ProcessName
from catalog.ingest.scripts.landing import Lander
from catalog.ingest.scripts.options import Options, Pins
from catalog.models import Mention, Observation
from catalog.models.base import FOREVER
from catalog.names.entries import Entry, is_longer_form, lowered, parts_of
from catalog.names.resolver import Endings, Resolver, chosen
from catalog.readers import names
from catalog.readers.openlineage.datasets import check_name
from catalog.readers.repo.model import BiConnection
from catalog.readers.scripts import placeholders, table_names
from catalog.readers.scripts.effects import UnresolvedError
from catalog.readers.scripts.short_names import ShortNames
from catalog.readers.sql.model import (
    ColumnTypes,
    Create,
    Drop,
    RefKind,
    Rename,
    Statement,
    Swap,
    TableRef,
)
from catalog.readers.unknowns import has_unknown


class ScriptNames:
    def __init__(
        self,
        resolver: Resolver,
        options: Options,
        pins: Pins,
        *,
        imported_with: Collection[ProcessName] = (),
        reported: Mapping[DatasetName, DatasetName] | None = None,
        only_reported: bool = False,
    ) -> None:
        """`imported_with` are the processes of all the files of its import.

        For a run's SQL, `reported` maps every name of the datasets in the run's events to the one
        that the events used.
        """
        self.resolver, self.options, self.earlier = resolver, options, pins
        self.pins = replace(pins.of_names(), names={})
        #: By name, the latest start of a schema that would change the script's lineage.
        self.needs: dict[str, int] = {}
        #: By link, what the choice of a dataset behind a connection rests on.
        self.doubts: dict[tuple[str, ...], str] = {}
        self._own = imported_with or list(filter(None, [options.process]))
        self._reported, self._only_reported = reported or {}, only_reported
        self._resolved: dict[tuple[TableRef, tuple[bool, ...]], DatasetName] = {}
        self._spellings: dict[tuple[str, str], DatasetName] = {}
        self._made: dict[TableRef, Create] = {}
        self._ended: set[TableRef] = set()
        self._renamed_from: dict[TableRef, TableRef] = {}

    @property
    def is_own(self) -> Q:
        """For rows that have a `process`: it is the script's."""
        workspace, name = astuple(self.options.process) if self.options.process else ("", "")
        return Q(process__name=name, process__workspace__name=workspace)

    def learn(self, statements: Sequence[Statement]) -> bool:
        """Takes in a first reading. True if that may have used the wrong table's columns."""
        changes = [change for statement in statements for change in statement.changes]
        self._made = {x.table: x for x in changes if isinstance(x, Create)}
        if self.pins.by_ending:
            self.pins.note(statements, ShortNames(statements))
            self._ended = {x.table for x in changes if isinstance(x, Drop | Rename | Swap)}
            self._renamed_from = {x.to: x.table for x in changes if isinstance(x, Rename)}
        changed = {*self._made, *self._ended, *self._renamed_from}
        self._resolved = {key: x for key, x in self._resolved.items() if key[0] not in changed}
        longer = (ref for refs in self.pins.made_as.values() for ref in refs)
        has_variables = any(map(has_unknown, self.pins.made_as))
        if self.pins.apart_from or has_variables or not self._made.keys().isdisjoint(longer):
            self._resolved.clear()
            self.needs.clear()
            return True
        return False

    def dataset(self, ref: TableRef) -> DatasetName:
        if (ref, ref.quoted) not in self._resolved:
            try:
                name = self._path(ref.uri) if ref.uri else self._resolve(ref)
                check_name(name.namespace, name.name)
            except BadInputError as error:
                raise UnresolvedError(str(error)) from None
            self._resolved[ref, ref.quoted] = self.first_spelling(name)
        return self._resolved[ref, ref.quoted]

    def first_spelling(self, name: DatasetName) -> DatasetName:
        return self._spellings.setdefault((name.namespace, names.identity_key(name)), name)

    def has_match(self, ref: TableRef) -> bool:
        return not has_unknown(ref.name) and bool(self._candidates(ref, None))

    def created_columns(self, ref: TableRef) -> ColumnTypes | None:
        """The columns that this script gives the table under a longer name."""
        for longer in self.pins.made_as.get(ref.name.lower(), ()):
            if longer in self._made and self.dataset(longer) == self.dataset(ref):
                return {x.name: x.type for x in self._made[longer].columns or ()}
        return None

    def _spelled(self, ref: TableRef, namespace: str | None = None) -> DatasetName:
        namespace = namespace or self.options.namespace or names.DEFAULT
        return table_names.name_in(namespace, ref, self.options.dialect)

    @property
    def _placeholder_scope(self) -> tuple[str, str]:
        workspace, script = astuple(self.options.process) if self.options.process else ("", "")
        file = self.options.part[0] if self.options.part else script
        return self.options.repository or workspace, file

    def _path(self, uri: str) -> DatasetName:
        return placeholders.path_or_placeholder(table_names.path_of(uri), *self._placeholder_scope)

    def _with_variable(self, ref: TableRef) -> DatasetName:
        """The one table that the rest of the name fits. Dropping it would take more than that."""
        mark = names.STAGE_MARK * (ref.kind is RefKind.STAGE)
        placeholder = placeholders.table_placeholder(ref.parts, *self._placeholder_scope, mark)
        ending, apart = placeholders.known_ending(ref.parts), self.pins.apart_from
        others = apart.get(ref.name.lower(), set())
        is_only_ended = ref in self._ended and ref not in self._made
        # Of `${from}.orders` and `${to}.orders`, either could be the one that is known.
        if not ending or is_only_ended or any(has_unknown("".join(x)) for x in others):
            return placeholder
        rest = self._spelled(TableRef(ending, ref.kind))
        self.needs.setdefault(names.lookup_of(rest), FOREVER)

        def fits(entry: Entry) -> bool:
            source, parts = entry.name.namespace, lowered(entry.parts)
            is_table = entry.has_levels and entry.is_listed and not names.is_placeholder(source)
            is_apart = any(parts[-len(x) :] == x for x in others)
            is_near = self.options.namespace in (None, source)
            return is_table and is_near and not is_apart and placeholders.may_be(ref.parts, parts)

        entries = self.resolver.entries
        found = filter(
            fits, [*entries.named(rest), *entries.longer(rest), *self._made_by_import(ref)]
        )
        matches = {entry.dataset or names.lookup_of(entry.name): entry.name for entry in found}
        return next(iter(matches.values())) if len(matches) == 1 else placeholder

    def _resolve(self, ref: TableRef) -> DatasetName:
        found, link = self.options.found, ref.link
        if found and link and link[0].startswith(names.SIBLING_MARK):
            tool = link[0].removeprefix(names.SIBLING_MARK)
            source = names.bi_source(tool, self._placeholder_scope[0])
            return table_names.linked_name(source, link[1:])
        if has_unknown(ref.name):
            return self._with_variable(ref)
        for connection in found.connections if found and link else ():
            if link[0] == names.CONNECTION_MARK + connection.name:
                return self._landed(connection, link)
        if ref.link:
            return table_names.linked_name(names.reference_source(ref.link[0]), ref.link[1:])
        if self.options.namespace is None:
            if reported := table_names.ending_alike(ref, self._reported):
                used = sorted({self._reported[name] for name in reported})
                return chosen(used[0], [Entry(name, parts_of(name)) for name in used], ref.name)
            if self._only_reported:
                raise UnresolvedError(
                    f"{ref.name} is none of the run's datasets. It may be temporary."
                )
            if len(beside := self._sources_of_database(ref)) == 1:
                return self._spelled(ref, *beside)
        name = self._in_catalog(ref)
        # With a namespace, a full name has only one meaning.
        if self.options.namespace is None or len(ref.parts) < max(3, len(parts_of(name))):
            self.pins.names[ref.name] = name
        return name

    def _landed(self, connection: BiConnection, link: tuple[str, ...]) -> DatasetName:
        """A table stays where it has landed, also once another of its name arrives."""
        key = "\n".join(link)
        name, doubt, awaits = Lander(self.resolver, connection, self._own).land(link[1:])
        pinned = self.earlier.names.get(key)
        if pinned and names.is_reference(name.namespace) and pinned.namespace != name.namespace:
            name = pinned
        if doubt:
            self.doubts[link] = doubt
        for awaited in awaits:
            self.needs.setdefault(names.lookup_of(awaited), FOREVER)
        self.pins.names[key] = name
        return name

    def _sources_of_database(self, ref: TableRef) -> set[str]:
        """One connection ran a run's SQL, so a table in one of its databases is in that source."""
        database = f"{ref.parts[0].lower()}."
        listed = self._reported.values() if len(ref.parts) == 3 else ()
        return {name.namespace for name in listed if name.name.lower().startswith(database)}

    def _in_catalog(self, ref: TableRef) -> DatasetName:
        pinned = self.earlier.names.get(ref.name)
        if pinned and not table_names.may_mean(ref, pinned, self.options.dialect):
            # It was pinned for `"T"`, and this is `T`.
            pinned = None
        if pinned and self._is_settled(pinned):
            return pinned
        if pinned and len(parts := parts_of(pinned)) > len(ref.parts):
            ref = TableRef(parts, ref.kind)
        spelled = self._spelled(ref)
        if not pinned and (renamed := self._after_rename(ref)):
            return renamed
        found = self._candidates(ref, pinned)
        if pinned and not self.pins.by_ending:
            found = [x for x in found if not names.is_reference(x.name.namespace)]
        is_open = len(found) != 1 or not self._is_settled(found[0].name)
        if is_open and (self.options.namespace is None or len(found) > 1):
            self.needs.setdefault(names.lookup_of(spelled), FOREVER)
        return chosen(pinned or spelled, found, ref.name)

    def _after_rename(self, ref: TableRef) -> DatasetName | None:
        """A renamed table stays in its source, and in the catalog that its name left out."""
        old = self._renamed_from.get(ref)
        found = self._candidates(old, None) if old and ref not in self._made else []
        if old is None or len(found) != 1:
            return None
        before = found[0].name
        is_plain = before.namespace == names.DEFAULT and len(parts_of(before)) == len(old.parts)
        if is_plain or names.is_reference(before.namespace):
            return None
        left_out = parts_of(before)[: -len(ref.parts)]
        quoted = (True,) * len(left_out) + (ref.quoted or (False,) * len(ref.parts))
        return self._spelled(TableRef((*left_out, *ref.parts), ref.kind, quoted), before.namespace)

    def _is_settled(self, name: DatasetName) -> bool:
        """No dataset that arrives later would be a better match."""
        entry = self.resolver.entries.get(name)
        if entry is None or names.is_reference(name.namespace):
            return False
        is_full = name.namespace != names.DEFAULT and len(entry.parts) > 2
        return is_full or not self.resolver.is_only_named(entry)

    def _candidates(self, ref: TableRef, pinned: DatasetName | None) -> list[Entry]:
        spelled, beside = self._spelled(ref), self._made_by_import(ref)
        self._keep_apart(ref, spelled)

        def prefer(entry: Entry) -> tuple[bool, ...]:
            # A new version of a file means the table that its last version meant.
            is_used = Mention.objects.filter(self.is_own, dataset=entry.dataset).exists()
            return entry.name != pinned, all(entry.name != x.name for x in beside), not is_used

        # Only a new import moves what it writes to a longer name, and never to drop it there.
        may_move = not pinned and (ref in self._made or ref not in self._ended)
        is_kept = not self.pins.by_ending or (pinned and (ref in self._made or ref in self._ended))
        return self.resolver.resolve(
            spelled,
            in_its_source=self.options.namespace is not None,
            endings=Endings.NONE if is_kept else Endings.QUALIFIED,
            fits=lambda entry: entry.name == pinned or self._fits(ref, entry),
            apart=self.pins.apart_from.get(ref.name.lower(), ()),
            also=beside,
            own=self._own if may_move else (),
            prefer=prefer,
        )

    def _keep_apart(self, ref: TableRef, spelled: DatasetName) -> None:
        """Takes over what the import that last wrote this short name knew it not to be."""
        key, entry = ref.name.lower(), self.resolver.entries.get(spelled)
        if entry is None or key in self.pins.apart_from or not self.pins.by_ending:
            return
        if self.resolver.longer(spelled, [entry], Endings.QUALIFIED):
            wrote = Mention.objects.filter(dataset=entry.row, writes=True).values("report")
            if apart := _last_pins(Q(report__in=wrote)).apart_from.get(key):
                self.pins.apart_from[key] = apart

    def _fits(self, ref: TableRef, entry: Entry) -> bool:
        dialect, parts = self.options.dialect, lowered(entry.parts)
        # A table that the script makes is no other system's, whatever its name.
        if names.is_reference(entry.name.namespace) and (len(ref.parts) == 1 or ref in self._made):
            return False
        if left_out := parts[: -len(ref.parts)]:
            if not table_names.may_shorten(entry.name, dialect):
                return False
            # A run's SQL leaves out only a catalog that the run is known to use.
            places = {(x.namespace, lowered(parts_of(x))[: len(left_out)]) for x in self._reported}
            if places and (entry.name.namespace, left_out) not in places:
                return False
        return table_names.may_mean(ref, entry.name, dialect)

    def _made_by_import(self, ref: TableRef) -> list[Entry]:
        """Or, for a file that is imported again alone, by the import that it was last part of."""
        made = [self.dataset(longer) for longer in self.pins.made_as.get(ref.name.lower(), ())]
        if not made and len(ref.parts) == 1 and self.pins.by_ending:
            last = self._last_version.names.get(ref.name)
            made = [last] if last and is_longer_form(last, self._spelled(ref)) else []
        return [self.resolver.entries.get(name) or Entry(name, parts_of(name)) for name in made]

    @cached_property
    def _last_version(self) -> Pins:
        if self.options.process is None or self.options.is_logged:
            return Pins()
        return _last_pins(self.is_own)


def _last_pins(observed: Q) -> Pins:
    rows = Observation.objects.filter(observed).exclude(script=None).order_by("-moment")
    return msgspec.json.decode(
        rows.values_list("script__pins", flat=True).first() or "{}", type=Pins
    )
