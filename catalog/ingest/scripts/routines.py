"""The procedures and functions that earlier imports defined, so that later calls are followed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from catalog.access import Access
from catalog.ingest.identity import fits_index
from catalog.ingest.scripts.needs import mark_needing
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.steady import Steady
from catalog.models import Script, bulk
from catalog.models.base import FOREVER
from catalog.models.scripts import RoutineVersion
from catalog.readers.sql import ScriptLineage
from catalog.readers.sql.definitions import (
    MAX_ROUTINE_CHARACTERS,
    Definitions,
    Routine,
    calls_in,
    words_for,
)
from catalog.readers.sql.model import GapKind

# It is read with the triggers of its own import. For any other trigger it must stay a gap.
_OF_TRIGGER = re.compile(r"\breturns\s+\"?(?:event_)?trigger\b", re.IGNORECASE)


def _words(routines: Iterable[Routine]) -> set[str]:
    return {word for routine in routines for word in words_for(routine)}


def _routines(version: RoutineVersion) -> list[Routine]:
    return msgspec.json.decode(version.routines, type=list[Routine])


def _in_force(versions: Iterable[RoutineVersion], moment: int) -> list[RoutineVersion]:
    """Each process's last version, oldest first. If there is none yet, the first that follows."""
    listed = list(versions)
    last = {x.process: x for x in listed if x.moment <= moment}
    return sorted(last.values(), key=attrgetter("moment")) or listed[:1]


class StoredRoutines:
    """Caches what it reads, so make one for each batch."""

    def __init__(self, access: Access) -> None:
        # Another user's routine could show hidden names, or write with the caller's privileges.
        self._owner = 0 if access.may_modify_everything else access.sender[0] or 0
        self._versions: dict[str, list[RoutineVersion]] = {}

    def versions(self, words: set[str]) -> Iterator[tuple[str, list[RoutineVersion]]]:
        if new := words.difference(self._versions):
            rows = RoutineVersion.objects.filter(owner=self._owner, word__in=bulk.of(new))
            self._versions |= {word: [] for word in new}
            found = groupby(rows.order_by("word", "moment", "pk"), attrgetter("word"))
            self._versions |= {word: list(listed) for word, listed in found}
        return ((word, self._versions[word]) for word in sorted(words))

    def defined(
        self, script: Script, options: Options, routines: Iterable[Routine]
    ) -> list[RoutineVersion]:
        by_word = defaultdict(list)
        for routine in (x for x in routines if not _OF_TRIGGER.search(x.sql)):
            for word in filter(fits_index, words_for(routine)):
                by_word[word].append(routine)
        return [
            RoutineVersion(
                owner=self._owner,
                word=word,
                namespace=options.namespace or "",
                process=bulk.to_json(options.process),
                moment=script.moment,
                routines=bulk.to_json(found),
            )
            for word, found in by_word.items()
        ]


class Calls:
    """The stored routines that one script calls, also through others."""

    def __init__(
        self, stored: StoredRoutines, sql: str, steady: Steady, options: Options, own: Definitions
    ) -> None:
        """`own` are the definitions that it has from the other files of its import."""
        self._options, self._moment = options, steady.moment
        #: By word, the latest start of a version that would change the script's lineage.
        self._needs: dict[str, int] = {}
        self._found: list[Routine] = []
        known, size = _words(own.routines), 0
        # A repository's lineage depends on its files alone.
        texts = [] if options.may_not_run else [sql, *(x.sql for x in own.routines)]
        while words := {x for text in texts for x in calls_in(text)} - known:
            known |= words
            texts = []
            for word, versions in stored.versions(words):
                steady.note(x.moment for x in versions)
                for routine in self._meant(word, versions):
                    if (size := size + len(routine.sql)) <= MAX_ROUTINE_CHARACTERS:
                        self._found.append(routine)
                        texts.append(routine.sql)
        self.definitions = replace(own, routines=(*dict.fromkeys(self._found), *own.routines))

    def _meant(self, word: str, versions: list[RoutineVersion]) -> list[Routine]:
        """Those in its own source. If either names none, those in the only source that has any."""
        namespace, process = self._options.namespace or "", bulk.to_json(self._options.process)
        others = [x for x in versions if x.process != process]
        near = [x for x in others if x.namespace == namespace]
        far = [x for x in others if not (namespace and x.namespace)]
        found = _in_force(near or far, self._moment)
        if not near and len({x.namespace for x in far}) > 1:
            found = []
        self._needs[word] = max(self._moment, found[0].moment) if found else FOREVER
        # With no source, a name of one part could be any team's.
        is_placed = bool(near and namespace)
        return [x for each in found for x in _routines(each) if is_placed or len(x.name) > 1]

    def needs(self, lineage: ScriptLineage) -> dict[str, int]:
        """A log has many queries, so only those wait that may call a routine."""
        has_gap = any(gap.kind is GapKind.UNSUPPORTED for gap in lineage.gaps)
        if self._options.is_logged and not (self._found or has_gap):
            return {}
        own = _words(lineage.definitions.routines)
        return {word: until for word, until in self._needs.items() if word not in own}


def store_routines(versions: Iterable[RoutineVersion]) -> None:
    """Keeps the ones that are new, and marks their callers. Callers must hold the write lock."""
    new: dict[str, int] = {}
    for x in versions:
        own = RoutineVersion.objects.filter(
            owner=x.owner, word=x.word, namespace=x.namespace, process=x.process
        )
        last = own.filter(moment__lte=x.moment).order_by("-moment", "-pk").first()
        later = RoutineVersion.objects.filter(
            owner=x.owner, word=x.word, moment__range=(last.moment + 1 if last else 0, x.moment)
        )
        if last is None or last.routines != x.routines or later.exists():
            x.save(force_insert=True)
            new[x.word] = min(x.moment, new.get(x.word, x.moment))
    mark_needing(new)
