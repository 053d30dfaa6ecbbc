"""Items of a FROM clause that name a dataset: tables, stages, files, and functions of them."""

import re

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.model import GapKind
from catalog.readers.sql.query.embedded import EMBEDDED_QUERY, embedded_query
from catalog.readers.sql.query.expressions import evaluate, influence
from catalog.readers.sql.query.merged_tables import matching_tables
from catalog.readers.sql.query.names import function_name, output_name, table_name
from catalog.readers.sql.query.remote import REMOTE_QUERIES, passed_through, remote_query
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.values import (
    CONSTANT,
    TRANSFORMATION,
    UNPLACED,
    Entry,
    Field,
    Relation,
    Rows,
    Table,
    Value,
    Wildcard,
    by_name,
)
from catalog.readers.sql.syntax.columns import schema_columns
from catalog.readers.sql.syntax.cursor import Name, Part
from catalog.readers.streams import STREAM_FUNCTIONS, stream_addresses
from catalog.readers.unknowns import is_only_unknown

_FILE_FORMATS = frozenset(
    {"parquet", "csv", "json", "orc", "avro", "text", "delta", "binaryfile", "iceberg", "xml"}
)
_FILE_NAME = re.compile(r"/|\.(?:csv|tsv|parquet|jsonl?|ndjson|xlsx|gz|zst)$", re.IGNORECASE)
_FILE_FUNCTION = re.compile(
    r"read_?(?:csv|parquet|json|ndjson|text|blob|xlsx|avro|files)\w*|(?:parquet|delta|iceberg)_scan"
    r"|cloud_files|s3|gcs|hdfs|file|url|deltalake|iceberg|st_read"
)
# Their first argument is a table, whose rows they give.
_TABLE_FUNCTIONS = frozenset(
    {"table_changes", "appends", "changes", "stream", "query_table", "identifier", "dictionary"}
)
# The functions of StarRocks and Doris that read files, and the option that names those.
_PATH_OPTIONS = {"files": "path", "s3": "uri", "hdfs": "uri"}
_WINDOW_FUNCTIONS = frozenset({"tumble", "hop", "cumulate", "session"})
_REMOTE_FUNCTIONS = frozenset({"remote", "remotesecure", "cluster", "clusterallreplicas"})
TABLE_HINTS = frozenset(
    {"nolock", "readuncommitted", "readcommitted", "readpast", "holdlock", "updlock", "rowlock"}
    | {"tablock", "tablockx", "paglock", "nowait", "serializable", "xlock"}
)
_NAMES = (exp.Identifier, exp.Parameter, exp.Placeholder, exp.DynamicIdentifier)


def table_source(node: exp.Expr, scope: Scope) -> Source | None:
    """None for an item that makes rows of values, such as UNNEST."""
    this = node.this
    if isinstance(node, exp.TableFromRows):
        if isinstance(this, exp.Column | exp.Literal | exp.Parameter | exp.Placeholder):
            return scope.read(_name(this, scope), node)
        return _function_source(this, node, scope)
    if not isinstance(node, exp.Table) or this is None:
        return None
    if (path := path_of(node, scope)) is not None:
        return _files([path], scope)
    if isinstance(this, exp.SemanticView):
        return _semantic_view(this, scope)
    if isinstance(this.expression if isinstance(this, exp.Dot) else this, _NAMES):
        name = _name(node, scope)
        return None if _is_nested_array(name, scope) else scope.read(name, node)
    return _function_source(this, node, scope)


def _name(node: exp.Expr, scope: Scope) -> Name:
    return table_name(node, scope.reading.grammar.family)


def path_of(node: exp.Table, scope: Scope) -> str | None:
    """The file, folder or stage that stands where a table's name might."""
    this, family = node.this, scope.reading.grammar.family
    if isinstance(this, exp.Var) or this.is_string:
        return node.name
    if isinstance(this, exp.Identifier) and this.quoted:
        has_format = node.db.lower() in _FILE_FORMATS and not node.catalog
        is_path = _FILE_NAME.search(node.name) or is_only_unknown(node.name)
        if has_format and (is_path or _is_relative_path(node, scope)):
            return node.name
        if family == "duckdb" and not node.db and _FILE_NAME.search(node.name):
            return node.name
    return None


