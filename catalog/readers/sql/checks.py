"""Notes what one statement names, and what a database would refuse in it.

The resolver calls these as it goes, and only if the script is read with `checks`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

from catalog.facts import FlowType
from catalog.readers.sql.frames import without_frames
from catalog.readers.sql.model import Column, Fault, Named, Outline, RefKind, TableRef
from catalog.readers.sql.query.values import (
    CONSTANT,
    Entry,
    Field,
    Relation,
    Rows,
    Table,
    Value,
    aligned,
)
from catalog.readers.sql.terms import Terms
from catalog.readers.unknowns import has_unknown
from catalog.text.plurals import counted

_ROW_CLAUSES = ("distinct", "limit", "offset", "sample", "connect")


def _is_row_wise(call: exp.AggFunc) -> bool:
    """SQLite's `max(a, b)` is parsed as an aggregate."""
    return isinstance(call, exp.Max | exp.Min) and bool(call.expressions)


class Checks:
    def __init__(self, terms: Terms, line_of: Callable[[exp.Expr | str | None], int]) -> None:
        """`line_of` takes an expression, or a word of the statement."""
        self._terms, self._line_of = terms, line_of
        self.named: dict[Named, None] = {}
        self.faults: dict[str, Fault] = {}
        self.outlines: list[Outline] = []
        self.keyed: list[TableRef] = []
        #: It fills a table by position, with no list of columns.
        self.is_positional = False

    def fault(self, message: str, at: exp.Expr | None = None, column: str | None = None) -> None:
        if not has_unknown(column or ""):
            message = without_frames(message)
            self.faults.setdefault(message, Fault(message, self._line_of(at or column), column))

    def resolved(self, name: str, value: Value, site: exp.Expr, twin: int = 0) -> None:
        """Past a `*`, a name still stands for the table's own column."""
        self._terms.resolve(site, name, value, twin)
        key = name.lower()
        for table, column, _ in value.sources:
            if column.lower() == key:
                self.named[Named(table.ref, column, self._line_of(site))] = None

    def of_table(
        self,
        table: Table,
        known: Sequence[Column] | None,
        names: Iterable[str],
        *,
        is_written: bool,
    ) -> None:
        """For a list of a table's own columns, as INSERT, SET and CREATE INDEX have."""
        had = {column.name.lower() for column in known or ()}
        for name in names if table.ref.kind is RefKind.TABLE else ():
            self.named[Named(table.ref, name, self._line_of(name), is_written)] = None
            if had and name.lower() not in had:
                self.fault(f"{name} is not a column of {table.ref.name}.", column=name)

    def in_star(self, entries: list[Entry], site: exp.Expr, name: str) -> None:
        """For a column that `* EXCEPT` or `* REPLACE` names."""
        relation = Relation(entries, Rows())
        if field := relation.find(name):
            self.resolved(name, field.value, site)
        elif not relation.wildcards:
            self.fault(f"{name} is not among the columns of the *.", site, name)
        for table in () if field else (x for each in relation.wildcards for x in each.tables):
            self.named[Named(table.ref, name, self._line_of(site))] = None

    def width(self, what: str, wanted: int, content: Relation) -> None:
        if content.entries and not content.wildcards and len(content.entries) != wanted:
            given = counted(len(content.entries), "value")
            self.fault(f"{what} has {counted(wanted, 'column')}, but gets {given}.")

    def sides(self, operation: exp.SetOperation, first: Relation, other: Relation) -> None:
        is_known = first.entries and other.entries and not (first.wildcards or other.wildcards)
        if is_known and len(first.entries) != len(other.entries):
            side, has = operation.key.upper(), counted(len(first.entries), "column")
            message = f"The first side of the {side} has {has}, but the other has"
            self.fault(f"{message} {len(other.entries)}.", operation.expression)

    def grouped_by_position(self, items: list[exp.Expr], key: exp.Expr) -> None:
        """An edit of the select list may have moved an aggregate to that position."""
        position = int(key.name or 0)
        if 0 < position <= len(items) and not any(x.is_star for x in items[:position]):
            own = items[position - 1].walk(prune=lambda x: isinstance(x, exp.Query | exp.Window))
            if any(isinstance(x, exp.AggFunc) and not _is_row_wise(x) for x in own):
                self.fault(f"GROUP BY {position} means an aggregate.", key)

    def unique(self, table: TableRef, names: Iterable[str]) -> None:
        for name, count in Counter(names).items():
            if count > 1:
                self.fault(f"{table.name} would have two columns named {name}.")

    def computed(self, value: Value, node: exp.Expr, windows: dict[str, exp.Window]) -> Value:
        return self._terms.marked(value, self._terms.of(node, windows))

    def _either(self, value: Value, ways: Iterable[Value]) -> Value:
        terms = self._terms
        return terms.marked(value, terms.any_of(map(terms.of_value, ways)))

    def united(self, entries: list[Entry], branches: list[Relation]) -> list[Entry]:
        """The columns of a union, each with the terms of all its branches."""
        columns = zip(*(aligned(x.entries, len(entries)) for x in branches), strict=True)
        return [
            Field(x.name, self._either(x.value, (y.value for y in own if y)), x.is_placed, x.site)
            if isinstance(x, Field) and all(own)
            else x
            for x, own in zip(entries, columns, strict=True)
        ]

    def refilled(self, entries: list[Entry], parts: list[Relation]) -> list[Entry]:
        """The columns of a temporary table, each with the terms of all that was put into it."""

        def marked(field: Field) -> Field:
            ways = (x.value for part in parts if (x := part.find(field.name or "")))
            own = self._either(field.value, (x for x in ways if x is not CONSTANT))
            return Field(field.name, own, field.is_placed, field.site)

        return [marked(x) if isinstance(x, Field) else x for x in entries]

    def shapes_rows(self, rows: Rows, label: str, *parts: exp.Expr | Value) -> None:
        terms = self._terms
        own = [terms.of_value(x) if isinstance(x, Value) else terms.of(x) for x in parts]
        terms.of_rows.setdefault(rows, set()).add(terms.add(label, own, is_ordered=False))

    def equal_keys(self, rows: Rows, *sides: Value) -> None:
        """USING is the same as ON with `=`."""
        terms = self._terms
        equal = terms.add("eq", map(terms.of_value, sides), is_ordered=False)
        terms.of_rows.setdefault(rows, set()).add(
            terms.add(FlowType.JOIN, [equal], is_ordered=False)
        )

    def clauses(self, node: exp.Expr, rows: Rows) -> None:
        """Those that decide rows, and are no condition or key."""
        for name in (*_ROW_CLAUSES, *(["order"] if node.args.get("limit") else [])):
            if clause := node.args.get(name):
                self.shapes_rows(rows, name, clause)

    def outline(self, target: TableRef | None, content: Relation) -> None:
        terms = self._terms
        columns = tuple((x.name, terms.of_value(x.value)) for x in content.fields if x.name)
        rows = {x for each in content.rows.ancestry() for x in terms.of_rows.get(each, ())}
        self.outlines.append(Outline(target, columns, frozenset(rows), bool(content.wildcards)))
