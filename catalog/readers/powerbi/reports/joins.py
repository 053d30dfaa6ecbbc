"""The relationships that a visual needs. One that no visual needs makes no edge."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

from catalog.facts import FlowType
from catalog.readers.powerbi.dax.evaluation import Formula
from catalog.readers.powerbi.dax.values import Reference
from catalog.readers.powerbi.model import Model, Place
from catalog.readers.powerbi.relationships import paths_from


class Joins:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._paths = cache(partial(paths_from, model))
        self._formula = cache(self._measure)

    def _measure(self, place: Place) -> Formula | None:
        table = self._model.table(place[0])
        if not (table and self._model.measure(place[1]) == table.name):
            return None
        member = table.member(place[1])
        return Formula(self._model, table.name, (member and member.expression) or "")

    def _tables(self, used: Iterable[Reference]) -> tuple[dict[str, None], dict[str, None]]:
        """Those that group or filter, and all that are read. A measure's own table is neither."""
        filtering, read = dict[str, None](), dict[str, None]()
        waiting = [(x[:2], True) for x in used]
        seen = set(waiting)
        for place, filters in waiting:
            if (formula := self._formula(place)) is None:
                read[place[0]] = None
                filtering |= {place[0]: None} if filters else {}
                continue
            references = formula.value.carried
            cited = {x.table for x in references}
            read |= {x: None for x in formula.tables if x not in cited}
            inner = ((x[:2], x.type is FlowType.CONDITIONAL) for x in references)
            waiting += (new := [x for x in dict.fromkeys(inner) if x not in seen])
            seen.update(new)
        return filtering, read

    def between(
        self, used: Iterable[Reference], around: Iterable[Reference], counted: Iterable[str]
    ) -> Iterator[tuple[tuple[Reference, Reference], str]]:
        """The keys of each, and its text. `counted` are tables that are read through no column."""
        filtering, read = self._tables(used)
        starts, ends = filtering | self._tables(around)[0], [*read, *counted]
        paths = (self._paths(start).get(end.lower(), ()) for start in starts for end in ends)
        for link in dict.fromkeys(x for path in paths for x in path):
            keys = [self._model.locate(*x) or x for x in (link.many, link.one)]
            written = " = ".join(f"{table}[{name}]" for table, name in keys)
            yield (Reference(*keys[0]), Reference(*keys[1])), written
