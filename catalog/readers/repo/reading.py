"""Hands a folder to each reader in turn."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from catalog.readers.bi.model import Tool
from catalog.readers.dataform.reading import read_dataform
from catalog.readers.dbt.checkout.reading import read_dbt_projects
from catalog.readers.declarative.pipelines import separate_pipelines
from catalog.readers.declarative.settings import read_pipeline_settings
from catalog.readers.lookml.reading import read_lookml
from catalog.readers.powerbi.reading import read_power_bi
from catalog.readers.python.reading import read_python
from catalog.readers.repo.bare_selects.reading import name_bare_selects
from catalog.readers.repo.databases.reading import connect_scripts
from catalog.readers.repo.dbfs import spell_out_dbfs
from catalog.readers.repo.dialects import fill_in_dialects
from catalog.readers.repo.fixtures import skip_fixtures
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import Findings
from catalog.readers.repo.sql_files import read_sql_files, render_sql_files
from catalog.readers.sqlmesh.reading import read_sqlmesh
from catalog.readers.superset.reading import read_superset
from catalog.readers.tableau.reading import read_tableau

#: Projects come first, as they take their own files. Then programs, which may take SQL files.
READERS: tuple[Callable[[Folder], None], ...] = (
    read_dbt_projects,
    read_pipeline_settings,
    read_sqlmesh,
    read_dataform,
    read_python,
    skip_fixtures,
    read_sql_files,
    separate_pipelines,
    fill_in_dialects,
    spell_out_dbfs,
    connect_scripts,
    name_bare_selects,
)
#: These come last, as their SQL needs none of the steps above.
BI_READERS: dict[str, Callable[[Folder], None]] = {
    Tool.TABLEAU: read_tableau,
    Tool.POWER_BI: read_power_bi,
    Tool.LOOKER: read_lookml,
    Tool.SUPERSET: read_superset,
}


def _read_bi_files(folder: Folder) -> None:
    failed, earlier = folder.findings.failed, set(folder.findings.failed)
    for tool, read in BI_READERS.items():
        if folder.only_tool in (None, tool):
            read(folder)
    # The remedy for `syntax` is about SQL.
    for path in failed.keys() - earlier:
        if failed[path].kind == "syntax":
            failed[path] = replace(failed[path], kind="bad_bi_file")


def read_folder(folder: Folder) -> Findings:
    readers: Iterable[Callable[[Folder], None]] = (*READERS, _read_bi_files)
    if folder.only_templates:
        readers = (render_sql_files,)
    elif folder.only_tool:
        readers = (_read_bi_files,)
    for read in readers:
        read(folder)
    return folder.findings
