"""`headwater export`."""

from pathlib import Path
from typing import Any

import click

from catalog.commands.client import connect
from catalog.commands.database import as_user
from catalog.commands.terminal import echo_gaps, printable, time_option

#: Mermaid's own defaults, which GitHub and most other sites keep.
MAX_MERMAID_EDGES, MAX_MERMAID_LENGTH = 500, 50_000
FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
depth_option = click.option(
    "--depth", type=click.IntRange(0, 2**31 - 1), help="The most hops; all by default."
)
namespace_option = click.option("--namespace", help="Chooses between equal names.")


@click.group("export")
def export_commands() -> None:
    """Write lineage to a file that needs no Headwater."""


def _write(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise click.ClickException(f"{file} cannot be written: {error.strerror}.") from None


@export_commands.command()
@click.argument("name", required=False)
@click.option("--output", type=FILE, required=True, help="The file to write.")
@click.option("--sql", is_flag=True, help="Include statements, files and expressions.")
@depth_option
@namespace_option
@as_user
def html(name: str | None, output: Path, user: str | None, **options: Any) -> None:
    """The explorer in one file: all that you may see, or what is up and down from NAME."""
    if not name and (options["depth"] is not None or options["namespace"]):
        raise click.UsageError("--depth and --namespace need a NAME.")
    if not output.parent.is_dir():
        raise click.ClickException(f"{output} cannot be written: {output.parent} is no folder.")
    with connect(user) as client:
        content = client.get_file("export/html", {"anchor": name, **options})
    _write(output, content)
    holds = "with SQL" if options["sql"] else "without SQL"
    click.echo(f"Wrote {printable(str(output))}: {len(content) / 1e6:.1f} MB, {holds}.", err=True)


@export_commands.command()
@click.argument("name")
@click.option("--column", help="Draw one column's lineage.")
@click.option("--direction", type=click.Choice(["upstream", "downstream", "both"]), default="both")
@depth_option
@click.option("--external", is_flag=True, help="Go on through external catalogs.")
@time_option("--as-of", help="Draw things as they stood then.")
@namespace_option
@click.option("--output", type=FILE, help="The file to write; standard output by default.")
@as_user
def mermaid(name: str, output: Path | None, user: str | None, **options: Any) -> None:
    """The lineage of a dataset, a column or a process as a Mermaid flowchart."""
    with connect(user) as client:
        answer = client.get("export/mermaid", {"anchor": name, **options})
    text = answer["text"] + "\n"
    if output:
        _write(output, text.encode())
    else:
        click.echo(text.encode(), nl=False)
    echo_gaps(answer)
    if text.count("->") > MAX_MERMAID_EDGES or len(text) > MAX_MERMAID_LENGTH:
        click.echo(
            f"Warning: By default Mermaid draws at most {MAX_MERMAID_EDGES} arrows and "
            f"{MAX_MERMAID_LENGTH:,} characters. Try --depth or --direction.",
            err=True,
        )
