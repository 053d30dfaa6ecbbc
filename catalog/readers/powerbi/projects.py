"""The folders of a Power BI project: a semantic model's, and a report's."""

import posixpath
import re
from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

from catalog.facts import BadInputError, Gap
from catalog.readers.powerbi.definitions import model_of, read_bim, text
from catalog.readers.powerbi.m.connectors import GUID
from catalog.readers.powerbi.model import Model
from catalog.readers.powerbi.packages import model_named_in
from catalog.readers.powerbi.reports.layout import PARTS, Report, newer_report, older_report
from catalog.readers.powerbi.tmdl import read_tmdl
from catalog.readers.repo.documents import mapping, read_document
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.paths import folders_above

MODEL_FILE, REPORT_FILE = "Power BI model file", "Power BI report file"
SUFFIX = re.compile(r"\.(?:SemanticModel|Dataset|Report)$", re.IGNORECASE)
#: Translations and perspectives move no data, and a script is not part of the model.
NO_LINEAGE = re.compile(r"(?:^|/)(?:cultures|perspectives|TMDLScripts)/[^/]*$", re.IGNORECASE)


class Link(NamedTuple):
    """A report's model: its folder or else its name."""

    folder: str | None = None
    name: str = ""


def _json(folder: Folder, path: str) -> dict[str, Any] | None:
    """None if it cannot be read."""
    if not folder.has(path):
        return {}
    return folder.attempt(path, lambda: mapping(read_document(folder.text(path) or "", ".json")))


def plain_name(folder: Folder, root: str) -> str:
    return SUFFIX.sub("", posixpath.basename(root) or folder.place[-1])


def item_name(folder: Folder, root: str) -> str:
    platform = _json(folder, posixpath.join(root, ".platform")) or {}
    return text(mapping(platform.get("metadata")).get("displayName")) or plain_name(folder, root)


def tmdl_folders(folder: Folder) -> dict[str, list[str]]:
    """The files of each model, by its folder."""
    files = folder.untaken([".tmdl"])
    tops = {posixpath.dirname(x) for x in files if x.lower().rpartition("/")[2] == "model.tmdl"}
    found = defaultdict(list)
    for path in files:
        if NO_LINEAGE.search(path):
            folder.take(path)
            continue
        own = re.sub(r"(?:^|/)(?:tables|roles)$", "", posixpath.dirname(path), flags=re.IGNORECASE)
        top = next((x for x in folders_above(path) if x in tops), own)
        found[re.sub(r"(?:^|/)definition$", "", top, flags=re.IGNORECASE)].append(path)
    return found


def tmdl_model(folder: Folder, root: str, files: list[str]) -> Model:
    def read(path: str) -> dict[str, Any]:
        found = read_tmdl(folder.text(path) or "", path)
        if "/tables/" in f"/{path.lower()}" and not found.get("tables"):
            raise BadInputError("It is among the model's tables, but defines no table.")
        folder.take(path, MODEL_FILE)
        return found

    parts = {x: folder.attempt(x, partial(read, x)) for x in files}
    model = model_of(item_name(folder, root), files[0], filter(None, parts.values()))
    # What cites a table that is missing gets a gap of its own.
    failed = (x for x, part in parts.items() if part is None and "/tables/" not in f"/{x.lower()}")
    model.gaps = tuple(Gap("missing_file", f"{x} of the model cannot be read.") for x in failed)
    return model


def bim_model(folder: Folder, path: str) -> Model:
    database = read_bim(folder.text(path) or "", has_lines=True)
    root, file = posixpath.split(path)
    name = text(database.get("name"))
    if file.lower() != "model.bim":
        name = posixpath.splitext(file)[0]
    elif SUFFIX.search(root) or name in ("", "SemanticModel") or GUID.fullmatch(name):
        name = item_name(folder, root)
    model = model_of(name, path, [database["model"]])
    folder.take(path, MODEL_FILE)
    return model


def link_of(folder: Folder, path: str) -> Link | None:
    """From `definition.pbir`. None if that cannot be read."""
    if (definition := _json(folder, path)) is None:
        return None
    folder.take(path, REPORT_FILE)
    given = mapping(definition.get("datasetReference"))
    if relative := text(mapping(given.get("byPath")).get("path")).replace("\\", "/"):
        root = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        return Link(root, SUFFIX.sub("", posixpath.basename(root)))
    remote = mapping(given.get("byConnection"))
    name = model_named_in(text(remote.get("connectionString")))
    return Link(name=name or text(remote.get("pbiModelDatabaseName")))


def report_in(folder: Folder, root: str) -> Report | None:
    start = f"{root}/" if root else ""
    below = {x[len(start) :]: x for x in folder.files if x.startswith(start)}
    files = {name: x for name, x in below.items() if re.fullmatch(PARTS, name, re.IGNORECASE)}
    if files:
        parts = {name: _json(folder, path) for name, path in files.items()}
        for name in (name for name, part in parts.items() if part is not None):
            folder.take(files[name], REPORT_FILE)
        return newer_report(parts, files)
    path = next((x for name, x in below.items() if name.lower() == "report.json"), "")
    if not path:
        return None
    found = folder.attempt(path, lambda: older_report(folder.text(path) or "", path))
    if found:
        folder.take(path, REPORT_FILE)
    return found
