"""What passes between `isolated` and its child. The child renders templates, so never pickle."""

from enum import IntEnum, auto

from msgspec import Raw, Struct

from catalog.readers.repo.folder import Listing


class Limits(Struct, frozen=True):
    #: For each file.
    seconds: float
    memory_bytes: int


class Request(Struct):
    listing: Listing
    limits: Limits
    #: Why these files are not to be read.
    refusals: dict[str, str]


class Asks(IntEnum):
    """The methods of `Outside`, and the end."""

    TEXT = auto()
    MEMBERS = auto()
    FILES_UNDER = auto()
    SETTINGS = auto()
    COLUMNS = auto()
    # It comes several times for each file, so the child waits for no reply.
    BEGIN = auto()
    ANSWER = auto()


class Message(Struct, array_like=True):
    asks: Asks
    body: Raw


class Reply(Struct, array_like=True):
    body: Raw
    #: The message of a `BadInputError`.
    error: str | None = None


def seconds_for(path: str, limits: Limits) -> float:
    """The work between files, which has no path, grows with the folder."""
    return limits.seconds * (1 if path else 20)