def _is_relative_path(node: exp.Table, scope: Scope) -> bool:
    """Spark reads parquet.`data` from a folder, unless a schema named parquet has that table."""
    reading = scope.reading
    if reading.grammar.family != "spark" or reading.grammar.name == "hive":
        return False
    if node.args["db"].args.get("quoted"):
        return False
    table = reading.session.table(_name(node, scope))
    if reading.session.columns(table):
        return False
    if node.name.isidentifier():
        message = f"{node.name} is taken to be a path, and not a table of the schema {node.db}."
        reading.gap(GapKind.ASSUMPTION, message, node, [table])
    return True


def _is_nested_array(name: Name, scope: Scope) -> bool:
    """`FROM orders o, o.items` unnests a column."""
    if len(name) < 2 or scope.reading.grammar.family not in {"bigquery", "redshift"}:
        return False
    source = scope.source([name[0].text.lower()])
    return (
        source is not None
        and source.alias == name[0].text.lower()
        and not (source.table and source.table.ref.parts[-2:-1] == (name[0].text,))
    )


def _files(paths: list[str], scope: Scope) -> Source:
    return _all_of(list(map(scope.reading.session.place, paths)), scope)


def _last_result(query_id: exp.Expr, scope: Scope) -> Relation | None:
    """For Snowflake's `RESULT_SCAN(LAST_QUERY_ID())`."""
    is_last = query_id.sql().upper() in {"LAST_QUERY_ID()", "LAST_QUERY_ID(-1)"}
    if result := scope.reading.session.last_result if is_last else None:
        scope.reading.depend_on(result.rows)
    return result


def _all_of(tables: list[Table], scope: Scope) -> Source:
    relations = [scope.reading.read(table) for table in tables]
    rows = Rows(*(relation.rows for relation in relations))
    return Source(None, Relation(by_name(relations), rows), tables[0])


def _options(arguments: list[exp.Expr]) -> dict[str, str]:
    """Those that are written out: `key => 'value'`, or Auto Loader's `map('key', 'value')`."""
    pairs = [
        (each.this, each.expression) for each in arguments if isinstance(each, exp.Kwarg | exp.EQ)
    ]
    for each in arguments:
        if isinstance(each, exp.VarMap):
            pairs += zip(each.keys, each.values, strict=False)
    return {key.name.lower(): value.name for key, value in pairs if value.is_string}


def _with_schema(paths: list[str], arguments: list[exp.Expr], scope: Scope) -> Source:
    columns = schema_columns(_options(arguments).get("schema", ""), scope.reading.grammar)
    files, tables = _files(paths, scope), list(map(scope.reading.session.place, paths))
    if not columns:
        return files
    entries: list[Entry] = [
        Field(x.name, Value({(table, x.name, None): UNPLACED for table in tables}, None, x.type))
        for x in columns
    ]
    return Source(None, Relation(entries, files.relation.rows), files.table)


def _function_source(call: exp.Expr, node: exp.Expr, scope: Scope) -> Source | None:
    name, arguments = function_name(call), list(call.iter_expressions())
    if isinstance(call, exp.Dot):
        return passed_through(call, scope)
    if isinstance(call, exp.Anonymous):
        arguments = call.expressions
    if not arguments:
        return None
    first = arguments[0]
    if name in REMOTE_QUERIES and len(arguments) > 1:
        return remote_query(first, arguments[1], scope)
    if name == EMBEDDED_QUERY:
        return embedded_query(arguments, scope)
    if name == "result_scan" and (result := _last_result(first, scope)):
        return Source(None, result)
    if name == "merge" and arguments[-1].is_string:
        database = _name(first, scope) if len(arguments) > 1 and first.name else ()
        database = () if isinstance(first, exp.Func) else database
        tables = matching_tables(scope.reading, database, arguments[-1].name)
        return _all_of(tables, scope) if tables else None
    if isinstance(call, exp.Predict):
        return _predictions(call, scope)
    if name in _PATH_OPTIONS and (path := _options(arguments).get(_PATH_OPTIONS[name])):
        return _files([path], scope)
    if name in {"identifier", "query_table"} and isinstance(first, exp.Column):
        return scope.read((Part(f"${{{first.sql()}}}"),), node)
    if name == "directorystage":
        return _files([first.name], scope)
    if _FILE_FUNCTION.fullmatch(name):
        paths = [each.name for each in first.expressions or [first] if each.is_string]
        return _with_schema(paths, arguments, scope) if paths else None
    if name in STREAM_FUNCTIONS and (topics := stream_addresses(name, _options(arguments))):
        return _files(topics, scope)
    if name == "openrowset" and first.name.upper() == "BULK" and len(arguments) > 1:
        return _files([arguments[1].name], scope)
    if isinstance(node, exp.Table) and all(each.name.lower() in TABLE_HINTS for each in arguments):
        # T-SQL's old hints, `t (NOLOCK)`, look like a call.
        named = exp.Table(this=exp.to_identifier(call.name), db=node.args.get("db"))
        named.set("catalog", node.args.get("catalog"))
        return scope.read(_name(named, scope), node)
    if name in {"freetexttable", "containstable"} and len(arguments) > 1:
        return _search_results(first, arguments[1], scope)
    if name in _TABLE_FUNCTIONS | _WINDOW_FUNCTIONS:
        table, *others = (x.expression if type(x) is exp.Kwarg else x for x in arguments)
        return _table_argument(table, scope, name in _WINDOW_FUNCTIONS, others[:1])
    if name in _REMOTE_FUNCTIONS and len(arguments) > 1:
        remote = _name(arguments[1], scope)
        if len(remote) == 1 and len(arguments) > 2:
            remote += _name(arguments[2], scope)
        return scope.read(remote, node)
    if name in {"table", "view"} and isinstance(first, exp.Query):
        return Source(None, scope.reading.readers.query(first, scope))
    if name == "table" and (isinstance(first, exp.Func) or function_name(first) == "query"):
        return _function_source(first, first, scope)
    if name == "table" and scope.reading.grammar.family != "oracle":
        return scope.read(_name(first, scope), node)
    return None


