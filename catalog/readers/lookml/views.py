"""A view as a data source, and a derived table that other views read."""

from collections.abc import Iterator

from catalog.facts import FlowType
from catalog.readers.bi.model import DataSource, Field, Relation
from catalog.readers.lookml.blocks import Block, Text
from catalog.readers.lookml.context import Context
from catalog.readers.lookml.expressions import Expressions, Site, Uses, retyped
from catalog.readers.lookml.fields import ViewField
from catalog.readers.lookml.models import View
from catalog.readers.lookml.naming import DERIVED_TABLES, Names
from catalog.readers.lookml.nesting import nest_of
from catalog.readers.lookml.tables import Tables

_SQL = ("sql", "sql_start", "sql_end", "sql_latitude", "sql_longitude")
_NAMED = ("list_field", "start_location_field", "end_location_field", "based_on")
_AGGREGATES = ("count", "sum", "average", "min", "max", "median", "percentile", "list")
_WINDOWS = ("running_total", "percent_of", "period_over_period")
_COMPUTED = ("date", "tier", "bin", "duration", "location", "distance")


def _flow_type(field: ViewField) -> FlowType:
    """What its type does to the value of its SQL."""
    type_ = field.block.text("type")
    if field.block.kind == "measure":
        if type_.startswith(_WINDOWS):
            return FlowType.TRANSFORMATION
        return FlowType.AGGREGATION if type_.startswith(_AGGREGATES) else FlowType.IDENTITY
    is_raw = field.part == "raw" or type_ == "date_raw"
    is_computed = field.part or type_.startswith(_COMPUTED)
    return FlowType.TRANSFORMATION if is_computed and not is_raw else FlowType.IDENTITY


def _is_count(block: Block) -> bool:
    return block.kind == "measure" and block.text("type") == "count"


def _cases(block: Block) -> list[Block]:
    return [y for x in block.blocks("case") for y in x.blocks("when")]


def _formula(field: ViewField) -> str | None:
    block = field.block
    texts = [block.text(x) for x in (*_SQL, *_NAMED) if block.text(x)]
    texts += (f'when {x.text("sql")} then "{x.text("label")}"' for x in _cases(block))
    text = ", ".join(texts) or ("" if _is_count(block) else f"${{TABLE}}.{block.name}")
    if _flow_type(field) is not FlowType.IDENTITY:
        text = f"{field.part or block.text('type')}({text})"
    filters = [f'{x.text("field")}: "{x.text("value")}"' for x in block.blocks("filters")]
    return f"{text} filters: [{', '.join(filters)}]" if filters else text


class _Fields:
    def __init__(self, view: View, context: Context) -> None:
        self._view, self._context = view, context
        self.expressions = Expressions(context, self.uses)
        #: None while it is being worked out.
        self._found: dict[Block, Uses | None] = {}

    def uses(self, name: str) -> Uses:
        field = self._view.fields[name.lower()]
        block, type_ = field.block, _flow_type(field)
        if block not in self._found:
            self._found[block] = None
            self._found[block] = tuple(dict.fromkeys(y for x in self._parts(block) for y in x))
        found = self._found[block]
        if found is None:
            self._context.gap("unsupported", f"The SQL of {name} depends on itself.", block)
            return ()
        return found if type_ is FlowType.IDENTITY else retyped(found, type_)

    def _parts(self, block: Block) -> Iterator[Uses]:
        expressions, site = self.expressions, Site(self._view, block.name)
        values = [] if _is_count(block) else [x for x in map(block.value, _SQL) if x]
        named = [x for x in map(block.value, _NAMED) if x]
        if not (values or named or _cases(block) or _is_count(block)):
            values = [Text(f"${{TABLE}}.{block.name}", block.file, block.line)]
        yield from (expressions.uses(x, site) for x in values)
        yield from (expressions.field(x.text, x, site) for x in named)
        tests = [*(x.value("sql") for x in _cases(block)), block.value("sql_distinct_key")]
        for sql in filter(None, tests):
            yield retyped(expressions.uses(sql, site), FlowType.CONDITIONAL)
        for name in filter(None, (x.value("field") for x in block.blocks("filters"))):
            yield retyped(expressions.field(name.text, name, site), FlowType.CONDITIONAL)
        if time := block.value("based_on_time"):
            yield retyped(expressions.field(time.text, time, site), FlowType.WINDOW)

    def rows(self) -> list[Relation]:
        """A view that no explore joins, and that names no table, may only hold formulas."""
        view, expressions = self._view, self.expressions
        if nest := nest_of(view):
            return list(expressions.queries("1", nest.sql, Site(view, view.name)) or ())
        if view.has_table or view.joins or any(map(_is_count, view.block.blocks("measure"))):
            return [*filter(None, [expressions.tables.of(view)]), *expressions.tables.also_read]
        return []


def view_source(view: View, names: Names) -> DataSource:
    context = Context(view, names)
    context.check_whole(view.block)
    own = _Fields(view, context)
    fields = tuple(
        Field(
            x.name,
            own.uses(x.name),
            _formula(x),
            x.block.text("type") or None,
            x.block.text("description") or None,
            context.line(x.block),
        )
        for x in view.fields.values()
        if x.is_column
    )
    rows, block = tuple(own.rows()), view.block
    return DataSource(
        names.name(view), block.file, fields, rows, gaps=tuple(context.gaps), line=block.line
    )


def derived_source(view: View, names: Names) -> DataSource:
    """It has the columns of its SQL, whichever of them the view offers as fields."""
    context = Context(view, names)
    tables = Tables(context)
    rows = tables.of(view)
    return DataSource(
        names.name(view, DERIVED_TABLES),
        view.block.file,
        (),
        tuple(tables.also_read),
        all_of=rows,
        gaps=tuple(context.gaps),
        line=view.block.line,
    )
