"""What is known of a value, a relation and its rows while a query is resolved.

Values are never changed once made, so a plain copy of a column shares its source's value.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile
from typing import Final

from msgspec import Struct
from sqlglot import exp

from catalog.facts import FlowType, Mask
from catalog.readers.flow_types import chained
from catalog.readers.sql.model import Column, TableRef
from catalog.readers.sql.query.nested_types import element_type, field_types

# Flow types as numbers, in the order of their strength, as these are compared very often.
# Of two ways from one column to another, the higher rank is reported.
CONDITIONAL: Final = 0
WINDOW: Final = 1
IDENTITY: Final = 2
# A field or element, taken unchanged: the path into the source column can still grow.
PART: Final = 3
TRANSFORMATION: Final = 4
AGGREGATION: Final = 5
FLOW_TYPES = (
    FlowType.CONDITIONAL,
    FlowType.WINDOW,
    FlowType.IDENTITY,
    FlowType.TRANSFORMATION,
    FlowType.TRANSFORMATION,
    FlowType.AGGREGATION,
)


def _overrides(outer: int, inner: int) -> bool:
    """Whether an expression gives its rank and text to a value that passes through it."""
    earlier, later = FLOW_TYPES[inner], FLOW_TYPES[outer]
    if earlier is later:
        return outer != IDENTITY and outer >= inner
    return chained(earlier, later) is later


_RANKS = range(len(FLOW_TYPES))
_OVERRIDES = [[_overrides(outer, inner) for inner in _RANKS] for outer in _RANKS]


class Formula(Struct, frozen=True):
    expression: exp.Expr
    # It only applies to a row that brings no value of its own.
    is_default: bool


class Table:
    """A dataset, one object for all of its mentions in a script."""

    __slots__ = (
        "columns",
        "formulas",
        "generated",
        "hidden",
        "is_settled",
        "mentioned",
        "parent",
        "ref",
        "relation",
    )

    def __init__(self, ref: TableRef) -> None:
        self.ref = ref
        self.columns: tuple[Column, ...] | None = None
        # The columns were looked up or defined, be they known or not.
        self.is_settled = False
        # Columns that an INSERT by position passes over.
        self.generated: frozenset[str] = frozenset()
        # The columns that it computes from its others.
        self.formulas: dict[str, Formula] = {}
        # Columns that `*` leaves out.
        self.hidden: frozenset[str] = frozenset()
        # The columns that the script shows it to have, by their lower-case names.
        self.mentioned: dict[str, str] = {}
        self.relation: Relation | None = None
        # The table of which it is a partition, and which stands for it.
        self.parent: Table | None = None


# A table, its column, and the path inside that column.
Origin = tuple[Table, str, str | None]
# A rank, the expression that gave it, and the weakest mask of all the ways.
PipelineStep = tuple[int, exp.Expr | None, Mask]
Sources = dict[Origin, PipelineStep]
PLAIN: Final = Mask.NONE
UNPLACED: PipelineStep = (IDENTITY, None, PLAIN)


def _either(first: PipelineStep, second: PipelineStep) -> PipelineStep:
    """Two ways as one. Beside one that carries values, a condition's mask does not count."""
    weak, strong = (first, second) if first[0] < second[0] else (second, first)
    if weak[2] >= strong[2] or weak[0] < IDENTITY <= strong[0]:
        return strong
    return strong[0], strong[1], weak[2]


def add_sources(into: Sources, sources: Sources, rank: int, site: exp.Expr | None) -> None:
    """Adds `sources` as seen through an expression of the given rank."""
    mask = Mask.AGGREGATED if rank == AGGREGATION else PLAIN
    outer, overrides = (rank, site, mask), _OVERRIDES[rank]
    for origin, step in sources.items():
        if overrides[step[0]] or step[1] is None or type(step[1]) is exp.Star:
            step = outer if step[2] <= mask else (rank, site, step[2])
        known = into.get(origin)
        into[origin] = step if known is None else _either(known, step)


def add_hashed(into: Sources, sources: Sources) -> None:
    for origin, (rank, site, _) in sources.items():
        known, step = into.get(origin), (rank, site, Mask.HASHED)
        into[origin] = step if known is None else _either(known, step)


class Form(Enum):
    """What a value is known to be, where its shape alone would fit several things."""

    MAP = auto()
    ROW = auto()
    # An array of rows.
    ROWS = auto()


