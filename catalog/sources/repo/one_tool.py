"""Makes `headwater import tableau` and the like: `import repo` for one BI tool's files alone."""

from pathlib import Path
from typing import Any

import click

from catalog.commands.client import connect
from catalog.commands.sql import context_options
from catalog.commands.summary_output import Output, output_options, print_summary
from catalog.sources.repo.command import import_paths, repo_options


def import_files(
    tool: str, paths: tuple[Path, ...], user: str | None, output: Output, **options: Any
) -> None:
    with connect(user) as client:
        result = import_paths(paths, client, output, only_tool=tool, **options)
    print_summary(result, output)
    if result.summary.refused:
        raise click.exceptions.Exit(1)


def command_for(name: str, tool: str, summary: str) -> click.Command:
    @click.command(name, help=summary)
    @context_options
    @repo_options
    @output_options
    def command(**options: Any) -> None:
        import_files(tool, **options)

    return command
