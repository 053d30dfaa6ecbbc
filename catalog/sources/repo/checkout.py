"""Lists and opens the files of a folder, and nothing outside it."""

import os
import re
from collections.abc import Iterator, Sequence
from configparser import ConfigParser
from configparser import Error as ConfigError
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from catalog.commands.files import byte_limit, identity, repository_of
from catalog.facts import BadInputError, LimitError
from catalog.readers.archives import unpack
from catalog.readers.repo.model import Settings, Skipped
from catalog.runtime.environment import DEFAULT_UPLOAD_BYTES
from catalog.sources.repo.settings import SettingsFile
from catalog.text.encoding import Encoding, decode_text
from catalog.text.patterns import ignore_patterns

#: Other people's code, which a folder with no .gitignore may hold.
INSTALLED = {"node_modules", "site-packages", "__pycache__"}
LEADS_OUT = Skipped("symlink", "It leads out of the folder.")
BROKEN_LINK = Skipped("symlink", "It leads nowhere.")
BAD_NAME = Skipped("file", "Its name is not valid text.")


class _Ignores(NamedTuple):
    folder: Path
    patterns: GitIgnoreSpec

    def verdict(self, path: Path, *, is_folder: bool) -> bool | None:
        name = path.relative_to(self.folder).as_posix() + "/" * is_folder
        return self.patterns.check_file(name).include


def _ignores_of(folder: Path) -> list[_Ignores]:
    try:
        text = decode_text((folder / ".gitignore").read_bytes(), None)[0]
    except (OSError, BadInputError):
        return []
    return [_Ignores(folder, ignore_patterns(text))]


def _is_ignored(path: Path, rules: Sequence[_Ignores], *, is_folder: bool) -> bool:
    verdicts = (x.verdict(path, is_folder=is_folder) for x in reversed(rules))
    return next((x for x in verdicts if x is not None), False)


def checkouts(paths: Sequence[Path], options: Settings, encoding: str | None) -> list["Checkout"]:
    """The paths that are in one repository are read together."""
    groups: dict[Path, list[Path]] = {}
    for given in paths:
        if not given.exists():
            raise BadInputError(f"{given}: No such file or folder.")
        path = given.resolve()
        groups.setdefault(repository_of(path) or Path(path.anchor), []).append(path)
    return [Checkout(found, options, encoding) for found in groups.values()]


