"""A step's text, without what may be typed-in rows or a credential."""

from catalog.readers.powerbi.m.library import PURE, STEPS
from catalog.readers.powerbi.tokens import Node
from catalog.readers.redact import redact_code

HOLD_DATA = ("#table", "#binary", "Binary.", "Json.", "Table.InsertRows")


def _is_safe(function: Node) -> bool:
    name = function.text if function.kind == "name" else ""
    is_known = name in STEPS or name == "Table.Combine" or PURE.match(name) is not None
    return is_known and not name.startswith(HOLD_DATA)


def shown(text: str, step: Node) -> str:
    """Only steps and plain functions keep their literals. A `let` may hold anything."""
    pieces, at = [], step.start
    waiting = [(step, True)]
    while waiting:
        node, is_safe = waiting.pop()
        if not is_safe and node.kind in ("text", "number", "list", "record"):
            pieces += [text[at : node.start], "…"]
            at = node.end
            continue
        is_safe = (
            is_safe and node.kind != "let" and (node.kind != "call" or _is_safe(node.parts[0]))
        )
        waiting += ((x, is_safe) for x in reversed(node.parts))
    return redact_code("".join([*pieces, text[at : step.end]]))
