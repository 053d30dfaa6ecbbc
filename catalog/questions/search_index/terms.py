"""What is indexed, and the terms of rows and of questions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from catalog.models.search import PROCESS_KEY

GRAM = 3
#: More letters of a long word would cost more to look up than they would rule out.
MAX_GRAMS = 24
#: Other scripts have so many runs of letters that these share terms.
SHARED_TERMS = 4096
LENGTH_BITS = 7

# A term is its subject's key, one of these, and its text.
NAME, LABEL, START, END, KIND, PLACE, LENGTH = "nl^$k@#"


class Subject(NamedTuple):
    key: str
    table: str
    #: The columns of the label, kind and place. Hits are ranked by their label.
    columns: str
    #: The field in which words are sought.
    sought: str


DATASETS = Subject("d", "catalog_dataset", "label, kind, schema_id", NAME)
PROCESSES = Subject(PROCESS_KEY, "catalog_process", "name, NULL, workspace_id", LABEL)
COLUMNS = Subject("c", "catalog_column", "lookup, NULL, NULL", LABEL)
SUBJECTS = DATASETS, PROCESSES, COLUMNS


def _terms(field: str, grams: Iterable[str]) -> list[str]:
    return [
        field + (x if x.isascii() else f"====={crc32(x.encode()) % SHARED_TERMS}") for x in grams
    ]


def in_text(field: str, text: str) -> list[str]:
    text, sizes = text.casefold(), range(1, GRAM + 1)
    return _terms(field, {text[at : at + size] for size in sizes for at in range(len(text))})


def of_label(label: str) -> list[str]:
    text, sizes = label.casefold(), range(1, GRAM + 1)
    starts = _terms(START, {text[:size] for size in sizes})
    ends = _terms(END, {text[-size:] for size in sizes})
    length = min(len(label), 2**LENGTH_BITS - 1)
    digits = (length_digit(bit, length >> bit & 1) for bit in range(LENGTH_BITS))
    return [*in_text(LABEL, label), *starts, *ends, *digits]


def length_digit(bit: int, value: int) -> str:
    """Both values have a term, as a label that has changed keeps its old ones."""
    return f"{LENGTH}{bit}{value}"


def length_digits() -> Iterator[str]:
    return (length_digit(bit, value) for bit in range(LENGTH_BITS) for value in (0, 1))


def to_contain(field: str, text: str) -> list[str]:
    text = text.casefold()
    places = range(0, max(1, len(text) - GRAM + 1), 1 + len(text) // MAX_GRAMS)
    return _terms(field, {text[at : at + GRAM] for at in places})


def to_start_with(text: str) -> list[str]:
    return _terms(START, [text.casefold()[:GRAM]])


def to_end_with(text: str) -> list[str]:
    return _terms(END, [text.casefold()[-GRAM:]])
