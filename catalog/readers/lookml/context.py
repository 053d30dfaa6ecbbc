"""What all the SQL of one dataset shares: its file, its connection and its gaps."""

import re
from collections.abc import Sequence

from catalog.facts import Gap
from catalog.readers.bi.model import Query, Relation, UnreadText, input_name
from catalog.readers.lookml.blocks import Block, Text
from catalog.readers.lookml.liquid import Known, versions
from catalog.readers.lookml.models import View
from catalog.readers.lookml.naming import Names, Thing
from catalog.readers.redact import redact_sql
from catalog.readers.templates.model import TemplateError
from catalog.readers.templates.places import Place, Places

QUOTES = "Text in double quotes is taken to be a string, as the dialect is not known."


class Context:
    def __init__(self, thing: Thing, names: Names) -> None:
        self.thing, self.names, self.model = thing, names, thing.model
        self.gaps: list[Gap] = []

    def line(self, place: Text | Block) -> int:
        """What another file adds stands at the dataset's first line."""
        own = self.thing.block
        return place.line if place.file == own.file else own.line

    def gap(self, kind: str, message: str, place: Text | Block) -> None:
        self.gaps.append(Gap(kind, message, self.line(place)))

    def check_whole(self, block: Block, place: Text | Block | None = None) -> bool:
        """Adds a gap for each thing that it builds on and that is not known."""
        for name in block.values("missing"):
            message = f"The {block.kind} {name.text} is not defined in the folder."
            self.gap("missing_file", message, place or block)
        for path in block.texts("unread"):
            message = f"The {block.kind} {block.name} depends on {path}, which cannot be read."
            self.gap("missing_file", message, place or block)
        return not (block.values("missing") or block.values("unread"))

    def versions(self, sql: Text, view: View, label: str) -> list[str]:
        """One for each way through its Liquid, with no comments. `label` says whose SQL it is."""

        def parameter(name: str) -> Block | None:
            alias, _, own = name.lower().rpartition(".")
            found = (x.fields.get(own) for x in (view.meant_by(alias) if alias else [view]))
            return next((x.block for x in found if x), None)

        given = {"_view._name": view.block.name, **self.model.project.variables}
        given |= {f"{x}._parameter_value": value for x, value in given.items()}
        if self.model.name:
            given["_model._name"] = self.model.name
        explores = list(dict.fromkeys(x.explore.name for x in view.joins))
        try:
            found, gaps = versions(sql.text, Known(given, parameter, explores))
        except TemplateError as error:
            found, gaps = [], [Gap("syntax", str(error))]
        for gap in gaps:
            if gap.kind == "assumption":
                self.gap(gap.kind, gap.message, sql)
                continue
            said = "cannot be rendered" if gap.kind == "syntax" else "has too many branches to read"
            message = f"The Liquid of {label} {said}."
            self.gaps.append(
                UnreadText("unsupported", message, self.line(sql), redact_sql(sql.text))
            )
        return [x for x in (Places(x).code.rstrip() for x in found) if x]

    def with_strings(self, sql: str) -> str:
        """In an unknown dialect, `${status} = "paid"` more likely has a string than a column."""
        if self.model.connection.dialect or "${" not in sql or re.search(r'\.\s*"|"\.', sql):
            return sql
        for start, end, place in reversed(Places(sql).spans):
            if place is Place.STRING and sql[start] == '"':
                sql = f"{sql[:start]}''{sql[end:]}"
                self.gap("assumption", QUOTES, self.thing.block)
        return sql

    def query(self, sql: str, inputs: Sequence[Relation], place: Text) -> Query:
        is_here = place.file == self.thing.block.file
        line = self.line(place)
        return Query(self.model.connection, sql, tuple(inputs), line, spans_lines=is_here)


class Inputs(list[Relation]):
    """The relations that one query reads."""

    def name(self, relation: Relation) -> str:
        if relation not in self:
            self.append(relation)
        return input_name(self.index(relation))


def word_in(word: str, sql: str) -> bool:
    """Whether it stands alone, as where an alias is given."""
    return re.search(rf"(?<![\w.{{]){re.escape(word)}(?![\w.}}])", sql, re.IGNORECASE) is not None
