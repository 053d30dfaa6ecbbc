"""Decides which of a request's staging tables lineage passes through, and in which session."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from django.conf import settings
from django.db.models.functions import Lower

from catalog.facts import Gap
from catalog.models import Dataset, Script, bulk
from catalog.readers.generated_names import lasting_table_name
from catalog.readers.query_log import LoggedQuery
from catalog.readers.query_log.staging import HAS_STATE, Life, generated_in, staging_tables
from catalog.readers.scripts.sessions import LogSession


class Staged:
    """Rows are numbered in order of time."""

    def __init__(
        self, queries: Sequence[LoggedQuery], session_of: Callable[[LoggedQuery], LogSession]
    ) -> None:
        #: By row, its tables by the last parts of their names.
        self._tables: dict[int, dict[str, Life]] = defaultdict(dict)
        self._sessions: dict[int, LogSession] = {}
        self._is_on = settings.FOLD_GENERATED_NAMES
        lives = staging_tables(queries) if self._is_on else {}
        if not lives:
            return
        # The steps of a flow may each have a connection. Those with nothing of their own share one.
        shared = LogSession((), is_named=True)
        with_state = {session_of(x) for x in queries if HAS_STATE.search(x.text)}

        def session(row: int) -> LogSession:
            own = session_of(queries[row])
            return shared if own.is_empty and own not in with_state else own

        for label, life in _not_in_catalog(lives).items():
            rows = (queries[row] for row in life.rows)
            defaults = {(x.catalog, x.database, x.schema, x.dialect) for x in rows}
            if len(defaults) == len(sessions := set(map(session, life.rows))) == 1:
                self._sessions |= dict.fromkeys(life.rows, *sessions)
                for row in life.rows:
                    self._tables[row][label] = life

    def session(self, row: int) -> LogSession | None:
        return self._sessions.get(row)

    def generated(self, row: int, script: str) -> tuple[str, ...]:
        return generated_in(script, self._tables.get(row, ())) if self._is_on else ()

    def preamble(self, row: int) -> str:
        """A DROP that only clears the way must find a temporary table too."""
        if row not in self._tables:
            return ""
        later = (x for x in self._tables[row].values() if row < x.made_at)
        return "".join(f"CREATE TEMPORARY TABLE {x.name} (x INT)\n;\n" for x in later)

    def gaps(self, row: int) -> tuple[Gap, ...]:
        if row not in self._tables:
            return ()
        used = (x for x in self._tables[row].values() if row in x.read_in)
        messages = (
            f"{lasting_table_name(x.name, '{id}')} has a new name in each run, and is dropped "
            "again, so lineage passes through it."
            for x in used
        )
        return tuple(Gap("assumption", message) for message in dict.fromkeys(messages))


def _not_in_catalog(lives: Mapping[str, Life]) -> dict[str, Life]:
    """Another source, or an earlier import, may have lineage that leads through the table."""
    rows = Dataset.objects.annotate(lowered=Lower("label"))
    rows = rows.filter(lowered__in=bulk.of(map(str.lower, lives)))
    known = set(rows.values_list("lowered", flat=True))
    return {label: life for label, life in lives.items() if label.lower() not in known}


def recorded_as_staged(keys: Sequence[str]) -> set[str]:
    """These rows stay as they are if a later import has only a part of their table's life."""
    if not (keys and settings.FOLD_GENERATED_NAMES):
        return set()
    rows = Script.objects.filter(key__in=bulk.of(keys), options__contains='"generated":')
    return set(rows.values_list("key", flat=True))
