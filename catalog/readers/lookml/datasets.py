"""Makes the datasets of a folder's LookML projects."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from catalog.facts import BadInputError, Gap
from catalog.readers.bi.connections import configured, connection_to
from catalog.readers.bi.model import Dashboard, DataSource, Tool
from catalog.readers.bi.scripts import add_datasets
from catalog.readers.lookml.blocks import Block
from catalog.readers.lookml.dashboard_files import Written, dashboards_in
from catalog.readers.lookml.dashboards import Resolved, dashboard_of, titles
from catalog.readers.lookml.explores import explore_source
from catalog.readers.lookml.models import Model, View
from catalog.readers.lookml.naming import DERIVED_TABLES, Names, Thing
from catalog.readers.lookml.projects import MODEL, Project, find_projects
from catalog.readers.lookml.views import derived_source, view_source
from catalog.readers.repo.dialects import dialect_shown
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import BiConnection
from catalog.readers.sql import dialect_name


def _sql_in(files: list[Block]) -> Iterator[str]:
    for file in files:
        found = (
            f"FROM {x.text}" if key == "sql_table_name" else x.text
            for key, x in file.walk()
            if key.startswith("sql")
        )
        yield re.sub(r"\$\{[\w.]+\}", "x", "\n".join(found))


def _connections(
    folder: Folder, project: Project, groups: list[tuple[str, str, list[Block]]]
) -> dict[str, BiConnection]:
    """By name. LookML does not say what is behind a name, so the dialect is detected."""
    found = {}
    for name in dict.fromkeys(x for _, x, _ in groups):
        own = [(path, files) for path, x, files in groups if x == name]
        found[name], path = connection_to(None, name=name), own[0][0]
        if given := configured(found[name], folder.settings(path)).dialect:
            found[name] = replace(found[name], dialect=dialect_name(given))
            continue
        files = list(dict.fromkeys(y for _, x in own for y in x))
        if hint := dialect_shown(_sql_in(files), [name, project.name, *folder.place[-1:]]):
            found[name] = replace(found[name], dialect=hint.dialect)
        said = f"{hint.dialect}, {hint.reason}" if hint else "generic SQL. --dialect sets one"
        folder.findings.choices.append(
            (path, f"The connection {found[name].name} is read as {said}.")
        )
    return found


def _groups(project: Project) -> list[tuple[str, str, list[Block]]]:
    """Each model's path, connection and files. Then the same for the files of no model."""
    groups = []
    for path in (x for x in project.files if x.lower().endswith(MODEL)):
        files = project.with_includes([path])
        stated = (x.text("connection") for x in reversed(files) if x.text("connection"))
        groups.append((path, next(stated, project.name), files))
    names = {x for _, x, _ in groups}
    connection = min(names) if len(names) == 1 else project.name
    reached = {y.file for _, _, x in groups for y in x}
    batches: list[tuple[list[str], set[tuple[str, str]]]] = []
    for path in (x for x in project.files if x not in reached):
        blocks = project.files[path].blocks("view", "explore")
        keys = {(x.kind, x.name) for x in blocks if not x.name.startswith("+")}
        # Files that define one name twice are read apart.
        batch = next((x for x in batches if not x[1] & keys), None)
        if blocks and batch:
            batch[0].append(path)
            batch[1].update(keys)
        elif blocks:
            batches.append(([path], keys))
    return groups + [(x[0], connection, project.with_includes(x)) for x, _ in batches]


def _words(folder: Folder, project: Project) -> set[str]:
    """Each word of its files, and each `alias.field`."""
    found = set[str]()
    for path in project.files:
        with suppress(BadInputError):
            text = folder.text(path) or ""
            found.update(re.findall(r"\w+", text), re.findall(r"\b\w+\.\w+", text))
    return found


def _dashboards(folder: Folder, path: str) -> list[Written]:
    found = dashboards_in(folder.text(path) or "", path)
    folder.take(path, "LookML dashboard")
    return found


def _resolved(
    folder: Folder, project: Project, words: set[str], written: list[Written]
) -> Resolved:
    groups = _groups(project)
    connections = _connections(folder, project, groups)
    models = []
    for path, connection, files in groups:
        name = posixpath.basename(path)[: -len(MODEL)] if path.lower().endswith(MODEL) else ""
        models.append(Model(name, project, files, connections[connection], words))
    return Resolved(project, models, Names(project.name, models), written)


def _source(sort: str, thing: Thing, names: Names, words: set[str]) -> DataSource:
    if not isinstance(thing, View):
        return explore_source(thing, names, words)
    return derived_source(thing, names) if sort == DERIVED_TABLES else view_source(thing, names)


def _add(folder: Folder, path: str, make: Callable[[], DataSource | Dashboard]) -> None:
    if path not in folder.findings.failed:
        folder.attempt(path, lambda: add_datasets(folder, Tool.LOOKER, [make()]))


def add_projects(folder: Folder, paths: list[str], dashboards: list[str]) -> None:
    every, words = list[Resolved](), dict[Project, set[str]]()
    for project in find_projects(folder, paths, dashboards):
        own = (x for x in dashboards if x in project.files)
        written = [y for x in own for y in folder.attempt(x, partial(_dashboards, folder, x)) or ()]
        words[project], first = _words(folder, project), next(iter(project.files))
        found = folder.attempt(first, partial(_resolved, folder, project, words[project], written))
        if found:
            every.append(found)
        else:
            gap = Gap("limit", f"The project {project.name} could not be put together.")
            folder.findings.failed |= dict.fromkeys(project.files, gap)
    for each in every:
        for one, title in titles(each.dashboards):
            _add(folder, one.file, partial(dashboard_of, one, title, each, every))
    for each in every:
        # The list grows by the derived tables that its views read.
        for sort, thing in each.names.wanted:
            make = partial(_source, sort, thing, each.names, words[each.project])
            _add(folder, thing.block.file, make)
