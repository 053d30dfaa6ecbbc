"""A folder as its readers see it. They open no file and read no environment variable themselves."""

import logging
import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from catalog.facts import BadInputError, Gap, OverLimitError
from catalog.readers.repo.model import Findings, Settings, Skipped
from catalog.readers.sql.model import ColumnTypes

T = TypeVar("T")
TOO_MUCH = "Reading it takes too much memory, or it is nested too deeply."

logger = logging.getLogger(__name__)


class Listing(Struct, frozen=True):
    #: The folder's own name, after those of its parents within the repository.
    place: tuple[str, ...]
    #: Sorted, and without those that are ignored or excluded.
    files: list[str]
    #: Only the environment variables that the user has named.
    environment: dict[str, str] = {}
    #: For `import sql`: these files are rendered, and nothing else is looked for.
    only_templates: list[str] = []
    #: For `import tableau` and the like: only this tool's files are looked for.
    only_tool: str | None = None


class Outside(Protocol):
    """What the command does for the readers."""

    def text(self, path: str) -> str | None: ...

    def members(self, path: str, pattern: str) -> dict[str, bytes]: ...

    def files_under(self, folder: str) -> list[str]: ...

    def settings(self, path: str) -> Settings: ...

    def columns(self, parts: tuple[str, ...], namespace: str | None) -> ColumnTypes | None: ...

    def begin(self, path: str) -> str | None:
        """Starts the time limit anew. May give a reason not to read this file.

        The path is empty for the work between files.
        """


class Folder:
    def __init__(self, listing: Listing, outside: Outside) -> None:
        self.place, self.files = listing.place, listing.files
        self.environment: Mapping[str, str] = listing.environment
        self.only_templates, self.only_tool = listing.only_templates, listing.only_tool
        self.findings = Findings()
        self._outside, self._listed = outside, set(listing.files)
        self._taken, self._reading = set[str](), ""
        self._settings: dict[str, Settings] = {}

    def has(self, path: str) -> bool:
        return posixpath.normpath(path) in self._listed

    def text(self, path: str) -> str | None:
        """Its lines end in `\\n`. None if the folder has no such file.

        Raises `BadInputError` if it cannot be read.
        """
        return self._outside.text(posixpath.normpath(path)) if self.has(path) else None

    def members(self, path: str, pattern: str) -> dict[str, bytes]:
        """Those of a zip file in whose paths the regular expression is found, in any letter case.

        Raises `BadInputError` if it cannot be read, or they are over the limit.
        """
        return self._outside.members(path, pattern)

    def with_ignored(self, folder: str) -> list[str]:
        """The files under a folder that git usually ignores, such as dbt's installed packages."""
        found = self._outside.files_under(posixpath.normpath(folder))
        self._listed.update(found)
        return found

    def settings(self, path: str) -> Settings:
        if path not in self._settings:
            self._settings[path] = self._outside.settings(path)
        return self._settings[path]

    def add_variables(self, path: str, values: Mapping[str, object]) -> None:
        """Values that another file gives this one. Those that it already has go first."""
        given = self.settings(path)
        self._settings[path] = replace(given, variables={**values, **given.variables})

    def columns(self, parts: Sequence[str], namespace: str | None = None) -> ColumnTypes | None:
        """A table's columns, if the catalog knew them before this import."""
        return self._outside.columns(tuple(parts), namespace)

    def untaken(self, suffixes: Collection[str]) -> list[str]:
        """The files of these kinds that no reader has taken."""
        ends = tuple(suffixes)
        return [x for x in self.files if x not in self._taken and x.lower().endswith(ends)]

    def take(self, path: str, kind: str | None = None) -> None:
        """Keeps later readers from a file. With a `kind`, the summary counts it as read."""
        self._taken.add(path)
        if kind:
            self.findings.read[path] = kind
            self.findings.skipped.pop(path, None)

    def skip(self, path: str, kind: str, reason: str) -> None:
        """Files with the same kind and reason are counted together."""
        self._taken.add(path)
        self.findings.read.pop(path, None)
        self.findings.skipped[path] = Skipped(kind, reason)

    def between_files(self, work: Callable[[], T]) -> T:
        """Does work for the whole folder, outside the time limit of the file that is being read."""
        self._outside.begin("")
        try:
            return work()
        finally:
            self._outside.begin(self._reading)

    def attempt(self, path: str, read: Callable[[], T]) -> T | None:
        """Reads one file under the time limit. If that fails, it costs only that file."""
        outer, self._reading = self._reading, path
        try:
            if refusal := self._outside.begin(path):
                gap = Gap("limit", refusal)
            else:
                return read()
        except (MemoryError, RecursionError):
            gap = Gap("limit", TOO_MUCH)
        except OverLimitError as error:
            gap = Gap("limit", str(error), getattr(error, "line", None))
        except BadInputError as error:
            gap = Gap("syntax", str(error), getattr(error, "line", None))
        except EOFError:
            # The command has gone.
            raise
        except Exception:
            logger.debug("Cannot read %s", path, exc_info=True)
            gap = Gap("internal", "It has a form that Headwater cannot read.")
        finally:
            self._reading = outer
            self._outside.begin(outer)
        self._taken.add(path)
        self.findings.failed[path] = gap
        return None
