"""UNNEST, EXPLODE, FLATTEN and other functions that make rows of values."""

import re
from math import ceil

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.model import GapKind
from catalog.readers.sql.query.expressions import evaluate, subquery
from catalog.readers.sql.query.names import alias_columns, function_name, output_name, table_name
from catalog.readers.sql.query.nested_types import element_type, field_types
from catalog.readers.sql.query.parts import keys_and_values
from catalog.readers.sql.query.scope import Scope, Source
from catalog.readers.sql.query.stars import members
from catalog.readers.sql.query.values import (
    CONSTANT,
    PART,
    TRANSFORMATION,
    UNNESTED,
    Entry,
    Field,
    Form,
    Relation,
    Rows,
    Value,
    Wildcard,
    merged,
)

_FLATTEN_COLUMNS = ["seq", "key", "path", "index", "value", "this"]
_COLUMNS = {
    **dict.fromkeys(
        ("json_each", "jsonb_each", "json_each_text", "jsonb_each_text"), ("key", "value")
    ),
    **dict.fromkeys(("json_array_elements", "jsonb_array_elements", "string_split"), ("value",)),
    **dict.fromkeys(("json_array_elements_text", "jsonb_array_elements_text"), ("value",)),
    "split_to_table": ("seq", "index", "value"),
    "strtok_split_to_table": ("seq", "index", "value"),
    "openjson": ("key", "value", "type"),
}
# All that these give comes from their arguments. Any other function may read tables of its own.
_BUILT_IN = re.compile(
    r".*(?:explode|unnest|flatten|json|xml|split|regexp|generat|series|sequence|inline).*"
    r"|range|numbers|zeros|stack|nodes|parse_url_tuple|values|array_?join|each|table"
)
_DYNAMIC = frozenset(
    {"openquery", "openrowset", "external_query", "dblink", "query", "result_scan"}
)
_DEFINITIONS = (exp.JSONColumnDef, exp.OpenJSONColumnDef, exp.ColumnDef)


def is_generator(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous):
        return node.name.lower() in {"arrayjoin", "json_tuple", "inline_outer"}
    return isinstance(node, exp.Explode | exp.Unnest | exp.Inline | exp.Stack)


def add_unnested(node: exp.Expr, scope: Scope) -> None:
    """Adds an item of a FROM clause that is neither a dataset nor a query."""
    call, alias, names, offset = _parts(node)
    if isinstance(call, exp.GenerateSeries):
        alias = alias or "generate_series"
    family = scope.reading.grammar.family
    if isinstance(node, exp.Unnest) and not alias and len(names) == 1:
        # BigQuery's alias names the element.
        alias, names = names[0], []
    if isinstance(call, exp.Explode) and not names and family in {"snowflake", "databend"}:
        names = _FLATTEN_COLUMNS
    # The fields in a type such as ARRAY<STRUCT<a INT64>> are no list of columns.
    parts = call.walk(prune=lambda each: isinstance(each, exp.DataType))
    listed = [each.name for each in parts if isinstance(each, _DEFINITIONS) and each.name]
    names = names or listed or list(_COLUMNS.get(function_name(call), ()))
    elements = _elements(call, scope)
    whole = merged(elements)
    if names:
        entries = _named(call, elements, names)
        if isinstance(call, exp.Unnest) and 1 < len(elements) < len(names):
            message = "Each column of this UNNEST is taken to come from all of its arguments."
            scope.reading.gap(GapKind.ASSUMPTION, message, call, [x[0] for x in whole.sources])
    elif family == "spark" and type(call) is exp.Explode and len(elements) == 2:
        entries = _named(call, elements, ["key", "value"])
    elif family == "spark" and isinstance(call, exp.Explode):
        entries = [Field("col", whole), Wildcard(alias, value=whole, is_last_resort=True)]
    elif whole.shape and family != "duckdb":
        entries = list(whole.shape.entries)
    elif family == "bigquery" and field_types(whole.type):
        # A schema may lack a field that was added since.
        label = alias or function_name(call)
        entries = [*members(whole, label), Wildcard(label, value=whole, is_last_resort=True)]
    else:
        label = alias or function_name(call)
        entries = [Field(label, whole), Wildcard(label, value=whole, is_last_resort=True)]
        if family == "bigquery" and not (alias or whole.type) and isinstance(call, exp.Unnest):
            # With no alias, only a struct's fields can be referred to.
            entries[1] = Wildcard(UNNESTED, value=whole, is_last_resort=True)
    if family == "oracle" and not names and not whole.shape and not isinstance(call, exp.Func):
        # What TABLE() calls the element of a collection of plain values.
        entries[0] = Field("column_value", whole)
    if offset:
        entries.append(Field(offset, Value(whole.through(TRANSFORMATION, call).sources)))
    source = Source(alias.lower() or None, Relation(entries, Rows()))
    source.element = None if names else whole
    scope.sources.append(source)
    # An array's element may be a plain value or a struct; `*` is only sure to hold the first.
    is_array = not names and (is_generator(call) or not isinstance(call, exp.Func))
    is_array |= isinstance(call, exp.GenerateSeries)
    is_plain = is_array or (not whole.sources and _BUILT_IN.fullmatch(function_name(call)))
    is_struct = any(each.label == UNNESTED for each in source.relation.wildcards)
    scope.star += source.relation.fields if (is_plain and not is_struct) or names else entries[1:]


