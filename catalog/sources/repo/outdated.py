"""Takes back what earlier versions of a repository's scripts said of their tables.

Otherwise the columns of a deleted CREATE would go on expanding `*` and placing inserted values.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from catalog.access import ForbiddenError
from catalog.facts import DatasetName, Observation, Origin, ProcessName, Report, Trait, TraitKey
from catalog.ingest.context import ImportContext
from catalog.ingest.scripts.receipts import Receipt, Said
from catalog.names.entries import Entries, parts_of
from catalog.readers.names import lookup_of
from catalog.readers.scripts.batches import in_slices
from catalog.sources.repo.retire import retirer, unclaimed


def _label(name: DatasetName) -> str:
    return parts_of(name)[-1].lower()


class Outdated:
    def __init__(
        self, context: ImportContext, workspace: str, own: Collection[ProcessName]
    ) -> None:
        self._context, self._process = context, retirer(workspace)
        self._own = {*own, self._process.name}
        #: A script has stopped saying these, but another may yet say them.
        self._left: set[Said] = set()
        #: By lookup, the labels of tables whose columns come from scripts yet to be read again.
        self._to_restate: dict[str, str] = {}
        self._by_label: dict[str, list[str]] = {}

    def _only_ours(self, names: Collection[DatasetName]) -> set[DatasetName]:
        entries = Entries(self._context.access)
        entries.load(names)
        return set(unclaimed(entries, names, names, self._own))

    def begin_round(self, receipts: Iterable[Receipt]) -> None:
        said = self._left.union(*(x.said for x in receipts))
        names = self._only_ours({name for name, key in said if key is TraitKey.SCHEMA})
        self._to_restate = {lookup_of(name): _label(name) for name in names}
        self._by_label = {}
        for lookup, label in self._to_restate.items():
            self._by_label.setdefault(label, []).append(lookup)

    def hidden_from(self, defined: Collection[str], earlier: Receipt | None) -> set[str]:
        """The tables that a script makes anew, and so must not find in the catalog."""
        own = {lookup_of(name) for name, _ in earlier.said} if earlier else set()
        own.update(lookup for label in defined for lookup in self._by_label.get(label, ()))
        return {x for x in own if x in self._to_restate}

    def replace(self, earlier: Receipt | None, new: Receipt | None) -> None:
        said = new.said if new else frozenset()
        self._left.update(earlier.said if earlier else ())
        self._left.difference_update(said)
        for name in (name for name, key in said if key is TraitKey.SCHEMA):
            self._to_restate.pop(lookup_of(name), None)

    def take_back(
        self, receipts: Mapping[str, Receipt], to_come: Collection[str], clock: Callable[[], int]
    ) -> set[str]:
        """Leaves the labels `to_come`, which scripts have yet to define. Returns the others."""
        due = {x for x in self._left if _label(x[0]) not in to_come}
        if due:
            due = due.difference(*(x.said for x in receipts.values()))
        if not due:
            return set()
        self._left -= due
        ours = in_slices(sorted(self._only_ours({name for name, _ in due})))
        return {label for names in ours for label in self._unsay(names, due, clock())}

    def _unsay(self, names: Iterable[DatasetName], due: set[Said], moment: int) -> set[str]:
        allowed: list[Trait] = []
        for name in names:
            traits = tuple(Trait(name, key, None) for key in TraitKey if (name, key) in due)
            with suppress(ForbiddenError):
                said = Observation(moment, self._process, Report(Origin.SQL), traits=traits)
                allowed += self._context.vet(said).traits
        if allowed:
            report: Report[DatasetName] = Report(Origin.SQL)
            self._context.record([Observation(moment, self._process, report, traits=(*allowed,))])
        return {_label(x.dataset) for x in allowed}
