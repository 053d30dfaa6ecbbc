"""A folder's LookML files: which project each is in, what it includes, and its constants."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from catalog.readers.bi.scripts import distinct_names
from catalog.readers.lookml.blocks import Block, Text
from catalog.readers.lookml.syntax import parse
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.paths import folders_above
from catalog.readers.templates.values import as_text, without_secrets
from catalog.readers.unknowns import unknown

MANIFEST, MODEL = "manifest.lkml", ".model.lkml"
MAX_CONSTANT_DEPTH, MAX_CONSTANT_LENGTH = 8, 1_000_000
_CONSTANT = re.compile(r"@\{\s*(\w+)\s*\}")
#: What a published block has in place of a name, such as `GCP Project ID` or `<dataset>`.
_PLACEHOLDER = re.compile(r"[\w-]+(?: +[\w-]+)+|<.*>|(?:your|insert|enter)[-_].*", re.IGNORECASE)
_OUTLINE = re.compile(
    r'^[ \t]*(?:(include|connection|project_name):\s*"([^"\n]*)"|(view|explore):\s*(\+?\w+)\s*\{)',
    re.MULTILINE,
)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def outline(text: str, path: str) -> Block:
    """Of a file that cannot be read: enough to tell what else it bears on."""
    file = Block("file", "", path, 1)
    stem = posixpath.basename(path).partition(".")[0]
    for key, value, kind, name in _OUTLINE.findall(text or f"view: {stem} {{"):
        unread = Block(kind, name, path, 1, {"unread": [Text(path, path, 1)]})
        file.items.setdefault(key or kind, []).append(Text(value, path, 1) if key else unread)
    return file


@cache
def _glob(pattern: str) -> re.Pattern[str]:
    pieces = re.split(r"(\*\*/|\*\*|\*)", re.sub(r"\*{3,}", "**", pattern))
    body = "".join(_WILDCARDS.get(x) or re.escape(x) for x in pieces)
    return re.compile(rf"{body}(?:\.lkml|\.lookml)?", re.IGNORECASE)


@dataclass(eq=False)
class Project:
    name: str
    root: str
    #: Dashboards' files are among them, as empty blocks.
    files: dict[str, Block]
    variables: Mapping[str, str]
    #: All of the folder's projects, by name.
    others: Mapping[str, "Project"]
    _documents: dict[str, Block] = field(default_factory=dict)
    _matches: dict[str, list[tuple["Project", str]]] = field(default_factory=dict)

    @property
    def manifest(self) -> Block:
        path = posixpath.join(self.root, MANIFEST)
        return self.files.get(path) or Block("file", "", path, 1)

    @cached_property
    def definitions(self) -> dict[tuple[str, str], Block]:
        """The first view or explore of each name, by its kind and name."""
        found = (
            y for x in reversed(self.files) for y in self.document(x).blocks("view", "explore")
        )
        return {(x.kind, x.name): x for x in found if not x.name.startswith("+")}

    def document(self, path: str, owner: "Project | None" = None) -> Block:
        """With its constants filled in. `owner` is the project that it is imported from."""
        if path not in self._documents:
            owner = owner or self
            blocks = owner.manifest.blocks("constant")
            for each in self.manifest.blocks("local_dependency", "remote_dependency"):
                if owner is not self and (each.text("project") or each.name) == owner.name:
                    blocks += each.blocks("override_constant")
            values = without_secrets({x.name: x.text("value") for x in blocks})
            edit = partial(_with_constants, values=values, given=self.variables)
            self._documents[path] = owner.files[path].edited(edit)
        return self._documents[path]

    def with_includes(self, paths: list[str]) -> list[Block]:
        """Each file once, after those that it includes, as refinements apply in that order."""
        found: list[Block] = []
        seen = set[str]()

        def visit(owner: Project, path: str) -> None:
            seen.add(path)
            document = self.document(path, owner)
            for include in document.texts("include"):
                for project, each in owner.matches(include, path):
                    if each not in seen:
                        visit(project, each)
            found.append(document)

        for path in paths:
            if path not in seen:
                visit(self, path)
        return found

    def matches(self, include: str, path: str) -> list[tuple["Project", str]]:
        include = include.strip()
        if include.startswith("//"):
            name, _, rest = include[2:].partition("/")
            other = self.others.get(name)
            return other.matches(f"/{rest.lstrip('/')}", path) if other else []
        start = self.root if include.startswith("/") else posixpath.dirname(path)
        pattern = posixpath.normpath(posixpath.join(start, include.lstrip("/")))
        if pattern not in self._matches:
            self._matches[pattern] = [(self, x) for x in self.files if _glob(pattern).fullmatch(x)]
        return self._matches[pattern]


def _with_constants(text: str, values: Mapping[str, str], given: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        name, start, end = found[1], *found.span()
        if name in given:
            return given[name]
        own = values.get(name)
        before, after = found.string[start - 1 : start], found.string[end : end + 1]
        is_whole_part = after == "." and not (before.isalnum() or before in {"_", "-", "}"})
        if own is None or (is_whole_part and not own.strip()):
            return unknown(name)
        if "." in (before, after) and _PLACEHOLDER.fullmatch(own) and before != '"':
            return unknown(name)
        return own

    for _ in range(MAX_CONSTANT_DEPTH):
        if "@{" not in text:
            return text
        if len(text) > MAX_CONSTANT_LENGTH:
            break
        text = _CONSTANT.sub(value, text)
    return _CONSTANT.sub(lambda found: unknown(found[1]), text)


def _read(folder: Folder, path: str) -> Block:
    text = ""

    def read() -> Block:
        nonlocal text
        text = folder.text(path) or ""
        found = parse(text, path)
        folder.take(path, "LookML file")
        return found

    return folder.attempt(path, read) or outline(text, path)


def _roots(files: Mapping[str, Block]) -> Iterator[str]:
    """Where a manifest is. With none, the nearest folder from which a model's includes work."""
    stated = {posixpath.dirname(x) for x in files if posixpath.basename(x) == MANIFEST}
    yield from stated
    for path in (x for x in files if x.lower().endswith(MODEL)):
        above = list(folders_above(path))
        if stated.intersection(above):
            continue
        includes = [x for x in files[path].texts("include") if not x.startswith("//")]
        start = max((x.count("../") for x in includes), default=0)
        start = max(start, posixpath.basename(above[0]).lower() in {"model", "models"})
        above = above[min(start, len(above) - 1) :]
        rooted = [x[1:] for x in includes if x.startswith("/")]
        fitting = (
            root
            for root in above
            if any(any(map(_glob(posixpath.join(root, x)).fullmatch, files)) for x in rooted)
        )
        yield next(fitting, above[0])


def find_projects(folder: Folder, paths: list[str], dashboards: list[str]) -> list[Project]:
    files = {x: _read(folder, x) for x in paths} | {x: Block("file", "", x, 1) for x in dashboards}
    roots = set(_roots(files))
    stated = {x for x in roots if posixpath.join(x, MANIFEST) in files}
    grouped: dict[str, dict[str, Block]] = {}
    for path in sorted(files):
        above = [x for x in folders_above(path) if x in roots]
        root = next((x for x in above if x in stated), above[0] if above else "")
        grouped.setdefault(root, {})[path] = files[path]
    wanted = {}
    for root, own in grouped.items():
        manifest = posixpath.join(root, MANIFEST)
        name = own[manifest].text("project_name") if manifest in own else ""
        wanted[manifest] = name or posixpath.basename(root) or "".join(folder.place[-1:])
    projects: dict[str, Project] = {}
    for manifest, name in distinct_names(wanted).items():
        root = posixpath.dirname(manifest)
        variables = as_text(without_secrets(folder.settings(manifest).variables))
        projects[name] = Project(name, root, grouped[root], variables, projects)
    return list(projects.values())
