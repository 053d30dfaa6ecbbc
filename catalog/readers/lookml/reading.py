"""Finds a folder's LookML files."""

from catalog.readers.repo.folder import Folder

DASHBOARD_SUFFIXES = (".dashboard.lookml", ".dashboard.lkml")
OLD_FORM = "LookML in YAML, which Looker no longer reads, is not supported."


def read_lookml(folder: Folder) -> None:
    dashboards = folder.untaken(DASHBOARD_SUFFIXES)
    paths = []
    for path in folder.untaken((".lkml", ".lookml")):
        if path.lower().endswith((".view.lookml", ".model.lookml")):
            folder.skip(path, "LookML file", OLD_FORM)
        elif path.lower().endswith(".lookml") and path not in dashboards:
            dashboards.append(path)
        elif path not in dashboards:
            paths.append(path)
    if paths or dashboards:
        from catalog.readers.lookml.datasets import add_projects

        add_projects(folder, paths, dashboards)
