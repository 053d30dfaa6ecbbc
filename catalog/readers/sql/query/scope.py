"""Finds what a name in a query refers to."""

from dataclasses import dataclass
from itertools import takewhile

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.frames import Frame, find_in, is_frame, unread_frame
from catalog.readers.sql.model import GapKind, RefKind
from catalog.readers.sql.query.aggregates import nests_aggregates
from catalog.readers.sql.query.aliases import QueryAliases
from catalog.readers.sql.query.names import is_written_apart
from catalog.readers.sql.query.pseudo_columns import is_pseudo_column
from catalog.readers.sql.query.unknown_columns import unknown_value
from catalog.readers.sql.query.values import (
    CONSTANT,
    IDENTITY,
    UNNESTED,
    Entry,
    Field,
    Relation,
    Rows,
    Table,
    Value,
    Wildcard,
    by_name,
    merged,
)
from catalog.readers.sql.statement_builder import Reading
from catalog.readers.sql.syntax.cursor import Name, Part
from catalog.readers.unknowns import has_unknown


@dataclass(slots=True)
class Source:
    """One item of a FROM clause."""

    alias: str | None
    relation: Relation
    table: Table | None = None
    # What its bare name means, for an item such as `UNNEST(tags) AS tag`.
    element: Value | None = None
    frame: Frame | None = None
    # It is not in the FROM clause, but a DataFrame there was made from it.
    is_earlier: bool = False

    @property
    def star(self) -> list[Entry]:
        entries, hidden = self.relation.entries, self.table and self.table.hidden
        if not hidden:
            return entries
        return [x for x in entries if not (isinstance(x, Field) and str(x.name).lower() in hidden)]


@dataclass(slots=True)
class Cte:
    relation: Relation
    was_read: bool = False


