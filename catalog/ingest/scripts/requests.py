"""The request options and the outcome shared by the routes that take SQL."""

from typing import Annotated, TypedDict

from msgspec import Meta, Struct

from catalog.access import Refusal
from catalog.graph import shapes
from catalog.graph.gaps import gap
from catalog.ingest.scripts.options import Options
from catalog.ingest.scripts.reader import Reading
from catalog.ingest.scripts.receipts import Receipt
from catalog.summary.shapes import Recorded

Word = Annotated[str, Meta(max_length=1000)]


class SqlContext(Struct, kw_only=True):
    dialect: Word | None = None
    namespace: Annotated[Word, Meta(description="The source of the tables.")] | None = None
    default_catalog: Word | None = None
    default_schema: Word | None = None
    workspace: Word | None = None

    def options(self, user: str | None = None) -> Options:
        given = self.dialect, self.namespace, self.default_catalog, self.default_schema
        dialect, namespace, catalog, schema = ((text or "").strip() or None for text in given)
        return Options(dialect, namespace, catalog, schema, user=user)


class Outcome(TypedDict):
    statements: int
    gaps: list[shapes.Gap]
    refused: str | None
    recorded: Recorded


def gaps_of(reading: Reading) -> list[shapes.Gap]:
    return [gap(x.kind, x.message, x.line) for x in reading.gaps]


def outcome_of(found: Reading | Receipt | Refusal) -> Outcome:
    if isinstance(found, Receipt):
        return {
            "statements": found.statements,
            "gaps": [gap(x.kind, x.message, x.line) for x in found.gaps],
            "refused": None,
            "recorded": Recorded.of(found.processes, found.created),
        }
    if isinstance(found, Reading):
        return {
            "statements": found.statement_count,
            "gaps": gaps_of(found),
            "refused": None,
            "recorded": found.recorded,
        }
    return {"statements": 0, "gaps": [], "refused": str(found), "recorded": Recorded()}
