"""Which semantic models a metric's filter reads, and the entities that join them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.facts import FlowType
from catalog.readers.dbt.semantic.definitions import Element, Model

CALL = re.compile(r"\b(Dimension|TimeDimension|Entity|Metric)\s*\(([^()]*)\)")
QUOTED = re.compile(r"""['"]([^'"]*)['"]""")
ENTITY_PATH = re.compile(r"entity_path\s*=\s*\[[^]]*\]")
GRAINS = {"second", "minute", "hour", "day", "week", "month", "quarter", "year"}


class Named(NamedTuple):
    """What a filter names, as `Dimension('order__status')` does."""

    function: str
    #: The entities that lead to it, and its own name, in lower case.
    path: tuple[str, ...]
    #: Of a metric: the entities that it is grouped by.
    groups: tuple[str, ...] = ()


class Reached(NamedTuple):
    model: Model
    element: Element
    type: FlowType


def named_in(text: str) -> Iterator[Named]:
    for function, arguments in CALL.findall(text):
        before = QUOTED.findall("".join(ENTITY_PATH.findall(arguments)).lower())
        first, *rest = QUOTED.findall(ENTITY_PATH.sub("", arguments).lower()) or [""]
        path = [*before, *first.split("__")]
        if path[1:] and path[-1] in GRAINS:
            path.pop()
        yield Named(function, tuple(path), tuple(rest) if function == "Metric" else ())


def reach(named: Named, home: Model, models: Sequence[Model]) -> list[Reached]:
    """The joins from `home`, and last the element. Empty unless there is exactly one way."""
    ways = list(_ways(named, named.path, home, models))
    local = [x for x in ways if len(x) == 1]
    return local[0] if local else ways[0] if len(ways) == 1 else []


def _ways(
    named: Named, path: tuple[str, ...], here: Model, models: Sequence[Model]
) -> Iterator[list[Reached]]:
    own = here.entities if named.function == "Entity" else here.dimensions
    entity, is_local = path[0], len(path) == 1 or (len(path) == 2 and here.is_keyed_by(path[0]))
    if is_local and path[-1] in own:
        yield [Reached(here, own[path[-1]], FlowType.FILTER)]
    elif path[1:] and entity in here.entities:
        for other in models:
            if other is not here and other.is_keyed_by(entity) and entity in other.entities:
                join = [Reached(x, x.entities[entity], FlowType.JOIN) for x in (here, other)]
                yield from ([*join, *way] for way in _ways(named, path[1:], other, models))