class Scope:
    def __init__(self, reading: Reading, parent: "Scope | None" = None) -> None:
        self.reading = reading
        self.parent = parent
        self.rows = Rows()
        self.sources: list[Source] = []
        # What `*` stands for.
        self.star: list[Entry] = []
        # Names that hide the sources' columns: USING columns, and a lambda's parameters.
        self.locals: dict[str, Value] = {}
        # The names given in the select list so far.
        self.aliases: dict[str, Value] = {}
        # Whether an alias is meant rather than a column of a table whose columns are unknown.
        self.prefers_aliases = False
        self.windows: dict[str, exp.Window] = {}
        self.ctes: dict[str, Cte] = {}
        # ClickHouse's `WITH expression AS name`, which is read in the query that follows.
        self.macros: dict[str, exp.Expr] = {}
        self.query_aliases: QueryAliases | None = None
        # What `COLUMNS(...)` stands for, while an expression is read once for each column.
        self.chosen_column: Value | None = None
        self.has_levels = False
        self._qualifiers: dict[str, set[str]] | None = None

    def child(self) -> "Scope":
        return Scope(self.reading, self)

    def inner(self) -> "Scope":
        """A scope for a part of one expression, whose rows are this one's."""
        scope = self.child()
        scope.rows, scope.windows, scope.star = self.rows, self.windows, self.star
        return scope

    def only(self, alias: str) -> "Scope":
        """A scope with just the item of that name; this one, if there is none."""
        source = self.source([alias.lower()]) if alias else None
        if source is None:
            return self
        scope = self.inner()
        scope.sources, scope.star = [source], source.relation.entries
        return scope

    def read(self, name: Name, site: exp.Expr | None) -> Source:
        """The CTE or table of that name."""
        key = name[-1].text.lower()
        if len(name) == 1 and (cte := self.cte(key)):
            cte.was_read = True
            return Source(key, cte.relation)
        if len(name) == 1 and is_frame(key):
            frame = self.reading.session.frames.get(key) or unread_frame(key)
            return Source(key, frame.relation, frame=frame)
        name = self.reading.named_by_variable(name)
        if self.reading.is_dynamic(name[-1].text, site):
            return Source(None, Relation([Wildcard(name[-1].text)], Rows()))
        session = self.reading.session
        if len(name) == 1 and (rows := session.locals.row_tables.get(key)):
            self.reading.depend_on(rows.rows)
            return Source(key, rows)
        table = self.reading.table(name, site)
        table = table.parent or table
        if len(name) <= 2 and key == "dual" and table.ref.system:
            return Source(key, Relation([], Rows()))
        alias = (table.ref.link[-1] if table.ref.link else session.in_parts(name)[-1].text).lower()
        relation = self.reading.read(table)
        if table.hidden and "asterisk_include_" in self.reading.source.text:
            message = f"A * is taken to leave out the computed columns of {table.ref.name}."
            self.reading.gap(GapKind.ASSUMPTION, message, site)
        if site and not site.args.get("only") and (heirs := session.heirs_of(table)):
            relation = self._with_heirs(heirs, relation)
        return Source(alias, relation, table)

    def _with_heirs(self, heirs: list[Table], own: Relation) -> Relation:
        """In PostgreSQL, a table shows the rows of those that inherit from it."""
        parts = [own, *map(self.reading.read, heirs)]
        entries = [x for x in by_name(parts) if isinstance(x, Wildcard) or own.find(x.name or "")]
        return Relation(entries, Rows(*(part.rows for part in parts)))

    def add(self, source: Source) -> None:
        self.sources.append(source)
        self.star += source.star
        self.rows.parents.append(source.relation.rows)

    def compare(self, rows: Rows, kind: FlowType, entries: list[Entry], site: exp.Expr) -> None:
        """Whole rows are compared, as by DISTINCT, so each column counts, also an unknown one."""
        rows.influence_by(kind, entries, site)
        for entry in () if self.reading.session.frames else entries:
            if isinstance(entry, Wildcard) and entry.tables:
                self.reading.unresolved(entry)

    def cte(self, name: str) -> Cte | None:
        scope: Scope | None = self
        while scope and name not in scope.ctes:
            scope = scope.parent
        return scope.ctes[name] if scope else None

    def source(self, qualifier: list[str]) -> Source | None:
        """The item that `qualifier`, in lower case, names: by alias, or else by table name."""
        scope: Scope | None = self
        while scope and len(qualifier) == 1:
            for source in scope.sources:
                if source.alias == qualifier[0]:
                    return source
            scope = scope.parent
        scope = self
        while scope:
            for source in scope.sources:
                if source.table and _ends_alike(source.table, qualifier):
                    return source
            scope = scope.parent
        return self._earlier_frame(qualifier[0]) if len(qualifier) == 1 else None

    def _earlier_frame(self, alias: str) -> Source | None:
        """A DataFrame's aliases outlast the steps after it."""
        frames = self.reading.session.frames
        scope: Scope | None = self if frames else None
        while scope:
            for source in scope.sources:
                if relation := find_in(source, alias):
                    return Source(alias, relation, is_earlier=True)
            scope = scope.parent
        return Source(alias, frames[alias].relation, is_earlier=True) if alias in frames else None

    def variable(self, name: str) -> Value | None:
        variable = self.reading.session.variables.get(name.lower())
        if variable is None:
            return None
        if variable.doubt:
            self.reading.gap(GapKind.UNKNOWN_COLUMN, variable.doubt)
        self.rows.parents.append(variable.rows)
        self.reading.depend_on(variable.rows)
        return variable.value

    def resolve(self, names: list[str], site: exp.Expr) -> Value:
        """The value of a dotted name: a qualifier, a column, then fields, each end optional."""
        if len(names) == 1:
            return self.column(names[0], site)
        keys = [name.lower() for name in names]
        value, rest = self._local(keys[0]), names[1:]
        if value is None:
            for length in range(min(len(names) - 1, 4), 0, -1):
                if source := self.source(keys[:length]):
                    is_struct = source.is_earlier and self.knows(names[0])
                    if is_struct and not source.relation.find(names[1]):
                        continue
                    value, rest = self.column_of(source, names[length], site), names[length + 1 :]
                    break
            else:
                if not self.knows(names[0]) and (found := self._of_package(names)) is not None:
                    return found
                value = self._record(names, site)
        for name in rest:
            value = value.member(name, site)
        return value

    def _local(self, key: str) -> Value | None:
        return self.locals.get(key) if not self.sources else None

    def _record(self, names: list[str], site: exp.Expr) -> Value:
        """The first of `names`, when it names no item of a FROM clause."""
        if names[-1].lower() in {"nextval", "currval"}:
            return CONSTANT
        if has_unknown(names[0]) and not self.knows(names[0]):
            return unknown_value(self.reading, ".".join(names), site)
        if (variable := self.variable(names[0])) is not None:
            return variable
        if self.reading.grammar.has_dotted_fields or self.knows(names[0]):
            return self.column(names[0], site)
        message = f"{'.'.join(names)}: no table or alias is named {names[0]}."
        if self.reading.checks and not self.reading.routine:
            self.reading.checks.fault(message, site)
        self.reading.gap(GapKind.UNKNOWN_COLUMN, message, site)
        return CONSTANT

    def _of_package(self, names: list[str]) -> Value | None:
        """PL/SQL calls a function with no brackets, and names a package's constant like a field."""
        reading, name = self.reading, tuple(map(Part, names))
        if reading.grammar.family != "oracle" or names[0].lower() in reading.session.variables:
            return None
        if (result := reading.readers.call(reading, name, (), True)) is not None:
            self.rows.parents.append(result.rows)
            return merged(entry.value for entry in result.entries)
        is_constant = len(name) > 1 and reading.session.library.is_no_dataset(name[:1])
        return CONSTANT if is_constant else None

    def knows(self, name: str) -> bool:
        if name.lower() in self.locals or any(s.relation.find(name) for s in self.sources):
            return True
        return self.parent is not None and self.parent.knows(name)

    def column_of(self, source: Source, name: str, site: exp.Expr) -> Value:
        value = self._column_of(source, name, site)
        if checks := self.reading.checks:
            before = takewhile(lambda x: x is not source, self.sources)
            twin = sum(x.relation is source.relation for x in before)
            checks.resolved(name, value, site, twin)
            self._check_twins([source], name, site)
        return value

    def _check_twins(self, sources: list[Source], name: str, site: exp.Expr) -> None:
        """Two columns of one name are refused, even if they hold the same."""
        reading, key = self.reading, name.lower()
        having = [x for x in sources if key in x.relation.index]
        twins = (y for x in having if x.relation.has_twins for y in x.relation.fields)
        is_twice = len(having) > 1 or sum(field.name == name for field in twins) > 1
        if reading.checks and is_twice and not (reading.session.frames or self.query_aliases):
            labels = " or ".join(dict.fromkeys(map(_label, having)))
            reading.checks.fault(f"{name} is ambiguous: it may be a column of {labels}.", site)

    def _column_of(self, source: Source, name: str, site: exp.Expr) -> Value:
        if field := source.relation.find(name):
            if source.element is None or field.value is not source.element:
                return field.value
            if source.relation.wildcards and not source.element.shape:
                return field.value
        if has_unknown(name):
            return unknown_value(self.reading, name, site)
        if source.relation.wildcards:
            return self._from_wildcards(source.relation.wildcards, name, site) or CONSTANT
        if source.element is not None:
            return source.element.member(name, site)
        return self._unlisted([source], name, site)

    def column(self, name: str, site: exp.Expr) -> Value:
        value = self._column(name, site)
        if checks := self.reading.checks:
            checks.resolved(name, value, site)
        return value

    def _column(self, name: str, site: exp.Expr) -> Value:
        key = name.lower()
        if has_unknown(name) and key not in self.aliases and not self.knows(name):
            return unknown_value(self.reading, name, site)
        scope: Scope | None = self
        while scope:
            value = scope._known(name, key, site)
            if value is not None:
                return value
            wildcards = [each for source in scope.sources for each in source.relation.wildcards]
            if wildcards or scope.aliases or scope.sources:
                value = scope._unknown(wildcards, name, key, site, self)
                if value is not None:
                    return value
            scope = scope.parent
        value = self._not_a_column(key, site)
        if value is not None:
            return value
        scope = self
        while scope.parent and not scope.sources:
            scope = scope.parent
        return self._unlisted(scope.sources, name, site)

    def _known(self, name: str, key: str, site: exp.Expr) -> Value | None:
        if self.query_aliases and (value := self.query_aliases.value(key)) is not None:
            return value
        if key in self.locals:
            return self.locals[key]
        if self.reading.grammar.family == "bigquery":
            # The name of an array's element hides a column.
            for source in self.sources:
                if source.alias == key and source.element is not None:
                    return source.element
        if self.reading.checks:
            self._check_twins(self.sources, name, site)
        found: Field | None = None
        for source in self.sources:
            if key in source.relation.index:
                field = source.relation.find(name)
                if found and len(self.sources) == 2 and self.query_aliases:
                    # In a single join, ClickHouse takes the left one.
                    break
                if found and field and found.value.sources.keys() != field.value.sources.keys():
                    labels = [_label(each) for each in self.sources if key in each.relation.index]
                    self._ambiguous(name, labels, site, [])
                    return CONSTANT
                found = field
        return found.value if found else None

    def _unknown(
        self, wildcards: list[Wildcard], name: str, key: str, site: exp.Expr, asker: "Scope"
    ) -> Value | None:
        """A name that is no known column of this scope."""
        if proven := _proven(wildcards, key):
            return self._one_of(proven, name, site)
        candidates = [each for each in wildcards if key not in each.excluded]
        if (
            key in self.aliases
            and not self.query_aliases
            and self._means_alias(candidates, name, site)
        ):
            return self.aliases[key]
        if (row := self._whole_row(key, bool(candidates))) is not None:
            return row
        if (value := asker._not_a_column(key, site)) is not None:
            return value
        if candidates and candidates[0].is_last_resort and self._is_outer(candidates, name, site):
            return None
        if (
            len(candidates) == 1
            and candidates[0].tables
            and self.parent
            and self.parent.knows(name)
        ):
            tables = list(candidates[0].tables)
            message = f"{name} is taken to be a column of {_names(tables)}, not of the outer query."
            self.reading.gap(GapKind.ASSUMPTION, message, site, tables)
        return self._one_of(candidates, name, site)

    def _is_outer(self, candidates: list[Wildcard], name: str, site: exp.Expr) -> bool:
        """In `(SELECT x + k FROM UNNEST(xs) x)`, a field would be written `x.k`."""
        if self.parent is None or not all(each.is_last_resort for each in candidates):
            return False
        is_named = all(source.alias for source in self.sources)
        if self.parent.knows(name):
            return is_named
        tables = self.parent._unknown_tables()
        if not tables:
            return False
        is_outer = is_named and is_written_apart(name, {each.alias for each in self.sources}, site)
        meaning = "a column of the outer query" if is_outer else "a field of what is unnested"
        message = f"{name} is taken to be {meaning}: the columns of {_names(tables)} are not known."
        self.reading.gap(GapKind.ASSUMPTION, message, site, tables)
        return is_outer

    def _unknown_tables(self) -> list[Table]:
        own = [t for each in self.sources for w in each.relation.wildcards for t in w.tables]
        return own or (self.parent._unknown_tables() if self.parent else [])

    def _means_alias(self, candidates: list[Wildcard], name: str, site: exp.Expr) -> bool:
        tables = [table for wildcard in candidates for table in wildcard.tables]
        if tables and nests_aggregates(self.aliases[name.lower()], site):
            return False
        if not tables or self.prefers_aliases:
            return True
        grammar = self.reading.grammar
        if not grammar.has_lateral_aliases or any(source.frame for source in self.sources):
            return False
        # With no dialect to go by: a plain rename is rarely worth referring back to.
        steps = self.aliases[name.lower()].sources.values()
        is_alias = grammar.name != "generic" or not steps or any(s[0] != IDENTITY for s in steps)
        meaning = "the alias before it" if is_alias else "a column, not the alias before it"
        message = f"{name} is taken to be {meaning}: the columns of {_names(tables)} are not known."
        self.reading.gap(GapKind.ASSUMPTION, message, site, tables)
        return is_alias

    def _whole_row(self, key: str, may_be_column: bool) -> Value | None:
        for source in self.sources:
            if source.alias == key:
                if source.element is not None:
                    return source.element
                is_table_name = source.table and source.table.ref.parts[-1].lower() == key
                if self.reading.grammar.has_row_values and not (may_be_column and is_table_name):
                    return source.relation.as_value()
        return None

    def _not_a_column(self, key: str, site: exp.Expr) -> Value | None:
        is_pseudo = is_pseudo_column(key, self.reading.grammar.family)
        is_pseudo = is_pseudo or (key == "level" and self.has_levels)
        if not is_pseudo and key not in self.reading.session.variables:
            return None
        may_quote = not is_pseudo and self.reading.grammar.family == "bigquery"
        if type(site) is exp.Column and site.this.args.get("quoted") and not may_quote:
            return None
        return CONSTANT if is_pseudo else self.variable(key)

    def _from_wildcards(self, wildcards: list[Wildcard], name: str, site: exp.Expr) -> Value | None:
        key = name.lower()
        possible = _proven(wildcards, key) or [w for w in wildcards if key not in w.excluded]
        return self._one_of(possible, name, site)

    def _one_of(self, candidates: list[Wildcard], name: str, site: exp.Expr) -> Value | None:
        if len(candidates) > 1:
            if any(each.label == UNNESTED for each in candidates):
                self._assume_not_unnested(candidates, site)
            candidates = [each for each in candidates if not each.is_last_resort] or candidates
            candidates = self._qualified_elsewhere(candidates, name.lower(), site) or candidates
            if len({each.tables or each for each in candidates}) > 1:
                tables = [table for each in candidates for table in each.tables]
                self._ambiguous(name, [each.label for each in candidates], site, tables)
                return CONSTANT
        if not candidates:
            return None
        wildcard = candidates[0]
        if wildcard.is_positional:
            message = f"The columns of {wildcard.label} are taken to have the same names and order."
            self.reading.gap(GapKind.ASSUMPTION, message, site, wildcard.tables)
        return wildcard.column(name, site)

    def _assume_not_unnested(self, candidates: list[Wildcard], site: exp.Expr) -> None:
        if tables := [table for each in candidates for table in each.tables]:
            message = (
                f"Names are taken to be columns of {_names(tables)}, not fields of {UNNESTED}: "
                "its columns are not known."
            )
            self.reading.gap(GapKind.ASSUMPTION, message, site, tables)

    def _qualified_elsewhere(
        self, candidates: list[Wildcard], key: str, site: exp.Expr
    ) -> list[Wildcard]:
        """Those that a clause not yet read names with the column, as in `WHERE t.day = ...`."""
        if key not in self.reading.qualified_names:
            return []
        if self._qualifiers is None:
            self._qualifiers = {}
            query = site.find_ancestor(exp.Select, exp.Update, exp.Delete, exp.Merge)
            for node in (
                query.walk(prune=lambda n: n is not query and _is_query(n)) if query else ()
            ):
                if type(node) is exp.Column and node.table:
                    self._qualifiers.setdefault(node.name.lower(), set()).add(node.table.lower())
        aliases = self._qualifiers.get(key, ())
        named = [source.relation.wildcards for source in self.sources if source.alias in aliases]
        return [each for each in candidates if [each] in named]

    def _ambiguous(self, name: str, labels: list[str], site: exp.Expr, tables: list[Table]) -> None:
        message = f"{name} may be a column of {' or '.join(dict.fromkeys(labels))}."
        self.reading.gap(GapKind.AMBIGUOUS_COLUMN, message, site, tables)

    def _unlisted(self, sources: list[Source], name: str, site: exp.Expr) -> Value:
        """A schema may be partial, so a name that can only be one table's is that table's."""
        if (value := self._not_a_column(name.lower(), site)) is not None:
            return value
        if (value := self._of_package([name])) is not None:
            return value
        frame = sources[0].frame if len(sources) == 1 else None
        if frame and frame.sources and site.find_ancestor(exp.Where, exp.Order):
            # Spark filters and sorts by columns that an earlier step left out.
            return self.shared_column(frame.sources, name, site)
        tables = [source.table for source in sources if source.table]
        where = " or ".join(map(_label, sources)) or "any table"
        if self.reading.checks and sources and all(x.relation.index for x in sources):
            self.reading.checks.fault(f"{name} is not a column of {where}.", site, name)
        if len(sources) == 1 and tables and tables[0].ref.kind is not RefKind.STAGE:
            table = tables[0]
            if table not in self.reading.session.temporaries:
                message = (
                    f"{name} is taken to be a column of {table.ref.name}, whose schema lacks it."
                )
                self.reading.gap(GapKind.ASSUMPTION, message, site, tables)
                return Wildcard(table.ref.name, (table,)).column(name, site)
        self.reading.gap(
            GapKind.UNKNOWN_COLUMN, f"{name} is not a column of {where}.", site, tables
        )
        return CONSTANT

    def shared_column(self, sources: list[Source], name: str, site: exp.Expr) -> Value:
        """The column that one side of a join brings to USING."""
        value = self._shared_column(sources, name, site)
        if checks := self.reading.checks:
            checks.resolved(name, value, site)
        return value

    def _shared_column(self, sources: list[Source], name: str, site: exp.Expr) -> Value:
        fields = [field for source in sources if (field := source.relation.find(name))]
        if fields:
            return merged(field.value.at(site) for field in fields)
        wildcards = [each for source in sources for each in source.relation.wildcards]
        return self._from_wildcards(wildcards, name, site) or self._unlisted(sources, name, site)


def _proven(wildcards: list[Wildcard], key: str) -> list[Wildcard]:
    """Those that the script shows to have the column. Were it in two, the engine would refuse."""
    return [
        wildcard
        for wildcard in wildcards
        for table in wildcard.tables
        if key in table.mentioned and key not in wildcard.excluded
    ]


def _is_query(node: exp.Expr) -> bool:
    return isinstance(node, exp.Query | exp.With)


def _ends_alike(table: Table, qualifier: list[str]) -> bool:
    pairs = zip(reversed(table.ref.parts), reversed(qualifier), strict=False)
    return all(part.lower() == key for part, key in pairs)


def _label(source: Source) -> str:
    return source.table.ref.name if source.table else source.alias or "a subquery"


def _names(tables: list[Table]) -> str:
    return ", ".join(dict.fromkeys(table.ref.name for table in tables))
