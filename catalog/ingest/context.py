"""The import context: the only way to the recorder.

    with importing(access) as context:
        context.record(observations)

It checks what the caller may state, takes the write lock and records. When the block ends, it reads
the stored SQL that was waiting for these tables, so no source has to remember to.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from catalog.access import Access
from catalog.facts import DatasetName, Observation, ProcessName
from catalog.ingest import recorder
from catalog.ingest.permissions import Permissions
from catalog.ingest.scripts.pending import read_pending
from catalog.ingest.scripts.reader import Reading, ScriptReader
from catalog.ingest.scripts.store import store
from catalog.models import Alias, ScriptNeed, bulk
from catalog.models.removals import Removal
from catalog.runtime.sql_reader.remembered import Remembered


class ImportContext:
    """Made by `importing`. Each method that writes takes the write lock, and commits."""

    def __init__(self, access: Access) -> None:
        self.access, self._permissions = access, Permissions(access)

    def lock(self) -> AbstractContextManager[None]:
        """Makes one transaction of several writes. Parse before it, as it holds up all others."""
        return bulk.write_lock()

    def vet(self, observation: Observation) -> Observation:
        """The observation as `record` would store it, for a source that skips refused parts."""
        return self._permissions.vet(observation)

    def may_modify(self, datasets: Collection[DatasetName]) -> bool:
        return self._permissions.modifiable(datasets) == set(datasets)

    def record(
        self, observations: Iterable[Observation], *, exempt: Collection[DatasetName] = ()
    ) -> None:
        """Records all or, with a `ForbiddenError`, none.

        `exempt` datasets need no MODIFY. They are for clean-up that follows from a change that the
        source has checked, such as dropping placeholders that only a removed file named.
        """
        recorder.record([self._permissions.vet(x, exempt) for x in observations])
        self.access.forget_places()
        # Recording changes who may report these processes, so the cached answers are dropped.
        self._permissions = Permissions(self.access)

    def record_again(self, observations: Sequence[Observation], old: Collection[int]) -> None:
        """Records events in place of the rows that they became before. The caller vets them."""
        recorder.record(observations, events=old)

    def script_reader(
        self, importing: Collection[ProcessName] = (), answers: Remembered | None = None
    ) -> ScriptReader:
        """Reads and vets SQL against the catalog as it is now. Take a new one after recording."""
        return ScriptReader(self.access, importing, answers)

    def record_scripts(self, readings: Sequence[Reading]) -> None:
        """Also stores their SQL, so that it can be read again when a missing schema arrives."""
        store(readings)
        self.access.forget_places()

    def supersede_scripts(self, keys: Collection[str]) -> None:
        """They keep their last reading, whatever schemas arrive. Callers must hold the lock."""
        ScriptNeed.objects.filter(script__key__in=bulk.of(keys)).delete()

    def set_alias(self, first: int, second: int, *, removed: bool) -> Alias:
        """Joins or separates two identifiers. The caller must have checked MODIFY on both."""
        return recorder.set_alias(first, second, removed=removed)

    def apply_alias_rules(self, source: int, into: int | None = None) -> None:
        """Call it after a merge or an assignment of this source has been made or removed."""
        recorder.apply_alias_rules(source, into)

    def apply_removals(self, undone: Removal | None = None) -> None:
        """Call it after a removal has been made or undone. Callers must hold the lock."""
        recorder.apply_removals(undone=undone)


@contextmanager
def importing(access: Access, *, reads_pending: bool = True) -> Iterator[ImportContext]:
    """`reads_pending=False` is for dry runs, and for the inbox, which reads pending SQL itself."""
    yield ImportContext(access)
    if reads_pending:
        bulk.after_write_lock(read_pending)
