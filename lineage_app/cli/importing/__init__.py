"""`headwater import`."""

import click

from lineage_app.cli.importing.events import events


@click.group("import", commands=[events])
def import_() -> None:
    """Record lineage from files, and return when it is recorded."""
