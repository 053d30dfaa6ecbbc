"""`headwater import superset`."""

from pathlib import Path
from typing import Any

import click

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.sql import reading_options
from catalog.commands.summary_output import Output, output_options, print_summary
from catalog.sources.repo.command import repo_options
from catalog.sources.repo.one_tool import import_files


@click.command("superset")
@click.argument("places", metavar="PATHS... | URL", nargs=-1, required=True)
@reading_options
@as_user
@repo_options
@output_options
def command(places: tuple[str, ...], user: str | None, output: Output, **options: Any) -> None:
    """Superset's exports, or a server.

    A server needs SUPERSET_USERNAME and SUPERSET_PASSWORD, or SUPERSET_TOKEN, in the environment.
    """
    if not any("://" in place for place in places):
        return import_files("superset", tuple(map(Path, places)), user, output, **options)
    if places[1:]:
        raise click.UsageError("Give one server's URL alone, or only paths.")
    from catalog.sources.superset.live import import_server

    del options["encoding"], options["environment"]
    with connect(user) as client:
        result = import_server(places[0], client, output, **options)
    print_summary(result, output)
    if result.summary.refused:
        raise click.exceptions.Exit(1)
    return None
