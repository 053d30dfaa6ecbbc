"""The tables of a Tableau data source, by the aliases that its fields and joins give them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import Influence, Relation, Use
from catalog.readers.flow_types import chained
from catalog.readers.tableau.connections import Link
from catalog.readers.tableau.formulas import mentions_in, parts_of
from catalog.readers.xml_documents import Element

#: A union adds these, to say where each row is from.
UNION_COLUMNS = {"Table Name", "Sheet", "Path", "File Paths"}
CONTAINERS = {"join", "collection", "pivot", "project"}


@dataclass
class Aliased:
    """With neither relations nor members, nothing is known to feed it."""

    relations: tuple[Relation, ...] = ()
    #: Its columns, if the file lists them.
    columns: list[str] = field(default_factory=list)
    members: list["Aliased"] = field(default_factory=list)
    is_union: bool = False
    #: The columns that Tableau makes, by a pivot or a merge.
    made: dict[str, tuple[Use, ...]] = field(default_factory=dict)

    def uses(self, column: str) -> tuple[Use, ...]:
        if column in self.made:
            return self.made[column]
        listing = [x for x in self.members if column.lower() in map(str.lower, x.columns)]
        if self.is_union and column in UNION_COLUMNS and not listing:
            return ()
        having = listing + [x for x in self.members if not x.columns]
        own = [Use(column, self.relations)] if self.relations else []
        return (*own, *(use for x in having or self.members for use in x.uses(column)))


def condition(expression: Element, shown: Callable[[str], str] = str) -> str:
    """The text of a tree of `expression` elements."""
    operator = expression.get("op", "")
    terms = [condition(x, shown) for x in expression.all("expression")]
    if not terms:
        return shown(operator)
    is_infix = terms[1:] and (not operator[:1].isalpha() or operator in ("AND", "OR"))
    return f" {operator} ".join(terms) if is_infix else f"{operator}({', '.join(terms)})"


class Relations:
    def __init__(self, source: Element, folder: str, values: Mapping[str, str]) -> None:
        named = source.all("connection/named-connections/named-connection[connection]")
        self._links = {x.get("name"): Link(x.all("connection")[0], folder, values) for x in named}
        if not named and (only := source.first("connection")) is not None:
            self._links[None] = Link(only, folder, values)
        self.by_alias: dict[str, Aliased] = {}
        #: Those that are no member of a union.
        self.outer: dict[str, Aliased] = {}
        self.read: list[Relation] = []
        self.joins: list[Influence] = []
        self.gaps: list[Gap] = []
        roots = source.all("connection/relation") or [
            relation
            for x in source.all("object-graph/objects/object/properties")
            if not x.get("context")
            for relation in x.all("relation")
        ]
        for root in roots:
            self.outer |= self._add(root)
        if not roots:
            self._gap("The data source names no table, so what it reads is not known.", source)

    def _gap(self, message: str, element: Element) -> None:
        self.gaps.append(Gap("unsupported", message, element.line))

    def _add(self, element: Element) -> dict[str, Aliased]:
        kind = element.get("type", "table")
        inner = {k: x for child in element.all("relation") for k, x in self._add(child).items()}
        columns = [parts_of(x.get("name", ""))[-1] for x in element.all("columns/column")]
        alias, own = element.get("name") or kind.title(), Aliased(columns=columns)
        if kind in CONTAINERS:
            self._add_joins(element)
            own.made = self._made(element)
            if not own.made:
                return inner
        elif kind == "union":
            own.members, own.is_union, inner = list(inner.values()), True, {}
        elif inner:
            self._gap(f"{alias} is a step of the type `{kind}`, which is not followed.", element)
        elif relation := self._relation(element, alias, kind):
            own.relations, own.is_union = (relation,), kind == "batch-union"
            self.read.append(relation)
        self.by_alias[alias] = own
        return inner | {alias: own}

    def _relation(self, element: Element, alias: str, kind: str) -> Relation | None:
        link = self._links.get(element.get("connection"))
        if link is None and len(self._links) == 1:
            (link,) = self._links.values()
        if link is None:
            cause = "its connection is not in the file"
        elif link.extract:
            cause = f"the file names only the extract {link.extract}, and not its source"
        elif kind == "table":
            return link.table(element.get("table") or alias, element.line)
        elif kind == "text":
            return link.query(element)
        elif kind == "batch-union" and link.has_files:
            patterns = [x.get("op") for x in element.all("database-filter//expression")]
            return link.file(patterns[-1] if patterns else "*", element.line)
        elif kind == "stored-proc":
            procedure = ".".join(parts_of(element.get("stored-proc") or alias))
            cause = f"it is the result of the stored procedure {procedure}"
        else:
            cause = f"it is a relation of the type `{kind}`"
        self._gap(f"What {alias} reads is not known, as {cause}.", element)
        return None

    def uses(self, parts: tuple[str, ...], line: int) -> tuple[Use, ...]:
        """Of `[alias].[column]`."""
        found = self.by_alias.get(parts[-2]) if parts[1:] else None
        if found is None and len(self.outer) == 1:
            (found,) = self.outer.values()
        if found is None and self.outer:
            message = f"{'.'.join(parts)} is of no table that the data source has."
            self.gaps.append(Gap("unknown_column", message, line))
        return found.uses(parts[-1]) if found else ()

    def _in_formula(self, formula: str, line: int) -> Iterable[Use]:
        for mention in mentions_in(formula):
            if mention.parts[0] != "Parameters":
                uses = self.uses(mention.parts, line)
                yield from (replace(x, type=chained(x.type, mention.type)) for x in uses)

    def _add_joins(self, element: Element) -> None:
        for expression in element.all("clause/expression"):
            text, line = condition(expression), expression.line
            uses = (replace(x, type=FlowType.JOIN) for x in self._in_formula(text, line))
            self.joins.append(Influence(tuple(uses), text, line))

    def _made(self, element: Element) -> dict[str, tuple[Use, ...]]:
        made: dict[str, tuple[Use, ...]] = {x.get("name", ""): () for x in element.all("tag")}
        for group in element.all("groups/group"):
            names = (parts_of(x.get("name", "")) for x in group.all("field"))
            made[group.get("name", "")] = tuple(y for x in names for y in self.uses(x, group.line))
        for binding in element.all("bindings/binding"):
            uses = self._in_formula(binding.get("expression", ""), binding.line)
            made[parts_of(binding.get("name", ""))[-1]] = tuple(uses)
        return made
