"""Folders of code for tests: read in this process, with no database."""

import io
import re
import textwrap

from catalog.readers.archives import unpack
from catalog.readers.repo.folder import Folder, Listing
from catalog.readers.repo.model import Settings
from catalog.readers.repo.reading import read_folder
from catalog.readers.scripts.as_found import as_found
from catalog.readers.sql import analyze
from catalog.readers.unknowns import readable


def tidy(text):
    return textwrap.dedent(text).removeprefix("\n")


def write_files(root, files):
    """None deletes a file."""
    for name, text in files.items():
        path = root / name
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else tidy(text).encode())
    return root


class Memory:
    def __init__(self, files, settings, catalog):
        self.files, self._settings, self._catalog = files, settings, catalog

    def text(self, path):
        return tidy(self.files[path])

    def members(self, path, pattern):
        return unpack(path, io.BytesIO(self.files[path]), re.compile(pattern, re.I), 10**8)

    def files_under(self, folder):
        return sorted(x for x in self.files if x.startswith(f"{folder}/"))

    def settings(self, path):
        return self._settings

    def columns(self, parts, namespace):
        return self._catalog.get(".".join(parts))

    def begin(self, path):
        return None


def find(files, *, catalog=None, environment=None, place=("repo",), **settings):
    """The `Findings` of these files, by path. `catalog` has the columns of known tables."""
    outside = Memory(files, Settings(**settings), catalog or {})
    return read_folder(Folder(Listing(place, sorted(files), environment or {}), outside))


def lineage_of(script, schemas=None):
    defaults = script.default_catalog, script.default_schema
    found = analyze(
        script.sql,
        dialect=script.dialect,
        default_catalog=defaults[0],
        default_schema=defaults[1],
        schemas=schemas,
        definitions=script.definitions,
    )
    return as_found(found, script, defaults)


def writes_of(findings, schemas=None):
    read = (lineage_of(script, schemas) for script in findings.scripts)
    return [write for x in read for statement in x.statements for write in statement.writes]


def edges(findings):
    """Like {"raw.a > dw.b"}."""
    found = writes_of(findings)
    return {readable(f"{source.name} > {x.target.name}") for x in found for source in x.inputs}


def flows(findings, schemas=None):
    """Like {"raw.a.x > dw.b.y IDENTITY"}. Row influences are left out."""
    return {
        readable(f"{x.source.name}.{x.source_column} > {w.target.name}.{x.target_column} {x.type}")
        for w in writes_of(findings, schemas)
        for x in w.flows
        if x.target_column
    }
