"""M's connectors to databases, and the navigation from a server down to a table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from catalog.facts import Gap
from catalog.readers.bi.connections import connection_to
from catalog.readers.bi.model import Query, Table, input_name
from catalog.readers.powerbi.m.values import SOME_TEXT, Call, Computed, Rows, computed, text_of
from catalog.readers.repo.model import BiConnection
from catalog.readers.sql.frames import UNKNOWN_COLUMNS
from catalog.readers.unknowns import has_unknown, is_only_unknown, variables_in

GUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
SETTING = re.compile(r"""([^=;]+)=\s*("[^"]*"|'[^']*'|\{[^}]*\}|[^;]*)""")


class Connector(NamedTuple):
    platform: str
    #: How many parts a table's name has.
    depth: int = 3
    #: What its first arguments are.
    takes: tuple[str, ...] = ("server",)


WITH_DATABASE = "server", "database"
CONNECTORS = {
    "AmazonAthena.Databases": Connector("athena", takes=("name",)),
    "AmazonRedshift.Database": Connector("redshift", takes=WITH_DATABASE),
    "ApacheHiveLLAP.Database": Connector("hive", 2),
    "ApacheSpark.Tables": Connector("hive", 2),
    "AzureDataExplorer.Contents": Connector("kusto", 2, WITH_DATABASE),
    "CommonDataService.Database": Connector("dataverse", 2),
    "DB2.Database": Connector("db2", takes=WITH_DATABASE),
    "Databricks.Catalogs": Connector("databricks"),
    "Databricks.Contents": Connector("databricks"),
    "Databricks.Query": Connector("databricks"),
    "DatabricksMultiCloud.Catalogs": Connector("databricks"),
    "DatabricksMultiCloud.Query": Connector("databricks"),
    "Fabric.Warehouse": Connector("fabric", takes=()),
    "GoogleBigQuery.Database": Connector("bigquery", takes=()),
    "GoogleBigQueryAad.Database": Connector("bigquery", takes=()),
    "Impala.Database": Connector("impala", 2),
    "Kusto.Contents": Connector("kusto", 2, WITH_DATABASE),
    "Lakehouse.Contents": Connector("fabric", takes=()),
    "MariaDB.Contents": Connector("mysql", 2, WITH_DATABASE),
    "MySQL.Database": Connector("mysql", 2, WITH_DATABASE),
    "Oracle.Database": Connector("oracle"),
    "PostgreSQL.Database": Connector("postgres", takes=WITH_DATABASE),
    "PowerBI.Dataflows": Connector("dataflow", 2, ()),
    "PowerPlatform.Dataflows": Connector("dataflow", 2, ()),
    "SapHana.Database": Connector("hana", 2),
    "Snowflake.Databases": Connector("snowflake"),
    "Sql.Database": Connector("mssql", takes=WITH_DATABASE),
    "Sql.Databases": Connector("mssql"),
    "Sybase.Database": Connector("sybase", takes=WITH_DATABASE),
    "Teradata.Database": Connector("teradata", 2),
    "Vertica.Database": Connector("vertica", takes=WITH_DATABASE),
}
BY_CONNECTION_STRING = ("Odbc.DataSource", "Odbc.Query", "OleDb.DataSource", "OleDb.Query")
#: A word in the name of a driver, a provider or a protocol.
DRIVERS = {
    r"sql ?server|sqlncli|sqloledb|msoledbsql|sqlclient|^tds$": "mssql",
    r"oracle|oraoledb|msdaora": "oracle",
    r"postgres|npgsql": "postgres",
    r"mysql|mariadb": "mysql",
    r"teradata|tdoledb": "teradata",
    **{x: x for x in ("snowflake", "redshift", "bigquery", "databricks", "hive", "trino", "db2")},
}
TWO_PARTS = {"mysql", "teradata", "hive"}
#: The keys of a navigation step that name something, from the outside in.
LEVEL_KEYS = "Catalog", "lakehouseId", "warehouseId", "dataflowId", "dataflowName", "Schema"
TABLE_KEYS = "Item", "entity", "entityName"


