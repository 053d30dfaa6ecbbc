"""`headwater diff`."""

from collections.abc import Iterator
from typing import Any

import click
import msgspec

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.terminal import echo_gaps, none_found, printable, time_option

WITH_SQL = ("expression_changed", "rows_changed")


@click.command()
@click.argument("name")
@time_option("--from", help="The earlier moment.  [required]")
@time_option("--to", help="The later moment; now by default.")
@click.option("--direction", type=click.Choice(["upstream", "downstream", "both"]), default="both")
@click.option("--depth", type=click.IntRange(0, 2**31 - 1), help="The most hops; all by default.")
@click.option("--external", is_flag=True, help="Go on through external catalogs.")
@click.option("--namespace", help="Chooses between equal names.")
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@as_user
def diff(name: str, style: str, user: str | None, **options: Any) -> None:
    """List what changed between two moments, upstream and downstream of a dataset or a process."""
    if options["from"] is None:
        raise click.UsageError("Missing option '--from'.")
    with connect(user) as client:
        answer = client.get("diff", {"anchor": name, **options})
    if style == "json":
        click.echo(msgspec.json.encode(answer))
        return
    if answer["results"]:
        blocks = ("\n".join(map(printable, _lines(revision))) for revision in answer["results"])
        click.echo("\n\n".join(blocks))
    else:
        click.echo(none_found(answer, "Nothing changed.", "anything changed"), err=True)
    echo_gaps(answer)


def _lines(revision: dict[str, Any]) -> Iterator[str]:
    place = f" ({revision['direction']}, {revision['distance']})" if revision["direction"] else ""
    yield f"{revision['at']}  {revision['dataset']['name']}{place}"
    if process := revision["process"]:
        run = revision["run"]
        yield f"  by {process['name']}" + (f", run {run['id']} ({run['state']})" if run else "")
    for change in revision["changes"]:
        yield f"  {change['summary']}"
        if change["kind"] in WITH_SQL:
            for sign, sql in (("-", change["before"]), ("+", change["after"])):
                yield from (f"    {sign} {line}" for line in (sql or "").expandtabs(4).splitlines())
