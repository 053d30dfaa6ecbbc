"""Where the rows of a table's partition come from, unless DAX makes them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from catalog.facts import Gap
from catalog.readers.bi.model import Query, Relation, Sibling, Table, Tool, UnreadText
from catalog.readers.powerbi.definitions import text
from catalog.readers.powerbi.m.connectors import Server, server_of, settings_in
from catalog.readers.powerbi.m.evaluation import Evaluator, Queries
from catalog.readers.powerbi.m.values import Content, Rows
from catalog.readers.powerbi.model import Model, ModelTable, Partition
from catalog.readers.powerbi.tokens import TEXT
from catalog.readers.repo.documents import mapping
from catalog.readers.repo.model import BiConnection
from catalog.readers.scripts.unread_names import AS_TABLE
from catalog.readers.unknowns import readable

#: How a model of the older kind reads a query of its `DataMashup`.
WHOLE_QUERY = re.compile(r"\s*SELECT (?:\[.*\]\.)?\* FROM \[(.*)\]\s*")
OTHER_MODEL = re.compile(
    rf"AnalysisServices\.Database\s*\(\s*(?:{TEXT}|[^,]+),\s*(#?{TEXT}|[\w.]+)"
)
NAVIGATES = re.compile(rf"\b(?:Item|Name|entity(?:Name)?)\s*=\s*({TEXT})")
ESCAPE = re.compile(r"#\([\w,]+\)")


def table_of(model: Model, table: str, line: int = 1) -> Relation:
    name = model.name, "Tables", table
    if model.is_outside:
        return Table(BiConnection(model.name, platform=Tool.POWER_BI.value), name, line)
    return Sibling(name, line)


def _server(source: Mapping[str, Any]) -> Server:
    details = mapping(source.get("connectionDetails"))
    if "expression" in details:
        pairs = re.findall(r'"(protocol|server|database)"\s*:\s*"([^"]*)"', text(details))
        details = {"address": dict(pairs)}
    given = {"protocol": details.get("protocol"), **mapping(details.get("address"))}
    settings = {"provider": text(source.get("provider"))}
    settings |= {key: x for key, x in given.items() if isinstance(x, str)}
    found = server_of(settings | settings_in(text(source.get("connectionString"))))
    return found if found.host or found.name else replace(found, name=text(source.get("name")))


def queries_of(model: Model) -> Queries:
    """A query that is loaded as a table goes by the table's name."""
    own = [(x.name, y.text) for x in model.tables.values() for y in x.partitions if y.kind == "m"]
    texts = model.expressions | dict(own[::-1])
    servers = {name: _server(x) for name, x in model.data_sources.items()}
    return Queries(texts, servers, {})


def _named_as_tables(partition: Partition, queries: Queries) -> str:
    """In its text, and in the queries that this names. Any other string may be a secret."""
    if partition.kind == "entity":
        return partition.text
    texts, others = [partition.text], dict(queries.texts)
    for own in texts:
        named = (x for x in list(others) if x in own)
        texts += (others.pop(x) for x in named if re.search(rf"(?<!\w){re.escape(x)}(?!\w)", own))
    whole = ESCAPE.sub(" ", "\n".join(texts))
    return " ".join((*NAVIGATES.findall(whole), *AS_TABLE.findall(whole)))


def rows_in(partition: Partition, table: ModelTable, queries: Queries) -> Rows:
    rows = _rows_in(partition, table, queries)
    if all(x.kind == "assumption" for x in rows.gaps):
        return rows
    named = _named_as_tables(partition, queries)
    return replace(
        rows, gaps=tuple(UnreadText(x.kind, x.message, x.line, named) for x in rows.gaps)
    )


def _rows_in(partition: Partition, table: ModelTable, queries: Queries) -> Rows:
    evaluator, line = Evaluator(queries, partition.line), partition.line
    if partition.kind == "m":
        value = evaluator.value(partition.text, table.name, spans_lines=partition.spans_lines)
        return evaluator.rows(value)
    if partition.kind == "entity" and partition.source in queries.texts:
        return _entity(partition, queries, evaluator)
    server = queries.servers.get(partition.source)
    if partition.kind == "query":
        whole = WHOLE_QUERY.fullmatch(partition.text)
        if whole and whole[1] in queries.texts and not (server and server.platform):
            return evaluator.rows(evaluator.value(queries.texts[whole[1]], whole[1]))
        if server and not (whole and not (server.platform or server.host.strip("$"))):
            return server.query(partition.text, line)
        if not server and not whole and table.name in queries.texts:
            # DirectQuery in an older .pbix: only the M tells which connection runs the SQL.
            rows = evaluator.rows(evaluator.value(queries.texts[table.name], table.name))
            if isinstance(rows.origin, Table):
                return Rows(Query(rows.origin.connection, partition.text, line=line))
    if partition.kind == "entity" and server:
        return server.entity(partition.schema, partition.text, line)
    message = f"A partition of the type `{partition.kind}` is not followed."
    if partition.kind in ("entity", "query"):
        message = f"The model does not define {partition.source or 'the source'} of {table.name}."
    return Rows(gaps=(Gap("unsupported", message, line),))


def _entity(partition: Partition, queries: Queries, evaluator: Evaluator) -> Rows:
    """Direct Lake, or a table of another model."""
    source, line = queries.texts[partition.source], partition.line
    if other := OTHER_MODEL.search(source):
        name = evaluator.value(other[1], partition.source)
        if isinstance(name, str):
            return Rows(table_of(Model(readable(name), is_outside=True), partition.text, line))
    holder = evaluator.value(source, partition.source)
    if isinstance(holder, Content):
        holder = Server("fabric", name=readable(holder.location))
    if isinstance(holder, Server):
        return holder.entity(partition.schema, partition.text, line)
    message = f"{partition.source} gives no database in which to find {partition.text}."
    return Rows(gaps=evaluator.rows(holder).gaps or (Gap("unsupported", message, line),))
