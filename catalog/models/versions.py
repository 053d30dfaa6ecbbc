"""Refuses an edit that was made to an older version of a thing.

A version is a hash of the thing's content, so nothing is stored for it, and an edit that was
undone again is no conflict.
"""

from hashlib import blake2b
from typing import Annotated

from msgspec import Meta

from catalog.facts import BadInputError

#: The version of what does not exist.
ABSENT = "none"

Version = Annotated[
    str,
    Meta(
        description="The version that you last read, or `none` if there was nothing. "
        "If it has changed since, the answer is 409. Without it, nothing is checked."
    ),
]


class ConflictError(BadInputError):
    def __init__(self, message: str, version: str, current: str | None) -> None:
        super().__init__(message)
        self.version, self.current = version, current


def version_of(content: str | None) -> str:
    if content is None:
        return ABSENT
    return blake2b(content.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def require_version(
    expected: str | None, content: str | None, what: str, *, is_shown: bool = True
) -> None:
    """Call it under the write lock. With `is_shown`, the caller is sent `content`."""
    if expected is not None and expected != (version := version_of(content)):
        change = "already exists" if expected == ABSENT else "has changed since you read it"
        raise ConflictError(f"{what} {change}.", version, content if is_shown else None)
