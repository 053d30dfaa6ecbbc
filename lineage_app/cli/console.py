"""`headwater query`."""

import sys
from typing import Any

import click
import msgspec

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.encoding import encoding_option, text_of
from catalog.commands.terminal import echo_gaps, printable
from catalog.questions.console import export
from catalog.text.plurals import counted

# One long value must not pad every other row.
WIDEST_PADDING = 60


@click.command()
@click.argument("sql")
@click.option("--format", "style", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option("--external", is_flag=True, help="Go on through external catalogs.")
@encoding_option
@as_user
def query(sql: str, style: str, external: bool, encoding: str | None, user: str | None) -> None:
    """Ask about lineage in SQL. With - for SQL, it is read from standard input."""
    if sql == "-":
        sql = text_of("-", sys.stdin.buffer.read(), encoding)
    try:
        sql.encode()
    except UnicodeError:
        raise click.ClickException("The query is not valid UTF-8.") from None
    with connect(user) as client:
        result = client.post("query", {"sql": sql, "external": external})
    if style == "json":
        click.echo(msgspec.json.encode(result))
        return
    if style == "csv":
        for chunk in export.csv_chunks(result["columns"], result["rows"]):
            click.echo(chunk.encode(), nl=False)
    else:
        _print_table(result["columns"], result["rows"])
    echo_gaps(result)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "NULL" if value is None else printable(str(export.flat(value)))


def _print_table(columns: list[str], rows: list[list[Any]]) -> None:
    lines = [list(map(_cell, row)) for row in (columns, *rows)]
    widths = [min(max(map(len, cells)), WIDEST_PADDING) for cells in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
    click.echo(f"{counted(len(rows), 'row')}.", err=True)
