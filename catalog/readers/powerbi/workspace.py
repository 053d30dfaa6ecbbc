"""All the models and reports of a folder, and which report is on which model."""

import posixpath
from collections import defaultdict
from functools import partial

from catalog.facts import Gap
from catalog.readers.bi.model import Tool
from catalog.readers.bi.scripts import add_datasets, distinct_names
from catalog.readers.powerbi import projects
from catalog.readers.powerbi.model import Model, ModelTable
from catalog.readers.powerbi.packages import read_package
from catalog.readers.powerbi.partitions import queries_of
from catalog.readers.powerbi.projects import Link
from catalog.readers.powerbi.reports.layout import Report
from catalog.readers.powerbi.reports.pages import dashboards_of
from catalog.readers.powerbi.tables import data_source_of
from catalog.readers.repo.folder import Folder


class Workspace:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        #: By its folder in a project, and otherwise by its file.
        self._models: dict[str, Model] = {}
        #: By its folder or file: its name, itself, its model, and the file that names that.
        self._reports: dict[str, tuple[str, Report, Link, str]] = {}

    def read(self) -> None:
        self._find_projects()
        for path in self._folder.untaken([".pbit", ".pbix"]):
            self._folder.attempt(path, partial(self._find_package, path))
        given = {path: x.name for path, x in self._models.items()}
        for path, name in distinct_names(given).items():
            self._models[path].name = name
            self._add_model(self._models[path])
        for path, name in distinct_names({k: x[0] for k, x in self._reports.items()}).items():
            _, report, link, file = self._reports[path]
            self._folder.attempt(file, partial(self._add_report, name, report, link, given))

    def _find_projects(self) -> None:
        folder = self._folder
        for root, files in projects.tmdl_folders(folder).items():
            self._models[root] = projects.tmdl_model(folder, root, files)
        for path in folder.untaken([".bim"]):
            root, file = posixpath.split(path)
            if model := folder.attempt(path, partial(projects.bim_model, folder, path)):
                is_project = file.lower() == "model.bim" and root not in self._models
                self._models[root if is_project else path] = model
        for path in folder.untaken([".pbir"]):
            root, file = posixpath.split(path)
            if file.lower() != "definition.pbir":
                continue
            link, report = projects.link_of(folder, path), projects.report_in(folder, root)
            if report and link:
                self._reports[root] = projects.item_name(folder, root), report, link, path
            elif report:
                self._keep_pages(report, f"{path}, which names its model, cannot be read.")

    def _keep_pages(self, report: Report, reason: str) -> None:
        """As an earlier import recorded them."""
        for page in report.pages:
            self._folder.findings.failed[page.file] = Gap("missing_file", reason)

    def _find_package(self, path: str) -> None:
        package = read_package(self._folder, path)
        name, suffix = posixpath.splitext(posixpath.basename(path))
        if package.model:
            self._models[path] = package.model
        if package.report:
            link = Link(path, name) if package.model else Link(name=package.connected_to)
            self._reports[path] = name, package.report, link, path
        self._folder.take(
            path, "Power BI template" if suffix.lower() == ".pbit" else "Power BI file"
        )

    def _add_model(self, model: Model) -> None:
        by_file: dict[str, list[ModelTable]] = defaultdict(list)
        for table in model.tables.values():
            by_file[table.file].append(table)
        queries = queries_of(model)

        def add(file: str) -> None:
            own = queries._replace(variables=self._folder.settings(file).variables)
            tables = (x for x in by_file[file] if x.columns or x.measures)
            add_datasets(
                self._folder, Tool.POWER_BI, [data_source_of(model, x, own) for x in tables]
            )

        for file in by_file:
            self._folder.attempt(file, partial(add, file))

    def _model_of(self, link: Link, given: dict[str, str]) -> tuple[Model, list[Gap]]:
        """`given` has the models' names from before they were made distinct."""
        if link.folder is not None:
            paths = [x for x in self._models if (x or ".").lower() == link.folder.lower()]
            paths = [link.folder] if link.folder in paths else paths
        else:
            paths = [x for x, name in given.items() if name.lower() == link.name.lower()]
        if len(paths) == 1:
            return self._models[paths[0]], list(self._models[paths[0]].gaps)
        outside = Model(link.name or "Unnamed model", is_outside=True)
        if link.folder is not None:
            message = f"The report's model {link.folder} is not in the folder, or cannot be read."
            return outside, [Gap("missing_file", message)]
        if paths:
            message = f"The report's model {link.name} could be any of: {', '.join(paths)}."
            return outside, [Gap("unresolved_name", message)]
        return outside, [] if link.name else [Gap("missing_file", "The report names no model.")]

    def _add_report(self, name: str, report: Report, link: Link, given: dict[str, str]) -> None:
        model, gaps = self._model_of(link, given)
        try:
            add_datasets(self._folder, Tool.POWER_BI, dashboards_of(name, report, model, gaps))
        except Exception:
            self._keep_pages(report, f"The report {name} cannot be read.")
            raise
