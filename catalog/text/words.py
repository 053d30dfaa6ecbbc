"""The words of a text that could be part of a name."""

import re

WORD = re.compile(r"(?<!\w)[^\W\d]\w{0,254}(?!\w)")


def words_in(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))
