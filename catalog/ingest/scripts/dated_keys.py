"""Keys and IDs of logged rows, which start with their time.

A log's rows then lie together in each index. At random places, each row would rewrite a page of it.
"""

from catalog.ingest.reports import digest_of
from catalog.ingest.scripts.reading import run_key

MARK = "at "
DIGITS = 8


def dated(key: str, moment: int) -> str:
    return f"{MARK}{(moment >> 20) % 16**DIGITS:0{DIGITS}x} {key}"


def undated(key: str) -> str:
    return key.rpartition(" ")[2]


def _with_time_of(key: str, digest: str) -> str:
    is_dated = key.startswith(MARK)
    return key[len(MARK) : len(MARK) + DIGITS] + digest[DIGITS:] if is_dated else digest


def run_of(key: str) -> str:
    return _with_time_of(key, run_key(key))


def query_of(key: str, position: int) -> str:
    """The ID of a statement of any script."""
    return _with_time_of(key, digest_of(f"{key} {position}".encode())[:20])
