"""`headwater explore`."""

import threading
import time
import webbrowser
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import click

from catalog.commands.client import connect_locally
from catalog.commands.database import database, scratch_home
from catalog.commands.sql import reading_options
from catalog.commands.summary_output import Output, one_line, print_summary
from catalog.facts import BadInputError
from catalog.runtime import watching
from catalog.runtime.environment import use_server_settings
from catalog.sources.repo.command import import_paths, repo_options
from lineage_app.cli.serve import listen, run_server

if TYPE_CHECKING:
    from catalog.access import Access

HOST = "127.0.0.1"
POLL_SECONDS = 0.5


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@reading_options
@repo_options
def explore(paths: tuple[Path, ...], port: int, no_browser: bool, **options: Any) -> None:
    """Show a folder's lineage in the browser, and follow edits to its files. Nothing is kept."""
    paths = paths or (Path(),)

    def read() -> None:
        with connect_locally(None) as client:
            result = import_paths(paths, client, Output(), **options)
        if watching.readings:
            click.echo(one_line(result.summary))
        else:
            print_summary(result, Output())
        watching.readings = (watching.readings or 0) + 1

    with listen(HOST, port) as listener, scratch_home():
        use_server_settings()
        port, state = listener.getsockname()[1], _state(paths)
        read()
        url = f"http://{HOST}:{port}"
        with database() as access:
            link, opened = (url + path for path in _links(access, port))
        click.echo(link)
        click.echo("That link signs you in. It works once.", err=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[opened], daemon=True).start()
        threading.Thread(target=_follow, args=[paths, state, read], daemon=True).start()
        run_server(listener, url)


def _links(access: "Access", port: int) -> list[str]:
    """One to print, and one for the browser, which signs in with no button."""
    from django.conf import settings

    from catalog.admin import accounts
    from catalog.questions import browse

    # Browsers share cookies between ports, so this would sign the user out of `headwater serve`.
    settings.SESSION_COOKIE_NAME = f"headwater-explore-{port}"
    user = accounts.add_user(accounts.FIRST_ADMINISTRATOR, is_admin=True)
    page = "/overview" if browse.datasets(access).exists() else "/imports"
    signers = accounts.LinkSigner, accounts.OpenedLinkSigner
    return [f"{accounts.link_path(user, x)}?{urlencode({'next': page})}" for x in signers]


def _state(paths: Sequence[Path]) -> object:
    from catalog.readers.repo.model import Settings
    from catalog.sources.repo.checkout import checkouts

    try:
        return [checkout.state() for checkout in checkouts(paths, Settings(), None)]
    except BadInputError as error:
        return str(error)


def _follow(paths: Sequence[Path], state: object, read: Callable[[], None]) -> None:
    """It polls, which works on every file system, and passes over what git ignores."""
    pause = POLL_SECONDS
    while True:
        time.sleep(pause)
        started = time.monotonic()
        last, state = state, _state(paths)
        pause = max(POLL_SECONDS, 10 * (time.monotonic() - started))
        if state != last:
            try:
                read()
            except click.ClickException as error:
                error.show()
