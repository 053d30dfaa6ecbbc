"""`headwater source` and `volume`."""

import os
from pathlib import Path

import click

from catalog.commands.client import connect_locally
from catalog.commands.database import as_user, database
from catalog.commands.terminal import printable

namespace_option = click.option("--namespace", help="The source of the volume's name.")


@click.group("source")
def source_commands() -> None:
    """Declare two sources the same."""


@source_commands.command()
@as_user
def duplicates(user: str | None) -> None:
    """List the pairs of sources that are likely to be one system."""
    with connect_locally(user) as client:
        for pair in client.get_all("duplicate-sources")["results"]:
            names = f"{pair['source']['name']}  {pair['into']['name']}"
            click.echo(printable(f"{names}  {'. '.join(pair['reasons'])}."))


@source_commands.command()
@click.argument("source")
@click.argument("into")
@as_user
def merge(source: str, into: str, user: str | None) -> None:
    """Make SOURCE another name of INTO, in the past too."""
    with connect_locally(user) as client:
        client.post("source-merges", {"source": source, "into": into})


@source_commands.command()
@click.argument("source")
@as_user
def unmerge(source: str, user: str | None) -> None:
    """Undo the merge of SOURCE."""
    with database(user) as access:
        from catalog.admin import merges

        found = merges.merges(access).filter(source=merges.find_source(access, source)).first()
        if found is None:
            raise click.ClickException(printable(f"{source} is merged into no other source."))
        merges.undo(access, found)


@click.group("volume")
def volume_commands() -> None:
    """Name folders, so that the paths beneath them are one volume."""


@volume_commands.command()
@click.argument("name")
@click.argument("location")
@namespace_option
@as_user
def add(name: str, location: str, namespace: str | None, user: str | None) -> None:
    """Register the volume NAME, like catalog.schema.volume, at a folder or a URI."""
    is_here = location and Path(location).is_dir()
    folder = os.path.abspath(location) if is_here else location  # noqa: PTH100 (keeps symlinks)
    with connect_locally(user) as client:
        volume = client.post("volumes", {"name": name, "location": folder, "namespace": namespace})
    if earlier := volume["moved_from"]:
        click.echo(printable(f"{name} was registered at {earlier}, and has been moved."), err=True)


@volume_commands.command("list")
@as_user
def list_volumes(user: str | None) -> None:
    """List the volumes and their locations."""
    with connect_locally(user) as client:
        for volume in client.get_all("volumes")["results"]:
            name, location = volume["dataset"]["name"], volume["location"] or ""
            click.echo(printable(f"{name}  {location}".rstrip()))


@volume_commands.command()
@click.argument("name")
@namespace_option
@as_user
def remove(name: str, namespace: str | None, user: str | None) -> None:
    """Drop a volume, so that its paths are datasets of their own again."""
    with database(user) as access:
        from catalog.admin import volumes
        from catalog.graph.lineage import Lineage
        from catalog.names import lookup

        found = lookup.find_dataset(Lineage(access), name, namespace)
        if found.location is None:
            raise click.ClickException(printable(f"{found.name} is no registered volume."))
        volumes.remove(access, found)
