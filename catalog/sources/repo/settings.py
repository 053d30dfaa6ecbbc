"""Reads `headwater.toml`, and gives each path its settings."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from pathspec import GitIgnoreSpec

from catalog.facts import BadInputError
from catalog.readers.repo.bare_selects.patterns import pattern_of
from catalog.readers.repo.model import Settings
from catalog.readers.sql import dialect_name
from catalog.text.encoding import decode_text

FILE_NAME = "headwater.toml"


class _Section(Settings, frozen=True, forbid_unknown_fields=True):
    pass


class _File(_Section, frozen=True):
    exclude: list[str] = []
    paths: dict[str, _Section] = {}


def _dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """In TOML, `params.schema = "dw"` makes a table `params`."""
    for name, value in values.items():
        yield prefix + name, value
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{name}.")


def _over(base: Settings, own: Settings) -> Settings:
    values = {x: getattr(own, x) or getattr(base, x) for x in Settings.__struct_fields__}
    values["variables"] = base.variables | dict(_dotted(own.variables))
    values["connections"] = base.connections | own.connections
    return Settings(**values)


def _read(path: Path) -> _File:
    try:
        found = msgspec.convert(tomllib.loads(decode_text(path.read_bytes(), None)[0]), _File)
        for section in (found, *found.paths.values()):
            dialect_name(section.dialect)
            pattern_of(section.naming)
            for connection in section.connections.values():
                dialect_name(connection.dialect)
        GitIgnoreSpec.from_lines([*found.exclude, *found.paths])
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise BadInputError(f"{path}: {error}") from None
    return found


class SettingsFile:
    """The file in the folder or, within its repository, the nearest one above it."""

    def __init__(self, folder: Path, top: Path, options: Settings) -> None:
        paths = (x / FILE_NAME for x in (folder, *folder.parents) if x.is_relative_to(top))
        inside = (x for x in paths if x.is_file() and x.resolve().is_relative_to(top))
        self.path = next(inside, None)
        self._file, self._options = _read(self.path) if self.path else _File(), options
        self._folder = folder.relative_to(self.path.parent if self.path else folder)
        self._excluded = GitIgnoreSpec.from_lines(self._file.exclude)
        self._sections = [(GitIgnoreSpec.from_lines([k]), x) for k, x in self._file.paths.items()]

    def _from_file(self, path: str) -> str:
        return (self._folder / path).as_posix() + "/" * path.endswith("/")

    def excludes(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        return bool(self._file.exclude) and self._excluded.match_file(self._from_file(path))

    def of(self, path: str) -> Settings:
        """A later section goes before an earlier one, and the command's options before all."""
        settings, inside = _over(Settings(), self._file), self._from_file(path)
        for pattern, section in self._sections:
            if pattern.match_file(inside):
                settings = _over(settings, section)
        return _over(settings, self._options)
