"""Finds, names and reads the files that a command is given."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import click
from rich.console import Console
from rich.progress import Progress

from catalog.commands.encoding import stream_of, text_of
from catalog.facts import LimitError
from catalog.runtime.environment import DEFAULT_UPLOAD_BYTES
from catalog.text.encoding import TextStream

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

STANDARD_INPUT = Path("-")

paths_argument = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path)
)


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    found: list[Path] = []
    for place, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        shown = (name for name in files if not name.startswith("."))
        wanted = (x for x in shown if "".join(x.rpartition(".")[1:]).lower() in suffixes)
        found += map(Path(place).joinpath, wanted)
    return sorted(found, key=lambda file: file.parts)


def files_in(path: Path, suffixes: Collection[str]) -> list[Path]:
    """A file stands for itself, and a folder for the files of these kinds in it."""
    if not path.exists() and path != STANDARD_INPUT:
        raise click.ClickException(f"{path}: No such file or folder.")
    if not path.is_dir():
        return [path]
    found = files_under(path, suffixes)
    if not found:
        raise click.ClickException(f"{path} holds no file that ends in {', '.join(suffixes)}.")
    return found


def repository_of(path: Path) -> Path | None:
    """The root of the git checkout that holds this absolute path."""
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def identity(path: Path) -> tuple[str | None, str]:
    """A workspace and a name that are alike from any folder, and in any clone of a repository."""
    if path == STANDARD_INPUT:
        return None, ""
    path = path.resolve()
    root = repository_of(path)
    name = click.format_filename((path.relative_to(root) if root else path).as_posix())
    return click.format_filename(root.name) if root else None, name


def identities(files: Iterable[Path]) -> dict[Path, tuple[str | None, str]]:
    """`identity` for many files, which looks for each folder's repository once."""
    of_folder, found = cache(identity), {}
    for file in files:
        if file == STANDARD_INPUT or file.is_symlink():
            found[file] = identity(file)
        else:
            workspace, folder = of_folder(file.parent.absolute())
            before = "" if folder == "." else f"{folder.rstrip('/')}/"
            found[file] = workspace, before + click.format_filename(file.name)
    return found


def name_of(paths: Sequence[Path]) -> str:
    """What an import of these paths is called. It is alike in any clone of a repository."""
    whole = ("/".join(filter(None, identity(path))).removesuffix("/.") for path in paths)
    names = sorted({name or "standard input" for name in whole})
    return names[0] + (f" and {len(names) - 1:,} more" if names[1:] else "")


def byte_limit(setting: str, default: int) -> int:
    """Read from the environment, as a command that works on a server loads no settings."""
    given = os.environ.get(f"HEADWATER_{setting}", "").strip()
    return int(given) if given.isdecimal() else default


class _Unpacking(io.RawIOBase):
    def __init__(self, path: Path, packed: io.BufferedIOBase) -> None:
        self._path, self._file = path, gzip.GzipFile(fileobj=packed)
        self._limit = byte_limit("MAX_UPLOAD_BYTES", DEFAULT_UPLOAD_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        try:
            count = self._file.readinto(buffer)
        except (OSError, EOFError, zlib.error) as error:
            raise click.ClickException(f"{self._path}: It is not valid gzip: {error}") from None
        if self._file.tell() > self._limit:
            over = LimitError(f"{self._path}, unpacked,", "MAX_UPLOAD_BYTES", self._limit)
            raise click.ClickException(str(over))
        return count


def _unpacked(path: Path, file: io.BufferedReader) -> io.BufferedReader:
    is_packed = file.peek(2).startswith(b"\x1f\x8b")
    return io.BufferedReader(_Unpacking(path, file)) if is_packed else file


class FileReader:
    """Reads files under a progress bar."""

    def __init__(self, files: Sequence[Path], encoding: str | None = None) -> None:
        self.encoding = encoding
        console = Console(stderr=True)
        self._progress = Progress(
            console=console,
            transient=True,
            disable=not console.is_terminal,
            # Results would otherwise go to standard error, even when the output is piped.
            redirect_stdout=sys.stdout.isatty(),
        )
        total = sum(file.stat().st_size for file in files if file.is_file())
        self._task = self._progress.add_task("Importing", total=total)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()

    @contextmanager
    def reading(self, path: Path) -> Iterator[io.BufferedReader]:
        if path == STANDARD_INPUT:
            yield io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
            return
        try:
            file = path.open("rb")
        except OSError as error:
            raise click.ClickException(f"{path}: {error.strerror}.") from None
        with file:
            # A pipe has no size. Making a large buffer takes longer than reading a small file.
            size = (
                min(1 << 20, os.fstat(file.fileno()).st_size + 4096) if path.is_file() else 1 << 20
            )
            tracked = self._progress.wrap_file(file, task_id=self._task)
            yield io.BufferedReader(cast(io.RawIOBase, tracked), size)

    def read_bytes(self, path: Path) -> bytes:
        with self.reading(path) as file:
            return file.read()

    def read_text(self, path: Path) -> str:
        """The file may be gzipped."""
        with self.reading(path) as file:
            return text_of(path, _unpacked(path, file).read(), self.encoding)

    @contextmanager
    def reading_lines(self, path: Path) -> Iterator[TextStream]:
        """For a file of records, in which damage costs one record. It may be gzipped."""
        with self.reading(path) as file:
            yield stream_of(path, _unpacked(path, file), self.encoding)

    def show(self, stage: str, fraction: float | None = None) -> None:
        """For work that is not measured in bytes. With no `fraction`, the bar only pulses."""
        if fraction is None:
            # A task that has had a total cannot lose it.
            self._progress.remove_task(self._task)
            self._task = self._progress.add_task(stage, total=None)
        else:
            self._progress.update(self._task, description=stage, total=1, completed=fraction)
