"""Dataset names by platform: one normal form for each identifier, and its place in the catalog."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from catalog.facts import DatasetKind, DatasetName
from catalog.readers.path_folding import DAY, MONTH, folded_path

DEFAULT = "default"
# A stage and a table may have one name, so a stage keeps the mark that SQL gives it.
STAGE_MARK = "@"
# The start of the name of a source whose datasets are only placeholders for another system's.
REFERENCE_MARK = "reference:"
# The same for a source of datasets whose names have a variable with no value.
PLACEHOLDER_MARK = "placeholder:"
# In SQL that stands for a BI file, these start the name of another of that tool's datasets, and
# that of a table behind one of its connections.
SIBLING_MARK = "bi:"
CONNECTION_MARK = "connection:"
BI_SCHEMES = ("tableau", "powerbi", "looker", "superset")
DEFAULT_PORTS = {"postgres": 5432, "mysql": 3306, "mssql": 1433, "redshift": 5439, "oracle": 1521}


class Case(Enum):
    LOWER = auto()
    UPPER = auto()
    IGNORED = auto()
    EXACT = auto()


class Platform(NamedTuple):
    case: Case
    dialect: str | None = None
    quotes_keep_case: bool = False
    #: Where a name that lacks its schema is, unless the session says otherwise.
    default_schema: str | None = None


PLATFORMS = {
    "postgres": Platform(Case.LOWER, "postgres", quotes_keep_case=True, default_schema="public"),
    "redshift": Platform(Case.LOWER, "redshift", default_schema="public"),
    "snowflake": Platform(Case.UPPER, "snowflake", quotes_keep_case=True),
    "oracle": Platform(Case.UPPER, "oracle", quotes_keep_case=True),
    "db2": Platform(Case.UPPER, quotes_keep_case=True),
    "hive": Platform(Case.LOWER, "hive"),
    "spark": Platform(Case.LOWER, "spark"),
    "databricks": Platform(Case.LOWER, "databricks"),
    "unitycatalog": Platform(Case.LOWER, "databricks"),
    "unity-catalog": Platform(Case.LOWER, "databricks"),
    "databend": Platform(Case.LOWER, "databend", quotes_keep_case=True),
    "trino": Platform(Case.LOWER, "trino"),
    "presto": Platform(Case.LOWER, "presto"),
    "awsathena": Platform(Case.LOWER, "athena"),
    "arn": Platform(Case.LOWER, "hive"),
    "mssql": Platform(Case.IGNORED, "tsql", default_schema="dbo"),
    "fabric-warehouse": Platform(Case.EXACT, "tsql", default_schema="dbo"),
    "teradata": Platform(Case.IGNORED, "teradata"),
    "duckdb": Platform(Case.IGNORED, "duckdb"),
    "sqlite": Platform(Case.IGNORED, "sqlite"),
    "mysql": Platform(Case.EXACT, "mysql"),
    "bigquery": Platform(Case.EXACT, "bigquery"),
    "clickhouse": Platform(Case.EXACT, "clickhouse"),
    # SQL of any dialect is recorded here, and its spellings of one table must match.
    DEFAULT: Platform(Case.IGNORED),
}
UNKNOWN_PLATFORM = Platform(Case.EXACT)
WAREHOUSE_FOLDER = Platform(Case.LOWER, "spark")

SCHEME_SPELLINGS = {
    "s3a": "s3",
    "s3n": "s3",
    "abfs": "abfss",
    "wasb": "wasbs",
    "gcs": "gs",
    "postgresql": "postgres",
    "sqlserver": "mssql",
}
PATH_SCHEMES = {
    *("s3", "gs", "abfss", "wasbs", "adl", "hdfs", "dbfs", "file", "oci", "ftp", "sftp"),
    *("oss", "cos", "cosn", "obs", "viewfs", "webhdfs", "maprfs", "alluxio", "ofs", "o3fs"),
}
STREAM_SCHEMES = {"kafka", "kinesis", "pubsub", "pulsar"}
FILE_SUFFIXES = {
    *("csv", "tsv", "psv", "txt", "dat", "log", "json", "jsonl", "ndjson", "geojson", "xml"),
    *("parquet", "pq", "orc", "avro", "arrow", "feather", "xls", "xlsx", "xlsm", "ods", "sas7bdat"),
    *("gz", "zip", "bz2", "xz", "zst", "lz4", "snappy", "tar", "tgz", "yaml", "yml", "html", "pdf"),
    *("pkl", "pickle", "joblib", "npy", "npz", "h5", "hdf5", "nc", "onnx", "pt", "bin", "tfrecord"),
    *("png", "jpg", "jpeg", "tif", "tiff", "shp", "sql", "db", "sqlite", "duckdb"),
}

# Flink keeps a job's own table names in this catalog, unless the job is given another.
FLINK_CATALOG = "default_catalog"

ADDRESS = re.compile(r"([A-Za-z][\w+.-]*):(?://([^/?#]*)|(?=/)|$)(.*)", re.DOTALL)
NAME_PART = re.compile(r'"((?:[^"]|"")+)"(?=\.|$)|`([^`]+)`(?=\.|$)|\[([^\]]+)\](?=\.|$)|([^.]+)')
TWO_WORDS = re.compile(r"\w+\.(\w+)")
GLUE_TABLE = re.compile(r"table/([^/]+)/([^/]+)")
#: BigQuery's `t$20240101` is a partition of `t`, and `t@1700000000000` is `t` as it once was.
DECORATOR = re.compile(r"(?<=.)(?:\$(?:-?\d+|__\w+__)|@-?\d+(?:--?\d*)?)$")
#: One day's shard, or a wildcard for some days.
SHARD = re.compile(rf"(?<=[^\d.])(?:(?:19|20)\d\d{MONTH}{DAY}|(?:(?:19|20)\d{{0,6}}|2)\*)$")
ANONYMOUS_RESULT = re.compile(r"(?:^|\.)_(?:[\da-f]+\.anon|(?:script)?[\da-f_]{16,}\.)[^.]*$")


class Address(NamedTuple):
    scheme: str
    root: str
    folder: str


@lru_cache(maxsize=4096)
def _address(namespace: str) -> Address:
    """`S3A://Bucket/raw/` is the scheme `s3`, the root `s3://bucket` and the folder `/raw`."""
    match = ADDRESS.fullmatch(namespace)
    if not match:
        scheme = namespace.partition(":")[0].lower()
        return Address(scheme, scheme if namespace.lower() in PLATFORMS else namespace, "")
    scheme = SCHEME_SPELLINGS.get(match[1].lower(), match[1].lower())
    host = (match[2] or "").lower()
    user, _, server = host.rpartition("@")
    if ":" in user or scheme not in PATH_SCHEMES:
        # Elsewhere what precedes the @ is a container, and part of the address.
        host = server
    folder = match[3].rstrip("/")
    # A database in a file, as in `duckdb:///data/dw.duckdb`, has a path in place of a host.
    has_place = host or (folder and (scheme in PLATFORMS or scheme in BI_SCHEMES))
    return Address(scheme, f"{scheme}://{host}" if has_place else scheme, folder)


def source_name(namespace: str) -> str:
    address = _address(namespace.strip())
    return address.root + address.folder


def reference_source(connection: str) -> str:
    """The name of the reference source for the objects behind this connection."""
    return REFERENCE_MARK + connection.strip().lstrip("/")


def is_reference(namespace: str) -> bool:
    return namespace.startswith(REFERENCE_MARK)


def placeholder_source(repository: str) -> str:
    return PLACEHOLDER_MARK + repository.strip().lstrip("/")


def is_placeholder(namespace: str) -> bool:
    return namespace.startswith(PLACEHOLDER_MARK)


def bi_source(tool: str, repository: str) -> str:
    """It holds what the repository has of that tool's data sources and dashboards."""
    return f"{tool}://{repository.strip().lower()}"


