"""Bare names that an engine supplies, and that are columns of no table."""

from functools import lru_cache

_NILADIC = {"current_user", "session_user", "current_role", "current_schema", "current_catalog"}
_NILADIC |= {"sysdate", "systimestamp", "localtime", "localtimestamp", "default"}
_NILADIC |= {"current_date", "current_timestamp"}
_PSEUDO_COLUMNS = {
    "oracle": {"rowid", "level", "user", "uid", "ora_rowscn", "sqlerrm", "sqlcode"}
    | {"rownum", "connect_by_isleaf", "connect_by_iscycle"},
    "generic": {"rownum"},
    "exasol": {"rownum"},
    "postgres": {"ctid", "xmin", "xmax", "tableoid", "user", "found", "sqlerrm", "tg_op"},
    "bigquery": {"_table_suffix", "_partitiontime", "_partitiondate", "_file_name"},
    "spark": {"_metadata", "input__file__name", "grouping__id"},
    "tsql": {"system_user", "user", "$action"},
    "snowflake": {"sqlrowcount", "sqlerrm", "sqlcode"},
    "mysql": {"utc_date", "utc_time", "utc_timestamp"},
    "teradata": {"date", "time", "user", "session"},
    "sqlite": {"rowid"},
}


@lru_cache(maxsize=4096)
def is_pseudo_column(key: str, family: str) -> bool:
    """`key` is in lower case."""
    is_listed = key in _NILADIC or key in _PSEUDO_COLUMNS.get(family, ())
    return is_listed or key.startswith("metadata$")