class Value(Struct, eq=False):
    sources: Sources
    # The fields of a struct, or of each struct in an array.
    shape: "Relation | None" = None
    type: str | None = None
    form: Form | None = None

    def at(self, site: exp.Expr) -> "Value":
        """The same value; a table's own column gets `site` as its expression, in place of a `*`."""
        if len(self.sources) == 1:
            for origin, step in self.sources.items():
                if step is UNPLACED or (step[0] == IDENTITY and type(step[1]) is exp.Star):
                    return Value(
                        {origin: (IDENTITY, site, PLAIN)}, self.shape, self.type, self.form
                    )
        return self

    def through(self, rank: int, site: exp.Expr | None) -> "Value":
        sources: Sources = {}
        add_sources(sources, self.sources, rank, site)
        return Value(sources, self.shape)

    def member(self, name: str, site: exp.Expr) -> "Value":
        if self.shape is not None:
            if field := self.shape.find(name):
                return field.value.at(site)
            if len(self.shape.wildcards) == 1:
                return self.shape.wildcards[0].column(name, site).at(site)
        sources: Sources = {}
        for (table, column, path), step in self.sources.items():
            if step[0] in (IDENTITY, PART):
                sources[table, column, f"{path}.{name}" if path else name] = (PART, site, PLAIN)
            else:
                sources[table, column, path] = step
        declared = field_types(self.type).get(name.lower()) if self.type else None
        return Value(sources, None, declared[1] if declared else None)

    def element(self, site: exp.Expr) -> "Value":
        """Any one element of an array."""
        form = Form.ROW if self.form is Form.ROWS else None
        return Value(self.through(PART, site).sources, self.shape, element_type(self.type), form)


CONSTANT = Value({})
#: The label of the unknown fields that an UNNEST with no alias gives.
UNNESTED = "what is unnested"


def merged(values: Iterable[Value]) -> Value:
    """A value that is any one of `values`."""
    distinct = list({id(value): value for value in values if value.sources or value.shape}.values())
    if len(distinct) <= 1:
        return distinct[0] if distinct else CONSTANT
    sources: Sources = {}
    for value in distinct:
        for origin, step in value.sources.items():
            known = sources.get(origin)
            sources[origin] = step if known is None else _either(known, step)
    shapes = [value.shape for value in distinct if value.shape]
    shape = Relation(by_name(shapes), Rows()) if len(shapes) == len(distinct) else None
    # Shapes are joined by name, so positions no longer hold.
    is_map = all(value.form is Form.MAP for value in distinct)
    return Value(sources, shape, distinct[0].type, Form.MAP if is_map else None)


class Field(Struct, eq=False):
    # None for an expression with no alias.
    name: str | None
    value: Value
    # False for a column that stands somewhere among those of the wildcard before it.
    is_placed: bool = True
    # The expression, when it has no name.
    site: exp.Expr | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Wildcard:
    """Columns of unknown names: those of each of `tables`, or the parts of `value`."""

    label: str
    tables: tuple[Table, ...] = ()
    value: Value = CONSTANT
    excluded: frozenset[str] = frozenset()
    # Only tried for a name that nothing else can have.
    is_last_resort: bool = False
    # The tables are branches of a union, which pairs their columns by position.
    is_positional: bool = False
    # In a union by name: the columns that only some of the branches leave out.
    lacking: frozenset[tuple[Table, str]] = frozenset()

    def has(self, table: Table, key: str) -> bool:
        """As far as is known."""
        return (
            table in self.tables and key not in self.excluded and (table, key) not in self.lacking
        )

    def column(self, name: str, site: exp.Expr) -> Value:
        key = name.lower()
        sources: Sources = {}
        for table in (x for x in self.tables if (x, key) not in self.lacking):
            sources[table, table.mentioned.setdefault(key, name), None] = (IDENTITY, site, PLAIN)
        if self.value is CONSTANT:
            return Value(sources)
        return merged([Value(sources), self.value.member(name, site)])

    def without(self, keys: Iterable[str]) -> "Wildcard":
        return replace(self, excluded=self.excluded.union(keys))


Entry = Field | Wildcard


class Rows:
    """What decides the rows of a relation. Linked and not copied, so long chains stay linear."""

    __slots__ = ("holder", "influences", "parents", "table")

    def __init__(
        self, *parents: "Rows", table: Table | None = None, holder: Table | None = None
    ) -> None:
        self.parents = list(parents)
        self.table = table
        # The temporary table in which these rows are kept.
        self.holder = holder
        self.influences: list[tuple[FlowType, Sources, exp.Expr]] = []

    def influence(self, kind: FlowType, sources: Sources, site: exp.Expr) -> None:
        if sources:
            self.influences.append((kind, sources, site))

    def influence_by(self, kind: FlowType, entries: "list[Entry]", site: exp.Expr) -> None:
        """Whole rows are compared, as by DISTINCT."""
        for entry in entries:
            self.influence(kind, entry.value.sources, site)

    def base_table(self) -> Table | None:
        """The first table of the innermost FROM: what a change through a CTE or view changes."""
        rows = self
        while rows.parents and not rows.holder:
            rows = rows.parents[0]
        return rows.holder or rows.table

    def ancestry(self) -> Iterator["Rows"]:
        seen, stack = {self}, [self]
        while stack:
            rows = stack.pop()
            yield rows
            for parent in reversed(rows.parents):
                if parent not in seen:
                    seen.add(parent)
                    stack.append(parent)


