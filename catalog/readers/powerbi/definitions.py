"""Makes a model from its JSON, or from what TMDL and a .pbix give in that form."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from catalog.facts import BadInputError
from catalog.readers.powerbi.model import Member, Model, ModelTable, Partition, Relationship
from catalog.readers.repo.documents import listed, mapping, read_document

Part = Mapping[str, Any]
NAME_LINE = re.compile(r'^(\s*)("name"\s*:)')
EXTRAS = "targetExpression", "statusExpression", "trendExpression"


def objects(owner: Part, key: str) -> list[dict[str, Any]]:
    return [x for x in listed(owner.get(key)) if isinstance(x, dict)]


def text(value: object) -> str:
    """It may be a list of lines, or an object with an expression."""
    if isinstance(value, dict):
        return text(value.get("expression"))
    return "\n".join(map(str, listed(value)))


def read_bim(source: str, *, has_lines: bool) -> dict[str, Any]:
    """The database, whose `model` is a mapping."""
    if has_lines:
        lines = enumerate(source.split("\n"), 1)
        source = "\n".join(NAME_LINE.sub(rf'\1"line": {n}, \2', x) for n, x in lines)
    found = mapping(read_document(source, ".json"))
    for command in ("createOrReplace", "create"):
        found = mapping(mapping(found.get(command)).get("database")) or found
    if not isinstance(found.get("model"), dict):
        raise BadInputError("It has no `model`.")
    return found


def _line(part: Part, file: str, otherwise: int = 1) -> int:
    """A table may go on in another file, whose lines mean nothing in its own."""
    line = part.get("line")
    return line if isinstance(line, int) and part.get("file", file) == file else otherwise


def member_of(part: Part, file: str = "", line: int = 1) -> Member:
    kpi = mapping(part.get("kpi"))
    extras = [part.get("formatStringDefinition"), part.get("detailRowsDefinition")]
    return Member(
        text(part.get("name")),
        _line(part, file, line),
        text(part.get("expression")).strip() if "expression" in part else None,
        text(part.get("sourceColumn")) or None,
        part["dataType"] if isinstance(part.get("dataType"), str) else None,
        text(part.get("description")) or None,
        tuple(filter(None, map(text, [*extras, *(kpi.get(x) for x in EXTRAS)]))),
    )


def _partition(part: Part, table: ModelTable) -> Partition:
    source = mapping(part.get("source"))
    kind = text(source.get("type") or part.get("type")).lower() or "query"
    line = _line(part, table.file, table.line)
    first = source.get("first_line") if source.get("file") == table.file else None
    return Partition(
        kind,
        text(source.get("query") or source.get("entityName") or source.get("expression")),
        first or line,
        first is not None,
        text(source.get("dataSource") or source.get("expressionSource")),
        text(source.get("schemaName")),
    )


def _add_table(model: Model, part: Part, file: str) -> None:
    name, own = text(part.get("name")), text(part.get("file")) or file
    if not name or model.is_automatic(name):
        return
    table = model.tables.setdefault(name.lower(), ModelTable(name, own, _line(part, own)))

    def members(owner: Part, key: str) -> list[Member]:
        found = (x for x in objects(owner, key) if x.get("type") != "rowNumber" and x.get("name"))
        return [member_of(x, table.file, table.line) for x in found]

    table.description = table.description or text(part.get("description")) or None
    table.columns += members(part, "columns")
    table.measures += members(part, "measures")
    table.calculation_items += members(mapping(part.get("calculationGroup")), "calculationItems")
    partitions = [_partition(x, table) for x in objects(part, "partitions")]
    # An incremental refresh makes its partitions from one query.
    if policy := text(mapping(part.get("refreshPolicy")).get("sourceExpression")):
        partitions = [x for x in partitions if x.kind != "policyrange"]
        partitions = partitions or [Partition("m", policy, table.line)]
    table.partitions += partitions
    for hierarchy in objects(part, "hierarchies"):
        for level in objects(hierarchy, "levels"):
            key = text(hierarchy.get("name")).lower(), text(level.get("name")).lower()
            table.levels[key] = text(level.get("column"))


def _relationship(part: Part) -> Relationship:
    return Relationship(
        (text(part.get("fromTable")), text(part.get("fromColumn"))),
        (text(part.get("toTable")), text(part.get("toColumn"))),
        text(part.get("isActive")).lower() != "false",
        text(part.get("crossFilteringBehavior")).lower() == "bothdirections",
    )


def model_of(name: str, file: str, parts: Iterable[Part]) -> Model:
    model, parts = Model(name), list(parts)

    def every(key: str) -> list[dict[str, Any]]:
        return [x for part in parts for x in objects(part, key)]

    # A table belongs to the file that has its partitions, and not to one that only cites it.
    for table in sorted(every("tables"), key=lambda x: ("partitions" not in x, "columns" not in x)):
        if table.keys() - {"name", "file", "line"}:
            _add_table(model, table, file)
    model.relationships = [_relationship(x) for x in every("relationships")]
    model.expressions = {text(x.get("name")): text(x) for x in every("expressions") if text(x)}
    model.functions = {text(x.get("name")).upper(): text(x) for x in every("functions") if text(x)}
    model.data_sources = {text(x.get("name")): x for x in every("dataSources")}
    for role in every("roles"):
        for permission in objects(role, "tablePermissions"):
            filtered = model.table(text(permission.get("name")))
            if filtered and (condition := text(permission.get("filterExpression"))):
                line = _line(permission, filtered.file, filtered.line)
                filtered.role_filters.append(Member(text(role.get("name")), line, condition))
    return model
