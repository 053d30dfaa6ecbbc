"""A revision of a git repository: its files, and how the working tree differs from it."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from catalog.facts import BadInputError

LINK, SUBMODULE = b"120000", b"160000"


def _names(listed: bytes) -> set[str]:
    return {os.fsdecode(name) for name in listed.split(b"\0") if name}


class Revision:
    def __init__(self, top: Path, name: str) -> None:
        self.top, self.name = top, name
        try:
            found = self._git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        except BadInputError as error:
            if name != "HEAD":
                advice = f"In a shallow clone, fetch it first. {error}"
                raise BadInputError(f"{name} is not a revision in {top}. {advice}") from None
            # Before the first commit, every file is new.
            found = self._git("hash-object", "-t", "tree", "--stdin", given=b"")
        self._commit = found.decode().strip()

    def _git(self, *arguments: str, given: bytes | None = None) -> bytes:
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self.top, input=given, capture_output=True, check=False
            )
        except OSError as error:
            raise BadInputError(f"git cannot be run: {error.strerror}.") from None
        if done.returncode:
            raise BadInputError(f"git says: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def changed(self) -> set[str]:
        """The files that are added, edited or deleted since, whether or not git has been told."""
        tracked = self._git("diff", "--name-only", "--no-renames", "-z", self._commit, "--")
        new = self._git("ls-files", "--others", "--exclude-standard", "-z")
        return _names(tracked + new)

    def present(self) -> set[str]:
        """The files of the working tree that git tracks, or would."""
        return _names(self._git("ls-files", "--cached", "--others", "--exclude-standard", "-z"))

    def _entries(self) -> Iterator[tuple[bytes, bytes, str]]:
        for entry in filter(None, self._git("ls-tree", "-r", "-z", self._commit).split(b"\0")):
            about, _, name = entry.partition(b"\t")
            mode, _, blob = about.split()
            yield mode, blob, os.fsdecode(name)

    def write(self, folder: Path, is_wanted: Callable[[str], bool]) -> list[str]:
        """Writes its files as git stores them, so no filter or hook runs. Gives the submodules."""
        entries = [x for x in self._entries() if is_wanted(x[2])]
        files = [x for x in entries if x[0] != SUBMODULE and ".." not in Path(x[2]).parts]
        # Links come last, so that nothing is written through one.
        files.sort(key=lambda x: x[0] == LINK)
        data = self._git("cat-file", "--batch", given=b"".join(x[1] + b"\n" for x in files))
        end = -1
        for mode, _, name in files:
            start = data.index(b"\n", end + 1) + 1
            size = data[end + 1 : start].split()[-1]
            if not size.isdigit():
                raise BadInputError(f"git does not have {name} as of {self.name}. Fetch it first.")
            end, path = start + int(size), folder / name
            if mode != LINK:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data[start:end])
            elif path.parent.resolve().is_relative_to(folder.resolve()):
                with suppress(OSError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.symlink_to(os.fsdecode(data[start:end]))
        return [name for mode, _, name in entries if mode == SUBMODULE]