def is_bi(namespace: str | None) -> bool:
    return (namespace or "").partition(":")[0] in BI_SCHEMES


def is_bi_link(connection: str) -> bool:
    return connection.startswith((SIBLING_MARK, CONNECTION_MARK))


def platform(namespace: str) -> Platform:
    scheme = _address(namespace).scheme
    return WAREHOUSE_FOLDER if scheme in PATH_SCHEMES else PLATFORMS.get(scheme, UNKNOWN_PLATFORM)


@lru_cache(maxsize=65536)
def dataset_name(namespace: str, name: str, *, is_table: bool = False) -> DatasetName:
    address, name = _address(namespace.strip()), name.strip()
    if path := path_name(name):
        return path
    in_storage = address.scheme in PATH_SCHEMES
    names_table = is_table or (bool(address.folder) and _looks_like_table(name))
    if name.startswith("/") or (in_storage and not names_table):
        return DatasetName(address.root, folded_path(f"{address.folder}/{name}"))
    source = address.root + address.folder
    if address.scheme == "arn":
        name = without_glue_prefix(name)
    name = _table_name(name, platform(source))
    return DatasetName(source, whole_table(name) if address.scheme == "bigquery" else name)


def without_decorator(name: str) -> str:
    return DECORATOR.sub("", name)


