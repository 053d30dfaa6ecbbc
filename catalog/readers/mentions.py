"""The names that a text may give away, found with no parser, as the text may not parse."""

import re

from catalog.readers import names

PART = r'(?:"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|\w[\w$-]*)'
NAME = re.compile(
    rf"(\b(?:from|join|into|table|view|update|using|of)\s+@?)?(?<![\w$-])({PART}(?:\.{PART})*)",
    re.IGNORECASE,
)
URI = re.compile(r"\b[a-z][a-z0-9]{1,9}:/[^\s'\"`,)]+", re.IGNORECASE)


def table_names(text: str) -> set[tuple[str, ...]]:
    """In lower case: each dotted name, and each single word that stands where a table does."""
    found = set()
    for keyword, name in NAME.findall(text):
        parts = tuple(names.name_parts(name.replace("`", "").lower()))
        if keyword or len(parts) > 1:
            found.add(parts)
    return found


def paths(text: str) -> set[str]:
    found = (names.path_name(uri) for uri in URI.findall(text))
    return {names.full_name(name).lower() for name in found if name}
