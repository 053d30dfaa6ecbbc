"""Writes a data source as one query in DuckDB's dialect, with a CTE for each relation."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from catalog.facts import FlowType, Gap
from catalog.readers import names
from catalog.readers.bi.model import (
    DataSource,
    Field,
    File,
    Query,
    Relation,
    Sibling,
    Table,
    Tool,
    Use,
)
from catalog.readers.redact import redact_sql
from catalog.readers.repo.model import AS_WRITTEN, BiConnection
from catalog.readers.scripts.table_names import IMPLIED_SCHEMAS
from catalog.readers.sql.dialects import grammar_for
from catalog.readers.sql.query.embedded import EMBEDDED_QUERY, INPUT
from catalog.readers.unknowns import readable

DIALECT = "duckdb"
MAX_WRITTEN_LENGTH = 2000
#: How a use of each type is written. The reader takes a function that it does not know for a
#: transformation.
FORMS = {
    FlowType.AGGREGATION: "sum({})",
    FlowType.CONDITIONAL: "CASE WHEN {} THEN 1 END",
    FlowType.WINDOW: "rank() OVER (ORDER BY {})",
}


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").splitlines())


def quoted(name: str) -> str:
    """For a column's name in a step."""
    return '"{}"'.format(one_line(name).replace('"', '""') or " ")


def _string(text: str | None) -> str:
    return "'{}'".format((text or "").replace("'", "''"))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_WRITTEN_LENGTH else f"{text[:MAX_WRITTEN_LENGTH]}…"


def expression_of(uses: Iterable[tuple[str, Use]]) -> str:
    """SQL with these flows, given the SQL of each use's column."""
    terms = {FORMS.get(use.type, "{}").format(column): use.type for column, use in uses}
    if len(terms) == 1 and FlowType.TRANSFORMATION not in terms.values():
        return next(iter(terms))
    return f"formula({', '.join(terms)})" if terms else "NULL"


