"""Finds the published data source that a workbook reads, in the folder or outside it."""

import posixpath
import re
from collections.abc import Collection, Mapping

from catalog.facts import Gap
from catalog.readers.bi.connections import connection_to
from catalog.readers.bi.model import DataSource, Relation, Sibling, Table, Tool, Use
from catalog.readers.repo.model import BiConnection
from catalog.readers.tableau.fields import Declared, Fields
from catalog.readers.xml_documents import Element

SORT = "Published data sources"
#: By path, each data source that has a file of its own. None if that cannot be read.
Files = Mapping[str, tuple[Fields, DataSource] | None]


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def is_proxy(source: Element) -> bool:
    return source.first("connection[@class='sqlproxy']") is not None


def _id_of(source: Element) -> str:
    location = source.first("repository-location")
    return "" if location is None else location.get("id", "")


def _in_url(name: str) -> str:
    """A server makes an ID of a name by leaving out spaces and signs."""
    return re.sub(r"[\W_]", "", name).lower()


class Published:
    def __init__(self, own: Fields, files: Files) -> None:
        source, line = own.element, own.element.line
        connection = source.all("connection")[0]
        wanted = _id_of(source) or connection.get("dbname", "")
        # A workbook may have a name of its own for it, and a server numbers equal names.
        names = (connection.get("server-ds-friendly-name"), source.get("caption"), own.name[-1])
        forms = {_in_url(wanted), _in_url(re.sub(r"_\d+$", "", wanted))}
        name = names[0] or next((x for x in names if x and _in_url(x) in forms), wanted)
        name = name or own.name[-1]
        self.gaps: list[Gap] = []
        self._inside: Fields | None = None
        self._kept: set[str] = set()
        paths = self._matches(files, wanted, name)
        server = connection_to(None, connection.get("server") or "Tableau Server").name
        # A file that only points to a published source may have that source's name.
        parts = ("Server", name) if own.name == (SORT, name) else (SORT, name)
        relation: Relation = Table(BiConnection(server, Tool.TABLEAU.value), parts, line)
        if len(paths) > 1:
            message = f"The published data source {name} could be any of: {', '.join(paths)}."
            self.gaps.append(Gap("unresolved_name", message, line))
        elif paths and (found := files[paths[0]]):
            self._inside, relation = found[0], Sibling(found[1].name, line)
            self._kept = {x.name for x in found[1].fields}
        elif paths:
            message = f"The published data source {name} is in {paths[0]}, which cannot be read."
            self.gaps.append(Gap("missing_file", message, line))
        self.read = [relation]

    @staticmethod
    def _matches(files: Files, wanted: str, name: str) -> list[str]:
        ids = {path: _id_of(found[0].element) if found else "" for path, found in files.items()}
        same = [path for path, own in ids.items() if own and own.lower() == wanted.lower()]
        forms = {_in_url(wanted), _in_url(name)} - {""}
        return same or [path for path, x in ids.items() if not x and _in_url(stem(path)) in forms]

    def computes(self, found: Declared, remote: Collection[str]) -> bool:
        """A workbook repeats the published source's calculations beside its own."""
        is_inside = self._inside and found.name in self._inside.declared
        return bool(is_inside or found.column or found.name in remote)

    def uses(self, found: Declared) -> tuple[Use, ...] | None:
        """None if the published source is known to lack it, and nothing uses it."""
        if self._inside is None:
            return (Use(found.caption, (self.read[0],)),)
        names = (found.name, *(found.column or ())[-1:], found.caption)
        there = next(filter(None, map(self._inside.find, names)), None)
        if there is None or there.caption not in self._kept:
            # The reader of SQL tells that it is missing, and preflight that its sheets break.
            return (Use(found.caption, (self.read[0],)),) if found.is_used else None
        return (Use(there.caption, (self.read[0],)),)
