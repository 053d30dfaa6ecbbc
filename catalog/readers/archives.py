"""Unpacks members of a zip file in memory, under the limit for uploads."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import BinaryIO

from catalog.facts import BadInputError, LimitError

# Python unpacks the other methods with no bound on memory.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextmanager
def opened(filename: str, file: BinaryIO) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except BadInputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise BadInputError(f"{filename} is not a sound zip file: {error}") from None


def path_of(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def is_litter(path: PurePosixPath) -> bool:
    return "__MACOSX" in path.parts or path.name.startswith((".", "~$"))


def content_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise BadInputError(f"{member.filename} has a password. Zip it with none.")
    if member.compress_type not in BOUNDED_METHODS:
        raise BadInputError(f"{member.filename} is not compressed with Deflate. Zip it again.")
    with archive.open(member) as file:
        return file.read(member.file_size)


def unpack(filename: str, file: BinaryIO, wanted: re.Pattern[str], limit: int) -> dict[str, bytes]:
    """The members that are wanted, by their paths. `limit` is for all of them together."""
    with opened(filename, file) as archive:
        members = {path_of(x): x for x in archive.infolist() if not x.is_dir()}
        members = {k: x for k, x in members.items() if not is_litter(k) and wanted.search(str(k))}
        if sum(member.file_size for member in members.values()) > limit:
            raise LimitError(f"{filename}, unpacked,", "MAX_UPLOAD_BYTES", limit)
        return {str(path): content_of(archive, member) for path, member in members.items()}
