"""Changes to a definition's text that keep its comments and its layout."""

import json
import re
from collections.abc import Iterator

from catalog.readers import redact
from catalog.readers.data_rows import without_quoted_rows
from catalog.readers.pipelines.document import Key, Node, load
from catalog.readers.pipelines.steps import DefinitionError, Fault, Limits

# Their keys are columns, and a column may be called `password`.
BY_COLUMN = {"columns", "aggregations", "rename", "mapping", "on"}
OVER_COLUMNS = re.compile(r"\.(?:rename|agg|aggregate|astype|fillna)\(")
ANCHOR = re.compile(r"&\S+\s+")
Edit = tuple[tuple[int, int], str]


def _edited(text: str, edits: dict[tuple[int, int], str]) -> str:
    for (start, end), new in sorted(edits.items(), reverse=True):
        anchor = ANCHOR.match(text, start)
        head = anchor[0] if anchor and not ANCHOR.match(new) else ""
        tail = "\n" if text[end - 1] == "\n" != new[-1] else ""
        text = text[:start] + head + new + tail + text[end:]
    return text


def renamed(text: str, name: str, limits: Limits) -> str:
    root = load(text, limits)
    node = root.children.get("name")
    if node is None or node.children or node.value in (None, [], {}):
        raise DefinitionError(Fault("The key `name` is missing.", None, root.line))
    is_plain = name.isidentifier() and name.lower() not in ("true", "false", "null")
    is_json = text.lstrip().startswith("{")
    spelled = name if is_plain and not is_json else json.dumps(name, ensure_ascii=False)
    return _edited(text, {node.span: spelled})


def without_secrets(text: str, limits: Limits) -> str:
    masked = _edited(text, dict(_secrets(text, load(text, limits), "", "")))
    return redact.URL_PASSWORD.sub(rf"\1{redact.MASK}", masked)


def _secrets(text: str, node: Node, key: Key, parent: Key) -> Iterator[Edit]:
    for name, child in node.children.items():
        yield from _secrets(text, child, name, key)
    if type(node.value) not in (str, int, float):
        return
    if parent not in BY_COLUMN and redact.SECRET_KEY.search(str(key)):
        yield node.span, json.dumps(redact.MASK)
        return
    is_sql = key == "condition" or parent in BY_COLUMN
    mask = _masked_code if key == "code" else redact.redact_sql if is_sql else redact.redact_text
    if (safe := mask(str(node.value))) != str(node.value):
        yield node.span, mask(text[slice(*node.span)]) if node.is_block else json.dumps(safe)


def _masked_code(code: str) -> str:
    """Masks literals alone, so that the code still parses."""
    lines = without_quoted_rows(code).split("\n")
    for number, line in enumerate(lines):
        if not OVER_COLUMNS.search(line):
            for pattern in (redact.DOUBLE_QUOTED_SETTING, redact.ASSIGNED_IN_QUOTES):
                line = pattern.sub(rf'\1"{redact.MASK}"', line)
            lines[number] = redact.BEARER.sub(rf"\1{redact.MASK}", redact.without_secrets(line))
    return "\n".join(lines)