def _table_argument(
    table: exp.Expr, scope: Scope, adds_windows: bool, times: list[exp.Expr]
) -> Source:
    if isinstance(table, exp.Query):
        source = Source(None, scope.reading.readers.query(table, scope))
    else:
        source = scope.read(_name(table, scope), table)
    if adds_windows and times:
        inner = scope.child()
        inner.add(source)
        time = evaluate(exp.Tuple(expressions=[times[0].copy()]), inner)
        bounds = [Field("window_start", time), Field("window_end", time)]
        if scope.reading.grammar.family in {"flink", "generic"}:
            bounds.append(Field("window_time", time))
        source.relation = Relation([*source.relation.entries, *bounds], source.relation.rows)
    return source


def _predictions(call: exp.Predict, scope: Scope) -> Source | None:
    """BigQuery's ML.PREDICT passes its input on. Any other column draws on all of that."""
    given = call.expression
    if isinstance(given, exp.Table) and not scope.reading.session.columns(
        scope.reading.table(_name(given, scope))
    ):
        return None
    rows = _table_argument(given, scope, False, []).relation
    message = "What the model of ML.PREDICT was trained on is not followed."
    scope.reading.gap(GapKind.UNSUPPORTED, message, call)
    value = Value(rows.as_value().through(TRANSFORMATION, call).sources)
    predicted = Wildcard("ML.PREDICT", value=value, is_last_resort=True)
    return Source(None, Relation([predicted, *rows.fields], rows.rows))


def _search_results(table: exp.Expr, searched: exp.Expr, scope: Scope) -> Source:
    """T-SQL's full-text search gives each row's key, whose column it does not name, and a rank."""
    inner = scope.child()
    inner.add(scope.read(_name(table, scope), table))
    rank = evaluate(searched, inner).through(TRANSFORMATION, searched)
    influence(searched, FlowType.FILTER, inner)
    return Source(None, Relation([Field("KEY", CONSTANT), Field("RANK", rank)], inner.rows))


def _semantic_view(node: exp.SemanticView, scope: Scope) -> Source:
    """Its metrics and dimensions are taken as its columns; their qualifiers are its own tables."""
    view = scope.read(_name(node.this, scope), node)
    inner = scope.child()
    inner.add(view)
    for column in node.find_all(exp.Column):
        if column.table and not inner.source([column.table.lower()]):
            inner.sources.append(Source(column.table.lower(), view.relation, view.table))
    items = [
        item for key in ("dimensions", "facts", "metrics") for item in node.args.get(key) or ()
    ]
    entries: list[Entry] = [
        Field(output_name(item), evaluate(item, inner)) for item in items if not item.is_star
    ]
    if not items or any(item.is_star for item in items):
        entries += view.relation.wildcards
    influence(node.args.get("where"), FlowType.FILTER, inner)
    return Source(None, Relation(entries, inner.rows))
