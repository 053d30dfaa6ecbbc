"""Finds the assets of a folder: in YAML files, and in zip files."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from catalog.facts import BadInputError
from catalog.readers.repo.documents import mapping, read_document
from catalog.readers.repo.folder import Folder
from catalog.readers.superset.assets import TITLE_KEYS, Asset, Kind
from catalog.text.encoding import decode_text

FILE, ARCHIVE = "Superset file", "Superset export"
METADATA = "metadata.yaml"
_FOLDERS = "|".join(f"{kind}s" for kind in Kind)
_MEMBERS = rf"(?:^|/)(?:(?:{_FOLDERS})/.+\.ya?ml|metadata\.yaml)$"
_LAYOUT = re.compile(
    r"(.*/)?(?:(?:databases|charts|dashboards)/|datasets/(?:[^/]+/)?)[^/]+", re.IGNORECASE
)
#: A file with none of these in its path is opened only by `import superset`.
_LIKELY = re.compile(rf"superset|preset|export|asset|{'|'.join(Kind)}", re.IGNORECASE)
#: Other tools' files have a `table_name` or a `database_name` too.
_SECOND_KEYS = {
    Kind.DASHBOARD: ("uuid",),
    Kind.CHART: ("uuid", "dataset_uuid"),
    Kind.DATASET: ("database_uuid",),
    Kind.DATABASE: ("sqlalchemy_uri",),
}


def _has_key(text: str, key: str) -> bool:
    return re.search(rf"""^(?:{key}|[{{ \t]*["']{key}["']) *:""", text, re.MULTILINE) is not None


def _kind_of(text: str) -> Kind | None:
    titled = (kind for kind, key in TITLE_KEYS.items() if key in text and _has_key(text, key))
    return next(
        (kind for kind in titled if any(_has_key(text, x) for x in _SECOND_KEYS[kind])), None
    )


def _root(path: str) -> str | None:
    """The folder of its export, with a slash at its end, if it lies where an asset would."""
    found = _LAYOUT.fullmatch(path)
    return (found[1] or "") if found else None


def _exported(metadata: str) -> str | None:
    """When the export was made. None if this is no export's metadata."""
    kinds = "assets|Dashboard|Slice|SqlaTable|Database|SavedQuery"
    if not re.search(rf"""^type: *["']?(?:{kinds})\b""", metadata, re.MULTILINE):
        return None
    found = re.search(r"""^timestamp: *["']?(\d[\d:.T -]+)""", metadata, re.MULTILINE)
    return found[1].strip().replace(" ", "T") if found else ""


def _asset(file: str, path: str, text: str, exported: str | None) -> Asset:
    subject = "It" if file == path else path
    try:
        body = mapping(read_document(text, path))
    except BadInputError as error:
        # With a line, the summary would quote the file, which may hold a password.
        line = getattr(error, "line", None)
        if file == path and "sqlalchemy_uri" not in text:
            raise
        raise BadInputError(
            f"{subject} is not valid YAML{f' at line {line}' * bool(line)}."
        ) from None
    titled = (kind for kind, key in TITLE_KEYS.items() if key in body)
    kind = next((x for x in titled if not body.keys().isdisjoint(_SECOND_KEYS[x])), None)
    if kind is None:
        raise BadInputError(f"{subject} is in a Superset export, but lacks a name or a UUID.")
    root = _root(path) or ""
    export = root if file == path else f"{file}/{root}"
    return Asset(kind, file, path, body, export, exported or "", text if file == path else "")


def _text(folder: Folder, path: str) -> str:
    with suppress(BadInputError):
        return folder.text(path) or ""
    return ""


def _read_file(folder: Folder, path: str, exported: str | None) -> Asset:
    return _asset(path, path, folder.text(path) or "", exported)


def _read_member(file: str, path: str, content: bytes, exported: str | None) -> Asset:
    return _asset(file, path, decode_text(content, None)[0].replace("\r\n", "\n"), exported)


def _is_likely(folder: Folder, path: str) -> bool:
    return bool(folder.only_tool or _LIKELY.search(posixpath.join(*folder.place, path)))


def _loose(folder: Folder) -> Iterator[Asset]:
    exports: dict[str | None, str | None] = {None: None}
    for path in (x for x in folder.untaken((".yaml", ".yml")) if _is_likely(folder, x)):
        if (root := _root(path)) not in exports:
            exports[root] = _exported(_text(folder, f"{root}{METADATA}"))
            if exports[root] is not None:
                folder.take(f"{root}{METADATA}", FILE)
        # A damaged file of an export is a failure, and not something that has gone.
        if exports[root] is not None or _kind_of(_text(folder, path)):
            folder.take(path, FILE)
            if asset := folder.attempt(path, partial(_read_file, folder, path, exports[root])):
                yield asset


def _members(folder: Folder, file: str) -> dict[str, bytes]:
    try:
        return folder.members(file, _MEMBERS)
    except BadInputError:
        if folder.only_tool or _LIKELY.search(file):
            raise
        folder.skip(file, "zip file", "It cannot be opened, to see if it is a Superset export.")
        return {}


def _zipped(folder: Folder, file: str) -> Iterator[Asset]:
    members = folder.attempt(file, partial(_members, folder, file)) or {}
    # Only ASCII is looked for, which most encodings share.
    glimpses = {path: x.decode("latin-1").removeprefix("ï»¿") for path, x in members.items()}
    for path, content in sorted(members.items()):
        root = _root(path)
        exported = None if root is None else _exported(glimpses.get(root + METADATA, ""))
        if exported is None and not _kind_of(glimpses[path]):
            continue
        folder.take(file, ARCHIVE)
        earlier = folder.findings.failed.get(file)
        if asset := folder.attempt(file, partial(_read_member, file, path, content, exported)):
            yield asset
        elif earlier and earlier != folder.findings.failed[file]:
            folder.findings.gaps.append((file, earlier))


def assets_in(folder: Folder) -> list[Asset]:
    zipped = (x for file in folder.untaken((".zip",)) for x in _zipped(folder, file))
    return [*_loose(folder), *zipped]
