"""A repository that is imported in this process, and changes to it that are then checked."""

import shutil

from catalog.commands.client import Client
from catalog.readers.repo.model import Settings
from catalog.routing.in_process import InProcess
from catalog.sources.repo.checkout import Checkout
from catalog.sources.repo.sending import import_checkout, propose_checkout
from tests.support.folders import write_files


class Repository:
    def __init__(self, folder, files, **settings):
        self._root, self._files, self._settings = folder / "shop", files, Settings(**settings)
        self._client = Client(InProcess(None))
        import_checkout(self._checkout({}), self._client, lambda *_: None)

    def _checkout(self, changes):
        shutil.rmtree(self._root, ignore_errors=True)
        (self._root / ".git").mkdir(parents=True)
        write_files(self._root, {x: y for x, y in (self._files | changes).items() if y is not None})
        return Checkout([self._root], self._settings, None)

    def check(self, changes):
        """None deletes a file."""
        _, request = propose_checkout(self._checkout(changes), self._client, lambda *_: None)
        return self._client.post("preflight", request)


def places(answer):
    """Where it breaks, like "a.sql:2 b.sql:1"."""
    found = {f"{x['file'] or x['name']}:{x['line']}" for x in answer["breaking"]}
    return " ".join(sorted(found))


def verdict(answer):
    return places(answer) or ("safe" if answer["complete"] else "cannot tell")
