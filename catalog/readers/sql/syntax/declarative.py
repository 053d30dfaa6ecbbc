"""What marks the SQL of a declarative pipeline (Delta Live Tables, Lakeflow, Spark)."""

import re

from sqlglot.tokenizer_core import Token

from catalog.readers.sql.dialects import GENERIC, Grammar, without_prose
from catalog.readers.sql.syntax.cursor import word

_STATEMENT = re.compile(
    r"\bCREATE\s+(?:OR\s+REFRESH|FLOW\s|(?:OR\s+REPLACE\s+)?(?:(?:TEMPORARY|PRIVATE|INCREMENTAL)\s+)*"
    r"(?:STREAMING|LIVE)\s+(?:LIVE|TABLE|VIEW))|\b(?:APPLY\s+CHANGES|AUTO\s+CDC)\s+INTO\b",
    re.IGNORECASE,
)
_LIVE_READ = re.compile(r"\b(?:FROM|JOIN|STREAM)[\s(]+LIVE\.", re.IGNORECASE)
_CUES = ("refresh", "flow", "streaming", "live", "changes", "cdc")
_CUE = re.compile("|".join(rf"{cue}\b" for cue in _CUES))
#: With one of these, TEMPORARY means that the whole pipeline sees the table, and nothing else does.
PIPELINE_WORDS = frozenset({"LIVE", "STREAMING", "OR REFRESH"})


def is_pipeline(sql: str, grammar: Grammar) -> bool:
    lowered = sql.lower() if grammar.family in {"spark", GENERIC} else ""
    if not any(cue in lowered for cue in _CUES):
        return False
    if not _CUE.search(lowered):
        return False
    code = without_prose(sql)
    has_view = grammar.family == "spark" and re.search(r"materialized\s+view", lowered)
    return bool(_STATEMENT.search(code) or (has_view and _LIVE_READ.search(code)))


def without_watermarks(tokens: list[Token]) -> list[Token]:
    """`WATERMARK at DELAY OF INTERVAL 3 MINUTES` only says how long to wait for late rows."""
    words = list(map(word, tokens))
    for delay in reversed(range(len(words) - 3)):
        if words[delay : delay + 3] == ["DELAY", "OF", "INTERVAL"] and "WATERMARK" in words[:delay]:
            start = delay - 1 - words[:delay][::-1].index("WATERMARK")
            has_unit = len(tokens[delay + 3].text.split()) == 1
            tokens = tokens[:start] + tokens[delay + 4 + has_unit :]
    return tokens
