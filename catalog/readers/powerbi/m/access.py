"""`value[field]`, `value{item}`, and a value that may be any of several."""

from collections.abc import Sequence
from dataclasses import replace

from catalog.facts import FlowType
from catalog.readers.powerbi.m.connectors import Server
from catalog.readers.powerbi.m.steps import FILTER, changed, column, is_nested, rows_of, united
from catalog.readers.powerbi.m.values import Call, Computed, Content, Row, Rows, computed, text_of

#: The field of a navigation step that holds the thing itself.
HOLDERS = "Data", "Content", "Items"


def field_of(call: Call, value: object, name: str) -> object:
    if isinstance(value, Row):
        value = value.rows
    if isinstance(value, dict):
        return value.get(name)
    if isinstance(value, list):
        return either(call, [field_of(call, x, name) for x in value])
    if isinstance(value, Server | Content):
        value = rows_of(call, value)
    if isinstance(value, Computed):
        call.expanded.update(x.column for x in value.cells if x.type is FlowType.IDENTITY)
    return column(call, value, name) if isinstance(value, Rows) else computed([value])


def item_of(call: Call, value: object, key: object) -> object:
    if isinstance(value, Server) and isinstance(key, dict):
        return dict.fromkeys(HOLDERS, value.step(key, call.line))
    if isinstance(value, Content) and isinstance(key, dict):
        return dict.fromkeys(HOLDERS, _within(value, key))
    if isinstance(value, list):
        if isinstance(key, float) and 0 <= key < len(value):
            return value[int(key)]
        return either(call, value, [key])
    if not is_nested(value):
        return either(call, [computed([value])], [key])
    rows = rows_of(call, value)
    if isinstance(key, dict):
        if isinstance(held := rows.nested.get("Content"), Content):
            return dict.fromkeys(HOLDERS, _within(held, key))
        compared = [*(column(call, rows, x) for x in key), *key.values()]
        rows = changed(call, rows, {}, clause=(FILTER, compared))
    return Row(rows)


def _within(content: Content, key: dict[str, object]) -> Content:
    name = text_of(next((key[x] for x in ("Name", "Title", "Id") if x in key), None))
    folder = text_of(key.get("Folder Path", content.location))
    return replace(content, location=path_in(folder, name))


def path_in(folder: str, name: str) -> str:
    separator = "\\" if "\\" in folder else "/"
    return folder.rstrip(separator) + separator + name.lstrip(separator)


def either(call: Call, values: Sequence[object], conditions: Sequence[object] = ()) -> object:
    found = list({id(x): x for x in values if x is not None}.values())
    chooser = computed(conditions, FlowType.CONDITIONAL)
    if not any(map(is_nested, found)):
        if not chooser.cells and found and all(x == found[0] for x in found[1:]):
            return found[0]
        return computed([*found, chooser], FlowType.IDENTITY)
    held = [x for x in found if is_nested(x)]
    if len(found) == 1 or all(isinstance(x, Server | Content) and x == held[0] for x in held):
        return held[0]
    if records := [x for x in held if isinstance(x, dict)]:
        names = dict.fromkeys(name for x in records for name in x)
        return {x: either(call, [field_of(call, y, x) for y in held], conditions) for x in names}
    if isinstance(first := held[0], Server):
        message = f"Of several connections, the first is taken: {first.connection().name}."
        return replace(first, gaps=(*first.gaps, call.gap(message, "assumption")))
    return held if all(isinstance(x, Content) for x in held) else united(call, found)
