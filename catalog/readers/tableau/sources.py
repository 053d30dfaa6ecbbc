"""A Tableau data source, with the column or the formula behind each field."""

import re
from dataclasses import replace

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import DataSource, Field, Influence, Use
from catalog.readers.tableau.calculations import Cited, Scope, Workbook
from catalog.readers.tableau.fields import Declared, Fields, name_of
from catalog.readers.tableau.published import Published
from catalog.readers.tableau.relations import Relations, condition

#: How Tableau names a column that two tables have.
WITH_TABLE = re.compile(r"(.+?) \((.+)\)")


def _description(found: Declared) -> str | None:
    runs = [] if found.element is None else found.element.all("desc//run")
    # Tableau writes this letter where a line ends.
    return "".join(x.text or "" for x in runs).replace("Æ\n", "\n").strip() or None


class SourceReader:
    """Formulas may name columns that nothing declares, so all are read before any `finish`."""

    def __init__(
        self, book: Workbook, fields: Fields, origin: Relations | Published, file: str
    ) -> None:
        self._fields, self._origin, self._file = fields, origin, file
        self._scope, element = Scope(book, fields), fields.element
        self._recorded = {x.column[0] for x in fields.declared.values() if x.column}
        if isinstance(origin, Relations):
            self._add_listed_columns(origin)
        remote = {name_of(x, "column") for x in element.all("connection/calculations/calculation")}
        self._computed = {
            x: self._scope.computed(Cited(fields, x))
            for x in list(fields.declared.values())
            if (x.calculation is not None or x.is_set) and not x.is_selection
            if not (isinstance(origin, Published) and origin.computes(x, remote))
        }
        filters = element.all("filter") + element.all("extract[@enabled='true']//filter")
        self._influences = [self._scope.filter(x.get("column", ""), x, fields, x) for x in filters]
        for expression in element.all("object-graph/relationships/relationship/expression"):
            uses, text = self._scope.formula(condition(expression), fields, expression.line)
            keys = tuple(replace(x, type=FlowType.JOIN) for x in uses)
            self._influences.append(Influence(keys, text, expression.line))

    def _add_listed_columns(self, origin: Relations) -> None:
        """With no metadata records, a file's relation still lists its columns."""
        for alias, table in origin.outer.items():
            for column in table.columns if not self._recorded else ():
                known = self._fields.declared.get(column)
                name = f"{column} ({alias})" if known and known.column else column
                self._fields.add(name, self._fields.element.line).column = alias, column

    def _uses(self, found: Declared) -> tuple[Use, ...] | None:
        """None if its tables have no such column."""
        origin = self._origin
        if found.counts_rows:
            return ()
        if isinstance(origin, Published):
            return origin.uses(found)
        if found.column:
            return origin.uses(found.column, found.line)
        if not origin.outer:
            return ()
        unlisted = {k: x for k, x in origin.outer.items() if not (k in self._recorded or x.columns)}
        if (split := WITH_TABLE.fullmatch(found.name)) and split[2] in unlisted:
            return unlisted[split[2]].uses(split[1])
        if len(unlisted) == 1:
            return next(iter(unlisted.values())).uses(found.name)
        choices = tuple(dict.fromkeys(y for x in unlisted.values() for y in x.relations))
        is_plain = choices and all(x.relations for x in unlisted.values())
        return (Use(found.name, choices),) if is_plain else None

    def _field(self, found: Declared) -> Field | None:
        field = self._computed.get(found)
        if field is None:
            if (uses := self._uses(found)) is None:
                # Tableau keeps the settings of columns that have gone.
                if not found.is_used:
                    return None
                message = (
                    f"{found.caption} is used, but is no known column of {self._fields.name[-1]}."
                )
                self._scope.gaps.append(Gap("unknown_column", message, found.line))
            field = Field(found.caption, uses or (), line=found.line)
        kind = None if found.counts_rows else found.type
        return replace(field, type=kind, description=_description(found))

    def finish(self) -> DataSource:
        origin, declared = self._origin, self._fields.declared.values()
        fields = tuple(filter(None, (self._field(x) for x in declared if not x.is_selection)))
        joins = origin.joins if isinstance(origin, Relations) else []
        return DataSource(
            self._fields.name,
            self._file,
            fields,
            tuple(origin.read),
            (*joins, *self._influences),
            gaps=(*origin.gaps, *self._scope.gaps),
            line=self._fields.element.line,
        )
