"""Thins out the seed data of a large file, so that no later step spends its time on it."""

import re

from catalog.readers.data_rows import without_rows

#: Smaller files stay as they are.
MAX_WHOLE_CHARACTERS = 50_000
_INSERT = re.compile(r"\s*INSERT\s(?!.*\bSELECT\b)[^;]*\bVALUES\s*\([^;]*\)\s*;\s*", re.IGNORECASE)


def without_repeated_rows(text: str) -> str:
    """With their rows masked, a dump's INSERTs are alike. Of those in a run, one stays."""
    if len(text) <= MAX_WHOLE_CHARACTERS:
        return text
    # A row that cannot be read may be a template's, which is yet to be rendered.
    lines, seen = without_rows(text, is_whole=False).split("\n"), set[str]()
    for number, line in enumerate(lines):
        if line in seen:
            lines[number] = ""
        elif _INSERT.fullmatch(line):
            seen.add(line)
        elif line.strip():
            seen.clear()
    return "\n".join(lines)
