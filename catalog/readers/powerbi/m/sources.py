"""The functions that start a query from something other than a database."""

from collections.abc import Callable
from dataclasses import replace

from catalog.readers.bi.connections import without_login
from catalog.readers.bi.model import Table
from catalog.readers.powerbi.m.access import either, path_in
from catalog.readers.powerbi.m.connectors import Server
from catalog.readers.powerbi.m.steps import changed, file_rows, is_nested, rows_of, united
from catalog.readers.powerbi.m.values import (
    Call,
    Content,
    NotFollowedError,
    Rows,
    computed,
    names_of,
    text_of,
)
from catalog.readers.repo.documents import listed

FILES = "File.Contents", "Web.Contents", "Web.BrowserContents", "AzureStorage.BlobContents"
FEEDS = "OData.Feed", "SharePoint.Tables", "AzureStorage.DataLakeContents"
FOLDERS = (
    *("Folder.Files", "Folder.Contents", "SharePoint.Files", "SharePoint.Contents"),
    *("AzureStorage.Blobs", "AzureStorage.DataLake", "Hdfs.Files", "Hdfs.Contents"),
)
DOCUMENTS = (
    *("Csv.Document", "Json.Document", "Parquet.Document", "Xml.Document", "Xml.Tables"),
    *("Html.Table", "DeltaLake.Table"),
)
#: Each lists the sheets or tables of one file.
BOOKS = "Excel.Workbook", "Access.Database", "Pdf.Tables", "Web.Page"
SHEET_FACTS = "Name", "Item", "Kind", "Hidden", "Id"


def _content(call: Call) -> object:
    location, options = text_of(call[0]), call[1]
    if isinstance(options, dict) and options.get("RelativePath"):
        location = path_in(location, text_of(options["RelativePath"]))
    return Content(without_login(location).strip(), call.line, call.name in FOLDERS)


def _document(call: Call, given: object) -> object:
    if isinstance(given, list):
        return either(call, [_document(call, x) for x in given])
    return file_rows(given) if isinstance(given, Content) else computed([given])


def _book(call: Call) -> Rows:
    return Rows(None, SHEET_FACTS, False, {"Data": rows_of(call, _document(call, call[0]))})


def _typed_rows(call: Call, names: object, rows: object) -> Rows:
    """Their values are not kept."""
    value = computed([rows])
    if value.relations or is_nested(rows):
        raise NotFollowedError
    if not isinstance(names, list) or not names:
        return rows_of(call, value)
    if value.cells and isinstance(rows, list) and all(isinstance(x, list) for x in rows):
        columns = [either(call, x) for x in zip(*rows, strict=False)]
        return _made(call, dict(zip(names_of(names), columns, strict=False)))
    if value.cells and names[1:]:
        raise NotFollowedError
    return _made(call, dict.fromkeys(names_of(names), value))


def _made(call: Call, columns: dict[str, object]) -> Rows:
    return changed(call, Rows(is_open=False), columns)


def _from_list(call: Call) -> Rows:
    value = either(call, listed(call[0]))
    names = names_of(call[2]) if isinstance(call[2], list) else ["Column1"]
    return _made(call, dict.fromkeys(names, value))


def _from_columns(call: Call) -> Rows:
    if not isinstance(columns := call[0], list):
        raise NotFollowedError
    names = names_of(call[1]) if call[1] else [f"Column{n + 1}" for n in range(len(columns))]
    return _made(call, dict(zip(names, columns, strict=False)))


def _from_records(call: Call) -> Rows:
    value = either(call, listed(call[0]))
    return _made(call, value) if isinstance(value, dict) else rows_of(call, value)


def _record_to_table(call: Call) -> Rows:
    given = call[0]
    value = either(call, list(given.values())) if isinstance(given, dict) else given
    return _made(call, {"Name": None, "Value": value})


def _combine(call: Call) -> Rows:
    return united(call, listed(call[0]))


def _native_query(call: Call) -> Rows:
    target = call[0]
    if isinstance(target, Server):
        return target.query(call[1], call.line)
    if isinstance(target, Rows) and isinstance(target.origin, Table):
        known = target.origin.connection
        path = (known.database,) if known.database else ()
        host = (known.address or "").partition("://")[2]
        return Server(known.platform, host, path, name=known.name).query(call[1], call.line)
    gap = call.gap("The connection of a native query is not known.")
    return replace(found := rows_of(call, computed([target])), gaps=found.gaps or (gap,))


SOURCES: dict[str, Callable[[Call], object]] = {
    **dict.fromkeys((*FILES, *FEEDS, *FOLDERS), _content),
    **dict.fromkeys(DOCUMENTS, lambda call: _document(call, call[0])),
    **dict.fromkeys(BOOKS, _book),
    "#table": lambda call: _typed_rows(call, call[0], call[1]),
    "Record.ToTable": _record_to_table,
    "Table.Combine": _combine,
    "Table.FromColumns": _from_columns,
    "Table.FromList": _from_list,
    "Table.FromRecords": _from_records,
    "Table.FromRows": lambda call: _typed_rows(call, call[1], call[0]),
    "Table.FromValue": lambda call: _made(call, {"Value": call[0]}),
    "Value.NativeQuery": _native_query,
}
