"""Reads the Power BI files of a folder."""

from catalog.readers.repo.folder import Folder

SUFFIXES = ".tmdl", ".bim", ".pbir", ".pbit", ".pbix"


def read_power_bi(folder: Folder) -> None:
    if folder.untaken(SUFFIXES):
        # Most folders have none, and need not load the parsers.
        from catalog.readers.powerbi.workspace import Workspace

        Workspace(folder).read()
