"""Which flows hash or aggregate. Every reader takes the rule from here."""

import re
from functools import lru_cache

from catalog.facts import Flow, FlowType, Mask

HASH_NAME = re.compile(
    r"(?:md[245](?:_\w+)?|sha\d*(?:_(?:hex|binary))?|hmac\w*|digest|crc32c?|farm_fingerprint"
    r"|(?:xx|city|sip|murmur|ora_|standard_|fnv_)?hash(?:bytes|text|row|[\d_]*))"
)
HASH_CALL = re.compile(rf"\b{HASH_NAME.pattern}\s*\(")
BARE_NAME = re.compile(r"\b[^\W\d]\w*\b(?!\s*\()")
CAST = re.compile(r"(?:\bas\s+|::)\w+")
STRING = re.compile(r"'[^']*'")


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
    if outside is None:
        return False
    named = re.compile(rf"(?<!\w){re.escape(column)}(?!\w)", re.IGNORECASE)
    # After a subquery, it may go by any name.
    return not (named if named.search(expression) else BARE_NAME).search(CAST.sub("", outside))


def mask_in(expression: str | None, column: str, kind: FlowType) -> Mask:
    """What one expression does to a column, going by its text."""
    if expression and _hashes(expression, column):
        return Mask.HASHED
    return Mask.AGGREGATED if kind is FlowType.AGGREGATION else Mask.NONE


def mask_of(flow: Flow) -> Mask:
    if flow.mask is not None:
        return flow.mask
    told = Mask.MASKED if flow.masking else Mask.NONE
    return max(told, mask_in(flow.expression, flow.source_column, flow.type))


def stored_mask(kind: FlowType, mask: Mask) -> Mask | None:
    """A copy, which most flows are, hides nothing and need not say so."""
    return None if kind is FlowType.IDENTITY and mask is Mask.NONE else mask
