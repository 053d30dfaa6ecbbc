"""`headwater import repo`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from catalog.commands.client import Client, connect
from catalog.commands.files import name_of
from catalog.commands.importing import Importing
from catalog.commands.sql import context_options, variables_option
from catalog.commands.summary_output import Output, Result, output_options, print_summary
from catalog.facts import BadInputError
from catalog.readers.source_labels import PLATFORM_NAMES
from catalog.text.plurals import counted


def _environment(
    _context: click.Context, _option: click.Parameter, names: tuple[str, ...]
) -> dict[str, str]:
    if unset := [name for name in names if name not in os.environ]:
        raise click.BadParameter(f"{unset[0]} is not set.")
    return {name: os.environ[name] for name in names}


def repo_options(function: Callable[..., None]) -> Callable[..., None]:
    environment_option = click.option(
        "--env",
        "environment",
        metavar="NAME",
        multiple=True,
        callback=_environment,
        help="Let templates read this environment variable.",
    )
    return variables_option(environment_option(function))


@click.command("repo")
@context_options
@repo_options
@output_options
def command(paths: tuple[Path, ...], user: str | None, output: Output, **options: Any) -> None:
    """All that a folder holds: SQL, dbt, SQLMesh, Dataform, notebooks, Python and BI files."""
    with connect(user) as client:
        result = import_paths(paths, client, output, **options)
    print_summary(result, output)
    if result.summary.refused:
        raise click.exceptions.Exit(1)


def import_paths(
    paths: Sequence[Path],
    client: Client,
    output: Output,
    *,
    encoding: str | None,
    workspace: str | None,
    environment: dict[str, str],
    only_tool: str | None = None,
    **given: Any,
) -> Result:
    """`given` are the fields of `Settings`. Print the result with `print_summary` or `one_line`."""
    from catalog.readers.repo.model import Settings
    from catalog.sources.repo.checkout import checkouts
    from catalog.sources.repo.reporting import report_checkout
    from catalog.sources.repo.sending import import_checkout

    with Importing("repo", name_of(paths), output) as importing:
        importing.show("Listing files")
        found = checkouts(paths, Settings(**given), encoding)
        findings, retired = [], False
        for checkout in found:
            imported = import_checkout(
                checkout,
                client,
                importing.show,
                workspace=workspace,
                environment=environment,
                only_tool=only_tool,
            )
            findings.append(imported.findings)
            retired |= bool(imported.outcome["retired"])
            prefix = f"{checkout.root.name}/" if found[1:] else ""
            report_checkout(checkout, imported, importing, prefix)
        if only_tool and not any(x.scripts or x.failed for x in findings) and not retired:
            raise BadInputError(
                f"{name_of(paths)} holds no {PLATFORM_NAMES[only_tool]} file with lineage."
            )
        files = counted(importing.read.total(), "file")
        return importing.result(client, importing.with_gaps(f"Recorded {files}"))
