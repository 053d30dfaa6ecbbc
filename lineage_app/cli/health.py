"""`headwater health` and `unused`."""

from collections.abc import Iterator
from typing import Any

import click
import msgspec

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.terminal import echo_gaps, none_found, printable, time_option
from catalog.text import spreadsheet
from catalog.text.plurals import counted


def _print(answer: Any, lines: Iterator[str], style: str) -> None:
    if style == "json":
        click.echo(msgspec.json.encode(answer))
        return
    for line in lines:
        click.echo(printable(line))
    echo_gaps(answer)


@click.command()
@click.argument("name", required=False)
@time_option("--as-of", help="Answer as things stood then.")
@click.option("--namespace", help="Chooses between equal names.")
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@as_user
def health(
    name: str | None, as_of: str | None, namespace: str | None, style: str, user: str | None
) -> None:
    """Say what has failed upstream of a dataset, or anywhere, and what to run again."""
    with connect(user) as client:
        answer = client.get("failures", {"anchor": name, "as_of": as_of, "namespace": namespace})
    _print(answer, _recovery_lines(answer), style)


def _recovery_lines(answer: dict[str, Any]) -> Iterator[str]:
    # An older server knows no assertions.
    assertions = answer.get("assertions", [])
    if not (answer["failures"] or assertions):
        yield none_found(answer, "Nothing is failed or stale.", "anything has failed or is stale")
    for failure in answer["failures"]:
        run, since = failure["run"], ", and has since succeeded" * failure["recovered"]
        yield f"{failure['process']['name']} {run['state']} at {run['ended_at']}{since}"
        yield from (f"  {line}" for line in (failure["error"] or "").splitlines())
    for x in assertions:
        place = ".".join(filter(None, (x["dataset"]["name"], x["column"])))
        how = " as a warning" * x["is_warning"]
        yield f"{place} failed the assertion {x['name']}{how} at {x['failed_at']}"
    if answer.get("suspect"):
        yield from (
            "",
            f"Downstream of a failed assertion: {counted(answer['suspect_count'], 'dataset')}",
        )
        yield from (f"  {dataset['name']}" for dataset in answer["suspect"])
    if answer["stale"]:
        yield from ("", f"Stale: {counted(answer['stale_count'], 'dataset')}")
        yield from (f"  {stale['dataset']['name']}" for stale in answer["stale"])
    if answer["rerun"]:
        yield from ("", "Run again, in this order:")
        yield from (f"  {x['stage']}. {x['process']['name']}" for x in answer["rerun"])


@click.command()
@click.option("--columns-of", metavar="NAME", help="List its columns that no dashboard uses.")
@click.option("--days", type=click.IntRange(1, 9999), default=30, show_default=True)
@click.option("--format", "style", type=click.Choice(["text", "json", "csv"]), default="text")
@as_user
def unused(columns_of: str | None, days: int, style: str, user: str | None) -> None:
    """List the datasets that nothing has read for some days, and those that feed only them."""
    if columns_of is not None:
        if style == "csv":
            raise click.UsageError("With --columns-of, the format is text or json.")
        with connect(user) as client:
            uses = client.get("unused/columns", {"anchor": columns_of})
        _print(uses, _column_lines(uses), style)
        return
    with connect(user) as client:
        answer = client.get_all("unused", {"days": days})
    if style == "csv":
        table = spreadsheet.unused_rows(answer["results"], answer["gaps"])
        for chunk in spreadsheet.csv_chunks(spreadsheet.UNUSED_COLUMNS, table):
            click.echo(chunk.encode(), nl=False)
    _print(answer, iter(()) if style == "csv" else _unused_lines(answer), style)


def _column_lines(answer: dict[str, Any]) -> Iterator[str]:
    found = [x for x in answer["results"] if not x["dashboards"]]
    if not found:
        yield none_found(answer, "Dashboards use every column.", "any column is unused")
    for x in found:
        why = "no imported dashboard uses it" if x["is_sure"] else "no dashboard is known to use it"
        yield f"{x['column']}  {why}"


def _unused_lines(answer: dict[str, Any]) -> Iterator[str]:
    if since := answer["watching_since"]:
        yield f"Watching for {counted(answer['watched_days'], 'day')}, since {since[:10]}."
    if not answer["results"]:
        yield none_found(answer, "All datasets are in use.", "any dataset is unused")
    for row in answer["results"]:
        last, fed = row["last_read_at"], ", ".join(x["name"] for x in row["feeds"])
        if row["reason"] == "unread":
            why = f"last read {last[:10]}" if last else "never seen read"
        else:
            why = f"feeds only {fed or 'unused datasets'}"
        yield f"{row['dataset']['name']}  {why}"