def whole_table(name: str) -> str:
    """The BigQuery table that a partition is of. The date shards `t_20240101` are all `t_*`."""
    return SHARD.sub("*", without_decorator(name))


def is_shards(name: DatasetName) -> bool:
    return name.name.endswith("*") and not name.is_path


def is_part(name: DatasetName, spelled: str) -> bool:
    """Whether what was spelled is a partition, shard or file that has been folded into `name`."""
    if name.is_path:
        given = _address(spelled).folder if path_name(spelled) else spelled
        return not name.name.endswith("/".join(filter(None, given.strip().split("/"))))
    return name.namespace == "bigquery" and (is_shards(name) or bool(DECORATOR.search(spelled)))


def is_anonymous_result(name: DatasetName) -> bool:
    """BigQuery keeps each SELECT's result, and a script's temporary tables, in hidden datasets."""
    return name.namespace == "bigquery" and ANONYMOUS_RESULT.search(name.name) is not None


def with_schema(name: DatasetName) -> DatasetName:
    """`database.table` in its platform's default schema. Any other name stays as it is."""
    schema = None if name.is_path else platform(name.namespace).default_schema
    if schema is None or len(parts := name_parts(name.name)) != 2 or parts[0].lower() == schema:
        return name
    return DatasetName(name.namespace, ".".join(map(quoted_part, (parts[0], schema, parts[1]))))


def path_name(uri: str) -> DatasetName | None:
    """The identifier of a full storage URI, or None if `uri` is something else."""
    if ":/" not in uri:
        return None
    address = _address(uri)
    if address.scheme not in PATH_SCHEMES or not ADDRESS.fullmatch(uri):
        return None
    return DatasetName(address.root, folded_path(address.folder))


def is_service(uri: str) -> bool:
    """It names a topic, or a table that Spark reaches through a connector, and no file."""
    scheme, mark, _ = uri.partition("://")
    return bool(mark) and (scheme in STREAM_SCHEMES or scheme in PLATFORMS)


def is_local_alias(name: DatasetName, alias: DatasetName) -> bool:
    """Whether `alias` is only one job's word for the dataset, which another may use for another.

    Flink gives `catalog.database.table` as a symlink of a topic, under the broker's address.
    """
    parts = name_parts(alias.name)
    if alias == name or len(parts) != 3:
        return False
    is_beside = alias.namespace == name.namespace and default_kind(name) is DatasetKind.STREAM
    return is_beside or parts[:2] == [FLINK_CATALOG, "default_database"]


def without_glue_prefix(name: str) -> str:
    match = GLUE_TABLE.fullmatch(name)
    return f"{match[1]}.{match[2]}" if match else name


def _looks_like_table(name: str) -> bool:
    """Spark uses a warehouse folder as the namespace of `database.table`."""
    match = TWO_WORDS.fullmatch(name)
    return match is not None and match[1].lower() not in FILE_SUFFIXES