class Relation:
    __slots__ = ("entries", "has_twins", "index", "rows", "wildcards")

    def __init__(self, entries: list[Entry], rows: Rows) -> None:
        self.entries = entries
        self.rows = rows
        self.index = {x.name.lower(): x for x in entries if type(x) is Field and x.name}
        self.wildcards: list[Wildcard] = []
        self.has_twins = False
        if len(self.index) == len(entries):
            return
        self.index = {}
        for entry in entries:
            if isinstance(entry, Wildcard):
                self.wildcards.append(entry)
            elif entry.name and self.index.setdefault(entry.name.lower(), entry) is not entry:
                self.has_twins = True

    @property
    def fields(self) -> list[Field]:
        return [entry for entry in self.entries if isinstance(entry, Field)]

    def find(self, name: str) -> Field | None:
        """Letter case only counts between columns that differ in nothing else."""
        if self.has_twins:
            for field in self.fields:
                if field.name == name:
                    return field
        return self.index.get(name.lower())

    def as_value(self) -> Value:
        """A whole row, as a struct."""
        values = [field.value for field in self.fields] + [rest.value for rest in self.wildcards]
        return Value(merged(values).sources, self)


def by_name(relations: list[Relation], is_positional: bool = False) -> list[Entry]:
    """The columns of all the relations, with those of one name made one."""
    names: dict[str, str] = {}
    for relation in relations:
        for key, field in relation.index.items():
            names.setdefault(key, field.name or key)
    entries: list[Entry] = []
    for key, name in names.items():
        entries.append(Field(name, merged(_named(each, key) for each in relations)))
    wildcards = [wildcard for relation in relations for wildcard in relation.wildcards]
    if any(len(relation.wildcards) > 1 for relation in relations):
        alike: dict[object, list[Wildcard]] = {}
        for each in wildcards:
            alike.setdefault((each.tables, each.value, each.label), []).append(each)
        return [*entries, *(united(same, same[0].is_positional) for same in alike.values())]
    return [*entries, united(wildcards, is_positional)] if wildcards else entries


def _named(relation: Relation, key: str) -> Value:
    if key in relation.index:
        return relation.index[key].value
    proven = [
        table
        for wildcard in relation.wildcards
        for table in wildcard.tables
        if key in table.mentioned and wildcard.has(table, key)
    ]
    return Value({(table, table.mentioned[key], None): UNPLACED for table in proven})


def united(wildcards: list[Wildcard], is_positional: bool) -> Wildcard:
    if len(wildcards) == 1:
        return wildcards[0]
    tables = tuple(dict.fromkeys(table for wildcard in wildcards for table in wildcard.tables))
    left_out = {(t, key) for x in wildcards for t in x.tables for key in x.excluded}
    left_out = set() if is_positional else left_out.union(*(x.lacking for x in wildcards))
    return Wildcard(
        label=", ".join(table.ref.name for table in tables[:5]) or wildcards[0].label,
        tables=tables,
        value=merged(wildcard.value for wildcard in wildcards),
        excluded=frozenset.intersection(*(wildcard.excluded for wildcard in wildcards)),
        is_positional=is_positional and len(tables) > 1,
        lacking=frozenset(x for x in left_out if not any(each.has(*x) for each in wildcards)),
    )


def aligned(entries: list[Entry], width: int) -> list[Field | None]:
    """The field at each of `width` positions. Around a wildcard, they count from either end."""

    def is_fixed(entry: Entry) -> bool:
        return isinstance(entry, Field) and entry.is_placed

    head = [entry for entry in takewhile(is_fixed, entries) if isinstance(entry, Field)][:width]
    tail = [entry for entry in takewhile(is_fixed, entries[::-1]) if isinstance(entry, Field)]
    tail = [] if len(tail) == len(entries) else tail[: width - len(head)]
    return [*head, *[None] * (width - len(head) - len(tail)), *reversed(tail)]


def any_of(relations: list[Relation]) -> Relation:
    """By position, with the names of the widest."""
    found = sorted((x for x in relations if x.entries), key=lambda x: -len(x.entries))
    if len(found) < 2:
        return found[0] if found else Relation([], Rows())
    width, rows = len(found[0].entries), Rows(*(x.rows for x in found))
    columns = zip(*(aligned(x.entries, width) for x in found), strict=True)
    entries: list[Entry] = [
        Field(next((x.name for x in own if x and x.name), None), merged(x.value for x in own if x))
        for own in columns
        if any(own)
    ]
    return Relation([*entries, *(each for x in found for each in x.wildcards)], rows)
