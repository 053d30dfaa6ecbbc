"""The recorded files of SQL, in their newest versions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import msgspec
from django.db.models import Exists, OuterRef, Q

from catalog.facts import ProcessName, ProcessType
from catalog.ingest.scripts.options import Options
from catalog.models import Mention, Observation, Script, bulk
from catalog.models.removals import RemovedObservation
from catalog.questions.preflight.definitions import Sql, pins_of
from catalog.questions.preflight.tables import Tables

WORD = re.compile(r"\w+")
#: With more words than this, it is quicker to load every file than to search for each.
MAX_SEARCHED = 50


class Version(NamedTuple):
    script: int
    options: Options
    #: For one of several files that make up a process, it has the file's name.
    place: ProcessName

    @property
    def file(self) -> str:
        return self.options.found.file if self.options.found else self.place.name


def words_of(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


class Files:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._loaded: dict[int, Sql] = {}
        self._by_word: dict[str, set[int]] = defaultdict(set)
        self._searched: set[str] = set()

    @cached_property
    def versions(self) -> dict[ProcessName, Version]:
        files = Script.objects.filter(process=None).exclude(options__contains='"is_logged":true')
        # What a user has removed is as if it had never been recorded.
        removed = RemovedObservation.objects.filter(script=OuterRef("pk"))
        left = Observation.objects.filter(script=OuterRef("pk"))
        cut = set(files.filter(Exists(removed), ~Exists(left)).values_list("pk", flat=True))
        newest = {}
        for pk, text in files.order_by("moment").values_list("pk", "options"):
            options = msgspec.json.decode(text, type=Options)
            if (process := options.process) and not options.scanned and not options.view:
                path = options.part[0] if options.part else process.name
                newest[process, path] = Version(pk, options, ProcessName(process.workspace, path))
        return {x.place: x for x in sorted(newest.values()) if x.script not in cut}

    @cached_property
    def _by_script(self) -> dict[int, Version]:
        return {x.script: x for x in self.versions.values()}

    def load(self, scripts: Iterable[int]) -> None:
        if not (wanted := set(scripts).difference(self._loaded)):
            return
        processes, own = defaultdict(set), {}
        observed = Observation.objects.filter(script__in=bulk.among(wanted))
        for script, process, kind in observed.values_list("script", "process", "process__type"):
            processes[script].add(process)
            if kind != ProcessType.DEFINITION:
                own[script] = process
        rows = Script.objects.filter(pk__in=bulk.among(wanted))
        for pk, text, pins in rows.values_list("pk", "text", "pins"):
            version, recorded = self._by_script[pk], frozenset(processes[pk])
            given = version.options, pins_of(pins), version.file
            self._loaded[pk] = Sql(text, *given, recorded, own.get(pk))
            for word in words_of(text):
                self._by_word[word].add(pk)

    def sql(self, version: Version) -> Sql:
        self.load([version.script])
        return self._loaded[version.script]

    def processes(self, versions: Iterable[Version]) -> set[int]:
        rows = Observation.objects.filter(script__in=bulk.among({x.script for x in versions}))
        return set(rows.values_list("process", flat=True))

    def mentioned(self, version: Version) -> dict[int, bool]:
        """The datasets of that version, and whether it wrote each."""
        rows = Mention.objects.filter(report__observations__script=version.script)
        found = rows.order_by("writes").values_list("dataset", "dataset__merged_into", "writes")
        return {merged or pk: writes for pk, merged, writes in found}

    def is_open(self, version: Version) -> bool:
        """Whether the caller may see all that it writes."""
        access = self._tables.lineage.access
        written = () if access.is_admin else self.mentioned(version).items()
        return access.sees_all([x for x, writes in written if writes])

    def search(self, names: Iterable[str]) -> None:
        """Loads the files that may hold these names, with one query."""
        longest = {max(words_of(x), key=len, default="") for x in names} - self._searched - {""}
        if not longest or not (unloaded := self._by_script.keys() - self._loaded.keys()):
            return
        self._searched |= longest
        # SQLite folds the case of ASCII letters only.
        if len(longest) <= MAX_SEARCHED and all(map(str.isascii, longest)):
            holds = reduce(or_, (Q(text__icontains=x) for x in longest))
            rows = Script.objects.filter(holds, pk__in=bulk.among(unloaded))
            unloaded = set(rows.values_list("pk", flat=True))
        self.load(unloaded)

    def naming(self, names: Collection[str]) -> list[Version]:
        """Those whose text holds one of these names, whether or not that was understood."""
        self.search(names)
        holding = ([self._by_word[x] for x in words_of(name)] or [set()] for name in names)
        found = {pk for sets in holding for pk in set.intersection(*sets)}
        return [self._by_script[pk] for pk in sorted(found)]
