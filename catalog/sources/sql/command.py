"""`headwater import sql`."""

from functools import partial
from pathlib import Path

import click

from catalog.commands.client import connect
from catalog.commands.files import identities, identity, name_of
from catalog.commands.importing import Importing
from catalog.commands.sql import (
    NEEDS_IMPORT_REPO,
    context_options,
    programs,
    read_sql,
    rollbacks,
    sql_files,
    variables_option,
)
from catalog.commands.summary_output import Output, output_options
from catalog.commands.terminal import time_option
from catalog.readers.repo.model import Settings
from catalog.readers.repo.sql_files import KIND as SQL_FILE
from catalog.readers.repo.sql_files import ROLLS_BACK
from catalog.summary.shapes import ImportChanges
from catalog.text.plurals import counted


@click.command("sql")
@context_options
@variables_option
@click.option("--process", help="Make all the files one process with this name.")
@click.option("--prune", is_flag=True, help="End the lineage of files that have left a folder.")
@time_option("--at", help="When the SQL ran; now by default.")
@output_options
def command(
    paths: tuple[Path, ...],
    user: str | None,
    prune: bool,
    variables: dict[str, str],
    output: Output,
    encoding: str | None,
    **context: str | None,
) -> None:
    """Files and folders of SQL. Each file is a process, and replaces its earlier lineage."""
    from catalog.sources.sql.templates import rendered

    found = sql_files(paths)
    workspaces: dict[str | None, dict[str, Path]] = {}
    for path, (workspace, name) in identities(found).items():
        chosen = context["workspace"] or (None if context["process"] else workspace)
        workspaces.setdefault(chosen, {})[name] = path
    folders = [identity(path) for path in paths if prune and path.is_dir()]
    statements = retired = unchanged = 0
    importing = Importing("sql", context["process"] or name_of(paths), output, found, encoding)
    with connect(user) as client, importing:
        texts = {
            path: read_sql(path, importing) for x in workspaces.values() for path in x.values()
        }
        given = Settings(context["dialect"], variables=variables)
        templates = rendered(paths, texts, given, encoding)
        importing.show("Recording")
        for workspace, named in workspaces.items():
            files = {name: texts[path] for name, path in named.items()}
            pruned = [name for own, name in folders if context["workspace"] or own == workspace]
            request: dict[str, object] = {
                **context,
                "workspace": workspace,
                "files": files,
                "prune": pruned,
            }
            if own := {name: templates[x] for name, x in named.items() if x in templates}:
                request["templates"] = {"scope": workspace or _scope(paths), "rendered": own}
            answer = client.post("sql/files", request)
            unchanged += len(answer.get("unchanged", ()))
            for name, author in answer.get("replaced", {}).items():
                importing.note(name, f"It replaced the script that {author} recorded.")
            for name in answer.get("unlisted", ()):
                importing.note(name, "No script names it any more, so it leaves the catalog tree.")
            for name in answer.get("restored", ()):
                importing.note(name, "No script drops it any more, so it is back.")
            for name, outcome in answer["files"].items():
                if name not in named:
                    importing.note(name, outcome["refused"] or "It is gone, so its lineage ends.")
                    retired += not outcome["refused"]
                    continue
                statements += outcome["statements"]
                importing.report(str(named[name]), outcome, partial(files.get, name))
        importing.read[SQL_FILE] = len(texts)
        importing.skip(SQL_FILE, ROLLS_BACK, [str(file) for file in rollbacks(paths)])
        for kind, passed_over in programs(paths).items():
            importing.skip(kind, NEEDS_IMPORT_REPO, passed_over)
        importing.changes = ImportChanges("file", retired=retired)
        if unchanged:
            changed = len(texts) - importing.refused - unchanged
            importing.changes = ImportChanges("file", changed, unchanged, retired)
        files_read = counted(len(texts) - importing.refused, "file")
        headline = f"Recorded {counted(statements, 'statement')} of {files_read}"
        importing.finish(client, importing.with_gaps(headline))


def _scope(paths: tuple[Path, ...]) -> str:
    """Outside a repository, the files of one folder belong together."""
    return name_of([path if path.is_dir() else path.parent for path in paths[:1]])
