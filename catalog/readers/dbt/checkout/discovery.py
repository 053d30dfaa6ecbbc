"""Finds a package's nodes in its files, and gives each its entry in YAML."""

import hashlib
import posixpath
import re
from collections.abc import Iterator

from catalog.facts import BadInputError, Gap
from catalog.readers.dbt.checkout.documents import Entry, entries, load, text_of
from catalog.readers.dbt.checkout.macros import Macro, macros_in
from catalog.readers.dbt.checkout.nodes import Node
from catalog.readers.dbt.checkout.packages import PATHS, Package
from catalog.readers.repo.documents import listed, mapping
from catalog.readers.repo.folder import Folder
from catalog.readers.tables import csv_rows

COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
SECTIONS = ("groups",)


def _blocks(word: str, text: str) -> Iterator[tuple[str, str, int]]:
    """The name, the content and the content's line of each `{% word name %}`."""
    bare = COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    pattern = rf"\{{%-?\s*{word}\s+([\w-]+)\s*-?%\}}(.*?)\{{%-?\s*end{word}\s*-?%\}}"
    for found in re.finditer(pattern, bare, re.DOTALL):
        yield found[1], found[2], bare.count("\n", 0, found.start(2)) + 1


def checksums(text: str) -> list[str]:
    """What dbt gives this file: as saved on Unix, as saved on Windows, and since dbt 1.12."""
    forms = (text.strip(), text.strip().replace("\n", "\r\n"), " ".join(text.split()))
    return [hashlib.sha256(x.encode(errors="replace")).hexdigest() for x in forms]