@dataclass(frozen=True)
class Server:
    """A server, or a database or schema on it."""

    platform: str | None
    host: str = ""
    path: tuple[str, ...] = ()
    depth: int = 3
    name: str | None = None
    gaps: tuple[Gap, ...] = ()

    def _is_nameless(self, database: str) -> bool:
        """Such a database is left out of names, so that the rest can still find its table."""
        is_id = self.platform != "dataflow" and GUID.fullmatch(database) is not None
        return self.depth == 3 and (is_id or is_only_unknown(database))

    def connection(self) -> BiConnection:
        above = self.path[: self.depth - 1]
        database, schema = (*(("",) if self.depth == 2 else ()), *above, "", "")[:2]
        name = self.name or (_label(self.host) if has_unknown(self.host) else None)
        if self._is_nameless(database):
            server = name or connection_to(self.platform, self.host).name
            name, database = f"{server}/{_label(database)}", ""
        return connection_to(self.platform, self.host, database=database, schema=schema, name=name)

    def table(self, path: tuple[str, ...], line: int) -> Rows:
        """A short path starts with the schema, unless the platform has a usual one."""
        has_database = len(path) > 2 or (len(path) == 2 and self.platform in ("mssql", "postgres"))
        above = path[:1] if has_database and self.depth == 3 else ()
        found = Table(replace(self, path=above).connection(), path[len(above) :][-2:], line)
        return Rows(found, origin=found, gaps=self.gaps)

    def entity(self, schema: str, name: str, line: int) -> Rows:
        return self.table((*(self.path[:1] or ("",)), schema or "dbo", name), line)

    def query(self, sql: object, line: int) -> Rows:
        gaps = *self.gaps, *computed([sql]).gaps
        if self.platform == "kusto":
            return self._kusto(text_of(sql).strip(), line)
        if is_only_unknown(text_of(sql)):
            message = "The text of a native query is not known, so its tables are not either."
            return Rows(gaps=(*gaps, Gap("dynamic_sql", message, line)))
        return Rows(Query(self.connection(), text_of(sql), line=line), gaps=gaps)

    def _kusto(self, text: str, line: int) -> Rows:
        if found := re.fullmatch(r"(\w+)|\['([^']+)'\]", text):
            return self.table((*self.path, found[1] or found[2]), line)
        first = re.match(r"(\w+)\s*\|", text)
        read = self.table((*self.path, first[1]), line).relation if first else None
        sql = f"SELECT {UNKNOWN_COLUMNS}('KQL', NULL).* FROM {input_name(0)}"
        gap = Gap("unsupported", "A query in KQL is not followed.", line)
        return Rows(read and Query(None, sql, (read,), line), gaps=(gap,))

    def step(self, key: Mapping[str, object], line: int) -> "Server | Rows":
        levels = [text_of(key[x]) for x in LEVEL_KEYS if key.get(x) is not None]
        own = next((key[x] for x in (*TABLE_KEYS, "Name", "Id") if x in key), None)
        if own is None or (self.platform == "dataflow" and "Id" in key):
            return replace(self, path=(*self.path, *levels))
        path, kind = (*self.path, *levels, text_of(own)), key.get("Kind") or key.get("ItemKind")
        if self.platform == "fabric" and kind == "Table" and len(path) == 2:
            path = path[0], "dbo", path[1]
        if kind == "Database":
            return replace(self, path=path[-1:])
        is_table = kind in ("Table", "View") or any(x in key for x in TABLE_KEYS)
        if is_table or (kind != "Schema" and len(path) >= self.depth):
            return self.table(path, line)
        return replace(self, path=path)

    def rows(self, line: int) -> Rows:
        """Where it is used as a table. SQL Server's flat list has the names `t` and `schema.t`."""
        if self.platform == "mssql" and len(self.path) == 2:
            schema, _, name = self.path[1].rpartition(".")
            return self.table((self.path[0], schema or "dbo", name), line)
        message = f"The list of the tables of {self.connection().name} is not followed."
        return Rows(gaps=(*self.gaps, Gap("unsupported", message, line)))


def _label(text: str) -> str:
    """A parameter's name stands for its value."""
    return " ".join(variables_in(text)) or text


def server_at(platform: str | None, host: str, database: str = "", depth: int = 3) -> Server:
    if platform == "oracle":
        # `host:port/service`, or the alias of a service.
        if given := dict(re.findall(r"\(\s*(\w+)\s*=\s*([^()\s]*)", host.lower())):
            host = "{}:{}/{}".format(*(given.get(x, "") for x in ("host", "port", "service_name")))
        host, _, service = host.removeprefix("//").partition("/")
        return Server(platform, host, (service,))
    if platform == "dataverse":
        return Server(platform, host, (platform,), depth)
    return Server(platform, host, (database,) if database else (), depth)


def settings_in(connection_string: str) -> dict[str, str]:
    found = SETTING.findall(connection_string)
    return {key.strip().lower(): value.strip().strip("\"'{}") for key, value in found}


def server_of(settings: Mapping[str, str]) -> Server:
    """From the settings of a connection string. Its credentials are never looked at."""

    def first(*keys: str) -> str:
        return next((settings[x] for x in keys if settings.get(x)), "")

    driver = first("driver", "provider", "protocol").lower()
    platform = next((x for words, x in DRIVERS.items() if re.search(words, driver)), None)
    host = first("server", "data source", "host", "servername")
    host += f":{settings['port']}" if host and settings.get("port") else ""
    database = first("database", "initial catalog")
    found = server_at(platform, host, database, 2 if platform in TWO_PARTS else 3)
    return replace(found, name=_label(first("dsn")) or None)


def connect(call: Call) -> Server | Rows:
    if call.name in BY_CONNECTION_STRING:
        given = call[0]
        if isinstance(given, dict):
            settings = {key.lower(): text_of(x) for key, x in given.items()}
        else:
            text = text_of(given)
            settings = settings_in(text) or {"dsn": text if ";" not in text else SOME_TEXT}
        server, sql = server_of(settings), call[1] if call.name.endswith(".Query") else None
    else:
        connector = CONNECTORS[call.name]
        texts = {x: text_of(call[n]) for n, x in enumerate(connector.takes) if call[n] is not None}
        host, database = texts.get("server", ""), texts.get("database", "")
        server = server_at(connector.platform, host, database, connector.depth)
        server = replace(server, name=_label(texts.get("name", "")) or None)
        sql = call[2] if connector.platform == "kusto" else None
    options = {k: x for own in call.arguments if isinstance(own, dict) for k, x in own.items()}
    sql = options.get("Query", sql)
    if server.platform == "databricks" and (sql or call.name.endswith(".Query")):
        given = [options.get("Catalog"), options.get("Database")]
        server = replace(server, path=tuple(text_of(x or "") for x in given))
    return server.query(sql, call.line) if isinstance(sql, str | Computed) else server
