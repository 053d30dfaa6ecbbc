"""Weighs how much a text speaks for each dialect. It need not parse, and may be a template."""

import re
from collections import Counter
from collections.abc import Iterator

from catalog.readers.sql.dialects import GENERIC, grammar_of_script

#: The weight of a mark that settles a file's dialect by itself.
SURE = 3
MAX_CHARACTERS = 32_000

_SPARK = "spark databricks"
_HIVE = f"hive {_SPARK}"
_TRINO = "trino athena"
_POSTGRES = "postgres redshift duckdb"
# Elsewhere double quotes enclose a string.
_QUOTING = f"{_POSTGRES} {_TRINO} snowflake oracle tsql teradata sqlite clickhouse"
# Each row has the dialects that use the marks, the weight of each mark, and the marks.
_WORDS = (
    ("bigquery", 3, "_table_suffix _partitiontime _partitiondate bignumeric"),
    ("bigquery", 2, "int64 float64"),
    ("snowflake", 3, "timestamp_ltz timestamp_tz accountadmin auto_suspend result_scan"),
    ("snowflake databricks", 1, "timestamp_ntz variant"),
    ("postgres", 3, "jsonb bigserial tsvector"),
    ("postgres redshift", 3, "regclass pg_catalog on_error_stop"),
    ("postgres duckdb", 2, "bytea"),
    (_POSTGRES, 1, "timestamptz search_path"),
    ("redshift", 4, "distkey sortkey diststyle iam_role"),
    ("tsql", 3, "nolock uniqueidentifier datetime2 datetimeoffset nonclustered raiserror dbo"),
    ("tsql", 3, "sp_executesql ansi_nulls quoted_identifier"),
    ("mysql", 3, "innodb myisam utf8mb4 mediumint longtext mediumtext"),
    ("mysql", 2, "auto_increment"),
    ("oracle", 3, "nvarchar2 dbms_output sqlerror pls_integer serveroutput nocache"),
    ("oracle redshift", 1, "sysdate"),
    ("databricks", 3, "zorder cloud_files"),
    (f"{_HIVE} athena", 2, "tblproperties serdeproperties"),
    ("clickhouse", 4, "mergetree replacingmergetree replicatedmergetree lowcardinality prewhere"),
    ("clickhouse", 2, "uint8 uint16 uint32 uint64"),
    ("duckdb", 3, "hugeint ubigint"),
    ("teradata", 3, "casespecific mergeblockratio"),
    ("sqlite", 3, "sqlite_master"),
    ("sqlite snowflake", 2, "autoincrement"),
    ("bigquery snowflake databricks duckdb teradata redshift", 1, "qualify"),
    (f"{_POSTGRES} snowflake {_SPARK} clickhouse", 1, "ilike"),
)
_CALLS = (
    ("bigquery", 3, "safe_cast safe_divide safe_offset generate_date_array generate_array"),
    ("bigquery", 3, "datetime_diff datetime_sub datetime_add datetime_trunc timestamp_trunc"),
    ("bigquery", 3, "timestamp_sub timestamp_diff farm_fingerprint approx_quantiles logical_or"),
    ("bigquery", 2, "regexp_contains format_date parse_date format_timestamp timestamp_add"),
    ("bigquery", 2, "parse_timestamp parse_datetime"),
    ("bigquery clickhouse duckdb", 2, "countif"),
    ("snowflake", 3, "object_construct array_construct to_varchar try_to_number div0 equal_null"),
    ("snowflake databricks", 2, "iff"),
    ("snowflake databricks bigquery", 1, "parse_json"),
    ("snowflake redshift tsql databricks", 1, "dateadd"),
    ("snowflake redshift oracle databricks trino", 1, "listagg"),
    (f"snowflake redshift oracle teradata {_HIVE}", 1, "nvl"),
    ("postgres", 3, "jsonb_build_object json_build_object jsonb_agg json_agg to_tsvector setval"),
    (_POSTGRES, 2, "generate_series"),
    (f"{_POSTGRES} snowflake oracle teradata", 1, "to_char"),
    ("redshift", 3, "json_extract_array_element_text"),
    ("tsql", 3, "object_id sysdatetime getutcdate scope_identity newid"),
    ("tsql redshift snowflake", 1, "getdate"),
    ("mysql", 2, "str_to_date last_insert_id"),
    ("mysql sqlite duckdb", 1, "group_concat"),
    (_HIVE, 2, "collect_list collect_set get_json_object named_struct posexplode explode"),
    (_SPARK, 2, "from_json explode_outer input_file_name monotonically_increasing_id"),
    ("databricks", 3, "read_files"),
    (_TRINO, 2, "date_parse from_iso8601_timestamp approx_distinct to_unixtime json_parse"),
    (f"{_TRINO} bigquery", 1, "json_extract_scalar"),
    (f"{_TRINO} bigquery postgres duckdb", 1, "unnest"),
    ("clickhouse", 3, "todate todatetime tostartofmonth toyyyymm uniqexact arrayjoin sumif"),
    ("duckdb", 3, "read_parquet read_csv read_csv_auto read_json_auto list_transform struct_pack"),
    ("duckdb sqlite", 2, "strftime"),
    ("sqlite", 3, "julianday"),
)
# As above, with a text that every match holds, which is much quicker to look for.
_PATTERNS = (
    ("bigquery", 3, "`", r"\b(?:from|join|table|view|into)\s+`[^`\s./:]+\.[^`\s/:]+`"),
    ("bigquery", 3, "#", r"^#standardsql"),
    ("bigquery", 3, "safe.", r"\bsafe\.\w+\("),
    ("bigquery", 3, "struct", r"\bselect\s+as\s+struct\b"),
    ("bigquery", 2, "offset", r"\[\s*offset\s*\("),
    ("bigquery databricks clickhouse", 2, "except", r"\*\s*except\s*\(\s*(?!select\b)"),
    ("snowflake duckdb", 2, "exclude", r"\*\s*exclude\b"),
    (f"bigquery mysql clickhouse sqlite athena {_HIVE}", 1, "`", r"`\w+`"),
    (f"{_POSTGRES} snowflake databricks clickhouse", 1, "::", r"[\w)'\"]::\s*[a-z]"),
    (_QUOTING, 3, '"', r'\b(?:from|join|into|table)\s+""|[\w"]\.""'),
    (f"{_POSTGRES} snowflake", 1, "cascade", r"\bdrop\s+(?:table|\w*\s*view)\s[^;]*\bcascade\s*;"),
    ("duckdb", 3, "'", r"\*\s+from\s+''"),
    ("snowflake", 3, "flatten", r"\b(?:lateral\s+|table\s*\(\s*)flatten\s*\("),
    ("snowflake", 3, "use", r"^\s*use\s+(?:warehouse|role)\s"),
    ("snowflake", 3, "create", r"\b(?:create|replace)\s+(?:stage|pipe|transient|dynamic table)\s"),
    ("postgres redshift", 3, "\\", r"^\s*\\(?:set|copy|ir?|echo|connect|c|timing|unset)\s"),
    ("postgres", 3, "extension", r"\bcreate\s+extension\b"),
    ("postgres", 2, "serial", r"\w\s+serial\s*(?:,|primary|not)"),
    ("postgres redshift", 2, "owner", r"\bowner\s+to\b"),
    ("postgres duckdb", 2, "distinct", r"\bdistinct\s+on\s*\("),
    ("postgres duckdb sqlite", 2, "conflict", r"\bon\s+conflict\b"),
    ("redshift", 4, "binding", r"\bno\s+schema\s+binding\b"),
    ("tsql", 3, "[", r"\]\.\[|\b(?:from|join|table|into)\s+\[[\w ]+\]"),
    ("tsql redshift", 3, "max", r"\bvarchar\s*\(\s*max\s*\)"),
    ("tsql", 3, "max", r"\b(?:nvarchar|varbinary)\s*\(\s*max\s*\)"),
    ("tsql", 3, ":", r"^\s*:(?:setvar|r|on error)\s"),
    ("tsql", 2, "@@", r"@@(?:rowcount|trancount|error|identity|fetch_status)\b"),
    ("tsql oracle", 2, "apply", r"\b(?:cross|outer)\s+apply\b"),
    ("tsql snowflake redshift teradata", 1, "top", r"\bselect\s+top\s*[\d(]"),
    ("mysql", 3, "duplicate", r"\bon\s+duplicate\s+key\b"),
    ("mysql", 3, "infile", r"\bload\s+data\s+(?:local\s+)?infile\b"),
    ("oracle", 3, "", r"^set\s+(?:echo|feedback|linesize|pagesize|define|verify)\s|^rem\s"),
    ("oracle", 2, "rownum", r"\brownum\s*<"),
    ("oracle", 2, "/", r";\s*\n/[ \t]*$"),
    ("oracle", 3, "session", r"\balter\s+session\s+set\s+(?:nls_|current_schema)"),
    ("oracle snowflake", 2, "number", r"\w\s+number\s*\(\s*\d"),
    ("oracle snowflake redshift", 2, "(+)", r"\(\+\)"),
    ("oracle mysql snowflake", 1, "dual", r"\bfrom\s+dual\b"),
    (_HIVE, 3, "lateral", r"\blateral\s+view\b"),
    (_HIVE, 3, "overwrite", r"\binsert\s+overwrite\s+(?:table|directory|local)\b"),
    (_HIVE, 2, "distribute", r"\bdistribute\s+by\b|\badd\s+jar\b"),
    (f"{_HIVE} athena", 2, "", r"\bstored\s+as\s|\bpartitioned\s+by\s*\("),
    ("hive", 1, "hive", r"\bset\s+hive\.|\{hive(?:var|conf):"),
    (_SPARK, 3, "spark.", r"\bset\s+spark\."),
    (_SPARK, 3, "using", r"\busing\s+(?:parquet|iceberg|csv|orc|delta)\s*(?:$|[;(]|[lopt]\w+\b)"),
    (_SPARK, 2, "cache", r"^\s*cache\s+table\b"),
    ("databricks", 4, "table", r"\b(?:live|streaming)\s+table\b|\bapply\s+changes\s+into\b"),
    ("databricks", 2, "catalog", r"^\s*use\s+catalog\s"),
    (_TRINO, 3, "with", r"\bwith\s*\(\s*(?:format|external_location|partitioned_by)\s*="),
    ("teradata", 3, "", r"\b(?:multiset|volatile)\s+table\b|^\s*\.log(?:on|off)\b"),
    ("teradata", 3, "", r"\bcollect\s+stat(?:istic)?s\b|\bprimary\s+index\s*\("),
    ("sqlite", 3, "", r"\bwithout\s+rowid\b|\bpragma\s+foreign_keys\b"),
)
_COMPILED = [
    (dialects, weight, hint, re.compile(pattern, re.MULTILINE))
    for dialects, weight, hint, pattern in _PATTERNS
]
_BY_WORD, _BY_CALL = (
    [(mark, dialects, weight) for dialects, weight, marks in table for mark in marks.split()]
    for table in (_WORDS, _CALLS)
)
# A string ends with its line here, so that a stray quote hides little.
_PROSE = re.compile(
    r"--.*|#[ #].*|//\s.*|(?s:/\*.*?(?:\*/|\Z)|\{#.*?(?:#\}|\Z)|\"\"\".*?(?:\"\"\"|\Z))"
    r"|(')[^'\n]*'|(\")[^\"\n]*\""
)
#: Without one of these, `FROM @x.orders` is more likely a template's variable than a stage.
STAGE_SIGNS = re.compile(
    r"@[\w.]*stage\b|\b(?:CREATE|REPLACE|TEMP|TEMPORARY|ALTER)\s+STAGE\b|\bCOPY\s+INTO\b|\$\d"
    r"|\bFILE_FORMAT\b|\bMETADATA\$|\b(?:LIST|LS|GET|RM|REMOVE)\s+@|\bFROM\s+@(?:[~%]|[\w.]+/)",
    re.IGNORECASE,
)
_JINJA = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}")
_WORD = re.compile(r"(\w+)(\s*\()?")


def _marks(text: str) -> Iterator[tuple[str, int]]:
    code = _PROSE.sub(r" \1\1\2\2", _JINJA.sub("x", text.lower()))
    found = set(_WORD.findall(code))
    words, calls = {word for word, _ in found}, {word for word, opening in found if opening}
    for table, present in ((_BY_WORD, words), (_BY_CALL, calls)):
        yield from ((dialects, weight) for mark, dialects, weight in table if mark in present)
    for dialects, weight, hint, pattern in _COMPILED:
        if hint in code and pattern.search(code):
            yield dialects, weight
    cued = grammar_of_script(text, None).name
    if cued != GENERIC and (cued != "snowflake" or STAGE_SIGNS.search(code)):
        yield "postgres redshift" if cued == "postgres" else cued, SURE
    if text.startswith("-- Databricks notebook source"):
        yield "databricks", 2 * SURE


def dialect_weights(text: str) -> Counter[str]:
    """Each mark counts once, for every dialect that has it. Comments and strings have none."""
    weights = Counter[str]()
    for dialects, weight in _marks(text[:MAX_CHARACTERS]):
        weights.update(dict.fromkeys(dialects.split(), weight))
    return weights
