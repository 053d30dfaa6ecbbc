"""Lets a long import write a little at a time, so that events are recorded in between."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
#: What one turn may store, counted in edges and column flows: about a third of a second's worth.
MAX_WEIGHT = 10_000
#: SQLite's waiting writers try again ten times a second.
PAUSE_SECONDS = 0.11


def in_turns(items: Iterable[T], weight: Callable[[T], int] = lambda _: 1) -> Iterator[list[T]]:
    some, total = list[T](), 0
    for item in items:
        some.append(item)
        if (total := total + weight(item)) >= MAX_WEIGHT:
            yield some
            some, total = [], 0
    if some:
        yield some


def give_way() -> None:
    """Call it between two turns, outside the write lock."""
    time.sleep(PAUSE_SECONDS)
