"""Which flows hash or aggregate. Every reader takes the rule from here."""

import re
from enum import IntEnum
from functools import lru_cache

from catalog.facts import Flow, FlowType, Mask

HASH_NAME = re.compile(
    r"(?:md[245](?:_(?:hex|binary|number\w*))?|sha\d*(?:_(?:hex|binary))?|hmac\w*|digest|crc32c?|farm_fingerprint"
    r"|(?:xx|city|sip|murmur|ora_|standard_|fnv_)?hash(?:bytes|text|row|[\d_]*))"
)
HASH_CALL = re.compile(rf"\b{HASH_NAME.pattern}\s*\(")
BARE_NAME = re.compile(r"\b[^\W\d]\w*\b(?!\s*\()")
CAST = re.compile(r"(?:\bas\s+|::)\w+")
STRING = re.compile(r"'[^']*'")
ALL_COLUMNS = re.compile(r"[.(]\s*\*")
CALL = re.compile(r"(\w+)\s*\(")
COMPARISON = re.compile(r"[<>=~]|\b(?:is|i?like|in|between)\b")
#: A value can still be read after these.
TIDYING = re.compile(
    r"lower|upper|initcap|[lrb]?trim|(?:try_|safe_)?cast|n?(?:var)?char|coalesce|ifnull|isnull|nvl"
    r"|nullif|concat(?:_ws)?"
)
#: These aggregates give values of their rows.
PICKING = re.compile(
    r"\b(?:(?:arg_?)?(?:max|min)(?:_by)?|any(?:_value|last)?|arbitrary|first|last|mode|list"
    r"|\w*agg|collect_\w+|group_?(?:concat|(?:uniq)?array)"
    r"|attr|m(?:ax|in)x|selectedvalue|concatenatex|(?:first|last)nonblank)\s*\("
)


class Cover(IntEnum):
    """A finer `Mask`, by which a stop lapses. Stops store these numbers."""

    COPIED = 0
    CHANGED = 1
    PICKED = 2
    AGGREGATED = 3
    MASKED = 4
    HASHED = 6

    @property
    def mask(self) -> Mask:
        return Mask(self // 2)


@lru_cache(maxsize=4096)
def _outside_hashes(expression: str) -> str | None:
    """The expression without its calls of hash functions, if it has any."""
    rest, kept = STRING.sub("''", expression.lower()), []
    while call := HASH_CALL.search(rest):
        kept.append(rest[: call.start()])
        depth, end = 1, call.end()
        while depth and end < len(rest):
            depth += {"(": 1, ")": -1}.get(rest[end], 0)
            end += 1
        rest = rest[end:]
    return " ".join([*kept, rest]) if kept else None


def _hashes(expression: str, column: str) -> bool:
    """In `md5(id) || email`, the address goes through as it is."""
    outside = _outside_hashes(expression)
    if outside is None or ALL_COLUMNS.search(outside):
        return False
    named = re.compile(rf"(?<!\w){re.escape(column)}(?!\w)", re.IGNORECASE)
    # After a subquery, it may go by any name.
    return not (named if named.search(expression) else BARE_NAME).search(CAST.sub("", outside))


def mask_in(expression: str | None, column: str, kind: FlowType) -> Mask:
    """What one expression does to a column, going by its text."""
    if expression and kind is not FlowType.IDENTITY and _hashes(expression, column):
        return Mask.HASHED
    return Mask.AGGREGATED if kind is FlowType.AGGREGATION else Mask.NONE


def mask_of(flow: Flow) -> Mask:
    if flow.mask is not None:
        return flow.mask
    told = Mask.MASKED if flow.masking else Mask.NONE
    return max(told, mask_in(flow.expression, flow.source_column, flow.type))


def cover_of(flow: Flow) -> Cover:
    mask, text = mask_of(flow), STRING.sub("''", (flow.expression or "").lower())
    if mask is Mask.AGGREGATED:
        return Cover.PICKED if PICKING.search(text) else Cover.AGGREGATED
    if mask:
        return Cover[mask.name]
    is_tidied = text and not COMPARISON.search(text)
    is_tidied = is_tidied and all(map(TIDYING.fullmatch, CALL.findall(text)))
    return Cover.COPIED if flow.type is FlowType.IDENTITY or is_tidied else Cover.CHANGED


def stored_mask(kind: FlowType, mask: Mask) -> Mask | None:
    """A copy, which most flows are, hides nothing and need not say so."""
    return None if kind is FlowType.IDENTITY and mask is Mask.NONE else mask
