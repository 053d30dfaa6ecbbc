"""Gives what was read in generated SQL the lines and expressions of the file that it came from."""

import re
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from catalog.facts import FlowType
from catalog.readers.repo.model import AS_WRITTEN, FoundScript
from catalog.readers.sql.model import CreateContainer, DropContainer, Flow, ObjectKind, Statement
from catalog.readers.unknowns import has_unknown, readable

LONGEST_FORMULA = 2000
OWN_NAMES = re.compile(r"\b(?:(headwater_value)|headwater_input_\d+|relation_\d+)\b")


class AsWritten:
    def __init__(self, found: FoundScript) -> None:
        self._found = found
        ends = (line.partition(AS_WRITTEN)[2] for line in found.sql.split("\n"))
        self._written = {number: text for number, text in enumerate(ends, 1) if text}
        places = (
            zip(found.makes.columns, found.makes.column_lines, strict=False) if found.makes else ()
        )
        self._fields = {column.name.lower(): (column, line) for column, line in places}

    def line(self, number: int) -> int:
        lines = self._found.lines
        return max(1, lines[min(number, len(lines)) - 1]) if lines else number

    def message(self, text: str) -> str:
        """Without the names that only a BI dataset's SQL has."""
        if self._found.is_bi:
            text = OWN_NAMES.sub(lambda x: "a formula" if x[1] else "its query", text)
        return readable(text)

    def flow(self, flow: Flow) -> Flow:
        """That of a BI field shows the field's own formula, and on a dashboard its charts."""
        text, line = readable(self._written.get(flow.line, flow.expression)), self.line(flow.line)
        column, own_line = self._fields.get((flow.target_column or "").lower(), (None, 1))
        if column and (column.formula or flow.type is FlowType.IDENTITY):
            text, line = (column.formula or flow.source_column)[:LONGEST_FORMULA], own_line
        if column and (charts := column.charts):
            text = f"{'Charts' if charts[1:] else 'Chart'} {', '.join(charts)}: {text}"
        return replace_fields(flow, expression=text, line=line)

    def statement(self, statement: Statement) -> Statement:
        writes = [replace(x, flows=tuple(map(self.flow, x.flows))) for x in statement.writes]
        listing = None
        if self._found.is_bi:
            # Unlike a view in a database, it has the process of its file.
            writes = [replace(x, kind=ObjectKind.TABLE) for x in writes]
            listing = "".join(text for _, text in self._found.written)
        return replace(
            statement,
            line=self.line(statement.line),
            text=readable(statement.text),
            listing=listing,
            writes=tuple(writes),
            result=tuple(map(self.flow, statement.result)),
            changes=tuple(
                x
                for x in statement.changes
                if not (
                    isinstance(x, CreateContainer | DropContainer) and has_unknown("".join(x.parts))
                )
            ),
            gaps=tuple(
                replace(x, line=self.line(x.line), message=self.message(x.message))
                for x in statement.gaps
            ),
        )