def _parts(node: exp.Expr) -> tuple[exp.Expr, str, list[str], str]:
    """The call, its alias, the names of its columns, and the name of its position column."""
    if isinstance(node, exp.Pivot | exp.AtIndex):
        call, alias, names, offset = _parts(node.this)
        return call, alias, names, node.text("expression") or offset
    if isinstance(node, exp.Table) and (functions := node.args.get("rows_from")):
        lists = (x.expressions if isinstance(x, exp.Unnest) else [x.this] for x in functions)
        call = exp.Unnest(expressions=[each.copy() for arrays in lists for each in arrays])
    elif (
        isinstance(node, exp.Table)
        and isinstance(node.this, exp.Identifier | exp.Dot)
        and (not node.find(exp.Func))
    ):
        call = exp.Dot.build([exp.to_identifier(part.text) for part in table_name(node, "")])
    else:
        is_wrapper = isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows | exp.Alias)
        call = node.this if is_wrapper else node
    while function_name(call) == "table" and isinstance(call, exp.Anonymous) and call.expressions:
        call = call.expressions[0]
    named = node if node.args.get("alias") else call
    position = call.args.get("offset") if isinstance(call, exp.Unnest) else None
    offset = position.name if isinstance(position, exp.Expr) else "ordinality" if position else ""
    return call, named.alias, alias_columns(named), offset


def generated_fields(call: exp.Expr, names: list[str], scope: Scope) -> list[Entry]:
    """The columns that a generator adds to a select list."""
    elements = _elements(call, scope)
    whole = merged(elements)
    if isinstance(call, exp.Stack) and call.this.is_int and not names:
        names = [f"col{index}" for index in range(ceil(len(elements) / max(call.this.to_py(), 1)))]
    if names:
        return _named(call, elements, names)
    if isinstance(call, exp.Inline) or (whole.shape and scope.reading.grammar.family == "duckdb"):
        return members(whole, "inline")
    if scope.reading.grammar.family == "duckdb" and _opens_struct(call, scope):
        return members(whole if call.expressions else evaluate(call.this, scope), "unnest")
    if isinstance(call, exp.Explode) and scope.reading.grammar.family == "spark":
        names = ["key", "value"] if len(elements) == 2 else ["col"]
        return _named(call, elements, ["pos"] * isinstance(call, exp.Posexplode) + names)
    return [Field(None, whole, site=call)]


def _opens_struct(call: exp.Expr, scope: Scope) -> bool:
    """DuckDB's `unnest` of a struct, or of a list of them with `recursive := true`."""
    kind = evaluate(call.this, scope).type if isinstance(call, exp.Explode) else None
    is_recursive = any(
        x.name.lower() == "recursive" and x.expression.this for x in call.expressions
    )
    return bool(field_types(element_type(kind) if is_recursive else kind))


def add_array_join(items: list[exp.Expr], scope: Scope) -> None:
    for item in items:
        value = evaluate(item.unalias(), scope).element(item.unalias())
        scope.rows.influence(FlowType.JOIN, value.sources, item.unalias())
        if name := output_name(item):
            scope.locals[name.lower()] = value


