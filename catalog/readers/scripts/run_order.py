"""The order in which the files of one import are taken to have run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import IntEnum
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from posixpath import dirname

from catalog.readers.names import is_bi_link
from catalog.readers.scripts.short_names import ShortNames
from catalog.readers.sql import model
from catalog.readers.sql.definitions import naturally
from catalog.readers.sql.model import ScriptLineage, StatementKind

Parts = tuple[str, ...]
#: As Flyway names them. Their versions say when each ran.
MIGRATION = re.compile(r"(?:^|/)V\d[\d._]*__[^/]*$")
MIGRATIONS_FOLDER = re.compile(r"(?:^|/)(?:migrat\w+|changelogs?)/|\.up\.sql$", re.IGNORECASE)
DROPPING = {StatementKind.DROP, StatementKind.USE, StatementKind.OTHER, StatementKind.TRUNCATE}


class Role(IntEnum):
    RESETS = -1
    MAKES = 0
    ALTERS = 1
    USES = 2
    ENDS = 3


def is_migration(path: str) -> bool:
    return bool(MIGRATION.search(path) or MIGRATIONS_FOLDER.search(path))


def _roles(script: ScriptLineage) -> Iterator[tuple[Parts, Role]]:
    for statement in script.statements:
        refs = [*statement.reads, *(write.target for write in statement.writes)]
        for change in statement.changes:
            if isinstance(change, model.CreateContainer):
                yield ("", *change.parts[-1:]), Role.MAKES
            elif isinstance(change, model.DropContainer):
                yield ("", *change.parts[-1:]), Role.ENDS
            elif statement.routine and not isinstance(change, model.Create):
                # It has not run just because its routine was defined.
                refs.append(change.table)
            else:
                refs.append(change.table)
                if isinstance(change, model.Create):
                    yield change.table.parts, Role.MAKES
                elif isinstance(change, model.Alter):
                    yield change.table.parts, Role.ALTERS
                elif not isinstance(change, model.Truncate):
                    yield change.table.parts, Role.ENDS
                if isinstance(change, model.Rename):
                    yield change.to.parts, Role.MAKES
                elif isinstance(change, model.Swap):
                    yield change.other.parts, Role.ENDS
        for ref in refs:
            yield ref.parts, Role.USES
            yield from ((("", container), Role.USES) for container in ref.parts[:-1])


def _folded(parts: Parts) -> Parts:
    return tuple(map(str.lower, parts))


def _resets(
    scripts: list[ScriptLineage], tables: Mapping[Parts, Mapping[int, Role]], short: ShortNames
) -> set[int]:
    """Files that only drop. A clean-up drops only what others have both filled and read."""
    if not any(Role.ENDS in roles.values() for roles in tables.values()):
        return set()
    refs = (ref for x in scripts for each in x.statements for ref in each.reads)
    read = {_folded(short.full_parts(ref.parts)) for ref in refs}
    filled = (x.target for script in scripts for each in script.statements for x in each.writes)
    read &= {_folded(short.full_parts(ref.parts)) for ref in filled}
    return {
        index
        for parts, roles in tables.items()
        if parts not in read and Role.MAKES in roles.values()
        for index, role in roles.items()
        if role is Role.ENDS and all(x.kind in DROPPING for x in scripts[index].statements)
    }


def _stages(roles: Mapping[int, Role]) -> list[list[int]]:
    """The files that touch one table. Each stage runs after the one before."""
    ranked = sorted(roles, key=lambda index: (roles[index], index))
    if sum(role is Role.MAKES for role in roles.values()) > 1:
        # The table is created more than once, so only file names can order the rest.
        first = 1 + next(n for n, index in enumerate(ranked) if roles[index] is Role.MAKES)
        return [[index] for index in (*ranked[:first], *sorted(ranked[first:]))]
    stages = [[index] for index in ranked if roles[index] < Role.USES]
    return stages + [[i for i in ranked if roles[i] is role] for role in (Role.USES, Role.ENDS)]


def _is_bi(script: ScriptLineage) -> bool:
    links = (write.target.link for x in script.statements for write in x.writes)
    return any(link and is_bi_link(link[0]) for link in links)


def in_running_order(scripts: Mapping[str, ScriptLineage], short: ShortNames) -> list[str]:
    """A table is made, then altered, then used, then dropped. Otherwise the names decide."""
    names = sorted(scripts, key=naturally)
    if all(map(MIGRATION.search, names)):
        return sorted(names, key=lambda name: naturally(name.rpartition("/")[2]))
    tables: dict[Parts, dict[int, Role]] = defaultdict(dict)
    for index, name in enumerate(names):
        for parts, role in _roles(scripts[name]):
            roles = tables[_folded(short.full_parts(parts))]
            known = roles.setdefault(index, role)
            if role is not Role.USES and (known is Role.USES or role < known):
                roles[index] = role
    for index in _resets([scripts[name] for name in names], tables, short):
        for roles in (x for x in tables.values() if index in x):
            is_made = any(x < index and role is Role.MAKES for x, role in roles.items())
            if not (is_made and is_migration(names[index])):
                roles[index] = Role.RESETS
    after: dict[int, set[int]] = {index: set() for index in range(len(names))}
    versioned = [index for index, name in enumerate(names) if MIGRATION.search(name)]
    for earlier_file, later_file in pairwise(versioned):
        if dirname(names[earlier_file]) == dirname(names[later_file]):
            after[later_file].add(earlier_file)
    for roles in tables.values():
        stages = _stages(roles)
        for earlier, later in pairwise(filter(None, stages)):
            for index in later:
                after[index].update(earlier)
    while True:
        try:
            order = [names[index] for index in TopologicalSorter(after).static_order()]
            # These name the warehouse's tables in their own way, and feed none of them.
            return sorted(order, key=lambda name: _is_bi(scripts[name]))
        except CycleError as error:
            # Files that need each other run in the order of their names.
            cycle: list[int] = error.args[1]
            first, second = max(pairwise(cycle), key=lambda pair: pair[0] - pair[1])
            after[second].discard(first)
