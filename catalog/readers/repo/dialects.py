"""Detects the dialect of each folder, from its project's settings, its name and its SQL."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from catalog.facts import BadInputError
from catalog.readers import names
from catalog.readers.repo.dialect_hints import SUFFIX_DIALECTS, Hint, name_hint, project_hints
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.paths import SQL_SUFFIXES, folders_above
from catalog.readers.sql.dialects import dialect_name, grammar_for
from catalog.readers.sql.syntax.marks import SURE, dialect_weights

Weights = Counter[str]
#: Where the marks fit several of a group equally well, its first reads them all.
ALIKE = (
    ("spark", "databricks", "hive", "athena"),
    ("postgres", "redshift", "duckdb"),
    ("trino", "athena"),
)
#: A dialect fits a text if it has this share of the weight of the best one.
FITS = 0.7
#: A folder has one dialect if that fits this share of the files that have marks.
MOST_FILES = 0.75
BY_SYNTAX = "by its syntax"
ALL_GENERIC = "Read as generic SQL, as nothing shows a dialect. --dialect sets one."


def _best(weights: Weights) -> int:
    return max(weights.values(), default=0)


def _weight(weights: Weights, dialect: str) -> int:
    """A dialect with no marks of its own, such as presto, has those of its family."""
    return weights[dialect] or weights[grammar_for(dialect).family]


def _fits(weights: Weights, dialect: str) -> bool:
    return _weight(weights, dialect) >= FITS * _best(weights)


def _rules_out(weights: Weights, dialect: str) -> bool:
    own = _weight(weights, dialect)
    return _best(weights) >= max(own + SURE, 2 * own)


def _leader(weights: Weights) -> str | None:
    tied = {name for name, weight in weights.items() if weight == _best(weights)}
    if _best(weights) < SURE - 1:
        return None
    # A few functions that Spark's own list lacks do not make it Databricks.
    if tied == {"databricks"} and weights["spark"] >= 0.9 * _best(weights):
        return "spark"
    if len(tied) == 1:
        return tied.pop()
    return next((x[0] for x in ALIKE if x[0] in tied and tied.issubset(x)), None)


class _Choices:
    """A folder or file has the dialect of the folder above it, unless it shows another."""

    def __init__(self, folder: Folder, hints: Mapping[str, Hint], files: Mapping[str, Weights]):
        self._place, self._hints = folder.place, hints
        self._under: dict[str, list[Weights]] = defaultdict(list)
        for path, weights in files.items():
            for each in (path, *folders_above(path)) if weights else ():
                self._under[each].append(weights)
        #: By path: the choice, and the path at which it was made.
        self._chosen: dict[str, tuple[Hint, str] | None] = {}

    def of(self, path: str) -> tuple[Hint, str] | None:
        if path not in self._chosen:
            above = self.of(posixpath.dirname(path)) if path else None
            own = self._choose(path, above and above[0])
            is_same = above and own and above[0].dialect == own.dialect
            self._chosen[path] = above if is_same else own and (own, path)
        return self._chosen[path]

    def _choose(self, path: str, above: Hint | None) -> Hint | None:
        files, total = self._under.get(path, []), Weights()
        for weights in files:
            total.update(weights)
        if (stated := self._hints.get(path)) and not _rules_out(total, stated.dialect):
            return stated
        # A name may also be that of the system from which the data comes.
        is_stated = above and above in self._hints.values() and _fits(total, above.dialect)
        own_names = [posixpath.basename(path)] if path else reversed(self._place)
        named = next(filter(None, map(name_hint, own_names)), None)
        if named and not is_stated and self._bears_out(total, named.dialect, above):
            return named
        if above and not _rules_out(total, above.dialect):
            return above
        leader = _leader(total)
        if leader and sum(not _rules_out(x, leader) for x in files) >= MOST_FILES * len(files):
            return Hint(leader, BY_SYNTAX)
        return None

    def _bears_out(self, total: Weights, named: str, above: Hint | None) -> bool:
        if above and _weight(total, above.dialect) > _weight(total, named):
            return False
        return _fits(total, named)


def _weights_of(path: str, text: str) -> Weights:
    by_suffix = SUFFIX_DIALECTS.get(posixpath.splitext(path)[1].lower(), ())
    return dialect_weights(text) + Weights(dict.fromkeys(by_suffix, SURE - 1))


class _Detector:
    def __init__(self, folder: Folder) -> None:
        self.hints = project_hints(folder)
        self.weights: dict[str, Weights] = {}
        for path in folder.untaken(SQL_SUFFIXES):
            # The reader that takes the file says why it cannot be read.
            with suppress(BadInputError):
                self.weights[path] = _weights_of(path, folder.text(path) or "")
        self.choices = _Choices(folder, self.hints, self.weights)
        self.answers: dict[str, str | None] = {}


_detectors: WeakKeyDictionary[Folder, _Detector] = WeakKeyDictionary()


def _detector(folder: Folder) -> _Detector:
    if folder not in _detectors:
        _detectors[folder] = folder.between_files(lambda: _Detector(folder))
    return _detectors[folder]


def _given(folder: Folder, path: str, namespace: str | None = None) -> str | None:
    settings = folder.settings(path)
    namespace = settings.namespace or namespace
    given = settings.dialect or (names.platform(namespace).dialect if namespace else None)
    return given and dialect_name(given)


def dialect_of(folder: Folder, path: str) -> str | None:
    """A file's dialect, as the user gave it or as the SQL files show. None if nothing shows it."""
    if given := _given(folder, path):
        return given
    detector = _detector(folder)
    chosen = detector.choices.of(path)
    detector.answers[path] = chosen[0].dialect if chosen else None
    return detector.answers[path]