def _elements(call: exp.Expr, scope: Scope) -> list[Value]:
    """What each argument contributes to the rows, whose number they also decide."""
    if isinstance(call, exp.Stack | exp.Unnest):
        arrays = call.expressions
    elif isinstance(call, exp.Explode | exp.Inline):
        arguments = [call.this, *call.expressions]
        inputs = [
            a.expression for a in arguments if type(a) is exp.Kwarg and a.name.lower() == "input"
        ]
        arrays = inputs or arguments[:1]
    elif isinstance(call, exp.Func | exp.Dot) and not output_name(call):
        return [_function_value(call, scope)]
    else:
        arrays = [call]
    if isinstance(call, exp.Stack | exp.Inline):
        values = [evaluate(array, scope).element(call) for array in arrays]
    else:
        values = [x.element(call) for array in arrays for x in _lists(array, scope)]
    if not isinstance(call, exp.Stack):
        scope.rows.influence(FlowType.JOIN, merged(values).sources, call)
    return values


def _lists(array: exp.Expr, scope: Scope) -> list[Value]:
    """A map gives two: its keys and its values."""
    value, family = evaluate(array, scope), scope.reading.grammar.family
    if family == "snowflake" and value.form is Form.ROW:
        # FLATTEN gives the values of an object, whose keys are no fields of those.
        return [Value(value.sources)]
    if family not in {"spark", "trino"}:
        return [value]
    if sides := keys_and_values(value, array):
        return sides
    return [value] * (2 if (value.type or "").lower().startswith("map") else 1)


def _function_value(call: exp.Expr, scope: Scope) -> Value:
    name, reading = function_name(call), scope.reading
    tables = [each for each in call.walk(prune=_is_table_argument) if _is_table_argument(each)]
    is_built_in = _BUILT_IN.fullmatch(name) and not _takes_model(call)
    if name in _DYNAMIC:
        reading.gap(GapKind.DYNAMIC_SQL, f"The query that {name} runs is not followed.", call)
    elif not is_built_in and not _describes_engine(call):
        if _takes_model(call) and isinstance(call, exp.Func) and type(call) is not exp.Anonymous:
            name = call.sql_name().lower().removeprefix("ml_")
        message = f"What the table function {name} reads and returns is not known."
        reading.gap(GapKind.UNSUPPORTED, message, call)
        for table in tables:
            if isinstance(table, exp.Anonymous):
                source = scope.read(table_name(table.expressions[0], reading.grammar.family), call)
                scope.rows.parents.append(source.relation.rows)
            elif not (table is call.this and isinstance(table, exp.Table) and _takes_model(call)):
                subquery(table, scope)
    if name in _DYNAMIC or (tables and not is_built_in):
        return CONSTANT
    value = evaluate(call, scope)
    scope.rows.influence(FlowType.JOIN, value.sources, call)
    return value


def _describes_engine(call: exp.Expr) -> bool:
    """Such as `information_schema.task_history()` or `sys.dm_exec_sql_text(...)`."""
    dot = call if isinstance(call, exp.Dot) else None
    schema = dot.this.name if dot else call.parent.text("db") if call.parent else ""
    return schema.lower() in {"information_schema", "sys", "pg_catalog"}


def _is_table_argument(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous) and node.name.upper() == "TABLE":
        return len(node.expressions) == 1 and isinstance(node.expressions[0], exp.Column)
    return isinstance(node, exp.Query | exp.Table)


def _takes_model(call: exp.Expr) -> bool:
    """BigQuery's ML functions name a model first, which is no dataset."""
    return call.parent is not None and call.parent.text("db").upper() in {"ML", "AI"}


def _named(call: exp.Expr, elements: list[Value], names: list[str]) -> list[Entry]:
    whole = merged(elements)
    if isinstance(call, exp.Stack):
        values = [merged(elements[index :: len(names)]) for index in range(len(names))]
    elif isinstance(call, exp.Posexplode) and len(names) == 3 and len(elements) == 2:
        values = [whole, *elements]
    elif len(elements) == len(names) and not isinstance(call, exp.Inline):
        values = elements
    elif (
        whole.shape and len(whole.shape.fields) == len(names) and not isinstance(call, exp.Explode)
    ):
        values = [field.value.through(PART, call) for field in whole.shape.fields]
    elif (
        isinstance(call, exp.Unnest | exp.Inline) and len(field_types(whole.type)) == len(names) > 1
    ):
        values = [entry.value for entry in members(whole, "")]
    else:
        values = [CONSTANT if name.lower() == "seq" else whole for name in names]
    return [Field(name, value) for name, value in zip(names, values, strict=True)]
