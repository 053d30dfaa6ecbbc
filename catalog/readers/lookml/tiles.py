"""A dashboard's tile as a chart: its fields, its own calculations and its filters."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import Chart, Field, Influence, Relation, Use
from catalog.readers.lookml.dashboard_files import Entry, entries, text_of, texts
from catalog.readers.lookml.expressions import Uses, retyped
from catalog.readers.lookml.models import Explore
from catalog.readers.repo.documents import listed, mapping

#: An explore's dataset, and the explore if the folder has it.
Target = tuple[Relation, Explore | None]
_REFERENCE = re.compile(r"\$\{([\w.]+)(?::\w+)?\}")
_DYNAMIC = ("table_calculation", "measure", "dimension")


def _decoded(value: object) -> object:
    """Looker writes some parameters as JSON in a string."""
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) and value else value
    return None


def explore_uses(name: str, targets: list[Target]) -> Uses:
    found = []
    for relation, explore in targets:
        full = name if "." in name or not explore else f"{explore.base.alias}.{name}"
        if not (explore and explore.takes_input(full)):
            found.append(Use(full, (relation,)))
    return tuple(found)


class _Query:
    """A tile's query, one of those that it merges, or the result of the merge."""

    def __init__(self, entry: Entry, outer: Callable[[str], Uses], line: int) -> None:
        self.entry, self._outer, self._line = entry, outer, line
        dynamic = entries(_decoded(entry.get("dynamic_fields")))
        self._dynamic = {text_of(x, *_DYNAMIC): x for x in dynamic}
        self._found: dict[str, Uses] = {}
        keys = "fields", "dimensions", "measures", "pivots"
        self.shown = [x for key in keys for x in texts(entry.get(key))] + [
            name
            for name, x in self._dynamic.items()
            if "table_calculation" in x and str(x.get("is_disabled")).lower() != "true"
        ]

    def uses(self, name: str) -> Uses:
        if name not in self._dynamic:
            return self._outer(name)
        if name not in self._found:
            self._found[name] = ()
            self._found[name] = tuple(self._computed(self._dynamic[name]))
        return self._found[name]

    def _computed(self, own: Entry) -> Iterator[Use]:
        type_ = FlowType.AGGREGATION if "measure" in own else FlowType.TRANSFORMATION
        values = _REFERENCE.findall(text_of(own, "expression")) + texts(own.get("based_on"))
        values += (x for x in texts(own.get("args"))[:1] if "." in x or x in self._dynamic)
        yield from retyped((y for x in values for y in self.uses(x)), type_)
        yield from retyped((y for x in _filtered(own) for y in self.uses(x)), FlowType.CONDITIONAL)

    def fields(self) -> Iterator[Field]:
        for name in dict.fromkeys(self.shown):
            if own := self._dynamic.get(name):
                function = text_of(own, "calculation_type", "type")
                based_on = text_of(own, "based_on", "args")
                formula = text_of(own, "expression") or f"{function}({based_on})"
                if tests := text_of(own, "filter_expression") or ", ".join(_filtered(own)):
                    formula += f" filters: [{tests}]"
                yield Field(
                    text_of(own, "label") or name, self.uses(name), formula, line=self._line
                )
            elif uses := self.uses(name):
                yield Field(uses[0].column, uses, line=self._line)

    def filters(self, listen: object) -> Iterator[Influence]:
        names = _filtered(self.entry) + texts(list(mapping(listen).values()))
        for name in dict.fromkeys(names):
            yield Influence(retyped(self.uses(name), FlowType.FILTER), name, self._line)


def _filtered(entry: Entry) -> list[str]:
    expression = text_of(entry, "filter_expression")
    return [*mapping(entry.get("filters")), *_REFERENCE.findall(expression)]


def chart_of(
    tile: Entry, line: int, targets_of: Callable[[Entry], list[Target]], gaps: list[Gap]
) -> Chart | None:
    """None for a text or a button."""
    name = text_of(tile, "title", "name") or "Untitled"
    merged = entries(tile.get("merged_queries"))
    if not (merged or text_of(tile, "explore")):
        if any(tile.get(x) for x in ("fields", "query", "look_id", "query_id", "merge_result_id")):
            gaps.append(Gap("unsupported", f"The tile {name} names no explore.", line))
        return None
    queries, relations, filters = list[_Query](), list[Relation](), list[Influence]()
    listens = listed(tile.get("listen"))
    for index, entry in enumerate(merged or [tile]):
        targets = targets_of(entry)
        relations += (x for x, _ in targets)
        query = _Query(entry, lambda x, own=targets: explore_uses(x, own), line)  # type: ignore[misc]
        queries.append(query)
        filters += query.filters(listens[index] if index < len(listens) else None)
        for pair in entries(entry.get("join_fields")):
            names = text_of(pair, "field_name"), text_of(pair, "source_field_name")
            uses = query.uses(names[0]) + queries[0].uses(names[1])
            filters.append(Influence(retyped(uses, FlowType.JOIN), " = ".join(names), line))
    fields = [y for x in queries for y in x.fields()]

    def of_merge(field: str) -> Uses:
        """A name that an earlier query has too gets the query's number, as in `q1_`."""
        if (numbered := re.match(r"q(\d+)_(.+)", field)) and int(numbered[1]) < len(queries):
            return queries[int(numbered[1])].uses(numbered[2])
        return next((x for x in queries if field in x.shown), queries[0]).uses(field)

    if merged:
        fields += _Query({"dynamic_fields": tile.get("dynamic_fields")}, of_merge, line).fields()
    return Chart(name, tuple(fields), tuple(filters), tuple(relations), line)