def location_of(table: DatasetName, path: DatasetName, spelled: str) -> DatasetName:
    """A table that lives in `sales/region=eu` is not all of `sales`, unless it has that name."""
    folder, _, label = path.name.rpartition("/")
    if label.lower() == name_parts(table.name)[-1].lower():
        return path
    written = "/" + "/".join(filter(None, spelled.split("/")))
    start = written.rfind(f"/{label}/")
    return DatasetName(path.namespace, folder + written[start:]) if label and start >= 0 else path


def _table_name(name: str, rules: Platform) -> str:
    if rules is UNKNOWN_PLATFORM or not any(quote in name for quote in '"`['):
        return folded(name, rules.case)
    parts = []
    for double, backtick, bracket, bare in NAME_PART.findall(name):
        text = double.replace('""', '"') or backtick or bracket or bare
        if bare or not rules.quotes_keep_case:
            text = folded(text, rules.case)
        # BigQuery's backticks may enclose a whole name.
        parts.append(text if backtick else quoted_part(text))
    return ".".join(parts)


def quoted_part(part: str) -> str:
    return '"{}"'.format(part.replace('"', '""')) if "." in part else part


def folded(text: str, case: Case) -> str:
    if case is Case.LOWER:
        return text.lower()
    return text.upper() if case is Case.UPPER else text


def moved_to(name: DatasetName, namespace: str) -> DatasetName:
    """The same dataset under another name of its source, which may fold letter case."""
    case = platform(namespace).case
    keeps_case = name.is_path or case is platform(name.namespace).case
    return DatasetName(namespace, name.name if keeps_case else folded(name.name, case))


def identity_key(name: DatasetName) -> str:
    """Equal for two spellings that the platform treats as one name."""
    ignored = not name.is_path and platform(name.namespace).case is Case.IGNORED
    return name.name.lower() if ignored else name.name


def full_name(name: DatasetName) -> str:
    """A table's name as its platform writes it, or a path's URI."""
    if not name.is_path:
        return name.name
    if "://" in name.namespace:
        return name.namespace + name.name
    return f"file://{name.name}" if name.namespace == "file" else f"{name.namespace}:{name.name}"


def lookup_of(name: DatasetName) -> str:
    """The key by which a name is found in any source and any letter case."""
    return full_name(name).lower()


def ending_of(name: DatasetName) -> str | None:
    """The last two words of a longer name, by which `sales.orders` finds `dw.sales.orders`."""
    if name.is_path or name.name.count(".") < 2:
        return None
    return last_two_words(name.name)


def last_two_words(text: str) -> str:
    return ".".join(text.removeprefix(STAGE_MARK).lower().rsplit(".", 2)[-2:])


def display_rank(name: DatasetName) -> tuple[bool, bool, DatasetName]:
    """The name that sorts first is shown: a metastore's, then a warehouse folder's, then a path."""
    return name.is_path, _address(name.namespace).scheme in PATH_SCHEMES, name


def default_kind(name: DatasetName) -> DatasetKind:
    if name.is_path or name.name.startswith(STAGE_MARK):
        return DatasetKind.VOLUME
    is_stream = _address(name.namespace).scheme in STREAM_SCHEMES
    return DatasetKind.STREAM if is_stream else DatasetKind.TABLE


class Place(NamedTuple):
    catalog: str
    schema: str
    label: str


def place(name: DatasetName, kind: DatasetKind, hierarchy: tuple[str, ...] = ()) -> Place:
    """Where a dataset sits in its source. `hierarchy` lists its levels, itself last."""
    if name.is_path and not hierarchy:
        folder, _, label = name.name.rpartition("/")
        return Place(name.namespace, folder or "/", label or name.namespace)
    is_free_text = kind is DatasetKind.DASHBOARD or default_kind(name) is DatasetKind.STREAM
    bare = name.name.removeprefix(STAGE_MARK) or name.name
    parts = list(hierarchy) or ([name.name] if is_free_text else name_parts(bare))
    return Place(
        catalog=".".join(parts[:-2]) or name.namespace,
        schema=parts[-2] if len(parts) > 1 else DEFAULT,
        label=parts[-1],
    )


def name_parts(name: str) -> list[str]:
    found = NAME_PART.findall(name)
    return [double.replace('""', '"') or "".join(rest) for double, *rest in found] or [name]
