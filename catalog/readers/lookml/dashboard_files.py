"""The dashboards that a `.dashboard.lookml` file defines, with their extensions."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from catalog.readers.repo.documents import listed, mapping, read_document
from catalog.readers.templates.model import TemplateError

Entry = dict[str, Any]
#: Where an entry starts, as `(file, line)`.
PLACE = "\0place"


class Written(NamedTuple):
    name: str
    file: str
    line: int
    entry: Entry


def entries(value: object) -> list[Entry]:
    return [mapping(x) for x in listed(value) if isinstance(x, dict)]


def texts(value: object) -> list[str]:
    return [x.strip() for x in listed(value) if isinstance(x, str) and x.strip()]


def text_of(entry: Mapping[str, Any], *keys: str) -> str:
    """The first of these that it has."""
    return next((x for key in keys for x in texts(entry.get(key))), "")


def _position(text: str, key: str, value: str, start: int) -> int:
    found = re.compile(rf"\b{key}: *['\"]?{re.escape(value[:40])}").search(text, start)
    return found.end() if found and value else start


def dashboards_in(text: str, path: str) -> list[Written]:
    """Raises `BadInputError`."""
    document = read_document(text, path, as_text=True)
    found, at = [], 0
    for entry in entries(document):
        if not (name := text_of(entry, "dashboard")):
            continue
        at = start = _position(text, "dashboard", name, at)
        for key in ("elements", "filters"):
            at, entry[key] = start, entries(entry.get(key))
            for each in entry[key]:
                at = _position(text, "name", text_of(each, "name"), at)
                each[PLACE] = path, text.count("\n", 0, at) + 1
        found.append(Written(name, path, text.count("\n", 0, start) + 1, entry))
    if document and not found:
        raise TemplateError("It defines no dashboard: expected `- dashboard: NAME`.", 1)
    return found


def _merged(old: Entry, new: Entry) -> Entry:
    found = old | new
    for key in ("elements", "filters"):
        found[key] = own = list(old.get(key, ()))
        places = {text_of(x, "name"): index for index, x in enumerate(own)}
        for each in new.get(key, ()):
            if (name := text_of(each, "name")) and name in places:
                own[places[name]] = own[places[name]] | each
            else:
                own.append(each)
    return found


def whole(
    written: Written, others: Mapping[str, Written], within: tuple[str, ...] = ()
) -> tuple[Entry, list[str]]:
    """With what it extends, and the names of those that are missing."""
    found, missing = Entry(), list[str]()
    for name in texts(written.entry.get("extends")):
        if name in others and name not in within:
            parent, lacking = whole(others[name], others, (*within, name))
            found, missing = _merged(found, parent), missing + lacking
        else:
            missing.append(name)
    return _merged(found, written.entry), missing