class Contents:
    """All that one package's files declare."""

    def __init__(self, folder: Folder, package: Package) -> None:
        self._folder, self._package = folder, package
        self.nodes: list[Node] = []
        #: Its semantic models and metrics, but for those in the entry of a model.
        self.semantics: list[Node] = []
        self.macros: dict[str, Macro] = {}
        self.docs: dict[str, str] = {}
        #: Entries of YAML that make no dataset, by section.
        self.others: dict[str, list[Entry]] = {section: [] for section in SECTIONS}
        self.is_partial = False
        for path, _ in package.files_of("macro", ".sql"):
            found = macros_in(package.name, self._text(path, "dbt macro file"))
            self.macros |= {macro.name: macro for macro in found}
        self._read_files()
        for path in dict.fromkeys(x for kind in PATHS for x, _ in package.files_of(kind, ".md")):
            blocks = _blocks("docs", self._text(path, None))
            self.docs |= {name: re.sub(r"\{%.*?raw.*?%\}", "", x).strip() for name, x, _ in blocks}
        self._by_name = {(node.kind, node.name): node for node in self.nodes}
        documents = (x for kind in PATHS for x in package.files_of(kind, ".yml", ".yaml"))
        for path, folders in dict(documents).items():
            self._read_yaml(path, folders)

    def _text(self, path: str, kind: str | None) -> str:
        # Not an `attempt`: a model that is too slow to render must still show its refs.
        try:
            text = self._folder.text(path)
        except BadInputError as error:
            self._folder.take(path)
            self._folder.findings.failed[path], text = Gap("unreadable", str(error)), None
        if text is not None and kind:
            self._folder.take(path, kind)
        return text or ""

    def _add(self, kind: str, name: str, path: str, folders: list[str], text: str = "") -> Node:
        node = Node(kind, self._package, name, path, [self._package.name, *folders, name], text)
        self.nodes.append(node)
        return node

    def _read_files(self) -> None:
        for kind, suffixes in (("model", (".sql", ".py")), ("seed", (".csv",))):
            for path, folders in self._package.files_of(kind, *suffixes):
                text = self._text(path, f"dbt {kind}")
                name = posixpath.splitext(posixpath.basename(path))[0]
                # Of a seed, only the header is needed.
                kept = text.lstrip("\n").partition("\n")[0] if kind == "seed" else text
                self._add(kind, name, path, folders, kept).checksums = checksums(text)
        for path, folders in self._package.files_of("snapshot", ".sql"):
            text = self._text(path, "dbt snapshot")
            stem = posixpath.splitext(posixpath.basename(path))[0]
            self.is_partial |= path in self._folder.findings.failed
            for name, body, line in _blocks("snapshot", text):
                node = self._add("snapshot", name, path, [*folders, stem], "\n" * (line - 1) + body)
                node.checksums = checksums(text)

    def _read_yaml(self, path: str, folders: list[str]) -> None:
        document = load(self._folder, path)
        if document is None:
            self.is_partial = True
            return
        self._folder.take(path, "dbt YAML file")

        def named(section: str) -> list[Entry]:
            return [x for x in entries(document.get(section)) if text_of(x.get("name"))]

        for section in SECTIONS:
            self.others[section] += named(section)
        for kind in ("semantic_model", "metric"):
            for found in named(f"{kind}s"):
                fqn = [self._package.name, *folders, str(found["name"])]
                self.semantics.append(
                    Node(kind, self._package, fqn[-1], path, fqn, properties=found)
                )
        for found in named("exposures"):
            self._add("exposure", str(found["name"]), path, folders).properties = found
        for source in named("sources"):
            for table in (x for x in entries(source.get("tables")) if "name" in x):
                node = self._add(
                    "source", str(table["name"]), path, [*folders, str(source["name"])]
                )
                node.properties = _table_of(source, table)
        for kind in ("model", "seed", "snapshot"):
            for found in named(f"{kind}s"):
                self._describe(kind, found, path, folders)

    def _describe(self, kind: str, found: Entry, path: str, folders: list[str]) -> None:
        name = str(found["name"])
        if kind == "snapshot" and "relation" in found:
            lines = self._text(path, None).split("\n")
            entry_line = re.compile(rf"name:\s*['\"]?{re.escape(name)}\b")
            line = next((i for i, x in enumerate(lines) if entry_line.search(x)), 0)
            text = "\n" * line + f"select * from {{{{ {found['relation']} }}}}"
            self._add(kind, name, path, folders, text).properties = found
        elif versions := [x for x in entries(found.get("versions")) if "v" in x]:
            self._describe_versions(name, found, versions)
        elif node := self._by_name.get((kind, name)):
            node.properties, node.described_in = found, path

    def _describe_versions(self, name: str, found: Entry, versions: list[Entry]) -> None:
        numbers = [str(x["v"]) for x in versions]
        highest = max(numbers, key=lambda number: (len(number.partition(".")[0]), number))
        latest = str(found.get("latest_version", highest))
        for number, version in zip(numbers, versions, strict=True):
            files = [version.get("defined_in") or f"{name}_v{number}", name]
            nodes = (self._by_name.get(("model", str(x))) for x in files[: 1 + (number == latest)])
            if node := next(filter(None, nodes), None):
                node.name, node.version, node.is_latest = name, number, number == latest
                node.fqn[-1:] = [name, f"v{number}"]
                node.properties = found | version
                node.properties["config"] = mapping(found.get("config")) | mapping(
                    version.get("config")
                )
                node.properties["columns"] = _version_columns(found, version)


def _version_columns(model: Entry, version: Entry) -> list[Entry]:
    own = entries(version.get("columns"))
    rule = next((x for x in own if "include" in x), {"include": "all"})
    included, excluded = listed(rule["include"]), listed(rule.get("exclude"))
    shared = [
        x
        for x in entries(model.get("columns"))
        if x.get("name") not in excluded
        and (included in (["all"], ["*"]) or x.get("name") in included)
    ]
    return [*shared, *own]


def _table_of(source: Entry, table: Entry) -> Entry:
    """A source's table, with what it inherits."""
    inherited = {
        key: mapping(source.get(key)) | mapping(table.get(key))
        for key in ("config", "meta", "quoting")
    }
    return {
        **table,
        **inherited,
        "tags": [*listed(source.get("tags")), *listed(table.get("tags"))],
        "database": source.get("database", source.get("project", source.get("catalog"))),
        "schema": source.get("schema", source.get("dataset")),
        "overrides": source.get("overrides"),
    }


def seed_columns(node: Node) -> list[str]:
    delimiter = str(node.config.get("delimiter") or ",")[0]
    header = next(csv_rows([node.text], delimiter), None)
    return [name for name in header.cells if name] if header else []
