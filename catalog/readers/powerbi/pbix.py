"""The compressed model of a .pbix, through the optional library pbixray. No row is decoded."""

import io
import logging
from collections import defaultdict
from typing import Any

from catalog.facts import BadInputError

SAVE_AS_PROJECT = (
    "In Power BI Desktop, choose File > Save as, and the type Power BI project (.pbip)."
)
#: The model's own numbers for these.
PARTITIONS = {
    1: "query",
    2: "calculated",
    4: "m",
    5: "entity",
    6: "policyRange",
    7: "calculationGroup",
}
TYPES = {2: "string", 6: "int64", 8: "double", 9: "dateTime", 10: "decimal", 11: "boolean"}
CALCULATED, ROW_NUMBER = 2, 3
STORAGE_TABLES = "H$", "R$", "U$"
Json = dict[str, Any]

logger = logging.getLogger(__name__)


def stored_model(data: bytes) -> Json:
    """In the form of `model.bim`."""
    try:
        from pbixray import PBIXRay
    except ImportError:
        message = f"Its model is compressed. {SAVE_AS_PROJECT} Or install the extra `pbix`."
        raise BadInputError(message) from None
    try:
        with PBIXRay(io.BytesIO(data)) as stored:
            found = _model(stored)
    except MemoryError:
        raise
    except Exception:
        logger.debug("pbixray failed", exc_info=True)
        raise BadInputError(f"Its model cannot be unpacked. {SAVE_AS_PROJECT}") from None
    return found


def _rows(frame: Any) -> list[Json]:
    """Without their nulls, which pandas gives as NaN."""
    rows = frame.to_dict("records")
    return [{key: x for key, x in row.items() if x is not None and x == x} for row in rows]


def _named(row: Json, **more: object) -> Json:
    return {"name": row.get("Name"), "description": row.get("Description"), **more}


def _tables(stored: Any) -> list[Json]:
    owned: dict[str, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for row in _rows(stored.tmschema_columns):
        if row.get("Type") != ROW_NUMBER:
            kind = TYPES.get(row.get("DataType", 0))
            column = _named(row, sourceColumn=row.get("SourceColumn"), dataType=kind)
            column |= {"expression": row.get("Expression")} if row.get("Type") == CALCULATED else {}
            owned[row["TableName"]]["columns"].append(column)
    # The library gives only the names of a calculated table's columns.
    calculated = {x["TableName"] for x in _rows(stored.dax_tables)}
    for row in (x for x in _rows(stored.schema) if x["TableName"] in calculated):
        columns = owned[row["TableName"]]["columns"]
        if all(x["name"] != row["ColumnName"] for x in columns):
            columns.append({"name": row["ColumnName"]})
    for row in _rows(stored.dax_measures):
        owned[row["TableName"]]["measures"].append(_named(row, expression=row.get("Expression")))
    for row in _rows(stored.tmschema_partitions):
        kind = PARTITIONS.get(row.get("Type", 1), "unknown")
        source = {"type": kind, "expression": row.get("QueryDefinition")}
        owned[row["TableName"]]["partitions"].append({"source": source})
    for row in _rows(stored.tmschema_levels):
        levels = [_named(row, column=row.get("ColumnName"))]
        owned[row["TableName"]]["hierarchies"].append(
            {"name": row["HierarchyName"], "levels": levels}
        )
    for row in _rows(stored.tmschema_calculation_items):
        owned[row["TableName"]]["items"].append(_named(row, expression=row.get("Expression")))
    policies = {x["TableName"]: x for x in _rows(stored.tmschema_refresh_policies)}
    # The library's list of tables leaves out the calculated ones.
    described = {x["Name"]: x.get("Description") for x in _rows(stored.tmschema_tables)}
    return [
        {
            "name": name,
            "description": described.get(name),
            "calculationGroup": {"calculationItems": own["items"]},
            "refreshPolicy": {"sourceExpression": policies.get(name, {}).get("SourceExpression")},
            **own,
        }
        for name, own in owned.items()
        if not name.startswith(STORAGE_TABLES)
    ]


def _relationship(row: Json) -> Json:
    return {
        **{
            f"{end.lower()}{x}": row.get(f"{end}{x}Name")
            for end in ("From", "To")
            for x in ("Table", "Column")
        },
        "isActive": bool(row.get("IsActive")),
        "crossFilteringBehavior": "bothDirections"
        if row.get("CrossFilteringBehavior") == "Both"
        else None,
    }


def _role(row: Json) -> Json:
    permission = {"name": row.get("TableName"), "filterExpression": row.get("FilterExpression")}
    return {"name": row.get("RoleName"), "tablePermissions": [permission]}


def _model(stored: Any) -> Json:
    shared = _rows(stored.m_parameters)
    return {
        "tables": _tables(stored),
        "relationships": list(map(_relationship, _rows(stored.relationships))),
        "roles": list(map(_role, _rows(stored.rls))),
        "expressions": [
            {"name": x["ParameterName"], "expression": x.get("Expression")} for x in shared
        ],
        "functions": [
            _named(x, expression=x.get("Expression")) for x in _rows(stored.tmschema_functions)
        ],
    }
