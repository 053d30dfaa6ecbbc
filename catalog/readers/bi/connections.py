"""A BI file's connection: its platform, its address, and what the user has set for it."""

import re

from msgspec.structs import replace

from catalog.readers import names
from catalog.readers.repo.model import BiConnection, Settings
from catalog.readers.sql import DIALECTS
from catalog.readers.unknowns import has_unknown, readable

#: The tools' words for a platform, where they are not its scheme.
SPELLINGS = names.SCHEME_SPELLINGS | {
    "athena": "awsathena",
    "azure_sqldb": "mssql",
    "azure_sql_dw": "mssql",
    "clickhousedb": "clickhouse",
    "fabric": "fabric-warehouse",
    "greenplum": "postgres",
    "hadoophive": "hive",
    "mariadb": "mysql",
}
#: Their producers leave the port out.
WITHOUT_PORT = {"snowflake", "databricks", "fabric-warehouse"}
SERVER = re.compile(r"(?:[\w+.-]+://|tcp:)?(?:[^/]*@)?(\[[^]]*\]|[^/:,;?]*)(?:[:,]\s*(\d+))?")
LOGIN = re.compile(r"(?<=://)[^/]*@|[?#].*", re.DOTALL)
FABRIC_HOST = re.compile(r"\.datawarehouse\.(?:fabric\.microsoft\.com|pbidedicated\.windows\.net)$")


def connection_to(
    platform: str | None,
    server: str | None = None,
    port: int | str | None = None,
    *,
    database: str | None = None,
    schema: str | None = None,
    name: str | None = None,
) -> BiConnection:
    """`server` may hold a port, and credentials, which are dropped. `name` is the tool's own."""
    scheme = (platform or "").strip().lower().partition("+")[0]
    scheme = SPELLINGS.get(scheme, scheme)
    found = SERVER.match((server or "").strip())
    host, port = (found[1], found[2] or port) if found else ("", port)
    if not has_unknown(host):
        host = host.lower()
    if scheme == "mssql" and FABRIC_HOST.search(host):
        scheme = "fabric-warehouse"
    address = _address(scheme, host, str(port or "").strip())
    dialect = names.platform(f"{scheme}://").dialect or (scheme if scheme in DIALECTS else None)
    if scheme == "mysql" and not schema:
        database, schema = None, database
    return BiConnection(
        readable(name or address or host or scheme or "unnamed").strip(),
        scheme or None,
        None if has_unknown(host) else address,
        dialect or None,
        database or None,
        schema or None,
    )


def without_login(location: str) -> str:
    """A web address's login, query string or fragment may hold a key."""
    return LOGIN.sub("", location) if re.search(r"://|\?(?!\\)", location) else location


def _address(scheme: str, host: str, port: str) -> str | None:
    """As OpenLineage's producers write it."""
    if scheme == "bigquery":
        return scheme
    if not (scheme and host):
        return None
    if scheme == "snowflake":
        host = host.removesuffix(".snowflakecomputing.com")
    if scheme == "redshift" and host.endswith(".redshift.amazonaws.com") and host.count(".") == 5:
        cluster, _, region = host.split(".")[:3]
        host = f"{cluster}.{region}"
    port = port if port.isdecimal() else str(names.DEFAULT_PORTS.get(scheme, ""))
    return f"{scheme}://{host}" + (f":{port}" if port and scheme not in WITHOUT_PORT else "")


def configured(connection: BiConnection, settings: Settings) -> BiConnection:
    """Its own section of `headwater.toml` overrules the file. Other settings only fill in."""
    own = settings.connections.get(connection.name)
    fallback = Settings() if connection.address or names.is_bi(connection.platform) else settings
    namespace = (own and own.namespace) or connection.namespace or fallback.namespace
    of_namespace = names.platform(namespace).dialect if namespace else None
    return replace(
        connection,
        namespace=namespace and names.source_name(namespace),
        dialect=(own and own.dialect) or connection.dialect or of_namespace or fallback.dialect,
        database=(own and own.default_catalog) or connection.database or fallback.default_catalog,
        schema=(own and own.default_schema) or connection.schema or fallback.default_schema,
    )
