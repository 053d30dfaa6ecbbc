"""What a piece of a view's or an explore's SQL uses.

A lone column or field is used as it is. Anything else is a query over the view's table, with an
input for each field that it names.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from catalog.facts import FlowType
from catalog.readers.bi.model import Query, Relation, Use, input_name
from catalog.readers.bi.sql_text import expression_of, quoted
from catalog.readers.lookml.blocks import Text
from catalog.readers.lookml.context import Context, Inputs, word_in
from catalog.readers.lookml.drafts import OWN_TABLE, VALUE, Draft
from catalog.readers.lookml.models import Explore, View
from catalog.readers.lookml.nesting import Nest, nest_of, without_condition
from catalog.readers.lookml.tables import TABLE_OF, Tables
from catalog.readers.sql.dialects import grammar_for
from catalog.readers.sql.query.pseudo_columns import is_pseudo_column
from catalog.readers.templates.places import Places
from catalog.readers.unknowns import has_unknown

Uses = tuple[Use, ...]
#: Stands in for the rows of a view where a gap says that they are not known.
UNKNOWN_ROWS = Query(None, "SELECT 1 AS unknown")
_AS_IT_IS = {FlowType.IDENTITY, FlowType.TRANSFORMATION}
_AFTER_FROM = re.compile(
    r"(?:\bSELECT\b[^()]*|\)[^()]*)\b(?<!DISTINCT )(?:FROM|JOIN)\s+\Z", re.IGNORECASE
)
_NAME = r"(\w+|\"[^\"\n]+\"|`[^`\n.]+`|\[[^]\n]+\])"
_COLUMN = re.compile(rf"\$\{{\s*TABLE\s*\}}\s*\.\s*{_NAME}")
_FIELD = re.compile(r"\$\{\s*(?!TABLE\s*\})(\w+(?:\.(?!(?i:SQL_TABLE_NAME))\w+)?)(?:::\w+)?\s*\}")
_QUALIFIED = re.compile(
    rf"(?:(?<![\w.${{}}:`\"])(\w+)|\$\{{(\w+)\.(?i:SQL_TABLE_NAME)\}})\.{_NAME}(?!\w|\s*\()"
)
_TABLE = re.compile(r"\$\{\s*TABLE\s*\}(?=(\s*\.)?)")
_DISTINCT = re.compile(r"\A(\s*)DISTINCT\b", re.IGNORECASE)
_MEMBER = re.compile(r"\$\{TABLE\}(?:\.[A-Za-z_]\w*)+", re.ASCII)
_PATH = re.compile(r"\s*(?:\$\{[\w.]+\}|[^\W\d]\w*)(?:\.\w+)*")


class Site(NamedTuple):
    """Where SQL stands."""

    view: View
    #: Completes "The SQL of ...".
    label: str
    #: For a join or an explore's filter.
    explore: Explore | None = None

    def meant_by(self, alias: str, *, only_joined: bool = False) -> list[View]:
        if self.explore is None:
            return self.view.meant_by(alias, only_joined=only_joined)
        if alias in self.explore.joins:
            return [self.explore.joins[alias].view]
        return [] if only_joined else [self.view.model.view(alias)]


def _is_after_from(found: re.Match[str]) -> bool:
    start = found.start()
    return _AFTER_FROM.search(found.string, max(0, start - 200), start) is not None


def retyped(uses: Iterable[Use], type_: FlowType) -> Uses:
    """A use that only decides a value stays one, unless it is to decide rows."""
    stays = {FlowType.CONDITIONAL, FlowType.WINDOW}
    if type_ is FlowType.TRANSFORMATION:
        stays.add(FlowType.AGGREGATION)
    elif type_ in {FlowType.FILTER, FlowType.JOIN, FlowType.CONDITIONAL}:
        stays.clear()
    return tuple(dict.fromkeys(x if x.type in stays else replace(x, type=type_) for x in uses))


class Expressions:
    def __init__(self, context: Context, own_field: Callable[[str], Uses] | None = None) -> None:
        """`own_field` gives the uses of a field of the dataset's own view."""
        self._context, self._own_field = context, own_field
        self.tables = Tables(context)
        self._steps: dict[Uses, Query] = {}

    def uses(self, sql: Text, site: Site) -> Uses:
        versions = self._context.versions(sql, site.view, site.label)
        return tuple(dict.fromkeys(x for y in versions for x in self._of(y, sql, site)))

    def of_join(self, sql: str, place: Text, site: Site) -> Uses:
        """For a join that is written out: its last condition, and the fields before that."""
        start = without_condition(sql, "")
        condition = sql[len(start) :].lstrip()[len("ON") :]
        own = self._of(condition, place, site) if condition.strip() else ()
        return self._named_in(start, place, site) + own

    def _named_in(self, sql: str, place: Text, site: Site) -> Uses:
        """The fields and the `${TABLE}` columns of SQL that is not an expression."""
        found = [x for name in _FIELD.findall(sql) for x in self.field(name, place, site)]
        for column in (x[0] for x in _COLUMN.finditer(sql) if x[0] != sql):
            found += self._of(column, place, site)
        return retyped(found, FlowType.TRANSFORMATION)

    def field(self, name: str, place: Text, site: Site) -> Uses:
        context, found = self._context, list[Use]()
        alias, _, own = name.rpartition(".")
        views = site.meant_by(alias) if alias else [site.view]
        if site.explore and not alias and own.lower() not in site.view.fields:
            views = [site.explore.base.view]
        for view in [x for x in views if own.lower() in x.fields] or views:
            known = view.fields.get(own.lower())
            if known and not known.is_column:
                continue
            if view is not context.thing or self._own_field is None:
                context.check_whole(view.block, place)
                found.append(Use(known.name if known else own, (context.names.relation(view),)))
            elif known:
                found += self._own_field(known.name)
            else:
                message = f"{site.label} uses {name}, which is no field of {view.name}."
                context.gap("unknown_column", message, place)
        return tuple(found)

    def _of(self, sql: str, place: Text, site: Site) -> Uses:
        sql = _DISTINCT.sub(r"\1", sql)
        if named := _FIELD.fullmatch(sql.strip()):
            return self.field(named[1], place, site)
        column = _COLUMN.fullmatch(sql.strip())
        if column and not has_unknown(sql) and not nest_of(site.view):
            name, table = column[1].strip('"`[]'), self.tables.of(site.view)
            family = grammar_for(self._context.model.connection.dialect).family
            is_pseudo = name.startswith("_") and is_pseudo_column(name.lower(), family)
            return (Use(name, (table,)),) if table and not is_pseudo else ()
        if site.explore is None and not nest_of(site.view) and self.tables.is_unknown(site.view):
            return self._named_in(sql.strip(), place, site)
        table = (
            self.tables.of(site.view) if _MEMBER.fullmatch(sql) and not nest_of(site.view) else None
        )
        if table:
            # A step is quicker to read, and a view may have a thousand fields of structs.
            path = ".".join(map(quoted, sql.split(".")[1:]))
            step = f"SELECT own.{path} AS {VALUE} FROM {input_name(0)} own"
            return (Use(VALUE, (Query(None, step, (table,), self._context.line(place)),)),)
        type_ = FlowType.IDENTITY if _PATH.fullmatch(sql) else FlowType.TRANSFORMATION
        queries = self.queries(self._context.with_strings(sql), place, site)
        if queries is None:
            message = (
                f"The SQL of {site.label} is not understood, so only its `${{…}}` references count."
            )
            self._context.gap("unsupported", message, place)
            return self._named_in(sql.strip(), place, site)
        return tuple(Use(VALUE, (x,), type_) for x in queries)

    def queries(self, sql: str, place: Text, site: Site) -> list[Query] | None:
        """One for each version of the join that brings the view's rows. None if one is bad."""
        nest = None if site.explore else nest_of(site.view)
        clauses = self._context.versions(nest.sql, site.view, site.view.name) if nest else []
        found = [self._query(sql, place, site, nest, x) for x in clauses or [""]]
        return None if None in found else [x for x in found if x]

    def _query(
        self, sql: str, place: Text, site: Site, nest: Nest | None, clause: str
    ) -> Query | None:
        is_nested = nest is not None and word_in(nest.alias, clause)
        draft = Draft(nest.alias if nest and is_nested else f"view_{site.view.block.name}")
        text = self._plain(sql, place, site, draft)
        if nest and is_nested:
            outer = Site(site.view, site.view.name, nest.explore)
            clause = self._plain(without_condition(clause, nest.alias), nest.sql, outer, draft)
        joins, dialect = clause if is_nested else "", self._context.model.connection.dialect
        trial = draft.select(text, [] if is_nested else [f"{OWN_TABLE} {draft.alias}"], joins)
        reads_table, tables = draft.check(trial, dialect), []
        if reads_table is None:
            return None
        if reads_table and not nest_of(site.view):
            # With no table in its name, a column in an explore may be that of any of its views.
            others = site.explore.needs() if site.explore and not _TABLE.search(sql) else ()
            views = {x.block.name: x for x in (*others, site.view) if not nest_of(x)}
            for alias, view in views.items():
                name = draft.inputs.name(self.tables.of(view) or UNKNOWN_ROWS)
                text = text.replace(OWN_TABLE, name) if view is site.view else text
                tables.append(f"{name} view_{alias}")
        select = draft.select(text, tables, joins)
        if OWN_TABLE in select:
            return None
        return replace(self._context.query(select, draft.inputs, place), written="")

    def _plain(self, sql: str, place: Text, site: Site, draft: Draft) -> str:
        """With nothing of LookML left."""
        places = Places(sql)
        is_bigquery = self._context.model.connection.dialect == "bigquery"
        selected = {x[1] for x in TABLE_OF.finditer(sql) if not sql.startswith(".", x.end())}

        def qualified(found: re.Match[str]) -> str:
            alias, column = found[1] or found[2], found[3]
            if places.span_at(found.start()) or word_in(alias, sql) or alias in selected:
                return found[0]
            # In BigQuery, FROM may name an array of the outer query. Elsewhere it names a schema.
            if found[1] and not is_bigquery and _is_after_from(found):
                return found[0]
            views = site.meant_by(alias, only_joined=bool(found[1]))
            if views == [site.view] and not site.explore:
                return f"{draft.alias}.{column}"
            text = f"${{TABLE}}.{column}"
            uses = (y for x in views for y in self._of(text, place, Site(x, site.label)))
            return draft.value(self._step(tuple(uses))) if views else found[0]

        def table(found: re.Match[str]) -> str:
            return OWN_TABLE if not found[1] and _is_after_from(found) else draft.alias

        text = self.tables.with_tables(_QUALIFIED.sub(qualified, sql), site.view, draft.inputs)
        text = _FIELD.sub(lambda x: draft.value(self._step(self.field(x[1], place, site))), text)
        return _TABLE.sub(table, text)

    def _step(self, uses: Uses) -> Relation:
        """A relation whose one column has these uses."""
        if len(uses) == 1 and uses[0].column == VALUE and uses[0].type in _AS_IT_IS:
            return uses[0].relations[0]
        if uses not in self._steps:
            inputs = Inputs()
            terms = [(f"{inputs.name(x.relations[0])}.{quoted(x.column)}", x) for x in uses]
            items = ", ".join(map(input_name, range(len(inputs))))
            sql = f"SELECT {expression_of(terms)} AS {VALUE}" + (f" FROM {items}" if items else "")
            self._steps[uses] = Query(None, sql, tuple(inputs), self._context.thing.block.line)
        return self._steps[uses]
