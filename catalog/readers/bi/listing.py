"""What pages show as a BI dataset's code: its queries, steps and formulas, as the tool has them."""

from collections.abc import Iterable, Iterator

from catalog.facts import Column, FlowType
from catalog.readers.bi.model import DataSource, File, Query, Relation, Sibling
from catalog.readers.redact import redact_code, redact_sql
from catalog.readers.unknowns import readable


def _of_relation(relation: Relation) -> Iterator[str]:
    if isinstance(relation, Query):
        if relation.connection and relation.written is None:
            yield f"-- Over {relation.connection.name}:\n{redact_sql(relation.sql).strip()}"
        elif relation.written:
            yield relation.written
    elif isinstance(relation, File):
        yield f"-- Reads {relation.location}"
    elif isinstance(relation, Sibling):
        yield f"-- Reads {relation.name[-1]}"
    else:
        yield f"-- Reads {'.'.join(relation.parts)} over {relation.connection.name}"


def _of_fields(source: DataSource, columns: Iterable[Column]) -> Iterator[str]:
    read = {x.name: ", ".join(use.column for use in x.uses) for x in source.fields}
    for column in columns:
        charts = f"  -- in {', '.join(column.charts)}" if column.charts else ""
        if value := column.formula or read.get(column.name):
            yield f"{column.name} = {value}".replace("\n", "\n    ") + charts


def listing_of(source: DataSource, relations: Iterable[Relation], columns: Iterable[Column]) -> str:
    """A field starts a line with its name and ` = `, and its further lines are indented."""
    rows = (
        f"-- {'Join' if x.uses[0].type is FlowType.JOIN else 'Filter'}: {x.written}"
        for x in source.influences
        if x.written and x.uses
    )
    parts = (y for x in relations for y in _of_relation(x)), rows, _of_fields(source, columns)
    text = "\n\n".join(filter(None, ("\n".join(dict.fromkeys(part)) for part in parts)))
    return redact_code(readable("\n".join(text.replace("\0", " ").splitlines())))
