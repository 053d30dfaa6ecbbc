"""Reduces expressions to terms that do not depend on layout, aliases or CTEs.

A name becomes the term of the value that the reader resolved it to.
"""

from collections.abc import Iterable, Mapping
from copy import copy

from sqlglot import exp

from catalog.readers.sql.model import Term
from catalog.readers.sql.query.names import column_names
from catalog.readers.sql.query.values import Rows, Value

_WRAPPERS = (exp.Alias, exp.Paren, exp.Subquery, exp.Where, exp.Having, exp.Qualify)


class Terms:
    """One script's. Terms are numbered, and each comes after its parts."""

    def __init__(self) -> None:
        self.numbers: dict[Term, int] = {}
        #: The joins, filters and groupings of each query.
        self.of_rows: dict[Rows, set[int]] = {}
        # By `id`. Each entry holds its object, so that the number is not used again.
        self._of_values: dict[int, tuple[Value, int]] = {}
        self._of_names: dict[int, tuple[exp.Expr, int]] = {}

    def add(self, label: str, parts: Iterable[int] = (), *, is_ordered: bool = True) -> int:
        return self._number(Term(label, tuple(parts), is_ordered))

    def _number(self, term: Term) -> int:
        return self.numbers.setdefault(term, len(self.numbers))

    def marked(self, value: Value, term: int) -> Value:
        """A copy, as values are shared."""
        own = copy(value)
        self._of_values[id(own)] = own, term
        return own

    def of_value(self, value: Value) -> int:
        if known := self._of_values.get(id(value)):
            return known[1]
        return self.any_of(self._number(Term(name, table=x.ref)) for x, name, _ in value.sources)

    def any_of(self, terms: Iterable[int]) -> int:
        found = set(terms)
        return found.pop() if len(found) == 1 else self.add("any", found, is_ordered=False)

    def resolve(self, site: exp.Expr, name: str, value: Value, twin: int) -> None:
        """`twin` counts the earlier mentions of its table, which tells a self-join's sides."""
        term, names = self.of_value(value), [x.lower() for x in column_names(site)]
        fields = names[names.index(name.lower()) + 1 :] if name.lower() in names[:-1] else []
        if twin or (fields and fields != [name.lower()]):
            term = self.add(".".join([str(twin), *fields]), [term])
        self._of_names[id(site)] = site, term

    def of(self, node: object, windows: Mapping[str, exp.Window] = {}) -> int:
        while isinstance(node, _WRAPPERS):
            node = node.this
        if known := self._of_names.get(id(node)):
            return known[1]
        if isinstance(node, list):
            return self.add("list", [self.of(x, windows) for x in node])
        if isinstance(node, exp.Literal):
            return self.add(f"{node.is_string} {node.name}")
        if isinstance(node, exp.Identifier | exp.TableAlias):
            return self.add(node.name.lower() if isinstance(node, exp.Identifier) else "")
        if isinstance(node, exp.Table) and node.name:
            return self.add(node.name.lower())
        if isinstance(node, exp.And | exp.Or | exp.EQ | exp.NEQ):
            sides = node.flatten() if isinstance(node, exp.Connector) else node.iter_expressions()
            return self.add(node.key, [self.of(x, windows) for x in sides], is_ordered=False)
        if not isinstance(node, exp.Expr):
            return self.add(str(node).lower())
        arguments = {key: x for key, x in node.args.items() if x}
        if isinstance(node, exp.Window) and (named := windows.get(node.alias.lower())):
            del arguments["alias"]
            arguments = {key: x for key, x in named.args.items() if x} | arguments
        keys = sorted(arguments)
        return self.add(" ".join([node.key, *keys]), [self.of(arguments[x], windows) for x in keys])
