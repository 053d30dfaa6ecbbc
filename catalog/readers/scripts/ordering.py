"""The order in which the files of one import are taken to have run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import IntEnum
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from catalog.readers.sql import model
from catalog.readers.sql.model import ScriptLineage

Parts = tuple[str, ...]


class Role(IntEnum):
    MAKES = 0
    ALTERS = 1
    USES = 2
    ENDS = 3


def _roles(script: ScriptLineage) -> Iterator[tuple[Parts, Role]]:
    for statement in script.statements:
        refs = [*statement.reads, *(write.target for write in statement.writes)]
        for change in statement.changes:
            if isinstance(change, model.CreateContainer):
                yield ("", *change.parts[-1:]), Role.MAKES
            elif isinstance(change, model.DropContainer):
                yield ("", *change.parts[-1:]), Role.ENDS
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


def _naturally(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def in_running_order(scripts: Mapping[str, ScriptLineage]) -> list[str]:
    """A table is made, then altered, then used, then dropped. Otherwise the names decide."""
    names = sorted(scripts, key=_naturally)
    tables: dict[Parts, dict[int, Role]] = defaultdict(dict)
    for index, name in enumerate(names):
        for parts, role in _roles(scripts[name]):
            roles = tables[tuple(part.lower() for part in parts)]
            known = roles.get(index, Role.USES)
            roles[index] = min({known, role} - {Role.USES}, default=Role.USES)
    after: dict[int, set[int]] = {index: set() for index in range(len(names))}
    for roles in tables.values():
        # Those that make or alter one table run one after another, as numbered migrations do.
        shaping = sorted((i for i in roles if roles[i] < Role.USES), key=lambda i: (roles[i], i))
        if sum(role is Role.MAKES for role in roles.values()) > 1:
            shaping.sort()
        stages = [[index] for index in shaping]
        stages += ([i for i in roles if roles[i] is role] for role in (Role.USES, Role.ENDS))
        for earlier, later in pairwise(filter(None, stages)):
            for index in later:
                after[index].update(earlier)
    while True:
        try:
            return [names[index] for index in TopologicalSorter(after).static_order()]
        except CycleError as error:
            # Files that need each other run in the order of their names.
            cycle: list[int] = error.args[1]
            first, second = max(pairwise(cycle), key=lambda pair: pair[0] - pair[1])
            after[second].discard(first)
