"""M's operators. A condition is decided only where both of its sides are known."""

from collections.abc import Sequence

from catalog.readers.powerbi.m.access import either
from catalog.readers.powerbi.m.connectors import Server
from catalog.readers.powerbi.m.library import as_text
from catalog.readers.powerbi.m.steps import united
from catalog.readers.powerbi.m.values import Call, Rows, computed, text_of
from catalog.readers.unknowns import has_unknown

#: Text or a list that doubles itself in each step would fill the memory.
MAX_LENGTH = 1_000_000


def _is_known(value: object) -> bool:
    if isinstance(value, str):
        return not has_unknown(value)
    return value is None or isinstance(value, float | bool)


def _joined(call: Call, left: object, right: object) -> object:
    if isinstance(left, Rows | Server) or isinstance(right, Rows | Server):
        return united(call, [left, right])
    if isinstance(left, dict) and isinstance(right, dict):
        return left | right
    if isinstance(left, list) and isinstance(right, list) and len(left) < MAX_LENGTH:
        return left + right
    text = text_of(left) + text_of(right)
    return as_text(text, [left, right]) if len(text) < MAX_LENGTH else computed([left, right])


def _operated(call: Call, operator: str, left: object, right: object) -> object:
    if operator == "&":
        return _joined(call, left, right)
    if operator == "??":
        return left if left is not None and _is_known(left) else either(call, [left, right])
    if operator in ("=", "<>") and _is_known(left) and _is_known(right):
        return (left == right) == (operator == "=")
    if operator in ("and", "or") and isinstance(left, bool):
        return left if left == (operator == "or") else right
    return computed([left, right])


def operated(call: Call, operators: Sequence[str], values: Sequence[object]) -> object:
    found = values[0]
    for operator, value in zip(operators, values[1:], strict=True):
        found = _operated(call, operator, found, value)
    return found