class Checkout:
    def __init__(self, paths: Sequence[Path], options: Settings, encoding: str | None) -> None:
        self.root = Path(os.path.commonpath([x if x.is_dir() else x.parent for x in paths]))
        self._paths, self._encoding = paths, encoding
        self._top = repository_of(self.root) or self.root
        self.settings = SettingsFile(self.root, self._top, options)
        #: The workspace, if it is in a git repository, and the folder's name in that workspace.
        self.workspace, self.prefix = identity(self.root)
        self.skipped: dict[str, Skipped] = {}
        #: The folders and files that could not be opened, with the reason.
        self.unreadable: dict[str, str] = {}
        self.encodings: dict[str, Encoding] = {}
        self.files = sorted({x for path in paths for x in self._listed(path)})
        self._allowed = set(self.files)

    @property
    def place(self) -> tuple[str, ...]:
        return self.root.relative_to(self._top.parent).parts

    @property
    def repository(self) -> str:
        """Its name at its remote, as CI checks different repositories out into one folder."""
        config = ConfigParser(strict=False, interpolation=None, allow_no_value=True)
        with suppress(ConfigError, UnicodeError):
            config.read(self._top / ".git/config", encoding="utf-8")
        url = config.get('remote "origin"', "url", fallback=None) or ""
        name = re.split(r"[/\\:@]", url.partition("?")[0].rstrip("/"))[-1].removesuffix(".git")
        return name or self.workspace or self.prefix

    @property
    def covered(self) -> list[str]:
        """The folders and files that were asked for, by their names in the workspace."""
        return [identity(path)[1] for path in self._paths]

    def name_of(self, path: str) -> str:
        """A file's name in the workspace, as `import sql` gives it."""
        return path if self.prefix == "." else f"{self.prefix.rstrip('/')}/{path}"

    def state(self) -> dict[Path, tuple[int, int]]:
        """It changes when a file is saved, added or removed, or dbt's packages are installed."""
        paths = [self.root / name for name in self.files]
        paths += [x.with_name("dbt_packages") for x in paths if x.name == "dbt_project.yml"]
        found = {}
        for path in filter(None, [*paths, self.settings.path]):
            with suppress(OSError):
                status = path.stat()
                found[path] = status.st_mtime_ns, status.st_size
        return found

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _listed(self, path: Path) -> Iterator[str]:
        if not path.is_dir():
            return iter([self._relative(path)])
        above = [x for x in reversed(path.parents) if x.is_relative_to(self._top)]
        rules = [rule for folder in above for rule in _ignores_of(folder)]
        # A folder that is asked for by name is read even if git ignores it.
        return self._walk(path, [x for x in rules if not x.verdict(path, is_folder=True)])

    def _walk(self, folder: Path, rules: list[_Ignores] | None) -> Iterator[str]:
        """With no `rules`, ignored and excluded files are listed too."""
        rules = None if rules is None else rules + _ignores_of(folder)
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            self.unreadable[self._relative(folder)] = f"{error.strerror}."
            return
        for entry in entries:
            path = Path(entry.path)
            name, is_folder = self._relative(path), os.path.isdir(path)  # noqa: PTH112
            if is_folder and (entry.name.startswith(".") or entry.name in INSTALLED):
                continue
            if rules is not None and (
                _is_ignored(path, rules, is_folder=is_folder)
                or self.settings.excludes(name + "/" * is_folder)
            ):
                continue
            if not name.isprintable():
                self.skipped[ascii(name)[1:-1]] = BAD_NAME
            elif entry.is_symlink():
                yield from self._linked(path, name, is_folder=is_folder, follows=rules is None)
            elif is_folder and not os.path.exists(path / "pyvenv.cfg"):  # noqa: PTH110
                yield from self._walk(path, rules)
            elif entry.is_file():
                yield name

    def _linked(self, path: Path, name: str, *, is_folder: bool, follows: bool) -> Iterator[str]:
        """A linked folder is read under its own name, unless it is an installed package."""
        target = Path(os.path.realpath(path))
        if not target.is_relative_to(self.root):
            self.skipped[name] = LEADS_OUT
        elif not is_folder and os.path.isfile(target):  # noqa: PTH113
            yield name
        elif not is_folder:
            self.skipped[name] = BROKEN_LINK
        elif follows and not path.is_relative_to(target):
            inside = f"{self._relative(target)}/"
            yield from (f"{name}/{x[len(inside) :]}" for x in self.files if x.startswith(inside))

    def files_under(self, folder: str) -> list[str]:
        path = self.root / folder
        if not (path.is_dir() and path.resolve().is_relative_to(self.root)) or ".." in path.parts:
            return []
        found = sorted(self._walk(path, None))
        self._allowed.update(found)
        return found

    def members(self, path: str, pattern: str) -> dict[str, bytes]:
        """An archive may be of any size, as its extracts and pictures are not unpacked."""
        if path not in self._allowed:
            return {}
        limit, wanted = (
            byte_limit("MAX_UPLOAD_BYTES", DEFAULT_UPLOAD_BYTES),
            re.compile(pattern, re.I),
        )
        try:
            with (self.root / path).open("rb") as file:
                return unpack(path, file, wanted, limit)
        except OSError as error:
            raise BadInputError(f"{path} cannot be opened: {error.strerror}.") from None

    def text(self, path: str) -> str | None:
        if path not in self._allowed:
            return None
        file, limit = self.root / path, byte_limit("MAX_UPLOAD_BYTES", DEFAULT_UPLOAD_BYTES)
        try:
            if file.stat().st_size > limit:
                raise LimitError(path, "MAX_UPLOAD_BYTES", limit)
            text, encoding = decode_text(file.read_bytes(), self._encoding)
        except OSError as error:
            raise BadInputError(f"{path} cannot be opened: {error.strerror}.") from None
        if encoding:
            self.encodings[path] = encoding
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
