"""The reader of a folder's Tableau workbooks and data sources."""

import posixpath
from functools import partial

from catalog.facts import BadInputError
from catalog.readers.bi.model import DataSource, Tool
from catalog.readers.bi.scripts import add_datasets, distinct_names
from catalog.readers.repo.folder import Folder
from catalog.readers.tableau.fields import Fields
from catalog.readers.tableau.published import Files, is_proxy, stem
from catalog.readers.tableau.workbooks import Document
from catalog.readers.xml_documents import Element, read_xml
from catalog.text.encoding import decode_text


def read_tableau(folder: Folder) -> None:
    files: dict[str, tuple[Fields, DataSource] | None] = {}
    for path, name in _named(folder, ".tds").items():
        found = folder.attempt(path, partial(_read_data_source, folder, path, name))
        if found is None or not is_proxy(found[0].element):
            files[path] = found
    for path, name in _named(folder, ".twb").items():
        folder.attempt(path, partial(_read_workbook, folder, path, name, files))


def _named(folder: Folder, suffix: str) -> dict[str, str]:
    return distinct_names({x: stem(x) for x in folder.untaken([suffix, f"{suffix}x"])})


def _read_data_source(folder: Folder, path: str, name: str) -> tuple[Fields, DataSource]:
    found = _document(folder, path, name, "datasource", {}).as_data_source()
    add_datasets(folder, Tool.TABLEAU, [found[1]])
    folder.take(path, "Tableau data source")
    return found


def _read_workbook(folder: Folder, path: str, name: str, files: Files) -> None:
    datasets = _document(folder, path, name, "workbook", files).as_workbook()
    add_datasets(folder, Tool.TABLEAU, datasets)
    folder.take(path, "Tableau workbook")


def _current(name: str) -> str:
    """Some releases save a part twice, as `_.fcp.Feature.true...tag` and for older readers."""
    if not name.startswith("_.fcp."):
        return name
    return "" if ".false..." in name else name.rpartition("...")[2]


def _document(folder: Folder, path: str, name: str, tag: str, files: Files) -> Document:
    is_packaged = path.lower().endswith("x")
    root = _unpacked(folder, path) if is_packaged else read_xml(folder.text(path) or "", _current)
    if root.tag != tag:
        raise BadInputError(f"It is no Tableau file, as it starts with <{root.tag}>, not <{tag}>.")
    for parent in [x for x in root.iter() if any(not child.tag for child in x)]:
        parent[:] = [child for child in parent if child.tag]
    return Document(root, path, path if is_packaged else posixpath.dirname(path), name, files)


def _unpacked(folder: Folder, path: str) -> Element:
    suffix = path[-4:-1].lower()
    members = folder.members(path, rf"\.{suffix}$")
    if not members:
        raise BadInputError(f"It holds no .{suffix} file.")
    member = min(members, key=lambda x: (x.count("/"), x))
    try:
        root = read_xml(decode_text(members[member]).text, _current)
    except BadInputError as error:
        raise BadInputError(f"{member}: {error}") from None
    for element in (root, *root.all(".//*")):
        element.line = element.last_line = 1
    return root
