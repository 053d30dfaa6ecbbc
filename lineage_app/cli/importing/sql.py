"""`headwater import sql` and `headwater import query-log`."""

import getpass
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import click
import msgspec

from catalog.facts import BadInputError
from catalog.readers.query_log import LoggedQuery, read_query_log
from catalog.readers.sql import dialect_name
from catalog.readers.text import decode_text
from lineage_app.cli.importing.files import STANDARD_INPUT, Importing, files_in, paths_argument
from lineage_app.cli.local import as_user, database
from lineage_app.cli.remote import chosen_server
from lineage_app.cli.reporting import counted, time_option

Json = dict[str, Any]
SQL_SUFFIXES = (".sql", ".ddl", ".dml", ".hql", ".bql", ".tsql", ".pls", ".pkb", ".prc")
LOG_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
BATCH_QUERIES = 500


def _dialect(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and dialect_name(name)
    except BadInputError as error:
        raise click.BadParameter(str(error)) from None


def _context_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        as_user,
        click.option("--workspace", help="Where the processes are listed."),
        click.option("--default-schema", help="For names that have no schema."),
        click.option("--default-catalog", help="For names that have no catalog."),
        click.option("--namespace", help="The source of the tables, such as postgres://db:5432."),
        click.option("--dialect", callback=_dialect, help="By default, the namespace's."),
        paths_argument,
    ):
        function = option(function)
    return function


def _login() -> str | None:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return None


@contextmanager
def _poster(user: str | None) -> Iterator[Callable[[str, Json], Any]]:
    """Sends a request to a server's route, or answers it here as that route would."""
    if server := chosen_server(user):
        yield lambda route, body: server.post(route, msgspec.json.encode(body))
        return
    with database(user) as access:
        from catalog import sql_requests as requests

        def answer(route: str, body: Json) -> Any:
            try:
                if route == "queries":
                    return requests.record_log(msgspec.convert(body, requests.LogRequest), access)
                files = msgspec.convert(body, requests.FilesRequest)
            except msgspec.ValidationError as error:
                raise BadInputError(str(error)) from None
            return requests.record_files(files, access, _login())

        yield answer


def _text(path: Path, importing: Importing) -> str:
    with importing.reading(path) as file:
        return decode_text(file.read()).replace("\0", " ")


def _identity(path: Path) -> tuple[str | None, str]:
    """A workspace and a name that are alike from any folder, and in any clone of a repository."""
    if path == STANDARD_INPUT:
        return None, ""
    path = path.resolve()
    root = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    return (root.name, path.relative_to(root).as_posix()) if root else (None, path.as_posix())


def _report(importing: Importing, place: str, outcome: Json, *, has_lines: bool) -> int:
    if outcome["refused"]:
        importing.refuse(place, outcome["refused"])
    for gap in outcome["gaps"]:
        line = f":{gap['line']}" if has_lines and gap["line"] else ""
        importing.note(f"{place}{line}", f"Gap: {gap['message']}")
    return len(outcome["gaps"])


def _with_gaps(summary: str, gaps: int) -> str:
    return f"{summary}, with {counted(gaps, 'gap')}" if gaps else summary


@click.command()
@_context_options
@click.option("--process", help="Make all the files one process with this name.")
@time_option("--at", help="When the SQL ran; now by default.")
def sql(paths: tuple[Path, ...], user: str | None, **context: str | None) -> None:
    """Files and folders of SQL. Each file is a process, and replaces its earlier lineage."""
    found = [file for path in paths for file in files_in(path, SQL_SUFFIXES)]
    workspaces: dict[str | None, dict[str, Path]] = {}
    for path in found:
        workspace, name = _identity(path)
        chosen = context["workspace"] or (None if context["process"] else workspace)
        workspaces.setdefault(chosen, {})[name] = path
    statements = gaps = 0
    with _poster(user) as post, Importing(found) as importing:
        for workspace, named in workspaces.items():
            files = {name: _text(path, importing) for name, path in named.items()}
            answer = post("sql/files", {**context, "workspace": workspace, "files": files})
            for name, outcome in answer["files"].items():
                statements += outcome["statements"]
                gaps += _report(importing, str(named[name]), outcome, has_lines=True)
    files_read = counted(sum(map(len, workspaces.values())) - importing.refused, "file")
    importing.finish(
        _with_gaps(f"Recorded {counted(statements, 'statement')} of {files_read}", gaps)
    )


@click.command("query-log")
@_context_options
def query_log(paths: tuple[Path, ...], user: str | None, **context: str | None) -> None:
    """CSV or JSON Lines with each query's text, time, user and default database."""
    files = [file for path in paths for file in files_in(path, LOG_SUFFIXES)]
    recorded = gaps = 0
    with _poster(user) as post, Importing(files) as importing:
        queries = (found for path in files for found in _queries(path, importing))
        while batch := list(islice(queries, BATCH_QUERIES)):
            answer = post("queries", {**context, "queries": [query for _, query in batch]})
            for (place, _), outcome in zip(batch, answer["queries"], strict=True):
                recorded += not outcome["refused"]
                gaps += _report(importing, place, outcome, has_lines=False)
    importing.finish(
        _with_gaps(f"Recorded {recorded:,} {'query' if recorded == 1 else 'queries'}", gaps)
    )


def _queries(path: Path, importing: Importing) -> Iterator[tuple[str, LoggedQuery]]:
    skipped = line = 0
    for line, query in read_query_log(io.StringIO(_text(path, importing))):
        if query is None:
            skipped += 1
        elif isinstance(query, BadInputError):
            importing.refuse(f"{path}:{line}", query)
        else:
            yield f"{path}:{line}", query
    if not line:
        importing.note(str(path), "It holds no queries.")
    if skipped:
        importing.note(str(path), f"Left out {counted(skipped, 'row')} whose status is a failure.")
