"""`headwater tag`."""

from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any

import click
import msgspec

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.terminal import printable
from catalog.questions.tags import sheet
from catalog.text import spreadsheet
from catalog.text.plurals import counted

HEADINGS = {
    "tagged": "Tagged",
    "inherited": "Inherited",
    "ended": "No longer fed, but copies may remain",
    "stopped": "Stopped",
    "lapsed_stop": "Stops that no longer hold",
    "blind_spot": "Blind spots",
}
MAX_STEPS = 20
namespace_option = click.option("--namespace", help="Chooses between equal names.")


@click.group("tag")
def tag_commands() -> None:
    """Tag columns, and list everywhere that a tag reaches."""


def column_command(function: Callable[..., None]) -> click.Command:
    column = click.option("--column", required=True, help="The column of the dataset NAME.")
    function = click.argument("dataset", metavar="NAME")(
        column(namespace_option(as_user(function)))
    )
    return tag_commands.command()(click.argument("tag")(function))


@column_command
def add(user: str | None, **subject: Any) -> None:
    """Tag a column. TAG is a word, or KEY=VALUE."""
    with connect(user) as client:
        client.post("tags", subject)


@column_command
def remove(user: str | None, **subject: Any) -> None:
    """Remove a tag that was added by hand."""
    with connect(user) as client:
        client.delete("tags", subject)


@column_command
@click.option("--reason", required=True, help="Why the column no longer holds such data.")
def stop(user: str | None, reason: str, **subject: Any) -> None:
    """Stop an inherited tag at a column, such as one that is hashed."""
    with connect(user) as client:
        answer = client.post("tags/stops", {**subject, "reason": reason})
    stopped = {(x["tag"], x["column"]) for x in answer["stops"]}
    for row in answer["results"]:
        is_here = (row["column"] or "").lower() == subject["column"].strip().lower()
        if is_here and (row["tag"], row["column"]) in stopped:
            path = sheet.path_text(row)
            click.echo(printable(f"{row['tag']} still comes by another path: {path}"), err=True)


@column_command
def resume(user: str | None, **subject: Any) -> None:
    """Undo a stop."""
    with connect(user) as client:
        client.delete("tags/stops", subject)


@tag_commands.command("list")
@click.argument("name", required=False)
@namespace_option
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@as_user
def list_tags(name: str | None, namespace: str | None, style: str, user: str | None) -> None:
    """List all tags, or those that the columns of the dataset NAME carry."""
    with connect(user) as client:
        if name:
            answer = client.get("tags/columns", {"dataset": name, "namespace": namespace})
        else:
            answer = {"results": client.get_all("tags")["results"]}
    if style == "json":
        click.echo(msgspec.json.encode(answer))
    elif name:
        _print_sections(answer)
    else:
        for row in answer["results"]:
            counts = (counted(n, x) for x in ("column", "table") if (n := row[f"{x}_count"]))
            click.echo(printable(f"{row['tag']}  {', '.join(counts)}"))


@tag_commands.command()
@click.argument("tag")
@click.option("--format", "style", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option("--in", "dataset", metavar="NAME", help="Only this dataset, with whole paths.")
@namespace_option
@as_user
def report(
    tag: str, style: str, dataset: str | None, namespace: str | None, user: str | None
) -> None:
    """List everywhere that TAG reaches, with its stops, blind spots and ended flows."""
    steps = None if dataset or style == "json" else MAX_STEPS
    query = {"tag": tag, "dataset": dataset, "namespace": namespace, "steps": steps}
    with connect(user) as client:
        answer = client.get("tags/report", query)
    if any("omitted" in row for row in answer["results"] + answer["ended"]):
        note = f"Paths are cut to {MAX_STEPS} steps. With --in NAME, one dataset's are whole."
        click.echo(note, err=True)
    if style == "json":
        click.echo(msgspec.json.encode(answer))
    elif style == "csv":
        for chunk in spreadsheet.csv_chunks(sheet.COLUMNS, sheet.rows(answer)):
            click.echo(chunk.encode(), nl=False)
    else:
        _print_sections(answer)


def _print_sections(answer: Mapping[str, Any]) -> None:
    rows = sorted(sheet.rows(answer), key=lambda row: list(HEADINGS).index(row["state"]))
    for state, section in groupby(rows, lambda row: row["state"]):
        click.echo(HEADINGS[state])
        for row in section:
            tag = row["tag"] and row["tag"] != answer.get("tag") and f"[{row['tag']}]"
            line = "  ".join(filter(None, (sheet.dotted(row), tag, row["note"])))
            click.echo(f"  {printable(line)}")
            if row["path"] and state != "tagged":
                click.echo(f"    {printable(row['path'])}")
