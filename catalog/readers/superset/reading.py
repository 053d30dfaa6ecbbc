"""Reads the Superset exports of a folder."""

from collections.abc import Callable
from functools import partial

from catalog.readers.bi.model import Dashboard, DataSource, Tool
from catalog.readers.bi.scripts import add_datasets
from catalog.readers.repo.folder import Folder
from catalog.readers.superset.assets import Asset, Kind
from catalog.readers.superset.dashboards import Dashboards
from catalog.readers.superset.datasets import Dataset
from catalog.readers.superset.exports import assets_in
from catalog.readers.superset.library import Library, told_apart


def read_superset(folder: Folder) -> None:
    library = Library(assets_in(folder))

    def add(asset: Asset, describe: Callable[[], DataSource | Dashboard]) -> None:
        folder.attempt(asset.file, lambda: add_datasets(folder, Tool.SUPERSET, [describe()]))

    names = library.name_datasets()
    datasets = {x: Dataset(library, x, names, folder) for x in names}
    for asset, dataset in datasets.items():
        add(asset, dataset.data_source)
    dashboards = Dashboards(library, datasets)
    for assets, describe in (
        (library.of(Kind.DASHBOARD), dashboards.of_dashboard),
        (dashboards.lone_charts(), dashboards.of_chart),
    ):
        for asset, name in told_apart({x: x.title for x in assets}).items():
            add(asset, partial(describe, asset, name))
    for asset in (x for kind in Kind for x in library.of(kind)):
        if library.rivals(asset) and not library.doubts(asset):
            said = (
                f"The {asset.kind} {asset.title} is read from this export, the newest that has it."
            )
            folder.findings.choices.append((asset.file, said))
