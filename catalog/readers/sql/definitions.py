"""What one script defines and another may need: routines, triggers, types and partitions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from posixpath import commonprefix

from msgspec import Struct
from msgspec.structs import replace

from catalog.readers.sql.syntax.cursor import Name, Part

#: The SQL of the routines that are stored with one script. Calls of any others are gaps.
MAX_ROUTINE_CHARACTERS = 2_000_000
_WORD = re.compile(r"\w+")
_CALL = re.compile(
    r"""\b(\w++)["`\]]?\s*[(;]|\b(?:exec|execute|call|task|for)\s+(?:@\w+\s*=\s*)?([\w.\[\]"`]+)"""
)


class Defaults(Struct, frozen=True, omit_defaults=True):
    """What completes a short name at some place in a script."""

    catalog: Part | None = None
    schema: Part | None = None
    #: The schemas in which a table is looked for, in order, if there is more than one.
    search: tuple[Part, ...] = ()


class Routine(Struct, frozen=True, omit_defaults=True):
    name: Name
    sql: str
    dialect: str
    defaults: Defaults = Defaults()
    #: The procedures and functions of a package.
    members: tuple[str, ...] = ()


class Trigger(Struct, frozen=True, omit_defaults=True):
    """One whose body is a function of its own, as in PostgreSQL."""

    function: Name
    table: Name
    defaults: Defaults = Defaults()
    #: Its names for the tables of new and old rows.
    aliases: tuple[str, ...] = ()


class RowType(Struct, frozen=True, omit_defaults=True):
    """Or another object that is no dataset: a sequence, or a package with its variables."""

    name: Name
    columns: tuple[str, ...] = ()
    #: The type whose columns come before its own.
    under: Name = ()


class Partition(Struct, frozen=True):
    name: Name
    parent: Name
    #: It was created as a table, perhaps in another file.
    is_attached: bool = False


class Synonym(Struct, frozen=True):
    name: Name
    original: Name


class Surroundings(Struct, frozen=True, omit_defaults=True):
    """The defaults that a script gets from the files that run it, and from those that it runs."""

    #: The search path that it starts with.
    search: tuple[Part, ...] = ()
    #: The path of a file that it runs, as written, and the defaults that this file leaves.
    after: tuple[tuple[str, Defaults], ...] = ()


class Definitions(Struct, frozen=True, omit_defaults=True):
    routines: tuple[Routine, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    types: tuple[RowType, ...] = ()
    partitions: tuple[Partition, ...] = ()
    #: The tables and views that are created.
    tables: tuple[Name, ...] = ()
    synonyms: tuple[Synonym, ...] = ()
    surroundings: Surroundings = Surroundings()


Definition = Routine | Trigger | RowType | Partition | Name | Synonym


def gathered(found: Iterable[Definition]) -> Definitions:
    listed = list(dict.fromkeys(found))
    return Definitions(
        tuple(x for x in listed if isinstance(x, Routine)),
        tuple(x for x in listed if isinstance(x, Trigger)),
        tuple(x for x in listed if isinstance(x, RowType)),
        tuple(x for x in listed if isinstance(x, Partition)),
        tuple(x for x in listed if isinstance(x, tuple)),
        tuple(x for x in listed if isinstance(x, Synonym)),
    )


def each_of(found: Definitions) -> Iterator[Definition]:
    return chain(
        found.routines, found.triggers, found.types, found.partitions, found.tables, found.synonyms
    )


def lowered(name: Name) -> tuple[str, ...]:
    return tuple(part.text.lower() for part in name if part.text)


def ends_alike(one: Name, other: Name) -> bool:
    """Whether they can be one name, of which either leaves out its first parts."""
    pairs = zip(reversed(lowered(one)), reversed(lowered(other)), strict=False)
    return all(first == second for first, second in pairs)


def naturally(name: str) -> list[str]:
    """A key by which `V10__a` comes after `V9__a`, and `V9.1__a` between them."""
    name = name.replace("__", " ")
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _last_word(text: str) -> str:
    return text.lower() if text.isidentifier() else "".join(_WORD.findall(text.lower())[-1:])


class ImportDefinitions:
    """Those of all the scripts of one import."""

    def __init__(self, scripts: Iterable[tuple[str, Definitions]]) -> None:
        """Each with the path of its file."""
        self._by_word: dict[str, list[tuple[int, Definition]]] = defaultdict(list)
        self._words: dict[Routine, set[str]] = {}
        self._folders: list[list[str]] = []
        self._has_only_tables = True
        for file, definitions in sorted(scripts, key=lambda x: naturally(x[0])):
            for found in each_of(definitions):
                self._has_only_tables &= isinstance(found, tuple)
                for word in words_for(found):
                    self._by_word[word].append((len(self._folders), found))
                self._folders.append(file.split("/")[:-1])

    def _nearest(self, word: str, folder: list[str]) -> list[tuple[int, Definition]]:
        """Two projects of one repository may each have a routine, type or table of one name."""
        found = self._by_word.get(word, [])
        shared = {n: len(commonprefix([self._folders[n], folder])) for n, _ in found}
        keys = {n: _identity(x) or n for n, x in found}
        best = {keys[n]: shared[n] for n in sorted(shared, key=shared.__getitem__)}
        return [(n, x) for n, x in found if shared[n] == best[keys[n]]]

    def needed_by(self, file: str, sql: str, own: Definitions) -> Definitions:
        """Those of other scripts that this one names, or that the routines which it calls name."""
        if not self._by_word:
            return Definitions(surroundings=own.surroundings)
        searches = bool(own.routines or _SEARCHES.search(sql)) or own.surroundings != Surroundings()
        if self._has_only_tables and not searches:
            return Definitions()
        has, size = set(each_of(own)), 0
        needed: dict[int, Definition] = {}
        waiting = self._named_in(sql)
        seen = set(waiting)
        while waiting:
            word = min(waiting)
            waiting.remove(word)
            for number, found in self._nearest(word, file.split("/")[:-1]):
                if found in has or number in needed:
                    continue
                more = set[str]()
                if isinstance(found, Routine):
                    if (size := size + len(found.sql)) > MAX_ROUTINE_CHARACTERS:
                        continue
                    more = self._words.get(found) or self._named_in(found.sql)
                    self._words[found], searches = more, True
                elif isinstance(found, Trigger):
                    meant = (x for _, x in self._nearest(f"{word}(", self._folders[number]))
                    if not any(x in has for x in meant):
                        continue
                    more = {_last_word(found.table[-1].text)}
                elif isinstance(found, RowType) and found.under:
                    more = {_last_word(found.under[-1].text)}
                elif isinstance(found, Synonym):
                    more = {f"{_last_word(found.original[-1].text)}("}
                elif isinstance(found, Partition):
                    more = {_last_word(found.parent[-1].text)}
                needed[number] = found
                waiting |= more - seen
                seen |= more
        in_order = (needed[number] for number in sorted(needed))
        others = gathered(x for x in in_order if searches or not isinstance(x, tuple))
        return replace(others, surroundings=own.surroundings)

    def _named_in(self, sql: str) -> set[str]:
        return self._by_word.keys() & {*_WORD.findall(sql.lower()), *calls_in(sql)}


# Only in these places does a short name depend on which tables exist.
_SEARCHES = re.compile(r"search_path|\bview\b", re.IGNORECASE)


def _identity(found: Definition) -> tuple[str, ...]:
    """The name of what it creates. Empty if it only refers to something."""
    if isinstance(found, tuple):
        return "table", *lowered(found)
    if isinstance(found, Partition) and not found.is_attached:
        return "table", *lowered(found.name)
    return ("other", *lowered(found.name)) if isinstance(found, Routine | RowType) else ()


def words_for(found: Definition) -> set[str]:
    """A script that needs it holds one of these. A call is a name and a bracket."""
    if isinstance(found, Routine):
        return {f"{_last_word(text)}(" for text in found.members or [found.name[-1].text]}
    if isinstance(found, tuple):
        return {_last_word(found[-1].text)}
    name = found.function if isinstance(found, Trigger) else found.name
    return {_last_word(name[-1].text)}


def calls_in(sql: str) -> set[str]:
    """The `words_for` of each routine that it may call."""
    return {f"{_last_word(plain or named)}(" for plain, named in set(_CALL.findall(sql.lower()))}
