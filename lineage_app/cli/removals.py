"""`headwater remove` and `removals`."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import click
import msgspec

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.terminal import echo_gaps, none_found, printable

STATES = {"in_force": "removed", "undone": "undone", "lapsed": "reported again"}
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)


def _item(item: Mapping[str, str]) -> str:
    return f"{item['kind']} {item['name']} in {item['namespace']}"


def _edge(edge: Mapping[str, str | None]) -> str:
    ends = f"{edge['source'] or '(no input)'} -> {edge['target'] or '(no output)'}"
    return f"{ends}, by {edge['process']}" if edge["process"] else ends


def _lines(effects: Mapping[str, Any]) -> Iterator[str]:
    sections = {
        "Goes with it": list(map(_item, effects["also_removed"])),
        "Lineage that goes": list(map(_edge, effects["edges_removed"])),
        "Comes back": list(map(_item, effects["restored"])),
        "Lineage that comes back": list(map(_edge, effects["edges_restored"])),
    }
    for title, lines in sections.items():
        if lines:
            yield f"{title}:"
            yield from (f"  {line}" for line in lines)
    if not any(sections.values()):
        yield none_found(effects, "Nothing else changes.", "anything else changes")


def _show(heading: str, effects: Mapping[str, Any], form: str) -> None:
    if form == "json":
        click.echo(msgspec.json.encode(effects))
        return
    for line in (f"{heading} {_item(effects['subject'])}.", *_lines(effects)):
        click.echo(printable(line))
    echo_gaps(effects)


@click.command()
@click.argument("name")
@click.option("--namespace", help="The dataset's source, or the process's workspace.")
@click.option("--reason", default="", help="Why, for the audit log.")
@click.option("--yes", is_flag=True, help="Remove it without asking.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@format_option
@as_user
def remove(
    name: str,
    namespace: str | None,
    reason: str,
    yes: bool,
    dry_run: bool,
    form: str,
    user: str | None,
) -> None:
    """Remove a junk dataset, or `process:NAME`, with what only it mentioned."""
    if not (yes or dry_run or (sys.stdin.isatty() and form == "text")):
        raise click.UsageError("Give --dry-run to see what would go, or --yes to remove it.")
    request = {"name": name, "namespace": namespace, "reason": reason}
    with connect(user) as client:
        if dry_run or not yes:
            preview = client.post("removals", request | {"dry_run": True})
            _show("Would remove", preview, form)
            if dry_run:
                return
            click.confirm("Remove it?", abort=True, err=True)
            request |= {
                "name": preview["subject"]["id"],
                "namespace": None,
                "version": preview["version"],
            }
        effects = client.post("removals", request)
    _show("Removed", effects, form)
    click.echo(f"To undo: headwater removals undo {effects['removal']['id']}", err=True)


@click.group("removals")
def removal_commands() -> None:
    """List and undo removals."""


@removal_commands.command("list")
@format_option
@as_user
def list_removals(form: str, user: str | None) -> None:
    """List the removals, newest first."""
    with connect(user) as client:
        answer = client.get_all("removals")
    if form == "json":
        click.echo(msgspec.json.encode(answer))
        return
    for x in answer["results"]:
        parts = x["id"], x["at"][:10], STATES[x["state"]], _item(x["subject"]), x["reason"]
        click.echo(printable("  ".join(filter(None, parts))))


@removal_commands.command()
@click.argument("removal")
@as_user
def undo(removal: str, user: str | None) -> None:
    """Bring back what a removal took. Give its ID, or the whole name of what was removed."""
    with connect(user) as client:
        found = [
            x
            for x in client.get_all("removals")["results"]
            if x["id"] == removal
            or (
                x["state"] == "in_force"
                and x["subject"]["name"] == removal.removeprefix("process:")
            )
        ]
        if len(found) != 1:
            problem = "Several removals match" if found else "No removal in force matches"
            raise click.ClickException(
                printable(f"{problem} {removal!r}. Give an ID from `headwater removals list`.")
            )
        client.delete(f"removals/{found[0]['id']}")
    click.echo(printable(f"Restored {_item(found[0]['subject'])}."))
