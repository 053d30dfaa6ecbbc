"""A database's SQLAlchemy URI as a connection. Nothing of its credentials is kept."""

import re
from urllib.parse import parse_qsl, unquote

from catalog.readers.bi.connections import SPELLINGS, connection_to
from catalog.readers.repo.model import BiConnection

_URI = re.compile(r"\s*([a-z]\w*)(?:\+[\w+-]*)?://(.*)", re.IGNORECASE | re.DOTALL)
_OPTIONS = re.compile(r"\?(?=[\w.-]+=)")
_SERVER = re.compile(r"(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[{<%]|^\$")
#: What the path of a URI means, by platform. On others it says nothing of tables' names.
_DATABASE_FIRST = {
    *("postgres", "redshift", "mssql", "snowflake", "trino", "presto", "oracle"),
    *("cockroachdb", "vertica", "db2", "netezza", "risingwave", "materialize"),
}
_SCHEMA_LAST = {
    *("mysql", "hive", "clickhouse", "starrocks", "doris", "pydoris", "impala", "teradata"),
    *("teradatasql", "singlestoredb", "awsathena", "bigquery", "databricks", "databend"),
}
_FILES = {"sqlite", "duckdb", "shillelagh", "gsheets"}


def _split(rest: str) -> tuple[str, str, dict[str, str]]:
    """Its server, path and options. A password may hold `@`, `/` and `?`, and an option `@`."""
    before, at, after = rest.partition("@")
    if at and not re.match(r"[^:/?]*(?::\d+)?(?:/[^?]*)?\?[\w.-]+=", before):
        rest = after
    elif at and ":" in before and re.match(rf"{_SERVER.pattern}/", after):
        # What looks like a port, a path and an option may be a password.
        return "", "", {}
    place, *options = _OPTIONS.split(rest, maxsplit=1)
    server, _, path = place.rpartition("@")[2].strip().rstrip("?").partition("/")
    return server, unquote(path), dict(parse_qsl("".join(options)))


def _known(text: str | None) -> str | None:
    return None if not text or _PLACEHOLDER.search(text) else text


def connection_of(name: str, uri: str) -> BiConnection:
    """Where a placeholder stands for a part of the URI, that part is left out."""
    found = _URI.fullmatch(uri)
    if not found:
        return connection_to(None, name=name)
    platform = SPELLINGS.get(found[1].lower(), found[1].lower())
    server, path, options = _split(found[2])
    if platform in _FILES or not _SERVER.fullmatch(server):
        server = ""
    database = schema = None
    if platform in _DATABASE_FIRST:
        database, _, schema = path.partition("/")
        database = database or options.get("service_name") or options.get("database")
    elif platform in _SCHEMA_LAST:
        database, _, schema = path.rpartition(".")
        database = database or options.get("catalog") or options.get("catalog_name")
    if platform == "bigquery":
        database = database or server
    if platform == "awsathena":
        # Its producers leave the port out.
        server = server.partition(":")[0]
    schema = schema or options.get("schema")
    return connection_to(
        platform, server, database=_known(database), schema=_known(schema), name=name
    )
