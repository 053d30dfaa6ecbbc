"""Tells the parts of a name that a program makes up anew for each run."""

import re
from functools import lru_cache

from catalog.readers.path_folding import DAY, MONTH

_DATE = rf"(?:19|20)\d\d[-_]?{MONTH}[-_]?{DAY}"
_UUID = r"[\da-f]{8}[-_][\da-f]{4}[-_][\da-f]{4}[-_][\da-f]{4}[-_][\da-f]{12}"
_TIME = rf"{_DATE}[-_T ][0-2]\d[-_:]?[0-5]\d[-_:]?[0-5]\d(?:\.\d+)?Z?"
# Letters and digits that take turns, which no one would choose as a word.
_MIXED = r"(?=[a-z\d]{8})[a-z]*+\d++[a-z]++\d[a-z\d]*+"


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


_OF_JOB = _word(rf"(?P<uuid>{_UUID})|(?P<time>{_TIME})")
# A date alone is left, as a wildcard may read such tables.
_OF_TABLE = _word(
    rf"{_UUID}|{_TIME}|(?!{_DATE}(?![^\W_]))(?:(?=[a-f]*\d)[\da-f]{{8,}}|\d{{6,}}|{_MIXED})"
)
_LETTERS = re.compile(r"[^\W\d_]{2}")


@lru_cache(maxsize=16384)
def lasting_job_name(name: str) -> str:
    """Such as `load_{uuid}`. A name with no other word says nothing of its job, and stays."""
    if not (_OF_JOB.search(name) and _LETTERS.search(_OF_JOB.sub("", name))):
        return name
    return _OF_JOB.sub(lambda found: f"{{{found.lastgroup}}}", name)


def is_generated_table(label: str) -> bool:
    return _OF_TABLE.search(label) is not None


def lasting_table_name(label: str, mark: str) -> str:
    return _OF_TABLE.sub(mark, label)
