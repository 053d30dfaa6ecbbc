"""What pages call a source: its platform, and a short name in place of its address."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from catalog.readers import names

OTHER = "other"
#: By the scheme of a source's name.
PLATFORM_NAMES = {
    "abfss": "Azure Data Lake Storage",
    "adl": "Azure Data Lake Storage",
    "awsathena": "Athena",
    "bigquery": "BigQuery",
    "cassandra": "Cassandra",
    "clickhouse": "ClickHouse",
    "databend": "Databend",
    "databricks": "Databricks",
    "db2": "Db2",
    "dbfs": "DBFS",
    "duckdb": "DuckDB",
    "elasticsearch": "Elasticsearch",
    "fabric-warehouse": "Fabric",
    "file": "Files",
    "glue": "Glue",
    "gs": "Cloud Storage",
    "hdfs": "HDFS",
    "hive": "Hive",
    "kafka": "Kafka",
    "kinesis": "Kinesis",
    "looker": "Looker",
    "mariadb": "MariaDB",
    "metabase": "Metabase",
    "mongodb": "MongoDB",
    "mssql": "SQL Server",
    "mysql": "MySQL",
    "oracle": "Oracle",
    "placeholder": "Placeholders",
    "postgres": "PostgreSQL",
    "powerbi": "Power BI",
    "presto": "Presto",
    "pubsub": "Pub/Sub",
    "pulsar": "Pulsar",
    "redshift": "Redshift",
    "reference": "Reference",
    "s3": "S3",
    "snowflake": "Snowflake",
    "spark": "Spark",
    "sqlite": "SQLite",
    "superset": "Superset",
    "tableau": "Tableau",
    "teradata": "Teradata",
    "trino": "Trino",
    "wasbs": "Azure Blob Storage",
    OTHER: "Other",
}
SPELLINGS = names.SCHEME_SPELLINGS | {"unitycatalog": "databricks", "unity-catalog": "databricks"}
#: A dot in these hosts is part of a name, and starts no domain.
BUCKETS = {"s3", "gs"}
AWS_SERVICE = re.compile(r"arn:aws[\w-]*:(glue|kinesis):")
NUMERIC_HOST = re.compile(r"[\d.]+|\[.*\]")


class SourceLabel(TypedDict):
    name: str
    platform: str
    platform_name: str
    label: str


def label_sources(sources: Iterable[str]) -> list[SourceLabel]:
    """Labels grow until no two of these sources share one, so pass all that the caller may see."""
    platforms = {name: _platform(name) for name in sources}
    choices = {name: [*_labels(name, platform), name] for name, platform in platforms.items()}
    while True:
        uses = Counter(labels[0].casefold() for labels in choices.values())
        shared = [x for x in choices.values() if uses[x[0].casefold()] > 1 and len(x) > 1]
        if not shared:
            break
        for labels in shared:
            del labels[0]
    return [
        {"name": name, "platform": x, "platform_name": PLATFORM_NAMES[x], "label": choices[name][0]}
        for name, x in platforms.items()
    ]


def _platform(source: str) -> str:
    service = AWS_SERVICE.match(source)
    scheme = service[1] if service else source.partition(":")[0].lower()
    scheme = SPELLINGS.get(scheme, scheme)
    return scheme if scheme in PLATFORM_NAMES else OTHER


def _labels(source: str, platform: str) -> list[str]:
    """From the shortest to the longest."""
    title = PLATFORM_NAMES[platform]
    rest = source.partition(":")[2]
    if not rest:
        return [] if platform == OTHER else [title]
    if service := AWS_SERVICE.match(source):
        region, _, account = source[service.end() :].partition(":")
        return [f"{title} {region}".strip(), f"{title} {region} {account}"]
    if names.is_placeholder(source):
        return [f"{title} in {x}" for x in (rest.rpartition("/")[2], rest)]
    if rest.startswith("//"):
        places = _places(rest[2:], platform)
    else:
        places = [] if platform == OTHER else [rest]
    on_platform = [] if platform == OTHER else [f"{x} ({title})" for x in places]
    # Two platforms on one host are best told apart by the platform, and two hosts by the host.
    return [*places[:1], *on_platform[:1], *places[1:]]


def _places(address: str, platform: str) -> list[str]:
    server, slash, folder = address.partition("/")
    if not server:
        return [x for x in (folder.rpartition("/")[2], folder) if x]
    host = re.sub(r":\d+$", "", server.partition(",")[0])
    is_whole = platform in BUCKETS or NUMERIC_HOST.fullmatch(host)
    starts = [] if is_whole else [host[: mark.start()] for mark in re.finditer("[.@]", host)]
    hosts = dict.fromkeys([*starts, host, server])
    return [x + slash + folder for x in hosts if x]