def dialect_shown(texts: Iterable[str], own_names: Iterable[str]) -> Hint | None:
    """Of SQL that all goes over one connection. None if several dialects fit equally well."""
    total = sum(map(dialect_weights, texts), Weights())
    for named in filter(None, map(name_hint, own_names)):
        if _fits(total, named.dialect):
            return named
    leader = _leader(total)
    is_alone = list(total.values()).count(_best(total)) == 1
    return Hint(leader, BY_SYNTAX) if leader and is_alone else None


def fill_in_dialects(folder: Folder) -> None:
    """Gives a dialect to the scripts that have none. The SQL inside programs counts too."""
    detector, scripts = _detector(folder), folder.findings.scripts
    weights: dict[str, Weights] = {}
    waiting: list[int] = []
    for index, script in enumerate(scripts):
        if script.dialect not in {None, detector.answers.get(script.file)}:
            continue
        if given := _given(folder, script.file, script.namespace):
            scripts[index] = replace(script, dialect=given)
            continue
        waiting.append(index)
        known = detector.weights.get(script.file)
        found = _weights_of(script.file, script.sql) if known is None else known
        weights[script.file] = weights.get(script.file, Weights()) | found
    choices, made = _Choices(folder, detector.hints, weights), defaultdict(set)
    for index in waiting:
        if chosen := choices.of(scripts[index].file):
            scripts[index] = replace(scripts[index], dialect=chosen[0].dialect)
            made[chosen].add(scripts[index].file)
    folder.findings.choices += _told(made)
    if left := sorted({scripts[x].file for x in waiting if not scripts[x].dialect}):
        files = f"{len(left):,} files, such as {left[0]}" if left[1:] else left[0]
        said = f"Read as generic SQL, as nothing shows a dialect: {files}." if made else ALL_GENERIC
        folder.findings.choices.append((".", said))


def _told(made: Mapping[tuple[Hint, str], set[str]]) -> Iterable[tuple[str, str]]:
    """Single files are told of together, under their folder."""
    single: dict[tuple[str, str], list[tuple[Hint, str]]] = defaultdict(list)
    told = []
    for (hint, path), files in made.items():
        if files == {path}:
            single[path.partition("/")[0] if "/" in path else "", hint.dialect].append((hint, path))
        else:
            told.append((path or ".", f"Read as {hint.dialect}, {hint.reason}."))
    for (_, dialect), [(hint, path), *others] in single.items():
        if others:
            home = posixpath.commonpath([path, *(x for _, x in others)])
            count, example = 1 + len(others), posixpath.relpath(f"/{path}", f"/{home}")
            text = f"{count} files, such as {example}, are read as {dialect}, by syntax or name."
            told.append((home or ".", text))
        else:
            told.append((path, f"Read as {dialect}, {hint.reason}."))
    return sorted(told)
