"""The query that selects one expression, and the check that it can be read."""

import re

from catalog.readers.bi.model import Relation
from catalog.readers.lookml.context import Inputs
from catalog.readers.sql import analyze
from catalog.readers.sql.model import GapKind

VALUE = "lookml_value"
#: Stands for the view's table until it is known to be read.
OWN_TABLE = "lookml_table"
_JOINED_VALUE = re.compile(rf"(\bJOIN\s+|^\s*,\s*)(\w+\.{VALUE})\b", re.IGNORECASE)
_BAD = {GapKind.SYNTAX, GapKind.LIMIT, GapKind.INTERNAL}


class Draft:
    def __init__(self, alias: str) -> None:
        #: That of the view's own rows.
        self.alias = alias
        self.inputs = Inputs()
        self._values: dict[str, None] = {}

    def value(self, step: Relation) -> str:
        """The SQL for the one column of a step."""
        name = self.inputs.name(step)
        self._values[name] = None
        return f"{name}.{VALUE}"

    def select(self, expression: str, tables: list[str], joins: str) -> str:
        items = ", ".join([*tables, *self._values]) or "(SELECT 1 AS lookml_one) no_table"
        joins = _JOINED_VALUE.sub(r"\1UNNEST(\2)", " ".join(joins.split()))
        return f"SELECT ({expression}) AS {VALUE} FROM {items} {joins}"

    def check(self, sql: str, dialect: str | None) -> bool | None:
        """Whether it reads `OWN_TABLE`. None if it cannot be read, or would give a false table."""

        def schemas(parts: tuple[str, ...]) -> dict[str, str | None] | None:
            return {VALUE: None} if parts[-1].lower() in self._values else None

        found = analyze(sql, dialect=dialect, schemas=schemas)
        if len(found.statements) != 1 or "${" in sql or any(x.kind in _BAD for x in found.gaps):
            return None
        [statement] = found.statements
        aliases = {self.alias.lower(), *self._values}
        if any(x.parts[1:] and x.parts[0].lower() in aliases for x in statement.reads):
            return None
        is_read = any(x.source.parts[-1].lower() == OWN_TABLE for x in statement.result)
        is_named = sql.count(OWN_TABLE) > 1 or sql.count(self.alias) > 1
        return is_read or is_named or bool(found.gaps)
