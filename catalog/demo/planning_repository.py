"""A small repository, which leads from a landing file through SQL and LookML to a dashboard."""

from pathlib import Path

from msgspec.structs import replace

from catalog.access import Access
from catalog.demo.events import LAKEHOUSE
from catalog.readers.repo.folder import Folder, Listing
from catalog.readers.repo.model import Settings
from catalog.readers.repo.reading import read_folder
from catalog.sources.repo.record import record_repository
from catalog.sources.repo.shapes import RepoRequest

NAME = "planning"
FOLDER = Path(__file__).with_name(NAME)
SETTINGS = Settings("databricks", LAKEHOUSE)


class _Files:
    """They are our own, so no child process reads them."""

    def text(self, path: str) -> str:
        return (FOLDER / path).read_text("utf-8")

    def members(self, path: str, pattern: str) -> dict[str, bytes]:
        return {}

    def files_under(self, folder: str) -> list[str]:
        return []

    def settings(self, path: str) -> Settings:
        return SETTINGS

    def columns(self, parts: tuple[str, ...], namespace: str | None) -> None:
        return None

    def begin(self, path: str) -> None:
        return None


def add_planning_repository(access: Access) -> None:
    listing = Listing((NAME,), sorted(x.name for x in FOLDER.iterdir()))
    found = read_folder(Folder(listing, _Files())).scripts
    scripts = [x if x.is_bi else replace(x, namespace=LAKEHOUSE) for x in found]
    request = RepoRequest(repository=NAME, workspace=NAME, scripts=scripts, covers=["."])
    record_repository(request, access, "deploy", lambda *_: None)
