"""`headwater user`, `token`, `grant` and `revoke`."""

from collections.abc import Callable

import click

from lineage_app.cli.local import as_user, database

DEFAULT_URL = "http://127.0.0.1:8000"


@click.group()
def user() -> None:
    """Add users."""


@user.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Make an administrator, who may see and do anything.")
@as_user
def add(name: str, admin: bool, user: str | None) -> None:
    """Add a user, and print a one-time link to set the password."""
    with database(user) as access:
        from django.conf import settings

        from catalog import people

        access.require_admin()
        path = people.link_path(people.add_user(name, is_admin=admin))
        click.echo(f"{settings.PUBLIC_URL or people.served_at() or DEFAULT_URL}{path}?set-password")


@click.command()
@click.argument("name")
@click.option("--scope", type=click.Choice(["all", "ingest", "read"]), default="all")
@click.option(
    "--source",
    "sources",
    metavar="NAMESPACE",
    multiple=True,
    help="Let it state lineage only in this source. May be repeated.",
)
@as_user
def token(name: str, scope: str, sources: tuple[str, ...], user: str | None) -> None:
    """Print a new bearer token that acts as the user NAME."""
    with database(user) as access:
        from catalog import people

        if name != user:
            access.require_admin()
        if name == people.FIRST_ADMINISTRATOR:
            people.administrator_without_password()
        click.echo(people.new_token(people.find_user(name), "command line", scope, sources))


def _privilege_command(function: Callable[..., None]) -> click.Command:
    privileges = click.Choice(["BROWSE", "SELECT", "MODIFY"], case_sensitive=False)
    decorators = [
        as_user,
        click.option("--namespace", help="Chooses between equal names."),
        click.argument("principal"),
        click.argument("name", metavar="OBJECT"),
        click.argument("privilege", type=privileges, metavar="PRIVILEGE"),
    ]
    for decorate in decorators:
        function = decorate(function)
    return click.command()(function)


@_privilege_command
def grant(
    privilege: str, name: str, principal: str, namespace: str | None, user: str | None
) -> None:
    """Give BROWSE, SELECT or MODIFY on a source, catalog, schema, dataset or workspace."""
    with database(user) as access:
        from catalog import grants

        grants.grant(access, privilege, name, principal, namespace)


@_privilege_command
def revoke(
    privilege: str, name: str, principal: str, namespace: str | None, user: str | None
) -> None:
    """Take back what `grant` gave."""
    with database(user) as access:
        from catalog import grants

        grants.revoke(access, privilege, name, principal, namespace)
