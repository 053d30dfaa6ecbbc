"""Calls a function of M's library."""

import re
from collections.abc import Callable
from dataclasses import replace

from catalog.facts import FlowType
from catalog.readers.powerbi.m import columns, rows
from catalog.readers.powerbi.m.access import field_of
from catalog.readers.powerbi.m.connectors import BY_CONNECTION_STRING, CONNECTORS, connect
from catalog.readers.powerbi.m.sources import SOURCES
from catalog.readers.powerbi.m.steps import column, is_nested, not_followed, rows_of
from catalog.readers.powerbi.m.values import (
    SOME_TEXT,
    Builtin,
    Call,
    Computed,
    Function,
    NotFollowedError,
    Row,
    computed,
    items_of,
    name_of,
    names_of,
    text_of,
)
from catalog.readers.unknowns import has_unknown

STEPS = {f"Table.{name}": x for name, x in (columns.STEPS | rows.STEPS).items()}
#: The families of functions whose result comes from their arguments alone.
PURE = re.compile(
    r"#(?!shared|sections)|(?:Text|Number|Date|DateTime|DateTimeZone|Time|Duration|List|Record"
    r"|Logical|Binary|BinaryFormat|Value|Int\d+|Byte|Decimal|Double|Single|Currency|Percentage"
    r"|Splitter|Combiner|Replacer|Comparer|Uri|Character|Guid|Lines|Json|Type|Culture|Error"
    r"|Function)\."
)
AGGREGATES = re.compile(
    r"List\.(?:Sum|Average|Min|Max|Median|Modes?|Count|NonNullCount|Product|StandardDeviation"
    r"|Percentile|AllTrue|AnyTrue)$"
)
#: Each gives its first argument, as far as lineage goes.
SAME = (
    *("Binary.Buffer", "List.Buffer", "List.Distinct", "List.Sort", "List.RemoveNulls"),
    *("Value.ReplaceType", "Value.ReplaceMetadata", "Value.RemoveMetadata"),
)
#: Each gives its first argument if that is a file or a table.
UNWRAP = "Binary.Decompress", "Text.FromBinary", "List.First", "List.Last", "List.Select"
#: They work on text that has marks too. Others would change the marks.
TEXTS: dict[str, Callable[[Call], str]] = {
    "Number.ToText": lambda call: text_of(call[0]),
    "Text.Combine": lambda call: text_of(call[1] or "").join(map(text_of, items_of(call[0]))),
    "Text.Format": lambda call: _formatted(name_of(call[0]), call[1]),
    "Text.From": lambda call: text_of(call[0]),
    "Text.Lower": lambda call: _known(call[0]).lower(),
    "Text.Replace": lambda call: text_of(call[0]).replace(_known(call[1]), text_of(call[2])),
    "Text.Trim": lambda call: text_of(call[0]).strip(None if call[1] is None else _known(call[1])),
    "Text.Upper": lambda call: _known(call[0]).upper(),
}


def _known(value: object) -> str:
    if has_unknown(text := name_of(value)):
        raise NotFollowedError
    return text


def _formatted(text: str, given: object) -> str:
    values = given if isinstance(given, dict) else dict(enumerate(items_of(given)))
    texts = {str(key): text_of(x) for key, x in values.items()}
    return re.sub(r"#[{\[](\w+)[}\]]", lambda x: texts.get(x[1], SOME_TEXT), text)


def as_text(text: str, made_from: list[object]) -> object:
    found = computed(made_from)
    return replace(found, text=text) if found != Computed() or SOME_TEXT in text else text


def _without(call: Call) -> object:
    removed = names_of(call[1])
    return [x for x in names_of(call[0]) if x not in removed]


def _transform(call: Call) -> object:
    """One item stands for those of a list that is not known."""
    if isinstance(given := call[0], list):
        return [call.apply(call[1], [x]) for x in given]
    found = call.apply(call[1], [given])
    return [found] if is_nested(found) else computed([found, given])


def _select_fields(call: Call) -> object:
    return {x: field_of(call, call[0], x) for x in names_of(call[1])}


HELPERS: dict[str, Callable[[Call], object]] = {
    **dict.fromkeys(SAME, lambda call: call[0]),
    "Function.InvokeAfter": lambda call: call.apply(call[0], []),
    "List.Combine": lambda call: [y for x in items_of(call[0]) for y in items_of(x)],
    "List.Difference": _without,
    "List.RemoveItems": _without,
    "List.Transform": _transform,
    "List.Zip": lambda call: list(map(list, zip(*map(items_of, items_of(call[0])), strict=False))),
    "Record.Field": lambda call: field_of(call, call[0], name_of(call[1])),
    "Record.FieldOrDefault": lambda call: field_of(call, call[0], name_of(call[1])),
    "Record.SelectFields": _select_fields,
}


def call_builtin(call: Call) -> object:
    name = call.name
    try:
        if name in CONNECTORS or name in BY_CONNECTION_STRING:
            return connect(call)
        if name in STEPS:
            return STEPS[name](call, rows_of(call, call[0]))
        if function := SOURCES.get(name) or HELPERS.get(name):
            return function(call)
        if name in TEXTS:
            return as_text(TEXTS[name](call), call.arguments)
    except NotFollowedError:
        pass
    if name in UNWRAP and is_nested(call[0]):
        return call[0]
    if name.startswith(("Table.", "#table")):
        return not_followed(call)
    if PURE.match(name):
        return _pure(call)
    found = not_followed(call)
    gap = call.gap(f"{name} is not followed, so what it reads is not known.")
    return found if found.gaps else replace(found, gaps=(gap,))


def _pure(call: Call) -> Computed:
    given = [x for x in call.arguments if not isinstance(x, Function | Builtin)]
    whole = [x.rows for x in given if isinstance(x, Row)]
    given += [column(call, x, name) for x in whole for name in x.names]
    made = computed(given)
    results = [call.apply(x, [made] * 3) for x in call.arguments if isinstance(x, Function)]
    kind = FlowType.AGGREGATION if AGGREGATES.match(call.name) else FlowType.TRANSFORMATION
    found = computed([made, *results], kind)
    tables = [x for x in (*given, *results) if is_nested(x) and computed([x]).relations]
    if any(not isinstance(x, Row) or x.rows.is_open for x in tables) and "Count" not in call.name:
        gap = call.gap(f"{call.name} takes whole rows or tables, whose columns are not traced.")
        return replace(found, gaps=(*found.gaps, gap))
    return found
