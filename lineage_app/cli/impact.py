"""`headwater impact`."""

from typing import Any

import click
import msgspec

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.terminal import echo_gaps, none_found, printable, time_option
from catalog.text import spreadsheet
from lineage_app.cli.impact_tree import drawn_trees


@click.command()
@click.argument("name")
@click.option("--column", help="Follow one column.")
@click.option("--direction", type=click.Choice(["upstream", "downstream", "both"]), default="both")
@click.option("--depth", type=click.IntRange(0, 2**31 - 1), help="The most hops; all by default.")
@click.option("--influences", is_flag=True, help="Also follow filter, join, group and sort keys.")
@click.option("--external", is_flag=True, help="Go on through external catalogs.")
@time_option("--as-of", help="Answer as things stood then.")
@click.option("--namespace", help="Chooses between equal names.")
@click.option("--to", metavar="NAME", help="Only what lies on a path to this dataset.")
@click.option("--to-column", help="With --column and --to: the column at the other end.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "tree", "json", "csv"]),
    default="text",
    help="A tree shows the paths, with their expressions.",
)
@as_user
def impact(name: str, style: str, user: str | None, **options: Any) -> None:
    """List all that is upstream and downstream of a dataset, a column or a process."""
    with connect(user) as client:
        path = "impact/tree" if style == "tree" else "impact"
        answer = client.get(path, {"anchor": name, **options})
    if style == "json":
        click.echo(msgspec.json.encode(answer))
        return
    if style == "csv":
        for chunk in spreadsheet.csv_chunks(
            spreadsheet.IMPACT_COLUMNS, spreadsheet.impact_rows(answer)
        ):
            click.echo(chunk.encode(), nl=False)
    elif style == "tree" and (trees := list(drawn_trees(answer))):
        click.echo("\n\n".join(trees))
    elif answer.get("results"):
        _print_rows(answer["results"])
    elif options["to"]:
        click.echo(none_found(answer, "No path joins them.", "a path joins them"), err=True)
    else:
        click.echo(none_found(answer, "Nothing is related.", "anything is related"), err=True)
    echo_gaps(answer)


def _print_rows(rows: list[dict[str, Any]]) -> None:
    lines = [f"{'DIRECTION':<11} {'DISTANCE':>8}  {'KIND':<10} NAME"]
    for row in rows:
        name = ".".join(filter(None, (row["name"], row["column"])))
        name = printable(name) + (" (dropped)" if row["dropped"] else "")
        if charts := row.get("charts"):
            name += printable(f"  (in {', '.join(charts)})")
        kind = "column" if row["column"] else row["kind"]
        lines.append(f"{row['direction']:<11} {row['distance']:>8}  {kind:<10} {name}")
    click.echo("\n".join(lines))
