"""A dataset's SQL, and the expressions of its fields and charts, as queries."""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace
from sqlglot import exp

from catalog.facts import BadInputError, FlowType, Gap
from catalog.readers.bi.connections import configured
from catalog.readers.bi.model import (
    Name,
    Query,
    Relation,
    Sibling,
    Table,
    UnreadText,
    Use,
    input_name,
)
from catalog.readers.redact import redact_sql
from catalog.readers.repo.folder import Folder
from catalog.readers.repo.model import BiConnection
from catalog.readers.sql.dialects import Grammar, grammar_for
from catalog.readers.sql.syntax.cursor import SqlSyntaxError
from catalog.readers.sql.syntax.parse import parse_statement
from catalog.readers.sql.syntax.source import Source
from catalog.readers.superset.assets import Asset
from catalog.readers.superset.library import Library
from catalog.readers.superset.macros import Macros
from catalog.readers.templates import Syntax, TemplateError, render_value
from catalog.readers.unknowns import has_unknown

VALUE = "headwater_value"


class Queries:
    """Those of one dataset. Each method adds to `gaps` what it cannot read."""

    def __init__(
        self, library: Library, dataset: Asset, names: dict[Asset, Name], folder: Folder
    ) -> None:
        self._library, self._dataset, self._names = library, dataset, names
        self._folder, self._settings = folder, folder.settings(dataset.file)

    def _part(self, key: str) -> str:
        """Of its table's name, which a deployment may fill in."""
        text, syntaxes = self._dataset[key], Syntax.JINJA | Syntax.DOLLAR
        return (
            render_value(text, self._settings.variables, syntaxes=syntaxes) if "{" in text else text
        )

    @cached_property
    def _connection(self) -> BiConnection:
        found = self._library.connection(self._dataset)
        catalog, schema = self._part("catalog"), self._part("schema")
        return replace(found, database=catalog or found.database, schema=schema or found.schema)

    @cached_property
    def _grammar(self) -> Grammar:
        return grammar_for(configured(self._connection, self._settings).dialect)

    def _versions(
        self, text: str, subject: str, line: int, gaps: list[Gap], first_input: int
    ) -> tuple[list[str], tuple[Relation, ...]]:
        """With the other datasets that they read."""
        macros = Macros(self._library, self._dataset, self._folder, first_input)
        try:
            found = macros.versions(text)
        except TemplateError as error:
            found = []
            macros.gaps.append(Gap("template", str(error)))
        for gap in macros.gaps:
            unread = "" if gap.kind == "assumption" else redact_sql(text)
            gaps.append(UnreadText(gap.kind, f"{subject}: {gap.message}", line, unread))
        return found, tuple(Sibling(self._names[x], line) for x in macros.inputs)

    def rows(self, gaps: list[Gap]) -> Relation | None:
        """The table or the query that the dataset stands for."""
        dataset, text = self._dataset, self._dataset["sql"]
        if not text.strip():
            if not dataset["table_name"].strip():
                raise BadInputError(f"{dataset.path} has neither a table_name nor SQL.")
            parts = tuple(filter(None, map(self._part, ("schema", "table_name"))))
            return Table(self._connection, parts, dataset.line("table_name"))
        line, known = dataset.line("sql"), len(gaps)
        versions, inputs = self._versions(text, f"The SQL of {dataset.title}", line, gaps, 0)
        if versions == [text] and re.search(r"^sql: *\|", dataset.text, re.MULTILINE):
            return Query(self._connection, text, line=line + 1, spans_lines=True)
        queries = tuple(
            Query(self._connection, sql, inputs, line) for sql in versions if sql.strip()
        )
        if not (queries or gaps[known:]):
            gaps.append(
                Gap("template", f"The SQL of {dataset.title} is empty once rendered.", line)
            )
        if not queries[1:]:
            return next(iter(queries), None)
        # The versions need not have the same columns.
        each = (f"SELECT * FROM {input_name(index)}" for index in range(len(queries)))
        return Query(None, " UNION ALL BY NAME ".join(each), queries, line)

    def uses(
        self, text: str, rows: Relation, subject: str, line: int, gaps: list[Gap]
    ) -> tuple[Use, ...]:
        """Those of an expression over `rows`."""
        versions, inputs = self._versions(text, subject, line, gaps, 1)
        found = []
        for version in filter(None, (x.strip().rstrip(";") for x in versions)):
            sql = f"SELECT {version}\nAS {VALUE} FROM {input_name(0)}{self._alias(version)}"
            if fault := self._fault(sql):
                gaps.append(Gap("unsupported", f"{subject} is not understood: {fault}", line))
            else:
                found.append(Use(VALUE, (Query(self._connection, sql, (rows, *inputs), line),)))
        return tuple(found)

    def _alias(self, expression: str) -> str:
        """An expression may name the table as Superset's own query does."""
        name = "virtual_table" if self._dataset["sql"].strip() else self._dataset["table_name"]
        if not re.search(rf"""(?<!\w){re.escape(name)}["`\]]?\.""", expression, re.IGNORECASE):
            return ""
        return f" AS {exp.to_identifier(name).sql(self._grammar.dialect)}"

    def _fault(self, sql: str) -> str | None:
        source = Source(sql, self._grammar)
        try:
            tree = parse_statement(source, source.tokens())
        except SqlSyntaxError as error:
            # The reader of SQL finds a form for a variable that stands where no name can.
            return None if has_unknown(sql) else f"{str(error).rstrip('.')}."
        is_one = isinstance(tree, exp.Select) and tree.named_selects == [VALUE]
        return None if is_one and len(tree.expressions) == 1 else "It is not one expression."


def as_filter(uses: Iterable[Use]) -> tuple[Use, ...]:
    return tuple(Use(x.column, x.relations, FlowType.FILTER) for x in uses)
