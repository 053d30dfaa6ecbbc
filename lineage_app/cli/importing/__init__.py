"""`headwater import`."""

import click

from lineage_app.cli.importing.database import database
from lineage_app.cli.importing.dbt import dbt
from lineage_app.cli.importing.events import events
from lineage_app.cli.importing.links import links
from lineage_app.cli.importing.pipeline import pipeline
from lineage_app.cli.importing.sql import query_log, sql


@click.group("import", commands=[events, sql, query_log, dbt, database, links, pipeline])
def import_() -> None:
    """Record lineage from files, and return when it is recorded."""
