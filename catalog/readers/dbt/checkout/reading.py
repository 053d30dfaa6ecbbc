"""The reader of a folder's dbt projects."""

import posixpath
from collections import Counter
from functools import partial

import msgspec

from catalog.readers.dbt.checkout.artifacts import artifacts_of
from catalog.readers.dbt.checkout.compiling import Compiler
from catalog.readers.dbt.checkout.context import Context
from catalog.readers.dbt.checkout.discovery import Contents
from catalog.readers.dbt.checkout.graph import Graph
from catalog.readers.dbt.checkout.manifest import manifest_of
from catalog.readers.dbt.checkout.packages import (
    INSTALL_FOLDERS,
    PATHS,
    Installation,
    Package,
    installations,
    is_inside,
    joined,
    looks_like_a_model,
    project_files,
)
from catalog.readers.dbt.checkout.parsing import Parser
from catalog.readers.dbt.checkout.semantics import Semantics
from catalog.readers.dbt.checkout.target import choose_target
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import DbtProject
from catalog.text.plurals import counted

#: The files that build nothing, by their kind in dbt_project.yml.
UNBUILT = {"test": "dbt test", "analysis": "dbt analysis file", "function": "dbt function"}
NO_PROJECT_FILE = (
    "It holds dbt models, but no dbt_project.yml. For their names, macros and variables, import "
    "the project's folder."
)
CODE = (".sql", ".py")


def read_dbt_projects(folder: Folder) -> None:
    found = installations(folder)
    # Before any file is taken, as the SQL may be what shows the adapter.
    targets = [choose_target(folder, x.root) for x in found]
    graphs: dict[str, Graph] = {}
    names, parsed = Counter(x.root.name for x in found), []
    for installation, target in zip(found, targets, strict=True):
        root = installation.root
        contents = {name: Contents(folder, x) for name, x in installation.packages.items()}
        graph = Graph(installation, target, contents, graphs)
        graphs.setdefault(root.name, graph)
        context = Context(folder, graph)
        parser = Parser(folder, context)
        parser.parse()
        parsed.append((context, parser))
    # A model may read one of another project, so all are parsed first.
    for context, parser in parsed:
        Compiler(folder, context, parser).compile()
        root = context.graph.root
        name = root.name if names[root.name] == 1 else f"{root.name}-{root.folder}"
        semantics = Semantics(context.graph, parser.settle)
        _add_project(folder, context, name.replace("/", "-"), semantics)
    for installation in found:
        _take_the_rest(folder, installation)
    _skip_unreadable_projects(folder)


def _add_project(folder: Folder, context: Context, name: str, semantics: Semantics) -> None:
    graph, findings = context.graph, folder.findings
    root, manifest = graph.root, manifest_of(graph, name, semantics)
    request: dict[str, object] = {"manifest": manifest, "namespace": graph.target.namespace}
    choices, files = _choices(graph), {x.key: x.path for x in (*graph.nodes, *semantics.nodes)}
    paths = set(files.values())
    read = partial(artifacts_of, folder, graph, manifest)
    if built := folder.between_files(read):
        is_overruled = context.variables.is_given_read and "variables are given"
        if fault := built.fault or is_overruled:
            choices.append(f"{built.path} is not used, as {fault}.")
        else:
            choices = [f"{built.path} was compiled from these files, so it is used."]
            # Its lines are those of the compiled SQL.
            files = {}
            request |= {"manifest": built.manifest, "catalog": built.catalog}
            if not built.is_of_target:
                request["namespace"] = folder.settings(root.file).namespace
    place = root.file if folder.has(root.file) else "."
    if place != root.file:
        choices.insert(0, NO_PROJECT_FILE)
    findings.choices += ((place, choice) for choice in choices)
    tables = {str(x.relation.identifier).lower() for x in graph.nodes if x.relation}
    findings.dbt_projects.append(
        DbtProject(root.folder, msgspec.json.encode(request), name, files, frozenset(tables))
    )
    for node in graph.disabled:
        if node.kind not in ("source", "exposure") and node.path not in paths:
            folder.skip(node.path, f"dbt {node.kind}", "It is disabled.")


def _choices(graph: Graph) -> list[str]:
    installation = graph.installation
    choices = [graph.target.choice]
    for library in installation.libraries:
        choices.append(f"It installs the package {library.name}, which is read with its settings.")
    if graph.switched_on:
        count = counted(len(graph.switched_on), "optional node")
        choices.append(f"A package's users set its variables, so this includes {count}.")
    if installation.missing:
        choices.append(f"Not installed: {', '.join(installation.missing)}. Run `dbt deps`.")
    return choices


def _take_the_rest(folder: Folder, installation: Installation) -> None:
    """What a project holds besides its nodes is no plain SQL or Python."""
    root = installation.root
    for package in installation.packages.values():
        if folder.has(package.file):
            folder.take(package.file, "dbt project file")
        for kind, label in UNBUILT.items():
            for path, _ in package.files_of(kind, *CODE[: 1 + (kind == "function")]):
                folder.skip(path, label, "dbt builds no table from it.")
    generated = [root.place("target-path", "target"), root.place("log-path", "logs")]
    generated += [root.place("packages-install-path", "dbt_packages")]
    generated += (joined(root.folder, name) for name in INSTALL_FOLDERS)
    for path in folder.untaken([""]):
        if any(is_inside(path, place) for place in generated if place != root.folder):
            if path.endswith(CODE):
                folder.skip(path, "dbt file", "dbt has generated or fetched it.")
            folder.take(path)
        elif (
            is_inside(path, root.folder)
            and path.endswith(".sql")
            and looks_like_a_model(folder, path)
        ):
            folder.skip(path, "dbt model", "It is outside its project's model-paths.")


def _skip_unreadable_projects(folder: Folder) -> None:
    """Read as plain SQL, their models would give tables that do not exist."""
    for file in project_files(folder):
        if file in folder.findings.failed:
            home = posixpath.dirname(file) or "."
            package = Package(home, "", {}, folder.untaken(CODE), [])
            for path, _ in (x for kind in PATHS for x in package.files_of(kind, *CODE)):
                folder.skip(path, "dbt file", "Its dbt_project.yml cannot be read.")
