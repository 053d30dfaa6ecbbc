"""`headwater preflight`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from catalog.commands.client import connect
from catalog.commands.errors import reporting_bad_input
from catalog.commands.files import FileReader, identity, repository_of
from catalog.commands.sql import context_options, read_sql, rollbacks, sql_files
from catalog.sources.dbt.target_folder import MANIFEST, TargetFolder
from catalog.sources.repo.command import repo_options
from lineage_app.cli.preflight_github import as_annotations, as_markdown
from lineage_app.cli.preflight_report import Json, as_text

DBT_MARKS = (MANIFEST, f"target/{MANIFEST}", "dbt_project.yml")
FORMATS = ("text", "json", "markdown", "github")
#: Of a path, except in JSON.
MAX_STEPS = 20


def _is_dbt(path: Path) -> bool:
    return path.suffix == ".json" or any((path / mark).is_file() for mark in DBT_MARKS)


@click.command()
@context_options
@repo_options
@click.option("--base", metavar="REF", help="Compare the working tree with this git revision.")
@click.option("--strict", is_flag=True, help="Also fail if it cannot tell whether anything breaks.")
@click.option("--profiles-dir", type=click.Path(path_type=Path), help="Where profiles.yml is.")
@click.option("--target", help="The dbt profile's target that the project was compiled with.")
@click.option("--format", "form", type=click.Choice(FORMATS), default="text")
@click.option(
    "--comment",
    type=click.File("w", encoding="utf-8", lazy=True),
    help="Also write the Markdown to this file.",
)
def preflight(
    paths: tuple[Path, ...],
    base: str | None,
    strict: bool,
    form: str,
    comment: Any,
    **options: Any,
) -> None:
    """What a change would break. Nothing is recorded.

    With --base, the folder is compared with a git revision, and needs no server. Without it, SQL
    files or a dbt target folder are compared with the recorded lineage.

    The exit status is 1 if something breaks.
    """
    options["steps"] = None if form == "json" else MAX_STEPS
    answer = (
        _with_recorded(paths, **options) if base is None else _with_base(paths, base, **options)
    )
    answer.pop("reach", None)
    if comment:
        comment.write(as_markdown(answer) + "\n")
    if form == "json":
        click.echo(msgspec.json.format(msgspec.json.encode(answer)))
    elif form == "github":
        click.echo(as_annotations(answer, repository_of(paths[0].resolve()) or Path(), strict))
    else:
        click.echo(as_text(answer) if form == "text" else as_markdown(answer))
    if answer["breaking"] or (strict and not answer["complete"]):
        raise click.exceptions.Exit(1)


def _with_base(
    paths: Sequence[Path],
    base: str,
    *,
    user: str | None,
    profiles_dir: Path | None,
    target: str | None,
    encoding: str | None,
    workspace: str | None,
    environment: dict[str, str],
    steps: int | None,
    **settings: Any,
) -> Json:
    from catalog.readers.repo.model import Settings
    from lineage_app.cli.preflight_base import compare, with_known_consumers

    if user or profiles_dir or target:
        raise click.UsageError("--as, --profiles-dir and --target do not go with --base.")
    # Before the scratch home hides the server's address.
    server = connect(None) if os.environ.get("HEADWATER_URL", "").strip() else None
    with reporting_bad_input(), FileReader([]) as progress:
        given: Json = {"encoding": encoding, "workspace": workspace, "environment": environment}
        answer = compare(paths, base, Settings(**settings), progress.show, steps=steps, **given)
    if server is None:
        return answer
    with server as client:
        return with_known_consumers(answer, client, steps)


def _with_recorded(
    paths: Sequence[Path],
    *,
    user: str | None,
    profiles_dir: Path | None,
    target: str | None,
    encoding: str | None,
    variables: dict[str, str],
    environment: dict[str, str],
    steps: int | None,
    **context: str | None,
) -> Json:
    if variables or environment:
        raise click.UsageError("--var and --env need --base, which renders templates.")
    request: Json = {**context, "files": {}, "steps": steps}
    projects = [path for path in paths if _is_dbt(path)]
    if len(projects) > 1:
        raise click.UsageError("Give one dbt project at a time.")
    for folder in (TargetFolder(path, encoding) for path in projects):
        namespace = context["namespace"] or folder.namespace(profiles_dir, target)
        request |= {"manifest": folder.manifest, "catalog": folder.catalog, "namespace": namespace}
    others = [path for path in paths if path not in projects]
    files, folders = sql_files(others), [path for path in others if path.is_dir()]
    request["covers"] = [identity(path)[1] for path in folders]
    request["keeps"] = [identity(path)[1] for path in rollbacks(others)]
    with FileReader(files, encoding) as reading:
        for path in files:
            workspace, name = identity(path)
            request["workspace"] = request["workspace"] or workspace
            request["files"][name] = read_sql(path, reading)
    with connect(user) as client:
        answer: Json = client.post("preflight", request)
    return answer
