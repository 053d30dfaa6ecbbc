"""A model's table as a data source: its columns, measures and row-level security."""

import re
from collections.abc import Iterable
from dataclasses import replace

from catalog.facts import FlowType, Gap
from catalog.readers.bi.model import DataSource, Field, Influence, Relation, Use
from catalog.readers.powerbi.dax.evaluation import Formula
from catalog.readers.powerbi.dax.syntax import unquoted, without_rows
from catalog.readers.powerbi.dax.values import Column, Reference, chosen_by, through
from catalog.readers.powerbi.m.evaluation import Queries
from catalog.readers.powerbi.m.values import Rows
from catalog.readers.powerbi.model import Member, Model, ModelTable, Partition
from catalog.readers.powerbi.partitions import rows_in, table_of
from catalog.readers.redact import redact_code


def gaps_of(formula: Formula, what: str, line: int) -> list[Gap]:
    return [Gap(kind, f"The DAX of {what} {fault}.", line) for kind, fault in formula.faults]


def _source_of(column: Member) -> tuple[str | None, str]:
    """A calculated table's column comes from `Table[Name]` or `[Name]`."""
    if not (found := re.fullmatch(r"([^\[]*)(\[.*\])", column.source or "")):
        return None, column.source or column.name
    return unquoted(found[1]).lower() or None, unquoted(found[2])


class _Table:
    def __init__(self, model: Model, table: ModelTable, queries: Queries) -> None:
        self._model, self._table = model, table
        self.gaps = list(model.gaps)
        self.relations: list[Relation] = []
        self.influences: list[Influence] = []
        self._read: list[Rows] = []
        self._calculated: list[tuple[Column, ...]] = []
        for partition in table.partitions:
            if partition.kind == "calculated":
                self._calculate(partition)
            elif partition.kind != "calculationgroup":
                self._read.append(rows := rows_in(partition, table, queries))
                self.relations += [rows.relation] if rows.relation else []
                self.gaps += rows.gaps
        if not (table.partitions or table.calculation_items) and table.columns:
            message = f"{table.name} has no partition, so its source is not known."
            self.gaps.append(Gap("unsupported", message, table.line))

    def _formula(self, text: str, what: str, line: int, *, in_row: bool = False) -> Formula:
        found = Formula(self._model, self._table.name, text, in_row=in_row)
        self.gaps += gaps_of(found, what, line)
        others = (x for x in found.tables if x != self._table.name)
        self.relations += (table_of(self._model, x, line) for x in others)
        return found

    def _uses(self, references: Iterable[Reference], line: int) -> tuple[Use, ...]:
        def use(of: Reference) -> Use:
            is_own = of.table.lower() == self._table.name.lower()
            return Use(of.name, () if is_own else (table_of(self._model, of.table, line),), of.type)

        return tuple(dict.fromkeys(map(use, references)))

    def _filter(self, references: Iterable[Reference], written: str, line: int) -> None:
        if uses := tuple(replace(x, type=FlowType.FILTER) for x in self._uses(references, line)):
            self.influences.append(Influence(uses, redact_code(written), line))

    def _calculate(self, partition: Partition) -> None:
        formula = self._formula(partition.text, self._table.name, partition.line)
        if formula.value.columns is not None:
            self._calculated.append(formula.value.columns)
            self._filter(formula.value.references, without_rows(partition.text), partition.line)
        elif formula.tables and not formula.faults:
            message = (
                f"The DAX of {self._table.name} makes its table in a way that is not followed."
            )
            self.gaps.append(Gap("unsupported", message, partition.line))

    def _made(self, column: Member, made: tuple[Column, ...]) -> Column | None:
        table, name = _source_of(column)
        found = [x for x in made if x.name.lower() == name.lower()]
        found = [x for x in found if table and (x.table or "").lower() == table] or found
        # A column that is renamed in SELECTCOLUMNS may still go by the one that it copies.
        copies = (x for x in made if [y.name.lower() for y in x.references] == [name.lower()])
        if found := found or list(copies):
            return found[0]
        # A .pbix does not tell the sources of a field parameter's columns, whose order is fixed.
        plain = [x for x in self._table.columns if x.expression is None]
        if column.source is None and len(plain) == len(made) and made[0].name == "Value1":
            return made[plain.index(column)]
        if any(x.references for x in made):
            message = f"The DAX of {self._table.name} makes no column {name}."
            self.gaps.append(Gap("unknown_column", message, column.line))
        return None

    def column(self, column: Member) -> Field:
        field = Field(column.name, (), None, column.type, column.description, column.line)
        if column.expression is not None:
            return self.calculated(column, in_row=True)
        source = column.source or column.name
        if self._table.calculation_items:
            return field if source.lower() == "ordinal" else self._calculation_group(field)
        uses = [
            Use(source, (x.relation,)) for x in self._read if x.relation and source not in x.nested
        ]
        for made in filter(None, (self._made(column, x) for x in self._calculated)):
            uses += self._uses(made.references, column.line)
            if made.formula and made.references:
                field = replace(field, formula=without_rows(made.formula))
        return replace(field, uses=tuple(uses))

    def _calculation_group(self, field: Field) -> Field:
        """Choosing an item applies its formula, so the column stands for all of them."""
        items = self._table.calculation_items
        uses = [x for item in items for x in self.calculated(item).uses]
        formula = "\n".join(f"{x.name} = {without_rows(x.expression or '')}" for x in items)
        others = (x for x in uses if x.relations or x.column != field.name)
        return replace(field, uses=tuple(dict.fromkeys(others)), formula=formula)

    def calculated(self, member: Member, *, in_row: bool = False) -> Field:
        name, line = member.name, member.line
        value = self._formula(member.expression or "", name, line, in_row=in_row).value
        extras = chosen_by(self._formula(x, name, line).value for x in member.extras)
        references = *through(FlowType.IDENTITY, [value]), *extras
        # A KPI or a format string may cite its own measure.
        others = (x for x in references if x not in extras or x[:2] != (self._table.name, name))
        uses = self._uses(others, line)
        formula = member.expression and without_rows(member.expression)
        return Field(name, uses, formula, member.type, member.description, line)

    def secure(self, role: Member) -> None:
        what, text = f"the role {role.name}", role.expression or ""
        formula = self._formula(text, what, role.line, in_row=True)
        self._filter(formula.value.carried, f"Role {role.name}: {without_rows(text)}", role.line)


def data_source_of(model: Model, table: ModelTable, queries: Queries) -> DataSource:
    made = _Table(model, table, queries)
    fields = (*map(made.column, table.columns), *map(made.calculated, table.measures))
    for role in table.role_filters:
        made.secure(role)
    return DataSource(
        (model.name, "Tables", table.name),
        table.file,
        fields,
        tuple(dict.fromkeys(made.relations)),
        tuple(made.influences),
        description=table.description,
        gaps=tuple(dict.fromkeys(made.gaps)),
        line=table.line,
    )
