"""The tables in an upload: CSV, an Excel workbook, or a zip of these. Nothing touches the disk."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from catalog.facts import BadInputError, LimitError
from catalog.readers import archives, limits, tables
from catalog.readers.links.packages import (
    MAX_MODEL_BYTES,
    MODEL_SUFFIXES,
    Package,
    is_model,
    read_package,
)
from catalog.text.encoding import Encoding, decode_text

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
ZIP_MARK, OLD_EXCEL_MARK = b"PK", b"\xd0\xcf\x11\xe0"
WORKBOOK = "xl/workbook.xml"
EXCEL_ROWS = 2**20
LINE = re.compile(r"[^\n]*\n|[^\n]+")
BYTES_A_CELL = 8


class Sheet(NamedTuple):
    #: The file, and the sheet if its workbook has several.
    place: str
    #: What it is called, with no folder and no suffix.
    stem: str
    #: None if no header was found.
    table: tables.Table | None
    is_blank: bool = False
    #: None for UTF-8, and for a workbook.
    encoding: Encoding | None = None


def stem_of(filename: str) -> str:
    name = filename.replace("\\", "/").rpartition("/")[2]
    return re.sub(r"(?i)\.(csv|tsv|txt|xlsx|zip)$", "", name)


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def with_files(filename: str, data: bytes, files: Mapping[str, bytes]) -> bytes:
    """An upload with these files added, which makes it a zip if it was none."""
    buffer = io.BytesIO(data)
    if _is_zip(data):
        try:
            with zipfile.ZipFile(buffer) as archive:
                is_workbook = WORKBOOK in archive.namelist()
        except (zipfile.BadZipFile, ValueError, RuntimeError):
            # Reading it will say what is wrong.
            return data
        if not is_workbook:
            with zipfile.ZipFile(buffer, "a") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
            return buffer.getvalue()
    suffix = ".xlsx" if _is_zip(data) else ".csv"
    return zipped({filename + suffix * (not filename.lower().endswith(SUFFIXES)): data, **files})


class Unpacker:
    """All that it unpacks counts toward one limit."""

    def __init__(self, limit: int, is_header: tables.IsHeader, encoding: str | None) -> None:
        self._limit, self._left = limit, limit
        self._is_header, self._encoding = is_header, encoding
        #: The custom models of a zip. They are all here before its first sheet is given.
        self.packages: list[Package] = []
        #: Why a model was not read. The bundle may not need it.
        self.notes: list[str] = []

    def sheets(self, filename: str, data: bytes) -> Iterator[Sheet]:
        if len(data) > self._limit:
            raise LimitError(filename, "MAX_UPLOAD_BYTES", self._limit)
        if data.startswith(OLD_EXCEL_MARK):
            raise BadInputError(f"{filename} is .xls, or has a password. Save it as .xlsx or CSV.")
        if not _is_zip(data):
            yield self._csv(filename, data)
            return
        members = self._members(filename, data)
        if WORKBOOK in members:
            yield from self._workbook(filename, members)
            return
        for name in sorted(x for x in members if x.lower().endswith(MODEL_SUFFIXES)):
            if is_model(content := members.pop(name)):
                try:
                    self.packages.append(read_package(name, content))
                except BadInputError as error:
                    self.notes.append(str(error))
        for name, content in sorted(members.items()):
            if name.lower().endswith(".xlsx"):
                yield from self._workbook(name, self._members(name, content))
            else:
                yield self._csv(name, content)

    def _spend(self, filename: str, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise LimitError(f"{filename}, unpacked,", "MAX_UPLOAD_BYTES", self._limit)

    def _members(self, filename: str, data: bytes) -> dict[str, bytes]:
        with archives.opened(filename, io.BytesIO(data)) as archive:
            is_workbook = WORKBOOK in archive.namelist()
            wanted = [x for x in archive.infolist() if is_workbook or _is_wanted(x)]
            self._spend(filename, sum(member.file_size for member in wanted))
            return {member.filename: archives.content_of(archive, member) for member in wanted}

    def _csv(self, filename: str, data: bytes) -> Sheet:
        try:
            text, encoding = decode_text(data, self._encoding)
        except BadInputError as error:
            raise BadInputError(f"{filename}: {error}") from None
        if text.count("\n") > limits.most_parts("MAX_UPLOAD_BYTES", self._limit):
            raise limits.too_many(filename, "lines", "MAX_UPLOAD_BYTES", self._limit)
        table = tables.read_csv(_lines(text.replace("\0", "")), self._is_header)
        return Sheet(filename, stem_of(filename), table, not text.strip(tables.INVISIBLE), encoding)

    def _workbook(self, filename: str, members: Mapping[str, bytes]) -> Iterator[Sheet]:
        # Slow to import.
        from openpyxl import load_workbook

        try:
            with warnings.catch_warnings(action="ignore"):
                book = load_workbook(io.BytesIO(zipped(members)), read_only=True, data_only=True)
                filled: dict[str, list[tables.Row]] = {}
                for sheet in book.worksheets:
                    sheet.reset_dimensions()
                    rows = enumerate(islice(sheet.iter_rows(values_only=True), EXCEL_ROWS), 1)
                    found = filled[sheet.title] = []
                    for number, cells in rows:
                        # The empty cells before a far one take no room in the file.
                        self._spend(filename, cells.count(None) * BYTES_A_CELL)
                        if any(cells):
                            found.append(tables.sheet_row(number, cells))
        except LimitError:
            raise
        except Exception as error:
            raise BadInputError(f"{filename} is not a sound Excel workbook: {error}") from None
        for title, found in filled.items():
            table = tables.read_table(found, self._is_header)
            if len(filled) == 1:
                yield Sheet(filename, stem_of(filename), table)
            elif found:
                yield Sheet(f"{filename}, sheet {title}", stem_of(title), table)


def _is_zip(data: bytes) -> bool:
    return data.startswith(ZIP_MARK) and data[2:3] < b"\t"


def _is_wanted(member: zipfile.ZipInfo) -> bool:
    path = archives.path_of(member)
    may_be_model = path.suffix.lower() in MODEL_SUFFIXES and member.file_size <= MAX_MODEL_BYTES
    return (path.suffix.lower() in SUFFIXES or may_be_model) and not archives.is_litter(path)


def _lines(text: str) -> Iterator[str]:
    """Unlike `io.StringIO`, it makes no copy that is four times the size."""
    return (match[0] for match in LINE.finditer(text))