class Writer:
    def __init__(
        self, tool: Tool, source: DataSource, configure: Callable[[BiConnection], BiConnection]
    ) -> None:
        self._tool, self._source, self._configure = tool, source, configure
        self.connections: dict[str, BiConnection] = {}
        self.gaps: list[Gap] = []
        #: Each line of SQL, with the file's line that it stands for.
        self.lines: list[tuple[str, int]] = []
        self._ctes: dict[Relation, str] = {}
        self._count, self._labels = 0, Counter[str]()
        self._fields = {one_line(x.name).lower(): x for x in source.fields}
        #: The SQL names of the relations' columns, and of the fields.
        self._columns: dict[tuple[str, tuple[Relation, ...]], str] = {}
        self._names = {key: f"field_{n}" for n, key in enumerate(self._fields, 1)}
        self._write()

    def _add(self, sql: str, line: int, written: str | None = None) -> None:
        said = f" {AS_WRITTEN}{_shortened(written)}" if written else ""
        self.lines.append((one_line(sql) + said, line))

    def _label(self, relation: Relation) -> str | None:
        """A gap about a missing column names the CTE."""
        if not isinstance(relation, Table | Sibling):
            return None
        own = relation.parts[-1] if isinstance(relation, Table) else relation.name[-1]
        label = " ".join(re.findall(r"\w+", readable(own))).lower()
        self._labels[label] += 1
        number = f" ({self._labels[label]})" if self._labels[label] > 1 else ""
        return quoted(f"the table {label}{number}")

    def _begin(self, prefix: str, line: int, label: str | None = None) -> str:
        self._count += 1
        name = label or f"{prefix}_{self._count}"
        self._add(f"{'),' if self.lines else 'WITH'} {name} AS (", line)
        return name

    def _connection(self, given: BiConnection) -> BiConnection:
        connection = self._configure(given)
        self.connections.setdefault(connection.name, connection)
        return connection

    def _relation(self, last: Relation) -> str:
        """Its CTE, after those of all that it reads."""
        waiting = [last]
        while waiting:
            relation = waiting[-1]
            inputs = relation.inputs if isinstance(relation, Query) else ()
            if missing := [x for x in inputs if x not in self._ctes]:
                waiting += reversed(missing)
            elif waiting.pop() not in self._ctes:
                self._ctes[relation] = self._begin("relation", relation.line, self._label(relation))
                self._write_relation(relation)
        return self._ctes[last]

    def _write_relation(self, relation: Relation) -> None:
        if isinstance(relation, Query):
            self._write_query(relation)
            return
        if isinstance(relation, File):
            item = f"read_csv({_string(relation.location)})"
        elif isinstance(relation, Sibling):
            item = ".".join(map(quoted, (names.SIBLING_MARK + self._tool, *relation.name)))
        else:
            item = ".".join(map(quoted, self._parts(relation)))
        self._add(f"SELECT * FROM {item}", relation.line)

    def _parts(self, table: Table) -> tuple[str, ...]:
        connection, parts = self._connection(table.connection), table.parts
        if len(parts) == 1 and (schema := _schema(connection)):
            parts = (schema, *parts)
        if len(parts) == 2 and connection.database:
            parts = (connection.database, *parts)
        return (names.CONNECTION_MARK + connection.name, *parts)

    def _write_query(self, query: Query) -> None:
        inputs = [self._ctes[x] for x in query.inputs]
        if query.connection is None:
            sql = INPUT.sub(lambda x: inputs[int(x[1])], query.sql)
            self._add(sql, query.line, query.written)
            return
        used = self._connection(query.connection)
        given = one_line(used.name), used.dialect, used.database, _schema(used)
        self._add(f"SELECT * FROM {EMBEDDED_QUERY}({', '.join(map(_string, given))},", query.line)
        text = _string(redact_sql(query.sql.replace("\r\n", "\n").replace("\r", "\n")))
        for index, line in enumerate(text.replace("\0", " ").split("\n")):
            self.lines.append((line, query.line + index * query.spans_lines))
        self._add("".join(f", {x}" for x in inputs) + ")", query.line)

    def _column(self, use: Use) -> str | None:
        if use.relations:
            key = use.column, use.relations
            return self._columns.setdefault(key, f"column_{len(self._columns) + 1}")
        return self._names.get(one_line(use.column).lower())

    def _known(self, uses: Iterable[Use], user: str, line: int) -> list[tuple[str, Use]]:
        found = [(self._column(use), use) for use in uses]
        for use in (use for column, use in found if column is None):
            message = f"{user} uses {use.column}, which is no field of {self._source.name[-1]}."
            self.gaps.append(Gap("unknown_column", message, line))
        return [(column, use) for column, use in found if column]

    def _layers(self, uses: dict[str, list[tuple[str, Use]]]) -> list[list[str]]:
        """The fields, each after those that it uses. Fields in a circle share what they use."""
        keys = {name: key for key, name in self._names.items()}
        while True:
            graph = {key: {keys[x] for x, _ in own if x in keys} for key, own in uses.items()}
            sorter = TopologicalSorter({key: sorted(x) for key, x in graph.items()})
            try:
                sorter.prepare()
            except CycleError as error:
                circle = list(dict.fromkeys(error.args[1]))
                inside = {self._names[key] for key in circle}
                shared = [x for key in circle for x in uses[key] if x[0] not in inside]
                uses |= dict.fromkeys(circle, shared)
                first = self._fields[circle[0]]
                message = f"The formula of {first.name} depends on itself."
                self.gaps.append(Gap("unsupported", message, first.line))
                continue
            layers = []
            while ready := sorter.get_ready():
                layers.append(list(ready))
                sorter.done(*ready)
            return layers

    def _write(self) -> None:
        source = self._source
        uses: dict[str, list[tuple[str, Use]]] = {key: [] for key in self._fields}
        for field in source.fields:
            uses[one_line(field.name).lower()] += self._known(field.uses, field.name, field.line)
        influences = [(x, self._known(x.uses, "A filter", x.line)) for x in source.influences]
        last = self._write_columns()
        for layer in self._layers(uses):
            last = self._write_fields(last, [(key, uses[key]) for key in layer])
        joins = [(x, own) for x, own in influences if own and own[0][1].type is FlowType.JOIN]
        for influence, own in (x for x in influences if x[1]):
            name, condition = self._begin("rows", influence.line), ", ".join(x for x, _ in own)
            clause = "JOIN (SELECT 1 AS joined) ON" if (influence, own) in joins else "WHERE"
            select = f"SELECT earlier.* FROM {last} earlier {clause} condition({condition})"
            self._add(select, influence.line, influence.written)
            last = name
        self._write_result(last)

    def _write_columns(self) -> str:
        source = self._source
        read = [*source.relations, *(x for _, among in self._columns for x in among)]
        read += [source.all_of] if source.all_of else []
        ctes = list(dict.fromkeys(map(self._relation, read)))
        name = self._begin("columns", source.line)
        self._add("SELECT 1 AS column_0", source.line)
        for (column, among), alias in self._columns.items():
            item = f"{self._ctes[among[0]]}.{quoted(column)}"
            if among[1:]:
                item = f"(SELECT {quoted(column)} FROM {', '.join(self._ctes[x] for x in among)})"
            self._add(f", {item} AS {alias}", among[0].line)
        self._add(f"FROM {', '.join(ctes)}" if ctes else "", source.line)
        return name

    def _write_fields(self, last: str, layer: Sequence[tuple[str, list[tuple[str, Use]]]]) -> str:
        name = self._begin("fields", self._source.line)
        self._add("SELECT *", self._source.line)
        for key, uses in layer:
            field = self._fields[key]
            self._add(f", {expression_of(uses)} AS {self._names[key]}", field.line, field.formula)
        self._add(f"FROM {last}", self._source.line)
        return name

    def _write_result(self, last: str) -> None:
        source = self._source
        items = [
            (f"{last}.{self._names[k]} AS {quoted(x.name)}", x.line)
            for k, x in self._fields.items()
        ]
        ctes = [last]
        if source.all_of:
            ctes.append(self._ctes[source.all_of])
            items.insert(0, (f"{ctes[1]}.*", source.line))
        self._add(") SELECT", source.line)
        for index, (item, line) in enumerate(items or [("1", source.line)]):
            self._add(", " * bool(index) + item, line)
        self._add(f"FROM {', '.join(ctes)}", source.line)

    @property
    def relations(self) -> Iterable[Relation]:
        """Each after those that it reads."""
        return self._ctes.keys()

    @property
    def fields(self) -> Iterable[Field]:
        """One for each name."""
        return self._fields.values()


def _schema(connection: BiConnection) -> str | None:
    implied = IMPLIED_SCHEMAS.get(grammar_for(connection.dialect).family)
    return connection.schema or (implied if connection.database else None)
