"""Finds the columns, measures and hierarchy levels in any part of a report's JSON."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from catalog.readers.powerbi.definitions import objects, text
from catalog.readers.repo.documents import mapping

#: A selector says which data point a format is for, and stays after its field has gone.
NOT_USES = {"selector", "From"}


class Citation(NamedTuple):
    table: str
    name: str
    #: With one, `name` is a level of it.
    hierarchy: str | None = None
    is_measure: bool = False


def _table(owner: Mapping[str, Any], aliases: Mapping[str, str]) -> str:
    source = mapping(mapping(owner.get("Expression")).get("SourceRef"))
    return text(source.get("Entity")) or aliases.get(text(source.get("Source")), "")


def _cited(key: str, node: Mapping[str, Any], aliases: Mapping[str, str]) -> Citation | None:
    # A variation is the automatic date hierarchy of a column, for which the column stands.
    if key in ("Column", "Measure", "PropertyVariationSource"):
        name = text(node.get("Property"))
        return Citation(_table(node, aliases), name, is_measure=key == "Measure")
    if key == "HierarchyLevel":
        hierarchy = mapping(mapping(node.get("Expression")).get("Hierarchy"))
        name = text(hierarchy.get("Hierarchy"))
        return Citation(_table(hierarchy, aliases), text(node.get("Level")), name)
    return None


def citations(value: object, aliases: Mapping[str, str] | None = None) -> Iterator[Citation]:
    """A column of a subquery has no table, and stands for those that the subquery cites."""
    aliases = aliases or {}
    if isinstance(value, list):
        for item in value:
            yield from citations(item, aliases)
    elif isinstance(value, dict):
        if sources := objects(value, "From"):
            aliases = {**aliases, **{text(x.get("Name")): text(x.get("Entity")) for x in sources}}
            yield from citations([x.get("Expression") for x in sources], aliases)
        for key, inner in value.items():
            found = _cited(key, inner, aliases) if isinstance(inner, dict) else None
            if found and found.table and found.name:
                yield found
            elif key not in NOT_USES and isinstance(inner, list | dict):
                yield from citations(inner, aliases)


def _objects(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects(inner)


def calculations(query: object) -> list[tuple[str, str]]:
    """The name and the DAX of each visual calculation."""
    found = (mapping(x.get("NativeVisualCalculation")) for x in _objects(query))
    return [(text(x.get("Name")), text(x.get("Expression"))) for x in found if x]


def shown_parts(query: object) -> dict[str, object]:
    """By the names that a visual calculation knows them by. Each can be read alone."""
    sources = [x for part in _objects(query) for x in objects(part, "From")]
    return {
        part[key]: {"From": sources, **part}
        for part in _objects(query)
        for key in ("nativeQueryRef", "NativeReferenceName", "displayName")
        if isinstance(part.get(key), str)
    }
