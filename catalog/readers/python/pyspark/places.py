"""Where a reader or a writer keeps its data, by its format and options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import traverse_scope

from catalog.readers import names
from catalog.readers.python.libraries import Call, Handle
from catalog.readers.python.pyspark import sql_text
from catalog.readers.sql.syntax.cursor import split_name
from catalog.readers.streams import stream_addresses
from catalog.readers.unknowns import UNKNOWN, has_unknown, unknown

FILE_FORMATS = ("parquet", "csv", "json", "orc", "text", "xml", "avro", "delta", "cloudfiles")
#: These make rows up, or throw them away.
NO_DATASET = ("rate", "rate-micro-batch", "console", "noop", "memory")
DATABASES = ("jdbc", "postgresql", "mysql", "sqlserver", "redshift", "snowflake", "sqldw", "spark")
JDBC_URL = re.compile(
    r"jdbc:(\w+):(?:\w+:)?@?/{0,2}(?:[^/@]*@)?([^/;?:@]+)(:[^/;?:]+)?[/:]?([^;?]*)"
)
JDBC_DATABASE = re.compile(r";\s*database(?:Name)?=([^;]+)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Configured(Handle):
    """What readers and writers share."""

    holds_data = True

    format: str = field(default="", kw_only=True)
    #: By name in lower case.
    options: Mapping[str, str] = field(default_factory=dict, kw_only=True)

    def with_options(self, given: Mapping[str, object], call: Call) -> Self:
        added = {call.text(k).lower(): call.text(x) for k, x in given.items() if x is not None}
        return replace(self, options={**self.options, **added})

    def configured(self, call: Call) -> Self | None:
        if call.name in ("format", "using"):
            return replace(self, format=call.text(call.argument(0, "source")).lower())
        if call.name == "option":
            return self.with_options(
                {call.text(call.argument(0, "key")): call.argument(1, "value")}, call
            )
        return self.with_options(call.keywords, call) if call.name == "options" else None

    @property
    def kind(self) -> str:
        """`net.snowflake.spark.snowflake` is `snowflake`."""
        return self.format.rpartition(".")[2]

    @property
    def is_database(self) -> bool:
        return self.kind in DATABASES

    def topics(self) -> list[str]:
        return (
            stream_addresses(self.kind, self.options) if self.kind in names.STREAM_SCHEMES else []
        )

    def table_given(self, location: str) -> str | None:
        """Some formats are given a table's name where others are given a path."""
        if self.kind == "bigquery":
            return (location or self.options.get("table", "")).replace(":", ".") or None
        return location if self.kind == "iceberg" and "/" not in location else None

    def database_table(self, name: str) -> str:
        """As an address, such as `postgres://host:5432/shop.public.orders`."""
        url, parts = self.options.get("url", ""), [x.text for x in split_name(name.strip())]
        if found := JDBC_URL.match(url):
            scheme, host, port, database = found.groups()
            database = next(iter(JDBC_DATABASE.findall(url)), database)
        else:
            scheme, host, port = self.kind, self.options.get("host", ""), self.options.get("port")
            port, database = port and f":{port}", self.options.get("database", "")
        scheme = names.SCHEME_SPELLINGS.get(scheme, {"mariadb": "mysql"}.get(scheme, scheme))
        if scheme == "snowflake":
            host = (host or self.options.get("sfurl", "")).rpartition("//")[2].partition(".")[0]
            outer = [self.options.get("sfdatabase"), self.options.get("sfschema", "public")]
        elif scheme in ("mysql", "oracle"):
            outer = [database]
        else:
            outer = [database, {"mssql": "dbo"}.get(scheme, "public")]
        if scheme not in names.PLATFORMS or not host or has_unknown(f"{host}{port}{outer[0]}"):
            # Only the variables are kept, as the rest of an address may hold a password.
            variable = UNKNOWN.search(f"{host}{port}{outer[0]}" if found else url)
            return f"{variable[0] if variable else unknown('url')}/{'.'.join(parts)}"
        full = [*outer[: max(len(outer) + 1 - len(parts), 0)], *parts]
        port = port or (f":{names.DEFAULT_PORTS[scheme]}" if scheme in names.DEFAULT_PORTS else "")
        return f"{scheme}://{host}{port}/{'.'.join(filter(None, full))}"

    def database_query(self, text: str) -> str | None:
        """The query in Spark's dialect, with addresses for its tables."""
        dialect = names.platform(self.database_table("x")).dialect
        try:
            tree = sqlglot.parse_one(
                text, dialect=dialect if dialect in sqlglot.Dialect.classes else None
            )
            tables = [
                x
                for scope in traverse_scope(tree)
                for x in scope.sources.values()
                if isinstance(x, exp.Table)
            ]
            for table in {id(x): x for x in tables}.values():
                address = self.database_table(".".join(part.name for part in table.parts))
                table.replace(exp.table_(address, "delta", quoted=True, alias=table.alias_or_name))
            return tree.sql(sql_text.DIALECT, comments=False)
        except SqlglotError:
            return None
